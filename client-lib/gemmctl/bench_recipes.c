/* From what bench's flags say to whole problems. */
#include <math.h>
#include <stdlib.h>

#include "client-lib/gemmctl/bench.h"
#include "kernels/ops/bench_line.h"
#include "kernels/reference/numbers.h"

#define DEFAULT_SIZE 128
#define WRONG(...) REFUSE(why, GEMMD_INVALID, __VA_ARGS__)

static const gemmd_layout unset_layout = {.batch_stride = STRIDE_UNSET};

/* The last value stands for those that are missing. */
static uint64_t count_for(const struct counts *counts, size_t member, uint64_t otherwise)
{
    return counts->count ? counts->values[min_u64(member, counts->count - 1)] : otherwise;
}

static size_t count_members(const struct problem_flags *x)
{
    size_t count = max_u64(max_u64(x->m.count, x->n.count), max_u64(x->k.count, 1));

    for (size_t i = 0; i < MATRIX_COUNT; i++)
        count = max_u64(count, max_u64(x->lds[i].count, x->strides[i].count));
    return count;
}

static void take_sizes(const struct problem_flags *x, size_t member, gemmd_problem *p)
{
    gemmd_layout *layouts[MATRIX_COUNT] = {&p->a, &p->b, &p->c, &p->d, &p->aux};

    p->m = count_for(&x->m, member, DEFAULT_SIZE);
    p->n = count_for(&x->n, member, DEFAULT_SIZE);
    p->k = count_for(&x->k, member, p->op == GEMMD_OP_MATMUL ? DEFAULT_SIZE : 0);
    for (size_t i = 0; i < MATRIX_COUNT; i++) {
        layouts[i]->ld = count_for(&x->lds[i], member, 0);
        layouts[i]->batch_stride = count_for(&x->strides[i], member, STRIDE_UNSET);
    }
}

static bool is_norm(const gemmd_problem *p)
{
    return p->op == GEMMD_OP_LAYERNORM || p->op == GEMMD_OP_RMSNORM;
}

static bool has_aux(const struct problem_flags *x)
{
    return x->wanted[GEMMD_ROLE_AUX] || (x->gradient && x->recipe.problem.activation);
}

/* What the daemon cannot refuse, because it would never be told of it. */
static gemmd_status refuse_idle_flags(const struct problem_flags *x, struct reason *why)
{
    const struct recipe *r = &x->recipe;
    const gemmd_problem *p = &r->problem;
    gemmd_type scale_type = number_part_type(x->scale_type);

    if (p->activation != GEMMD_ACT_CLAMP && (r->clamp_min != 0 || r->clamp_max != INFINITY))
        return WRONG("--activation_arg1 and --activation_arg2 are for clamp");
    if (!has_aux(x) && (x->lds[MATRIX_AUX].count || x->strides[MATRIX_AUX].count))
        return WRONG("--lde and --stride_e need --use_e");
    if (!x->bias_vector && p->bias.batch_stride != STRIDE_UNSET && p->bias.batch_stride != 0)
        return WRONG("--bias_stride needs --bias_vector");
    if (x->bias_source != GEMMD_ROLE_BIAS_GRADIENT && !(x->bias_vector && x->gradient))
        return WRONG("--bias_source a and b need --bias_vector and --gradient");
    if (!is_norm(p) && (x->no_gamma || r->epsilon != 1e-5))
        return WRONG("--no_gamma and --epsilon are for layernorm and rmsnorm");
    if (scale_type && scale_type != GEMMD_F32 && scale_type != GEMMD_F64 && scale_type != GEMMD_I32)
        return WRONG("--scale_type must be f32, f64, i32 or complex");
    return GEMMD_OK;
}

/* A row operation takes A's flags for X and D's for Y. */
static void rename_for_rows(gemmd_problem *p)
{
    if (required_roles(p) & ROLE(D))
        return;
    p->x = p->a;
    p->y = p->d;
    p->a = p->d = unset_layout;
}

static gemmd_status apply_compute_type(gemmd_problem *problem, gemmd_type chosen, const char **name,
                                       struct reason *why)
{
    gemmd_type a = number_part_type(image_of(problem, GEMMD_ROLE_A).type);
    gemmd_type own = a == GEMMD_I8 ? GEMMD_I32 : (a == GEMMD_F64 ? GEMMD_F64 : GEMMD_F32);

