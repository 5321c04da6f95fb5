#include "kernels/hopper/narrow/quantised_launch.h"

#include <math.h>

#include "kernels/hopper/chip.h"
#include "kernels/hopper/narrow/launch.h"
#include "kernels/hopper/split_k.h"
#include "kernels/ops/kernel_args.h"

/* From times on an H200. Of two blocks on an SM, one hides most of the other's start and end. */
#define LAUNCH_NS 1700.0
#define TILE_NS_PER_TOKEN 20.0
#define LONE_TILE_NS 2000.0
#define SPLIT_NS 300.0
#define SPLIT_NS_PER_TOKEN 10.0

/* A k-tile on wgmma. */
#define K_TILE_NS 360.0
#define K_TILE_NS_PER_TOKEN 2.9
#define K_TILE_NS_FOR_INT8 50.0

/* A band of a k-tile of int4 on mma.sync, the bands that the rest of the k-tile is worth, and how
 * other weights compare. */
#define BAND_NS 32.0
#define BAND_NS_PER_TOKEN 1.5
#define OVERHEAD_BANDS 2.3
#define INT8_RATIO 0.65
#define FP4_RATIO 1.24
#define ZEROS_RATIO 1.25
#define GROUPS_OF_32_RATIO 1.15

/* Clusters of more blocks than this are placed two blocks to an SM while other SMs idle, unless a
 * block takes all of the shared memory. The next kernel then cannot start early. */
#define MAX_SPLITS_IN_HALF_AN_SM 2

#define VECTOR 4

_Static_assert(sizeof(struct quantised_args) <= MAX_STEP_ARG_BYTES,
               "the arguments must fit a step");

static bool supports_member(const struct quantised_tile *tile, const struct call *call)
{
    struct narrow_args outline;

    if (!narrow_find_operands(call, &outline) || outline.matmul.up_row ||
        type_bits(outline.matmul.a.type) != 16 || outline.token_conversion.col_shift ||
        outline.weight_conversion.row_shift)
        return false;

    gemmd_type weights = outline.matmul.b.type, scales = outline.weight_conversion.scales.type;
    if (!QUANTISED_USES_WGMMA(tile->tokens))
        return is_narrow_integer(weights) || weights == GEMMD_E2M1;
    /* The scales are rounded to the tokens' type, and f16 lacks the range of the others. */
    return is_narrow_integer(weights) &&
           (outline.matmul.a.type != GEMMD_F16 || !scales || scales == GEMMD_F16);
}

bool quantised_supports(const struct solution *self, const struct call *call)
{
    while (call && supports_member(self->variant, call))
        call = call->next;
    return !call;
}

/* A product, and how one launch divides it. */
struct plan {
    struct narrow_args outline;
    uint32_t tokens, blocks_per_sm, depth, group_shift;
    uint64_t lines; /* of a tile */
    struct split split;
};

static uint64_t box_lines(const struct plan *plan)
{
    return is_gated(&plan->outline.matmul) ? plan->lines / 2 : plan->lines;
}

static uint64_t tile_count(const struct plan *plan)
{
    return matmul_tile_count(&plan->outline.matmul, plan->tokens, (uint32_t)box_lines(plan));
}

static double k_tile_ns(const struct plan *plan)
{
    const struct narrow_args *outline = &plan->outline;
    const bool is_int8 = outline->weight_bits == 8;

    if (QUANTISED_USES_WGMMA(plan->tokens))
        return K_TILE_NS + K_TILE_NS_PER_TOKEN * plan->tokens + (is_int8 ? K_TILE_NS_FOR_INT8 : 0);

    double ratio = is_int8 ? INT8_RATIO : 1;
    if (outline->matmul.b.type == GEMMD_E2M1)
        ratio = FP4_RATIO;
    else if (!is_int8 && 1 << plan->group_shift == 32)
        ratio = GROUPS_OF_32_RATIO;
    if (outline->weight_conversion.zeros.address)
        ratio *= ZEROS_RATIO;
    return ratio * (OVERHEAD_BANDS + (double)plan->lines / QUANTISED_BAND_LINES) *
           (BAND_NS + BAND_NS_PER_TOKEN * plan->tokens);
}

