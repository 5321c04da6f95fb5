/* What all the benchmarks share. */
#ifndef TESTS_BENCH_COMMON_HARNESS_H
#define TESTS_BENCH_COMMON_HARNESS_H

#include "client-lib/gemmctl/bench/placement.h"
#include "proto/base/util.h"
#include "tests/support/daemon.h"

/* Exits with the library's message unless all is well. */
void must(gemmd_status status);

/* Starts a private daemon, connects to it and names the device. */
gemmd_conn start_bench(struct daemon *daemon, enum device_kind kind);
gemmd_conn start_bench_with(struct daemon *daemon, enum device_kind kind, const char *config);

/* Sorts the values. */
double percentile(double *values, size_t count, double fraction);

double us_since(int64_t start_ns);

/* Waits for a child, and kills it at the deadline. True if it exited with 0. */
bool wait_or_kill(pid_t pid, int64_t deadline_ns);

struct sample make_sample(gemmd_problem problem);

/* Exits unless the sample's outputs, as fetched, are right. */
void judge_or_exit(struct sample *sample, const char *producer);

#endif
