// The kernel for a stack of f16, bf16 or FP8 (E4M3) products that share their weights.
//
// A cluster has 128 lines of the weights, and each of its blocks a range of k-tiles. A producer
// warpgroup fills a pipeline of stages. The weights come by TMA. The tokens lie in their members'
// buffers, so the producer's threads fetch them by cp.async, into the layout that TMA would give.
// Two consumer warpgroups multiply each stage. At the end the cluster adds its accumulators in a
// fixed order, and stores each token's results in its member's D.
//
// A token is a column of wgmma's result, so its values, even NaNs, reach no other token's.
#define KERNEL_PLAIN

#include "kernels/hopper/split_k.cuh"
#include "kernels/hopper/stack/catalogue.h"
#include "kernels/hopper/stack/wgmma.cuh"

namespace stack
{

constexpr uint32_t BOX_BYTES = STACK_BOX_LINES * STACK_LINE_BYTES;

// cp.async moves 16 bytes, so eight threads fetch a token's part of a k-tile.
constexpr uint32_t CHUNK_BYTES = 16, CHUNKS = STACK_LINE_BYTES / CHUNK_BYTES;
constexpr uint32_t PRODUCER_THREADS = STACK_THREADS - split_k::THREADS;
constexpr uint32_t TOKENS_PER_FETCH = PRODUCER_THREADS / CHUNKS;

// So many k-tiles of weights are asked into the L2 while the kernel before is still running.
constexpr int PREFETCHED_K_TILES = 2;

extern __shared__ __align__(1024) unsigned char shared[];

// What follows the stages in shared memory. The addresses count as in struct stack_member.
template <int TOKENS> struct Trailer {
    uint64_t full[MAX_STACK_STAGES], empty[MAX_STACK_STAGES];
    uint64_t token_lines[TOKENS], c_lines[TOKENS], d_lines[TOKENS];
};

KERNEL_INLINE split_k::WorkUnit work_unit_of(const stack_matmul_args &args)
{
    const uint32_t splits = __clusterSizeInBlocks(), rank = __clusterRelativeBlockRank();
    const uint32_t first = args.k_tiles * rank / splits, end = args.k_tiles * (rank + 1) / splits;

    return {{0, __clusterIdx().x * STACK_TILE_LINES, 0, 0}, int(first), int(end - first)};
}

// A place in the ring of stages.
struct Turn {
    uint32_t stage = 0, phase = 0;

