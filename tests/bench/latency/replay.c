/* A sequence of small products, replayed and waited for, beside cuBLASLt's calls in a graph. */
#include "tests/bench/common/side_by_side.h"

#define REQUESTS 100
#define COPIES 4
#define ROUNDS 5
#define REPLAYS_PER_ROUND 60
#define REPLAYS ((size_t)ROUNDS * REPLAYS_PER_ROUND)

/* For the graphs to be built, and for the GPU to switch between the two sides' contexts. */
#define WARM_REPLAYS 40

struct replayed {
    struct side_by_side pair;
    gemmd_sequence sequence;
    cudaGraphExec_t graph;
};

static void record_ours(struct replayed *both, gemmd_conn conn)
{
    gemmd_request requests[REQUESTS];

    for (unsigned i = 0; i < REQUESTS; i++) {
        const struct placement *copy = &both->pair.ours[i % COPIES];

        requests[i] = (gemmd_request){both->pair.plan, copy->args, copy->arg_count};
    }
    must(gemmd_sequence_create(conn, requests, REQUESTS, &both->sequence));
}

static void record_theirs(struct replayed *both)
{
    cudaStream_t stream = both->pair.peer->stream;
    cudaGraph_t captured;

    CUDA_MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    side_by_side_launch_theirs(&both->pair, REQUESTS);
    CUDA_MUST(cudaStreamEndCapture(stream, &captured));
    CUDA_MUST(cudaGraphInstantiateWithFlags(&both->graph, captured, 0));
    CUDA_MUST(cudaGraphDestroy(captured));
}

static void replay_ours(const struct replayed *both)
{
    gemmd_ticket ticket;

    must(gemmd_replay(both->pair.queue, both->sequence, NULL, 0, &ticket));
    must(gemmd_wait(both->pair.queue, ticket, GEMMD_FOREVER));
}

static void replay_theirs(const struct replayed *both)
{
    CUDA_MUST(cudaGraphLaunch(both->graph, both->pair.peer->stream));
    CUDA_MUST(cudaStreamSynchronize(both->pair.peer->stream));
}

static void submit_each(const struct replayed *both)
{
    side_by_side_time_ours(&both->pair, REQUESTS);
}

static void time_round(const struct replayed *both, void (*run)(const struct replayed *),
                       double *us)
{
    for (int i = 0; i < WARM_REPLAYS; i++)
        run(both);
    for (int i = 0; i < REPLAYS_PER_ROUND; i++) {
        int64_t start = monotonic_ns();

        run(both);
        us[i] = us_since(start) / REQUESTS;
    }
}

/* The results that are judged first are a replay's alone. */
static void compare(gemmd_conn conn, const struct peer *peer, uint64_t size)
{
    static double ours[REPLAYS], theirs[REPLAYS], submitted[REPLAYS_PER_ROUND];
    static struct replayed both;
    gemmd_problem problem = {.op = GEMMD_OP_MATMUL, .type = GEMMD_BF16, .trans_a = GEMMD_TRANS};

    problem.m = problem.n = problem.k = size;
    side_by_side_open(&both.pair, conn, peer, problem, COPIES);
    record_ours(&both, conn);
    record_theirs(&both);
    for (size_t done = 0; done < REPLAYS; done += REPLAYS_PER_ROUND) {
        time_round(&both, replay_ours, ours + done);
        time_round(&both, replay_theirs, theirs + done);
    }
    for (unsigned i = 0; i < COPIES; i++)
        must(placement_reset(&both.pair.ours[i], &both.pair.sample));
    replay_ours(&both);
    side_by_side_judge(&both.pair);
    time_round(&both, submit_each, submitted);

    double our_us = percentile(ours, REPLAYS, 0.5), their_us = percentile(theirs, REPLAYS, 0.5);
    printf(
        "%d of bf16 TN %d^3, us each: gemmd replayed %.2f, submitted %.2f; cuBLASLt's graph %.2f; "
        "ratio %.2f\n",
        REQUESTS, (int)size, our_us, percentile(submitted, REPLAYS_PER_ROUND, 0.5), their_us,
        their_us / our_us);
    must(gemmd_sequence_destroy(both.sequence));
    CUDA_MUST(cudaGraphExecDestroy(both.graph));
    side_by_side_close(&both.pair);
}

int main(void)
{
    static const uint64_t sizes[] = {32, 64, 128, 256, 512};
    struct daemon daemon;
    gemmd_conn conn = start_bench(&daemon, ON_GPU);
    struct peer peer = peer_open();

    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        compare(conn, &peer, sizes[i]);
    return daemon_finish(&daemon);
}
