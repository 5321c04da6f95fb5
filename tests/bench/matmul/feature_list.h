/* The cases of bench_features: each a workload, and what it is measured against. */
#ifndef TESTS_BENCH_MATMUL_FEATURE_LIST_H
#define TESTS_BENCH_MATMUL_FEATURE_LIST_H

#include "tests/bench/matmul/workload.h"

enum baseline {
    BASELINE_PLAIN,          /* our best on `plain` */
    BASELINE_PLAIN_AND_COPY, /* and then a copy that moves as much as a separate activation would */
    BASELINE_CUBLASLT_LOOP,  /* cuBLASLt's first choice for each expert in turn */
    BASELINE_COPIES_OR_ARITHMETIC, /* the longer of the copies, up and down at once, and the call on
                                      the device */
};

struct feature {
    char name[48];
    enum baseline baseline;
    bool needs_paired_timing; /* subject and yardstick differ by a few percent, so they are timed
                                 closely */
    struct workload variant, plain;
};

size_t feature_list(const struct feature **list);

#endif
