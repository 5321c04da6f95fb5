// CDNA's 16 x 16 MFMA instructions; see cores.h.
#ifndef KERNELS_PORTABLE_MATRIX_CORES_MFMA_H
#define KERNELS_PORTABLE_MATRIX_CORES_MFMA_H

namespace
{

constexpr int SLICE_BYTES = 64, ACC_PER_LANE = 4, LOAD_ALIGNMENT = 1;

using Operand = Chunk;

KERNEL_INLINE Coord operand_coord(Side, uint32_t lane)
{
    return {lane % 16, lane / 16 * CHUNK_BYTES};
}

KERNEL_INLINE Operand load_operand(const char *shared, uint32_t offset)
{
    return *(const Chunk *)(shared + offset);
}

template <matrix_kind KIND> KERNEL_INLINE Coord acc_coord(uint32_t lane, uint32_t index)
{
    return {KIND == KIND_f64 ? 4 * index + lane / 16 : lane / 16 * 4 + index, lane % 16};
}

// The chunk's f16 element of this index, as the bits of an f32.
KERNEL_INLINE Vector<uint32_t, 1> widened_f16(const Chunk &chunk, int index)
{
    return {bits_of_f32(convert_f16((uint16_t)(chunk[index / 2] >> index % 2 * 16)))};
}

template <matrix_kind KIND, int FORMATS, typename Accumulators>
KERNEL_INLINE void multiply(const Operand &a, const Operand &b, Accumulators &acc)
{
    if constexpr (KIND == KIND_f32) {
        ON_PARTS(1, MFMA, f32_16x16x4f32);
    } else if constexpr (KIND == KIND_f64) {
        ON_PARTS(2, MFMA, f64_16x16x4f64);
#if !IS_CHIP(gfx90a)
    } else if constexpr (KIND == KIND_fp8 && FORMATS == 0) {
        ON_PARTS(2, MFMA, f32_16x16x32_fp8_fp8);
    } else if constexpr (KIND == KIND_fp8 && FORMATS == SECOND_FORMAT_A) {
        ON_PARTS(2, MFMA, f32_16x16x32_bf8_fp8);
    } else if constexpr (KIND == KIND_fp8 && FORMATS == SECOND_FORMAT_B) {
        ON_PARTS(2, MFMA, f32_16x16x32_fp8_bf8);
    } else if constexpr (KIND == KIND_fp8) {
        ON_PARTS(2, MFMA, f32_16x16x32_bf8_bf8);
#endif
    } else if constexpr (KIND == KIND_i8) {
#if IS_CHIP(gfx950)
        ON_PARTS(4, MFMA, i32_16x16x64_i8);
#elif IS_CHIP(gfx942)
        ON_PARTS(2, MFMA, i32_16x16x32_i8);
#else
        ON_PARTS(1, MFMA, i32_16x16x16i8);
#endif
#if IS_CHIP(gfx950)
    } else if constexpr (FORMATS == 0) {
        ON_PARTS(4, MFMA, f32_16x16x32_f16);
    } else {
        ON_PARTS(4, MFMA, f32_16x16x32_bf16);
#else
    } else if constexpr (FORMATS == 0 && IS_CHIP(gfx90a)) {
        // This chip's f16 instruction takes subnormals as zero, and real data has many.
        FOR_EACH_INDEX(i, 8)
            MFMA(f32_16x16x4f32, widened_f16(a, i), widened_f16(b, i), acc);
    } else if constexpr (FORMATS == 0) {
        ON_PARTS(2, MFMA, f32_16x16x16f16);
    } else {
        ON_PARTS(2, MFMA, f32_16x16x16bf16_1k);
#endif
    }
}

} // namespace

#endif
