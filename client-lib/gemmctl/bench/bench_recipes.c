/* From what bench's flags say to whole problems. */
#include <math.h>
#include <stdlib.h>

#include "client-lib/gemmctl/bench/bench.h"
#include "kernels/ops/bench_line.h"
#include "kernels/ops/overlap.h"
#include "kernels/ops/type_rules.h"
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
    p->k = count_for(&x->k, member,
                     operation_of(p)->sizes & SIZE_BIT(GEMMD_SIZE_K) ? DEFAULT_SIZE : 0);
    for (size_t i = 0; i < MATRIX_COUNT; i++) {
        layouts[i]->ld = count_for(&x->lds[i], member, 0);
        layouts[i]->batch_stride = count_for(&x->strides[i], member, STRIDE_UNSET);
    }
}

static bool has_aux(const struct problem_flags *x)
{
    return x->wanted[GEMMD_ROLE_AUX] || (x->gradient && x->recipe.problem.activation);
}

static void note_if(bool is_idle, const char *flags, const char *lacking)
{
    if (is_idle)
        note_once("%s changes nothing without %s", flags, lacking);
}

/* hipblaslt-bench passes over these in silence. */
static void note_idle_flags(const struct bench_flags *flags)
{
    const struct problem_flags *x = &flags->problem;
    const struct recipe *r = &x->recipe;
    const gemmd_problem *p = &r->problem;

    note_if(p->activation != GEMMD_ACT_CLAMP && (r->clamp_min != 0 || r->clamp_max != INFINITY),
            "--activation_arg1 or --activation_arg2", "--activation_type clamp");
    note_if(!has_aux(x) && (x->lds[MATRIX_AUX].count || x->strides[MATRIX_AUX].count),
            "--lde or --stride_e", "--use_e");
    note_if(!x->bias_vector && p->bias.batch_stride != STRIDE_UNSET && p->bias.batch_stride != 0,
            "--bias_stride", "--bias_vector");
    note_if(x->bias_source != GEMMD_ROLE_BIAS_GRADIENT && !(x->bias_vector && x->gradient),
            "--bias_source", "--bias_vector and --gradient");
    note_if(!is_complex(p) && (r->alpha_imag != 0 || r->beta_imag != 0), "--alphai or --betai",
            "a complex type");
    note_if(flags->run.solution_index > 0 && flags->run.algo_method != ALGO_INDEX,
            "--solution_index", "--algo_method index");
    if (x->scale_type && number_bits(x->scale_type) < 32)
        note_once("--scale_type changes nothing here: alpha and beta travel as doubles");
}

/* A row operation takes A's flags for X and D's for Y. */
static void rename_for_rows(gemmd_problem *p)
{
    if (result_role(p) == GEMMD_ROLE_D)
        return;
    p->x = p->a;
    p->y = p->d;
    p->a = p->d = unset_layout;
}

static gemmd_status apply_compute_type(gemmd_problem *problem, gemmd_type chosen, const char **name,
                                       struct reason *why)
{
    gemmd_type stored =
        integer_weights_of(problem) ? token_type_of(problem) : image_of(problem, GEMMD_ROLE_A).type;
    gemmd_type a = number_component_type(stored);
    gemmd_type own = a == GEMMD_I8 ? GEMMD_I32 : (a == GEMMD_F64 ? GEMMD_F64 : GEMMD_F32);

