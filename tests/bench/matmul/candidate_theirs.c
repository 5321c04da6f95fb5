/* cuBLASLt's side: a captured graph, timed by events. */
#include <math.h>

#include "tests/bench/matmul/candidate.h"

static cudaEvent_t start, end;

static void open_theirs(struct candidate *candidate)
{
    candidate->graph = NULL;
    if (start)
        return;
    CUDA_MUST(cudaEventCreate(&start));
    CUDA_MUST(cudaEventCreate(&end));
}

static void close_theirs(struct candidate *candidate)
{
    if (candidate->graph)
        CUDA_MUST(cudaGraphExecDestroy(candidate->graph));
}

static char *operand(const struct candidate *candidate, gemmd_role role, struct sets sets,
                     unsigned expert)
{
    struct spot spot = workload_expert_spot(candidate->workload, THEIRS, role, sets, expert);

    return spot.space->data + spot.offset;
}

static void launch(const struct candidate *candidate, struct sets sets)
{
    for (unsigned expert = 0; expert < max_u64(candidate->workload->expert_count, 1); expert++) {
        const struct peer_plan *plan = &candidate->peer_plans[expert];

        peer_launch(&testbed.peer, plan, candidate->rank < plan->choice_count ? candidate->rank : 0,
                    operand(candidate, GEMMD_ROLE_A, sets, expert),
                    operand(candidate, GEMMD_ROLE_B, sets, expert),
                    operand(candidate, GEMMD_ROLE_D, sets, expert));
    }
}

static void record_graph(struct candidate *candidate)
{
    cudaGraph_t graph;

    close_theirs(candidate);
    CUDA_MUST(cudaStreamBeginCapture(testbed.peer.stream, cudaStreamCaptureModeThreadLocal));
    for (unsigned call = 0; call < candidate->calls; call++)
        launch(candidate, candidate_sets(candidate, call));
    CUDA_MUST(cudaStreamEndCapture(testbed.peer.stream, &graph));
    CUDA_MUST(cudaGraphInstantiate(&candidate->graph, graph, 0));
    CUDA_MUST(cudaGraphDestroy(graph));
    CUDA_MUST(cudaGraphUpload(candidate->graph, testbed.peer.stream));
}

static bool run_theirs_once(const struct candidate *candidate, struct sets sets)
{
    launch(candidate, sets);
    testbed_drain(THEIRS);
    return true;
}

static double run_their_burst(const struct candidate *candidate, uint64_t blocker_bytes)
{
    float ms;

    testbed_copy((struct spot){&testbed.bounce_buffers[THEIRS]},
                 (struct spot){&testbed.arenas[THEIRS], ARENA_BYTES - blocker_bytes},
                 blocker_bytes);
    CUDA_MUST(cudaEventRecord(start, testbed.peer.stream));
    CUDA_MUST(cudaGraphLaunch(candidate->graph, testbed.peer.stream));
    CUDA_MUST(cudaEventRecord(end, testbed.peer.stream));

    bool in_time = cudaEventQuery(start) == cudaErrorNotReady;
    CUDA_MUST(cudaEventSynchronize(end));
    CUDA_MUST(cudaEventElapsedTime(&ms, start, end));
    return in_time ? 1e3 * ms : NAN;
}

const struct side_ops their_ops = {open_theirs, close_theirs, record_graph, run_theirs_once,
                                   run_their_burst};
