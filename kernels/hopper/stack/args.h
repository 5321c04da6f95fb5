/* The stack family has no solutions, only a copy kernel. Products that share their weights are
 * concatenated along n and run as one: a launch before that product gathers their inputs, and one
 * after it scatters the results. These are its arguments. */
#ifndef KERNELS_HOPPER_STACK_ARGS_H
#define KERNELS_HOPPER_STACK_ARGS_H

#include "kernels/common/pitched_copies.h"
#include "kernels/ops/end_signal.h"

#define STACK_THREADS 256

struct stack_args {
    struct signal signal;
    struct end_signal end_signal;
    struct pitched_copies copies;
};

#endif
