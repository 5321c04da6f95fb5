#include "proto/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "proto/base/util.h"

#define CACHE_LINE_BYTES 64
#define PREFETCHED_LINES 3

void ring_put(struct ring *ring, size_t capacity, uint64_t position, const void *from, size_t bytes)
{
    char *area = (char *)ring + RING_ENTRIES_OFFSET;
    size_t start = position & (capacity - 1);
    size_t before_wrap = min_u64(bytes, capacity - start);

    memcpy(area + start, from, before_wrap);
    memcpy(area, (const char *)from + before_wrap, bytes - before_wrap);
}

void ring_get(const struct ring *ring, size_t capacity, uint64_t position, void *to, size_t bytes)
{
    const char *area = (const char *)ring + RING_ENTRIES_OFFSET;
    size_t start = position & (capacity - 1);
    size_t before_wrap = min_u64(bytes, capacity - start);

    memcpy(to, area + start, before_wrap);
    memcpy((char *)to + before_wrap, area, bytes - before_wrap);
    /* The client can still write there, so the compiler must not read it again for the copy. */
    atomic_signal_fence(memory_order_seq_cst);
}

void ring_prefetch(const struct ring *ring, size_t capacity, uint64_t position)
{
    const char *area = (const char *)ring + RING_ENTRIES_OFFSET;

    for (size_t line = 0; line < PREFETCHED_LINES; line++)
        __builtin_prefetch(area + ((position + line * CACHE_LINE_BYTES) & (capacity - 1)));
}

void doorbell_ring(int doorbell)
{
    (void)send(doorbell, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

bool doorbell_drain(int doorbell, struct passed_fds *passed)
{
    char rings[256];
    ssize_t got = passed
                      ? receive_with_fds(doorbell, &(struct iovec){rings, sizeof rings}, 1, passed)
                      : recv(doorbell, rings, sizeof rings, MSG_DONTWAIT);

    return got > 0 || (got < 0 && (errno == EAGAIN || errno == EINTR || errno == ENOMEM));
}
