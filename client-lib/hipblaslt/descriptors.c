#include "client-lib/hipblaslt/descriptors.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client-lib/hipblaslt/log.h"
#include "client-lib/hipblaslt/vocabulary.h"
#include "proto/base/util.h"

#define ADDRESS_BITS 57 /* with five levels of page tables */

struct attribute {
    int key;
    uint32_t offset, bytes;
    int32_t most;  /* if not 0, it is an int32_t from 0 to this */
    bool is_count; /* an int32_t that counts something, and is not one of a few constants */
};

struct attributes {
    const struct attribute *list;
    size_t count;
};

#define MEMBER(type, member) offsetof(struct type, member), sizeof((struct type){0}.member)
#define LAYOUT(key, member) HIPBLASLT_MATRIX_LAYOUT_##key, MEMBER(layout, member)
#define MATMUL(key, member) HIPBLASLT_MATMUL_DESC_##key, MEMBER(matmul_desc, member)
#define PREFERENCE(key, member) HIPBLASLT_MATMUL_PREF_##key, MEMBER(preference, member)
#define TRANSFORM(key, member) HIPBLASLT_MATRIX_TRANSFORM_DESC_##key, MEMBER(transform_desc, member)
#define ALL(list) ((struct attributes){list, COUNT_OF(list)})

static const struct attribute of_layout[] = {
    {LAYOUT(BATCH_COUNT, batch_count), .is_count = true},
    {LAYOUT(STRIDED_BATCH_OFFSET, batch_stride)},
    {LAYOUT(TYPE, type)},
    {LAYOUT(ORDER, order)},
    {LAYOUT(ROWS, rows)},
    {LAYOUT(COLS, cols)},
    {LAYOUT(LD, ld)},
    {LAYOUT(BATCH_MODE, batch_mode), 1},
};

static const struct attribute of_matmul[] = {
    {MATMUL(TRANSA, trans_a)},
    {MATMUL(TRANSB, trans_b)},
    {MATMUL(EPILOGUE, epilogue)},
    {MATMUL(BIAS_POINTER, bias)},
    {MATMUL(BIAS_DATA_TYPE, bias_type)},
    {MATMUL(A_SCALE_POINTER, scale_a)},
    {MATMUL(B_SCALE_POINTER, scale_b)},
    {MATMUL(C_SCALE_POINTER, scale_c)},
    {MATMUL(D_SCALE_POINTER, scale_d)},
    {MATMUL(EPILOGUE_AUX_SCALE_POINTER, scale_aux)},
    {MATMUL(EPILOGUE_AUX_POINTER, aux)},
    {MATMUL(EPILOGUE_AUX_LD, aux_ld)},
    {MATMUL(EPILOGUE_AUX_BATCH_STRIDE, aux_stride)},
    {MATMUL(POINTER_MODE, pointer_mode)},
    {MATMUL(AMAX_D_POINTER, amax_d)},
    {MATMUL(EPILOGUE_AUX_DATA_TYPE, aux_type)},
    {MATMUL(BIAS_BATCH_STRIDE, bias_stride), .is_count = true},
    {MATMUL(A_SCALE_MODE, scale_a_mode)},
    {MATMUL(B_SCALE_MODE, scale_b_mode)},
    {MATMUL(SM_COUNT_TARGET, compute_units), INT32_MAX, .is_count = true},
    {MATMUL(COMPUTE_INPUT_TYPE_A_EXT, input_type_a)},
    {MATMUL(COMPUTE_INPUT_TYPE_B_EXT, input_type_b)},
    {MATMUL(EPILOGUE_ACT_ARG0_EXT, clamp_min)},
    {MATMUL(EPILOGUE_ACT_ARG1_EXT, clamp_max)},
    {MATMUL(STREAMK_TILE_SCHEDULING_EXT, stream_k), 2},
    {MATMUL(UNIFORM_SUMMATION_ORDER_EXT, has_uniform_sum_order), 1},
    {MATMUL(A_INT4_ENCODING_EXT, int4_encoding), HIPBLASLT_INT4_ENCODING_UNSIGNED_BIAS8_EXT},
};

/* In ROCm 6 these two numbers were A_SCALE_POINTER_VEC_EXT and B_SCALE_POINTER_VEC_EXT. Only the
 * value's size tells which a program means. */
