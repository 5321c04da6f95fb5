/* What the API takes from HIP: from HIP's own headers if there are any, with the names that an old
 * release lacks. GEMMD_HIPBLASLT_WITHOUT_HIP leaves them out even so. */
#ifndef GEMMD_HIPBLASLT_HIP_H
#define GEMMD_HIPBLASLT_HIP_H

#include <stdint.h>

#if defined(GEMMD_HIPBLASLT_WITHOUT_HIP) || !__has_include(<hip/hip_runtime_api.h>)

#define GEMMD_HIP_RELEASE 0

typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;

typedef struct {
    uint16_t data;
} hip_bfloat16;

#else

#define GEMMD_HIP_RELEASE HIP_VERSION_MAJOR

#if !defined(__HIP_PLATFORM_AMD__) && !defined(__HIP_PLATFORM_NVIDIA__) && !defined(__NVCC__)
#define __HIP_PLATFORM_AMD__
#endif

#include <hip/hip_runtime_api.h>

#include <hip/hip_bfloat16.h>
#include <hip/hip_version.h>
#include <hip/library_types.h>
#if defined(__HIPCC__) || (defined(__cplusplus) && !defined(GEMMD_HIPBLASLT_LEAN))
#if __has_include(<hip/hip_runtime.h>)
#include <hip/hip_runtime.h>
#endif
#if __has_include(<hip/hip_complex.h>)
#include <hip/hip_complex.h>
#endif
#endif

#endif

#ifdef __cplusplus
#define GEMMD_HIP_TYPE(number) (static_cast<hipDataType>(number))
#else
#define GEMMD_HIP_TYPE(number) ((hipDataType)(number))
#endif

/* An old hipDataType is too narrow to hold the newer values in C++, so this takes its name. Where a
 * release has one of the names below after all, the macro hides an enumerator of the same value. */
#if GEMMD_HIP_RELEASE < 6
#if GEMMD_HIP_RELEASE == 0 && defined(__cplusplus)
/* The tag is part of the C++ API's symbols. */
typedef enum hipDataType {
    GEMMD_HIP_TYPE_LIMIT = 1023
} gemmd_hip_data_type;
#else
typedef enum gemmd_hip_data_type {
    GEMMD_HIP_TYPE_LIMIT = 1023
} gemmd_hip_data_type;
#define hipDataType gemmd_hip_data_type
#endif

#define HIP_R_32F GEMMD_HIP_TYPE(0)
#define HIP_R_64F GEMMD_HIP_TYPE(1)
#define HIP_R_16F GEMMD_HIP_TYPE(2)
#define HIP_R_8I GEMMD_HIP_TYPE(3)
#define HIP_C_32F GEMMD_HIP_TYPE(4)
#define HIP_C_64F GEMMD_HIP_TYPE(5)
#define HIP_C_16F GEMMD_HIP_TYPE(6)
#define HIP_C_8I GEMMD_HIP_TYPE(7)
#define HIP_R_8U GEMMD_HIP_TYPE(8)
#define HIP_C_8U GEMMD_HIP_TYPE(9)
#define HIP_R_32I GEMMD_HIP_TYPE(10)
#define HIP_C_32I GEMMD_HIP_TYPE(11)
#define HIP_R_32U GEMMD_HIP_TYPE(12)
#define HIP_C_32U GEMMD_HIP_TYPE(13)
#define HIP_R_16BF GEMMD_HIP_TYPE(14)
#define HIP_C_16BF GEMMD_HIP_TYPE(15)
#define HIP_R_4I GEMMD_HIP_TYPE(16)
#define HIP_C_4I GEMMD_HIP_TYPE(17)
#define HIP_R_4U GEMMD_HIP_TYPE(18)
#define HIP_C_4U GEMMD_HIP_TYPE(19)
#define HIP_R_16I GEMMD_HIP_TYPE(20)
#define HIP_C_16I GEMMD_HIP_TYPE(21)
#define HIP_R_16U GEMMD_HIP_TYPE(22)
#define HIP_C_16U GEMMD_HIP_TYPE(23)
#define HIP_R_64I GEMMD_HIP_TYPE(24)
#define HIP_C_64I GEMMD_HIP_TYPE(25)
#define HIP_R_64U GEMMD_HIP_TYPE(26)
#define HIP_C_64U GEMMD_HIP_TYPE(27)
#define HIP_R_8F_E4M3_FNUZ GEMMD_HIP_TYPE(1000)
#define HIP_R_8F_E5M2_FNUZ GEMMD_HIP_TYPE(1001)
#endif
#if GEMMD_HIP_RELEASE < 7
#define HIP_R_8F_E4M3 GEMMD_HIP_TYPE(28)
#define HIP_R_8F_E5M2 GEMMD_HIP_TYPE(29)
#endif
#if GEMMD_HIP_RELEASE < 8
#define HIP_R_8F_UE8M0 GEMMD_HIP_TYPE(30)
#define HIP_R_6F_E2M3 GEMMD_HIP_TYPE(31)
#define HIP_R_6F_E3M2 GEMMD_HIP_TYPE(32)
#define HIP_R_4F_E2M1 GEMMD_HIP_TYPE(33)
#endif

#define HIP_R_6F_E2M3_EXT GEMMD_HIP_TYPE(31)
#define HIP_R_6F_E3M2_EXT GEMMD_HIP_TYPE(32)
#define HIP_R_4F_E2M1_EXT GEMMD_HIP_TYPE(33)
#define HIPBLASLT_DATATYPE_INVALID GEMMD_HIP_TYPE(255)

#endif
