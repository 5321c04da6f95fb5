/* Y = softmax(alpha * X * keys^T / sqrt(k) + mask) * values, for each head of each sequence. */
#include "kernels/ops/descriptor.h"
#include "kernels/ops/visible_pairs.h"

/* A slice holds all the keys. With more, one could keep a GPU from other clients for seconds. */
#define MAX_KEYS (1 << 21)
#define MAX_HEADS_PER_KV 256

static gemmd_status check_sizes(const gemmd_problem *problem, struct reason *why)
{
    if (problem->k > GEMMD_MAX_HEAD_SIZE)
        return REFUSE(why, GEMMD_INVALID,
                      "k is %" PRIu64 ", but a head of attention has at most %d elements",
                      problem->k, GEMMD_MAX_HEAD_SIZE);
    if (problem->n > MAX_KEYS)
        return REFUSE(why, GEMMD_INVALID, "n is %" PRIu64 ", but attention takes at most %d keys",
                      problem->n, MAX_KEYS);
    if (problem->heads_per_kv > MAX_HEADS_PER_KV)
        return REFUSE(why, GEMMD_INVALID, "heads_per_kv is %" PRIu64 " but must be at most %d",
                      problem->heads_per_kv, MAX_HEADS_PER_KV);
    return check_heads_per_kv(problem, why);
}

static double flops(const struct call *call)
{
    return 4 * attention_pair_count(call) * (double)call->problem.k;
}

/* Values of one sign make results that do not shrink as the keys grow many. The tuner's tolerance
 * is a fraction of the results, and must cover the rounding of the weights. */
static struct value_range tuning_range(const struct call *call, gemmd_role role)
{
    (void)call;
    return role == GEMMD_ROLE_VALUES ? (struct value_range){0, 1} : range_around_zero(2);
}

/* clang-format off */
const struct op_descriptor descriptor_of_OP_ATTENTION = {
    .settings = NUMERIC_SETTINGS | SETTING_BIT(masking),
    .sizes = HEAD_SIZES | SIZE_BIT(GEMMD_SIZE_WINDOW),
    .scalars = SCALAR_BIT(GEMMD_SCALAR_ALPHA),
    .default_order = GEMMD_ROW_MAJOR,
    .operands = {
        QUERIES_AND_LENGTHS,
        [GEMMD_ROLE_KEYS] = {INPUT | MATRIX | PER_KV_HEAD, TYPES_ROW, DIM_N, DIM_K},
        [GEMMD_ROLE_VALUES] = {INPUT | MATRIX | PER_KV_HEAD, TYPES_ROW, DIM_N, DIM_K},
        [GEMMD_ROLE_MASK] = {MAY_READ | MATRIX | MAY_BROADCAST, TYPES_ROW, DIM_M, DIM_N},
        [GEMMD_ROLE_Y] = {OUTPUT | MATRIX, TYPES_ROW, DIM_M, DIM_K},
    },
    .check_sizes = check_sizes,
    .flops = flops,
    .sliced_sizes = BETWEEN_ROWS,
    .tuning_range = tuning_range,
};
/* clang-format on */
