/* The solutions: which calls they take, and their kernels' arguments. */
#include "kernels/hopper/split_k_rules.h"
#include "kernels/hopper/tma.h"
#include "kernels/hopper/tokens/catalogue.h"
#include "kernels/hopper/tokens/geometry.h"
#include "kernels/ops/product_args.h"

/* More tokens fill the matmul family's tiles well. These limits also keep every count of tiles,
 * every coordinate and a thread's steps through D within 32 bits. */
#define MAX_TOKENS 4096
#define MAX_LINES (1 << 18)
#define MAX_DEPTH (1 << 30)
#define MAX_D_STRIDE (1 << 21)
#define MIN_LINES 64

/* Of each block's weights. More only delays the previous kernel's last loads. */
#define PREFETCHED_BYTES(shared_bytes) ((shared_bytes) == HALF_SHARED_BYTES ? 32 << 10 : 16 << 10)
#define TRIGGER_BYTES (64 << 10)

_Static_assert(offsetof(struct tokens_args, end_signal) == sizeof(struct signal),
               "the device fills it in");
_Static_assert(sizeof(struct tokens_args) <= MAX_STEP_ARG_BYTES, "the arguments must fit a step");

#define AS_KERNEL(registers, consumers, ...)                                     \
    {"hopper_tokens_" #registers, TOKENS_THREADS(consumers), WHOLE_SHARED_BYTES, \
     USES_PDL | SIGNALS_EARLIER_WORK | SIGNALS_ITS_END},
static const struct kernel kernels[] = {TOKENS_KERNEL_LIST(AS_KERNEL)};

static bool is_loadable(const struct tensor *operand)
{
    uint64_t bytes = type_bits(operand->type) / 8;

    return !operand->swizzle_run && lies_in_vectors(operand, (uint32_t)(TMA_ALIGNMENT / bytes)) &&
           operand->row_stride * bytes < MAX_TMA_STRIDE_BYTES;
}

static bool is_storable(const struct tensor *d)
{
    return lies_in_vectors(d, d->type == GEMMD_F32 ? 4 : 8) && d->row_stride <= MAX_D_STRIDE;
}

/* Whether the call is plain, but for the type of A and B and a gate. */
static bool has_plain_epilogue(const struct call *call)
{
    struct call ungated = *call;

    if (ungated.problem.activation_mode == GEMMD_GATED)
        ungated.problem.activation_mode = 0;
    ungated.operands[GEMMD_ROLE_A].tensor.type = GEMMD_F16;
    ungated.operands[GEMMD_ROLE_B].tensor.type = GEMMD_F16;
    return matmul_is_plain(&ungated);
}

static uint32_t k_tiles_of(const struct matmul_args *outline)
{
    return (uint32_t)ceil_div(outline->k * type_bits(outline->b.type) / 8, K_TILE_BYTES);
}

static bool straddles(const struct tensor *lines)
{
    return lines->row_stride * type_bits(lines->type) / 8 % K_TILE_BYTES != 0;
}

static struct tokens_product product_of(const struct call *call, const struct matmul_args *outline)
{
    const bool activates = call->problem.activation || is_gated(outline);

    return (struct tokens_product){
        .lines = (uint32_t)outline->n,
        .tokens = (uint32_t)outline->m,
        .k_tiles = k_tiles_of(outline),
        .boxes = is_gated(outline) ? 2 : 1,
        .epilogue_stages = (uint32_t)__builtin_popcountll(call->roles) - 3 + activates,
        .is_fp8 = outline->b.type == GEMMD_E4M3,
        .straddles = straddles(&outline->a) || straddles(&outline->b),
        .has_only_factors =
            !activates && !call_has(call, GEMMD_ROLE_C) && outline->d.type != GEMMD_F32};
}

static bool has_supported_sizes(const struct tokens_config *config,
                                const struct matmul_args *outline)
{
    return outline->batch == 1 && outline->outer_batch == 1 &&
           outline->m >= config->multicast_blocks && outline->m <= MAX_TOKENS &&
           outline->n >= MIN_LINES && outline->n % LINE_STEP == 0 &&
           outline->n + outline->up_col <= MAX_LINES && outline->k <= MAX_DEPTH &&
           k_tiles_of(outline) >= config->splits;
}

