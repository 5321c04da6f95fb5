#include "daemon/tuning/choice_cache.h"

#include <string.h>

struct call_class call_class_of(const struct call *call)
{
    struct call_class class = {.roles = call->roles, .has_alpha = call_has_alpha(call)};

    FOR_EACH_ROLE_IN(role, call->roles) {
        if (call->operands[role].tensor.address % KEY_ALIGNMENT == 0)
            class.aligned_roles |= ROLE_BIT(role);
        if (operand_is_naturally_aligned(&call->operands[role]))
            class.naturally_aligned_roles |= ROLE_BIT(role);
        if (call->operands[role].in_host_buffer)
            class.host_roles |= ROLE_BIT(role);
    }
    for (gemmd_size i = 0; i < SIZE_COUNT; i++)
        class.sizes[i] = *problem_size(&call->problem, GEMMD_SIZE_M + i);
    return class;
}

struct choice choose(struct choice_cache *cache, const struct catalogue *catalogue,
                     const struct call *call)
{
    struct call_class class = call_class_of(call);
    struct choice ranking[MAX_SOLUTIONS];

    for (unsigned i = 0; i < CACHED_CHOICES; i++)
        if (memcmp(&cache->classes[i], &class, sizeof class) == 0 &&
            !catalogue_is_off(catalogue, cache->choices[i].index))
            return cache->choices[i];

    unsigned index = cache->next_to_replace++ % CACHED_CHOICES;
    if (catalogue_rank(catalogue, call, ranking) == 0)
        ranking[0] = (struct choice){NO_SOLUTION};
    cache->classes[index] = class;
    cache->choices[index] = ranking[0];
    return ranking[0];
}
