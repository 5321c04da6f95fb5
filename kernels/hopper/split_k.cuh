// The split-K reduction of the narrow and wide kernels, which cut a tile's k among groups of warps
// and among a cluster's blocks. Each group leaves its accumulators in shared memory. They are added
// in a fixed order, so every run gives the same bits, and go through the epilogue to D.
#ifndef KERNELS_HOPPER_SPLIT_K_CUH
#define KERNELS_HOPPER_SPLIT_K_CUH

#include "kernels/hopper/plain_epilogue.cuh"
#include "kernels/hopper/ptx.cuh"

namespace split_k
{

// The block's first warps are the consumers. Any others must exit, or a cluster would wait for
// them.
constexpr int WARPS = 8, THREADS = 32 * WARPS;

KERNEL_INLINE void sync_consumers()
{
    asm volatile("bar.sync 1, %0;" ::"n"(THREADS) : "memory");
}

KERNEL_INLINE void cluster_arrive()
{
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}

KERNEL_INLINE void cluster_wait()
{
    asm volatile("barrier.cluster.wait;" ::: "memory");
}

// From CUDA 12.8 a fence can cover shared memory alone, which is much quicker.
KERNEL_INLINE void publish_to_cluster()
{
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
    asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::: "memory");
    cluster_arrive();
    cluster_wait();
#else
    cluster_barrier();
#endif
}

// A cluster's tile, and this block's range of its k-tiles.
struct WorkUnit {
    place origin;
    int first_k_tile, k_tiles;
};

