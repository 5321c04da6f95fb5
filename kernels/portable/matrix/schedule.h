/* Dealing a call's tiles and steps out to blocks, and how long they should then take. */
#ifndef KERNELS_PORTABLE_MATRIX_SCHEDULE_H
#define KERNELS_PORTABLE_MATRIX_SCHEDULE_H

#include "kernels/portable/matrix/chips.h"

/* Of a call's whole group. */
struct matrix_work {
    uint64_t tiles, longest_steps;
    double steps;        /* of all the tiles */
    double flops_per_ns; /* of a compute unit, for their type */
};

struct matrix_work matrix_work_of(const struct matrix_config *config, const struct call *call);

/* False if the configuration divides k and there is nothing here to divide. */
bool matrix_schedule_of(const struct matrix_config *config, const struct matrix_work *work,
                        const struct target *target, struct matrix_schedule *schedule);

double matrix_schedule_ns(const struct matrix_config *config, const struct matrix_work *work,
                          const struct matrix_schedule *schedule, const struct target *target,
                          double min_bytes);

#endif
