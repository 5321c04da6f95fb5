#include "kernels/portable/matrix/cdna/solution.h"

#include <math.h>

#include "kernels/ops/product_args.h"
#include "kernels/portable/family.h"
#include "kernels/portable/matrix/schedule.h"
#include "kernels/portable/matrix/solution.h"
#include "proto/base/util.h"

#define MAX_PITCH_BYTES (BUFFER_REACH / (2 * PINGPONG_SIDE))

/* Each 16 tokens read the weights again, if only from the cache. For narrow weights the alternative
 * is to pack them, so more tokens are worth it. */
#define MAX_DECODE_TOKENS 32
#define MAX_NARROW_DECODE_TOKENS 64

#define BLOCK_NUMBER_ROLES                                                                       \
    (ROLE_BIT(GEMMD_ROLE_SCALE_A) | ROLE_BIT(GEMMD_ROLE_SCALE_B) | ROLE_BIT(GEMMD_ROLE_ZERO_A) | \
     ROLE_BIT(GEMMD_ROLE_ZERO_B))

#define DECODE_TILE_NS 1500.0
#define DECODE_BYTES_PER_NS 50.0 /* to one compute unit */

bool pingpong_can_load(const struct tensor *input)
{
    uint64_t bits = type_bits(input->type);
    bool is_k_major = input->col_stride == 1;
    uint64_t pitch = is_k_major ? input->row_stride : input->col_stride;

    return (is_k_major || (bits == 16 && input->row_stride == 1)) && !input->swizzle_run &&
           pitch <= MAX_PITCH_BYTES * UINT64_C(8) / bits && input->address % CDNA_ALIGNMENT == 0 &&
           (pitch | input->batch_stride | input->outer_stride) * bits %
                   (UINT64_C(8) * CDNA_ALIGNMENT) ==
               0;
}

bool pingpong_supports(const struct solution *self, const struct call *call)
{
    const struct matrix_config *config = self->variant;

    if (!matrix_supports(self, call))
        return false;
    for (struct matmul_args args; call; call = call->next) {
        matmul_outline(call, &args);
        if (matmul_tile_count(&args, config->m, config->n) == 0)
            continue;
        if (args.k == 0 || !pingpong_can_load(&args.a) || !pingpong_can_load(&args.b) ||
            (config->chip->widens_f16 && args.a.type == GEMMD_F16))
            return false;
    }
    return true;
}

/* The weights are the narrower operand, or else the one with more lines. */
struct decoding {
    struct product product;
    bool weights_are_a;
    const struct tensor *weights, *tokens;
    const struct conversion *weight_conversion, *token_conversion;
    uint64_t line_tiles, token_count, tiles;
};

static void decoding_of(const struct call *call, struct decoding *decoding)
{
    const struct product *product = &decoding->product;
    const struct matmul_args *args = &product->matmul;

    product_outline(call, &decoding->product);

    uint32_t a_bits = type_bits(args->a.type), b_bits = type_bits(args->b.type);
    bool are_a = a_bits == b_bits ? args->m > args->n : a_bits < b_bits;
    decoding->weights_are_a = are_a;
    decoding->weights = are_a ? &args->a : &args->b;
    decoding->tokens = are_a ? &args->b : &args->a;
    decoding->weight_conversion = are_a ? &product->a_conversion : &product->b_conversion;
    decoding->token_conversion = are_a ? &product->b_conversion : &product->a_conversion;
    decoding->line_tiles = ceil_div(are_a ? args->m : args->n, MATRIX_SIDE);
    decoding->token_count = are_a ? args->n : args->m;
    decoding->tiles = matmul_tile_count(args, MATRIX_SIDE, MATRIX_SIDE);
}

/* Its lines are whole chunks, and are multiplied as they are stored. */
static bool can_stream(const struct tensor *input, const struct conversion *how, uint64_t k)
{
    uint64_t bits = type_bits(input->type);

    return input->col_stride == 1 && pingpong_can_load(input) &&
           k <= MAX_PITCH_BYTES * UINT64_C(8) / bits &&
           k * bits % (UINT64_C(8) * CDNA_ALIGNMENT) == 0 &&
           (!how->round_to || how->round_to == input->type);
}