static const struct attribute of_rocm6_matmul[] = {
    {MATMUL(EPILOGUE_ACT_ARG0_EXT, scale_vector_a)},
    {MATMUL(EPILOGUE_ACT_ARG1_EXT, scale_vector_b)},
};

static const struct attribute of_preference[] = {
    {PREFERENCE(SEARCH_MODE, search_mode)},
    {PREFERENCE(MAX_WORKSPACE_BYTES, workspace_bytes)},
    {PREFERENCE(SM_COUNT_TARGET, compute_units), INT32_MAX, .is_count = true},
};

static const struct attribute of_transform[] = {
    {TRANSFORM(SCALE_TYPE, scale_type)},
    {TRANSFORM(POINTER_MODE, pointer_mode)},
    {TRANSFORM(TRANSA, trans_a)},
    {TRANSFORM(TRANSB, trans_b)},
};

static gemmd_status find(struct attributes all, int key, const struct attribute **found)
{
    for (*found = all.list; *found < all.list + all.count; ++*found)
        if ((*found)->key == key)
            return GEMMD_OK;
    return FAIL(GEMMD_INVALID, "there is no attribute %d", key);
}

/* One that is too large is taken, as in hipBLASLt, whose own tests give a constant with the size of
 * a pointer. */
static gemmd_status check_buffer(const struct attribute *attribute, const void *data, size_t bytes)
{
    if (!data)
        return FAIL(GEMMD_INVALID, "buf must not be NULL");
    if (bytes < attribute->bytes)
        return FAIL(GEMMD_INVALID, "sizeInBytes is %zu but attribute %d has %u", bytes,
                    attribute->key, attribute->bytes);
    return GEMMD_OK;
}

/* hipBLASLt's samples give a count as an int64_t, whose upper half must not be lost. */
static gemmd_status check_wide_count(const struct attribute *attribute, const void *data,
                                     size_t bytes)
{
    int64_t wide = 0;

    if (attribute->is_count && bytes == sizeof wide)
        memcpy(&wide, data, sizeof wide);
    if (wide != (int32_t)wide)
        return FAIL(GEMMD_INVALID, "attribute %d is %" PRId64 " but must fit an int32_t",
                    attribute->key, wide);
    return GEMMD_OK;
}

static gemmd_status set(struct attributes all, void *object, int key, const void *data,
                        size_t bytes)
{
    const struct attribute *attribute;
    int32_t value;

    TRY(find(all, key, &attribute));
    TRY(check_buffer(attribute, data, bytes));
    TRY(check_wide_count(attribute, data, bytes));
    memcpy(&value, data, sizeof value);
    if (attribute->most && (value < 0 || value > attribute->most))
        return FAIL(GEMMD_INVALID, "attribute %d is %d but must be from 0 to %d", key, value,
                    attribute->most);
    memcpy((char *)object + attribute->offset, data, attribute->bytes);
    return GEMMD_OK;
}

static gemmd_status get(struct attributes all, const void *object, int key, void *data,
                        size_t bytes, size_t *written)
{
    const struct attribute *attribute;

    TRY(find(all, key, &attribute));
    if (written)
        *written = attribute->bytes;
    if (written && bytes == 0)
        return GEMMD_OK;
    TRY(check_buffer(attribute, data, bytes));
    memcpy(data, (const char *)object + attribute->offset, attribute->bytes);
    return GEMMD_OK;
}

/* `result` is the address of any of the API's opaque pointers. */
static gemmd_status create(void *result, const void *initial, size_t bytes)
{
    void *made = malloc(bytes);

    memcpy(result, (const void *)&made, sizeof made);
    if (!made)
        return FAIL(GEMMD_NO_MEMORY, "no memory for another descriptor");
    memcpy(made, initial, bytes);
    return GEMMD_OK;
}

#define LOG_ATTRIBUTE(object)                                                                \
    LOG_CALL(#object "=%p attr=%d buf=%p sizeInBytes=%zu", (void *)(object), (int)attr, buf, \
             sizeInBytes)

