#include "kernels/ops/product_args.h"

#include "kernels/ops/type_rules.h"
#include "proto/base/util.h"

#define FINISHED_ROLES \
    (ROLE_BIT(GEMMD_ROLE_AMAX_D) | ROLE_BIT(GEMMD_ROLE_SUM_A) | ROLE_BIT(GEMMD_ROLE_SUM_B))

_Static_assert(GEMMD_MAX_GROUP * sizeof(struct product) <= MAX_UPLOAD_BYTES,
               "a group must fit one upload");

bool is_common_format(gemmd_type type)
{
#define OR_EQUALS(constant, name, storage) || type == (constant)
    return false COMMON_FORMAT_LIST(OR_EQUALS);
#undef OR_EQUALS
}

bool matmul_is_plain(const struct call *call)
{
    const gemmd_problem *problem = &call->problem;

    FOR_EACH_ROLE_IN(role, call->roles) {
        if (!is_common_format(call->operands[role].tensor.type) ||
            call->operands[role].tensor.swizzle_run)
            return false;
    }
    return !call->next && !problem->activation_mode && !rounds_an_input(problem) &&
           !scale_block_of(problem->scale_a_mode).depth_shift &&
           !scale_block_of(problem->scale_b_mode).depth_shift &&
           !(call->roles &
             (FINISHED_ROLES | ROLE_BIT(GEMMD_ROLE_AUX) | ROLE_BIT(GEMMD_ROLE_BIAS_GRADIENT)));
}

/* Kernels work along rows. So where D's columns are its contiguous lines, they compute its
 * transpose from B and A; but a bias gradient must be the sums of their rows. */
static bool is_flipped(const struct call *call)
{
    if (call_has(call, GEMMD_ROLE_BIAS_GRADIENT))
        return call->problem.bias_axis == GEMMD_PER_COLUMN;
    return d_lies_by_columns(call);
}

/* 0 unless the call is gated along this axis. */
static uint64_t gate_distance(const struct call *call, gemmd_axis axis)
{
    const gemmd_problem *problem = &call->problem;

    if (problem->activation_mode != GEMMD_GATED || problem->bias_axis != axis)
        return 0;
    if (call->gate_distance)
        return call->gate_distance;
    return axis == GEMMD_PER_ROW ? problem->m : problem->n;
}

static void outline(const struct call *call, bool flip, struct matmul_args *args)
{
    const gemmd_problem *problem = &call->problem;

    *(flip ? &args->b : &args->a) = tensor_of(call, GEMMD_ROLE_A, false);
    *(flip ? &args->a : &args->b) = tensor_of(call, GEMMD_ROLE_B, true);
    args->d = tensor_of(call, GEMMD_ROLE_D, flip);
    args->m = flip ? problem->n : problem->m;
    args->n = flip ? problem->m : problem->n;
    args->k = call_has_alpha(call) ? problem->k : 0;
    args->batch = problem->batch;
    args->outer_batch = problem->outer_batch;
    *(flip ? &args->up_col : &args->up_row) = gate_distance(call, GEMMD_PER_ROW);
    *(flip ? &args->up_row : &args->up_col) = gate_distance(call, GEMMD_PER_COLUMN);
}

void matmul_outline(const struct call *call, struct matmul_args *args)
{
    outline(call, is_flipped(call), args);
}

static bool is_narrowed(const struct call *call, gemmd_role input)
{
    gemmd_type round_to =
        rounding_of(input == GEMMD_ROLE_A ? call->problem.compute_a : call->problem.compute_b);

    return round_to && type_bits(round_to) < type_bits(call->operands[input].tensor.type);
}

/* Block scales must be applied inside the sum, and so must any that is to precede a narrowing. */
static bool scales_each_element(const struct call *call, gemmd_role input)
{
    gemmd_scale_mode mode =
        input == GEMMD_ROLE_A ? call->problem.scale_a_mode : call->problem.scale_b_mode;

    return scale_block_of(mode).depth_shift || is_narrowed(call, input);
}

static struct conversion conversion_of_input(const struct call *call, gemmd_role input)
{
    bool is_a = input == GEMMD_ROLE_A;
    struct conversion conversion = {0};

    if (scales_each_element(call, input))
        conversion =
            scaling_conversion(call, is_a ? GEMMD_ROLE_SCALE_A : GEMMD_ROLE_SCALE_B, false);
    conversion.scales_before_rounding = is_narrowed(call, input);
    conversion.round_to = rounding_of(is_a ? call->problem.compute_a : call->problem.compute_b);
    return conversion;
}

