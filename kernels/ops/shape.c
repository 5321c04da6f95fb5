#include "kernels/ops/shape.h"

#include <inttypes.h>

#include "proto/util.h"
#include "proto/words.h"

/* Far beyond any memory, and low enough that sums of a few extents cannot overflow. */
#define MAX_EXTENT_BYTES (UINT64_C(1) << 56)

static const char *op_name(const gemmd_problem *problem)
{
    return word_name(&op_words, problem->op);
}

static uint64_t dimension_size(const gemmd_problem *problem, enum dimension dimension)
{
    const uint64_t sizes[] = {
        [DIM_ONE] = 1, [DIM_M] = problem->m, [DIM_N] = problem->n, [DIM_K] = problem->k};

    return sizes[dimension];
}

static bool is_matrix(const struct operand_rule *rule)
{
    return rule->rows != DIM_ONE && rule->cols != DIM_ONE;
}

static void set_dimensions(const gemmd_problem *problem, const struct operand_rule *rule,
                           struct operand *operand)
{
    bool per_column = (rule->flags & FOLLOWS_BIAS_AXIS) && problem->bias_axis == GEMMD_PER_COLUMN;

    operand->rows = per_column ? 1 : dimension_size(problem, rule->rows);
    operand->cols = per_column ? problem->n : dimension_size(problem, rule->cols);
    operand->batch = rule->flags & UNBATCHED ? 1 : problem->batch;
    operand->outer_batch = rule->flags & UNBATCHED ? 1 : problem->outer_batch;
}

static gemmd_status set_matrix_strides(const gemmd_problem *problem, gemmd_role role,
                                       struct operand *operand, struct reason *why)
{
    const struct op_rule *op = op_rule(problem->op);
    const gemmd_layout *layout = problem_layout(problem, role);
    unsigned flags = op->operands[role].flags;
    bool transposed = ((flags & FOLLOWS_TRANS_A) && problem->trans_a == GEMMD_TRANS) ||
                      ((flags & FOLLOWS_TRANS_B) && problem->trans_b == GEMMD_TRANS);
    gemmd_order inherited = problem->order ? problem->order : op->default_order;
    gemmd_order order = layout->order ? layout->order : inherited;
    bool rows_contiguous = (order == GEMMD_ROW_MAJOR) != transposed;
    uint64_t line = rows_contiguous ? operand->cols : operand->rows;
    uint64_t ld = layout->ld ? layout->ld : line;

    if (ld < line)
        return REFUSE(why, GEMMD_INVALID,
                      "%s.ld is %" PRIu64 " but must cover the %" PRIu64 " elements of a stored %s",
                      word_name(&role_words, role), ld, line, word_name(&order_words, order));
    operand->tensor.row_stride = rows_contiguous ? ld : 1;
    operand->tensor.col_stride = rows_contiguous ? 1 : ld;
    return GEMMD_OK;
}

/* Also zeroes the strides that are never multiplied by anything but 0. */
static bool measure_extent(struct operand *operand)
{
    struct tensor *tensor = &operand->tensor;
    const uint64_t counts[] = {operand->rows, operand->cols, operand->batch, operand->outer_batch};
    uint64_t *strides[] = {&tensor->row_stride, &tensor->col_stride, &tensor->batch_stride,
                           &tensor->outer_stride};
    bool empty = !counts[0] || !counts[1] || !counts[2] || !counts[3];
    uint64_t elements = 1, reach;

    for (size_t axis = 0; axis < COUNT_OF(counts); axis++) {
        if (empty || counts[axis] == 1)
            *strides[axis] = 0;
        if (__builtin_mul_overflow(counts[axis] - 1, *strides[axis], &reach) ||
            __builtin_add_overflow(elements, reach, &elements))
            return false;
    }
    return !__builtin_mul_overflow(empty ? 0 : elements, type_bytes(tensor->type),
                                   &operand->extent_bytes) &&
           operand->extent_bytes <= MAX_EXTENT_BYTES;
}

struct footprint operand_footprint(const struct operand *operand, uint64_t start)
{
    const struct tensor *tensor = &operand->tensor;
    uint64_t bytes = type_bytes(tensor->type);

    return (struct footprint){
        .start = start,
        .element_bytes = bytes,
        .counts = {operand->outer_batch, operand->batch, operand->rows, operand->cols},
        .strides = {tensor->outer_stride * bytes, tensor->batch_stride * bytes,
                    tensor->row_stride * bytes, tensor->col_stride * bytes},
    };
}

static gemmd_status check_elements_distinct(const gemmd_layout *layout, gemmd_role role,
                                            const struct operand *operand, struct reason *why)
{
    if (operand->extent_bytes == 0 || (operand->batch == 1 && operand->outer_batch == 1))
        return GEMMD_OK;

    struct footprint footprint = operand_footprint(operand, 0);
    enum overlap overlap = overlap_within(&footprint);
    if (overlap == APART)
        return GEMMD_OK;
    return REFUSE(why, GEMMD_INVALID,
                  "%s has batch_stride %" PRIu64 " and outer_stride %" PRIu64
                  ", but the matrices of an output must not share elements%s",
                  word_name(&role_words, role), layout->batch_stride, layout->outer_stride,
                  overlap == TOO_INTRICATE ? ", and these interleave too finely to verify" : "");
}

gemmd_status operand_shape(const gemmd_problem *problem, gemmd_role role, struct operand *operand,
                           struct reason *why)
{
    const struct operand_rule *rule = &op_rule(problem->op)->operands[role];
    const gemmd_layout *layout = problem_layout(problem, role);
    gemmd_type inherited = rule->default_type ? rule->default_type : problem->type;

