#include "daemon/worker/reaper.h"

#include <pthread.h>

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct list waiting;
    uint64_t added, disposed;
} reaper = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
            .waiting = {&reaper.waiting, &reaper.waiting}};

static void *reap(void *unused)
{
    (void)unused;
    pthread_setname_np(pthread_self(), "reaper");
    pthread_mutex_lock(&reaper.lock);
    for (;;) {
        struct list *node;

        while (!(node = list_take(&reaper.waiting)))
            pthread_cond_wait(&reaper.changed, &reaper.lock);
        pthread_mutex_unlock(&reaper.lock);

        struct remains *remains = CONTAINER_OF(node, struct remains, node);
        remains->dispose(remains);
        pthread_mutex_lock(&reaper.lock);
        reaper.disposed++;
        pthread_cond_broadcast(&reaper.changed);
    }
    return NULL;
}

bool reaper_start(void)
{
    pthread_t thread;

    return pthread_create(&thread, NULL, reap, NULL) == 0 && pthread_detach(thread) == 0;
}

void reaper_add(struct remains *remains)
{
    pthread_mutex_lock(&reaper.lock);
    list_append(&reaper.waiting, &remains->node);
    reaper.added++;
    pthread_cond_broadcast(&reaper.changed);
    pthread_mutex_unlock(&reaper.lock);
}

void reaper_catch_up(void)
{
    pthread_mutex_lock(&reaper.lock);
    for (uint64_t goal = reaper.added; reaper.disposed < goal;)
        pthread_cond_wait(&reaper.changed, &reaper.lock);
    pthread_mutex_unlock(&reaper.lock);
}
