#include "client-lib/gemmctl/bench/bench_flags.h"

#include <math.h>

#include "kernels/ops/bench_line.h"

/* clang-format off */
WORDS(fills, {FILL_UNIFORM, "hpl"}, {FILL_INTEGERS, "rand_int"}, {FILL_WAVES, "trig_float"},
      {FILL_ZEROS, "zero"}, {FILL_POSITIVE, "uniform_01"}, {FILL_NORMAL, "norm_dist"},
      {FILL_INTEGERS, "integer_exact"}, {FILL_INTEGERS, "uniform_low_precision"});
WORDS(algo_methods, {ALGO_HEURISTIC, "heuristic"}, {ALGO_ALL, "all"}, {ALGO_INDEX, "index"});
WORDS(algo_numbers, {ALGO_HEURISTIC, "0"}, {ALGO_ALL, "1"}, {ALGO_INDEX, "2"});
WORDS(api_methods, {true, "c"}, {true, "mix"}, {true, "cpp"}, {true, "grouped_gemm_c"});
WORDS(api_numbers, {true, "0"}, {true, "1"}, {true, "2"});
WORDS(activation_synonyms, {GEMMD_ACT_SWISH, "silu"});
WORDS(bias_sources, {GEMMD_ROLE_BIAS_GRADIENT, "d"}, {GEMMD_ROLE_SUM_A, "a"}, {GEMMD_ROLE_SUM_B, "b"});

#define AS_SCALE_WORD(constant, number, name) {SCALE_OF_MODE(number), name},
WORDS(scale_kinds, {0, "none"}, GEMMD_SCALE_MODE_LIST(AS_SCALE_WORD));
WORDS(scale_synonyms, {0, "0"}, {0, "false"},
      {SCALE_OF_MODE(GEMMD_SCALE_SCALAR), "1"}, {SCALE_OF_MODE(GEMMD_SCALE_SCALAR), "s"},
      {SCALE_OF_MODE(GEMMD_SCALE_SCALAR), "true"}, {SCALE_OF_MODE(GEMMD_SCALE_SCALAR), "f32_r"},
      {SCALE_OF_MODE(GEMMD_SCALE_VECTOR), "2"}, {SCALE_OF_MODE(GEMMD_SCALE_VECTOR), "v"},
      {SCALE_OF_MODE(GEMMD_SCALE_BLOCK_32), "3"}, {SCALE_SHUFFLED, "1001"},
      {SCALE_ABSENT + 4, "4"}, {SCALE_ABSENT + 5, "5"}, {SCALE_ABSENT + 6, "6"},
      {SCALE_ABSENT + 7, "7"}, {SCALE_ABSENT + 8, "8"},
      {SCALE_INT4, "1006"}, {SCALE_INT4 + 1, "1007"}, {SCALE_INT4 + 2, "1008"},
      {SCALE_INT4 + 3, "1009"}, {SCALE_INT4 + 4, "1010"}, {SCALE_INT4 + 5, "1011"},
      {SCALE_INT4 + 6, "1012"}, {SCALE_INT4 + 7, "1013"}, {SCALE_INT4 + 8, "1014"},
      {SCALE_INT4 + 9, "1015"}, {SCALE_INT4 + 10, "1016"}, {SCALE_INT4 + 11, "1017"});
WORDS(int4_encodings, {false, "signed"}, {true, "unsigned_bias8"});
WORDS(int4_encoding_numbers, {false, "0"}, {true, "1"});

WORDS(compute_synonyms,
      {GEMMD_F32, "s"}, {GEMMD_F32, "h"}, {GEMMD_F32, "c"}, {GEMMD_F32, "f32"}, {GEMMD_F32, "f32_c"},
      {GEMMD_F64, "d"}, {GEMMD_F64, "z"}, {GEMMD_F64, "f64"}, {GEMMD_F64, "f64_c"},
      {GEMMD_I32, "i"}, {GEMMD_I32, "i32"}, {GEMMD_TF32, "x"}, {GEMMD_TF32, "xf32"},
      {GEMMD_F32, "c_f16_r"}, {GEMMD_F32, "c_f16_pedantic_r"},
      {GEMMD_F32, "c_f32_r"}, {GEMMD_F32, "c_f32_pedantic_r"},
      {GEMMD_F64, "c_f64_r"}, {GEMMD_F64, "c_f64_pedantic_r"},
      {GEMMD_I32, "c_i32_r"}, {GEMMD_I32, "c_i32_pedantic_r"}, {GEMMD_TF32, "c_xf32_r"},
      {GEMMD_F16, "c_f32_fast_f16_r"}, {GEMMD_BF16, "c_f32_fast_bf16_r"});
