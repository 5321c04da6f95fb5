/* The cases of bench_features: each a workload, and what it is measured against. */
#ifndef TESTS_BENCH_FEATURE_LIST_H
#define TESTS_BENCH_FEATURE_LIST_H

#include "tests/bench/matmul/workload.h"

enum yardstick {
    PLAIN,          /* our best on `plain` */
    PLAIN_AND_PASS, /* and then a copy that moves as much as a separate activation would */
    PEER_LOOP,      /* cuBLASLt's first choice for each expert in turn */
    COPIES_OR_WORK, /* the longer of the copies, up and down at once, and the call on the device */
};

struct feature {
    char name[48];
    enum yardstick yardstick;
    bool is_close; /* subject and yardstick differ by a few percent, so they are timed closely */
    struct workload subject, plain;
};

size_t feature_list(const struct feature **list);

#endif
