// RDNA's WMMA instructions, for waves of 32; see cores.h.
#ifndef KERNELS_PORTABLE_MATRIX_CORES_WMMA_H
#define KERNELS_PORTABLE_MATRIX_CORES_WMMA_H

namespace
{

constexpr int SLICE_BYTES = 32, ACC_PER_LANE = 8, LOAD_ALIGNMENT = 1;

#if IS_CHIP(gfx1100)

// Both halves of the wave must hold the whole slice.
using Operand = Vector<uint32_t, 8>;

KERNEL_INLINE Coord operand_coord(Side, uint32_t lane)
{
    return {lane % 16, 0};
}

KERNEL_INLINE Operand load_operand(const char *shared, uint32_t offset)
{
    const Chunk first = *(const Chunk *)(shared + offset);
    const Chunk second = *(const Chunk *)(shared + (offset ^ CHUNK_BYTES));

    return Operand{first[0],  first[1],  first[2],  first[3],
                   second[0], second[1], second[2], second[3]};
}

template <matrix_kind> KERNEL_INLINE Coord acc_coord(uint32_t lane, uint32_t index)
{
    return {2 * index + lane / 16, lane % 16};
}

KERNEL_INLINE Chunk half_of(const Operand &words, int half)
{
    return Chunk{words[4 * half], words[4 * half + 1], words[4 * half + 2], words[4 * half + 3]};
}

template <matrix_kind KIND, int FORMATS, typename Accumulators>
KERNEL_INLINE void multiply(const Operand &a, const Operand &b, Accumulators &acc)
{
    if constexpr (KIND == KIND_i8) {
        FOR_EACH_INDEX(half, 2)
            SIGNED_WMMA(i32_16x16x16_iu8_w32, half_of(a, half), half_of(b, half), acc);
    } else if constexpr (FORMATS == 0) {
        WMMA(f32_16x16x16_f16_w32, a, b, acc);
    } else {
        WMMA(f32_16x16x16_bf16_w32, a, b, acc);
    }
}

#else

using Operand = Chunk;

KERNEL_INLINE Coord operand_coord(Side, uint32_t lane)
{
    return {lane % 16, lane / 16 * CHUNK_BYTES};
}

KERNEL_INLINE Operand load_operand(const char *shared, uint32_t offset)
{
    return *(const Chunk *)(shared + offset);
}

template <matrix_kind> KERNEL_INLINE Coord acc_coord(uint32_t lane, uint32_t index)
{
    return {lane / 16 * 8 + index, lane % 16};
}

template <matrix_kind KIND, int FORMATS, typename Accumulators>
KERNEL_INLINE void multiply(const Operand &a, const Operand &b, Accumulators &acc)
{
    if constexpr (KIND == KIND_i8) {
        ON_PARTS(2, SIGNED_WMMA, i32_16x16x16_iu8_w32_gfx12);
    } else if constexpr (KIND == KIND_half && FORMATS == 0) {
        WMMA(f32_16x16x16_f16_w32_gfx12, a, b, acc);
    } else if constexpr (KIND == KIND_half) {
        WMMA(f32_16x16x16_bf16_w32_gfx12, a, b, acc);
    } else if constexpr (FORMATS == 0) {
        ON_PARTS(2, WMMA, f32_16x16x16_fp8_fp8_w32_gfx12);
    } else if constexpr (FORMATS == SECOND_FORMAT_A) {
        ON_PARTS(2, WMMA, f32_16x16x16_bf8_fp8_w32_gfx12);
    } else if constexpr (FORMATS == SECOND_FORMAT_B) {
        ON_PARTS(2, WMMA, f32_16x16x16_fp8_bf8_w32_gfx12);
    } else {
        ON_PARTS(2, WMMA, f32_16x16x16_bf8_bf8_w32_gfx12);
    }
}

#endif

} // namespace

#endif
