/* Solutions for FP4, FP6 and FP8 weights and few tokens on Hopper, one for each tile. */
#include <math.h>

#include "kernels/hopper/narrow/operands.h"
#include "kernels/hopper/split_k.h"
#include "kernels/hopper/tma.h"
#include "proto/base/util.h"

/* The most shared memory that one block may have, and that each of two may. */
#define WHOLE_SHARED_BYTES (227u << 10)
#define HALF_SHARED_BYTES (113u << 10)

/* One SM of an H100. */
#define LAUNCH_NS 1800.0
#define WIDEN_NS 4000.0
#define WIDENED_PER_NS 500.0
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
static const struct kernel kernels[] = {NARROW_TILE_LIST(AS_KERNEL){
    "hopper_narrow_widen", WIDEN_THREADS, 0, USES_PDL | SIGNALS_EARLIER_WORK}};

#define AS_INDEX(tokens, lines, blocks) KERNEL_##tokens##x##lines,
enum kernel_index {
    NARROW_TILE_LIST(AS_INDEX) KERNEL_WIDEN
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
    double ns = LAUNCH_NS;

    narrow_outline(call, &args);
    if (narrow_must_widen(&args))
        ns += WIDEN_NS + (double)narrow_widened_elements(&args) / WIDENED_PER_NS;
    return ns + fmax(split_of(self->variant, &args, target).ns, min_memory_ns(call, target));
}

/* TMA sees weights as bytes: a packed line's last may hold bits of no element, which meet a token's
 * zero. */
static void add_map(struct step *step, size_t offset, const struct matmul_args *matmul,
                    const struct tensor *input, uint64_t lines, uint32_t box_depth,
                    uint32_t box_lines)
{
    struct tensor_map_spec *map = &step->maps[step->map_count++];
    uint32_t bits = type_bits(input->type), box_bytes = box_depth * bits / 8;
    uint32_t element_bytes = bits == 16 ? 2 : 1;

    /* FP6's lines of 96 bytes cannot be swizzled, and miss each other's banks as they are. */
    *map = (struct tensor_map_spec){.offset = (uint32_t)offset,
                                    .element_bytes = (uint16_t)element_bytes,
                                    .swizzle_bytes = (uint16_t)(bits == 6 ? 0 : box_bytes),
                                    .box = {box_bytes / element_bytes, box_lines}};
    describe_for_tma(map, *input,
                     (struct place){lines, matmul->k, matmul->batch, matmul->outer_batch});
}

static void widen_tokens(struct narrow_args *args, const struct target *target, struct steps *steps)
{
    struct widen_args widening = narrow_widening(args, target->workspace);

    steps_add_kernel(steps, &kernels[KERNEL_WIDEN], ceil_div(widening.runs, WIDEN_THREADS),
                     &widening, sizeof widening);
    args->matmul.a = widening.to;
}

static struct step *add_launch(const struct tile *tile, struct narrow_args *args, uint64_t blocks,
                               struct steps *steps)
{
    const struct matmul_args *matmul = &args->matmul;
    uint32_t shared_bytes = tile->blocks_per_sm > 1 ? HALF_SHARED_BYTES : WHOLE_SHARED_BYTES;

    args->stages = (shared_bytes - NARROW_HEADER_BYTES) /
                   NARROW_STAGE_BYTES(args->weight_bits, tile->tokens, tile->lines);

    struct step *step = steps_add_kernel(steps, &kernels[tile->kernel], blocks, args, sizeof *args);
    step->dynamic_shared_bytes = shared_bytes;
    add_map(step, offsetof(struct narrow_args, tokens), matmul, &matmul->a, matmul->m,
            NARROW_TOKEN_BOX_DEPTH, tile->tokens);
    add_map(step, offsetof(struct narrow_args, weights), matmul, &matmul->b, matmul->n,
            NARROW_CHUNK_DEPTH, NARROW_CHUNK_LINES);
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
    if (narrow_must_widen(&args))
        widen_tokens(&args, target, steps);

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
static const struct solution solutions[] = {NARROW_TILE_LIST(AS_SOLUTION)};

const struct family hopper_narrow_family = {"hopper_narrow", solutions, COUNT_OF(solutions),
                                            kernels, COUNT_OF(kernels)};
