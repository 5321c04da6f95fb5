/* How long calls are sliced on Hopper and on the CPU, by the cost model's estimates. */
#include <math.h>

#include "daemon/staging/pipeline.h"
#include "daemon/tuning/results.h"
#include "daemon/worker/engine/launch.h"
#include "kernels/ops/problem_check.h"
#include "kernels/ops/problem_text.h"
#include "kernels/reference/sample.h"
#include "tests/support/hopper_cards.h"
#include "tests/support/test.h"

#define CUBE "matmul m=8192 n=8192 k=8192 type=bf16 trans_a=T"
#define F64_CUBE "matmul m=8192 n=8192 k=8192 type=f64 trans_a=T"

/* Any of this many of the model's likeliest solutions may win a tuning. */
#define LIKELY_WINNERS 4

extern const struct family hopper_matmul_family, hopper_rows_family, hopper_wide_family,
    hopper_attention_family;

static struct last_slice_choice last_slice_choice;
static const struct slice_goal beside_others = {SHARED_SLICE_NS, &last_slice_choice};
/* So short that stream-K cannot afford it. */
static const struct slice_goal very_short = {100e3, &last_slice_choice};
static struct catalogue catalogue;
static struct call call;
static struct choice ranking[MAX_SOLUTIONS];

struct outcome {
    unsigned solution;
    double longest_ns, total_ns;
};

static int simulate_an_h200(void **state)
{
    static struct device device = {.families = {&hopper_matmul_family, &hopper_wide_family,
                                                &hopper_rows_family, &hopper_attention_family,
                                                &portable_family},
                                   .family_count = 5};
    struct reason why;

    (void)state;
    device.targets[0] = hopper_target(H200_BYTES_PER_NS);
    return catalogue_init(&catalogue, &device, &why) != GEMMD_OK;
}

/* Returns how many solutions it has. */
static unsigned set_problem(const char *problem)
{
    struct problem_key key;
    struct reason why;

    assert_int_equal(key_from_text(problem, &key, &why), GEMMD_OK);
    assert_int_equal(key_call(&key, NULL, &call, &why), GEMMD_OK);
    return catalogue_rank(&catalogue, &call, ranking);
}

/* An operand with one head has no stride. */
static uint64_t first_head_of(const struct call *part, gemmd_role role)
{
    const struct tensor *whole = &call.operands[role].tensor;

    return (part->operands[role].tensor.address - whole->address) /
           max_u64(whole->batch_stride * type_bits(whole->type) / 8, 1);
}

/* The slice's first and last heads must find the same keys as they do in the whole. */
static void check_heads(const struct call *part)
{
    uint64_t first = first_head_of(part, GEMMD_ROLE_X), last = part->problem.batch - 1;

    assert_int_equal(part->problem.batch % part->problem.heads_per_kv, 0);
    assert_int_equal(first_head_of(part, GEMMD_ROLE_KEYS), first / call.problem.heads_per_kv);
    assert_int_equal(first_head_of(part, GEMMD_ROLE_VALUES) + last / part->problem.heads_per_kv,
                     (first + last) / call.problem.heads_per_kv);
}

static struct outcome slice(struct choice whole, struct slice_goal goal)
{
    static struct call_slices slices;
    static struct call part;

    assert_true(call_slices_plan(&catalogue, &call, whole, goal, &slices));

    struct outcome outcome = {slices.choice.index};
    uint64_t products = 0;
    for (bool has_more = true; has_more;) {
        struct choice choice;

        has_more = call_slices_take(&slices, &catalogue, &part, &choice);
        if (call.problem.op == GEMMD_OP_ATTENTION)
            check_heads(&part);
        outcome.longest_ns = fmax(outcome.longest_ns, choice.estimate_ns);
        outcome.total_ns += choice.estimate_ns;
        products +=
            part.problem.m * part.problem.n * part.problem.batch * max_u64(part.problem.k, 1);
    }
    assert_int_equal(products, call.problem.m * call.problem.n * call.problem.batch *
                                   max_u64(call.problem.k, 1));
    return outcome;
}

static struct choice stream_k(void)
{
    int index = catalogue_find(&catalogue, GEMMD_OP_MATMUL, "hopper_128x256_b2_stream");
    struct choice choice = {0};

    assert_true(index >= 0 && catalogue_estimate(&catalogue, (unsigned)index, &call, &choice));
    return choice;
}

static void record_flaw(unsigned solution, const char *flaw)
{
    Gemmd__Timing timing = GEMMD__TIMING__INIT, *timings[] = {&timing};
    Gemmd__Tuning tuning = GEMMD__TUNING__INIT;

    timing.solution = (char *)catalogue.solutions[solution]->name;
    timing.flaw = (char *)flaw;
    tuning.problem = CUBE;
    tuning.release = GEMMD_RELEASE;
    tuning.n_timings = COUNT_OF(timings);
    tuning.timings = timings;
    results_learn(&catalogue, &tuning, true);
}

