/* Many small two-dimensional copies in one launch, which gathers several clients' matrices into
 * one, or back. A pitch is the distance from one row or column to the next. */
#ifndef KERNELS_COMMON_PITCHED_COPIES_H
#define KERNELS_COMMON_PITCHED_COPIES_H

#include <stdint.h>

#define MAX_PITCHED_COPIES 48

/* Every address, pitch and length is a multiple of this. */
#define PITCHED_COPY_UNIT 16

struct pitched_copy {
    uint64_t from, to, from_pitch, to_pitch;
    uint32_t line_units, lines;
};

struct pitched_copies {
    uint32_t count, blocks_each;
    struct pitched_copy copies[MAX_PITCHED_COPIES];
};

#endif
