// The epilogue on sums in registers. Each stage runs over all of a warp's band at once. The common
// stages have unrolled code; the rest go through the shared epilogue a piece at a time.
#ifndef KERNELS_HOPPER_MATMUL_FUSED_CUH
#define KERNELS_HOPPER_MATMUL_FUSED_CUH

#include "kernels/hopper/matmul/store.cuh"

// The type is tested once, so that all the loads are in flight together.
template <int COUNT, typename Index>
KERNEL_INLINE void load_common(const tensor &from, float (&loaded)[COUNT], Index index_of)
{
    uint32_t codes[COUNT];

    if (from.type == GEMMD_F32) {
        FOR_EACH_INDEX(i, COUNT)
            loaded[i] = __ldca((const float *)from.address + index_of(i));
        return;
    }
    FOR_EACH_INDEX(i, COUNT)
        codes[i] = __ldca((const uint16_t *)from.address + index_of(i));
    FOR_EACH_INDEX(i, COUNT)
        loaded[i] = decode_pair(from.type, codes[i]).x;
}

// Rows past D's edge repeat the last.
KERNEL_INLINE uint64_t row_index(const tensor &from, const Band &band, int half)
{
    return tensor_index(&from, band.origin()) +
           min(lane_id() / 4 + 8 * half, band.rows - 1) * from.row_stride;
}

// For a tensor that is the same all along a row.
template <int COUNT>
KERNEL_INLINE void apply_by_row(const tensor &from, bool adds, float factor, const Band &band,
                                float (&values)[COUNT])
{
    float loaded[2] = {1, 1}, times[2], plus[2];

    if (from.address)
        load_common(from, loaded, [&](int half) { return row_index(from, band, half); });
    FOR_EACH_INDEX(half, 2) {
        const float mine = factor * loaded[half];

        times[half] = adds ? 1 : mine;
        plus[half] = adds ? mine : -0.0f;
    }
    FOR_EACH_INDEX(i, COUNT)
        values[i] = fmaf(values[i], times[i / 2 % 2], plus[i / 2 % 2]);
}

KERNEL_INLINE float scale_of(const job &work, uint32_t index, const Band &band)
{
    const tensor &from = work.matmul.epilogue.stages[work.ops[index].stage].tensor;

    return __ldca((const float *)from.address +
                  tensor_index(&from, {0, 0, band.batch, band.outer}));
}

// Scales that follow each other are applied as one, as long as their product is a normal number.
// Returns the index of the last. The vote tells the compiler that the warp agrees on that.
template <int COUNT>
KERNEL_INLINE uint32_t apply_scales(const job &work, uint32_t index, const Band &band,
                                    float (&values)[COUNT])
{
    float factor = scale_of(work, index, band);

    NO_UNROLL
    for (; work.ops[index + 1].kind == FUSED_SCALE; index++) {
        const float product = factor * scale_of(work, index + 1, band);

        if (!__all_sync(~0u, fabsf(product) >= 0x1p-126f && isfinite(product)))
            break;
        factor = product;
    }
    FOR_EACH_INDEX(i, COUNT)
        values[i] *= factor;
    return index;
}

KERNEL_INLINE float one_of(float2 pair, int index)
{
    return index ? pair.y : pair.x;
}

// For a tensor that is the same all down a column. The warp lays it out in a strip, as floats.
template <int COUNT>
KERNEL_INLINE void apply_by_column(const tensor &from, bool adds, float factor, const Band &band,
                                   uint64_t up_col, float *laid_out, float (&values)[COUNT])
{
    const uint64_t first = tensor_index(&from, band.origin());
    const uint32_t lane = lane_id();
    constexpr int ROUNDS = (2 * COUNT + 31) / 32;
    float loaded[ROUNDS];

    load_common(from, loaded, [&](int i) {
        const uint32_t col = i * 32 + lane;
        const bool is_up = up_col && col >= COUNT;

        return first + (min(is_up ? col - COUNT : col, band.cols - 1) + (is_up ? up_col : 0)) *
                           from.col_stride;
    });
    FOR_EACH_INDEX(i, ROUNDS)
        laid_out[i * 32 + lane] = factor * loaded[i];
    __syncwarp();

    const float2 *mine = (const float2 *)laid_out + lane % 4;
    if (adds) {
        FOR_EACH_INDEX(i, COUNT)
            values[i] += one_of(mine[i / 4 * 4], i % 2);
    } else {
        FOR_EACH_INDEX(i, COUNT)
            values[i] *= one_of(mine[i / 4 * 4], i % 2);
    }
}

