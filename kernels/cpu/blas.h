/* OpenBLAS, opened at run time: it starts its threads when loaded, and only the CPU's worker
 * should pay for those. */
#ifndef KERNELS_CPU_BLAS_H
#define KERNELS_CPU_BLAS_H

#include <stdbool.h>

#include "proto/reason.h"

/* With row order: (i, j) is at data[i * ld + j], or at data[j * ld + i] if transposed. */
struct blas_matrix {
    const float *data;
    int ld;
    bool transposed;
};

/* 0 threads leaves the choice to OpenBLAS. */
gemmd_status blas_open(unsigned threads, struct reason *why);
unsigned blas_thread_count(void);

/* c (m x n, row order) = alpha * a (m x k) * transpose(b (n x k)) + beta * c */
void blas_multiply(int m, int n, int k, float alpha, struct blas_matrix a, struct blas_matrix b,
                   float beta, float *c, int ldc);

#endif
