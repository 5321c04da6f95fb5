/* What a library needs of libgemmd to join a program's own GPU runtime to the daemon. Programs use
 * gemmd/interop.h, which is built on these. */
#ifndef GEMMD_FOREIGN_H
#define GEMMD_FOREIGN_H

#include <gemmd/gemmd.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sets the sentence that gemmd_last_error() gives this thread. */
GEMMD_API void gemmd_set_last_error(const char *text);

/* A buffer of `bytes` bytes that start `offset` into the allocation which the IPC handle names. */
GEMMD_API gemmd_status gemmd_buffer_import(gemmd_conn conn, const void *ipc_handle,
                                           size_t ipc_handle_bytes, uint64_t offset, uint64_t bytes,
                                           gemmd_buffer *buffer);

typedef struct gemmd_buffer_memory {
    uint32_t struct_size;
    int32_t fd; /* of the allocation; it belongs to the buffer, so do not close it */
    uint64_t allocation_bytes;
    uint64_t offset; /* of the buffer in it */
    gemmd_conn conn;
} gemmd_buffer_memory;

/* For a device buffer that is not published. Set memory->struct_size first. */
GEMMD_API gemmd_status gemmd_buffer_get_memory(gemmd_buffer buffer, gemmd_buffer_memory *memory);

/* Is shown a request's problem and arguments, or those of one product of a group. Any status but
 * GEMMD_OK ends the visit, which returns it. */
typedef gemmd_status (*gemmd_visitor)(const gemmd_problem *problem, const gemmd_arg *args,
                                      size_t arg_count, void *context);

/* These show each operation in turn, and ask nothing of the daemon. */
GEMMD_API gemmd_status gemmd_request_visit(const gemmd_request *request, gemmd_visitor visitor,
                                           void *context);
GEMMD_API gemmd_status gemmd_sequence_visit(gemmd_sequence sequence, gemmd_visitor visitor,
                                            void *context);

/* Asks the daemon whether its choice for the plan won a tuning run of this very problem, here or in
 * a table. *is_tuned becomes 1 or 0. */
GEMMD_API gemmd_status gemmd_plan_is_tuned(gemmd_plan plan, int *is_tuned);

/* Two words of a queue's shared memory, for a GPU stream to write and to wait on. */
typedef struct gemmd_gate {
    void *page; /* holds them both, for pinning */
    size_t page_bytes;
    uint64_t *opened;       /* the caller raises it */
    const uint64_t *passed; /* the last ticket that has finished */
} gemmd_gate;

/* Above any ticket, also to a comparison that takes the difference. */
#define GEMMD_ALL_PASSED (UINT64_C(1) << 62)

/* A thread watches the worker, so that interrupted requests pass too, and sets *passed to
 * GEMMD_ALL_PASSED if the connection ends. The memory stays until gemmd_gate_close(), even after a
 * disconnect. */
GEMMD_API gemmd_status gemmd_gate_open(gemmd_queue queue, gemmd_gate **gate);
GEMMD_API void gemmd_gate_close(gemmd_gate *gate);

/* Queues a request that does nothing but wait until the queue's *opened is at least `value`. */
GEMMD_API gemmd_status gemmd_submit_gate(gemmd_queue queue, uint64_t value, gemmd_ticket *ticket);

#ifdef __cplusplus
}
#endif

#endif
