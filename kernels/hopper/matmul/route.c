#include "kernels/hopper/matmul/route.h"

#include "kernels/hopper/maps.h"
#include "kernels/ops/type_rules.h"
#include "proto/util.h"

/* The copy engine's coordinates are signed 32-bit numbers, and may pass the edge. */
#define MAX_DIMENSION ((UINT64_C(1) << 30) - 4096)

/* Beyond this, a sum of products of i8 could overflow its 32 bits. */
#define MAX_INTEGER_DEPTH ((1 << 17) - 1)
#define MAX_INTEGER_SLICE (MAX_INTEGER_DEPTH / LINE_BYTES * LINE_BYTES)

#define MX_DEPTH_SHIFT 5
#define ONLY(type) (1u << GEMMD_##type)

bool can_be_mapped(const struct tensor *tensor)
{
    uint64_t stride_bits = (line_stride(tensor) | tensor->batch_stride | tensor->outer_stride) *
                           (type_bits(tensor->type) / 8);

    return !tensor->swizzle_run && (tensor->address | stride_bits) % MAP_ALIGNMENT == 0 &&
           stride_bits < MAX_MAP_STRIDE_BYTES;
}

static gemmd_type rounded_type(const struct tensor *tensor, const struct reading *reading)
{
    return reading->round_to ? reading->round_to : tensor->type;
}

static bool has_late_scales(const struct reading *reading)
{
    return reading->scales.address && !reading->scales_before_rounding;
}

/* A power of two goes into the elements exactly, given the range. Any other scale must wait for
 * the sums of a step. */
static bool folds_scales(const struct reading *reading)
{
    return has_late_scales(reading) && reading->scales.type == GEMMD_UE8M0 &&
           reading->col_shift == MX_DEPTH_SHIFT;
}

/* The types of wgmma that can carry an operand, as a mask. */
static unsigned carriers_of(const struct tensor *tensor, const struct reading *reading)
{
    gemmd_type type = rounded_type(tensor, reading);
    unsigned carriers = ONLY(TF32) | 1u << type;

    if (type == GEMMD_F32 || (type == GEMMD_I8 && reading->scales.address))
        return 0;
    if (type_bits(type) <= 8)
        carriers |= ONLY(F16) | ONLY(BF16);
    if (folds_scales(reading))
        return carriers & (ONLY(BF16) | ONLY(TF32));
    /* Only TF32's steps are as short as such blocks. */
    return has_late_scales(reading) && reading->col_shift == MX_DEPTH_SHIFT ? ONLY(TF32) : carriers;
}

static bool choose_carriers(struct route *route)
{
    const unsigned fp8 = ONLY(E4M3) | ONLY(E5M2);
    struct input *a = &route->inputs[SIDE_A], *b = &route->inputs[SIDE_B];
    unsigned for_a = carriers_of(&route->matmul.a, &a->reading);
    unsigned for_b = carriers_of(&route->matmul.b, &b->reading), for_both = for_a & for_b;

    if (route->matmul.a.type == GEMMD_I8 || (for_a & fp8 && for_b & fp8)) {
        a->carrier = rounded_type(&route->matmul.a, &a->reading);
        b->carrier = rounded_type(&route->matmul.b, &b->reading);
    } else if (for_both & (ONLY(BF16) | ONLY(F16))) {
        a->carrier = b->carrier = for_both & ONLY(BF16) ? GEMMD_BF16 : GEMMD_F16;
    } else {
        a->carrier = b->carrier = GEMMD_TF32;
    }
    return for_both != 0;
}

static void route_input(const struct route *route, enum side side, struct input *input)
{
    const struct tensor *tensor = side_of(&route->matmul, side);
    const struct reading *reading = &input->reading;
    gemmd_type as_stored = tensor->type == GEMMD_F32 ? GEMMD_TF32 : tensor->type;
    bool is_across = lies_by_columns(tensor);
    bool may_lie_across = route->element_bytes == 2 && !route->is_scaled;

    input->converts = input->carrier != as_stored ||
                      (reading->round_to && reading->round_to != as_stored) ||
                      (reading->scales.address && !input->has_step_scales);
    input->is_packed =
        input->converts || !can_be_mapped(tensor) ||
        (is_across && (!may_lie_across || up_lines_of(&route->matmul, side) * 2 % MAP_ALIGNMENT));
    input->lies_across = is_across && may_lie_across;
}

