#include "tests/support/draw.h"

#include "kernels/reference/numbers.h"
#include "proto/words.h"
#include "tests/support/service.h"

#define COMMON GEMMD_F32, GEMMD_F16, GEMMD_BF16
#define FP8 GEMMD_E4M3, GEMMD_E5M2, GEMMD_E4M3_FNUZ, GEMMD_E5M2_FNUZ
#define PACKED GEMMD_E2M3, GEMMD_E3M2, GEMMD_E2M1

#define ONE_OF(...)      \
    ((const uint32_t[]){ \
        __VA_ARGS__}[below(random, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))])
#define ONE_IN(count) (below(random, count) == 0)

#define PRODUCT_MATRICES (ROLE(A) | ROLE(B) | ROLE(C) | ROLE(D) | ROLE(AUX))
#define SINGLES \
    (ROLE(SCALE_C) | ROLE(SCALE_D) | ROLE(SCALE_AUX) | ROLE(ALPHA) | ROLE(BETA) | ROLE(AMAX_D))
#define ALONG_AXIS (ROLE(BIAS) | ROLE(ALPHA_VECTOR) | ROLE(BIAS_GRADIENT))
#define BATCH_INPUTS                                                                           \
    (ROLE(A) | ROLE(B) | ROLE(C) | ROLE(BIAS) | ROLE(SCALE_A) | ROLE(SCALE_B) | ROLE(MASK) |   \
     ROLE(ZERO_A) | ROLE(ZERO_B) | ROLE(GAMMA) | ROLE(COSINES) | ROLE(SINES) | ROLE(INDICES) | \
     ROLE(SEEDS))

static uint64_t draw_size(uint64_t *random)
{
    return ONE_IN(40) ? 0 : ONE_OF(8, 16, 32, 64, 128) - 7 + below(random, 15);
}

static struct recipe draw_outline(uint64_t *random, gemmd_op op, gemmd_type type)
{
    struct recipe recipe =
        recipe_of(rows_of(op, type, 0, 0), ONE_IN(2) ? FILL_UNIFORM : FILL_INTEGERS);

    recipe.problem.m = draw_size(random);
    recipe.problem.n = draw_size(random);
    recipe.problem.batch = 1 + ONE_IN(3);
    recipe.problem.outer_batch = 1 + ONE_IN(3);
    return recipe;
}

/* For an operand that has no ld yet. */
static uint64_t line_length(const gemmd_problem *problem, gemmd_role role)
{
    struct image image = image_of(problem, role);

    if (image.counts.row <= 1 || image.counts.col <= 1)
        return max_u64(image.counts.row, image.counts.col);
    return max_u64(image.strides.row, image.strides.col);
}

static void draw_matrix(struct recipe *recipe, gemmd_role role, uint64_t grain, uint64_t *random)
{
    gemmd_layout *layout = problem_layout(&recipe->problem, role);

    if (layout->order)
        return;
    layout->order = (gemmd_order)below(random, 3);
    if (grain > 1 || ONE_IN(2))
        layout->ld = round_up(line_length(&recipe->problem, role) + below(random, 9), grain);
    if ((role == GEMMD_ROLE_C || role == GEMMD_ROLE_MASK) && ONE_IN(5))
        layout->ld = GEMMD_BROADCAST;
}

/* Distances of the `aligned` operands are multiples of 16 bytes. */
static void draw_layouts(struct recipe *recipe, uint64_t matrices, uint64_t singles,
                         uint64_t aligned, uint64_t *random)
{
    gemmd_problem *p = &recipe->problem;

    FOR_EACH_ROLE(role) {
        gemmd_layout *layout = problem_layout(p, role);
        uint64_t grain = aligned & ROLE_BIT(role) ? 16 : 1;
        bool may_share = BATCH_INPUTS & ROLE_BIT(role);

        if (!((required_roles(p) | recipe->optional_roles) & ROLE_BIT(role))) {
            *layout = (gemmd_layout){0};
            continue;
        }
        recipe->misplace[role] = (unsigned)(grain * below(random, 4));
        if (singles & ROLE_BIT(role))
            continue;
        if (matrices & ROLE_BIT(role))
            draw_matrix(recipe, role, grain, random);
        layout->batch_stride = round_up(packed_batch_stride(p, role) + below(random, 9), grain);
        layout->outer_stride = layout->batch_stride * p->batch + grain * below(random, 3);
        *(ONE_IN(2) ? &layout->batch_stride : &layout->outer_stride) *= !(may_share && ONE_IN(3));
    }
}

