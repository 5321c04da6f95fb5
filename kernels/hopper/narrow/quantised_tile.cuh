// A block's work in the quantised kernels, as its producers and its consumers all see it.
#ifndef KERNELS_HOPPER_NARROW_QUANTISED_TILE_CUH
#define KERNELS_HOPPER_NARROW_QUANTISED_TILE_CUH

#include "kernels/hopper/narrow/pipeline.cuh"
#include "kernels/hopper/narrow/quantised.h"

namespace narrow
{

constexpr uint32_t BAND_LINES = QUANTISED_BAND_LINES;

// A cluster's tile, and this block's range of its k-tiles.
struct __align__(16) Tile
{
    uint32_t token, line, batch, outer, first_k_tile, k_tiles;

    // Tiles that share their weights are neighbours, so that the L2 serves all but one.
    __device__ __forceinline__ Tile(const quantised_args &args, uint32_t tokens)
    {
        const uint32_t splits = __clusterSizeInBlocks(), rank = __clusterRelativeBlockRank();
        const uint32_t tile = uint32_t(args.matmul.tiles.first) + opaque(__clusterIdx().x);
        const uint32_t column = tile / args.token_tiles, matrix = column / args.line_tiles;

        token = (tile - column * args.token_tiles) * tokens;
        line = (column - matrix * args.line_tiles) * args.box_lines;
        outer = matrix / uint32_t(args.matmul.batch);
        batch = matrix - outer * uint32_t(args.matmul.batch);
        first_k_tile = args.k_tiles * rank / splits;
        k_tiles = args.k_tiles * (rank + 1) / splits - first_k_tile;
    }

    __device__ __forceinline__ place origin() const
    {
        return {token, line, batch, outer};
    }

    // Of one of the tile's lines. Without a gate, those past the tile follow on.
    __device__ __forceinline__ uint32_t line_in_matrix(const quantised_args &args, uint32_t in_tile)
        const
    {
        const uint32_t up = args.matmul.up_col;

        return line + in_tile + (up && in_tile >= args.box_lines ? up - args.box_lines : 0);
    }
};

KERNEL_INLINE uint32_t stage_at(const quantised_args &args, const PipelineState &pipe)
{
    return __cvta_generic_to_shared(shared) + NARROW_HEADER_BYTES + pipe.slot * args.stage_bytes;
}

template <int COUNT> KERNEL_INLINE void load_words(uint32_t address, uint32_t (&to)[COUNT])
{
    if constexpr (COUNT == 2)
        asm volatile("ld.shared.v2.u32 {%0, %1}, [%2];" : "=r"(to[0]), "=r"(to[1]) : "r"(address));
    else
        asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "r"(address));
}

KERNEL_INLINE void prefetch_to_l2(uint64_t address)
{
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

} // namespace narrow

#endif
