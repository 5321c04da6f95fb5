/* Calls to cuBLASLt in this process, as a baseline. These functions exit if it fails. */
#ifndef TESTS_BENCH_COMMON_CUBLASLT_H
#define TESTS_BENCH_COMMON_CUBLASLT_H

#include <cublasLt.h>
#include <cuda_runtime_api.h>

#include <gemmd/types.h>

#define MAX_CUBLASLT_CHOICES 8

#define CUDA_MUST(call) exit_on_cuda_error((int)(call), #call)
void exit_on_cuda_error(int error, const char *call);

struct cublaslt_context {
    cublasLtHandle_t handle;
    cudaStream_t stream;
    void *workspace;
};

struct cublaslt_plan {
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t a, b, d;
    const void *one;
    cublasLtMatmulHeuristicResult_t choices[MAX_CUBLASLT_CHOICES]; /* in its order of preference */
    int choice_count;
};

struct cublaslt_context cublaslt_open(void);

/* For a packed, column-major product with no epilogue, summed as precisely as gemmd does. FP8
 * may have f32 block scales: BLOCK_128's by columns, and BLOCK_128X128's by rows, of which each has
 * a multiple of four. */
struct cublaslt_plan cublaslt_plan_create(const struct cublaslt_context *cublaslt,
                                          const gemmd_problem *problem, int max_choices);
void cublaslt_plan_free(const struct cublaslt_plan *plan);

/* For the launches that follow. */
void cublaslt_set_scales(const struct cublaslt_plan *plan, const void *of_a, const void *of_b);

void cublaslt_launch(const struct cublaslt_context *cublaslt, const struct cublaslt_plan *plan,
                     int choice, const void *a, const void *b, void *d);

#endif
