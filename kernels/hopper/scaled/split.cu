// The kernel for few tokens. A is the tokens and B the weights, but here the weights give wgmma its
// 64 rows, so that the tokens can be as few as its columns. A cluster has one tile, and splits its
// k (split_k.cuh).
#define KERNEL_PLAIN

#include "kernels/hopper/scaled/mainloop.cuh"
#include "kernels/hopper/split_k.cuh"

namespace scaled
{

template <int TOKENS, int LINES> struct SplitBlock {
    // The consumers that have the same lines, and take turns along k.
    static constexpr int GROUPS = 2 * WGMMA_M / LINES, COUNT = TOKENS / 2;

    using Scales = ScaleStage<LINES, TOKENS>;
    using Sums = split_k::Accumulators<TOKENS, LINES, GROUPS>;

    const scaled_args &args;
    const scaled_product &product = args.product;
    const split_k::WorkUnit unit =
        split_k::work_unit_of<TOKENS, LINES, SCALED_K_TILE>(product.matmul, block_id());

    __device__ __forceinline__ void load_operands() const
    {
        Coordinates tokens = box_at(product.matmul.a, unit.origin, unit.origin.row);
        Coordinates weights = box_at(product.matmul.b, unit.origin, unit.origin.col);
        OperandRing ring{args.layout};

        prefetch_tensor_map(product.a_map);
        prefetch_tensor_map(product.b_map);
        pdl_wait();
        NO_UNROLL
        for (int i = 0; i < unit.k_tiles; i++, ring.advance()) {
            tokens.inner = weights.inner = (unit.first_k_tile + i) * SCALED_K_TILE;
            ring.await_empty();
            mbarrier_arrive_expect_tx(ring.full(), (product.a_box_lines + LINES) * SCALED_K_TILE);
            tma_load(stage_address(ring) + args.layout.b_offset, product.b_map, weights,
                     ring.full());
            tma_load(stage_address(ring), product.a_map, tokens, ring.full());
        }
    }

    __device__ __forceinline__ void load_scales() const
    {
        const uint32_t token = unit.origin.row, line = unit.origin.col;
        const ScaleSource of_weights(product.b_scales, unit.origin, line,
                                     min(uint32_t(product.matmul.n) - line, LINES),
                                     unit.first_k_tile);
        const ScaleSource of_tokens(product.a_scales, unit.origin, token,
                                    min(uint32_t(product.matmul.m) - token, TOKENS),
                                    unit.first_k_tile);
        ScaleRing ring{args.layout};

        pdl_wait();
        Scales::fill(ring, of_weights, of_tokens, 0, unit.k_tiles);
        await_scale_copies();
    }

    __device__ __forceinline__ void multiply(float (&acc)[COUNT], uint32_t group,
                                             uint32_t first_line) const
    {
        const uint32_t k_tiles = __shfl_sync(~0u, unit.k_tiles, 0);
        OperandRing operands{args.layout, group};
        ScaleRing scales{args.layout};

        NO_UNROLL
        for (uint32_t first = 0; first < k_tiles; first += SCALE_STAGE_K_TILES) {
            const uint32_t count = min(k_tiles - first, SCALE_STAGE_K_TILES);

            scales.await_full();
            NO_UNROLL
            for (uint32_t i = group; i < count; i += GROUPS, operands.advance(GROUPS)) {
                const uint32_t stage = stage_address(operands);
                const float *of_k_tile = Scales::of_k_tile(scales, i);
                uint32_t sums[COUNT];

                operands.await_full();
                start_sums(sums, stage + args.layout.b_offset + first_line * SCALED_K_TILE, stage);
                promote<ScalesOfColumns, 0>(acc, sums, of_k_tile + first_line + row_in_block(),
                                            of_k_tile + Scales::FIRST_COL, [&] {
                                                if (thread_id() % 32 == 0)
                                                    mbarrier_arrive(operands.empty());
                                            });
            }
            scales.release_and_advance();
        }
    }

    // The accumulators take the place of the stages, once both consumers have left those.
    __device__ __forceinline__ void consume(uint32_t consumer) const
    {
        const uint32_t group = consumer % GROUPS, first_line = consumer / GROUPS * WGMMA_M;
        Sums &sums = *(Sums *)shared_memory;
        float acc[COUNT] = {};

        pdl_wait_and_signal(args.signal);
        multiply(acc, group, first_line);
        split_k::sync_consumers();
        FOR_EACH_INDEX(i, COUNT)
            sums.at[group][i / 4 * 8 + thread_id() % 4 * 2 + i % 2]
                   [first_line + row_in_block() + i / 2 % 2 * 8] = acc[i];
        sums.finish(product.matmul, unit.origin);
    }
};

template <int TOKENS, int LINES> KERNEL_INLINE void run_split(const scaled_args &args)
{
    const uint32_t warp = warp_id();

    if (args.tiles == 0)
        return pdl_wait();

    const SplitBlock<TOKENS, LINES> block{args};
    if (warp == 0)
        OperandRing{args.layout}.initialise(1, split_k::WARPS / block.GROUPS);
    else if (warp == 1)
        ScaleRing{args.layout}.initialise(32, split_k::WARPS);
    __syncthreads();
    if (warp < split_k::WARPS)
        block.consume(warp / 4);
    else if (warp > split_k::WARPS)
        block.load_scales();
    else if (elect_one())
        block.load_operands();
}

} // namespace scaled

#define DEFINE_SPLIT_KERNEL(tokens, lines, blocks)                                         \
    extern "C" __global__ void __launch_bounds__(SCALED_SPLIT_THREADS, blocks)             \
        hopper_scaled_##tokens##x##lines##_split(const __grid_constant__ scaled_args args) \
    {                                                                                      \
        scaled::run_split<tokens, lines>(args);                                            \
    }
SCALED_SPLIT_LIST(DEFINE_SPLIT_KERNEL)
