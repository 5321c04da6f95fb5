// Packing: copies operands that wgmma or TMA cannot take into the workspace, in a form that they
// can. A block takes one square patch through the steps of pack_elements(). These kernels read
// whole aligned words, of which a few bytes may lie just outside the operand, but never outside its
// buffer; no such byte reaches an accumulator.
#include "kernels/hopper/matmul/dequantising.h"
#include "kernels/hopper/matmul/pack.cuh"

constexpr int RUN = 8;
constexpr int RUNS_PER_LINE = PACK_TILE_EDGE / RUN;
constexpr int RUNS_PER_THREAD = PACK_TILE_EDGE * RUNS_PER_LINE / PACK_THREADS;

constexpr int LINES_AT_ONCE = PACK_THREADS / RUNS_PER_LINE;
constexpr int TABLE_CODES = 256;

static_assert(LINES_AT_ONCE % SWIZZLE_LINES == 0, "a thread's runs lie evenly in any order");

using Codes = uint32_t[RUN];

// Reads only the words that hold the first `count` codes.
template <int BITS>
KERNEL_INLINE void load_codes_of(uint64_t address, uint64_t index, uint32_t count, Codes &codes)
{
    constexpr int WORDS = (RUN * BITS + 31) / 32;
    const uint64_t bit = address % 4 * 8 + index * BITS;
    const uint32_t *first = (const uint32_t *)(address & ~uint64_t{3}) + bit / 32;
    const uint32_t shift = BITS == 32 ? 0 : bit % 32;
    uint32_t words[WORDS + 2] = {};

    FOR_EACH_INDEX(i, WORDS + 1)
        if (count && 32 * i < shift + count * BITS)
            words[i] = __ldca(first + i);
    FOR_EACH_INDEX(i, WORDS)
        words[i] = __funnelshift_r(words[i], words[i + 1], shift);
    FOR_EACH_INDEX(i, RUN)
        codes[i] = __funnelshift_r(words[i * BITS / 32], words[i * BITS / 32 + 1], i * BITS % 32) &
                   (~0u >> (32 - BITS));
}

template <int BITS>
KERNEL_INLINE void load_runs_of(const Patch &patch, uint32_t inner, uint32_t outer,
                                Codes (&codes)[RUNS_PER_THREAD])
{
    const tensor &from = patch.task.from;
    const uint64_t first = swizzled_index(&from, patch.in_source(inner, outer));
    const uint64_t apart = LINES_AT_ONCE * (patch.is_mn_major ? from.col_stride : from.row_stride);
    const uint32_t count = min(max(int(patch.inner_count() - inner), 0), RUN);

    FOR_EACH_INDEX(r, RUNS_PER_THREAD)
        load_codes_of<BITS>(from.address, first + r * apart,
                            outer + r * LINES_AT_ONCE < patch.outer_count() ? count : 0, codes[r]);
}

KERNEL_INLINE void load_runs(const Patch &patch, uint32_t inner, uint32_t outer,
                             Codes (&codes)[RUNS_PER_THREAD])
{
    const uint32_t bits = patch.task.from_bits;

    if (bits == 8)
        load_runs_of<8>(patch, inner, outer, codes);
    else if (bits == 16)
        load_runs_of<16>(patch, inner, outer, codes);
    else if (bits == 32)
        load_runs_of<32>(patch, inner, outer, codes);
    else if (bits == 6)
        load_runs_of<6>(patch, inner, outer, codes);
    else
        load_runs_of<4>(patch, inner, outer, codes);
}

// The scales of a patch's matrix, or its zero points. Lines count from the copy's first.
struct Scales {
    uint64_t address, row_bytes, col_bytes;
    uint32_t first_line, last_line, last_k, row_shift, col_shift;
    gemmd_type type;