/* clang-format on */

/* Each by the type that it sums in, or that it rounds the inputs to. f16_r sums in f32 too. */
static const struct word compute_types[] = {
    {GEMMD_F32, "f32_r"},       {GEMMD_F32, "f16_r"},          {GEMMD_F64, "f64_r"},
    {GEMMD_I32, "i32_r"},       {GEMMD_TF32, "xf32_r"},        {GEMMD_F16, "f32_f16_r"},
    {GEMMD_BF16, "f32_bf16_r"}, {GEMMD_F32_TERMS, "f32_terms"}};
const struct vocabulary compute_type_words = {compute_types, COUNT_OF(compute_types)};

/* The first operation, copy, is not one that the reference judges. */
#define AS_WORD(constant, number, name) {number, name},
static const struct word operations[] = {GEMMD_OP_LIST(AS_WORD)};
static const struct vocabulary functions = {operations + 1, COUNT_OF(operations) - 1};

static struct bench_flags said;

#define SAID(member) (&said.problem.member)
#define PROBLEM(member) SAID(recipe.problem.member)
#define MX_BLOCK "an MX block is 32 elements along k"
#define FIXED_COUNT "--iters and --cold_iters count the calls"
#define ONE_SCHEDULE "each solution schedules its own tiles; --stream_k chooses among them"

