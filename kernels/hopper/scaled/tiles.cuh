// Which tiles a block of the persistent kernel takes, and how its warps hear of them.
#ifndef KERNELS_HOPPER_SCALED_TILES_CUH
#define KERNELS_HOPPER_SCALED_TILES_CUH

#include "kernels/hopper/scaled/pipeline.cuh"

namespace scaled
{

// A block's tile.
struct __align__(16) WorkUnit
{
    uint32_t k_tiles;    // 0: there are no more tiles
    uint16_t rows, cols; // that lie inside D. The last block of a cluster may have no columns
    uint32_t cols_share_scales, member;
    uint32_t row, col, batch, outer;

    __device__ place origin() const
    {
        return {row, col, batch, outer};
    }
};
static_assert(sizeof(WorkUnit) == SCALED_TILE_STAGE_BYTES);

// A cluster has one block or two. The special registers for its number are slow to read.
KERNEL_INLINE uint32_t in_clusters(uint32_t blocks)
{
    return blocks >> (__clusterSizeInBlocks() - 1);
}

using TileRing = Ring<RING_OF_TILES>;

KERNEL_INLINE WorkUnit &unit_in(const TileRing &ring)
{
    return ((WorkUnit *)(shared_memory + ring.layout.barriers_offset +
                         SCALED_BARRIER_BYTES))[ring.stage];
}

// For a whole warp.
KERNEL_INLINE void announce(TileRing &ring, const WorkUnit &unit)
{
    ring.await_empty();
    if (lane_id() == 0) {
        unit_in(ring) = unit;
        mbarrier_arrive(ring.full());
    }
    __syncwarp();
    ring.advance();
}

// For a whole warp. Returns the k-tiles of the block's next tile, which may be none.
KERNEL_INLINE uint32_t await_tile(const TileRing &ring)
{
    ring.await_full();
    return __shfl_sync(~0u, unit_in(ring).k_tiles, 0);
}

template <bool IS_GROUP>
KERNEL_INLINE const scaled_product &product_of(const scaled_args &args, uint32_t member)
{
    if constexpr (IS_GROUP) {
        const scaled_product *products = (const scaled_product *)args.group;

        __builtin_assume(__isGlobal(products));
        return products[member];
    } else {
        return args.product;
    }
}

// For a whole warp, which looks at 32 members at once. The tile's is `first` or a later one.
KERNEL_INLINE uint32_t member_with(const scaled_args &args, uint32_t tile, uint32_t first)
{
    for (;; first += 32) {
        const uint32_t mine = min(first + lane_id(), uint32_t(args.group_count) - 1);
        const uint32_t found = __ballot_sync(~0u, tile < product_of<true>(args, mine).end_tile);

        if (found)
            return first + __ffs(found) - 1;
    }
}

// For a whole warp. A group's tiles differ in cost, so each block claims its next when it needs it.
// There is a claim after every tile, and the last one leaves the counter at zero.
template <bool IS_GROUP> KERNEL_INLINE uint32_t tile_after(const scaled_args &args, uint32_t tile)
{
    if constexpr (IS_GROUP) {
        if (lane_id() == 0)
            tile = atomicInc((uint32_t *)args.counter, args.tiles - 1);
        tile = __shfl_sync(~0u, tile, 0);
    }
    return tile + in_clusters(block_count());
}

// Tiles are numbered as tile_origin() has it, but in 32 bits.
template <int COLS>
KERNEL_INLINE WorkUnit locate(const scaled_product &product, uint32_t member, uint32_t tile)
{
    const uint32_t m = product.matmul.m, n = product.matmul.n, batch = product.matmul.batch;
    const uint32_t width = COLS * __clusterSizeInBlocks();
    const uint32_t rows = (m - 1) / product.tile_rows + 1, cols = (n - 1) / width + 1;
    const uint32_t matrix = tile / (rows * cols), in_matrix = tile - matrix * rows * cols;
    const uint32_t top = in_matrix / (MATMUL_RASTER_ROWS * cols) * MATMUL_RASTER_ROWS;
    const uint32_t height = min(rows - top, MATMUL_RASTER_ROWS), rest = in_matrix - top * cols;
    const uint32_t row = (top + rest % height) * product.tile_rows;
    const uint32_t col = rest / height * width + __clusterRelativeBlockRank() * COLS;

    return {(uint32_t(product.matmul.k) - 1) / SCALED_K_TILE + 1,
            uint16_t(min(m - row, product.tile_rows)),
            uint16_t(col < n ? min(n - col, COLS) : 0),
            product.b_scales.row_shift != 0,
            member,
            row,
            col,
            matrix % batch,
            matrix / batch};
}

} // namespace scaled

#endif