    if (chosen == GEMMD_TF32 || chosen == GEMMD_F16 || chosen == GEMMD_BF16) {
        problem->compute_a = problem->compute_a ? problem->compute_a : chosen;
        problem->compute_b = problem->compute_b ? problem->compute_b : chosen;
    } else if (chosen && chosen != own) {
        return WRONG("--compute_type is %s but must be %s for this A",
                     word_name(&compute_type_words, chosen), word_name(&compute_type_words, own));
    }
    *name = word_name(&compute_type_words, chosen ? chosen : own);
    return GEMMD_OK;
}

static void want(struct recipe *recipe, gemmd_role role, bool is_wanted)
{
    recipe->optional_roles |= is_wanted ? ROLE_BIT(role) : 0;
}

/* hipBLASLt has one bias buffer for four purposes, and its log gives a type even with no bias. */
static void apply_bias(const struct problem_flags *x, struct recipe *recipe)
{
    gemmd_role role = x->gradient ? x->bias_source : GEMMD_ROLE_BIAS;
    gemmd_layout layout = recipe->problem.bias;

    recipe->problem.bias = unset_layout;
    if (x->bias_vector)
        *problem_layout(&recipe->problem, role) = layout;
    want(recipe, role, x->bias_vector);
}

static gemmd_status apply_modes(const struct problem_flags *x, gemmd_problem *p, struct reason *why)
{
    if (x->gradient && (x->gated || (!p->activation && !x->bias_vector)))
        return WRONG("--gradient needs an activation or a bias, and cannot be gated");
    p->activation_mode =
        x->gated ? GEMMD_GATED : (x->gradient && p->activation ? GEMMD_GRADIENT : GEMMD_FORWARD);
    p->masking = x->causal ? GEMMD_CAUSAL : GEMMD_NOT_CAUSAL;
    p->scale_a_mode = x->scale_a ? x->scale_a - 1 : 0;
    p->scale_b_mode = x->scale_b ? x->scale_b - 1 : 0;
    if (x->broadcast)
        (p->op == GEMMD_OP_SOFTMAX ? &p->mask : &p->c)->ld = GEMMD_BROADCAST;
    if (!has_aux(x))
        p->aux = unset_layout;
    return GEMMD_OK;
}

static void choose_operands(const struct problem_flags *x, struct recipe *recipe)
{
    gemmd_op op = recipe->problem.op;
    bool has_scaled = op == GEMMD_OP_MATMUL || recipe->beta != 0;

    FOR_EACH_ROLE(role)
        want(recipe, role, x->wanted[role]);
    want(recipe, GEMMD_ROLE_SCALE_A, x->scale_a);
    want(recipe, GEMMD_ROLE_SCALE_B, x->scale_b);
    want(recipe, op == GEMMD_OP_TRANSFORM ? GEMMD_ROLE_B : GEMMD_ROLE_C, has_scaled);
    want(recipe, GEMMD_ROLE_ALPHA, x->held_scalars);
    want(recipe, GEMMD_ROLE_BETA, x->held_scalars && has_scaled);
    want(recipe, GEMMD_ROLE_GAMMA, is_norm(&recipe->problem) && !x->no_gamma);
}

/* An operand that --set describes is there. */
static gemmd_status apply_settings(const struct texts *settings, struct recipe *recipe,
                                   uint64_t *unaligned_roles, struct reason *why)
{
    const gemmd_problem before = recipe->problem;

    for (size_t i = 0; i < settings->count; i++)
        if (problem_apply_text(settings->values[i], &recipe->problem, unaligned_roles, why))
            return WRONG("in --set, %s", why->text);
    if (recipe->problem.op != before.op)
        return WRONG("the operation is for --function to say, and not --set");
    FOR_EACH_ROLE(role) {
        want(recipe, role,
             memcmp(problem_layout(&before, role), problem_layout(&recipe->problem, role),
                    sizeof(gemmd_layout)) != 0);
        recipe->misplace[role] = *unaligned_roles >> role & 1;
    }
    if (*unaligned_roles & ~(required_roles(&recipe->problem) | recipe->optional_roles))
        return WRONG("in --set, an operand that the problem lacks is called unaligned");
    return GEMMD_OK;
}