static uint64_t some_of(uint64_t roles, uint64_t *random)
{
    uint64_t half = random_next(random);

    return roles & half & (ONE_IN(2) ? random_next(random) : UINT64_MAX);
}

static void draw_scalars(struct recipe *recipe, bool has_beta, uint64_t *random)
{
    recipe->alpha = ONE_IN(3) ? 1 : (double)below(random, 9) / 2 - 1.5;
    recipe->beta = has_beta ? (double)below(random, 5) - 2 : 0;
}

static struct recipe draw_product(uint64_t *random, gemmd_type type, uint64_t roles)
{
    struct recipe recipe = draw_outline(random, GEMMD_OP_MATMUL, type);
    gemmd_problem *p = &recipe.problem;

    p->k = draw_size(random);
    p->trans_a = (uint32_t)below(random, 3);
    p->trans_b = (uint32_t)below(random, 3);
    roles = some_of(roles, random);
    if (!(roles & ROLE(C)))
        roles &= ~(ROLE(BETA) | ROLE(SCALE_C));
    if (!(roles & ROLE(AUX)))
        roles &= ~ROLE(SCALE_AUX);
    recipe.optional_roles = roles;
    p->bias_axis = (roles & ALONG_AXIS) && ONE_IN(2);
    draw_scalars(&recipe, roles & ROLE(C), random);
    return recipe;
}

#define COMPLEX_ROLES (ROLE(C) | ROLE(ALPHA) | ROLE(BETA))
#define PLAIN_ROLES                                                                    \
    (COMPLEX_ROLES | ROLE(BIAS) | ROLE(ALPHA_VECTOR) | ROLE(SCALE_A) | ROLE(SCALE_B) | \
     ROLE(SCALE_C) | ROLE(SCALE_D))
#define ALL_ROLES                                                                     \
    (PLAIN_ROLES | ROLE(AUX) | ROLE(SCALE_AUX) | ROLE(AMAX_D) | ROLE(BIAS_GRADIENT) | \
     ROLE(SUM_A) | ROLE(SUM_B))

struct recipe draw_plain_matmul(uint64_t *random)
{
    struct recipe recipe = draw_product(random, ONE_OF(COMMON), PLAIN_ROLES);
    gemmd_problem *p = &recipe.problem;
    uint64_t aligned = (ONE_IN(3) ? 0 : ROLE(A) | ROLE(B)) | some_of(UINT64_MAX, random);

    p->activation = (uint32_t)below(random, GEMMD_ACT_CLAMP + 1);
    p->b.type = ONE_IN(5) ? ONE_OF(COMMON) : 0;
    p->c.type = ONE_OF(0, COMMON);
    p->d.type = ONE_OF(0, COMMON);
    p->bias.type = ONE_OF(0, COMMON);
    p->scale_a_mode = (recipe.optional_roles & ROLE(SCALE_A)) && ONE_IN(2);
    p->scale_b_mode = (recipe.optional_roles & ROLE(SCALE_B)) && ONE_IN(2);
    draw_layouts(&recipe, PRODUCT_MATRICES, SINGLES, aligned, random);
    return recipe;
}

static void maybe_swizzle(gemmd_problem *p, gemmd_role role, uint64_t *random)
{
    unsigned bits = number_bits(image_of(p, role).type);

    if ((bits == 8 || bits == 16) && ONE_IN(4))
        problem_layout(p, role)->order = bits == 8 ? GEMMD_COL16_4R16 : GEMMD_COL16_4R8;
}

/* Returns the scale's role if it is now a matrix. */
static uint64_t draw_scale_mode(struct recipe *recipe, gemmd_role scale, gemmd_scale_mode *mode,
                                uint64_t *random)
{
    if (recipe->optional_roles & ROLE_BIT(scale))
        *mode = (uint32_t)below(random, GEMMD_SCALE_BLOCK_128X128 + 1);
    if (*mode <= GEMMD_SCALE_VECTOR)
        return 0;
    problem_layout(&recipe->problem, scale)->type = ONE_OF(0, 0, GEMMD_F32, GEMMD_UE8M0);
    return ROLE_BIT(scale);
}

