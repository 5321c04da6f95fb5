// GemmInstance: choosing an algorithm for the stored products, and running them.
#include "client-lib/hipblaslt/ext/instance.h"

#include <utility>

using namespace gemmd_ext;

State &gemmd_ext::state_in(std::shared_ptr<void> &data)
{
    if (!data)
        data = std::make_shared<State>();
    return *static_cast<State *>(data.get());
}

namespace
{

gemmd_status check_has_problem(size_t count)
{
    return count ? static_cast<gemmd_status>(GEMMD_OK)
                 : FAIL(GEMMD_INVALID, "there is no problem; setProblem() must succeed first");
}

hipblasStatus_t refuse_uninitialized(const char *function, const char *cause)
{
    set_error("%s", cause);
    log_entry(LOG_ERROR, function, "%s", cause);
    return HIPBLAS_STATUS_NOT_INITIALIZED;
}

gemmd_status check_products(const Products &products)
{
    for (const stored_product &product : products)
        TRY(stored_product_check(&product));
    return GEMMD_OK;
}

size_t workspace_bytes_of(const Products &products)
{
    size_t bytes = 0;

    for (const stored_product &product : products)
        bytes += stored_product_workspace_bytes(&product);
    return bytes;
}

size_t report_workspace_bytes(State &state)
{
    const size_t needed = workspace_bytes_of(state.products);

    state.reported_workspace_bytes = std::max(state.reported_workspace_bytes, needed);
    return needed;
}

// A program that sets no size has gone by what this object told it. One that does may give a limit
// far beyond what it has allocated, so no more is ever taken than these products need.
gemmd_status take_workspace(State &state, void *workspace)
{
    const size_t needed = workspace_bytes_of(state.products), set = state.max_workspace_bytes;

    if (!workspace && set)
        return FAIL(GEMMD_INVALID, "workspace is NULL, but its size is set to %zu", set);
    if (!workspace || set)
        TRY(as_answer(check_workspace_limit(needed, set)));
    else if (needed > state.reported_workspace_bytes)
        return FAIL(GEMMD_INVALID,
                    "the zero points need a workspace of %zu bytes, but setMaxWorkspaceBytes() has "
                    "set no size, and the most that this object has reported is %zu",
                    needed, state.reported_workspace_bytes);
    state.workspace = {workspace, needed};
    return divide_workspace(state.workspace, state.products);
}

gemmd_wish split_k_of(const hipblaslt_ext::GemmTuning &tuning)
{
    if (tuning.getSplitK() == 0)
        return GEMMD_ALLOWED;
    return tuning.getSplitK() == 1 ? GEMMD_FORBIDDEN : GEMMD_FORCED;
}

gemmd_status read_choice(const State &state, const hipblasLtMatmulAlgo_t &algo,
                         const hipblaslt_ext::GemmTuning &tuning, plan_hints &chosen)
{
    TRY(as_answer(algorithm_read(&algo, &chosen)));
    chosen.has_uniform_sum_order = state.has_uniform_sum_order;
    chosen.split_k = split_k_of(tuning);
    return GEMMD_OK;
}

// A solution that is pinned must take the tuning. With index 0 the daemon splits k only if it can.
gemmd_status apply_tuning(hipblasLtHandle_t handle, const stored_product &product,
                          plan_hints &chosen)
{
    ranked_solutions ranked;

    if (chosen.solution)
        return as_answer(check_solution(handle, product, chosen));

    gemmd_status status = stored_product_rank(handle, &product, chosen, &ranked);
    if (status != GEMMD_UNSUPPORTED)
        return status;
    chosen.split_k = GEMMD_ALLOWED;
    return GEMMD_OK;
}

// Rank 0 is what the daemon would choose now, and so is not named again.
gemmd_status add_other_solutions(hipblasLtHandle_t handle, const State &state, size_t wanted,
                                 size_t max_workspace_bytes, Results &results)
{
    ranked_solutions ranked;

    TRY(stored_product_rank(handle, state.products.data(), {0, 0, state.has_uniform_sum_order},
                            &ranked));
    for (size_t i = 1; i < std::min(ranked.count, wanted); i++)
        add_result(results, ranked.indices[i], max_workspace_bytes);
    return GEMMD_OK;
}

} // namespace

