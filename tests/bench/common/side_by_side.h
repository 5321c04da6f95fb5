/* One product, set up for both gemmd and cuBLASLt on the same random data. */
#ifndef TESTS_BENCH_SIDE_BY_SIDE_H
#define TESTS_BENCH_SIDE_BY_SIDE_H

#include "tests/bench/common/peer.h"
#include "tests/bench/common/timing.h"

#define MAX_COPIES 64

struct contest {
    const struct peer *peer;
    struct sample sample;
    unsigned copies; /* of the operands, which the calls use in turn */

    gemmd_queue queue;
    gemmd_plan plan;
    struct placement ours[MAX_COPIES];

    struct peer_plan peer_plan;
    char *theirs[MAX_COPIES][ROLE_LIMIT];
};

void contest_open(struct contest *contest, gemmd_conn conn, const struct peer *peer,
                  gemmd_problem problem, unsigned copies);

/* Each queues that many calls and waits for the last, and returns the microseconds for one. */
double contest_time_ours(const struct contest *contest, unsigned calls);
double contest_time_theirs(const struct contest *contest, unsigned calls);

void contest_launch_theirs(const struct contest *contest, unsigned calls);

/* Each exits unless both sides' results are right. */
void contest_judge(struct contest *contest);
void contest_close(struct contest *contest);

#endif
