// The loop over register-resident rows, which softmax.cu and normalise.cu share. While a thread
// works on its part of one row in registers, its part of the next arrives in a prefetch buffer.
#ifndef KERNELS_HOPPER_ROWS_REGISTER_ROWS_CUH
#define KERNELS_HOPPER_ROWS_REGISTER_ROWS_CUH

#include "kernels/common/rows.h"
#include "kernels/hopper/rows/prefetch_buffer.cuh"
#include "kernels/hopper/rows/row_group.cuh"

namespace streaming
{

// X is of TYPE, and the operands beside it are kept as OTHER.
template <gemmd_type TYPE, gemmd_type OTHER, int COUNT> struct RegisterRows {
    static constexpr gemmd_type X_TYPE = TYPE, OTHER_TYPE = OTHER;
    static constexpr int VECTORS = COUNT, WIDTH = VECTOR_BYTES / BYTES_OF<TYPE>,
                         ELEMENTS = VECTORS * WIDTH;
    using Values = float[ELEMENTS];
    using Cols = Columns<WIDTH, VECTORS>;
    using OtherBuffer = PrefetchBuffer<OTHER, WIDTH, VECTORS, true>;

    RowGroup &row_group;
    const register_rows_args &args;
    const PrefetchBuffer<TYPE, WIDTH, VECTORS, false> x{0};
    uint32_t batch, outer, row_groups;
    uint32_t work_id, row;
    Cols unshifted, cols;

    __device__ explicit RegisterRows(RowGroup &own) : row_group(own), args(own.args)
    {
        const uint32_t size = args.rows.threads_per_row, cluster = block_id() / args.cluster_blocks;
        const uint32_t matrix = cluster / args.clusters;

        batch = matrix % (uint32_t)args.rows.batch;
        outer = matrix / (uint32_t)args.rows.batch;
        row_groups = blockDim.x / size;
        work_id = cluster % args.clusters;
        row = row_in(work_id);
        unshifted = Cols::until(row_group.rank * size * ELEMENTS + row_group.member * WIDTH,
                                size * WIDTH, (int)args.rows.n);
        cols = columns_of(row);
    }

    // Runs lie where Y's are aligned.
    __device__ Cols columns_of(uint32_t some_row) const
    {
        const uint32_t start =
            (args.rows.y.address >> args.y_shift) + index_in(args.rows.y, some_row);

        return unshifted.moved_back(start % (ALIGNED_VECTORS * WIDTH));
    }

    __device__ place place_of(uint32_t in_row, int col = 0) const
    {
        return {in_row, (uint64_t)col, batch, outer};
    }

    __device__ uint64_t index_in(const tensor &operand, uint32_t in_row) const
    {
        return tensor_index(&operand, place_of(in_row));
    }

    __device__ bool exists(uint32_t some_row) const
    {
        return some_row < (uint32_t)args.rows.m;
    }

    // Goes through the rows, equally often in every thread of the cluster, so the last may not
    // exist.
    //   fetch(row, cols)        starts the loads of one that does
    //   prepare()               comes once, unless other clusters have taken all the rows
    //   take(values)            uses up what was fetched beside X
    //   summarise(values)       exchanges once with the row group
    //   finish(values, summary) writes one that exists
    template <typename Prepare, typename Fetch, typename Take, typename Summarise, typename Finish>
    __device__ void for_each(Prepare prepare, Fetch fetch, Take take, Summarise summarise,
                             Finish finish)
    {
        const auto move_on = [&] {
            work_id = next_work_id();
            if (exists(row_in(work_id)))
                fetch(row_in(work_id), columns_of(row_in(work_id)));
        };

        if (args.counter) {
            claim_and_broadcast();
            work_id = next_work_id();
        }
        row = row_in(work_id);
        if (exists(row))
            fetch(row, columns_of(row));
        if (args.counter && args.prefetches_early)
            claim_and_broadcast();
        if (work_id < args.work_count)
            prepare();
        NO_UNROLL
        for (; work_id < args.work_count; row = row_in(work_id)) {
            Values values;

            // 1. Move the row from its prefetch buffer to registers.
            cols = columns_of(row);
            await_prefetches();
            if (args.counter)
                claim_work();
            FOR_EACH_INDEX(run, VECTORS)
                x.get(run, values + run * WIDTH);
            take(values);
            if (args.prefetches_early)
                move_on();

            // 2. Reduce over the row group. The next row is fetched just before this, or just
            // after.
            const auto summary = summarise(values);
            if (!args.prefetches_early)
                move_on();
            // 3. Work out the results and store them.
            if (exists(row))
                finish(values, summary);
        }
        await_prefetches();
    }

    __device__ void fill_before_row(Values &values, float fill) const
    {
        FOR_EACH_INDEX(i, WIDTH)
            values[i] = cols.first < -i ? fill : values[i];
    }

    __device__ void store(const Values &values) const
    {
        with_format(args.rows.y.type,
                    [&](auto format) { store_as<decltype(format)::type>(values); });
    }

  private:
    __device__ uint32_t row_in(uint32_t some_work_id) const
    {
        return some_work_id * row_groups + row_group.number;
    }

    // The row group learns the result in its next exchange. A cluster claims once for each work
    // item that it does, and once or twice at its start, so the last claim is known and can zero
    // the counter.
    __device__ void claim_work()
    {
        if (!row_group.is_leader())
            return;

        const uint32_t claims = args.work_count + (args.clusters << args.prefetches_early);

        // With atomicInc() here, nvcc 13.0 never finishes.
        asm volatile("atom.relaxed.gpu.global.inc.u32 %0, [%1], %2;"
                     : "=r"(row_group.claimed_id)
                     : "l"(args.counter), "r"(claims - 1));
    }

    __device__ void claim_and_broadcast()
    {
        claim_work();
        row_group.exchange(float2{});
    }

    __device__ uint32_t next_work_id() const
    {
        return args.counter ? row_group.broadcast_id : work_id + args.clusters;
    }

    template <gemmd_type RESULT> __device__ void store_as(const Values &values) const
    {
        using Result = Run<RESULT, WIDTH>;
        const uint64_t first =
            args.rows.y.address + (index_in(args.rows.y, row) + cols.first) * BYTES_OF<RESULT>;
        const uint32_t step = cols.step * BYTES_OF<RESULT>;
        Result runs[VECTORS];

        FOR_EACH_INDEX(run, VECTORS) {
            runs[run] = Result::encode(values + run * WIDTH);
            if (run < cols.whole && (run > 0 || cols.first >= 0))
                runs[run].store(first + run * step);
        }
        if (cols.first < 0)
            runs[0].store_part(first, cols.first, cols.end);
        if (!cols.has_tail())
            return;

        // Picked out by masks, since an index would move all the runs out of their registers.
        Result tail = {};
        FOR_EACH_INDEX(run, VECTORS) {
            FOR_EACH_INDEX(i, Result::BYTES / 4)
                tail.words[i] |= runs[run].words[i] & (run == cols.whole ? ~0u : 0u);
        }
        tail.store_part(first + cols.whole * step, cols.start_of(cols.whole), cols.end);
    }
};

} // namespace streaming