hipblasStatus_t hipblasLtMatrixLayoutCreate(hipblasLtMatrixLayout_t *matLayout, hipDataType type,
                                            uint64_t rows, uint64_t cols, int64_t ld)
{
    struct layout layout = {(int32_t)type, .batch_count = 1, .rows = rows, .cols = cols, .ld = ld};

    LOG_CALL("type=%d rows=%" PRIu64 " cols=%" PRIu64 " ld=%" PRId64, layout.type, rows, cols, ld);
    REQUIRE(matLayout, INVALID_VALUE);
    return FINISH_CALL(create((void *)matLayout, &layout, sizeof layout));
}

hipblasStatus_t hipblasLtMatrixLayoutDestroy(hipblasLtMatrixLayout_t matLayout)
{
    LOG_CALL("matLayout=%p", (void *)matLayout);
    REQUIRE(matLayout, INVALID_VALUE);
    free(matLayout);
    return HIPBLAS_STATUS_SUCCESS;
}

hipblasStatus_t hipblasLtMatrixLayoutSetAttribute(hipblasLtMatrixLayout_t matLayout,
                                                  hipblasLtMatrixLayoutAttribute_t attr,
                                                  const void *buf, size_t sizeInBytes)
{
    LOG_ATTRIBUTE(matLayout);
    REQUIRE(matLayout, NOT_INITIALIZED);
    return FINISH_CALL(set(ALL(of_layout), matLayout, attr, buf, sizeInBytes));
}

hipblasStatus_t hipblasLtMatrixLayoutGetAttribute(hipblasLtMatrixLayout_t matLayout,
                                                  hipblasLtMatrixLayoutAttribute_t attr, void *buf,
                                                  size_t sizeInBytes, size_t *sizeWritten)
{
    LOG_ATTRIBUTE(matLayout);
    REQUIRE(matLayout, NOT_INITIALIZED);
    return FINISH_CALL(get(ALL(of_layout), matLayout, attr, buf, sizeInBytes, sizeWritten));
}

static int32_t apply_compute_type_override(hipblasComputeType_t type)
{
    const char *setting = getenv("HIPBLASLT_OVERRIDE_COMPUTE_TYPE_XF32");

    if (type == HIPBLAS_COMPUTE_32F_FAST_TF32 && setting && strcmp(setting, "0") == 0)
        return HIPBLAS_COMPUTE_32F;
    if (type == HIPBLAS_COMPUTE_32F_FAST_TF32 && setting && strcmp(setting, "2") == 0)
        return HIPBLAS_COMPUTE_32F_FAST_16BF;
    return (int32_t)type;
}

/* The two need not agree, since alpha and beta have the compute type. */
static gemmd_status check_types(const struct matmul_desc *desc)
{
    gemmd_type scale = type_of(desc->scale_type);

    if (!compute_of(desc->compute_type))
        return FAIL(GEMMD_INVALID, "computeType is %d, which is pedantic or unknown",
                    desc->compute_type);
    if (scale == GEMMD_F16 || scale == GEMMD_F32 || scale == GEMMD_F64 || scale == GEMMD_I32 ||
        scale == GEMMD_C32 || scale == GEMMD_C64)
        return GEMMD_OK;
    return FAIL(GEMMD_INVALID, "scaleType is %d but must be f16, f32, f64, i32 or complex",
                desc->scale_type);
}

gemmd_status matmul_desc_start(struct matmul_desc *desc, hipblasComputeType_t compute_type,
                               hipDataType scale_type)
{
    *desc = (struct matmul_desc){
        .compute_type = apply_compute_type_override(compute_type),
        .scale_type = (int32_t)scale_type,
        .trans_a = HIPBLAS_OP_N,
        .trans_b = HIPBLAS_OP_N,
        .epilogue = HIPBLASLT_EPILOGUE_DEFAULT,
        .bias_type = TYPE_UNSET,
        .aux_type = TYPE_UNSET,
        .input_type_a = TYPE_UNSET,
        .input_type_b = TYPE_UNSET,
    };
    return check_types(desc);
}

