// Gemm and GroupedGemm: turning the arguments of setProblem() into stored products.
#include <cinttypes>

#include "client-lib/hipblaslt/ext/instance.h"

using namespace gemmd_ext;
using hipblaslt_ext::GemmEpilogue;
using hipblaslt_ext::GemmInputs;
using hipblaslt_ext::GemmProblemType;

namespace
{

// The leading dimensions and batch strides of A, B, C and D.
struct Pitches {
    int64_t lds[4], strides[4];
};

template <typename Ours, typename Opaque> const Ours &contents(const Opaque *descriptor)
{
    return *reinterpret_cast<const Ours *>(descriptor);
}

void set_shape(layout &matrix, int32_t operation, int64_t rows, int64_t cols, int64_t batch)
{
    matrix.rows = static_cast<uint64_t>(operation == HIPBLAS_OP_N ? rows : cols);
    matrix.cols = static_cast<uint64_t>(operation == HIPBLAS_OP_N ? cols : rows);
    matrix.batch_count = static_cast<int32_t>(batch);
}

gemmd_status pack(layout &matrix)
{
    matrix.ld =
        static_cast<int64_t>(matrix.order == HIPBLASLT_ORDER_ROW ? matrix.cols : matrix.rows);
    if (__builtin_mul_overflow(matrix.rows, matrix.cols, &matrix.batch_stride))
        return FAIL(GEMMD_INVALID, "a matrix of %" PRIu64 " x %" PRIu64 " is too large",
                    matrix.rows, matrix.cols);
    return GEMMD_OK;
}

gemmd_status set_pitches(stored_product &product, const Pitches &pitches)
{
    layout *layouts[] = {&product.a.layout, &product.b.layout, &product.c.layout,
                         &product.d.layout};

    for (int i = 0; i < 4; i++) {
        if (pitches.lds[i] < 0)
            return FAIL(GEMMD_INVALID, "%c's ld must not be negative", 'A' + i);
        layouts[i]->ld = pitches.lds[i];
        layouts[i]->batch_stride = pitches.strides[i];
    }
    return GEMMD_OK;
}

// A product that is not supported is kept, so that the heuristic can answer it with no algorithm.
gemmd_status check_for_mistakes(const stored_product &product)
{
    gemmd_status status = stored_product_check(&product);

    return status == GEMMD_UNSUPPORTED ? static_cast<gemmd_status>(GEMMD_OK) : status;
}

gemmd_status set_inputs(stored_product &product, const GemmInputs &inputs)
{
    matmul_desc &desc = product.desc;
    const void *alpha_vector = inputs.getScaleAlphaVec();

    product.a.data = inputs.getA();
    product.b.data = inputs.getB();
    product.c.data = inputs.getC();
    product.d.data = inputs.getD();
    desc.bias = inputs.getBias();
    desc.aux = inputs.getAux();
    desc.amax_d = inputs.getAmaxD();
    desc.scale_a = inputs.getScaleA();
    desc.scale_b = inputs.getScaleB();
    desc.scale_c = inputs.getScaleC();
    desc.scale_d = inputs.getScaleD();
    desc.scale_aux = inputs.getScaleAux();
    if (alpha_vector)
        desc.pointer_mode = HIPBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST;
    return stored_product_set_scalars(&product, alpha_vector ? alpha_vector : inputs.getAlpha(),
                                      inputs.getBeta());
}

// With no pitches the matrices are packed, and D must not be empty.
gemmd_status from_sizes(const GemmProblemType &type, Sizes sizes, const Pitches *pitches,
                        const GemmEpilogue &epilogue, const GemmInputs &inputs,
                        stored_product &product)
{
    if (!pitches && (sizes.m == 0 || sizes.n == 0))
        return FAIL(GEMMD_INVALID, "m and n must not be 0 unless the leading dimensions are given");
    TRY(packed_product(type, sizes, product));
    if (pitches)
        TRY(set_pitches(product, *pitches));
    EpilogueReader::copy(epilogue, product.desc);
    TRY(set_inputs(product, inputs));
    return check_for_mistakes(product);
}

struct Pointers {
    const void *alpha, *a, *b, *beta, *c, *d;
};

gemmd_status from_descriptors(const Descriptors &descriptors, const Pointers &pointers,
                              stored_product &product)
{
    if (!descriptors.desc || !descriptors.a || !descriptors.b || !descriptors.c || !descriptors.d)
        return FAIL(GEMMD_INVALID, "the descriptor and the layouts must not be NULL");
    product = product_of(descriptors);
    product.a.data = pointers.a;
    product.b.data = pointers.b;
    product.c.data = pointers.c;
    product.d.data = pointers.d;
    TRY(stored_product_set_scalars(&product, pointers.alpha, pointers.beta));
    return check_for_mistakes(product);
}

GemmProblemType problem_type_of(const stored_product &product)
{
    GemmProblemType type(static_cast<hipblasOperation_t>(product.desc.trans_a),
                         static_cast<hipblasOperation_t>(product.desc.trans_b),
                         static_cast<hipDataType>(product.a.layout.type),
                         static_cast<hipDataType>(product.b.layout.type),
                         static_cast<hipDataType>(product.c.layout.type),
                         static_cast<hipDataType>(product.d.layout.type),
                         static_cast<hipblasComputeType_t>(product.desc.compute_type));

    type.setOrderA(static_cast<hipblasLtOrder_t>(product.a.layout.order));
    type.setOrderB(static_cast<hipblasLtOrder_t>(product.b.layout.order));
    type.setInt4EncodingA(static_cast<hipblasLtInt4Encoding_t>(product.desc.int4_encoding));
    return type;
}

GemmProblemType first_of(const std::vector<GemmProblemType> &types)
{
    return types.empty() ? GemmProblemType() : types.front();
}

// Returns how many products there now are.
size_t keep(std::shared_ptr<void> &data, Products products)
{
    State &state = state_in(data);

    state.products = std::move(products);
    state.is_initialized = false;
    return state.products.size();
}

// Calls make(i, product) for each product of a group. `lengths` are those of the arguments.
template <typename Make>
gemmd_status make_group(std::initializer_list<size_t> lengths, Products &products, Make make)
{
    size_t count = *lengths.begin();

    if (count == 0 || std::min(lengths) < count)
        return FAIL(GEMMD_INVALID,
                    "a group needs at least one product, and an entry for each in every vector");
    products.resize(count);
    for (size_t i = 0; i < count; i++)
        if (gemmd_status status = make(i, products[i]))
            return FAIL(status, "product %zu: %s", i, gemmd_last_error());
    return GEMMD_OK;
}

// The last epilogue serves for the rest, so one is as good as one for each product.
size_t products_served_by(const std::vector<GemmEpilogue> &epilogues)
{
    return epilogues.empty() ? 0 : SIZE_MAX;
}

const GemmEpilogue &epilogue_for(const std::vector<GemmEpilogue> &epilogues, size_t product)
{
    return epilogues[std::min(product, epilogues.size() - 1)];
}

// A constructor has no status, so the cause is shown even if no logging is set.
void report_failed_construction(const char *function, hipblasStatus_t status)
{
    if (status != HIPBLAS_STATUS_SUCCESS)
        log_entry(LOG_ALERT, function, "no problem is set: %s", gemmd_last_error());
}

} // namespace

