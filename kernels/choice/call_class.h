/* What tells one call of a problem from another when a solution is chosen. Choices are kept for
 * each class, so whether a solution takes a call may depend on nothing else of it. */
#ifndef KERNELS_CHOICE_CALL_CLASS_H
#define KERNELS_CHOICE_CALL_CLASS_H

#include "kernels/ops/problem_key.h"

struct call_class {
    uint64_t roles;
    uint64_t aligned_roles, naturally_aligned_roles; /* to 16 bytes, and to one element */
    uint64_t host_roles, constant_roles;
    uint32_t has_alpha, has_usual_scale; /* the second is only for attention */
    uint64_t sizes[SIZE_COUNT];
};

struct call_class call_class_of(const struct call *call);

#endif
