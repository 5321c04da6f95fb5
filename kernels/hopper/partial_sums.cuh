// The end of a kernel that splits a tile's k among groups of warps and among a cluster's blocks.
// Each group leaves its sums in shared memory. They are added in a fixed order, so every run gives
// the same bits, and go through the epilogue to D.
#ifndef KERNELS_HOPPER_PARTIAL_SUMS_CUH
#define KERNELS_HOPPER_PARTIAL_SUMS_CUH

#include "kernels/hopper/fragment_finish.cuh"
#include "kernels/hopper/ptx.cuh"
#include "kernels/hopper/vector_store.cuh"

namespace partial
{

// The block's first warps compute. Any others must exit, or a cluster would wait for them.
constexpr int WARPS = 8, THREADS = 32 * WARPS;

KERNEL_INLINE void sync_computing_warps()
{
    asm volatile("bar.sync 1, %0;" ::"n"(THREADS) : "memory");
}

KERNEL_INLINE void arrive_in_cluster()
{
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}

KERNEL_INLINE void await_cluster()
{
    asm volatile("barrier.cluster.wait;" ::: "memory");
}

// From CUDA 12.8 a fence can cover shared memory alone, which is much quicker.
KERNEL_INLINE void publish_to_cluster()
{
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
    asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::: "memory");
    arrive_in_cluster();
    await_cluster();
#else
    cluster_barrier();
#endif
}

// A cluster's tile, and this block's share of its k, in slices.
struct Share {
    place origin;
    int first_slice, slices;
};

// In 32 bits, since a 64-bit division takes long beside a small problem.
template <int TILE_M, int TILE_N, int DEPTH>
KERNEL_INLINE Share share_of(const matmul_args &args, uint32_t block)
{
    const uint32_t splits = __clusterSizeInBlocks(), rank = __clusterRelativeBlockRank();
    const uint32_t rows = (args.m + TILE_M - 1) / TILE_M, cols = (args.n + TILE_N - 1) / TILE_N;
    const uint32_t slices = (args.k + DEPTH - 1) / DEPTH, batch = args.batch;
    const uint32_t tile = uint32_t(args.tiles.first) + block / splits;
    const uint32_t matrix = tile / (rows * cols);
    const uint32_t in_matrix = tile - matrix * rows * cols;
    const uint32_t band_row = in_matrix / (TILE_BAND_ROWS * cols) * TILE_BAND_ROWS;
    const uint32_t band_rows = min(rows - band_row, TILE_BAND_ROWS);
    const uint32_t in_band = in_matrix - band_row * cols, first = slices * rank / splits;

    return {{(band_row + in_band % band_rows) * TILE_M, in_band / band_rows * TILE_N,
             matrix % batch, matrix / batch},
            int(first),
            int(slices * (rank + 1) / splits - first)};
}

// A vector at this address in a block of the cluster, or zeros if there is no such block. Without
// branches, a thread's loads from all the blocks are in flight together.
KERNEL_INLINE Vector load_from_block(const real *address, uint32_t rank)
{
    union {
        uint4 bits;
        Vector vector;
    } loaded = {};

    asm volatile(
        "{ .reg .pred exists;\n.reg .b32 remote;\n"
        "setp.lt.u32 exists, %5, %6;\n"
        "@exists mapa.shared::cluster.u32 remote, %4, %5;\n"
        "@exists ld.shared::cluster.v4.u32 {%0, %1, %2, %3}, [remote]; }"
        : "+r"(loaded.bits.x), "+r"(loaded.bits.y), "+r"(loaded.bits.z), "+r"(loaded.bits.w)
        : "r"(uint32_t(__cvta_generic_to_shared(address))), "r"(rank), "r"(__clusterSizeInBlocks())
        : "memory");
    return loaded.vector;
}

KERNEL_INLINE void add_vector(Vector &to, const Vector &part)
{
    FOR_EACH_INDEX(i, VECTOR)
        to.at[i] += part.at[i];
}

// The rows that a thread goes through, a vector of each. A cluster's blocks take turns with them.
struct Walk {
    uint32_t first, step, end, col;
};

