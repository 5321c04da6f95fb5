/* The memory that bench_crowd shares with its member processes, each of which has a slot. */
#ifndef TESTS_BENCH_PROCESSES_BOARD_H
#define TESTS_BENCH_PROCESSES_BOARD_H

#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>

#define MAX_MEMBERS 64
#define FULL_QUEUE 256

/* Bucket i holds the latencies from BUCKET_GROWTH^i ns: to within 1%, up to two minutes. */
#define BUCKETS 2560
#define BUCKET_GROWTH 1.01

/* A packed bf16 TN product. */
struct product {
    uint32_t m, n, k;
    bool has_common_weights; /* A is the same in every process */
};

struct load {
    struct product product;
    unsigned depth;    /* unfinished calls to keep; 1 is call and wait */
    unsigned pause_us; /* after each wait */
};

enum order {
    ORDER_PLACE_WEIGHTS, /* put the load's A on the device, and nothing else */
    ORDER_PREPARE,       /* make the load ready, and poison its output */
    ORDER_RUN,
    ORDER_CHECK,
    ORDER_READ_MEMORY,
    ORDER_ADD_IDLERS,  /* further connections, each of which runs the load's product once */
    ORDER_DROP_IDLERS, /* after each has run it again */
    ORDER_LEAVE
};

struct slot {
    sem_t ordered;
    enum order order;
    struct load load;
    unsigned idlers;

    bool shares_weights;
    uint64_t device_bytes;     /* in use by every process */
    uint64_t calls;            /* that finished within the window */
    uint32_t buckets[BUCKETS]; /* of the calls that overlapped it, if the depth is 1 */
};

struct board {
    sem_t done;               /* posted on arriving, and after each order */
    int64_t start_ns, end_ns; /* the window; what runs before it is a warm-up */
    struct slot slots[MAX_MEMBERS];
};

#endif
