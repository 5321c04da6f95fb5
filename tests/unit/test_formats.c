/* The kernels' formats against the reference's, and both against known codes. */
#include <math.h>

#include "kernels/common/formats.h"
#include "kernels/reference/numbers.h"
#include "tests/support/test.h"

static const struct {
    gemmd_type type;
    float (*decode)(uint32_t);
    uint32_t (*encode)(float);
} formats[] = {{GEMMD_F16, decode_f16, encode_f16}, {GEMMD_BF16, decode_bf16, encode_bf16}};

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

TEST(every_16_bit_code_decodes_and_comes_back)
{
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        for (uint32_t code = 0; code <= 0xffff; code++) {
            double defined = number_of_code(formats[f].type, code);
            float decoded = formats[f].decode(code);

            if (isnan(defined)) {
                assert_true(isnan(decoded) && isnan(formats[f].decode(formats[f].encode(decoded))));
                continue;
            }
            assert_true(decoded == defined);
            assert_int_equal(formats[f].encode(decoded), code);
            assert_int_equal(code_of_number(formats[f].type, defined), code);
        }
    }
}

/* Every tie of either format is a multiple of 2^12 in f32's bits. */
TEST(rounding_at_and_beside_every_tie)
{
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        for (uint64_t i = 0; i < 3u << 20; i++) {
            float value = f32_of_bits((uint32_t)((i / 3 << 12) + i % 3 - 1));

            if (isnan(value))
                assert_true(isnan(formats[f].decode(formats[f].encode(value))));
            else
                assert_int_equal(formats[f].encode(value), code_of_number(formats[f].type, value));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_codes),
        cmocka_unit_test(every_16_bit_code_decodes_and_comes_back),
        cmocka_unit_test(rounding_at_and_beside_every_tie),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
