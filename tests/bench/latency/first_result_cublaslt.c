#include "tests/bench/common/peer.h"
#include "tests/bench/latency/first_result.h"

void compute_first_result(const gemmd_problem *problem, uint16_t *data)
{
    struct peer peer = peer_open();
    struct peer_plan plan = peer_plan(&peer, problem, 1);
    char *memory;

    CUDA_MUST(cudaMalloc((void **)&memory, 3 * MATRIX_BYTES));
    CUDA_MUST(cudaMemcpyAsync(memory, data, 2 * MATRIX_BYTES, cudaMemcpyHostToDevice, peer.stream));
    peer_launch(&peer, &plan, 0, memory, memory + MATRIX_BYTES, memory + 2 * MATRIX_BYTES);
    CUDA_MUST(cudaMemcpyAsync((char *)data + 2 * MATRIX_BYTES, memory + 2 * MATRIX_BYTES,
                              MATRIX_BYTES, cudaMemcpyDeviceToHost, peer.stream));
    CUDA_MUST(cudaStreamSynchronize(peer.stream));
}
