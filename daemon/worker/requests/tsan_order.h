/* A client orders its ring's requests with its reads, writes and publishing by waiting for one
 * before it sends the other. That order passes through its process, where ThreadSanitizer cannot
 * follow, so these mark where it leaves the worker and comes back. In other builds they are empty.
 */
#ifndef DAEMON_TSAN_ORDER_H
#define DAEMON_TSAN_ORDER_H

#include "daemon/worker/client/client.h"

#ifdef GEMMD_SANITIZE_THREADS
#include <sanitizer/tsan_interface.h>
#define TELL_SANITIZER(what, address) __tsan_##what(address)
#else
#define TELL_SANITIZER(what, address) (void)(address)
#endif

enum tsan_edge {
    RING_TO_SOCKET,
    SOCKET_TO_RING
};

static inline void tsan_release(struct client *client, enum tsan_edge tsan_edge)
{
    TELL_SANITIZER(release, (char *)client + tsan_edge);
}

static inline void tsan_acquire(struct client *client, enum tsan_edge tsan_edge)
{
    TELL_SANITIZER(acquire, (char *)client + tsan_edge);
}

#endif
