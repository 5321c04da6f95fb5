#include "kernels/reference/numbers.h"

#include <math.h>
#include <stdbool.h>

enum kind {
    IEEE,
    SATURATING_IEEE,
    ONE_NAN,       /* all ones; no infinity */
    UNSIGNED_ZERO, /* negative zero's code is the NaN; no infinity */
    ALL_FINITE,
    INTEGER,
    OTHER,
};

struct format {
    enum kind kind;
    int bits, fraction_bits, bias;
    double largest;
};

static const struct format formats[] = {
    [GEMMD_BYTE] = {INTEGER, 8, .largest = INT8_MAX},
    [GEMMD_F32] = {IEEE, 32, 23, 127, 0x1.fffffep127},
    [GEMMD_F16] = {IEEE, 16, 10, 15, 65504},
    [GEMMD_BF16] = {IEEE, 16, 7, 127, 0x1.fep127},
    [GEMMD_F64] = {OTHER, 64},
    [GEMMD_C32] = {OTHER, 64},
    [GEMMD_C64] = {OTHER, 128},
    [GEMMD_I4] = {INTEGER, 4, .largest = 7},
    [GEMMD_I4_BIASED] = {INTEGER, 4, .bias = 8, .largest = 7},
    [GEMMD_I8] = {INTEGER, 8, .largest = INT8_MAX},
    [GEMMD_I32] = {INTEGER, 32, .largest = INT32_MAX},
    [GEMMD_I64] = {INTEGER, 64, .largest = 0x1p63},
    [GEMMD_E4M3] = {ONE_NAN, 8, 3, 7, 448},
    [GEMMD_E5M2] = {SATURATING_IEEE, 8, 2, 15, 57344},
    [GEMMD_E4M3_FNUZ] = {UNSIGNED_ZERO, 8, 3, 8, 240},
    [GEMMD_E5M2_FNUZ] = {UNSIGNED_ZERO, 8, 2, 16, 57344},
    [GEMMD_E2M3] = {ALL_FINITE, 6, 3, 1, 7.5},
    [GEMMD_E3M2] = {ALL_FINITE, 6, 2, 3, 28},
    [GEMMD_E2M1] = {ALL_FINITE, 4, 1, 1, 6},
    [GEMMD_UE8M0] = {OTHER, 8},
    [GEMMD_F32_TERMS] = {IEEE, 32, 23, 127, 0x1.fffffep127},
    [GEMMD_TF32] = {IEEE, 32, 23, 127, 0x1.fffffep127},
};

union f64_view {
    double value;
    uint64_t bits;
};

static uint64_t bit(int position)
{
    return UINT64_C(1) << (position & 63);
}

/* ldexp(1, exponent), which is several times slower. */
static double power_of_two(int exponent)
{
    return (union f64_view){.bits = (uint64_t)(exponent + 1023) << 52}.value;
}

/* ilogb() of a number that is finite and not negative, but -1023 for a subnormal or 0. */
static int exponent_of(double size)
{
    return (int)((union f64_view){size}.bits >> 52) - 1023;
}

unsigned number_bits(gemmd_type type)
{
    return (unsigned)formats[type].bits;
}

gemmd_type number_component_type(gemmd_type type)
{
    if (type == GEMMD_C32 || type == GEMMD_C64)
        return type == GEMMD_C32 ? GEMMD_F32 : GEMMD_F64;
    return type;
}

static inline double float_of_code(const struct format *format, uint64_t code)
{
    uint64_t sign_bit = bit(format->bits - 1), fraction = code & (bit(format->fraction_bits) - 1);
    int exponent = (int)((code & ~sign_bit) >> format->fraction_bits);
    double size = (double)(exponent ? fraction + bit(format->fraction_bits) : fraction) *
                  power_of_two((exponent ? exponent : 1) - format->bias - format->fraction_bits);

    if (format->kind == UNSIGNED_ZERO && code == sign_bit)
        return NAN;
    if (size > format->largest)
        size = fraction ? NAN : INFINITY;
    /* Signs are random, so a branch would often be mispredicted. */
    return (union f64_view){.bits = (union f64_view){size}.bits | (code & sign_bit)
                                                                      << (64 - format->bits)}
        .value;
}

bool number_is_integer(gemmd_type type)
{
    return formats[type].kind == INTEGER;
}

int64_t integer_of_code(gemmd_type type, uint64_t code)
{
    uint64_t sign_bit = bit(formats[type].bits - 1);

    if (formats[type].bias)
        return (int64_t)code - formats[type].bias;
    return (int64_t)((code & (sign_bit - 1)) - (code & sign_bit));
}

