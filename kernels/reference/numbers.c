#include "kernels/reference/numbers.h"

#include <math.h>
#include <string.h>

struct format {
    int exponent_bits, fraction_bits;
};

static const struct format formats[] = {
    [GEMMD_F32] = {8, 23},
    [GEMMD_F16] = {5, 10},
    [GEMMD_BF16] = {8, 7},
};

static uint64_t bit(int position)
{
    return UINT64_C(1) << position;
}

/* ldexp(1, exponent), which is several times slower. */
static double power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;

    memcpy(&power, &bits, sizeof power);
    return power;
}

static int bias_of(struct format format)
{
    return (int)bit(format.exponent_bits - 1) - 1;
}

unsigned number_bytes(gemmd_type type)
{
    return (unsigned)(1 + formats[type].exponent_bits + formats[type].fraction_bits) / 8;
}

double number_of_code(gemmd_type type, uint64_t code)
{
    struct format format = formats[type];
    uint64_t fraction = code & (bit(format.fraction_bits) - 1);
    uint64_t exponent = code >> format.fraction_bits & (bit(format.exponent_bits) - 1);
    double sign = code & bit(format.exponent_bits + format.fraction_bits) ? -1 : 1;

    if (exponent == bit(format.exponent_bits) - 1)
        return fraction ? NAN : sign * INFINITY;
    if (exponent == 0)
        exponent = 1;
    else
        fraction += bit(format.fraction_bits);
    return sign * (double)fraction *
           power_of_two((int)exponent - bias_of(format) - format.fraction_bits);
}

uint64_t code_of_number(gemmd_type type, double value)
{
    struct format format = formats[type];
    uint64_t sign = signbit(value) ? bit(format.exponent_bits + format.fraction_bits) : 0;
    uint64_t infinity = (bit(format.exponent_bits) - 1) << format.fraction_bits;
    int least = 1 - bias_of(format);

    if (isnan(value))
        return infinity | bit(format.fraction_bits - 1);
    if (fabs(value) >= power_of_two(bias_of(format) + 1))
        return sign | infinity;

    /* A fraction that rounds up to 2 carries into the exponent, and from there to infinity. */
    int exponent = fabs(value) < power_of_two(least) ? least : ilogb(value);
    double steps = rint(fabs(value) * power_of_two(format.fraction_bits - exponent));
    return sign | (((uint64_t)(exponent - least) << format.fraction_bits) + (uint64_t)steps);
}

double number_round(gemmd_type type, double value)
{
    return number_of_code(type, code_of_number(type, value));
}

double number_load(gemmd_type type, const void *array, uint64_t index)
{
    return number_of_code(type, number_bytes(type) == 2 ? ((const uint16_t *)array)[index]
                                                        : ((const uint32_t *)array)[index]);
}

void number_store(gemmd_type type, void *array, uint64_t index, double value)
{
    if (number_bytes(type) == 2)
        ((uint16_t *)array)[index] = (uint16_t)code_of_number(type, value);
    else
        ((uint32_t *)array)[index] = (uint32_t)code_of_number(type, value);
}
