/* One process of bench_crowd. It sleeps until its slot has an order, and dies with its parent. */
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/bench/common/timing.h"
#include "tests/bench/processes/check.h"

#define MAX_TASKS 8
#define MAX_IDLERS 64

struct task {
    struct data data;
    struct job *job;
    bool is_complete;
};

struct idler {
    struct caller *caller;
    struct task task;
};

struct member {
    struct board *board;
    struct slot *slot;
    uint32_t number;
    struct caller *caller;
    struct task tasks[MAX_TASKS];
    struct idler idlers[MAX_IDLERS];
    unsigned task_count, idler_count;
};

static bool is_same(struct product a, struct product b)
{
    return a.m == b.m && a.n == b.n && a.k == b.k && a.has_common_weights == b.has_common_weights;
}

static struct task task_open(struct caller *caller, struct data data)
{
    return (struct task){data, job_open(caller, &data)};
}

/* Products are kept, since later cases use them again. */
static struct task *ordered_task(struct member *member)
{
    struct data data = {member->slot->load.product, member->number};

    for (unsigned i = 0; i < member->task_count; i++)
        if (is_same(member->tasks[i].data.product, data.product))
            return &member->tasks[i];
    if (member->task_count == MAX_TASKS)
        give_up("a member can keep only %d products", MAX_TASKS);
    member->tasks[member->task_count] = task_open(member->caller, data);
    return &member->tasks[member->task_count++];
}

/* The first call loads its kernel, which can take longer than a warm-up. */
static void prepare(struct task *task)
{
    if (!task->is_complete) {
        job_complete(task->job, &task->data);
        job_call_and_wait(task->job);
    }
    task->is_complete = true;
    poison_output(task->job, &task->data);
}

/* A call that outlasts the window still has its latency counted, or starving would look good. */
static void call_in_turn(const struct board *board, struct slot *slot, struct job *job)
{
    int64_t before_ns = monotonic_ns();

    do {
        job_call_and_wait(job);

        int64_t after_ns = monotonic_ns();
        if (after_ns >= board->start_ns) {
            double bucket = log1p((double)(after_ns - before_ns)) / log(BUCKET_GROWTH);

            slot->buckets[min_u64((uint64_t)bucket, BUCKETS - 1)]++;
            slot->calls += after_ns < board->end_ns;
        }
        if (slot->load.pause_us)
            usleep(slot->load.pause_us);
        before_ns = monotonic_ns();
    } while (before_ns < board->end_ns);
}

static void keep_queued(const struct board *board, struct slot *slot, struct job *job)
{
    unsigned unfinished = 0;
    int64_t now_ns;

    do {
        for (; unfinished < slot->load.depth; unfinished++)
            job_submit(job);
        job_await_oldest(job);
        unfinished--;
        now_ns = monotonic_ns();
        slot->calls += now_ns >= board->start_ns && now_ns < board->end_ns;
    } while (now_ns < board->end_ns);
    for (; unfinished > 0; unfinished--)
        job_await_oldest(job);
}

static void run(const struct board *board, struct slot *slot, struct job *job)
{
    slot->calls = 0;
    memset(slot->buckets, 0, sizeof slot->buckets);
    if (slot->load.depth == 1)
        call_in_turn(board, slot, job);
    else
        keep_queued(board, slot, job);
}

static void add_idlers(struct member *member)
{
    if (member->slot->idlers > MAX_IDLERS)
        give_up("a member can keep only %d idle connections", MAX_IDLERS);
    while (member->idler_count < member->slot->idlers) {
        struct idler *idler = &member->idlers[member->idler_count++];
        uint32_t owner = member->number + MAX_MEMBERS * member->idler_count;

        idler->caller = caller_open();
        idler->task = task_open(idler->caller, (struct data){member->slot->load.product, owner});
        prepare(&idler->task);
    }
}

static void drop_idlers(struct member *member)
{
    while (member->idler_count > 0) {
        struct idler *idler = &member->idlers[--member->idler_count];

        job_call_and_wait(idler->task.job);
        check_output(idler->task.job, &idler->task.data);
        job_close(idler->task.job);
        caller_close(idler->caller);
    }
}

static void leave(struct member *member)
{
    for (unsigned i = 0; i < member->task_count; i++)
        job_close(member->tasks[i].job);
    caller_close(member->caller);
    exit(EXIT_SUCCESS);
}

static void obey(struct member *member, struct slot *slot)
{
    switch (slot->order) {
    case ORDER_PLACE_WEIGHTS:
        slot->shares_weights = job_shares_weights(ordered_task(member)->job);
        break;
    case ORDER_PREPARE:
        prepare(ordered_task(member));
        break;
    case ORDER_RUN:
        run(member->board, slot, ordered_task(member)->job);
        break;
    case ORDER_CHECK:
        check_output(ordered_task(member)->job, &ordered_task(member)->data);
        break;
    case ORDER_READ_MEMORY:
        slot->device_bytes = caller_device_bytes(member->caller);
        break;
    case ORDER_ADD_IDLERS:
        add_idlers(member);
        break;
    case ORDER_DROP_IDLERS:
        drop_idlers(member);
        break;
    case ORDER_LEAVE:
        leave(member);
    }
}

int main(int argc, char **argv)
{
    static struct member member;

    if (argc != 3)
        give_up("bench_crowd starts this, with its board's descriptor and a slot's number");
    member.number = (uint32_t)strtoul(argv[2], NULL, 10);
    member.board = mmap(NULL, sizeof *member.board, PROT_READ | PROT_WRITE, MAP_SHARED,
                        (int)strtol(argv[1], NULL, 10), 0);
    if (member.board == MAP_FAILED || member.number >= MAX_MEMBERS)
        give_up("there is no such board or slot");
    member.slot = &member.board->slots[member.number];
    member.caller = caller_open();
    for (;;) {
        sem_post(&member.board->done);
        while (sem_wait(&member.slot->ordered) != 0)
            continue;
        obey(&member, member.slot);
    }
}
