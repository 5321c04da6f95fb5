/* The benchmark processes of one side. These exit if a process fails or takes too long. */
#ifndef TESTS_BENCH_PROCESSES_GROUP_H
#define TESTS_BENCH_PROCESSES_GROUP_H

#include <sys/types.h>

#include "tests/bench/processes/shared_state.h"

struct process_group {
    struct shared_state *shared;
    double seconds; /* of each window */
    unsigned size;
    pid_t pids[MAX_PROCESSES];
};

struct measurement {
    double calls_per_s, p50_us, p99_us;
    uint64_t min_calls; /* of any one process */
};

void group_start(struct process_group *group, const char *program, unsigned size, double seconds);
void group_finish(struct process_group *group);

/* Each of these concerns the first `count` processes. The rest sleep. */
void group_assign(struct process_group *group, unsigned count, struct load load);
void group_execute(struct process_group *group, unsigned count, enum process_command command);

/* These start and end a measurement of the slots' loads. The first returns during the warm-up,
 * and the second when every result has been checked. */
void group_begin(struct process_group *group, unsigned count);
void group_end(struct process_group *group, unsigned count);

struct measurement group_measurement(const struct process_group *group, unsigned first,
                                     unsigned count);

/* Makes a whole measurement, in which the processes all have the same load. */
struct measurement group_measure(struct process_group *group, unsigned count, struct load load);

#endif
