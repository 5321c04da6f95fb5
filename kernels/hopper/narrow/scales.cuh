// Block scales of any mode and layout. Each lane fetches a few a chunk before they are needed, and
// its neighbours take them from it.
#ifndef KERNELS_HOPPER_NARROW_SCALES_CUH
#define KERNELS_HOPPER_NARROW_SCALES_CUH

#include "kernels/hopper/narrow/decode.cuh"

namespace narrow
{

constexpr uint32_t WHOLE_WARP = 0xffffffff;

// A chunk's place: its first token and line, and where it starts along k.
struct Chunk {
    place origin;
    uint32_t k;
};

// The scales of COUNT lines that are LINE_STEP apart. Past an edge, the last scale repeats.
template <int COUNT, int LINE_STEP> struct ScaleFetcher {
    const unsigned char *starts[COUNT];
    uint32_t codes[COUNT];

    __device__ __forceinline__ ScaleFetcher(const conversion &how, uint32_t first_line,
                                            uint32_t lines, const place &origin)
    {
        FOR_EACH_INDEX(i, COUNT) {
            const uint32_t row = min(first_line + i * LINE_STEP, lines - 1) >> how.row_shift;

            starts[i] = reinterpret_cast<const unsigned char *>(how.scales.address) +
                        tensor_index(&how.scales, {row, 0, origin.batch, origin.outer}) *
                            (how.scales.type == GEMMD_F32 ? 4 : 1);
            codes[i] = bits_of_f32(1);
        }
    }

    KERNEL_INLINE uint32_t column_of(const conversion &how, uint32_t k, uint32_t depth)
    {
        return (min(k, depth - 1) >> how.col_shift) * uint32_t(how.scales.col_stride);
    }

    __device__ __forceinline__ void prefetch(const conversion &how, uint32_t column) const
    {
        FOR_EACH_INDEX(i, COUNT)
            if (how.scales.address)
                asm volatile("prefetch.global.L2 [%0];" ::"l"(
                    starts[i] + column * (how.scales.type == GEMMD_F32 ? 4 : 1)));
    }

    // With no type, the codes stay as they are.
    __device__ __forceinline__ void fetch(gemmd_type type, uint32_t column)
    {
        FOR_EACH_INDEX(i, COUNT) {
            if (type == GEMMD_F32)
                asm volatile("ld.global.L2::128B.u32 %0, [%1];"
                             : "=r"(codes[i])
                             : "l"(starts[i] + 4 * column));
            if (type == GEMMD_UE8M0)
                asm volatile("ld.global.L2::128B.u8 %0, [%1];"
                             : "=r"(codes[i])
                             : "l"(starts[i] + column));
        }
    }
};

// The weights' scales: a lane fetches block lane_quarter() of its two lines.
struct LineScales : ScaleFetcher<2, 8> {
    uint32_t k;

    __device__ __forceinline__ LineScales(const narrow_args &args, const Chunk &chunk)
        : ScaleFetcher(args.weight_conversion, chunk.origin.col + lane_line(), args.matmul.n,
                       chunk.origin),
          k(chunk.k + lane_quarter() * BLOCK_DEPTH)
    {
        prefetch(args.weight_conversion, column(args));
    }

    __device__ __forceinline__ uint32_t column(const narrow_args &args) const
    {
        return column_of(args.weight_conversion, k, args.matmul.k);
    }
};

// Two UE8M0 codes as bf16. The least is a subnormal and the greatest a NaN, by the same bit.
KERNEL_INLINE uint32_t powers_of_two(uint32_t low, uint32_t high)
{
    const uint32_t codes = low + (high << 16);

    return codes << 7 | (equal_halves((codes + 0x00010001) & 0x00fe00fe, 0) & 0x00400040);
}

template <typename Value> KERNEL_INLINE Value of_block(Value mine, int block)
{
    return __shfl_sync(WHOLE_WARP, mine, block, BLOCKS);
}

} // namespace narrow

#endif
