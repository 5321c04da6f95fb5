#include "tests/bench/processes/group.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/common/harness.h"

#define TIMEOUT_NS (30 * NS_PER_S)
#define LIVENESS_CHECK_NS (100 * NS_PER_MS)
#define RETRY_US 2000
#define WARM_UP_SHARE 0.2

static void await_processes(const struct process_group *group, unsigned count)
{
    int64_t deadline_ns = monotonic_ns() + TIMEOUT_NS + (int64_t)(2 * group->seconds * NS_PER_S);

    while (count > 0) {
        struct timespec until = timespec_of_ns(monotonic_ns() + LIVENESS_CHECK_NS);

        if (sem_clockwait(&group->shared->done, CLOCK_MONOTONIC, &until) == 0) {
            count--;
            continue;
        }
        for (unsigned i = 0; i < group->size; i++)
            if (waitpid(group->pids[i], NULL, WNOHANG) != 0)
                give_up("process %u has failed", i);
        if (monotonic_ns() > deadline_ns)
            give_up("%u processes did not finish a command in time", count);
    }
}

/* Returns the descriptor, for the processes to inherit. */
static int create_shared_state(struct process_group *group)
{
    int fd = memfd_create("shared_state", 0);

    if (fd < 0 || ftruncate(fd, sizeof *group->shared) != 0)
        give_up("cannot make the shared state: %m");
    group->shared = mmap(NULL, sizeof *group->shared, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (group->shared == MAP_FAILED)
        give_up("cannot map the shared state: %m");
    sem_init(&group->shared->done, true, 0);
    for (unsigned i = 0; i < MAX_PROCESSES; i++)
        sem_init(&group->shared->slots[i].has_command, true, 0);
    return fd;
}

void group_start(struct process_group *group, const char *program, unsigned size, double seconds)
{
    struct path path = built_file(program);
    char shared[16], slot[16];
    /* The judge's threads would go on spinning into the next measurement. */
    char *argv[] = {"env", "OPENBLAS_NUM_THREADS=1", path.text, shared, slot, NULL};

    *group = (struct process_group){.seconds = seconds, .size = size};

    int fd = create_shared_state(group);
    snprintf(shared, sizeof shared, "%d", fd);
    for (unsigned i = 0; i < size; i++) {
        snprintf(slot, sizeof slot, "%u", i);
        group->pids[i] = start_process(argv, NULL);
    }
    close(fd);
    await_processes(group, size);
}

static void send_command(struct process_group *group, unsigned count, enum process_command command)
{
    for (unsigned i = 0; i < count; i++) {
        group->shared->slots[i].command = command;
        sem_post(&group->shared->slots[i].has_command);
    }
}

void group_finish(struct process_group *group)
{
    int64_t deadline_ns = monotonic_ns() + TIMEOUT_NS;

    send_command(group, group->size, COMMAND_EXIT);
    for (unsigned i = 0; i < group->size; i++)
        if (!wait_or_kill(group->pids[i], deadline_ns))
            give_up("process %u did not exit cleanly", i);
    munmap(group->shared, sizeof *group->shared);
}

void group_assign(struct process_group *group, unsigned count, struct load load)
{
    for (unsigned i = 0; i < count; i++)
        group->shared->slots[i].load = load;
}

void group_execute(struct process_group *group, unsigned count, enum process_command command)
{
    send_command(group, count, command);
    await_processes(group, count);
}

void group_begin(struct process_group *group, unsigned count)
{
    double window_ns = group->seconds * NS_PER_S;

    group_execute(group, count, COMMAND_PREPARE);
    group->shared->start_ns = monotonic_ns() + (int64_t)(WARM_UP_SHARE * window_ns);
    group->shared->end_ns = group->shared->start_ns + (int64_t)window_ns;
    send_command(group, count, COMMAND_RUN);
}

void group_end(struct process_group *group, unsigned count)
{
    await_processes(group, count);
    group_execute(group, count, COMMAND_CHECK);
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

struct measurement group_measurement(const struct process_group *group, unsigned first,
                                     unsigned count)
{
    uint64_t buckets[BUCKETS] = {0}, calls = 0, fewest = UINT64_MAX;

    for (unsigned i = first; i < first + count; i++) {
        const struct process_slot *slot = &group->shared->slots[i];

        calls += slot->calls;
        fewest = min_u64(fewest, slot->calls);
        for (unsigned b = 0; b < BUCKETS; b++)
            buckets[b] += slot->buckets[b];
    }
    return (struct measurement){(double)calls / group->seconds, quantile_us(buckets, 0.5),
                                quantile_us(buckets, 0.99), fewest};
}

struct measurement group_measure(struct process_group *group, unsigned count, struct load load)
{
    group_assign(group, count, load);
    group_begin(group, count);
    group_end(group, count);
    return group_measurement(group, 0, count);
}
