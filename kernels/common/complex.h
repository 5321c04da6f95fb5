/* Complex products, for every kernel. Both complex types are computed in double. */
#ifndef KERNELS_COMMON_COMPLEX_H
#define KERNELS_COMMON_COMPLEX_H

#include "kernels/common/tensor.h"

struct complex_number {
    double re, im;
};

/* All that a complex product has for an epilogue. */
struct complex_epilogue {
    struct complex_number alpha, beta;
    struct tensor device_alpha, device_beta, c;
    uint32_t conjugates_a, conjugates_b;
};

KERNEL_INLINE struct complex_number complex_get(const struct tensor *tensor, struct place place,
                                                bool conjugated)
{
    uint64_t at = 2 * tensor_index(tensor, place);
    const float *narrow = (const float *)tensor->address;
    const double *wide = (const double *)tensor->address;
    struct complex_number z = {tensor->type == GEMMD_C32 ? narrow[at] : wide[at],
                               tensor->type == GEMMD_C32 ? narrow[at + 1] : wide[at + 1]};

    z.im = conjugated ? -z.im : z.im;
    return z;
}

KERNEL_INLINE void complex_set(const struct tensor *tensor, struct place place,
                               struct complex_number z)
{
    uint64_t at = 2 * tensor_index(tensor, place);

    if (tensor->type == GEMMD_C32) {
        ((float *)tensor->address)[at] = (float)z.re;
        ((float *)tensor->address)[at + 1] = (float)z.im;
    } else {
        ((double *)tensor->address)[at] = z.re;
        ((double *)tensor->address)[at + 1] = z.im;
    }
}

/* sum + a * b */
KERNEL_INLINE struct complex_number
complex_add_product(struct complex_number sum, struct complex_number a, struct complex_number b)
{
    sum.re += a.re * b.re - a.im * b.im;
    sum.im += a.re * b.im + a.im * b.re;
    return sum;
}

KERNEL_INLINE struct complex_number complex_multiplier(struct complex_number given,
                                                       const struct tensor *device_value)
{
    struct complex_number zero = {0, 0};
    struct place first = {0, 0, 0, 0};

    return device_value->address
               ? complex_add_product(zero, given, complex_get(device_value, first, false))
               : given;
}

KERNEL_INLINE void complex_finish(const struct complex_epilogue *epilogue, const struct tensor *d,
                                  struct place place, struct complex_number sum)
{
    struct complex_number alpha = complex_multiplier(epilogue->alpha, &epilogue->device_alpha);
    struct complex_number beta = complex_multiplier(epilogue->beta, &epilogue->device_beta),
                          result = {0, 0};

    if (alpha.re != 0 || alpha.im != 0)
        result = complex_add_product(result, alpha, sum);
    if (epilogue->c.address && (beta.re != 0 || beta.im != 0))
        result = complex_add_product(result, beta, complex_get(&epilogue->c, place, false));
    complex_set(d, place, result);
}

#endif