/* clang-format off */
static const struct flag problem_table[] = {
    {"function", 'f', FLAG_WORD, PROBLEM(op), "the operation (matmul)", &functions},
    {"sizem", 'm', FLAG_COUNTS, SAID(m), "rows of D (128)"},
    {"sizen", 'n', FLAG_COUNTS, SAID(n), "columns of D (128)"},
    {"sizek", 'k', FLAG_COUNTS, SAID(k), "the length of the sum (128)"},
    {"grouped_gemm", 0, FLAG_TOGGLE, SAID(grouped), "a product for each repeated -m, -n or -k"},
    {"batch_count", 0, FLAG_COUNT, PROBLEM(batch), "matrices in the batch (1)"},
    {"batch", 0, FLAG_COUNT, PROBLEM(batch), "the same"},
    {"transA", 0, FLAG_WORD, PROBLEM(trans_a), "op(A) (N)", &transpose_words},
    {"transB", 0, FLAG_WORD, PROBLEM(trans_b), "op(B) (N)", &transpose_words},
    {"order", 0, FLAG_WORD, PROBLEM(order), "of every matrix", &order_words},
    {"orderA", 0, FLAG_WORD, PROBLEM(a.order), "A's own", &order_words},
    {"orderB", 0, FLAG_WORD, PROBLEM(b.order), "B's own", &order_words},
    {"orderC", 0, FLAG_WORD, PROBLEM(c.order), "C's own", &order_words},
    {"orderD", 0, FLAG_WORD, PROBLEM(d.order), "D's own", &order_words},
    {"swizzleA", 0, FLAG_TOGGLE, SAID(swizzled[GEMMD_ROLE_A]), "A has its type's swizzled order"},
    {"swizzleB", 0, FLAG_TOGGLE, SAID(swizzled[GEMMD_ROLE_B]), "B has"},
    {"swizzleD", 0, FLAG_SWITCH, SAID(swizzled[GEMMD_ROLE_D]), "a transform's D has"},
    {"lda", 0, FLAG_COUNTS, SAID(lds[MATRIX_A]), "A's leading dimension (packed)"},
    {"ldb", 0, FLAG_COUNTS, SAID(lds[MATRIX_B]), "B's"},
    {"ldc", 0, FLAG_COUNTS, SAID(lds[MATRIX_C]), "C's"},
    {"ldd", 0, FLAG_COUNTS, SAID(lds[MATRIX_D]), "D's"},
    {"lde", 0, FLAG_COUNTS, SAID(lds[MATRIX_AUX]), "aux's"},
    {"broadcast", 0, FLAG_SWITCH, SAID(broadcast), "C is one column for all, or a mask one row"},
    {"stride_a", 0, FLAG_COUNTS, SAID(strides[MATRIX_A]), "A's batch stride (packed)"},
    {"stride_b", 0, FLAG_COUNTS, SAID(strides[MATRIX_B]), "B's"},
    {"stride_c", 0, FLAG_COUNTS, SAID(strides[MATRIX_C]), "C's"},
    {"stride_d", 0, FLAG_COUNTS, SAID(strides[MATRIX_D]), "D's"},
    {"stride_e", 0, FLAG_COUNTS, SAID(strides[MATRIX_AUX]), "aux's"},
    {"bias_stride", 0, FLAG_COUNT, PROBLEM(bias.batch_stride), "the bias's (0)"},
    {"any_stride", 0, FLAG_TOGGLE, SAID(any_stride), "keep strides that make a batch's matrices overlap"},
    {"alpha", 0, FLAG_NUMBER, SAID(recipe.alpha), "(1)"},
    {"beta", 0, FLAG_NUMBER, SAID(recipe.beta), "(0)"},
    {"alphai", 0, FLAG_NUMBER, SAID(recipe.alpha_imag), "alpha's imaginary part (0)"},
    {"betai", 0, FLAG_NUMBER, SAID(recipe.beta_imag), "beta's (0)"},
    {"device_scalars", 0, FLAG_SWITCH, SAID(device_scalars), "hold an alpha and a beta in buffers"},
    {"precision", 'r', FLAG_TYPE, PROBLEM(type), "of every operand (f16_r)"},
    {"a_type", 0, FLAG_TYPE, PROBLEM(a.type), "A's type"},
    {"b_type", 0, FLAG_TYPE, PROBLEM(b.type), "B's"},
    {"c_type", 0, FLAG_TYPE, PROBLEM(c.type), "C's"},
    {"d_type", 0, FLAG_TYPE, PROBLEM(d.type), "D's"},
    {"bias_type", 0, FLAG_TYPE, PROBLEM(bias.type), "the bias's"},
    {"aux_type", 0, FLAG_TYPE, PROBLEM(aux.type), "aux's"},
    {"compute_type", 0, FLAG_WORD, SAID(compute_type), "(A's own)", &compute_type_words, NULL, &compute_synonyms},
    {"compute_input_typeA", 0, FLAG_TYPE, PROBLEM(compute_a), "what to round A to"},
    {"compute_input_typeB", 0, FLAG_TYPE, PROBLEM(compute_b), "what to round B to"},
    {"scale_type", 0, FLAG_TYPE, SAID(scale_type), "alpha and beta always travel as doubles"},
    {"activation_type", 0, FLAG_WORD, PROBLEM(activation), "(none)", &activation_words, NULL, &activation_synonyms},
    {"activation_arg1", 0, FLAG_NUMBER, SAID(recipe.clamp_min), "the clamp's least (0)"},
    {"activation_arg2", 0, FLAG_NUMBER, SAID(recipe.clamp_max), "the clamp's most (inf)"},
    {"gated", 0, FLAG_SWITCH, SAID(gated), "the activation gates: A has 2m rows"},
    {"gradient", 0, FLAG_TOGGLE, SAID(gradient), "the activation's and the bias's gradients"},
    {"use_e", 0, FLAG_TOGGLE, SAID(wanted[GEMMD_ROLE_AUX]), "write aux"},
    {"bias_vector", 0, FLAG_TOGGLE, SAID(bias_vector), "add a bias, or write its gradient"},
    {"bias_source", 0, FLAG_WORD, SAID(bias_source), "what the gradient sums (d)", &bias_sources},
    {"bias_axis", 0, FLAG_WORD, PROBLEM(bias_axis), "a bias for each (row)", &axis_words},
    {"scaleA", 0, FLAG_WORD, SAID(scale_a), "A's scales; 0 to 3 are the first four", &scale_kinds, "1", &scale_synonyms},
    {"scaleB", 0, FLAG_WORD, SAID(scale_b), "B's", &scale_kinds, "1", &scale_synonyms},
    {"int4_encoding", 0, FLAG_WORD, SAID(is_int4_biased), "of an A of i4 (signed)", &int4_encodings, NULL, &int4_encoding_numbers},
    {"zeroA", 0, FLAG_SWITCH, SAID(wanted[GEMMD_ROLE_ZERO_A]), "A's integer weights have zero points"},
    {"zeroB", 0, FLAG_SWITCH, SAID(wanted[GEMMD_ROLE_ZERO_B]), "B's have"},
    {"scaleC", 0, FLAG_TOGGLE, SAID(wanted[GEMMD_ROLE_SCALE_C]), "scale C"},
    {"scaleD", 0, FLAG_TOGGLE, SAID(wanted[GEMMD_ROLE_SCALE_D]), "scale D"},
    {"scaleE", 0, FLAG_TOGGLE, SAID(wanted[GEMMD_ROLE_SCALE_AUX]), "scale aux"},
    {"scaleAlpha_vector", 0, FLAG_TOGGLE, SAID(wanted[GEMMD_ROLE_ALPHA_VECTOR]), "a vector of alphas"},
    {"amaxD", 0, FLAG_TOGGLE, SAID(wanted[GEMMD_ROLE_AMAX_D]), "write D's largest magnitude"},
    {"mask", 0, FLAG_SWITCH, SAID(wanted[GEMMD_ROLE_MASK]), "add a mask to a softmax"},
    {"causal", 0, FLAG_SWITCH, SAID(causal), "mask a softmax causally"},
    {"epsilon", 0, FLAG_NUMBER, SAID(recipe.epsilon), "a norm's (1e-5)"},
    {"constant_a", 0, FLAG_SWITCH, SAID(constant_a), "a constant stands for an elementwise A"},
    {"constant_b", 0, FLAG_SWITCH, SAID(constant_b), "or for B"},
    {"no_gamma", 0, FLAG_SWITCH, SAID(no_gamma), "leave out a norm's gamma"},
    {"mean", 0, FLAG_SWITCH, SAID(wanted[GEMMD_ROLE_MEAN]), "write a layernorm's means"},
    {"invvar", 0, FLAG_SWITCH, SAID(wanted[GEMMD_ROLE_INVVAR]), "write a norm's invvar"},
    {"c_equal_d", 0, FLAG_TOGGLE, SAID(recipe.in_place), "write the result over C, X or a transform's A"},
    {"set", 0, FLAG_TEXTS, SAID(settings), "what no flag says, as in 'outer_batch=2 unaligned=b'"},
    {"batch_mode", 0, FLAG_FIXED, NULL, "a batch is strided, and --grouped_gemm takes the place of pointer arrays"},
    {"scaleABlockRowSize", 0, FLAG_FIXED, (char[]){"32"}, MX_BLOCK},
    {"scaleABlockColSize", 0, FLAG_FIXED, (char[]){"1"}, MX_BLOCK},
    {"scaleBBlockRowSize", 0, FLAG_FIXED, (char[]){"1"}, MX_BLOCK},
    {"scaleBBlockColSize", 0, FLAG_FIXED, (char[]){"32"}, MX_BLOCK},
    {"amaxScaleA", 0, FLAG_REFUSED, NULL, "a product does not find its own scale; time -f amax and --scaleA 1 apart"},
    {"amaxScaleB", 0, FLAG_REFUSED, NULL, "a product does not find its own scale; time -f amax and --scaleB 1 apart"},
};

