// How the C++ API works. The value classes only hold properties (values.cpp). setProblem() turns
// those, or the C API's descriptors, into a stored_product for each product (problems.cpp), and
// keeps them in a State behind the object's m_data. The other member functions (instance.cpp) and
// the free functions (queries.cpp) pass stored products to the C layer, which checks, ranks and
// submits them as it does for hipblasLtMatmul(). A group's user arguments are read back to the
// host, where they replace members of the stored products (user_arguments.cpp).
#ifndef HIPBLASLT_EXT_INSTANCE_H
#define HIPBLASLT_EXT_INSTANCE_H

#include <gemmd/gemmd.h>
#include <hipblaslt/hipblaslt-ext.hpp>

extern "C" {
#include "client-lib/hipblaslt/algorithms.h"
#include "client-lib/hipblaslt/events.h"
#include "client-lib/hipblaslt/stored_product.h"
}

namespace gemmd_ext
{

using Products = std::vector<stored_product>;
using Results = std::vector<hipblasLtMatmulHeuristicResult_t>;

struct State {
    Products products;
    size_t max_workspace_bytes = 0;
    size_t reported_workspace_bytes = 0; // the most that this object has said that it needs
    bool has_uniform_sum_order = false;  // from the preference of the last heuristic

    // What initialize() was given.
    bool is_initialized = false, uses_user_arguments = false;
    plan_hints chosen = {};
    struct workspace workspace = {}; // only as much of it as the products then needed
};

// Makes the state on first use, so that an object that has been moved from can be used again.
State &state_in(std::shared_ptr<void> &data);

// Runs the body of one of the API's functions, which reports failure only by its status.
template <typename Body> hipblasStatus_t finish(const char *function, Body body)
{
    try {
        return finish_call(function, body());
    } catch (const std::bad_alloc &) {
        return finish_call(function, FAIL(GEMMD_NO_MEMORY, "the program is out of memory"));
    }
}

// Whether an object with this many products may run. It logs the cause if not.
hipblasStatus_t check_ready(const char *function, size_t count, const std::shared_ptr<void> &data);

// Gives each product its own part. It is GEMMD_INVALID if they do not fit.
gemmd_status divide_workspace(struct workspace whole, Products &products);

inline void add_result(Results &results, uint32_t index, size_t max_workspace_bytes)
{
    algorithm_write({index}, max_workspace_bytes, &results.emplace_back());
}

// The C API's descriptors of one product.
struct Descriptors {
    hipblasLtMatmulDesc_t desc;
    hipblasLtMatrixLayout_t a, b, c, d;
};

// The descriptors must not be NULL. The product has no pointers or scalars yet.
stored_product product_of(const Descriptors &descriptors);

struct Sizes {
    int64_t m, n, k, batch;
};

// A product of packed matrices, likewise without pointers or scalars.
gemmd_status packed_product(const hipblaslt_ext::GemmProblemType &type, Sizes sizes,
                            stored_product &product);

// Gives the matrices the shapes that follow from the sizes and the descriptor's transposes.
void set_sizes(stored_product &product, Sizes sizes);

// GEMMD_INVALID unless the solution that the hints name, if any, can be pinned for the product.
gemmd_status check_solution(hipblasLtHandle_t handle, const stored_product &product,
                            plan_hints chosen);

// To ask whether an algorithm is supported is to get INVALID_VALUE where it is not.
inline gemmd_status as_answer(gemmd_status status)
{
    return status == GEMMD_UNSUPPORTED ? static_cast<gemmd_status>(GEMMD_INVALID) : status;
}

// A friend of GemmEpilogue, whose getters throw while a scaling type is unset.
struct EpilogueReader {
    static void copy(const hipblaslt_ext::GemmEpilogue &epilogue, matmul_desc &desc);
};

} // namespace gemmd_ext

#endif
