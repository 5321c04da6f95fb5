/* Many small copies in one launch, which gathers several clients' matrices into one, or back. */
#ifndef KERNELS_COMMON_LINE_COPIES_H
#define KERNELS_COMMON_LINE_COPIES_H

#include <stdint.h>

#define MAX_LINE_COPIES 48

/* Every address, pitch and length is a multiple of this. */
#define LINE_COPY_UNIT 16

struct line_copy {
    uint64_t from, to, from_pitch, to_pitch;
    uint32_t line_units, lines;
};

struct line_copies {
    uint32_t count, blocks_each;
    struct line_copy copies[MAX_LINE_COPIES];
};

#endif
