/* What a matmul benchmark sets up once: a private daemon and cuBLASLt on the same GPU, and the
 * memory of each. Operands are placed in *arenas*, which are large blocks that every workload
 * reuses. */
#ifndef TESTS_BENCH_MATMUL_FIXTURE_H
#define TESTS_BENCH_MATMUL_FIXTURE_H

#include "tests/bench/common/cublaslt.h"
#include "tests/bench/common/harness.h"

#define ARENA_BYTES (UINT64_C(8) << 30)

enum side {
    SIDE_GEMMD,
    SIDE_CUBLASLT,
    SIDE_COUNT
};

/* One allocation, made through gemmd or through CUDA. */
struct memory_block {
    enum side side;
    gemmd_buffer_kind kind;
    uint64_t bytes;
    gemmd_buffer buffer; /* if it is gemmd's */
    char *data;          /* if it is cuBLASLt's, or on the host */
};

struct location {
    struct memory_block *block;
    uint64_t offset;
};

struct fixture {
    struct daemon daemon;
    gemmd_conn conn;
    gemmd_queue queue;
    gemmd_plan copy_plan;
    struct cublaslt_context cublaslt;

    struct memory_block arenas[SIDE_COUNT];         /* on the device, for operands */
    struct memory_block bounce_buffers[SIDE_COUNT]; /* on the host, to fill and read arenas */
    struct memory_block host_arena;                 /* gemmd's, for operands */
    uint64_t cache_bytes;
};

extern struct fixture fixture;

void fixture_open(void);
int fixture_close(void);

/* Growing loses the contents. */
void memory_block_reserve(struct memory_block *block, uint64_t bytes);

/* Only queues the copy, unless it is within the host. Both locations are of one side. */
gemmd_ticket fixture_copy(struct location to, struct location from, uint64_t bytes);

/* Waits for all that the side has queued by fixture_copy(). */
void fixture_wait_for_copies(enum side side);

/* Repeats the first `period` bytes until there are `bytes`. */
void fixture_repeat(struct location location, uint64_t period, uint64_t bytes);

void fixture_fill(struct location location, uint64_t bytes, const void *pattern, uint64_t period);

/* The data lasts until the side's next use of its bounce buffer. */
const void *fixture_fetch(struct location location, uint64_t bytes);

/* The fastest of a few such copies. */
double fixture_time_copy_us(struct location to, struct location from, uint64_t bytes);

#endif
