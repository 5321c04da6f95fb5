/* The cost model's recent choices for one problem. Sizes, alignment and kinds of buffer are known
 * only at submit, so a problem needs a solution for each such class of call. */
#ifndef DAEMON_CHOICE_CACHE_H
#define DAEMON_CHOICE_CACHE_H

#include "daemon/tuning/catalogue.h"

#define CACHED_CHOICES 4

struct call_class {
    uint64_t roles;
    uint64_t aligned_roles, naturally_aligned_roles; /* to 16 bytes, and to one element */
    uint64_t host_roles, has_alpha;
    uint64_t sizes[SIZE_COUNT];
};

/* All zeros is empty. */
struct choice_cache {
    struct call_class classes[CACHED_CHOICES];
    struct choice choices[CACHED_CHOICES];
    unsigned next_to_replace;
};

struct call_class call_class_of(const struct call *call);

/* The index of a choice that there is not, which happens only where split-K or stream-K is forced.
 */
#define NO_SOLUTION MAX_SOLUTIONS

struct choice choose(struct choice_cache *cache, const struct catalogue *catalogue,
                     const struct call *call);

#endif
