#include "tests/bench/common/cublaslt.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define WORKSPACE_BYTES (UINT64_C(64) << 20)

void exit_on_cuda_error(int error, const char *call)
{
    if (error == 0)
        return;
    fprintf(stderr, "%s failed with error %d\n", call, error);
    exit(EXIT_FAILURE);
}

struct cublaslt_context cublaslt_open(void)
{
    struct cublaslt_context cublaslt;

    CUDA_MUST(cudaStreamCreateWithFlags(&cublaslt.stream, cudaStreamNonBlocking));
    CUDA_MUST(cudaMalloc(&cublaslt.workspace, WORKSPACE_BYTES));
    CUDA_MUST(cublasLtCreate(&cublaslt.handle));
    return cublaslt;
}

static cublasLtMatrixLayout_t layout_of(const gemmd_problem *problem, const gemmd_layout *operand,
                                        uint64_t rows, uint64_t cols, gemmd_transpose transposed)
{
    static const cudaDataType types[] = {
        [GEMMD_F32] = CUDA_R_32F,     [GEMMD_F16] = CUDA_R_16F, [GEMMD_BF16] = CUDA_R_16BF,
        [GEMMD_F64] = CUDA_R_64F,     [GEMMD_I8] = CUDA_R_8I,   [GEMMD_I32] = CUDA_R_32I,
        [GEMMD_E4M3] = CUDA_R_8F_E4M3};
    uint64_t stored_rows = transposed ? cols : rows, stored_cols = transposed ? rows : cols;
    int32_t batch = (int32_t)problem->batch;
    cublasLtMatrixLayout_t layout;

    CUDA_MUST(cublasLtMatrixLayoutCreate(&layout,
                                         types[operand->type ? operand->type : problem->type],
                                         stored_rows, stored_cols, (int64_t)stored_rows));
    if (batch <= 1)
        return layout;
    CUDA_MUST(cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch,
                                               sizeof batch));
    CUDA_MUST(cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
                                               &operand->batch_stride,
                                               sizeof operand->batch_stride));
    return layout;
}

static void set_transpose(cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t which,
                          gemmd_transpose transposed)
{
    cublasOperation_t value = transposed ? CUBLAS_OP_T : CUBLAS_OP_N;

    CUDA_MUST(cublasLtMatmulDescSetAttribute(operation, which, &value, sizeof value));
}

static void describe_operation(const gemmd_problem *problem, struct cublaslt_plan *plan)
{
    static const float one_f32 = 1;
    static const double one_f64 = 1;
    static const int32_t one_i32 = 1;
    cublasComputeType_t compute =
        problem->compute_a == GEMMD_TF32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;

    if (problem->type == GEMMD_F64) {
        plan->one = &one_f64;
        CUDA_MUST(cublasLtMatmulDescCreate(&plan->operation, CUBLAS_COMPUTE_64F, CUDA_R_64F));
    } else if (problem->type == GEMMD_I8) {
        plan->one = &one_i32;
        CUDA_MUST(cublasLtMatmulDescCreate(&plan->operation, CUBLAS_COMPUTE_32I, CUDA_R_32I));
    } else {
        plan->one = &one_f32;
        CUDA_MUST(cublasLtMatmulDescCreate(&plan->operation, compute, CUDA_R_32F));
    }
    set_transpose(plan->operation, CUBLASLT_MATMUL_DESC_TRANSA, problem->trans_a);
    set_transpose(plan->operation, CUBLASLT_MATMUL_DESC_TRANSB, problem->trans_b);
}

static void set_scale_modes(const gemmd_problem *problem, cublasLtMatmulDesc_t operation)
{
#if CUBLAS_VERSION >= 120900
    static const int32_t modes[] = {
        [GEMMD_SCALE_BLOCK_128] = CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F,
        [GEMMD_SCALE_BLOCK_128X128] = CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F};

    CUDA_MUST(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_A_SCALE_MODE,
                                             &modes[problem->scale_a_mode], sizeof *modes));
    CUDA_MUST(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_B_SCALE_MODE,
                                             &modes[problem->scale_b_mode], sizeof *modes));
#else
    (void)problem, (void)operation;
    exit_on_cuda_error(CUBLAS_STATUS_NOT_SUPPORTED, "setting block scales, before CUDA 12.9,");
#endif
}

