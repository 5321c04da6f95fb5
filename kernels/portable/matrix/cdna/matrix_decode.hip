// The decode kernels: a few tokens against many lines of weights, where memory sets the pace.
//
// A block takes 16 lines of weights and up to 16 tokens. Its eight waves take the steps of k in
// turn, with no barrier between them, and each keeps the loads of its next steps in flight. A step
// of weights is loaded in whole lines of the cache, and passes through the wave's own part of LDS
// to the lanes that multiply it. At the end the waves' sums are added in a fixed order.
#include "kernels/common/product.h"
#include "kernels/portable/matrix/cdna/instructions.h"

namespace
{

using Sums = Vector<float, ACC_PER_LANE>;

// A wave's step of weights in LDS, which is swizzled as a panel is.
struct Staging {
    static constexpr uint32_t STEP_BYTES = DECODE_STEP_BYTES, ELEMENT_BYTES = 2,
                              BYTES = MATRIX_SIDE * STEP_BYTES;
    static constexpr uint32_t LINE_CHUNKS = STEP_BYTES / CHUNK_BYTES,
                              PASS_LINES = LANES / LINE_CHUNKS;
    static constexpr int THREAD_CHUNKS = MATRIX_SIDE / PASS_LINES;
};

// Narrow weights are widened through a table of what each byte holds in the tokens' type. Each
// entry is repeated, so that few lanes meet in a bank.
constexpr uint32_t TABLE_COPIES = 16, ENTRY_BYTES = TABLE_COPIES * sizeof(uint32_t);
constexpr uint32_t TABLE_BYTES = 256 * ENTRY_BYTES, STAGING_BYTES = WAVES * Staging::BYTES;

// A slice is what one multiply() takes. Of narrow weights that is 32 elements, which share a scale.
template <matrix_kind KIND_, int FORMATS_, int NARROW_BITS_ = 0, bool HAS_ZEROS_ = false>
struct Form {
    static constexpr bool HAS_ZEROS = HAS_ZEROS_;
    static constexpr matrix_kind KIND = KIND_;
    static constexpr int FORMATS = FORMATS_, NARROW_BITS = NARROW_BITS_;
    static constexpr int LANE_BYTES =
        NARROW_BITS ? NARROW_BITS : CHUNK_BYTES; // of weights in a slice
    static constexpr int SLICES = DECODE_STEP_BYTES / (4 * LANE_BYTES), SCALES = (SLICES + 3) / 4;

