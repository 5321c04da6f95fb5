#include "tests/bench/processes/group.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/common/timing.h"

#define PATIENCE_NS (30 * NS_PER_S)
#define ROLL_CALL_NS (100 * NS_PER_MS)
#define RETRY_US 2000
#define WARM_UP_SHARE 0.2

static void await_answers(const struct group *group, unsigned count)
{
    int64_t deadline_ns = monotonic_ns() + PATIENCE_NS + (int64_t)(2 * group->seconds * NS_PER_S);

    while (count > 0) {
        struct timespec until = timespec_of_ns(monotonic_ns() + ROLL_CALL_NS);

        if (sem_clockwait(&group->board->done, CLOCK_MONOTONIC, &until) == 0) {
            count--;
            continue;
        }
        for (unsigned i = 0; i < group->size; i++)
            if (waitpid(group->pids[i], NULL, WNOHANG) != 0)
                give_up("member %u has failed", i);
        if (monotonic_ns() > deadline_ns)
            give_up("%u members did not answer in time", count);
    }
}

/* Returns the descriptor, for the members to inherit. */
static int make_board(struct group *group)
{
    int fd = memfd_create("board", 0);

    if (fd < 0 || ftruncate(fd, sizeof *group->board) != 0)
        give_up("cannot make the board: %m");
    group->board = mmap(NULL, sizeof *group->board, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (group->board == MAP_FAILED)
        give_up("cannot map the board: %m");
    sem_init(&group->board->done, true, 0);
    for (unsigned i = 0; i < MAX_MEMBERS; i++)
        sem_init(&group->board->slots[i].ordered, true, 0);
    return fd;
}

void group_start(struct group *group, const char *program, unsigned size, double seconds)
{
    struct path path = built_file(program);
    char board[16], slot[16];
    /* The judge's threads would go on spinning into the next measurement. */
    char *argv[] = {"env", "OPENBLAS_NUM_THREADS=1", path.text, board, slot, NULL};

    *group = (struct group){.seconds = seconds, .size = size};

    int fd = make_board(group);
    snprintf(board, sizeof board, "%d", fd);
    for (unsigned i = 0; i < size; i++) {
        snprintf(slot, sizeof slot, "%u", i);
        group->pids[i] = start_process(argv, NULL);
    }
    close(fd);
    await_answers(group, size);
}

static void post(struct group *group, unsigned count, enum order order)
{
    for (unsigned i = 0; i < count; i++) {
        group->board->slots[i].order = order;
        sem_post(&group->board->slots[i].ordered);
    }
}

void group_finish(struct group *group)
{
    int64_t deadline_ns = monotonic_ns() + PATIENCE_NS;

    post(group, group->size, ORDER_LEAVE);
    for (unsigned i = 0; i < group->size; i++)
        if (!reap_by(group->pids[i], deadline_ns))
            give_up("member %u did not leave cleanly", i);
    munmap(group->board, sizeof *group->board);
}

void group_assign(struct group *group, unsigned count, struct load load)
{
    for (unsigned i = 0; i < count; i++)
        group->board->slots[i].load = load;
}

void group_order(struct group *group, unsigned count, enum order order)
{
    post(group, count, order);
    await_answers(group, count);
}

void group_begin(struct group *group, unsigned count)
{
    double window_ns = group->seconds * NS_PER_S;

    group_order(group, count, ORDER_PREPARE);
    group->board->start_ns = monotonic_ns() + (int64_t)(WARM_UP_SHARE * window_ns);
    group->board->end_ns = group->board->start_ns + (int64_t)window_ns;
    post(group, count, ORDER_RUN);
}

void group_end(struct group *group, unsigned count)
{
    await_answers(group, count);
    group_order(group, count, ORDER_CHECK);
}

static double quantile_us(const uint64_t *buckets, double fraction)
{
    uint64_t total = 0, seen = 0;

    for (unsigned i = 0; i < BUCKETS; i++)
        total += buckets[i];
    for (unsigned i = 0; i < BUCKETS; i++) {
        seen += buckets[i];
        if (seen > 0 && (double)seen >= fraction * (double)total)
            return pow(BUCKET_GROWTH, i + 0.5) / NS_PER_US;
    }
    return NAN;
}

struct outcome group_outcome(const struct group *group, unsigned first, unsigned count)
{
    uint64_t buckets[BUCKETS] = {0}, calls = 0, fewest = UINT64_MAX;

    for (unsigned i = first; i < first + count; i++) {
        const struct slot *slot = &group->board->slots[i];

        calls += slot->calls;
        fewest = min_u64(fewest, slot->calls);
        for (unsigned b = 0; b < BUCKETS; b++)
            buckets[b] += slot->buckets[b];
    }
    return (struct outcome){(double)calls / group->seconds, quantile_us(buckets, 0.5),
                            quantile_us(buckets, 0.99), fewest};
}

struct outcome group_measure(struct group *group, unsigned count, struct load load)
{
    group_assign(group, count, load);
    group_begin(group, count);
    group_end(group, count);
    return group_outcome(group, 0, count);
}
