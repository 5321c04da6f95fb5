/* Types and layouts, worked out afresh from docs/operations.md and not by the daemon's code. */
#include "kernels/reference/numbers.h"
#include "kernels/reference/sample.h"
#include "proto/base/util.h"

static gemmd_type own_type(const gemmd_problem *problem, gemmd_role role)
{
    return problem_layout(problem, role)->type ? problem_layout(problem, role)->type
                                               : problem->type;
}

static bool is_fp8(gemmd_type type)
{
    return type >= GEMMD_E4M3 && type <= GEMMD_E5M2_FNUZ;
}

static gemmd_type default_bias_type(const gemmd_problem *problem)
{
    gemmd_type a = own_type(problem, GEMMD_ROLE_A), d = own_type(problem, GEMMD_ROLE_D);

    if (a == GEMMD_I8 || problem->compute_a == GEMMD_TF32)
        return a == GEMMD_I8 ? GEMMD_I32 : GEMMD_F32;
    if (is_fp8(a) && is_fp8(own_type(problem, GEMMD_ROLE_B)))
        return d == GEMMD_F32 || d == GEMMD_BF16 ? GEMMD_BF16 : GEMMD_F16;
    return d;
}

static gemmd_type default_scalar_type(const gemmd_problem *problem)
{
    gemmd_type a = problem->op == GEMMD_OP_MATMUL ? own_type(problem, GEMMD_ROLE_A) : GEMMD_F32;

    if (a == GEMMD_I8)
        return GEMMD_I32;
    return number_bits(a) >= 64 ? a : GEMMD_F32;
}

static gemmd_type default_type(const gemmd_problem *problem, gemmd_role role)
{
    switch (role) {
    case GEMMD_ROLE_A:
    case GEMMD_ROLE_B:
    case GEMMD_ROLE_D:
    case GEMMD_ROLE_X:
    case GEMMD_ROLE_Y:
    case GEMMD_ROLE_GAMMA:
    case GEMMD_ROLE_MASK:
        return problem->op == GEMMD_OP_COPY ? GEMMD_BYTE : problem->type;
    case GEMMD_ROLE_C:
    case GEMMD_ROLE_AUX:
        return own_type(problem, GEMMD_ROLE_D);
    case GEMMD_ROLE_BIAS:
    case GEMMD_ROLE_BIAS_GRADIENT:
    case GEMMD_ROLE_SUM_A:
    case GEMMD_ROLE_SUM_B:
        return problem->op == GEMMD_OP_MATMUL ? default_bias_type(problem) : problem->type;
    case GEMMD_ROLE_ALPHA:
    case GEMMD_ROLE_ALPHA_VECTOR:
    case GEMMD_ROLE_BETA:
        return default_scalar_type(problem);
    case GEMMD_ROLE_MEAN:
    case GEMMD_ROLE_INVVAR:
        return own_type(problem, GEMMD_ROLE_X) == GEMMD_F64 ? GEMMD_F64 : GEMMD_F32;
    case GEMMD_ROLE_SCALE_A:
        return problem->scale_a_mode == GEMMD_SCALE_BLOCK_32 ? GEMMD_UE8M0 : GEMMD_F32;
    case GEMMD_ROLE_SCALE_B:
        return problem->scale_b_mode == GEMMD_SCALE_BLOCK_32 ? GEMMD_UE8M0 : GEMMD_F32;
    default:
        return GEMMD_F32;
    }
}

/* An operand as it is being laid out. `span` counts one matrix with all its padding. */
struct draft {
    const gemmd_layout *layout;
    gemmd_order order;
    struct image image;
    uint64_t span;
};

static void lay_matrix(struct draft *draft, uint64_t rows, uint64_t cols, bool transposed)
{
    struct image *image = &draft->image;
    gemmd_order order = draft->layout->order ? draft->layout->order : draft->order;
    bool by_rows = order == GEMMD_ROW_MAJOR;
    uint64_t stored_rows = transposed ? cols : rows, stored_cols = transposed ? rows : cols;

    if (order == GEMMD_COL16_4R8 || order == GEMMD_COL16_4R16) {
        image->swizzle_run = order == GEMMD_COL16_4R8 ? 8 : 16;
        stored_rows = round_up(stored_rows, 4 * image->swizzle_run);
        stored_cols = round_up(stored_cols, 16);
    }

    uint64_t line = by_rows ? stored_cols : stored_rows, given = draft->layout->ld;
    uint64_t ld = given == GEMMD_BROADCAST ? 0 : (given ? given : line);
    image->counts.row = rows;
    image->counts.col = cols;
    image->padded.row = transposed ? stored_cols : stored_rows;
    image->padded.col = transposed ? stored_rows : stored_cols;
    image->strides.row = by_rows != transposed ? ld : 1;
    image->strides.col = by_rows != transposed ? 1 : ld;
    draft->span = ld ? ld * (by_rows ? stored_rows : stored_cols) : line;
}