void cublaslt_set_scales(const struct cublaslt_plan *plan, const void *of_a, const void *of_b)
{
    CUDA_MUST(cublasLtMatmulDescSetAttribute(plan->operation, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER,
                                             (const void *)&of_a, sizeof of_a));
    CUDA_MUST(cublasLtMatmulDescSetAttribute(plan->operation, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER,
                                             (const void *)&of_b, sizeof of_b));
}

/* Some choices round a split sum's parts to a 16-bit D's type, which gemmd never does. */
static bool rounds_partial_sums(const gemmd_problem *problem, const cublasLtMatmulAlgo_t *algorithm)
{
    gemmd_type d = problem->d.type ? problem->d.type : problem->type;
    uint32_t scheme;

    CUDA_MUST(cublasLtMatmulAlgoConfigGetAttribute(algorithm, CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME,
                                                   &scheme, sizeof scheme, NULL));
    return (d == GEMMD_F16 || d == GEMMD_BF16) &&
           (scheme & (CUBLASLT_REDUCTION_SCHEME_INPLACE | CUBLASLT_REDUCTION_SCHEME_OUTPUT_TYPE));
}

static void choose(const struct cublaslt_context *cublaslt, const gemmd_problem *problem,
                   int max_choices, struct cublaslt_plan *plan)
{
    const uint64_t workspace_bytes = WORKSPACE_BYTES;
    cublasLtMatmulHeuristicResult_t found[2 * MAX_CUBLASLT_CHOICES];
    cublasLtMatmulPreference_t preference;
    int count = 0;

    CUDA_MUST(cublasLtMatmulPreferenceCreate(&preference));
    CUDA_MUST(cublasLtMatmulPreferenceSetAttribute(preference,
                                                   CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                   &workspace_bytes, sizeof workspace_bytes));
    CUDA_MUST(cublasLtMatmulAlgoGetHeuristic(cublaslt->handle, plan->operation, plan->a, plan->b,
                                             plan->d, plan->d, preference,
                                             max_choices + MAX_CUBLASLT_CHOICES, found, &count));
    CUDA_MUST(cublasLtMatmulPreferenceDestroy(preference));
    for (int i = 0; i < count && plan->choice_count < max_choices; i++) {
        if (!rounds_partial_sums(problem, &found[i].algo))
            plan->choices[plan->choice_count++] = found[i];
        else if (i == 0)
            puts("# cuBLASLt's very first choice rounds partial sums, and is passed over");
    }
    CUDA_MUST(plan->choice_count < 1);
}

struct cublaslt_plan cublaslt_plan_create(const struct cublaslt_context *cublaslt,
                                          const gemmd_problem *problem, int max_choices)
{
    struct cublaslt_plan plan = {
        .a = layout_of(problem, &problem->a, problem->m, problem->k, problem->trans_a),
        .b = layout_of(problem, &problem->b, problem->k, problem->n, problem->trans_b),
        .d = layout_of(problem, &problem->d, problem->m, problem->n, GEMMD_NO_TRANS)};

    describe_operation(problem, &plan);
    if (problem->scale_a_mode) {
        set_scale_modes(problem, plan.operation);
        /* The choice depends on there being scales, and on their alignment. */
        cublaslt_set_scales(&plan, cublaslt->workspace, cublaslt->workspace);
    }
    choose(cublaslt, problem, max_choices, &plan);
    return plan;
}

void cublaslt_plan_free(const struct cublaslt_plan *plan)
{
    CUDA_MUST(cublasLtMatmulDescDestroy(plan->operation));
    CUDA_MUST(cublasLtMatrixLayoutDestroy(plan->a));
    CUDA_MUST(cublasLtMatrixLayoutDestroy(plan->b));
    CUDA_MUST(cublasLtMatrixLayoutDestroy(plan->d));
}

void cublaslt_launch(const struct cublaslt_context *cublaslt, const struct cublaslt_plan *plan,
                     int choice, const void *a, const void *b, void *d)
{
    static const double zero = 0; /* in every type */

    CUDA_MUST(cublasLtMatmul(cublaslt->handle, plan->operation, plan->one, a, plan->a, b, plan->b,
                             &zero, d, plan->d, d, plan->d, &plan->choices[choice].algo,
                             cublaslt->workspace, WORKSPACE_BYTES, cublaslt->stream));
}
