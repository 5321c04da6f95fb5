// The persistent kernel for softmax and the norms of rows in shared memory.
//
// A producer warp claims tiles from a counter, loads them by TMA, and stores them when they are
// done (tile_pipeline.cuh). The other warps form row groups, which run Softmax or Normalise on each
// row in place; work_on_tiles() is their loop. A thread takes its elements one by one, so neither
// the length of a row nor its alignment matters, and it has the same columns of every row.
#include "kernels/hopper/rows/moments.cuh"
#include "kernels/hopper/rows/softmax.cuh"
#include "kernels/hopper/rows/tile_pipeline.cuh"

namespace streaming
{

// The first lane's, which tells the compiler that the warp does not diverge over it.
KERNEL_INLINE uint32_t uniform(uint32_t value)
{
    return __shfl_sync(~0u, value, 0);
}

// A thread's columns are LANES apart, within its subgroup's part of the row.
template <gemmd_type TYPE_, int LANES, int COUNT_> struct Slots {
    static constexpr gemmd_type TYPE = TYPE_;
    static constexpr int COUNT = COUNT_, BYTES = BYTES_OF<TYPE>, STEP = LANES * BYTES;

    uint32_t first_col, cols_left;

    __device__ Slots(const tiled_args &args, const RowGroup &row_group)
        : first_col(first_col_of(args, row_group.subgroup, row_group.subgroups) + row_group.lane),
          cols_left(first_col_of(args, row_group.subgroup + 1, row_group.subgroups) - first_col)
    {
    }

    __device__ bool has(int i) const
    {
        return i < COUNT - SLOT_GROUP || i * LANES < cols_left;
    }

    // `first` is where the thread's first element of a row lies.
    template <typename Unit = Code<TYPE>> __device__ float get(uint32_t first, int i) const
    {
        return has(i) ? widen<TYPE>(shared_at<Unit>(first + i * STEP)) : 0;
    }

    __device__ void put(uint32_t first, int i, float value) const
    {
        if (has(i))
            shared_at<Code<TYPE>>(first + i * STEP) = Run<TYPE, 1>::encode(&value).words[0];
    }

    // Of a vector that may be absent.
    template <typename Act>
    __device__ void for_each_code(const tensor &vector, float otherwise, Act act) const
    {
        const uint64_t first = vector.address + first_col * BYTES;

        if (vector.address) {
            FOR_EACH_INDEX(i, COUNT)
                act(i, global_at<Code<TYPE>>(first + (has(i) ? i * STEP : 0)));
        } else {
            FOR_EACH_INDEX(i, COUNT)
                act(i, Run<TYPE, 1>::encode(&otherwise).words[0]);
        }
    }
};

template <typename Own> struct Softmax {
    const Own &own;
    const register_rows_args &args;

    __device__ Softmax(const Own &slots, const register_rows_args &given) : own(slots), args(given)
    {
    }

    // It is rounded here, so that the largest cancels exactly.
    __device__ float logit_at(uint32_t first, int i) const
    {
        return own.has(i) ? __fmul_rn(own.get(first, i), args.rows.scale) : NEGATIVE_INFINITY;
    }

    __device__ void operator()(RowGroup &row_group, uint32_t first, uint32_t) const
    {
        float values[Own::COUNT];

        FOR_EACH_INDEX(i, Own::COUNT)
            values[i] = logit_at(first, i);

        const float multiplier = exponentiate_row(row_group, values);
        if (isnan(multiplier))
            return store_nan_row(first);
        FOR_EACH_INDEX(i, Own::COUNT)
            own.put(first, i, values[i] * multiplier);
    }

    // Hidden elements stay zeros.
    __device__ void store_nan_row(uint32_t first) const
    {
        NO_UNROLL
        for (int i = 0; i < Own::COUNT; i++) {
            const bool is_hidden = logit_at(first, i) == NEGATIVE_INFINITY;

            own.put(first, i, is_hidden ? 0.0f : f32_of_bits(F32_NAN));
        }
    }
};

// One step of Newton's is enough for f32. The library's takes more, and calls a function.
KERNEL_INLINE float inverse_root(double square)
{
    double guess;

    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(square));

    const double error = fma(-square * guess, guess, 1.0);
    return (float)(isnan(error) ? guess : fma(0.5 * guess, error, guess));
}

// If the call asks for it. This is far less code than tensor_set(), which knows every type.
KERNEL_INLINE void store_statistic(const tensor &to, const place &row, float value)
{
    if (!to.address)
        return;
    with_common_format(to.type, [&](auto format) {
        constexpr gemmd_type TYPE = decltype(format)::type;

        Run<TYPE, 1>::encode(&value).store(address_of(to, row, BYTES_OF<TYPE>));
    });
}

// A thread's elements of a row, in its registers.
template <typename Own> struct KeptValues {
    float values[Own::COUNT];

    __device__ KeptValues(const Own &own, uint32_t first)
    {
        FOR_EACH_INDEX(i, Own::COUNT)
            values[i] = own.get(first, i);
    }

    __device__ float operator[](int i) const
    {
        return values[i];
    }
};

// Or read again each time, where gamma and the bias leave no registers for them.
template <typename Own> struct RereadValues {
    const Own &own;
    uint32_t first;

    __device__ float operator[](int i) const
    {
        return own.template get<volatile Code<Own::TYPE>>(first, i);
    }
};