    __device__ Scales(const Patch &patch, const tensor &from, uint32_t depth)
    {
        const conversion &how = patch.task.conversion;
        const place origin = patch.in_source(0, 0);
        const uint32_t bytes = from.type == GEMMD_UE8M0 ? 1 : from.type == GEMMD_F32 ? 4 : 2;

        type = from.type;
        address = from.address + tensor_index(&from, {0, 0, origin.batch, origin.outer}) * bytes;
        row_bytes = from.row_stride * bytes;
        col_bytes = from.col_stride * bytes;
        first_line = uint32_t(origin.row);
        last_line = patch.task.lines - 1;
        last_k = depth - 1;
        row_shift = how.row_shift;
        col_shift = how.col_shift;
    }

    // Past an edge it gives the edge's, so that loads need no branch.
    __device__ uint32_t code(uint32_t line, uint32_t k) const
    {
        const uint64_t at = address +
                            ((first_line + min(line, last_line)) >> row_shift) * row_bytes +
                            (min(k, last_k) >> col_shift) * col_bytes;

        if (type == GEMMD_UE8M0)
            return __ldca((const uint8_t *)at);
        return type == GEMMD_F32 ? __ldca((const uint32_t *)at) : __ldca((const uint16_t *)at);
    }

    __device__ float value(uint32_t code) const
    {
        if (type == GEMMD_UE8M0)
            return decode_ue8m0(code);
        return type == GEMMD_F32 ? f32_of_bits(code) : decode_pair(type, code).x;
    }
};

using Floats = float[RUNS_PER_THREAD][RUN];

#define FOR_EACH_CODE(r, i)            \
    FOR_EACH_INDEX(r, RUNS_PER_THREAD) \
        FOR_EACH_INDEX(i, RUN)

// The codes of each run's scale and zero point.
struct RunScales {
    uint32_t scales[RUNS_PER_THREAD], zeros[RUNS_PER_THREAD];
};

// A run along k lies within one block of scales, whose load can go with the run's own.
KERNEL_INLINE void load_run_scales(const Patch &patch, const tensor &from, uint32_t inner,
                                   uint32_t outer, uint32_t (&codes)[RUNS_PER_THREAD])
{
    if (!from.address || patch.is_mn_major)
        return;

    const Scales scales(patch, from, patch.task.depth);
    FOR_EACH_INDEX(r, RUNS_PER_THREAD)
        codes[r] = scales.code(outer + r * LINES_AT_ONCE, inner);
}

// Multiplies by scales, or subtracts zero points.
template <bool ARE_ZEROS>
KERNEL_INLINE void apply(const Patch &patch, const tensor &from, uint32_t inner, uint32_t outer,
                         const uint32_t (&run_codes)[RUNS_PER_THREAD], Floats &values)
{
    const Scales scales(patch, from, patch.task.depth);
    const auto apply_to = [&](float &value, uint32_t code) {
        value = ARE_ZEROS ? value - scales.value(code) : value * scales.value(code);
    };

    if (patch.is_mn_major) {
        FOR_EACH_CODE(r, i)
        apply_to(values[r][i], scales.code(inner + i, outer + r * LINES_AT_ONCE));
    } else {
        FOR_EACH_CODE(r, i)
        apply_to(values[r][i], run_codes[r]);
    }
}

KERNEL_INLINE void decode(const packing &task, const Codes (&codes)[RUNS_PER_THREAD],
                          Floats &values)
{
    BLOCK_SHARED float table[TABLE_CODES];

    if (task.from_bits <= 8) {
        NO_UNROLL
        for (uint32_t code = thread_id(); code < 1u << task.from_bits; code += PACK_THREADS)
            table[code] = task.from_format.bits ? decode_minifloat(task.from_format, code)
                                                : decode_narrow_integer(task.from.type, code);
        block_barrier();
        FOR_EACH_CODE(r, i)
        values[r][i] = table[codes[r][i]];
    } else if (task.from.type == GEMMD_F16) {
        FOR_EACH_CODE(r, i)
        values[r][i] = decode_pair(GEMMD_F16, codes[r][i]).x;
    } else {
        FOR_EACH_CODE(r, i)
        values[r][i] = f32_of_bits(codes[r][i] << (32 - task.from_bits));
    }
}

