/* cuBLASLt in this process. These exit if it fails. */
#ifndef TESTS_BENCH_PEER_H
#define TESTS_BENCH_PEER_H

#include <cublasLt.h>
#include <cuda_runtime_api.h>

#include <gemmd/types.h>

#define MAX_PEER_CHOICES 8

#define CUDA_MUST(call) peer_check((int)(call), #call)
void peer_check(int error, const char *call);

struct peer {
    cublasLtHandle_t handle;
    cudaStream_t stream;
    void *workspace;
};

struct peer_plan {
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t a, b, d;
    const void *one;
    cublasLtMatmulHeuristicResult_t choices[MAX_PEER_CHOICES]; /* in its order of preference */
    int choice_count;
};

struct peer peer_open(void);

/* For a packed, column-major product with no epilogue, summed as precisely as gemmd does. */
struct peer_plan peer_plan(const struct peer *peer, const gemmd_problem *problem, int max_choices);
void peer_plan_free(const struct peer_plan *plan);

void peer_launch(const struct peer *peer, const struct peer_plan *plan, int choice, const void *a,
                 const void *b, void *d);

#endif
