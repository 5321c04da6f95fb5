#include "daemon/device/busy.h"

#include <pthread.h>

#include "daemon/base/histogram.h"

static struct {
    pthread_mutex_t lock; /* the engine holds it while the device is busy */
    _Atomic uint64_t changes;
} busy = {PTHREAD_MUTEX_INITIALIZER};

/* The tuner learns of it first, since the lock may take a while. */
void device_became_busy(void)
{
    count_up(&busy.changes, 1);
    pthread_mutex_lock(&busy.lock);
}

void device_became_idle(void)
{
    pthread_mutex_unlock(&busy.lock);
    count_up(&busy.changes, 1);
}

bool device_is_idle(void)
{
    return busy.changes % 2 == 0;
}

uint64_t device_busy_changes(void)
{
    return busy.changes;
}

bool device_try_keep_idle(void)
{
    return pthread_mutex_trylock(&busy.lock) == 0;
}

void device_stop_keeping_idle(void)
{
    pthread_mutex_unlock(&busy.lock);
}
