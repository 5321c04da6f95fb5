#include <math.h>

#include "client-lib/gemmctl/bench.h"
#include "kernels/reference/numbers.h"
#include "proto/util.h"

#define WORDS(name, ...)                                     \
    static const struct word name##_table[] = {__VA_ARGS__}; \
    static const struct vocabulary name = {name##_table, COUNT_OF(name##_table)}

WORDS(fills, {FILL_UNIFORM, "hpl"}, {FILL_INTEGERS, "rand_int"}, {FILL_WAVES, "trig_float"},
      {FILL_ZEROS, "zero"});
WORDS(algo_methods, {ALGO_HEURISTIC, "heuristic"}, {ALGO_ALL, "all"}, {ALGO_INDEX, "index"});
WORDS(api_methods, {0, "c"}, {0, "mix"}, {0, "cpp"});
WORDS(bias_sources, {GEMMD_ROLE_BIAS_GRADIENT, "d"}, {GEMMD_ROLE_SUM_A, "a"},
      {GEMMD_ROLE_SUM_B, "b"});
WORDS(scale_kinds, {0, "0"}, {1 + GEMMD_SCALE_SCALAR, "1"}, {1 + GEMMD_SCALE_VECTOR, "2"},
      {1 + GEMMD_SCALE_BLOCK_32, "3"}, {1 + GEMMD_SCALE_BLOCK_128, "4"},
      {1 + GEMMD_SCALE_BLOCK_128X128, "5"});

/* Each by the type that it sums in, or that it rounds the inputs to. f16_r sums in f32 too. */
WORDS(compute_types, {GEMMD_F32, "f32_r"}, {GEMMD_F32, "f16_r"}, {GEMMD_F64, "f64_r"},
      {GEMMD_I32, "i32_r"}, {GEMMD_TF32, "xf32_r"}, {GEMMD_F16, "f32_f16_r"},
      {GEMMD_BF16, "f32_bf16_r"});

#define REFUSED(name)         \
    {                         \
        name, 0, FLAG_REFUSED \
    }
#define UNSET UINT64_MAX
#define DEFAULT_SIZE 128

/* What the flags say, before it is worked into recipes. */
struct extras {
    struct recipe recipe;
    struct counts m, n, k;
    uint32_t fill, compute_type, bias_source, scale_a, scale_b;
    uint32_t api_method, scale_type;
    bool any_stride, grouped, bias_vector, gradient, gated, causal, held_scalars, broadcast,
        no_gamma;
    bool swizzled[ROLE_LIMIT], wanted[ROLE_LIMIT];
};

static void parse(const struct command *command, int argc, char **argv, struct bench *bench,
                  struct extras *x)
{
    /* The first operation, copy, is not one that the reference judges. */
    const struct vocabulary functions = {op_words.words + 1, op_words.count - 1};
    struct recipe *r = &x->recipe;
    gemmd_problem *p = &r->problem;
    /* clang-format off */
    const struct flag flags[] = {
        {"function", 'f', FLAG_WORD, &p->op, "the operation (matmul)", &functions},
        {"sizem", 'm', FLAG_COUNTS, &x->m, "rows of D (128)"},
        {"sizen", 'n', FLAG_COUNTS, &x->n, "columns of D (128)"},
        {"sizek", 'k', FLAG_COUNTS, &x->k, "the length of the sum (128)"},
        {"grouped_gemm", 0, FLAG_SWITCH, &x->grouped, "a product for each repeated -m, -n or -k"},
        {"batch_count", 0, FLAG_COUNT, &p->batch, "matrices in the batch (1)"},
        {"transA", 0, FLAG_WORD, &p->trans_a, "op(A) (N)", &transpose_words},
        {"transB", 0, FLAG_WORD, &p->trans_b, "op(B) (N)", &transpose_words},
        {"order", 0, FLAG_WORD, &p->order, "of every matrix", &order_words},
        {"orderA", 0, FLAG_WORD, &p->a.order, "A's own", &order_words},
        {"orderB", 0, FLAG_WORD, &p->b.order, "B's own", &order_words},
        {"orderC", 0, FLAG_WORD, &p->c.order, "C's own", &order_words},
        {"orderD", 0, FLAG_WORD, &p->d.order, "D's own", &order_words},
        {"swizzleA", 0, FLAG_SWITCH, &x->swizzled[GEMMD_ROLE_A], "A has its type's swizzled order"},
        {"swizzleB", 0, FLAG_SWITCH, &x->swizzled[GEMMD_ROLE_B], "B has"},
        {"swizzleD", 0, FLAG_SWITCH, &x->swizzled[GEMMD_ROLE_D], "a transform's D has"},
        {"lda", 0, FLAG_COUNT, &p->a.ld, "A's leading dimension (packed)"},
        {"ldb", 0, FLAG_COUNT, &p->b.ld, "B's"},
        {"ldc", 0, FLAG_COUNT, &p->c.ld, "C's"},
        {"ldd", 0, FLAG_COUNT, &p->d.ld, "D's"},
        {"lde", 0, FLAG_COUNT, &p->aux.ld, "aux's"},
        {"broadcast", 0, FLAG_SWITCH, &x->broadcast, "C is one column for all, or a mask one row"},
        {"stride_a", 0, FLAG_COUNT, &p->a.batch_stride, "A's batch stride (packed)"},
        {"stride_b", 0, FLAG_COUNT, &p->b.batch_stride, "B's"},
        {"stride_c", 0, FLAG_COUNT, &p->c.batch_stride, "C's"},
        {"stride_d", 0, FLAG_COUNT, &p->d.batch_stride, "D's"},
        {"stride_e", 0, FLAG_COUNT, &p->aux.batch_stride, "aux's"},
        {"bias_stride", 0, FLAG_COUNT, &p->bias.batch_stride, "the bias's (0)"},
        {"any_stride", 0, FLAG_SWITCH, &x->any_stride, "take strides as given, as always here"},
        {"alpha", 0, FLAG_NUMBER, &r->alpha, "(1)"},
        {"beta", 0, FLAG_NUMBER, &r->beta, "(0)"},
        {"alphai", 0, FLAG_NUMBER, &r->alpha_imag, "alpha's imaginary part (0)"},
        {"betai", 0, FLAG_NUMBER, &r->beta_imag, "beta's (0)"},
        {"device_scalars", 0, FLAG_SWITCH, &x->held_scalars, "hold an alpha and a beta in buffers"},
        {"precision", 'r', FLAG_TYPE, &p->type, "of every operand (f16_r)"},
        {"a_type", 0, FLAG_TYPE, &p->a.type, "A's type"},
        {"b_type", 0, FLAG_TYPE, &p->b.type, "B's"},
        {"c_type", 0, FLAG_TYPE, &p->c.type, "C's"},
        {"d_type", 0, FLAG_TYPE, &p->d.type, "D's"},
        {"bias_type", 0, FLAG_TYPE, &p->bias.type, "the bias's"},
        {"aux_type", 0, FLAG_TYPE, &p->aux.type, "aux's"},
        {"compute_type", 0, FLAG_WORD, &x->compute_type, "(A's own)", &compute_types},
        {"compute_input_typeA", 0, FLAG_TYPE, &p->compute_a, "what to round A to"},
        {"compute_input_typeB", 0, FLAG_TYPE, &p->compute_b, "what to round B to"},
        {"scale_type", 0, FLAG_TYPE, &x->scale_type, "alpha and beta always travel as doubles"},
        {"activation_type", 0, FLAG_WORD, &p->activation, "(none)", &activation_words},
        {"activation_arg1", 0, FLAG_NUMBER, &r->clamp_min, "the clamp's least (0)"},
        {"activation_arg2", 0, FLAG_NUMBER, &r->clamp_max, "the clamp's most (inf)"},
        {"gated", 0, FLAG_SWITCH, &x->gated, "the activation gates: A has 2m rows"},
        {"gradient", 0, FLAG_SWITCH, &x->gradient, "the activation's and the bias's gradients"},
        {"use_e", 0, FLAG_SWITCH, &x->wanted[GEMMD_ROLE_AUX], "write aux"},
        {"bias_vector", 0, FLAG_SWITCH, &x->bias_vector, "add a bias, or write its gradient"},
        {"bias_source", 0, FLAG_WORD, &x->bias_source, "what the gradient sums (d)", &bias_sources},
        {"bias_axis", 0, FLAG_WORD, &p->bias_axis, "a bias for each (row)", &axis_words},
        {"scaleA", 0, FLAG_WORD, &x->scale_a, "none, one, a vector, MX, 1x128, 128x128", &scale_kinds},
        {"scaleB", 0, FLAG_WORD, &x->scale_b, "likewise", &scale_kinds},
        {"scaleC", 0, FLAG_SWITCH, &x->wanted[GEMMD_ROLE_SCALE_C], "scale C"},
        {"scaleD", 0, FLAG_SWITCH, &x->wanted[GEMMD_ROLE_SCALE_D], "scale D"},
        {"scaleE", 0, FLAG_SWITCH, &x->wanted[GEMMD_ROLE_SCALE_AUX], "scale aux"},
        {"scaleAlpha_vector", 0, FLAG_SWITCH, &x->wanted[GEMMD_ROLE_ALPHA_VECTOR], "a vector of alphas"},
        {"amaxD", 0, FLAG_SWITCH, &x->wanted[GEMMD_ROLE_AMAX_D], "write D's largest magnitude"},
        {"mask", 0, FLAG_SWITCH, &x->wanted[GEMMD_ROLE_MASK], "add a mask to a softmax"},
        {"causal", 0, FLAG_SWITCH, &x->causal, "mask a softmax causally"},
        {"epsilon", 0, FLAG_NUMBER, &r->epsilon, "a norm's (1e-5)"},
        {"no_gamma", 0, FLAG_SWITCH, &x->no_gamma, "leave out a norm's gamma"},
        {"mean", 0, FLAG_SWITCH, &x->wanted[GEMMD_ROLE_MEAN], "write a layernorm's means"},
        {"invvar", 0, FLAG_SWITCH, &x->wanted[GEMMD_ROLE_INVVAR], "write a norm's invvar"},
        {"c_equal_d", 0, FLAG_SWITCH, &r->in_place, "write the result over C, X or a transform's A"},
        {"initialization", 0, FLAG_WORD, &x->fill, "the data (hpl)", &fills},
        {"iters", 'i', FLAG_COUNT, &bench->iterations, "timed calls (10)"},
        {"cold_iters", 'j', FLAG_COUNT, &bench->cold_iterations, "calls before those (2)"},
        {"rotating", 0, FLAG_COUNT, &bench->rotating_mib, "MiB of operands to rotate through (0)"},
        {"verify", 'v', FLAG_SWITCH, &bench->verify, "check the result; exit 1 if it is wrong"},
        {"api_method", 0, FLAG_WORD, &x->api_method, "all the same here", &api_methods},
        {"algo_method", 0, FLAG_WORD, &bench->algo_method, "which solutions", &algo_methods},
        {"solution_index", 0, FLAG_COUNT, &bench->solution_index, "a rank, for --algo_method index"},
        {"requested_solution", 0, FLAG_NUMBER, &bench->requested_solutions, "how many (1); -1: all"},
        {"print_kernel_info", 0, FLAG_SWITCH, &bench->print_kernel_info, "name each solution"},
        {"device", 0, FLAG_TEXT, &connect_options.device, "cpu, gpu, gpu:N or N; else $GEMMD_DEVICE"},
        REFUSED("amaxScaleA"), REFUSED("amaxScaleB"), REFUSED("batch_mode"), REFUSED("splitk"),
        REFUSED("wgm"), REFUSED("workspace"), REFUSED("flush"), REFUSED("HMM"), REFUSED("yaml"),
        REFUSED("use_gpu_timer"), REFUSED("use_user_args"), REFUSED("data"),
        REFUSED("function_filter"), REFUSED("log_function_name"),
    };
    /* clang-format on */

    parse_flags(command, argc, argv, flags, COUNT_OF(flags), 0);
}

static const char *apply_compute_type(gemmd_problem *problem, gemmd_type chosen)
{
    gemmd_type a = number_part_type(image_of(problem, GEMMD_ROLE_A).type);
    gemmd_type own = a == GEMMD_I8 ? GEMMD_I32 : (a == GEMMD_F64 ? GEMMD_F64 : GEMMD_F32);

    if (chosen == GEMMD_TF32 || chosen == GEMMD_F16 || chosen == GEMMD_BF16) {
        problem->compute_a = problem->compute_a ? problem->compute_a : chosen;
        problem->compute_b = problem->compute_b ? problem->compute_b : chosen;
    } else if (chosen && chosen != own) {
        usage_error("--compute_type is %s but must be %s for this A",
                    word_name(&compute_types, chosen), word_name(&compute_types, own));
    }
    return word_name(&compute_types, chosen ? chosen : own);
}

/* hipBLASLt has one bias buffer for four purposes, and its log gives a type even with no bias. */
static void apply_bias(struct extras *x)
{
    gemmd_problem *problem = &x->recipe.problem;
    gemmd_role role = x->gradient ? x->bias_source : GEMMD_ROLE_BIAS;
    gemmd_layout layout = problem->bias;

    problem->bias = (gemmd_layout){.batch_stride = UNSET};

    if (x->bias_vector)
        *problem_layout(problem, role) = layout;
    x->wanted[role] |= x->bias_vector;
}

static bool is_norm(const gemmd_problem *p)
{
    return p->op == GEMMD_OP_LAYERNORM || p->op == GEMMD_OP_RMSNORM;
}

static void apply_modes(struct extras *x)
{
    gemmd_problem *p = &x->recipe.problem;
    gemmd_role scaled_by_beta = p->op == GEMMD_OP_TRANSFORM ? GEMMD_ROLE_B : GEMMD_ROLE_C;

    if (x->gradient && (x->gated || (!p->activation && !x->bias_vector)))
        usage_error("--gradient needs an activation or a bias, and cannot be gated");
    p->activation_mode =
        x->gated ? GEMMD_GATED : (x->gradient && p->activation ? GEMMD_GRADIENT : GEMMD_FORWARD);
    p->masking = x->causal ? GEMMD_CAUSAL : GEMMD_NOT_CAUSAL;
    p->scale_a_mode = x->scale_a ? x->scale_a - 1 : 0;
    p->scale_b_mode = x->scale_b ? x->scale_b - 1 : 0;
    if (x->broadcast)
        (p->op == GEMMD_OP_SOFTMAX ? &p->mask : &p->c)->ld = GEMMD_BROADCAST;
    x->wanted[GEMMD_ROLE_SCALE_A] = x->scale_a;
    x->wanted[GEMMD_ROLE_SCALE_B] = x->scale_b;
    x->wanted[scaled_by_beta] = p->op == GEMMD_OP_MATMUL || x->recipe.beta != 0;
    x->wanted[GEMMD_ROLE_ALPHA] = x->held_scalars;
    x->wanted[GEMMD_ROLE_BETA] = x->held_scalars && x->wanted[scaled_by_beta];
    x->wanted[GEMMD_ROLE_GAMMA] = is_norm(p) && !x->no_gamma;
    if (!x->wanted[GEMMD_ROLE_AUX] && p->activation_mode != GEMMD_GRADIENT)
        p->aux = (gemmd_layout){.batch_stride = UNSET};
}

/* A row operation takes A's flags for X and D's for Y. */
static void rename_for_rows(gemmd_problem *p)
{
    if (required_roles(p) & ROLE(D))
        return;
    p->x = p->a;
    p->y = p->d;
    p->a = p->d = (gemmd_layout){.batch_stride = UNSET};
}

static void check_in_place(const struct recipe *recipe)
{
    const gemmd_problem *p = &recipe->problem;
    gemmd_role output = required_roles(p) & ROLE(D) ? GEMMD_ROLE_D : GEMMD_ROLE_Y;
    struct image result = image_of(p, output), replaced = image_of(p, replaced_role(p));

    if (recipe->in_place &&
        (result.type != replaced.type ||
         memcmp(&result.padded, &replaced.padded, sizeof result.padded) != 0 ||
         memcmp(&result.strides, &replaced.strides, sizeof result.strides) != 0))
        usage_error("--c_equal_d needs %s and %s to have the same shape, type and layout",
                    word_name(&role_words, replaced_role(p)), word_name(&role_words, output));
}

/* What the daemon cannot refuse, because it would never be told of it. */
static void refuse_idle_flags(const struct extras *x)
{
    const struct recipe *r = &x->recipe;
    const gemmd_problem *p = &r->problem;
    bool has_aux = x->wanted[GEMMD_ROLE_AUX] || (x->gradient && p->activation);
    gemmd_type scale_type = number_part_type(x->scale_type);

    if (p->activation != GEMMD_ACT_CLAMP && (r->clamp_min != 0 || r->clamp_max != INFINITY))
        usage_error("--activation_arg1 and --activation_arg2 are for clamp");
    if (!has_aux && (p->aux.ld || p->aux.batch_stride != UNSET))
        usage_error("--lde and --stride_e need --use_e");
    if (!x->bias_vector && p->bias.batch_stride != UNSET && p->bias.batch_stride != 0)
        usage_error("--bias_stride needs --bias_vector");
    if (x->bias_source != GEMMD_ROLE_BIAS_GRADIENT && !(x->bias_vector && x->gradient))
        usage_error("--bias_source a and b need --bias_vector and --gradient");
    if (!is_norm(p) && (x->no_gamma || r->epsilon != 1e-5))
        usage_error("--no_gamma and --epsilon are for layernorm and rmsnorm");
    if (scale_type && scale_type != GEMMD_F32 && scale_type != GEMMD_F64 && scale_type != GEMMD_I32)
        usage_error("--scale_type must be f32, f64, i32 or complex");
}

static uint64_t stored_rows(const gemmd_problem *problem, gemmd_role role)
{
    struct image image = image_of(problem, role);

    return image.strides.row == 1 ? image.counts.row : image.counts.col;
}

/* Naming an operand's type tells the plan that the operand will be there. */
static void spell_out_layouts(struct recipe *recipe, const struct extras *x)
{
    const uint64_t shared =
        ROLE_BIT(GEMMD_ROLE_BIAS) | ROLE_BIT(GEMMD_ROLE_GAMMA) | ROLE_BIT(GEMMD_ROLE_MASK);
    gemmd_problem *problem = &recipe->problem;

    FOR_EACH_ROLE(role)
        recipe->optional_roles |= x->wanted[role] ? ROLE_BIT(role) : 0;
    FOR_EACH_ROLE(role) {
        gemmd_layout *layout = problem_layout(problem, role);
        bool is_there = (required_roles(problem) | recipe->optional_roles) & ROLE_BIT(role);

        if (is_there)
            layout->type = image_of(problem, role).type;
        if (x->swizzled[role] && layout->order)
            usage_error("%s cannot both be swizzled and have an order",
                        word_name(&role_words, role));
        if (x->swizzled[role])
            layout->order = number_bits(layout->type) == 8 ? GEMMD_COL16_4R16 : GEMMD_COL16_4R8;
        /* hipBLASLt's log gives a swizzled matrix the leading dimension of a plain one. */
        if (x->swizzled[role] && layout->ld == stored_rows(problem, role))
            layout->ld = 0;
        if (layout->batch_stride == UNSET)
            layout->batch_stride =
                is_there && !(shared & ROLE_BIT(role)) ? packed_batch_stride(problem, role) : 0;
    }
}

/* The last value stands for those that are missing. */
static uint64_t size_for(const struct counts *sizes, size_t member, uint64_t otherwise)
{
    return sizes->count ? sizes->values[min_u64(member, sizes->count - 1)] : otherwise;
}

static void check_selection(const struct bench *bench, const struct extras *x)
{
    double requested = bench->requested_solutions;

    if (bench->iterations == 0 || x->recipe.problem.batch == 0)
        usage_error("--iters and --batch_count must be at least 1");
    if (requested != -1 && !(requested >= 1 && requested == floor(requested)))
        usage_error("--requested_solution is %g but must be a count, or -1 for all", requested);
    if (bench->solution_index && bench->algo_method != ALGO_INDEX)
        usage_error("--solution_index needs --algo_method index");
    if (bench->recipe_count > 1 && (!x->grouped || bench->algo_method || requested != 1))
        usage_error(
            "repeated sizes need --grouped_gemm, for which the daemon chooses the solution");
}

void bench_parse(const struct command *command, int argc, char **argv, struct bench *bench)
{
    static struct extras x = {{{sizeof(gemmd_problem), GEMMD_OP_MATMUL, GEMMD_F16, .batch = 1},
                               .alpha = 1,
                               .epsilon = 1e-5,
                               .clamp_max = INFINITY},
                              .bias_source = GEMMD_ROLE_BIAS_GRADIENT};

    *bench = (struct bench){.iterations = 10, .cold_iterations = 2, .requested_solutions = 1};
    FOR_EACH_ROLE(role)
        problem_layout(&x.recipe.problem, role)->batch_stride = UNSET;
    parse(command, argc, argv, bench, &x);
    bench->recipe_count = max_u64(max_u64(x.m.count, x.n.count), max_u64(x.k.count, 1));
    check_selection(bench, &x);
    refuse_idle_flags(&x);
    rename_for_rows(&x.recipe.problem);
    bench->compute_type = apply_compute_type(&x.recipe.problem, x.compute_type);
    x.recipe.fill = (enum fill)x.fill;
    apply_bias(&x);
    apply_modes(&x);
    bench->recipes = allocate(bench->recipe_count, sizeof *bench->recipes);
    for (size_t i = 0; i < bench->recipe_count; i++) {
        struct recipe *recipe = &bench->recipes[i];

        *recipe = x.recipe;
        recipe->seed = i;
        recipe->problem.m = size_for(&x.m, i, DEFAULT_SIZE);
        recipe->problem.n = size_for(&x.n, i, DEFAULT_SIZE);
        recipe->problem.k =
            size_for(&x.k, i, recipe->problem.op == GEMMD_OP_MATMUL ? DEFAULT_SIZE : 0);
        spell_out_layouts(recipe, &x);
        check_in_place(recipe);
    }
}
