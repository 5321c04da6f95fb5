#include "kernels/cpu/blas.h"

#include <cblas.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "proto/base/util.h"

#define LIBRARY "libopenblas.so.0"
#define MAX_THREADS_KEY "MAX_THREADS="

static __typeof__(cblas_sgemm) *sgemm;
static __typeof__(cblas_dgemm) *dgemm;
static __typeof__(cblas_zgemm) *zgemm;
static __typeof__(openblas_get_config) *get_config;
static __typeof__(openblas_set_num_threads) *set_threads;
static unsigned thread_count;

/* The serial build, as Debian compiles it, gives one work area to two threads that call it at once,
 * and so wrong results. */
static bool is_serial;
static pthread_mutex_t serial_lock = PTHREAD_MUTEX_INITIALIZER;

/* The variables are those by which users limit OpenBLAS, in its order of preference. */
static unsigned default_thread_count(void)
{
    static const char *const variables[] = {"OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS",
                                            "OMP_NUM_THREADS"};
    cpu_set_t allowed[8]; /* room for 8,192 cores */
    long cores = sched_getaffinity(0, sizeof allowed, allowed) == 0
                     ? CPU_COUNT_S(sizeof allowed, allowed)
                     : 1;

    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *text = getenv(variables[i]);
        long limit = text ? strtol(text, NULL, 10) : 0;

        if (limit > 0)
            return (unsigned)(limit < cores ? limit : cores);
    }
    return (unsigned)cores;
}

gemmd_status blas_open(unsigned threads, struct reason *why)
{
    thread_count = threads ? threads : default_thread_count();

    /* In the OpenMP build, a limit that is set by a call holds only for the calling thread. */
    if (setenv("OMP_NUM_THREADS", "1", true) != 0 || setenv("OPENBLAS_NUM_THREADS", "1", true) != 0)
        return REFUSE(why, GEMMD_NO_MEMORY, "no memory to set OpenBLAS's variables");

    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library || !(*(void **)&sgemm = dlsym(library, "cblas_sgemm")) ||
        !(*(void **)&dgemm = dlsym(library, "cblas_dgemm")) ||
        !(*(void **)&zgemm = dlsym(library, "cblas_zgemm")) ||
        !(*(void **)&get_config = dlsym(library, "openblas_get_config")) ||
        !(*(void **)&set_threads = dlsym(library, "openblas_set_num_threads")))
        return REFUSE(why, GEMMD_NO_DEVICE, "cannot load OpenBLAS: %s", dlerror());
    set_threads(1); /* for a program that had loaded it already */

    /* A threaded build has work areas for only so many callers. */
    const char *max_threads_text = strstr(get_config(), MAX_THREADS_KEY);
    is_serial = !max_threads_text;
    if (max_threads_text)
        thread_count = (unsigned)min_u64(
            thread_count, strtoul(max_threads_text + strlen(MAX_THREADS_KEY), NULL, 10));
    return GEMMD_OK;
}

bool blas_is_serial(void)
{
    return is_serial;
}

unsigned blas_thread_count(void)
{
    return thread_count;
}

void blas_multiply(gemmd_type type, int m, int n, int k, struct blas_matrix a, struct blas_matrix b,
                   bool add, void *c, int ldc)
{
    enum CBLAS_TRANSPOSE op_a = a.transposed ? CblasTrans : CblasNoTrans;
    enum CBLAS_TRANSPOSE op_b = b.transposed ? CblasNoTrans : CblasTrans;
    const double one[] = {1, 0}, beta[] = {add, 0};

    if (is_serial)
        pthread_mutex_lock(&serial_lock);
    if (type == GEMMD_F32)
        sgemm(CblasRowMajor, op_a, op_b, m, n, k, 1, a.data, a.ld, b.data, b.ld, add, c, ldc);
    else if (type == GEMMD_F64)
        dgemm(CblasRowMajor, op_a, op_b, m, n, k, 1, a.data, a.ld, b.data, b.ld, add, c, ldc);
    else
        zgemm(CblasRowMajor, op_a, op_b, m, n, k, one, a.data, a.ld, b.data, b.ld, beta, c, ldc);
    if (is_serial)
        pthread_mutex_unlock(&serial_lock);
}
