/* The GPU runtime of a test that plays a program with kernels of its own: the simulator, or CUDA's
 * driver. Each of these fails the test if the runtime does. */
#ifndef TESTS_OWN_RUNTIME_H
#define TESTS_OWN_RUNTIME_H

#include "tests/support/daemon.h"

enum own_memory {
    PLAIN_MEMORY,
    MANAGED_MEMORY,
    STREAM_ORDERED_MEMORY
};

/* Returns the stream that the rest use. */
void *own_open(enum device_kind kind);

void *own_allocate(enum own_memory kind, size_t bytes);
void own_free(void *memory);

/* These two wait. */
void own_copy(void *to, const void *from, size_t bytes);
void own_synchronise(void);

/* Between two places on the device, without waiting. */
void own_queue_copy(void *to, const void *from, size_t bytes);

/* What is queued after the first waits for the second. */
void own_hold(void);
void own_release(void);

/* How many IPC handles the process has made. Only the simulator counts them. */
unsigned own_exported_handles(void);

void own_begin_capture(void);
void own_end_capture(void);

#endif
