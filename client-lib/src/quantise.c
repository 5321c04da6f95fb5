/* Quantising weights on the host, each block to the nearest of its evenly spaced values. */
#include <float.h>
#include <inttypes.h>

#include <gemmd/gemmd.h>

#include "client-lib/src/error.h"
#include "proto/base/util.h"

#define MAX_BLOCK 128
#define MAX_WEIGHTS (UINT64_C(1) << 56)

#define F32_EXPONENT 0x7f800000u
#define F16_EXPONENT 0x7c00u
#define F16_REBIAS 0x1p112f

union f32_view {
    float value;
    uint32_t bits;
};

struct job {
    gemmd_quantisation how;
    const void *source;
    void *weights, *scales, *zeros;
    unsigned block_length;
    float least, most; /* of the integers */
};

static bool is_float(gemmd_type type)
{
    return type == GEMMD_F32 || type == GEMMD_F16 || type == GEMMD_BF16;
}

static bool is_finite(float value)
{
    return ((union f32_view){value}.bits & F32_EXPONENT) != F32_EXPONENT;
}

static float load_float(gemmd_type type, const void *array, uint64_t index)
{
    if (type == GEMMD_F32)
        return ((const float *)array)[index];

    uint32_t code = ((const uint16_t *)array)[index], sign = code >> 15 << 31;
    if (type == GEMMD_BF16)
        return (union f32_view){.bits = code << 16}.value;
    if ((code & F16_EXPONENT) == F16_EXPONENT)
        return (union f32_view){.bits = F32_EXPONENT}.value;
    if (!(code & F16_EXPONENT))
        return (float)(code & 0x3ff) * (sign ? -0x1p-24f : 0x1p-24f);
    return (union f32_view){.bits = sign | (code & 0x7fff) << 13}.value * F16_REBIAS;
}

static uint32_t f16_code_above(float magnitude)
{
    if (magnitude >= 0x1p-14f)
        return (uint32_t)min_u64(((union f32_view){magnitude / F16_REBIAS}.bits + 0x1fff) >> 13,
                                 F16_EXPONENT);

    uint32_t steps = (uint32_t)(magnitude * 0x1p24f);
    return steps + ((float)steps < magnitude * 0x1p24f);
}

/* It rounds away from zero, so that a scale still spans its block. Returns what it has stored. */
static float store_float(gemmd_type type, void *array, uint64_t index, float value)
{
    uint32_t bits = (union f32_view){value}.bits;

    if (type == GEMMD_F32)
        ((float *)array)[index] = value;
    else if (type == GEMMD_BF16)
        ((uint16_t *)array)[index] = (uint16_t)((bits + 0xffff) >> 16);
    else
        ((uint16_t *)array)[index] =
            (uint16_t)(bits >> 31 << 15 | f16_code_above(value < 0 ? -value : value));
    return load_float(type, array, index);
}

/* Elements of four bits must be stored in rising order. */
static void store_integer(gemmd_type type, uint8_t *bytes, uint64_t index, int value)
{
    unsigned code = (unsigned)(type == GEMMD_I4_BIASED ? value + 8 : value);

    if (type == GEMMD_I8)
        bytes[index] = (uint8_t)code;
    else if (index % 2)
        bytes[index / 2] |= (uint8_t)(code << 4);
    else
        bytes[index / 2] = code & 0xf;
}

/* Adding this much leaves f32 no bits for a fraction. libgemmd does not link libm. */
static float nearest_whole(float value)
{
    return (float)(value + 0x1.8p23f) - 0x1.8p23f;
}

static float larger(float a, float b)
{
    return a > b ? a : b;
}

static float smaller(float a, float b)
{
    return a < b ? a : b;
}

/* A subnormal f32 is too coarse to be a scale: it could fall well short of its block, or be 0. */
static float scale_for(const struct job *job, float low, float high)
{
    float steps = job->most - job->least;
    float needed =
        job->zeros ? high / steps - low / steps : larger(high / job->most, low / job->least);

    return high > low ? larger(needed, FLT_MIN) : 0;
}

