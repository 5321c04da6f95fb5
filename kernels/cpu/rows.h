/* Softmax and the norms, compiled once for each kind of `real`. A task takes whole rows, and each
 * pass over a row is a loop in vectors. */
#ifndef KERNELS_CPU_ROWS_H
#define KERNELS_CPU_ROWS_H

#include "kernels/common/rows.h"
#include "kernels/cpu/functions.h"
#include "kernels/cpu/pool.h"
#include "kernels/cpu/reals.h"
#include "proto/base/util.h"

/* A row of up to this many elements is read once, and then stays in the scratch memory. */
#define SEGMENT_ELEMENTS (1 << 18)

/* Sums are kept in this many parts, whatever the width of the processor's vectors. */
#define LANES 32

/* In place of a power, for an element that gives 0 even if the row's sum is a NaN. */
#define HIDDEN (-1.0f)

_Static_assert(SEGMENT_ELEMENTS * sizeof(real) <= SCRATCH_BYTES, "a segment must fit");

struct row_segment {
    const struct rows_args *args;
    struct place start;
    real *values;
};

#define FOR_EACH_SEGMENT(s) \
    for ((s)->start.col = 0; (s)->start.col < (s)->args->n; (s)->start.col += SEGMENT_ELEMENTS)

KERNEL_INLINE int length_of(const struct row_segment *s)
{
    return (int)min_u64(SEGMENT_ELEMENTS, s->args->n - s->start.col);
}

KERNEL_INLINE bool is_whole_row(const struct row_segment *s)
{
    return s->args->n <= SEGMENT_ELEMENTS;
}

KERNEL_INLINE struct place moved_along(struct place place, int cols)
{
    place.col += (uint64_t)cols;
    return place;
}

KERNEL_INLINE int run_length(int from, int end)
{
    return end - from < RUN_ELEMENTS ? end - from : RUN_ELEMENTS;
}

enum term {
    TERM_POWER,
    TERM_DEVIATION,
    TERM_SQUARE,
};

KERNEL_INLINE double term_of(enum term term, real value, struct row_sums so_far)
{
    double deviation = (IS_DOUBLE ? value * so_far.scale : value) - so_far.pivot;

    if (term == TERM_POWER)
        return value == HIDDEN ? 0 : value;
    return term == TERM_SQUARE ? deviation * deviation : deviation;
}

KERNEL_INLINE double sum_of(const struct row_segment *s, enum term term, struct row_sums so_far)
{
    int length = length_of(s), whole = length - length % LANES;
    double lanes[LANES] = {0}, rest = 0;

    for (const real *values = s->values; values < s->values + whole; values += LANES)
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += term_of(term, values[lane], so_far);
    for (int i = whole; i < length; i++)
        rest += term_of(term, s->values[i], so_far);
    for (int lane = 0; lane < LANES / 4; lane++)
        rest += (lanes[lane] + lanes[lane + LANES / 4]) +
                (lanes[lane + LANES / 2] + lanes[lane + 3 * LANES / 4]);
    return rest;
}

KERNEL_INLINE void load_logits(const struct row_segment *s)
{
    const struct rows_args *args = s->args;
    uint64_t columns = max_u64(visible_columns(args, s->start.row), s->start.col);
    int length = length_of(s), visible = (int)min_u64(columns - s->start.col, (uint64_t)length);
    real *restrict values = s->values, mask[RUN_ELEMENTS];

    row_load_reals(&args->x, s->start, visible, values);
    for (int from = 0; args->mask.address && from < visible; from += RUN_ELEMENTS) {
        row_load_reals(&args->mask, moved_along(s->start, from), run_length(from, visible), mask);
        for (int i = 0; i < run_length(from, visible); i++)
            values[from + i] = logit(args, values[from + i], mask[i]);
    }
    if (!args->mask.address && logit_scale(args) != 1)
        for (int i = 0; i < visible; i++)
            values[i] *= logit_scale(args);
    for (int i = visible; i < length; i++)
        values[i] = NEGATIVE_INFINITY;
}

/* Makes the bits of floats order as their values do, and undoes that. Compilers take a maximum of
 * integers in vectors, but not one of floats. */
KERNEL_INLINE real_bits flip_negatives(real_bits bits)
{
    return bits < 0 ? bits ^ MAGNITUDE_BITS : bits;
}

KERNEL_INLINE real largest_of(const struct row_segment *s, real so_far)
{
    real_bits largest = flip_negatives(bits_of_real(so_far));

    for (int i = 0, length = length_of(s); i < length; i++) {
        real_bits own = flip_negatives(bits_of_real(s->values[i]));

        largest = own > largest ? own : largest;
    }
    return real_of_bits(flip_negatives(largest));
}

KERNEL_INLINE void load_powers(const struct row_segment *s, real largest)
{
    if (!is_whole_row(s))
        load_logits(s);
    for (int i = 0, length = length_of(s); i < length; i++) {
        real power = real_exp(s->values[i] - largest);

        s->values[i] = s->values[i] == NEGATIVE_INFINITY ? HIDDEN : power;
    }
}

