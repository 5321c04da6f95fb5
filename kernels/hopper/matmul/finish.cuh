// The whole shared epilogue on a few accumulators, for kernels that gather them from memory.
#ifndef KERNELS_HOPPER_MATMUL_FINISH_CUH
#define KERNELS_HOPPER_MATMUL_FINISH_CUH

#include "kernels/common/product.h"
#include "kernels/hopper/matmul/device.cuh"

constexpr int FRAGMENT_VALUES = 4;
using Values = real[FRAGMENT_VALUES];

// load(is_up, values) gives the fragment's accumulators, or its partner's in a gate's second half.
// The values are left as they are to be stored.
template <typename Load>
KERNEL_INLINE void run_epilogue(const matmul_args &args, const fragment &where, Values &values,
                                Load load)
{
    Values gate = {}, scratch;

    NO_UNROLL
    for (int phase = first_phase(&args); phase <= PHASE_RESULT; phase++) {
        if (phase_has_accumulators(&args, phase))
            load(phase == PHASE_UP, values);
        run_phase(&args, phase, where, values, gate, scratch);
    }
}

#endif
