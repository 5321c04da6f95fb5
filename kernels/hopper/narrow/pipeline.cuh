// What the narrow family's pipelines share. Their barriers lie at the start of shared memory.
#ifndef KERNELS_HOPPER_NARROW_PIPELINE_CUH
#define KERNELS_HOPPER_NARROW_PIPELINE_CUH

#include "kernels/hopper/ptx.cuh"

namespace narrow
{

extern __shared__ __align__(1024) unsigned char shared[];

// A broadcast operand's map has one matrix along that batch.
KERNEL_INLINE Coordinates coordinates_in(const tensor &input, uint32_t inner, uint32_t line,
                                         const place &origin)
{
    return {int(inner), int(line), input.batch_stride ? int(origin.batch) : 0,
            input.outer_stride ? int(origin.outer) : 0};
}

struct PipelineState {
    uint32_t slot = 0, phase = 0;

    __device__ __forceinline__ uint32_t full() const
    {
        return __cvta_generic_to_shared(shared) + slot * 16;
    }

    __device__ __forceinline__ uint32_t empty() const
    {
        return full() + 8;
    }

    __device__ __forceinline__ void advance(uint32_t stages)
    {
        slot = slot + 1 == stages ? 0 : slot + 1;
        phase ^= slot == 0;
    }
};

// The L2 is coherent, so this may come before the previous kernel's end.
KERNEL_INLINE void prefetch_box(const tensor_map &map, Coordinates at)
{
    asm volatile("cp.async.bulk.prefetch.tensor.4d.L2.global [%0, {%1, %2, %3, %4}];" ::"l"(&map),
                 "r"(at.inner), "r"(at.line), "r"(at.batch), "r"(at.outer));
}

} // namespace narrow

#endif
