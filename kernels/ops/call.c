#include "kernels/ops/call.h"

#include <inttypes.h>
#include <math.h>

#include "proto/base/util.h"
#include "proto/words.h"

#define DEFAULT_EPSILON 1e-5

static const char *role_name(gemmd_role role)
{
    return word_name(&role_words, role);
}

static gemmd_status not_taken(const struct call *call, const char *name, struct reason *why)
{
    return REFUSE(why, GEMMD_INVALID, "%s is given, but %s has no use for it here", name,
                  problem_title(&call->problem));
}

static gemmd_status bind_sizes(const struct arguments *arguments, struct call *call,
                               struct reason *why)
{
    const struct op_descriptor *op = operation_of(&call->problem);

    if (!arguments->sizes_given)
        return GEMMD_OK;
    for (gemmd_size key = GEMMD_SIZE_M; key < GEMMD_SIZE_M + SIZE_COUNT; key++) {
        uint64_t *size = problem_size(&call->problem, key);

        if (!(arguments->sizes_given & SIZE_BIT(key)))
            continue;
        if (!(op->sizes & SIZE_BIT(key)))
            return not_taken(call, word_name(&size_words, key), why);
        if (arguments->sizes[SIZE_INDEX(key)] > *size)
            return REFUSE(why, GEMMD_INVALID,
                          "%s is %" PRIu64 " but must be at most the plan's %" PRIu64,
                          word_name(&size_words, key), arguments->sizes[SIZE_INDEX(key)], *size);
        *size = arguments->sizes[SIZE_INDEX(key)];
    }
    return op->check_sizes ? op->check_sizes(&call->problem, why) : GEMMD_OK;
}

static void set_default_scalars(struct call *call)
{
    call->scalars[SCALAR_INDEX(GEMMD_SCALAR_ALPHA)] = 1;
    call->scalars[SCALAR_INDEX(GEMMD_SCALAR_BETA)] =
        call_has(call, operation_of(&call->problem)->scaled_by_beta);
    call->scalars[SCALAR_INDEX(GEMMD_SCALAR_EPSILON)] = DEFAULT_EPSILON;
    call->scalars[SCALAR_INDEX(GEMMD_SCALAR_CLAMP_MIN)] = -INFINITY;
    call->scalars[SCALAR_INDEX(GEMMD_SCALAR_CLAMP_MAX)] = INFINITY;
    call->scalars[SCALAR_INDEX(GEMMD_SCALAR_TEMPERATURE)] = 1;
}

static unsigned scalars_taken(const struct call *call)
{
    const gemmd_problem *problem = &call->problem;
    unsigned taken =
        (operation_of(problem)->scalars & ~CONSTANTS) | constants_taken(problem, call->roles);

    if (!call_has(call, GEMMD_ROLE_SEEDS))
        taken &= ~SCALAR_BIT(GEMMD_SCALAR_TEMPERATURE);
    if (!is_complex(problem))
        taken &= ~(SCALAR_BIT(GEMMD_SCALAR_ALPHA_IMAG) | SCALAR_BIT(GEMMD_SCALAR_BETA_IMAG));
    if (problem->activation != GEMMD_ACT_CLAMP)
        taken &= ~(SCALAR_BIT(GEMMD_SCALAR_CLAMP_MIN) | SCALAR_BIT(GEMMD_SCALAR_CLAMP_MAX));
    return taken;
}

static bool has_beta(const struct call *call)
{
    return call_scalar(call, GEMMD_SCALAR_BETA) != 0 ||
           call_scalar(call, GEMMD_SCALAR_BETA_IMAG) != 0;
}

static gemmd_status check_scalars(const struct call *call, struct reason *why)
{
    gemmd_role scaled = operation_of(&call->problem)->scaled_by_beta;
    double epsilon = call_scalar(call, GEMMD_SCALAR_EPSILON);
    double lowest = call_scalar(call, GEMMD_SCALAR_CLAMP_MIN),
           highest = call_scalar(call, GEMMD_SCALAR_CLAMP_MAX);

    if (!(epsilon >= 0) || isinf(epsilon))
        return REFUSE(why, GEMMD_INVALID, "epsilon is %g but must be finite and not negative",
                      epsilon);
    if (!(lowest <= highest))
        return REFUSE(why, GEMMD_INVALID, "clamp_min is %g but must be at most clamp_max, %g",
                      lowest, highest);
    if (has_beta(call) && !call_has(call, scaled))
        return REFUSE(why, GEMMD_INVALID, "beta is %g but must be 0 when no %s is given",
                      call_scalar(call, GEMMD_SCALAR_BETA), role_name(scaled));
    return GEMMD_OK;
}