hipblasStatus_t hipblasLtMatmulDescCreate(hipblasLtMatmulDesc_t *matmulDesc,
                                          hipblasComputeType_t computeType, hipDataType scaleType)
{
    struct matmul_desc desc;
    gemmd_status status = matmul_desc_start(&desc, computeType, scaleType);

    LOG_CALL("computeType=%d scaleType=%d", desc.compute_type, desc.scale_type);
    REQUIRE(matmulDesc, INVALID_VALUE);
    *matmulDesc = NULL;
    return FINISH_CALL(status == GEMMD_OK ? create((void *)matmulDesc, &desc, sizeof desc)
                                          : status);
}

hipblasStatus_t hipblasLtMatmulDescDestroy(hipblasLtMatmulDesc_t matmulDesc)
{
    LOG_CALL("matmulDesc=%p", (void *)matmulDesc);
    REQUIRE(matmulDesc, INVALID_VALUE);
    free(matmulDesc);
    return HIPBLAS_STATUS_SUCCESS;
}

static bool is_rocm6_pointer(int key, size_t bytes)
{
    return bytes == sizeof(void *) && (key == HIPBLASLT_MATMUL_DESC_EPILOGUE_ACT_ARG0_EXT ||
                                       key == HIPBLASLT_MATMUL_DESC_EPILOGUE_ACT_ARG1_EXT);
}

/* No device memory lies in the first 4 GiB, but the heap of a program that is not
 * position-independent does. msync() fails where nothing is mapped. */
static bool may_be_address(uint64_t value)
{
    if (value > UINT32_MAX)
        return !(value >> ADDRESS_BITS);
    return msync((void *)(value - value % (uint64_t)getpagesize()), 1, MS_ASYNC) == 0;
}

/* A clamp's bound that comes as a double, or as a float and zeros, must not pass for a pointer. */
static gemmd_status set_rocm6_pointer(struct matmul_desc *desc, int key, const void *data)
{
    uint64_t address = 0;

    if (data)
        memcpy(&address, data, sizeof address);
    if (address && !may_be_address(address))
        return FAIL(GEMMD_INVALID,
                    "attribute %d takes a float, or in 8 bytes a pointer to scales, which "
                    "%#" PRIx64 " is not",
                    key, address);
    return set(ALL(of_rocm6_matmul), desc, key, data, sizeof address);
}

/* Of the two ways to give a matrix's scales, the last one used counts. */
static gemmd_status set_in_matmul(struct matmul_desc *desc, int key, const void *data, size_t bytes)
{
    if (is_rocm6_pointer(key, bytes))
        return set_rocm6_pointer(desc, key, data);
    TRY(set(ALL(of_matmul), desc, key, data, bytes));
    if (key == HIPBLASLT_MATMUL_DESC_A_SCALE_POINTER)
        desc->scale_vector_a = NULL;
    if (key == HIPBLASLT_MATMUL_DESC_B_SCALE_POINTER)
        desc->scale_vector_b = NULL;
    return GEMMD_OK;
}

hipblasStatus_t hipblasLtMatmulDescSetAttribute(hipblasLtMatmulDesc_t matmulDesc,
                                                hipblasLtMatmulDescAttributes_t attr,
                                                const void *buf, size_t sizeInBytes)
{
    LOG_ATTRIBUTE(matmulDesc);
    REQUIRE(matmulDesc, NOT_INITIALIZED);
    return FINISH_CALL(set_in_matmul((void *)matmulDesc, attr, buf, sizeInBytes));
}

hipblasStatus_t hipblasLtMatmulDescGetAttribute(hipblasLtMatmulDesc_t matmulDesc,
                                                hipblasLtMatmulDescAttributes_t attr, void *buf,
                                                size_t sizeInBytes, size_t *sizeWritten)
{
    LOG_ATTRIBUTE(matmulDesc);
    REQUIRE(matmulDesc, NOT_INITIALIZED);
    return FINISH_CALL(
        get(is_rocm6_pointer(attr, sizeInBytes) ? ALL(of_rocm6_matmul) : ALL(of_matmul), matmulDesc,
            attr, buf, sizeInBytes, sizeWritten));
}

hipblasStatus_t hipblasLtMatmulPreferenceCreate(hipblasLtMatmulPreference_t *pref)
{
    LOG_CALL("pref=%p", (void *)pref);
    REQUIRE(pref, NOT_INITIALIZED);
    return FINISH_CALL(create((void *)pref, &(struct preference){0}, sizeof(struct preference)));
}

