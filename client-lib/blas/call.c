#include "client-lib/blas/call.h"

bool is_complex(gemmd_type type)
{
    return type == GEMMD_C32 || type == GEMMD_C64;
}

static bool is_single(gemmd_type type)
{
    return type == GEMMD_F32 || type == GEMMD_C32;
}

int64_t element_bytes(gemmd_type type)
{
    return (is_single(type) ? 4 : 8) * (is_complex(type) ? 2 : 1);
}

void call_read_scalars(struct blas_call *call, const void *alpha, const void *beta)
{
    int parts = is_complex(call->type) && call->routine != HERK ? 2 : 1;
    bool single = is_single(call->type);

    for (int i = 0; i < parts; i++) {
        call->alpha[i] = single ? ((const float *)alpha)[i] : ((const double *)alpha)[i];
        call->beta[i] = single ? ((const float *)beta)[i] : ((const double *)beta)[i];
    }
}

union scalar call_scalar(const struct blas_call *call, const double value[2])
{
    if (is_single(call->type))
        return (union scalar){.f32 = {(float)value[0], (float)value[1]}};
    return (union scalar){.f64 = {value[0], value[1]}};
}

/* Of A's two appearances in a syrk or herk, one is plain and the other has this. */
static gemmd_transpose rank_k_transpose(const struct blas_call *call)
{
    return call->routine == HERK ? GEMMD_CONJ_TRANS : GEMMD_TRANS;
}

void call_complete_rank_k(struct blas_call *call)
{
    if (call->a.trans == GEMMD_CONJ_TRANS && !is_complex(call->type))
        call->a.trans = GEMMD_TRANS;
    if (call->a.trans != GEMMD_NO_TRANS && call->a.trans != rank_k_transpose(call))
        call->a.trans = BAD_TRANSPOSE;
    call->m = call->n;
    call->b = call->a;
    call->b.trans = call->a.trans == GEMMD_NO_TRANS ? rank_k_transpose(call) : GEMMD_NO_TRANS;
}

void call_transpose(struct blas_call *call)
{
    struct blas_call given = *call;

    call->m = given.n;
    call->n = given.m;
    call->a = given.b;
    call->b = given.a;
    if (given.part == UPPER || given.part == LOWER)
        call->part = given.part == UPPER ? LOWER : UPPER;
}

static bool covers(int64_t ld, int64_t rows)
{
    return ld >= 1 && ld >= rows;
}

static bool factor_is_valid(const struct factor *factor, int64_t rows, int64_t columns)
{
    return factor->trans != BAD_TRANSPOSE && covers(factor->ld, factor->trans ? columns : rows);
}

bool call_is_valid(const struct blas_call *call)
{
    return call->part != BAD_PART && call->m >= 0 && call->n >= 0 && call->k >= 0 &&
           factor_is_valid(&call->a, call->m, call->k) &&
           factor_is_valid(&call->b, call->k, call->n) && covers(call->ldc, call->m);
}

bool call_multiplies(const struct blas_call *call)
{
    return call->k > 0 && (call->alpha[0] != 0 || call->alpha[1] != 0);
}

bool call_reads_c(const struct blas_call *call)
{
    return call->beta[0] != 0 || call->beta[1] != 0;
}

bool call_changes_nothing(const struct blas_call *call)
{
    return call->m == 0 || call->n == 0 ||
           (!call_multiplies(call) && call->beta[0] == 1 && call->beta[1] == 0);
}

static double result_elements(const struct blas_call *call)
{
    return (double)call->m * (double)call->n / (call->part == WHOLE ? 1 : 2);
}

double call_flops(const struct blas_call *call)
{
    if (!call_multiplies(call))
        return 0;
    return (is_complex(call->type) ? 8 : 2) * result_elements(call) * (double)call->k;
}

double call_bytes(const struct blas_call *call)
{
    double lines = (double)call->m + (call->routine == GEMM ? (double)call->n : 0);
    double elements = lines * (double)call->k + (1 + call_reads_c(call)) * result_elements(call);

    return elements * (double)element_bytes(call->type);
}

/* Moves to an element of op(factor). */
static void advance(struct factor *factor, gemmd_type type, int64_t row, int64_t column)
{
    int64_t distance = factor->trans ? column + row * factor->ld : row + column * factor->ld;

    /* A factor that is not read may be NULL. */
    if (factor->data)
        factor->data += distance * element_bytes(type);
}

struct blas_call call_region(const struct blas_call *call, struct region region)
{
    struct blas_call piece = *call;

    piece.m = region.rows.count;
    piece.n = region.columns.count;
    advance(&piece.a, call->type, region.rows.first, 0);
    advance(&piece.b, call->type, 0, region.columns.first);
    piece.c += (region.rows.first + region.columns.first * call->ldc) * element_bytes(call->type);
    if (region.rows.first != region.columns.first) {
        piece.routine = GEMM;
        piece.part = WHOLE;
    }
    return piece;
}

struct blas_call call_part_of_k(const struct blas_call *call, struct range depth)
{
    struct blas_call piece = *call;

    piece.k = depth.count;
    advance(&piece.a, call->type, 0, depth.first);
    advance(&piece.b, call->type, depth.first, 0);
    return piece;
}