static void choose_split(struct plan *plan, const struct target *target)
{
    const struct tiling tiling = {.tiles = tile_count(plan),
                                  .k_tiles = ceil_div(plan->outline.matmul.k, plan->depth),
                                  .tile_ns = (plan->blocks_per_sm > 1 ? 0 : LONE_TILE_NS) +
                                             TILE_NS_PER_TOKEN * plan->tokens,
                                  .k_tile_ns = k_tile_ns(plan),
                                  .split_ns = SPLIT_NS + SPLIT_NS_PER_TOKEN * plan->tokens};

    plan->split = best_split(&tiling, target);
    if (plan->blocks_per_sm == 1)
        return;

    /* Clusters that come in several waves hide little of each other's start and end. Nor does an
     * odd last wave, whose blocks have their SMs to themselves. */
    uint32_t blocks = plan->split.blocks;
    uint64_t waves = ceil_div(tiling.tiles, clusters_in_a_wave(target, blocks));
    if (blocks > MAX_SPLITS_IN_HALF_AN_SM || (blocks > 1 && waves > 1))
        plan->split.ns += LONE_TILE_NS * (double)waves;
    else if (waves > 1 && waves % 2)
        plan->split.ns += LONE_TILE_NS;
}

/* Of tiles that are equally fast, the smallest spreads the loads over the most SMs. */
static struct plan plan_of(const struct solution *self, const struct call *call,
                           const struct target *target)
{
    const struct quantised_tile *tile = self->variant;
    struct plan plan = {.tokens = tile->tokens, .blocks_per_sm = tile->blocks_per_sm};
    struct split best = {.ns = INFINITY};
    uint64_t best_lines = QUANTISED_LINES;

    narrow_find_operands(call, &plan.outline);
    plan.depth = QUANTISED_DEPTH(plan.outline.weight_bits, tile->tokens);
    plan.group_shift = plan.outline.weight_conversion.col_shift;
    if (!plan.group_shift)
        plan.group_shift = scale_block_of(GEMMD_SCALE_BLOCK_128).depth_shift;
    for (plan.lines = QUANTISED_LINES; plan.lines >= QUANTISED_MIN_LINES;
         plan.lines -= QUANTISED_BAND_LINES) {
        choose_split(&plan, target);
        if (plan.split.ns <= best.ns) {
            best = plan.split;
            best_lines = plan.lines;
        }
    }
    plan.split = best;
    plan.lines = best_lines;
    return plan;
}

unsigned quantised_k_decompositions(const struct solution *self, const struct call *call,
                                    const struct target *target)
{
    unsigned decompositions = 0;

    for (; call; call = call->next)
        decompositions |= decompositions_of_split(plan_of(self, call, target).split);
    return decompositions;
}

double quantised_estimate_ns(const struct solution *self, const struct call *call,
                             const struct target *target)
{
    double starting_ns = 0, working_ns = 0;

    for (const struct call *member = call; member; member = member->next) {
        struct plan plan = plan_of(self, member, target);

        starting_ns += LAUNCH_NS + narrow_widening_ns(&plan.outline);
        working_ns += plan.split.ns;
    }
    /* Where memory is the limit, the tile with the least work still hides it best. */
    return starting_ns + pow(pow(working_ns, 4) + pow(min_memory_ns(call, target), 4), 0.25);
}

/* For integers that start at these bits of a word's low and high half. */
static struct integer_decoding decoding_of(const struct matmul_args *matmul, int low, int high)
{
    const bool in_f16 = matmul->a.type == GEMMD_F16;
    const float bias = (float)(1 << (type_bits(matmul->b.type) - 1));
    const float start = in_f16 ? 1024 : 0, step = in_f16 ? 1 : 0x1p-133f;
    const float unit = ldexpf(1, DECODED_INTEGER_EXPONENT(in_f16));
    struct integer_decoding both = {0};

