// The fused epilogue, on accumulators in registers. Each of its stages runs over a whole warp tile
// at once. The common stages have unrolled code; the rest go through kernels/common/epilogue.h a
// piece at a time.
#ifndef KERNELS_HOPPER_MATMUL_EPILOGUE_CUH
#define KERNELS_HOPPER_MATMUL_EPILOGUE_CUH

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
KERNEL_INLINE uint64_t row_index(const tensor &from, const WarpTile &warp_tile, int half)
{
    return tensor_index(&from, warp_tile.origin()) +
           min(lane_id() / 4 + 8 * half, warp_tile.rows - 1) * from.row_stride;
}

// For a tensor that is the same all along a row.
template <int COUNT>
KERNEL_INLINE void apply_by_row(const tensor &from, bool adds, float multiplier,
                                const WarpTile &warp_tile, float (&values)[COUNT])
{
    float loaded[2] = {1, 1}, times[2], plus[2];

    if (from.address)
        load_common(from, loaded, [&](int half) { return row_index(from, warp_tile, half); });
    FOR_EACH_INDEX(half, 2) {
        const float mine = multiplier * loaded[half];

        times[half] = adds ? 1 : mine;
        plus[half] = adds ? mine : -0.0f;
    }
    FOR_EACH_INDEX(i, COUNT)
        values[i] = fmaf(values[i], times[i / 2 % 2], plus[i / 2 % 2]);
}

KERNEL_INLINE float scale_of(const gemm_params &gemm, uint32_t index, const WarpTile &warp_tile)
{
    const tensor &from = gemm.matmul.epilogue.stages[gemm.ops[index].stage].tensor;

    return __ldca((const float *)from.address +
                  tensor_index(&from, {0, 0, warp_tile.batch, warp_tile.outer}));
}

// Scales that follow each other are applied as one, as long as their product is a normal number.
// Returns the index of the last. The vote tells the compiler that the warp agrees on that.
template <int COUNT>
KERNEL_INLINE uint32_t apply_scales(const gemm_params &gemm, uint32_t index,
                                    const WarpTile &warp_tile, float (&values)[COUNT])
{
    float multiplier = scale_of(gemm, index, warp_tile);

    NO_UNROLL
    for (; gemm.ops[index + 1].kind == FUSED_SCALE; index++) {
        const float product = multiplier * scale_of(gemm, index + 1, warp_tile);

        if (!__all_sync(~0u, fabsf(product) >= 0x1p-126f && isfinite(product)))
            break;
        multiplier = product;
    }
    FOR_EACH_INDEX(i, COUNT)
        values[i] *= multiplier;
    return index;
}

KERNEL_INLINE float one_of(float2 pair, int index)
{
    return index ? pair.y : pair.x;
}

// For a tensor that is the same all down a column. The warp lays it out in a staging buffer, as
// floats.
template <int COUNT>
KERNEL_INLINE void apply_by_column(const tensor &from, bool adds, float multiplier,
                                   const WarpTile &warp_tile, uint64_t up_col, float *laid_out,
                                   float (&values)[COUNT])
{
    const uint64_t first = tensor_index(&from, warp_tile.origin());
    const uint32_t lane = lane_id();
    constexpr int ROUNDS = (2 * COUNT + 31) / 32;
    float loaded[ROUNDS];

    load_common(from, loaded, [&](int i) {
        const uint32_t col = i * 32 + lane;
        const bool is_up = up_col && col >= COUNT;

        return first + (min(is_up ? col - COUNT : col, warp_tile.cols - 1) + (is_up ? up_col : 0)) *
                           from.col_stride;
    });
    FOR_EACH_INDEX(i, ROUNDS)
        laid_out[i * 32 + lane] = multiplier * loaded[i];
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
KERNEL_INLINE void add_pairs_of(const tensor &from, float multiplier, const WarpTile &warp_tile,
                                float (&values)[COUNT])
{
    constexpr int BYTES = TYPE == GEMMD_F32 ? 4 : 2;

    FOR_EACH_INDEX(half, 2) {
        const uint64_t row =
            from.address + (row_index(from, warp_tile, half) + lane_id() % 4 * 2) * BYTES;

        FOR_EACH_INDEX(group, COUNT / 4) {
            const float2 pair = TYPE == GEMMD_F32
                                    ? __ldca((const float2 *)row + group * 4)
                                    : decode_pair(TYPE, __ldca((const uint32_t *)row + group * 4));

            values[group * 4 + half * 2] += multiplier * pair.x;
            values[group * 4 + half * 2 + 1] += multiplier * pair.y;
        }
    }
}

template <int COUNT>
KERNEL_INLINE void add_pairs(const tensor &from, float multiplier, const WarpTile &warp_tile,
                             float (&values)[COUNT])
{
    if (from.type == GEMMD_BF16)
        add_pairs_of<GEMMD_BF16>(from, multiplier, warp_tile, values);
    else if (from.type == GEMMD_F16)
        add_pairs_of<GEMMD_F16>(from, multiplier, warp_tile, values);
    else
        add_pairs_of<GEMMD_F32>(from, multiplier, warp_tile, values);
}

// x * sigmoid(t), given -t / ln 2.
KERNEL_INLINE float sigmoid_weighted(float x, float exponent)
{
    float power, sigmoid;

    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(sigmoid) : "f"(1 + power));
    return x * sigmoid;
}

