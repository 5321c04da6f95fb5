#include "client-lib/hipblaslt/product.h"

#include <inttypes.h>

#include "client-lib/hipblaslt/int4_weights.h"
#include "proto/words.h"

static gemmd_status require(const struct product *product, const void *pointer, const char *name)
{
    return pointer || product->is_for_heuristic || is_empty(product->d.layout)
               ? GEMMD_OK
               : FAIL(GEMMD_INVALID, "%s must not be NULL", name);
}

static gemmd_status require_factor(const struct product *product, struct matrix factor,
                                   const char *name)
{
    return is_empty(factor.layout) ? GEMMD_OK : require(product, factor.data, name);
}

gemmd_type product_scalar_type(const struct product *product)
{
    gemmd_type a = type_of(product->a.layout->type);

    return a == GEMMD_C32 || a == GEMMD_C64 ? a : compute_of(product->desc->compute_type)->scalars;
}

static gemmd_status add_scalar(const struct product *product, bool is_alpha,
                               struct request *request, bool *is_used)
{
    gemmd_type type = product_scalar_type(product);
    int32_t mode = product->desc->pointer_mode;
    const void *pointer = is_alpha ? product->alpha : product->beta;

    *is_used = true;
    TRY(require(product, pointer, is_alpha ? "alpha" : "beta"));
    if (mode == HIPBLASLT_POINTER_MODE_DEVICE || (mode && is_alpha)) {
        gemmd_role one = is_alpha ? GEMMD_ROLE_ALPHA : GEMMD_ROLE_BETA;
        gemmd_role role = mode == HIPBLASLT_POINTER_MODE_DEVICE ? one : GEMMD_ROLE_ALPHA_VECTOR;

        problem_layout(&request->problem, role)->type = type == GEMMD_F16 ? GEMMD_F32 : type;
        request_set_operand(request, role, pointer);
    } else if (!product->is_for_heuristic) {
        struct scalar value = scalar_at(pointer, type);

        request_set_scalar(request, is_alpha ? GEMMD_SCALAR_ALPHA : GEMMD_SCALAR_BETA, value.real);
        if (value.imaginary != 0)
            request_set_scalar(request, is_alpha ? GEMMD_SCALAR_ALPHA_IMAG : GEMMD_SCALAR_BETA_IMAG,
                               value.imaginary);
        *is_used = !is_zero(value);
    }
    return GEMMD_OK;
}

static gemmd_status add_pointers(const struct product *product, struct request *request)
{
    const struct matmul_desc *desc = product->desc;
    bool has_alpha = false, has_beta = false;

    if (desc->pointer_mode && desc->pointer_mode != HIPBLASLT_POINTER_MODE_DEVICE &&
        desc->pointer_mode != HIPBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST)
        return FAIL(GEMMD_INVALID, "there is no pointer mode %d", desc->pointer_mode);
    TRY(require(product, product->c.data, "C"));
    TRY(require(product, product->d.data, "D"));
    if (is_empty(product->d.layout)) {
        request_set_scalar(request, GEMMD_SCALAR_ALPHA, 0);
    } else {
        TRY(add_scalar(product, true, request, &has_alpha));
        TRY(add_scalar(product, false, request, &has_beta));
    }
    if (has_alpha || desc->epilogue == HIPBLASLT_EPILOGUE_BGRADA)
        TRY(require_factor(product, product->a, "A"));
    if (has_alpha || desc->epilogue == HIPBLASLT_EPILOGUE_BGRADB)
        TRY(require_factor(product, product->b, "B"));
    request_set_operand(request, GEMMD_ROLE_A, product->a.data);
    request_set_operand(request, GEMMD_ROLE_B, product->b.data);
    request_set_operand(request, GEMMD_ROLE_D, product->d.data);
    if (has_beta)
        request_set_operand(request, GEMMD_ROLE_C, product->c.data);
    return GEMMD_OK;
}

static gemmd_status find_input_type(const char *name, int32_t asked, gemmd_type by_compute_type,
                                    gemmd_type stored, gemmd_type *type)
{
    TRY(translate_optional_type(name, asked, type));
    if (!*type)
        *type = by_compute_type;
    if (*type == stored || *type == GEMMD_F32)
        *type = 0;
    return GEMMD_OK;
}

