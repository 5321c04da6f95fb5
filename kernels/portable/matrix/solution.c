#include "kernels/portable/matrix/solution.h"

#include <math.h>

#include "kernels/ops/product_args.h"
#include "kernels/ops/type_rules.h"
#include "kernels/portable/family.h"
#include "kernels/portable/matrix/scaled_args.h"
#include "kernels/portable/matrix/schedule.h"
#include "proto/base/util.h"

#define MAX_K (UINT64_C(1) << 30)
#define GATHER_BLOCKS_PER_UNIT 16

/* A tile of up to this many accumulators is offered however little of it a product fills. */
#define SMALL_TILE_ELEMENTS 1024

/* 0 or 1 for the kind's first or second format. */
static int format_of(const struct matrix_config *config, gemmd_type type)
{
    static const gemmd_type types[KIND_COUNT][2] = {[KIND_half] = {GEMMD_F16, GEMMD_BF16},
                                                    [KIND_f32] = {GEMMD_F32},
                                                    [KIND_i8] = {GEMMD_I8},
                                                    [KIND_f64] = {GEMMD_F64}};
    const gemmd_type *pair = config->kind == KIND_fp8 ? config->chip->fp8 : types[config->kind];

    return !type ? NO_FORMATS : type == pair[0] ? 0 : type == pair[1] ? 1 : NO_FORMATS;
}

int matrix_formats_of(const struct matrix_config *config, const struct matmul_args *args)
{
    int a = format_of(config, args->a.type), b = format_of(config, args->b.type);

    if (a == NO_FORMATS || b == NO_FORMATS || (a != b && config->kind != KIND_fp8))
        return NO_FORMATS;
    return a * SECOND_FORMAT_A + b * SECOND_FORMAT_B;
}

static bool is_multiplied_as_stored(const struct matrix_config *config, const struct call *call,
                                    gemmd_role input, gemmd_type round_to, gemmd_scale_mode mode)
{
    return (round_to == call->operands[input].tensor.type ? 0 : rounding_of(round_to)) ==
               config->rounds_to &&
           !scale_block_of(mode).depth_shift;
}

static bool takes_product(const struct matrix_config *config, const struct call *call)
{
    const gemmd_problem *problem = &call->problem;

    return format_of(config, call->operands[GEMMD_ROLE_A].tensor.type) != NO_FORMATS &&
           is_multiplied_as_stored(config, call, GEMMD_ROLE_A, problem->compute_a,
                                   problem->scale_a_mode) &&
           is_multiplied_as_stored(config, call, GEMMD_ROLE_B, problem->compute_b,
                                   problem->scale_b_mode) &&
           problem->activation_mode != GEMMD_GATED && !call_has(call, GEMMD_ROLE_BIAS_GRADIENT) &&
           problem->k <= (config->kind == KIND_i8 ? MAX_INTEGER_K : MAX_K);
}

bool matrix_is_worth_tile(const struct matrix_config *config, uint64_t m, uint64_t n)
{
    if (config->is_pingpong && 4 * min_u64(m, n) <= config->m)
        return false;
    return config->m * config->n <= SMALL_TILE_ELEMENTS || 2 * m > config->m || 2 * n > config->n;
}

/* The members of a group must have the same formats, and one must be worth the tile. */
bool matrix_supports(const struct solution *self, const struct call *call)
{
    const struct matrix_config *config = self->variant;
    bool is_worth_it = false;
    int formats = NO_FORMATS;
    uint64_t tiles = 0;

    if ((call->next && config->decomposition) || call_flops(call) < MATRIX_MIN_FLOPS)
        return false;
    for (struct matmul_args args; call; call = call->next) {
        if (!takes_product(config, call))
            return false;
        matmul_outline(call, &args);

        int own = matrix_formats_of(config, &args);
        tiles += matmul_tile_count(&args, config->m, config->n);
        if (own == NO_FORMATS || (formats != NO_FORMATS && own != formats) ||
            tiles > MATRIX_MAX_TILES)
            return false;
        formats = own;
        is_worth_it |= matrix_is_worth_tile(config, args.m, args.n);
    }
    return is_worth_it;
}

unsigned matrix_k_decompositions(const struct solution *self, const struct call *call,
                                 const struct target *target)
{
    (void)call;
    (void)target;
    return ((const struct matrix_config *)self->variant)->decomposition;
}

double matrix_estimate_ns(const struct solution *self, const struct call *call,
                          const struct target *target)
{
    struct matrix_work work = matrix_work_of(self->variant, call);
    struct matrix_schedule schedule;

    if (!matrix_schedule_of(self->variant, &work, target, &schedule))
        return INFINITY;
    return matrix_schedule_ns(self->variant, &work, &schedule, target, call_bytes(call)) +
           product_finish_ns(call, target);
}

uint64_t matrix_blocks_for(uint64_t wanted, uint64_t limit, const struct target *target)
{
    return max_u64(1, min_u64(wanted, target->max_blocks ? target->max_blocks : limit));
}

void matrix_lower(const struct solution *self, const struct call *call, const struct target *target,
                  struct steps *steps)
{
    const struct matrix_config *config = self->variant;
    struct matrix_work work = matrix_work_of(config, call);
    struct scaled_args all = {{matmul_args_of(call)}}; /* most kernels take only its start */
    struct matrix_args *args = &all.matrix;
    const struct matrix_schedule *schedule = &args->schedule;
    bool needs_finish = group_needs_finish(call);

    args->formats = config->format_base + (uint32_t)matrix_formats_of(config, &args->only);
    matrix_schedule_of(config, &work, target, &args->schedule);
    if (call->next || needs_finish)
        args->list = upload_tiled_products(call, config->m, config->n, target, steps, &work.tiles);
    steps_add_kernel(steps, config->kernel,
                     matrix_blocks_for(schedule->whole_tiles + schedule->k_range_count,
                                       MATRIX_MAX_BLOCKS, target),
                     &all, sizeof all);
    if (schedule->k_range_count)
        steps_add_kernel(steps, config->gather,
                         matrix_blocks_for((uint64_t)schedule->split_tiles * config->m * config->n /
                                               ((uint64_t)RUN_f32 * GATHER_THREADS),
                                           (uint64_t)target->compute_units * GATHER_BLOCKS_PER_UNIT,
                                           target),
                         &all, sizeof all);
    if (needs_finish)
        lower_product_finish(call, &args->list, target, steps);
}
