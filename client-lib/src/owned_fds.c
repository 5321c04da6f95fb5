#include "client-lib/src/owned_fds.h"

#include <pthread.h>
#include <stdint.h>
#include <unistd.h>

/* Linux's default ceiling on descriptors. Only the pages in use take memory. */
#define MAX_FDS (1 << 20)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint8_t owned[MAX_FDS];
static int owned_limit;

void owned_fds_lock(void)
{
    pthread_mutex_lock(&lock);
}

void owned_fds_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

int owned_fds_add(int fd)
{
    if (fd >= 0 && fd < MAX_FDS) {
        owned[fd] = 1;
        if (fd >= owned_limit)
            owned_limit = fd + 1;
    }
    return fd;
}

void owned_fds_close(int fd)
{
    if (fd < 0)
        return;
    owned_fds_lock();
    if (fd < MAX_FDS)
        owned[fd] = 0;
    close(fd);
    owned_fds_unlock();
}

static void close_all_in_child(void)
{
    for (int fd = 0; fd < owned_limit; fd++) {
        if (owned[fd])
            close(fd);
        owned[fd] = 0;
    }
    owned_fds_unlock();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(owned_fds_lock, owned_fds_unlock, close_all_in_child);
}