/* XLA asks for COMPUTE_32F with int8, and rocBLAS with complex f64. Both sum in their own types. */
static bool compute_suits(const struct compute *compute, const gemmd_problem *problem)
{
    gemmd_type a = problem->a.type;

    if (compute->input_a == GEMMD_TF32)
        return a == GEMMD_F32 && problem->b.type == GEMMD_F32 && problem->d.type == GEMMD_F32;
    if (compute->number == HIPBLAS_COMPUTE_32F)
        return a != GEMMD_F64;
    return (compute->scalars == GEMMD_F64) == (a == GEMMD_F64 || a == GEMMD_C64) &&
           (compute->scalars == GEMMD_I32) == (a == GEMMD_I8 && problem->b.type == GEMMD_I8);
}

static gemmd_status add_types(const struct product *product, gemmd_problem *problem)
{
    const struct matmul_desc *desc = product->desc;
    const struct compute *compute = compute_of(desc->compute_type);

    TRY(translate_type("A", product->a.layout->type, &problem->a.type));
    TRY(translate_type("B", product->b.layout->type, &problem->b.type));
    TRY(translate_type("D", product->d.layout->type, &problem->d.type));
    if (!compute_suits(compute, problem))
        return FAIL(GEMMD_UNSUPPORTED, "compute type %d is not for A in %s, B in %s and D in %s",
                    desc->compute_type, word_name(&type_words, problem->a.type),
                    word_name(&type_words, problem->b.type),
                    word_name(&type_words, problem->d.type));
    TRY(translate_transpose("A", desc->trans_a, &problem->trans_a));
    TRY(translate_transpose("B", desc->trans_b, &problem->trans_b));
    TRY(find_input_type("A's input", desc->input_type_a, compute->input_a, problem->a.type,
                        &problem->compute_a));
    return find_input_type("B's input", desc->input_type_b, compute->input_b, problem->b.type,
                           &problem->compute_b);
}

static gemmd_status add_batch(const struct product *product, gemmd_problem *problem)
{
    const struct layout *d = product->d.layout;
    const struct layout *layouts[] = {product->a.layout, product->b.layout, product->c.layout, d};

    for (int i = 0; i < 4; i++) {
        if (layouts[i]->batch_stride < 0)
            return FAIL(GEMMD_INVALID, "%c's batch stride must not be negative", 'A' + i);
        if (layouts[i]->batch_count < 1 || layouts[i]->batch_count != d->batch_count)
            return FAIL(GEMMD_INVALID,
                        "%c has batch count %d and D %d, but all must be the same and positive",
                        'A' + i, layouts[i]->batch_count, d->batch_count);
        if (layouts[i]->batch_mode != d->batch_mode)
            return FAIL(GEMMD_INVALID, "%c must have the same batch mode as D", 'A' + i);
    }
    problem->batch = has_pointer_arrays(product) ? 1 : (uint64_t)d->batch_count;
    return GEMMD_OK;
}

/* `rows` and `cols` are after the transpose. */
static gemmd_status add_matrix(const char *name, const struct layout *from, bool is_transposed,
                               uint64_t rows, uint64_t cols, gemmd_layout *to)
{
    uint64_t stored_rows = is_transposed ? cols : rows, stored_cols = is_transposed ? rows : cols;

    if (from->rows != stored_rows || from->cols != stored_cols)
        return FAIL(GEMMD_INVALID,
                    "%s is %" PRIu64 " x %" PRIu64 " but must be %" PRIu64 " x %" PRIu64
                    " to fit the other matrices",
                    name, from->rows, from->cols, stored_rows, stored_cols);
    return translate_layout(name, from, to);
}

static gemmd_status add_matrices(const struct product *product, struct request *request)
{
    const struct layout *a = product->a.layout, *b = product->b.layout, *c = product->c.layout;
    gemmd_problem *p = &request->problem;

    if ((is_swizzled(a) && !p->trans_a) || (is_swizzled(b) && p->trans_b))
        return FAIL(GEMMD_INVALID, "a swizzled A must be transposed, and a swizzled B must not be");
    p->n = product->d.layout->cols;
    p->k = p->trans_a ? a->rows : a->cols;
    TRY(add_matrix("A", a, p->trans_a, p->m, p->k, &p->a));
    if (p->a.type == GEMMD_I4)
        p->a.type = int4_type_of_a(product->desc);
    TRY(add_matrix("B", b, p->trans_b, p->k, p->n, &p->b));
    TRY(add_matrix("D", product->d.layout, false, p->m, p->n, &p->d));
    if (!request_has(request, GEMMD_ROLE_C))
        return GEMMD_OK;
    p->c.ld = c->ld == 0 ? GEMMD_BROADCAST : 0;
    return add_matrix("C", c, false, p->m, p->n, &p->c);
}