template <typename Own> struct Normalise {
    static constexpr bool IS_WIDE_TYPE = Own::TYPE == GEMMD_F32;
    using Values = std::conditional_t<Own::COUNT * Own::BYTES <= SLOT_BYTES / 2, KeptValues<Own>,
                                      RereadValues<Own>>;

    const Own &own;
    const register_rows_args &args;
    Run<Own::TYPE, 2> weights[Own::COUNT] = {}; // gamma and the bias

    __device__ Normalise(const Own &slots, const register_rows_args &given)
        : own(slots), args(given)
    {
        own.for_each_code(args.rows.gamma, 1,
                          [&](int i, uint32_t code) { weights[i].words[0] = code; });
        own.for_each_code(args.rows.bias, -0.0f, [&](int i, uint32_t code) {
            weights[i].words[IS_WIDE_TYPE] |= code << (IS_WIDE_TYPE ? 0 : 16);
        });
    }

    // All its loads come first, since one could not overtake a store.
    __device__ void finish_group(const Values &values, uint32_t first, int start,
                                 const Statistics &statistics)
    {
        float normal[SLOT_GROUP];

        FOR_EACH_INDEX(i, SLOT_GROUP)
            normal[i] = statistics.normalised(values[start + i]);
        FOR_EACH_INDEX(i, SLOT_GROUP) {
            float pair[2];

            // Else the compiler widens them all ahead of the rows, and runs out of registers.
            asm volatile("" : "+r"(weights[start + i].words[0]));
            weights[start + i].decode(pair);
            own.put(first, start + i, fmaf(normal[i], pair[0], pair[1]));
        }
    }

    __device__ void operator()(RowGroup &row_group, uint32_t first, uint32_t row)
    {
        const Values values = {own, first};
        const Statistics statistics = statistics_of<inverse_root>(
            args, all_reduce(row_group, own_moments<Own::TYPE, Own::COUNT>(values)));
        if (own.first_col == 0 && row < (uint32_t)args.rows.m) {
            store_statistic(args.rows.mean, {row}, statistics.pivot);
            store_statistic(args.rows.invvar, {row}, statistics.invvar);
        }

        FOR_EACH_INDEX(group, Own::COUNT / SLOT_GROUP)
            finish_group(values, first, group * SLOT_GROUP, statistics);
    }
};

// In the last tile, a row group may have no row. It works on leftovers, which never leave.
template <template <typename> class Work, gemmd_type TYPE, int LANES, int COUNT>
KERNEL_INLINE void work_on_tiles(const tiled_args &args, RowGroup row_group)
{
    using Own = Slots<TYPE, LANES, COUNT>;
    const rows_args &rows = args.base.rows;
    const Own own(args, row_group);
    const uint32_t row_bytes = (uint32_t)rows.n * Own::BYTES;
    const uint32_t row_groups = TILED_CONSUMER_THREADS / rows.threads_per_row;
    const uint32_t before_block =
        first_col_of(args, row_group.rank, args.base.cluster_blocks) * Own::BYTES;
    const uint32_t in_tile =
        row_group.number * row_bytes + own.first_col * Own::BYTES - before_block;
    Work<Own> work(own, args.base);

    row_group.subgroup_lanes = LANES;
    for (PipelineState at;; at.advance(args)) {
        // 1. Wait for the producer to fill the stage.
        mbarrier_wait(shared_address(&at.state().filled), at.phase);

        const uint32_t work_id = uniform(at.state().work_id);
        if (work_id >= args.base.work_count)
            return;

        // 2. Replace each row of the tile with its results.
        const uint32_t first_row = work_id * args.tile_rows;
        const uint32_t first =
            at.offset_for(args, rows.x.address + first_row * row_bytes + before_block) + in_tile;
        NO_UNROLL
        for (uint32_t row = 0; row < args.tile_rows; row += row_groups)
            work(row_group, first + row * row_bytes, first_row + row + row_group.number);
        // 3. Make them visible to TMA, and hand the stage back to be stored.
        fence_async_proxy();
        __syncwarp();
        if (thread_id() % WARP_LANES == 0)
            mbarrier_arrive(shared_address(&at.state().finished));
    }
}

template <template <typename> class Work, gemmd_type TYPE, int LANES, int COUNT>
KERNEL_INLINE void work_with_slots(const tiled_args &args, const RowGroup &row_group)
{
    if (args.slots == COUNT)
        work_on_tiles<Work, TYPE, LANES, COUNT>(args, row_group);
    else if constexpr (COUNT > MIN_SLOTS)
        work_with_slots<Work, TYPE, LANES, COUNT - SLOT_GROUP>(args, row_group);
}

template <template <typename> class Work, gemmd_type TYPE>
KERNEL_INLINE void run_tiled(const tiled_args &args)
{
    if (args.base.rows.m == 0)
        return;
    set_up_pipeline();

    const RowGroup row_group(args.base, true);
    pdl_wait_and_signal(args.base.signal);
    if (uniform(thread_id()) >= TILED_CONSUMER_THREADS)
        Producer<TYPE>{args, row_group.rank}.run();
    else if (row_group.subgroup_lanes == WARP_LANES)
        work_with_slots<Work, TYPE, WARP_LANES, SLOT_BYTES / BYTES_OF<TYPE>>(args, row_group);
    else
        work_with_slots<Work, TYPE, WARP_LANES / 2, HALF_WARP_SLOTS>(args, row_group);
}

} // namespace streaming

#define TILED_KERNEL(name, work, type)                                                  \
    BOUNDED_KERNEL(hopper_tiled_##name, TILED_THREADS, TILED_BLOCKS_PER_SM, tiled_args) \
    {                                                                                   \
        streaming::run_tiled<streaming::work, type>(args);                              \
    }

#define TILED_KERNELS(name, work)             \
    TILED_KERNEL(name##_f32, work, GEMMD_F32) \
    TILED_KERNEL(name##_f16, work, GEMMD_F16) \
    TILED_KERNEL(name##_bf16, work, GEMMD_BF16)

TILED_KERNELS(softmax, Softmax)
TILED_KERNELS(normalise, Normalise)
