/* Hopper's solutions for the operations that only stream through memory. */
#include "kernels/hopper/rows/solutions.h"
#include "proto/base/util.h"

#define AS_SOLUTION(name, op, planner)                                                       \
    {                                                                                        \
        "hopper_" name, op, NULL, planner##_supports, planner##_estimate_ns, planner##_lower \
    }

static const struct solution solutions[] = {
    AS_SOLUTION("softmax", GEMMD_OP_SOFTMAX, register_rows),
    AS_SOLUTION("layernorm", GEMMD_OP_LAYERNORM, register_rows),
    AS_SOLUTION("rmsnorm", GEMMD_OP_RMSNORM, register_rows),
    AS_SOLUTION("softmax_tiled", GEMMD_OP_SOFTMAX, tiled_rows),
    AS_SOLUTION("layernorm_tiled", GEMMD_OP_LAYERNORM, tiled_rows),
    AS_SOLUTION("rmsnorm_tiled", GEMMD_OP_RMSNORM, tiled_rows),
    AS_SOLUTION("softmax_turned", GEMMD_OP_SOFTMAX, transposed_rows),
    AS_SOLUTION("layernorm_turned", GEMMD_OP_LAYERNORM, transposed_rows),
    AS_SOLUTION("rmsnorm_turned", GEMMD_OP_RMSNORM, transposed_rows),
    AS_SOLUTION("amax", GEMMD_OP_AMAX, streamed_amax),
    AS_SOLUTION("transform", GEMMD_OP_TRANSFORM, streamed_transform),
};

const struct family hopper_rows_family = {"hopper_rows",       solutions,
                                          COUNT_OF(solutions), rows_kernels,
                                          ROWS_KERNEL_COUNT,   TRANSPOSE_WORKSPACE_BYTES};
