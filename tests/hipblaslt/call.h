/* A sample of the reference's, as a program would give it to hipBLASLt. */
#ifndef TESTS_HIPBLASLT_CALL_H
#define TESTS_HIPBLASLT_CALL_H

#include "tests/hipblaslt/program.h"
#include "tests/support/own_runtime.h"
#include "tests/support/service.h"

#define SET_DESC(call, key, type, value)                                                     \
    assert_success(hipblasLtMatmulDescSetAttribute((call).desc, HIPBLASLT_MATMUL_DESC_##key, \
                                                   (const void *)&(type){value}, sizeof(type)))
#define SET_LAYOUT(layout, key, type, value)                                                \
    assert_success(hipblasLtMatrixLayoutSetAttribute(layout, HIPBLASLT_MATRIX_LAYOUT_##key, \
                                                     &(type){value}, sizeof(type)))
#define LAYOUT(call, role) ((call).layouts[GEMMD_ROLE_##role])
#define POINTER(call, role) ((call).pointers[GEMMD_ROLE_##role])

struct lt_call {
    struct sample sample;
    void *memory[ROLE_LIMIT], *pointers[ROLE_LIMIT];
    hipblasLtMatrixLayout_t layouts[GEMMD_ROLE_D + 1];
    hipblasLtMatmulDesc_t desc; /* of a matmul */
    double scalars[2][2];       /* room for alpha and beta */
    const hipblasLtMatmulAlgo_t *algo;
    void *workspace;
    uint64_t workspace_bytes;
};

hipDataType hip_type_of(gemmd_type type);

/* Describes all of a matmul but its epilogue's number and its rounding. A batch is packed. */
struct lt_call call_of(struct recipe recipe);
struct lt_call call_with_types(struct recipe recipe, hipblasComputeType_t compute,
                               gemmd_type scale);

/* They start in the scale type. */
void call_store_scalars(struct lt_call *call, gemmd_type type);

hipblasStatus_t call_matmul(const struct lt_call *call);
hipblasStatus_t call_heuristic(const struct lt_call *call, int wanted,
                               hipblasLtMatmulHeuristicResult_t *results, int *count);

/* Judges the outputs and frees all. */
void call_judge(struct lt_call *call);
void call_free(struct lt_call *call);

/* Runs the matmul first. */
void call_check(struct lt_call *call);

#endif
