#include "kernels/hopper/narrow/operands.h"

#include "kernels/hopper/places.h"
#include "kernels/hopper/split_k.h"
#include "kernels/hopper/tma.h"
#include "kernels/ops/type_rules.h"

#define MAX_SCALE_BYTES (UINT64_C(1) << 32)
#define MAX_GATE_DISTANCE (UINT64_C(1) << 29) /* so that a line's number fits an int */
#define INPUT_ROLES                                                                   \
    (ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B) | ROLE_BIT(GEMMD_ROLE_SCALE_A) | \
     ROLE_BIT(GEMMD_ROLE_SCALE_B))
#define BOTH_HALVES 0x10001u
#define SIGN_OF_HALF 0x8000u

static bool suits_tma(const struct tensor *input)
{
    const uint64_t strides[] = {input->row_stride, input->batch_stride, input->outer_stride};

    for (size_t i = 0; i < COUNT_OF(strides); i++) {
        uint64_t bits = strides[i] * type_bits(input->type);

        if (bits % (8 * TMA_ALIGNMENT) || bits / 8 >= MAX_TMA_STRIDE_BYTES)
            return false;
    }
    return input->col_stride <= 1 && input->address % TMA_ALIGNMENT == 0;
}

static bool is_narrow(gemmd_type type)
{
    return minifloat_of(type).bits != 0;
}

/* Of two narrow operands, the weights are the one with more lines. */
bool narrow_weights_are_a(const struct call *call)
{
    const struct operand *a = &call->operands[GEMMD_ROLE_A], *b = &call->operands[GEMMD_ROLE_B];

    if (integer_weights_of(&call->problem))
        return integer_weights_of(&call->problem) == GEMMD_ROLE_A;
    return is_narrow(a->tensor.type) && (!is_narrow(b->tensor.type) || a->rows >= b->cols);
}

static bool find_scales(const struct call *call, gemmd_role role, struct conversion *conversion)
{
    *conversion = scaling_conversion(call, role, false);
    if (!conversion->col_shift)
        *conversion = (struct conversion){0};
    FOR_EACH_ROLE_IN(each, conversion->col_shift ? ROLE_BIT(role) | ZERO_ROLES : 0) {
        if (call->operands[each].extent_bytes >= MAX_SCALE_BYTES)
            return false;
    }
    return true;
}

static bool is_per_32(const struct conversion *conversion)
{
    return conversion->col_shift == scale_block_of(GEMMD_SCALE_BLOCK_32).depth_shift;
}

static enum narrow_scaling scaling_of(const struct narrow_args *args)
{
    const struct conversion *weights = &args->weight_conversion;

    if (args->token_conversion.scales.type != GEMMD_F32) {
        if (!weights->scales.address)
            return NARROW_UNSCALED;
        if (weights->scales.type == GEMMD_UE8M0 && args->matmul.a.type != GEMMD_F16)
            return NARROW_SCALES_WEIGHTS;
    }
    return is_per_32(weights) ? NARROW_SCALES_ACC_PER_32 : NARROW_SCALES_ACC_PER_128;
}

bool narrow_must_widen(const struct narrow_args *args)
{
    return is_narrow(args->matmul.a.type) || !suits_tma(&args->matmul.a) ||
           args->token_conversion.scales.type == GEMMD_UE8M0;
}

/* A batch that shares its tokens and their scales has them widened once. */
static struct place widened_counts(const struct narrow_args *args)
{
    const struct matmul_args *matmul = &args->matmul;
    const struct tensor *tokens = &matmul->a, *scales = &args->token_conversion.scales;

    return (struct place){matmul->m, round_up(matmul->k, WIDEN_LINE_MULTIPLE),
                          tokens->batch_stride || scales->batch_stride ? matmul->batch : 1,
                          tokens->outer_stride || scales->outer_stride ? matmul->outer_batch : 1};
}

uint64_t narrow_widened_elements(const struct narrow_args *args)
{
    struct place counts = widened_counts(args);

    return counts.row * counts.col * counts.batch * counts.outer;
}

struct widen_args narrow_widening(const struct narrow_args *args, uint64_t to)
{
    const struct tensor *from = &args->matmul.a;
    struct place counts = widened_counts(args);
    uint64_t matrix = counts.row * counts.col;
    struct conversion conversion = {0};

    if (args->token_conversion.scales.type == GEMMD_UE8M0)
        conversion = args->token_conversion;
    return (struct widen_args){
        .from = *from,
        .to = {to, counts.col, 1, counts.batch > 1 ? matrix : 0,
               counts.outer > 1 ? matrix * counts.batch : 0,
               from->type == GEMMD_F16 ? GEMMD_F16 : GEMMD_BF16, 0},
        .conversion = conversion,
        .runs = (uint32_t)(narrow_widened_elements(args) / WIDEN_RUN),
        .runs_in_line = (uint32_t)(counts.col / WIDEN_RUN),
        .lines = (uint32_t)counts.row,
        .batch = (uint32_t)counts.batch,
        .depth = (uint32_t)args->matmul.k,
    };
}

