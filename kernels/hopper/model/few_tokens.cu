// RoPE and the RMS norm of a few tokens in f16 or bf16. Each lets the next kernel start at once, so
// that a product further on can load its weights meanwhile. opaque() keeps the compiler from
// putting the work on addresses off until after the wait.
#include "kernels/common/rope.h"
#include "kernels/hopper/model/halves.cuh"
#include "kernels/hopper/ptx.cuh"

namespace
{

// A pair of elements in row 0 of an operand, and the way to the other rows.
template <typename Element> struct Column {
    uint64_t first, row_bytes, second_distance;

    __device__ __forceinline__ Column(const tensor &operand, const place &at, uint64_t distance = 0)
    {
        const tensor own = tensor_of_sequence(&operand, at.outer);

        first =
            opaque(own.address + sizeof(Element) * tensor_index(&own, {0, at.col, at.batch, 0}));
        row_bytes = opaque(sizeof(Element) * own.row_stride);
        second_distance = opaque(sizeof(Element) * own.col_stride * distance);
    }

    __device__ __forceinline__ Element *at(uint64_t row, bool is_second = false) const
    {
        return (Element *)(first + row * row_bytes + (is_second ? second_distance : 0));
    }
};

// A thread has one pair. Past the rotated part of a head, and in the values, it only copies that.
template <bool IS_BF16> KERNEL_INLINE void rope(const rope_args &args)
{
    const uint64_t number = block_id() * FEW_TOKENS_THREADS + thread_id();

    if (number >= args.unit_count)
        return;

    const place unit = numbered_place(number, args.units);
    uint64_t head = unit.row, token = unit.batch, sequence = unit.outer;
    int part = ROPE_QUERIES;

    for (; part < ROPE_VALUES && head >= args.heads[part]; part++)
        head -= args.heads[part];

    const bool turns = part != ROPE_VALUES && 2 * unit.col < args.rotated;
    const bool are_neighbours = !turns || args.is_interleaved;
    const place first = {0, are_neighbours ? 2 * unit.col : unit.col, head, sequence};
    const uint64_t distance = are_neighbours ? 1 : args.rotated / 2;
    const Column<uint16_t> from(args.from[part], first, distance),
        to(args.to[part], first, distance);
    const Column<float> cosines(args.cosines, {0, unit.col, 0, sequence}),
        sines(args.sines, {0, unit.col, 0, sequence});
    tensor lengths = tensor_of_sequence(&args.lengths, sequence);

    lengths.address = opaque(args.lengths.address ? lengths.address : 0);
    pdl_wait_and_launch_dependents();

    const uint16_t codes[] = {__ldcg(from.at(token)), __ldcg(from.at(token, true))};
    const uint64_t position =
        bounded_length(&lengths, 0, args.n + args.all_rows, args.n) + token - args.all_rows;
    const bool has_place = position < args.n;
    uint32_t pair = has_place ? codes[0] | codes[1] << 16 : 0;

    if (has_place && turns) {
        float x = widen<IS_BF16>(codes[0]), y = widen<IS_BF16>(codes[1]);

        turn_pair(&x, &y, __ldcg(cosines.at(position)), __ldcg(sines.at(position)));
        pair = pack_pair(IS_BF16, x, y);
    }
    FOR_EACH_INDEX(i, 2)
        if (has_place || part == ROPE_QUERIES)
            __stwb(to.at(part == ROPE_QUERIES ? token : position, i), uint16_t(pair >> 16 * i));
}

using Vectors = uint4[MAX_NORM_VECTORS];

template <bool IS_BF16> KERNEL_INLINE float element_of(const uint4 &vector, int index)
{
    const uint32_t words[] = {vector.x, vector.y, vector.z, vector.w};

    return widen<IS_BF16>(words[index / 2] >> index % 2 * 16);
}

// Over the whole row, in a fixed order. `warp_sums` must not be in use.
template <bool IS_BF16>
KERNEL_INLINE float sum_of_squares(const Vectors &x, int count, float scale, float *warp_sums)
{
    float sum = 0;

    FOR_EACH_INDEX(v, MAX_NORM_VECTORS) {
        if (v >= count)
            break;
        FOR_EACH_INDEX(i, VECTOR_ELEMENTS) {
            const float value = element_of<IS_BF16>(x[v], i) * scale;

            sum += value * value;
        }
    }
    FOR_EACH_INDEX(i, 5)
        sum += __shfl_xor_sync(~0u, sum, 1 << i);
    if (thread_id() % 32 == 0)
        warp_sums[thread_id() / 32] = sum;
    __syncthreads();
    sum = 0;
    FOR_EACH_INDEX(warp, FEW_TOKENS_THREADS / 32)
        sum += warp_sums[warp];
    return sum;
}

// Each element is multiplied by `scale` and then by `inverse_root`. The first is 1 unless f32 would
// not hold the squares.
struct Factors {
    float scale, inverse_root;
};

template <bool IS_BF16>
KERNEL_INLINE Factors factors_of(const Vectors &x, int count, float per_element, double epsilon)
{
    __shared__ __align__(16) float warp_sums[2][FEW_TOKENS_THREADS / 32];
    const float mean =
        sum_of_squares<IS_BF16>(x, count, 1, warp_sums[0]) * per_element + float(epsilon);

    if (__builtin_expect(mean > 0x1p-80f && mean < 0x1p120f, true))
        return {1, rsqrtf(mean)};

    const float scale = mean > 1 ? 0x1p-80f : 0x1p80f;
    const float sum = sum_of_squares<IS_BF16>(x, count, scale, warp_sums[1]);
    return {scale, float(rsqrt(double(sum) * per_element + epsilon * scale * scale))};
}

KERNEL_INLINE uint4 *own_vectors(const tensor &operand, const place &row)
{
    return (uint4 *)opaque(operand.address + sizeof(uint16_t) * tensor_index(&operand, row) +
                           sizeof(uint4) * thread_id());
}

template <bool IS_BF16> KERNEL_INLINE void rmsnorm(const few_rmsnorm_args &all)
{
    const rows_args &args = all.rows;

    if (args.n == 0)
        return;

    const place row = row_origin(&args, block_id());
    const uint4 *from = own_vectors(args.x, row), *gamma = own_vectors(args.gamma, row);
    uint4 *to = own_vectors(args.y, row);
    const int count =
        opaque((uint32_t(args.n) / VECTOR_ELEMENTS + FEW_TOKENS_THREADS - 1 - thread_id()) /
               FEW_TOKENS_THREADS);
    const float per_element = __uint_as_float(opaque(__float_as_uint(1 / float(uint32_t(args.n)))));
    Vectors x, gammas;

    // The L2 cache is coherent, so this may come before the end of the kernel before.
    FOR_EACH_INDEX(v, MAX_NORM_VECTORS)
        if (v < count && args.gamma.address)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(gamma + v * FEW_TOKENS_THREADS));
    pdl_wait_and_signal(all.signal);
    FOR_EACH_INDEX(v, MAX_NORM_VECTORS) {
        if (v < count)
            x[v] = __ldcg(from + v * FEW_TOKENS_THREADS);
        if (v < count && args.gamma.address)
            gammas[v] = __ldcg(gamma + v * FEW_TOKENS_THREADS);
    }

