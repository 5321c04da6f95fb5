// The kernel for batches of small matrices.
//
// All threads copy a k-tile of A and B into shared memory by cp.async, and each warp multiplies its
// square of the tile with mma.sync. The results then take the operands' place, and all threads
// copy them to D. Neighbouring threads copy neighbouring chunks, so packed matrices move in whole
// cache lines, however short their own lines are.
#define KERNEL_PLAIN

#include "kernels/hopper/batched/catalogue.h"
#include "kernels/hopper/mma_sync.cuh"
#include "kernels/hopper/ptx.cuh"

namespace batched
{

extern __shared__ __align__(128) unsigned char shared[];

constexpr int ELEMENT_BYTES = BATCHED_CHUNK_BYTES / BATCHED_CHUNK;
// A warp's square has two bands of 16 lines along each side.
constexpr int BAND = 16, BANDS = BATCHED_WARP_SIDE / BAND;

KERNEL_INLINE uint32_t shared_address(uint32_t offset)
{
    return uint32_t(__cvta_generic_to_shared(shared)) + offset;
}

// What to XOR with an offset in this line, so that any eight lines of a matrix for ldmatrix lie in
// different banks.
KERNEL_INLINE uint32_t swizzle_of(const batched_operand &of, uint32_t line)
{
    return line * of.swizzle_step & of.swizzle_mask;
}

// Along one axis, the elements that a block works on.
struct Range {
    uint32_t first, count;
};

KERNEL_INLINE Range range_within(uint32_t first, uint32_t most, uint32_t end)
{
    return {first, min(most, end - first)};
}

struct Tile {
    Range rows, cols;
    uint32_t batch, outer;
};

KERNEL_INLINE Tile own_tile(const batched_args &args)
{
    const uint32_t matrix = block_id() / args.matrix_tiles, tile = block_id() % args.matrix_tiles;

    return {range_within(tile / args.col_tiles * args.tile_rows, args.tile_rows, args.m),
            range_within(tile % args.col_tiles * args.tile_cols, args.tile_cols, args.n),
            matrix % args.batch, matrix / args.batch};
}

// Calls copy(address in memory, offset in shared memory, bytes) for each of the thread's chunks in
// so many lines. It gives only the bytes that lie within both ranges, which may be none.
template <typename Copy>
KERNEL_INLINE void for_own_chunks(const batched_operand &of, const Tile &tile, Range lines,
                                  Range elements, uint32_t line_count, Copy copy)
{
    const uint32_t byte = thread_id() % of.chunks * BATCHED_CHUNK_BYTES;
    const int bytes = min(max(int(elements.count * ELEMENT_BYTES - byte), 0), BATCHED_CHUNK_BYTES);
    uint32_t line = thread_id() / of.chunks;
    uint32_t offset = of.shared_offset + line * of.shared_pitch + byte;
    uint64_t address = of.address + tile.batch * of.batch_bytes + tile.outer * of.outer_bytes +
                       (lines.first + line) * of.line_bytes +
                       (elements.first * ELEMENT_BYTES + byte);

    if (line >= of.lines_at_once)
        return;
    NO_UNROLL
    for (; line < line_count; line += of.lines_at_once) {
        copy(address, offset ^ swizzle_of(of, line), line < lines.count ? bytes : 0);
        address += of.lines_at_once * of.line_bytes;
        offset += of.lines_at_once * of.shared_pitch;
    }
}

// A or B. Lines past the edge of a matrix keep whatever shared memory held, which reaches only
// results that are never stored. Elements past the end of k become zeros.
template <bool IS_MN_MAJOR> struct Input {
    const batched_operand &of;
    const Tile &tile;
    const Range side;

    template <typename Copy> __device__ void for_each_chunk(Range k, Copy copy) const
    {
        const uint32_t padded_k = (k.count + BATCHED_MMA_K - 1) / BATCHED_MMA_K * BATCHED_MMA_K;

        if constexpr (IS_MN_MAJOR)
            for_own_chunks(of, tile, k, side, padded_k, copy);
        else
            for_own_chunks(of, tile, side, k, side.count, copy);
    }

    __device__ void load(Range k) const
    {
        for_each_chunk(k, [](uint64_t address, uint32_t offset, uint32_t bytes) {
            asm volatile(
                "cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(offset)),
                "l"(address), "r"(bytes)
                : "memory");
        });
    }

    __device__ void prefetch(Range k) const
    {
        for_each_chunk(k, [](uint64_t address, uint32_t, uint32_t bytes) {
            if (bytes)
                asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
        });
    }

    // The lane's row for ldmatrix, in the matrix that starts at this line of the tile and at this
    // element of k.
    __device__ uint32_t matrix_row(uint32_t line, uint32_t k) const
    {
        const uint32_t row = (IS_MN_MAJOR ? k : line) + thread_id() % 8;

        return shared_address(of.shared_offset + row * of.shared_pitch +
                              (IS_MN_MAJOR ? line : k) * ELEMENT_BYTES);
    }

    // For one mma.sync's elements of k. It advances the address to those of the next.
    __device__ void read(uint32_t &address, uint32_t (&to)[4]) const
    {
        load_matrices<IS_MN_MAJOR>(address ^ swizzle_of(of, thread_id()), to);
        address += BATCHED_MMA_K * (IS_MN_MAJOR ? of.shared_pitch : ELEMENT_BYTES);
    }
};

template <bool IS_BF16> struct Warp {
    const batched_args &args;
    const uint32_t first_row = thread_id() / 32 / args.warps_in_a_row * BATCHED_WARP_SIDE;
    const uint32_t first_col = thread_id() / 32 % args.warps_in_a_row * BATCHED_WARP_SIDE;
    // Which of four matrices of 8 x 8 the lane addresses, in a square of two by two.
    const uint32_t fast = thread_id() / 8 % 2 * 8, slow = thread_id() / 16 % 2 * 8;
    float sums[BANDS][2 * BANDS][4] = {};

    // Where a square overhangs the tile, it repeats the tile's last eight lines.
    // It then stores the same results for those more than once.
    __device__ uint32_t row_of(int band) const
    {
        return min(first_row + band * BAND + fast, args.tile_rows - 8);
    }

    __device__ uint32_t col_of(int band) const
    {
        return min(first_col + band * BAND + slow, args.tile_cols - 8);
    }

    template <typename A, typename B> __device__ void multiply(const A &a, const B &b, int k_count)
    {
        uint32_t a_at[BANDS], b_at[BANDS], of_a[BANDS][4], of_b[BANDS][4];

        FOR_EACH_INDEX(band, BANDS) {
            a_at[band] = a.matrix_row(row_of(band), slow);
            b_at[band] = b.matrix_row(col_of(band), fast);
        }
        NO_UNROLL
        do {
            FOR_EACH_INDEX(band, BANDS) {
                a.read(a_at[band], of_a[band]);
                b.read(b_at[band], of_b[band]);
            }
            FOR_EACH_INDEX(band, BANDS)
                FOR_EACH_INDEX(i, 2 * BANDS)
                    mma_sync<IS_BF16>(sums[band][i], of_a[band], of_b[i / 2][i % 2 * 2],
                                      of_b[i / 2][i % 2 * 2 + 1]);
        } while ((k_count -= BATCHED_MMA_K) > 0);
    }

    __device__ uint32_t rounded(const float *pair) const
    {
        return pack_pair(IS_BF16, args.alpha * pair[0], args.alpha * pair[1]);
    }

    __device__ void stage_results() const
    {
        FOR_EACH_INDEX(i, BANDS * BANDS) {
            const float(*square)[4] = &sums[i / BANDS][i % BANDS * 2];
            const uint32_t offset = (row_of(i / BANDS) + thread_id() % 8) * args.d.shared_pitch +
                                    col_of(i % BANDS) * ELEMENT_BYTES;

            asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                             shared_address(offset ^ swizzle_of(args.d, thread_id()))),
                         "r"(rounded(square[0])), "r"(rounded(square[0] + 2)),
                         "r"(rounded(square[1])), "r"(rounded(square[1] + 2))
                         : "memory");
        }
    }
};

