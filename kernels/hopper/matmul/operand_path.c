#include "kernels/hopper/matmul/operand_path.h"

#include "kernels/hopper/places.h"
#include "kernels/hopper/tma.h"
#include "kernels/ops/type_rules.h"
#include "proto/base/util.h"

/* TMA's coordinates are signed 32-bit numbers, and may pass the edge. */
#define MAX_DIMENSION ((UINT64_C(1) << 30) - 4096)

/* Beyond this, a sum of products of i8 could overflow its 32 bits. */
#define MAX_INTEGER_DEPTH ((1 << 17) - 1)
#define MAX_INTEGER_SLICE (MAX_INTEGER_DEPTH / LINE_BYTES * LINE_BYTES)

#define MX_DEPTH_SHIFT 5
#define ONLY(type) (1u << GEMMD_##type)

bool suits_tma(const struct tensor *tensor)
{
    uint64_t stride_bits = (line_stride(tensor) | tensor->batch_stride | tensor->outer_stride) *
                           (type_bits(tensor->type) / 8);

    return !tensor->swizzle_run && (tensor->address | stride_bits) % TMA_ALIGNMENT == 0 &&
           stride_bits < MAX_TMA_STRIDE_BYTES;
}

static gemmd_type rounded_type(const struct tensor *tensor, const struct conversion *conversion)
{
    return conversion->round_to ? conversion->round_to : tensor->type;
}

static bool has_scales_after_rounding(const struct conversion *conversion)
{
    return conversion->scales.address && !conversion->scales_before_rounding;
}

/* A power of two goes into the elements exactly, given the range. Any other scale must wait for the
 * accumulators of a k-tile. */
static bool folds_scales(const struct conversion *conversion)
{
    return has_scales_after_rounding(conversion) && conversion->scales.type == GEMMD_UE8M0 &&
           conversion->col_shift == MX_DEPTH_SHIFT;
}

/* The types of wgmma that hold all of an operand's values, as a mask. */
static unsigned mma_types_of(const struct tensor *tensor, const struct conversion *conversion)
{
    gemmd_type type = rounded_type(tensor, conversion);
    unsigned mma_types = ONLY(TF32) | 1u << type;

    if (type == GEMMD_F32 || (type == GEMMD_I8 && conversion->scales.address))
        return 0;
    if (type_bits(type) <= 8)
        mma_types |= ONLY(F16) | ONLY(BF16);
    if (folds_scales(conversion))
        return mma_types & (ONLY(BF16) | ONLY(TF32));
    /* Only TF32's k-tiles are as short as such blocks. */
    return has_scales_after_rounding(conversion) && conversion->col_shift == MX_DEPTH_SHIFT
               ? ONLY(TF32)
               : mma_types;
}

static bool choose_mma_types(struct operand_path *path)
{
    const unsigned fp8 = ONLY(E4M3) | ONLY(E5M2);
    struct input *a = &path->inputs[SIDE_A], *b = &path->inputs[SIDE_B];
    unsigned for_a = mma_types_of(&path->matmul.a, &a->conversion);
    unsigned for_b = mma_types_of(&path->matmul.b, &b->conversion), for_both = for_a & for_b;

    if (arithmetic_of(&path->call->problem) == ARITHMETIC_INTEGER || (for_a & fp8 && for_b & fp8)) {
        a->mma_type = rounded_type(&path->matmul.a, &a->conversion);
        b->mma_type = rounded_type(&path->matmul.b, &b->conversion);
    } else if (for_both & (ONLY(BF16) | ONLY(F16))) {
        a->mma_type = b->mma_type = for_both & ONLY(BF16) ? GEMMD_BF16 : GEMMD_F16;
    } else {
        a->mma_type = b->mma_type = GEMMD_TF32;
    }
    return for_both != 0;
}

