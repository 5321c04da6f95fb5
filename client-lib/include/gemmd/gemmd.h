/* libgemmd: matrix products and row operations, run by the gemmd daemon.
 *
 * Connect, put data in buffers, describe a gemmd_problem, and either call gemmd_run() or make a
 * plan and submit it to a queue. docs/library.md is the guide.
 *
 * Errors   Every call that can fail returns a gemmd_status and leaves a sentence for
 *          gemmd_last_error(). The library never exits, prints or raises a signal.
 * Threads  Any call may be made from any thread, on the same handles too.
 * Handles  They are small values to copy freely. One that was destroyed, or that belongs to
 *          another connection, gives GEMMD_BAD_HANDLE.
 * Restarts Handles and the contents of buffers outlive the daemon's crash or restart. A request
 *          that was running reports GEMMD_INTERRUPTED, or GEMMD_DEVICE_ERROR if its worker has not
 *          exited and may still write. What cannot be restored gives GEMMD_LOST.
 *          What there is no room for yet gives GEMMD_NO_MEMORY or GEMMD_LIMIT, and is kept.
 * fork()   A child may connect anew. Inherited handles give it GEMMD_FORKED.
 * Structs  Zero them, then set struct_size to their sizeof. That lets them grow.
 */
#ifndef GEMMD_GEMMD_H
#define GEMMD_GEMMD_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <gemmd/sharing.h>
#include <gemmd/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GEMMD_API __attribute__((visibility("default")))

typedef struct gemmd_conn {
    uint64_t id;
} gemmd_conn;

typedef struct gemmd_buffer {
    uint64_t id;
} gemmd_buffer;

typedef struct gemmd_plan {
    uint64_t id;
} gemmd_plan;

typedef struct gemmd_queue {
    uint64_t id;
} gemmd_queue;

typedef struct gemmd_sequence {
    uint64_t id;
} gemmd_sequence;

/* Numbers a queue's requests, from 1. */
typedef uint64_t gemmd_ticket;

/* ---- Errors and versions ---- */

/* Why this thread's last failing call failed. It holds until that thread's next call. */
GEMMD_API const char *gemmd_last_error(void);

/* A word or two, such as "out of bounds". */
GEMMD_API const char *gemmd_status_name(gemmd_status status);

/* The library's release, such as "0.1.0". */
GEMMD_API const char *gemmd_version(void);

/* ---- Connections ---- */

typedef struct gemmd_connect_options {
    uint32_t struct_size;
    uint32_t timeout_ms; /* for the daemon to answer; 0: 30 seconds */
    /* NULL: $GEMMD_SOCKET, else $XDG_RUNTIME_DIR/gemmd.sock, then /run/gemmd/gemmd.sock */
    const char *socket;
    /* "cpu", "gpu" for the least loaded, "gpu:N", or a GPU's UUID or PCI address. NULL:
     * $GEMMD_DEVICE, else "gpu" if the machine has one. The *_VISIBLE_DEVICES variables apply. */
    const char *device;
    /* For the operator's reports. NULL: $GEMMD_CLIENT_NAME, else the program's */
    const char *name;
    /* The daemon logs NaN and Inf in every Nth request's outputs. 0: $GEMMD_CHECK_NUMERICS */
    uint64_t check_numerics;
    /* How long to try to reach the device again after its worker or the daemon has ended, or
     * GEMMD_NO_RECOVERY. 0: $GEMMD_RECOVERY_MS, else 10 seconds */
    int64_t recovery_ms;
} gemmd_connect_options;

#define GEMMD_NO_RECOVERY (-1)

/* Connects to one device. `options` may be NULL. */
GEMMD_API gemmd_status gemmd_connect(const gemmd_connect_options *options, gemmd_conn *conn);

/* Destroys all that the connection made, and abandons its unfinished requests. Calls that other
 * threads are making on it return GEMMD_INTERRUPTED. */
GEMMD_API gemmd_status gemmd_disconnect(gemmd_conn conn);

typedef struct gemmd_device_info {
    uint32_t struct_size;
    uint32_t compute_units;
    uint64_t memory_bytes;
    char name[16];         /* "cpu", "gpu:0" */
    char runtime[16];      /* "cpu", "cuda", "hip" */
    char architecture[32]; /* "x86_64", "sm_90", "gfx942" */
    char model[128];
    char uuid[40]; /* empty for the CPU */
} gemmd_device_info;

/* Describes the connection's device. Set info->struct_size first. */
GEMMD_API gemmd_status gemmd_get_device(gemmd_conn conn, gemmd_device_info *info);

/* ---- Buffers ---- */

/* Makes a buffer of zeros, aligned to at least 256 bytes. Either kind serves as an operand, but a
 * GPU reaches a host buffer across its bus, so keep data that it reads often in a device buffer. */
