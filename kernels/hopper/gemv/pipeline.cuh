// A block's share of the product, its shared memory, and the producer that fills its stages.
#ifndef KERNELS_HOPPER_GEMV_PIPELINE_CUH
#define KERNELS_HOPPER_GEMV_PIPELINE_CUH

#include "kernels/hopper/gemv/catalogue.h"
#include "kernels/hopper/ptx.cuh"

namespace gemv
{

#define METHOD __device__ __forceinline__

extern __shared__ __align__(1024) unsigned char shared[];

// What the producer and the consumers both know of their block.
struct Block {
    const gemv_args &args;
    const gemv_layout &layout = args.layout;
    const uint32_t rank = __clusterRelativeBlockRank(), first_tile = __clusterIdx().x;
    const uint32_t first_step = layout.steps * rank >> layout.split_shift;
    const uint32_t tile_steps = (layout.steps * (rank + 1) >> layout.split_shift) - first_step;
    const uint32_t all_steps =
        tile_steps * (layout.rounds - (first_tile >= layout.last_round_tiles));
    const uint32_t first_stages = min(all_steps, layout.stages);
    const uint32_t barriers = opaque(uint32_t(__cvta_generic_to_shared(shared)));

    METHOD uint32_t stage_at(uint32_t stage) const
    {
        return barriers + GEMV_BARRIER_BYTES + stage * layout.stage_bytes;
    }

    METHOD uint32_t full_barrier(uint32_t stage) const
    {
        return barriers + 16 * stage;
    }

    METHOD uint32_t empty_barrier(uint32_t stage) const
    {
        return full_barrier(stage) + 8;
    }

    METHOD uint32_t piece_barrier() const
    {
        return full_barrier(MAX_GEMV_STAGES);
    }

    // The last tile is loaded from further back, since TMA is slow to fill lines with zeros.
    METHOD uint32_t first_loaded_line(uint32_t tile) const
    {
        return min(tile * layout.tile_lines, args.lines - layout.tile_lines);
    }

    // Weights are read once, so they are the first to leave the L2 cache.
    METHOD void load_weights(uint32_t stage, uint32_t line, uint32_t k_tile) const
    {
        uint64_t policy;

        asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
        mbarrier_arrive_expect_tx(full_barrier(stage), args.step_bytes);
        FOR_EACH_INDEX(half, 2)
            if (half == 0 || layout.halves == 2)
                asm volatile(
                    "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
                    ".L2::cache_hint [%0], [%1, {%2, %3, %4, %2}], [%5], %6;" ::"r"(
                        stage_at(stage) + half * layout.box_bytes),
                    "l"(&args.weight_map), "r"(0), "r"(line + half * args.up_line), "r"(k_tile),
                    "r"(full_barrier(stage)), "l"(policy)
                    : "memory");
    }

    // The stage's barrier may hear of these bytes before load_weights() has announced them.
    METHOD void load_tokens(uint32_t stage, uint32_t k_tile) const
    {
        tma_load(stage_at(stage) + layout.halves * layout.box_bytes, args.token_map,
                 {0, 0, int(k_tile), 0}, full_barrier(stage));
    }
};

// A place in the ring of stages.
struct Turn {
    uint32_t stage = 0, phase = 0;

    METHOD void advance(const gemv_layout &layout)
    {
        if (++stage < layout.stages)
            return;
        stage = 0;
        phase ^= 1;
    }
};

// A place in a block's weights.
struct Cursor {
    uint32_t tile, steps_left, line, k_tile;

    METHOD Cursor(const Block &block, uint32_t own_tile, uint32_t step)
        : tile(own_tile), steps_left(block.tile_steps - step), line(block.first_loaded_line(tile)),
          k_tile((block.first_step + step) * block.layout.k_parts)
    {
    }

    // After so many of all the block's steps.
    METHOD Cursor(const Block &block, uint32_t steps)
        : Cursor(block, block.first_tile + steps / block.tile_steps * block.layout.clusters,
                 steps % block.tile_steps)
    {
    }

    METHOD void advance(const Block &block)
    {
        k_tile += block.layout.k_parts;
        if (--steps_left == 0)
            *this = Cursor(block, tile + block.layout.clusters, 0);
    }
};

struct Producer : Block {
    // The L2 cache is coherent, so this may come before the end of the kernels before.
    METHOD void prefetch_weights(const Cursor &at) const
    {
        FOR_EACH_INDEX(half, 2)
            if (half == 0 || layout.halves == 2)
                asm volatile(
                    "cp.async.bulk.prefetch.tensor.4d.L2.global [%0, {%1, %2, %3, %1}];" ::"l"(
                        &args.weight_map),
                    "r"(0), "r"(at.line + half * args.up_line), "r"(at.k_tile));
    }

    // Starts on the weights while the kernels before are running.
    METHOD void start_early() const
    {
        const uint32_t steps =
            args.has_constant_weights ? first_stages : min(all_steps, args.prefetched_steps);
        Cursor at(*this, first_tile, 0);

        NO_UNROLL
        for (uint32_t step = 0; step < steps; step++, at.advance(*this))
            args.has_constant_weights ? load_weights(step, at.line, at.k_tile)
                                      : prefetch_weights(at);
    }

    // With constant weights the next kernels may start at once, since a product among them has
    // something to do meanwhile. Otherwise the next starts when the one before has left. Each SM
    // then has one block of this kernel, and so gets one of the next and not two.
    METHOD void run() const
    {
        if (args.has_constant_weights)
            asm volatile("griddepcontrol.launch_dependents;");
        start_early();

        Cursor at(*this, first_stages);
        Turn turn;

        pdl_wait_and_launch_dependents();
        NO_UNROLL
        for (uint32_t left = all_steps - first_stages; left > 0; left--) {
            mbarrier_wait(empty_barrier(turn.stage), turn.phase);
            load_weights(turn.stage, at.line, at.k_tile);
            load_tokens(turn.stage, at.k_tile);
            turn.advance(layout);
            at.advance(*this);
        }
    }
};

} // namespace gemv

#endif