static void draw_float_types(gemmd_problem *p, uint64_t *random)
{
    p->a.type = ONE_OF(COMMON, FP8, PACKED);
    p->b.type = ONE_OF(COMMON, FP8, PACKED);
    p->d.type = ONE_OF(COMMON, COMMON, FP8);
    p->c.type = ONE_OF(0, 0, COMMON, FP8);
    p->aux.type = ONE_OF(0, 0, COMMON, FP8);
    p->bias.type = p->sum_a.type = ONE_OF(0, 0, COMMON);
    p->bias_gradient.type = p->sum_b.type = ONE_OF(0, COMMON);
    p->compute_a = ONE_IN(4) ? ONE_OF(GEMMD_TF32, GEMMD_F16, GEMMD_BF16, FP8) : 0;
    p->compute_b = ONE_IN(4) ? ONE_OF(GEMMD_TF32, GEMMD_F16, GEMMD_BF16, FP8) : 0;
}

/* Makes one input integer weights. Returns the roles of the scales and zero points that are now
 * matrices. */
static uint64_t draw_integer_weights(struct recipe *recipe, bool in_a, uint64_t *random)
{
    gemmd_problem *p = &recipe->problem;
    gemmd_role scale = in_a ? GEMMD_ROLE_SCALE_A : GEMMD_ROLE_SCALE_B;
    uint64_t zero = in_a ? ROLE(ZERO_A) : ROLE(ZERO_B);
    gemmd_scale_mode mode =
        ONE_IN(6) ? ONE_OF(GEMMD_SCALE_SCALAR, GEMMD_SCALE_VECTOR)
                  : ONE_OF(GEMMD_SCALE_BLOCK_32, GEMMD_SCALE_BLOCK_64, GEMMD_SCALE_BLOCK_128);

    (in_a ? &p->a : &p->b)->type = ONE_OF(GEMMD_I4, GEMMD_I4_BIASED, GEMMD_I8);
    *(in_a ? &p->scale_a_mode : &p->scale_b_mode) = mode;
    if (recipe->optional_roles & (in_a ? ROLE(SCALE_B) : ROLE(SCALE_A)))
        *(in_a ? &p->scale_b_mode : &p->scale_a_mode) = ONE_IN(2);
    if (mode <= GEMMD_SCALE_VECTOR)
        return 0;
    problem_layout(p, scale)->type = ONE_OF(0, 0, 0, COMMON);
    recipe->optional_roles |= ONE_IN(2) ? zero : 0;
    return ROLE_BIT(scale) | zero;
}

static void draw_activation(struct recipe *recipe, uint64_t *random)
{
    gemmd_problem *p = &recipe->problem;

    p->activation = (uint32_t)below(random, GEMMD_ACT_CLAMP + 1);
    p->activation_mode = p->activation ? ONE_OF(GEMMD_FORWARD, GEMMD_GRADIENT, GEMMD_GATED) : 0;
    if (p->activation_mode == GEMMD_GRADIENT)
        recipe->optional_roles &= ~ROLE(BIAS);
    p->bias_axis =
        ((recipe->optional_roles & ALONG_AXIS) || p->activation_mode == GEMMD_GATED) && ONE_IN(2);
}

static void enlarge(gemmd_problem *p, uint64_t *random)
{
    p->k = 1 + p->k / 2;
    if (ONE_IN(4)) {
        p->batch = 2 + below(random, 20);
        return;
    }
    p->m += 128 * below(random, 5);
    p->n = 128 * below(random, 5) + (ONE_IN(4) ? 1 : p->n);
}

static struct recipe draw_any_matmul(uint64_t *random, gemmd_type family, bool is_larger)
{
    bool is_complex = number_component_type(family) != family;
    gemmd_type type = family == GEMMD_I4 ? ONE_OF(GEMMD_F16, GEMMD_BF16) : family;
    struct recipe recipe = draw_product(random, type, is_complex ? COMPLEX_ROLES : ALL_ROLES);
    gemmd_problem *p = &recipe.problem;
    uint64_t matrices = PRODUCT_MATRICES;