/* It has D's order, and by default it is packed. */
static gemmd_status add_aux(const struct product *product, struct request *request)
{
    const struct matmul_desc *desc = product->desc;
    gemmd_problem *p = &request->problem;
    uint64_t line = p->d.order == GEMMD_ROW_MAJOR ? p->n : p->m;
    uint64_t lines = p->d.order == GEMMD_ROW_MAJOR ? p->m : p->n;

    TRY(require(product, desc->aux, "the epilogue's aux pointer"));
    TRY(translate_optional_type("aux", desc->aux_type, &p->aux.type));
    p->aux.order = p->d.order;
    p->aux.ld = desc->aux_ld > 0 ? (uint64_t)desc->aux_ld : line;
    p->aux.batch_stride = desc->aux_stride > 0 ? (uint64_t)desc->aux_stride : p->aux.ld * lines;
    if (p->aux.batch_stride < p->m * p->n)
        return FAIL(GEMMD_INVALID,
                    "aux has ld %" PRIu64 " and batch stride %" PRIu64
                    ", which do not cover D's %" PRIu64 " x %" PRIu64,
                    p->aux.ld, p->aux.batch_stride, p->m, p->n);
    request_set_operand(request, GEMMD_ROLE_AUX, desc->aux);
    request_set_optional_operand(request, GEMMD_ROLE_SCALE_AUX, desc->scale_aux);
    return GEMMD_OK;
}

static gemmd_status add_bias(const struct product *product, gemmd_role role,
                             struct request *request)
{
    const struct matmul_desc *desc = product->desc;
    gemmd_layout *layout = problem_layout(&request->problem, role);

    TRY(require(product, desc->bias, "the epilogue's bias pointer"));
    if (desc->bias_stride < 0)
        return FAIL(GEMMD_INVALID, "the bias's batch stride must not be negative");
    if (is_empty(product->d.layout) && !desc->bias)
        return GEMMD_OK;
    layout->batch_stride = (uint64_t)desc->bias_stride;
    request_set_operand(request, role, desc->bias);
    TRY(translate_optional_type("the bias", desc->bias_type, &layout->type));
    /* The daemon's default for int8 is i32, but hipBLASLt's is that only under COMPUTE_32I. */
    if (!layout->type && request->problem.a.type == GEMMD_I8 &&
        request->problem.d.type == GEMMD_F32 && desc->compute_type != HIPBLAS_COMPUTE_32I)
        layout->type = GEMMD_F32;
    return GEMMD_OK;
}

static gemmd_status add_epilogue(const struct product *product, struct request *request)
{
    const struct matmul_desc *desc = product->desc;
    const struct epilogue *epilogue = epilogue_of(desc->epilogue);

    if (!epilogue || (epilogue->activation && is_complex(&request->problem)))
        return FAIL(GEMMD_UNSUPPORTED, "epilogue %d is not supported here", desc->epilogue);
    request->problem.activation = epilogue->activation;
    request->problem.activation_mode = epilogue->mode;
    /* hipBLASLt applies the least last, so that wins if they cross. */
    if (epilogue->activation == GEMMD_ACT_CLAMP) {
        request_set_scalar(request, GEMMD_SCALAR_CLAMP_MIN, desc->clamp_min);
        request_set_scalar(request, GEMMD_SCALAR_CLAMP_MAX,
                           desc->clamp_max < desc->clamp_min ? desc->clamp_min : desc->clamp_max);
    }
    if (epilogue->bias_role)
        TRY(add_bias(product, epilogue->bias_role, request));
    return epilogue->has_aux ? add_aux(product, request) : GEMMD_OK;
}

/* Block scales lie as their matrix does, but packed, and with one for every 32 along k. gemmd calls
 * that row order if k is contiguous, for A and B alike. Only the shuffled mode of
 * hipBLASLt's has padding, though some of its releases pad this one too. */
