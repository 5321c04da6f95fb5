/* OpenBLAS, opened at run time, since only the CPU's worker needs it. */
#ifndef KERNELS_CPU_BLAS_H
#define KERNELS_CPU_BLAS_H

#include <stdbool.h>

#include "proto/base/reason.h"

/* With row order: (i, j) is at data[i * ld + j], or at data[j * ld + i] if transposed. */
struct blas_matrix {
    const void *data;
    int ld;
    bool transposed;
};

/* With 0 threads there is one for each core that the process may use. OpenBLAS starts none of its
 * own: they would spin after each product, and their number would change its rounding. So each
 * product runs on the thread that asks for it, and several may ask at once. This sets variables of
 * the environment, so it comes before the process has other threads. */
gemmd_status blas_open(unsigned threads, struct reason *why);
unsigned blas_thread_count(void);

/* Whether this build of OpenBLAS can run only one product at a time. */
bool blas_is_serial(void);

/* c (m x n, row order) = a (m x k) * transpose(b (n x k)), plus c if `add`, in f32, f64 or c64 */
void blas_multiply(gemmd_type type, int m, int n, int k, struct blas_matrix a, struct blas_matrix b,
                   bool add, void *c, int ldc);

#endif
