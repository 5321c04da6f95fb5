// Row operations in f32, and the copy.
#include "kernels/portable/rows.h"

namespace
{

struct alignas(16) Chunk {
    uint64_t halves[2];
};

template <typename Unit> KERNEL_INLINE void copy_as(const copy_args &args)
{
    const uint64_t threads = uint64_t{block_count()} * PORTABLE_THREADS;

    for (uint64_t i = uint64_t{block_id()} * PORTABLE_THREADS + thread_id();
         i < args.bytes / sizeof(Unit); i += threads)
        ((Unit *)args.to)[i] = ((const Unit *)args.from)[i];
}

} // namespace

ROW_KERNELS()

KERNEL(portable_copy, PORTABLE_THREADS, copy_args)
{
    if ((args.from | args.to | args.bytes) % sizeof(Chunk) == 0)
        copy_as<Chunk>(args);
    else
        copy_as<uint8_t>(args);
}