GEMMD_API gemmd_status gemmd_buffer_create(gemmd_conn conn, gemmd_buffer_kind kind, uint64_t bytes,
                                           gemmd_buffer *buffer);

/* Requests submitted earlier still run. A host buffer's data pointer ends at once. */
GEMMD_API gemmd_status gemmd_buffer_destroy(gemmd_buffer buffer);

/* Where a host buffer lies in this process. */
GEMMD_API gemmd_status gemmd_buffer_data(gemmd_buffer buffer, void **data);

/* Copy to or from either kind of buffer, and return when that is done. They wait for no queue:
 * first wait for the requests that use the same bytes. */
GEMMD_API gemmd_status gemmd_buffer_write(gemmd_buffer buffer, uint64_t offset, const void *data,
                                          uint64_t bytes);
GEMMD_API gemmd_status gemmd_buffer_read(gemmd_buffer buffer, uint64_t offset, void *data,
                                         uint64_t bytes);

typedef struct gemmd_buffer_info {
    uint32_t struct_size;
    gemmd_buffer_kind kind;
    uint64_t bytes;
    uint64_t published_id; /* equal in all who have the same one open; 0: it is not published */
    char description[GEMMD_MAX_NAME_BYTES + 1];
} gemmd_buffer_info;

/* Set info->struct_size first. */
GEMMD_API gemmd_status gemmd_buffer_get_info(gemmd_buffer buffer, gemmd_buffer_info *info);

/* ---- Published buffers ---- */

/* A published buffer is a read-only device buffer that many processes open by name. Each user has
 * names of their own. gemmd_buffer_destroy() closes a handle to one, and unless it was published
 * with GEMMD_PUBLISH_KEEP it ends with the last handle. docs/sharing.md is the guide. */

typedef struct gemmd_publish_options {
    uint32_t struct_size;
    uint32_t flags;          /* GEMMD_PUBLISH_KEEP, GEMMD_PUBLISH_REPLACE */
    const char *description; /* for readers and reports, such as its type and shape; may be NULL */
    gemmd_audience audience;
    uint32_t timeout_ms; /* for gemmd_buffer_open_or_load(), as in gemmd_open_options */
} gemmd_publish_options;

typedef struct gemmd_open_options {
    uint32_t struct_size;
    /* For another's loading, or a copy from another device. 0: 10 minutes */
    uint32_t timeout_ms;
    uint32_t has_owner; /* 0: the name is this user's */
    uint32_t owner;     /* a user ID */
} gemmd_open_options;

/* Fills `buffer`, a device buffer of zeros that the library destroys afterwards. It may call the
 * library. Any status but GEMMD_OK gives up, and the next client in line loads instead. */
typedef gemmd_status (*gemmd_loader)(gemmd_buffer buffer, void *context);

/* Opens this user's buffer of that name, which must have `bytes` bytes. If there is none, calls
 * `load` and publishes the result. Of clients that ask together one loads and the rest wait, and
 * one of them takes over if it fails or dies. GEMMD_PENDING means that the timeout passed.
 * `options` may be NULL. */
GEMMD_API gemmd_status gemmd_buffer_open_or_load(gemmd_conn conn, const char *name, uint64_t bytes,
                                                 gemmd_loader load, void *context,
                                                 const gemmd_publish_options *options,
                                                 gemmd_buffer *buffer);

/* Publishes a copy of a buffer of either kind, and opens it. `source` stays the caller's own, to
 * change or destroy. This waits for no queue: first wait for the requests that write the source.
 * GEMMD_PENDING means that another client is loading that name, and GEMMD_INTERRUPTED that the copy
 * may or may not have been published. `options` may be NULL. */
GEMMD_API gemmd_status gemmd_buffer_publish(gemmd_buffer source, const char *name,
                                            const gemmd_publish_options *options,
                                            gemmd_buffer *published);

/* Waits while it is being loaded, or copied to this device, and returns GEMMD_PENDING after the
 * timeout. GEMMD_BAD_HANDLE means that there is none for this user to open. `options` may be NULL.
 */
GEMMD_API gemmd_status gemmd_buffer_open(gemmd_conn conn, const char *name,
                                         const gemmd_open_options *options, gemmd_buffer *buffer);

/* Frees one of this user's names. Those who have its buffer open go on using it. After
 * GEMMD_INTERRUPTED the name may or may not be free. */
GEMMD_API gemmd_status gemmd_buffer_unpublish(gemmd_conn conn, const char *name);

/* ---- Arguments ---- */

/* A request is a problem and a list of these, in any order. Make them with the functions below. */
typedef struct gemmd_arg {
    gemmd_arg_kind kind;
    uint32_t key;
    gemmd_buffer buffer;
    uint64_t value;
} gemmd_arg;