    if (is_larger)
        enlarge(p, random);
    if (is_complex) {
        p->k /= 2; /* the judge's loops for these are slow */
        recipe.alpha_imag = (double)below(random, 3) - 1;
        recipe.beta_imag = recipe.optional_roles & ROLE(C) ? (double)below(random, 3) - 1 : 0;
    } else {
        draw_activation(&recipe, random);
    }
    if (family == GEMMD_F32)
        draw_float_types(p, random);
    if (family == GEMMD_I8)
        p->d.type = ONE_OF(GEMMD_I8, GEMMD_I32, GEMMD_I32, GEMMD_F32);
    if (family == GEMMD_I4) {
        p->k *= ONE_OF(1, 1, 3);
        p->d.type = ONE_OF(0, COMMON, GEMMD_E4M3);
        p->bias.type = p->bias_gradient.type = p->sum_a.type = p->sum_b.type = ONE_OF(COMMON);
        matrices |= draw_integer_weights(&recipe, ONE_IN(2), random);
    } else {
        matrices |= draw_scale_mode(&recipe, GEMMD_ROLE_SCALE_A, &p->scale_a_mode, random);
        matrices |= draw_scale_mode(&recipe, GEMMD_ROLE_SCALE_B, &p->scale_b_mode, random);
    }
    maybe_swizzle(p, GEMMD_ROLE_A, random);
    maybe_swizzle(p, GEMMD_ROLE_B, random);
    draw_layouts(&recipe, matrices, SINGLES, 0, random);
    return recipe;
}

static uint64_t draw_up_to(uint64_t most, uint64_t *random)
{
    uint64_t size = most / 2 + 1 + below(random, most - most / 2);

    return ONE_IN(2) ? size : round_up(size, 16);
}

static void draw_result_types(gemmd_problem *p, uint64_t *random)
{
    if (p->type == GEMMD_F64)
        return;
    if (p->type == GEMMD_I8) {
        p->d.type = ONE_OF(GEMMD_I8, GEMMD_I32, GEMMD_I32, GEMMD_F32);
        return;
    }
    p->d.type = ONE_OF(COMMON, COMMON, GEMMD_E4M3, GEMMD_E5M2);
    p->c.type = ONE_OF(0, 0, COMMON);
    p->aux.type = ONE_OF(0, 0, COMMON, GEMMD_E4M3);
    p->bias.type = ONE_OF(0, COMMON);
}

struct recipe draw_matmul_like(uint64_t *random, const gemmd_problem *model)
{
    uint64_t roles =
        ONE_OF(0, 1, 1) * (ONE_IN(4) ? ALL_ROLES : PLAIN_ROLES | ROLE(AUX) | ROLE(AMAX_D));
    struct recipe recipe = draw_product(random, model->type, roles);
    gemmd_problem *p = &recipe.problem;
    uint64_t matrices = PRODUCT_MATRICES;

    p->m = draw_up_to(model->m, random);
    p->n = draw_up_to(model->n, random);
    p->k = draw_up_to(model->k, random);
    p->batch = model->batch ? model->batch : 1;
    p->outer_batch = model->outer_batch ? model->outer_batch : 1;
    p->b.type = model->b.type;
    p->compute_a = model->compute_a;
    p->compute_b = model->compute_b;
    recipe.fill = FILL_INTEGERS;
    recipe.alpha = roles && recipe.alpha != 0 ? recipe.alpha : 1;
    if (roles && ONE_IN(2))
        draw_activation(&recipe, random);
    draw_result_types(p, random);
    matrices |= draw_scale_mode(&recipe, GEMMD_ROLE_SCALE_A, &p->scale_a_mode, random);
    matrices |= draw_scale_mode(&recipe, GEMMD_ROLE_SCALE_B, &p->scale_b_mode, random);
    draw_layouts(&recipe, matrices, SINGLES, ONE_IN(4) ? 0 : UINT64_MAX, random);
    return recipe;
}

struct recipe draw_weights_by_tokens(uint64_t *random, uint64_t lines, uint64_t tokens, uint64_t k)
{
    struct recipe recipe =
        draw_product(random, ONE_OF(GEMMD_F16, GEMMD_BF16), ONE_IN(2) ? PLAIN_ROLES : 0);
    gemmd_problem *p = &recipe.problem;
    bool in_a = ONE_IN(2);
    uint64_t scales = draw_integer_weights(&recipe, in_a, random);