static bool tokens_suit(const struct narrow_args *args)
{
    const struct matmul_args *matmul = &args->matmul;
    const struct conversion *conversion = &args->token_conversion;

    /* The largest exponent of E5M2 FNUZ would read as f16's infinity. */
    if (matmul->a.type == GEMMD_F16 &&
        (matmul->b.type == GEMMD_E5M2_FNUZ || conversion->scales.address))
        return false;
    return type_bits(matmul->a.type) <= 16 &&
           !(conversion->scales.type == GEMMD_F32 && is_per_32(conversion)) &&
           (!narrow_must_widen(args) || 2 * narrow_widened_elements(args) <= WORKSPACE_BYTES);
}

static bool has_plain_epilogue(const struct call *call)
{
    FOR_EACH_ROLE_IN(role, call->roles & ~INPUT_ROLES) {
        if (!is_common_format(call->operands[role].tensor.type))
            return false;
    }
    return !call_has(call, GEMMD_ROLE_AUX);
}

bool narrow_find_operands(const struct call *call, struct narrow_args *args)
{
    struct matmul_args *matmul = &args->matmul;
    bool in_a = narrow_weights_are_a(call);

    matmul_outline(call, matmul);

    /* The quantised kernels apply a gate themselves. */
    uint64_t up = matmul->up_row + matmul->up_col;
    matmul->up_row = matmul->up_col = 0;
    if (!suits_split_k_epilogue(call, matmul) || !has_plain_epilogue(call) ||
        up > MAX_GATE_DISTANCE)
        return false;
    *((call->problem.bias_axis == GEMMD_PER_ROW) == in_a ? &matmul->up_col : &matmul->up_row) = up;
    *(in_a ? &matmul->b : &matmul->a) = tensor_of(call, GEMMD_ROLE_A, false);
    *(in_a ? &matmul->a : &matmul->b) = tensor_of(call, GEMMD_ROLE_B, true);
    matmul->m = in_a ? call->problem.n : call->problem.m;
    matmul->n = in_a ? call->problem.m : call->problem.n;
    args->weight_bits = type_bits(matmul->b.type);
    return find_scales(call, in_a ? GEMMD_ROLE_SCALE_A : GEMMD_ROLE_SCALE_B,
                       &args->weight_conversion) &&
           find_scales(call, in_a ? GEMMD_ROLE_SCALE_B : GEMMD_ROLE_SCALE_A,
                       &args->token_conversion) &&
           suits_tma(&matmul->b) && tokens_suit(args);
}

bool narrow_outline(const struct call *call, struct narrow_args *args)
{
    if (call->next || !narrow_find_operands(call, args))
        return false;
    args->scaling = scaling_of(args);
    return is_narrow(args->matmul.b.type) && !is_gated(&args->matmul);
}

static struct narrow_decoding decoding_of(gemmd_type weights, bool to_f16)
{
    struct minifloat format = minifloat_of(weights);
    uint32_t fraction_bits = to_f16 ? 10 : 7, bias = to_f16 ? 15 : 127;
    uint32_t shift = fraction_bits - format.fraction_bits, sign = minifloat_sign(format);
    uint32_t nan = SIGN_OF_HALF - 1, infinity = nan >> fraction_bits << fraction_bits;
    uint32_t top_exponent = (sign - 1) >> format.fraction_bits << format.fraction_bits;
    const uint32_t specials[][3] = {[NO_SPECIALS] = {0, 0, 0},
                                    [IEEE_SPECIALS] = {top_exponent, top_exponent, infinity},
                                    [LAST_CODE_IS_NAN] = {sign - 1, sign - 1, nan},
                                    [NEGATIVE_ZERO_IS_NAN] = {2 * sign - 1, sign, nan}};

    return (struct narrow_decoding){
        .shifter = 1u << shift,
        .sign_carry = BOTH_HALVES * (SIGN_OF_HALF - (sign << shift)),
        .mask = BOTH_HALVES * (SIGN_OF_HALF | (sign - 1) << shift),
        .rebias = BOTH_HALVES * ((2 * bias - format.bias) << fraction_bits),
        .special_mask = BOTH_HALVES * specials[format.specials][0],
        .special_code = BOTH_HALVES * specials[format.specials][1],
        .special_bits = BOTH_HALVES * specials[format.specials][2],
    };
}

void narrow_add_epilogue(const struct call *call, struct matmul_args *matmul)
{
    struct matmul_args along_d = matmul_args_of(call);

    matmul->d = along_d.d;
    matmul->epilogue = along_d.epilogue;
    /* Those were made for a product whose rows are D's contiguous lines. Ours are the tokens. */
    if (d_lies_by_columns(call) == narrow_weights_are_a(call))
        return;
    matmul->d = transposed(matmul->d);
    for (unsigned i = 0; i < matmul->epilogue.count; i++)
        matmul->epilogue.stages[i].tensor = transposed(matmul->epilogue.stages[i].tensor);
}

void narrow_complete(const struct call *call, struct narrow_args *args)
{
    narrow_add_epilogue(call, &args->matmul);
    args->decoding = decoding_of(args->matmul.b.type, args->matmul.a.type == GEMMD_F16);
}
