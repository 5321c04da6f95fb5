#include <stdlib.h>

#include "tests/bench/common/peer.h"
#include "tests/bench/processes/caller.h"

struct caller {
    struct peer peer;
    cudaEvent_t finished[FULL_QUEUE];
    uint64_t submitted, awaited;
};

struct job {
    struct caller *caller;
    struct peer_plan plan;
    char *a, *b, *d;
};

struct caller *caller_open(void)
{
    struct caller *caller = must_allocate(sizeof *caller);

    caller->peer = peer_open();
    for (unsigned i = 0; i < FULL_QUEUE; i++)
        CUDA_MUST(cudaEventCreateWithFlags(&caller->finished[i], cudaEventDisableTiming));
    return caller;
}

/* The rest goes with the process. */
void caller_close(struct caller *caller)
{
    CUDA_MUST(cudaStreamSynchronize(caller->peer.stream));
    free(caller);
}

uint64_t caller_device_bytes(const struct caller *caller)
{
    size_t free_bytes, total_bytes;

    (void)caller;
    CUDA_MUST(cudaMemGetInfo(&free_bytes, &total_bytes));
    return total_bytes - free_bytes;
}

/* On the products' own stream, which does not wait for the default one. */
static void copy(const struct job *job, void *to, const void *from, uint64_t bytes)
{
    CUDA_MUST(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, job->caller->peer.stream));
    CUDA_MUST(cudaStreamSynchronize(job->caller->peer.stream));
}

static char *place(const struct job *job, const struct data *data, gemmd_role role)
{
    void *input = data_make(data, role), *placed;

    CUDA_MUST(cudaMalloc(&placed, data_bytes(data, role)));
    copy(job, placed, input, data_bytes(data, role));
    free(input);
    return placed;
}

struct job *job_open(struct caller *caller, const struct data *data)
{
    struct job *job = must_allocate(sizeof *job);

    job->caller = caller;
    job->a = place(job, data, GEMMD_ROLE_A);
    return job;
}

void job_complete(struct job *job, const struct data *data)
{
    gemmd_problem problem = data_problem(data);

    job->b = place(job, data, GEMMD_ROLE_B);
    CUDA_MUST(cudaMalloc((void **)&job->d, data_bytes(data, GEMMD_ROLE_D)));
    job->plan = peer_plan(&job->caller->peer, &problem, 1);
}

void job_close(struct job *job)
{
    free(job);
}

bool job_shares_weights(const struct job *job)
{
    (void)job;
    return false;
}

static void launch(const struct job *job)
{
    peer_launch(&job->caller->peer, &job->plan, 0, job->a, job->b, job->d);
}

void job_call_and_wait(struct job *job)
{
    launch(job);
    CUDA_MUST(cudaStreamSynchronize(job->caller->peer.stream));
}

void job_submit(struct job *job)
{
    struct caller *caller = job->caller;
    cudaEvent_t finished = caller->finished[caller->submitted++ % FULL_QUEUE];

    launch(job);
    CUDA_MUST(cudaEventRecord(finished, caller->peer.stream));
}

void job_await_oldest(struct job *job)
{
    CUDA_MUST(cudaEventSynchronize(job->caller->finished[job->caller->awaited++ % FULL_QUEUE]));
}

void job_write_output(struct job *job, uint64_t offset, const void *from, uint64_t bytes)
{
    copy(job, job->d + offset, from, bytes);
}

void job_read_output(struct job *job, uint64_t offset, void *to, uint64_t bytes)
{
    copy(job, to, job->d + offset, bytes);
}
