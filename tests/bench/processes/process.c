/* One process of bench_crowd. It sleeps until its slot has an order, and dies with its parent. */
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/bench/common/harness.h"
#include "tests/bench/processes/check.h"

#define MAX_CACHED_JOBS 8
#define MAX_IDLE_CLIENTS 64

struct cached_job {
    struct operand_data data;
    struct job *job;
    bool is_set_up;
};

struct idle_client {
    struct backend *backend;
    struct cached_job cached_job;
};

struct process {
    struct shared_state *shared;
    struct process_slot *slot;
    uint32_t number;
    struct backend *backend;
    struct cached_job cached_jobs[MAX_CACHED_JOBS];
    struct idle_client idle_clients[MAX_IDLE_CLIENTS];
    unsigned job_count, idle_client_count;
};

static bool is_same(struct product a, struct product b)
{
    return a.m == b.m && a.n == b.n && a.k == b.k && a.has_common_weights == b.has_common_weights;
}

static struct cached_job cached_job_open(struct backend *backend, struct operand_data data)
{
    return (struct cached_job){data, job_open(backend, &data)};
}

/* Products are kept, since later cases use them again. */
static struct cached_job *current_job(struct process *process)
{
    struct operand_data data = {process->slot->load.product, process->number};

    for (unsigned i = 0; i < process->job_count; i++)
        if (is_same(process->cached_jobs[i].data.product, data.product))
            return &process->cached_jobs[i];
    if (process->job_count == MAX_CACHED_JOBS)
        give_up("a member can keep only %d products", MAX_CACHED_JOBS);
    process->cached_jobs[process->job_count] = cached_job_open(process->backend, data);
    return &process->cached_jobs[process->job_count++];
}

/* The first call loads its kernel, which can take longer than a warm-up. */
static void prepare(struct cached_job *cached_job)
{
    if (!cached_job->is_set_up) {
        job_finish_setup(cached_job->job, &cached_job->data);
        job_call_and_wait(cached_job->job);
    }
    cached_job->is_set_up = true;
    poison_output(cached_job->job, &cached_job->data);
}

/* A call that outlasts the window still has its latency counted, or starving would look good. */
static void call_one_at_a_time(const struct shared_state *shared, struct process_slot *slot,
                               struct job *job)
{
    int64_t before_ns = monotonic_ns();

    do {
        job_call_and_wait(job);

        int64_t after_ns = monotonic_ns();
        if (after_ns >= shared->start_ns) {
            double bucket = log1p((double)(after_ns - before_ns)) / log(BUCKET_GROWTH);

            slot->buckets[min_u64((uint64_t)bucket, BUCKETS - 1)]++;
            slot->calls += after_ns < shared->end_ns;
        }
        if (slot->load.pause_us)
            usleep(slot->load.pause_us);
        before_ns = monotonic_ns();
    } while (before_ns < shared->end_ns);
}

static void keep_queued(const struct shared_state *shared, struct process_slot *slot,
                        struct job *job)
{
    unsigned unfinished = 0;
    int64_t now_ns;

    do {
        for (; unfinished < slot->load.depth; unfinished++)
            job_submit(job);
        job_await_oldest(job);
        unfinished--;
        now_ns = monotonic_ns();
        slot->calls += now_ns >= shared->start_ns && now_ns < shared->end_ns;
    } while (now_ns < shared->end_ns);
    for (; unfinished > 0; unfinished--)
        job_await_oldest(job);
}

static void run(const struct shared_state *shared, struct process_slot *slot, struct job *job)
{
    slot->calls = 0;
    memset(slot->buckets, 0, sizeof slot->buckets);
    if (slot->load.depth == 1)
        call_one_at_a_time(shared, slot, job);
    else
        keep_queued(shared, slot, job);
}

static void add_idle_clients(struct process *process)
{
    if (process->slot->idle_clients > MAX_IDLE_CLIENTS)
        give_up("a member can keep only %d idle connections", MAX_IDLE_CLIENTS);
    while (process->idle_client_count < process->slot->idle_clients) {
        struct idle_client *idle_client = &process->idle_clients[process->idle_client_count++];
        uint32_t client_seed = process->number + MAX_PROCESSES * process->idle_client_count;

        idle_client->backend = backend_open();
        idle_client->cached_job = cached_job_open(
            idle_client->backend, (struct operand_data){process->slot->load.product, client_seed});
        prepare(&idle_client->cached_job);
    }
}

static void drop_idle_clients(struct process *process)
{
    while (process->idle_client_count > 0) {
        struct idle_client *idle_client = &process->idle_clients[--process->idle_client_count];

        job_call_and_wait(idle_client->cached_job.job);
        check_output(idle_client->cached_job.job, &idle_client->cached_job.data);
        job_close(idle_client->cached_job.job);
        backend_close(idle_client->backend);
    }
}

static void close_and_exit(struct process *process)
{
    for (unsigned i = 0; i < process->job_count; i++)
        job_close(process->cached_jobs[i].job);
    backend_close(process->backend);
    exit(EXIT_SUCCESS);
}

static void execute_command(struct process *process, struct process_slot *slot)
{
    switch (slot->command) {
    case COMMAND_PLACE_WEIGHTS:
        slot->shares_weights = job_shares_weights(current_job(process)->job);
        break;
    case COMMAND_PREPARE:
        prepare(current_job(process));
        break;
    case COMMAND_RUN:
        run(process->shared, slot, current_job(process)->job);
        break;
    case COMMAND_CHECK:
        check_output(current_job(process)->job, &current_job(process)->data);
        break;
    case COMMAND_READ_MEMORY:
        slot->device_bytes = backend_device_bytes(process->backend);
        break;
    case COMMAND_ADD_IDLE_CLIENTS:
        add_idle_clients(process);
        break;
    case COMMAND_DROP_IDLE_CLIENTS:
        drop_idle_clients(process);
        break;
    case COMMAND_EXIT:
        close_and_exit(process);
    }
}

int main(int argc, char **argv)
{
    static struct process process;

    if (argc != 3)
        give_up("bench_crowd starts this, with its board's descriptor and a slot's number");
    process.number = (uint32_t)strtoul(argv[2], NULL, 10);
    process.shared = mmap(NULL, sizeof *process.shared, PROT_READ | PROT_WRITE, MAP_SHARED,
                          (int)strtol(argv[1], NULL, 10), 0);
    if (process.shared == MAP_FAILED || process.number >= MAX_PROCESSES)
        give_up("there is no such board or slot");
    process.slot = &process.shared->slots[process.number];
    process.backend = backend_open();
    for (;;) {
        sem_post(&process.shared->done);
        while (sem_wait(&process.slot->has_command) != 0)
            continue;
        execute_command(&process, process.slot);
    }
}
