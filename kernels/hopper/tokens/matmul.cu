// The kernels for K-major weights and tokens in f16, bf16 or FP8 (E4M3).
//
// Two producer threads fill a pipeline of stages by TMA. Each consumer warpgroup multiplies 64 of
// the tile's lines by all its tokens. Where the tile has fewer lines or tokens than wgmma takes,
// wgmma reads whatever follows them in shared memory, and those results are never stored.
#define KERNEL_PLAIN

#include "kernels/hopper/tokens/producer.cuh"
#include "kernels/hopper/tokens/results.cuh"
#include "kernels/hopper/tokens/wgmma.cuh"

namespace tokens
{

KERNEL_INLINE bool has_arrived(Stage stage)
{
    uint32_t passed;

    asm volatile("{ .reg .pred p;\n"
                 "mbarrier.test_wait.parity.shared::cta.b64 p, [%1], %2;\n"
                 "selp.u32 %0, 1, 0, p; }"
                 : "=r"(passed)
                 : "r"(stage.full()), "r"(stage.phase)
                 : "memory");
    return __all_sync(~0u, passed);
}

// One warp of a consumer.
struct Consumer {
    const tokens_args &args;
    const uint32_t warp, k_tiles;
    const uint32_t place_of_results = first_result(args, warp);

    // Both blocks of a pair write into a stage, so both must hear that it is free. One lane tells
    // each.
    const bool releases = lane_id() <= args.multicast_shift;
    const uint32_t to_peer =
        map_to_block(__clusterRelativeBlockRank() ^ (lane_id() & args.multicast_shift),
                     shared_base()) -
        shared_base();

    __device__ __forceinline__ void release(uint32_t empty) const
    {
        if (releases)
            asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(empty + to_peer)
                         : "memory");
    }

    template <gemmd_type TYPE, int COUNT>
    __device__ __forceinline__ void start(float (&acc)[COUNT], Stage stage, bool adds,
                                          uint32_t first_token = 0) const
    {
        start_k_tile<TYPE>(acc, stage.weights(args) + warp / 4 * CONSUMER_LINES * K_TILE_BYTES,
                           stage.tokens(args) + first_token * K_TILE_BYTES, adds);
    }

    // If the next stage has arrived, its wgmma is queued behind this one's, so that the tensor
    // cores never pause. If not, the loads are what is late, so this stage is released as soon as
    // can be.
    template <gemmd_type TYPE, int COUNT>
    __device__ __forceinline__ void mainloop(float (&acc)[COUNT]) const
    {
        Stage stage;
        uint32_t unreleased = 0;

        mbarrier_wait(stage.full(), stage.phase);
        NO_UNROLL
        for (uint32_t left = k_tiles; left > 0; left--) {
            start<TYPE>(acc, stage, true);
            await_k_tiles<1>();
            if (unreleased)
                release(unreleased);
            unreleased = stage.empty();
            stage.advance(args);
            if (left > 1 && !has_arrived(stage)) {
                await_k_tiles<0>();
                release(unreleased);
                unreleased = 0;
                mbarrier_wait(stage.full(), stage.phase);
            }
        }
        await_sums(acc);
    }

    // The tensor cores keep only about 13 bits of FP8's sums, so each k-tile's are made apart and
    // then added in f32. This does so for accumulators from FIRST up to END.
    template <int FIRST, int END, int COUNT>
    __device__ __forceinline__ void add_fp8_k_tile(float (&acc)[COUNT], Stage stage) const
    {
        float sums[END - FIRST];

        start<GEMMD_E4M3>(sums, stage, false, 2 * FIRST);
        await_sums(sums);
        if (END == COUNT)
            release(stage.empty());
        FOR_EACH_INDEX(i, END - FIRST)
            // Volatile, or the compiler puts the additions off and runs out of registers.
            asm volatile("add.f32 %0, %0, %1;" : "+f"(acc[FIRST + i]) : "f"(sums[i]));
    }

    // Wide tiles have registers for only half of those sums at a time.
    template <int COUNT> __device__ __forceinline__ void fp8_mainloop(float (&acc)[COUNT]) const
    {
        constexpr int SECOND = 2 * COUNT > MAX_WHOLE_FP8_WIDTH ? COUNT / 8 * 4 : 0;
        Stage stage;

        NO_UNROLL
        for (uint32_t left = k_tiles; left > 0; left--, stage.advance(args)) {
            mbarrier_wait(stage.full(), stage.phase);
            if constexpr (SECOND > 0)
                add_fp8_k_tile<0, SECOND>(acc, stage);
            add_fp8_k_tile<SECOND, COUNT>(acc, stage);
        }
    }

