// What the kernels here share: four warps fill a ring of stages while eight multiply.
#ifndef KERNELS_HOPPER_WIDE_PIPELINE_CUH
#define KERNELS_HOPPER_WIDE_PIPELINE_CUH

#include "kernels/hopper/partial_sums.cuh"
#include "kernels/hopper/wide/panel.cuh"

namespace wide
{

constexpr int LOADER_REGISTERS = 56, COMPUTER_REGISTERS = 224;

template <int M_, int N_, int DEPTH_, int STAGES_, int WARP_M_, int WARP_N_> struct Tile {
    static constexpr int WARP_M = WARP_M_, WARP_N = WARP_N_;
    static constexpr int M = M_, N = N_, DEPTH = DEPTH_, STAGES = STAGES_;
    static constexpr int WARPS_ACROSS = N / WARP_N, GROUP_WARPS = M / WARP_M * WARPS_ACROSS;
    static constexpr int GROUPS = partial::WARPS / GROUP_WARPS, WARP_DEPTH = DEPTH / GROUPS;

    struct Stage {
        Panel<M, DEPTH, !IS_WIDE> a;
        Panel<N, DEPTH, !IS_WIDE> b;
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

template <typename T> struct Ring {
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

    if (index >= args.epilogue.count || c.type != partial::REAL_TYPE || c.row_stride <= 1)
        return;
    NO_UNROLL
    for (uint32_t line = thread_id() % LOADING_THREADS; line < T::M * ACROSS;
         line += LOADING_THREADS) {
        const place at = {origin.row + line / ACROSS, origin.col + line % ACROSS * LINE,
                          origin.batch, origin.outer};

        if (at.row < args.m && at.col < args.n)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(element_at(c, at)));
    }
}

template <typename T>
KERNEL_INLINE void load_slices(const matmul_args &args, const partial::Share &share, Ring<T> &ring)
{
    const place &origin = share.origin;
    const uint32_t first_k = share.first_slice * T::DEPTH;
    const Element *a = element_at(args.a, {origin.row, first_k, origin.batch, origin.outer});
    const Element *b = element_at(args.b, {origin.col, first_k, origin.batch, origin.outer});
    const int rows_left = args.m - origin.row, cols_left = args.n - origin.col;
    int depth_left = args.k - first_k;

    NO_UNROLL
    for (int left = share.slices; left > 0; left--, ring.advance()) {
        barrier_wait(ring.empty(), ring.phase ^ 1);
        ring.stage().a.load(args.a, a, rows_left, depth_left);
        ring.stage().b.load(args.b, b, cols_left, depth_left);
        asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(ring.full())
                     : "memory");
        a += T::DEPTH * args.a.col_stride;
        b += T::DEPTH * args.b.col_stride;
        depth_left -= T::DEPTH;
    }
    prefetch_c<T>(args, origin);
}

template <typename T, typename Multiply>
KERNEL_INLINE void for_each_stage(Ring<T> &ring, int slices, Multiply multiply)
{
    NO_UNROLL
    for (int left = slices; left > 0; left--, ring.advance()) {
        barrier_wait(ring.full(), ring.phase);
        multiply(ring.stage());
        __syncwarp();
        if (thread_id() % 32 == 0)
            barrier_arrive(ring.empty());
    }
}

// Returns false if there is nothing to do.
template <typename T> KERNEL_INLINE bool set_up(const matmul_args &args)
{
    if (args.k == 0)
        return false;
    if (thread_id() < T::STAGES) {
        const Ring<T> ring = {thread_id()};

        barrier_init(ring.full(), LOADING_THREADS);
        barrier_init(ring.empty(), partial::WARPS);
    }
    __syncthreads();
    return true;
}

template <typename Load, typename Compute>
KERNEL_INLINE void take_roles(const signal &done, Load load, Compute compute)
{
    await_and_signal(done);
    if (thread_id() >= partial::THREADS) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(LOADER_REGISTERS));
        load();
        asm volatile("cp.async.wait_all;" ::: "memory");
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(COMPUTER_REGISTERS));
        compute();
    }
}

// A block has one tile, or a share of its k. `Warp` holds a warp's sums.
template <typename T, typename Warp> KERNEL_INLINE void matmul(const wide_args &args)
{
    if (!set_up<T>(args.matmul))
        return;

    const partial::Share share = partial::share_of<T::M, T::N, T::DEPTH>(args.matmul, block_id());
    auto &sums = *reinterpret_cast<typename Warp::Sums *>(shared + WIDE_BARRIER_BYTES);
    Ring<T> ring;

    static_assert(sizeof sums <= T::STAGES * sizeof(typename T::Stage), "they replace stages");
    take_roles(
        args.signal, [&] { load_slices(args.matmul, share, ring); },
        [&] {
            Warp warp = {};

            warp.multiply(args, ring, share.slices);
            partial::sync_computing_warps();
            warp.write(sums);
            Warp::finish(args, sums, share.origin);
        });
}

} // namespace wide

#define DEFINE_WIDE_KERNEL_AS(name, function, ...)                                    \
    extern "C" __global__ void __launch_bounds__(WIDE_THREADS, 1)                     \
        name(const __grid_constant__ wide_args args)                                  \
    {                                                                                 \
        wide::function<wide::Tile<__VA_ARGS__>, Warp<wide::Tile<__VA_ARGS__>>>(args); \
    }
#define DEFINE_WIDE_KERNEL(type, m, n, depth, stages)                                \
    DEFINE_WIDE_KERNEL_AS(WIDE_KERNEL_NAME(type, m, n), matmul, m, n, depth, stages, \
                          m < WARP_M ? m : WARP_M, WARP_N)

#endif
