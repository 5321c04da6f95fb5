/* hipBLASLt's C API, run by the gemmd daemon. docs/hipblaslt.md is the guide. Names, numbers and
 * layouts are hipBLASLt's, so that a program built for either library runs with the other. */
#ifndef GEMMD_HIPBLASLT_H
#define GEMMD_HIPBLASLT_H

#include <stddef.h>
#include <stdint.h>

#include "../hipblas-common/hipblas-common.h"
#include "hipblaslt-export.h"
#include "hipblaslt-habits.h"
#include "hipblaslt-types.h"
#include "hipblaslt-version.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
#define HIPBLASLT_COMPUTE_TYPE_INVALID (static_cast<hipblasComputeType_t>(0))
#define HIPBLASLT_OPERATION_INVALID (static_cast<hipblasOperation_t>(0))
#else
#define HIPBLASLT_COMPUTE_TYPE_INVALID ((hipblasComputeType_t)0)
#define HIPBLASLT_OPERATION_INVALID ((hipblasOperation_t)0)
#endif

/* In C++11 a struct whose members have defaults cannot be initialised from a list. */
#if defined(__cplusplus) && __cplusplus >= 201402L
#define GEMMD_HIPBLASLT_DEFAULT(value) \
    {                                  \
        value                          \
    }
#else
#define GEMMD_HIPBLASLT_DEFAULT(value)
#endif

/* AUX writes what the activation is given, and DRELU and DGELU read that. A BGRAD writes the bias.
 */
typedef enum {
    HIPBLASLT_EPILOGUE_DEFAULT = 1,
    HIPBLASLT_EPILOGUE_RELU = 2,
    HIPBLASLT_EPILOGUE_BIAS = 4,
    HIPBLASLT_EPILOGUE_RELU_BIAS = 6,
    HIPBLASLT_EPILOGUE_GELU = 32,
    HIPBLASLT_EPILOGUE_GELU_BIAS = 36,
    HIPBLASLT_EPILOGUE_RELU_AUX = 130,
    HIPBLASLT_EPILOGUE_RELU_AUX_BIAS = 134,
    HIPBLASLT_EPILOGUE_DRELU = 136,
    HIPBLASLT_EPILOGUE_DRELU_BGRAD = 152,
    HIPBLASLT_EPILOGUE_GELU_AUX = 160,
    HIPBLASLT_EPILOGUE_GELU_AUX_BIAS = 164,
    HIPBLASLT_EPILOGUE_DGELU = 192,
    HIPBLASLT_EPILOGUE_DGELU_BGRAD = 208,
    HIPBLASLT_EPILOGUE_BGRADA = 256,
    HIPBLASLT_EPILOGUE_BGRADB = 512,
    HIPBLASLT_EPILOGUE_SIGMOID = 1024,
    HIPBLASLT_EPILOGUE_SWISH_EXT = 65536,
    HIPBLASLT_EPILOGUE_SWISH_BIAS_EXT = 65540,
    HIPBLASLT_EPILOGUE_CLAMP_EXT = 131072,
    HIPBLASLT_EPILOGUE_CLAMP_BIAS_EXT = 131076,
    HIPBLASLT_EPILOGUE_CLAMP_AUX_EXT = 131200,
    HIPBLASLT_EPILOGUE_CLAMP_AUX_BIAS_EXT = 131204
} hipblasLtEpilogue_t;

typedef enum {
    HIPBLASLT_ORDER_COL = 0,
    HIPBLASLT_ORDER_ROW = 1,
    HIPBLASLT_ORDER_COL16_4R32 = 99,
    HIPBLASLT_ORDER_COL16_4R16 = 100,
    HIPBLASLT_ORDER_COL16_4R8 = 101,
    HIPBLASLT_ORDER_COL16_4R4 = 102,
    HIPBLASLT_ORDER_COL16_4R2 = 103
} hipblasLtOrder_t;

