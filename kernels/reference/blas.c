#include <cblas.h>

#include "kernels/reference/judge.h"

void multiply_by_blas(int m, int n, int k, const double *a, const double *b, double *to)
{
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, m, n, k, 1, a, k, b, k, 0, to, n);
}
