/* cuBLASLt in this process. These exit if it fails. */
#ifndef TESTS_BENCH_PEER_H
#define TESTS_BENCH_PEER_H

#include <cublasLt.h>
#include <cuda_runtime_api.h>

#include <gemmd/types.h>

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
    cublasLtMatmulHeuristicResult_t choice;
};

struct peer peer_open(void);

/* For a packed, column-major product with no epilogue: its first choice, summing in f32. */
struct peer_plan peer_plan(const struct peer *peer, const gemmd_problem *problem);

void peer_launch(const struct peer *peer, const struct peer_plan *plan, const void *a,
                 const void *b, void *d);

#endif