static const struct flag general_table[] = {
    {"problem", 0, FLAG_TEXT, &said.problem_text, "the whole problem, as reports print it"},
    {"device", 0, FLAG_TEXT, &said.device, "cpu, gpu, gpu:N or N"},
    {"api_method", 0, FLAG_WORD, &said.is_upstream, "all the same here", &api_methods, NULL, &api_numbers},
    {"data", 0, FLAG_REFUSED, NULL, "that file is binary; give the YAML that it was made from"},
};

static const struct flag plan_table[] = {
    {"split_k", 0, FLAG_WORD, &said.plan.split_k, "split-K (allowed)", &wish_words},
    {"splitk", 0, FLAG_COUNT, &said.plan.split_count, "1 forbids split-K, and more forces it"},
    {"stream_k", 0, FLAG_WORD, &said.plan.stream_k, "stream-K (allowed)", &wish_words},
    {"compute_units", 0, FLAG_COUNT, &said.plan.compute_units, "the most to use (all)"},
    {"sm_count_target", 0, FLAG_COUNT, &said.plan.compute_units, "the same"},
    {"uniform_summation_order", 0, FLAG_TOGGLE, &said.plan.is_uniform, "forbid split-K and stream-K"},
    {"streamk_tile_scheduling", 0, FLAG_IDLE_VALUE, NULL, ONE_SCHEDULE},
    {"hybrid_assignment_policy", 0, FLAG_IDLE_VALUE, NULL, ONE_SCHEDULE},
    {"reproducible", 0, FLAG_SWITCH, &said.plan.reproducible, "ignore tuning"},
};

