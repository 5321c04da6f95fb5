/* A bounce buffer holds copies of the memory that cannot be imported, where both sides can reach
 * them. The program's stream makes them before each request, and takes the outputs back after it.
 * It is a device buffer, or a host buffer if the device is not the program's. */
#ifndef INTEROP_BOUNCE_H
#define INTEROP_BOUNCE_H

#include "client-lib/interop/outputs.h"

/* A range of the program's memory, and where its copy lies. Operands that overlap share one, so
 * that they overlap in the copy just the same. */
struct span {
    uint64_t start, end, offset;
};

struct bounce_buffer {
    const struct runtime *runtime; /* NULL: the program has only host memory */
    gemmd_conn conn;
    void *stream;
    bool is_on_host;

    gemmd_buffer buffer;
    void *mapped;
    uint64_t bytes;

    size_t count;
    struct span list[GEMMD_MAX_ARGS];
};

/* Gives each pointer among the arguments a place in the buffer, and makes it an operand there. */
gemmd_status bounce_redirect_args(struct bounce_buffer *bounce, gemmd_arg *args, size_t arg_count);

/* In the stream's order, or at once if there is no runtime. */
gemmd_status bounce_copy(const struct bounce_buffer *bounce, uint64_t to, uint64_t from,
                         uint64_t bytes);

gemmd_status bounce_copy_in(const struct bounce_buffer *bounce);
gemmd_status bounce_copy_out(const struct bounce_buffer *bounce, const struct outputs *outputs);

/* The stream must be idle. */
void bounce_clear(struct bounce_buffer *bounce);

#endif