// In 32 bits, since a 64-bit division takes long beside a small problem.
template <int TILE_M, int TILE_N, int DEPTH>
KERNEL_INLINE WorkUnit work_unit_of(const matmul_args &args, uint32_t block)
{
    const uint32_t splits = __clusterSizeInBlocks(), rank = __clusterRelativeBlockRank();
    const uint32_t rows = (args.m + TILE_M - 1) / TILE_M, cols = (args.n + TILE_N - 1) / TILE_N;
    const uint32_t k_tiles = (args.k + DEPTH - 1) / DEPTH, batch = args.batch;
    const uint32_t tile = uint32_t(args.tiles.first) + block / splits;
    const uint32_t matrix = tile / (rows * cols);
    const uint32_t in_matrix = tile - matrix * rows * cols;
    const uint32_t group_row = in_matrix / (MATMUL_RASTER_ROWS * cols) * MATMUL_RASTER_ROWS;
    const uint32_t group_rows = min(rows - group_row, MATMUL_RASTER_ROWS);
    const uint32_t in_group = in_matrix - group_row * cols, first = k_tiles * rank / splits;

    return {{(group_row + in_group % group_rows) * TILE_M, in_group / group_rows * TILE_N,
             matrix % batch, matrix / batch},
            int(first),
            int(k_tiles * (rank + 1) / splits - first)};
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

// The rows that a thread goes through, a vector of each. They are interleaved among a cluster's
// blocks.
struct ThreadRows {
    uint32_t first, step, end, col;
};

// With SWAPS_PAIRS, columns 2i and 2i + 1 lie in each other's place.
template <int M, int N, int GROUPS, bool SWAPS_PAIRS = false> struct __align__(16) Accumulators
{
    static constexpr uint32_t ROWS_PER_PASS = THREADS * VECTOR / N,
                              PASSES = (M + ROWS_PER_PASS - 1) / ROWS_PER_PASS;

    real at[GROUPS][M][N + 4];

    __device__ __forceinline__ Vector &vector_at(int group, uint32_t row, uint32_t col)
    {
        return reinterpret_cast<Vector &>(at[group][row][col]);
    }

    KERNEL_INLINE ThreadRows thread_rows_of(uint32_t rank, uint32_t splits, uint32_t rows)
    {
        return {thread_id() * VECTOR / N * splits + rank, ROWS_PER_PASS * splits, rows,
                thread_id() * VECTOR % N};
    }

    __device__ __forceinline__ void reduce_groups(uint32_t rows)
    {
        const ThreadRows mine = thread_rows_of(0, 1, rows);

#pragma unroll 2
        for (uint32_t row = mine.first; row < mine.end; row += mine.step) {
            Vector sum = vector_at(0, row, mine.col);

            FOR_EACH_INDEX(group, GROUPS - 1)
                add_vector(sum, vector_at(group + 1, row, mine.col));
            vector_at(0, row, mine.col) = sum;
        }
    }

    // No other block reads the rows that this one overwrites.
    template <int MAX_BLOCKS> __device__ __forceinline__ void reduce_blocks(const ThreadRows &mine)
    {
        constexpr int AT_ONCE = MAX_SPLITS / MAX_BLOCKS;

        NO_UNROLL
        for (uint32_t row = mine.first; row < mine.end; row += AT_ONCE * mine.step) {
            Vector parts[AT_ONCE][MAX_BLOCKS];

            FOR_EACH_INDEX(i, AT_ONCE)
                FOR_EACH_INDEX(rank, MAX_BLOCKS)
                    parts[i][rank] =
                        load_from_block(&at[0][min(row + i * mine.step, M - 1)][mine.col],
                                        row + i * mine.step < mine.end ? rank : MAX_SPLITS);
            FOR_EACH_INDEX(i, AT_ONCE) {
                FOR_EACH_INDEX(rank, MAX_BLOCKS - 1)
                    add_vector(parts[i][0], parts[i][rank + 1]);
                if (row + i * mine.step < mine.end)
                    vector_at(0, row + i * mine.step, mine.col) = parts[i][0];
            }
        }
    }

    // For every consumer thread, once it has written its accumulators. It calls `finish` with the
    // thread's rows, whose vectors in the first group are then complete.
    template <typename Finish>
    __device__ __forceinline__ void reduce(const matmul_args &args, const place &origin,
                                           Finish finish)
    {
        const uint32_t splits = __clusterSizeInBlocks();
        const uint32_t rows = min(M, distance_to_edge(origin.row, args.m));
        const ThreadRows mine = thread_rows_of(__clusterRelativeBlockRank(), splits, rows);

        if (GROUPS > 1 || splits == 1)
            sync_consumers();
        if (GROUPS > 1)
            reduce_groups(rows);
        if (splits > 1) {
            publish_to_cluster();
            splits == 2 && PASSES > 2 ? reduce_blocks<2>(mine) : reduce_blocks<MAX_SPLITS>(mine);
            cluster_arrive();
        }
        finish(mine);
        // A block's shared memory must outlast its peers' reading.
        if (splits > 1)
            cluster_wait();
    }

    __device__ __forceinline__ Vector reduced_at(uint32_t row, uint32_t col)
    {
        const Vector stored = vector_at(0, row, col);
        Vector acc;

        FOR_EACH_INDEX(i, VECTOR)
            acc.at[i] = stored.at[i ^ SWAPS_PAIRS];
        return acc;
    }

    // Several rows at once, to hide the latency of C.
    __device__ __forceinline__ void finish_vectors(const matmul_args &args, const place &origin,
                                                   const ThreadRows &mine)
    {
        constexpr int AT_ONCE = PASSES >= 32 ? 8 : PASSES >= 8 ? 4 : 1;
        const VectorStore out(args, origin);

        NO_UNROLL
        for (uint32_t row = mine.first; row < mine.end; row += AT_ONCE * mine.step) {
            Vector acc[AT_ONCE], of_c[AT_ONCE];

            FOR_EACH_INDEX(i, AT_ONCE) {
                const uint32_t inside = row + i * mine.step < mine.end ? row + i * mine.step : row;

                of_c[i] = out.load_c(inside, mine.col);
                acc[i] = reduced_at(inside, mine.col);
            }
            FOR_EACH_INDEX(i, AT_ONCE)
                if (row + i * mine.step < mine.end)
                    out.store(row + i * mine.step, mine.col, acc[i], of_c[i]);
        }
    }

    __device__ __forceinline__ void finish_fragments(const matmul_args &args, const place &origin,
                                                     const ThreadRows &mine)
    {
        constexpr int ROWS = PASSES >= 8 ? 8 / VECTOR : 1;

        NO_UNROLL
        for (uint32_t row = mine.first; row < mine.end; row += ROWS * mine.step) {
            const place top = {origin.row + row, origin.col + mine.col, origin.batch, origin.outer};
            const fragment piece = fragment_at(pattern_of(ROWS, mine.step, VECTOR, 1, 1), top,
                                               origin.row + mine.end, args.n);
            real values[ROWS * VECTOR];

            FOR_EACH_INDEX(r, ROWS) {
                const Vector acc =
                    reduced_at(fragment_has(&piece, r, 0) ? row + r * mine.step : row, mine.col);

                FOR_EACH_INDEX(i, VECTOR)
                    values[r * VECTOR + i] = acc.at[i];
            }
            finish_fragment(args, piece, values);
        }
    }

    __device__ __forceinline__ void finish(const matmul_args &args, const place &origin)
    {
        const bool in_vectors = suits_vectors(&args, REAL_TYPE);

        reduce(args, origin, [&](const ThreadRows &mine) {
            if (origin.col + mine.col < args.n)
                in_vectors ? finish_vectors(args, origin, mine)
                           : finish_fragments(args, origin, mine);
        });
    }
};

} // namespace split_k

#endif
