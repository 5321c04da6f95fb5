/* Sixteen FP6 values of the format E3M2 as a C++ class. hipblaslt_float4.h has its members. */
#ifndef GEMMD_HIPBLASLT_BFLOAT6_H
#define GEMMD_HIPBLASLT_BFLOAT6_H

#ifdef __cplusplus

#include "hipblaslt_float6.h"

#define HIPBLASLT_USE_BF6

struct __attribute__((packed)) hipblaslt_bf6x16_storage {
    GEMMD_FP6_FIELDS;
};

struct hipblaslt_bf6x16 : gemmd_hipblaslt::sixteen_fp6<hipblaslt_bf6x16_storage, 2, 3> {
    typedef gemmd_hipblaslt::rounding_mode hip_bf6_rounding_mode;
    using packed_floats::packed_floats;

    hipblaslt_bf6x16() = default;
};

#endif

#endif