    for (int half = 0; half < 2; half++) {
        int shift = half ? high : low;
        float factor = ldexpf(unit / step, -shift);

        both.flips |=
            (encode_float(matmul->a.type, start) | flipped_bits_of(matmul->b.type) << shift)
            << 16 * half;
        both.factors |= encode_float(matmul->a.type, factor) << 16 * half;
        both.offsets |= encode_float(matmul->a.type, -start * factor - bias * unit) << 16 * half;
    }
    return both;
}

static void describe_weights(const struct plan *plan, struct quantised_args *args)
{
    const bool in_f16 = args->matmul.a.type == GEMMD_F16;
    const int bits = (int)plan->outline.weight_bits;

    args->weight_bits = plan->outline.weight_bits;
    if (is_narrow_integer(args->matmul.b.type)) {
        args->decoding =
            decoding_of(&args->matmul, 0, QUANTISED_USES_WGMMA(plan->tokens) ? 8 - bits : 0);
        args->high_flips = decoding_of(&args->matmul, 8 - bits, 8 - bits).flips;
        args->sum_factor = ldexpf(1, -DECODED_INTEGER_EXPONENT(in_f16));
    } else {
        args->sum_factor = ldexpf(1, -DECODED_FP4_EXPONENT(in_f16));
    }
    /* Weights that are read once must not push the tokens, the scales and D out of the L2. */
    args->cache_policy = args->matmul.m <= plan->tokens ? EVICT_FIRST : EVICT_NORMALLY;
}

/* Whether each run of so many elements along a row can be loaded at once. */
static bool lies_in_runs(const struct tensor *tensor, uint64_t run)
{
    return (tensor->col_stride == 1 || !tensor->address) &&
           tensor->address % (run * type_bits(tensor->type) / 8) == 0 &&
           (tensor->row_stride | tensor->batch_stride | tensor->outer_stride) % run == 0;
}

static void describe_scales(const struct plan *plan, struct quantised_args *args)
{
    args->scales = plan->outline.weight_conversion.scales;
    args->zeros = plan->outline.weight_conversion.zeros;
    args->scale_bytes = type_bits(args->scales.type) / 8;
    args->scale_pitch = (uint32_t)args->scales.row_stride * args->scale_bytes;
    args->zero_pitch = (uint32_t)args->zeros.row_stride * args->scale_bytes;
    args->groups = (uint32_t)ceil_div(args->matmul.k, UINT64_C(1) << plan->group_shift);

    uint32_t in_stage = plan->depth >> plan->group_shift;
    uint32_t in_turn = in_stage;
    while (in_turn * args->scale_bytes > QUANTISED_TURN_BYTES) {
        in_turn /= 2;
        args->turns_shift++;
    }
    args->groups_shift = (uint32_t)__builtin_ctz(in_stage);
    if (args->scales.address && lies_in_runs(&args->scales, in_turn) &&
        lies_in_runs(&args->zeros, in_turn))
        args->groups_in_vectors = args->groups;
}

static void find_constants(const struct call *call, struct quantised_args *args)
{
    const bool in_a = narrow_weights_are_a(call);
    const gemmd_role zeros = in_a ? GEMMD_ROLE_ZERO_A : GEMMD_ROLE_ZERO_B;

    args->weights_are_constant = call_is_constant(call, in_a ? GEMMD_ROLE_A : GEMMD_ROLE_B);
    args->scales_are_constant =
        call_is_constant(call, in_a ? GEMMD_ROLE_SCALE_A : GEMMD_ROLE_SCALE_B) &&
        (!call_has(call, zeros) || call_is_constant(call, zeros));
}

static uint32_t vector_tensors_of(const struct matmul_args *matmul)
{
    const struct epilogue *epilogue = &matmul->epilogue;
    uint32_t mask = 0;

    for (uint32_t i = 0; i <= epilogue->count && (matmul->n | matmul->up_col) % VECTOR == 0; i++) {
        const struct tensor *tensor =
            i < epilogue->count ? &epilogue->stages[i].tensor : &matmul->d;

        if (i == epilogue->count || epilogue->kinds[i] == STAGE_ADD)
            mask |= (uint32_t)(lies_in_runs(tensor, VECTOR)) << i;
    }
    return mask;
}