/* An operand that starts `offset` bytes into a buffer. */
static inline gemmd_arg gemmd_operand_arg(gemmd_role role, gemmd_buffer buffer, uint64_t offset)
{
    gemmd_arg arg = {GEMMD_ARG_OPERAND, role, buffer, offset};

    return arg;
}

static inline gemmd_arg gemmd_scalar_arg(gemmd_scalar key, double value)
{
    gemmd_arg arg = {GEMMD_ARG_SCALAR, key, {0}, 0};

    memcpy(&arg.value, &value, sizeof value);
    return arg;
}

/* This request's own size, up to the problem's. The plan then serves any smaller problem. */
static inline gemmd_arg gemmd_size_arg(gemmd_size key, uint64_t value)
{
    gemmd_arg arg = {GEMMD_ARG_SIZE, key, {0}, value};

    return arg;
}

/* Makes a matmul a group of products that run together: the arguments after this are those of the
 * next. That has the given plan, or the request's own if the plan is all zeros. */
static inline gemmd_arg gemmd_next_arg(gemmd_plan plan)
{
    gemmd_arg arg = {GEMMD_ARG_NEXT, 0, {plan.id}, 0};

    return arg;
}

/* ---- One-shot calls ---- */

/* Runs one request and waits for it. Plans of recent problems are kept and used again. */
GEMMD_API gemmd_status gemmd_run(gemmd_conn conn, const gemmd_problem *problem,
                                 const gemmd_arg *args, size_t arg_count);

/* ---- Plans ---- */

typedef struct gemmd_plan_options {
    uint32_t struct_size;
    uint32_t flags;       /* GEMMD_PLAN_REPRODUCIBLE, or 0 */
    const char *solution; /* use this one or fail; NULL: the best for each request */
    /* A plan that sets any of these is for a matmul, and goes by the cost model alone. */
    gemmd_wish split_k, stream_k;
    uint64_t compute_units; /* the most that its products may occupy; 0: all */
} gemmd_plan_options;

/* Checks a problem and readies it for many requests. `options` may be NULL. */
GEMMD_API gemmd_status gemmd_plan_create(gemmd_conn conn, const gemmd_problem *problem,
                                         const gemmd_plan_options *options, gemmd_plan *plan);

/* Requests submitted earlier still run. */
GEMMD_API gemmd_status gemmd_plan_destroy(gemmd_plan plan);

/* Names the solutions that can run the plan on aligned operands in device buffers; rank 0 is
 * expected to be the fastest. Past the last, *name is NULL. The ranking is that of the first time
 * it was asked for, and its names live as long as the plan. */
GEMMD_API gemmd_status gemmd_plan_solution(gemmd_plan plan, size_t rank, const char **name);

/* ---- Queues ---- */

/* A queue runs its requests in order; separate queues run in any order or at once. When a request
 * fails, those after it are cancelled until gemmd_wait() or gemmd_poll() has reported the failure
 * or one of the cancellations. Requests submitted after that run again. */
GEMMD_API gemmd_status gemmd_queue_create(gemmd_conn conn, gemmd_queue *queue);

/* Requests submitted earlier still run. */
GEMMD_API gemmd_status gemmd_queue_destroy(gemmd_queue queue);

/* Queues a request, and blocks only while the queue is full. The daemon checks the request, so
 * most mistakes are reported by gemmd_wait(). `ticket` may be NULL. */
GEMMD_API gemmd_status gemmd_submit(gemmd_queue queue, gemmd_plan plan, const gemmd_arg *args,
                                    size_t arg_count, gemmd_ticket *ticket);

#define GEMMD_FOREVER (-1)

/* How long gemmd_submit(), gemmd_submit_await() and gemmd_replay() wait for room in a full queue.
 * After that they return GEMMD_PENDING, and have queued nothing and left *ticket alone. The default
 * is GEMMD_FOREVER. */
GEMMD_API gemmd_status gemmd_queue_set_submit_timeout(gemmd_queue queue, int64_t timeout_ms);

/* Returns a request's outcome, or GEMMD_PENDING if it has not finished within the timeout. A
 * negative timeout never ends. */
GEMMD_API gemmd_status gemmd_wait(gemmd_queue queue, gemmd_ticket ticket, int64_t timeout_ms);

/* Returns a request's outcome, or GEMMD_PENDING, at once. */
GEMMD_API gemmd_status gemmd_poll(gemmd_queue queue, gemmd_ticket ticket);

/* A descriptor for an event loop. After gemmd_poll() has returned GEMMD_PENDING, it becomes
 * readable when that request finishes or the connection ends, and sometimes earlier: poll again.
 * It belongs to the queue, so do not read or close it. */
