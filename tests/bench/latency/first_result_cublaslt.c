#include "tests/bench/common/cublaslt.h"
#include "tests/bench/latency/first_result.h"

void compute_first_result(const gemmd_problem *problem, uint16_t *data)
{
    struct cublaslt_context cublaslt = cublaslt_open();
    struct cublaslt_plan plan = cublaslt_plan_create(&cublaslt, problem, 1);
    char *memory;

    CUDA_MUST(cudaMalloc((void **)&memory, 3 * MATRIX_BYTES));
    CUDA_MUST(
        cudaMemcpyAsync(memory, data, 2 * MATRIX_BYTES, cudaMemcpyHostToDevice, cublaslt.stream));
    cublaslt_launch(&cublaslt, &plan, 0, memory, memory + MATRIX_BYTES, memory + 2 * MATRIX_BYTES);
    CUDA_MUST(cudaMemcpyAsync((char *)data + 2 * MATRIX_BYTES, memory + 2 * MATRIX_BYTES,
                              MATRIX_BYTES, cudaMemcpyDeviceToHost, cublaslt.stream));
    CUDA_MUST(cudaStreamSynchronize(cublaslt.stream));
}
