// Copies f64 or i8 operands into the workspace as f64, times their block scales. The copy lies as
// its source does, since the wide kernels take either way.
#define KERNEL_WIDE

#include "kernels/hopper/matmul/patch.cuh"

KERNEL(hopper_pack_f64, PACK_THREADS, pack_args)
{
    if (args.count == 0)
        return await_previous_kernel();

    const Patch patch = patch_of(args);
    const packing &job = patch.job;
    const uint32_t inner = patch.inner_tile * PACK_SIDE + thread_id() % PACK_SIDE;
    const uint32_t first = patch.outer_tile * PACK_SIDE;
    const uint32_t end =
        inner < patch.inner_count() ? min(first + PACK_SIDE, patch.outer_count()) : 0;

    await_and_signal(args.signal);
    NO_UNROLL
    for (uint32_t outer = first + thread_id() / PACK_SIDE; outer < end;
         outer += PACK_THREADS / PACK_SIDE)
        __stcg((double *)job.to.address + tensor_index(&job.to, patch.in_copy(inner, outer)),
               input_get(&job.from, &job.reading, patch.in_source(inner, outer)));
}