static gemmd_status bind_scalars(const struct arguments *arguments, struct call *call,
                                 struct reason *why)
{
    set_default_scalars(call);
    for (gemmd_scalar key = GEMMD_SCALAR_ALPHA; key < GEMMD_SCALAR_ALPHA + SCALAR_COUNT; key++) {
        if (!(arguments->scalars_given & SCALAR_BIT(key)))
            continue;
        if (!(scalars_taken(call) & SCALAR_BIT(key)))
            return not_taken(call, word_name(&scalar_words, key), why);
        call->scalars[SCALAR_INDEX(key)] = arguments->scalars[SCALAR_INDEX(key)];
    }
    return check_scalars(call, why);
}

/* So that an input that was forgotten does not count as 0. */
static gemmd_status check_constants_given(const struct arguments *arguments,
                                          uint64_t expected_roles, const struct call *call,
                                          struct reason *why)
{
    unsigned missing =
        constants_taken(&call->problem, call->roles | expected_roles) & ~arguments->scalars_given;
    const char *name = missing & SCALAR_BIT(GEMMD_SCALAR_CONSTANT_A) ? "a" : "b";

    if (!missing)
        return GEMMD_OK;
    return REFUSE(why, GEMMD_INVALID, "the operand %s is missing, and no constant_%s stands for it",
                  name, name);
}

static gemmd_status check_roles_taken(const struct call *call, struct reason *why)
{
    const struct op_descriptor *op = operation_of(&call->problem);

    FOR_EACH_ROLE_IN(role, call->roles) {
        gemmd_role needed = op->operands[role].needs;

        if (!operand_flags(&call->problem, role))
            return not_taken(call, role_name(role), why);
        if (needed && !call_has(call, needed))
            return REFUSE(why, GEMMD_INVALID, "%s is given, but not the %s that it scales",
                          role_name(role), role_name(needed));
    }
    return op->check_call ? op->check_call(call, why) : GEMMD_OK;
}

/* The operands that a zero scalar switches off. They may be absent, and are never read. The sums of
 * A and of B need those operands whatever alpha is. */
static uint64_t unread_roles(const struct call *call)
{
    const struct op_descriptor *op = operation_of(&call->problem);
    uint64_t roles = has_beta(call) ? 0 : ROLE_BIT(op->scaled_by_beta);

    if (call_has_alpha(call))
        return roles;

    uint64_t summed = (call_has(call, GEMMD_ROLE_SUM_A) ? ROLE_BIT(GEMMD_ROLE_A) : 0) |
                      (call_has(call, GEMMD_ROLE_SUM_B) ? ROLE_BIT(GEMMD_ROLE_B) : 0);
    return roles | (op->scaled_by_alpha & ~summed);
}

uint32_t type_alignment(gemmd_type type)
{
    uint32_t bytes = (uint32_t)ceil_div(type_bits(type), 8);

    return type == GEMMD_C32 || type == GEMMD_C64 ? bytes / 2 : bytes;
}

void planned_shapes_make(const gemmd_problem *planned, struct planned_shapes *shapes)
{
    struct reason unused;
    unsigned count = 0;

    shapes->roles = 0;
    FOR_EACH_ROLE_IN(role, problem_expected_roles(planned)) {
        if (count == MAX_PLANNED_SHAPES ||
            operand_shape(planned, role, &shapes->operands[count], &unused) != GEMMD_OK)
            continue;
        shapes->roles |= ROLE_BIT(role);
        count++;
    }
}

static gemmd_status shape_operand(const struct planned_shapes *shapes, gemmd_role role,
                                  struct call *call, struct reason *why)
{
    if (!shapes || !(shapes->roles & ROLE_BIT(role)))
        return operand_shape(&call->problem, role, &call->operands[role], why);
    call->operands[role] =
        shapes->operands[__builtin_popcountll(shapes->roles & (ROLE_BIT(role) - 1))];
    return GEMMD_OK;
}