/* A box has no more tokens than there are, since TMA is slow to fill lines with zeros. */
static uint32_t box_tokens(const struct plan *plan)
{
    return (uint32_t)min_u64(plan->tokens, plan->outline.matmul.m);
}

static void describe_tiles(const struct plan *plan, struct quantised_args *args)
{
    args->tile_lines = (uint32_t)plan->lines;
    args->box_lines = (uint32_t)box_lines(plan);
    args->token_tiles = (uint32_t)ceil_div(args->matmul.m, plan->tokens);
    args->line_tiles = (uint32_t)ceil_div(args->matmul.n, args->box_lines);
    args->k_tiles = (uint32_t)ceil_div(args->matmul.k, plan->depth);
}

static void describe_stages(const struct plan *plan, uint32_t shared_bytes,
                            struct quantised_args *args)
{
    const uint32_t line_bytes = QUANTISED_LINE_BYTES(args->weight_bits, plan->tokens);
    const bool uses_wgmma = QUANTISED_USES_WGMMA(plan->tokens);

    /* Whatever the tile has, wgmma reads whole chunks, and mma.sync may read pairs of bands. */
    args->scales_offset =
        QUANTISED_TOKEN_BYTES(args->weight_bits, plan->tokens) +
        (uint32_t)round_up(args->tile_lines,
                           uses_wgmma ? QUANTISED_LINES : 2 * QUANTISED_BAND_LINES) *
            line_bytes;
    args->zeros_distance = QUANTISED_GROUP_BYTES << args->groups_shift;
    args->stage_bytes = (uint32_t)round_up(
        args->scales_offset + args->zeros_distance * (args->zeros.address && !uses_wgmma ? 2 : 1),
        NARROW_HEADER_BYTES);
    args->stages = (shared_bytes - NARROW_HEADER_BYTES) / args->stage_bytes;
    args->loaded_bytes = args->tile_lines * line_bytes + 2 * box_tokens(plan) * plan->depth;
}

static void lower_member(const struct solution *self, const struct call *call,
                         const struct target *target, struct steps *steps)
{
    const struct quantised_tile *tile = self->variant;
    struct plan plan = plan_of(self, call, target);
    const uint32_t shared_bytes =
        narrow_shared_bytes(plan.split.blocks > MAX_SPLITS_IN_HALF_AN_SM ? 1 : tile->blocks_per_sm);
    uint64_t blocks;

    narrow_add_epilogue(call, &plan.outline.matmul);
    narrow_widen_tokens(&plan.outline, tile->widening_kernel, target, steps);

    struct quantised_args args = {.vector_tensors = vector_tensors_of(&plan.outline.matmul),
                                  .matmul = plan.outline.matmul};
    describe_weights(&plan, &args);
    describe_scales(&plan, &args);
    find_constants(call, &args);
    describe_tiles(&plan, &args);
    describe_stages(&plan, shared_bytes, &args);
    while ((blocks = next_launch(plan.split, tile_count(&plan), &args.matmul.tiles))) {
        struct step *step = steps_add_kernel(steps, tile->kernel, blocks, &args, sizeof args);

        step->dynamic_shared_bytes = shared_bytes;
        step->cluster_blocks = plan.split.blocks;
        narrow_add_token_map(step, offsetof(struct quantised_args, tokens), &args.matmul,
                             box_tokens(&plan));
        narrow_add_weight_map(step, offsetof(struct quantised_args, weights), &args.matmul,
                              plan.depth, args.box_lines);
    }
}

/* A group's members follow one by one. */
void quantised_lower(const struct solution *self, const struct call *call,
                     const struct target *target, struct steps *steps)
{
    for (; call; call = call->next)
        lower_member(self, call, target, steps);
}