gemmd_status gemmd_ext::divide_workspace(struct workspace whole, Products &products)
{
    char *next = static_cast<char *>(whole.data);

    TRY(as_answer(check_workspace_limit(workspace_bytes_of(products), whole.bytes)));
    for (stored_product &product : products) {
        product.workspace = {next, stored_product_workspace_bytes(&product)};
        next += product.workspace.bytes;
    }
    return GEMMD_OK;
}

hipblasStatus_t gemmd_ext::check_ready(const char *function, size_t count,
                                       const std::shared_ptr<void> &data)
{
    if (count == 0)
        return finish_call(function, check_has_problem(count));
    if (!static_cast<const State *>(data.get())->is_initialized)
        return refuse_uninitialized(function, "initialize() must follow each setProblem()");
    return HIPBLAS_STATUS_SUCCESS;
}

namespace hipblaslt_ext
{

// None of these three touches m_workspace_bytes; the header says why.
// NOLINTBEGIN(clang-analyzer-optin.cplusplus.UninitializedObject)
GemmInstance::GemmInstance(hipblasLtHandle_t handle, GemmType type)
    : m_gemm_type(type), m_handle(handle)
{
}

GemmInstance::GemmInstance(GemmInstance &&other) noexcept
    : m_gemm_type(other.m_gemm_type), m_gemm_count(std::exchange(other.m_gemm_count, 0)),
      m_problem_types(std::move(other.m_problem_types)), m_handle(other.m_handle),
      m_data(std::move(other.m_data))
{
}
// NOLINTEND(clang-analyzer-optin.cplusplus.UninitializedObject)

GemmInstance &GemmInstance::operator=(GemmInstance &&other) noexcept
{
    if (this == &other)
        return *this;
    m_gemm_type = other.m_gemm_type;
    m_gemm_count = std::exchange(other.m_gemm_count, 0);
    m_problem_types = std::move(other.m_problem_types);
    m_handle = other.m_handle;
    m_data = std::move(other.m_data);
    return *this;
}

hipblasStatus_t GemmInstance::algoGetHeuristic(int requestedAlgoCount, const GemmPreference &pref,
                                               Results &heuristicResults)
{
    heuristicResults.clear();
    if (m_gemm_count)
        REQUIRE(m_handle, NOT_INITIALIZED);
    return finish(__func__, [&]() -> gemmd_status {
        TRY(check_has_problem(m_gemm_count));
        if (requestedAlgoCount < 1)
            return FAIL(GEMMD_INVALID, "requestedAlgoCount is %d but must be positive",
                        requestedAlgoCount);

        State &state = state_in(m_data);
        state.has_uniform_sum_order = pref.getUniformSummationOrder();
        const size_t needed = workspace_bytes_of(state.products);
        if (check_products(state.products) != GEMMD_OK ||
            check_workspace_limit(needed, pref.getMaxWorkspaceBytes()) != GEMMD_OK) {
            log_entry(LOG_ERROR, "algoGetHeuristic", "no algorithm: %s", gemmd_last_error());
            return GEMMD_OK;
        }
        add_result(heuristicResults, 0, pref.getMaxWorkspaceBytes());
        if (requestedAlgoCount > 1 && m_gemm_type == GemmType::HIPBLASLT_GEMM)
            TRY(add_other_solutions(m_handle, state, static_cast<size_t>(requestedAlgoCount),
                                    pref.getMaxWorkspaceBytes(), heuristicResults));
        for (hipblasLtMatmulHeuristicResult_t &result : heuristicResults)
            result.workspaceSize = report_workspace_bytes(state);
        return GEMMD_OK;
    });
}

hipblasStatus_t GemmInstance::isAlgoSupported(hipblasLtMatmulAlgo_t &algo,
                                              size_t &workspaceSizeInBytes)
{
    GemmTuning none;

    return isAlgoSupported(algo, none, workspaceSizeInBytes);
}

hipblasStatus_t GemmInstance::isAlgoSupported(hipblasLtMatmulAlgo_t &algo, GemmTuning &tuning,
                                              size_t &workspaceSizeInBytes)
{
    workspaceSizeInBytes = 0;
    if (m_gemm_count)
        REQUIRE(m_handle, NOT_INITIALIZED);
    return finish(__func__, [&]() -> gemmd_status {
        State &state = state_in(m_data);
        plan_hints chosen;

        TRY(check_has_problem(m_gemm_count));
        TRY(read_choice(state, algo, tuning, chosen));
        if (m_gemm_type == GemmType::HIPBLASLT_GEMM)
            TRY(as_answer(check_solution(m_handle, state.products.front(), chosen)));
        else if (chosen.solution)
            return FAIL(GEMMD_INVALID, "the index is %u, but a group takes only 0",
                        chosen.solution);
        else
            TRY(as_answer(check_products(state.products)));
        TRY(as_answer(
            check_workspace_limit(workspace_bytes_of(state.products), algo.max_workspace_bytes)));
        workspaceSizeInBytes = report_workspace_bytes(state);
        return GEMMD_OK;
    });
}

void GemmInstance::setMaxWorkspaceBytes(size_t workspaceBytes)
{
    state_in(m_data).max_workspace_bytes = workspaceBytes;
}

const size_t GemmInstance::getMaxWorkspaceBytes() const
{
    return m_data ? static_cast<const State *>(m_data.get())->max_workspace_bytes : 0;
}

hipblasStatus_t GemmInstance::initialize(const hipblasLtMatmulAlgo_t &algo, void *workspace,
                                         bool useUserArgs, hipStream_t stream)
{
    GemmTuning none;

    return initialize(algo, none, workspace, useUserArgs, stream);
}

// Without a tuning the algorithm is only a hint, as it is to hipblasLtMatmul().
hipblasStatus_t GemmInstance::initialize(const hipblasLtMatmulAlgo_t &algo, GemmTuning &tuning,
                                         void *workspace, bool useUserArgs, hipStream_t)
{
    if (m_gemm_count)
        REQUIRE(m_handle, NOT_INITIALIZED);
    return finish(__func__, [&]() -> gemmd_status {
        State &state = state_in(m_data);
        plan_hints chosen;

        TRY(check_has_problem(m_gemm_count));
        TRY(read_choice(state, algo, tuning, chosen));
        TRY(check_products(state.products));
        if (chosen.split_k != GEMMD_ALLOWED && m_gemm_type == GemmType::HIPBLASLT_GEMM)
            TRY(apply_tuning(m_handle, state.products.front(), chosen));
        TRY(take_workspace(state, workspace));
        state.chosen = chosen;
        state.uses_user_arguments = useUserArgs;
        state.is_initialized = true;
        return GEMMD_OK;
    });
}

hipblasStatus_t GemmInstance::run(hipStream_t stream, hipEvent_t start, hipEvent_t stop)
{
    bool is_group = m_gemm_type == GemmType::HIPBLASLT_GROUPED_GEMM;

    LOG_CALL("this=%p stream=%p", static_cast<void *>(this), static_cast<void *>(stream));
    if (hipblasStatus_t status = check_ready(__func__, m_gemm_count, m_data))
        return status;

    const State &state = state_in(m_data);
    if (is_group && state.uses_user_arguments)
        return refuse_uninitialized(
            __func__, "a group runs without user arguments only if useUserArgs was false");
    return finish(__func__, [&]() -> gemmd_status {
        const stored_product *products = state.products.data();

        TRY(event_record(start, stream));
        TRY(is_group ? stored_products_run_as_group(m_handle, products, state.products.size(),
                                                    state.chosen, stream)
                     : stored_product_run(m_handle, products, state.chosen, stream));
        return event_record(stop, stream);
    });
}

GemmType GemmInstance::getGemmType()
{
    return m_gemm_type;
}

size_t GemmInstance::getGemmCount()
{
    return m_gemm_count;
}

std::string GemmInstance::getSolutionName()
{
    const State &state = state_in(m_data);
    const char *name = state.is_initialized ? algorithm_name(state.chosen.solution) : nullptr;

    return name ? name : "";
}

std::string GemmInstance::getKernelName()
{
    return getSolutionName();
}

} // namespace hipblaslt_ext