static bool can_decode(const struct call *call, uint64_t max_tokens, struct decoding *decoding)
{
    if (call->next || call_flops(call) < MATRIX_MIN_FLOPS ||
        call_has(call, GEMMD_ROLE_BIAS_GRADIENT))
        return false;
    decoding_of(call, decoding);

    uint64_t k = decoding->product.matmul.k;
    return k > 0 && decoding->token_count <= max_tokens &&
           decoding->line_tiles <= UINT32_MAX / MATRIX_SIDE &&
           decoding->tiles <= MATRIX_MAX_TILES && !decoding->token_conversion->scales.address &&
           can_stream(decoding->weights, decoding->weight_conversion, k) &&
           can_stream(decoding->tokens, decoding->token_conversion, k);
}

/* The kernel multiplies the tokens by the weights. */
static int formats_of(const struct matrix_config *config, const struct decoding *decoding)
{
    return matrix_formats_of(config, &(struct matmul_args){*decoding->tokens, *decoding->weights});
}

bool cdna_decode_supports(const struct solution *self, const struct call *call)
{
    struct decoding decoding;

    return can_decode(call, MAX_DECODE_TOKENS, &decoding) &&
           !decoding.weight_conversion->scales.address &&
           formats_of(self->variant, &decoding) != NO_FORMATS;
}

static bool scales_are_within_reach(const struct call *call)
{
    FOR_EACH_ROLE_IN(role, call->roles & BLOCK_NUMBER_ROLES)
        if (call->operands[role].extent_bytes > BUFFER_REACH / 2)
            return false;
    return true;
}

bool cdna_narrow_decode_supports(const struct solution *self, const struct call *call)
{
    struct decoding decoding;

    (void)self;
    if (!can_decode(call, MAX_NARROW_DECODE_TOKENS, &decoding))
        return false;

    uint32_t bits = type_bits(decoding.weights->type);
    return (bits == 8 || bits == 4) && type_bits(decoding.tokens->type) == 16 &&
           scales_are_within_reach(call);
}

double cdna_decode_estimate_ns(const struct solution *self, const struct call *call,
                               const struct target *target)
{
    const struct matrix_config *config = self->variant;
    struct decoding decoding;

    decoding_of(call, &decoding);

    const struct matmul_args *args = &decoding.product.matmul;
    uint64_t tile_bits =
        (uint64_t)MATRIX_SIDE * type_bits(decoding.weights->type) +
        min_u64(decoding.token_count, MATRIX_SIDE) * type_bits(decoding.tokens->type);
    double tile_ns = DECODE_TILE_NS + (double)tile_bits / 8 * (double)args->k / DECODE_BYTES_PER_NS;
    double units_ns =
        (1 + is_gated(args)) * (double)ceil_div(decoding.tiles, target->compute_units) * tile_ns;

    return MATRIX_LAUNCH_NS +
           fmax(units_ns, call_bytes(call) / matrix_memory_bytes_per_ns(config->chip, target)) +
           product_finish_ns(call, target);
}

void cdna_decode_lower(const struct solution *self, const struct call *call,
                       const struct target *target, struct steps *steps)
{
    const struct matrix_config *config = self->variant;
    struct decode_args args = {{matmul_args_of(call)}};
    struct decoding decoding;

    decoding_of(call, &decoding);

    const struct conversion *how = decoding.weight_conversion;
    bool is_narrow = type_bits(decoding.weights->type) < type_bits(decoding.tokens->type);
    args.matrix.formats = is_narrow ? decoding.tokens->type == GEMMD_BF16
                                    : config->format_base + (uint32_t)formats_of(config, &decoding);
    args.matrix.schedule.whole_tiles = (uint32_t)decoding.tiles;
    args.scales = (struct block_scales){how->scales, 0, how->row_shift, how->col_shift};
    args.zeros = how->zeros;
    args.weights_are_a = decoding.weights_are_a;
    args.token_tiles = (uint32_t)ceil_div(decoding.token_count, MATRIX_SIDE);
    args.line_tiles = (uint32_t)decoding.line_tiles;
    if (group_needs_finish(call))
        args.matrix.list = upload_products(call, MATRIX_SIDE, target, steps, &decoding.tiles);
    steps_add_kernel(steps, config->kernel,
                     matrix_blocks_for(decoding.tiles, MATRIX_MAX_BLOCKS, target), &args,
                     sizeof args);
    if (group_needs_finish(call))
        lower_product_finish(call, &args.matrix.list, target, steps);
}
