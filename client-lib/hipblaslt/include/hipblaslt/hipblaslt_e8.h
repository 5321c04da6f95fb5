/* An MX block's scale, of the format UE8M0, as a C++ class. Its byte is a float's exponent field.
 * Arithmetic on it, and printing, are done in float. */
#ifndef GEMMD_HIPBLASLT_E8_H
#define GEMMD_HIPBLASLT_E8_H

#ifdef __cplusplus

#include "hipblaslt_float8.h"

struct hipblaslt_e8 {
    uint8_t data; /* NOLINT(misc-non-private-member-variables-in-classes) */

    hipblaslt_e8() = default;

    /* The sign and the fraction are dropped, so an infinity gives NaN. */
    GEMMD_ON_EITHER_SIDE explicit hipblaslt_e8(float value) : data()
    {
        uint32_t bits = 0;

        __builtin_memcpy(&bits, &value, sizeof bits);
        data = static_cast<uint8_t>(bits >> 23);
    }

    /* The byte 0 gives 0, as in hipBLASLt, although a product takes it for 2^-127. */
    GEMMD_ON_EITHER_SIDE operator float() const
    {
        const uint32_t bits = static_cast<uint32_t>(data) << 23 | (is_nan() ? 1u << 22 : 0);
        float value = 0;

        __builtin_memcpy(&value, &bits, sizeof value);
        return value;
    }

    GEMMD_ON_EITHER_SIDE bool is_nan() const
    {
        return data == 0xff;
    }

    /* The format has no zero, no infinity and no sign. */
    GEMMD_ON_EITHER_SIDE bool is_zero() const
    {
        return false;
    }

    GEMMD_ON_EITHER_SIDE bool is_inf() const
    {
        return false;
    }

    GEMMD_ON_EITHER_SIDE hipblaslt_e8 operator-() const
    {
        return *this;
    }
};

#endif

#endif
