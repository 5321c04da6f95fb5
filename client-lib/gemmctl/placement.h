/* A sample's operands in a connection's buffers, with the arguments that run it. */
#ifndef GEMMCTL_PLACEMENT_H
#define GEMMCTL_PLACEMENT_H

#include <gemmd/gemmd.h>

#include "kernels/reference/sample.h"

struct placement {
    gemmd_buffer buffers[ROLE_LIMIT];
    gemmd_arg args[ROLE_LIMIT + SCALAR_COUNT + SIZE_COUNT];
    size_t arg_count;
};

/* Whether this succeeds or not, placement_destroy() or a disconnect must follow. */
gemmd_status placement_create(gemmd_conn conn, const struct sample *sample, gemmd_buffer_kind kind,
                              struct placement *placement);
void placement_destroy(struct placement *placement);

/* Puts the outputs back as they were before any run. */
gemmd_status placement_reset(const struct placement *placement, const struct sample *sample);

/* Reads the outputs into the sample, for judging. */
gemmd_status placement_fetch(const struct placement *placement, struct sample *sample);

#endif
