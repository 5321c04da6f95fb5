/* How long products are sliced on Hopper, by the cost model's estimates. */
#include <math.h>

#include "daemon/staging/slices.h"
#include "daemon/tuning/results.h"
#include "daemon/worker/launch.h"
#include "kernels/ops/problem_text.h"
#include "tests/support/hopper_cards.h"
#include "tests/support/test.h"

#define CUBE "matmul m=8192 n=8192 k=8192 type=bf16 trans_a=T"

/* Any of this many of the model's likeliest solutions may win a tuning. */
#define LIKELY_WINNERS 4

extern const struct family hopper_matmul_family, hopper_wide_family;

static struct rivalry rivalry;
static const struct slice_aim beside_others = {SHARED_SLICE_NS, &rivalry};
/* So short that stream-K cannot afford it. */
static const struct slice_aim very_short = {100e3, &rivalry};
static struct catalogue catalogue;
static struct call call;
static struct choice ranking[MAX_SOLUTIONS];

struct outcome {
    unsigned solution;
    double longest_ns, total_ns;
};

static int play_an_h200(void **state)
{
    static struct device device = {.families = {&hopper_matmul_family, &hopper_wide_family},
                                   .family_count = 2};
    struct reason why;

    (void)state;
    device.targets[0] = hopper_target(H200_BYTES_PER_NS);
    return catalogue_init(&catalogue, &device, &why) != GEMMD_OK;
}

static void pose(const char *problem)
{
    struct problem_key key;
    struct reason why;

    assert_int_equal(key_from_text(problem, &key, &why), GEMMD_OK);
    assert_int_equal(key_call(&key, NULL, &call, &why), GEMMD_OK);
    assert_true(catalogue_rank(&catalogue, &call, ranking) >= LIKELY_WINNERS);
}

static struct outcome slice(struct choice whole, struct slice_aim aim)
{
    static struct slices slices;
    static struct call part;

    assert_true(slices_plan(&catalogue, &call, whole, aim, &slices));

    struct outcome outcome = {slices.choice.index};
    uint64_t results = 0;
    for (bool has_more = true; has_more;) {
        struct choice choice;

        has_more = slices_take(&slices, &catalogue, &part, &choice);
        outcome.longest_ns = fmax(outcome.longest_ns, choice.estimate_ns);
        outcome.total_ns += choice.estimate_ns;
        results += part.problem.m * part.problem.n;
    }
    assert_int_equal(results, call.problem.m * call.problem.n);
    return outcome;
}

static struct choice stream_k(void)
{
    int index = catalogue_find(&catalogue, GEMMD_OP_MATMUL, "hopper_128x256_b2_stream");
    struct choice choice = {0};

    assert_true(index >= 0 && catalogue_price(&catalogue, (unsigned)index, &call, &choice));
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
        pose(problems[p]);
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
    pose(CUBE);

    struct outcome kept = slice(stream_k(), (struct slice_aim){SHARED_SLICE_NS});
    assert_in_range(kept.longest_ns, 1, SHARED_SLICE_NS);
    assert_true(slice(stream_k(), beside_others).total_ns < 0.98 * kept.total_ns);
}

TEST(the_solution_changes_only_where_that_is_allowed)
{
    pose(CUBE);

    struct choice whole = stream_k();
    assert_int_not_equal(slice(whole, very_short).solution, whole.index);
    assert_int_equal(slice(whole, (struct slice_aim){very_short.most_ns}).solution, whole.index);
}

TEST(a_solution_with_a_known_flaw_never_takes_over)
{
    pose(CUBE);

    unsigned rival = slice(stream_k(), very_short).solution;
    record_flaw(rival, "wrong");
    assert_int_not_equal(slice(stream_k(), very_short).solution, rival);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_are_short_and_cheap_whichever_solution_wins_the_whole),
        cmocka_unit_test(slices_that_are_short_enough_still_go_to_a_cheaper_solution),
        cmocka_unit_test(the_solution_changes_only_where_that_is_allowed),
        cmocka_unit_test(a_solution_with_a_known_flaw_never_takes_over),
    };

    return cmocka_run_group_tests(tests, play_an_h200, NULL) != 0;
}
