// Copies f64 or i8 operands into the workspace as f64, times their block scales. The copy lies as
// its source does, since the wide kernels take either way.
#define KERNEL_DOUBLE

#include "kernels/hopper/matmul/pack.cuh"

KERNEL(hopper_pack_f64, PACK_THREADS, pack_args)
{
    if (args.count == 0)
        return pdl_wait_and_launch_dependents();

    const Patch patch = patch_of(args);
    const packing &task = patch.task;
    const uint32_t inner = patch.inner_tile * PACK_TILE_EDGE + thread_id() % PACK_TILE_EDGE;
    const uint32_t first = patch.outer_tile * PACK_TILE_EDGE;
    const uint32_t end =
        inner < patch.inner_count() ? min(first + PACK_TILE_EDGE, patch.outer_count()) : 0;

    pdl_wait_and_signal(args.signal);
    NO_UNROLL
    for (uint32_t outer = first + thread_id() / PACK_TILE_EDGE; outer < end;
         outer += PACK_THREADS / PACK_TILE_EDGE)
        __stcg((double *)task.to.address + tensor_index(&task.to, patch.in_copy(inner, outer)),
               input_get(&task.from, &task.conversion, patch.in_source(inner, outer)));
}
