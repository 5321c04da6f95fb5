// Neighbouring elements that one instruction loads or stores, and their conversion by the hardware.
#ifndef KERNELS_HOPPER_ROWS_RUNS_CUH
#define KERNELS_HOPPER_ROWS_RUNS_CUH

#include <type_traits>

#include "kernels/hopper/ptx.cuh"
#include "kernels/hopper/rows/catalogue.h"

// A kernel with few enough registers that `blocks` of its blocks fit on an SM.
#define BOUNDED_KERNEL(name, threads, blocks, args_type)          \
    extern "C" __global__ void __launch_bounds__(threads, blocks) \
        name(const __grid_constant__ args_type args)

namespace streaming
{

template <gemmd_type TYPE>
constexpr int BYTES_OF = TYPE == GEMMD_F32 ? 4 : (TYPE == GEMMD_F16 || TYPE == GEMMD_BF16 ? 2 : 1);

// Of a common float.
template <gemmd_type TYPE> using Code = std::conditional_t<TYPE == GEMMD_F32, uint32_t, uint16_t>;

template <gemmd_type TYPE> struct Format {
    static constexpr gemmd_type type = TYPE;
};

// Calls `act` with the Format of a common float, so that the loops inside it know their type.
template <typename Act> KERNEL_INLINE void with_common_format(gemmd_type type, Act act)
{
    if (type == GEMMD_BF16)
        act(Format<GEMMD_BF16>{});
    else if (type == GEMMD_F32)
        act(Format<GEMMD_F32>{});
    else
        act(Format<GEMMD_F16>{});
}

// Likewise, or of E4M3 or E5M2.
template <typename Act> KERNEL_INLINE void with_format(gemmd_type type, Act act)
{
    if (type == GEMMD_E4M3)
        act(Format<GEMMD_E4M3>{});
    else if (type == GEMMD_E5M2)
        act(Format<GEMMD_E5M2>{});
    else
        with_common_format(type, act);
}

template <typename Unit> KERNEL_INLINE Unit &global_at(uint64_t address)
{
    return *(Unit *)__cvta_global_to_generic(address);
}

// The compiler splits a plain store of a vector, to share code with the stores of its elements.
KERNEL_INLINE void store_words(uint64_t address, uint32_t a, uint32_t b)
{
    asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(address), "r"(a), "r"(b) : "memory");
}

KERNEL_INLINE void store_words(uint64_t address, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(a), "r"(b), "r"(c),
                 "r"(d)
                 : "memory");
}

KERNEL_INLINE float widen_f16(uint32_t code)
{
    float value;

    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((uint16_t)code));
    return value;
}

KERNEL_INLINE float widen_e4m3(uint32_t code)
{
    uint32_t halves;

    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"((uint16_t)code));
    return widen_f16(halves);
}

template <gemmd_type TYPE> KERNEL_INLINE float widen(uint32_t code)
{
    if (TYPE == GEMMD_F32 || TYPE == GEMMD_BF16)
        return decode_float(TYPE, code);
    return TYPE == GEMMD_E4M3 ? widen_e4m3(code) : widen_f16(TYPE == GEMMD_E5M2 ? code << 8 : code);
}

// The hardware saturates infinities to FP8 too. The code after the largest is what they should be.
template <gemmd_type TYPE> KERNEL_INLINE uint32_t narrow_pair(float low, float high)
{
    if constexpr (BYTES_OF<TYPE> == 2) {
        uint32_t pair;

        if constexpr (TYPE == GEMMD_BF16)
            asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
        else
            asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
        return pair;
    } else {
        uint16_t pair;

        if constexpr (TYPE == GEMMD_E4M3)
            asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
        else
            asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
        return pair + (isinf(low) ? 1u : 0u) + (isinf(high) ? 0x100u : 0u);
    }
}

