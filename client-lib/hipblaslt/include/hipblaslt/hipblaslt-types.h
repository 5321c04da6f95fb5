/* The types of matrices' elements. */
#ifndef GEMMD_HIPBLASLT_TYPES_H
#define GEMMD_HIPBLASLT_TYPES_H

#include "hipblaslt-hip.h"
#include "hipblaslt_bfloat6.h"
#include "hipblaslt_e8.h"
#include "hipblaslt_float4.h"
#include "hipblaslt_float6.h"
#include "hipblaslt_float8.h"

typedef float hipblasLtFloat;
typedef hip_bfloat16 hipblasLtBfloat16;
typedef int8_t hipblasLtInt8;
typedef int32_t hipblasLtInt32;

#if defined(ROCM_USE_FLOAT16)
typedef _Float16 hipblasLtHalf;
#elif defined(__cplusplus)
typedef gemmd_hipblaslt::half hipblasLtHalf;
#else
typedef struct {
    uint16_t data;
} hipblasLtHalf;
#endif

#endif
