/* A matmul's estimate and step. matmul.h and complex.c do the arithmetic. */
#include "kernels/cpu/blocks.h"
#include "kernels/cpu/family.h"
#include "kernels/cpu/functions.h"
#include "kernels/ops/product_args.h"
#include "proto/base/util.h"

/* Rough figures for one core, like those of cost.h. */
#define F32_FLOPS_PER_NS 50.0
#define BLAS_CALL_NS 100.0
#define BLAS_SIDE 8 /* a narrower block takes about as long */

/* For each of an input's integers, to apply either its scales or its zero points. */
static double dequantising_ns(const struct tensor *input, const struct tensor *applied,
                              unsigned block_shift)
{
    if (!applied->address)
        return 0;
    return lies_by_columns(input) ? element_ns(applied, applied->row_stride == 1)
                                  : ELEMENT_NS / (1 << block_shift);
}

/* For a whole input, on its way into blocks of `block_lines` lines. */
static double staging_ns(const struct tensor *input, const struct conversion *conversion,
                         uint64_t lines, uint64_t block_lines, uint64_t k, bool in_f32)
{
    bool is_as_stored = is_read_as_stored(input, conversion);
    double elements = (double)lines * (double)k;
    double segments = lies_by_columns(input) ? (double)ceil_div(lines, block_lines) * (double)k
                                             : (double)lines * (double)ceil_div(k, SLICE_DEPTH);

    if (is_as_stored && input->type == (in_f32 ? GEMMD_F32 : GEMMD_F64))
        return elements * VECTOR_NS;
    if (in_f32 && has_integer_lines(input))
        return segments * LINE_NS +
               elements *
                   (VECTOR_NS + dequantising_ns(input, &conversion->scales, conversion->col_shift) +
                    dequantising_ns(input, &conversion->zeros, conversion->col_shift));
    return segments * LINE_NS + elements * (VECTOR_NS + element_ns(input, in_f32 && is_as_stored) +
                                            conversion_ns(conversion));
}

/* For one row of a block. Each operand beside A and B is a stage. */
static double epilogue_ns(const struct call *call, double cols, bool in_f32)
{
    double ns = 0;
    gemmd_activation activation = call->problem.activation;
    bool needs_exp = activation > GEMMD_ACT_RELU && activation != GEMMD_ACT_CLAMP;

    FOR_EACH_ROLE_IN(role, call->roles & ~(ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B))) {
        gemmd_type type = call->operands[role].tensor.type;
        bool is_in_vectors = in_f32 && (is_common_format(type) || role == GEMMD_ROLE_D);

        ns += 2 * LINE_NS + cols * (is_in_vectors ? 2 * VECTOR_NS : lone_element_ns(type) / 2);
    }
    return ns + needs_exp * cols * (in_f32 ? EXP_NS : F64_EXP_NS);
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
        across *
            staging_ns(&args->a, &product->a_conversion, args->m, blocks.rows, args->k, in_f32) +
        down * staging_ns(&args->b, &product->b_conversion, args->n, blocks.cols, args->k, in_f32) +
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

static double estimate_ns(const struct call *call, const struct target *target)
{
    struct product product = {0};
    const struct matmul_args *args = &product.matmul;

    product_outline(call, &product);
    if (is_complex(&call->problem))
        return parallel_ns(complex_product(call, args), target);

    struct work sums = {operand_sum_count(call) * (LINE_NS + (double)call->problem.k * ELEMENT_NS),
                        (double)operand_sum_tasks(args, call->problem.k)};
    return parallel_ns(real_product(call, &product), target) + parallel_ns(sums, target);
}

static void lower(const struct call *call, const struct target *target, struct steps *steps)
{
    static void (*const functions[])(const void *,
                                     void *) = {[ARITHMETIC_F32] = cpu_matmul_f32,
                                                [ARITHMETIC_F64] = cpu_matmul_f64,
                                                [ARITHMETIC_INTEGER] = cpu_matmul_f64,
                                                [ARITHMETIC_C32] = cpu_matmul_complex,
                                                [ARITHMETIC_C64] = cpu_matmul_complex};
    uint64_t tiles;
    struct product_list list = upload_products(call, COMPLEX_BLOCK, target, steps, &tiles);

    ADD_STEP(steps, functions[arithmetic_of(&call->problem)], struct product_list, list);
    steps->steps[steps->count - 1].blocks = target->max_blocks;
}

const struct cpu_operation cpu_OP_MATMUL = {estimate_ns, lower};
