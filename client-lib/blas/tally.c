#include "client-lib/blas/tally.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/base/util.h"

static struct tally *shared;

/* A process may outlive gemmctl, and the path may then lead to some other file. */
static void map_tally(void)
{
    const char *path = secure_getenv(TALLY_VARIABLE);
    struct stat file;

    if (!path || stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size != sizeof *shared)
        return;

    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return;

    struct tally *mapped = mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (mapped == MAP_FAILED)
        return;
    if (mapped->magic == TALLY_MAGIC)
        shared = mapped;
    else
        munmap(mapped, sizeof *mapped);
}

/* NULL if nobody is counting. */
static struct tally *find_tally(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, map_tally);
    return shared;
}

void tally_count(enum outcome outcome, double flops)
{
    struct tally *tally = find_tally();

    if (!tally)
        return;
    atomic_fetch_add_explicit(&tally->calls[outcome], 1, memory_order_relaxed);

    /* The compiler's own += on an atomic double would need libatomic. */
    double before = tally->flops[outcome];
    while (!atomic_compare_exchange_weak(&tally->flops[outcome], &before, before + flops))
        ;
}

int64_t tally_clock(void)
{
    return find_tally() ? monotonic_ns() : 0;
}

void tally_time(enum outcome outcome, int64_t start_ns)
{
    struct tally *tally = find_tally();

    if (tally)
        atomic_fetch_add_explicit(&tally->ns[outcome], (uint64_t)(monotonic_ns() - start_ns),
                                  memory_order_relaxed);
}

void tally_explain(const char *trouble)
{
    struct tally *tally = find_tally();

    if (tally && !atomic_flag_test_and_set(&tally->has_trouble))
        COPY_TEXT(tally->trouble, trouble);
}
