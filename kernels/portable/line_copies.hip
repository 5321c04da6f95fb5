#include "kernels/portable/line_copies.h"

#include "kernels/common/target.h"
#include "kernels/portable/catalogue.h"

struct alignas(LINE_COPY_UNIT) Unit {
    uint64_t halves[2];
};

KERNEL(portable_copy_lines, PORTABLE_THREADS, line_copies)
{
    if (args.count == 0)
        return;

    const line_copy &copy = args.copies[block_id() / args.blocks_each];

    for (uint32_t unit = block_id() % args.blocks_each * PORTABLE_THREADS + thread_id();
         unit < copy.line_units * copy.lines; unit += args.blocks_each * PORTABLE_THREADS) {
        const uint32_t line = unit / copy.line_units, along = unit % copy.line_units;

        ((Unit *)(copy.to + line * copy.to_pitch))[along] =
            ((const Unit *)(copy.from + line * copy.from_pitch))[along];
    }
}
