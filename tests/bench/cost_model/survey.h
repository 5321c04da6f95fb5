/* What `bench_shapes --survey` wrote of Hopper's matmul and wide solutions. */
#ifndef TESTS_BENCH_COST_MODEL_SURVEY_H
#define TESTS_BENCH_COST_MODEL_SURVEY_H

#include "kernels/ops/solution.h"
#include "tests/bench/common/shape_list.h"

#define MAX_SURVEYED_SOLUTIONS 96

struct surveyed_shape {
    struct shape shape;
    struct call call;
    struct target target;
    unsigned count;
    const struct solution *solutions[MAX_SURVEYED_SOLUTIONS];
    double ns[MAX_SURVEYED_SOLUTIONS];
};

struct survey {
    size_t count;
    struct surveyed_shape shapes[MAX_SHAPES];
};

/* Adds a file's shapes, which were timed on this target. Exits if the file is wrong. */
void survey_read(struct survey *survey, const char *path, const struct target *target);

#endif