template <gemmd_type TYPE, int COUNT>
KERNEL_INLINE void add_pairs_of(const tensor &from, float factor, const Band &band,
                                float (&values)[COUNT])
{
    constexpr int BYTES = TYPE == GEMMD_F32 ? 4 : 2;

    FOR_EACH_INDEX(half, 2) {
        const uint64_t row =
            from.address + (row_index(from, band, half) + lane_id() % 4 * 2) * BYTES;

        FOR_EACH_INDEX(group, COUNT / 4) {
            const float2 pair = TYPE == GEMMD_F32
                                    ? __ldca((const float2 *)row + group * 4)
                                    : decode_pair(TYPE, __ldca((const uint32_t *)row + group * 4));

            values[group * 4 + half * 2] += factor * pair.x;
            values[group * 4 + half * 2 + 1] += factor * pair.y;
        }
    }
}

template <int COUNT>
KERNEL_INLINE void add_pairs(const tensor &from, float factor, const Band &band,
                             float (&values)[COUNT])
{
    if (from.type == GEMMD_BF16)
        add_pairs_of<GEMMD_BF16>(from, factor, band, values);
    else if (from.type == GEMMD_F16)
        add_pairs_of<GEMMD_F16>(from, factor, band, values);
    else
        add_pairs_of<GEMMD_F32>(from, factor, band, values);
}

// x * sigmoid(t), given -t / ln 2.
KERNEL_INLINE float sigmoid_weighted(float x, float exponent)
{
    float power, share;

    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(share) : "f"(1 + power));
    return x * share;
}

template <int COUNT> KERNEL_INLINE void activate_quickly(const epilogue &list, float *values)
{
    constexpr float LOG2_E = 1.4426950408889634f;
    constexpr float LINEAR = -2 * GELU_SCALE * LOG2_E, CUBIC = LINEAR * GELU_CUBIC;

    if (list.activation == GEMMD_ACT_GELU) {
        FOR_EACH_INDEX(i, COUNT)
            values[i] =
                sigmoid_weighted(values[i], values[i] * fmaf(values[i] * values[i], CUBIC, LINEAR));
    } else if (list.activation == GEMMD_ACT_SWISH) {
        FOR_EACH_INDEX(i, COUNT)
            values[i] = sigmoid_weighted(values[i], values[i] * -LOG2_E);
    } else {
        activate(GEMMD_ACT_RELU, {}, values, COUNT);
    }
}

template <int COUNT> KERNEL_INLINE void multiply_halves(float (&values)[COUNT])
{
    FOR_EACH_INDEX(i, COUNT / 2)
        values[i] *= values[COUNT / 2 + i];
}

KERNEL_INLINE void keep_larger(float &largest, float value)
{
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(largest) : "f"(fabsf(value)));
}

template <int COUNT>
KERNEL_INLINE void gather_band_amax(uint32_t *word, const Band &band, const float (&values)[COUNT])
{
    const int cols_left = int(band.cols) - int(lane_id() % 4 * 2);
    float largest[2] = {};
    uint32_t bits = 0;

    if (band.cols == 2 * COUNT) {
        FOR_EACH_INDEX(i, COUNT)
            keep_larger(largest[i / 2 % 2], values[i]);
    } else {
        FOR_EACH_INDEX(i, COUNT)
            if (i / 4 * 8 + i % 2 < cols_left)
                keep_larger(largest[i / 2 % 2], values[i]);
    }
    FOR_EACH_INDEX(half, 2)
        if (lane_id() / 4 + 8 * half < band.rows)
            bits = max(bits, bits_of_f32(largest[half]));
    bits = __reduce_max_sync(~0u, bits);
    if (lane_id() == 0)
        atomicMax(word, bits);
}

// A piece is a thread's 8 values of 16 columns, row after row as the shared epilogue has them.
constexpr int PIECE = 8;

// Registers cannot be indexed, so this finds the piece's moves by halving.
template <bool PUTS, int FIRST, int END, int COUNT>
KERNEL_INLINE void move_piece(float (&values)[COUNT], uint32_t index, float (&piece)[PIECE])
{
    constexpr int MIDDLE = (FIRST + END) / 2;

    if constexpr (END - FIRST == 1) {
        FOR_EACH_INDEX(i, PIECE) {
            float &in_piece = piece[i / 2 % 2 * 4 + i / 4 * 2 + i % 2];
            float &in_band = values[FIRST * PIECE + i];
            float &to = PUTS ? in_band : in_piece;

            asm volatile("mov.f32 %0, %1;" : "=f"(to) : "f"(PUTS ? in_piece : in_band));
        }
    } else if (index < MIDDLE) {
        move_piece<PUTS, FIRST, MIDDLE>(values, index, piece);
    } else {
        move_piece<PUTS, MIDDLE, END>(values, index, piece);
    }
}

