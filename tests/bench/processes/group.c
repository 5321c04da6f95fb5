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

static void await_answers(const struct team *team, unsigned count)
{
    int64_t deadline_ns = monotonic_ns() + PATIENCE_NS + (int64_t)(2 * team->seconds * NS_PER_S);

    while (count > 0) {
        struct timespec until = timespec_of_ns(monotonic_ns() + ROLL_CALL_NS);

        if (sem_clockwait(&team->board->done, CLOCK_MONOTONIC, &until) == 0) {
            count--;
            continue;
        }
        for (unsigned i = 0; i < team->size; i++)
            if (waitpid(team->pids[i], NULL, WNOHANG) != 0)
                give_up("member %u has failed", i);
        if (monotonic_ns() > deadline_ns)
            give_up("%u members did not answer in time", count);
    }
}

/* Returns the descriptor, for the members to inherit. */
static int make_board(struct team *team)
{
    int fd = memfd_create("board", 0);

    if (fd < 0 || ftruncate(fd, sizeof *team->board) != 0)
        give_up("cannot make the board: %m");
    team->board = mmap(NULL, sizeof *team->board, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (team->board == MAP_FAILED)
        give_up("cannot map the board: %m");
    sem_init(&team->board->done, true, 0);
    for (unsigned i = 0; i < MAX_MEMBERS; i++)
        sem_init(&team->board->seats[i].ordered, true, 0);
    return fd;
}

void team_start(struct team *team, const char *program, unsigned size, double seconds)
{
    struct path path = built_file(program);
    char board[16], seat[16];
    /* The judge's threads would go on spinning into the next measurement. */
    char *argv[] = {"env", "OPENBLAS_NUM_THREADS=1", path.text, board, seat, NULL};

    *team = (struct team){.seconds = seconds, .size = size};

    int fd = make_board(team);
    snprintf(board, sizeof board, "%d", fd);
    for (unsigned i = 0; i < size; i++) {
        snprintf(seat, sizeof seat, "%u", i);
        team->pids[i] = start_process(argv, NULL);
    }
    close(fd);
    await_answers(team, size);
}

static void post(struct team *team, unsigned count, enum order order)
{
    for (unsigned i = 0; i < count; i++) {
        team->board->seats[i].order = order;
        sem_post(&team->board->seats[i].ordered);
    }
}

void team_finish(struct team *team)
{
    int64_t deadline_ns = monotonic_ns() + PATIENCE_NS;

    post(team, team->size, ORDER_LEAVE);
    for (unsigned i = 0; i < team->size; i++)
        if (!reap_by(team->pids[i], deadline_ns))
            give_up("member %u did not leave cleanly", i);
    munmap(team->board, sizeof *team->board);
}

void team_assign(struct team *team, unsigned count, struct load load)
{
    for (unsigned i = 0; i < count; i++)
        team->board->seats[i].load = load;
}

void team_order(struct team *team, unsigned count, enum order order)
{
    post(team, count, order);
    await_answers(team, count);
}

void team_begin(struct team *team, unsigned count)
{
    double window_ns = team->seconds * NS_PER_S;

    team_order(team, count, ORDER_PREPARE);
    team->board->start_ns = monotonic_ns() + (int64_t)(WARM_UP_SHARE * window_ns);
    team->board->end_ns = team->board->start_ns + (int64_t)window_ns;
    post(team, count, ORDER_RUN);
}

void team_end(struct team *team, unsigned count)
{
    await_answers(team, count);
    team_order(team, count, ORDER_CHECK);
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

struct outcome team_outcome(const struct team *team, unsigned first, unsigned count)
{
    uint64_t buckets[BUCKETS] = {0}, calls = 0, fewest = UINT64_MAX;

    for (unsigned i = first; i < first + count; i++) {
        const struct seat *seat = &team->board->seats[i];

        calls += seat->calls;
        fewest = min_u64(fewest, seat->calls);
        for (unsigned b = 0; b < BUCKETS; b++)
            buckets[b] += seat->buckets[b];
    }
    return (struct outcome){(double)calls / team->seconds, quantile_us(buckets, 0.5),
                            quantile_us(buckets, 0.99), fewest};
}

struct outcome team_measure(struct team *team, unsigned count, struct load load)
{
    team_assign(team, count, load);
    team_begin(team, count);
    team_end(team, count);
    return team_outcome(team, 0, count);
}
