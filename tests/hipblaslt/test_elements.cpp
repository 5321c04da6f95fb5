// The headers' narrow floats against the reference's: every code, and each side of every tie.
#include <hipblaslt/hipblaslt.h>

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

} // namespace

int main()
{
    check<hipblasLtHalf>(GEMMD_F16);
    check<hipblaslt_f8>(GEMMD_E4M3);
    check<hipblaslt_bf8>(GEMMD_E5M2);
    check<hipblaslt_f8_fnuz>(GEMMD_E4M3_FNUZ);
    check<hipblaslt_bf8_fnuz>(GEMMD_E5M2_FNUZ);
    expect(hipblasLtHalf{0x3c00} == 1 && hipblasLtHalf(3) == 3, GEMMD_F16, "initialiser", 1);
    return wrong != 0;
}