    const Factors factors = factors_of<IS_BF16>(x, count, per_element, args.epsilon);
    FOR_EACH_INDEX(v, MAX_NORM_VECTORS) {
        float values[VECTOR_ELEMENTS];

        if (v >= count)
            break;
        FOR_EACH_INDEX(i, VECTOR_ELEMENTS)
            values[i] = element_of<IS_BF16>(x[v], i) * factors.scale * factors.inverse_root *
                        (args.gamma.address ? element_of<IS_BF16>(gammas[v], i) : 1);
        __stwb(to + v * FEW_TOKENS_THREADS, packed<IS_BF16>(values));
    }
}

} // namespace

#define DEFINE_KERNEL(name, args_type, type, is_bf16)                      \
    extern "C" __global__ void __launch_bounds__(FEW_TOKENS_THREADS, 4)    \
        hopper_few_##name##_##type(const __grid_constant__ args_type args) \
    {                                                                      \
        asm volatile("griddepcontrol.launch_dependents;");                 \
        name<is_bf16>(args);                                               \
    }
DEFINE_KERNEL(rope, rope_args, f16, false)
DEFINE_KERNEL(rope, rope_args, bf16, true)
DEFINE_KERNEL(rmsnorm, few_rmsnorm_args, f16, false)
DEFINE_KERNEL(rmsnorm, few_rmsnorm_args, bf16, true)