    // While a wave waits for one step, the block has the other steps' 16 KiB each in flight.
    static constexpr int STEPS_AHEAD = NARROW_BITS ? 3 : 4;
};

// A number for each block of weights: their scales, or their zero points.
struct BlockNumbers {
    Buffer buffer;
    uint32_t offset, stride;
};

// One tile's operands. An offset is this lane's in the first step, or OUTSIDE past the last line.
struct Operands {
    Buffer weights, tokens;
    BlockNumbers scales, zeros;
    uint32_t weight_offsets[Staging::THREAD_CHUNKS], token_offset;
    uint32_t weight_bytes, token_bytes; // of a line
    uint32_t depth_shift;
    uint32_t upper_bits, is_f16, is_power, without_scales; // for number_bits_of()
};

template <typename F> struct Step {
    Chunk weights[Staging::THREAD_CHUNKS], tokens[F::SLICES];
    uint32_t scales[F::SCALES], zeros[F::SCALES];
};

KERNEL_INLINE Buffer lines_at(const tensor &input, place origin)
{
    return buffer_at(input.address + tensor_index(&input, origin) * type_bits(input.type) / 8,
                     BUFFER_REACH);
}

KERNEL_INLINE uint32_t line_offset(const tensor &input, uint32_t line, uint32_t lines)
{
    return line < lines ? line * (uint32_t)(input.row_stride * type_bits(input.type) / 8) : OUTSIDE;
}

// A number of under four bytes is loaded with the aligned word around it.
KERNEL_INLINE BlockNumbers numbers_at(const tensor &given, uint32_t line_shift, place origin,
                                      uint32_t lines)
{
    const uint32_t bytes = uniform(type_bits(given.type) / 8), line = lane_id() % MATRIX_SIDE;
    const uint64_t start =
        given.address + tensor_index(&given, {0, 0, origin.batch, origin.outer}) * bytes;
    const uint32_t row = (uint32_t)((origin.row + line) >> line_shift);
    const uint32_t offset = (uint32_t)start % 4 + row * (uint32_t)given.row_stride * bytes;

    return {buffer_at(start - start % 4, given.address ? BUFFER_REACH : 0),
            line < lines ? offset : OUTSIDE, (uint32_t)given.col_stride * bytes};
}

KERNEL_INLINE void find_scales(const decode_args &args, place origin, uint32_t lines,
                               Operands &operands)
{
    const block_scales &scales = args.scales;
    const gemmd_type type = scales.tensor.address ? scales.tensor.type : 0;

    operands.scales = numbers_at(scales.tensor, scales.line_shift, origin, lines);
    operands.zeros = numbers_at(args.zeros, scales.line_shift, origin, lines);
    operands.depth_shift = scales.depth_shift;
    operands.upper_bits = type == GEMMD_F32 ? UINT32_MAX : type == GEMMD_BF16 ? 0xffff0000 : 0;
    operands.is_f16 = type == GEMMD_F16 ? UINT32_MAX : 0;
    operands.is_power = type == GEMMD_UE8M0 ? UINT32_MAX : 0;
    operands.without_scales = type ? 0 : bits_of_f32(1);
}

KERNEL_INLINE Operands operands_of(const decode_args &args, const matmul_args &matmul,
                                   const WorkTile &tile, place origin)
{
    const bool are_a = args.weights_are_a;
    const tensor &weights = are_a ? matmul.a : matmul.b, &tokens = are_a ? matmul.b : matmul.a;
    const place first_line = {are_a ? origin.row : origin.col, 0, origin.batch, origin.outer};
    const uint32_t lane = lane_id(), lines = are_a ? tile.rows : tile.cols;
    Operands operands;

    operands.weights = lines_at(weights, first_line);
    operands.tokens =
        lines_at(tokens, {are_a ? origin.col : origin.row, 0, origin.batch, origin.outer});
    FOR_EACH_INDEX(i, Staging::THREAD_CHUNKS)
        operands.weight_offsets[i] =
            line_offset(weights, lane / Staging::LINE_CHUNKS + i * Staging::PASS_LINES, lines);
    operands.token_offset = line_offset(tokens, lane % MATRIX_SIDE, are_a ? tile.cols : tile.rows);
    operands.weight_bytes = (uint32_t)(matmul.k * type_bits(weights.type) / 8);
    operands.token_bytes = (uint32_t)(matmul.k * type_bits(tokens.type) / 8);
    find_scales(args, first_line, lines, operands);
    return operands;
}

// Of the four lanes of a line, each has the numbers of one slice in four.
template <typename F>
KERNEL_INLINE uint32_t number_offset(const Operands &from, const BlockNumbers &numbers,
                                     uint32_t step, int number, uint32_t lane)
{
    const uint32_t slice = step * F::SLICES + 4 * number + lane / MATRIX_SIDE;
    const uint32_t offset =
        numbers.offset + (slice * MX_BLOCK_DEPTH >> from.depth_shift) * numbers.stride;

    return slice * SLICE_BYTES < from.token_bytes ? offset : OUTSIDE;
}

// Past the end of k the loads give zeros.
template <typename F>
KERNEL_INLINE void load_step(const Operands &from, uint32_t step, uint32_t lane, Step<F> &to)
{
    const uint32_t weight_byte =
        step * DECODE_STEP_BYTES + lane % Staging::LINE_CHUNKS * CHUNK_BYTES;

    FOR_EACH_INDEX(i, Staging::THREAD_CHUNKS)
        to.weights[i] = buffer_load_once(from.weights, weight_byte < from.weight_bytes
                                                           ? from.weight_offsets[i] + weight_byte
                                                           : OUTSIDE);
    FOR_EACH_INDEX(slice, F::SLICES) {
        const uint32_t byte =
            (step * F::SLICES + slice) * SLICE_BYTES + lane / MATRIX_SIDE * CHUNK_BYTES;

        to.tokens[slice] =
            buffer_load(from.tokens, byte < from.token_bytes ? from.token_offset + byte : OUTSIDE);
    }
    if constexpr (F::NARROW_BITS)
        FOR_EACH_INDEX(i, F::SCALES)
            to.scales[i] = buffer_load_word(
                from.scales.buffer, number_offset<F>(from, from.scales, step, i, lane) & ~3u);
    if constexpr (F::HAS_ZEROS)
        FOR_EACH_INDEX(i, F::SCALES)
            to.zeros[i] = buffer_load_word(from.zeros.buffer,
                                           number_offset<F>(from, from.zeros, step, i, lane) & ~3u);
    keep_order();
}

KERNEL_INLINE void fill_table(gemmd_type weights, bool to_bf16, char *table)
{
    const uint32_t thread = thread_id(), byte = thread / 2;
    const uint32_t bits = type_bits(weights);
    uint32_t entry = 0;

    static_assert(CDNA_THREADS * 2 * CHUNK_BYTES == TABLE_BYTES, "each thread fills two chunks");
    NO_UNROLL
    for (uint32_t i = 0; i * bits < 8; i++) {
        const uint32_t code = byte >> 4 * i & ((1u << bits) - 1);
        const float value = is_narrow_integer(weights)
                                ? decode_narrow_integer(weights, code)
                                : decode_minifloat(minifloat_of(weights), code);

        entry |= (to_bf16 ? encode_bf16(value) : encode_f16(value)) << 16 * i;
    }
    FOR_EACH_INDEX(i, 2)
        ((Chunk *)table)[2 * thread + i] = Chunk{entry, entry, entry, entry};
}

// The lane's eight weights of a slice, in the tokens' type.
template <typename F> KERNEL_INLINE Chunk widened(const char *codes, const char *own_table)
{
    const auto words = *(const Vector<uint32_t, F::LANE_BYTES / 4> *)codes;
    Chunk chunk = {};

    FOR_EACH_INDEX(i, F::LANE_BYTES) {
        const uint32_t entry =
            *(const uint32_t *)(own_table + (words[i / 4] >> i % 4 * 8 & 0xff) * ENTRY_BYTES);

        if constexpr (F::NARROW_BITS == 4)
            chunk[i] = entry;
        else
            chunk[i / 2] |= entry << i % 2 * 16;
    }
    return chunk;
}

// The bits of the f32 that a loaded word holds from this byte on, or of 1 if there are no scales.
// It uses masks, since a choice would become a branch.
KERNEL_INLINE uint32_t number_bits_of(const Operands &from, uint32_t word, uint32_t byte)
{
    const uint32_t low = opaque(word) >> 8 * byte, code = low & 0xff;
    const uint32_t power = code << 23 | (uint32_t)(((code + 1) & 0xff) < 2) << 22;

    return (low << (from.upper_bits & 1 ? 0 : 16) & from.upper_bits) |
           (bits_of_f32(convert_f16((uint16_t)low)) & from.is_f16) | (power & from.is_power) |
           from.without_scales;
}

template <typename F>
KERNEL_INLINE const char *own_weights(const char *staging, int slice, uint32_t lane)
{
    return staging +
           offset_in<Staging>(lane % MATRIX_SIDE, (4 * slice + lane / MATRIX_SIDE) * F::LANE_BYTES);
}

// Of the slice whose numbers one lane of each line has.
struct OwnNumbers {
    uint32_t scale, zero;
};

KERNEL_INLINE float number_of_slice(uint32_t own, int slice, uint32_t lane)
{
    return f32_of_bits(word_of_lane(own, slice * MATRIX_SIDE + lane % MATRIX_SIDE));
}

// Multiplies four slices. A zero point need not be an integer, so it cannot go into the weights
// exactly. It multiplies the slice's sum of tokens instead, which weights of 1 give.
template <typename F>
KERNEL_INLINE void add_scaled(const Chunk *tokens, int first_slice, OwnNumbers own, uint32_t lane,
                              const char *staging, const char *shared, Sums &sums)
{
    constexpr uint32_t ONES = F::FORMATS == BOTH_SECOND ? 0x3f803f80 : 0x3c003c00;
    const char *own_table = shared + STAGING_BYTES + lane % TABLE_COPIES * sizeof(uint32_t);
    Sums of_slices[4] = {}, of_tokens[4] = {};

    FOR_EACH_INDEX(i, 4) {
        multiply<F::KIND, F::FORMATS>(
            tokens[first_slice + i],
            widened<F>(own_weights<F>(staging, first_slice + i, lane), own_table), of_slices[i]);
        if constexpr (F::HAS_ZEROS)
            multiply<F::KIND, F::FORMATS>(tokens[first_slice + i], Chunk{ONES, ONES, ONES, ONES},
                                          of_tokens[i]);
    }
    await_accumulators();
    FOR_EACH_INDEX(i, 4) {
        const float scale = number_of_slice(own.scale, i, lane);
        const float zero = F::HAS_ZEROS ? number_of_slice(own.zero, i, lane) : 0;

        FOR_EACH_INDEX(token, ACC_PER_LANE)
            sums[token] += scale * (of_slices[i][token] - zero * of_tokens[i][token]);
    }
    // Else the compiler puts these additions off, and runs out of registers for the loads in
    // flight.
    FOR_EACH_INDEX(token, ACC_PER_LANE)
        sums[token] = f32_of_bits(opaque(bits_of_f32(sums[token])));
    keep_order();
}

// The weights go to the instruction second, so that a lane's sums are all of one line.
template <typename F>
KERNEL_INLINE void multiply_step(const Operands &from, const Step<F> &loaded, uint32_t step,
                                 uint32_t lane, char *shared, Sums &sums)
{
    char *staging = shared + wave_id() * Staging::BYTES;

    FOR_EACH_INDEX(i, Staging::THREAD_CHUNKS)
        *(Chunk *)(staging + offset_in<Staging>(
                                 lane / Staging::LINE_CHUNKS + i * Staging::PASS_LINES,
                                 lane % Staging::LINE_CHUNKS * CHUNK_BYTES)) = loaded.weights[i];
    wave_barrier();
    if constexpr (F::NARROW_BITS) {
        FOR_EACH_INDEX(i, F::SCALES) {
            OwnNumbers own = {
                number_bits_of(from, loaded.scales[i],
                               number_offset<F>(from, from.scales, step, i, lane) % 4),
                0};

            if constexpr (F::HAS_ZEROS)
                own.zero = number_bits_of(from, loaded.zeros[i],
                                          number_offset<F>(from, from.zeros, step, i, lane) % 4);
            add_scaled<F>(loaded.tokens, 4 * i, own, lane, staging, shared, sums);
        }
    } else {
        FOR_EACH_INDEX(slice, F::SLICES)
            multiply<F::KIND, F::FORMATS>(
                loaded.tokens[slice], *(const Chunk *)own_weights<F>(staging, slice, lane), sums);
    }
    wave_barrier();
}

template <typename F> KERNEL_INLINE void run_steps(const Operands &from, char *shared, Sums &sums)
{
    const uint32_t lane = lane_id();
    uint32_t step = wave_id();
    Step<F> ahead[F::STEPS_AHEAD];

    FOR_EACH_INDEX(i, F::STEPS_AHEAD)
        load_step(from, step + i * WAVES, lane, ahead[i]);
    NO_UNROLL
    do {
        FOR_EACH_INDEX(i, F::STEPS_AHEAD) {
            multiply_step(from, ahead[i], step, lane, shared, sums);
            load_step(from, step + F::STEPS_AHEAD * WAVES, lane, ahead[i]);
            step += WAVES;
        }
    } while (step * DECODE_STEP_BYTES < from.weight_bytes);
}

template <int BITS, bool HAS_ZEROS>
KERNEL_INLINE void run_narrow(const Operands &from, bool in_bf16, char *shared, Sums &sums)
{
    in_bf16 ? run_steps<Form<KIND_half, BOTH_SECOND, BITS, HAS_ZEROS>>(from, shared, sums)
            : run_steps<Form<KIND_half, 0, BITS, HAS_ZEROS>>(from, shared, sums);
}

// In the formats, the tokens are A and the weights B.
template <bool IS_NARROW>
KERNEL_INLINE void run_in_format(const Operands &from, uint32_t formats, bool has_zeros,
                                 char *shared, Sums &sums)
{
    if constexpr (IS_NARROW) {
        if (2 * from.weight_bytes == from.token_bytes)
            has_zeros ? run_narrow<8, true>(from, formats, shared, sums)
                      : run_narrow<8, false>(from, formats, shared, sums);
        else
            has_zeros ? run_narrow<4, true>(from, formats, shared, sums)
                      : run_narrow<4, false>(from, formats, shared, sums);
    } else {
        switch (formats) {
#if !IS_CHIP(gfx90a)
        case DECODES_FP8:
            return run_steps<Form<KIND_fp8, 0>>(from, shared, sums);
        case DECODES_FP8 | SECOND_FORMAT_A:
            return run_steps<Form<KIND_fp8, SECOND_FORMAT_A>>(from, shared, sums);
        case DECODES_FP8 | SECOND_FORMAT_B:
            return run_steps<Form<KIND_fp8, SECOND_FORMAT_B>>(from, shared, sums);
        case DECODES_FP8 | BOTH_SECOND:
            return run_steps<Form<KIND_fp8, BOTH_SECOND>>(from, shared, sums);
#endif
        case BOTH_SECOND:
            return run_steps<Form<KIND_half, BOTH_SECOND>>(from, shared, sums);
        default:
            return run_steps<Form<KIND_half, 0>>(from, shared, sums);
        }
    }
}

// The first wave gets the tile's totals, with a run of a row for each lane.
KERNEL_INLINE void add_waves(const Sums &sums, bool weights_are_a, char *shared,
                             float (&values)[RUN])
{
    const uint32_t lane = lane_id(), line = lane % MATRIX_SIDE;
    float *own = (float *)(shared + wave_id() * Staging::BYTES);

    FOR_EACH_INDEX(i, ACC_PER_LANE) {
        const uint32_t token = lane / MATRIX_SIDE * ACC_PER_LANE + i;

        own[weights_are_a ? line * MATRIX_SIDE + token : token * MATRIX_SIDE + line] = sums[i];
    }
    block_barrier();
    for (float &value : values)
        value = 0;
    if (wave_id() == 0)
        FOR_EACH_INDEX(wave, WAVES)
            add_run((const float *)(shared + wave * Staging::BYTES) + lane * RUN, values);
    block_barrier();
}

// The tiles of one line follow each other, so that its weights come from memory once.
KERNEL_INLINE WorkTile tile_of(const decode_args &args, const matmul_args &matmul, uint32_t number)
{
    const uint32_t token = number % args.token_tiles * MATRIX_SIDE,
                   rest = number / args.token_tiles;
    const uint32_t line = rest % args.line_tiles * MATRIX_SIDE, matrix = rest / args.line_tiles;
    const place origin = {args.weights_are_a ? line : token, args.weights_are_a ? token : line,
                          matrix % (uint32_t)matmul.batch, matrix / (uint32_t)matmul.batch};

    return {origin, smaller(matmul.m - origin.row, MATRIX_SIDE),
            smaller(matmul.n - origin.col, MATRIX_SIDE), 0, 0};
}

template <bool IS_NARROW>
KERNEL_INLINE void compute_tile(const decode_args &args, const matmul_args &matmul, uint32_t number,
                                char *shared)
{
    const WorkTile tile = tile_of(args, matmul, number);
    float values[RUN] = {}, gate[RUN] = {}, scratch[RUN];

    NO_UNROLL
    for (int phase = first_phase(&matmul); phase <= PHASE_RESULT; phase++) {
        if (phase_has_accumulators(&matmul, phase)) {
            Sums sums = {};

            run_in_format<IS_NARROW>(
                operands_of(args, matmul, tile, place_in_phase(&matmul, phase, tile.origin)),
                args.matrix.formats, args.zeros.address, shared, sums);
            add_waves(sums, args.weights_are_a, shared, values);
        }

        const uint32_t first = opaque(thread_id()) * RUN, row = first / MATRIX_SIDE,
                       col = first % MATRIX_SIDE;
        const place at = {tile.origin.row + row, tile.origin.col + col, tile.origin.batch,
                          tile.origin.outer};
        const fragment run = fragment_at(pattern_of_run(RUN), at, matmul.m, matmul.n);
        if (row >= tile.rows || col >= tile.cols)
            continue;
        run_phase(&matmul, phase, run, values, gate, scratch);
        if (phase == PHASE_RESULT)
            store_run(run, matmul.d, values);
    }
}

template <bool IS_NARROW> KERNEL_INLINE void decode(const decode_args &args)
{
    const matmul_args &matmul = listed_or_first(args.matrix.list.address, args.matrix.only);
    const uint32_t tiles = args.matrix.schedule.whole_tiles;
    char *shared = shared_memory<STAGING_BYTES + IS_NARROW * TABLE_BYTES>();

    if (IS_NARROW && tiles) {
        fill_table(args.weights_are_a ? matmul.a.type : matmul.b.type, args.matrix.formats,
                   shared + STAGING_BYTES);
        block_barrier();
    }
    NO_UNROLL
    for (uint32_t tile = block_id(); tile < tiles; tile += block_count())
        compute_tile<IS_NARROW>(args, matmul, tile, shared);
}

} // namespace

KERNEL(portable_matrix_decode, CDNA_THREADS, decode_args)
{
    decode<false>(args);
}

KERNEL(portable_matrix_decode_narrow, CDNA_THREADS, decode_args)
{
    decode<true>(args);
}
