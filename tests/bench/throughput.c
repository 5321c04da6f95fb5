/* Large products through the daemon, beside cuBLASLt in this process. */
#include "proto/words.h"
#include "tests/bench/contest.h"

#define SIZE 4096
#define COPIES 3 /* 288 MiB, several times the L2 cache */
#define ROUNDS 12
#define CALLS_PER_ROUND 60

static void compare(gemmd_conn conn, const struct peer *peer, gemmd_problem problem)
{
    static struct contest contest;
    double ours[ROUNDS], theirs[ROUNDS], flops = 2.0 * SIZE * SIZE * SIZE;
    const char *solution;

    contest_open(&contest, conn, peer, problem, COPIES);
    contest_time_ours(&contest, CALLS_PER_ROUND);
    contest_time_theirs(&contest, CALLS_PER_ROUND);
    /* The card slows as it heats, so the two take turns at going first. */
    for (int round = 0; round < ROUNDS; round++) {
        if (round % 2)
            ours[round] = contest_time_ours(&contest, CALLS_PER_ROUND);
        theirs[round] = contest_time_theirs(&contest, CALLS_PER_ROUND);
        if (round % 2 == 0)
            ours[round] = contest_time_ours(&contest, CALLS_PER_ROUND);
    }

    double our_us = percentile(ours, ROUNDS, 0.5), their_us = percentile(theirs, ROUNDS, 0.5);
    must(gemmd_plan_solution(contest.plan, 0, &solution));
    printf("%-4s %s%s %d^3: gemmd %.0f TFLOP/s (%s), cuBLASLt %.0f, ratio %.3f\n",
           word_name(&type_words, problem.type), word_name(&transpose_words, problem.trans_a),
           word_name(&transpose_words, problem.trans_b), SIZE, flops / our_us / 1e6, solution,
           flops / their_us / 1e6, their_us / our_us);
    contest_close(&contest);
}

int main(void)
{
    struct daemon daemon;
    gemmd_conn conn = start_bench(&daemon, ON_GPU);
    struct peer peer = peer_open();

    for (unsigned i = 0; i < 8; i++)
        compare(conn, &peer,
                (gemmd_problem){.op = GEMMD_OP_MATMUL,
                                .type = i < 4 ? GEMMD_BF16 : GEMMD_F16,
                                .m = SIZE,
                                .n = SIZE,
                                .k = SIZE,
                                .trans_a = i >> 1 & 1,
                                .trans_b = i & 1});
    return daemon_finish(&daemon);
}
