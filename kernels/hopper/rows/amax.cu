// The largest magnitude, in one launch. Codes without their signs order as their magnitudes do,
// with the NaNs on top, so nothing is decoded until the end. amax() has the steps.
#include "kernels/hopper/rows/runs.cuh"

namespace streaming
{

// Codes of 16 bits or fewer are kept one to each half of `largest`.
template <gemmd_type TYPE> KERNEL_INLINE uint32_t larger_codes(uint32_t largest, uint32_t word)
{
    if (BYTES_OF<TYPE> == 1)
        return __vmaxu2(__vmaxu2(largest, word & 0x007f007fu), word >> 8 & 0x007f007fu);
    return TYPE == GEMMD_F32 ? max(largest, word & ~F32_SIGN)
                             : __vmaxu2(largest, word & 0x7fff7fffu);
}

template <gemmd_type TYPE>
KERNEL_INLINE uint32_t scan_piece(const amax_args &args, uint32_t piece, uint32_t largest)
{
    constexpr int WIDTH = VECTOR_BYTES / BYTES_OF<TYPE>;
    const rows_args &rows = args.rows;
    const place at = place_in_piece(args.pieces, piece, (uint32_t)rows.m, (uint32_t)rows.batch,
                                    AMAX_VECTORS, WIDTH);
    const uint64_t unaligned = address_of(rows.x, at, BYTES_OF<TYPE>);
    const int shift = unaligned % VECTOR_BYTES / BYTES_OF<TYPE>;
    // Counted from this thread's first element, or from the row's if that comes later.
    const int64_t first = (int64_t)at.col - shift, origin = first < 0 ? 0 : first;
    const int end = origin < (int64_t)rows.n ? distance_to_edge(origin, rows.n) : 0;
    Vector<TYPE> runs[AMAX_VECTORS] = {};

    FOR_EACH_INDEX(v, AMAX_VECTORS) {
        const int step = v << args.pieces.group_shift, col = (int)(first - origin) + step * WIDTH;
        const uint64_t address = unaligned - unaligned % VECTOR_BYTES + step * VECTOR_BYTES;

        if (col >= 0 && col + WIDTH <= end)
            runs[v].load(address);
        else if (col < end)
            runs[v].load_part(address, col, end);
    }
    FOR_EACH_INDEX(i, 4 * AMAX_VECTORS)
        largest = larger_codes<TYPE>(largest, runs[i / 4].words[i % 4]);
    return largest;
}

// The result is in the first warp.
KERNEL_INLINE uint32_t block_max(uint32_t value)
{
    __shared__ uint32_t of_warps[PIECE_THREADS / WARP_LANES];

    value = __reduce_max_sync(~0u, value);
    if (thread_id() % WARP_LANES == 0)
        of_warps[thread_id() / WARP_LANES] = value;
    block_barrier();
    return __reduce_max_sync(~0u, of_warps[thread_id() % (PIECE_THREADS / WARP_LANES)]);
}

// The last block to report writes the result, and leaves both counters zero.
template <gemmd_type TYPE> KERNEL_INLINE void report(const amax_args &args, uint32_t code)
{
    uint32_t *largest = &global_at<uint32_t>(args.counters), *reported = largest + 1;

    atomicMax(largest, code);
    __threadfence();
    if (atomicInc(reported, block_count() - 1) != block_count() - 1)
        return;
    __threadfence();
    store_amax(&args.rows.y, widen<TYPE>(atomicExch(largest, 0)), args.rows.continues_amax);
}

template <gemmd_type TYPE> KERNEL_INLINE void amax(const amax_args &args)
{
    const uint32_t row_groups = block_count() * (PIECE_THREADS >> args.pieces.group_shift);
    uint32_t largest = 0;

    pdl_wait_and_signal(args.signal);
    // 1. Each thread scans its pieces of the rows.
    NO_UNROLL
    for (uint32_t piece = first_piece(args.pieces); piece < args.pieces.count; piece += row_groups)
        largest = scan_piece<TYPE>(args, piece, largest);
    // 2. Reduce over the block, and then over the grid.
    largest = block_max(TYPE == GEMMD_F32 ? largest : max(largest >> 16, largest & 0xffffu));
    if (thread_id() == 0 && args.counters)
        report<TYPE>(args, largest);
}

} // namespace streaming

#define AS_KERNEL(constant, name, storage)               \
    KERNEL(hopper_amax_##name, PIECE_THREADS, amax_args) \
    {                                                    \
        streaming::amax<constant>(args);                 \
    }
COMMON_FORMAT_LIST(AS_KERNEL)
AS_KERNEL(GEMMD_E4M3, e4m3, uint8_t)
AS_KERNEL(GEMMD_E5M2, e5m2, uint8_t)