TEST(slices_are_short_and_cheap_whichever_solution_wins_the_whole)
{
    static const char *const problems[] = {
        CUBE, "matmul m=16384 n=16384 k=16384 type=f16",
        "matmul m=8192 n=8192 k=8192 type=f8 d.type=bf16 trans_a=T",
        "matmul m=28672 n=2048 k=4096 type=bf16 trans_a=T",
        "matmul m=4096 n=4096 k=4096 type=f64 trans_a=T"};

    for (size_t p = 0; p < COUNT_OF(problems); p++) {
        assert_true(set_problem(problems[p]) >= LIKELY_WINNERS);
        for (unsigned i = 0; i < LIKELY_WINNERS; i++) {
            struct outcome outcome = slice(ranking[i], beside_others);

            assert_int_equal(slice(ranking[i], beside_others).solution, outcome.solution);
            assert_in_range(outcome.longest_ns, 1, 1.25 * SHARED_SLICE_NS);
            assert_in_range(outcome.total_ns, 1, 1.1 * ranking[i].estimate_ns);
        }
    }
}

TEST(slices_that_are_short_enough_still_go_to_a_cheaper_solution)
{
    set_problem("matmul m=7168 n=7168 k=8192 type=bf16 trans_a=T");

    struct outcome kept = slice(stream_k(), (struct slice_goal){SHARED_SLICE_NS});
    assert_in_range(kept.longest_ns, 1, SHARED_SLICE_NS);
    assert_true(slice(stream_k(), beside_others).total_ns < 0.98 * kept.total_ns);
}

TEST(the_solution_changes_only_where_that_is_allowed)
{
    set_problem(CUBE);

    struct choice whole = stream_k();
    assert_int_not_equal(slice(whole, very_short).solution, whole.index);
    assert_int_equal(slice(whole, (struct slice_goal){very_short.max_ns}).solution, whole.index);
}

TEST(a_solution_with_a_known_flaw_never_takes_over)
{
    set_problem(CUBE);

    unsigned alternative = slice(stream_k(), very_short).solution;
    record_flaw(alternative, "wrong");
    assert_int_not_equal(slice(stream_k(), very_short).solution, alternative);
}

TEST(a_product_that_is_long_only_in_k_has_short_and_cheap_slices)
{
    static const char *const problems[] = {
        "matmul m=1024 n=1024 k=1048576 type=f32 trans_a=T",
        "matmul m=1024 n=1024 k=1048576 type=f32 trans_b=T",
        "matmul m=256 n=256 k=16777216 type=bf16 trans_a=T bias.type=f32 activation=gelu",
        "matmul m=4096 n=4096 k=1048576 type=bf16 trans_b=T",
        "matmul m=512 n=512 k=1048576 type=f64"};
    const struct slice_goal goal = {SHARED_SLICE_NS, &last_slice_choice, PLACEHOLDER_ADDRESS};

    for (size_t p = 0; p < COUNT_OF(problems); p++) {
        set_problem(problems[p]);

        struct outcome outcome = slice(ranking[0], goal);
        assert_in_range(outcome.longest_ns, 1, 1.4 * SHARED_SLICE_NS);
        assert_in_range(outcome.total_ns, 1, 1.1 * ranking[0].estimate_ns);
    }
}

TEST(k_stays_whole_where_a_plan_forbids_cutting_it)
{
    const struct catalogue uniform = catalogue_constrain(
        &catalogue, (struct constraints){.forbidden_decompositions = DECOMPOSITION_SPLIT_K});
    const struct slice_goal goal = {SHARED_SLICE_NS, .partial_sums = PLACEHOLDER_ADDRESS};
    static struct call_slices slices;

    set_problem("matmul m=256 n=256 k=16777216 type=bf16 trans_a=T");
    assert_true(call_slices_plan(&catalogue, &call, ranking[0], goal, &slices));
    assert_true(call_slices_cut_k(&slices));
    assert_true(catalogue_rank(&uniform, &call, ranking) > 0);
    assert_false(call_slices_plan(&uniform, &call, ranking[0], goal, &slices) &&
                 call_slices_cut_k(&slices));
}

/* On so few compute units the whole takes seconds, although its partial sums would fit at once. */
TEST(no_product_keeps_the_partial_sums_for_long)
{
    const struct catalogue narrow =
        catalogue_constrain(&catalogue, (struct constraints){.compute_units = 2});
    const struct slice_goal goal = {SHARED_SLICE_NS, .partial_sums = PLACEHOLDER_ADDRESS};
    static struct call_slices slices;
    static struct call part;
    double held_ns = 0;

    set_problem("matmul m=2048 n=2048 k=1048576 type=f32 trans_a=T");
    assert_true(catalogue_rank(&narrow, &call, ranking) > 0);
    assert_true(call_slices_plan(&narrow, &call, ranking[0], goal, &slices));
    assert_true(call_slices_cut_k(&slices));
    do {
        struct choice choice;

        call_slices_take(&slices, &narrow, &part, &choice);
        held_ns += choice.estimate_ns;
    } while (slices.starts[AXIS_K] > 0);
    assert_in_range(held_ns, 1, 600e6);
}

