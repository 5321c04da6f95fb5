#include "client-lib/hipblaslt/vocabulary.h"

#include <inttypes.h>

#include "kernels/common/formats.h"
#include "kernels/common/tensor.h"
#include "proto/base/util.h"

#define SWIZZLE_RUN_BITS 128

static const struct {
    int32_t number;
    gemmd_type type;
} types[] = {
    {HIP_R_32F, GEMMD_F32},
    {HIP_R_64F, GEMMD_F64},
    {HIP_R_16F, GEMMD_F16},
    {HIP_R_16BF, GEMMD_BF16},
    {HIP_C_32F, GEMMD_C32},
    {HIP_C_64F, GEMMD_C64},
    {HIP_R_4I, GEMMD_I4},
    {HIP_R_8I, GEMMD_I8},
    {HIP_R_32I, GEMMD_I32},
    {HIP_R_8F_E4M3, GEMMD_E4M3},
    {HIP_R_8F_E5M2, GEMMD_E5M2},
    {HIP_R_8F_E4M3_FNUZ, GEMMD_E4M3_FNUZ},
    {HIP_R_8F_E5M2_FNUZ, GEMMD_E5M2_FNUZ},
    {HIP_R_6F_E2M3, GEMMD_E2M3},
    {HIP_R_6F_E3M2, GEMMD_E3M2},
    {HIP_R_4F_E2M1, GEMMD_E2M1},
};

static const struct compute computes[] = {
    {HIPBLAS_COMPUTE_16F, GEMMD_F16},
    {HIPBLAS_COMPUTE_32F, GEMMD_F32},
    {HIPBLAS_COMPUTE_64F, GEMMD_F64},
    {HIPBLAS_COMPUTE_32I, GEMMD_I32},
    {HIPBLAS_COMPUTE_32F_FAST_16F, GEMMD_F32, GEMMD_F16, GEMMD_F16},
    {HIPBLAS_COMPUTE_32F_FAST_16BF, GEMMD_F32, GEMMD_BF16, GEMMD_BF16},
    {HIPBLAS_COMPUTE_32F_FAST_TF32, GEMMD_F32, GEMMD_TF32, GEMMD_TF32},
    {HIPBLAS_COMPUTE_32F_FAST_8F_FNUZ, GEMMD_F32, GEMMD_E4M3_FNUZ, GEMMD_E4M3_FNUZ},
    {HIPBLAS_COMPUTE_32F_FAST_8BF_FNUZ, GEMMD_F32, GEMMD_E5M2_FNUZ, GEMMD_E5M2_FNUZ},
    {HIPBLAS_COMPUTE_32F_FAST_8F8BF_FNUZ, GEMMD_F32, GEMMD_E4M3_FNUZ, GEMMD_E5M2_FNUZ},
    {HIPBLAS_COMPUTE_32F_FAST_8BF8F_FNUZ, GEMMD_F32, GEMMD_E5M2_FNUZ, GEMMD_E4M3_FNUZ},
};

