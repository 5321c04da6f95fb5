/* The member processes of one side. These exit if a member fails or takes too long. */
#ifndef TESTS_BENCH_PROCESSES_GROUP_H
#define TESTS_BENCH_PROCESSES_GROUP_H

#include <sys/types.h>

#include "tests/bench/processes/board.h"

struct group {
    struct board *board;
    double seconds; /* of each window */
    unsigned size;
    pid_t pids[MAX_MEMBERS];
};

struct outcome {
    double calls_per_s, p50_us, p99_us;
    uint64_t min_calls; /* of any one member */
};

void group_start(struct group *group, const char *program, unsigned size, double seconds);
void group_finish(struct group *group);

/* Each of these concerns the first `count` members. The rest sleep. */
void group_assign(struct group *group, unsigned count, struct load load);
void group_order(struct group *group, unsigned count, enum order order);

/* A measurement of the slots' loads. The first returns during the warm-up, and the second when
 * every result has been checked. */
void group_begin(struct group *group, unsigned count);
void group_end(struct group *group, unsigned count);

struct outcome group_outcome(const struct group *group, unsigned first, unsigned count);

/* All the steps, for members with the same load. */
struct outcome group_measure(struct group *group, unsigned count, struct load load);

#endif
