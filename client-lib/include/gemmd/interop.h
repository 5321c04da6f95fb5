/* libgemmd-interop: for programs that run GPU kernels of their own, with HIP or CUDA.
 *
 * It uses the runtime that the program has loaded, and the calling thread's current device, which
 * must be the connection's. Errors are as in gemmd.h. docs/interop.md is the guide. */
#ifndef GEMMD_INTEROP_H
#define GEMMD_INTEROP_H

#include <gemmd/gemmd.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GEMMD_PCI_ADDRESS_BYTES 32

/* The PCI address of this thread's current device, to connect to. It is empty if the program has
 * loaded no runtime, or has no current device. */
GEMMD_API gemmd_status gemmd_current_gpu(char address[GEMMD_PCI_ADDRESS_BYTES]);

/* ---- Memory ---- */

/* Makes a buffer of memory from hipMalloc() or cudaMalloc(); `pointer` may be anywhere in it.
 * Wait for the buffer's requests and destroy it before freeing the memory. Other memory is
 * GEMMD_UNSUPPORTED here, as is all if the daemon's imports are off. GEMMD_DENIED means that the
 * daemon's `imports` setting leaves this user out. */
GEMMD_API gemmd_status gemmd_import(gemmd_conn conn, const void *pointer, uint64_t bytes,
                                    gemmd_buffer *buffer);

/* Gives a device buffer an address for the program's kernels, until gemmd_unmap(). */
GEMMD_API gemmd_status gemmd_map(gemmd_buffer buffer, void **pointer);

/* The program's kernels must be done with it. */
GEMMD_API gemmd_status gemmd_unmap(void *pointer);

/* ---- Streams ---- */

/* Puts requests in order with the work in one of the program's streams. Calls on it take turns, and
 * none may follow or overlap gemmd_stream_destroy(). */
typedef struct gemmd_stream gemmd_stream;

/* `native` is a hipStream_t or cudaStream_t, which must outlive the requests. */
GEMMD_API gemmd_status gemmd_stream_create(gemmd_conn conn, void *native, gemmd_stream **stream);

/* The same, but it copies all memory and imports none, so it needs no gemmd_stream_forget(). */
GEMMD_API gemmd_status gemmd_stream_create_copying(gemmd_conn conn, void *native,
                                                   gemmd_stream **stream);

/* For a connection to any device, from a program with any runtime or none. A request waits for the
 * native stream, has its pointers' memory copied through a host buffer, and has finished when its
 * call returns. If this thread has no current device, `native` is ignored. */
GEMMD_API gemmd_status gemmd_stream_create_blocking(gemmd_conn conn, void *native,
                                                    gemmd_stream **stream);

/* Waits for the native stream, and returns what gemmd_stream_check() would. NULL is ignored. */
GEMMD_API gemmd_status gemmd_stream_destroy(gemmd_stream *stream);

/* Likewise, but it waits for the whole device, so the native stream may have been destroyed. */
GEMMD_API gemmd_status gemmd_stream_retire(gemmd_stream *stream);

#define GEMMD_ARG_POINTER 256u

/* For the two calls below: an operand, or the binding of one, that spans at most `bytes` bytes of
 * any memory that the program's stream can copy. It is imported on first use, or where that cannot
 * be done, copied for each request. With no bytes, the pointer may be NULL. */
static inline gemmd_arg gemmd_pointer_arg(uint32_t role_or_variable, const void *pointer,
                                          uint64_t bytes)
{
    gemmd_arg arg = {GEMMD_ARG_POINTER, role_or_variable, {0}, bytes};

    memcpy(&arg.buffer.id, &pointer, sizeof pointer);
    return arg;
}

/* The request runs after what is in the native stream, and before what is put there next. The host
 * waits for neither. If gemmd_stream_check() has a failure to report, these return that instead,
 * and queue nothing. */
GEMMD_API gemmd_status gemmd_stream_submit(gemmd_stream *stream, gemmd_plan plan,
                                           const gemmd_arg *args, size_t arg_count);
GEMMD_API gemmd_status gemmd_stream_replay(gemmd_stream *stream, gemmd_sequence sequence,
                                           const gemmd_arg *bindings, size_t binding_count);

/* Reports, once, that a finished request failed, in which case those queued behind it were
 * cancelled. After synchronising the native stream, GEMMD_OK means that all have succeeded. */
GEMMD_API gemmd_status gemmd_stream_check(gemmd_stream *stream);

/* Waits for the native stream, and then checks. */
GEMMD_API gemmd_status gemmd_stream_wait(gemmd_stream *stream);

/* Copies the program's memory to the host, after what is in the native stream, and waits. */
GEMMD_API gemmd_status gemmd_stream_read(gemmd_stream *stream, void *data, const void *pointer,
                                         uint64_t bytes);

/* Call this before freeing an allocation that the stream has used. If the stream has imported the
 * one that holds `pointer`, it waits for its requests, and then until the daemon has closed it. */
GEMMD_API gemmd_status gemmd_stream_forget(gemmd_stream *stream, const void *pointer);

#ifdef __cplusplus
}
#endif

#endif
