#include "kernels/cpu/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "proto/base/util.h"

static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_seats, is_quiet;
    unsigned thread_count, max_threads;
    unsigned seats, busy; /* how many more threads may join the job, and how many are in it */
    char *scratch;

    cpu_task *task;
    const void *job;
    uint64_t count;
    atomic_uint_fast64_t next;
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER};

static void take_tasks(void *scratch)
{
    for (uint64_t number; (number = atomic_fetch_add(&pool.next, 1)) < pool.count;)
        pool.task(pool.job, number, scratch);
}

static void *serve(void *scratch)
{
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        while (pool.seats == 0)
            pthread_cond_wait(&pool.has_seats, &pool.lock);
        pool.seats--;
        pool.busy++;
        pthread_mutex_unlock(&pool.lock);
        take_tasks(scratch);
        pthread_mutex_lock(&pool.lock);
        if (--pool.busy == 0)
            pthread_cond_signal(&pool.is_quiet);
    }
    return NULL;
}

gemmd_status cpu_pool_open(unsigned threads, struct reason *why)
{
    pthread_t thread;

    pool.thread_count = pool.max_threads = threads;
    pool.scratch = mmap(NULL, threads * SCRATCH_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pool.scratch == MAP_FAILED)
        return REFUSE(why, GEMMD_NO_MEMORY, "no memory for %u threads of the CPU", threads);
    for (unsigned i = 1; i < threads; i++) {
        if (pthread_create(&thread, NULL, serve, pool.scratch + i * SCRATCH_BYTES) != 0)
            return REFUSE(why, GEMMD_NO_MEMORY, "cannot start %u threads of the CPU", threads);
        pthread_detach(thread);
    }
    return GEMMD_OK;
}

static void offer_seats(unsigned seats)
{
    pthread_mutex_lock(&pool.lock);
    pool.seats = seats;
    pthread_mutex_unlock(&pool.lock);
    if (seats == pool.thread_count - 1)
        pthread_cond_broadcast(&pool.has_seats);
    else
        while (seats--)
            pthread_cond_signal(&pool.has_seats);
}

/* A thread that wakes too late to help is not waited for. */
static void await_quiet(void)
{
    pthread_mutex_lock(&pool.lock);
    pool.seats = 0;
    while (pool.busy)
        pthread_cond_wait(&pool.is_quiet, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

void cpu_pool_limit(unsigned threads)
{
    pool.max_threads = threads && threads < pool.thread_count ? threads : pool.thread_count;
}

void cpu_pool_run(cpu_task *task, const void *job, uint64_t count)
{
    if (count == 0)
        return;
    pool.task = task;
    pool.job = job;
    pool.count = count;
    atomic_store(&pool.next, 0);
    offer_seats((unsigned)min_u64(count, pool.max_threads) - 1);
    take_tasks(pool.scratch);
    await_quiet();
}
