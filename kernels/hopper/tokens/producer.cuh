// The producers: one thread loads the weights by TMA, and another the tokens. A lone warp issues
// instructions so slowly that one thread for both would set the pace of small tiles.
#ifndef KERNELS_HOPPER_TOKENS_PRODUCER_CUH
#define KERNELS_HOPPER_TOKENS_PRODUCER_CUH

#include "kernels/hopper/tokens/block.cuh"

namespace tokens
{

KERNEL_INLINE void prefetch_box(const tokens_args &args, const tensor_map &map, uint32_t k_tile,
                                uint32_t line)
{
    asm volatile("cp.async.bulk.prefetch.tensor.4d.L2.global [%0, {%1, %2, %3, %3}];" ::"l"(&map),
                 "r"(k_tile * args.k_tile_depth), "r"(line), "r"(0));
}

// The L2 is coherent, so this may come before the previous kernel's end. It keeps the memory at
// work while that kernel finishes.
KERNEL_INLINE void prefetch_weights(const tokens_args &args, const Tile &tile)
{
    const uint32_t end = tile.k_tiles.first + min(tile.k_tiles.count, args.prefetched_k_tiles);

    NO_UNROLL
    for (uint32_t k_tile = tile.k_tiles.first; k_tile < end; k_tile++) {
        prefetch_box(args, args.weight_map, k_tile, tile.lines.first);
        if (args.up_line)
            prefetch_box(args, args.weight_map, k_tile, tile.lines.first + args.up_line);
    }
}

// Of the blocks that have the same tokens, each asks for another of their first k-tiles.
KERNEL_INLINE void prefetch_tokens(const tokens_args &args, const Tile &tile)
{
    if (tile.line_tile < tile.k_tiles.count)
        prefetch_box(args, args.token_map, tile.k_tiles.first + tile.line_tile, tile.tokens.first);
}

KERNEL_INLINE uint64_t evict_first_policy()
{
    uint64_t policy;

    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
    return policy;
}

#define TMA_LOAD(qualifiers, more_operands)                                                      \
    asm volatile(                                                                                \
        "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes" qualifiers \
        " [%0], [%1, {%2, %3, %4, %4}], [%5]" more_operands ";" ::"r"(to),                       \
        "l"(map), "r"(k), "r"(from_line), "r"(0), "r"(stage.full()),                             \
        "h"(uint16_t(3 << (rank & ~1))), "l"(policy)                                             \
        : "memory")

// The two blocks of a pair take turns to load the weights.
template <bool IS_WEIGHTS, bool IS_MULTICAST> struct Producer {
    const tokens_args &args;
    const uint32_t line;
    uint32_t k, left; // the next k-tile's place, and the k-tiles still to load
    const uint64_t policy = evict_first_policy();
    const uint32_t rank = __clusterRelativeBlockRank();
    Stage stage = {};

    __device__ __forceinline__ void load_box(uint32_t to, uint32_t from_line) const
    {
        const tensor_map *map = IS_WEIGHTS ? &args.weight_map : &args.token_map;
        const bool evicts_first = IS_WEIGHTS && args.evicts_weights_first;

        if (IS_MULTICAST && (left ^ rank) % 2)
            return;
        if (IS_MULTICAST && evicts_first)
            TMA_LOAD(".multicast::cluster.L2::cache_hint", ", %6, %7");
        else if (IS_MULTICAST)
            TMA_LOAD(".multicast::cluster", ", %6");
        else if (evicts_first)
            TMA_LOAD(".L2::cache_hint", ", %7");
        else
            TMA_LOAD("", "");
    }

    // A gated product's stage has a box of the gate's lines, and then one of the other half's.
    __device__ __forceinline__ void load_k_tile()
    {
        mbarrier_arrive_expect_tx(stage.full(), IS_WEIGHTS ? args.weight_bytes : args.token_bytes);
        load_box(IS_WEIGHTS ? stage.weights(args) : stage.tokens(args), line);
        if (IS_WEIGHTS && args.up_line)
            load_box(stage.weights(args) + args.weight_bytes / 2, line + args.up_line);
        if (!IS_WEIGHTS && left <= args.trigger_k_tiles)
            asm volatile("griddepcontrol.launch_dependents;");
        k += args.k_tile_depth;
        left--;
        stage.advance(args);
    }

    __device__ __forceinline__ void run()
    {
        if (!IS_WEIGHTS || !args.weights_are_constant)
            pdl_wait();
        NO_UNROLL
        for (uint32_t free = min(left, args.stages); free > 0; free--)
            load_k_tile();
        // The signal's fence takes long, and with every stage in flight there is time for it.
        if (!IS_WEIGHTS && block_id() == 0)
            send_signal(args.signal);
        NO_UNROLL
        while (left > 0) {
            mbarrier_wait(stage.empty(), stage.phase ^ 1);
            load_k_tile();
        }
    }
};

template <bool IS_WEIGHTS>
KERNEL_INLINE void run_producer(const tokens_args &args, const Tile &tile)
{
    const uint32_t line = IS_WEIGHTS ? tile.lines.first : tile.tokens.first;
    const uint32_t k = tile.k_tiles.first * args.k_tile_depth;

    if (IS_WEIGHTS && args.multicast_shift)
        Producer<IS_WEIGHTS, IS_WEIGHTS>{args, line, k, tile.k_tiles.count}.run();
    else
        Producer<IS_WEIGHTS, false>{args, line, k, tile.k_tiles.count}.run();
}

} // namespace tokens

#endif