hipblasStatus_t hipblasLtMatmulPreferenceDestroy(hipblasLtMatmulPreference_t pref)
{
    LOG_CALL("pref=%p", (void *)pref);
    REQUIRE(pref, INVALID_VALUE);
    free(pref);
    return HIPBLAS_STATUS_SUCCESS;
}

/* hipBLASLt does not check the size of the workspace's limit, so programs give it as an int too. */
static gemmd_status set_in_preference(struct preference *preference, int key, const void *data,
                                      size_t bytes)
{
    uint32_t narrow;

    if (key != HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES || bytes != sizeof narrow || !data)
        return set(ALL(of_preference), preference, key, data, bytes);
    memcpy(&narrow, data, sizeof narrow);
    preference->workspace_bytes = narrow;
    return GEMMD_OK;
}

hipblasStatus_t hipblasLtMatmulPreferenceSetAttribute(hipblasLtMatmulPreference_t pref,
                                                      hipblasLtMatmulPreferenceAttributes_t attr,
                                                      const void *buf, size_t sizeInBytes)
{
    LOG_ATTRIBUTE(pref);
    REQUIRE(pref, INVALID_VALUE);
    return FINISH_CALL(set_in_preference((void *)pref, attr, buf, sizeInBytes));
}

hipblasStatus_t hipblasLtMatmulPreferenceGetAttribute(hipblasLtMatmulPreference_t pref,
                                                      hipblasLtMatmulPreferenceAttributes_t attr,
                                                      void *buf, size_t sizeInBytes,
                                                      size_t *sizeWritten)
{
    LOG_ATTRIBUTE(pref);
    REQUIRE(pref, INVALID_VALUE);
    return FINISH_CALL(
        get(ALL(of_preference), pref, attr, buf, sizeInBytes, sizeInBytes ? sizeWritten : NULL));
}

hipblasStatus_t hipblasLtMatrixTransformDescCreate(hipblasLtMatrixTransformDesc_t *transformDesc,
                                                   hipDataType scaleType)
{
    struct transform_desc desc = {(int32_t)scaleType, HIPBLASLT_POINTER_MODE_HOST, HIPBLAS_OP_N,
                                  HIPBLAS_OP_N};

    LOG_CALL("scaleType=%d", desc.scale_type);
    REQUIRE(transformDesc, INVALID_VALUE);
    return FINISH_CALL(create((void *)transformDesc, &desc, sizeof desc));
}

hipblasStatus_t hipblasLtMatrixTransformDescDestroy(hipblasLtMatrixTransformDesc_t transformDesc)
{
    LOG_CALL("transformDesc=%p", (void *)transformDesc);
    free(transformDesc);
    return HIPBLAS_STATUS_SUCCESS;
}

static gemmd_status refuse_transform_size(size_t bytes)
{
    return FAIL(GEMMD_INVALID, "sizeInBytes is %zu but must be 4", bytes);
}

hipblasStatus_t
hipblasLtMatrixTransformDescSetAttribute(hipblasLtMatrixTransformDesc_t transformDesc,
                                         hipblasLtMatrixTransformDescAttributes_t attr,
                                         const void *buf, size_t sizeInBytes)
{
    LOG_ATTRIBUTE(transformDesc);
    REQUIRE(transformDesc, INVALID_VALUE);
    return FINISH_CALL(sizeInBytes == sizeof(int32_t)
                           ? set(ALL(of_transform), transformDesc, attr, buf, sizeInBytes)
                           : refuse_transform_size(sizeInBytes));
}

hipblasStatus_t
hipblasLtMatrixTransformDescGetAttribute(hipblasLtMatrixTransformDesc_t transformDesc,
                                         hipblasLtMatrixTransformDescAttributes_t attr, void *buf,
                                         size_t sizeInBytes, size_t *sizeWritten)
{
    LOG_ATTRIBUTE(transformDesc);
    REQUIRE(transformDesc, INVALID_VALUE);
    REQUIRE(sizeWritten, INVALID_VALUE);
    return FINISH_CALL(sizeInBytes == sizeof(int32_t) ? get(ALL(of_transform), transformDesc, attr,
                                                            buf, sizeInBytes, sizeWritten)
                                                      : refuse_transform_size(sizeInBytes));
}
