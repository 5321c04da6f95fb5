// A thread's walk through its share of a matrix's rows. While it works on one in its registers, the
// next is on its way.
#ifndef KERNELS_HOPPER_ROWS_HELD_ROWS_CUH
#define KERNELS_HOPPER_ROWS_HELD_ROWS_CUH

#include "kernels/common/rows.h"
#include "kernels/hopper/rows/stash.cuh"
#include "kernels/hopper/rows/team.cuh"

namespace streaming
{

// X is of TYPE, and the operands beside it are kept as OTHER.
template <gemmd_type TYPE, gemmd_type OTHER, int COUNT> struct HeldRows {
    static constexpr gemmd_type X_TYPE = TYPE, OTHER_TYPE = OTHER;
    static constexpr int VECTORS = COUNT, WIDTH = VECTOR_BYTES / BYTES_OF<TYPE>,
                         ELEMENTS = VECTORS * WIDTH;
    using Held = float[ELEMENTS];
    using Cols = Columns<WIDTH, VECTORS>;
    using OtherStash = Stash<OTHER, WIDTH, VECTORS, true>;

    Team &team;
    const held_args &args;
    const Stash<TYPE, WIDTH, VECTORS, false> x{0};
    uint32_t batch, outer, teams;
    uint32_t turn, row;
    Cols unshifted, cols;

    __device__ explicit HeldRows(Team &own) : team(own), args(own.args)
    {
        const uint32_t size = args.rows.threads_per_row, cluster = block_id() / args.cluster_blocks;
        const uint32_t matrix = cluster / args.clusters;

        batch = matrix % (uint32_t)args.rows.batch;
        outer = matrix / (uint32_t)args.rows.batch;
        teams = blockDim.x / size;
        turn = cluster % args.clusters;
        row = row_in(turn);
        unshifted = Cols::until(team.rank * size * ELEMENTS + team.member * WIDTH, size * WIDTH,
                                (int)args.rows.n);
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
    //   summarise(values)       exchanges once with the team
    //   finish(values, summary) writes one that exists
    template <typename Prepare, typename Fetch, typename Take, typename Summarise, typename Finish>
    __device__ void for_each(Prepare prepare, Fetch fetch, Take take, Summarise summarise,
                             Finish finish)
    {
        const auto move_on = [&] {
            turn = next_turn();
            if (exists(row_in(turn)))
                fetch(row_in(turn), columns_of(row_in(turn)));
        };

        if (args.counter) {
            draw_at_once();
            turn = next_turn();
        }
        row = row_in(turn);
        if (exists(row))
            fetch(row, columns_of(row));
        if (args.counter && args.looks_ahead)
            draw_at_once();
        if (turn < args.turns)
            prepare();
        NO_UNROLL
        for (; turn < args.turns; row = row_in(turn)) {
            Held values;

            cols = columns_of(row);
            await_stashes();
            if (args.counter)
                draw();
            FOR_EACH_INDEX(run, VECTORS)
                x.get(run, values + run * WIDTH);
            take(values);
            if (args.looks_ahead)
                move_on();

            const auto summary = summarise(values);
            if (!args.looks_ahead)
                move_on();
            if (exists(row))
                finish(values, summary);
        }
        await_stashes();
    }

    __device__ void fill_before_row(Held &values, float fill) const
    {
        FOR_EACH_INDEX(i, WIDTH)
            values[i] = cols.first < -i ? fill : values[i];
    }

    __device__ void store(const Held &values) const
    {
        with_format(args.rows.y.type,
                    [&](auto format) { store_as<decltype(format)::type>(values); });
    }

  private:
    __device__ uint32_t row_in(uint32_t some_turn) const
    {
        return some_turn * teams + team.number;
    }

    // The team hears the result in its next exchange. A cluster draws once for each turn that it
    // does, and once or twice at its start, so the last draw is known and can zero the counter.
    __device__ void draw()
    {
        if (!team.is_leader())
            return;

        const uint32_t draws = args.turns + (args.clusters << args.looks_ahead);

        // With atomicInc() here, nvcc 13.0 never finishes.
        asm volatile("atom.relaxed.gpu.global.inc.u32 %0, [%1], %2;"
                     : "=r"(team.news)
                     : "l"(args.counter), "r"(draws - 1));
    }

    __device__ void draw_at_once()
    {
        draw();
        team.exchange(float2{});
    }

    __device__ uint32_t next_turn() const
    {
        return args.counter ? team.heard : turn + args.clusters;
    }

    template <gemmd_type RESULT> __device__ void store_as(const Held &values) const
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

// `work` takes the HeldRows.
#define HELD_KERNEL(name, type, other, vectors, work)         \
    RESIDENT_KERNEL(name, MAX_HELD_THREADS, 1, held_args)     \
    {                                                         \
        if (args.rows.m == 0)                                 \
            return;                                           \
                                                              \
        streaming::Team team(args, false);                    \
        streaming::HeldRows<type, other, vectors> rows(team); \
        await_and_signal(args.signal);                        \
        work(rows);                                           \
    }

#define HELD_KERNELS(name, work)                                           \
    HELD_KERNEL(name##_f32, GEMMD_F32, GEMMD_F32, MANY_VECTORS, work)      \
    HELD_KERNEL(name##_f16, GEMMD_F16, GEMMD_F16, MANY_VECTORS, work)      \
    HELD_KERNEL(name##_bf16, GEMMD_BF16, GEMMD_BF16, MANY_VECTORS, work)   \
    HELD_KERNEL(name##_f16_short, GEMMD_F16, GEMMD_F16, FEW_VECTORS, work) \
    HELD_KERNEL(name##_bf16_short, GEMMD_BF16, GEMMD_BF16, FEW_VECTORS, work)

// For operands beside X that its type would not hold.
#define WIDENING_KERNELS(name, work)                                           \
    HELD_KERNEL(name##_f16_widening, GEMMD_F16, GEMMD_F32, MANY_VECTORS, work) \
    HELD_KERNEL(name##_bf16_widening, GEMMD_BF16, GEMMD_F32, MANY_VECTORS, work)

#endif
