// A group's UserArguments. gemmd's kernels take no size or address from the device, so run() or its
// graph reads them back to the host, and each then replaces most of a copy of its stored product.
#include "client-lib/hipblaslt/ext/instance.h"

using namespace gemmd_ext;
using hipblaslt_ext::UserArguments;

namespace
{

// The numbers in UserArguments are those of AMD's kernel generator, Tensile.
constexpr struct {
    int number;
    gemmd_type type;
} bias_types[] = {{0, GEMMD_F32}, {1, GEMMD_F64},  {4, GEMMD_F16},
                  {6, GEMMD_I32}, {7, GEMMD_BF16}, {8, GEMMD_I8}};

// When Tensile gained ReLU's gradient as 9, swish and the clamp each moved up by one. No epilogue
// of hipBLASLt has had their other numbers, so both are read. The first row that fits is written.
constexpr struct {
    int number;
    gemmd_activation activation;
    gemmd_activation_mode mode;
} activations[] = {
    {0, GEMMD_ACT_NONE},
    {3, GEMMD_ACT_GELU},
    {5, GEMMD_ACT_RELU},
    {6, GEMMD_ACT_SIGMOID},
    {8, GEMMD_ACT_GELU, GEMMD_GRADIENT},
    {9, GEMMD_ACT_RELU, GEMMD_GRADIENT},
    {11, GEMMD_ACT_SWISH},
    {13, GEMMD_ACT_CLAMP},
    {10, GEMMD_ACT_SWISH},
    {12, GEMMD_ACT_CLAMP},
};

constexpr uint16_t HALF_ONE = 0x3c00;

// Returns -1 if the type has no number.
int number_of_bias_type(gemmd_type type)
{
    for (const auto &row : bias_types)
        if (row.type == type)
            return row.number;
    return -1;
}

int number_of_activation(const epilogue &wanted)
{
    for (const auto &row : activations)
        if (row.activation == wanted.activation && row.mode == wanted.mode)
            return row.number;
    return 0;
}

template <typename Number> void write_number(void *to, Number value)
{
    std::memcpy(to, &value, sizeof value);
}

void write_one(void *to, gemmd_type type)
{
    if (type == GEMMD_F64 || type == GEMMD_C64)
        write_number(to, 1.0);
    else if (type == GEMMD_I32)
        write_number(to, int32_t{1});
    else if (type == GEMMD_F16)
        write_number(to, HALF_ONE);
    else
        write_number(to, 1.0F);
}

bool has_alpha_vector(const stored_product &product)
{
    return product.desc.pointer_mode == HIPBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST;
}

// A stride that a single matrix does not use may be cut short.
gemmd_status check_fits(const stored_product &product)
{
    for (const stored_matrix *matrix : {&product.a, &product.b, &product.c, &product.d}) {
        const layout &shape = matrix->layout;
        int64_t stride = shape.batch_count > 1 ? shape.batch_stride : 0;

        if (std::max(shape.rows, shape.cols) > UINT32_MAX ||
            std::max(shape.ld, stride) > UINT32_MAX)
            return FAIL(GEMMD_INVALID,
                        "the sizes and strides of user arguments must fit in 32 bits");
    }
    return GEMMD_OK;
}

void write_matrices(const stored_product &product, UserArguments &to)
{
    const layout &a = product.a.layout, &b = product.b.layout;
    const layout &c = product.c.layout, &d = product.d.layout;

    to.m = static_cast<uint32_t>(d.rows);
    to.n = static_cast<uint32_t>(d.cols);
    to.k = static_cast<uint32_t>(product.desc.trans_a == HIPBLAS_OP_N ? a.cols : a.rows);
    to.batch = static_cast<uint32_t>(d.batch_count);
    to.a = const_cast<void *>(product.a.data);
    to.b = const_cast<void *>(product.b.data);
    to.c = const_cast<void *>(product.c.data);
    to.d = const_cast<void *>(product.d.data);
    to.strideA1 = static_cast<uint32_t>(a.ld);
    to.strideA2 = static_cast<uint32_t>(a.batch_stride);
    to.strideB1 = static_cast<uint32_t>(b.ld);
    to.strideB2 = static_cast<uint32_t>(b.batch_stride);
    to.strideC1 = static_cast<uint32_t>(c.ld);
    to.strideC2 = static_cast<uint32_t>(c.batch_stride);
    to.strideD1 = static_cast<uint32_t>(d.ld);
    to.strideD2 = static_cast<uint32_t>(d.batch_stride);
}

void write_scales(const stored_product &product, UserArguments &to)
{
    const matmul_desc &desc = product.desc;

    std::memcpy(to.alpha, product.alpha.value, sizeof to.alpha);
    std::memcpy(to.beta, product.beta.value, sizeof to.beta);
    if (has_alpha_vector(product)) {
        to.scaleAlphaVec = const_cast<void *>(product.alpha.on_device);
        write_one(to.alpha, stored_product_scalar_type(&product));
    }
    to.scaleA = const_cast<void *>(desc.scale_vector_a ? desc.scale_vector_a : desc.scale_a);
    to.scaleB = const_cast<void *>(desc.scale_vector_b ? desc.scale_vector_b : desc.scale_b);
    to.scaleC = const_cast<void *>(desc.scale_c);
    to.scaleD = const_cast<void *>(desc.scale_d);
}

gemmd_status write_epilogue(const stored_product &product, UserArguments &to)
{
    const matmul_desc &desc = product.desc;
    const epilogue *stored = epilogue_of(desc.epilogue);

    if (!stored)
        return FAIL(GEMMD_UNSUPPORTED, "epilogue %d is not supported", desc.epilogue);
    to.activationType = number_of_activation(*stored);
    to.act0 = desc.clamp_min;
    to.act1 = desc.clamp_max;
    to.biasType = number_of_bias_type(stored_product_bias_type(&product));
    if (stored->bias_role && to.biasType < 0)
        return FAIL(GEMMD_UNSUPPORTED, "user arguments have no biasType for this product's bias");
    if (stored->bias_role)
        to.bias = const_cast<void *>(desc.bias);
    if (stored->has_aux) {
        bool is_by_rows = product.d.layout.order == HIPBLASLT_ORDER_ROW;
        uint32_t line = is_by_rows ? to.n : to.m, lines = is_by_rows ? to.m : to.n;

        to.e = const_cast<void *>(desc.aux);
        to.strideE1 = desc.aux_ld > 0 ? static_cast<uint32_t>(desc.aux_ld) : line;
        to.strideE2 =
            desc.aux_stride > 0 ? static_cast<uint32_t>(desc.aux_stride) : to.strideE1 * lines;
    }
    return GEMMD_OK;
}

void read_matrix(stored_matrix &matrix, const void *data, uint32_t ld, uint32_t stride)
{
    matrix.data = data;
    matrix.layout.ld = ld;
    matrix.layout.batch_stride = stride;
}

// An empty batch is taken as one product with no rows.
gemmd_status read_matrices(const UserArguments &from, stored_product &product)
{
    if (from.batch > INT32_MAX)
        return FAIL(GEMMD_INVALID, "batch is %u but must be at most %d", from.batch, INT32_MAX);
    set_sizes(product,
              {from.batch && from.n ? from.m : 0, from.n, from.k, from.batch ? from.batch : 1});
    read_matrix(product.a, from.a, from.strideA1, from.strideA2);
    read_matrix(product.b, from.b, from.strideB1, from.strideB2);
    read_matrix(product.c, from.c, from.strideC1, from.strideC2);
    read_matrix(product.d, from.d, from.strideD1, from.strideD2);
    return GEMMD_OK;
}

// UserArguments has no place for the pointers of POINTER_MODE_DEVICE, so those stay as they are.
gemmd_status read_scalars(const UserArguments &from, stored_product &product)
{
    gemmd_type type = stored_product_scalar_type(&product);
    scalar alpha = scalar_at(from.alpha, type);
    const void *alpha_vector = from.scaleAlphaVec;

    if (product.desc.pointer_mode == HIPBLASLT_POINTER_MODE_DEVICE)
        return GEMMD_OK;
    if (alpha_vector && (alpha.real != 1 || alpha.imaginary != 0))
        return FAIL(GEMMD_UNSUPPORTED, "alpha must be 1 where there is a scaleAlphaVec");
    if (!product.c.data && is_zero(scalar_at(from.beta, type)))
        product.c.data = product.d.data;
    product.desc.pointer_mode = alpha_vector ? HIPBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST
                                             : HIPBLASLT_POINTER_MODE_HOST;
    return stored_product_set_scalars(&product, alpha_vector ? alpha_vector : from.alpha,
                                      from.beta);
}

void read_scales(const UserArguments &from, matmul_desc &desc)
{
    (desc.scale_vector_a ? desc.scale_vector_a : desc.scale_a) = from.scaleA;
    (desc.scale_vector_b ? desc.scale_vector_b : desc.scale_b) = from.scaleB;
    desc.scale_c = from.scaleC;
    desc.scale_d = from.scaleD;
}

gemmd_status read_bias(const UserArguments &from, matmul_desc &desc)
{
    desc.bias = from.bias;
    if (!desc.bias)
        return GEMMD_OK;
    for (const auto &row : bias_types) {
        if (row.number == from.biasType) {
            desc.bias_type = number_of_type(row.type);
            return GEMMD_OK;
        }
    }
    return FAIL(GEMMD_UNSUPPORTED, "biasType %d is not supported", from.biasType);
}

// Whether the bias's pointer is for a bias or for a gradient follows from the stored epilogue.
gemmd_status read_epilogue(const UserArguments &from, matmul_desc &desc)
{
    const epilogue *stored = epilogue_of(desc.epilogue);
    gemmd_role stored_role = stored ? stored->bias_role : 0;
    gemmd_role role = stored_role ? stored_role : static_cast<gemmd_role>(GEMMD_ROLE_BIAS);
    const epilogue *found = nullptr;

    for (const auto &row : activations)
        if (row.number == from.activationType)
            found = epilogue_like(
                {0, row.activation, from.bias ? role : 0, from.e != nullptr, row.mode});
    if (!found)
        return FAIL(GEMMD_UNSUPPORTED, "no epilogue has activationType %d, %s bias and %s aux",
                    from.activationType, from.bias ? "a" : "no", from.e ? "an" : "no");
    desc.epilogue = found->number;
    desc.clamp_min = from.act0;
    desc.clamp_max = from.act1;
    desc.aux = from.e;
    desc.aux_ld = from.strideE1;
    desc.aux_stride = from.batch > 1 ? from.strideE2 : 0;
    return read_bias(from, desc);
}

gemmd_status read_arguments(const UserArguments &from, stored_product &product)
{
    TRY(read_matrices(from, product));
    if (is_empty(&product.d.layout))
        return GEMMD_OK;
    TRY(read_scalars(from, product));
    read_scales(from, product.desc);
    return read_epilogue(from, product.desc);
}

gemmd_status read_from_array(const void *array, size_t index, stored_product *product)
{
    return read_arguments(static_cast<const UserArguments *>(array)[index], *product);
}

} // namespace

