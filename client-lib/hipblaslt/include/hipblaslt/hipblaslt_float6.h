/* Sixteen FP6 values of the format E2M3 as a C++ class. hipblaslt_float4.h has its members. */
#ifndef GEMMD_HIPBLASLT_FLOAT6_H
#define GEMMD_HIPBLASLT_FLOAT6_H

#ifdef __cplusplus

#include "hipblaslt_float4.h"

#define HIPBLASLT_USE_FP6

/* The fields are not uint8_t, since GCC prints a note about each packed bit-field of that type. */
#define GEMMD_FP6_FIELDS                                                                     \
    uint32_t v0 : 6, v1 : 6, v2 : 6, v3 : 6, v4 : 6, v5 : 6, v6 : 6, v7 : 6, v8 : 6, v9 : 6, \
        v10 : 6, v11 : 6, v12 : 6, v13 : 6, v14 : 6, v15 : 6

namespace gemmd_hipblaslt
{

template <typename Fields> struct fp6_storage {
    Fields data;
};

template <typename Fields, int FractionBits, int Bias>
using sixteen_fp6 = packed_floats<fp6_storage<Fields>, finite_format<6, FractionBits, Bias>, 0, 1,
                                  2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15>;

} // namespace gemmd_hipblaslt

struct __attribute__((packed)) hipblaslt_f6x16_storage {
    GEMMD_FP6_FIELDS;
};

struct hipblaslt_f6x16 : gemmd_hipblaslt::sixteen_fp6<hipblaslt_f6x16_storage, 3, 1> {
    typedef gemmd_hipblaslt::rounding_mode hip_f6_rounding_mode;
    using packed_floats::packed_floats;

    hipblaslt_f6x16() = default;
};

#endif

#endif
