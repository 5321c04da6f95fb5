/* The member processes of one side. These exit if a member fails or takes too long. */
#ifndef TESTS_BENCH_PROCESSES_GROUP_H
#define TESTS_BENCH_PROCESSES_GROUP_H

#include <sys/types.h>

#include "tests/bench/processes/board.h"

struct team {
    struct board *board;
    double seconds; /* of each window */
    unsigned size;
    pid_t pids[MAX_MEMBERS];
};

struct outcome {
    double calls_per_s, p50_us, p99_us;
    uint64_t fewest_calls; /* of any one member */
};

void team_start(struct team *team, const char *program, unsigned size, double seconds);
void team_finish(struct team *team);

/* Each of these concerns the first `count` members. The rest sleep. */
void team_assign(struct team *team, unsigned count, struct load load);
void team_order(struct team *team, unsigned count, enum order order);

/* A measurement of the seats' loads. The first returns during the warm-up, and the second when
 * every result has been checked. */
void team_begin(struct team *team, unsigned count);
void team_end(struct team *team, unsigned count);

struct outcome team_outcome(const struct team *team, unsigned first, unsigned count);

/* All the steps, for members with the same load. */
struct outcome team_measure(struct team *team, unsigned count, struct load load);

#endif
