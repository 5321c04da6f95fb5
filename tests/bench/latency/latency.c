/* Call and wait on small products, beside cuBLASLt's call and stream sync. */
#include <unistd.h>

#include "tests/bench/common/side_by_side.h"

#define ROUNDS 10
#define CALLS_PER_ROUND 1000
#define CALLS ((size_t)ROUNDS * CALLS_PER_ROUND)

/* The GPU switches between the two sides' contexts, which neither would pay for alone. */
#define WARM_CALLS 100

#define PAUSE_US 2000
#define PAUSED_CALLS 100

static void time_each(const struct side_by_side *pair,
                      double (*time_calls)(const struct side_by_side *, unsigned), double *times,
                      size_t count, unsigned pause_us)
{
    for (int i = 0; i < WARM_CALLS; i++)
        time_calls(pair, 1);
    for (size_t i = 0; i < count; i++) {
        if (pause_us)
            usleep(pause_us);
        times[i] = time_calls(pair, 1);
    }
}

static void report(const char *what, uint64_t size, double *ours, double *theirs, size_t count)
{
    double our_us = percentile(ours, count, 0.5), their_us = percentile(theirs, count, 0.5);

    printf(
        "bf16 TN %d^3, %s: gemmd p50 %.1f us, p99 %.1f; cuBLASLt p50 %.1f, p99 %.1f; ratio %.2f\n",
        (int)size, what, our_us, percentile(ours, count, 0.99), their_us,
        percentile(theirs, count, 0.99), their_us / our_us);
}

static void compare(gemmd_conn conn, const struct peer *peer, uint64_t size)
{
    static double ours[CALLS], theirs[CALLS];
    static struct side_by_side pair;
    gemmd_problem problem = {.op = GEMMD_OP_MATMUL, .type = GEMMD_BF16, .trans_a = GEMMD_TRANS};

    problem.m = problem.n = problem.k = size;
    side_by_side_open(&pair, conn, peer, problem, 1);
    for (size_t done = 0; done < CALLS; done += CALLS_PER_ROUND) {
        time_each(&pair, side_by_side_time_ours, ours + done, CALLS_PER_ROUND, 0);
        time_each(&pair, side_by_side_time_theirs, theirs + done, CALLS_PER_ROUND, 0);
    }
    report("back to back", size, ours, theirs, CALLS);
    time_each(&pair, side_by_side_time_ours, ours, PAUSED_CALLS, PAUSE_US);
    time_each(&pair, side_by_side_time_theirs, theirs, PAUSED_CALLS, PAUSE_US);
    report("2 ms apart", size, ours, theirs, PAUSED_CALLS);
    side_by_side_close(&pair);
}

int main(void)
{
    struct daemon daemon;
    gemmd_conn conn = start_bench(&daemon, ON_GPU);
    struct peer peer = peer_open();

    compare(conn, &peer, 128);
    compare(conn, &peer, 512);
    return daemon_finish(&daemon);
}
