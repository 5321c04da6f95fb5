/* cuBLASLt's side: a captured graph, timed by events. */
#include <math.h>

#include "tests/bench/matmul/candidate.h"

static cudaEvent_t start, end;

static void open_theirs(struct entrant *entrant)
{
    entrant->graph = NULL;
    if (start)
        return;
    CUDA_MUST(cudaEventCreate(&start));
    CUDA_MUST(cudaEventCreate(&end));
}

static void close_theirs(struct entrant *entrant)
{
    if (entrant->graph)
        CUDA_MUST(cudaGraphExecDestroy(entrant->graph));
}

static char *operand(const struct entrant *entrant, gemmd_role role, struct sets sets,
                     unsigned expert)
{
    struct spot spot = workload_expert_spot(entrant->workload, THEIRS, role, sets, expert);

    return spot.space->data + spot.offset;
}

static void launch(const struct entrant *entrant, struct sets sets)
{
    for (unsigned expert = 0; expert < max_u64(entrant->workload->expert_count, 1); expert++) {
        const struct peer_plan *plan = &entrant->peer_plans[expert];

        peer_launch(&rig.peer, plan, entrant->rank < plan->choice_count ? entrant->rank : 0,
                    operand(entrant, GEMMD_ROLE_A, sets, expert),
                    operand(entrant, GEMMD_ROLE_B, sets, expert),
                    operand(entrant, GEMMD_ROLE_D, sets, expert));
    }
}

static void record_graph(struct entrant *entrant)
{
    cudaGraph_t graph;

    close_theirs(entrant);
    CUDA_MUST(cudaStreamBeginCapture(rig.peer.stream, cudaStreamCaptureModeThreadLocal));
    for (unsigned call = 0; call < entrant->calls; call++)
        launch(entrant, entrant_sets(entrant, call));
    CUDA_MUST(cudaStreamEndCapture(rig.peer.stream, &graph));
    CUDA_MUST(cudaGraphInstantiate(&entrant->graph, graph, 0));
    CUDA_MUST(cudaGraphDestroy(graph));
    CUDA_MUST(cudaGraphUpload(entrant->graph, rig.peer.stream));
}

static bool run_theirs_once(const struct entrant *entrant, struct sets sets)
{
    launch(entrant, sets);
    rig_drain(THEIRS);
    return true;
}

static double run_their_burst(const struct entrant *entrant, uint64_t blocker_bytes)
{
    float ms;

    rig_copy((struct spot){&rig.landings[THEIRS]},
             (struct spot){&rig.arenas[THEIRS], ARENA_BYTES - blocker_bytes}, blocker_bytes);
    CUDA_MUST(cudaEventRecord(start, rig.peer.stream));
    CUDA_MUST(cudaGraphLaunch(entrant->graph, rig.peer.stream));
    CUDA_MUST(cudaEventRecord(end, rig.peer.stream));

    bool in_time = cudaEventQuery(start) == cudaErrorNotReady;
    CUDA_MUST(cudaEventSynchronize(end));
    CUDA_MUST(cudaEventElapsedTime(&ms, start, end));
    return in_time ? 1e3 * ms : NAN;
}

const struct side_ops their_ops = {open_theirs, close_theirs, record_graph, run_theirs_once,
                                   run_their_burst};