static uint64_t stored_rows(const gemmd_problem *problem, gemmd_role role)
{
    struct image image = image_of(problem, role);

    return image.strides.row == 1 ? image.counts.row : image.counts.col;
}

static gemmd_status swizzle(gemmd_problem *problem, gemmd_role role, struct reason *why)
{
    gemmd_layout *layout = problem_layout(problem, role);

    if (layout->order)
        return WRONG("%s cannot both be swizzled and have an order", word_name(&role_words, role));
    layout->order = number_bits(layout->type) == 8 ? GEMMD_COL16_4R16 : GEMMD_COL16_4R8;
    /* hipBLASLt's log gives a swizzled matrix the leading dimension of a plain one. */
    if (layout->ld == stored_rows(problem, role))
        layout->ld = 0;
    return GEMMD_OK;
}

/* Naming an operand's type tells the plan that the operand will be there. */
static gemmd_status spell_out_layouts(const struct problem_flags *x, struct recipe *recipe,
                                      struct reason *why)
{
    gemmd_problem *problem = &recipe->problem;

    FOR_EACH_ROLE(role) {
        gemmd_layout *layout = problem_layout(problem, role);
        bool is_there = (required_roles(problem) | recipe->optional_roles) & ROLE_BIT(role);

        if (is_there)
            layout->type = image_of(problem, role).type;
        if (x->swizzled[role])
            TRY(swizzle(problem, role, why));
        if (layout->batch_stride == STRIDE_UNSET)
            layout->batch_stride = is_there && !bench_shares_operand(problem, role)
                                       ? packed_batch_stride(problem, role)
                                       : 0;
    }
    return GEMMD_OK;
}

static gemmd_status check_in_place(const struct recipe *recipe, struct reason *why)
{
    const gemmd_problem *p = &recipe->problem;
    gemmd_role output = required_roles(p) & ROLE(D) ? GEMMD_ROLE_D : GEMMD_ROLE_Y;
    struct image result = image_of(p, output), replaced = image_of(p, replaced_role(p));

    if (recipe->in_place &&
        (result.type != replaced.type ||
         memcmp(&result.padded, &replaced.padded, sizeof result.padded) != 0 ||
         memcmp(&result.strides, &replaced.strides, sizeof result.strides) != 0))
        return WRONG("--c_equal_d needs %s and %s to have the same shape, type and layout",
                     word_name(&role_words, replaced_role(p)), word_name(&role_words, output));
    return GEMMD_OK;
}

static gemmd_status make_recipe(const struct problem_flags *x, size_t member, struct bench *bench,
                                struct reason *why)
{
    struct recipe *recipe = &bench->recipes[member];

    *recipe = x->recipe;
    recipe->seed = member;
    recipe->fill = (enum fill)bench->run.fill;
    if (bench->is_upstream && !is_complex(&recipe->problem))
        recipe->alpha_imag = recipe->beta_imag = 0;
    take_sizes(x, member, &recipe->problem);
    rename_for_rows(&recipe->problem);
    TRY(apply_compute_type(&recipe->problem, x->compute_type, &bench->compute_type, why));
    apply_bias(x, recipe);
    TRY(apply_modes(x, &recipe->problem, why));
    choose_operands(x, recipe);
    TRY(apply_settings(&x->settings, recipe, &bench->unaligned_roles, why));
    TRY(spell_out_layouts(x, recipe, why));
    return check_in_place(recipe, why);
}

static gemmd_status take_plan_options(const struct plan_flags *flags, gemmd_plan_options *options,
                                      struct reason *why)
{
    gemmd_wish counted = flags->split_count > 1 ? GEMMD_FORCED : GEMMD_FORBIDDEN;

    if (flags->split_count && flags->split_k && flags->split_k != counted)
        return WRONG("--splitk and --split_k contradict each other");
    *options = (gemmd_plan_options){.struct_size = sizeof *options,
                                    .flags = flags->reproducible ? GEMMD_PLAN_REPRODUCIBLE : 0,
                                    .split_k = flags->split_count ? counted : flags->split_k,
                                    .stream_k = flags->stream_k,
                                    .compute_units = flags->compute_units};
    return GEMMD_OK;
}