// The polynomial is a fit to the logarithm of the normal distribution's tail, which it gives to
// within 4e-8. Its highest term is negative, so the tail goes to 0 however large x is.
KERNEL_INLINE float gelu_by_erf(float x)
{
    constexpr float TERMS[] = {3.93785727e-5f, -1.86183351e-4f, -1.36931085e-4f, 7.06341568e-3f,
                               -0.0524961767f, -0.459208197f,   -1.15110521f,    -1};
    float exponent = -2.83500831e-6f, tail;

    FOR_EACH_INDEX(i, 8)
        exponent = fmaf(exponent, fabsf(x), TERMS[i]);
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(tail) : "f"(exponent));
    return x * (x < 0 ? tail : 1 - tail);
}

template <int COUNT> KERNEL_INLINE void activate_quickly(const epilogue &list, float *values)
{
    constexpr float LOG2_E = 1.4426950408889634f;
    constexpr float LINEAR = -2 * GELU_SCALE * LOG2_E, CUBIC = LINEAR * GELU_CUBIC;

    if (list.activation == GEMMD_ACT_GELU) {
        FOR_EACH_INDEX(i, COUNT)
            values[i] =
                sigmoid_weighted(values[i], values[i] * fmaf(values[i] * values[i], CUBIC, LINEAR));
    } else if (4 * COUNT <= MAX_QUICK_ERF_COLS && list.activation == GEMMD_ACT_GELU_ERF) {
        FOR_EACH_INDEX(i, COUNT)
            values[i] = gelu_by_erf(values[i]);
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
KERNEL_INLINE void update_amax(uint32_t *word, const WarpTile &warp_tile,
                               const float (&values)[COUNT])
{
    const int cols_left = int(warp_tile.cols) - int(lane_id() % 4 * 2);
    float largest[2] = {};
    uint32_t bits = 0;

    if (warp_tile.cols == 2 * COUNT) {
        FOR_EACH_INDEX(i, COUNT)
            keep_larger(largest[i / 2 % 2], values[i]);
    } else {
        FOR_EACH_INDEX(i, COUNT)
            if (i / 4 * 8 + i % 2 < cols_left)
                keep_larger(largest[i / 2 % 2], values[i]);
    }
    FOR_EACH_INDEX(half, 2)
        if (lane_id() / 4 + 8 * half < warp_tile.rows)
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
            float &in_tile = values[FIRST * PIECE + i];
            float &to = PUTS ? in_tile : in_piece;

            asm volatile("mov.f32 %0, %1;" : "=f"(to) : "f"(PUTS ? in_piece : in_tile));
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
    const stage &current = list.stages[index];
    float scratch[PIECE];

    if (list.kinds[index] != STAGE_GRADIENT)
        return run_stage(&list, index, &where, piece, scratch);

    const limits range = {float(list.clamp_min), float(list.clamp_max)};
    const float multiplier = multiplier_value(&current.multiplier);
    fragment_load(&where, &current.tensor, scratch);
    FOR_EACH_INDEX(i, PIECE)
        piece[i] *= activation_slope(list.activation, range, multiplier * scratch[i]);
}

template <int COUNT>
KERNEL_INLINE void run_by_pieces(const matmul_args &args, uint32_t index, const WarpTile &warp_tile,
                                 float (&values)[COUNT])
{
    NO_UNROLL
    for (uint32_t i = 0; i < COUNT / PIECE; i++) {
        const bool is_up = args.up_col && i >= COUNT / PIECE / 2;
        const uint32_t row = lane_id() / 4, col = i * 16 - (is_up ? COUNT : 0) + lane_id() % 4 * 2;
        float piece[PIECE];

        move_piece<false, 0, COUNT / PIECE>(values, i, piece);
        if (row < warp_tile.rows && col < warp_tile.cols)
            run_on_piece(args.epilogue, index,
                         {pattern_of(2, 8, 4, 2, 8),
                          {warp_tile.row + row, warp_tile.col + col + (is_up ? args.up_col : 0),
                           warp_tile.batch, warp_tile.outer},
                          int(warp_tile.rows - row),
                          int(warp_tile.cols - col)},
                         piece);
        __syncwarp();
        move_piece<true, 0, COUNT / PIECE>(values, i, piece);
    }
}

// A zero multiplier must keep NaNs out, which only the shared epilogue sees to.
template <int COUNT>
KERNEL_INLINE void run_loading_op(const launch_config &launch, const matmul_args &args, fused_op op,
                                  const WarpTile &warp_tile, float (&values)[COUNT],
                                  const StagingBuffers &staging)
{
    const tensor &from = args.epilogue.stages[op.stage].tensor;
    const float multiplier = multiplier_value(&args.epilogue.stages[op.stage].multiplier);
    const bool adds = args.epilogue.kinds[op.stage] == STAGE_ADD;

    if (multiplier != 0 && op.kind == FUSED_BY_ROW)
        apply_by_row(from, adds, multiplier, warp_tile, values);
    else if (multiplier != 0 && op.kind == FUSED_BY_COLUMN)
        apply_by_column(from, adds, multiplier, warp_tile, args.up_col,
                        (float *)(shared_memory + staging.acquire(launch)), values);
    else if (multiplier != 0 && op.kind == FUSED_ADD_PAIRS && warp_tile.cols == 2 * COUNT)
        add_pairs(from, multiplier, warp_tile, values);
    else
        run_by_pieces(args, op.stage, warp_tile, values);
}

template <int COUNT>
KERNEL_INLINE void run_fused_epilogue(const launch_config &launch, const gemm_params &gemm,
                                      const WarpTile &warp_tile, float (&values)[COUNT],
                                      StagingBuffers &staging)
{
    const epilogue &list = gemm.matmul.epilogue;
    uint32_t index = 0;

    NO_UNROLL
    do {
        const fused_op op = gemm.ops[index];

        if (op.kind == FUSED_STORE)
            store_warp_tile(
                launch, gemm, op, warp_tile, values,
                op.output == OUTPUT_D ? 1 : multiplier_value(&list.stages[op.stage].multiplier),
                staging);
        else if (op.kind == FUSED_ACTIVATE_LEFT)
            activate_quickly<COUNT / 2>(list, values);
        else if (op.kind == FUSED_ACTIVATE_RIGHT)
            activate_quickly<COUNT / 2>(list, values + COUNT / 2);
        else if (op.kind == FUSED_GATE)
            multiply_halves(values);
        else if (op.kind == FUSED_AMAX)
            update_amax((uint32_t *)list.stages[op.stage].tensor.address, warp_tile, values);
        else if (op.kind == FUSED_SCALE)
            index = apply_scales(gemm, index, warp_tile, values);
        else
            run_loading_op(launch, gemm.matmul, op, warp_tile, values, staging);
    } while (++index < gemm.op_count);
}

#endif