// Out of line, since each is long and rarely needed.
__device__ __noinline__ uint32_t encode_slowly(gemmd_type type, float value)
{
    return encode_float(type, value);
}

__device__ __noinline__ float round_slowly(gemmd_type type, float value)
{
    return decode_float(type, encode_float(type, value));
}

KERNEL_INLINE void encode(gemmd_type type, const Floats &values, Codes (&codes)[RUNS_PER_THREAD])
{
    if (type == GEMMD_BF16) {
        FOR_EACH_CODE(r, i)
        codes[r][i] = pack_pair(true, values[r][i], 0);
    } else if (type == GEMMD_F16) {
        FOR_EACH_CODE(r, i)
        codes[r][i] = pack_pair(false, values[r][i], 0);
    } else if (type == GEMMD_TF32) {
        FOR_EACH_CODE(r, i)
        codes[r][i] = encode_float(GEMMD_TF32, values[r][i]);
    } else {
        FOR_EACH_CODE(r, i)
        codes[r][i] = encode_slowly(type, values[r][i]);
    }
}

KERNEL_INLINE void round_all(gemmd_type type, Floats &values)
{
    FOR_EACH_CODE(r, i)
    values[r][i] = round_slowly(type, values[r][i]);
}

KERNEL_INLINE void convert(const Patch &patch, uint32_t inner, uint32_t outer, const RunScales &run,
                           Codes (&codes)[RUNS_PER_THREAD])
{
    const conversion &how = patch.task.conversion;
    Floats values;

    decode(patch.task, codes, values);
    if (how.round_to && !how.scales_before_rounding)
        round_all(how.round_to, values);
    if (how.zeros.address)
        apply<true>(patch, how.zeros, inner, outer, run.zeros, values);
    if (how.scales.address)
        apply<false>(patch, how.scales, inner, outer, run.scales, values);
    if (how.round_to && how.scales_before_rounding)
        round_all(how.round_to, values);
    encode(patch.task.to.type, values, codes);
}

KERNEL_INLINE void store_run(const packing &task, uint64_t address, const Codes &c)
{
    if (task.to_bits == 8) {
        __stcg((uint2 *)address, {c[0] | c[1] << 8 | c[2] << 16 | c[3] << 24,
                                  c[4] | c[5] << 8 | c[6] << 16 | c[7] << 24});
    } else if (task.to_bits == 16) {
        __stcg((uint4 *)address,
               {c[0] | c[1] << 16, c[2] | c[3] << 16, c[4] | c[5] << 16, c[6] | c[7] << 16});
    } else {
        __stcg((uint4 *)address, {c[0], c[1], c[2], c[3]});
        __stcg((uint4 *)address + 1, {c[4], c[5], c[6], c[7]});
    }
}

// The copy's lines have room for whole runs. `at` is the first run's place.
KERNEL_INLINE void store_runs(const packing &task, place at, const Codes (&codes)[RUNS_PER_THREAD])
{
    const bool is_mn_major = lies_by_columns(&task.to);
    const uint64_t first = task.to.address + tensor_index(&task.to, at) * (task.to_bits / 8);
    const uint64_t apart = uint64_t{LINES_AT_ONCE / 8} * task.to_bits *
                           (is_mn_major ? task.to.col_stride : task.to.row_stride);
    const int rows_left = task.lines - at.row, cols_left = task.depth - at.col;
    const int lines_left = min(rows_left, cols_left) <= 0 ? 0 : is_mn_major ? cols_left : rows_left;

    FOR_EACH_INDEX(r, RUNS_PER_THREAD)
        if (r * LINES_AT_ONCE < lines_left)
            store_run(task, first + r * apart, codes[r]);
}

KERNEL_INLINE void transpose(Codes (&codes)[RUNS_PER_THREAD])
{
    BLOCK_SHARED uint32_t square[PACK_TILE_EDGE][PACK_TILE_EDGE + 1];
    const uint32_t first = thread_id() % RUNS_PER_LINE * RUN, line = thread_id() / RUNS_PER_LINE;

    FOR_EACH_INDEX(r, RUNS_PER_THREAD)
        FOR_EACH_INDEX(i, RUN)
            square[line + r * LINES_AT_ONCE][first + i] = codes[r][i];
    block_barrier();
    FOR_EACH_INDEX(r, RUNS_PER_THREAD)
        FOR_EACH_INDEX(i, RUN)
            codes[r][i] = square[first + i][line + r * LINES_AT_ONCE];
}

