// The elementwise operation on common floats whose rows are whole, aligned vectors, or one element
// repeated. Every index fits 32 bits, and the arguments' units of work are those vectors.
#include "kernels/common/elementwise.h"
#include "kernels/hopper/model/catalogue.h"
#include "kernels/hopper/model/halves.cuh"
#include "kernels/hopper/ptx.cuh"
#include "kernels/portable/catalogue.h"

#define FOR_EACH_IN_VECTOR(i) \
    UNROLL                    \
    for (int i = 0; i < VECTOR_ELEMENTS; i++)

namespace
{

struct Place {
    uint32_t col, row, batch, outer;
};

// A vector as it is stored. A type of 16 bits fills only the first half.
union Bits {
    uint4 halves[2];
    uint32_t words[VECTOR_ELEMENTS];
};

// Takes the next coordinate off a unit's number, and divides only if it must.
KERNEL_INLINE uint32_t take(uint32_t &number, uint32_t count)
{
    const uint32_t rest = number < count ? 0 : number / count, coordinate = number - rest * count;

    number = rest;
    return coordinate;
}

KERNEL_INLINE uint64_t address_of(const tensor &operand, Place at)
{
    const uint32_t index =
        at.col * uint32_t(operand.col_stride) + at.row * uint32_t(operand.row_stride) +
        at.batch * uint32_t(operand.batch_stride) + at.outer * uint32_t(operand.outer_stride);

    return operand.address + uint64_t{index} * (operand.type == GEMMD_F32 ? 4 : 2);
}

KERNEL_INLINE Bits fetch(const tensor &input, Place at)
{
    Bits bits = {};

    if (!input.address)
        return bits;

    const uint64_t address = address_of(input, at);
    if (!input.col_stride) {
        bits.words[0] = load_code(address, input.type == GEMMD_F32 ? 32 : 16, 0);
        return bits;
    }
    bits.halves[0] = reinterpret_cast<const uint4 *>(address)[0];
    if (input.type == GEMMD_F32)
        bits.halves[1] = reinterpret_cast<const uint4 *>(address)[1];
    return bits;
}

KERNEL_INLINE void decode(const tensor &input, double constant, const Bits &bits,
                          float (&values)[VECTOR_ELEMENTS])
{
    if (!input.address) {
        values[0] = float(constant);
    } else if (input.type == GEMMD_F32) {
        FOR_EACH_IN_VECTOR(i)
            values[i] = decode_f32(bits.words[i]);
    } else if (input.type == GEMMD_BF16) {
        FOR_EACH_IN_VECTOR(i)
            values[i] = widen<true>(bits.words[i / 2] >> i % 2 * 16);
    } else {
        FOR_EACH_IN_VECTOR(i)
            values[i] = widen<false>(bits.words[i / 2] >> i % 2 * 16);
    }
    if (!input.col_stride) {
        FOR_EACH_IN_VECTOR(i)
            values[i] = values[0];
    }
}

KERNEL_INLINE void apply(gemmd_function function, float (&first)[VECTOR_ELEMENTS],
                         const float (&second)[VECTOR_ELEMENTS])
{
#define AS_CASE(constant, value)                                                    \
    case constant:                                                                  \
        FOR_EACH_IN_VECTOR(i) {                                                     \
            __attribute__((unused)) const float a = first[i], b = second[i], c = 0; \
                                                                                    \
            first[i] = float(value);                                                \
        }                                                                           \
        return;
    switch (function) {
        CHOICE_FORMULA_LIST(AS_CASE)
        SHORT_FORMULA_LIST(AS_CASE)
    }
#undef AS_CASE
}

KERNEL_INLINE void store(const tensor &output, Place at, const float (&values)[VECTOR_ELEMENTS])
{
    const uint64_t address = address_of(output, at);

    if (output.type == GEMMD_F32) {
        reinterpret_cast<float4 *>(address)[0] = {values[0], values[1], values[2], values[3]};
        reinterpret_cast<float4 *>(address)[1] = {values[4], values[5], values[6], values[7]};
    } else {
        *reinterpret_cast<uint4 *>(address) =
            output.type == GEMMD_BF16 ? packed<true>(values) : packed<false>(values);
    }
}

} // namespace

extern "C" __global__ void __launch_bounds__(PORTABLE_THREADS, 5)
    hopper_elementwise(const __grid_constant__ elementwise_args args)
{
    uint32_t number = block_id() * PORTABLE_THREADS + thread_id();
    float first[VECTOR_ELEMENTS] = {}, second[VECTOR_ELEMENTS] = {};

    pdl_wait_and_launch_dependents();
    if (number >= args.unit_count)
        return;

    const Place at = {take(number, args.runs.col) * VECTOR_ELEMENTS, take(number, args.runs.row),
                      take(number, args.runs.batch), number};
    const Bits a = fetch(args.a, at), b = fetch(args.b, at);

    decode(args.a, args.constant_a, a, first);
    decode(args.b, args.constant_b, b, second);
    apply(args.function, first, second);
    if (args.activation)
        activate(args.activation, {float(args.clamp_min), float(args.clamp_max)}, first,
                 VECTOR_ELEMENTS);
    store(args.d, at, first);
}
