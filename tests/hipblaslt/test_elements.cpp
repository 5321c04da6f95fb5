// The headers' narrow floats against the reference's: every code, and each side of every tie.
// FP4 and FP6 are read back as the reference reads a matrix, by which all products are judged.
#include <hipblaslt/hipblaslt.h>
#include <hipblaslt/hipblaslt_bfloat6.h>
#include <hipblaslt/hipblaslt_e8.h>
#include <hipblaslt/hipblaslt_float4.h>
#include <hipblaslt/hipblaslt_float6.h>

#include <sstream>
#include <utility>

#if !defined(HIPBLASLT_USE_FP4) || !defined(HIPBLASLT_USE_FP6) || !defined(HIPBLASLT_USE_BF6)
#error "programs test these macros before they use the packed classes"
#endif

extern "C" {
#include "kernels/reference/numbers.h"
}

namespace
{

int wrong;

void expect(bool is_right, gemmd_type type, const char *what, double value)
{
    if (!is_right && wrong++ < 20)
        std::printf("type %u: wrong %s of %a\n", type, what, value);
}

bool are_same(double a, double b)
{
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

template <typename Element> void check_rounding(gemmd_type type, float value)
{
    const float around[] = {value, std::nextafter(value, 0.0F), std::nextafter(value, 2 * value)};

    for (const float near : around)
        expect(are_same(number_of_code(type, Element(near).data), number_round(type, near)), type,
               "rounding", near);
}

template <typename Element> void check(gemmd_type type)
{
    for (uint32_t code = 0; code >> number_bits(type) == 0; code++) {
        const double value = number_of_code(type, code), last = number_of_code(type, code ^ 1);
        Element element;

        element.data = static_cast<decltype(element.data)>(code);
        expect(are_same(element, value), type, "value", value);
        for (const double near :
             {value, (value + last) / 2, value + (value - last) / 2, value * 1e9})
            check_rounding<Element>(type, static_cast<float>(near));
    }
    for (const float special : {INFINITY, -INFINITY, NAN, FLT_MAX, 1e-30F, -1e-42F})
        check_rounding<Element>(type, special);
}

template <typename Packed>
void expect_all(gemmd_type type, const Packed &packed, double rounded, const char *what, float from)
{
    for (size_t i = 0; i < Packed::packed_size; i++)
        expect(are_same(number_load(type, &packed, i), rounded), type, what, from);
}

template <typename Packed, typename Mode> void check_packed_rounding(gemmd_type type, float value)
{
    for (const float near :
         {value, std::nextafter(value, 0.0F), std::nextafter(value, 2 * value)}) {
        const double rounded = number_round(type, near);

        expect_all(type, Packed(near), rounded, "rounding", near);
        expect_all(type, Packed(near, Mode::standard, UINT32_MAX), rounded, "rounding", near);
    }
}

// A value that is some sixteenths of the way to the next code goes there for as many sixteenths of
// the random numbers, which are the largest ones.
template <typename Packed, typename Mode>
void check_stochastic(gemmd_type type, double value, double next)
{
    for (uint32_t sixteenths = 0; sixteenths < 16; sixteenths++) {
        const float between = static_cast<float>(value + (next - value) * sixteenths / 16);
        const float given = std::copysign(between, static_cast<float>(value));

        for (uint32_t high = 0; high < 16; high++)
            for (const uint32_t low : {0U, (1U << 28) - 1})
                expect_all(type, Packed(given, Mode::stochastic, high << 28 | low),
                           sixteenths + high >= 16 ? next : value, "stochastic rounding", given);
    }
}

// Every code in every place, beside other codes, in an array of two.
template <typename Packed, typename Number, size_t... Places>
void check_packing(gemmd_type type, std::index_sequence<Places...> /*unused*/)
{
    const uint32_t codes = 1U << number_bits(type);

    for (uint32_t first = 0; first < codes; first++) {
        const auto at = [=](size_t place) {
            return number_of_code(type, (first + 11 * place) % codes);
        };
        const size_t count = Packed::packed_size;
        const Packed pair[] = {Packed(static_cast<Number>(at(Places))...),
                               Packed{static_cast<Number>(at(count + Places))...}};
        const float converted = pair[0];

        for (size_t i = 0; i < 2 * count; i++) {
            expect(are_same(number_load(type, pair, i), at(i)), type, "packing", at(i));
            expect(are_same(pair[i / count].castElement(i % count), at(i)), type, "element", at(i));
        }
        expect(are_same(converted, at(0)), type, "conversion", at(0));
        expect(pair[0].castElement(count) == 0 && pair[0].castElement(SIZE_MAX) == 0, type,
               "element past the end", at(0));
    }
}

template <typename Packed, typename Mode> void check_packed(gemmd_type type)
{
    static_assert(std::is_trivial<Packed>::value && alignof(Packed) == 1, "it is plain bytes");
    static_assert(!std::is_convertible<float, Packed>::value, "the constructors are explicit");
    const uint32_t largest = (1U << (number_bits(type) - 1)) - 1;

    for (uint32_t code = 0; code >> number_bits(type) == 0; code++) {
        const double value = number_of_code(type, code);
        const double next = (code & largest) == largest ? value : number_of_code(type, code + 1);

        for (const double near : {value, (value + next) / 2, value * 1.1, value * 1e9})
            check_packed_rounding<Packed, Mode>(type, static_cast<float>(near));
        check_stochastic<Packed, Mode>(type, value, next);
    }
    for (const float special : {INFINITY, -INFINITY, NAN, -NAN, FLT_MAX, 29.0F, 1e-30F, -1e-42F}) {
        check_packed_rounding<Packed, Mode>(type, special);
        expect_all(type, Packed(special, Mode::stochastic, UINT32_MAX), number_round(type, special),
                   "stochastic rounding", special);
    }
    expect_all(type, Packed(-3), -3, "int", -3);
    expect_all(type, Packed(UINT32_MAX), number_of_code(type, largest), "uint32_t", 0x1p32F);
    check_packing<Packed, float>(type, std::make_index_sequence<Packed::packed_size>());
    check_packing<Packed, double>(type, std::make_index_sequence<Packed::packed_size>());
#ifdef __FLT16_MANT_DIG__
    const _Float16 half = Packed(static_cast<_Float16>(1.5));

    expect(half == static_cast<_Float16>(1.5), type, "_Float16", 1.5);
    check_packing<Packed, _Float16>(type, std::make_index_sequence<Packed::packed_size>());
#endif
}

// The members that hold the codes, by hipBLASLt's names.
void check_members()
{
    const hipblaslt_f6x16 f6(0.125, 0.25, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -7.5);
    const hipblaslt_bf6x16 bf6(0.0625, 0.125, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -28);

    expect(hipblaslt_f4x2(0.5F, -6.0F).__x == 0xf1, GEMMD_E2M1, "member", 0.5);
    expect(f6.data.v0 == 1 && f6.data.v1 == 2 && f6.data.v15 == 63, GEMMD_E2M3, "member", 0.125);
    expect(bf6.data.v0 == 1 && bf6.data.v1 == 2 && bf6.data.v15 == 63, GEMMD_E3M2, "member", 0.125);
}

void check_scales()
{
    const gemmd_type type = GEMMD_UE8M0;
    std::ostringstream text;

    for (uint32_t code = 0; code < 256; code++) {
        const float value = static_cast<float>(number_of_code(type, code));
        const hipblaslt_e8 scale(value);

        expect(scale.data == code && (-scale).data == code, type, "code", value);
        expect(hipblaslt_e8(-1.99F * value).data == code, type, "truncation", value);
        expect(are_same(scale, code == 0 ? 0 : value), type, "value", value);
        expect(scale.is_nan() == (code == 255) && !scale.is_zero() && !scale.is_inf(), type,
               "class", value);
    }
    expect(hipblaslt_e8(INFINITY).is_nan(), type, "code", INFINITY);
    text << hipblaslt_e8(5) << ' ' << hipblaslt_e8(5) * 1.5F << ' ' << 0.5F * hipblaslt_e8(5);
    expect(text.str() == "4 6 2", type, "product or text", 5);
}

} // namespace

int main()
{
    check<hipblasLtHalf>(GEMMD_F16);
    check<hipblaslt_f8>(GEMMD_E4M3);
    check<hipblaslt_bf8>(GEMMD_E5M2);
    check<hipblaslt_f8_fnuz>(GEMMD_E4M3_FNUZ);
    check<hipblaslt_bf8_fnuz>(GEMMD_E5M2_FNUZ);
    expect(hipblasLtHalf{0x3c00} == 1 && hipblasLtHalf(3) == 3, GEMMD_F16, "initialiser", 1);
    check_packed<hipblaslt_f4x2, hipblaslt_f4x2::hip_f4_rounding_mode>(GEMMD_E2M1);
    check_packed<hipblaslt_f6x16, hipblaslt_f6x16::hip_f6_rounding_mode>(GEMMD_E2M3);
    check_packed<hipblaslt_bf6x16, hipblaslt_bf6x16::hip_bf6_rounding_mode>(GEMMD_E3M2);
    check_members();
    check_scales();
    return wrong != 0;
}