// `work` takes the RegisterRows.
#define REGISTER_ROWS_KERNEL(name, type, other, vectors, work)         \
    BOUNDED_KERNEL(name, MAX_ROW_THREADS, 1, register_rows_args)       \
    {                                                                  \
        if (args.rows.m == 0)                                          \
            return;                                                    \
                                                                       \
        streaming::RowGroup row_group(args, false);                    \
        streaming::RegisterRows<type, other, vectors> rows(row_group); \
        pdl_wait_and_signal(args.signal);                              \
        work(rows);                                                    \
    }

#define REGISTER_ROWS_KERNELS(name, work)                                           \
    REGISTER_ROWS_KERNEL(name##_f32, GEMMD_F32, GEMMD_F32, MANY_VECTORS, work)      \
    REGISTER_ROWS_KERNEL(name##_f16, GEMMD_F16, GEMMD_F16, MANY_VECTORS, work)      \
    REGISTER_ROWS_KERNEL(name##_bf16, GEMMD_BF16, GEMMD_BF16, MANY_VECTORS, work)   \
    REGISTER_ROWS_KERNEL(name##_f16_short, GEMMD_F16, GEMMD_F16, FEW_VECTORS, work) \
    REGISTER_ROWS_KERNEL(name##_bf16_short, GEMMD_BF16, GEMMD_BF16, FEW_VECTORS, work)

// For operands beside X that its type would not hold.
#define WIDENING_KERNELS(name, work)                                                    \
    REGISTER_ROWS_KERNEL(name##_f16_widening, GEMMD_F16, GEMMD_F32, MANY_VECTORS, work) \
    REGISTER_ROWS_KERNEL(name##_bf16_widening, GEMMD_BF16, GEMMD_F32, MANY_VECTORS, work)

#endif
