/* How a benchmark process has products computed. Its program links either gemmd's version of
 * these functions or cuBLASLt's. They exit if they fail. */
#ifndef TESTS_BENCH_PROCESSES_BACKEND_H
#define TESTS_BENCH_PROCESSES_BACKEND_H

#include "tests/bench/processes/data.h"

struct backend; /* a connection, or a stream */
struct job;     /* one product's operands and plan */

struct backend *backend_open(void);
void backend_close(struct backend *backend);

/* What all processes have taken of the device's memory. */
uint64_t backend_device_bytes(const struct backend *backend);

/* A job is set up in two steps, so that the weights' memory can be measured by itself. The first
 * places only A. */
struct job *job_open(struct backend *backend, const struct operand_data *data);
void job_finish_setup(struct job *job, const struct operand_data *data);
void job_close(struct job *job);

bool job_shares_weights(const struct job *job);

void job_call_and_wait(struct job *job);

/* Up to MAX_QUEUE_DEPTH may be unfinished. */
void job_submit(struct job *job);
void job_await_oldest(struct job *job);

/* The offset and the size are in bytes. */
void job_write_output(struct job *job, uint64_t offset, const void *from, uint64_t bytes);
void job_read_output(struct job *job, uint64_t offset, void *to, uint64_t bytes);

#endif