static const struct flag run_table[] = {
    {"initialization", 0, FLAG_WORD, &said.run.fill, "the data (hpl)", &fills},
    {"HMM", 0, FLAG_TOGGLE, &said.run.in_host_buffers, "keep the operands in host buffers"},
    {"iters", 'i', FLAG_COUNT, &said.run.iterations, "timed calls (10)"},
    {"cold_iters", 'j', FLAG_COUNT, &said.run.cold_iterations, "calls before those (2)"},
    {"rotating", 0, FLAG_COUNT, &said.run.rotating_mib, "MiB of operands to rotate through (0)"},
    {"verify", 'v', FLAG_TOGGLE, &said.run.verify, "check the result; exit 1 if it is wrong"},
    {"ulp", 0, FLAG_TOGGLE, &said.run.verify_in_ulps, "the same; there are no columns for ULPs"},
    {"solution", 0, FLAG_TEXT, &said.run.solution, "run the solution of this name"},
    {"algo_method", 0, FLAG_WORD, &said.run.algo_method, "which solutions", &algo_methods, NULL, &algo_numbers},
    {"solution_index", 0, FLAG_NUMBER, &said.run.solution_index, "a rank, for --algo_method index"},
    {"requested_solution", 0, FLAG_NUMBER, &said.run.requested_solutions, "how many (1); -1: all"},
    {"skip_slow_solution_ratio", 0, FLAG_NUMBER, &said.run.skip_ratio, "skip one whose warm-up times this exceeds the best (0)"},
    {"print_kernel_info", 0, FLAG_TOGGLE, &said.run.print_kernel_info, "name each solution"},
    {"log_function_name", 0, FLAG_TOGGLE, &said.run.print_function, "give a matmul a function column too"},
    {"yaml", 0, FLAG_TEXT, &said.run.file, "run each problem of this YAML list or log"},
    {"function_filter", 0, FLAG_TEXT, &said.run.function_filter, "only those whose function's name holds this"},
    {"version", 0, FLAG_SWITCH, &said.run.print_version, "show the release"},
    {"wgm", 0, FLAG_IDLE_VALUE, NULL, "each solution orders its own tiles; --algo_method all tries them all"},
    {"flush", 0, FLAG_IDLE_TOGGLE, NULL, "the instruction cache is never flushed; --rotating keeps the data cold"},
    {"use_gpu_timer", 0, FLAG_IDLE_TOGGLE, NULL, "the calls are queued back to back and timed by the clock"},
    {"use_user_args", 0, FLAG_IDLE_TOGGLE, NULL, "a group's arguments always travel with its request"},
    {"workspace", 0, FLAG_IDLE_VALUE, NULL, "the daemon has workspace of its own"},
    {"dump_matrix", 0, FLAG_IDLE_TOGGLE, NULL, "'gemmctl matmul' computes on files"},
    {"cotenant-cus", 0, FLAG_FIXED, NULL, "run a second bench beside this one"},
    {"cotenant-max-occupancy", 0, FLAG_IDLE_VALUE, NULL, "there is no cotenant"},
    {"adaptive", 0, FLAG_IDLE_TOGGLE, NULL, FIXED_COUNT},
    {"adaptive_warmup_time", 0, FLAG_IDLE_VALUE, NULL, FIXED_COUNT},
    {"adaptive_sample_time", 0, FLAG_IDLE_VALUE, NULL, FIXED_COUNT},
    {"adaptive_measure_time", 0, FLAG_IDLE_VALUE, NULL, FIXED_COUNT},
    {"adaptive_max_measure_time", 0, FLAG_IDLE_VALUE, NULL, FIXED_COUNT},
    {"adaptive_min_iters", 0, FLAG_IDLE_VALUE, NULL, FIXED_COUNT},
    {"adaptive_max_iters", 0, FLAG_IDLE_VALUE, NULL, FIXED_COUNT},
    {"adaptive_noise_threshold", 0, FLAG_IDLE_VALUE, NULL, FIXED_COUNT},
    {"adaptive_stability_threshold", 0, FLAG_IDLE_VALUE, NULL, FIXED_COUNT},
    {"adaptive_stability_window", 0, FLAG_IDLE_VALUE, NULL, FIXED_COUNT},
    {"adaptive_stability_interval", 0, FLAG_IDLE_VALUE, NULL, FIXED_COUNT},
};
/* clang-format on */

enum {
    GROUP_PROBLEM,
    GROUP_GENERAL,
    GROUP_PLAN,
    GROUP_RUN,
    GROUP_COUNT
};

