/* cuBLASLt's side: a captured graph, timed by events. */
#include <math.h>

#include "tests/bench/matmul/candidate.h"

static cudaEvent_t start, end;

static void open_cublaslt(struct candidate *candidate)
{
    candidate->graph = NULL;
    if (start)
        return;
    CUDA_MUST(cudaEventCreate(&start));
    CUDA_MUST(cudaEventCreate(&end));
}

static void close_cublaslt(struct candidate *candidate)
{
    if (candidate->graph)
        CUDA_MUST(cudaGraphExecDestroy(candidate->graph));
}

static char *operand(const struct candidate *candidate, gemmd_role role, struct set_indices sets,
                     unsigned expert)
{
    struct location location =
        workload_expert_location(candidate->workload, SIDE_CUBLASLT, role, sets, expert);

    return location.block->data + location.offset;
}

static void launch(const struct candidate *candidate, struct set_indices sets)
{
    for (unsigned expert = 0; expert < max_u64(candidate->workload->expert_count, 1); expert++) {
        const struct cublaslt_plan *plan = &candidate->cublaslt_plans[expert];

        if (candidate->workload->roles & ROLE(SCALE_A))
            cublaslt_set_scales(plan, operand(candidate, GEMMD_ROLE_SCALE_A, sets, expert),
                                operand(candidate, GEMMD_ROLE_SCALE_B, sets, expert));
        cublaslt_launch(&fixture.cublaslt, plan,
                        candidate->rank < plan->choice_count ? candidate->rank : 0,
                        operand(candidate, GEMMD_ROLE_A, sets, expert),
                        operand(candidate, GEMMD_ROLE_B, sets, expert),
                        operand(candidate, GEMMD_ROLE_D, sets, expert));
    }
}

static void record_graph(struct candidate *candidate)
{
    cudaGraph_t graph;

    close_cublaslt(candidate);
    CUDA_MUST(cudaStreamBeginCapture(fixture.cublaslt.stream, cudaStreamCaptureModeThreadLocal));
    for (unsigned call = 0; call < candidate->calls; call++)
        launch(candidate, candidate_set_indices(candidate, call));
    CUDA_MUST(cudaStreamEndCapture(fixture.cublaslt.stream, &graph));
    CUDA_MUST(cudaGraphInstantiate(&candidate->graph, graph, 0));
    CUDA_MUST(cudaGraphDestroy(graph));
    CUDA_MUST(cudaGraphUpload(candidate->graph, fixture.cublaslt.stream));
}

static bool run_cublaslt_once(const struct candidate *candidate, struct set_indices sets)
{
    launch(candidate, sets);
    fixture_wait_for_copies(SIDE_CUBLASLT);
    return true;
}

static double run_cublaslt_burst(const struct candidate *candidate, uint64_t delay_bytes)
{
    float ms;

    fixture_copy((struct location){&fixture.bounce_buffers[SIDE_CUBLASLT]},
                 (struct location){&fixture.arenas[SIDE_CUBLASLT], ARENA_BYTES - delay_bytes},
                 delay_bytes);
    CUDA_MUST(cudaEventRecord(start, fixture.cublaslt.stream));
    CUDA_MUST(cudaGraphLaunch(candidate->graph, fixture.cublaslt.stream));
    CUDA_MUST(cudaEventRecord(end, fixture.cublaslt.stream));

    bool in_time = cudaEventQuery(start) == cudaErrorNotReady;
    CUDA_MUST(cudaEventSynchronize(end));
    CUDA_MUST(cudaEventElapsedTime(&ms, start, end));
    return in_time ? 1e3 * ms : NAN;
}

const struct side_ops cublaslt_side_ops = {open_cublaslt, close_cublaslt, record_graph,
                                           run_cublaslt_once, run_cublaslt_burst};
