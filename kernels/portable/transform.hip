#define KERNEL_DOUBLE

#include "kernels/common/transform.h"
#include "kernels/portable/catalogue.h"

KERNEL(portable_transform, PORTABLE_THREADS, transform_args)
{
    for (uint64_t tile = args.tiles.first + block_id(); tile < args.tiles.end;
         tile += block_count()) {
        const uint64_t unit = tile * PORTABLE_THREADS + thread_id();

        if (unit < transform_unit_count(&args))
            transform_unit(&args, unit);
    }
}
