/* Plain floats go through f32 in tiles, and all else element by element. */
#define KERNEL_DOUBLE

#include "kernels/common/transform.h"

#include "kernels/cpu/f32_conversion.h"
#include "kernels/cpu/family.h"
#include "kernels/cpu/functions.h"
#include "proto/base/util.h"

#define UNITS_PER_TASK 2048

/* Tiles are as wide as they can be, but square if an operand lies the other way. */
#define TRANSPOSE_SIDE 256
#define TILE_ELEMENTS (TRANSPOSE_SIDE * TRANSPOSE_SIDE)

/* Such an operand is transposed in squares of this side, each of which takes about this long. */
#define SQUARE_SIDE 8
#define SQUARE_NS 70.0

struct job {
    const struct transform_args *args;
    uint64_t tile_rows, tile_cols, down, across, tile_count, tiles_per_task;
};

struct tile {
    struct place origin;
    int rows, cols, pitch;
};

static void transform_units(const void *args, uint64_t task, void *scratch)
{
    uint64_t end = min_u64((task + 1) * UNITS_PER_TASK, transform_unit_count(args));

    (void)scratch;
    for (uint64_t unit = task * UNITS_PER_TASK; unit < end; unit++)
        transform_unit(args, unit);
}

static bool is_plain_float(const struct tensor *tensor)
{
    uint32_t bits = type_bits(tensor->type);

    return !tensor->address || (!tensor->swizzle_run && (tensor->type == GEMMD_F32 || bits == 16 ||
                                                         minifloat_of(tensor->type).bits == 8));
}

static bool needs_transpose(const struct tensor *tensor)
{
    return tensor->col_stride > 1;
}

/* In small squares, which stay in the first-level cache. */
static void transpose(const struct tile *tile, const float *restrict from, float *restrict to)
{
    for (int top = 0; top < tile->rows; top += SQUARE_SIDE)
        for (int left = 0; left < tile->cols; left += SQUARE_SIDE)
            for (int row = top; row < top + SQUARE_SIDE; row++)
                for (int col = left; col < left + SQUARE_SIDE; col++)
                    to[row * TRANSPOSE_SIDE + col] = from[col * TRANSPOSE_SIDE + row];
}

static void load_tile(const struct tensor *tensor, const struct tile *tile, float *values,
                      float *spare)
{
    bool transposes = needs_transpose(tensor);
    int lines = transposes ? tile->cols : tile->rows, length = transposes ? tile->rows : tile->cols;
    uint64_t index = tensor_index(tensor, tile->origin),
             ld = transposes ? tensor->col_stride : tensor->row_stride;
    float *to = transposes ? spare : values;

    for (int line = 0; line < lines; line++, index += ld, to += tile->pitch) {
        if (transposes && line + 2 * LINES_AHEAD < lines)
            prefetch_elements(tensor, index + 2 * LINES_AHEAD * ld, length);
        load_strided(tensor, index, 1, length, to);
    }
    if (transposes)
        transpose(tile, spare, values);
}

/* A finite value must still be finite when it comes to saturate. */
KERNEL_INLINE float narrowed(double value, double largest)
{
    return (float)(fabs(value) > largest && fabs(value) != INFINITY ? copysign(largest, value)
                                                                    : value);
}

VECTORISED static void combine(float *restrict a, const float *restrict b, int count, double alpha,
                               double beta, double largest)
{
    for (int i = 0; i < count; i++) {
        double scaled = alpha != 0 ? alpha * a[i] : 0, sum = scaled + beta * b[i];

        a[i] = narrowed(beta != 0 ? sum : scaled, largest);
    }
}

static void transform_tile(const struct transform_args *args, const struct tile *tile,
                           float *scratch)
{
    double alpha = multiplier_value(&args->alpha), beta = multiplier_value(&args->beta);
    float *a = scratch, *b = a + TILE_ELEMENTS, *spare = b + TILE_ELEMENTS;
    struct place start = tile->origin;

    if (alpha != 0)
        load_tile(&args->a, tile, a, spare);
    if (beta != 0)
        load_tile(&args->b, tile, b, spare);
    for (int row = 0; row < tile->rows; row++, start.row++, a += tile->pitch, b += tile->pitch) {
        if (alpha != 1 || beta != 0)
            combine(a, b, tile->cols, alpha, beta,
                    type_bits(args->d.type) == 8 ? 0x1p100 : INFINITY);
        row_store(&args->d, start, tile->cols, a);
    }
}