KERNEL_INLINE void run_on_piece(const epilogue &list, uint32_t index, const fragment &where,
                                float (&piece)[PIECE])
{
    const stage &step = list.stages[index];
    float scratch[PIECE];

    if (list.kinds[index] != STAGE_GRADIENT)
        return run_stage(&list, index, &where, piece, scratch);

    const limits range = {float(list.clamp_min), float(list.clamp_max)};
    const float factor = factor_value(&step.factor);
    fragment_load(&where, &step.tensor, scratch);
    FOR_EACH_INDEX(i, PIECE)
        piece[i] *= activation_slope(list.activation, range, factor * scratch[i]);
}

template <int COUNT>
KERNEL_INLINE void run_by_pieces(const matmul_args &args, uint32_t index, const Band &band,
                                 float (&values)[COUNT])
{
    NO_UNROLL
    for (uint32_t i = 0; i < COUNT / PIECE; i++) {
        const bool is_up = args.up_col && i >= COUNT / PIECE / 2;
        const uint32_t row = lane_id() / 4, col = i * 16 - (is_up ? COUNT : 0) + lane_id() % 4 * 2;
        float piece[PIECE];

        move_piece<false, 0, COUNT / PIECE>(values, i, piece);
        if (row < band.rows && col < band.cols)
            run_on_piece(args.epilogue, index,
                         {pattern_of(2, 8, 4, 2, 8),
                          {band.row + row, band.col + col + (is_up ? args.up_col : 0), band.batch,
                           band.outer},
                          int(band.rows - row),
                          int(band.cols - col)},
                         piece);
        __syncwarp();
        move_piece<true, 0, COUNT / PIECE>(values, i, piece);
    }
}

// A zero factor must keep NaNs out, which only the shared epilogue sees to.
template <int COUNT>
KERNEL_INLINE void run_loading_op(const crew &team, const matmul_args &args, fused_op op,
                                  const Band &band, float (&values)[COUNT], const Strips &strips)
{
    const tensor &from = args.epilogue.stages[op.stage].tensor;
    const float factor = factor_value(&args.epilogue.stages[op.stage].factor);
    const bool adds = args.epilogue.kinds[op.stage] == STAGE_ADD;

    if (factor != 0 && op.kind == FUSED_BY_ROW)
        apply_by_row(from, adds, factor, band, values);
    else if (factor != 0 && op.kind == FUSED_BY_COLUMN)
        apply_by_column(from, adds, factor, band, args.up_col,
                        (float *)(shared_memory + strips.acquire(team)), values);
    else if (factor != 0 && op.kind == FUSED_ADD_PAIRS && band.cols == 2 * COUNT)
        add_pairs(from, factor, band, values);
    else
        run_by_pieces(args, op.stage, band, values);
}

template <int COUNT>
KERNEL_INLINE void finish_band(const crew &team, const job &work, const Band &band,
                               float (&values)[COUNT], Strips &strips)
{
    const epilogue &list = work.matmul.epilogue;
    uint32_t index = 0;

    NO_UNROLL
    do {
        const fused_op op = work.ops[index];

        if (op.kind == FUSED_STORE)
            store_band(team, work, op, band, values,
                       op.outlet == OUTLET_D ? 1 : factor_value(&list.stages[op.stage].factor),
                       strips);
        else if (op.kind == FUSED_ACTIVATE_LEFT)
            activate_quickly<COUNT / 2>(list, values);
        else if (op.kind == FUSED_ACTIVATE_RIGHT)
            activate_quickly<COUNT / 2>(list, values + COUNT / 2);
        else if (op.kind == FUSED_GATE)
            multiply_halves(values);
        else if (op.kind == FUSED_AMAX)
            gather_band_amax((uint32_t *)list.stages[op.stage].tensor.address, band, values);
        else if (op.kind == FUSED_SCALE)
            index = apply_scales(work, index, band, values);
        else
            run_loading_op(team, work.matmul, op, band, values, strips);
    } while (++index < work.op_count);
}

#endif
