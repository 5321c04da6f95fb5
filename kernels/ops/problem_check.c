#include "kernels/ops/problem_check.h"

#include <inttypes.h>

#include "proto/base/util.h"
#include "proto/words.h"

const char *problem_title(const gemmd_problem *problem)
{
    bool is_gradient = problem->op == GEMMD_OP_MATMUL && problem->activation_mode == GEMMD_GRADIENT;

    return is_gradient ? "the gradient of a matmul" : word_name(&op_words, problem->op);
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
                  member, value, problem_title(problem));
}

/* Layouts come first here, since one operand's type can decide another's. */
static gemmd_status check_words(const gemmd_problem *problem, const struct op_descriptor *op,
                                struct reason *why)
{
    FOR_EACH_ROLE(role) {
        const gemmd_layout *layout = problem_layout(problem, role);

        TRY(check_word(word_name(&role_words, role), "type", layout->type, &type_words, why));
        TRY(check_word(word_name(&role_words, role), "order", layout->order, &order_words, why));
    }
#define CHECK_SETTING(member, vocabulary, LIST)                        \
    TRY(check_word("", #member, problem->member, &(vocabulary), why)); \
    TRY(check_taken(problem, #member, problem->member, op->settings &SETTING_BIT(member), why));
    PROBLEM_SETTING_LIST(CHECK_SETTING)
#undef CHECK_SETTING
    return GEMMD_OK;
}

static gemmd_status check_modes(const gemmd_problem *problem, struct reason *why)
{
    if (problem->activation_mode && !problem->activation)
        return REFUSE(why, GEMMD_INVALID, "activation_mode is %s, which needs an activation",
                      word_name(&activation_mode_words, problem->activation_mode));
    if (problem->activation && is_complex(problem))
        return REFUSE(why, GEMMD_INVALID, "activation is %s, but a complex product can have none",
                      word_name(&activation_words, problem->activation));
    TRY(check_scale_modes(problem, why));
    TRY(check_compute_type(problem, "compute_a", problem->compute_a, why));
    return check_compute_type(problem, "compute_b", problem->compute_b, why);
}

static gemmd_status check_sizes(const gemmd_problem *problem, const struct op_descriptor *op,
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
    const gemmd_layout *layout = problem_layout(problem, role);
    const char *name = word_name(&role_words, role);
    unsigned flags = operand_flags(problem, role);
    struct operand operand;

    if (!flags)
        return REFUSE(why, GEMMD_INVALID, "%s has a layout, but %s has no such operand", name,
                      problem_title(problem));
    if (!(flags & MATRIX) && (layout->ld || layout->order))
        return REFUSE(why, GEMMD_INVALID, "%s is not a matrix, so its ld and order must be 0",
                      name);
    if ((flags & UNBATCHED) && (layout->batch_stride || layout->outer_stride))
        return REFUSE(why, GEMMD_INVALID, "%s is not batched, so its strides must be 0", name);
    if ((flags & PER_SEQUENCE) && layout->batch_stride)
        return REFUSE(why, GEMMD_INVALID,
                      "all heads of a sequence share %s, so its batch_stride must be 0", name);
    return operand_shape(problem, role, &operand, why);
}

uint64_t problem_expected_roles(const gemmd_problem *problem)
{
    uint64_t roles = 0;

    FOR_EACH_ROLE(role) {
        unsigned flags = operand_flags(problem, role);

        if ((flags && !(flags & OPTIONAL)) || !layout_is_default(problem_layout(problem, role)))
            roles |= ROLE_BIT(role);
    }
    return roles;
}

gemmd_status problem_check(gemmd_problem *problem, struct reason *why)
{
    if (!op_is_known(problem->op))
        return REFUSE(why, problem->op ? GEMMD_UNSUPPORTED : GEMMD_INVALID,
                      "op is %u but must be the constant for %s", problem->op,
                      word_choices(&op_words).text);

    const struct op_descriptor *op = operation_of(problem);
    TRY(check_words(problem, op, why));
    drop_exact_compute_types(problem);
    TRY(check_modes(problem, why));
    TRY(check_sizes(problem, op, why));
    problem->batch = max_u64(problem->batch, 1);
    problem->outer_batch = max_u64(problem->outer_batch, 1);
    if (op->check_sizes)
        TRY(op->check_sizes(problem, why));

    uint64_t expected = problem_expected_roles(problem);
    FOR_EACH_ROLE(role) {
        if (expected & ROLE_BIT(role))
            TRY(check_layout(problem, role, why));
    }
    return GEMMD_OK;
}
