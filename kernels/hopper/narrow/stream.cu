// Streams FP4, FP6 or FP8 weights past a few 16-bit tokens. One thread keeps a ring of stages in
// flight, while two warpgroups decode the weights in registers and hand them to the tensor cores.
#define KERNEL_PLAIN

#include "kernels/hopper/narrow/multiply.cuh"
#include "kernels/hopper/partial_sums.cuh"

namespace narrow
{

// Any more would hold up the loads that queue behind them.
constexpr int PREFETCHED_SLICES = 2;

extern __shared__ __align__(1024) unsigned char shared[];

// A broadcast operand's map has one matrix along that batch.
KERNEL_INLINE Coordinates coordinates_in(const tensor &input, uint32_t inner, uint32_t line,
                                         const place &origin)
{
    return {int(inner), int(line), input.batch_stride ? int(origin.batch) : 0,
            input.outer_stride ? int(origin.outer) : 0};
}

// True in one lane of the warp.
KERNEL_INLINE bool is_elected()
{
    uint32_t elected;

    asm volatile("{ .reg .pred p;\nelect.sync _|p, 0xffffffff;\nselp.u32 %0, 1, 0, p; }"
                 : "=r"(elected));
    return elected;
}

struct Turn {
    uint32_t slot = 0, phase = 0;

    __device__ __forceinline__ uint32_t full() const
    {
        return __cvta_generic_to_shared(shared) + slot * 16;
    }

    __device__ __forceinline__ uint32_t empty() const
    {
        return full() + 8;
    }

