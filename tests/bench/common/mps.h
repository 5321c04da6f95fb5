/* A private instance of NVIDIA's Multi-Process Service (MPS), which lets the kernels of several
 * processes run at once. It is an ordinary process, and changes no setting of the GPU. Processes
 * join it, or stay out, by the environment that they inherit from this one. */
#ifndef TESTS_BENCH_COMMON_MPS_H
#define TESTS_BENCH_COMMON_MPS_H

#include <sys/types.h>

struct mps {
    char folder[32];
    pid_t monitor;   /* a child that stops MPS when parent_pipe closes */
    int parent_pipe; /* the write end, which closes however this process ends */
};

/* Keeps later processes out of any MPS that the machine runs. */
void mps_avoid(void);

void mps_start(struct mps *mps);

/* CUDA silently runs without an MPS that it cannot reach, so callers should check this count. */
unsigned mps_client_count(const struct mps *mps);

void mps_finish(struct mps *mps);

#endif
