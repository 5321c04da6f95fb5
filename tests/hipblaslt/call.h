/* A sample of the reference's, as a program would give it to hipBLASLt. */
#ifndef TESTS_HIPBLASLT_CALL_H
#define TESTS_HIPBLASLT_CALL_H

#include <hipblaslt/hipblaslt-ext-op.h>

#include "tests/support/own_runtime.h"
#include "tests/support/service.h"

/* The program. Until load_runtime() it has only host memory. */
extern hipblasLtHandle_t handle;
extern hipStream_t native;
extern bool has_runtime;

void load_runtime(void);
void *program_copy_of(const void *data, size_t bytes);
void program_read(void *data, const void *memory, size_t bytes);
void program_free(void *memory);

#define LT_TEST(name) cmocka_unit_test_setup_teardown(name, create_handle, destroy_handle)
int create_handle(void **state);

/* Fails the test if the daemon does not then free all that it made. */
int destroy_handle(void **state);

#define assert_success(call) assert_lt(call, SUCCESS, "")

/* The call must return this status, and leave a sentence that contains `part`. */
#define assert_lt(call, status, part) \
    check_lt(call, HIPBLAS_STATUS_##status, part, __FILE__, __LINE__)
void check_lt(hipblasStatus_t got, hipblasStatus_t wanted, const char *part, const char *file,
              int line);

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