KERNEL_INLINE void pack_elements(const Patch &patch)
{
    const packing &task = patch.task;
    const bool transposes = patch.is_mn_major != lies_by_columns(&task.to);
    const uint32_t first = thread_id() % RUNS_PER_LINE * RUN, line = thread_id() / RUNS_PER_LINE;
    const uint32_t inner = patch.inner_tile * PACK_TILE_EDGE,
                   outer = patch.outer_tile * PACK_TILE_EDGE;
    Codes codes[RUNS_PER_THREAD];
    RunScales run = {};

    // 1. Load the codes and their block scales and zero points.
    load_run_scales(patch, task.conversion.scales, inner + first, outer + line, run.scales);
    load_run_scales(patch, task.conversion.zeros, inner + first, outer + line, run.zeros);
    load_runs(patch, inner + first, outer + line, codes);
    // 2. Decode, round, scale, and encode in the type that wgmma takes.
    if (task.converts)
        convert(patch, inner + first, outer + line, run, codes);
    // 3. Transpose through shared memory if the copy lies the other way, and store.
    if (transposes)
        transpose(codes);
    store_runs(
        task,
        patch.in_copy(inner + (transposes ? line : first), outer + (transposes ? first : line)),
        codes);
}

// A code that is flipped and put below the bits of 2^23 is that much more than its value, and half
// of the type's range more. So a subtraction takes the place of a slow conversion.
template <int BITS>
KERNEL_INLINE uint4 dequantise_run(const packing &task, const uint32_t (&words)[BITS / 4],
                                   float scale, float zero)
{
    constexpr uint32_t MASK = (1u << BITS) - 1;
    const uint32_t flips = bits_of_f32(0x1p23f) | flipped_bits_of(task.from.type);
    float values[RUN];

    FOR_EACH_INDEX(i, RUN) {
        const float raised = f32_of_bits((words[i * BITS / 32] >> i * BITS % 32 & MASK) ^ flips);

        values[i] = (raised - (0x1p23f + (1 << BITS) / 2) - zero) * scale;
    }

    const auto as_pairs = [&](bool is_bf16) {
        return uint4{
            pack_pair(is_bf16, values[0], values[1]), pack_pair(is_bf16, values[2], values[3]),
            pack_pair(is_bf16, values[4], values[5]), pack_pair(is_bf16, values[6], values[7])};
    };
    return task.to.type == GEMMD_BF16 ? as_pairs(true) : as_pairs(false);
}

// A lane has every 32nd run of its warp's part of a line, and loads them all before it stores any.
template <int BITS> KERNEL_INLINE void dequantise_lines(const Patch &patch)
{
    constexpr int RUNS = DEQUANTISED_DEPTH / RUN / 32, WORDS = BITS / 4, APART = 32 * RUN;
    const packing &task = patch.task;
    const conversion &how = task.conversion;
    const uint32_t line = patch.outer_tile * DEQUANTISED_LINES + thread_id() / 32;
    const uint32_t first = patch.inner_tile * DEQUANTISED_DEPTH + lane_id() * RUN;
    const int left = line < task.lines ? int(task.depth - first) : 0;
    const uint32_t *from = (const uint32_t *)task.from.address +
                           tensor_index(&task.from, patch.in_source(first, line)) * BITS / 32;
    uint4 *to = (uint4 *)task.to.address + tensor_index(&task.to, patch.in_copy(first, line)) / RUN;
    const Scales scales(patch, how.scales, task.depth), zeros(patch, how.zeros, task.depth);
    uint32_t words[RUNS][WORDS] = {}, scale_codes[RUNS] = {}, zero_codes[RUNS] = {};

    FOR_EACH_INDEX(r, RUNS)
        FOR_EACH_INDEX(i, WORDS)
            if (r * APART + i * 32 / BITS < left)
                words[r][i] = __ldcs(from + r * 32 * WORDS + i);
    if (how.scales.address)
        FOR_EACH_INDEX(r, RUNS)
            scale_codes[r] = scales.code(line, first + r * APART);
    if (how.zeros.address)
        FOR_EACH_INDEX(r, RUNS)
            zero_codes[r] = zeros.code(line, first + r * APART);
    FOR_EACH_INDEX(r, RUNS)
        if (r * APART < left)
            __stcg(to + r * 32,
                   dequantise_run<BITS>(task, words[r],
                                        how.scales.address ? scales.value(scale_codes[r]) : 1,
                                        zeros.value(zero_codes[r])));
}

