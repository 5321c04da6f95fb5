#include "kernels/cpu/f32_conversion.h"

#include <stddef.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define CACHE_LINE_BYTES 64

#define FP8_FORMAT_LIST(X)       \
    X(GEMMD_E4M3, e4m3, uint8_t) \
    X(GEMMD_E5M2, e5m2, uint8_t) \
    X(GEMMD_E4M3_FNUZ, e4m3_fnuz, uint8_t) X(GEMMD_E5M2_FNUZ, e5m2_fnuz, uint8_t)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
VECTORISED static bool load_contiguous(const struct tensor *tensor, uint64_t index, int count,
                                       float *restrict values)
{
#define AS_LOOP(constant, name, storage)                                 \
    if (tensor->type == (constant)) {                                    \
        const storage *codes = (const storage *)tensor->address + index; \
                                                                         \
        for (int i = 0; i < count; i++)                                  \
            values[i] = decode_float(constant, codes[i]);                \
        return true;                                                     \
    }
    COMMON_FORMAT_LIST(AS_LOOP)
    FP8_FORMAT_LIST(AS_LOOP)
#undef AS_LOOP
    return false;
}

VECTORISED static bool store_contiguous(const struct tensor *tensor, uint64_t index, int count,
                                        const float *restrict values)
{
#define AS_LOOP(constant, name, storage)                           \
    if (tensor->type == (constant)) {                              \
        storage *codes = (storage *)tensor->address + index;       \
                                                                   \
        for (int i = 0; i < count; i++)                            \
            codes[i] = (storage)encode_float(constant, values[i]); \
        return true;                                               \
    }
    COMMON_FORMAT_LIST(AS_LOOP)
    FP8_FORMAT_LIST(AS_LOOP)
#undef AS_LOOP
    return false;
}
/* NOLINTEND(bugprone-macro-parentheses) */

/* Compilers do not find the instructions for f16 by themselves. These two do whole vectors, and
 * return how many elements that was. */
#ifdef __x86_64__
#define F16_LANES 8
#if defined(__clang__) || __GNUC__ < 11
#define HAS_F16_INSTRUCTIONS __builtin_cpu_supports("avx2") /* which came later */
#else
#define HAS_F16_INSTRUCTIONS __builtin_cpu_supports("f16c")
#endif

__attribute__((target("avx,f16c"))) static int load_f16_vectors(const uint16_t *codes, int count,
                                                                float *values)
{
    int i = 0;

    for (; i + F16_LANES <= count; i += F16_LANES)
        _mm256_storeu_ps(values + i, _mm256_cvtph_ps(_mm_loadu_si128((const void *)(codes + i))));
    return i;
}

__attribute__((target("avx,f16c"))) static int store_f16_vectors(uint16_t *codes, int count,
                                                                 const float *values)
{
    int i = 0;

    for (; i + F16_LANES <= count; i += F16_LANES)
        _mm_storeu_si128((void *)(codes + i),
                         _mm256_cvtps_ph(_mm256_loadu_ps(values + i), _MM_FROUND_TO_NEAREST_INT));
    return i;
}
#else
#define HAS_F16_INSTRUCTIONS false
#define load_f16_vectors(codes, count, values) 0
#define store_f16_vectors(codes, count, values) 0
#endif

static bool suits_f16_vectors(const struct tensor *tensor, uint64_t stride)
{
    return tensor->type == GEMMD_F16 && stride == 1 && HAS_F16_INSTRUCTIONS;
}

void prefetch_elements(const struct tensor *tensor, uint64_t index, int count)
{
    uint64_t bits = type_bits(tensor->type), start = tensor->address + index * bits / 8;

    for (uint64_t at = 0; at < (uint64_t)count * bits / 8; at += CACHE_LINE_BYTES)
        __builtin_prefetch((const void *)(start + at));
}

void load_strided(const struct tensor *tensor, uint64_t index, uint64_t stride, int count,
                  float *values)
{
    int i = suits_f16_vectors(tensor, stride)
                ? load_f16_vectors((const uint16_t *)tensor->address + index, count, values)
                : 0;

    index += (uint64_t)i;
    if (stride == 1 && load_contiguous(tensor, index, count - i, values + i))
        return;
    for (; i < count; i++, index += stride)
        values[i] = element_get(tensor, index);
}

VECTORISED static void load_bytes(const int8_t *codes, int count, float *restrict values)
{
    for (int i = 0; i < count; i++)
        values[i] = codes[i];
}

VECTORISED static void load_nibbles(gemmd_type type, const uint8_t *bytes, ptrdiff_t pairs,
                                    float *restrict values)
{
    for (ptrdiff_t i = 0; i < pairs; i++) {
        values[2 * i] = decode_narrow_integer(type, bytes[i] & 0xf);
        values[2 * i + 1] = decode_narrow_integer(type, bytes[i] >> 4);
    }
}

void load_integers(const struct tensor *tensor, uint64_t index, int count, float *values)
{
    if (tensor->type == GEMMD_I8) {
        load_bytes((const int8_t *)tensor->address + index, count, values);
        return;
    }

    /* The first and the last may each share a byte with an element that is not wanted. */
    int first = count > 0 && index % 2;
    if (first)
        values[0] = decode_narrow_integer(tensor->type, load_code(tensor->address, 4, index));
    load_nibbles(tensor->type, (const uint8_t *)tensor->address + (index + 1) / 2,
                 (count - first) / 2, values + first);
    if ((count - first) % 2)
        values[count - 1] = decode_narrow_integer(
            tensor->type, load_code(tensor->address, 4, index + (uint64_t)count - 1));
}

void store_strided(const struct tensor *tensor, uint64_t index, uint64_t stride, int count,
                   const float *values)
{
    int i = suits_f16_vectors(tensor, stride)
                ? store_f16_vectors((uint16_t *)tensor->address + index, count, values)
                : 0;

    index += (uint64_t)i;
    if (stride == 1 && store_contiguous(tensor, index, count - i, values + i))
        return;
    for (; i < count; i++, index += stride)
        element_set(tensor, index, values[i]);
}
