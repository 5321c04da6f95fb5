// The free functions, which list algorithms and answer questions about them.
#include <set>

#include "client-lib/hipblaslt/ext/instance.h"

using namespace gemmd_ext;

namespace
{

// The daemon ranks solutions only for a problem, so getAllAlgos() asks about many and joins the
// answers. Each tile and each way to cut k suits only some numbers of tiles, so m and n each go
// through these sizes, and k is deep enough to cut.
constexpr int64_t SURVEYED_SIDES[] = {1, 16, 64, 128, 256, 768, 4352};
constexpr int64_t SURVEYED_DEPTH = 8192;

std::vector<Sizes> surveyed_sizes()
{
    std::vector<Sizes> sizes = {{128, 128, 128, 1}, {4096, 4096, 4096, 1}, {64, 64, 64, 256}};

    for (int64_t m : SURVEYED_SIDES)
        for (int64_t n : SURVEYED_SIDES)
            sizes.push_back({m, n, SURVEYED_DEPTH, 1});
    return sizes;
}

// Types that are not supported leave the set empty.
gemmd_status survey(hipblasLtHandle_t handle, const hipblaslt_ext::GemmProblemType &type,
                    bool is_group, std::set<uint32_t> &indices)
{
    for (Sizes sizes : surveyed_sizes()) {
        stored_product product;
        ranked_solutions ranked;

        if (packed_product(type, sizes, product) != GEMMD_OK)
            continue;
        product.is_for_heuristic = true;
        if (stored_product_check(&product) != GEMMD_OK)
            continue;
        indices.insert(0);
        if (is_group)
            break;
        TRY(stored_product_rank(handle, &product, {}, &ranked));
        indices.insert(ranked.indices, ranked.indices + ranked.count);
    }
    return GEMMD_OK;
}

stored_product question_of(const Descriptors &descriptors)
{
    stored_product product = product_of(descriptors);

    product.is_for_heuristic = true;
    return product;
}

} // namespace

gemmd_status gemmd_ext::check_solution(hipblasLtHandle_t handle, const stored_product &product,
                                       plan_hints chosen)
{
    ranked_solutions ranked;

    if (!chosen.solution)
        return stored_product_check(&product);
    TRY(stored_product_rank(handle, &product, chosen, &ranked));
    if (std::count(ranked.indices, ranked.indices + ranked.count, chosen.solution))
        return GEMMD_OK;
    return FAIL(GEMMD_INVALID, "algorithm %u does not suit this problem%s", chosen.solution,
                chosen.split_k == GEMMD_ALLOWED ? "" : " with this splitK");
}