typedef enum {
    HIPBLASLT_POINTER_MODE_HOST = 0,
    HIPBLASLT_POINTER_MODE_DEVICE = 1,
    HIPBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST = 4
} hipblasLtPointerMode_t;

typedef enum {
    HIPBLASLT_BATCH_MODE_STRIDED = 0,
    HIPBLASLT_BATCH_MODE_POINTER_ARRAY = 1
} hipblasLtBatchMode_t;

typedef enum {
    HIPBLASLT_STREAMK_TILE_SCHEDULING_OFF = 0,
    HIPBLASLT_STREAMK_TILE_SCHEDULING_ON = 1,
    HIPBLASLT_STREAMK_TILE_SCHEDULING_AUTO = 2
} hipblasLtStreamKTileSchedulingMode_t;

/* SCALAR_32F, VEC32_UE8M0 and OUTER_VEC_32F are supported. */
typedef enum {
    HIPBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F = 0,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3 = 1,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE8M0 = 2,
    HIPBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F = 3,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F = 4,
    HIPBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F = 5,
    HIPBLASLT_MATMUL_MATRIX_SCALE_BLK32_UE8M0_32_8_EXT = 1001,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE8M0_EXT = 1002,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE4M3_EXT = 1003,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE5M3_EXT = 1004,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE5M3_EXT = 1005,
    HIPBLASLT_MATMUL_MATRIX_SCALE_END = 1006, /* of those that hipBLASLt 1.4 has */
    /* These are for an A of HIP_R_4I. ZP adds zero points, and needs a workspace. */
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC32_16BF_EXT = 1006,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC64_16BF_EXT = 1007,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC128_16BF_EXT = 1008,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC32_16BF_ZP_EXT = 1009,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC64_16BF_ZP_EXT = 1010,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC128_16BF_ZP_EXT = 1011,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC32_16F_EXT = 1012,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC64_16F_EXT = 1013,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC128_16F_EXT = 1014,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC32_16F_ZP_EXT = 1015,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC64_16F_ZP_EXT = 1016,
    HIPBLASLT_MATMUL_MATRIX_SCALE_VEC128_16F_ZP_EXT = 1017
} hipblasLtMatmulMatrixScale_t;

/* Of an A of HIP_R_4I, and of its zero points. */
typedef enum {
    HIPBLASLT_INT4_ENCODING_SIGNED_EXT = 0,
    HIPBLASLT_INT4_ENCODING_UNSIGNED_BIAS8_EXT = 1, /* each code is its value plus 8 */
    HIPBLASLT_INT4_ENCODING_END_EXT = 2
} hipblasLtInt4Encoding_t;

typedef enum {
    HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT = 0,          /* int32_t */
    HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET = 1, /* int64_t, in elements */
    HIPBLASLT_MATRIX_LAYOUT_TYPE = 2,                 /* hipDataType */
    HIPBLASLT_MATRIX_LAYOUT_ORDER = 3,                /* hipblasLtOrder_t */
    HIPBLASLT_MATRIX_LAYOUT_ROWS = 4,                 /* uint64_t, as stored */
    HIPBLASLT_MATRIX_LAYOUT_COLS = 5,                 /* uint64_t */
    HIPBLASLT_MATRIX_LAYOUT_LD = 6,                   /* int64_t */
    HIPBLASLT_MATRIX_LAYOUT_BATCH_MODE = 7            /* hipblasLtBatchMode_t */
} hipblasLtMatrixLayoutAttribute_t;

/* A TYPE is a hipDataType. For a POINTER, buf is the address of the pointer. Given a pointer's 8
 * bytes, 102 and 103 keep their meaning in ROCm 6: A's and B's scales, as in OUTER_VEC_32F. */