static void ignore_steps(struct steps *steps)
{
    (void)steps;
}

/* Puts every operand in a host buffer, and returns a catalogue with the default staging memory. */
static struct catalogue stage_problem(const char *problem, struct partition *partition)
{
    struct catalogue staging = catalogue;

    staging.target.staging_bytes = UINT64_C(1) << 30;
    staging.target.bus_bytes_per_ns = 50;
    set_problem(problem);
    FOR_EACH_ROLE_IN(role, call.roles)
        call.operands[role].in_host_buffer = true;
    assert_true(partition_choose(&call, &staging, ranking[0], partition));
    return staging;
}

TEST(the_pieces_of_a_staged_product_have_short_slices)
{
    static struct pipeline pipeline;
    static struct steps steps = {.run = ignore_steps};
    struct partition partition;
    const struct catalogue staging = stage_problem(F64_CUBE, &partition);
    double longest_ns = 0;

    pipeline_begin(&pipeline, &partition, &staging, ANY_SOLUTION, beside_others);
    while (!pipeline_has_ended(&pipeline)) {
        double ns = pipeline_advance(&pipeline, &staging.target, &steps);

        /* The estimate of a piece's last slice has the wait for the bus in it. */
        if (pipeline.has_slices_left)
            longest_ns = fmax(longest_ns, ns);
    }
    assert_in_range(longest_ns, 1, 1.25 * SHARED_SLICE_NS);
}

/* The results that the first so many pieces make. */
struct first_pieces {
    unsigned left;
    uint64_t results;
};

static bool add_results(const struct partition_piece *piece, void *context)
{
    struct first_pieces *first = context;

    first->results += piece->window.spans[AXIS_M].count * piece->window.spans[AXIS_N].count;
    return --first->left > 0;
}

/* The first piece brings two panels, and each of the others one. */
TEST(the_first_panels_of_a_staged_cube_make_a_square_of_results)
{
    struct partition partition;

    stage_problem(F64_CUBE, &partition);
    assert_int_equal(partition.stationary_panel, partition.streamed_panel);
    assert_true(partition.prologue_panels > 1);
    for (unsigned panels = 1; panels <= partition.prologue_panels; panels++) {
        struct first_pieces first = {2 * panels - 1};
        uint64_t side = panels * partition.streamed_panel;

        partition_walk(&partition, add_results, &first);
        assert_int_equal(first.results, side * side);
    }
}

#define LARGE_CUBE "matmul m=16384 n=16384 k=16384 type=bf16 trans_a=T"

/* Slices up to 16 times too long stay so where shorter ones would waste the device. */
TEST(no_feature_keeps_a_long_call_whole)
{
    static const char *const problems[] = {
        LARGE_CUBE " amax_d.type=f32",
        LARGE_CUBE " activation=swish activation_mode=gated",
        LARGE_CUBE " activation=swish activation_mode=gated bias_gradient.type=f32",
        LARGE_CUBE " a.order=col16_4r8 b.order=col16_4r8",
        LARGE_CUBE " sum_a.type=f32 sum_b.type=f32",
        "matmul m=131072 n=131072 k=0 type=bf16 bias.type=f32",
        "softmax m=131072 n=131072 type=bf16 masking=causal",
        "layernorm m=8000000 n=4096 type=f32",
        "amax m=8000000 n=4096 type=f32",
        "transform m=131072 n=131072 type=bf16 trans_a=T"};

    for (size_t p = 0; p < COUNT_OF(problems); p++) {
        set_problem(problems[p]);
        assert_true(ranking[0].estimate_ns > 16 * SHARED_SLICE_NS);
        assert_in_range(slice(ranking[0], beside_others).longest_ns, 1, 16 * SHARED_SLICE_NS);
    }
}

