/* A sample's operands in a connection's buffers, with the arguments that run it. */
#ifndef GEMMCTL_PLACEMENT_H
#define GEMMCTL_PLACEMENT_H

#include <gemmd/gemmd.h>

#include "kernels/reference/sample.h"

#define PLACEMENT_ARGS (ROLE_LIMIT + SCALAR_COUNT + SIZE_COUNT)

struct placement {
    gemmd_buffer buffers[ROLE_LIMIT];
    gemmd_arg args[PLACEMENT_ARGS];
    size_t arg_count;
};

/* Whether this succeeds or not, placement_destroy() or a disconnect must follow. */
gemmd_status placement_create(gemmd_conn conn, const struct sample *sample, gemmd_buffer_kind kind,
                              struct placement *placement);
void placement_destroy(struct placement *placement);

/* Writes the arguments of a group, at most PLACEMENT_ARGS for each member, and counts them. */
size_t placements_join(const struct placement *members, const gemmd_plan *plans, size_t count,
                       gemmd_arg *args);

/* Puts the outputs back as they were before any run. */
gemmd_status placement_reset(const struct placement *placement, const struct sample *sample);

/* Reads the outputs into the sample, for judging. */
gemmd_status placement_fetch(const struct placement *placement, struct sample *sample);

#endif
