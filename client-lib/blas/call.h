/* A BLAS call as the product that it asks for, whatever its calling convention. */
#ifndef BLAS_CALL_H
#define BLAS_CALL_H

#include <stdbool.h>

#include <gemmd/types.h>

enum routine {
    GEMM,
    SYRK,
    HERK
};

/* The elements of a matrix that may be touched. */
enum part {
    WHOLE,
    UPPER,
    LOWER,
    BAD_PART
};

#define BAD_TRANSPOSE UINT32_MAX

struct factor {
    const char *data;
    int64_t ld;
    gemmd_transpose trans;
};

/* C = alpha op(A) op(B) + beta C, stored by columns. For syrk and herk, B is A. */
struct blas_call {
    enum routine routine;
    gemmd_type type;
    enum part part;
    int64_t m, n, k;
    double alpha[2], beta[2]; /* real, imaginary */
    struct factor a, b;
    char *c;
    int64_t ldc;
};

struct range {
    int64_t first, count;
};

struct region {
    struct range rows, columns;
};

/* alpha or beta, as a routine takes it. */
union scalar {
    float f32[2];
    double f64[2];
};

int64_t element_bytes(gemmd_type type);
bool is_complex(gemmd_type type);

void call_read_scalars(struct blas_call *call, const void *alpha, const void *beta);
union scalar call_scalar(const struct blas_call *call, const double value[2]);

/* Sets m and B, given the rest of a syrk or herk. */
void call_complete_rank_k(struct blas_call *call);

/* Turns a call on matrices that are stored by rows into the one on their transposes. */
void call_transpose(struct blas_call *call);

/* By the reference BLAS's rules. The functions below take only valid calls. */
bool call_is_valid(const struct blas_call *call);

bool call_multiplies(const struct blas_call *call);
bool call_reads_c(const struct blas_call *call);
bool call_changes_nothing(const struct blas_call *call);
double call_flops(const struct blas_call *call);

/* What must be copied to the device and back. */
double call_bytes(const struct blas_call *call);

/* The call that computes a region of C. In a triangle, the region must be a square on the diagonal
 * or else lie clear of it, which gives a gemm. */
struct blas_call call_region(const struct blas_call *call, struct region region);

/* The call that sums only over these indices, with the same beta. */
struct blas_call call_part_of_k(const struct blas_call *call, struct range depth);

#endif