static const struct epilogue epilogues[] = {
    {HIPBLASLT_EPILOGUE_DEFAULT},
    {HIPBLASLT_EPILOGUE_BIAS, GEMMD_ACT_NONE, GEMMD_ROLE_BIAS},
    {HIPBLASLT_EPILOGUE_BGRADA, GEMMD_ACT_NONE, GEMMD_ROLE_SUM_A},
    {HIPBLASLT_EPILOGUE_BGRADB, GEMMD_ACT_NONE, GEMMD_ROLE_SUM_B},
    {HIPBLASLT_EPILOGUE_RELU, GEMMD_ACT_RELU},
    {HIPBLASLT_EPILOGUE_RELU_BIAS, GEMMD_ACT_RELU, GEMMD_ROLE_BIAS},
    {HIPBLASLT_EPILOGUE_RELU_AUX, GEMMD_ACT_RELU, 0, true},
    {HIPBLASLT_EPILOGUE_RELU_AUX_BIAS, GEMMD_ACT_RELU, GEMMD_ROLE_BIAS, true},
    {HIPBLASLT_EPILOGUE_DRELU, GEMMD_ACT_RELU, 0, true, GEMMD_GRADIENT},
    {HIPBLASLT_EPILOGUE_DRELU_BGRAD, GEMMD_ACT_RELU, GEMMD_ROLE_BIAS_GRADIENT, true,
     GEMMD_GRADIENT},
    {HIPBLASLT_EPILOGUE_GELU, GEMMD_ACT_GELU},
    {HIPBLASLT_EPILOGUE_GELU_BIAS, GEMMD_ACT_GELU, GEMMD_ROLE_BIAS},
    {HIPBLASLT_EPILOGUE_GELU_AUX, GEMMD_ACT_GELU, 0, true},
    {HIPBLASLT_EPILOGUE_GELU_AUX_BIAS, GEMMD_ACT_GELU, GEMMD_ROLE_BIAS, true},
    {HIPBLASLT_EPILOGUE_DGELU, GEMMD_ACT_GELU, 0, true, GEMMD_GRADIENT},
    {HIPBLASLT_EPILOGUE_DGELU_BGRAD, GEMMD_ACT_GELU, GEMMD_ROLE_BIAS_GRADIENT, true,
     GEMMD_GRADIENT},
    {HIPBLASLT_EPILOGUE_SIGMOID, GEMMD_ACT_SIGMOID},
    {HIPBLASLT_EPILOGUE_SWISH_EXT, GEMMD_ACT_SWISH},
    {HIPBLASLT_EPILOGUE_SWISH_BIAS_EXT, GEMMD_ACT_SWISH, GEMMD_ROLE_BIAS},
    {HIPBLASLT_EPILOGUE_CLAMP_EXT, GEMMD_ACT_CLAMP},
    {HIPBLASLT_EPILOGUE_CLAMP_BIAS_EXT, GEMMD_ACT_CLAMP, GEMMD_ROLE_BIAS},
    {HIPBLASLT_EPILOGUE_CLAMP_AUX_EXT, GEMMD_ACT_CLAMP, 0, true},
    {HIPBLASLT_EPILOGUE_CLAMP_AUX_BIAS_EXT, GEMMD_ACT_CLAMP, GEMMD_ROLE_BIAS, true},
};

#define INT4_MODES_OF(length)                                                                 \
    {HIPBLASLT_MATMUL_MATRIX_SCALE_VEC##length##_16BF_EXT, GEMMD_SCALE_BLOCK_##length,        \
     GEMMD_BF16},                                                                             \
        {HIPBLASLT_MATMUL_MATRIX_SCALE_VEC##length##_16F_EXT, GEMMD_SCALE_BLOCK_##length,     \
         GEMMD_F16},                                                                          \
        {HIPBLASLT_MATMUL_MATRIX_SCALE_VEC##length##_16BF_ZP_EXT, GEMMD_SCALE_BLOCK_##length, \
         GEMMD_BF16, true},                                                                   \
    {                                                                                         \
        HIPBLASLT_MATMUL_MATRIX_SCALE_VEC##length##_16F_ZP_EXT, GEMMD_SCALE_BLOCK_##length,   \
            GEMMD_F16, true                                                                   \
    }

static const struct int4_mode int4_modes[] = {INT4_MODES_OF(32), INT4_MODES_OF(64),
                                              INT4_MODES_OF(128)};

static const struct order {
    int32_t number;
    gemmd_order order;
    uint32_t swizzle_run;
} orders[] = {
    {HIPBLASLT_ORDER_COL, GEMMD_COL_MAJOR},
    {HIPBLASLT_ORDER_ROW, GEMMD_ROW_MAJOR},
    {HIPBLASLT_ORDER_COL16_4R32, 0, 32},
    {HIPBLASLT_ORDER_COL16_4R16, GEMMD_COL16_4R16, 16},
    {HIPBLASLT_ORDER_COL16_4R8, GEMMD_COL16_4R8, 8},
    {HIPBLASLT_ORDER_COL16_4R4, 0, 4},
    {HIPBLASLT_ORDER_COL16_4R2, 0, 2},
};

#define RETURN_ROW_IF_FOUND(table, wanted)       \
    for (size_t i = 0; i < COUNT_OF(table); i++) \
        if ((table)[i].number == (wanted))       \
    return &(table)[i]

gemmd_type type_of(int32_t number)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].number == number)
            return types[i].type;
    return 0;
}

const struct compute *compute_of(int32_t number)
{
    RETURN_ROW_IF_FOUND(computes, number);
    return NULL;
}

const struct epilogue *epilogue_of(int32_t number)
{
    RETURN_ROW_IF_FOUND(epilogues, number);
    return NULL;
}

const struct int4_mode *int4_mode_of(int32_t number)
{
    RETURN_ROW_IF_FOUND(int4_modes, number);
    return NULL;
}