    *(in_a ? &p->m : &p->n) = draw_up_to(lines, random);
    *(in_a ? &p->n : &p->m) = 1 + below(random, tokens);
    p->k = round_up(draw_up_to(k, random), ONE_OF(1, 32, 128, 128));
    p->batch = 1 + ONE_IN(6);
    p->outer_batch = 1;
    p->trans_a = GEMMD_TRANS;
    p->trans_b = GEMMD_NO_TRANS;
    p->a.order = p->b.order = GEMMD_COL_MAJOR;
    p->a.ld = p->b.ld = round_up(p->k, 32) + 32 * below(random, 2);
    p->d.type = ONE_OF(0, 0, GEMMD_F32);
    recipe.alpha = recipe.alpha != 0 ? recipe.alpha : 1;
    if (ONE_IN(3))
        draw_activation(&recipe, random);
    draw_layouts(&recipe, PRODUCT_MATRICES | (ONE_IN(3) ? scales : 0), SINGLES,
                 ONE_IN(3) ? ROLE(A) | ROLE(B) : UINT64_MAX, random);
    /* For i4, 16 bytes are 32 elements. */
    (in_a ? &p->a : &p->b)->batch_stride = round_up((in_a ? &p->a : &p->b)->batch_stride, 32);
    return recipe;
}

struct recipe draw_small_matrices(uint64_t *random, uint64_t batch)
{
    struct recipe recipe = draw_product(random, ONE_OF(GEMMD_F16, GEMMD_BF16), 0);
    gemmd_problem *p = &recipe.problem;
    bool is_by_rows = ONE_IN(2);

    *(is_by_rows ? &p->m : &p->n) = 1 + below(random, ONE_OF(8, 40, 100, 256));
    *(is_by_rows ? &p->n : &p->m) = 8 + 8 * below(random, ONE_OF(4, 16, 40));
    p->k = 1 + below(random, ONE_OF(20, 130, 512));
    p->batch = 16 + below(random, batch - 15);
    p->outer_batch = 1 + ONE_IN(3);
    p->d.order = is_by_rows ? GEMMD_ROW_MAJOR : GEMMD_COL_MAJOR;
    recipe.alpha = recipe.alpha != 0 ? recipe.alpha : 1;
    draw_layouts(&recipe, ROLE(A) | ROLE(B), 0, UINT64_MAX, random);
    return recipe;
}

struct recipe draw_matmul(uint64_t *random, gemmd_type family)
{
    return draw_any_matmul(random, family, false);
}

struct recipe draw_larger_matmul(uint64_t *random, gemmd_type family)
{
    return draw_any_matmul(random, family, true);
}

static struct recipe draw_any_transform(uint64_t *random, bool is_larger)
{
    struct recipe recipe = draw_outline(random, GEMMD_OP_TRANSFORM, 0);
    gemmd_problem *p = &recipe.problem;

    if (is_larger)
        *(ONE_IN(2) ? &p->m : &p->n) += 256 * (1 + below(random, 2));
    recipe.optional_roles = some_of(ROLE(B) | ROLE(ALPHA) | ROLE(BETA) | ROLE(SCALE_A), random);
    if (!(recipe.optional_roles & ROLE(B)))
        recipe.optional_roles &= ~ROLE(BETA);
    draw_scalars(&recipe, recipe.optional_roles & ROLE(B), random);
    p->trans_a = ONE_IN(2);
    p->trans_b = (recipe.optional_roles & ROLE(B)) && ONE_IN(2);
    for (gemmd_role role = GEMMD_ROLE_A; role <= GEMMD_ROLE_D; role++) {
        problem_layout(p, role)->type =
            ONE_OF(COMMON, FP8, PACKED, GEMMD_F64, GEMMD_I4, GEMMD_I4_BIASED, GEMMD_I8, GEMMD_I32);
        maybe_swizzle(p, role, random);
    }

    bool is_packed = number_bits(p->d.type) < 8;
    if (is_packed) {
        p->m = round_up(p->m, 4);
        p->n = round_up(p->n, 4);
    }
    draw_layouts(&recipe,
                 PRODUCT_MATRICES |
                     draw_scale_mode(&recipe, GEMMD_ROLE_SCALE_A, &p->scale_a_mode, random),
                 SINGLES, is_packed ? ROLE(D) : 0, random);
    return recipe;
}

struct recipe draw_transform(uint64_t *random)
{
    return draw_any_transform(random, false);
}

struct recipe draw_larger_transform(uint64_t *random)
{
    return draw_any_transform(random, true);
}

