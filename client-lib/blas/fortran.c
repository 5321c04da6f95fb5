/* The Fortran functions, which take everything by address. */
#include "client-lib/blas/route.h"

#include <stddef.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "the address of a 64-bit integer must serve as that of a 32-bit one");

/* For syrk and herk the options are uplo and trans, and m, b and ldb are unset. */
struct arguments {
    const char *options[2];
    const void *m, *n, *k, *alpha, *a, *lda, *b, *ldb, *beta;
    void *c;
    const void *ldc;
};

#define GEMM_PARAMETERS                                                                    \
    const char *trans_a, const char *trans_b, const void *m, const void *n, const void *k, \
        const void *alpha, const void *a, const void *lda, const void *b, const void *ldb, \
        const void *beta, void *c, const void *ldc
#define RANK_K_PARAMETERS                                                                 \
    const char *uplo, const char *trans, const void *n, const void *k, const void *alpha, \
        const void *a, const void *lda, const void *beta, void *c, const void *ldc

/* Fortran adds the lengths of the two strings. Callers in C often do not, so ours are not read. */
typedef void (*gemm_function)(GEMM_PARAMETERS, size_t, size_t);
typedef void (*rank_k_function)(RANK_K_PARAMETERS, size_t, size_t);

static const char transpose_letters[] = {
    [GEMMD_NO_TRANS] = 'N', [GEMMD_TRANS] = 'T', [GEMMD_CONJ_TRANS] = 'C'};

static bool is_letter(const char *option, char capital)
{
    return *option == capital || *option == capital - 'A' + 'a';
}

static gemmd_transpose transpose_of(const char *option)
{
    for (gemmd_transpose trans = 0; trans < sizeof transpose_letters; trans++)
        if (is_letter(option, transpose_letters[trans]))
            return trans;
    return BAD_TRANSPOSE;
}

static int64_t integer_at(const struct entry *entry, const void *address)
{
    return entry->has_wide_integers ? *(const int64_t *)address : *(const int32_t *)address;
}

static void read_arguments(const struct entry *entry, const void *arguments, struct blas_call *call)
{
    const struct arguments *given = arguments;
    const char *const *options = given->options;

    call->n = integer_at(entry, given->n);
    call->k = integer_at(entry, given->k);
    call->a = (struct factor){given->a, integer_at(entry, given->lda),
                              transpose_of(options[call->routine != GEMM])};
    call->c = given->c;
    call->ldc = integer_at(entry, given->ldc);
    call_read_scalars(call, given->alpha, given->beta);
    if (call->routine == GEMM) {
        call->m = integer_at(entry, given->m);
        call->b =
            (struct factor){given->b, integer_at(entry, given->ldb), transpose_of(options[1])};
    } else {
        call->part = is_letter(*options, 'U') ? UPPER : is_letter(*options, 'L') ? LOWER : BAD_PART;
        call_complete_rank_k(call);
    }
}

static void pass_on(blas_function own, enum routine routine, gemmd_type type, const void *arguments)
{
    const struct arguments *x = arguments;

    (void)type;
    if (routine == GEMM)
        ((gemm_function)own)(x->options[0], x->options[1], x->m, x->n, x->k, x->alpha, x->a, x->lda,
                             x->b, x->ldb, x->beta, x->c, x->ldc, 1, 1);
    else
        ((rank_k_function)own)(x->options[0], x->options[1], x->n, x->k, x->alpha, x->a, x->lda,
                               x->beta, x->c, x->ldc, 1, 1);
}

static void compute(blas_function own, const struct blas_call *call)
{
    union scalar alpha = call_scalar(call, call->alpha), beta = call_scalar(call, call->beta);
    struct arguments arguments = {
        {&transpose_letters[call->a.trans], &transpose_letters[call->b.trans]},
        &call->m,
        &call->n,
        &call->k,
        &alpha,
        call->a.data,
        &call->a.ld,
        call->b.data,
        &call->b.ld,
        &beta,
        call->c,
        &call->ldc};

    if (call->routine != GEMM) {
        arguments.options[1] = arguments.options[0];
        arguments.options[0] = call->part == UPPER ? "U" : "L";
    }
    pass_on(own, call->routine, call->type, &arguments);
}

static const struct convention fortran = {read_arguments, pass_on, compute};

#define DEFINE_GEMM(routine, letter, stem, type, scalar, prefix, suffix, is_wide)    \
    EXPORTED void prefix##letter##stem##suffix(GEMM_PARAMETERS);                     \
    void prefix##letter##stem##suffix(GEMM_PARAMETERS)                               \
    {                                                                                \
        struct arguments given = {                                                   \
            {trans_a, trans_b}, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc};       \
        ROUTE(fortran, routine, letter, stem, type, prefix, suffix, is_wide, given); \
    }

#define DEFINE_RANK_K(routine, letter, stem, type, scalar, prefix, suffix, is_wide)               \
    EXPORTED void prefix##letter##stem##suffix(RANK_K_PARAMETERS);                                \
    void prefix##letter##stem##suffix(RANK_K_PARAMETERS)                                          \
    {                                                                                             \
        struct arguments given = {{uplo, trans}, .n = n, k, alpha, a, lda, .beta = beta, c, ldc}; \
        ROUTE(fortran, routine, letter, stem, type, prefix, suffix, is_wide, given);              \
    }

DEFINE_ROUTINES(DEFINE_GEMM, DEFINE_RANK_K, , _, false)
DEFINE_ROUTINES(DEFINE_GEMM, DEFINE_RANK_K, , _64_, true)       /* NumPy 1's wheels */
DEFINE_ROUTINES(DEFINE_GEMM, DEFINE_RANK_K, scipy_, _, false)   /* SciPy's */
DEFINE_ROUTINES(DEFINE_GEMM, DEFINE_RANK_K, scipy_, _64_, true) /* NumPy 2's */
