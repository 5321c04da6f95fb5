/* Ranges of a GPU's addresses. HIP keeps its record of a freed range until every copy that used it
 * has been retired, which takes a wait for the copy's stream. If it hands the range out again
 * before that, it confuses the two and crashes. So there a range is kept back for a while. */
#include <pthread.h>

#include "daemon/device/gpu.h"

/* A range is freed after twice this many others. The first half ends with a wait for the streams,
 * and the second gives HIP's own thread the time to retire their commands. */
#define RANGES_PER_WAIT 64

/* HIP frees a range first and its record afterwards, and no reservation may come in between. */
static pthread_mutex_t calls_lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    pthread_mutex_t lock;
    struct range {
        uint64_t address, bytes;
    } ranges[2 * RANGES_PER_WAIT];
    uint64_t count; /* ever */
} deferred = {PTHREAD_MUTEX_INITIALIZER};

int gpu_reserve(struct allocation *allocation)
{
    pthread_mutex_lock(&calls_lock);

    int error = gpu_runtime->address_reserve(&allocation->address, allocation->bytes,
                                             ALLOCATION_GRAIN, 0, 0);
    pthread_mutex_unlock(&calls_lock);
    return error;
}

static void free_range(struct range range)
{
    pthread_mutex_lock(&calls_lock);
    gpu_runtime->address_free(range.address, range.bytes);
    pthread_mutex_unlock(&calls_lock);
}

/* The other streams are waited for after each use. */
static void await_copies(const struct gpu *gpu)
{
    for (unsigned slot = 0; slot < gpu->device.slot_count; slot++)
        gpu_runtime->stream_synchronise(gpu->streams[slot]);
    if (gpu->copy_streams.h2d) {
        gpu_runtime->stream_synchronise(gpu->copy_streams.h2d);
        gpu_runtime->stream_synchronise(gpu->copy_streams.d2h);
    }
}

void gpu_unreserve(const struct gpu *gpu, const struct allocation *allocation)
{
    struct range range = {allocation->address, allocation->bytes};

    if (!gpu_vendor->remembers_freed_ranges) {
        free_range(range);
        return;
    }
    pthread_mutex_lock(&deferred.lock);

    struct range *oldest = &deferred.ranges[deferred.count++ % COUNT_OF(deferred.ranges)];
    if (oldest->bytes)
        free_range(*oldest);
    *oldest = range;
    if (deferred.count % RANGES_PER_WAIT == 0)
        await_copies(gpu);
    pthread_mutex_unlock(&deferred.lock);
}