stored_product gemmd_ext::product_of(const Descriptors &descriptors)
{
    return {contents<matmul_desc>(descriptors.desc),
            {contents<layout>(descriptors.a)},
            {contents<layout>(descriptors.b)},
            {contents<layout>(descriptors.c)},
            {contents<layout>(descriptors.d)}};
}

void gemmd_ext::set_sizes(stored_product &product, Sizes sizes)
{
    set_shape(product.a.layout, product.desc.trans_a, sizes.m, sizes.k, sizes.batch);
    set_shape(product.b.layout, product.desc.trans_b, sizes.k, sizes.n, sizes.batch);
    set_shape(product.c.layout, HIPBLAS_OP_N, sizes.m, sizes.n, sizes.batch);
    set_shape(product.d.layout, HIPBLAS_OP_N, sizes.m, sizes.n, sizes.batch);
}

gemmd_status gemmd_ext::packed_product(const GemmProblemType &type, Sizes sizes,
                                       stored_product &product)
{
    if (sizes.m < 0 || sizes.n < 0 || sizes.k < 0)
        return FAIL(GEMMD_INVALID,
                    "m, n and k are %" PRId64 ", %" PRId64 " and %" PRId64
                    ", but none may be negative",
                    sizes.m, sizes.n, sizes.k);
    if (sizes.batch < 1 || sizes.batch > INT32_MAX)
        return FAIL(GEMMD_INVALID, "the batch count is %" PRId64 " but must be from 1 to %d",
                    sizes.batch, INT32_MAX);
    product = {};
    TRY(matmul_desc_start(&product.desc, type.getTypeCompute(), HIP_R_32F));
    product.desc.trans_a = type.getOpA();
    product.desc.trans_b = type.getOpB();
    product.desc.int4_encoding = type.getInt4EncodingA();
    product.a.layout = {type.getTypeA(), type.getOrderA()};
    product.b.layout = {type.getTypeB(), type.getOrderB()};
    product.c.layout = {type.getTypeC()};
    product.d.layout = {type.getTypeD()};
    set_sizes(product, sizes);
    for (stored_matrix *matrix : {&product.a, &product.b, &product.c, &product.d})
        TRY(pack(matrix->layout));
    return GEMMD_OK;
}

