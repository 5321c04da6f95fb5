/* The solutions for the kernel that catalogue.h describes. They differ in how many blocks split k.
 */
#include <math.h>

#include "kernels/hopper/gemv/layout.h"
#include "kernels/hopper/tma.h"
#include "kernels/ops/product_args.h"

/* This leaves every count of lines and steps room in an int. */
#define MAX_DIMENSION (UINT64_C(1) << 24)

/* For each block, of weights that are not constant. More made a chain of products slower. */
#define PREFETCHED_BYTES (32u << 10)

/* In a decoder on an H200, constant weights save a product about this much. */
#define PRELOAD_NS 2500.0

#define SUPPORTED_ROLES                                                         \
    (ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B) | ROLE_BIT(GEMMD_ROLE_C) | \
     ROLE_BIT(GEMMD_ROLE_D) | ROLE_BIT(GEMMD_ROLE_BIAS))

_Static_assert(offsetof(struct gemv_args, end_signal) == sizeof(struct signal),
               "the device fills it in");
_Static_assert(sizeof(struct gemv_args) <= MAX_STEP_ARG_BYTES, "the arguments must fit a step");

#define AS_KERNEL(type, tokens)                                                    \
    {"hopper_gemv_" #type "_" #tokens, GEMV_THREADS, GEMV_PRELOADING_SHARED_BYTES, \
     USES_PDL | SIGNALS_EARLIER_WORK | SIGNALS_ITS_END},
#define AS_KERNELS(tokens) AS_KERNEL(f16, tokens) AS_KERNEL(bf16, tokens)
static const struct kernel kernels[] = {GEMV_TOKENS_LIST(AS_KERNELS)};

static const struct kernel *kernel_for(const struct matmul_args *outline)
{
#define AS_ELEMENT(tokens) tokens,
    static const uint32_t most_tokens[] = {GEMV_TOKENS_LIST(AS_ELEMENT)};
#undef AS_ELEMENT
    size_t index = 0;

    while (index + 1 < COUNT_OF(most_tokens) && most_tokens[index] < outline->m)
        index++;
    return &kernels[2 * index + (outline->b.type == GEMMD_BF16)];
}

/* The outline's A is the tokens and its B the weights, whichever way D lies. There is so little of
 * D that it may be stored across its lines. */
static bool is_flipped(const struct call *call)
{
    return call->problem.n < call->problem.m;
}

static struct matmul_args outline_of(const struct call *call)
{
    struct matmul_args outline;

    matmul_outline(call, &outline);
    if (is_flipped(call) == d_lies_by_columns(call))
        return outline;
    return (struct matmul_args){outline.b,
                                outline.a,
                                .m = outline.n,
                                .n = outline.m,
                                .k = outline.k,
                                .up_row = outline.up_col,
                                .up_col = outline.up_row};
}

static bool can_load(const struct tensor *lines)
{
    uint64_t pitch = lines->row_stride * sizeof(uint16_t);

    return (lines->type == GEMMD_F16 || lines->type == GEMMD_BF16) && lines->col_stride == 1 &&
           !lines->swizzle_run && (lines->address | pitch) % TMA_ALIGNMENT == 0 &&
           pitch < MAX_TMA_STRIDE_BYTES;
}

static bool has_simple_epilogue(const struct call *call)
{
    const gemmd_problem *problem = &call->problem;

    FOR_EACH_ROLE_IN(role, call->roles) {
        if (!is_common_format(call->operands[role].tensor.type))
            return false;
    }
    if (problem->activation_mode &&
        (problem->activation_mode != GEMMD_GATED || call_has(call, GEMMD_ROLE_C)))
        return false;
    return !(call->roles & ~SUPPORTED_ROLES) && !problem->compute_a && !problem->compute_b;
}

static bool supports(const struct solution *self, const struct call *call)
{
    const gemmd_problem *problem = &call->problem;

    (void)self;
    if (call->next || min_u64(problem->m, problem->n) > MAX_GEMV_TOKENS || problem->batch != 1 ||
        problem->outer_batch != 1 || !has_simple_epilogue(call))
        return false;

    const struct matmul_args outline = outline_of(call);
    return outline.a.type == outline.b.type && can_load(&outline.a) && can_load(&outline.b) &&
           !outline.up_row && outline.k > 0 && outline.k % GEMV_K_TILE == 0 &&
           max_u64(outline.k, outline.n + outline.up_col) <= MAX_DIMENSION;
}

static uint32_t splits_of(const struct solution *self)
{
    return *(const uint32_t *)self->variant;
}

static unsigned k_decompositions(const struct solution *self, const struct call *call,
                                 const struct target *target)
{
    (void)call;
    (void)target;
    return splits_of(self) > 1 ? DECOMPOSITION_SPLIT_K : 0;
}