static enum multiplier multiplier_of(const struct input *a, const struct input *b)
{
    if (a->carrier == GEMMD_TF32 || a->carrier == GEMMD_I8)
        return a->carrier == GEMMD_TF32 ? MULTIPLY_TF32 : MULTIPLY_I8;
    if (type_bits(a->carrier) == 8)
        return MULTIPLY_E4M3_E4M3 + 2 * (a->carrier == GEMMD_E5M2) + (b->carrier == GEMMD_E5M2);
    return (a->carrier == GEMMD_F16 ? MULTIPLY_F16_KK : MULTIPLY_BF16_KK) + 2 * a->lies_across +
           b->lies_across;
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

static void route_epilogue(const struct call *call, struct route *route)
{
    const struct matmul_args *args = &route->matmul;

    route->fuses_after_split = route->multiplier != MULTIPLY_I8 && !args->up_row &&
                               !(args->up_col && route->is_scaled) &&
                               !call_has(call, GEMMD_ROLE_BIAS_GRADIENT);
    route->fuses_in_registers =
        route->multiplier == MULTIPLY_I8
            ? is_bare_integer_product(call) && route->least_slices == 1
            : route->fuses_after_split && aux_suits_registers(call) &&
                  (is_common_format(args->d.type) || args->d.type == GEMMD_E4M3) &&
                  is_common_or_absent(call, GEMMD_ROLE_C) &&
                  is_common_or_absent(call, GEMMD_ROLE_BIAS) &&
                  (!args->up_col || is_quick_activation(call->problem.activation));
}

static bool has_workable_sizes(const struct matmul_args *args)
{
    uint64_t least = min_u64(min_u64(args->m, args->n), min_u64(args->batch, args->outer_batch));
    uint64_t most = max_u64(max_u64(args->m, args->n), max_u64(args->batch, args->outer_batch));

    return least > 0 && most <= MAX_DIMENSION && args->batch * args->outer_batch <= MAX_DIMENSION &&
           args->k <= MAX_DIMENSION;
}

/* The packer's runs of 8 must lie within a swizzled order's. */
static bool can_be_packed(const struct matmul_args *args, enum side side)
{
    const struct tensor *tensor = side_of(args, side);

    return !tensor->swizzle_run || !lies_by_columns(tensor) || up_lines_of(args, side) % 8 == 0;
}

static bool begin_route(const struct call *call, struct route *route)
{
    route->call = call;
    route->least_slices = 1;
    matmul_outline_along_d(call, &route->matmul, &route->inputs[SIDE_A].reading,
                           &route->inputs[SIDE_B].reading);
    return !is_complex(&call->problem) && has_workable_sizes(&route->matmul) &&
           can_be_packed(&route->matmul, SIDE_A) && can_be_packed(&route->matmul, SIDE_B);
}

/* The finishing kernel adds slices of i32 in f64, but neither for a gate, nor so as to leave its
 * results in their place for a bias gradient. */
static bool route_integers(struct route *route)
{
    if (route->matmul.k > MAX_INTEGER_DEPTH)
        route->least_slices = (uint32_t)ceil_div(route->matmul.k, MAX_INTEGER_SLICE);
    return !call_has(route->call, GEMMD_ROLE_BIAS_GRADIENT) &&
           !(route->least_slices > 1 && is_gated(&route->matmul));
}

bool route_of(const struct call *call, struct route *route)
{
    struct input *a = &route->inputs[SIDE_A], *b = &route->inputs[SIDE_B];

    if (!begin_route(call, route) || !route->matmul.k || route->matmul.a.type == GEMMD_F64)
        return false;
    if (!choose_carriers(route) || (a->carrier == GEMMD_I8 && !route_integers(route)))
        return false;
    a->has_step_scales = has_late_scales(&a->reading) && !folds_scales(&a->reading);
    b->has_step_scales = has_late_scales(&b->reading) && !folds_scales(&b->reading);
    route->is_scaled = a->has_step_scales || b->has_step_scales;
    route->sum_type = a->carrier == GEMMD_I8 ? GEMMD_I32 : GEMMD_F32;
    route->element_bytes = type_bits(a->carrier) / 8;
    route->step_depth = LINE_BYTES / route->element_bytes;
    route_input(route, SIDE_A, a);
    route_input(route, SIDE_B, b);
    route->multiplier = multiplier_of(a, b);
    route_epilogue(call, route);
    return true;
}

bool wide_route_of(const struct call *call, struct route *route)
{
    if (!begin_route(call, route))
        return false;
    route->sum_type = arithmetic_of(&call->problem) == ARITHMETIC_F32 ? GEMMD_F32 : GEMMD_F64;
    route->is_scaled = route->fuses_in_registers = route->fuses_after_split = false;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct tensor *tensor = side_of(&route->matmul, side);
        struct input *input = &route->inputs[side];

        input->carrier = route->sum_type;
        input->is_packed = input->converts =
            route->matmul.k &&
            (tensor->type != input->carrier || !is_read_as_stored(tensor, &input->reading));
        input->lies_across = lies_by_columns(tensor);
        input->has_step_scales = false;
    }
    return true;
}
