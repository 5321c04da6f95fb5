// The kernel for a few tokens against f16 or bf16 weights, both K-major.
//
// A producer thread fills a pipeline by TMA (pipeline.cuh). Constant weights go into the stages
// while the kernels before are still running, so that only the tokens are missing when those end.
// Each consumer warp multiplies one strip of the tile by all tokens with mma.sync. A tile of few
// strips has several warps for each, so it needs no other block to keep an SM busy. The warps'
// pieces are added in a fixed order, in the shared memory of the block that stores the strip
// (finish.cuh).
//
// A token is a column of the instruction's result, so its values, even NaNs, reach no other's.
#define KERNEL_PLAIN

#include "kernels/hopper/gemv/finish.cuh"
#include "kernels/hopper/mma_sync.cuh"

namespace gemv
{

// Where 16 bytes of a line lie in a box, with TMA's swizzle.
KERNEL_INLINE uint32_t chunk_offset(uint32_t line, uint32_t chunk)
{
    return line * GEMV_LINE_BYTES + (chunk ^ line % 8) * 16;
}

KERNEL_INLINE void sync_consumers()
{
    asm volatile("bar.sync 1, %0;" ::"n"(GEMV_CONSUMER_THREADS) : "memory");
}

template <int TOKENS, bool IS_BF16> struct Consumer : Finisher {
    static constexpr int GROUPS = TOKENS / 8;
    using Sums = float[GROUPS][4];

    const uint32_t warp = __shfl_sync(~0u, thread_id() / 32, 0), lane = thread_id() % 32;
    const uint32_t strip = warp & (1 << layout.strip_shift) - 1;
    const uint32_t half = warp >> layout.strip_shift &layout.halves - 1;
    const uint32_t k_part = warp >> layout.strip_shift + layout.halves - 1;

    // Where in a stage the lane's first rows for ldmatrix lie. Lines past the last weights or the
    // last token repeat that one, and their results are never stored.
    struct Offsets {
        uint32_t weights, tokens[GROUPS];
    };

    METHOD Offsets own_offsets() const
    {
        const uint32_t line = min(strip * GEMV_STRIP_LINES + lane % 16, layout.tile_lines - 1);
        Offsets offsets = {opaque(half * layout.box_bytes +
                                  chunk_offset(k_part * layout.tile_lines + line, lane / 16))};

        FOR_EACH_INDEX(group, GROUPS) {
            const uint32_t token = min(8 * group + lane % 8, args.tokens - 1);

            offsets.tokens[group] = opaque(layout.halves * layout.box_bytes +
                                           chunk_offset(k_part * args.tokens + token, lane / 8));
        }
        return offsets;
    }

    // In a swizzled line, flipping a bit of the address moves along k.
    METHOD void multiply_step(Sums &sums, const Offsets &offsets, const Turn &turn) const
    {
        const uint32_t stage = stage_at(turn.stage);

        mbarrier_wait(full_barrier(turn.stage), turn.phase);
        FOR_EACH_INDEX(i, 2) {
            uint32_t first[4], second[4], tokens[4];

            load_matrices(stage + offsets.weights ^ 64 * i, first);
            load_matrices(stage + offsets.weights ^ 64 * i + 32, second);
            FOR_EACH_INDEX(group, GROUPS) {
                load_matrices(stage + offsets.tokens[group] ^ 64 * i, tokens);
                mma_sync<IS_BF16>(sums[group], first, tokens[0], tokens[1]);
                mma_sync<IS_BF16>(sums[group], second, tokens[2], tokens[3]);
            }
        }
        fence_async_proxy();
        __syncwarp();
        if (lane == 0)
            mbarrier_arrive(empty_barrier(turn.stage));
    }

    // Calls store(offset, first, second) for the lane's sums of two neighbouring tokens, unless
    // their whole run is past the last token. Offsets count such pairs.
    template <typename Store> METHOD void for_each_pair(const Sums &sums, Store store) const
    {
        FOR_EACH_INDEX(i, 2 * GROUPS) {
            const int run = i / 2 * 2;

            if (run + lane % 4 / 2 < line_runs)
                store(2 * (run * GEMV_STRIP_LINES + i % 2 * 8), sums[i / 2][i % 2 * 2],
                      sums[i / 2][i % 2 * 2 + 1]);
        }
    }

    METHOD void share_in_block(const Sums &sums, uint32_t own_pair) const
    {
        for_each_pair(sums, [&](int offset, float first, float second) {
            ((float2 *)pieces())[own_pair + offset] = {first, second};
        });
        sync_consumers();
    }

    // The strips go to the cluster's blocks in turn. A barrier of the cluster would take a fence.
    METHOD void share_in_cluster(const Sums &sums, uint32_t own_pair) const
    {
        const uint32_t owner = strip & (1 << layout.split_shift) - 1;
        const uint32_t to = map_to_block(owner, stage_at(layout.stages) + 8 * own_pair);
        const uint32_t barrier = map_to_block(owner, piece_barrier());

        for_each_pair(sums, [&](int offset, float first, float second) {
            asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.f32"
                         " [%0], {%1, %2}, [%3];" ::"r"(to + 8 * offset),
                         "f"(first), "f"(second), "r"(barrier)
                         : "memory");
        });
        mbarrier_wait(piece_barrier(), 0);
    }

