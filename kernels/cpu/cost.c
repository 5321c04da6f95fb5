#include "kernels/cpu/cost.h"

#include "kernels/cpu/blocks.h"
#include "kernels/cpu/functions.h"
#include "kernels/cpu/pool.h"
#include "kernels/ops/product_args.h"
#include "proto/base/util.h"

/* Rough figures for one core. bench_estimates shows how well they hold. */
#define F32_FLOPS_PER_NS 50.0
#define BLAS_CALL_NS 100.0
#define BLAS_SIDE 8 /* a narrower block takes about as long */
#define TASK_NS 150.0
#define LINE_NS 12.0   /* to start on a line of one operand */
#define VECTOR_NS 0.4  /* for an element of a contiguous line */
#define ELEMENT_NS 5.0 /* for one that is taken by itself */
#define MINIFLOAT_NS 18.0
#define CURVE_NS 1.5 /* for an exponential in f32 */
#define WIDE_CURVE_NS 8.0
#define SQUARE_NS 70.0 /* to turn one of a transform's squares */
#define ROW_NS 60.0

/* What more threads do not shorten: the memory, and handing out the tasks. */
#define MEMORY_BYTES_PER_NS 40.0
#define HANDING_OUT_NS 50.0

/* The time that one thread would take, and the tasks among which that is shared. */
struct work {
    double ns, tasks;
};

static double shared_ns(struct work work, const struct target *target)
{
    if (work.tasks < 1)
        return work.ns;
    return fmax(work.ns / fmin(work.tasks, target->compute_units), work.tasks * HANDING_OUT_NS);
}

static double matrix_count(const gemmd_problem *problem)
{
    return (double)problem->batch * (double)problem->outer_batch;
}

/* To read or write an element by itself. A type of 0 is no element. */
static double lone_element_ns(gemmd_type type)
{
    if (!type)
        return 0;
    return minifloat_of(type).bits ? MINIFLOAT_NS : ELEMENT_NS;
}

static double element_ns(const struct tensor *tensor, bool is_in_vectors)
{
    return is_in_vectors && type_bits(tensor->type) >= 8 ? VECTOR_NS
                                                         : lone_element_ns(tensor->type);
}

static double reading_ns(const struct reading *reading)
{
    return lone_element_ns(reading->scales.type) + 2 * lone_element_ns(reading->round_to);
}

/* For a whole input, on its way into blocks of `block_lines` lines. */
static double staging_ns(const struct tensor *input, const struct reading *reading, uint64_t lines,
                         uint64_t block_lines, uint64_t k, bool in_f32)
{
    bool is_as_stored = is_read_as_stored(input, reading);
    double elements = (double)lines * (double)k;
    double stretches = lies_by_columns(input) ? (double)ceil_div(lines, block_lines) * (double)k
                                              : (double)lines * (double)ceil_div(k, SLICE_DEPTH);

    if (is_as_stored && input->type == (in_f32 ? GEMMD_F32 : GEMMD_F64))
        return elements * VECTOR_NS;
    return stretches * LINE_NS +
           elements * (VECTOR_NS + element_ns(input, in_f32 && is_as_stored) + reading_ns(reading));
}

/* For one row of a block. Each operand beside A and B is a stage. */
static double epilogue_ns(const struct call *call, double cols, bool in_f32)
{
    double ns = 0;
    gemmd_activation activation = call->problem.activation;
    bool has_curve = activation > GEMMD_ACT_RELU && activation != GEMMD_ACT_CLAMP;

    FOR_EACH_ROLE_IN(role, call->roles & ~(ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B))) {
        gemmd_type type = call->operands[role].tensor.type;
        bool is_in_vectors = in_f32 && (is_common_format(type) || role == GEMMD_ROLE_D);

        ns += 2 * LINE_NS + cols * (is_in_vectors ? 2 * VECTOR_NS : lone_element_ns(type) / 2);
    }
    return ns + has_curve * cols * (in_f32 ? CURVE_NS : WIDE_CURVE_NS);
}

static double blas_ns(uint64_t m, uint64_t n, uint64_t k, double flops_per_ns)
{
    return 2 * (double)round_up(m, BLAS_SIDE) * (double)round_up(n, BLAS_SIDE) * (double)k /
           flops_per_ns;
}

static struct work real_product(const struct call *call, const struct product *product)
{
    const struct matmul_args *args = &product->matmul;
    bool in_f32 = arithmetic_of(&call->problem) == ARITHMETIC_F32;
    struct blocks blocks = cut_into_blocks(args, call_has(call, GEMMD_ROLE_BIAS_GRADIENT));
    double down = (double)ceil_div(args->m, blocks.rows);
    double across = (double)ceil_div(args->n, blocks.cols);
    double matrix_ns =
        blas_ns(args->m, args->n, args->k, F32_FLOPS_PER_NS / (in_f32 ? 1 : 2)) +
        down * across * (double)ceil_div(args->k, SLICE_DEPTH) * BLAS_CALL_NS +
        across * staging_ns(&args->a, &product->a_reading, args->m, blocks.rows, args->k, in_f32) +
        down * staging_ns(&args->b, &product->b_reading, args->n, blocks.cols, args->k, in_f32) +
        across * (double)args->m * epilogue_ns(call, (double)args->n / fmax(across, 1), in_f32);

