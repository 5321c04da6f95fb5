#include "tests/bench/peer.h"

#include <stdio.h>
#include <stdlib.h>

#define WORKSPACE_BYTES (UINT64_C(64) << 20)

void peer_check(int error, const char *call)
{
    if (error == 0)
        return;
    fprintf(stderr, "%s failed with error %d\n", call, error);
    exit(EXIT_FAILURE);
}

struct peer peer_open(void)
{
    struct peer peer;

    CUDA_MUST(cudaStreamCreateWithFlags(&peer.stream, cudaStreamNonBlocking));
    CUDA_MUST(cudaMalloc(&peer.workspace, WORKSPACE_BYTES));
    CUDA_MUST(cublasLtCreate(&peer.handle));
    return peer;
}

static cublasLtMatrixLayout_t layout_of(gemmd_type type, uint64_t rows, uint64_t cols,
                                        gemmd_transpose transposed)
{
    static const cudaDataType types[] = {
        [GEMMD_F32] = CUDA_R_32F, [GEMMD_F16] = CUDA_R_16F, [GEMMD_BF16] = CUDA_R_16BF};
    uint64_t stored_rows = transposed ? cols : rows, stored_cols = transposed ? rows : cols;
    cublasLtMatrixLayout_t layout;

    CUDA_MUST(cublasLtMatrixLayoutCreate(&layout, types[type], stored_rows, stored_cols,
                                         (int64_t)stored_rows));
    return layout;
}

static void set_transpose(cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t which,
                          gemmd_transpose transposed)
{
    cublasOperation_t value = transposed ? CUBLAS_OP_T : CUBLAS_OP_N;

    CUDA_MUST(cublasLtMatmulDescSetAttribute(operation, which, &value, sizeof value));
}

struct peer_plan peer_plan(const struct peer *peer, const gemmd_problem *problem)
{
    struct peer_plan plan = {
        .a = layout_of(problem->type, problem->m, problem->k, problem->trans_a),
        .b = layout_of(problem->type, problem->k, problem->n, problem->trans_b),
        .d = layout_of(problem->type, problem->m, problem->n, GEMMD_NO_TRANS)};
    const uint64_t workspace_bytes = WORKSPACE_BYTES;
    cublasLtMatmulPreference_t preference;
    int found = 0;

    CUDA_MUST(cublasLtMatmulDescCreate(&plan.operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    set_transpose(plan.operation, CUBLASLT_MATMUL_DESC_TRANSA, problem->trans_a);
    set_transpose(plan.operation, CUBLASLT_MATMUL_DESC_TRANSB, problem->trans_b);
    CUDA_MUST(cublasLtMatmulPreferenceCreate(&preference));
    CUDA_MUST(cublasLtMatmulPreferenceSetAttribute(preference,
                                                   CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                   &workspace_bytes, sizeof workspace_bytes));
    CUDA_MUST(cublasLtMatmulAlgoGetHeuristic(peer->handle, plan.operation, plan.a, plan.b, plan.d,
                                             plan.d, preference, 1, &plan.choice, &found));
    CUDA_MUST(found != 1);
    CUDA_MUST(cublasLtMatmulPreferenceDestroy(preference));
    return plan;
}

void peer_launch(const struct peer *peer, const struct peer_plan *plan, const void *a,
                 const void *b, void *d)
{
    static const float one = 1, zero = 0;

    CUDA_MUST(cublasLtMatmul(peer->handle, plan->operation, &one, a, plan->a, b, plan->b, &zero, d,
                             plan->d, d, plan->d, &plan->choice.algo, peer->workspace,
                             WORKSPACE_BYTES, peer->stream));
}
