// The end of the quantised kernels. Beside the plain epilogue it has the gate, and it moves each
// tensor that allows it in vectors, since a decoder's products are short enough for that to count.
#ifndef KERNELS_HOPPER_NARROW_QUANTISED_EPILOGUE_CUH
#define KERNELS_HOPPER_NARROW_QUANTISED_EPILOGUE_CUH

#include "kernels/hopper/narrow/quantised_tile.cuh"
#include "kernels/hopper/narrow/scales.cuh"
#include "kernels/hopper/split_k.cuh"

namespace narrow
{

using split_k::VECTOR;

// A warp has whole rows of the tile, and a lane one vector of each.
template <int TOKENS, int K_PARTS> struct TileEpilogue {
    using Accumulators = split_k::Accumulators<TOKENS, QUANTISED_LINES, K_PARTS>;
    // Several rows at once hide the latency of C.
    static constexpr int ROWS = Accumulators::PASSES < 4 ? Accumulators::PASSES : 4,
                         COUNT = ROWS * VECTOR;

    const quantised_args &args;
    const Tile tile;
    const epilogue &stages = args.matmul.epilogue;
    const uint32_t in_tile = thread_id() % 32 * VECTOR, up = args.matmul.up_col;
    const bool is_up = up && in_tile >= args.box_lines;
    const uint32_t end = uint32_t(args.matmul.n) + is_up * up,
                   line = tile.line_in_matrix(args, in_tile);
    const bool is_stored = in_tile < args.box_lines && line < end;
    // A lane past the edge has the last line or the last vector, so that it may load too.
    const uint32_t col = line < end ? line : (end - 1) & (args.vector_tensors ? -VECTOR : -1);

    __device__ __forceinline__ place place_of(uint32_t row) const
    {
        return {tile.token + row, col, tile.batch, tile.outer};
    }

    __device__ __forceinline__ void prefetch_first_row(const tensor &of) const
    {
        prefetch_to_l2(of.address +
                       tensor_index(&of, place_of(0)) * (of.type == GEMMD_F32 ? 4 : 2));
    }

    // A bias is usually not in the L2, which is coherent. Touching D brings its page to the TLB.
    __device__ __forceinline__ void prefetch() const
    {
        if (is_stored)
            prefetch_first_row(args.matmul.d);
        NO_UNROLL
        for (uint32_t i = 0; i < stages.count; i++)
            if (stages.stages[i].tensor.address && !(is_up && i >= stages.activation_stage))
                prefetch_first_row(stages.stages[i].tensor);
    }

    KERNEL_INLINE void load_vectors(const fragment &piece, const tensor &from, real (&to)[COUNT])
    {
        FOR_EACH_INDEX(r, ROWS) {
            const uint64_t index = fragment_row_index(&piece, &from, r);

            if (from.type == GEMMD_F32)
                reinterpret_cast<float4 *>(to)[r] =
                    *reinterpret_cast<const float4 *>(from.address + 4 * index);
            else
                reinterpret_cast<uint2 *>(to)[2 * r] =
                    *reinterpret_cast<const uint2 *>(from.address + 2 * index);
        }
        if (from.type == GEMMD_F32)
            return;
        // From the back, since each row's codes lie where its first two values will.
        UNROLL
        for (int i = COUNT - 1; i >= 0; i--) {
            const uint16_t code =
                bits_of_f32(to[i / VECTOR * VECTOR + i % VECTOR / 2]) >> i % 2 * 16;

            to[i] = from.type == GEMMD_F16 ? decode_f16(code) : decode_bf16(code);
        }
    }

    KERNEL_INLINE void store_vectors(const fragment &piece, const tensor &d,
                                     const real (&values)[COUNT])
    {
        FOR_EACH_INDEX(r, ROWS) {
            const uint64_t index = fragment_row_index(&piece, &d, r);
            const real *row = values + r * VECTOR;

            if (!fragment_has(&piece, r, 0))
                break;
            if (d.type == GEMMD_F32)
                *reinterpret_cast<float4 *>(d.address + 4 * index) = {row[0], row[1], row[2],
                                                                      row[3]};
            else
                *reinterpret_cast<uint2 *>(d.address + 2 * index) = {
                    pack_pair(d.type == GEMMD_BF16, row[0], row[1]),
                    pack_pair(d.type == GEMMD_BF16, row[2], row[3])};
        }
    }

    __device__ __forceinline__ void run_one(uint32_t i, const fragment &piece,
                                            real (&values)[COUNT]) const
    {
        __align__(16) real loaded[COUNT] = {};

        if (!(args.vector_tensors >> i & 1))
            return run_stage(&stages, i, &piece, values, loaded);

        const real multiplier = multiplier_value(&stages.stages[i].multiplier);
        if (multiplier == 0)
            return;
        load_vectors(piece, stages.stages[i].tensor, loaded);
        combine_loaded(&stages, STAGE_ADD, multiplier, values, loaded, COUNT);
    }

    __device__ __forceinline__ void finish_rows(Accumulators &all, uint32_t row,
                                                const split_k::ThreadRows &mine) const
    {
        const fragment piece = fragment_at(pattern_of(ROWS, mine.step, VECTOR, 1, 1), place_of(row),
                                           tile.token + mine.end, end);
        real values[COUNT];

        FOR_EACH_INDEX(r, ROWS) {
            const split_k::Vector acc =
                all.reduced_at(fragment_has(&piece, r, 0) ? row + r * mine.step : row, mine.col);

            FOR_EACH_INDEX(i, VECTOR)
                values[r * VECTOR + i] = args.sum_factor * acc.at[i];
        }
        NO_UNROLL
        for (uint32_t stage = 0; stage < stages.count; stage++) {
            if (!is_up || stage < stages.activation_stage)
                run_one(stage, piece, values);
            if (up && stage == stages.activation_stage)
                FOR_EACH_INDEX(i, COUNT)
                    values[i] *= __shfl_down_sync(WHOLE_WARP, values[i], args.box_lines / VECTOR);
        }
        if (is_stored && args.vector_tensors >> stages.count & 1)
            store_vectors(piece, args.matmul.d, values);
        else if (is_stored)
            fragment_store(&piece, &args.matmul.d, values);
    }

    __device__ __forceinline__ void run(Accumulators &all) const
    {
        all.reduce(args.matmul, tile.origin(), [&](const split_k::ThreadRows &mine) {
            NO_UNROLL
            for (uint32_t row = mine.first; row < mine.end; row += ROWS * mine.step)
                finish_rows(all, row, mine);
        });
    }
};

} // namespace narrow

#endif