/* The range always includes 0 and the zero point is whole, so a weight of 0 stays exact. */
static gemmd_status quantise_block(const struct job *job, uint64_t block, uint64_t first,
                                   unsigned count)
{
    const gemmd_quantisation *how = &job->how;
    float values[MAX_BLOCK], low = 0, high = 0, zero = 0;

    for (unsigned i = 0; i < count; i++) {
        values[i] = load_float(how->source_type, job->source, first + i);
        if (!is_finite(values[i]))
            return FAIL(GEMMD_INVALID, "weight %" PRIu64 " of line %" PRIu64 " is not finite",
                        (first + i) % how->k, first / how->k);
        low = smaller(low, values[i]);
        high = larger(high, values[i]);
    }

    float scale = store_float(how->scale_type, job->scales, block, scale_for(job, low, high));
    if (!is_finite(scale))
        return FAIL(GEMMD_INVALID, "line %" PRIu64 " has a weight of %g, too large for f16 scales",
                    first / how->k, (double)larger(high, -low));
    if (job->zeros)
        zero = store_float(how->scale_type, job->zeros, block,
                           scale > 0 ? job->least - nearest_whole(low / scale) : 0);
    for (unsigned i = 0; i < count; i++) {
        float value = scale > 0 ? nearest_whole(values[i] / scale) + zero : 0;

        store_integer(how->type, job->weights, first + i,
                      (int)larger(job->least, smaller(value, job->most)));
    }
    return GEMMD_OK;
}

static unsigned block_length_of(gemmd_scale_mode mode)
{
    static const unsigned lengths[] = {
        [GEMMD_SCALE_BLOCK_32] = 32, [GEMMD_SCALE_BLOCK_64] = 64, [GEMMD_SCALE_BLOCK_128] = 128};

    return mode < COUNT_OF(lengths) ? lengths[mode] : 0;
}

static gemmd_status check(const gemmd_quantisation *how)
{
    if (how->type != GEMMD_I4 && how->type != GEMMD_I4_BIASED && how->type != GEMMD_I8)
        return FAIL(GEMMD_INVALID, "type is %u but must be the constant for i4, i4_biased or i8",
                    how->type);
    if (!is_float(how->source_type) || !is_float(how->scale_type))
        return FAIL(GEMMD_INVALID,
                    "source_type is %u and scale_type %u, but each must be the constant for f32, "
                    "f16 or bf16",
                    how->source_type, how->scale_type);
    if (!block_length_of(how->scale_mode))
        return FAIL(GEMMD_INVALID,
                    "scale_mode is %u but must be the constant for block32, block64 or block128",
                    how->scale_mode);
    if (how->reserved)
        return FAIL(GEMMD_UNSUPPORTED, "reserved must be zero");
    if (how->k && how->lines > MAX_WEIGHTS / how->k)
        return FAIL(GEMMD_INVALID,
                    "%" PRIu64 " lines of %" PRIu64 " overflow: the most is 2^56 weights",
                    how->lines, how->k);
    return GEMMD_OK;
}

gemmd_status gemmd_quantise(const gemmd_quantisation *how, const void *source, void *weights,
                            void *scales, void *zeros)
{
    struct job job = {.source = source, .weights = weights, .scales = scales, .zeros = zeros};

    REQUIRE(how);
    TRY(import_struct("gemmd_quantisation", how, &job.how, sizeof job.how));
    TRY(check(&job.how));
    if (job.how.lines == 0 || job.how.k == 0)
        return GEMMD_OK;
    REQUIRE(source);
    REQUIRE(weights);
    REQUIRE(scales);
    job.block_length = block_length_of(job.how.scale_mode);
    job.most = job.how.type == GEMMD_I8 ? INT8_MAX : 7;
    job.least = -job.most - 1;
    for (uint64_t line = 0, block = 0; line < job.how.lines; line++)
        for (uint64_t at = 0; at < job.how.k; at += job.block_length)
            TRY(quantise_block(&job, block++, line * job.how.k + at,
                               (unsigned)min_u64(job.block_length, job.how.k - at)));
    return GEMMD_OK;
}