/* The times are what bench_estimates measured on an H200, for the quickest solution. */
TEST(estimates_count_each_matrix_and_line)
{
    static const struct {
        const char *problem;
        double measured_ns;
    } cases[] = {
        {"matmul type=f64_c m=2 n=2 k=2 batch=1600000 a.batch_stride=4 d.batch_stride=4", 10.3e6},
        {"matmul type=f64 m=3 n=3 k=3 batch=1600000 a.batch_stride=9 d.batch_stride=9", 45e6},
        {"matmul type=bf16 m=8 k=8 n=3200000 bias_gradient.type=f32", 44e6},
        {"matmul type=bf16 m=8 n=8 k=3200000 sum_a.type=f32 sum_b.type=f32", 86e6},
        {"softmax type=f32 m=1 n=64000000", 387e6},
        {"softmax type=bf16 n=2 m=2 batch=4000000 y.batch_stride=4 masking=causal", 0.37e6},
        {"softmax type=f32 n=2 m=2 batch=320000 y.batch_stride=4 order=column", 0.036e6}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set_problem(cases[i].problem);
        assert_in_range(ranking[0].estimate_ns, cases[i].measured_ns / 3, 3 * cases[i].measured_ns);
    }
}

static unsigned set_attention(gemmd_problem problem)
{
    struct reason why;

    problem.struct_size = sizeof problem;
    problem.op = GEMMD_OP_ATTENTION;
    problem.n = 1 << 21;
    pack_heads(&problem, required_roles(&problem));
    assert_int_equal(problem_check(&problem, &why), GEMMD_OK);
    call_for_ranking(&problem, &call);
    return catalogue_rank(&catalogue, &call, ranking);
}

static void check_longest_attentions(struct slice_goal goal, double most_ns)
{
    static const gemmd_problem problems[] = {
        {.type = GEMMD_F64, .m = 32, .k = 256, .batch = 256, .heads_per_kv = 256},
        {.type = GEMMD_F32, .m = 64, .k = 256, .batch = 14, .heads_per_kv = 7},
        {.type = GEMMD_E4M3, .m = 33, .k = 256, .batch = 250, .heads_per_kv = 250},
        {.type = GEMMD_F32, .m = 1, .k = 8, .batch = 256, .heads_per_kv = 256},
        {.type = GEMMD_BF16, .m = 512, .k = 256, .batch = 16, .heads_per_kv = 8}};

    for (size_t p = 0; p < COUNT_OF(problems); p++)
        for (unsigned i = 0, count = set_attention(problems[p]); i < count; i++)
            if (ranking[i].estimate_ns > most_ns)
                assert_in_range(slice(ranking[i], goal).longest_ns, 1, most_ns);
}

TEST(attention_over_the_most_keys_has_no_long_slice)
{
    check_longest_attentions(beside_others, 60e6);
}

/* It replaces the catalogue, so it comes last. One core takes 50 ns or more for each of these
 * matrices or rows, so a slice must not have many. */
TEST(the_cpu_slices_many_tiny_matrices_and_rows)
{
    static const char *const problems[] = {
        "matmul m=2 n=1 k=2 type=f32 batch=15000000 b.batch_stride=2 d.batch_stride=2",
        "matmul m=1 n=1 k=1 type=f64_c batch=15000000 d.batch_stride=1",
        "softmax m=15000000 n=1 type=f32",
        "rmsnorm m=1 n=2 type=f64 batch=15000000 y.batch_stride=2",
        "transform m=2 n=2 type=f32 trans_a=T batch=15000000 d.batch_stride=4"};
    static struct device cpu = {.families = {&cpu_family}, .family_count = 1};
    const struct slice_goal goal = {16e6};
    struct reason why;

    cpu.targets[0].compute_units = 1;
    assert_int_equal(catalogue_init(&catalogue, &cpu, &why), GEMMD_OK);
    for (size_t p = 0; p < COUNT_OF(problems); p++) {
        set_problem(problems[p]);
        assert_true(ranking[0].estimate_ns >= 15e6 * 50);
        assert_in_range(slice(ranking[0], goal).longest_ns, 1, goal.max_ns);
    }
    check_longest_attentions(goal, 2e9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_are_short_and_cheap_whichever_solution_wins_the_whole),
        cmocka_unit_test(slices_that_are_short_enough_still_go_to_a_cheaper_solution),
        cmocka_unit_test(the_solution_changes_only_where_that_is_allowed),
        cmocka_unit_test(a_solution_with_a_known_flaw_never_takes_over),
        cmocka_unit_test(a_product_that_is_long_only_in_k_has_short_and_cheap_slices),
        cmocka_unit_test(k_stays_whole_where_a_plan_forbids_cutting_it),
        cmocka_unit_test(no_product_keeps_the_partial_sums_for_long),
        cmocka_unit_test(the_pieces_of_a_staged_product_have_short_slices),
        cmocka_unit_test(the_first_panels_of_a_staged_cube_make_a_square_of_results),
        cmocka_unit_test(no_feature_keeps_a_long_call_whole),
        cmocka_unit_test(estimates_count_each_matrix_and_line),
        cmocka_unit_test(attention_over_the_most_keys_has_no_long_slice),
        cmocka_unit_test(the_cpu_slices_many_tiny_matrices_and_rows),
    };

    return cmocka_run_group_tests(tests, simulate_an_h200, NULL) != 0;
}