namespace hipblaslt_ext
{

Gemm::Gemm(hipblasLtHandle_t handle, hipblasOperation_t opA, hipblasOperation_t opB,
           hipDataType typeA, hipDataType typeB, hipDataType typeC, hipDataType typeD,
           hipblasComputeType_t typeCompute)
    : GemmInstance(handle, GemmType::HIPBLASLT_GEMM)
{
    m_problem_types.emplace_back(opA, opB, typeA, typeB, typeC, typeD, typeCompute);
}

Gemm::Gemm(hipblasLtHandle_t handle, hipblasLtMatmulDesc_t matmul_descr, const void *alpha,
           const void *A, hipblasLtMatrixLayout_t matA, const void *B, hipblasLtMatrixLayout_t matB,
           const void *beta, const void *C, hipblasLtMatrixLayout_t matC, void *D,
           hipblasLtMatrixLayout_t matD)
    : GemmInstance(handle, GemmType::HIPBLASLT_GEMM)
{
    report_failed_construction(
        __func__, setProblem(matmul_descr, alpha, A, matA, B, matB, beta, C, matC, D, matD));
}

Gemm::Gemm(Gemm &&other) noexcept = default;
Gemm &Gemm::operator=(Gemm &&other) noexcept = default;

hipblasStatus_t Gemm::setProblem(int64_t m, int64_t n, int64_t k, int64_t batch_count,
                                 GemmEpilogue &epilogue, GemmInputs &inputs)
{
    return finish(__func__, [&]() -> gemmd_status {
        stored_product product;

        TRY(from_sizes(first_of(m_problem_types), {m, n, k, batch_count}, nullptr, epilogue, inputs,
                       product));
        m_gemm_count = keep(m_data, {product});
        return GEMMD_OK;
    });
}

// As in hipBLASLt, an m of 0 succeeds and leaves no problem set.
hipblasStatus_t Gemm::setProblem(int64_t m, int64_t n, int64_t k, int64_t batch_count, int64_t lda,
                                 int64_t ldb, int64_t ldc, int64_t ldd, int64_t strideA,
                                 int64_t strideB, int64_t strideC, int64_t strideD,
                                 GemmEpilogue &epilogue, GemmInputs &inputs,
                                 GemmProblemType &problemtype)
{
    return finish(__func__, [&]() -> gemmd_status {
        Pitches pitches = {{lda, ldb, ldc, ldd}, {strideA, strideB, strideC, strideD}};
        stored_product product;

        TRY(from_sizes(problemtype, {m, n, k, batch_count}, &pitches, epilogue, inputs, product));
        m_problem_types = {problemtype};
        m_gemm_count = keep(m_data, m ? Products{product} : Products{});
        return GEMMD_OK;
    });
}

hipblasStatus_t Gemm::setProblem(hipblasLtMatmulDesc_t matmul_descr, const void *alpha,
                                 const void *A, hipblasLtMatrixLayout_t matA, const void *B,
                                 hipblasLtMatrixLayout_t matB, const void *beta, const void *C,
                                 hipblasLtMatrixLayout_t matC, void *D,
                                 hipblasLtMatrixLayout_t matD)
{
    return finish(__func__, [&]() -> gemmd_status {
        stored_product product;

        TRY(from_descriptors({matmul_descr, matA, matB, matC, matD}, {alpha, A, B, beta, C, D},
                             product));
        m_problem_types = {problem_type_of(product)};
        m_gemm_count = keep(m_data, {product});
        return GEMMD_OK;
    });
}

GemmProblemType Gemm::getProblemTypes()
{
    return first_of(m_problem_types);
}

GroupedGemm::GroupedGemm(hipblasLtHandle_t handle, hipblasOperation_t opA, hipblasOperation_t opB,
                         hipDataType typeA, hipDataType typeB, hipDataType typeC, hipDataType typeD,
                         hipblasComputeType_t typeCompute)
    : GemmInstance(handle, GemmType::HIPBLASLT_GROUPED_GEMM)
{
    m_problem_types.emplace_back(opA, opB, typeA, typeB, typeC, typeD, typeCompute);
}

GroupedGemm::GroupedGemm(hipblasLtHandle_t handle, std::vector<hipblasLtMatmulDesc_t> &matmul_descr,
                         std::vector<void *> &alpha, std::vector<void *> &A,
                         std::vector<hipblasLtMatrixLayout_t> &matA, std::vector<void *> &B,
                         std::vector<hipblasLtMatrixLayout_t> &matB, std::vector<void *> &beta,
                         std::vector<void *> &C, std::vector<hipblasLtMatrixLayout_t> &matC,
                         std::vector<void *> &D, std::vector<hipblasLtMatrixLayout_t> &matD)
    : GemmInstance(handle, GemmType::HIPBLASLT_GROUPED_GEMM)
{
    report_failed_construction(
        __func__, setProblem(matmul_descr, alpha, A, matA, B, matB, beta, C, matC, D, matD));
}

GroupedGemm::GroupedGemm(GroupedGemm &&other) noexcept = default;
GroupedGemm &GroupedGemm::operator=(GroupedGemm &&other) noexcept = default;

hipblasStatus_t GroupedGemm::setProblem(std::vector<int64_t> &m, std::vector<int64_t> &n,
                                        std::vector<int64_t> &k, std::vector<int64_t> &batch_count,
                                        std::vector<GemmEpilogue> &epilogue,
                                        std::vector<GemmInputs> &inputs)
{
    return finish(__func__, [&]() -> gemmd_status {
        GemmProblemType type = first_of(m_problem_types);
        Products products;
        auto make = [&](size_t i, stored_product &product) {
            return from_sizes(type, {m[i], n[i], k[i], batch_count[i]}, nullptr,
                              epilogue_for(epilogue, i), inputs[i], product);
        };

        TRY(make_group({m.size(), n.size(), k.size(), batch_count.size(),
                        products_served_by(epilogue), inputs.size()},
                       products, make));
        m_gemm_count = keep(m_data, std::move(products));
        return GEMMD_OK;
    });
}

hipblasStatus_t
GroupedGemm::setProblem(std::vector<int64_t> &m, std::vector<int64_t> &n, std::vector<int64_t> &k,
                        std::vector<int64_t> &batch_count, std::vector<int64_t> &lda,
                        std::vector<int64_t> &ldb, std::vector<int64_t> &ldc,
                        std::vector<int64_t> &ldd, std::vector<int64_t> &strideA,
                        std::vector<int64_t> &strideB, std::vector<int64_t> &strideC,
                        std::vector<int64_t> &strideD, std::vector<GemmEpilogue> &epilogue,
                        std::vector<GemmInputs> &inputs, GemmProblemType &problemtype)
{
    return finish(__func__, [&]() -> gemmd_status {
        Products products;
        auto make = [&](size_t i, stored_product &product) {
            Pitches pitches = {{lda[i], ldb[i], ldc[i], ldd[i]},
                               {strideA[i], strideB[i], strideC[i], strideD[i]}};

            return from_sizes(problemtype, {m[i], n[i], k[i], batch_count[i]}, &pitches,
                              epilogue_for(epilogue, i), inputs[i], product);
        };

        TRY(make_group({m.size(), n.size(), k.size(), batch_count.size(), lda.size(), ldb.size(),
                        ldc.size(), ldd.size(), strideA.size(), strideB.size(), strideC.size(),
                        strideD.size(), products_served_by(epilogue), inputs.size()},
                       products, make));
        m_problem_types = {problemtype};
        m_gemm_count = keep(m_data, std::move(products));
        return GEMMD_OK;
    });
}

hipblasStatus_t
GroupedGemm::setProblem(std::vector<hipblasLtMatmulDesc_t> &matmul_descr,
                        std::vector<void *> &alpha, std::vector<void *> &A,
                        std::vector<hipblasLtMatrixLayout_t> &matA, std::vector<void *> &B,
                        std::vector<hipblasLtMatrixLayout_t> &matB, std::vector<void *> &beta,
                        std::vector<void *> &C, std::vector<hipblasLtMatrixLayout_t> &matC,
                        std::vector<void *> &D, std::vector<hipblasLtMatrixLayout_t> &matD)
{
    return finish(__func__, [&]() -> gemmd_status {
        Products products;
        auto make = [&](size_t i, stored_product &product) {
            return from_descriptors({matmul_descr[i], matA[i], matB[i], matC[i], matD[i]},
                                    {alpha[i], A[i], B[i], beta[i], C[i], D[i]}, product);
        };

        m_problem_types.clear();
        TRY(make_group({matmul_descr.size(), alpha.size(), A.size(), matA.size(), B.size(),
                        matB.size(), beta.size(), C.size(), matC.size(), D.size(), matD.size()},
                       products, make));
        for (const stored_product &product : products)
            m_problem_types.push_back(problem_type_of(product));
        m_gemm_count = keep(m_data, std::move(products));
        return GEMMD_OK;
    });
}

std::vector<GemmProblemType> GroupedGemm::getProblemTypes()
{
    return m_problem_types;
}

} // namespace hipblaslt_ext