static void transform_tiles(const void *tiles_job, uint64_t task, void *scratch)
{
    const struct job *job = tiles_job;
    const struct transform_args *args = job->args;
    uint64_t end = min_u64((task + 1) * job->tiles_per_task, job->tile_count);

    for (uint64_t number = task * job->tiles_per_task; number < end; number++) {
        struct place origin = place_of_row(number / job->across, job->down, args->batch);

        origin.row *= job->tile_rows;
        origin.col = number % job->across * job->tile_cols;

        struct tile tile = {origin, (int)min_u64(job->tile_rows, args->m - origin.row),
                            (int)min_u64(job->tile_cols, args->n - origin.col),
                            (int)job->tile_cols};
        transform_tile(args, &tile, scratch);
    }
}

static struct job tiles_of(const struct transform_args *args)
{
    bool transposes = needs_transpose(&args->a) || needs_transpose(&args->b);
    uint64_t cols = transposes ? TRANSPOSE_SIDE : min_u64(args->n, TILE_ELEMENTS),
             rows = TILE_ELEMENTS / cols;
    struct job job = {args, rows, cols, ceil_div(args->m, rows), ceil_div(args->n, cols)};

    job.tile_count = job.down * job.across * args->batch * args->outer_batch;
    job.tiles_per_task =
        ceil_div(TASK_ELEMENTS, max_u64(1, min_u64(args->m, rows) * min_u64(args->n, cols)));
    return job;
}

/* Otherwise it goes element by element, which is far slower. */
static bool uses_tiles(const struct transform_args *args)
{
    return is_plain_float(&args->a) && is_plain_float(&args->b) && is_plain_float(&args->d) &&
           !args->a_conversion.scales.address;
}

static void transform(const void *transform_args, void *workspace)
{
    const struct transform_args *args = transform_args;

    (void)workspace;
    if (uses_tiles(args)) {
        struct job job = tiles_of(args);

        cpu_pool_run(transform_tiles, &job, ceil_div(job.tile_count, job.tiles_per_task));
    } else {
        cpu_pool_run(transform_units, args, ceil_div(transform_unit_count(args), UNITS_PER_TASK));
    }
}

/* These two are for one matrix. */
static double transform_tiles_ns(const struct transform_args *args)
{
    double m = (double)args->m, n = (double)args->n;
    double squares =
        (double)ceil_div(args->m, SQUARE_SIDE) * (double)ceil_div(args->n, SQUARE_SIDE);
    double transposing_ns = n * LINE_NS + squares * SQUARE_NS;

    return LINE_NS + (2 + (args->b.address != 0)) * m * (LINE_NS + n * VECTOR_NS) +
           ((args->a.col_stride > 1) + (args->b.col_stride > 1)) * transposing_ns;
}

static double transform_elements_ns(const struct transform_args *args)
{
    double ns = ELEMENT_NS + lone_element_ns(args->a.type) + conversion_ns(&args->a_conversion) +
                lone_element_ns(args->b.type) + lone_element_ns(args->d.type);

    return (double)args->padded_m * (2 * LINE_NS + (double)args->padded_n * ns);
}

static double estimate_ns(const struct call *call, const struct target *target)
{
    const struct transform_args args = transform_args_of(call);
    double matrices = matrix_count(&call->problem);
    double elements = matrices * (double)args.padded_m * (double)args.padded_n;
    double matrix_ns = uses_tiles(&args) ? transform_tiles_ns(&args) : transform_elements_ns(&args);

    return parallel_ns(spread_over(elements, matrices * matrix_ns), target);
}

static void lower(const struct call *call, const struct target *target, struct steps *steps)
{
    (void)target;
    ADD_STEP(steps, transform, struct transform_args, transform_args_of(call));
}

const struct cpu_operation cpu_OP_TRANSFORM = {estimate_ns, lower};
