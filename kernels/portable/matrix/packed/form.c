#include "kernels/portable/matrix/packed/form.h"

#include "kernels/ops/product_args.h"
#include "kernels/ops/type_rules.h"
#include "kernels/portable/matrix/cdna/solution.h"
#include "kernels/portable/matrix/solution.h"
#include "proto/base/util.h"

/* The bits of a significand. TF32 has as many as f16. */
#define BF16_BITS 8
#define F16_BITS 11
#define F32_BITS 24

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_INPUT(input, product) \
    for (struct packed_input *input = (product)->inputs; (input) < (product)->inputs + 2; (input)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The type that holds an input's values, but for a scale that comes after any rounding. */
static gemmd_type value_type(const struct packed_input *input)
{
    return input->conversion.round_to ? input->conversion.round_to : input->tensor.type;
}

static bool is_scaled_last(const struct packed_input *input)
{
    return input->conversion.scales.address && !input->conversion.scales_before_rounding;
}

static unsigned significant_bits(const struct packed_input *input)
{
    gemmd_type type = value_type(input);

    if (type == GEMMD_F32 ||
        (is_scaled_last(input) && input->conversion.scales.type != GEMMD_UE8M0))
        return F32_BITS;
    return type == GEMMD_F16 || type == GEMMD_TF32 ? F16_BITS : BF16_BITS;
}

static bool fits_f16(const struct packed_input *input)
{
    return !is_scaled_last(input) &&
           (value_type(input) == GEMMD_F16 || minifloat_of(value_type(input)).bits);
}

/* Leaves the scales to the kernel that multiplies. */
static void defer_scales(struct packed_input *input)
{
    struct conversion *how = &input->conversion;

    input->scales = (struct block_scales){how->scales, 0, how->row_shift, how->col_shift};
    how->scales = (struct tensor){0};
}

/* bf16 has f32's range, so its terms can hold any value. f16 serves where it saves passes. */
static bool choose_halves(const struct packed_config *config, struct packed_product *product)
{
    struct packed_input *a = &product->inputs[0], *b = &product->inputs[1];
    const struct matrix_chip *chip = config->tile->chip;
    bool in_f16 = fits_f16(a) && fits_f16(b) &&
                  (value_type(a) == GEMMD_F16 || value_type(b) == GEMMD_F16) &&
                  (!chip->widens_f16 || config->form == FORM_scaled);

    FOR_EACH_INPUT(input, product)
    {
        input->type = in_f16 ? GEMMD_F16 : GEMMD_BF16;
        input->terms = in_f16 ? 1 : (unsigned)ceil_div(significant_bits(input), BF16_BITS);
    }
    return a->terms + b->terms < 2 * MAX_TERMS || chip->flops_per_ns[KIND_f32] == 0;
}

/* Whether the scaled kernel would apply either input's scales. */
static bool defer_f32_scales(struct packed_product *product)
{
    bool defers = false;

    FOR_EACH_INPUT(input, product)
    {
        if (is_scaled_last(input) && input->conversion.scales.type == GEMMD_F32 &&
            input->conversion.col_shift == SCALED_DEPTH_SHIFT) {
            defer_scales(input);
            defers = true;
        }
    }
    return defers;
}

static bool choose_fp8(const struct packed_config *config, struct packed_product *product)
{
    const gemmd_type *own = config->tile->chip->fp8;

    FOR_EACH_INPUT(input, product)
    {
        input->type = value_type(input);
        if (is_scaled_last(input) || (input->type != own[0] && input->type != own[1]))
            return false;
    }
    return true;
}

/* E4M3 holds every value of FP6 and FP4. Two FP4 operands stay as they are if they can. */
static bool choose_mx(struct packed_product *product)
{
    bool is_fp4 = true, is_plain_fp8 = true;

    FOR_EACH_INPUT(input, product)
    {
        gemmd_type type = value_type(input);
        struct minifloat format = minifloat_of(type);

        if (!format.bits || format.specials == NEGATIVE_ZERO_IS_NAN ||
            significant_bits(input) == F32_BITS)
            return false;
        is_plain_fp8 &= format.bits == 8 && !is_scaled_last(input);
        is_fp4 &= type == GEMMD_E2M1 && pingpong_can_load(&input->tensor);
        input->type = type == GEMMD_E5M2 ? type : GEMMD_E4M3;
        if (is_scaled_last(input))
            defer_scales(input);
    }
    if (is_fp4)
        product->inputs[0].type = product->inputs[1].type = GEMMD_E2M1;
    return !is_plain_fp8;
}

static bool choose_both(struct packed_product *product, gemmd_type type)
{
    product->inputs[0].type = product->inputs[1].type = type;
    return true;
}

/* The instruction drops the low bits itself. */
static bool choose_tf32(struct packed_product *product)
{
    bool is_asked_for = false;

    FOR_EACH_INPUT(input, product)
    {
        if (significant_bits(input) > F16_BITS)
            return false;
        is_asked_for |= input->conversion.round_to == GEMMD_TF32;
        if (input->conversion.round_to == GEMMD_TF32 && !input->conversion.scales.address)
            input->conversion.round_to = 0;
    }
    return is_asked_for && choose_both(product, GEMMD_F32);
}

static bool choose_types(const struct packed_config *config, enum arithmetic arithmetic,
                         struct packed_product *product)
{
    const struct packed_input *a = &product->inputs[0], *b = &product->inputs[1];
    bool is_integer = arithmetic == ARITHMETIC_INTEGER;

    if (config->form == FORM_i8_scaled && !(is_integer && defer_f32_scales(product)))
        return false;
    if (is_integer && !a->conversion.scales.address && !b->conversion.scales.address)
        return (config->form == FORM_i8 || config->form == FORM_i8_scaled) &&
               choose_both(product, GEMMD_I8);
    if (arithmetic != ARITHMETIC_F32)
        return config->form == FORM_f64 && choose_both(product, GEMMD_F64);
    switch (config->form) {
    case FORM_half:
        return choose_halves(config, product);
    case FORM_scaled:
        return defer_f32_scales(product) && choose_halves(config, product) &&
               a->terms * b->terms == 1;
    case FORM_fp8:
        return choose_fp8(config, product);
    case FORM_mx:
        return choose_mx(product);
    case FORM_tf32:
        return choose_tf32(product);
    case FORM_f32:
        return significant_bits(a) == F32_BITS && significant_bits(b) == F32_BITS &&
               choose_both(product, GEMMD_F32);
    default:
        return false;
    }
}

/* A gate's second half must be as well aligned as its first. */
static bool lies_well(const struct tensor *input, uint64_t up_lines)
{
    return pingpong_can_load(input) &&
           up_lines * input->row_stride * type_bits(input->type) % (UINT64_C(8) * CDNA_ALIGNMENT) ==
               0;
}

static void decide_packing(const struct packed_config *config, struct packed_product *product)
{
    const uint64_t up_lines[] = {product->outline.up_row, product->outline.up_col};
    const bool needs_whole_blocks = config->form == FORM_scaled || config->form == FORM_i8_scaled;

    FOR_EACH_INPUT(input, product)
    {
        bool is_converted = input->conversion.round_to || input->conversion.scales.address ||
                            input->scales.tensor.address;
        bool is_badly_laid = !lies_well(&input->tensor, up_lines[input - product->inputs]);
        bool is_mn_major_i8 = input->type == GEMMD_I8 && input->tensor.col_stride != 1;
        bool has_whole_blocks =
            input->tensor.col_stride == 1 && product->outline.k % (1 << SCALED_DEPTH_SHIFT) == 0;

        input->is_packed = input->conversion.round_to || input->conversion.scales.address ||
                           input->type != input->tensor.type || product->passes > 1 ||
                           is_badly_laid || (needs_whole_blocks && !has_whole_blocks);
        product->is_needed |= is_converted || is_mn_major_i8 ||
                              (is_badly_laid && config->tile->is_pingpong && product->passes == 1);
    }
}

/* Whether the usual solutions take the operands' types as they are stored. f32 counts, since the
 * kernels without matrix cores are about as fast as nine passes. */
static bool has_usual_types(const struct packed_config *config,
                            const struct packed_product *product)
{
    gemmd_type a = product->outline.a.type, b = product->outline.b.type;
    const gemmd_type *fp8 = config->tile->chip->fp8;

    if ((a == fp8[0] || a == fp8[1]) && (b == fp8[0] || b == fp8[1]))
        return true;
    return a == b && !minifloat_of(a).bits && product->parts == 1;
}

bool packed_product_of(const struct packed_config *config, const struct call *call,
                       struct packed_product *product)
{
    const gemmd_problem *problem = &call->problem;
    struct packed_input *a = &product->inputs[0], *b = &product->inputs[1];
    enum arithmetic arithmetic = arithmetic_of(problem);

    *a = *b = (struct packed_input){.terms = 1};
    matmul_outline_along_d(call, &product->outline, &a->conversion, &b->conversion);
    a->tensor = product->outline.a;
    b->tensor = product->outline.b;
    FOR_EACH_INPUT(input, product)
    if (input->conversion.round_to == input->tensor.type)
        input->conversion.round_to = 0;
    if (product->outline.k == 0 || !choose_types(config, arithmetic, product))
        return false;
    product->passes = a->terms * b->terms;
    product->parts = is_complex(problem) ? 2 : 1;
    product->is_wide = arithmetic != ARITHMETIC_F32;
    product->has_gradient = call_has(call, GEMMD_ROLE_BIAS_GRADIENT);
    product->has_gradient_by_row = (problem->bias_axis == GEMMD_PER_ROW) != d_lies_by_columns(call);
    product->needs_finish =
        is_complex(problem) || is_gated(&product->outline) || product->has_gradient;
    /* On gfx90a only terms bring f16 to the ping-pong loop. */
    product->is_needed = (product->passes > 1 && config->tile->is_pingpong) ||
                         product->needs_finish || !has_usual_types(config, product) ||
                         operand_sum_count(call) > 0 ||
                         (config->form == FORM_i8 && problem->k > MAX_INTEGER_K);
    decide_packing(config, product);
    return true;
}