typedef enum {
    HIPBLASLT_MATMUL_DESC_TRANSA = 0, /* hipblasOperation_t */
    HIPBLASLT_MATMUL_DESC_TRANSB = 1,
    HIPBLASLT_MATMUL_DESC_EPILOGUE = 2, /* hipblasLtEpilogue_t */
    HIPBLASLT_MATMUL_DESC_BIAS_POINTER = 3,
    HIPBLASLT_MATMUL_DESC_BIAS_DATA_TYPE = 4,
    HIPBLASLT_MATMUL_DESC_A_SCALE_POINTER = 5,
    HIPBLASLT_MATMUL_DESC_B_SCALE_POINTER = 6,
    HIPBLASLT_MATMUL_DESC_C_SCALE_POINTER = 7,
    HIPBLASLT_MATMUL_DESC_D_SCALE_POINTER = 8,
    HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER = 9,
    HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER = 10,
    HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD = 11,           /* int64_t */
    HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE = 12, /* int64_t */
    HIPBLASLT_MATMUL_DESC_POINTER_MODE = 13,              /* hipblasLtPointerMode_t */
    HIPBLASLT_MATMUL_DESC_AMAX_D_POINTER = 14,
    HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE = 22,
    HIPBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE = 23, /* int32_t */
    HIPBLASLT_MATMUL_DESC_A_SCALE_MODE = 31,      /* hipblasLtMatmulMatrixScale_t */
    HIPBLASLT_MATMUL_DESC_B_SCALE_MODE = 32,
    HIPBLASLT_MATMUL_DESC_SM_COUNT_TARGET = 33, /* int32_t */
    HIPBLASLT_MATMUL_DESC_COMPUTE_INPUT_TYPE_A_EXT = 100,
    HIPBLASLT_MATMUL_DESC_COMPUTE_INPUT_TYPE_B_EXT = 101,
    HIPBLASLT_MATMUL_DESC_EPILOGUE_ACT_ARG0_EXT = 102,       /* float: the clamp's least */
    HIPBLASLT_MATMUL_DESC_EPILOGUE_ACT_ARG1_EXT = 103,       /* float: its most */
    HIPBLASLT_MATMUL_DESC_STREAMK_TILE_SCHEDULING_EXT = 104, /* int32_t, 0 to 2 */
    HIPBLASLT_MATMUL_DESC_UNIFORM_SUMMATION_ORDER_EXT = 105, /* int32_t, 0 or 1 */
    HIPBLASLT_MATMUL_DESC_MAX = 106,                         /* of those that hipBLASLt 1.4 has */
    HIPBLASLT_MATMUL_DESC_A_INT4_ENCODING_EXT = 107          /* hipblasLtInt4Encoding_t */
} hipblasLtMatmulDescAttributes_t;

typedef enum {
    HIPBLASLT_MATMUL_PREF_SEARCH_MODE = 0,         /* uint32_t */
    HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES = 1, /* uint64_t */
    HIPBLASLT_MATMUL_PREF_SM_COUNT_TARGET = 2,     /* int32_t */
    HIPBLASLT_MATMUL_PREF_MAX = 3
} hipblasLtMatmulPreferenceAttributes_t;

/* Each is 4 bytes. */
typedef enum {
    HIPBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE = 0,
    HIPBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE = 1,
    HIPBLASLT_MATRIX_TRANSFORM_DESC_TRANSA = 2,
    HIPBLASLT_MATRIX_TRANSFORM_DESC_TRANSB = 3
} hipblasLtMatrixTransformDescAttributes_t;

typedef void *hipblasLtHandle_t;

/* Only the library makes these, and what it makes is larger. */
typedef struct {
    uint64_t data[4];
} hipblasLtMatmulDescOpaque_t;
typedef hipblasLtMatmulDescOpaque_t *hipblasLtMatmulDesc_t;

typedef struct {
    uint64_t data[4];
} hipblasLtMatrixLayoutOpaque_t;
typedef hipblasLtMatrixLayoutOpaque_t *hipblasLtMatrixLayout_t;

