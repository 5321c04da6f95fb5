/* How libgemmd-blas works. It is preloaded into an unchanged program, where it intercepts gemm,
 * syrk and herk (cblas.c, fortran.c). route() decides who computes each call. One that is invalid
 * or too small goes on to the program's own BLAS (own_blas.c). The rest go to the daemon
 * (offload.c): a call is cut into blocks that fit the device (blocks.c), and several threads copy
 * each block's matrices through a host buffer, the window (transfer.c). If the daemon fails part of
 * the way, the program's own BLAS computes what is left. Each call's outcome is counted for
 * `gemmctl exec` to report (tally.c). */
#ifndef BLAS_ROUTE_H
#define BLAS_ROUTE_H

#include "client-lib/blas/call.h"
#include "client-lib/blas/own_blas.h"

struct entry;

/* Fortran's or CBLAS's way to pass a call. Each has its own struct of arguments. */
struct convention {
    void (*read)(const struct entry *entry, const void *arguments, struct blas_call *call);
    void (*pass_on)(blas_function own, enum routine routine, gemmd_type type,
                    const void *arguments);
    void (*compute)(blas_function own, const struct blas_call *call);
};

/* One exported function. */
struct entry {
    const char *name, *gemm_name; /* the second is of the same type and spelling */
    const struct convention *convention;
    enum routine routine;
    gemmd_type type;
    bool has_wide_integers;
};

/* Exports ten functions, by macros that take (routine, letter, stem, type, kind of scalar, ...). */
#define DEFINE_ROUTINES(GEMM_AS, RANK_K_AS, ...)              \
    GEMM_AS(GEMM, s, gemm, GEMMD_F32, FLOAT, __VA_ARGS__)     \
    GEMM_AS(GEMM, d, gemm, GEMMD_F64, DOUBLE, __VA_ARGS__)    \
    GEMM_AS(GEMM, c, gemm, GEMMD_C32, COMPLEX, __VA_ARGS__)   \
    GEMM_AS(GEMM, z, gemm, GEMMD_C64, COMPLEX, __VA_ARGS__)   \
    RANK_K_AS(SYRK, s, syrk, GEMMD_F32, FLOAT, __VA_ARGS__)   \
    RANK_K_AS(SYRK, d, syrk, GEMMD_F64, DOUBLE, __VA_ARGS__)  \
    RANK_K_AS(SYRK, c, syrk, GEMMD_C32, COMPLEX, __VA_ARGS__) \
    RANK_K_AS(SYRK, z, syrk, GEMMD_C64, COMPLEX, __VA_ARGS__) \
    RANK_K_AS(HERK, c, herk, GEMMD_C32, FLOAT, __VA_ARGS__)   \
    RANK_K_AS(HERK, z, herk, GEMMD_C64, DOUBLE, __VA_ARGS__)

#define EXPORTED __attribute__((visibility("default")))

/* The body of an exported function. */
#define ROUTE(convention, routine, letter, stem, type, prefix, suffix, is_wide, arguments) \
    static const struct entry entry = {#prefix #letter #stem #suffix,                      \
                                       #prefix #letter "gemm" #suffix,                     \
                                       &(convention),                                      \
                                       routine,                                            \
                                       type,                                               \
                                       is_wide};                                           \
    route(&entry, __builtin_return_address(0), &(arguments))

/* Returns when C holds the result. */
void route(const struct entry *entry, const void *caller, const void *arguments);

#endif
