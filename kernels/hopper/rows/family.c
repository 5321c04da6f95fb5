/* Hopper's solutions for the operations that only stream through memory. */
#include "kernels/hopper/chip.h"
#include "kernels/hopper/rows/solutions.h"

/* The share is of the data sheet's bandwidth. The rate is for one compute unit of an H100. */
#define LAUNCH_NS 2500.0
#define BANDWIDTH_SHARE 0.87
#define SLOTS_PER_NS 12.0

/* The largest block has X, gamma and the bias in f32, and a whole cluster's partials. */
#define HELD_SHARED_BYTES                                                     \
    (3 * (MAX_HELD_THREADS + ALIGNED_VECTORS) * MANY_VECTORS * VECTOR_BYTES + \
     2 * MAX_CLUSTER_BLOCKS * MAX_HELD_THREADS / WARP_LANES * PARTIAL_BYTES)

#define GATHER_TILE_BYTES GATHERED_BYTES(GATHERED_ROWS, 2)

#define KERNEL_NAMED(name, threads, shared_bytes) \
    {"hopper_" name, threads, shared_bytes, STARTS_EARLY | SENDS_SIGNAL},
#define FOR_EACH_TYPE(name, ...)           \
    KERNEL_NAMED(name "_f32", __VA_ARGS__) \
    KERNEL_NAMED(name "_f16", __VA_ARGS__) KERNEL_NAMED(name "_bf16", __VA_ARGS__)
#define HELD_VARIANT(name, variant)                                         \
    KERNEL_NAMED(name "_f16_" variant, MAX_HELD_THREADS, HELD_SHARED_BYTES) \
    KERNEL_NAMED(name "_bf16_" variant, MAX_HELD_THREADS, HELD_SHARED_BYTES)
#define HELD_KERNELS(name) \
    FOR_EACH_TYPE(name, MAX_HELD_THREADS, HELD_SHARED_BYTES) HELD_VARIANT(name, "short")
#define FOR_EACH_TRANSFORM(name, ...)         \
    KERNEL_NAMED(name "_narrow", __VA_ARGS__) \
    KERNEL_NAMED(name "_wide", __VA_ARGS__)   \
    KERNEL_NAMED(name "_narrow_sum", __VA_ARGS__) KERNEL_NAMED(name "_wide_sum", __VA_ARGS__)

/* clang-format off */
static const struct kernel kernels[] = {
    [KERNEL_AMAX] = FOR_EACH_TYPE("amax", PIECE_THREADS, 0)
    [KERNEL_SOFTMAX] = HELD_KERNELS("softmax")
    [KERNEL_MASKED_SOFTMAX] = HELD_KERNELS("masked_softmax") HELD_VARIANT("masked_softmax", "widening")
    [KERNEL_NORMALISE] = HELD_KERNELS("normalise") HELD_VARIANT("normalise", "widening")
    [KERNEL_STRAIGHT] = FOR_EACH_TRANSFORM("straight", PIECE_THREADS, 0)
    [KERNEL_TURNING] = FOR_EACH_TRANSFORM("turning", TILE_THREADS, TILE_BYTES)
    [KERNEL_NARROW_LOADS] = KERNEL_NAMED("turning_narrow_loads", TILE_THREADS, TILE_BYTES)
    [KERNEL_NARROW_STORES] = KERNEL_NAMED("turning_narrow_stores", TILE_THREADS, TILE_BYTES)
    [KERNEL_GATHERING_F16] = KERNEL_NAMED("gathering_f16", TILE_THREADS, GATHER_TILE_BYTES)
    [KERNEL_GATHERING_BF16] = KERNEL_NAMED("gathering_bf16", TILE_THREADS, GATHER_TILE_BYTES)
    [KERNEL_TALL_F32] = KERNEL_NAMED("tall_f32", TALL_THREADS, GATHERED_BYTES(TALL_ROWS, 4))
    [KERNEL_TALL_F16] = KERNEL_NAMED("tall_f16", TALL_THREADS, GATHERED_BYTES(TALL_ROWS, 2))
    [KERNEL_TALL_BF16] = KERNEL_NAMED("tall_bf16", TALL_THREADS, GATHERED_BYTES(TALL_ROWS, 2))
    [KERNEL_AMAX_E4M3] = KERNEL_NAMED("amax_e4m3", PIECE_THREADS, 0)
    [KERNEL_AMAX_E5M2] = KERNEL_NAMED("amax_e5m2", PIECE_THREADS, 0)
    [KERNEL_TILED_SOFTMAX] = FOR_EACH_TYPE("tiled_softmax", TILED_THREADS, TILED_SHARED_BYTES)
    [KERNEL_TILED_NORMALISE] = FOR_EACH_TYPE("tiled_normalise", TILED_THREADS, TILED_SHARED_BYTES)
};
/* clang-format on */

double streaming_ns(const struct call *call, const struct target *target, double slots)
{
    return LAUNCH_NS + fmax(call_bytes(call) / (BANDWIDTH_SHARE * memory_bytes_per_ns(target)),
                            slots / (SLOTS_PER_NS * target->compute_units));
}

#define AS_SOLUTION(name, op, planner)                                                       \
    {                                                                                        \
        "hopper_" name, op, NULL, planner##_supports, planner##_estimate_ns, planner##_lower \
    }

static const struct solution solutions[] = {
    AS_SOLUTION("softmax", GEMMD_OP_SOFTMAX, held_rows),
    AS_SOLUTION("layernorm", GEMMD_OP_LAYERNORM, held_rows),
    AS_SOLUTION("rmsnorm", GEMMD_OP_RMSNORM, held_rows),
    AS_SOLUTION("softmax_tiled", GEMMD_OP_SOFTMAX, tiled_rows),
    AS_SOLUTION("layernorm_tiled", GEMMD_OP_LAYERNORM, tiled_rows),
    AS_SOLUTION("rmsnorm_tiled", GEMMD_OP_RMSNORM, tiled_rows),
    AS_SOLUTION("softmax_turned", GEMMD_OP_SOFTMAX, turned_rows),
    AS_SOLUTION("layernorm_turned", GEMMD_OP_LAYERNORM, turned_rows),
    AS_SOLUTION("rmsnorm_turned", GEMMD_OP_RMSNORM, turned_rows),
    AS_SOLUTION("amax", GEMMD_OP_AMAX, streamed_amax),
    AS_SOLUTION("transform", GEMMD_OP_TRANSFORM, streamed_transform),
};

const struct family hopper_rows_family = {"hopper_rows",       solutions,
                                          COUNT_OF(solutions), kernels,
                                          COUNT_OF(kernels),   TURNING_WORKSPACE_BYTES};
