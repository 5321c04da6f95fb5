// A thread's part in a launch of pitched copies, on any GPU.
#ifndef KERNELS_COMMON_PITCHED_COPIER_H
#define KERNELS_COMMON_PITCHED_COPIER_H

#include "kernels/common/pitched_copies.h"
#include "kernels/common/target.h"

struct alignas(PITCHED_COPY_UNIT) CopyUnit {
    uint64_t halves[2];
};

KERNEL_INLINE void copy_own_units(const pitched_copies *all, uint32_t threads)
{
    if (all->count == 0)
        return;

    const pitched_copy &copy = all->copies[block_id() / all->blocks_each];

    for (uint32_t unit = block_id() % all->blocks_each * threads + thread_id();
         unit < copy.line_units * copy.lines; unit += all->blocks_each * threads) {
        const uint32_t line = unit / copy.line_units, along = unit % copy.line_units;

        ((CopyUnit *)(copy.to + line * copy.to_pitch))[along] =
            ((const CopyUnit *)(copy.from + line * copy.from_pitch))[along];
    }
}

#endif