// With SWAPS_PAIRS, columns 2i and 2i + 1 lie in each other's place.
template <int M, int N, int GROUPS, bool SWAPS_PAIRS = false> struct __align__(16) Sums
{
    static constexpr uint32_t BAND = THREADS * VECTOR / N, BANDS = (M + BAND - 1) / BAND;

    real at[GROUPS][M][N + 4];

    __device__ __forceinline__ Vector &vector_at(int group, uint32_t row, uint32_t col)
    {
        return reinterpret_cast<Vector &>(at[group][row][col]);
    }

    KERNEL_INLINE Walk walk_of(uint32_t rank, uint32_t splits, uint32_t rows)
    {
        return {thread_id() * VECTOR / N * splits + rank, BAND * splits, rows,
                thread_id() * VECTOR % N};
    }

    __device__ __forceinline__ void fold_groups(uint32_t rows)
    {
        const Walk walk = walk_of(0, 1, rows);

#pragma unroll 2
        for (uint32_t row = walk.first; row < walk.end; row += walk.step) {
            Vector sum = vector_at(0, row, walk.col);

            FOR_EACH_INDEX(group, GROUPS - 1)
                add_vector(sum, vector_at(group + 1, row, walk.col));
            vector_at(0, row, walk.col) = sum;
        }
    }

    // No other block reads the rows that this one overwrites.
    template <int MOST_BLOCKS> __device__ __forceinline__ void fold_blocks(const Walk &walk)
    {
        constexpr int AT_ONCE = MAX_SPLITS / MOST_BLOCKS;

        NO_UNROLL
        for (uint32_t row = walk.first; row < walk.end; row += AT_ONCE * walk.step) {
            Vector parts[AT_ONCE][MOST_BLOCKS];

            FOR_EACH_INDEX(i, AT_ONCE)
                FOR_EACH_INDEX(rank, MOST_BLOCKS)
                    parts[i][rank] =
                        load_from_block(&at[0][min(row + i * walk.step, M - 1)][walk.col],
                                        row + i * walk.step < walk.end ? rank : MAX_SPLITS);
            FOR_EACH_INDEX(i, AT_ONCE) {
                FOR_EACH_INDEX(rank, MOST_BLOCKS - 1)
                    add_vector(parts[i][0], parts[i][rank + 1]);
                if (row + i * walk.step < walk.end)
                    vector_at(0, row + i * walk.step, walk.col) = parts[i][0];
            }
        }
    }

    // For every computing thread, once it has written its sums. It calls `finish` with a walk whose
    // vectors in the first group are then whole sums.
    template <typename Finish>
    __device__ __forceinline__ void total(const matmul_args &args, const place &origin,
                                          Finish finish)
    {
        const uint32_t splits = __clusterSizeInBlocks();
        const uint32_t rows = min(M, distance_to_edge(origin.row, args.m));
        const Walk walk = walk_of(__clusterRelativeBlockRank(), splits, rows);

        if (GROUPS > 1 || splits == 1)
            sync_computing_warps();
        if (GROUPS > 1)
            fold_groups(rows);
        if (splits > 1) {
            publish_to_cluster();
            splits == 2 && BANDS > 2 ? fold_blocks<2>(walk) : fold_blocks<MAX_SPLITS>(walk);
            arrive_in_cluster();
        }
        finish(walk);
        // A block's shared memory must outlast its peers' reading.
        if (splits > 1)
            await_cluster();
    }

    __device__ __forceinline__ Vector total_at(uint32_t row, uint32_t col)
    {
        const Vector stored = vector_at(0, row, col);
        Vector sums;

        FOR_EACH_INDEX(i, VECTOR)
            sums.at[i] = stored.at[i ^ SWAPS_PAIRS];
        return sums;
    }

    // Several rows at once, to hide the latency of C.
    __device__ __forceinline__ void finish_vectors(const matmul_args &args, const place &origin,
                                                   const Walk &walk)
    {
        constexpr int AT_ONCE = BANDS >= 32 ? 8 : BANDS >= 8 ? 4 : 1;
        const VectorStore out(args, origin);

        NO_UNROLL
        for (uint32_t row = walk.first; row < walk.end; row += AT_ONCE * walk.step) {
            Vector sums[AT_ONCE], of_c[AT_ONCE];

            FOR_EACH_INDEX(i, AT_ONCE) {
                const uint32_t inside = row + i * walk.step < walk.end ? row + i * walk.step : row;

                of_c[i] = out.load_c(inside, walk.col);
                sums[i] = total_at(inside, walk.col);
            }
            FOR_EACH_INDEX(i, AT_ONCE)
                if (row + i * walk.step < walk.end)
                    out.store(row + i * walk.step, walk.col, sums[i], of_c[i]);
        }
    }

    __device__ __forceinline__ void finish_fragments(const matmul_args &args, const place &origin,
                                                     const Walk &walk)
    {
        constexpr int ROWS = BANDS >= 8 ? 8 / VECTOR : 1;

        NO_UNROLL
        for (uint32_t row = walk.first; row < walk.end; row += ROWS * walk.step) {
            const place top = {origin.row + row, origin.col + walk.col, origin.batch, origin.outer};
            const fragment piece = fragment_at(pattern_of(ROWS, walk.step, VECTOR, 1, 1), top,
                                               origin.row + walk.end, args.n);
            real values[ROWS * VECTOR];

            FOR_EACH_INDEX(r, ROWS) {
                const Vector sums =
                    total_at(fragment_has(&piece, r, 0) ? row + r * walk.step : row, walk.col);

                FOR_EACH_INDEX(i, VECTOR)
                    values[r * VECTOR + i] = sums.at[i];
            }
            finish_fragment(args, piece, values);
        }
    }

    __device__ __forceinline__ void finish(const matmul_args &args, const place &origin)
    {
        const bool in_vectors = suits_vectors(&args, REAL_TYPE);

        total(args, origin, [&](const Walk &walk) {
            if (origin.col + walk.col < args.n)
                in_vectors ? finish_vectors(args, origin, walk)
                           : finish_fragments(args, origin, walk);
        });
    }
};

} // namespace partial

#endif
