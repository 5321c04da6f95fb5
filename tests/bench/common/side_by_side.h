/* One product, set up for both gemmd and cuBLASLt on the same random data. */
#ifndef TESTS_BENCH_SIDE_BY_SIDE_H
#define TESTS_BENCH_SIDE_BY_SIDE_H

#include "tests/bench/common/peer.h"
#include "tests/bench/common/timing.h"

#define MAX_COPIES 64

struct side_by_side {
    const struct peer *peer;
    struct sample sample;
    unsigned copies; /* of the operands, which the calls use in turn */

    gemmd_queue queue;
    gemmd_plan plan;
    struct placement ours[MAX_COPIES];

    struct peer_plan peer_plan;
    char *theirs[MAX_COPIES][ROLE_LIMIT];
};

void side_by_side_open(struct side_by_side *pair, gemmd_conn conn, const struct peer *peer,
                       gemmd_problem problem, unsigned copies);

/* Each queues that many calls and waits for the last, and returns the microseconds for one. */
double side_by_side_time_ours(const struct side_by_side *pair, unsigned calls);
double side_by_side_time_theirs(const struct side_by_side *pair, unsigned calls);

void side_by_side_launch_theirs(const struct side_by_side *pair, unsigned calls);

/* Each exits unless both sides' results are right. */
void side_by_side_judge(struct side_by_side *pair);
void side_by_side_close(struct side_by_side *pair);

#endif
