/* A request's arguments, and the checked call that they and a problem become. Clients share the
 * device's address space, so these checks are the only wall between them: solutions take nothing
 * but a struct call, and touch nothing outside its operands' extents. */
#ifndef KERNELS_OPS_CALL_H
#define KERNELS_OPS_CALL_H

#include "kernels/ops/shape.h"

struct binding {
    uint64_t buffer_address; /* on the device; tells buffers apart */
    uint64_t buffer_bytes;
    uint64_t offset;
    bool in_host_buffer;
};

/* Unchecked, except that the keys exist. */
struct arguments {
    uint64_t roles_given;
    unsigned scalars_given, sizes_given;
    struct binding bindings[ROLE_LIMIT];
    double scalars[SCALAR_COUNT];
    uint64_t sizes[SIZE_COUNT];
};

struct call {
    gemmd_problem problem; /* with this request's sizes */
    uint64_t roles;        /* the operands to read or write; the others are all zeros */
    struct operand operands[ROLE_LIMIT];
    double scalars[SCALAR_COUNT];
};

/* `planned` must have passed problem_check(), and `expected_roles` be its own. */
gemmd_status call_bind(const gemmd_problem *planned, uint64_t expected_roles,
                       const struct arguments *arguments, struct call *call, struct reason *why);

/* A call of the whole problem on aligned operands in device buffers, to rank solutions by. */
void call_imagine(const gemmd_problem *planned, struct call *call);

/* Whether there is nothing to write. No solution is asked to run such a call. */
bool call_is_empty(const struct call *call);

double call_flops(const struct call *call);

/* Those that must move to or from memory at the least. */
double call_bytes(const struct call *call);

static inline double call_scalar(const struct call *call, gemmd_scalar key)
{
    return call->scalars[SCALAR_INDEX(key)];
}

#endif
