/* Plans that force or forbid cuts of k, or that are held to some of the compute units. */
#include "client-lib/src/plan.h"
#include "tests/support/tuned_service.h"

static gemmd_status plan_with(gemmd_problem problem, gemmd_plan_options options, gemmd_plan *plan)
{
    options.struct_size = sizeof options;
    return gemmd_plan_create(conn, &problem, &options, plan);
}

static void assert_all_candidates(const char *problem, gemmd_plan_options options)
{
    struct answer answer;
    gemmd_plan plan;

    assert_ok(plan_with(problem_of_text(problem), options, &plan));
    assert_ok(plan_explain(plan, &answer));

    const Gemmd__Explanation *explanation = answer.reply->explanation;
    assert_true(explanation->n_candidates > 0);
    for (size_t i = 0; i < explanation->n_candidates; i++) {
        const Gemmd__Candidate *candidate = explanation->candidates[i];

        assert_true(!options.split_k || candidate->splits_k == (options.split_k == GEMMD_FORCED));
        assert_true(!options.stream_k ||
                    candidate->streams_k == (options.stream_k == GEMMD_FORCED));
    }
    assert_string_equal(solution_that_runs(problem, options).text,
                        explanation->candidates[0]->solution);
    answer_clear(&answer);
}

static const char *const deep[] = {
    "matmul m=130 n=70 k=2048 type=bf16 trans_a=T", "matmul m=64 n=64 k=2048 type=f32",
    "matmul m=64 n=64 k=1024 type=f64", "matmul m=256 n=16 k=2048 type=bf16 trans_a=T a.type=f4"};

TEST(cuts_of_k_can_be_forbidden)
{
    for (size_t i = 0; i < (device_is_hopper() ? COUNT_OF(deep) : 1); i++)
        assert_all_candidates(
            deep[i], (gemmd_plan_options){.split_k = GEMMD_FORBIDDEN, .stream_k = GEMMD_FORBIDDEN});
}

TEST(cuts_of_k_can_be_forced_where_the_device_has_them)
{
    gemmd_plan_options split = {.split_k = GEMMD_FORCED}, streamed = {.stream_k = GEMMD_FORCED};
    gemmd_plan plan;

    if (service.kind == ON_CPU) {
        assert_status(plan_with(problem_of_text(deep[0]), split, &plan), GEMMD_UNSUPPORTED,
                      "split_k is forced, but no solution");
        assert_status(plan_with(problem_of_text(deep[0]), streamed, &plan), GEMMD_UNSUPPORTED,
                      "stream_k is forced, but no solution");
        return;
    }
    for (size_t i = 0; i < (device_is_hopper() ? COUNT_OF(deep) : 1); i++)
        assert_all_candidates(deep[i], split);
    assert_all_candidates(
        device_is_hopper() ? "matmul m=1700 n=1400 k=1024 type=bf16 trans_a=T" : deep[0], streamed);
}

TEST(a_share_of_the_compute_units_gives_the_same_results)
{
    static const char *const problems[] = {
        "matmul m=200 n=130 k=40 type=f32", "matmul m=700 n=600 k=520 type=bf16 trans_a=T",
        "matmul m=300 n=300 k=300 type=f64", "matmul m=333 n=300 k=301 type=f8 d.type=bf16"};
    static const uint64_t shares[] = {1, UINT64_MAX, 3, 20};

    for (size_t i = 0; i < (device_is_hopper() ? COUNT_OF(problems) : 1); i++)
        for (size_t s = 0; s < (device_is_hopper() ? COUNT_OF(shares) : 2); s++)
            assert_all_candidates(problems[i], (gemmd_plan_options){.compute_units = shares[s]});
}

TEST(options_without_a_meaning_are_refused)
{
    gemmd_problem matmul = matmul_of(GEMMD_F32, 8, 8, 8);
    gemmd_plan plan;

    assert_status(plan_with(matmul, (gemmd_plan_options){.flags = 6}, &plan), GEMMD_UNSUPPORTED,
                  "flags is 0x6");
    assert_status(plan_with(matmul, (gemmd_plan_options){.split_k = 3}, &plan), GEMMD_UNSUPPORTED,
                  "allowed, forced or forbidden");
    assert_status(plan_with(matmul,
                            (gemmd_plan_options){.split_k = GEMMD_FORCED, .stream_k = GEMMD_FORCED},
                            &plan),
                  GEMMD_INVALID, "cannot both be forced");
    assert_status(plan_with(rows_of(GEMMD_OP_SOFTMAX, GEMMD_F32, 8, 8),
                            (gemmd_plan_options){.compute_units = 1}, &plan),
                  GEMMD_INVALID, "are for a matmul");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(cuts_of_k_can_be_forbidden),
        SERVICE_TEST(cuts_of_k_can_be_forced_where_the_device_has_them),
        SERVICE_TEST(a_share_of_the_compute_units_gives_the_same_results),
        SERVICE_TEST(options_without_a_meaning_are_refused),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
