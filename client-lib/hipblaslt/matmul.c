/* hipblasLtMatmul(), and the heuristic that gives it algorithms. */
#include <stdlib.h>

#include "client-lib/hipblaslt/half_scalars.h"
#include "client-lib/hipblaslt/handle.h"
#include "client-lib/hipblaslt/pointer_arrays.h"
#include "client-lib/hipblaslt/product.h"

#define ALGO_MAGIC 0x646d6d67u /* "gmmd" */

/* The data of a hipblasLtMatmulAlgo_t. hipBLASLt has its index first too, and a flag in byte 8. */
struct algo {
    uint32_t solution; /* 0: the daemon chooses */
    uint32_t compute_units, unused, magic;
};

_Static_assert(sizeof(struct algo) == sizeof((hipblasLtMatmulAlgo_t){0}.data), "it fills the data");

static struct plan_hints hints_of(const struct handle *handle, const struct matmul_desc *desc,
                                  struct algo algo)
{
    uint32_t units = desc->compute_units ? (uint32_t)desc->compute_units : algo.compute_units;

    return (struct plan_hints){algo.solution, units ? units : (uint32_t)handle->compute_units,
                               desc->has_uniform_sum_order || handle->has_uniform_sum_order};
}

static gemmd_status read_algo(const hipblasLtMatmulAlgo_t *given, struct algo *algo)
{
    *algo = (struct algo){0};
    if (given)
        memcpy(algo, given->data, sizeof *algo);
    if (algo->magic == ALGO_MAGIC)
        return GEMMD_OK;
    algo->compute_units = 0;
    if (!algo->solution)
        return GEMMD_OK;
    return FAIL(GEMMD_UNSUPPORTED, "algorithm %d is not from this library's heuristic",
                (int32_t)algo->solution);
}

static gemmd_status submit(struct handle *handle, struct session *session,
                           const struct product *product, const struct request *request,
                           struct plan_hints hints, hipStream_t native)
{
    uint32_t scanned_call = numerics_count(&handle->numerics);

    if (has_pointer_arrays(product))
        return pointer_batch_submit(
            &(struct pointer_batch){session, request, (size_t)product->d.layout->batch_count, hints,
                                    native, &handle->numerics, scanned_call});
    TRY(session_submit(session, "hipblasLtMatmul", request, hints, native));
    return numerics_scan(&handle->numerics, scanned_call, session, request, native);
}

static gemmd_status multiply(struct handle *handle, const struct product *product,
                             const hipblasLtMatmulAlgo_t *given, hipStream_t native)
{
    struct session *session;
    struct request request;
    struct algo algo;

    TRY(product_translate(product, &request));
    if (request.problem.m == 0)
        return GEMMD_OK;
    TRY(read_algo(given, &algo));
    TRY(session_enter(&session));

    float *floats = NULL;
    gemmd_status status = has_half_scalars_on_device(product)
                              ? half_scalars_widen(session, native, &request, &floats)
                              : GEMMD_OK;
    if (status == GEMMD_OK)
        status = submit(handle, session, product, &request, hints_of(handle, product->desc, algo),
                        native);
    free(floats);
    return session_leave(session, status);
}

#define REQUIRE_DESCRIPTORS()             \
    REQUIRE(handle, NOT_INITIALIZED);     \
    REQUIRE(matmulDesc, NOT_INITIALIZED); \
    REQUIRE(Adesc, NOT_INITIALIZED);      \
    REQUIRE(Bdesc, NOT_INITIALIZED);      \
    REQUIRE(Cdesc, NOT_INITIALIZED);      \
    REQUIRE(Ddesc, NOT_INITIALIZED)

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
                              beta};

    LOG_CALL("handle=%p matmulDesc=%p A=%p B=%p C=%p D=%p stream=%p", handle, (void *)matmulDesc, A,
             B, C, D, (void *)stream);
    REQUIRE_DESCRIPTORS();
    if (workspaceSizeInBytes)
        REQUIRE(workspace, INVALID_VALUE);
    return FINISH_CALL(multiply(handle, &product, algo, stream));
}

struct results {
    hipblasLtMatmulHeuristicResult_t *list;
    int capacity, *count;
    struct algo algo;
};

static void add_result(struct results *results, uint32_t solution)
{
    hipblasLtMatmulHeuristicResult_t *result = &results->list[(*results->count)++];

    results->algo.solution = solution;
    memcpy(result->algo.data, &results->algo, sizeof results->algo);
    result->state = HIPBLAS_STATUS_SUCCESS;
}

/* Rank 0 is what the daemon would choose now, and so is not named again. */
static gemmd_status add_other_solutions(struct session *session, const gemmd_problem *problem,
                                        struct plan_hints hints, struct results *results)
{
    const char *name;
    gemmd_plan plan;

    TRY(session_plan(session, problem, hints, &plan));
    while (*results->count < results->capacity) {
        TRY(gemmd_plan_solution(plan, (size_t)*results->count, &name));
        if (!name)
            break;
        add_result(results, solution_number(name));
        log_entry(LOG_INFO, "hipblasLtMatmulAlgoGetHeuristic", "algorithm=%u solution=%s",
                  results->algo.solution, name);
    }
    return GEMMD_OK;
}

/* Mistakes are left for hipblasLtMatmul() to report, as in hipBLASLt. */
static gemmd_status rank(const struct handle *handle, const struct product *product,
                         struct results *results)
{
    struct plan_hints hints = hints_of(handle, product->desc, results->algo);
    struct session *session;
    struct request request;
    gemmd_status status = product_translate(product, &request);

    if (status == GEMMD_UNSUPPORTED)
        return status;
    add_result(results, 0);
    if (status != GEMMD_OK || request.problem.m == 0 || results->capacity == 1 ||
        has_pointer_arrays(product))
        return GEMMD_OK;
    TRY(session_enter(&session));
    return session_leave(session, add_other_solutions(session, &request.problem, hints, results));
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
    struct results results = {
        heuristicResultsArray, requestedAlgoCount, returnAlgoCount, {.magic = ALGO_MAGIC}};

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
    results.algo.compute_units = (uint32_t)((const struct preference *)pref)->compute_units;
    return FINISH_CALL(find_algorithms(handle, &product, &results));
}
