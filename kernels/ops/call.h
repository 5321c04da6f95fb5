/* A request's arguments, and the checked call that they and a problem become. Clients share the
 * device's address space, so these checks are the only wall between them: solutions take nothing
 * but a struct call, and touch nothing outside its operands' extents. */
#ifndef KERNELS_OPS_CALL_H
#define KERNELS_OPS_CALL_H

#include "kernels/ops/batch_offsets.h"
#include "kernels/ops/problem_check.h"

struct binding {
    uint64_t buffer_address; /* on the device */
    uint64_t buffer_bytes;
    uint64_t offset;
    bool in_host_buffer, is_read_only;
    /* The buffer was complete before the request was made, and nothing writes it while the request
     * holds it. That is more than read-only: a program's earlier kernel may write its `const`s. */
    bool is_constant;
};

/* Unchecked, except that the keys exist. Only what is marked as given need be set. */
struct arguments {
    uint64_t roles_given;
    unsigned scalars_given, sizes_given;
    struct binding bindings[ROLE_LIMIT];
    double scalars[SCALAR_COUNT];
    uint64_t sizes[SIZE_COUNT];
};

/* Enough for weights, their scales and offsets, and a bias. */
#define MAX_CONSTANT_RANGES 4

struct address_range {
    uint64_t start, bytes;
};

struct call {
    gemmd_problem problem; /* with this request's sizes */
    uint64_t roles;        /* the operands to read or write; the others are all zeros */
    uint64_t output_roles;
    struct operand operands[ROLE_LIMIT];
    double scalars[SCALAR_COUNT];
    const struct batch_offsets
        *batch_offsets;      /* usually NULL; only for solutions that say that they take it */
    const struct call *next; /* in a group */
    unsigned member;         /* its number there */

    /* Memory that nothing writes. These are addresses and not roles, so that they stay true in a
     * copy of the call whose operands have been moved, as to the workspace. */
    struct address_range constant_ranges[MAX_CONSTANT_RANGES];

    /* For a slice of a longer call. */
    bool continues_amax;    /* the output holds the amax of the slices before, which counts too */
    uint64_t rows_below;    /* the rows that follow in each matrix, for a causal mask */
    uint64_t gate_distance; /* from a gate's first half to its second; 0: they adjoin */
};

/* Goes through the set bits of a mask of roles. */
#define FOR_EACH_ROLE_IN(role, mask)                                             \
    for (uint64_t left_##role = (mask), role;                                    \
         left_##role && ((role) = (uint64_t)__builtin_ctzll(left_##role), true); \
         left_##role &= left_##role - 1)

/* `planned` must have passed problem_check() and lie outside `call`, and `expected_roles` be its
 * own. */
gemmd_status call_bind(const gemmd_problem *planned, uint64_t expected_roles,
                       const struct arguments *arguments, struct call *call, struct reason *why);

/* Enough for a product with C, a bias and a scale. */
#define MAX_PLANNED_SHAPES 6

/* Some operands as a planned problem has them, with no address. Working those out is most of the
 * cost of binding a call. All zeros holds none. */
struct planned_shapes {
    uint64_t roles;
    struct operand operands[MAX_PLANNED_SHAPES]; /* in the order of their roles */
};

void planned_shapes_make(const gemmd_problem *planned, struct planned_shapes *shapes);

/* Gives the same as call_bind(), but sooner. The shapes must be those of `planned`. */
gemmd_status call_bind_with_shapes(const gemmd_problem *planned, uint64_t expected_roles,
                                   const struct planned_shapes *shapes,
                                   const struct arguments *arguments, struct call *call,
                                   struct reason *why);

/* Checks the calls of one request against each other, and each against itself: every output lies
 * apart from all else, and a group can be one launch. */
gemmd_status calls_check_overlaps(const struct call *calls, size_t count, struct reason *why);

/* A complex number is aligned as its parts are, and a packed one to a byte. */
uint32_t type_alignment(gemmd_type type);

#define PLACEHOLDER_ADDRESS 4096

/* A call of the whole problem on aligned operands in device buffers, to rank solutions by. */
void call_for_ranking(const gemmd_problem *planned, struct call *call);

/* Whether there is nothing to write. No solution is asked to run such a call. */
bool call_is_empty(const struct call *call);

double call_own_flops(const struct call *call);

/* The bytes of an operand that must move at the least. */
double operand_bytes(const struct operand *operand);

/* The operands that lie in host buffers. */
uint64_t call_host_roles(const struct call *call);

/* These count the rest of the group too. The bytes are those that must move at the least. */
double call_flops(const struct call *call);
double call_bytes(const struct call *call);

static inline double call_scalar(const struct call *call, gemmd_scalar key)
{
    return call->scalars[SCALAR_INDEX(key)];
}

static inline bool call_has(const struct call *call, gemmd_role role)
{
    return call->roles & ROLE_BIT(role);
}

/* Says that nothing writes the memory in which this operand now lies. */
static inline void call_note_constant(struct call *call, gemmd_role role)
{
    const struct operand *operand = &call->operands[role];
    struct address_range *range = call->constant_ranges;

    while (range->bytes && range + 1 < call->constant_ranges + MAX_CONSTANT_RANGES)
        range++;
    if (!range->bytes)
        *range = (struct address_range){operand->tensor.address, operand->extent_bytes};
}

/* Whether a kernel may read these bytes while the kernels before it are still running. The answer
 * may steer when it loads them, but not a solution's bits, its support or its estimate. */
static inline bool call_range_is_constant(const struct call *call, uint64_t start, uint64_t bytes)
{
    for (unsigned i = 0; i < MAX_CONSTANT_RANGES && !call->batch_offsets; i++) {
        const struct address_range *range = &call->constant_ranges[i];

        if (start - range->start < range->bytes && bytes <= range->start + range->bytes - start)
            return true;
    }
    return false;
}

static inline bool call_is_constant(const struct call *call, gemmd_role role)
{
    const struct operand *operand = &call->operands[role];

    return call_range_is_constant(call, operand->tensor.address, operand->extent_bytes);
}

/* Whether A and B are multiplied at all. */
static inline bool call_has_alpha(const struct call *call)
{
    return call_scalar(call, GEMMD_SCALAR_ALPHA) != 0 ||
           call_scalar(call, GEMMD_SCALAR_ALPHA_IMAG) != 0;
}

#endif