    METHOD void expect_pieces() const
    {
        const uint32_t slots = rank < 1 << layout.strip_shift ? 1 << layout.slot_shift : 0;

        mbarrier_arrive_expect_tx(piece_barrier(), piece_at(slots, 0, 0) * sizeof(float4));
    }

    METHOD void fill_stage(uint32_t stage, const Cursor &at) const
    {
        if (stage >= first_stages || !elect_one())
            return;
        if (!args.has_constant_weights)
            load_weights(stage, at.line, at.k_tile);
        load_tokens(stage, at.k_tile);
    }

    // The consumers fill the stages for the first time, since each can start at once on its own.
    METHOD void await_start() const
    {
        static_assert(MAX_GEMV_STAGES <= 2 * GEMV_WARPS, "a warp fills two stages");
        const Cursor first(*this, warp), second(*this, warp + GEMV_WARPS);

        if (layout.split_shift && thread_id() == 0)
            expect_pieces();
        // This keeps the compiler from putting the divisions off until after the wait.
        asm volatile("" ::"r"(first.line), "r"(first.k_tile), "r"(second.line), "r"(second.k_tile));
        pdl_wait_and_launch_dependents();
        fill_stage(warp, first);
        __syncwarp();
        fill_stage(warp + GEMV_WARPS, second);
        if (block_id() == 0 && thread_id() == 0)
            send_signal(args.signal);
        __syncwarp();
    }

    METHOD void run() const
    {
        const uint32_t piece =
            piece_at(strip >> layout.split_shift, half, rank * layout.k_parts + k_part);
        const uint32_t own_pair =
            opaque(2 * (piece + lane % 4 / 2 * GEMV_STRIP_LINES + lane / 4) + lane % 2);
        const Offsets offsets = own_offsets();
        Turn turn;

        NO_UNROLL
        for (uint32_t tile = first_tile; tile < layout.tiles; tile += layout.clusters) {
            Output first = locate(tile, thread_id());
            Sums sums = {};

            if (tile == first_tile)
                await_start();
            load_addends(first);
            NO_UNROLL
            for (uint32_t left = tile_steps; left > 0; left--, turn.advance(layout))
                multiply_step(sums, offsets, turn);
            if (tile != first_tile)
                sync_consumers();
            layout.split_shift ? share_in_cluster(sums, own_pair) : share_in_block(sums, own_pair);
            finish<TOKENS>(tile, first);
        }
        if (!args.end_signal.signal.address)
            return;
        sync_consumers();
        if (thread_id() == 0)
            arrive_at_end(args.end_signal, block_count());
    }
};

// A warp makes its barriers one after another, so all the warps share that work.
KERNEL_INLINE void set_up(const Block &block, uint32_t warp)
{
    if (warp == GEMV_WARPS) {
        prefetch_tensor_map(block.args.weight_map);
        prefetch_tensor_map(block.args.token_map);
        mbarrier_init(block.piece_barrier(), 1);
    }
    NO_UNROLL
    for (uint32_t stage = warp; warp < GEMV_WARPS && stage < block.layout.stages;
         stage += GEMV_WARPS) {
        mbarrier_init(block.full_barrier(stage), 1);
        mbarrier_init(block.empty_barrier(stage), GEMV_WARPS);
    }
    fence_mbarrier_init();
}

template <int TOKENS, bool IS_BF16> KERNEL_INLINE void run_block(const gemv_args &args)
{
    if (args.tokens == 0)
        return;

    const Block block = {args};
    const uint32_t warp = __shfl_sync(~0u, thread_id() / 32, 0);
    if (elect_one())
        set_up(block, warp);
    __syncthreads();
    // A block must have made its barriers before its peers may send to it.
    if (args.layout.split_shift)
        asm volatile("barrier.cluster.arrive.relaxed;\nbarrier.cluster.wait;" ::: "memory");
    if (warp < GEMV_WARPS)
        Consumer<TOKENS, IS_BF16>{{block}}.run();
    else if (elect_one())
        Producer{block}.run();
}

} // namespace gemv

// Few registers leave room for the blocks of the kernels before and after.
#define DEFINE_KERNEL(type, is_bf16, tokens)                                  \
    extern "C" __global__ void __maxnreg__(tokens > 16  ? 80                  \
                                           : tokens > 8 ? 72                  \
                                                        : 56)                 \
        hopper_gemv_##type##_##tokens(const __grid_constant__ gemv_args args) \
    {                                                                         \
        gemv::run_block<tokens, is_bf16>(args);                               \
    }
#define DEFINE_KERNELS(tokens) DEFINE_KERNEL(f16, false, tokens) DEFINE_KERNEL(bf16, true, tokens)
GEMV_TOKENS_LIST(DEFINE_KERNELS)