    __device__ __forceinline__ void advance(uint32_t stages)
    {
        stage = stage + 1 == stages ? 0 : stage + 1;
        phase ^= stage == 0;
    }
};

KERNEL_INLINE uint32_t shared_address(const void *pointer)
{
    return __cvta_generic_to_shared(pointer);
}

// A block's work. A stage holds two boxes of weights, and then the tokens.
template <int TOKENS> struct StackedGemm {
    static constexpr int FETCHES = TOKENS / TOKENS_PER_FETCH;
    using Accumulators = split_k::Accumulators<TOKENS, STACK_TILE_LINES, 1>;

    static_assert(sizeof(Trailer<TOKENS>) == STACK_TRAILER_BYTES(TOKENS), "the host leaves room");
    static_assert(sizeof(Accumulators) <= 3 * STACK_STAGE_BYTES(TOKENS), "they replace stages");

    const stack_matmul_args &args;
    const split_k::WorkUnit unit;
    Trailer<TOKENS> &trailer;

    KERNEL_INLINE uint32_t stage_at(uint32_t stage)
    {
        return shared_address(shared) + stage * STACK_STAGE_BYTES(TOKENS);
    }

    __device__ __forceinline__ bool weights_are_mn_major() const
    {
        return args.matmul.b.col_stride != 1;
    }

    __device__ __forceinline__ Coordinates box_at(int k_tile, int box) const
    {
        const int k = (unit.first_k_tile + k_tile) * args.k_tile_depth;
        const int line = int(unit.origin.col) + box * STACK_BOX_LINES;

        // All four are named: nvcc 13 left omitted members undefined in a conditional expression.
        return {weights_are_mn_major() ? line : k, weights_are_mn_major() ? k : line, 0, 0};
    }

    // The L2 is coherent, so this may come before the previous kernel's end.
    __device__ __forceinline__ void prefetch_weights() const
    {
        NO_UNROLL
        for (int i = 0; i < 2 * min(unit.k_tiles, PREFETCHED_K_TILES); i++) {
            const Coordinates at = box_at(i / 2, i % 2);

            asm volatile("cp.async.bulk.prefetch.tensor.4d.L2.global [%0, {%1, %2, %3, %3}];" ::"l"(
                             &args.weights),
                         "r"(at.inner), "r"(at.line), "r"(0));
        }
    }

    __device__ __forceinline__ void locate_lines_of(uint32_t token) const
    {
        uint32_t index = 0;

        NO_UNROLL
        for (uint32_t i = 1; i < args.member_count; i++)
            index += args.members[i].first_token <= token;

        const stack_member &member = args.members[index];
        const uint64_t line = token - member.first_token;
        trailer.token_lines[token] = member.tokens + line * member.token_pitch;
        trailer.c_lines[token] = member.c + line * member.c_pitch;
        trailer.d_lines[token] = member.d + line * member.d_pitch;
    }

    // The consumers locate the tokens, while the producer's first thread makes the barriers.
    __device__ __forceinline__ void set_up() const
    {
        if (thread_id() == split_k::THREADS) {
            prefetch_weights();
            NO_UNROLL
            for (uint32_t stage = 0; stage < args.stages; stage++) {
                // Each thread arrives when its chunks have come, and one also announces TMA's
                // bytes.
                mbarrier_init(shared_address(&trailer.full[stage]), PRODUCER_THREADS + 1);
                mbarrier_init(shared_address(&trailer.empty[stage]), split_k::WARPS);
            }
            fence_mbarrier_init();
        }
        if (thread_id() < args.matmul.m)
            locate_lines_of(thread_id());
        __syncthreads();
    }

    __device__ __forceinline__ void load_weights(int k_tile, uint32_t stage) const
    {
        const uint32_t full = shared_address(&trailer.full[stage]);

        mbarrier_arrive_expect_tx(full, 2 * BOX_BYTES);
        FOR_EACH_INDEX(box, 2)
            tma_load(stage_at(stage) + box * BOX_BYTES, args.weights, box_at(k_tile, box), full);
    }

    // Fetches this thread's chunk of each of its tokens. Past the end of k a chunk reads nothing
    // and gets zeros, as TMA gives the weights. Lines past the last token keep what they held, and
    // their results are never stored.
    __device__ __forceinline__ void fetch_tokens(const uint64_t (&lines)[FETCHES], int k_tile,
                                                 uint32_t stage) const
    {
        const uint32_t line = thread_id() % PRODUCER_THREADS / CHUNKS, chunk = thread_id() % CHUNKS;
        const uint32_t to = stage_at(stage) + 2 * BOX_BYTES + line * STACK_LINE_BYTES +
                            (chunk ^ line % 8) * CHUNK_BYTES;
        const uint32_t offset =
            (unit.first_k_tile + k_tile) * STACK_LINE_BYTES + chunk * CHUNK_BYTES;

        FOR_EACH_INDEX(i, FETCHES)
            if (lines[i])
                asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                                 to + i * TOKENS_PER_FETCH * STACK_LINE_BYTES),
                             "l"(lines[i] + offset), "r"(offset < args.line_bytes ? CHUNK_BYTES : 0)
                             : "memory");
        asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(
                         shared_address(&trailer.full[stage]))
                     : "memory");
    }

    __device__ __forceinline__ void run_producer() const
    {
        uint64_t lines[FETCHES]; // the addresses of this thread's tokens; 0: there is no such token
        Turn turn;

        FOR_EACH_INDEX(i, FETCHES) {
            const uint32_t token = i * TOKENS_PER_FETCH + thread_id() % PRODUCER_THREADS / CHUNKS;

            lines[i] = token < args.matmul.m ? trailer.token_lines[token] : 0;
        }
        pdl_wait_and_launch_dependents();
        NO_UNROLL
        for (int k_tile = 0; k_tile < unit.k_tiles; k_tile++, turn.advance(args.stages)) {
            mbarrier_wait(shared_address(&trailer.empty[turn.stage]), turn.phase ^ 1);
            if (thread_id() == split_k::THREADS)
                load_weights(k_tile, turn.stage);
            __syncwarp();
            fetch_tokens(lines, k_tile, turn.stage);
        }
        asm volatile("cp.async.wait_all;" ::: "memory");
    }

    template <gemmd_type TYPE, bool IS_MN_MAJOR = false>
    __device__ __forceinline__ void mainloop(uint32_t consumer, float (&acc)[TOKENS / 2]) const
    {
        Turn turn;

        NO_UNROLL
        for (int left = unit.k_tiles; left > 0; left--, turn.advance(args.stages)) {
            const uint32_t weights = stage_at(turn.stage) + consumer * BOX_BYTES;
            const uint32_t tokens = stage_at(turn.stage) + 2 * BOX_BYTES;

            mbarrier_wait(shared_address(&trailer.full[turn.stage]), turn.phase);
            // wgmma reads through the async proxy what cp.async wrote through the generic one.
            fence_async_proxy();
            if constexpr (TYPE == GEMMD_E4M3)
                multiply_fp8_k_tile(acc, weights, tokens);
            else
                multiply_k_tile<TYPE == GEMMD_F16, IS_MN_MAJOR>(acc, weights, tokens);
            if (thread_id() % 32 == 0)
                mbarrier_arrive(shared_address(&trailer.empty[turn.stage]));
        }
    }

    __device__ __forceinline__ void multiply(uint32_t consumer, float (&acc)[TOKENS / 2]) const
    {
        if (TOKENS <= MAX_FP8_STACK_TOKENS && args.matmul.b.type == GEMMD_E4M3)
            mainloop<GEMMD_E4M3>(consumer, acc);
        else if (args.matmul.b.type == GEMMD_F16)
            weights_are_mn_major() ? mainloop<GEMMD_F16, true>(consumer, acc)
                                   : mainloop<GEMMD_F16>(consumer, acc);
        else
            weights_are_mn_major() ? mainloop<GEMMD_BF16, true>(consumer, acc)
                                   : mainloop<GEMMD_BF16>(consumer, acc);
    }

    // Four neighbouring results of one token go through the epilogue to its member's D.
    __device__ __forceinline__ void store(uint32_t token, uint32_t col, split_k::Vector sum) const
    {
        const matmul_args &matmul = args.matmul;
        const uint64_t index = trailer.d_lines[token] + col;

        if (matmul.epilogue.count) {
            const fragment piece = {pattern_of_run(4), {0, col, trailer.c_lines[token], 0}, 1, 4};
            float scratch[4];

            epilogue_apply(&matmul.epilogue, &piece, sum.at, scratch);
        }
        if (matmul.d.type == GEMMD_F32)
            *reinterpret_cast<split_k::Vector *>(index * 4) = sum;
        else
            *reinterpret_cast<uint2 *>(index * 2) = {
                pack_pair(matmul.d.type == GEMMD_BF16, sum.at[0], sum.at[1]),
                pack_pair(matmul.d.type == GEMMD_BF16, sum.at[2], sum.at[3])};
    }

    __device__ __forceinline__ void finish(Accumulators &all, const split_k::ThreadRows &mine) const
    {
        const uint32_t col = unit.origin.col + mine.col;

        NO_UNROLL
        for (uint32_t token = mine.first; token < mine.end && col < args.matmul.n;
             token += mine.step)
            store(token, col, all.vector_at(0, token, mine.col));
        if (!args.end_signal.signal.address)
            return;
        split_k::sync_consumers();
        if (thread_id() == 0)
            arrive_at_end(args.end_signal, block_count());
        __syncwarp();
    }

    __device__ __forceinline__ void run_consumer(uint32_t consumer) const
    {
        Accumulators &all = *reinterpret_cast<Accumulators *>(shared);
        const uint32_t line = thread_id() / 32 * 16 + thread_id() % 32 / 4;
        float acc[TOKENS / 2] = {};

        pdl_wait_and_signal(args.signal);
        multiply(consumer, acc);
        // The accumulators replace the stages, where the cluster's other blocks can read them.
        split_k::sync_consumers();
        FOR_EACH_INDEX(i, TOKENS / 2)
            all.at[0][i / 4 * 8 + thread_id() % 4 * 2 + i % 2][line + i / 2 % 2 * 8] = acc[i];

        const uint32_t splits = __clusterSizeInBlocks();
        const split_k::ThreadRows mine =
            Accumulators::thread_rows_of(__clusterRelativeBlockRank(), splits, args.matmul.m);
        split_k::publish_to_cluster();
        if (splits > 4)
            all.template reduce_blocks<MAX_SPLITS>(mine);
        else if (splits > 1)
            all.template reduce_blocks<4>(mine);
        split_k::cluster_arrive();
        finish(all, mine);
        // A block's shared memory must outlast its peers' reading.
        split_k::cluster_wait();
    }

    __device__ __forceinline__ void run() const
    {
        // Taken from one lane, so that the compiler knows that the warp agrees on it.
        const uint32_t warpgroup = __shfl_sync(~0u, thread_id() / 128, 0);

        set_up();
        if (warpgroup < 2)
            run_consumer(warpgroup);
        else
            run_producer();
    }
};

template <int TOKENS> KERNEL_INLINE void matmul(const stack_matmul_args &args)
{
    if (args.matmul.k == 0)
        return;
    StackedGemm<TOKENS>{
        args, work_unit_of(args),
        *reinterpret_cast<Trailer<TOKENS> *>(shared + args.stages * STACK_STAGE_BYTES(TOKENS))}
        .run();
}

} // namespace stack

#define DEFINE_KERNEL(tokens)                                                 \
    extern "C" __global__ void __launch_bounds__(STACK_THREADS, 1)            \
        hopper_stack_##tokens(const __grid_constant__ stack_matmul_args args) \
    {                                                                         \
        stack::matmul<tokens>(args);                                          \
    }
STACK_TILE_LIST(DEFINE_KERNEL)
