// Conversions between f32 and the 16-bit floats, by the chip's own instructions.
#ifndef KERNELS_HOPPER_MODEL_HALVES_CUH
#define KERNELS_HOPPER_MODEL_HALVES_CUH

#include "kernels/common/formats.h"
#include "kernels/hopper/model/catalogue.h"

// Of the low 16 bits.
template <bool as_bf16> KERNEL_INLINE float widen(uint32_t code)
{
    float value;

    if constexpr (as_bf16)
        value = decode_bf16(code);
    else
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(uint16_t(code)));
    return value;
}

template <bool as_bf16> KERNEL_INLINE uint4 packed(const float (&values)[VECTOR_ELEMENTS])
{
    return {pack_pair(as_bf16, values[0], values[1]), pack_pair(as_bf16, values[2], values[3]),
            pack_pair(as_bf16, values[4], values[5]), pack_pair(as_bf16, values[6], values[7])};
}

#endif
