#include "daemon/worker/memory/ipc_import.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "daemon/worker/client/state.h"

#define MAX_ABANDONED 8

/* Whichever side is the last to be done with it frees it. */
struct attempt {
    struct ipc_handle handle;
    struct allocation allocation;
    gemmd_status status;
    struct reason why;
    bool has_ended, is_abandoned;
};

static struct {
    pthread_mutex_t lock; /* also guards each attempt's two flags */
    pthread_cond_t one_ended;
    atomic_uint abandoned;
} attempts = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static void *make_attempt(void *context)
{
    struct attempt *attempt = context;
    struct device *device = worker.device;

    pthread_setname_np(pthread_self(), "import");
    attempt->status =
        device->ops->open_ipc(device, &attempt->handle, &attempt->allocation, &attempt->why);
    pthread_mutex_lock(&attempts.lock);

    bool is_abandoned = attempt->is_abandoned;
    attempt->has_ended = true;
    pthread_cond_broadcast(&attempts.one_ended);
    pthread_mutex_unlock(&attempts.lock);
    if (!is_abandoned)
        return NULL;
    if (attempt->status == GEMMD_OK)
        device->ops->close_ipc(device, &attempt->allocation);
    free(attempt);
    attempts.abandoned--;
    return NULL;
}

bool ipc_import_has_abandoned(void)
{
    return attempts.abandoned > 0;
}

/* These two need the lock. */
static gemmd_status begin(struct attempt *attempt, struct reason *why)
{
    pthread_t thread;

    if (attempts.abandoned >= MAX_ABANDONED)
        return REFUSE(why, GEMMD_LIMIT, "the driver has still not answered %d earlier imports",
                      MAX_ABANDONED);
    if (pthread_create(&thread, NULL, make_attempt, attempt) != 0)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon cannot start a thread for the import");
    pthread_detach(thread);
    return GEMMD_OK;
}

static bool ends_in_time(struct attempt *attempt)
{
    struct timespec deadline =
        timespec_of_ns(monotonic_ns() + (int64_t)worker.import_timeout_ms * NS_PER_MS);

    while (!attempt->has_ended && pthread_cond_clockwait(&attempts.one_ended, &attempts.lock,
                                                         CLOCK_MONOTONIC, &deadline) != ETIMEDOUT)
        ;
    attempt->is_abandoned = !attempt->has_ended;
    attempts.abandoned += attempt->is_abandoned;
    return attempt->has_ended;
}

gemmd_status ipc_import_check_allowed(bool may_import, struct reason *why)
{
    if (!worker.device->ops->open_ipc)
        return REFUSE(why, GEMMD_UNSUPPORTED, "the CPU device cannot import a GPU's memory");
    if (!worker.import_timeout_ms)
        return REFUSE(why, GEMMD_UNSUPPORTED, "imports are switched off in the daemon's config");
    if (!may_import)
        return REFUSE(why, GEMMD_DENIED,
                      "the daemon opens IPC handles only for its own user and administrators; "
                      "\"imports: yes\" in its config allows them for everyone");
    return GEMMD_OK;
}

gemmd_status ipc_import_open(const struct ipc_handle *handle, struct allocation *allocation,
                             struct reason *why)
{
    struct attempt *attempt = calloc(1, sizeof *attempt);
    if (!attempt)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for the import");
    attempt->handle = *handle;
    pthread_mutex_lock(&attempts.lock);

    gemmd_status status = begin(attempt, why);
    bool is_late = status == GEMMD_OK && !ends_in_time(attempt);
    pthread_mutex_unlock(&attempts.lock);
    if (is_late)
        return REFUSE(why, GEMMD_LIMIT,
                      "the driver did not open the memory within the import_timeout of %" PRIu64
                      " ms",
                      worker.import_timeout_ms);
    if (status == GEMMD_OK) {
        status = attempt->status;
        *allocation = attempt->allocation;
        *why = attempt->why;
    }
    free(attempt);
    return status;
}
