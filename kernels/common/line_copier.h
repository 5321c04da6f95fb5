// A thread's part in a launch of line copies, on any GPU.
#ifndef KERNELS_COMMON_LINE_COPIER_H
#define KERNELS_COMMON_LINE_COPIER_H

#include "kernels/common/line_copies.h"
#include "kernels/common/target.h"

struct alignas(LINE_COPY_UNIT) LineUnit {
    uint64_t halves[2];
};

KERNEL_INLINE void copy_own_lines(const line_copies *all, uint32_t threads)
{
    if (all->count == 0)
        return;

    const line_copy &copy = all->copies[block_id() / all->blocks_each];

    for (uint32_t unit = block_id() % all->blocks_each * threads + thread_id();
         unit < copy.line_units * copy.lines; unit += all->blocks_each * threads) {
        const uint32_t line = unit / copy.line_units, along = unit % copy.line_units;

        ((LineUnit *)(copy.to + line * copy.to_pitch))[along] =
            ((const LineUnit *)(copy.from + line * copy.from_pitch))[along];
    }
}

#endif
