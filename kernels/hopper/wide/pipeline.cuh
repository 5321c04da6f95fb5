// The pipeline: a ring of stages in shared memory, which four producer warps fill by cp.async and
// eight consumer warps empty.
#ifndef KERNELS_HOPPER_WIDE_PIPELINE_CUH
#define KERNELS_HOPPER_WIDE_PIPELINE_CUH

#include "kernels/hopper/split_k.cuh"
#include "kernels/hopper/wide/operand_tile.cuh"

namespace wide
{

constexpr int PRODUCER_REGISTERS = 56, CONSUMER_REGISTERS = 224;

template <int M_, int N_, int DEPTH_, int STAGES_, int WARP_M_, int WARP_N_> struct Tile {
    static constexpr int WARP_M = WARP_M_, WARP_N = WARP_N_;
    static constexpr int M = M_, N = N_, DEPTH = DEPTH_, STAGES = STAGES_;
    static constexpr int WARPS_ACROSS = N / WARP_N, GROUP_WARPS = M / WARP_M * WARPS_ACROSS;
    static constexpr int GROUPS = split_k::WARPS / GROUP_WARPS, WARP_DEPTH = DEPTH / GROUPS;

    struct Stage {
        OperandTile<M, DEPTH, !IS_DOUBLE> a;
        OperandTile<N, DEPTH, !IS_DOUBLE> b;
    };

    static_assert(2 * STAGES * sizeof(uint64_t) <= WIDE_BARRIER_BYTES, "the barriers must fit");

    // Where this warp's part of the tile starts, and which group it is in.
    KERNEL_INLINE int warp_row()
    {
        return thread_id() / 32 % GROUP_WARPS / WARPS_ACROSS * WARP_M;
    }

    KERNEL_INLINE int warp_col()
    {
        return thread_id() / 32 % WARPS_ACROSS * WARP_N;
    }

    KERNEL_INLINE int group()
    {
        return thread_id() / 32 / GROUP_WARPS;
    }
};

extern __shared__ __align__(128) unsigned char shared[];

template <typename T> struct PipelineState {
    uint32_t slot = 0, phase = 0;

    __device__ __forceinline__ typename T::Stage &stage() const
    {
        return reinterpret_cast<typename T::Stage *>(shared + WIDE_BARRIER_BYTES)[slot];
    }

    __device__ __forceinline__ uint32_t full() const
    {
        return __cvta_generic_to_shared(shared) + slot * 16;
    }

    __device__ __forceinline__ uint32_t empty() const
    {
        return full() + 8;
    }

    __device__ __forceinline__ void advance()
    {
        slot = slot + 1 == T::STAGES ? 0 : slot + 1;
        phase ^= slot == 0;
    }
};

KERNEL_INLINE const Element *element_at(const tensor &input, const place &at)
{
    return reinterpret_cast<const Element *>(input.address) + tensor_index(&input, at);
}

// Brings the tile's part of C into the L2 while the last stages are multiplied.
template <typename T> KERNEL_INLINE void prefetch_c(const matmul_args &args, const place &origin)
{
    constexpr uint32_t LINE = 128 / sizeof(Element), ACROSS = T::N / LINE;
    const uint32_t index = starts_by_scaling(&args.epilogue);
    const tensor &c = args.epilogue.stages[index].tensor;

    if (index >= args.epilogue.count || c.type != split_k::REAL_TYPE || c.row_stride <= 1)
        return;
    NO_UNROLL
    for (uint32_t line = thread_id() % PRODUCER_THREADS; line < T::M * ACROSS;
         line += PRODUCER_THREADS) {
        const place at = {origin.row + line / ACROSS, origin.col + line % ACROSS * LINE,
                          origin.batch, origin.outer};

        if (at.row < args.m && at.col < args.n)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(element_at(c, at)));
    }
}

template <typename T>
KERNEL_INLINE void load_k_tiles(const matmul_args &args, const split_k::WorkUnit &unit,
                                PipelineState<T> &pipe)
{
    const place &origin = unit.origin;
    const uint32_t first_k = unit.first_k_tile * T::DEPTH;
    const Element *a = element_at(args.a, {origin.row, first_k, origin.batch, origin.outer});
    const Element *b = element_at(args.b, {origin.col, first_k, origin.batch, origin.outer});
    const int rows_left = args.m - origin.row, cols_left = args.n - origin.col;
    int depth_left = args.k - first_k;

    NO_UNROLL
    for (int left = unit.k_tiles; left > 0; left--, pipe.advance()) {
        mbarrier_wait(pipe.empty(), pipe.phase ^ 1);
        pipe.stage().a.load(args.a, a, rows_left, depth_left);
        pipe.stage().b.load(args.b, b, cols_left, depth_left);
        asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(pipe.full())
                     : "memory");
        a += T::DEPTH * args.a.col_stride;
        b += T::DEPTH * args.b.col_stride;
        depth_left -= T::DEPTH;
    }
    prefetch_c<T>(args, origin);
}

template <typename T, typename Multiply>
KERNEL_INLINE void for_each_stage(PipelineState<T> &pipe, int k_tiles, Multiply multiply)
{
    NO_UNROLL
    for (int left = k_tiles; left > 0; left--, pipe.advance()) {
        mbarrier_wait(pipe.full(), pipe.phase);
        multiply(pipe.stage());
        __syncwarp();
        if (thread_id() % 32 == 0)
            mbarrier_arrive(pipe.empty());
    }
}

// Returns false if there is nothing to do.
template <typename T> KERNEL_INLINE bool set_up(const matmul_args &args)
{
    if (args.k == 0)
        return false;
    if (thread_id() < T::STAGES) {
        const PipelineState<T> pipe = {thread_id()};

        mbarrier_init(pipe.full(), PRODUCER_THREADS);
        mbarrier_init(pipe.empty(), split_k::WARPS);
    }
    __syncthreads();
    return true;
}

template <typename Load, typename Compute>
KERNEL_INLINE void specialise_warps(const signal &done, Load load, Compute compute)
{
    pdl_wait_and_signal(done);
    if (thread_id() >= split_k::THREADS) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(PRODUCER_REGISTERS));
        load();
        asm volatile("cp.async.wait_all;" ::: "memory");
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(CONSUMER_REGISTERS));
        compute();
    }
}

} // namespace wide

#endif
