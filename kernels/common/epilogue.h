/* What follows a product: act(alpha * sum + beta * C + bias), in f32, for every kernel. Each
 * run-time choice is made once for a whole fragment, so the code stays small and the loops tight.
 */
#ifndef KERNELS_COMMON_EPILOGUE_H
#define KERNELS_COMMON_EPILOGUE_H

#include "kernels/common/tensor.h"

struct addend {
    struct tensor tensor;
    float scale;
    uint32_t padding;
};

struct epilogue {
    struct addend addends[2]; /* C and the bias, where there are any */
    uint32_t addend_count;
    float alpha;
    gemmd_activation activation;
    uint32_t padding;
};

/* 0.5 x (1 + tanh u) is x / (1 + exp(-2u)), and AMD's GPUs have no tanh. */
KERNEL_INLINE float gelu(float x)
{
    float u = 0.7978845608028654f * x * (1.0f + 0.044715f * x * x);

    return target_divide(x, 1.0f + target_exp(-2.0f * u));
}

KERNEL_INLINE void activate(gemmd_activation activation, float *values, int count)
{
    if (activation == GEMMD_ACT_RELU) {
        UNROLL
        for (int i = 0; i < count; i++)
            values[i] = values[i] > 0.0f ? values[i] : 0.0f;
    } else if (activation == GEMMD_ACT_GELU) {
        UNROLL
        for (int i = 0; i < count; i++)
            values[i] = gelu(values[i]);
    }
}

/* Turns a fragment of sums into results. `scratch` is as large as `values`. */
KERNEL_INLINE void epilogue_apply(const struct epilogue *epilogue, const struct fragment *fragment,
                                  float *values, float *scratch)
{
    int count = fragment_count(fragment);

    UNROLL
    for (int i = 0; i < count; i++)
        values[i] *= epilogue->alpha;
    NO_UNROLL
    for (uint32_t a = 0; a < epilogue->addend_count; a++) {
        fragment_load(fragment, &epilogue->addends[a].tensor, scratch);
        UNROLL
        for (int i = 0; i < count; i++)
            values[i] += epilogue->addends[a].scale * scratch[i];
    }
    activate(epilogue->activation, values, count);
}

#endif