    template <int WIDTH, bool IS_FP8> __device__ __forceinline__ void multiply() const
    {
        float acc[WIDTH / 2] = {};

        if constexpr (IS_FP8)
            fp8_mainloop(acc);
        else if (args.matmul.b.type == GEMMD_F16)
            mainloop<GEMMD_F16>(acc);
        else
            mainloop<GEMMD_BF16>(acc);
        sync_consumers();
        put_results(args, warp, place_of_results, acc);
    }

    // Finds the tile's width, which is above LOW and at most HIGH, by bisection.
    template <int LOW, int HIGH, bool IS_FP8>
    __device__ __forceinline__ void multiply_between() const
    {
        constexpr int MIDDLE = (LOW + HIGH) / 2 / LINE_STEP * LINE_STEP;

        if constexpr (HIGH - LOW == LINE_STEP)
            multiply<HIGH, IS_FP8>();
        else if (args.width <= MIDDLE)
            multiply_between<LOW, MIDDLE, IS_FP8>();
        else
            multiply_between<MIDDLE, HIGH, IS_FP8>();
    }
};

template <int LOW, int HIGH, int FP8_LOW, int FP8_HIGH>
KERNEL_INLINE void run_consumer(const tokens_args &args, const Tile &tile, uint32_t warp)
{
    const Consumer consumer = {args, warp, tile.k_tiles.count};
    const Share mine = share_of(args, tile);

    if (!args.rounds_in_registers)
        prefetch_epilogue(args, tile);
    __syncwarp();
    pdl_wait();
    if (args.factors_offset)
        fetch_factors(args, tile);
    __syncwarp();
    if (args.matmul.b.type == GEMMD_E4M3)
        consumer.multiply_between<FP8_LOW, FP8_HIGH, true>();
    else
        consumer.multiply_between<LOW, HIGH, false>();
    store_tile(args, tile, mine);
    if (!args.end_signal.signal.address)
        return;
    sync_consumers();
    if (thread_id() == 0)
        arrive_at_end(args.end_signal, block_count());
}

// A warp makes its barriers one after another, even with a lane for each, so all consumer warps
// take a part.
KERNEL_INLINE void make_barriers(const tokens_args &args, uint32_t warp, uint32_t consumer_warps)
{
    NO_UNROLL
    for (Stage stage = {warp}; stage.index < args.stages; stage.index += consumer_warps) {
        mbarrier_init(stage.full(), TOKENS_PRODUCER_THREADS / 32);
        mbarrier_init(stage.empty(), consumer_warps << args.multicast_shift);
    }
    fence_mbarrier_init();
}

template <int... WIDTHS> KERNEL_INLINE void matmul(const tokens_args &args)
{
    // Taken from one lane, so that the compiler knows that the warp agrees on it.
    const uint32_t warp = __shfl_sync(~0u, thread_id() / 32, 0);
    const uint32_t consumer_warps = consumer_threads() / 32;
    const bool loads_weights = warp > consumer_warps;

    if (args.stages == 0)
        return;
    if (warp >= consumer_warps)
        prefetch_tensor_map(loads_weights ? args.weight_map : args.token_map);
    else if (elect_one())
        make_barriers(args, warp, consumer_warps);
    __syncwarp();
    if (args.multicast_shift)
        split_k::cluster_arrive();

    const Tile tile = tile_of(args);
    if (warp >= consumer_warps && elect_one())
        loads_weights ? prefetch_weights(args, tile) : prefetch_tokens(args, tile);
    __syncwarp();
    if (args.multicast_shift)
        split_k::cluster_wait();
    else
        __syncthreads();
    if (warp < consumer_warps)
        run_consumer<WIDTHS...>(args, tile, warp);
    else if (elect_one())
        loads_weights ? run_producer<true>(args, tile) : run_producer<false>(args, tile);
}

} // namespace tokens

#define DEFINE_KERNEL(registers, consumers, ...)                               \
    extern "C" __global__ void __launch_bounds__(TOKENS_THREADS(consumers), 1) \
        hopper_tokens_##registers(const __grid_constant__ tokens_args args)    \
    {                                                                          \
        tokens::matmul<__VA_ARGS__>(args);                                     \
    }
TOKENS_KERNEL_LIST(DEFINE_KERNEL)
