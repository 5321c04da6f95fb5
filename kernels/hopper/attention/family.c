/* Solutions for attention on Hopper, one for each tile, and the calls that they take. */
#include "kernels/hopper/attention/solutions.h"
#include "kernels/ops/model_args.h"

/* The prefill kernel finds the largest score before scaling, which needs a positive scale. */
static bool prefill_supports(const struct solution *self, const struct call *call)
{
    const struct attention_tile *tile = self->variant;
    struct attention_args problem = attention_args_of(call);

    return suits_fused_attention(&problem, tile->depth) && attention_has_usual_scale(call) &&
           lies_in_chunks(&problem.out, problem.out.type, problem.m);
}

static bool decode_supports(const struct solution *self, const struct call *call)
{
    const struct attention_tile *tile = self->variant;
    struct attention_args problem = attention_args_of(call);

    return suits_fused_attention(&problem, tile->depth);
}

#define DEFINE_METHODS(kind)                                                               \
    static double kind##_estimate_ns(const struct solution *self, const struct call *call, \
                                     const struct target *target)                          \
    {                                                                                      \
        struct attention_args problem = attention_args_of(call);                           \
                                                                                           \
        return kind##_ns(self->variant, &problem, target);                                 \
    }                                                                                      \
    static void kind##_lower_call(const struct solution *self, const struct call *call,    \
                                  const struct target *target, struct steps *steps)        \
    {                                                                                      \
        struct attention_args problem = attention_args_of(call);                           \
                                                                                           \
        kind##_lower(self->variant, &problem, target, steps);                              \
    }
DEFINE_METHODS(prefill)
DEFINE_METHODS(decode)

#define TILE_INDEX(kind, rows, depth) TILE_##kind##_##rows##x##depth
#define AS_PREFILL_INDEX(depth, queries, ...) TILE_INDEX(prefill, queries, depth),
#define AS_DECODE_INDEX(depth, ...) TILE_INDEX(decode, 8, depth),
enum {
    PREFILL_TILE_LIST(AS_PREFILL_INDEX) DECODE_TILE_LIST(AS_DECODE_INDEX)
};

#define KERNEL_PAIR(kind, rows, depth, ...)                                                   \
    {"hopper_" #kind "_f16_" #rows "x" #depth, __VA_ARGS__, USES_PDL | SIGNALS_EARLIER_WORK}, \
        {"hopper_" #kind "_bf16_" #rows "x" #depth, __VA_ARGS__, USES_PDL | SIGNALS_EARLIER_WORK},
#define AS_PREFILL_KERNELS(depth, queries, ...)                    \
    KERNEL_PAIR(prefill, queries, depth, PREFILL_THREADS(queries), \
                PREFILL_SHARED_BYTES(depth, queries, __VA_ARGS__))
#define AS_DECODE_KERNELS(depth, ...) \
    KERNEL_PAIR(decode, 8, depth, DECODE_THREADS, DECODE_SHARED_BYTES(depth, DECODE_MAX_CLUSTER))
static const struct kernel kernels[] = {PREFILL_TILE_LIST(AS_PREFILL_KERNELS)
                                            DECODE_TILE_LIST(AS_DECODE_KERNELS)};

#define SOLUTION(kind, rows, depth, keys, blocks, by_table)                                     \
    {"hopper_attention_" #kind "_" #rows "x" #depth,                                            \
     GEMMD_OP_ATTENTION,                                                                        \
     &(const struct attention_tile){&kernels[2 * (size_t)TILE_INDEX(kind, rows, depth)], depth, \
                                    rows, keys, blocks},                                        \
     kind##_supports,                                                                           \
     kind##_estimate_ns,                                                                        \
     kind##_lower_call,                                                                         \
     .roles_by_table = (by_table)},
#define AS_PREFILL_SOLUTION(depth, queries, keys, ...) SOLUTION(prefill, queries, depth, keys, 1, 0)
#define AS_DECODE_SOLUTION(depth, keys, blocks)                        \
    SOLUTION(decode, 8, depth, keys, blocks,                           \
             ROLE_BIT(GEMMD_ROLE_KEYS) | ROLE_BIT(GEMMD_ROLE_VALUES) | \
                 ROLE_BIT(GEMMD_ROLE_LENGTHS))
static const struct solution solutions[] = {PREFILL_TILE_LIST(AS_PREFILL_SOLUTION)
                                                DECODE_TILE_LIST(AS_DECODE_SOLUTION)};

const struct family hopper_attention_family = {"hopper_attention", solutions, COUNT_OF(solutions),
                                               kernels, COUNT_OF(kernels)};