    *operand = (struct operand){.tensor = {.row_stride = 1,
                                           .col_stride = 1,
                                           .batch_stride = layout->batch_stride,
                                           .outer_stride = layout->outer_stride,
                                           .type = layout->type ? layout->type : inherited}};
    if (!operand->tensor.type)
        return REFUSE(why, GEMMD_INVALID, "%s has no type: set its own or the problem's",
                      word_name(&role_words, role));
    if ((operand->tensor.type == GEMMD_BYTE) != (problem->op == GEMMD_OP_COPY))
        return REFUSE(why, GEMMD_INVALID, "%s has type %s, which %s does not take",
                      word_name(&role_words, role), word_name(&type_words, operand->tensor.type),
                      op_name(problem));
    set_dimensions(problem, rule, operand);
    if (is_matrix(rule))
        TRY(set_matrix_strides(problem, role, operand, why));
    if (!measure_extent(operand))
        return REFUSE(why, GEMMD_INVALID,
                      "the size of %s overflows: %" PRIu64 " x %" PRIu64
                      " with its ld and strides must span at most 2^56 bytes",
                      word_name(&role_words, role), operand->rows, operand->cols);
    return rule->flags & OUTPUT ? check_elements_distinct(layout, role, operand, why) : GEMMD_OK;
}

static gemmd_status check_word(const char *owner, const char *member, uint32_t value,
                               const struct vocabulary *vocabulary, struct reason *why)
{
    if (value == 0 || word_name(vocabulary, value))
        return GEMMD_OK;
    return REFUSE(why, GEMMD_UNSUPPORTED, "%s%s%s is %u but must be the constant for %s", owner,
                  *owner ? "." : "", member, value, word_choices(vocabulary).text);
}

static gemmd_status check_taken(const gemmd_problem *problem, const char *member, uint64_t value,
                                bool taken, struct reason *why)
{
    if (value == 0 || taken)
        return GEMMD_OK;
    return REFUSE(why, GEMMD_INVALID, "%s is %" PRIu64 " but must be 0, since %s has no use for it",
                  member, value, op_name(problem));
}

static gemmd_status check_settings(const gemmd_problem *problem, const struct op_rule *op,
                                   struct reason *why)
{
#define CHECK_SETTING(member, vocabulary)                              \
    TRY(check_word("", #member, problem->member, &(vocabulary), why)); \
    TRY(check_taken(problem, #member, problem->member, op->settings &SETTING_BIT(member), why));
    PROBLEM_SETTING_LIST(CHECK_SETTING)
#undef CHECK_SETTING
    return GEMMD_OK;
}

static gemmd_status check_sizes(const gemmd_problem *problem, const struct op_rule *op,
                                struct reason *why)
{
    for (gemmd_size key = GEMMD_SIZE_M; key < GEMMD_SIZE_M + SIZE_COUNT; key++) {
        uint64_t size = *problem_size(problem, key);

        TRY(check_taken(problem, word_name(&size_words, key), size, op->sizes & SIZE_BIT(key),
                        why));
        if (size > MAX_EXTENT_BYTES)
            return REFUSE(why, GEMMD_INVALID,
                          "%s is %" PRIu64 ", which overflows: the most is 2^56",
                          word_name(&size_words, key), size);
    }
    return GEMMD_OK;
}

static gemmd_status check_layout(const gemmd_problem *problem, gemmd_role role, struct reason *why)
{
    const struct operand_rule *rule = &op_rule(problem->op)->operands[role];
    const gemmd_layout *layout = problem_layout(problem, role);
    const char *name = word_name(&role_words, role);
    struct operand operand;

    if (!rule->flags)
        return REFUSE(why, GEMMD_INVALID, "%s has a layout, but %s has no such operand", name,
                      op_name(problem));
    TRY(check_word(name, "type", layout->type, &type_words, why));
    TRY(check_word(name, "order", layout->order, &order_words, why));
    if (!is_matrix(rule) && (layout->ld || layout->order))
        return REFUSE(why, GEMMD_INVALID, "%s is not a matrix, so its ld and order must be 0",
                      name);
    if ((rule->flags & UNBATCHED) && (layout->batch_stride || layout->outer_stride))
        return REFUSE(why, GEMMD_INVALID, "%s is not batched, so its strides must be 0", name);
    return operand_shape(problem, role, &operand, why);
}

uint64_t problem_expected_roles(const gemmd_problem *problem)
{
    const struct op_rule *op = op_rule(problem->op);
    uint64_t roles = 0;

    FOR_EACH_ROLE(role) {
        unsigned flags = op->operands[role].flags;

        if ((flags && !(flags & OPTIONAL)) || !layout_is_default(problem_layout(problem, role)) ||
            ((flags & FOLLOWS_BIAS_AXIS) && problem->bias_axis))
            roles |= ROLE_BIT(role);
    }
    return roles;
}

gemmd_status problem_check(gemmd_problem *problem, struct reason *why)
{
    const struct op_rule *op = op_rule(problem->op);

    if (!op)
        return REFUSE(why, problem->op ? GEMMD_UNSUPPORTED : GEMMD_INVALID,
                      "op is %u but must be the constant for %s", problem->op,
                      word_choices(&op_words).text);
    TRY(check_settings(problem, op, why));
    TRY(check_sizes(problem, op, why));
    problem->batch = max_u64(problem->batch, 1);
    problem->outer_batch = max_u64(problem->outer_batch, 1);

    uint64_t expected = problem_expected_roles(problem);
    FOR_EACH_ROLE(role) {
        if (expected & ROLE_BIT(role))
            TRY(check_layout(problem, role, why));
    }
    return GEMMD_OK;
}
