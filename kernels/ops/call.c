#include "kernels/ops/call.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "proto/words.h"

#define DEFAULT_EPSILON 1e-5
#define IMAGINARY_ADDRESS 4096

static const char *role_name(gemmd_role role)
{
    return word_name(&role_words, role);
}

static const struct operand_rule *rule_of(const struct call *call, gemmd_role role)
{
    return &op_rule(call->problem.op)->operands[role];
}

static gemmd_status not_taken(const struct call *call, const char *name, struct reason *why)
{
    return REFUSE(why, GEMMD_INVALID, "%s is given, but %s has no use for it", name,
                  word_name(&op_words, call->problem.op));
}

static gemmd_status bind_sizes(const struct arguments *arguments, struct call *call,
                               struct reason *why)
{
    for (gemmd_size key = GEMMD_SIZE_M; key < GEMMD_SIZE_M + SIZE_COUNT; key++) {
        uint64_t *size = problem_size(&call->problem, key);
        uint64_t given = arguments->sizes[SIZE_INDEX(key)];

        if (!(arguments->sizes_given & SIZE_BIT(key)))
            continue;
        if (!(op_rule(call->problem.op)->sizes & SIZE_BIT(key)))
            return not_taken(call, word_name(&size_words, key), why);
        if (given > *size)
            return REFUSE(why, GEMMD_INVALID,
                          "%s is %" PRIu64 " but must be at most the plan's %" PRIu64,
                          word_name(&size_words, key), given, *size);
        *size = given;
    }
    return GEMMD_OK;
}

static void set_default_scalars(struct call *call)
{
    call->scalars[SCALAR_INDEX(GEMMD_SCALAR_ALPHA)] = 1;
    call->scalars[SCALAR_INDEX(GEMMD_SCALAR_BETA)] = call->roles & ROLE_BIT(GEMMD_ROLE_C) ? 1 : 0;
    call->scalars[SCALAR_INDEX(GEMMD_SCALAR_EPSILON)] = DEFAULT_EPSILON;
}

static gemmd_status bind_scalars(const struct arguments *arguments, struct call *call,
                                 struct reason *why)
{
    set_default_scalars(call);
    for (gemmd_scalar key = GEMMD_SCALAR_ALPHA; key < GEMMD_SCALAR_ALPHA + SCALAR_COUNT; key++) {
        if (!(arguments->scalars_given & SCALAR_BIT(key)))
            continue;
        if (!(op_rule(call->problem.op)->scalars & SCALAR_BIT(key)))
            return not_taken(call, word_name(&scalar_words, key), why);
        call->scalars[SCALAR_INDEX(key)] = arguments->scalars[SCALAR_INDEX(key)];
    }

    double epsilon = call_scalar(call, GEMMD_SCALAR_EPSILON);
    if (!(epsilon >= 0) || isinf(epsilon))
        return REFUSE(why, GEMMD_INVALID, "epsilon is %g but must be finite and not negative",
                      epsilon);
    if (call_scalar(call, GEMMD_SCALAR_BETA) != 0 && !(call->roles & ROLE_BIT(GEMMD_ROLE_C)))
        return REFUSE(why, GEMMD_INVALID, "beta is %g but must be 0 when no c is given",
                      call_scalar(call, GEMMD_SCALAR_BETA));
    return GEMMD_OK;
}

/* The operands that a zero scalar switches off. They may be absent, and are never read. */
static uint64_t unread_roles(const struct call *call)
{
    uint64_t roles = 0;

    if (call_scalar(call, GEMMD_SCALAR_ALPHA) == 0)
        roles |= ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B);
    if (call_scalar(call, GEMMD_SCALAR_BETA) == 0)
        roles |= ROLE_BIT(GEMMD_ROLE_C);
    return roles;
}

static gemmd_status bind_operand(const struct binding *binding, gemmd_role role, struct call *call,
                                 struct reason *why)
{
    struct operand *operand = &call->operands[role];

    TRY(operand_shape(&call->problem, role, operand, why));
    if (binding->offset % type_bytes(operand->tensor.type) != 0)
        return REFUSE(why, GEMMD_INVALID,
                      "the offset of %s is %" PRIu64
                      " but must be a multiple of %u, the size of %s",
                      role_name(role), binding->offset, type_bytes(operand->tensor.type),
                      word_name(&type_words, operand->tensor.type));
    if (binding->offset > binding->buffer_bytes ||
        operand->extent_bytes > binding->buffer_bytes - binding->offset)
        return REFUSE(why, GEMMD_OUT_OF_BOUNDS,
                      "%s spans %" PRIu64 " bytes from offset %" PRIu64
                      ", past the end of its buffer of %" PRIu64,
                      role_name(role), operand->extent_bytes, binding->offset,
                      binding->buffer_bytes);
    operand->tensor.address = binding->buffer_address + binding->offset;
    operand->in_host_buffer = binding->in_host_buffer;
    return GEMMD_OK;
}