typedef struct {
    uint64_t data[5];
} hipblasLtMatmulPreferenceOpaque_t;
typedef hipblasLtMatmulPreferenceOpaque_t *hipblasLtMatmulPreference_t;

typedef struct {
    uint64_t data[8];
} hipblasLtMatrixTransformDescOpaque_t;
typedef hipblasLtMatrixTransformDescOpaque_t *hipblasLtMatrixTransformDesc_t;

/* It may be saved, and used again with any problem. All zeros leaves the choice to the daemon. */
typedef struct _hipblasLtMatmulAlgo_t {
    uint8_t data[16] GEMMD_HIPBLASLT_DEFAULT(0);
    size_t max_workspace_bytes GEMMD_HIPBLASLT_DEFAULT(0);
} hipblasLtMatmulAlgo_t;

typedef struct _hipblasLtMatmulHeuristicResult_t {
    hipblasLtMatmulAlgo_t algo;
    size_t workspaceSize GEMMD_HIPBLASLT_DEFAULT(0); /* always 0: the daemon has its own */
    hipblasStatus_t state GEMMD_HIPBLASLT_DEFAULT(HIPBLAS_STATUS_SUCCESS);
    float wavesCount GEMMD_HIPBLASLT_DEFAULT(1);
    int reserved[4] GEMMD_HIPBLASLT_DEFAULT(0);
} hipblasLtMatmulHeuristicResult_t;

/* ---- Handles ---- */

/* HIPBLAS_STATUS_NOT_INITIALIZED means that no daemon would serve the program. */
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtCreate(hipblasLtHandle_t *handle);

/* Waits for the requests on the current device, and reports if one of them failed. */
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtDestroy(hipblasLtHandle_t handle);

/* major * 100000 + minor * 100 + patch */
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtGetVersion(hipblasLtHandle_t handle, int *version);

/* Writes the 6 bytes of "gemmd". It never changes, since an algorithm's index never does. */
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtGetGitRevision(hipblasLtHandle_t handle, char *rev);

/* Of the daemon's device. The caller frees it. */
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtGetArchName(char **archName);

/* Gives the first matmul since the last drain in which HIPBLASLT_CHECK_NUMERICS found a NaN, or 0.
 */
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtCheckNumericsDrain(hipblasLtHandle_t handle,
                                                             uint32_t *firstNanCallId);

/* The most compute units that a product may occupy; 0: all. */
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtSetSmCountTarget(hipblasLtHandle_t handle,
                                                           int32_t smCountTarget);
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtGetSmCountTarget(hipblasLtHandle_t handle,
                                                           int32_t *smCountTarget);

/* 1 forbids split-K and stream-K. */
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtSetUniformSummationOrder(hipblasLtHandle_t handle,
                                                                   int32_t uniform);
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtGetUniformSummationOrder(hipblasLtHandle_t handle,
                                                                   int32_t *uniform);

/* ---- Descriptors ---- */

/* A GetAttribute with a sizeInBytes of 0 gives the attribute's size, except for a preference or a
 * transform. */

HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatrixLayoutCreate(hipblasLtMatrixLayout_t *matLayout,
                                                             hipDataType type, uint64_t rows,
                                                             uint64_t cols, int64_t ld);
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatrixLayoutDestroy(hipblasLtMatrixLayout_t matLayout);
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatrixLayoutSetAttribute(
    hipblasLtMatrixLayout_t matLayout, hipblasLtMatrixLayoutAttribute_t attr, const void *buf,
    size_t sizeInBytes);
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatrixLayoutGetAttribute(
    hipblasLtMatrixLayout_t matLayout, hipblasLtMatrixLayoutAttribute_t attr, void *buf,
    size_t sizeInBytes, size_t *sizeWritten);

HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatmulDescCreate(hipblasLtMatmulDesc_t *matmulDesc,
                                                           hipblasComputeType_t computeType,
                                                           hipDataType scaleType);
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatmulDescDestroy(hipblasLtMatmulDesc_t matmulDesc);
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatmulDescSetAttribute(
    hipblasLtMatmulDesc_t matmulDesc, hipblasLtMatmulDescAttributes_t attr, const void *buf,
    size_t sizeInBytes);
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatmulDescGetAttribute(
    hipblasLtMatmulDesc_t matmulDesc, hipblasLtMatmulDescAttributes_t attr, void *buf,
    size_t sizeInBytes, size_t *sizeWritten);

HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatmulPreferenceCreate(hipblasLtMatmulPreference_t *pref);
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatmulPreferenceDestroy(hipblasLtMatmulPreference_t pref);
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatmulPreferenceSetAttribute(
    hipblasLtMatmulPreference_t pref, hipblasLtMatmulPreferenceAttributes_t attr, const void *buf,
    size_t sizeInBytes);
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatmulPreferenceGetAttribute(
    hipblasLtMatmulPreference_t pref, hipblasLtMatmulPreferenceAttributes_t attr, void *buf,
    size_t sizeInBytes, size_t *sizeWritten);

HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatrixTransformDescCreate(
    hipblasLtMatrixTransformDesc_t *transformDesc, hipDataType scaleType);
HIPBLASLT_EXPORT hipblasStatus_t
hipblasLtMatrixTransformDescDestroy(hipblasLtMatrixTransformDesc_t transformDesc);
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatrixTransformDescSetAttribute(
    hipblasLtMatrixTransformDesc_t transformDesc, hipblasLtMatrixTransformDescAttributes_t attr,
    const void *buf, size_t sizeInBytes);
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatrixTransformDescGetAttribute(
    hipblasLtMatrixTransformDesc_t transformDesc, hipblasLtMatrixTransformDescAttributes_t attr,
    void *buf, size_t sizeInBytes, size_t *sizeWritten);

/* ---- Operations ---- */

/* The first result follows the daemon's tuning, and each of the rest pins one solution. For a
 * product that is not supported, it succeeds with a count of 0. */
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatmulAlgoGetHeuristic(
    hipblasLtHandle_t handle, hipblasLtMatmulDesc_t matmulDesc, hipblasLtMatrixLayout_t Adesc,
    hipblasLtMatrixLayout_t Bdesc, hipblasLtMatrixLayout_t Cdesc, hipblasLtMatrixLayout_t Ddesc,
    hipblasLtMatmulPreference_t pref, int requestedAlgoCount,
    hipblasLtMatmulHeuristicResult_t heuristicResultsArray[], int *returnAlgoCount);

/* D = epilogue(alpha op(A) op(B) + beta C). alpha and beta have the compute type, or are complex if
 * the matrices are. algo may be NULL, and so may a matrix with no elements. */
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatmul(
    hipblasLtHandle_t handle, hipblasLtMatmulDesc_t matmulDesc, const void *alpha, const void *A,
    hipblasLtMatrixLayout_t Adesc, const void *B, hipblasLtMatrixLayout_t Bdesc, const void *beta,
    const void *C, hipblasLtMatrixLayout_t Cdesc, void *D, hipblasLtMatrixLayout_t Ddesc,
    const hipblasLtMatmulAlgo_t *algo, void *workspace, size_t workspaceSizeInBytes,
    hipStream_t stream);

/* C = alpha op(A) + beta op(B). A or B may be NULL. */
HIPBLASLT_EXPORT hipblasStatus_t hipblasLtMatrixTransform(
    hipblasLtHandle_t handle, hipblasLtMatrixTransformDesc_t transformDesc, const void *alpha,
    const void *A, hipblasLtMatrixLayout_t Adesc, const void *beta, const void *B,
    hipblasLtMatrixLayout_t Bdesc, void *C, hipblasLtMatrixLayout_t Cdesc, hipStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