void product_outline(const struct call *call, struct product *product)
{
    bool flip = is_flipped(call);

    outline(call, flip, &product->matmul);
    product->a_conversion = conversion_of_input(call, flip ? GEMMD_ROLE_B : GEMMD_ROLE_A);
    product->b_conversion = conversion_of_input(call, flip ? GEMMD_ROLE_A : GEMMD_ROLE_B);
}

double operand_sum_count(const struct call *call)
{
    const struct operand *a = &call->operands[GEMMD_ROLE_SUM_A],
                         *b = &call->operands[GEMMD_ROLE_SUM_B];

    return (double)(a->rows + b->rows) * (double)call->problem.batch *
           (double)call->problem.outer_batch;
}

static void add_stage(struct epilogue *epilogue, enum stage_kind kind, struct tensor tensor,
                      struct multiplier multiplier)
{
    epilogue->kinds[epilogue->count] = (uint8_t)kind;
    epilogue->stages[epilogue->count++] = (struct stage){tensor, multiplier};
}

static void add_stage_on(struct epilogue *epilogue, enum stage_kind kind, struct tensor tensor,
                         struct multiplier multiplier)
{
    if (tensor.address)
        add_stage(epilogue, kind, tensor, multiplier);
}

static const struct multiplier one = {.given = 1};

static void add_product_stages(const struct call *call, bool flip, struct epilogue *epilogue)
{
    struct multiplier alpha =
        multiplier_of(call, call_scalar(call, GEMMD_SCALAR_ALPHA), GEMMD_ROLE_ALPHA, 0);

    if (!scales_each_element(call, GEMMD_ROLE_A))
        add_stage_on(epilogue, STAGE_MULTIPLY, tensor_of(call, GEMMD_ROLE_SCALE_A, flip), one);
    if (!scales_each_element(call, GEMMD_ROLE_B))
        add_stage_on(epilogue, STAGE_MULTIPLY, tensor_of(call, GEMMD_ROLE_SCALE_B, !flip), one);
    add_stage_on(epilogue, STAGE_MULTIPLY_ALPHA, tensor_of(call, GEMMD_ROLE_ALPHA_VECTOR, flip),
                 one);
    /* Last, so that a zero wipes out whatever the others made. */
    if (alpha.given != 1 || alpha.device_value_address)
        add_stage(epilogue, STAGE_SCALE, (struct tensor){0}, alpha);
}

static void build_epilogue(const struct call *call, bool flip, uint64_t amax_scratch_address,
                           struct matmul_args *args)
{
    struct epilogue *epilogue = &args->epilogue;
    bool is_gradient = call->problem.activation_mode == GEMMD_GRADIENT;

    epilogue->activation = call->problem.activation;
    epilogue->clamp_min = call_scalar(call, GEMMD_SCALAR_CLAMP_MIN);
    epilogue->clamp_max = call_scalar(call, GEMMD_SCALAR_CLAMP_MAX);
    /* An empty sum stays zero, whatever would scale it. */
    if (args->k)
        add_product_stages(call, flip, epilogue);
    add_stage_on(epilogue, STAGE_ADD, tensor_of(call, GEMMD_ROLE_C, flip),
                 multiplier_of(call, call_scalar(call, GEMMD_SCALAR_BETA), GEMMD_ROLE_BETA,
                               GEMMD_ROLE_SCALE_C));
    add_stage_on(epilogue, STAGE_ADD, tensor_of(call, GEMMD_ROLE_BIAS, flip), one);
    add_stage_on(epilogue, is_gradient ? STAGE_GRADIENT : STAGE_STORE,
                 tensor_of(call, GEMMD_ROLE_AUX, flip),
                 multiplier_of(call, 1, 0, GEMMD_ROLE_SCALE_AUX));
    epilogue->activation_stage = epilogue->count;
    if (epilogue->activation && !is_gradient)
        add_stage(epilogue, STAGE_ACTIVATE, (struct tensor){0}, one);
    if (call_has(call, GEMMD_ROLE_AMAX_D))
        add_stage(epilogue, STAGE_AMAX, (struct tensor){.address = amax_scratch_address}, one);
    add_stage_on(epilogue, STAGE_MULTIPLY, tensor_of(call, GEMMD_ROLE_SCALE_D, false), one);
}

struct matmul_args matmul_args_of(const struct call *call)
{
    struct matmul_args args = {0};

    matmul_outline(call, &args);
    build_epilogue(call, is_flipped(call), 0, &args);
    return args;
}

void matmul_outline_along_d(const struct call *call, struct matmul_args *args,
                            struct conversion *a_conversion, struct conversion *b_conversion)
{
    bool flip = d_lies_by_columns(call);
    gemmd_role weights = integer_weights_of(&call->problem);