struct recipe draw_rows(uint64_t *random)
{
    static const uint64_t optional[] = {
        [GEMMD_OP_SOFTMAX] = ROLE(MASK),
        [GEMMD_OP_LAYERNORM] = ROLE(GAMMA) | ROLE(BIAS) | ROLE(MEAN) | ROLE(INVVAR),
        [GEMMD_OP_RMSNORM] = ROLE(GAMMA) | ROLE(BIAS) | ROLE(INVVAR)};
    gemmd_op op = ONE_OF(GEMMD_OP_SOFTMAX, GEMMD_OP_SOFTMAX, GEMMD_OP_LAYERNORM, GEMMD_OP_RMSNORM,
                         GEMMD_OP_AMAX);
    struct recipe recipe =
        draw_outline(random, op, ONE_OF(COMMON, COMMON, FP8, GEMMD_F64, GEMMD_F64));
    gemmd_problem *p = &recipe.problem;

    p->n *= ONE_OF(1, 1, 9);
    p->y.type = p->type == GEMMD_F64 && ONE_IN(2) ? 0 : ONE_OF(0, COMMON, FP8);
    p->mask.type = p->gamma.type = p->invvar.type = ONE_OF(0, COMMON);
    recipe.optional_roles = some_of(optional[op], random);
    if (op == GEMMD_OP_SOFTMAX) {
        draw_scalars(&recipe, false, random);
        p->masking = ONE_IN(2);
    }
    draw_layouts(&recipe, ROLE(X) | ROLE(Y) | ROLE(MASK), op == GEMMD_OP_AMAX ? ROLE(Y) : 0, 0,
                 random);
    return recipe;
}

#define WHOLE_BYTES COMMON, COMMON, FP8, GEMMD_F64, GEMMD_I8, GEMMD_I32, GEMMD_I64

/* Most calls have one type throughout, and rows that are aligned, as fast kernels need. */
static struct recipe draw_heads(uint64_t *random, gemmd_op op)
{
    struct recipe recipe = draw_outline(random, op, ONE_OF(COMMON, COMMON, COMMON, GEMMD_F64));
    gemmd_problem *p = &recipe.problem;

    p->m = ONE_IN(2) ? 1 + below(random, 3) : p->m % 80;
    p->n *= ONE_OF(1, 1, 3);
    p->k = ONE_IN(2) ? ONE_OF(32, 64, 64, 128) : 2 * (1 + below(random, ONE_OF(8, 40, 128)));
    p->heads_per_kv = ONE_OF(0, 1, 2, 3);
    p->batch *= max_u64(p->heads_per_kv, 1);
    p->lengths.type = ONE_OF(0, GEMMD_I64);
    if (ONE_IN(4)) {
        p->keys.type = ONE_OF(COMMON, FP8);
        p->values.type = ONE_OF(COMMON, FP8);
        p->y.type = ONE_OF(COMMON);
    }
    recipe.fill = FILL_NORMAL;
    recipe.optional_roles = ONE_IN(3) ? 0 : ROLE(LENGTHS);
    recipe.has_bad_indices = ONE_IN(3);
    return recipe;
}

static void draw_head_layouts(struct recipe *recipe, uint64_t *random)
{
    gemmd_problem *p = &recipe->problem;
    bool is_plain = ONE_IN(2);

    draw_layouts(recipe, is_plain ? 0 : ~ROLE(LENGTHS), 0, is_plain ? ~ROLE(LENGTHS) : 0, random);
    p->lengths.batch_stride = p->cosines.batch_stride = p->sines.batch_stride = 0;
}

struct recipe draw_attention(uint64_t *random)
{
    struct recipe recipe = draw_heads(random, GEMMD_OP_ATTENTION);
    gemmd_problem *p = &recipe.problem;

    p->k -= ONE_IN(8);
    p->masking = ONE_IN(2);
    p->window = ONE_IN(3) ? 1 + below(random, 100) : 0;
    p->mask.type = ONE_OF(0, GEMMD_F32);
    recipe.optional_roles |= ONE_IN(3) ? ROLE(MASK) : 0;
    draw_scalars(&recipe, false, random);
    draw_head_layouts(&recipe, random);
    return recipe;
}

struct recipe draw_rope(uint64_t *random)
{
    struct recipe recipe = draw_heads(random, GEMMD_OP_ROPE);
    gemmd_problem *p = &recipe.problem;

