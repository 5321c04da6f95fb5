/* How a kernel tells the host that it has itself finished, which saves the host a command. */
#ifndef KERNELS_OPS_END_SIGNAL_H
#define KERNELS_OPS_END_SIGNAL_H

#include "kernels/common/args.h"

struct end_signal {
    struct signal signal;
    uint64_t counter; /* the address of 32 bits that are 0 before and after */
};

#endif
