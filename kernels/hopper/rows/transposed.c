/* Softmax and the norms of matrices that lie by columns. Those are transposed in the workspace, as
 * many rows at a time as fit, on their way to and from the kernels for register-resident rows. */
#include "kernels/hopper/chip.h"
#include "kernels/hopper/places.h"
#include "kernels/hopper/rows/solutions.h"

/* Of the copies' rows, and of the rows at which a matrix is cut. */
#define GRAIN 32

#define MATRIX_COUNT 3
#define MATRICES_OF(rows)                     \
    {                                         \
        &(rows)->x, &(rows)->mask, &(rows)->y \
    }

static bool must_transpose(const struct tensor *matrix)
{
    return matrix->address && matrix->col_stride > 1;
}

static struct place size_of(const struct rows_args *rows)
{
    return (struct place){rows->m, rows->n, rows->batch, rows->outer_batch};
}

/* Points each matrix that must be transposed at its copy. Returns the bytes that those take. */
static uint64_t place_copies(struct rows_args *rows, uint64_t workspace)
{
    struct tensor *matrices[] = MATRICES_OF(rows);
    uint64_t pitch = round_up(rows->n, GRAIN), end = 0;

    for (size_t i = 0; i < MATRIX_COUNT; i++) {
        if (!must_transpose(matrices[i]))
            continue;
        *matrices[i] = (struct tensor){.address = workspace + end,
                                       .row_stride = pitch,
                                       .col_stride = 1,
                                       .batch_stride = rows->m * pitch,
                                       .outer_stride = rows->batch * rows->m * pitch,
                                       .type = matrices[i]->type};
        end += row_count(rows) * pitch * (type_bits(matrices[i]->type) / 8);
    }
    return end;
}

static struct rows_args part_of(struct rows_args rows, struct place origin, struct place size)
{
    struct tensor *operands[] = {&rows.x,    &rows.y,    &rows.mask,  &rows.gamma,
                                 &rows.bias, &rows.mean, &rows.invvar};

    for (size_t i = 0; i < COUNT_OF(operands); i++)
        move_tensor(operands[i], origin);
    rows.causal_rows -= rows.causal_rows ? origin.row : 0;
    rows.m = size.row;
    rows.batch = size.batch;
    rows.outer_batch = size.outer;
    return rows;
}

static uint64_t copied_bytes(struct rows_args rows)
{
    return place_copies(&rows, 0);
}

/* GRAIN of the longest rows that those kernels take always fit. */
static struct place largest_part(struct rows_args rows)
{
    while (copied_bytes(rows) > TRANSPOSE_WORKSPACE_BYTES) {
        if (rows.outer_batch > 1)
            rows.outer_batch = ceil_div(rows.outer_batch, 2);
        else if (rows.batch > 1)
            rows.batch = ceil_div(rows.batch, 2);
        else
            rows.m = round_up(rows.m / 2, GRAIN);
    }
    return size_of(&rows);
}

bool transposed_rows_supports(const struct solution *self, const struct call *call)
{
    const struct rows_args rows = rows_args_of(call);
    struct rows_args by_rows = rows;

    (void)self;
    return place_copies(&by_rows, VECTOR_BYTES) && rows_fit_registers(&by_rows) &&
           part_count(size_of(&rows), largest_part(rows)) <= MAX_LAUNCHES;
}

/* Each pass moves about as much as the call itself must, in tiles that a small matrix leaves empty.
 */
double transposed_rows_estimate_ns(const struct solution *self, const struct call *call,
                                   const struct target *target)
{
    struct rows_args rows = rows_args_of(call);
    int passes = 1 + must_transpose(&rows.x) + must_transpose(&rows.mask) + must_transpose(&rows.y);
    double slots = (double)round_up(rows.m, TILE_ROWS) * (double)round_up(rows.n, TILE_COLS) *
                   (double)rows.batch * (double)rows.outer_batch;

    (void)self;
    return passes * streaming_ns(call, target, slots);
}

static void launch_transpose(struct tensor from, struct tensor to, struct place size,
                             struct steps *steps)
{
    bool flips = must_transpose(&to);
    const struct transform_args args = {.a = flips ? transposed(from) : from,
                                        .d = flips ? transposed(to) : to,
                                        .alpha.given = 1,
                                        .m = flips ? size.col : size.row,
                                        .n = flips ? size.row : size.col,
                                        .batch = size.batch,
                                        .outer_batch = size.outer};

    launch_transform(&args, steps);
}

static void lower_part(gemmd_op op, const struct rows_args *part, const struct target *target,
                       struct steps *steps)
{
    struct rows_args by_rows = *part;

    place_copies(&by_rows, copied_bytes(by_rows) <= WORKSPACE_BYTES
                               ? target->workspace
                               : borrow_large_workspace(target, steps));
    if (must_transpose(&part->x))
        launch_transpose(part->x, by_rows.x, size_of(part), steps);
    if (must_transpose(&part->mask))
        launch_transpose(part->mask, by_rows.mask, size_of(part), steps);
    launch_register_rows(op, by_rows, target, steps);
    if (must_transpose(&part->y))
        launch_transpose(by_rows.y, part->y, size_of(part), steps);
}

void transposed_rows_lower(const struct solution *self, const struct call *call,
                           const struct target *target, struct steps *steps)
{
    const struct rows_args rows = rows_args_of(call);
    const struct place whole = size_of(&rows), step = largest_part(rows);
    struct place at = {0};

    do {
        struct rows_args part = part_of(rows, at, part_at(whole, step, at));

        lower_part(self->op, &part, target, steps);
    } while (advance(&at.row, step.row, whole.row) || advance(&at.batch, step.batch, whole.batch) ||
             advance(&at.outer, step.outer, whole.outer));
}
