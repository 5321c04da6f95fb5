/* The kernels' formats against the reference's, and both against known codes. */
#include <math.h>

#include "kernels/common/formats.h"
#include "kernels/reference/numbers.h"
#include "tests/support/test.h"

static const gemmd_type types[] = {GEMMD_F16,  GEMMD_BF16,      GEMMD_E4M3,
                                   GEMMD_E5M2, GEMMD_E4M3_FNUZ, GEMMD_E5M2_FNUZ,
                                   GEMMD_E2M3, GEMMD_E3M2,      GEMMD_E2M1};

static void assert_same(double got, double defined)
{
    assert_true(isnan(defined) ? isnan(got) : got == defined && !signbit(got) == !signbit(defined));
}

TEST(known_codes)
{
    assert_true(number_of_code(GEMMD_F16, 0x3c00) == 1 &&
                number_of_code(GEMMD_F16, 0xfbff) == -65504);
    assert_true(number_of_code(GEMMD_F16, 1) == 0x1p-24 &&
                isinf(number_of_code(GEMMD_F16, 0x7c00)));
    assert_true(number_of_code(GEMMD_BF16, 0x4049) == 3.140625);
    assert_int_equal(code_of_number(GEMMD_F32, 0.1), 0x3dcccccd);
    assert_int_equal(code_of_number(GEMMD_F16, 2049), 0x6800);
    assert_int_equal(code_of_number(GEMMD_F16, 2051), 0x6802);
    assert_int_equal(code_of_number(GEMMD_F16, 65519.9), 0x7bff);
    assert_int_equal(code_of_number(GEMMD_F16, 65520), 0x7c00);
}

TEST(known_codes_of_the_narrow_types)
{
    static const struct {
        gemmd_type type;
        uint32_t code;
        double value;
    } known[] = {
        {GEMMD_E4M3, 0x7e, 448},       {GEMMD_E4M3, 0x01, 0x1p-9},
        {GEMMD_E4M3, 0xff, NAN},       {GEMMD_E5M2, 0x7b, 57344},
        {GEMMD_E5M2, 0xfc, -INFINITY}, {GEMMD_E5M2, 0x7d, NAN},
        {GEMMD_E4M3_FNUZ, 0x7f, 240},  {GEMMD_E4M3_FNUZ, 0x40, 1},
        {GEMMD_E4M3_FNUZ, 0x80, NAN},  {GEMMD_E5M2_FNUZ, 0xff, -57344},
        {GEMMD_E2M3, 0x1f, 7.5},       {GEMMD_E3M2, 0x3f, -28},
        {GEMMD_E2M1, 0x1, 0.5},        {GEMMD_E2M1, 0x5, 3},
        {GEMMD_UE8M0, 0, 0x1p-127},    {GEMMD_UE8M0, 0xff, NAN},
        {GEMMD_I8, 0x80, -128},
    };

    for (size_t i = 0; i < COUNT_OF(known); i++)
        assert_same(number_of_code(known[i].type, known[i].code), known[i].value);
    assert_same(number_round(GEMMD_E4M3, -1e9), -448);
    assert_same(number_round(GEMMD_E4M3, INFINITY), NAN);
    assert_same(number_round(GEMMD_E5M2, INFINITY), INFINITY);
    assert_same(number_round(GEMMD_E5M2_FNUZ, -1e-9), 0);
    assert_same(number_round(GEMMD_TF32, 2 - 0x1p-23), 2 - 0x1p-10);
}

TEST(every_code_of_16_bits_or_fewer_decodes_and_comes_back)
{
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        assert_int_equal(type_bits(types[t]), number_bits(types[t]));
        for (uint32_t code = 0; code < 1u << number_bits(types[t]); code++) {
            float decoded = decode_float(types[t], code);

            assert_same(decoded, number_of_code(types[t], code));
            if (!isnan(decoded))
                assert_int_equal(encode_float(types[t], decoded), code);
        }
    }
    for (uint32_t code = 0; code < 256; code++)
        assert_same(decode_float(GEMMD_UE8M0, code), number_of_code(GEMMD_UE8M0, code));
}

/* Every tie of these formats is a multiple of 2^12 in f32's bits. */
TEST(rounding_at_and_beside_every_tie)
{
    for (size_t t = 0; t <= COUNT_OF(types); t++) {
        gemmd_type type = t < COUNT_OF(types) ? types[t] : GEMMD_TF32;

        for (uint64_t i = 0; i < 3u << 20; i++) {
            float value = f32_of_bits((uint32_t)((i / 3 << 12) + i % 3 - 1));

            assert_same(decode_float(type, encode_float(type, value)), number_round(type, value));
        }
    }
}

TEST(integers_round_to_even_and_saturate)
{
    static const double values[] = {0.5,    1.5,  -2.5, 126.5, 127.4,    127.5,
                                    -128.5, -129, 3e9,  -3e9,  INFINITY, NAN};

    for (size_t i = 0; i < COUNT_OF(values); i++) {
        assert_true(encode_integer(values[i], INT8_MAX) == number_round(GEMMD_I8, values[i]));
        assert_true(encode_integer(values[i], INT32_MAX) == number_round(GEMMD_I32, values[i]));
    }
    assert_int_equal(encode_integer(2.5, INT8_MAX), 2);
    assert_int_equal(encode_integer(300, INT8_MAX), 127);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_codes),
        cmocka_unit_test(known_codes_of_the_narrow_types),
        cmocka_unit_test(every_code_of_16_bits_or_fewer_decodes_and_comes_back),
        cmocka_unit_test(rounding_at_and_beside_every_tie),
        cmocka_unit_test(integers_round_to_even_and_saturate),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