static gemmd_status lay_block_scales(gemmd_problem *p, bool is_a)
{
    const gemmd_layout *matrix = is_a ? &p->a : &p->b;
    gemmd_layout *scales = is_a ? &p->scale_a : &p->scale_b;
    bool k_is_along_columns = is_a ? p->trans_a != GEMMD_NO_TRANS : p->trans_b == GEMMD_NO_TRANS;

    /* Nothing says whether the matrices of a batch that share A or B also share its scales. */
    if (p->batch > 1 && p->k && !matrix->batch_stride)
        return FAIL(GEMMD_UNSUPPORTED, "with block scales, %s's batch stride must not be 0",
                    is_a ? "A" : "B");
    scales->order = (matrix->order != GEMMD_ROW_MAJOR) == k_is_along_columns ? 0 : GEMMD_COL_MAJOR;
    if (p->batch > 1)
        scales->batch_stride =
            (is_a ? p->m : p->n) * dimension_size(p, is_a ? DIM_A_BLOCKS : DIM_B_BLOCKS);
    return GEMMD_OK;
}

struct scales {
    const void *pointer;
    int32_t mode;
};

static struct scales scales_of(const void *rocm6_vector, const void *pointer, int32_t mode)
{
    return rocm6_vector ? (struct scales){rocm6_vector, HIPBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F}
                        : (struct scales){pointer, mode};
}

static gemmd_status add_input_scales(const struct product *product, struct scales scales, bool is_a,
                                     struct request *request)
{
    gemmd_problem *p = &request->problem;
    gemmd_scale_mode *mode = is_a ? &p->scale_a_mode : &p->scale_b_mode;

    if (!scales.pointer && !(product->is_for_heuristic && scales.mode))
        return GEMMD_OK;
    TRY(translate_scale_mode(is_a ? "A" : "B", scales.mode, mode));
    request_set_operand(request, is_a ? GEMMD_ROLE_SCALE_A : GEMMD_ROLE_SCALE_B, scales.pointer);
    if (*mode != GEMMD_SCALE_BLOCK_32)
        return GEMMD_OK;
    /* The default would be another type for integer weights. */
    (is_a ? &p->scale_a : &p->scale_b)->type = GEMMD_UE8M0;
    return lay_block_scales(p, is_a);
}

static gemmd_status add_scales(const struct product *product, struct request *request)
{
    const struct matmul_desc *desc = product->desc;
    struct scales a = scales_of(desc->scale_vector_a, desc->scale_a, desc->scale_a_mode);
    struct scales b = scales_of(desc->scale_vector_b, desc->scale_b, desc->scale_b_mode);

    TRY(int4_mode_of(a.mode) ? int4_add_scales(product, request)
                             : add_input_scales(product, a, true, request));
    TRY(add_input_scales(product, b, false, request));
    if (a.pointer && b.pointer && a.mode != b.mode && !int4_mode_of(a.mode))
        return FAIL(GEMMD_INVALID, "A has scale mode %d and B %d, but they must be the same",
                    a.mode, b.mode);
    if (request_has(request, GEMMD_ROLE_C))
        request_set_optional_operand(request, GEMMD_ROLE_SCALE_C, desc->scale_c);
    request_set_optional_operand(request, GEMMD_ROLE_SCALE_D, desc->scale_d);
    request_set_optional_operand(request, GEMMD_ROLE_AMAX_D, desc->amax_d);
    return GEMMD_OK;
}

static gemmd_status check_pointer_arrays(const struct product *product, const gemmd_problem *p)
{
    if (product->desc->epilogue != HIPBLASLT_EPILOGUE_DEFAULT || p->scale_a_mode || p->scale_b_mode)
        return FAIL(GEMMD_INVALID,
                    "a batch of pointer arrays takes no epilogue, and only scalar scales");
    if (product->desc->amax_d)
        return FAIL(GEMMD_UNSUPPORTED, "a batch of pointer arrays has no amax");
    return GEMMD_OK;
}

bool has_half_scalars_on_device(const struct product *product)
{
    return product->desc->pointer_mode != HIPBLASLT_POINTER_MODE_HOST &&
           product_scalar_type(product) == GEMMD_F16;
}

gemmd_status product_translate(const struct product *product, struct request *request)
{
    request_start(request, GEMMD_OP_MATMUL);
    request->problem.m = product->d.layout->rows;
    TRY(add_pointers(product, request));
    TRY(add_types(product, &request->problem));
    TRY(add_batch(product, &request->problem));
    if (request->problem.m == 0)
        return GEMMD_OK;
    TRY(add_matrices(product, request));
    TRY(add_epilogue(product, request));
    TRY(add_scales(product, request));
    if (has_pointer_arrays(product))
        TRY(check_pointer_arrays(product, &request->problem));
    return request_check_problem(request);
}