// The copy's rows are lines, and its columns k-tiles. An operand without scales gets ones.
KERNEL_INLINE void pack_scales(const Patch &patch)
{
    const packing &task = patch.task;
    const uint32_t line = patch.inner_tile * PACK_TILE_EDGE + thread_id() % PACK_TILE_EDGE;
    const Scales scales(patch, task.conversion.scales, task.depth * task.tile_k);

    _Pragma("unroll 4") for (uint32_t i = thread_id() / PACK_TILE_EDGE; i < PACK_TILE_EDGE;
                             i += PACK_THREADS / PACK_TILE_EDGE)
    {
        const uint32_t step = patch.outer_tile * PACK_TILE_EDGE + i;

        if (line < task.lines && step < task.depth)
            __stcg((float *)task.to.address + tensor_index(&task.to, patch.in_copy(line, step)),
                   task.conversion.scales.address
                       ? scales.value(scales.code(line, step * task.tile_k))
                       : 1);
    }
}

extern "C" __global__ void __launch_bounds__(PACK_THREADS, 5)
    hopper_pack(const __grid_constant__ pack_args args)
{
    if (args.count == 0)
        return pdl_wait_and_launch_dependents();

    const Patch patch = patch_of(args);
    pdl_wait_and_signal(args.signal);
    if (patch.task.tile_k)
        pack_scales(patch);
    else if (!is_dequantised_by_lines(&patch.task))
        pack_elements(patch);
    else if (patch.task.from_bits == 4)
        dequantise_lines<4>(patch);
    else
        dequantise_lines<8>(patch);
}

// For lines that only need to move to aligned addresses. A warp has one, and a lane every 32nd
// word.
KERNEL(hopper_realign, PACK_THREADS, pack_args)
{
    constexpr int WORDS = REALIGN_BYTES / 4 / 32;

    if (args.count == 0)
        return pdl_wait_and_launch_dependents();

    const Patch patch = patch_of(args);
    const packing &task = patch.task;
    const uint32_t size = task.from_bits / 8,
                   line = patch.outer_tile * REALIGN_LINES + thread_id() / 32;
    const uint64_t skipped = uint64_t{patch.inner_tile} * REALIGN_BYTES + lane_id() * 4;
    const uint64_t from =
        task.from.address + skipped + tensor_index(&task.from, patch.in_source(0, line)) * size;
    const uint64_t to =
        task.to.address + skipped + tensor_index(&task.to, patch.in_copy(0, line)) * size;
    const int left =
        line < patch.outer_count() ? int(uint64_t{patch.inner_count()} * size - skipped) : 0;
    const uint32_t *first = (const uint32_t *)(from & ~uint64_t{3});
    const int shift = from % 4;
    uint32_t low[WORDS] = {}, high[WORDS] = {};

    pdl_wait_and_signal(args.signal);
    FOR_EACH_INDEX(i, WORDS) {
        if (i * 128 < left)
            low[i] = __ldca(first + i * 32);
        if (shift && i * 128 + 4 - shift < left)
            high[i] = __ldca(first + i * 32 + 1);
    }
    FOR_EACH_INDEX(i, WORDS)
        if (i * 128 < left)
            __stcg((uint32_t *)to + i * 32, __funnelshift_r(low[i], high[i], shift * 8));
}
