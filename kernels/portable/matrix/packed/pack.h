// Packing an operand, compiled once for each kind of `real`.
#ifndef KERNELS_PORTABLE_MATRIX_PACKED_PACK_H
#define KERNELS_PORTABLE_MATRIX_PACKED_PACK_H

#include "kernels/portable/matrix/packed/catalogue.h"

namespace
{

constexpr int PACK_RUN = FOR_REAL(PACK_RUN);

// Where a run lies in the packed operand. Threads go along the operand's contiguous side, but two
// neighbours always take runs of one line, so that together they write a whole sector.
KERNEL_INLINE place place_of_run(const pack_args &args, uint32_t number)
{
    const uint32_t lines = (uint32_t)args.size.row, runs = args.pass_depth / PACK_RUN;
    const uint32_t matrix = number / (lines * runs), within = number % (lines * runs);
    const uint32_t batch = (uint32_t)args.size.batch;

    if (args.from.col_stride == 1)
        return {within / runs, within % runs * PACK_RUN, matrix % batch, matrix / batch};
    return {within / 2 % lines, (within / 2 / lines * 2 + within % 2) * PACK_RUN, matrix % batch,
            matrix / batch};
}

// How many of the run's elements lie before the end of k.
KERNEL_INLINE int elements_of_run(const pack_args &args, place run)
{
    const int left = (int)args.size.col - (int)run.col;

    return left < PACK_RUN ? left : PACK_RUN;
}

#ifdef KERNEL_DOUBLE

struct alignas(16) Doubles {
    double first, second;
};

KERNEL_INLINE void pack_run(const pack_args &args, place from, place to)
{
    const int count = elements_of_run(args, to);
    double values[PACK_RUN];

    if (args.from.type != GEMMD_C32 && args.from.type != GEMMD_C64) {
        FOR_EACH_INDEX(i, PACK_RUN)
            values[i] = i < count ? input_get(&args.from, &args.conversion,
                                              {from.row, from.col + i, from.batch, from.outer})
                                  : 0;
        *(Doubles *)((double *)args.to.address + tensor_index(&args.to, to)) = {values[0],
                                                                                values[1]};
        return;
    }

    double *line =
        (double *)args.to.address +
        tensor_index(&args.to, {to.row << args.doubles_lines, 2 * to.col, to.batch, to.outer});
    FOR_EACH_INDEX(i, PACK_RUN) {
        const complex_number z =
            i < count ? complex_get(&args.from, {from.row, from.col + i, from.batch, from.outer},
                                    args.conjugates)
                      : complex_number{0, 0};

        ((Doubles *)line)[i] = {z.re, args.doubles_lines ? -z.im : z.im};
        if (args.doubles_lines)
            ((Doubles *)(line + args.to.row_stride))[i] = {z.im, z.re};
    }
}

#else

using Codes = uint32_t[PACK_RUN];

// Past the count they repeat the last. A run is evenly spaced in a swizzled operand too.
KERNEL_INLINE void load_codes(const tensor &from, place at, int count, Codes &codes)
{
    const uint64_t first = swizzled_index(&from, at);
    const uint64_t stride = swizzled_index(&from, {0, 1, 0, 0});
    const uint32_t bits = type_bits(from.type);

#define LOAD_AS(width)          \
    FOR_EACH_INDEX(i, PACK_RUN) \
    codes[i] =                  \
        load_code(from.address, width, first + (uint32_t)(i < count ? i : count - 1) * stride)
    if (bits == 32) {
        LOAD_AS(32);
    } else if (bits == 16) {
        LOAD_AS(16);
    } else if (bits == 8) {
        FOR_EACH_INDEX(i, PACK_RUN)
            codes[i] = ((const uint8_t *)
                            from.address)[first + (uint32_t)(i < count ? i : count - 1) * stride];
    } else {
        LOAD_AS(bits);
    }
#undef LOAD_AS
}

// These two decide on the type once for the whole run.
KERNEL_INLINE void decode_run(gemmd_type type, const Codes &codes, float (&values)[PACK_RUN])
{
    const minifloat format = minifloat_of(type);

    if (format.bits) {
        FOR_EACH_INDEX(i, PACK_RUN)
            values[i] = decode_minifloat(format, codes[i]);
    } else if (type == GEMMD_F16) {
        FOR_EACH_INDEX(i, PACK_RUN)
            values[i] = decode_f16(codes[i]);
    } else if (is_narrow_integer(type)) {
        FOR_EACH_INDEX(i, PACK_RUN)
            values[i] = decode_narrow_integer(type, codes[i]);
    } else {
        FOR_EACH_INDEX(i, PACK_RUN)
            values[i] = type == GEMMD_BF16 ? decode_bf16(codes[i]) : decode_f32(codes[i]);
    }
}

KERNEL_INLINE void encode_run(gemmd_type type, const float (&values)[PACK_RUN], Codes &codes)
{
    const minifloat format = minifloat_of(type);

    if (format.bits) {
        FOR_EACH_INDEX(i, PACK_RUN)
            codes[i] = encode_minifloat(format, values[i]);
    } else if (type == GEMMD_F16) {
        FOR_EACH_INDEX(i, PACK_RUN)
            codes[i] = encode_f16(values[i]);
    } else if (type == GEMMD_BF16) {
        FOR_EACH_INDEX(i, PACK_RUN)
            codes[i] = encode_bf16(values[i]);
    } else {
        FOR_EACH_INDEX(i, PACK_RUN)
            codes[i] =
                type == GEMMD_TF32 ? encode_float(GEMMD_TF32, values[i]) : encode_f32(values[i]);
    }
}

// As input_get() does for one element. No run crosses a block of scales, and an input with zero
// points is always rounded.
KERNEL_INLINE void convert_run(const conversion &how, place at, float (&values)[PACK_RUN])
{
    const place block = {at.row >> how.row_shift, at.col >> how.col_shift, at.batch, at.outer};
    const float scale = how.scales.address ? tensor_get(&how.scales, block) : 1;
    const bool scales_first = how.round_to && how.scales_before_rounding;
    Codes rounded;

    if (how.round_to) {
        const float zero = how.zeros.address ? tensor_get(&how.zeros, block) : 0;

        for (float &value : values)
            value = (value - zero) * (scales_first ? scale : 1);
        encode_run(how.round_to, values, rounded);
        decode_run(how.round_to, rounded, values);
    }
    for (float &value : values)
        value *= scales_first ? 1 : scale;
}

// An infinity or a NaN is only in the last pass, where it meets the other operand's first term. In
// another it might meet a term that is 0, and make a NaN where the product has none.
KERNEL_INLINE uint32_t term_of(float value, uint32_t term, bool is_last_pass)
{
    if ((bits_of_f32(value) & F32_INFINITY) == F32_INFINITY)
        return is_last_pass ? encode_bf16(value) : 0;
    FOR_EACH_INDEX(taken, MAX_TERMS - 1)
        value -= (uint32_t)taken < term ? decode_bf16(bits_of_f32(value) >> 16) : 0;
    return bits_of_f32(value) >> 16;
}

// With zeros past the count.
template <int BYTES>
KERNEL_INLINE void store_run_as(uint64_t address, const Codes &codes, int count)
{
    struct alignas(BYTES == 1 ? 8 : 16) Words {
        uint32_t at[PACK_RUN * BYTES / 4];
    } words = {};

    FOR_EACH_INDEX(i, PACK_RUN)
        words.at[i * BYTES / 4] |= (i < count ? codes[i] : 0) << i * BYTES % 4 * 8;
    *(Words *)address = words;
}

KERNEL_INLINE void pack_run(const pack_args &args, place from, place to)
{
    const conversion &how = args.conversion;
    const bool is_copy =
        args.from.type == args.to.type && !how.round_to && !how.scales.address && args.passes == 1;
    const uint32_t bytes = type_bits(args.to.type) / 8;
    const int count = elements_of_run(args, to);
    uint64_t address = args.to.address + tensor_index(&args.to, to) * bytes;
    float values[PACK_RUN] = {};
    Codes codes = {};

    if (count > 0)
        load_codes(args.from, from, count, codes);
    if (count > 0 && !is_copy) {
        decode_run(args.from.type, codes, values);
        convert_run(how, from, values);
        if (args.passes == 1)
            encode_run(args.to.type, values, codes);
    }
    NO_UNROLL
    for (uint32_t pass = 0; pass < args.passes; pass++, address += args.pass_depth * bytes) {
        if (args.passes > 1)
            FOR_EACH_INDEX(i, PACK_RUN)
                codes[i] = term_of(values[i], args.terms >> 2 * pass & 3, pass == args.passes - 1);
        if (bytes == 1)
            store_run_as<1>(address, codes, count);
        else if (bytes == 2)
            store_run_as<2>(address, codes, count);
        else
            store_run_as<4>(address, codes, count);
    }
}

#endif

} // namespace

KERNEL(FOR_REAL(portable_matrix_pack), PACK_THREADS, pack_args)
{
    const place &size = args.size, &origin = args.origin;
    const uint32_t runs =
        (uint32_t)(size.row * size.batch * size.outer) * (args.pass_depth / PACK_RUN);

    for (uint32_t i = block_id() * PACK_THREADS + thread_id(); i < runs;
         i += block_count() * PACK_THREADS) {
        const place to = place_of_run(args, i);

        pack_run(args,
                 {origin.row + to.row, origin.col + to.col, origin.batch + to.batch,
                  origin.outer + to.outer},
                 to);
    }
}

#endif