/* The commonest formats are named, here and below, so that the compiler knows their constants. */
double number_of_code(gemmd_type type, uint64_t code)
{
    if (type == GEMMD_F64)
        return (union f64_view){.bits = code}.value;
    if (type == GEMMD_F32)
        return float_of_code(&formats[GEMMD_F32], code);
    if (type == GEMMD_F16)
        return float_of_code(&formats[GEMMD_F16], code);
    if (type == GEMMD_BF16)
        return float_of_code(&formats[GEMMD_BF16], code);
    if (type == GEMMD_UE8M0)
        return code == 0xff ? NAN : power_of_two((int)code - 127);
    if (formats[type].kind == INTEGER)
        return (double)integer_of_code(type, code);
    return float_of_code(&formats[type], code);
}

/* A fraction that rounds up to 2 carries into the exponent, and from there to infinity. */
static inline uint64_t code_of_size(const struct format *format, double size)
{
    int least = 1 - format->bias, exponent = exponent_of(size) < least ? least : exponent_of(size);
    double steps = rint(size * power_of_two(format->fraction_bits - exponent));

    return ((uint64_t)(exponent - least) << format->fraction_bits) + (uint64_t)steps;
}

static inline uint64_t code_of_float(const struct format *format, double value)
{
    uint64_t sign_bit = bit(format->bits - 1), sign = signbit(value) ? sign_bit : 0;
    bool overflows = format->kind == IEEE || (format->kind == SATURATING_IEEE && isinf(value));

    if (!isfinite(value) && format->kind == UNSIGNED_ZERO)
        return sign_bit;
    if (isnan(value))
        return format->kind == ALL_FINITE ? 0 : sign_bit - 1;
    if (isinf(value) && format->kind == ONE_NAN)
        return sign | (sign_bit - 1);

    double limit = overflows ? power_of_two(format->bias + 1) : format->largest;
    uint64_t code = code_of_size(format, fabs(value) < limit ? fabs(value) : limit);
    return code == 0 && format->kind == UNSIGNED_ZERO ? 0 : sign | code;
}

uint64_t code_of_number(gemmd_type type, double value)
{
    const struct format *format = &formats[type];

    if (type == GEMMD_F64)
        return (union f64_view){value}.bits;
    if (type == GEMMD_F32)
        return code_of_float(&formats[GEMMD_F32], value);
    if (type == GEMMD_F16)
        return code_of_float(&formats[GEMMD_F16], value);
    if (type == GEMMD_BF16)
        return code_of_float(&formats[GEMMD_BF16], value);
    if (type == GEMMD_UE8M0)
        return isnan(value) ? 0xff : (uint64_t)ilogb(value) + 127;
    if (type == GEMMD_I64 && !isnan(value))
        return value >= format->largest ? INT64_MAX
                                        : (uint64_t)llrint(fmax(value, -format->largest));
    if (format->kind == INTEGER)
        return (uint64_t)(format->bias + (isnan(value)
                                              ? 0
                                              : llrint(fmax(-format->largest - 1,
                                                            fmin(value, format->largest))))) &
               (bit(format->bits) - 1);
    return code_of_float(format, value) & (type == GEMMD_TF32 ? 0xffffe000 : UINT64_MAX);
}

double number_round(gemmd_type type, double value)
{
    return number_of_code(type, code_of_number(type, value));
}

uint64_t code_load(gemmd_type type, const void *array, uint64_t index)
{
    unsigned bits = number_bits(type);

    if (bits >= 16)
        return bits == 16 ? ((const uint16_t *)array)[index]
                          : (bits == 32 ? ((const uint32_t *)array)[index]
                                        : ((const uint64_t *)array)[index]);

    const uint8_t *bytes = (const uint8_t *)array + index * bits / 8;
    unsigned shift = index * bits % 8;
    return (bytes[0] | (shift + bits > 8 ? bytes[1] << 8 : 0)) >> shift & (bit((int)bits) - 1);
}

/* A code of 8 bits or fewer, which may lie across two bytes. */
static void store_bits(uint8_t *array, uint64_t at, unsigned bits, uint64_t code)
{
    uint64_t mask = (bit((int)bits) - 1) << at % 8, placed = code << at % 8 & mask;

    for (uint8_t *byte = array + at / 8; mask; byte++, mask >>= 8, placed >>= 8)
        *byte = (uint8_t)((*byte & ~mask) | placed);
}

void code_store(gemmd_type type, void *array, uint64_t index, uint64_t code)
{
    unsigned bits = number_bits(type);

    if (bits == 16)
        ((uint16_t *)array)[index] = (uint16_t)code;
    else if (bits == 32)
        ((uint32_t *)array)[index] = (uint32_t)code;
    else if (bits == 64)
        ((uint64_t *)array)[index] = code;
    else if (bits <= 8)
        store_bits(array, index * bits, bits, code);
}

double number_load(gemmd_type type, const void *array, uint64_t index)
{
    return number_of_code(type, code_load(type, array, index));
}

void number_store(gemmd_type type, void *array, uint64_t index, double value)
{
    code_store(type, array, index, code_of_number(type, value));
}