    return (struct work){(1 + is_gated(args)) * matrix_count(&call->problem) * matrix_ns +
                             (double)blocks.tasks * TASK_NS,
                         (double)blocks.tasks};
}

static struct work complex_product(const struct call *call, const struct matmul_args *args)
{
    double down = (double)ceil_div(args->m, COMPLEX_BLOCK), m = (double)args->m;
    double across = (double)ceil_div(args->n, COMPLEX_BLOCK), n = (double)args->n;
    double matrix_ns =
        blas_ns(args->m, args->n, args->k, F32_FLOPS_PER_NS / 8) +
        down * across * (TASK_NS + (double)ceil_div(args->k, COMPLEX_BLOCK) * BLAS_CALL_NS) +
        ((across * m + down * n) * (double)args->k + 2 * m * n) * ELEMENT_NS;

    return (struct work){matrix_count(&call->problem) * matrix_ns,
                         matrix_count(&call->problem) * down * across};
}

static double product_ns(const struct call *call, const struct target *target)
{
    struct product product = {0};
    const struct matmul_args *args = &product.matmul;

    product_outline(call, &product);
    if (is_complex(&call->problem))
        return shared_ns(complex_product(call, args), target);

    struct work sums = {call_summed_lines(call) * (LINE_NS + (double)call->problem.k * ELEMENT_NS),
                        (double)line_sum_tasks(args, call->problem.k)};
    return shared_ns(real_product(call, &product), target) + shared_ns(sums, target);
}

/* For one row of an operand that may be absent. */
static double row_ns(const struct tensor *tensor, uint64_t n)
{
    if (!tensor->address)
        return 0;
    return LINE_NS + (double)n * element_ns(tensor, tensor->col_stride <= 1);
}

static struct work row_operation(const struct call *call)
{
    const struct rows_args args = rows_args_of(call);
    bool in_f64 = args.x.type == GEMMD_F64;
    double curve_ns = in_f64 ? WIDE_CURVE_NS : CURVE_NS, rows = (double)row_count(&args);
    double ns =
        ROW_NS + row_ns(&args.x, args.n) + row_ns(&args.y, args.n) + row_ns(&args.mask, args.n) +
        row_ns(&args.gamma, args.n) + row_ns(&args.bias, args.n) +
        (double)args.n *
            (call->problem.op == GEMMD_OP_SOFTMAX ? curve_ns : (1 + 2 * in_f64) * VECTOR_NS);

    return (struct work){rows * ns, fmin(rows, ceil(rows * ns / TASK_ELEMENTS))};
}

/* For work that is cut into tasks by its count of elements. */
static struct work spread_over(double elements, double ns)
{
    return (struct work){ns, ceil(elements / TASK_ELEMENTS)};
}

static struct work amax(const struct call *call)
{
    const struct rows_args args = flat_rows_args_of(call);
    double rows = (double)row_count(&args);

    return spread_over(rows * (double)args.n, rows * (LINE_NS + row_ns(&args.x, args.n)));
}

/* These two are for one matrix. */
static double transform_tiles_ns(const struct transform_args *args)
{
    double m = (double)args->m, n = (double)args->n;
    double squares =
        (double)ceil_div(args->m, SQUARE_SIDE) * (double)ceil_div(args->n, SQUARE_SIDE);
    double turning_ns = n * LINE_NS + squares * SQUARE_NS;

    return LINE_NS + (2 + (args->b.address != 0)) * m * (LINE_NS + n * VECTOR_NS) +
           ((args->a.col_stride > 1) + (args->b.col_stride > 1)) * turning_ns;
}

static double transform_elements_ns(const struct transform_args *args)
{
    double ns = ELEMENT_NS + lone_element_ns(args->a.type) + reading_ns(&args->a_reading) +
                lone_element_ns(args->b.type) + lone_element_ns(args->d.type);

    return (double)args->padded_m * (2 * LINE_NS + (double)args->padded_n * ns);
}

static struct work transform(const struct call *call)
{
    const struct transform_args args = transform_args_of(call);
    double matrices = matrix_count(&call->problem);

    return spread_over(matrices * (double)args.padded_m * (double)args.padded_n,
                       matrices * (cpu_transform_uses_tiles(&args) ? transform_tiles_ns(&args)
                                                                   : transform_elements_ns(&args)));
}

static double call_ns(const struct call *call, const struct target *target)
{
    double bytes = (double)call->problem.n;

    switch (call->problem.op) {
    case GEMMD_OP_MATMUL:
        return product_ns(call, target);
    case GEMMD_OP_TRANSFORM:
        return shared_ns(transform(call), target);
    case GEMMD_OP_AMAX:
        return shared_ns(amax(call), target);
    case GEMMD_OP_COPY:
        return shared_ns(spread_over(bytes / sizeof(float), bytes * VECTOR_NS / 2), target);
    default:
        return shared_ns(row_operation(call), target);
    }
}

double cpu_estimate_ns(const struct solution *self, const struct call *call,
                       const struct target *target)
{
    double memory_ns = call_bytes(call) / MEMORY_BYTES_PER_NS, ns = 0;

    (void)self;
    for (; call; call = call->next)
        ns += TASK_NS + call_ns(call, target);
    return fmax(ns, memory_ns);
}