static void choose_input_path(const struct operand_path *path, enum side side, struct input *input)
{
    const struct tensor *tensor = side_of(&path->matmul, side);
    const struct conversion *conversion = &input->conversion;
    gemmd_type as_stored = tensor->type == GEMMD_F32 ? GEMMD_TF32 : tensor->type;
    bool is_stored_mn_major = lies_by_columns(tensor);
    bool may_be_mn_major = path->element_bytes == 2 && !path->is_scaled;

    input->converts = input->mma_type != as_stored ||
                      (conversion->round_to && conversion->round_to != as_stored) ||
                      (conversion->scales.address && !input->has_k_tile_scales);
    input->is_packed = input->converts || !suits_tma(tensor) ||
                       (is_stored_mn_major &&
                        (!may_be_mn_major || up_lines_of(&path->matmul, side) * 2 % TMA_ALIGNMENT));
    input->is_mn_major = is_stored_mn_major && may_be_mn_major;
}

static enum wgmma_kind wgmma_kind_of(const struct input *a, const struct input *b)
{
    if (a->mma_type == GEMMD_TF32 || a->mma_type == GEMMD_I8)
        return a->mma_type == GEMMD_TF32 ? WGMMA_TF32 : WGMMA_I8;
    if (type_bits(a->mma_type) == 8)
        return WGMMA_E4M3_E4M3 + 2 * (a->mma_type == GEMMD_E5M2) + (b->mma_type == GEMMD_E5M2);
    return (a->mma_type == GEMMD_F16 ? WGMMA_F16_KK : WGMMA_BF16_KK) + 2 * a->is_mn_major +
           b->is_mn_major;
}

static bool is_common_or_absent(const struct call *call, gemmd_role role)
{
    return !call_has(call, role) || is_common_format(call->operands[role].tensor.type);
}

static bool aux_suits_registers(const struct call *call)
{
    struct tensor aux = tensor_of(call, GEMMD_ROLE_AUX, d_lies_by_columns(call));

    if (!aux.address || call->problem.activation_mode == GEMMD_GRADIENT)
        return is_common_or_absent(call, GEMMD_ROLE_AUX);
    return call->problem.activation_mode != GEMMD_GATED && aux.col_stride <= 1 &&
           (aux.type == GEMMD_E4M3 ||
            (is_common_format(aux.type) && !call_has(call, GEMMD_ROLE_SCALE_AUX)));
}

static bool is_bare_integer_product(const struct call *call)
{
    const uint64_t others =
        ~(ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B) | ROLE_BIT(GEMMD_ROLE_D));

    return !(call->roles & others) && !call->problem.activation &&
           call->operands[GEMMD_ROLE_D].tensor.type == GEMMD_I32 &&
           call_scalar(call, GEMMD_SCALAR_ALPHA) == 1;
}

static void choose_fusion(const struct call *call, struct operand_path *path)
{
    const struct matmul_args *args = &path->matmul;

    path->fuses_after_split = path->wgmma_kind != WGMMA_I8 && !args->up_row &&
                              !(args->up_col && path->is_scaled) &&
                              !call_has(call, GEMMD_ROLE_BIAS_GRADIENT);
    path->fuses_in_registers =
        path->wgmma_kind == WGMMA_I8
            ? is_bare_integer_product(call) && path->min_k_slices == 1
            : path->fuses_after_split && aux_suits_registers(call) &&
                  (is_common_format(args->d.type) || args->d.type == GEMMD_E4M3) &&
                  is_common_or_absent(call, GEMMD_ROLE_C) &&
                  is_common_or_absent(call, GEMMD_ROLE_BIAS) &&
                  (!args->up_col || is_quick_activation(call->problem.activation));
}

static bool has_workable_sizes(const struct matmul_args *args)
{
    uint64_t smallest = min_u64(min_u64(args->m, args->n), min_u64(args->batch, args->outer_batch));
    uint64_t largest = max_u64(max_u64(args->m, args->n), max_u64(args->batch, args->outer_batch));

    return smallest > 0 && largest <= MAX_DIMENSION &&
           args->batch * args->outer_batch <= MAX_DIMENSION && args->k <= MAX_DIMENSION;
}

/* The packer's runs of 8 must lie within a swizzled order's. */
static bool can_be_packed(const struct matmul_args *args, enum side side)
{
    const struct tensor *tensor = side_of(args, side);

    return !tensor->swizzle_run || !lies_by_columns(tensor) || up_lines_of(args, side) % 8 == 0;
}