    outline(call, flip, args);
    *a_conversion = conversion_of_input(call, flip ? GEMMD_ROLE_B : GEMMD_ROLE_A);
    *b_conversion = conversion_of_input(call, flip ? GEMMD_ROLE_A : GEMMD_ROLE_B);
    if (weights) {
        struct conversion *how = (weights == GEMMD_ROLE_A) != flip ? a_conversion : b_conversion;

        how->round_to = token_type_of(&call->problem);
        how->scales_before_rounding = true;
    }
}

void matmul_epilogue_along_d(const struct call *call, uint64_t amax_scratch_address,
                             struct matmul_args *args)
{
    args->epilogue = (struct epilogue){0};
    build_epilogue(call, d_lies_by_columns(call), amax_scratch_address, args);
}

uint64_t matmul_tile_count(const struct matmul_args *args, uint32_t tile_m, uint32_t tile_n)
{
    return ceil_div(args->m, tile_m) * ceil_div(args->n, tile_n) * args->batch * args->outer_batch;
}

static struct complex_epilogue complex_epilogue_of(const struct call *call, bool flip)
{
    const gemmd_problem *problem = &call->problem;
    struct complex_number alpha = {call_scalar(call, GEMMD_SCALAR_ALPHA),
                                   call_scalar(call, GEMMD_SCALAR_ALPHA_IMAG)};

    return (struct complex_epilogue){
        .alpha = problem->k ? alpha : (struct complex_number){0, 0},
        .beta = {call_scalar(call, GEMMD_SCALAR_BETA), call_scalar(call, GEMMD_SCALAR_BETA_IMAG)},
        .device_alpha =
            tensor_of(call, problem->k && call_has_alpha(call) ? GEMMD_ROLE_ALPHA : 0, false),
        .device_beta = tensor_of(call, GEMMD_ROLE_BETA, false),
        .c = tensor_of(call, GEMMD_ROLE_C, flip),
        .conjugates_a = (flip ? problem->trans_b : problem->trans_a) == GEMMD_CONJ_TRANS,
        .conjugates_b = (flip ? problem->trans_a : problem->trans_b) == GEMMD_CONJ_TRANS,
    };
}

/* `address` is where the product will lie on the device. */
static void describe_product(const struct call *call, uint64_t address, struct product *product)
{
    const gemmd_problem *problem = &call->problem;
    bool flip = is_flipped(call);

    *product = (struct product){
        .row_sums = tensor_of(call, GEMMD_ROLE_BIAS_GRADIENT, flip),
        .sum_a = tensor_of(call, flip ? GEMMD_ROLE_SUM_B : GEMMD_ROLE_SUM_A, false),
        .sum_b = tensor_of(call, flip ? GEMMD_ROLE_SUM_A : GEMMD_ROLE_SUM_B, false),
        .stored_k = problem->k,
        .amax = tensor_of(call, GEMMD_ROLE_AMAX_D, false),
        .continues_amax = call->continues_amax,
        .complex_epilogue = complex_epilogue_of(call, flip),
    };
    product_outline(call, product);
    build_epilogue(call, flip, address + offsetof(struct product, amax_bits), &product->matmul);
}

static uint64_t product_tile_count(const struct product *product, uint32_t tile_m, uint32_t tile_n)
{
    const struct matmul_args *args = &product->matmul;

    if (product->row_sums.address)
        return ceil_div(args->m, tile_m) * args->batch * args->outer_batch;
    return matmul_tile_count(args, tile_m, tile_n);
}

struct product_list upload_tiled_products(const struct call *call, uint32_t tile_m, uint32_t tile_n,
                                          const struct target *target, struct steps *steps,
                                          uint64_t *tile_count)
{
    struct product_list list = {target->workspace, 0};

    steps_drain(steps);
    for (*tile_count = 0; call; call = call->next, list.count++) {
        struct product *product = (struct product *)steps->upload + list.count;

        describe_product(call, list.address + list.count * sizeof *product, product);
        product->matmul.tiles.first = *tile_count;
        product->matmul.tiles.end = *tile_count += product_tile_count(product, tile_m, tile_n);
    }

    struct copy_args upload = {(uintptr_t)steps->upload, list.address,
                               list.count * sizeof(struct product)};
    steps_add(steps, STEP_UPLOAD, &upload, sizeof upload);
    return list;
}

bool group_needs_finish(const struct call *call)
{
    while (call && !(call->roles & FINISHED_ROLES))
        call = call->next;
    return call != NULL;
}
