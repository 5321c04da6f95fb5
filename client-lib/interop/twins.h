/* Copies of the memory that cannot be imported, in a device buffer that both sides can reach. The
 * program's stream makes them before each request, and takes the outputs back after it. */
#ifndef INTEROP_TWINS_H
#define INTEROP_TWINS_H

#include "client-lib/interop/runtime.h"

/* Operands that overlap share one, so that they overlap in the copy just the same. */
struct twin {
    uint64_t start, end, offset;
    bool may_change;
};

struct twins {
    const struct runtime *runtime;
    gemmd_conn conn;
    void *stream;

    gemmd_buffer buffer;
    void *mapped;
    uint64_t bytes;

    size_t count;
    struct twin list[GEMMD_MAX_ARGS];
};

/* Makes every pointer's argument that is left an operand's. A binding's role is not known. */
gemmd_status twins_arrange(struct twins *twins, gemmd_arg *args, size_t arg_count,
                           bool are_bindings);

gemmd_status twins_copy_in(const struct twins *twins);
gemmd_status twins_copy_out(const struct twins *twins);

/* The stream must be idle. */
void twins_clear(struct twins *twins);

#endif