/* The other dimension's stride is 0, so a vector can be indexed like the matrix it goes with. */
static void lay_vector(struct draft *draft, bool per_row, uint64_t rows, uint64_t cols)
{
    struct image *image = &draft->image;

    image->counts.row = image->padded.row = per_row ? rows : 1;
    image->counts.col = image->padded.col = per_row ? 1 : cols;
    image->strides.row = per_row;
    image->strides.col = !per_row;
    draft->span = per_row ? rows : cols;
}

static void lay_scales(struct draft *draft, gemmd_scale_mode mode, uint64_t lines, uint64_t depth)
{
    draft->order = GEMMD_ROW_MAJOR;
    draft->span = 1;
    if (mode == GEMMD_SCALE_VECTOR)
        lay_vector(draft, true, lines, 1);
    else if (mode != GEMMD_SCALE_SCALAR)
        lay_matrix(draft, ceil_div(lines, mode == GEMMD_SCALE_BLOCK_128X128 ? 128 : 1),
                   ceil_div(depth, mode == GEMMD_SCALE_BLOCK_32 ? 32 : 128), false);
}

static void lay_single(struct draft *draft)
{
    draft->image.counts = draft->image.padded = (struct cell){1, 1, 1, 1};
}

static void lay_for_product(struct draft *draft, const gemmd_problem *p, gemmd_role role)
{
    bool per_row = p->bias_axis == GEMMD_PER_ROW, gated = p->activation_mode == GEMMD_GATED;
    bool is_transform = p->op == GEMMD_OP_TRANSFORM;
    uint64_t m = gated && per_row ? 2 * p->m : p->m, n = gated && !per_row ? 2 * p->n : p->n;

    if (role == GEMMD_ROLE_A)
        lay_matrix(draft, m, is_transform ? n : p->k, p->trans_a);
    else if (role == GEMMD_ROLE_B)
        lay_matrix(draft, is_transform ? m : p->k, n, p->trans_b);
    else if (role == GEMMD_ROLE_C || role == GEMMD_ROLE_AUX)
        lay_matrix(draft, m, n, false);
    else if (role == GEMMD_ROLE_D)
        lay_matrix(draft, p->m, p->n, false);
    else if (role == GEMMD_ROLE_BIAS || role == GEMMD_ROLE_ALPHA_VECTOR)
        lay_vector(draft, per_row, m, n);
    else if (role == GEMMD_ROLE_BIAS_GRADIENT)
        lay_vector(draft, per_row, p->m, p->n);
    else if (role == GEMMD_ROLE_SUM_A || role == GEMMD_ROLE_SUM_B)
        lay_vector(draft, role == GEMMD_ROLE_SUM_A, m, n);
    else if (role == GEMMD_ROLE_SCALE_A)
        lay_scales(draft, p->scale_a_mode, m, is_transform ? n : p->k);
    else if (role == GEMMD_ROLE_SCALE_B)
        lay_scales(draft, p->scale_b_mode, n, p->k);
    else
        lay_single(draft);
}

static void lay_for_rows(struct draft *draft, const gemmd_problem *p, gemmd_role role)
{
    bool is_statistic = role == GEMMD_ROLE_MEAN || role == GEMMD_ROLE_INVVAR;

    if (role == GEMMD_ROLE_BIAS || role == GEMMD_ROLE_GAMMA || is_statistic ||
        p->op == GEMMD_OP_COPY)
        lay_vector(draft, is_statistic, p->m, p->n);
    else if (role == GEMMD_ROLE_Y && p->op == GEMMD_OP_AMAX)
        lay_single(draft);
    else
        lay_matrix(draft, p->m, p->n, false);
}

static struct draft lay_out(const gemmd_problem *problem, gemmd_role role)
{
    const gemmd_layout *layout = problem_layout(problem, role);
    bool is_product = problem->op == GEMMD_OP_MATMUL || problem->op == GEMMD_OP_TRANSFORM;
    struct cell counts = {1, 1, max_u64(problem->batch, 1), max_u64(problem->outer_batch, 1)};
    struct draft draft = {layout,
                          problem->order ? problem->order
                                         : (is_product ? GEMMD_COL_MAJOR : GEMMD_ROW_MAJOR),
                          {.type = layout->type ? layout->type : default_type(problem, role),
                           .counts = counts,
                           .padded = counts,
                           .strides = {0, 0, layout->batch_stride, layout->outer_stride}}};

    (is_product ? lay_for_product : lay_for_rows)(&draft, problem, role);
    return draft;
}

struct image image_of(const gemmd_problem *problem, gemmd_role role)
{
    return lay_out(problem, role).image;
}

uint64_t packed_batch_stride(const gemmd_problem *problem, gemmd_role role)
{
    return lay_out(problem, role).span;
}