static bool supports(const struct solution *self, const struct call *call)
{
    const gemmd_type type = call->operands[GEMMD_ROLE_A].tensor.type;
    struct matmul_args outline;

    if (call->next || call->operands[GEMMD_ROLE_B].tensor.type != type ||
        (type != GEMMD_F16 && type != GEMMD_BF16 && type != GEMMD_E4M3))
        return false;
    matmul_outline(call, &outline);
    return has_supported_sizes(self->variant, &outline) && !outline.up_row &&
           is_loadable(&outline.a) && is_loadable(&outline.b) && is_storable(&outline.d) &&
           has_plain_epilogue(call);
}

static double estimate_ns(const struct solution *self, const struct call *call,
                          const struct target *target)
{
    struct matmul_args outline;

    matmul_outline(call, &outline);

    const struct tokens_product product = product_of(call, &outline);
    return best_tokens_geometry(self->variant, &product, target).ns;
}

static unsigned k_decompositions(const struct solution *self, const struct call *call,
                                 const struct target *target)
{
    const struct tokens_config *config = self->variant;

    (void)call;
    (void)target;
    return config->splits > 1 ? DECOMPOSITION_SPLIT_K : 0;
}

/* FACTOR_COUNT if the stage is no factor, given those that are taken. A scalar goes in either
 * scale. */
static enum factor_kind factor_kind_of(enum stage_kind kind, const struct stage *stage,
                                       unsigned taken)
{
    const struct multiplier *by = &stage->multiplier;
    bool follows_lines = stage->tensor.col_stride, follows_tokens = stage->tensor.row_stride;

    if (taken & 1 << BIAS || by->device_value_address || by->scale_address)
        return FACTOR_COUNT;
    if (kind == STAGE_ADD)
        return by->given == 1 && !follows_tokens ? BIAS : FACTOR_COUNT;
    if (kind != STAGE_MULTIPLY && (kind != STAGE_SCALE || (float)by->given == 0))
        return FACTOR_COUNT;
    if (!follows_tokens && !(taken & 1 << LINE_SCALE))
        return LINE_SCALE;
    return follows_lines || taken & 1 << TOKEN_SCALE ? FACTOR_COUNT : TOKEN_SCALE;
}

/* Returns false if the epilogue is more than the factors. */
static bool find_factors(const struct epilogue *epilogue, struct factor factors[FACTOR_COUNT])
{
    unsigned taken = 0;

    factors[LINE_SCALE].constant = factors[TOKEN_SCALE].constant = 1;
    factors[BIAS].constant = -0.0f; /* which leaves a zero of either sign as it is */
    for (unsigned i = 0; i < epilogue->count; i++) {
        const struct stage *stage = &epilogue->stages[i];
        enum factor_kind kind = factor_kind_of(epilogue->kinds[i], stage, taken);

        if (kind == FACTOR_COUNT)
            return false;
        factors[kind] = (struct factor){stage->tensor, (float)stage->multiplier.given};
        taken |= 1u << kind;
    }
    return true;
}

static void describe_results(const struct tokens_config *config,
                             const struct tokens_geometry *geometry, struct tokens_args *args)
{
    const struct matmul_args *matmul = &args->matmul;

    args->rounds_in_registers = config->splits == 1 && !is_gated(matmul) &&
                                matmul->d.type != GEMMD_F32 &&
                                find_factors(&matmul->epilogue, args->factors);
    args->result_pitch = tokens_result_pitch(geometry, args->rounds_in_registers ? 2 : 4);
    if (args->rounds_in_registers && matmul->epilogue.count)
        args->factors_offset = tokens_factors_offset(config);
}

static struct partition partition_of(uint64_t units, uint32_t parts)
{
    return (struct partition){(uint32_t)units / parts, parts - (uint32_t)units % parts};
}

static void describe_tiles(const struct tokens_config *config, const struct tokens_product *product,
                           const struct tokens_geometry *geometry, struct tokens_args *args)
{
    args->lines = partition_of(product->lines / LINE_STEP, geometry->line_tiles);
    args->tokens = partition_of(product->tokens, geometry->token_tiles);
    args->k_tiles = partition_of(product->k_tiles, config->splits);
    args->splits = config->splits;
    args->multicast_shift = config->multicast_blocks - 1;
    args->token_tiles = geometry->token_tiles;
    args->token_tiles_reciprocal = (uint32_t)ceil_div(UINT64_C(1) << 31, geometry->token_tiles);
    args->width = geometry->width;
    args->up_line = (uint32_t)args->matmul.up_col;
}

