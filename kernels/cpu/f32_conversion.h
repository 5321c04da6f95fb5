/* Converting a segment of a row to and from f32, in vectors wherever it is contiguous. */
#ifndef KERNELS_CPU_F32_CONVERSION_H
#define KERNELS_CPU_F32_CONVERSION_H

#include "kernels/common/tensor.h"

/* Compiles a function for wider vectors too, and lets the loader pick. All do the same arithmetic.
 */
#if defined(__x86_64__) && __GNUC__ >= 12
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif defined(__x86_64__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

/* `count` elements from `index` on, `stride` apart, of any type that f32 holds exactly. */
void load_strided(const struct tensor *tensor, uint64_t index, uint64_t stride, int count,
                  float *values);
void store_strided(const struct tensor *tensor, uint64_t index, uint64_t stride, int count,
                   const float *values);

/* `count` contiguous elements of i4 or i8, from `index` on. */
void load_integers(const struct tensor *tensor, uint64_t index, int count, float *values);

/* Processors do not foresee short lines that lie far apart. Ask for them this many lines ahead. */
#define LINES_AHEAD 4
void prefetch_elements(const struct tensor *tensor, uint64_t index, int count);

static inline void row_load(const struct tensor *tensor, struct place start, int count,
                            float *values)
{
    load_strided(tensor, tensor_index(tensor, start), tensor->col_stride, count, values);
}

static inline void row_store(const struct tensor *tensor, struct place start, int count,
                             const float *values)
{
    store_strided(tensor, tensor_index(tensor, start), tensor->col_stride, count, values);
}

#endif