namespace hipblaslt_ext
{

hipblasStatus_t GroupedGemm::getDefaultValueForDeviceUserArguments(void *hostDeviceUserArgs)
{
    REQUIRE(hostDeviceUserArgs, INVALID_VALUE);
    if (m_gemm_count == 0)
        return check_ready(__func__, m_gemm_count, m_data);
    return finish(__func__, [&]() -> gemmd_status {
        auto *next = static_cast<UserArguments *>(hostDeviceUserArgs);

        for (const stored_product &product : state_in(m_data).products) {
            UserArguments arguments = {};

            TRY(check_fits(product));
            write_matrices(product, arguments);
            write_scales(product, arguments);
            TRY(write_epilogue(product, arguments));
            *next++ = arguments;
        }
        return GEMMD_OK;
    });
}

hipblasStatus_t GroupedGemm::run(void *deviceUserArgs, hipStream_t stream)
{
    LOG_CALL("this=%p deviceUserArgs=%p stream=%p", static_cast<void *>(this), deviceUserArgs,
             static_cast<void *>(stream));
    if (hipblasStatus_t status = check_ready(__func__, m_gemm_count, m_data))
        return status;
    REQUIRE(deviceUserArgs, INVALID_VALUE);
    return finish(__func__, [&]() -> gemmd_status {
        const State &state = state_in(m_data);
        Products products = state.products;
        std::vector<UserArguments> arguments(products.size());
        const size_t bytes = arguments.size() * sizeof(UserArguments);

        gemmd_status copied = gemmd_local_read(arguments.data(), deviceUserArgs, bytes, stream);
        if (copied == GEMMD_UNSUPPORTED)
            return stored_products_capture(m_handle, products.data(), products.size(),
                                           deviceUserArgs, bytes, read_from_array, stream);
        TRY(copied);
        for (size_t i = 0; i < products.size(); i++)
            if (gemmd_status status = read_arguments(arguments[i], products[i]))
                return FAIL(status, "product %zu: %s", i, gemmd_last_error());
        TRY(divide_workspace(state.workspace, products));
        return stored_products_run_as_group(m_handle, products.data(), products.size(),
                                            state.chosen, stream);
    });
}

} // namespace hipblaslt_ext