    __device__ __forceinline__ void advance(uint32_t stages)
    {
        slot = slot + 1 == stages ? 0 : slot + 1;
        phase ^= slot == 0;
    }
};

// A block's work. A stage holds its tokens and then its two chunks of weights.
template <int TOKENS, int LINES> struct Stream {
    static constexpr int DEPTH = NARROW_STAGE_DEPTH(LINES), GROUPS = DEPTH / NARROW_CHUNK_DEPTH;
    static constexpr int TOKEN_BYTES = 2 * TOKENS * DEPTH;
    using Sums = partial::Sums<TOKENS, LINES, GROUPS>;

    static_assert(sizeof(Sums) <= 2 * NARROW_STAGE_BYTES(4, TOKENS, LINES), "they replace stages");

    const narrow_args &args;
    const partial::Share share;

    __device__ __forceinline__ unsigned char *stage(const Turn &turn, uint32_t bits) const
    {
        return shared + NARROW_HEADER_BYTES + turn.slot * NARROW_STAGE_BYTES(bits, TOKENS, LINES);
    }

    // Where chunk 0 or 1 starts in its stage.
    KERNEL_INLINE uint32_t line_of(uint32_t chunk)
    {
        return chunk / GROUPS * NARROW_CHUNK_LINES;
    }

    KERNEL_INLINE uint32_t depth_of(uint32_t chunk)
    {
        return chunk % GROUPS * NARROW_CHUNK_DEPTH;
    }

    __device__ __forceinline__ Coordinates chunk_at(int slice, uint32_t chunk) const
    {
        const uint32_t k = (share.first_slice + slice) * DEPTH + depth_of(chunk);

        return coordinates_in(args.matmul.b, k / 8 * args.weight_bits,
                              share.origin.col + line_of(chunk), share.origin);
    }

    // The L2 is coherent, so this may come before the previous kernel's end.
    __device__ __forceinline__ void prefetch_weights() const
    {
        NO_UNROLL
        for (int i = 0; i < 2 * min(share.slices, PREFETCHED_SLICES); i++) {
            const Coordinates at = chunk_at(i / 2, i % 2);

            asm volatile("cp.async.bulk.prefetch.tensor.4d.L2.global [%0, {%1, %2, %3, %4}];" ::"l"(
                             &args.weights),
                         "r"(at.inner), "r"(at.line), "r"(at.batch), "r"(at.outer));
        }
    }

    __device__ __forceinline__ void load(int slice, const Turn &turn) const
    {
        const uint32_t to = __cvta_generic_to_shared(stage(turn, args.weight_bits));
        const uint32_t k = (share.first_slice + slice) * DEPTH;

        barrier_arrive_expecting(turn.full(), NARROW_STAGE_BYTES(args.weight_bits, TOKENS, LINES));
        FOR_EACH_INDEX(chunk, 2)
            load_box(to + TOKEN_BYTES + chunk * NARROW_CHUNK_BYTES(args.weight_bits), args.weights,
                     chunk_at(slice, chunk), turn.full());
        UNROLL
        for (int box = 0; box < DEPTH; box += NARROW_TOKEN_BOX_DEPTH)
            load_box(to + 2 * TOKENS * box, args.tokens,
                     coordinates_in(args.matmul.a, k + box, share.origin.row, share.origin),
                     turn.full());
    }

    __device__ __forceinline__ void load_slices() const
    {
        Turn turn;

        prefetch_map(args.tokens);
        prefetch_weights();
        await_previous_kernel();
        NO_UNROLL
        for (int slice = 0; slice < share.slices; slice++, turn.advance(args.stages)) {
            barrier_wait(turn.empty(), turn.phase ^ 1);
            load(slice, turn);
        }
    }

    template <typename Way, int BITS>
    __device__ __forceinline__ void multiply_slices_of(uint32_t chunk,
                                                       float (&sums)[TOKENS / 2]) const
    {
        Chunk first = {share.origin, share.first_slice * DEPTH + depth_of(chunk)};
        Turn turn;

        first.origin.col += line_of(chunk);

        Way way(args, first);
        await_and_signal(args.signal);
        way.fetch(args);
        NO_UNROLL
        for (int left = share.slices; left > 0; left--, turn.advance(args.stages)) {
            const unsigned char *from = stage(turn, BITS);
            Weights weights;

            way.take(args, DEPTH);
            barrier_wait(turn.full(), turn.phase);
            decode_chunk<BITS, Way::IN_F16>(
                args.decoding, from + TOKEN_BYTES + chunk * NARROW_CHUNK_BYTES(BITS), weights);
            way.add(args, weights, __cvta_generic_to_shared(from) + 2 * TOKENS * depth_of(chunk),
                    sums);
            if (is_elected())
                barrier_arrive(turn.empty());
        }
    }

    // A loop for each width has no branch, so the compiler can weave the scaling into the decoding.
    template <typename Way>
    __device__ __forceinline__ void multiply_slices(uint32_t chunk, float (&sums)[TOKENS / 2]) const
    {
        if (args.weight_bits == 4)
            multiply_slices_of<Way, 4>(chunk, sums);
        else if (args.weight_bits == 6)
            multiply_slices_of<Way, 6>(chunk, sums);
        else
            multiply_slices_of<Way, 8>(chunk, sums);
    }

    __device__ __forceinline__ void multiply(uint32_t chunk, float (&sums)[TOKENS / 2]) const
    {
        const bool in_f16 = args.matmul.a.type == GEMMD_F16;

        if (args.scaling == NARROW_SCALES_WEIGHTS)
            multiply_slices<ScalingWeights<TOKENS>>(chunk, sums);
        else if (args.scaling == NARROW_UNSCALED)
            in_f16 ? multiply_slices<Unscaled<TOKENS, true>>(chunk, sums)
                   : multiply_slices<Unscaled<TOKENS, false>>(chunk, sums);
        else if constexpr (NARROW_CAN_SCALE_SUMS(TOKENS))
            in_f16 ? multiply_slices<ScalingSums<TOKENS, true>>(chunk, sums)
                   : multiply_slices<ScalingSums<TOKENS, false>>(chunk, sums);
    }

    __device__ __forceinline__ void compute(uint32_t chunk) const
    {
        Sums &all = *reinterpret_cast<Sums *>(shared + NARROW_HEADER_BYTES);
        float sums[TOKENS / 2] = {};

        multiply(chunk, sums);
        partial::sync_computing_warps();
        FOR_EACH_INDEX(i, TOKENS / 2)
            all.at[chunk % GROUPS][token_of(i)][line_of(chunk) + lane_line() + 8 * is_below(i)] =
                sums[i];
        all.finish(args.matmul, share.origin);
    }
};

template <int TOKENS, int LINES> KERNEL_INLINE void matmul(const narrow_args &args)
{
    if (args.matmul.k == 0)
        return;
    if (thread_id() < args.stages) {
        const Turn turn = {thread_id()};

        barrier_init(turn.full(), 1);
        barrier_init(turn.empty(), partial::WARPS);
        fence_barrier_init();
    }

    const Stream<TOKENS, LINES> stream = {
        args, partial::share_of<TOKENS, LINES, NARROW_STAGE_DEPTH(LINES)>(args.matmul, block_id())};
    // Taken from one lane, so that the compiler knows that the warp agrees on it.
    const uint32_t warpgroup = __shfl_sync(WHOLE_WARP, thread_id() / 128, 0);

    __syncthreads();
    if (warpgroup < 2)
        stream.compute(warpgroup);
    else if (is_elected())
        stream.load_slices();
}

} // namespace narrow

#define DEFINE_KERNEL(tokens, lines, blocks)                                       \
    extern "C" __global__ void __launch_bounds__(NARROW_THREADS, blocks)           \
        hopper_narrow_##tokens##x##lines(const __grid_constant__ narrow_args args) \
    {                                                                              \
        narrow::matmul<tokens, lines>(args);                                       \
    }
NARROW_TILE_LIST(DEFINE_KERNEL)