GEMMD_API gemmd_status gemmd_queue_fd(gemmd_queue queue, int *fd);

/* The end of a request that has been submitted. */
typedef struct gemmd_event {
    gemmd_queue queue;
    gemmd_ticket ticket;
} gemmd_event;

/* Queues a request that does nothing but wait for an event of the same connection's. It fails, and
 * so cancels what follows, if that request did not succeed. `ticket` may be NULL. */
GEMMD_API gemmd_status gemmd_submit_await(gemmd_queue queue, gemmd_event event,
                                          gemmd_ticket *ticket);

/* ---- Sequences ---- */

/* A sequence is a list of requests that one submit replays, in order. Their arguments may be
 * variables, numbered below GEMMD_MAX_VARIABLES, which each replay binds. */

typedef struct gemmd_request {
    gemmd_plan plan;
    const gemmd_arg *args;
    size_t arg_count;
} gemmd_request;

/* An operand that starts `offset` bytes after the place that the variable is bound to. */
static inline gemmd_arg gemmd_variable_operand_arg(gemmd_role role, uint32_t variable,
                                                   uint64_t offset)
{
    gemmd_arg arg = {GEMMD_ARG_VARIABLE, role, {variable}, offset};

    return arg;
}

static inline gemmd_arg gemmd_variable_scalar_arg(gemmd_scalar key, uint32_t variable)
{
    gemmd_arg arg = {GEMMD_ARG_VARIABLE, key, {variable}, 0};

    return arg;
}

/* A size of `factor` times the variable. */
static inline gemmd_arg gemmd_variable_size_arg(gemmd_size key, uint32_t variable, uint64_t factor)
{
    gemmd_arg arg = {GEMMD_ARG_VARIABLE, key, {variable}, factor};

    return arg;
}

/* A binding is an argument whose key is a variable's number. */
static inline gemmd_arg gemmd_operand_binding(uint32_t variable, gemmd_buffer buffer,
                                              uint64_t offset)
{
    return gemmd_operand_arg(variable, buffer, offset);
}

static inline gemmd_arg gemmd_scalar_binding(uint32_t variable, double value)
{
    return gemmd_scalar_arg(variable, value);
}

static inline gemmd_arg gemmd_size_binding(uint32_t variable, uint64_t value)
{
    return gemmd_size_arg(variable, value);
}

/* Copies the requests. Their plans and buffers last as long as the sequence, even if their handles
 * are destroyed. */
GEMMD_API gemmd_status gemmd_sequence_create(gemmd_conn conn, const gemmd_request *requests,
                                             size_t count, gemmd_sequence *sequence);

/* Likewise, with some device buffers named as temporaries: what they hold is undefined when a
 * replay starts, and again when it ends. That lets the daemon run the replay as one with other
 * clients' replays of the same form, and so read their published weights once. */
GEMMD_API gemmd_status gemmd_sequence_create_with_temporaries(
    gemmd_conn conn, const gemmd_request *requests, size_t count, const gemmd_buffer *temporaries,
    size_t temporary_count, gemmd_sequence *sequence);

/* Replays submitted earlier still run. */
GEMMD_API gemmd_status gemmd_sequence_destroy(gemmd_sequence sequence);

/* Like gemmd_submit(), with one ticket for all. Every variable needs a binding. If any of the
 * requests is refused, none runs. */
GEMMD_API gemmd_status gemmd_replay(gemmd_queue queue, gemmd_sequence sequence,
                                    const gemmd_arg *bindings, size_t binding_count,
                                    gemmd_ticket *ticket);

/* ---- Quantising ---- */

typedef struct gemmd_quantisation {
    uint32_t struct_size;
    gemmd_type source_type;      /* GEMMD_F32, GEMMD_F16 or GEMMD_BF16 */
    gemmd_type type;             /* GEMMD_I4, GEMMD_I4_BIASED or GEMMD_I8 */
    gemmd_type scale_type;       /* of the scales and the zero points; as for source_type */
    gemmd_scale_mode scale_mode; /* GEMMD_SCALE_BLOCK_32, _64 or _128 */
    uint32_t reserved;
    uint64_t lines, k;
} gemmd_quantisation;

/* Turns `lines` rows of k floats into integer weights for a matmul, in this thread and with no
 * daemon. `weights` receives lines x k integers, and `scales` and `zeros` a row for each line with
 * a value for each block. All lie by rows, with no gaps. `zeros` may be NULL, for weights that are
 * symmetric about 0. Each weight comes within half of its scale. One that is not finite gives
 * GEMMD_INVALID, and the outputs are then undefined. */
GEMMD_API gemmd_status gemmd_quantise(const gemmd_quantisation *how, const void *source,
                                      void *weights, void *scales, void *zeros);

#ifdef __cplusplus
}
#endif

#endif
