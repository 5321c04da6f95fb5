#include "proto/problem.h"

#include <string.h>

_Static_assert(sizeof(gemmd_layout) == 48, "layouts are embedded in problems, so cannot grow");
_Static_assert(ROLE_LIMIT <= 64, "sets of roles are 64-bit masks");

gemmd_layout *problem_layout(const gemmd_problem *problem, gemmd_role role)
{
#define AS_OFFSET(constant, number, member) [number] = offsetof(gemmd_problem, member),
    static const size_t offsets[ROLE_LIMIT] = {GEMMD_ROLE_LIST(AS_OFFSET)};
#undef AS_OFFSET

    return (gemmd_layout *)((const char *)problem + offsets[role]);
}

uint64_t *problem_size(const gemmd_problem *problem, gemmd_size key)
{
#define AS_OFFSET(constant, number, member) [SIZE_INDEX(number)] = offsetof(gemmd_problem, member),
    static const size_t offsets[SIZE_COUNT] = {GEMMD_SIZE_LIST(AS_OFFSET)};
#undef AS_OFFSET

    return (uint64_t *)((const char *)problem + offsets[SIZE_INDEX(key)]);
}

bool layout_is_default(const gemmd_layout *layout)
{
    static const gemmd_layout zeros;

    return memcmp(layout, &zeros, sizeof zeros) == 0;
}
