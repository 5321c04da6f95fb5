/* hipblasLtMatmul(), and the heuristic that gives it algorithms. */
#include "client-lib/hipblaslt/matmul.h"

#include <stdlib.h>

#include "client-lib/hipblaslt/algorithms.h"
#include "client-lib/hipblaslt/half_scalars.h"
#include "client-lib/hipblaslt/int4_weights.h"
#include "client-lib/hipblaslt/pointer_arrays.h"

struct plan_hints matmul_hints(const struct handle *handle, const struct matmul_desc *desc,
                               struct plan_hints chosen)
{
    if (desc->compute_units)
        chosen.compute_units = (uint32_t)desc->compute_units;
    if (!chosen.compute_units)
        chosen.compute_units = (uint32_t)handle->compute_units;
    chosen.has_uniform_sum_order |= desc->has_uniform_sum_order || handle->has_uniform_sum_order;
    return chosen;
}

static gemmd_status submit(struct handle *handle, const struct product *product,
                           const struct request *request, struct plan_hints hints,
                           hipStream_t native)
{
    uint32_t scanned_call = numerics_count(&handle->numerics);

    if (has_pointer_arrays(product))
        return pointer_batch_submit(
            &(struct pointer_batch){request, (size_t)product->d.layout->batch_count, hints, native,
                                    &handle->numerics, scanned_call});
    TRY(request_submit("hipblasLtMatmul", request, hints, native));
    return numerics_scan(&handle->numerics, scanned_call, request, native);
}

gemmd_status matmul_run(struct handle *handle, const struct product *product,
                        struct plan_hints chosen, hipStream_t native)
{
    struct request request;

    TRY(product_translate(product, &request));
    if (request.problem.m == 0)
        return GEMMD_OK;
    TRY(int4_unpack_zero_points(product, native));

    float *floats = NULL;
    gemmd_status status = has_half_scalars_on_device(product)
                              ? half_scalars_widen(native, &request, &floats)
                              : GEMMD_OK;
    if (status == GEMMD_OK)
        status =
            submit(handle, product, &request, matmul_hints(handle, product->desc, chosen), native);
    free(floats);
    return status;
}

hipblasStatus_t hipblasLtMatmul(hipblasLtHandle_t handle, hipblasLtMatmulDesc_t matmulDesc,
                                const void *alpha, const void *A, hipblasLtMatrixLayout_t Adesc,
                                const void *B, hipblasLtMatrixLayout_t Bdesc, const void *beta,
                                const void *C, hipblasLtMatrixLayout_t Cdesc, void *D,
                                hipblasLtMatrixLayout_t Ddesc, const hipblasLtMatmulAlgo_t *algo,
                                void *workspace, size_t workspaceSizeInBytes, hipStream_t stream)
{
    struct product product = {(void *)matmulDesc,
                              {(void *)Adesc, A},
                              {(void *)Bdesc, B},
                              {(void *)Cdesc, C},
                              {(void *)Ddesc, D},
                              alpha,
                              beta,
                              .workspace = {workspace, workspaceSizeInBytes}};
    struct plan_hints chosen;

    LOG_CALL("handle=%p matmulDesc=%p A=%p B=%p C=%p D=%p stream=%p", handle, (void *)matmulDesc, A,
             B, C, D, (void *)stream);
    REQUIRE_DESCRIPTORS();
    if (workspaceSizeInBytes)
        REQUIRE(workspace, INVALID_VALUE);

    /* A program may have found no algorithm for an empty product, and left it unset. */
    gemmd_status status = algorithm_read(product.d.layout->rows ? algo : NULL, &chosen);
    return FINISH_CALL(status == GEMMD_OK ? matmul_run(handle, &product, chosen, stream) : status);
}

struct results {
    hipblasLtMatmulHeuristicResult_t *list;
    int capacity, *count;
    const struct preference *preference;
    uint64_t workspace_bytes; /* that each of them needs */
};

static struct plan_hints hints_for(const struct results *results, uint32_t solution)
{
    return (struct plan_hints){solution, (uint32_t)results->preference->compute_units};
}

