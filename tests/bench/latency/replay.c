/* A sequence of small products, replayed and waited for, beside cuBLASLt's calls in a graph. */
#include "tests/bench/common/comparison.h"

#define REQUESTS 100
#define COPIES 4
#define ROUNDS 5
#define REPLAYS_PER_ROUND 60
#define REPLAYS ((size_t)ROUNDS * REPLAYS_PER_ROUND)

/* For the graphs to be built, and for the GPU to switch between the two sides' contexts. */
#define WARM_REPLAYS 40

struct recordings {
    struct comparison comparison;
    gemmd_sequence sequence;
    cudaGraphExec_t graph;
};

static void record_gemmd(struct recordings *recordings, gemmd_conn conn)
{
    gemmd_request requests[REQUESTS];

    for (unsigned i = 0; i < REQUESTS; i++) {
        const struct placement *copy = &recordings->comparison.gemmd_operands[i % COPIES];

        requests[i] = (gemmd_request){recordings->comparison.plan, copy->args, copy->arg_count};
    }
    must(gemmd_sequence_create(conn, requests, REQUESTS, &recordings->sequence));
}

static void record_cublaslt(struct recordings *recordings)
{
    cudaStream_t stream = recordings->comparison.cublaslt->stream;
    cudaGraph_t captured;

    CUDA_MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    comparison_launch_cublaslt(&recordings->comparison, REQUESTS);
    CUDA_MUST(cudaStreamEndCapture(stream, &captured));
    CUDA_MUST(cudaGraphInstantiateWithFlags(&recordings->graph, captured, 0));
    CUDA_MUST(cudaGraphDestroy(captured));
}

static void replay_gemmd(const struct recordings *recordings)
{
    gemmd_ticket ticket;

    must(gemmd_replay(recordings->comparison.queue, recordings->sequence, NULL, 0, &ticket));
    must(gemmd_wait(recordings->comparison.queue, ticket, GEMMD_FOREVER));
}

static void replay_cublaslt(const struct recordings *recordings)
{
    CUDA_MUST(cudaGraphLaunch(recordings->graph, recordings->comparison.cublaslt->stream));
    CUDA_MUST(cudaStreamSynchronize(recordings->comparison.cublaslt->stream));
}

static void submit_each(const struct recordings *recordings)
{
    comparison_time_gemmd(&recordings->comparison, REQUESTS);
}

static void time_round(const struct recordings *recordings, void (*run)(const struct recordings *),
                       double *us)
{
    for (int i = 0; i < WARM_REPLAYS; i++)
        run(recordings);
    for (int i = 0; i < REPLAYS_PER_ROUND; i++) {
        int64_t start = monotonic_ns();

        run(recordings);
        us[i] = us_since(start) / REQUESTS;
    }
}

/* The results that are judged first are a replay's alone. */
static void compare(gemmd_conn conn, const struct cublaslt_context *cublaslt, uint64_t size)
{
    static double gemmd_times[REPLAYS], cublaslt_times[REPLAYS], submitted[REPLAYS_PER_ROUND];
    static struct recordings recordings;
    gemmd_problem problem = {.op = GEMMD_OP_MATMUL, .type = GEMMD_BF16, .trans_a = GEMMD_TRANS};

    problem.m = problem.n = problem.k = size;
    comparison_open(&recordings.comparison, conn, cublaslt, problem, COPIES);
    record_gemmd(&recordings, conn);
    record_cublaslt(&recordings);
    for (size_t done = 0; done < REPLAYS; done += REPLAYS_PER_ROUND) {
        time_round(&recordings, replay_gemmd, gemmd_times + done);
        time_round(&recordings, replay_cublaslt, cublaslt_times + done);
    }
    for (unsigned i = 0; i < COPIES; i++)
        must(placement_reset(&recordings.comparison.gemmd_operands[i],
                             &recordings.comparison.sample));
    replay_gemmd(&recordings);
    comparison_judge(&recordings.comparison);
    time_round(&recordings, submit_each, submitted);

    double gemmd_us = percentile(gemmd_times, REPLAYS, 0.5),
           cublaslt_us = percentile(cublaslt_times, REPLAYS, 0.5);
    printf(
        "%d of bf16 TN %d^3, us each: gemmd replayed %.2f, submitted %.2f; cuBLASLt's graph %.2f; "
        "ratio %.2f\n",
        REQUESTS, (int)size, gemmd_us, percentile(submitted, REPLAYS_PER_ROUND, 0.5), cublaslt_us,
        cublaslt_us / gemmd_us);
    must(gemmd_sequence_destroy(recordings.sequence));
    CUDA_MUST(cudaGraphExecDestroy(recordings.graph));
    comparison_close(&recordings.comparison);
}

int main(void)
{
    static const uint64_t sizes[] = {32, 64, 128, 256, 512};
    struct daemon daemon;
    gemmd_conn conn = start_bench(&daemon, ON_GPU);
    struct cublaslt_context cublaslt = cublaslt_open();

    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        compare(conn, &cublaslt, sizes[i]);
    return daemon_finish(&daemon);
}