namespace hipblaslt_ext
{

hipblasStatus_t getAllAlgos(hipblasLtHandle_t handle, GemmType typeGemm, hipblasOperation_t opA,
                            hipblasOperation_t opB, hipDataType typeA, hipDataType typeB,
                            hipDataType typeC, hipDataType typeD, hipblasComputeType_t typeCompute,
                            Results &heuristicResults)
{
    heuristicResults.clear();
    REQUIRE(handle, NOT_INITIALIZED);
    return finish(__func__, [&]() -> gemmd_status {
        std::set<uint32_t> indices;

        TRY(survey(handle, {opA, opB, typeA, typeB, typeC, typeD, typeCompute},
                   typeGemm == GemmType::HIPBLASLT_GROUPED_GEMM, indices));
        for (uint32_t index : indices)
            add_result(heuristicResults, index, SIZE_MAX);
        return GEMMD_OK;
    });
}

int getIndexFromAlgo(hipblasLtMatmulAlgo_t &algo)
{
    int32_t index;

    std::memcpy(&index, algo.data, sizeof index);
    return std::max(index, -1);
}

hipblasStatus_t getAlgosFromIndex(hipblasLtHandle_t handle, std::vector<int> &algoIndex,
                                  Results &heuristicResults)
{
    heuristicResults.clear();
    REQUIRE(handle, NOT_INITIALIZED);
    return finish(__func__, [&]() -> gemmd_status {
        for (int index : algoIndex)
            if (algorithm_name(static_cast<uint32_t>(index)))
                add_result(heuristicResults, static_cast<uint32_t>(index), SIZE_MAX);
        if (heuristicResults.empty())
            return FAIL(GEMMD_INVALID, "none of the %zu indices names a solution",
                        algoIndex.size());
        return GEMMD_OK;
    });
}

std::string getSolutionNameFromAlgo(hipblasLtHandle_t, hipblasLtMatmulAlgo_t &algo)
{
    const char *name = algorithm_name(static_cast<uint32_t>(getIndexFromAlgo(algo)));

    return name ? name : "";
}

std::string getKernelNameFromAlgo(hipblasLtHandle_t handle, hipblasLtMatmulAlgo_t &algo)
{
    return getSolutionNameFromAlgo(handle, algo);
}

hipblasStatus_t matmulIsAlgoSupported(hipblasLtHandle_t handle, hipblasLtMatmulDesc_t matmulDesc,
                                      const void *alpha, hipblasLtMatrixLayout_t Adesc,
                                      hipblasLtMatrixLayout_t Bdesc, const void *beta,
                                      hipblasLtMatrixLayout_t Cdesc, hipblasLtMatrixLayout_t Ddesc,
                                      hipblasLtMatmulAlgo_t &algo, size_t &workspaceSizeInBytes)
{
    workspaceSizeInBytes = 0;
    REQUIRE_DESCRIPTORS();
    REQUIRE(alpha, INVALID_VALUE);
    REQUIRE(beta, INVALID_VALUE);

    const stored_product product = question_of({matmulDesc, Adesc, Bdesc, Cdesc, Ddesc});
    const size_t needed = stored_product_workspace_bytes(&product);
    plan_hints chosen;
    gemmd_status status = algorithm_read(&algo, &chosen);
    if (status == GEMMD_OK)
        status = check_solution(handle, product, chosen);
    if (status == GEMMD_OK)
        status = check_workspace_limit(needed, algo.max_workspace_bytes);
    if (status == GEMMD_OK)
        workspaceSizeInBytes = needed;
    return FINISH_CALL(as_answer(status));
}

hipblasStatus_t isSolutionSupported(hipblasLtMatmulHeuristicResult_t *heuristicResult,
                                    hipblasLtHandle_t handle, hipblasLtMatmulDesc_t matmulDesc,
                                    const void *alpha, hipblasLtMatrixLayout_t Adesc,
                                    hipblasLtMatrixLayout_t Bdesc, const void *beta,
                                    hipblasLtMatrixLayout_t Cdesc, hipblasLtMatrixLayout_t Ddesc,
                                    size_t *workspaceSize, int *returnAlgoCount)
{
    size_t unwanted;

    REQUIRE(heuristicResult, INVALID_VALUE);
    REQUIRE(returnAlgoCount, INVALID_VALUE);

    hipblasStatus_t status =
        matmulIsAlgoSupported(handle, matmulDesc, alpha, Adesc, Bdesc, beta, Cdesc, Ddesc,
                              heuristicResult->algo, workspaceSize ? *workspaceSize : unwanted);
    *returnAlgoCount += status == HIPBLAS_STATUS_SUCCESS;
    return status;
}

int matmulIsTuned(hipblasLtHandle_t handle, hipblasLtMatmulDesc_t matmulDesc,
                  hipblasLtMatrixLayout_t Adesc, hipblasLtMatrixLayout_t Bdesc,
                  hipblasLtMatrixLayout_t Cdesc, hipblasLtMatrixLayout_t Ddesc)
{
    bool is_tuned;

    if (!handle || !matmulDesc || !Adesc || !Bdesc || !Cdesc || !Ddesc)
        return -1;

    stored_product product = question_of({matmulDesc, Adesc, Bdesc, Cdesc, Ddesc});
    return FINISH_CALL(stored_product_is_tuned(handle, &product, &is_tuned)) ? -1 : is_tuned;
}

hipblasStatus_t copyMatmul(hipblasLtMatmulDesc_t src, hipblasLtMatmulDesc_t dst)
{
    REQUIRE(src, INVALID_VALUE);
    REQUIRE(dst, INVALID_VALUE);
    *reinterpret_cast<matmul_desc *>(dst) = *reinterpret_cast<const matmul_desc *>(src);
    return HIPBLAS_STATUS_SUCCESS;
}

std::string gemmType2String(GemmType type)
{
    return type == GemmType::HIPBLASLT_GROUPED_GEMM ? "grouped gemm" : "gemm";
}

} // namespace hipblaslt_ext
