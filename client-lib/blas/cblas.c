/* The CBLAS functions.
 *
 * On 64-bit Linux an integer argument fills a 64-bit register or stack slot whatever its width. So
 * all are taken and passed on whole, and narrowed only to be read. That also suits a BLAS that has
 * 64-bit integers under the plain names. */
#include "client-lib/blas/route.h"

enum {
    CBLAS_ROW_MAJOR = 101,
    CBLAS_COL_MAJOR = 102,
    CBLAS_NO_TRANS = 111, /* the other two follow, in gemmd's order */
    CBLAS_UPPER = 121,
    CBLAS_LOWER = 122,
};

/* For syrk and herk the options are uplo and trans, and m, b and ldb are unset. */
struct arguments {
    int order, options[2];
    int64_t m, n, k;
    const void *alpha, *a;
    int64_t lda;
    const void *b;
    int64_t ldb;
    const void *beta;
    void *c;
    int64_t ldc;
};

/* A real scalar comes by value, and a complex one by address. */
#define FLOAT_TYPE float
#define DOUBLE_TYPE double
#define COMPLEX_TYPE const void *
#define FLOAT_ADDRESS(scalar) (&(scalar))
#define DOUBLE_ADDRESS(scalar) (&(scalar))
#define COMPLEX_ADDRESS(scalar) (scalar)

#define GEMM_PARAMETERS(scalar)                                                                \
    int order, int trans_a, int trans_b, int64_t m, int64_t n, int64_t k, scalar##_TYPE alpha, \
        const void *a, int64_t lda, const void *b, int64_t ldb, scalar##_TYPE beta, void *c,   \
        int64_t ldc
#define RANK_K_PARAMETERS(scalar)                                                             \
    int order, int uplo, int trans, int64_t n, int64_t k, scalar##_TYPE alpha, const void *a, \
        int64_t lda, scalar##_TYPE beta, void *c, int64_t ldc

static gemmd_transpose transpose_of(int option)
{
    unsigned trans = (unsigned)option - CBLAS_NO_TRANS;

    return trans <= GEMMD_CONJ_TRANS ? trans : BAD_TRANSPOSE;
}

static int64_t integer_in(const struct entry *entry, int64_t slot)
{
    return entry->has_wide_integers ? slot : (int32_t)slot;
}

static void read_arguments(const struct entry *entry, const void *arguments, struct blas_call *call)
{
    const struct arguments *given = arguments;
    const int *options = given->options;

    call->n = integer_in(entry, given->n);
    call->k = integer_in(entry, given->k);
    call->a = (struct factor){given->a, integer_in(entry, given->lda),
                              transpose_of(options[call->routine != GEMM])};
    call->c = given->c;
    call->ldc = integer_in(entry, given->ldc);
    call_read_scalars(call, given->alpha, given->beta);
    if (call->routine == GEMM) {
        call->m = integer_in(entry, given->m);
        call->b =
            (struct factor){given->b, integer_in(entry, given->ldb), transpose_of(options[1])};
    } else {
        call->part = *options == CBLAS_UPPER ? UPPER : *options == CBLAS_LOWER ? LOWER : BAD_PART;
        call_complete_rank_k(call);
    }
    if (given->order == CBLAS_ROW_MAJOR)
        call_transpose(call);
    else if (given->order != CBLAS_COL_MAJOR)
        call->part = BAD_PART;
}

#define PASS_ON(scalar, alpha, beta)                                                               \
    (routine == GEMM                                                                               \
         ? ((void (*)(GEMM_PARAMETERS(scalar)))own)(x->order, x->options[0], x->options[1], x->m,  \
                                                    x->n, x->k, alpha, x->a, x->lda, x->b, x->ldb, \
                                                    beta, x->c, x->ldc)                            \
         : ((void (*)(RANK_K_PARAMETERS(scalar)))own)(x->order, x->options[0], x->options[1],      \
                                                      x->n, x->k, alpha, x->a, x->lda, beta, x->c, \
                                                      x->ldc))

static void pass_on(blas_function own, enum routine routine, gemmd_type type, const void *arguments)
{
    const struct arguments *x = arguments;

    if (is_complex(type) && routine != HERK)
        PASS_ON(COMPLEX, x->alpha, x->beta);
    else if (type == GEMMD_F32 || type == GEMMD_C32)
        PASS_ON(FLOAT, *(const float *)x->alpha, *(const float *)x->beta);
    else
        PASS_ON(DOUBLE, *(const double *)x->alpha, *(const double *)x->beta);
}

static void compute(blas_function own, const struct blas_call *call)
{
    union scalar alpha = call_scalar(call, call->alpha), beta = call_scalar(call, call->beta);
    struct arguments arguments = {
        CBLAS_COL_MAJOR, {CBLAS_NO_TRANS + (int)call->a.trans, CBLAS_NO_TRANS + (int)call->b.trans},
        call->m,         call->n,
        call->k,         &alpha,
        call->a.data,    call->a.ld,
        call->b.data,    call->b.ld,
        &beta,           call->c,
        call->ldc};

    if (call->routine != GEMM) {
        arguments.options[1] = arguments.options[0];
        arguments.options[0] = call->part == UPPER ? CBLAS_UPPER : CBLAS_LOWER;
    }
    pass_on(own, call->routine, call->type, &arguments);
}

static const struct convention cblas = {read_arguments, pass_on, compute};

#define DEFINE_GEMM(routine, letter, stem, type, scalar, prefix, suffix, is_wide)        \
    EXPORTED void prefix##letter##stem##suffix(GEMM_PARAMETERS(scalar));                 \
    void prefix##letter##stem##suffix(GEMM_PARAMETERS(scalar))                           \
    {                                                                                    \
        struct arguments given = {                                                       \
            order, {trans_a, trans_b},     m, n,  k, scalar##_ADDRESS(alpha), a, lda, b, \
            ldb,   scalar##_ADDRESS(beta), c, ldc};                                      \
        ROUTE(cblas, routine, letter, stem, type, prefix, suffix, is_wide, given);       \
    }

#define DEFINE_RANK_K(routine, letter, stem, type, scalar, prefix, suffix, is_wide) \
    EXPORTED void prefix##letter##stem##suffix(RANK_K_PARAMETERS(scalar));          \
    void prefix##letter##stem##suffix(RANK_K_PARAMETERS(scalar))                    \
    {                                                                               \
        struct arguments given = {order,                                            \
                                  {uplo, trans},                                    \
                                  .n = n,                                           \
                                  k,                                                \
                                  scalar##_ADDRESS(alpha),                          \
                                  a,                                                \
                                  lda,                                              \
                                  .beta = scalar##_ADDRESS(beta),                   \
                                  c,                                                \
                                  ldc};                                             \
        ROUTE(cblas, routine, letter, stem, type, prefix, suffix, is_wide, given);  \
    }

DEFINE_ROUTINES(DEFINE_GEMM, DEFINE_RANK_K, cblas_, , false)
DEFINE_ROUTINES(DEFINE_GEMM, DEFINE_RANK_K, cblas_, 64_, true)       /* NumPy 1's wheels */
DEFINE_ROUTINES(DEFINE_GEMM, DEFINE_RANK_K, scipy_cblas_, , false)   /* SciPy's */
DEFINE_ROUTINES(DEFINE_GEMM, DEFINE_RANK_K, scipy_cblas_, 64_, true) /* NumPy 2's */