VECTORISED static void softmax_row(struct row_segment *s)
{
    real largest = NEGATIVE_INFINITY;
    double sum = 0;

    FOR_EACH_SEGMENT(s) {
        load_logits(s);
        largest = largest_of(s, largest);
    }
    FOR_EACH_SEGMENT(s) {
        load_powers(s, largest);
        sum += sum_of(s, TERM_POWER, (struct row_sums){0});
    }

    real inverse_sum = (real)(1 / sum);
    FOR_EACH_SEGMENT(s) {
        if (!is_whole_row(s))
            load_powers(s, largest);
        for (int i = 0, length = length_of(s); i < length; i++)
            s->values[i] = s->values[i] == HIDDEN ? 0 : s->values[i] * inverse_sum;
        row_store_reals(&s->args->y, s->start, length_of(s), s->values);
    }
}

KERNEL_INLINE void store_normalised(const struct row_segment *s, int from,
                                    struct row_statistics statistics)
{
    const struct rows_args *args = s->args;
    struct place start = moved_along(s->start, from);
    int count = run_length(from, length_of(s));
    real values[RUN_ELEMENTS], weights[RUN_ELEMENTS];

    if (statistics.rest == 0)
        for (int i = 0; i < count; i++)
            values[i] = (s->values[from + i] - statistics.pivot) * statistics.invvar;
    else
        for (int i = 0; i < count; i++)
            values[i] = normalised(statistics, s->values[from + i]);
    if (args->gamma.address) {
        row_load_reals(&args->gamma, start, count, weights);
        for (int i = 0; i < count; i++)
            values[i] *= weights[i];
    }
    if (args->bias.address) {
        row_load_reals(&args->bias, start, count, weights);
        for (int i = 0; i < count; i++)
            values[i] += weights[i];
    }
    row_store_reals(&args->y, start, count, values);
}

KERNEL_INLINE void load_values(const struct row_segment *s)
{
    row_load_reals(&s->args->x, s->start, length_of(s), s->values);
}

KERNEL_INLINE void load_unless_kept(const struct row_segment *s)
{
    if (!is_whole_row(s))
        load_values(s);
}

KERNEL_INLINE double scale_of_row(struct row_segment *s)
{
    real_bits largest = 0;

    FOR_EACH_SEGMENT(s) {
        load_unless_kept(s);
        largest = largest_magnitude_bits(s->values, length_of(s), largest);
    }
    return scale_for_sums(real_of_bits(largest));
}

KERNEL_INLINE double sum_of_row(struct row_segment *s, enum term term, struct row_sums so_far)
{
    double sum = 0;

    FOR_EACH_SEGMENT(s) {
        load_unless_kept(s);
        sum += sum_of(s, term, so_far);
    }
    return sum;
}

VECTORISED static void normalise_row(struct row_segment *s)
{
    const struct rows_args *args = s->args;

    if (is_whole_row(s))
        load_values(s);

    struct row_sums sums = {IS_DOUBLE ? scale_of_row(s) : 1};
    if (args->subtracts_mean)
        sums.pivot = sum_of_row(s, TERM_DEVIATION, sums) / (double)args->n;
    if (args->subtracts_mean && IS_DOUBLE)
        sums.deviations = sum_of_row(s, TERM_DEVIATION, sums);
    sums.squares = sum_of_row(s, TERM_SQUARE, sums);

    struct row_statistics statistics = statistics_of_sums(args, sums);
    /* Most rows of f32 can do without the rest, which is below one rounding of their deviation. */
    if (!IS_DOUBLE &&
        (double)statistics.rest * statistics.rest * (double)args->n < 0x1p-48 * sums.squares)
        statistics.rest = 0;
    FOR_EACH_SEGMENT(s) {
        load_unless_kept(s);
        for (int from = 0; from < length_of(s); from += RUN_ELEMENTS)
            store_normalised(s, from, statistics);
    }
    s->start.col = 0;
    store_statistics(args, s->start, statistics.mean, statistics.invvar);
}

struct job {
    const struct rows_args *args;
    void (*do_row)(struct row_segment *s);
    uint64_t rows_per_task;
};

static void do_rows(const void *rows_job, uint64_t task, void *scratch)
{
    const struct job *job = rows_job;
    uint64_t end = min_u64((task + 1) * job->rows_per_task, row_count(job->args));

    for (uint64_t row = task * job->rows_per_task; row < end; row++)
        job->do_row(&(struct row_segment){job->args, row_origin(job->args, row), scratch});
}

static void run_on_each_row(const struct rows_args *args, void (*do_row)(struct row_segment *s))
{
    struct job job = {args, do_row, ceil_div(TASK_ELEMENTS, args->n + LANES)};

    cpu_pool_run(do_rows, &job, ceil_div(row_count(args), job.rows_per_task));
}

void FOR_REAL(cpu_softmax)(const void *rows_args, void *workspace)
{
    (void)workspace;
    run_on_each_row(rows_args, softmax_row);
}

void FOR_REAL(cpu_normalise)(const void *rows_args, void *workspace)
{
    (void)workspace;
    run_on_each_row(rows_args, normalise_row);
}

#endif