static bool begin_path(const struct call *call, struct operand_path *path)
{
    path->call = call;
    path->min_k_slices = 1;
    path->is_swapped = false;
    matmul_outline_along_d(call, &path->matmul, &path->inputs[SIDE_A].conversion,
                           &path->inputs[SIDE_B].conversion);
    return !is_complex(&call->problem) && has_workable_sizes(&path->matmul) &&
           can_be_packed(&path->matmul, SIDE_A) && can_be_packed(&path->matmul, SIDE_B);
}

/* The finishing kernel adds k-slices of i32 in f64, but neither for a gate, nor so as to leave its
 * results in their place for a bias gradient. */
static bool slice_integers(struct operand_path *path)
{
    if (path->matmul.k > MAX_INTEGER_DEPTH)
        path->min_k_slices = (uint32_t)ceil_div(path->matmul.k, MAX_INTEGER_SLICE);
    return !call_has(path->call, GEMMD_ROLE_BIAS_GRADIENT) &&
           !(path->min_k_slices > 1 && is_gated(&path->matmul));
}

bool operand_path_of(const struct call *call, struct operand_path *path)
{
    struct input *a = &path->inputs[SIDE_A], *b = &path->inputs[SIDE_B];

    if (!begin_path(call, path) || !path->matmul.k || path->matmul.a.type == GEMMD_F64)
        return false;
    if (!choose_mma_types(path) || (a->mma_type == GEMMD_I8 && !slice_integers(path)))
        return false;
    a->has_k_tile_scales =
        has_scales_after_rounding(&a->conversion) && !folds_scales(&a->conversion);
    b->has_k_tile_scales =
        has_scales_after_rounding(&b->conversion) && !folds_scales(&b->conversion);
    path->is_scaled = a->has_k_tile_scales || b->has_k_tile_scales;
    path->acc_type = a->mma_type == GEMMD_I8 ? GEMMD_I32 : GEMMD_F32;
    path->element_bytes = type_bits(a->mma_type) / 8;
    path->tile_k = LINE_BYTES / path->element_bytes;
    choose_input_path(path, SIDE_A, a);
    choose_input_path(path, SIDE_B, b);
    path->wgmma_kind = wgmma_kind_of(a, b);
    choose_fusion(call, path);
    return true;
}

bool swap_sides(struct operand_path *path)
{
    const uint64_t roles = ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B) | ROLE_BIT(GEMMD_ROLE_D);
    struct matmul_args *args = &path->matmul;
    const struct input a = path->inputs[SIDE_A], b = path->inputs[SIDE_B];
    const struct tensor a_tensor = args->a;
    const uint64_t m = args->m;

    if (path->call->roles != roles || path->call->problem.activation || path->call->batch_offsets ||
        a.is_packed || b.is_packed || path->is_scaled || !path->fuses_in_registers ||
        is_gated(args) || type_bits(args->d.type) != 16 || args->d.col_stride != 1 ||
        !suits_tma(&args->d) || args->n * 2 % TMA_ALIGNMENT)
        return false;
    path->inputs[SIDE_A] = b;
    path->inputs[SIDE_B] = a;
    path->wgmma_kind = wgmma_kind_of(&b, &a);
    path->is_swapped = true;
    args->a = args->b;
    args->b = a_tensor;
    args->d = transposed(args->d);
    args->m = args->n;
    args->n = m;
    return true;
}

bool wide_path_of(const struct call *call, struct operand_path *path)
{
    if (!begin_path(call, path))
        return false;
    path->acc_type = arithmetic_of(&call->problem) == ARITHMETIC_F32 ? GEMMD_F32 : GEMMD_F64;
    path->is_scaled = path->fuses_in_registers = path->fuses_after_split = false;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct tensor *tensor = side_of(&path->matmul, side);
        struct input *input = &path->inputs[side];

        input->mma_type = path->acc_type;
        input->is_packed = input->converts =
            path->matmul.k &&
            (tensor->type != input->mma_type || !is_read_as_stored(tensor, &input->conversion));
        input->is_mn_major = lies_by_columns(tensor);
        input->has_k_tile_scales = false;
    }
    return true;
}
