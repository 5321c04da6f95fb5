/* Copies of the memory that cannot be imported, in a device buffer that both sides can reach. The
 * program's stream makes them before each request, and takes the outputs back after it. For a
 * device that is not the program's, they are in a host buffer. */
#ifndef INTEROP_TWINS_H
#define INTEROP_TWINS_H

#include "client-lib/interop/outputs.h"

/* Operands that overlap share one, so that they overlap in the copy just the same. */
struct twin {
    uint64_t start, end, offset;
};

struct twins {
    const struct runtime *runtime; /* NULL: the program has only host memory */
    gemmd_conn conn;
    void *stream;
    bool are_on_host;

    gemmd_buffer buffer;
    void *mapped;
    uint64_t bytes;

    size_t count;
    struct twin list[GEMMD_MAX_ARGS];
};

/* Makes every pointer's argument that is left an operand's. */
gemmd_status twins_arrange(struct twins *twins, gemmd_arg *args, size_t arg_count);

/* In the stream's order, or at once if there is no runtime. */
gemmd_status twins_copy(const struct twins *twins, uint64_t to, uint64_t from, uint64_t bytes);

gemmd_status twins_copy_in(const struct twins *twins);
gemmd_status twins_copy_out(const struct twins *twins, const struct outputs *outputs);

/* The stream must be idle. */
void twins_clear(struct twins *twins);

#endif