static gemmd_status check_selection(const struct bench *bench, struct reason *why)
{
    const struct run_flags *run = &bench->run;
    double requested = run->requested_solutions;
    bool asks_for_several = run->algo_method == ALGO_ALL || requested != 1;

    if (requested != -1 && !(requested >= 1 && requested == floor(requested)))
        return WRONG("--requested_solution is %g but must be a count, or -1 for all", requested);
    if (run->skip_ratio < 0 || run->skip_ratio > 1)
        return WRONG("--skip_slow_solution_ratio is %g but must be from 0 to 1", run->skip_ratio);
    if (bench->is_upstream)
        return GEMMD_OK;
    if (run->solution_index < -1 || run->solution_index != floor(run->solution_index))
        return WRONG("--solution_index is %g but must be a rank, from 0", run->solution_index);
    if (run->solution_index > 0 && run->algo_method != ALGO_INDEX)
        return WRONG("--solution_index needs --algo_method index");
    if ((asks_for_several || run->algo_method) && run->solution)
        return WRONG("--solution cannot join --algo_method or --requested_solution");
    if ((asks_for_several || run->algo_method) && bench->recipe_count > 1)
        return WRONG("a group's solutions are not ranked: the daemon chooses, or --solution does");
    return GEMMD_OK;
}

gemmd_status bench_from_flags(const struct bench_flags *flags, struct bench *bench,
                              struct reason *why)
{
    const struct problem_flags *x = &flags->problem;

    *bench = (struct bench){
        .recipe_count = count_members(x), .run = flags->run, .is_upstream = flags->is_upstream};
    bench->recipes = allocate(bench->recipe_count, sizeof *bench->recipes);
    /* That is what hipBLASLt logs, unless it is told how many calls to write. */
    if (bench->run.iterations == 0) {
        bench->run.iterations = DEFAULT_ITERATIONS;
        bench->run.cold_iterations = max_u64(bench->run.cold_iterations, DEFAULT_COLD_ITERATIONS);
    }
    if (x->recipe.problem.batch == 0)
        return WRONG("--batch_count must be at least 1");
    if (bench->recipe_count > 1 && !x->grouped)
        return WRONG("repeated sizes or strides need --grouped_gemm");
    TRY(check_selection(bench, why));
    TRY(take_plan_options(&flags->plan, &bench->plan, why));
    if (!bench->is_upstream)
        TRY(refuse_idle_flags(x, why));
    for (size_t i = 0; i < bench->recipe_count; i++)
        TRY(make_recipe(x, i, bench, why));
    return GEMMD_OK;
}

void bench_free(struct bench *bench)
{
    free(bench->recipes);
    bench->recipes = NULL;
}

/* A call with a beta of 0 has no C, nor what would scale it. */
gemmd_status bench_key(const struct bench *bench, size_t member, struct problem_key *key,
                       struct reason *why)
{
    const struct recipe *recipe = &bench->recipes[member];
    const struct op_rule *op = op_rule(recipe->problem.op);
    gemmd_problem problem = recipe->problem;
    uint64_t unaligned_roles = bench->unaligned_roles;
    bool drops_scaled = op->beta_scales && recipe->beta == 0 && recipe->beta_imag == 0;

    FOR_EACH_ROLE(role) {
        if (drops_scaled &&
            (role == op->beta_scales || op->operands[role].needs == op->beta_scales)) {
            *problem_layout(&problem, role) = (gemmd_layout){0};
            unaligned_roles &= ~ROLE_BIT(role);
        }
    }
    return key_of_problem(&problem, unaligned_roles, key, why);
}

void bench_name_problem(const struct bench_flags *flags, struct problem_key *key,
                        gemmd_plan_options *options)
{
    struct bench bench;
    struct reason why;
    gemmd_status status = bench_from_flags(flags, &bench, &why);

    if (status == GEMMD_OK && bench.recipe_count > 1)
        status =
            REFUSE(&why, GEMMD_INVALID, "a group is neither ranked nor tuned; give one product");

    bool is_valid = status == GEMMD_OK && bench_key(&bench, 0, key, &why) == GEMMD_OK;
    bench_free(&bench);
    if (status != GEMMD_OK)
        usage_error("%s", why.text);
    if (!is_valid)
        fatal("%s", why.text);
    if (options)
        *options = bench.plan;
}
