/* What follows a product, for every kernel. The host lists the stages that a call needs, and a
 * kernel runs them on a fragment of accumulators. Each choice is made once for a whole fragment,
 * and each kind of stage exists once, so the code stays small and its loops tight. */
#ifndef KERNELS_COMMON_EPILOGUE_H
#define KERNELS_COMMON_EPILOGUE_H

#include "kernels/common/activations.h"
#include "kernels/common/fragment.h"
#include "kernels/common/multiplier.h"

enum stage_kind {
    /* These load the stage's tensor. */
    STAGE_MULTIPLY,       /* by it */
    STAGE_MULTIPLY_ALPHA, /* likewise, but a zero wipes out even a NaN */
    STAGE_ADD,            /* it times the multiplier, unless that is zero */
    STAGE_GRADIENT,       /* multiply by the activation's slope at it times the multiplier */

    STAGE_SCALE, /* by the multiplier, where a zero wipes out even a NaN */
    STAGE_ACTIVATE,
    STAGE_STORE, /* the values times the multiplier */
    STAGE_AMAX,  /* gather the largest magnitude in the word at the tensor's address */
};

#define MAX_EPILOGUE_STAGES 10

struct stage {
    struct tensor tensor;
    struct multiplier multiplier;
};

struct epilogue {
    uint8_t kinds[MAX_EPILOGUE_STAGES];
    uint8_t count;
    uint8_t activation_stage; /* a gate's first half runs through this one, its second up to it */
    gemmd_activation activation;
    double clamp_min, clamp_max;
    struct stage stages[MAX_EPILOGUE_STAGES];
};

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_INDEX(i, count) \
    UNROLL                       \
    for (int i = 0; (i) < (count); (i)++)
/* NOLINTEND(bugprone-macro-parentheses) */

KERNEL_INLINE void gather_amax(uint32_t *word, const struct fragment *fragment, const real *values)
{
    float largest = 0;

    FOR_EACH_VALUE(fragment, r, c)
        if (fragment_has(fragment, r, c))
            largest = max_magnitude(largest, (float)values[r * fragment->pattern.cols + c]);
    if (bits_of_f32(largest) > *(volatile uint32_t *)word)
        target_atomic_max(word, bits_of_f32(largest));
}

KERNEL_INLINE void combine_loaded(const struct epilogue *epilogue, enum stage_kind kind,
                                  real multiplier, real *values, const real *loaded, int count)
{
    struct limits limits = {(real)epilogue->clamp_min, (real)epilogue->clamp_max};

    if (kind == STAGE_ADD) {
        FOR_EACH_INDEX(i, count)
            values[i] += multiplier * loaded[i];
    } else if (kind == STAGE_GRADIENT && !IS_PLAIN) {
        FOR_EACH_INDEX(i, count)
            values[i] *= activation_slope(epilogue->activation, limits, multiplier * loaded[i]);
    } else {
        FOR_EACH_INDEX(i, count)
            values[i] = kind == STAGE_MULTIPLY_ALPHA && loaded[i] == 0 ? 0 : values[i] * loaded[i];
    }
}

KERNEL_INLINE void run_stage(const struct epilogue *epilogue, uint32_t index,
                             const struct fragment *fragment, real *values, real *scratch)
{
    const struct stage *stage = &epilogue->stages[index];
    enum stage_kind kind = (enum stage_kind)epilogue->kinds[index];
    struct limits limits = {(real)epilogue->clamp_min, (real)epilogue->clamp_max};
    real multiplier = multiplier_value(&stage->multiplier);
    int count = fragment_count(fragment);

    if (kind <= STAGE_GRADIENT) {
        if (kind == STAGE_ADD && multiplier == 0)
            return;
        fragment_load(fragment, &stage->tensor, scratch);
        combine_loaded(epilogue, kind, multiplier, values, scratch, count);
    } else if (kind == STAGE_SCALE) {
        FOR_EACH_INDEX(i, count)
            values[i] = multiplier == 0 ? 0 : values[i] * multiplier;
    } else if (kind == STAGE_ACTIVATE) {
        activate(epilogue->activation, limits, values, count);
    } else if (kind == STAGE_STORE && !IS_PLAIN) {
        FOR_EACH_INDEX(i, count)
            scratch[i] = values[i] * multiplier;
        fragment_store(fragment, &stage->tensor, scratch);
    } else if (!IS_PLAIN) {
        gather_amax((uint32_t *)stage->tensor.address, fragment, values);
    }
}

/* Runs the stages from `first` up to `end`. `scratch` is as large as `values`. */
KERNEL_INLINE void epilogue_run(const struct epilogue *epilogue, uint32_t first, uint32_t end,
                                const struct fragment *fragment, real *values, real *scratch)
{
    NO_UNROLL
    for (uint32_t index = first; index < end; index++)
        run_stage(epilogue, index, fragment, values, scratch);
}

KERNEL_INLINE void epilogue_apply(const struct epilogue *epilogue, const struct fragment *fragment,
                                  real *values, real *scratch)
{
    epilogue_run(epilogue, 0, epilogue->count, fragment, values, scratch);
}

#endif