static void describe_pipeline(const struct tokens_config *config, const struct call *call,
                              const struct tokens_geometry *geometry, struct tokens_args *args)
{
    args->k_tile_depth = 8 * K_TILE_BYTES / type_bits(args->matmul.b.type);
    args->stages = geometry->stages;
    args->stage_bytes = tokens_stage_bytes(geometry);
    args->weight_bytes = geometry->tile_lines * K_TILE_BYTES;
    args->token_bytes = geometry->tile_tokens * K_TILE_BYTES;
    args->weights_are_constant =
        call_is_constant(call, d_lies_by_columns(call) ? GEMMD_ROLE_A : GEMMD_ROLE_B);
    if (!args->weights_are_constant)
        args->prefetched_k_tiles =
            (uint32_t)ceil_div(PREFETCHED_BYTES(config->shared_bytes), args->weight_bytes);
    /* The L2 should give up weights that pass through once before it gives up tokens or results.
     * But a load with a hint is slow if many blocks make the same one. */
    args->evicts_weights_first = geometry->token_tiles <= 2;
    args->trigger_k_tiles = (uint32_t)ceil_div(TRIGGER_BYTES, args->weight_bytes);
}

static void add_map(struct step *step, size_t offset, struct tensor operand, struct place size,
                    uint32_t box_lines)
{
    struct tensor_map_spec *map = &step->maps[step->map_count++];
    uint32_t bytes = type_bits(operand.type) / 8;

    *map = (struct tensor_map_spec){.offset = (uint32_t)offset,
                                    .element_bytes = (uint16_t)bytes,
                                    .swizzle_bytes = K_TILE_BYTES,
                                    .box = {K_TILE_BYTES / bytes, box_lines}};
    describe_for_tma(map, operand, size);
}

static void lower(const struct solution *self, const struct call *call, const struct target *target,
                  struct steps *steps)
{
    const struct tokens_config *config = self->variant;
    struct tokens_args args = {.matmul = matmul_args_of(call)};
    const struct matmul_args *matmul = &args.matmul;
    const struct tokens_product product = product_of(call, matmul);
    const struct tokens_geometry geometry = remembered_tokens_geometry(config, &product, target);

    describe_tiles(config, &product, &geometry, &args);
    describe_pipeline(config, call, &geometry, &args);
    describe_results(config, &geometry, &args);

    struct step *step = steps_add_kernel(
        steps, &kernels[geometry.kernel],
        (uint64_t)geometry.line_tiles * geometry.token_tiles * config->splits, &args, sizeof args);
    step->threads = TOKENS_THREADS(geometry.consumers);
    step->dynamic_shared_bytes = config->shared_bytes;
    step->cluster_blocks = config->splits * config->multicast_blocks;
    add_map(step, offsetof(struct tokens_args, weight_map), matmul->b,
            (struct place){matmul->n + matmul->up_col, matmul->k, 1, 1},
            geometry.tile_lines / product.boxes);
    add_map(step, offsetof(struct tokens_args, token_map), matmul->a,
            (struct place){matmul->m, matmul->k, 1, 1}, geometry.tile_tokens);
}

/* X(the end of the name, splits of k, blocks that multicast, a block's part of shared memory) */
#define CONFIG_LIST(X)            \
    X("", 1, 1, WHOLE)            \
    X("_b2", 1, 2, WHOLE)         \
    X("_half", 1, 1, HALF)        \
    X("_split2", 2, 1, WHOLE)     \
    X("_b2_split2", 2, 2, WHOLE)  \
    X("_split2_half", 2, 1, HALF) \
    X("_split3", 3, 1, WHOLE)     \
    X("_split4", 4, 1, WHOLE)     \
    X("_split4_half", 4, 1, HALF) \
    X("_split6", 6, 1, WHOLE)     \
    X("_split6_half", 6, 1, HALF) \
    X("_split8_half", 8, 1, HALF)

#define AS_SOLUTION(name, splits, multicast_blocks, part)                          \
    {"hopper_tokens" name,                                                         \
     GEMMD_OP_MATMUL,                                                              \
     &(const struct tokens_config){splits, multicast_blocks, part##_SHARED_BYTES}, \
     supports,                                                                     \
     estimate_ns,                                                                  \
     lower,                                                                        \
     k_decompositions},
static const struct solution solutions[] = {CONFIG_LIST(AS_SOLUTION)};

const struct family hopper_tokens_family = {"hopper_tokens", solutions, COUNT_OF(solutions),
                                            kernels, COUNT_OF(kernels)};
