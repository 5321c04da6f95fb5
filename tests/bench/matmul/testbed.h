/* The two sides of a comparison on one GPU, and the memory that each is given once. */
#ifndef TESTS_BENCH_TESTBED_H
#define TESTS_BENCH_TESTBED_H

#include "tests/bench/common/peer.h"
#include "tests/bench/common/timing.h"

#define ARENA_BYTES (UINT64_C(8) << 30)

enum side {
    OURS,
    THEIRS,
    SIDE_COUNT
};

/* One allocation of one side's. */
struct space {
    enum side side;
    gemmd_buffer_kind kind;
    uint64_t bytes;
    gemmd_buffer buffer; /* if it is ours */
    char *data;          /* if it is theirs, or the host's */
};

struct spot {
    struct space *space;
    uint64_t offset;
};

struct testbed {
    struct daemon daemon;
    gemmd_conn conn;
    gemmd_queue queue;
    gemmd_plan copy_plan;
    struct peer peer;

    struct space arenas[SIDE_COUNT]; /* on the device, for operands */
    struct space
        bounce_buffers[SIDE_COUNT]; /* on the host, for data on its way to or from an arena */
    struct space host_arena;        /* ours, for operands */
    uint64_t cache_bytes;
};

extern struct testbed testbed;

void testbed_open(void);
int testbed_close(void);

/* Growing loses the contents. */
void space_reserve(struct space *space, uint64_t bytes);

/* Only queues the copy, unless it is within the host. Both spots are of one side. */
gemmd_ticket testbed_copy(struct spot to, struct spot from, uint64_t bytes);

/* Waits for all that the side has queued by testbed_copy(). */
void testbed_drain(enum side side);

/* Repeats the first `period` bytes until there are `bytes`. */
void testbed_repeat(struct spot spot, uint64_t period, uint64_t bytes);

void testbed_fill(struct spot spot, uint64_t bytes, const void *pattern, uint64_t period);

/* The data lasts until the side's next use of its bounce buffer. */
const void *testbed_fetch(struct spot spot, uint64_t bytes);

/* The fastest of a few such copies. */
double testbed_time_copy_us(struct spot to, struct spot from, uint64_t bytes);

#endif