static gemmd_status check_apart(const struct call *call, const struct arguments *arguments,
                                gemmd_role output, gemmd_role other, struct reason *why)
{
    const struct operand *x = &call->operands[output], *y = &call->operands[other];
    bool may_replace = rule_of(call, output)->in_place_of == other;

    if (x->tensor.address + x->extent_bytes <= y->tensor.address ||
        y->tensor.address + y->extent_bytes <= x->tensor.address || !x->extent_bytes ||
        !y->extent_bytes || (may_replace && memcmp(&x->tensor, &y->tensor, sizeof x->tensor) == 0))
        return GEMMD_OK;

    struct footprint written = operand_footprint(x, arguments->bindings[output].offset);
    struct footprint used = operand_footprint(y, arguments->bindings[other].offset);
    enum overlap overlap = overlap_between(&written, &used);
    if (overlap == APART)
        return GEMMD_OK;
    return REFUSE(why, GEMMD_INVALID, "the output %s %s %s, but must lie apart from it%s",
                  role_name(output),
                  overlap == OVERLAPPING ? "overlaps" : "interleaves too finely to verify with",
                  role_name(other), may_replace ? " or have the same offset and layout" : "");
}

static gemmd_status check_outputs_apart(const struct call *call, const struct arguments *arguments,
                                        struct reason *why)
{
    FOR_EACH_ROLE(output) {
        if (!(call->roles & ROLE_BIT(output)) || !(rule_of(call, output)->flags & OUTPUT))
            continue;
        FOR_EACH_ROLE(other) {
            if (other != output && (call->roles & ROLE_BIT(other)))
                TRY(check_apart(call, arguments, output, other, why));
        }
    }
    return GEMMD_OK;
}

gemmd_status call_bind(const gemmd_problem *planned, uint64_t expected_roles,
                       const struct arguments *arguments, struct call *call, struct reason *why)
{
    *call = (struct call){.problem = *planned, .roles = arguments->roles_given};
    TRY(bind_sizes(arguments, call, why));
    TRY(bind_scalars(arguments, call, why));
    call->roles &= ~unread_roles(call);
    expected_roles &= ~unread_roles(call);
    FOR_EACH_ROLE(role) {
        unsigned flags = rule_of(call, role)->flags;

        if (!flags && (arguments->roles_given & ROLE_BIT(role)))
            return not_taken(call, role_name(role), why);
        if (call->roles & ROLE_BIT(role))
            TRY(bind_operand(&arguments->bindings[role], role, call, why));
        else if (expected_roles & ROLE_BIT(role))
            return REFUSE(why, GEMMD_INVALID, "the operand %s is missing, though the %s",
                          role_name(role),
                          flags & OPTIONAL ? "problem describes it" : "operation needs it");
    }
    return check_outputs_apart(call, arguments, why);
}

void call_imagine(const gemmd_problem *planned, struct call *call)
{
    struct reason unused;

    *call = (struct call){.problem = *planned, .roles = problem_expected_roles(planned)};
    set_default_scalars(call);
    FOR_EACH_ROLE(role) {
        if (!(call->roles & ROLE_BIT(role)))
            continue;
        operand_shape(planned, role, &call->operands[role], &unused);
        call->operands[role].tensor.address = IMAGINARY_ADDRESS;
    }
}

/* Every operation has either a D or a Y. Rows with no elements have no statistics either. */
bool call_is_empty(const struct call *call)
{
    return !call->operands[GEMMD_ROLE_D].extent_bytes && !call->operands[GEMMD_ROLE_Y].extent_bytes;
}

static double element_count(const struct operand *operand)
{
    return (double)operand->rows * (double)operand->cols * (double)operand->batch *
           (double)operand->outer_batch;
}

double call_flops(const struct call *call)
{
    return 2 * element_count(&call->operands[GEMMD_ROLE_A]) * (double)call->problem.n;
}

double call_bytes(const struct call *call)
{
    double bytes = 0;

    FOR_EACH_ROLE(role) {
        const struct operand *operand = &call->operands[role];

        bytes += fmin((double)operand->extent_bytes,
                      element_count(operand) * type_bytes(operand->tensor.type));
    }
    return bytes;
}