    p->pairing = ONE_IN(2);
    p->rotated = ONE_IN(3) ? 2 * below(random, p->k / 2 + 1) : 0;
    p->k += p->rotated && ONE_IN(2);
    p->cosines.type = ONE_OF(0, 0, COMMON);
    recipe.optional_roles |= ONE_IN(4) ? 0 : ROLE(A) | ROLE(KEYS);
    recipe.optional_roles |= ONE_IN(4) ? 0 : ROLE(B) | ROLE(VALUES);
    if (!(recipe.optional_roles & (ROLE(A) | ROLE(B))))
        p->heads_per_kv = 0;
    draw_head_layouts(&recipe, random);
    recipe.in_place = ONE_IN(3);
    if (recipe.in_place)
        p->y = p->x;
    return recipe;
}

struct recipe draw_gather(uint64_t *random)
{
    struct recipe recipe = draw_outline(random, GEMMD_OP_GATHER, ONE_OF(WHOLE_BYTES));
    gemmd_problem *p = &recipe.problem;
    bool is_plain = ONE_IN(2);

    p->k = draw_size(random);
    p->n = round_up(p->n, is_plain ? ONE_OF(2, 16) : 1);
    p->y.type = ONE_IN(3) ? ONE_OF(WHOLE_BYTES) : 0;
    p->indices.type = ONE_OF(0, GEMMD_I64);
    recipe.has_bad_indices = ONE_IN(2);
    draw_layouts(&recipe, is_plain ? 0 : ROLE(X) | ROLE(Y), 0, is_plain ? UINT64_MAX : 0, random);
    return recipe;
}

struct recipe draw_argmax(uint64_t *random)
{
    struct recipe recipe =
        draw_outline(random, GEMMD_OP_ARGMAX, ONE_OF(COMMON, COMMON, FP8, GEMMD_F64));
    gemmd_problem *p = &recipe.problem;

    p->n += !p->n;
    if (ONE_IN(3)) {
        p->m = 1 + below(random, 2);
        p->n += below(random, 12000);
    }
    p->y.type = ONE_OF(0, GEMMD_I64);
    p->seeds.type = ONE_OF(0, GEMMD_I64);
    recipe.optional_roles = ONE_IN(2) ? ROLE(SEEDS) : 0;
    recipe.temperature = (double)below(random, 5) / 2;
    draw_layouts(&recipe, ROLE(X), 0, 0, random);
    return recipe;
}

static void draw_elementwise_inputs(struct recipe *recipe, uint64_t *random)
{
    gemmd_problem *p = &recipe->problem;

    for (gemmd_role role = GEMMD_ROLE_A; role <= GEMMD_ROLE_D; role++)
        problem_layout(p, role)->type = ONE_IN(4) ? ONE_OF(WHOLE_BYTES) : 0;
    if (ONE_IN(6))
        recipe->constant_a = (double)below(random, 13) / 2 - 3;
    else
        recipe->optional_roles |= ROLE(A);
    if (p->function >= GEMMD_FN_ADD && ONE_IN(3))
        recipe->constant_b = (double)below(random, 13) / 2 - 3;
    else if (p->function >= GEMMD_FN_ADD)
        recipe->optional_roles |= ROLE(B);
}

struct recipe draw_elementwise(uint64_t *random)
{
    struct recipe recipe = draw_outline(random, GEMMD_OP_ELEMENTWISE, ONE_OF(WHOLE_BYTES));
    gemmd_problem *p = &recipe.problem;
    bool is_plain = ONE_IN(2);

    p->type = is_plain && !ONE_IN(4) ? ONE_OF(COMMON) : p->type;
    p->m %= 20;
    p->n = round_up(p->n, is_plain ? 8 : 1);
    p->function = function_words.words[below(random, function_words.count)].number;
    p->activation = ONE_IN(6) ? ONE_OF(GEMMD_ACT_RELU, GEMMD_ACT_GELU, GEMMD_ACT_SWISH) : 0;
    recipe.fill = ONE_OF(FILL_NORMAL, FILL_INTEGERS, FILL_POSITIVE);
    draw_elementwise_inputs(&recipe, random);
    draw_layouts(&recipe, is_plain ? 0 : UINT64_MAX, 0, is_plain ? UINT64_MAX : 0, random);
    if ((recipe.optional_roles & ROLE(B)) && ONE_IN(3)) {
        p->b.ld = GEMMD_BROADCAST;
        p->b.order = ONE_OF(GEMMD_ROW_MAJOR, GEMMD_COL_MAJOR);
    }
    return recipe;
}