static gemmd_status bind_operand(const struct binding *binding, const struct planned_shapes *shapes,
                                 gemmd_role role, struct call *call, struct reason *why)
{
    struct operand *operand = &call->operands[role];

    TRY(shape_operand(shapes, role, call, why));
    if (binding->offset % type_alignment(operand->tensor.type) != 0)
        return REFUSE(why, GEMMD_INVALID,
                      "the offset of %s is %" PRIu64 " but must be a multiple of %u for %s",
                      role_name(role), binding->offset, type_alignment(operand->tensor.type),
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
    if (binding->is_constant)
        call_note_constant(call, role);
    if (!(operand_flags(&call->problem, role) & OUTPUT))
        return GEMMD_OK;
    if (binding->is_read_only)
        return REFUSE(why, GEMMD_INVALID,
                      "%s is an output, but its buffer is published and so read-only",
                      role_name(role));
    call->output_roles |= ROLE_BIT(role);
    return GEMMD_OK;
}

/* An operand with no elements needs no buffer. It still gets an address, which nothing reads, since
 * kernels take 0 for an operand that the problem lacks. */
static gemmd_status bind_absent_operand(gemmd_role role, struct call *call, struct reason *why)
{
    const struct binding nowhere = {PLACEHOLDER_ADDRESS};

    if (bind_operand(&nowhere, NULL, role, call, why) != GEMMD_OK)
        return REFUSE(why, GEMMD_INVALID, "the operand %s is missing, though the %s",
                      role_name(role),
                      operand_flags(&call->problem, role) & OPTIONAL ? "problem describes it"
                                                                     : "operation needs it");
    call->roles |= ROLE_BIT(role);
    return GEMMD_OK;
}

gemmd_status call_bind_with_shapes(const gemmd_problem *planned, uint64_t expected_roles,
                                   const struct planned_shapes *shapes,
                                   const struct arguments *arguments, struct call *call,
                                   struct reason *why)
{
    *call = (struct call){.roles = arguments->roles_given};
    call->problem = *planned; /* in the line above, the compiler would copy it twice */
    TRY(bind_sizes(arguments, call, why));
    TRY(bind_scalars(arguments, call, why));
    TRY(check_constants_given(arguments, expected_roles, call, why));
    TRY(check_roles_taken(call, why));

    const struct planned_shapes *known = arguments->sizes_given ? NULL : shapes;
    uint64_t unread = unread_roles(call);
    call->roles &= ~unread;
    FOR_EACH_ROLE_IN(role, (call->roles | expected_roles) & ~unread) {
        TRY(call_has(call, role) ? bind_operand(&arguments->bindings[role], known, role, call, why)
                                 : bind_absent_operand(role, call, why));
    }
    return GEMMD_OK;
}

gemmd_status call_bind(const gemmd_problem *planned, uint64_t expected_roles,
                       const struct arguments *arguments, struct call *call, struct reason *why)
{
    return call_bind_with_shapes(planned, expected_roles, NULL, arguments, call, why);
}

void call_for_ranking(const gemmd_problem *planned, struct call *call)
{
    struct reason unused;

    *call = (struct call){.problem = *planned, .roles = problem_expected_roles(planned)};
    set_default_scalars(call);
    FOR_EACH_ROLE_IN(role, call->roles) {
        operand_shape(planned, role, &call->operands[role], &unused);
        call->operands[role].tensor.address = PLACEHOLDER_ADDRESS;
    }
}

/* Rows with no elements have no statistics either. */
bool call_is_empty(const struct call *call)
{
    FOR_EACH_ROLE_IN(role, call->output_roles &
                               ~(ROLE_BIT(GEMMD_ROLE_MEAN) | ROLE_BIT(GEMMD_ROLE_INVVAR))) {
        if (call->operands[role].extent_bytes)
            return false;
    }
    return true;
}

double call_own_flops(const struct call *call)
{
    const struct op_descriptor *op = operation_of(&call->problem);

    return op->flops ? op->flops(call) : 0;
}

double call_flops(const struct call *call)
{
    double flops = 0;

    for (; call; call = call->next)
        flops += call_own_flops(call);
    return flops;
}

double operand_bytes(const struct operand *operand)
{
    return fmin((double)operand->extent_bytes,
                operand_element_count(operand) * type_bits(operand->tensor.type) / 8);
}

uint64_t call_host_roles(const struct call *call)
{
    uint64_t roles = 0;

    FOR_EACH_ROLE_IN(role, call->roles)
        roles |= call->operands[role].in_host_buffer ? ROLE_BIT(role) : 0;
    return roles;
}

double call_bytes(const struct call *call)
{
    double bytes = 0;

    for (; call; call = call->next) {
        FOR_EACH_ROLE_IN(role, call->roles)
            bytes += operand_bytes(&call->operands[role]);
    }
    return bytes;
}
