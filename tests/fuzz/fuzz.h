/* What the libFuzzer targets share. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "proto/base/util.h"

struct call;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert(), it is there in every kind of build. */
#define REQUIRE(condition) \
    ((condition) ? (void)0 \
                 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

/* Makes this process the CPU's worker, without its threads. Only the first call does anything. */
void become_cpu_worker(void);

/* Whether running the call, or the group that it starts, would take little time. */
bool is_brief(const struct call *call);

/* With each of the CPU's solutions that takes it. */
void run_on_cpu(const struct call *call);

/* Calls `read` with the path of a file that holds the data. If gemmctl would have exited with a
 * message, so does only the call. */
void read_as_file(const uint8_t *data, size_t size, void (*read)(const char *path, FILE *file));

#endif