static double estimate_ns(const struct solution *self, const struct call *call,
                          const struct target *target)
{
    const struct matmul_args outline = outline_of(call);
    struct gemv_layout layout;

    if (!gemv_lay_out(&outline, splits_of(self), GEMV_SHARED_BYTES, target, &layout))
        return INFINITY;
    return gemv_ns(&outline, &layout, target);
}

static bool has_constant_weights(const struct call *call)
{
    return call_is_constant(call, is_flipped(call) ? GEMMD_ROLE_A : GEMMD_ROLE_B);
}

static double preload_ns(const struct solution *self, const struct call *call)
{
    (void)self;
    return has_constant_weights(call) ? PRELOAD_NS : 0;
}

static struct gemv_epilogue epilogue_of(const struct call *call)
{
    struct gemv_epilogue epilogue = {.bias = tensor_of(call, GEMMD_ROLE_BIAS, is_flipped(call)),
                                     .d = tensor_of(call, GEMMD_ROLE_D, is_flipped(call)),
                                     .alpha = (float)call_scalar(call, GEMMD_SCALAR_ALPHA),
                                     .beta = (float)call_scalar(call, GEMMD_SCALAR_BETA),
                                     .clamp_min = (float)call_scalar(call, GEMMD_SCALAR_CLAMP_MIN),
                                     .clamp_max = (float)call_scalar(call, GEMMD_SCALAR_CLAMP_MAX),
                                     .activation = call->problem.activation};

    if (epilogue.beta != 0)
        epilogue.c = tensor_of(call, GEMMD_ROLE_C, is_flipped(call));
    return epilogue;
}

/* The map's third axis counts k-tiles, so one box holds all of a step. */
static void add_map(struct step *step, uint32_t offset, struct tensor lines, struct place size,
                    uint32_t box_lines, uint32_t box_k_tiles)
{
    struct tensor_map_spec *map = &step->maps[step->map_count++];

    *map = (struct tensor_map_spec){.offset = offset,
                                    .element_bytes = sizeof(uint16_t),
                                    .swizzle_bytes = GEMV_LINE_BYTES,
                                    .box = {GEMV_K_TILE, box_lines, box_k_tiles}};
    lines.batch_stride = GEMV_K_TILE;
    describe_for_tma(map, lines, size);
}

static struct gemv_args args_of(const struct solution *self, const struct call *call,
                                const struct matmul_args *outline, const struct target *target)
{
    bool is_constant = has_constant_weights(call);
    struct gemv_args args = {.tokens = (uint32_t)outline->m,
                             .lines = (uint32_t)outline->n,
                             .up_line = (uint32_t)outline->up_col,
                             .has_constant_weights = is_constant,
                             .epilogue = epilogue_of(call)};
    struct gemv_layout *layout = &args.layout;

    gemv_lay_out(outline, splits_of(self),
                 is_constant ? GEMV_PRELOADING_SHARED_BYTES : GEMV_SHARED_BYTES, target, layout);
    args.step_bytes =
        (layout->halves * layout->tile_lines + args.tokens) * layout->k_parts * GEMV_LINE_BYTES;
    args.prefetched_steps = PREFETCHED_BYTES / layout->stage_bytes;
    return args;
}

static void lower(const struct solution *self, const struct call *call, const struct target *target,
                  struct steps *steps)
{
    const struct matmul_args outline = outline_of(call);
    const struct gemv_args args = args_of(self, call, &outline, target);
    const struct gemv_layout *layout = &args.layout;
    struct step *step = steps_add_kernel(
        steps, kernel_for(&outline), layout->clusters << layout->split_shift, &args, sizeof args);
    struct place size = {outline.n + outline.up_col, GEMV_K_TILE, outline.k / GEMV_K_TILE, 1};

    step->cluster_blocks = splits_of(self);
    step->dynamic_shared_bytes = gemv_shared_bytes(layout, outline.m);
    add_map(step, offsetof(struct gemv_args, weight_map), outline.b, size, layout->tile_lines,
            layout->k_parts);
    size.row = outline.m;
    add_map(step, offsetof(struct gemv_args, token_map), outline.a, size, args.tokens,
            layout->k_parts);
}

#define SOLUTION(name, splits)                                                          \
    {                                                                                   \
        name, GEMMD_OP_MATMUL, &(const uint32_t){splits}, supports, estimate_ns, lower, \
            k_decompositions, .preload_ns = preload_ns                                  \
    }

static const struct solution solutions[] = {SOLUTION("hopper_gemv", 1),
                                            SOLUTION("hopper_gemv_split2", 2),
                                            SOLUTION("hopper_gemv_split4", 4)};

const struct family hopper_gemv_family = {"hopper_gemv", solutions, COUNT_OF(solutions), kernels,
                                          COUNT_OF(kernels)};