KERNEL_INLINE void store_results(const batched_operand &d, const Tile &tile)
{
    for_own_chunks(d, tile, tile.rows, tile.cols, tile.rows.count,
                   [](uint64_t address, uint32_t offset, uint32_t bytes) {
                       if (bytes)
                           __stcg((uint4 *)address, *(const uint4 *)(shared + offset));
                   });
}

template <bool IS_BF16, bool A_IS_MN_MAJOR, bool B_IS_MN_MAJOR>
KERNEL_INLINE void run_tile(const batched_args &args)
{
    const Tile tile = own_tile(args);
    const Input<A_IS_MN_MAJOR> a = {args.a, tile, tile.rows};
    const Input<B_IS_MN_MAJOR> b = {args.b, tile, tile.cols};
    Warp<IS_BF16> warp = {args};

    // This keeps the memory busy while the previous kernel ends. That kernel may still be writing
    // the operands, but its writes pass through the same cache.
    if (block_id() < args.early_blocks) {
        a.prefetch(range_within(0, args.tile_k, args.k));
        b.prefetch(range_within(0, args.tile_k, args.k));
    }
    pdl_wait_and_signal(args.signal);
    NO_UNROLL
    for (uint32_t first = 0; first < args.k; first += args.tile_k) {
        const Range k = range_within(first, args.tile_k, args.k);

        a.load(k);
        b.load(k);
        asm volatile("cp.async.wait_all;" ::: "memory");
        __syncthreads();
        warp.multiply(a, b, int(k.count));
        __syncthreads();
    }
    warp.stage_results();
    __syncthreads();
    store_results(args.d, tile);
    if (args.end_signal.signal.address) {
        __syncthreads();
        if (thread_id() == 0)
            arrive_at_end(args.end_signal, block_count());
    }
}

template <bool IS_BF16> KERNEL_INLINE void run_block(const batched_args &args)
{
    if (args.k == 0)
        pdl_wait();
    else if (args.a_is_mn_major && args.b_is_mn_major)
        run_tile<IS_BF16, true, true>(args);
    else if (args.a_is_mn_major)
        run_tile<IS_BF16, true, false>(args);
    else if (args.b_is_mn_major)
        run_tile<IS_BF16, false, true>(args);
    else
        run_tile<IS_BF16, false, false>(args);
}

} // namespace batched

#define DEFINE_KERNEL(type, is_bf16)                                        \
    extern "C" __global__ void __launch_bounds__(32 * MAX_BATCHED_WARPS, 2) \
        hopper_batched_##type(const __grid_constant__ batched_args args)    \
    {                                                                       \
        batched::run_block<is_bf16>(args);                                  \
    }
DEFINE_KERNEL(f16, false)
DEFINE_KERNEL(bf16, true)