    /* XLA and rocBLAS ask for f32 with these two, which still sum in their own types. */
    if (chosen == GEMMD_F32 && (stored == GEMMD_I8 || stored == GEMMD_C64))
        chosen = own;
    if (chosen == GEMMD_TF32 || chosen == GEMMD_F16 || chosen == GEMMD_BF16 ||
        chosen == GEMMD_F32_TERMS) {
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

static gemmd_status apply_scale(const char *flag, uint32_t kind, gemmd_scale_mode *mode,
                                struct reason *why)
{
    static const char *const absent[] = {[4] = "a UE8M0 scale for each 16",
                                         [5] = "a UE4M3 scale for each 32",
                                         [6] = "a UE4M3 scale for each 16",
                                         [7] = "a UE5M3 scale for each 32",
                                         [8] = "a UE5M3 scale for each 16"};

    if (kind >= SCALE_INT4)
        return WRONG("%s has one of the modes 1006 to 1017, which are only for A", flag);
    if (kind >= SCALE_ABSENT)
        return WRONG(
            "%s %u means %s elements, which gemmd lacks; its blocks are block32, block64, block128 "
            "and block128x128",
            flag, kind - SCALE_ABSENT, absent[kind - SCALE_ABSENT]);
    if (kind == SCALE_SHUFFLED) {
        note_once("%s 1001 runs as block32, since scales are never shuffled here", flag);
        kind = SCALE_OF_MODE(GEMMD_SCALE_BLOCK_32);
    }
    *mode = kind ? kind - SCALE_OF_MODE(0) : 0;
    return GEMMD_OK;
}

/* hipBLASLt's modes go through the blocks' lengths, then without zero points and with, and then
 * through the scales' types. */
static void apply_int4_scale(unsigned place, struct recipe *recipe)
{
    static const gemmd_scale_mode blocks[] = {GEMMD_SCALE_BLOCK_32, GEMMD_SCALE_BLOCK_64,
                                              GEMMD_SCALE_BLOCK_128};

    recipe->problem.scale_a_mode = blocks[place % 3];
    want(recipe, GEMMD_ROLE_ZERO_A, place / 3 % 2);
    recipe->problem.scale_a.type = place / 6 ? GEMMD_F16 : GEMMD_BF16;
}

static gemmd_status apply_modes(const struct problem_flags *x, struct recipe *recipe,
                                struct reason *why)
{
    gemmd_problem *p = &recipe->problem;

    if (x->gradient && (x->gated || (!p->activation && !x->bias_vector)))
        return WRONG("--gradient needs an activation or a bias, and cannot be gated");
    p->activation_mode =
        x->gated ? GEMMD_GATED : (x->gradient && p->activation ? GEMMD_GRADIENT : GEMMD_FORWARD);
    p->masking = x->causal ? GEMMD_CAUSAL : GEMMD_NOT_CAUSAL;
    if (x->is_int4_biased && image_of(p, GEMMD_ROLE_A).type == GEMMD_I4)
        p->a.type = GEMMD_I4_BIASED;
    if (x->scale_a >= SCALE_INT4)
        apply_int4_scale(x->scale_a - SCALE_INT4, recipe);
    else
        TRY(apply_scale("--scaleA", x->scale_a, &p->scale_a_mode, why));
    TRY(apply_scale("--scaleB", x->scale_b, &p->scale_b_mode, why));
    if (x->broadcast)
        (operand_flags(p, GEMMD_ROLE_MASK) ? &p->mask : &p->c)->ld = GEMMD_BROADCAST;
    if (!has_aux(x))
        p->aux = unset_layout;
    return GEMMD_OK;
}

static void choose_operands(const struct problem_flags *x, struct recipe *recipe)
{
    const struct op_descriptor *op = operation_of(&recipe->problem);
    /* hipblaslt-bench always has a C. An operation without a beta refuses the C that this gives. */
    bool has_scaled = op->scaled_by_beta == GEMMD_ROLE_C || recipe->beta != 0;

    FOR_EACH_ROLE(role)
        want(recipe, role, x->wanted[role]);
    want(recipe, GEMMD_ROLE_SCALE_A, x->scale_a);
    want(recipe, GEMMD_ROLE_SCALE_B, x->scale_b);
    want(recipe, op->scaled_by_beta ? op->scaled_by_beta : GEMMD_ROLE_C, has_scaled);
    want(recipe, GEMMD_ROLE_ALPHA, x->device_scalars);
    want(recipe, GEMMD_ROLE_BETA, x->device_scalars && has_scaled);
    want(recipe, GEMMD_ROLE_GAMMA, op->operands[GEMMD_ROLE_GAMMA].flags && !x->no_gamma);
}

/* After --set, which may name the function. */
static void choose_inputs(const struct problem_flags *x, struct recipe *recipe)
{
    unsigned constants = constants_taken(&recipe->problem, 0);

    want(recipe, GEMMD_ROLE_A, (constants & SCALAR_BIT(GEMMD_SCALAR_CONSTANT_A)) && !x->constant_a);
    want(recipe, GEMMD_ROLE_B, (constants & SCALAR_BIT(GEMMD_SCALAR_CONSTANT_B)) && !x->constant_b);
}

/* An operand that --set describes is there. */
static gemmd_status apply_settings(const struct problem_flags *x, struct recipe *recipe,
                                   uint64_t *unaligned_roles, struct reason *why)
{
    const struct texts *settings = &x->settings;
    const gemmd_problem before = recipe->problem;

    for (size_t i = 0; i < settings->count; i++)
        if (problem_apply_text(settings->values[i], &recipe->problem, unaligned_roles, why))
            return WRONG("in --set, %s", why->text);
    if (recipe->problem.op != before.op)
        return WRONG("the operation is for --function to say, and not --set");
    choose_inputs(x, recipe);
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

static uint64_t packed_ld(const gemmd_problem *problem, gemmd_role role)
{
    gemmd_problem packed = *problem;

    problem_layout(&packed, role)->ld = 0;

    struct image image = image_of(&packed, role);
    return max_u64(image.strides.row, image.strides.col);
}

/* hipblaslt-bench does so too, which lets people change the sizes of a logged line and no more. */
static void raise_short_ld(gemmd_problem *problem, gemmd_role role)
{
    gemmd_layout *layout = problem_layout(problem, role);

    if (layout->ld == 0 || layout->ld >= packed_ld(problem, role))
        return;
    note_once("the leading dimension of %s is too short, and is raised to the least",
              word_name(&role_words, role));
    layout->ld = 0;
}

static gemmd_status swizzle(gemmd_problem *problem, gemmd_role role, struct reason *why)
{
    gemmd_layout *layout = problem_layout(problem, role);

    if (layout->order)
        return WRONG("%s cannot both be swizzled and have an order", word_name(&role_words, role));
    /* hipBLASLt's log gives a swizzled matrix the leading dimension of a plain one. */
    if (layout->ld == packed_ld(problem, role))
        layout->ld = 0;
    layout->order = number_bits(layout->type) == 8 ? GEMMD_COL16_4R16 : GEMMD_COL16_4R8;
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
        if (is_there && (operand_flags(problem, role) & MATRIX))
            raise_short_ld(problem, role);
        if (x->swizzled[role])
            TRY(swizzle(problem, role, why));
        if (layout->batch_stride == STRIDE_UNSET)
            layout->batch_stride = is_there && !bench_shares_operand(problem, role)
                                       ? packed_batch_stride(problem, role)
                                       : 0;
    }
    return GEMMD_OK;
}

static bool has_short_stride(const gemmd_problem *problem, gemmd_role role)
{
    return (operand_flags(problem, role) & MATRIX) && !bench_shares_operand(problem, role) &&
           problem_layout(problem, role)->batch_stride < packed_batch_stride(problem, role);
}

/* A short stride may also interleave a batch's matrices, or with 0 share one input among them. */
static bool batch_overlaps(const gemmd_problem *problem, gemmd_role role)
{
    struct image image = image_of(problem, role);
    struct cell counts = image.padded, strides = image.strides;
    double span = (double)counts.row * (double)strides.row +
                  (double)counts.col * (double)strides.col +
                  (double)counts.batch * (double)strides.batch;
    struct footprint footprint = {.element_size = 1,
                                  .counts = {1, counts.batch, counts.row, counts.col},
                                  .strides = {0, strides.batch, strides.row, strides.col}};

    if (strides.batch == 0)
        return operand_flags(problem, role) & OUTPUT;
    /* The daemon refuses what is too large to be searched. */
    return cells_exist(counts) && span < 0x1p56 &&
           overlap_within(&footprint, &(int){OVERLAP_TRIES}) != APART;
}

/* hipblaslt-bench raises every short stride. Here those of a real call stand, since its log may
 * lack --any_stride; an overlap shows that the line is not such a call. */
static void raise_short_strides(struct recipe *recipe)
{
    gemmd_problem *problem = &recipe->problem;
    uint64_t short_roles = 0;
    bool overlaps = false;

    FOR_EACH_ROLE_IN(role, required_roles(problem) | recipe->optional_roles) {
        if (has_short_stride(problem, role)) {
            short_roles |= ROLE_BIT(role);
            overlaps |= batch_overlaps(problem, role);
        }
    }
    if (!overlaps)
        return;
    note_once("a batch's matrices overlap, so short strides are raised; --any_stride keeps them");
    FOR_EACH_ROLE_IN(role, short_roles)
        problem_layout(problem, role)->batch_stride = packed_batch_stride(problem, role);
}

static gemmd_status check_in_place(const struct recipe *recipe, struct reason *why)
{
    const gemmd_problem *p = &recipe->problem;
    gemmd_role output = result_role(p);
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
    if (!is_complex(&recipe->problem))
        recipe->alpha_imag = recipe->beta_imag = 0;
    take_sizes(x, member, &recipe->problem);
    rename_for_rows(&recipe->problem);
    TRY(apply_compute_type(&recipe->problem, x->compute_type, &bench->compute_type, why));
    apply_bias(x, recipe);
    TRY(apply_modes(x, recipe, why));
    choose_operands(x, recipe);
    TRY(apply_settings(x, recipe, &bench->unaligned_roles, why));
    if (x->scale_a >= SCALE_INT4 && integer_weights_of(&recipe->problem) != GEMMD_ROLE_A)
        return WRONG("--scaleA 1006 to 1017 need an A of i4 or i8, and a B of f16 or bf16");
    TRY(spell_out_layouts(x, recipe, why));
    if (!x->any_stride && recipe->problem.batch > 1)
        raise_short_strides(recipe);
    return check_in_place(recipe, why);
}

static gemmd_status take_plan_options(const struct plan_flags *flags, gemmd_plan_options *options,
                                      struct reason *why)
{
    gemmd_wish counted = flags->split_count > 1 ? GEMMD_FORCED : GEMMD_FORBIDDEN;
    gemmd_wish split_k = flags->split_count ? counted : flags->split_k;

    if (flags->split_count && flags->split_k && flags->split_k != counted)
        return WRONG("--splitk and --split_k contradict each other");
    if (flags->is_uniform && (split_k == GEMMD_FORCED || flags->stream_k == GEMMD_FORCED))
        return WRONG("--uniform_summation_order forbids split-K and stream-K, but one is forced");
    *options =
        (gemmd_plan_options){.struct_size = sizeof *options,
                             .flags = flags->reproducible ? GEMMD_PLAN_REPRODUCIBLE : 0,
                             .split_k = flags->is_uniform ? GEMMD_FORBIDDEN : split_k,
                             .stream_k = flags->is_uniform ? GEMMD_FORBIDDEN : flags->stream_k,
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
    const struct op_descriptor *op = operation_of(&x->recipe.problem);

    *bench = (struct bench){
        .recipe_count = count_members(x), .run = flags->run, .is_upstream = flags->is_upstream};
    bench->recipes = allocate(bench->recipe_count, sizeof *bench->recipes);
    bench->run.verify |= bench->run.verify_in_ulps;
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
    if ((x->no_gamma && !op->operands[GEMMD_ROLE_GAMMA].flags) ||
        (x->recipe.epsilon != 1e-5 && !(op->scalars & SCALAR_BIT(GEMMD_SCALAR_EPSILON))))
        return WRONG("--no_gamma and --epsilon are for layernorm and rmsnorm");
    if (!bench->is_upstream)
        note_idle_flags(flags);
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
    const struct op_descriptor *op = operation_of(&recipe->problem);
    gemmd_problem problem = recipe->problem;
    uint64_t unaligned_roles = bench->unaligned_roles;
    bool drops_scaled = op->scaled_by_beta && recipe->beta == 0 && recipe->beta_imag == 0;

    FOR_EACH_ROLE(role) {
        if (drops_scaled &&
            (role == op->scaled_by_beta || op->operands[role].needs == op->scaled_by_beta)) {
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
