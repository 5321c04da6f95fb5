/* Solutions for narrow weights and few tokens on Hopper, one for each tile. Those of the quantised
 * kernels have their functions in quantised_launch.c. */
#include <math.h>

#include "kernels/hopper/narrow/launch.h"
#include "kernels/hopper/narrow/quantised_launch.h"
#include "kernels/hopper/split_k.h"
#include "proto/base/util.h"

/* One SM of an H100. */
#define LAUNCH_NS 1800.0
#define TILE_NS 1500.0
#define SPLIT_NS 300.0
#define SPLIT_ACC_PER_NS 6.0

/* For one stage, by what it holds. */
#define STAGE_NS 270.0
#define STAGE_NS_PER_BIT 30.0
#define STAGE_NS_PER_TOKEN 4.0

_Static_assert(sizeof(struct narrow_args) <= MAX_STEP_ARG_BYTES, "the arguments must fit a step");

#define AS_KERNEL(tokens, lines, blocks)                                      \
    {"hopper_narrow_" #tokens "x" #lines, NARROW_THREADS, WHOLE_SHARED_BYTES, \
     USES_PDL | SIGNALS_EARLIER_WORK},
#define AS_QUANTISED_KERNEL(tokens, blocks)                                     \
    {"hopper_narrow_quantised_" #tokens, QUANTISED_THREADS, WHOLE_SHARED_BYTES, \
     USES_PDL | SIGNALS_EARLIER_WORK},
static const struct kernel kernels[] = {NARROW_TILE_LIST(AS_KERNEL) QUANTISED_TILE_LIST(
    AS_QUANTISED_KERNEL){"hopper_narrow_widen", WIDEN_THREADS, 0, USES_PDL | SIGNALS_EARLIER_WORK}};

#define AS_INDEX(tokens, lines, blocks) KERNEL_##tokens##x##lines,
#define AS_QUANTISED_INDEX(tokens, blocks) KERNEL_QUANTISED_##tokens,
enum kernel_index {
    NARROW_TILE_LIST(AS_INDEX) QUANTISED_TILE_LIST(AS_QUANTISED_INDEX) KERNEL_WIDEN
};

struct tile {
    uint32_t tokens, lines, blocks_per_sm;
    enum kernel_index kernel;
};

static bool supports(const struct solution *self, const struct call *call)
{
    const struct tile *tile = self->variant;
    struct narrow_args args;

    return narrow_outline(call, &args) &&
           (args.scaling <= NARROW_SCALES_WEIGHTS || NARROW_CAN_SCALE_ACC(tile->tokens));
}

static double k_tile_ns(const struct tile *tile, const struct narrow_args *args)
{
    static const double scaling_ns[] = {[NARROW_SCALES_WEIGHTS] = 70,
                                        [NARROW_SCALES_ACC_PER_128] = 120,
                                        [NARROW_SCALES_ACC_PER_32] = 150};
    double passes = args->scaling == NARROW_SCALES_ACC_PER_32 ? 2 : 1;

    return STAGE_NS + STAGE_NS_PER_BIT * args->weight_bits + scaling_ns[args->scaling] +
           passes * STAGE_NS_PER_TOKEN * tile->tokens;
}

static uint64_t tile_count(const struct tile *tile, const struct narrow_args *args)
{
    return matmul_tile_count(&args->matmul, tile->tokens, tile->lines);
}

static struct split split_of(const struct tile *tile, const struct narrow_args *args,
                             const struct target *target)
{
    const struct tiling tiling = {
        .tiles = tile_count(tile, args),
        .k_tiles = ceil_div(args->matmul.k, NARROW_STAGE_DEPTH(tile->lines)),
        .tile_ns = TILE_NS,
        .k_tile_ns = k_tile_ns(tile, args),
        .split_ns = SPLIT_NS + tile->tokens * tile->lines / SPLIT_ACC_PER_NS};

    return best_split(&tiling, target);
}

static unsigned k_decompositions(const struct solution *self, const struct call *call,
                                 const struct target *target)
{
    struct narrow_args args;

    narrow_outline(call, &args);
    return decompositions_of_split(split_of(self->variant, &args, target));
}

static double estimate_ns(const struct solution *self, const struct call *call,
                          const struct target *target)
{
    struct narrow_args args;

    narrow_outline(call, &args);
    return LAUNCH_NS + narrow_widening_ns(&args) +
           fmax(split_of(self->variant, &args, target).ns, min_memory_ns(call, target));
}

static struct step *add_launch(const struct tile *tile, struct narrow_args *args, uint64_t blocks,
                               struct steps *steps)
{
    const struct matmul_args *matmul = &args->matmul;
    uint32_t shared_bytes = narrow_shared_bytes(tile->blocks_per_sm);

    args->stages = (shared_bytes - NARROW_HEADER_BYTES) /
                   NARROW_STAGE_BYTES(args->weight_bits, tile->tokens, tile->lines);

    struct step *step = steps_add_kernel(steps, &kernels[tile->kernel], blocks, args, sizeof *args);
    step->dynamic_shared_bytes = shared_bytes;
    narrow_add_token_map(step, offsetof(struct narrow_args, tokens), matmul, tile->tokens);
    narrow_add_weight_map(step, offsetof(struct narrow_args, weights), matmul, NARROW_CHUNK_DEPTH,
                          NARROW_CHUNK_LINES);
    return step;
}

static void lower(const struct solution *self, const struct call *call, const struct target *target,
                  struct steps *steps)
{
    const struct tile *tile = self->variant;
    struct narrow_args args = {0};
    uint64_t blocks;

    narrow_outline(call, &args);
    narrow_complete(call, &args);
    narrow_widen_tokens(&args, &kernels[KERNEL_WIDEN], target, steps);

    struct split split = split_of(tile, &args, target);
    while ((blocks = next_launch(split, tile_count(tile, &args), &args.matmul.tiles)))
        add_launch(tile, &args, blocks, steps)->cluster_blocks = split.blocks;
}

#define AS_SOLUTION(tokens, lines, blocks)                                   \
    {"hopper_narrow_" #tokens "x" #lines,                                    \
     GEMMD_OP_MATMUL,                                                        \
     &(const struct tile){tokens, lines, blocks, KERNEL_##tokens##x##lines}, \
     supports,                                                               \
     estimate_ns,                                                            \
     lower,                                                                  \
     k_decompositions},
#define AS_QUANTISED_SOLUTION(tokens, blocks)                                            \
    {"hopper_narrow_quantised_" #tokens,                                                 \
     GEMMD_OP_MATMUL,                                                                    \
     &(const struct quantised_tile){tokens, blocks, &kernels[KERNEL_QUANTISED_##tokens], \
                                    &kernels[KERNEL_WIDEN]},                             \
     quantised_supports,                                                                 \
     quantised_estimate_ns,                                                              \
     quantised_lower,                                                                    \
     quantised_k_decompositions},
static const struct solution solutions[] = {NARROW_TILE_LIST(AS_SOLUTION)
                                                QUANTISED_TILE_LIST(AS_QUANTISED_SOLUTION)};

const struct family hopper_narrow_family = {"hopper_narrow", solutions, COUNT_OF(solutions),
                                            kernels, COUNT_OF(kernels)};
