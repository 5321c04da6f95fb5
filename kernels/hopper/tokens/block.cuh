// What a block's producers and consumers share: its tile, and the pipeline's stages.
#ifndef KERNELS_HOPPER_TOKENS_BLOCK_CUH
#define KERNELS_HOPPER_TOKENS_BLOCK_CUH

#include "kernels/hopper/split_k.cuh"
#include "kernels/hopper/tokens/catalogue.h"

namespace tokens
{

extern __shared__ __align__(1024) unsigned char shared[];

KERNEL_INLINE uint32_t shared_base()
{
    return __cvta_generic_to_shared(shared);
}

struct Range {
    uint32_t first, count;
};

struct Tile {
    Range lines, tokens, k_tiles;
    uint32_t line_tile; // which of the ranges of lines it has
};

KERNEL_INLINE Range part_of(const partition &whole, uint32_t index, uint32_t step = 1)
{
    return {step * (index * whole.size + max(index, whole.first_longer) - whole.first_longer),
            step * (whole.size + (index >= whole.first_longer))};
}

KERNEL_INLINE uint32_t own_split(const tokens_args &args)
{
    return __clusterRelativeBlockRank() >> args.multicast_shift;
}

KERNEL_INLINE uint32_t place_in_pair(const tokens_args &args)
{
    return __clusterRelativeBlockRank() & args.multicast_shift;
}

KERNEL_INLINE Tile tile_of(const tokens_args &args)
{
    const uint32_t number = __clusterIdx().x << args.multicast_shift | place_in_pair(args);
    const uint32_t line_tile = __umulhi(2 * number, args.token_tiles_reciprocal);

    return {part_of(args.lines, line_tile, LINE_STEP),
            part_of(args.tokens, number - line_tile * args.token_tiles),
            part_of(args.k_tiles, own_split(args)), line_tile};
}

KERNEL_INLINE uint32_t consumer_threads()
{
    return blockDim.x - TOKENS_PRODUCER_THREADS;
}

KERNEL_INLINE void sync_consumers()
{
    asm volatile("bar.sync 1, %0;" ::"r"(consumer_threads()) : "memory");
}

// A place in the ring of stages. A stage has the weights and then the tokens. TMA completes its
// `full` barrier, and each consumer warp arrives on its `empty` one.
struct Stage {
    uint32_t index = 0, phase = 0;

    __device__ __forceinline__ uint32_t full() const
    {
        return shared_base() + 16 * index;
    }

    __device__ __forceinline__ uint32_t empty() const
    {
        return full() + 8;
    }

    __device__ __forceinline__ uint32_t weights(const tokens_args &args) const
    {
        return shared_base() + TOKENS_BARRIER_BYTES + index * args.stage_bytes;
    }

    __device__ __forceinline__ uint32_t tokens(const tokens_args &args) const
    {
        return weights(args) + args.weight_bytes;
    }

    __device__ __forceinline__ void advance(const tokens_args &args)
    {
        index = index + 1 == args.stages ? 0 : index + 1;
        phase ^= index == 0;
    }
};

} // namespace tokens

#endif
