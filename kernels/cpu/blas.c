#include "kernels/cpu/blas.h"

#include <cblas.h>
#include <dlfcn.h>

#define LIBRARY "libopenblas.so.0"

static __typeof__(cblas_sgemm) *sgemm;
static __typeof__(openblas_get_num_threads) *get_threads;
static __typeof__(openblas_set_num_threads) *set_threads;

gemmd_status blas_open(unsigned threads, struct reason *why)
{
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);

    if (!library || !(*(void **)&sgemm = dlsym(library, "cblas_sgemm")) ||
        !(*(void **)&get_threads = dlsym(library, "openblas_get_num_threads")) ||
        !(*(void **)&set_threads = dlsym(library, "openblas_set_num_threads")))
        return REFUSE(why, GEMMD_NO_DEVICE, "cannot load OpenBLAS: %s", dlerror());
    if (threads)
        set_threads((int)threads);
    return GEMMD_OK;
}

unsigned blas_thread_count(void)
{
    return (unsigned)get_threads();
}

void blas_multiply(int m, int n, int k, float alpha, struct blas_matrix a, struct blas_matrix b,
                   float beta, float *c, int ldc)
{
    sgemm(CblasRowMajor, a.transposed ? CblasTrans : CblasNoTrans,
          b.transposed ? CblasNoTrans : CblasTrans, m, n, k, alpha, a.data, a.ld, b.data, b.ld,
          beta, c, ldc);
}