template <gemmd_type TYPE, int COUNT> struct Run {
    static constexpr int BYTES = COUNT * BYTES_OF<TYPE>;
    static constexpr int ALIGNMENT = BYTES < VECTOR_BYTES ? BYTES : VECTOR_BYTES;
    static constexpr int BITS = 8 * BYTES_OF<TYPE>, PER_WORD = 32 / BITS;

    uint32_t words[(BYTES + 3) / 4];

    __device__ uint32_t code(int i) const
    {
        return words[i / PER_WORD] >> (i % PER_WORD * BITS) & (~0u >> (32 - BITS));
    }

    __device__ void set_vector(int first_word, uint4 vector)
    {
        words[first_word] = vector.x;
        words[first_word + 1] = vector.y;
        words[first_word + 2] = vector.z;
        words[first_word + 3] = vector.w;
    }

    __device__ void load(uint64_t address)
    {
        if constexpr (BYTES >= VECTOR_BYTES) {
            FOR_EACH_INDEX(i, BYTES / VECTOR_BYTES)
                set_vector(4 * i, global_at<uint4>(address + i * VECTOR_BYTES));
        } else if constexpr (BYTES == 8) {
            const uint2 pair = global_at<uint2>(address);

            words[0] = pair.x;
            words[1] = pair.y;
        } else if constexpr (BYTES == 4) {
            words[0] = global_at<uint32_t>(address);
        } else {
            words[0] = BYTES == 2 ? global_at<uint16_t>(address) : global_at<uint8_t>(address);
        }
    }

    // The aligned vectors that an unaligned run lies across.
    using Around = Run<TYPE, COUNT + VECTOR_BYTES / BYTES_OF<TYPE>>;

    template <typename Longer> static __device__ Run cut_from(Longer around, uint32_t skipped_bytes)
    {
        uint32_t *words = around.words;
        Run run;

        FOR_EACH_INDEX(i, BYTES / 4 + 2)
            words[i] = skipped_bytes & 8 ? words[i + 2] : words[i];
        FOR_EACH_INDEX(i, BYTES / 4 + 1)
            words[i] = skipped_bytes & 4 ? words[i + 1] : words[i];
        FOR_EACH_INDEX(i, BYTES / 4)
            run.words[i] = __funnelshift_r(words[i], words[i + 1], skipped_bytes * 8);
        return run;
    }

    __device__ void store(uint64_t address) const
    {
        if constexpr (BYTES >= VECTOR_BYTES) {
            FOR_EACH_INDEX(i, BYTES / VECTOR_BYTES)
                store_words(address + i * VECTOR_BYTES, words[4 * i], words[4 * i + 1],
                            words[4 * i + 2], words[4 * i + 3]);
        } else if constexpr (BYTES == 8) {
            store_words(address, words[0], words[1]);
        } else if constexpr (BYTES == 4) {
            global_at<uint32_t>(address) = words[0];
        } else if constexpr (BYTES == 2) {
            global_at<uint16_t>(address) = (uint16_t)words[0];
        } else {
            global_at<uint8_t>(address) = (uint8_t)words[0];
        }
    }

    // For a run that starts at column `col`, these two touch only the columns from 0 up to `end`.
    // The others read as zeros.
    __device__ void load_part(uint64_t address, int col, int end)
    {
        *this = {};
        FOR_EACH_INDEX(i, COUNT) {
            Run<TYPE, 1> one = {};

            if ((uint32_t)(col + i) < (uint32_t)end)
                one.load(address + i * BYTES_OF<TYPE>);
            words[i / PER_WORD] |= one.words[0] << (i % PER_WORD * BITS);
        }
    }

    __device__ void store_part(uint64_t address, int col, int end) const
    {
        FOR_EACH_INDEX(i, COUNT)
            if ((uint32_t)(col + i) < (uint32_t)end)
                Run<TYPE, 1>{code(i)}.store(address + i * BYTES_OF<TYPE>);
    }

    __device__ void decode(float *values) const
    {
        FOR_EACH_INDEX(i, COUNT)
            values[i] = widen<TYPE>(code(i));
    }

    static __device__ Run encode(const float *values)
    {
        Run run = {};

        FOR_EACH_INDEX(i, COUNT) {
            if constexpr (TYPE == GEMMD_F32)
                run.words[i] = encode_f32(values[i]);
            else if (i % 2 == 0)
                run.words[i / PER_WORD] |=
                    narrow_pair<TYPE>(values[i], COUNT > 1 ? values[i + 1] : 0)
                    << (i % PER_WORD * BITS);
        }
        return run;
    }
};

template <gemmd_type TYPE> using Vector = Run<TYPE, VECTOR_BYTES / BYTES_OF<TYPE>>;

KERNEL_INLINE uint64_t address_of(const tensor &operand, const place &at, int element_bytes)
{
    return operand.address + tensor_index(&operand, at) * element_bytes;
}

template <typename Unit> KERNEL_INLINE Unit &shared_at(uint32_t offset)
{
    extern __shared__ uint4 dynamic_shared[];

    return *(Unit *)((char *)dynamic_shared + offset);
}

KERNEL_INLINE uint32_t shared_address(const void *pointer)
{
    return (uint32_t)__cvta_generic_to_shared(pointer);
}

// Which piece of which row a thread works on, in amax and the straight transform.
KERNEL_INLINE uint32_t first_piece(const pieces &division)
{
    return block_id() * (PIECE_THREADS >> division.group_shift) +
           (thread_id() >> division.group_shift);
}

// Where this thread's first run lies. A piece has `runs` of them for each member of its row group.
KERNEL_INLINE place place_in_piece(const pieces &division, uint32_t piece, uint32_t m,
                                   uint32_t batch, int runs, int width)
{
    const uint32_t row = piece / division.per_row, matrix = row / m;
    const uint32_t member = thread_id() & ((1u << division.group_shift) - 1);
    const uint64_t run =
        ((uint64_t)(piece % division.per_row) * runs << division.group_shift) + member;

    return {row % m, run * width, matrix % batch, matrix / batch};
}

} // namespace streaming

#endif
