#include <math.h>

#include "client-lib/gemmctl/bench.h"
#include "proto/util.h"

#define WORDS(name, ...)                                     \
    static const struct word name##_table[] = {__VA_ARGS__}; \
    static const struct vocabulary name = {name##_table, COUNT_OF(name##_table)}

WORDS(functions, {GEMMD_OP_MATMUL, "matmul"}, {GEMMD_OP_SOFTMAX, "softmax"},
      {GEMMD_OP_LAYERNORM, "layernorm"}, {GEMMD_OP_AMAX, "amax"});
WORDS(transposes, {GEMMD_NO_TRANS, "N"}, {GEMMD_TRANS, "T"}, {GEMMD_TRANS, "C"});
WORDS(fills, {FILL_UNIFORM, "hpl"}, {FILL_INTEGERS, "rand_int"}, {FILL_WAVES, "trig_float"},
      {FILL_ZEROS, "zero"});
WORDS(algo_methods, {ALGO_HEURISTIC, "heuristic"}, {ALGO_ALL, "all"}, {ALGO_INDEX, "index"});
WORDS(api_methods, {0, "c"}, {0, "mix"}, {0, "cpp"});
WORDS(only_f32, {0, "f32_r"});
WORDS(only_d, {0, "d"});
WORDS(only_off, {0, "0"});

#define REFUSED(name)         \
    {                         \
        name, 0, FLAG_REFUSED \
    }

/* What the flags say, before it is worked into the recipe. */
struct extras {
    uint32_t fill, settled; /* `settled` receives the flags that have only one possible value */
    bool bias_vector, any_stride;
};

#define UNSET UINT64_MAX

static void parse(const struct command *command, int argc, char **argv, struct bench *bench,
                  struct extras *extras)
{
    gemmd_problem *p = &bench->recipe.problem;
    /* clang-format off */
    const struct flag flags[] = {
        {"function", 'f', FLAG_WORD, &p->op, "the operation (matmul)", &functions},
        {"sizem", 'm', FLAG_COUNT, &p->m, "rows of D (128)"},
        {"sizen", 'n', FLAG_COUNT, &p->n, "columns of D (128)"},
        {"sizek", 'k', FLAG_COUNT, &p->k, "the length of the sum (128)"},
        {"batch_count", 0, FLAG_COUNT, &p->batch, "matrices in the batch (1)"},
        {"transA", 0, FLAG_WORD, &p->trans_a, "op(A) (N)", &transposes},
        {"transB", 0, FLAG_WORD, &p->trans_b, "op(B) (N)", &transposes},
        {"order", 0, FLAG_WORD, &p->order, "of every matrix (column for matmul)", &order_words},
        {"lda", 0, FLAG_COUNT, &p->a.ld, "A's leading dimension (packed)"},
        {"ldb", 0, FLAG_COUNT, &p->b.ld, "B's"},
        {"ldc", 0, FLAG_COUNT, &p->c.ld, "C's"},
        {"ldd", 0, FLAG_COUNT, &p->d.ld, "D's"},
        {"stride_a", 0, FLAG_COUNT, &p->a.batch_stride, "A's batch stride (packed)"},
        {"stride_b", 0, FLAG_COUNT, &p->b.batch_stride, "B's"},
        {"stride_c", 0, FLAG_COUNT, &p->c.batch_stride, "C's"},
        {"stride_d", 0, FLAG_COUNT, &p->d.batch_stride, "D's"},
        {"bias_stride", 0, FLAG_COUNT, &p->bias.batch_stride, "the bias's (0)"},
        {"any_stride", 0, FLAG_SWITCH, &extras->any_stride, "take strides as given, as always here"},
        {"alpha", 0, FLAG_NUMBER, &bench->recipe.alpha, "(1)"},
        {"beta", 0, FLAG_NUMBER, &bench->recipe.beta, "(0)"},
        {"precision", 'r', FLAG_TYPE, &p->type, "of every operand (f16_r)"},
        {"a_type", 0, FLAG_TYPE, &p->a.type, "A's type"},
        {"b_type", 0, FLAG_TYPE, &p->b.type, "B's"},
        {"c_type", 0, FLAG_TYPE, &p->c.type, "C's"},
        {"d_type", 0, FLAG_TYPE, &p->d.type, "D's"},
        {"bias_type", 0, FLAG_TYPE, &p->bias.type, "the bias's (D's)"},
        {"compute_type", 0, FLAG_WORD, &extras->settled, "of the sums", &only_f32},
        {"scale_type", 0, FLAG_WORD, &extras->settled, "of alpha and beta", &only_f32},
        {"activation_type", 0, FLAG_WORD, &p->activation, "(none)", &activation_words},
        {"bias_vector", 0, FLAG_SWITCH, &extras->bias_vector, "add a bias"},
        {"bias_source", 0, FLAG_WORD, &extras->settled, "whose rows the bias follows", &only_d},
        {"scaleA", 0, FLAG_WORD, &extras->settled, "A's scale", &only_off},
        {"scaleB", 0, FLAG_WORD, &extras->settled, "B's scale", &only_off},
        {"c_equal_d", 0, FLAG_SWITCH, &bench->recipe.in_place, "write the result over C, or over X"},
        {"initialization", 0, FLAG_WORD, &extras->fill, "the data (hpl)", &fills},
        {"iters", 'i', FLAG_COUNT, &bench->iterations, "timed calls (10)"},
        {"cold_iters", 'j', FLAG_COUNT, &bench->cold_iterations, "calls before those (2)"},
        {"rotating", 0, FLAG_COUNT, &bench->rotating_mib, "MiB of operands to rotate through (0)"},
        {"verify", 'v', FLAG_SWITCH, &bench->verify, "check the result; exit 1 if it is wrong"},
        {"api_method", 0, FLAG_WORD, &extras->settled, "all the same here", &api_methods},
        {"algo_method", 0, FLAG_WORD, &bench->algo_method, "which solutions", &algo_methods},
        {"solution_index", 0, FLAG_COUNT, &bench->solution_index, "a rank, for --algo_method index"},
        {"requested_solution", 0, FLAG_NUMBER, &bench->requested_solutions, "how many (1); -1: all"},
        {"print_kernel_info", 0, FLAG_SWITCH, &bench->print_kernel_info, "name each solution"},
        {"device", 0, FLAG_TEXT, &connect_options.device, "cpu, gpu, gpu:N or N; else $GEMMD_DEVICE"},
        REFUSED("lde"), REFUSED("stride_e"), REFUSED("use_e"), REFUSED("aux_type"),
        REFUSED("gradient"), REFUSED("activation_arg1"), REFUSED("activation_arg2"),
        REFUSED("scaleC"), REFUSED("scaleD"), REFUSED("scaleAlpha_vector"), REFUSED("amaxScaleA"),
        REFUSED("amaxScaleB"), REFUSED("swizzleA"), REFUSED("swizzleB"), REFUSED("grouped_gemm"),
        REFUSED("compute_input_typeA"), REFUSED("compute_input_typeB"), REFUSED("batch_mode"),
        REFUSED("splitk"), REFUSED("wgm"), REFUSED("workspace"), REFUSED("flush"), REFUSED("HMM"),
        REFUSED("use_gpu_timer"), REFUSED("use_user_args"), REFUSED("yaml"), REFUSED("data"),
        REFUSED("function_filter"), REFUSED("log_function_name"),
    };
    /* clang-format on */

    parse_flags(command, argc, argv, flags, COUNT_OF(flags), 0);
}

static uint64_t main_roles(const gemmd_problem *problem)
{
    if (problem->op != GEMMD_OP_MATMUL)
        return ROLE_BIT(GEMMD_ROLE_X) | ROLE_BIT(GEMMD_ROLE_Y);
    return ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B) | ROLE_BIT(GEMMD_ROLE_C) |
           ROLE_BIT(GEMMD_ROLE_D);
}