int32_t number_of_type(gemmd_type type)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].type == type)
            return types[i].number;
    return TYPE_UNSET;
}

const struct epilogue *epilogue_like(struct epilogue wanted)
{
    for (const struct epilogue *row = epilogues; row < epilogues + COUNT_OF(epilogues); row++)
        if (row->activation == wanted.activation && row->mode == wanted.mode &&
            row->bias_role == wanted.bias_role && row->has_aux == wanted.has_aux)
            return row;
    return NULL;
}

static const struct order *order_of(int32_t number)
{
    RETURN_ROW_IF_FOUND(orders, number);
    return NULL;
}

static gemmd_status unsupported(const char *name, const char *what, int32_t number)
{
    return FAIL(GEMMD_UNSUPPORTED, "%s has %s %d, which is not supported", name, what, number);
}

gemmd_status translate_type(const char *name, int32_t number, gemmd_type *type)
{
    *type = type_of(number);
    return *type ? GEMMD_OK : unsupported(name, "type", number);
}

gemmd_status translate_optional_type(const char *name, int32_t number, gemmd_type *type)
{
    *type = 0;
    return number == TYPE_UNSET ? GEMMD_OK : translate_type(name, number, type);
}

gemmd_status translate_transpose(const char *name, int32_t number, gemmd_transpose *transpose)
{
    if (number < HIPBLAS_OP_N || number > HIPBLAS_OP_C)
        return unsupported(name, "operation", number);
    *transpose = GEMMD_NO_TRANS + (gemmd_transpose)(number - HIPBLAS_OP_N);
    return GEMMD_OK;
}

gemmd_status translate_scale_mode(const char *name, int32_t number, gemmd_scale_mode *mode)
{
    if (number == HIPBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F)
        *mode = GEMMD_SCALE_SCALAR;
    else if (number == HIPBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F)
        *mode = GEMMD_SCALE_VECTOR;
    else if (number == HIPBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE8M0)
        *mode = GEMMD_SCALE_BLOCK_32;
    else
        return unsupported(name, "scale mode", number);
    return GEMMD_OK;
}

bool is_swizzled(const struct layout *layout)
{
    const struct order *order = order_of(layout->order);

    return order && order->swizzle_run;
}

/* To gemmd an ld of 0 means packed. With one line or none, any ld will do. */
static gemmd_status translate_ld(const char *name, const struct layout *from, gemmd_layout *to)
{
    uint64_t lines = to->order == GEMMD_ROW_MAJOR ? from->rows : from->cols;

    if (to->ld == GEMMD_BROADCAST || lines <= 1 || is_empty(from))
        return GEMMD_OK;
    if (from->ld <= 0)
        return FAIL(GEMMD_INVALID, "%s has ld %" PRId64 ", which must be positive", name, from->ld);
    to->ld = (uint64_t)from->ld;
    return GEMMD_OK;
}

gemmd_status translate_layout(const char *name, const struct layout *from, gemmd_layout *to)
{
    const struct order *order = order_of(from->order);

    TRY(translate_type(name, from->type, &to->type));
    if (order && order->swizzle_run && order->swizzle_run * type_bits(to->type) != SWIZZLE_RUN_BITS)
        return FAIL(GEMMD_INVALID, "%s has order %d, which is for types of %u bits", name,
                    from->order, SWIZZLE_RUN_BITS / order->swizzle_run);
    if (!order || !order->order)
        return unsupported(name, "order", from->order);
    if (from->batch_stride < 0)
        return FAIL(GEMMD_INVALID, "%s has batch stride %" PRId64 ", which must not be negative",
                    name, from->batch_stride);
    to->order = order->order;
    to->batch_stride = (uint64_t)from->batch_stride;
    return order->swizzle_run ? GEMMD_OK : translate_ld(name, from, to);
}

struct scalar scalar_at(const void *pointer, gemmd_type type)
{
    union {
        double f64[2];
        float f32[2];
        int32_t i32;
        uint16_t f16;
    } value = {{0}};

    memcpy(&value, pointer, type_bits(type) / 8);
    if (type == GEMMD_F64 || type == GEMMD_C64)
        return (struct scalar){value.f64[0], value.f64[1]};
    if (type == GEMMD_F32 || type == GEMMD_C32)
        return (struct scalar){value.f32[0], value.f32[1]};
    return (struct scalar){type == GEMMD_I32 ? (double)value.i32 : decode_f16(value.f16), 0};
}