static void add_result(struct results *results, uint32_t solution)
{
    hipblasLtMatmulHeuristicResult_t *result = &results->list[(*results->count)++];

    algorithm_write(hints_for(results, solution), results->preference->workspace_bytes, result);
    result->workspaceSize = results->workspace_bytes;
}

/* Rank 0 is what gemmd would choose now, and so is not named again. */
static gemmd_status add_other_solutions(const gemmd_problem *problem, struct plan_hints hints,
                                        struct results *results)
{
    struct ranked_solutions ranked;

    TRY(rank_solutions(problem, hints, false, &ranked));
    for (size_t i = 1; i < ranked.count && *results->count < results->capacity; i++) {
        const char *name = log_wants(LOG_INFO) ? algorithm_name(ranked.indices[i]) : NULL;

        add_result(results, ranked.indices[i]);
        log_entry(LOG_INFO, "hipblasLtMatmulAlgoGetHeuristic", "algorithm=%u solution=%s",
                  ranked.indices[i], name ? name : "unknown");
    }
    return GEMMD_OK;
}

/* Mistakes are left for hipblasLtMatmul() to report, as in hipBLASLt. */
static gemmd_status rank(const struct handle *handle, const struct product *product,
                         struct results *results)
{
    struct plan_hints hints = matmul_hints(handle, product->desc, hints_for(results, 0));
    struct request request;
    gemmd_status status = product_translate(product, &request);

    if (status == GEMMD_UNSUPPORTED)
        return status;
    results->workspace_bytes = status == GEMMD_OK ? int4_workspace_bytes(product) : 0;
    TRY(check_workspace_limit(results->workspace_bytes, results->preference->workspace_bytes));
    add_result(results, 0);
    if (status != GEMMD_OK || request.problem.m == 0 || results->capacity == 1 ||
        has_pointer_arrays(product))
        return GEMMD_OK;
    return add_other_solutions(&request.problem, hints, results);
}

static void clear_results(struct results *results)
{
    *results->count = 0;
    for (int i = 0; i < results->capacity; i++)
        results->list[i] = (hipblasLtMatmulHeuristicResult_t){.state = HIPBLAS_STATUS_NOT_SUPPORTED,
                                                              .wavesCount = 1};
}

/* Finding nothing is no failure: callers turn to another library only after a count of 0. */
static gemmd_status find_algorithms(const struct handle *handle, const struct product *product,
                                    struct results *results)
{
    gemmd_status status = rank(handle, product, results);

    if (status != GEMMD_UNSUPPORTED)
        return status;
    log_entry(LOG_ERROR, "hipblasLtMatmulAlgoGetHeuristic", "no algorithm: %s", gemmd_last_error());
    clear_results(results);
    return GEMMD_OK;
}

hipblasStatus_t hipblasLtMatmulAlgoGetHeuristic(
    hipblasLtHandle_t handle, hipblasLtMatmulDesc_t matmulDesc, hipblasLtMatrixLayout_t Adesc,
    hipblasLtMatrixLayout_t Bdesc, hipblasLtMatrixLayout_t Cdesc, hipblasLtMatrixLayout_t Ddesc,
    hipblasLtMatmulPreference_t pref, int requestedAlgoCount,
    hipblasLtMatmulHeuristicResult_t heuristicResultsArray[], int *returnAlgoCount)
{
    struct product product = {(void *)matmulDesc, {(void *)Adesc}, {(void *)Bdesc},
                              {(void *)Cdesc},    {(void *)Ddesc}, .is_for_heuristic = true};
    struct results results = {heuristicResultsArray, requestedAlgoCount, returnAlgoCount,
                              (void *)pref};

    LOG_CALL("handle=%p matmulDesc=%p requestedAlgoCount=%d", handle, (void *)matmulDesc,
             requestedAlgoCount);
    REQUIRE_DESCRIPTORS();
    REQUIRE(pref, NOT_INITIALIZED);
    REQUIRE(heuristicResultsArray, INVALID_VALUE);
    REQUIRE(returnAlgoCount, INVALID_VALUE);
    clear_results(&results);
    if (requestedAlgoCount < 1)
        return FINISH_CALL(FAIL(GEMMD_INVALID, "requestedAlgoCount is %d but must be positive",
                                requestedAlgoCount));
    return FINISH_CALL(find_algorithms(handle, &product, &results));
}
