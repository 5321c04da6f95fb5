/* The shared memory through which a queue's requests go to the worker and its progress comes
 * back. docs/protocol.md gives the rules. A queue runs in order and stops at a failure, so a
 * count and one failure record stand in for a completion ring. */
#ifndef PROTO_RING_H
#define PROTO_RING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "proto/base/reason.h"
#include "proto/passed_fds.h"

#define RING_ENTRIES_OFFSET 4096

/* What each side writes often has its own pair of cache lines. */
struct ring {
    _Alignas(128) _Atomic uint64_t tail; /* client: bytes of entries written, ever */

    _Alignas(128) _Atomic uint64_t head;      /* worker: bytes of entries taken, ever */
    _Alignas(128) _Atomic uint64_t completed; /* worker: the last ticket that has finished */
    _Atomic uint64_t failed_ticket;           /* worker: the last ticket that failed, or 0 */

    _Alignas(128) _Atomic uint32_t worker_asleep; /* set: ring the doorbell after a submit */
    _Alignas(128) _Atomic uint64_t wake_at;       /* not 0: wake the client when this ticket ends */

    _Alignas(128) uint32_t failed_status;
    _Atomic uint32_t is_released; /* worker: none of the queue's requests runs any longer */
    char failed_reason[REASON_BYTES];

    /* For the client's own GPU streams. They write `gate` to let a RING_GATE entry go on, and wait
     * on `passed`. That follows `completed`, and the client may raise it if the worker is gone. */
    _Alignas(128) _Atomic uint64_t gate;
    _Alignas(128) _Atomic uint64_t passed;
};

enum ring_entry_kind {
    RING_SUBMIT = 1, /* of a plan */
    RING_REPLAY = 2, /* of a sequence; the arguments bind its variables */
    RING_AWAIT =
        3,         /* of another queue, until it has finished as many as the one argument's value */
    RING_GATE = 4, /* of nothing; it waits until `gate` has reached the one argument's value */
};

/* Followed by its arguments. An entry may wrap round the end of the entry area. After a failure,
 * the worker cancels entries until one has that ticket as its seen_failure. So nothing runs that
 * was submitted in the belief that the failed request would succeed. */
struct ring_entry {
    uint32_t bytes; /* of the whole entry */
    uint32_t kind;
    uint64_t subject;      /* the handle of the plan, the sequence or the awaited queue */
    uint64_t seen_failure; /* the last failed ticket that the client knows of, or 0 */
};

struct ring_arg {
    gemmd_arg_kind kind;
    uint32_t key;
    uint64_t buffer; /* or a variable's number, or the plan of a group's next product */
    uint64_t value;  /* an offset, a size, or the bits of a double */
};

_Static_assert(offsetof(struct ring, head) == 128 && offsetof(struct ring, completed) == 256 &&
                   offsetof(struct ring, failed_ticket) == 264 &&
                   offsetof(struct ring, worker_asleep) == 384 &&
                   offsetof(struct ring, wake_at) == 512 &&
                   offsetof(struct ring, failed_status) == 640 &&
                   offsetof(struct ring, is_released) == 644 &&
                   offsetof(struct ring, failed_reason) == 648 && REASON_BYTES == 384 &&
                   offsetof(struct ring, gate) == 1152 && offsetof(struct ring, passed) == 1280,
               "the ring's layout is part of the protocol");
_Static_assert(sizeof(struct ring_entry) == 24 && sizeof(struct ring_arg) == 24,
               "an entry's layout is part of the protocol");

/* `capacity` is the size of the entry area, a power of two and no less than `bytes`. */
void ring_put(struct ring *ring, size_t capacity, uint64_t position, const void *from,
              size_t bytes);
void ring_get(const struct ring *ring, size_t capacity, uint64_t position, void *to, size_t bytes);

/* Starts a usual entry on its way from the writer's cache. */
void ring_prefetch(const struct ring *ring, size_t capacity, uint64_t position);

/* A doorbell is a socket pair, on which either side wakes the other by sending a byte. Ringing
 * never blocks: a doorbell that is full has been rung already. */
void doorbell_ring(int doorbell);

/* Reads and discards the bytes so far. False if the other end is closed. Descriptors that came
 * with them are discarded too if `passed` is NULL. */
bool doorbell_drain(int doorbell, struct passed_fds *passed);

#endif
