/* What planning and counting cost, on the device that $GEMMD_TEST_DEVICE names. */
#include <stdlib.h>
#include <unistd.h>

#include "client-lib/src/caller.h"
#include "client-lib/src/plan.h"
#include "tests/bench/common/harness.h"
#include "tests/bench/latency/counting.h"

#define ROUNDS 21
#define REPEATS 20000
#define NEW_PLANS 1000
#define PAUSE_US 2000

static gemmd_problem problem_with(uint64_t n)
{
    return (gemmd_problem){
        sizeof(gemmd_problem), GEMMD_OP_MATMUL, GEMMD_BF16, .m = 64, .n = n, .k = 64,
        .trans_a = GEMMD_TRANS};
}

/* All that gemmd_run() does before it submits, for each plan of a full cache in turn. */
static double cached_lookup_us(gemmd_conn conn)
{
    static gemmd_problem problems[CACHED_PLANS];
    double times[ROUNDS];

    for (uint64_t i = 0; i < CACHED_PLANS; i++)
        problems[i] = problem_with(i + 1);
    for (int round = 0; round < ROUNDS; round++) {
        int64_t start_ns = monotonic_ns();

        for (int i = 0; i < REPEATS; i++) {
            gemmd_problem imported;
            struct caller *caller;
            gemmd_plan plan;

            must(import_problem(&problems[i % CACHED_PLANS], &imported));
            must(caller_borrow(conn, false, &caller));
            must(caller_return(caller, caller_plan(caller, &imported, &plan)));
        }
        times[round] = us_since(start_ns) / REPEATS;
    }
    return percentile(times, ROUNDS, 0.5);
}

static void time_new_plans(gemmd_conn conn, unsigned pause_us)
{
    static double times[NEW_PLANS];

    for (uint64_t i = 0; i < NEW_PLANS; i++) {
        gemmd_problem problem = problem_with(100 + i);
        gemmd_plan plan;

        if (pause_us)
            usleep(pause_us);

        int64_t start_ns = monotonic_ns();
        must(gemmd_plan_create(conn, &problem, NULL, &plan));
        times[i] = us_since(start_ns);
    }
    printf("a new plan, %s: p50 %.1f us, p99 %.1f\n", pause_us ? "2 ms apart" : "back to back",
           percentile(times, NEW_PLANS, 0.5), percentile(times, NEW_PLANS, 0.99));
}

/* The smallest useful product, queued as fast as the daemon takes it. */
static double request_us(gemmd_conn conn)
{
    struct sample sample = make_sample(problem_with(64));
    struct placement placement;
    double times[ROUNDS];
    gemmd_ticket last = 0;
    gemmd_queue queue;
    gemmd_plan plan;

    must(placement_create(conn, &sample, GEMMD_DEVICE_BUFFER, &placement));
    must(gemmd_plan_create(conn, &sample.recipe.problem, NULL, &plan));
    must(gemmd_queue_create(conn, &queue));
    for (int round = 0; round < ROUNDS; round++) {
        int64_t start_ns = monotonic_ns();

        for (int i = 0; i < REPEATS; i++)
            must(gemmd_submit(queue, plan, placement.args, placement.arg_count, &last));
        must(gemmd_wait(queue, last, GEMMD_FOREVER));
        times[round] = us_since(start_ns) / REPEATS;
    }
    must(placement_fetch(&placement, &sample));
    judge_or_exit(&sample, "gemmd's");
    sample_free(&sample);
    return percentile(times, ROUNDS, 0.5);
}

int main(void)
{
    struct daemon daemon;
    gemmd_conn conn = start_bench(&daemon, device_under_test());

    printf("a cached plan's lookup: %.2f us\n", cached_lookup_us(conn));
    time_new_plans(conn, 0);
    time_new_plans(conn, PAUSE_US);

    double request = request_us(conn),
           counting = counting_us(problem_with(64), device_under_test() == ON_CPU);
    printf("a queued 64^3 request: %.2f us, of which counting %.3f us, or %.1f%%\n", request,
           counting, 100 * counting / request);
    must(gemmd_disconnect(conn));
    return daemon_finish(&daemon);
}