static void spell_out_layouts(gemmd_problem *problem)
{
    FOR_EACH_ROLE(role) {
        gemmd_layout *layout = problem_layout(problem, role);
        bool is_main = main_roles(problem) & ROLE_BIT(role);

        if (is_main && !layout->type)
            layout->type = problem->type;
        if (layout->batch_stride == UNSET)
            layout->batch_stride = is_main ? packed_batch_stride(problem, role) : 0;
    }
}

static void complete_matmul(struct recipe *recipe, const struct extras *extras)
{
    gemmd_problem *problem = &recipe->problem;

    recipe->optional_roles = ROLE_BIT(GEMMD_ROLE_C);
    if (recipe->in_place)
        problem->d = problem->c;
    /* hipBLASLt's log gives a bias type whether or not there is a bias. */
    if (!extras->bias_vector) {
        problem->bias = (gemmd_layout){0};
        return;
    }
    recipe->optional_roles |= ROLE_BIT(GEMMD_ROLE_BIAS);
    if (!problem->bias.type)
        problem->bias.type = problem->d.type;
}

static void check_selection(const struct bench *bench)
{
    double requested = bench->requested_solutions;

    if (bench->iterations == 0 || bench->recipe.problem.batch == 0)
        usage_error("--iters and --batch_count must be at least 1");
    if (requested != -1 && !(requested >= 1 && requested == floor(requested)))
        usage_error("--requested_solution is %g but must be a count, or -1 for all", requested);
    if (bench->solution_index && bench->algo_method != ALGO_INDEX)
        usage_error("--solution_index needs --algo_method index");
}

void bench_parse(const struct command *command, int argc, char **argv, struct bench *bench)
{
    struct recipe *recipe = &bench->recipe;
    gemmd_problem *problem = &recipe->problem;
    struct extras extras = {0};

    *bench = (struct bench){.recipe = {.alpha = 1, .epsilon = 1e-5},
                            .iterations = 10,
                            .cold_iterations = 2,
                            .requested_solutions = 1};
    *problem = (gemmd_problem){sizeof *problem, GEMMD_OP_MATMUL, GEMMD_F16, .m = 128,
                               .n = 128,        .k = UNSET,      .batch = 1};
    FOR_EACH_ROLE(role)
        problem_layout(problem, role)->batch_stride = UNSET;
    parse(command, argc, argv, bench, &extras);
    check_selection(bench);
    recipe->fill = (enum fill)extras.fill;
    if (problem->k == UNSET)
        problem->k = problem->op == GEMMD_OP_MATMUL ? 128 : 0;
    spell_out_layouts(problem);
    if (problem->op == GEMMD_OP_MATMUL)
        complete_matmul(recipe, &extras);
    else if (recipe->alpha != 1 || recipe->beta != 0 || extras.bias_vector ||
             (recipe->in_place && problem->op == GEMMD_OP_AMAX))
        usage_error(
            "--alpha, --beta and --bias_vector are for matmul, and amax cannot be in place");
    if (problem->op == GEMMD_OP_LAYERNORM)
        recipe->optional_roles = ROLE_BIT(GEMMD_ROLE_GAMMA) | ROLE_BIT(GEMMD_ROLE_BIAS);
}