static void fill_groups(struct flag_group *groups, enum bench_use use)
{
    groups[GROUP_PROBLEM] = FLAG_GROUP(problem_table);
    groups[GROUP_GENERAL] = FLAG_GROUP(general_table);
    groups[GROUP_PLAN] = (struct flag_group){plan_table, COUNT_OF(plan_table), use < TO_PLAN};
    groups[GROUP_RUN] = (struct flag_group){run_table, COUNT_OF(run_table), use < TO_RUN};
}

static void set_defaults(void)
{
    memset(&said, 0, sizeof said);
    said.problem.recipe =
        (struct recipe){{sizeof(gemmd_problem), GEMMD_OP_MATMUL, GEMMD_F16, .batch = 1},
                        .alpha = 1,
                        .epsilon = 1e-5,
                        .clamp_max = INFINITY,
                        .temperature = 1};
    said.problem.bias_source = GEMMD_ROLE_BIAS_GRADIENT;
    said.run = (struct run_flags){DEFAULT_ITERATIONS, DEFAULT_COLD_ITERATIONS, .solution_index = -1,
                                  .requested_solutions = 1};
    FOR_EACH_ROLE(role)
        problem_layout(&said.problem.recipe.problem, role)->batch_stride = STRIDE_UNSET;
}

gemmd_status bench_words_of_text(const char *text, struct words *words, struct reason *why)
{
    struct problem_text line;
    struct problem_key key;

    TRY(key_from_text(text, &key, why));
    bench_line(&key, NULL, &line);
    return words_split(words, strchr(line.text, ' '), why);
}

static gemmd_status read_words(const struct words *words, struct flag_group *groups,
                               struct reason *why)
{
    int rest;

    TRY(flags_read(words->count, words->items, groups, GROUP_COUNT, &rest, why));
    if (rest < words->count)
        return REFUSE(why, GEMMD_INVALID, "\"%.60s\" is neither an option nor the value of one",
                      words->items[rest]);
    return GEMMD_OK;
}

static gemmd_status expand_problem_text(struct flag_group *groups, struct reason *why)
{
    static struct words expanded;

    if (said.problem_text && groups[GROUP_PROBLEM].given)
        return REFUSE(why, GEMMD_INVALID,
                      "--problem gives the whole problem, so --%s cannot join it",
                      groups[GROUP_PROBLEM].given);
    if (said.problem_text) {
        words_free(&expanded);
        TRY(bench_words_of_text(said.problem_text, &expanded, why));
        TRY(read_words(&expanded, groups, why));
    }
    said.problem_flag = said.problem_text ? "problem" : groups[GROUP_PROBLEM].given;
    return GEMMD_OK;
}

const struct bench_flags *bench_flags_parse(const struct command *command, int argc, char **argv,
                                            enum bench_use use, struct flag_group own, int wanted,
                                            char ***files)
{
    struct flag_group groups[1 + GROUP_COUNT] = {own};
    struct reason why;

    set_defaults();
    fill_groups(groups + 1, use);
    *files = parse_flag_groups(command, argc, argv, groups, COUNT_OF(groups), wanted);
    if (expand_problem_text(groups + 1, &why) != GEMMD_OK)
        usage_error("%s", why.text);
    connect_options.device = said.device;
    return &said;
}

gemmd_status bench_flags_read(const struct words *words, const struct words *command_line,
                              enum bench_use use, const struct bench_flags **flags,
                              struct reason *why)
{
    struct flag_group groups[GROUP_COUNT + 1] = {[GROUP_COUNT] = common_flags};
    int rest;

    *flags = &said;
    set_defaults();
    fill_groups(groups, use);
    said.is_upstream = strcmp(words->items[0], "hipblaslt-bench") == 0;
    TRY(read_words(words, groups, why));
    TRY(expand_problem_text(groups, why));
    if (!said.problem_flag)
        return REFUSE(why, GEMMD_INVALID, "this describes no problem");
    if (!command_line)
        return GEMMD_OK;
    return flags_read(command_line->count, command_line->items, groups, COUNT_OF(groups), &rest,
                      why);
}

const struct flag *bench_flag_named(const char *name)
{
    struct flag_group groups[GROUP_COUNT];
    const struct flag *flag = NULL;

    fill_groups(groups, TO_RUN);
    for (size_t i = 0; i < GROUP_COUNT && !flag; i++)
        flag = flag_named(&groups[i], name);
    return flag;
}
