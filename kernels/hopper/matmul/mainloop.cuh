// The consumers' loops over k. A kernel holds one for each kind of wgmma, and one epilogue for all.
#ifndef KERNELS_HOPPER_MATMUL_MAINLOOP_CUH
#define KERNELS_HOPPER_MATMUL_MAINLOOP_CUH

#include "kernels/hopper/matmul/pipeline.cuh"
#include "kernels/hopper/matmul/wgmma.cuh"

template <int M64_BLOCKS_, int COLS_, int REGISTERS_> struct Tile {
    static constexpr int M64_BLOCKS = M64_BLOCKS_, COLS = COLS_, REGISTERS = REGISTERS_;
    static constexpr int COUNT = COLS / 2; // of a thread's accumulators in an m64 block
    static constexpr int PART_COLS = PROMOTED_COLS(COLS);
    using Accumulators = uint32_t[M64_BLOCKS][COUNT];
};

template <typename T> KERNEL_INLINE void clear_acc(typename T::Accumulators &acc)
{
    FOR_EACH_INDEX(i, T::M64_BLOCKS * T::COUNT)
        acc[i / T::COUNT][i % T::COUNT] = 0;
}

// Orders the two consumers' mainloops, so that one runs wgmma while the other is in its epilogue.
struct MmaOrder {
    uint32_t own, phase; // the barrier to wait on
    uint32_t k_tile;     // the k-tile before which to wait; 0: the caller waits, if at all
    uint32_t next;       // the barrier to arrive on after the last k-tile, or 0
};

// What a consumer needs for its mainloop over one work unit.
struct Mainloop {
    uint32_t wgmma_kind, k_tiles;
    uint32_t first_row;          // in the block's tile
    uint32_t a_offset, b_offset; // of its first lines, in a stage
    MmaOrder order;
    bool is_scaled;
    StageReleaser releaser;
};

template <wgmma_kind M> struct Majorness {
    static constexpr bool A_IS_MN_MAJOR = M < WGMMA_TF32 && M & 2;
    static constexpr bool B_IS_MN_MAJOR = M < WGMMA_TF32 && M & 1;
};

// Sets of kinds of wgmma.
constexpr uint32_t COMMONEST_FP8 = 1 << WGMMA_E4M3_E4M3, ANY_FP8 = ~0u << WGMMA_E4M3_E4M3;
constexpr uint32_t SCALABLE = ANY_FP8 | 1 << WGMMA_F16_KK | 1 << WGMMA_BF16_KK | 1 << WGMMA_TF32;

// Runs the statement with M as the chosen one of a set.
#define AS_BRANCH(name, types, last_operands, set, chosen, ...)                   \
    if constexpr (constexpr wgmma_kind M = WGMMA_##name; (set) >> M & 1)          \
        if ((chosen) == M || ((set) & ((1 << WGMMA_KIND_COUNT) - 1)) >> M == 1) { \
            __VA_ARGS__;                                                          \
            break;                                                                \
        }
#define WITH_WGMMA_KIND(set, chosen, ...)                    \
    do {                                                     \
        WGMMA_KIND_LIST(AS_BRANCH, set, chosen, __VA_ARGS__) \
    } while (false)

template <wgmma_kind M, int COUNT>
KERNEL_INLINE void issue_k_tile(uint32_t (&acc)[COUNT], uint32_t a, uint32_t b, bool keep)
{
    FOR_EACH_INDEX(quarter, WGMMAS_PER_K_TILE)
        wgmma<M>(acc, smem_descriptor<Majorness<M>::A_IS_MN_MAJOR>(a, quarter),
                 smem_descriptor<Majorness<M>::B_IS_MN_MAJOR>(b, quarter), keep || quarter > 0);
}

KERNEL_INLINE void signal_order(const Mainloop &loop)
{
    if (loop.order.next && lane_id() == 0)
        mbarrier_arrive(loop.order.next);
}

// Returns the stage's barrier, to be released when its products are done.
template <typename T, wgmma_kind M>
KERNEL_INLINE uint32_t issue_stage(const launch_config &launch, const Mainloop &loop,
                                   PipelineState &pipe, typename T::Accumulators &acc, bool keep)
{
    const uint32_t a = pipe.data + loop.a_offset, empty = pipe.empty();

    mbarrier_wait(pipe.full, pipe.phase);
    wgmma_fence();
    FOR_EACH_INDEX(m64, T::M64_BLOCKS)
        issue_k_tile<M>(acc[m64], a + m64 * M64_BYTES, pipe.data + loop.b_offset, keep);
    wgmma_commit();
    pipe.advance(launch);
    return empty;
}

// One stage's products stay in flight while the next stage's are issued.
template <typename T, wgmma_kind M>
KERNEL_INLINE void accumulate_directly(const launch_config &launch, const Mainloop &loop,
                                       PipelineState &pipe, typename T::Accumulators &acc)
{
    uint32_t in_use = issue_stage<T, M>(launch, loop, pipe, acc, false);

    NO_UNROLL
    for (uint32_t k_tile = 1; k_tile < loop.k_tiles; k_tile++) {
        if (k_tile == loop.order.k_tile)
            mbarrier_wait(loop.order.own, loop.order.phase);

        const uint32_t next = issue_stage<T, M>(launch, loop, pipe, acc, true);

        wgmma_wait<1>();
        loop.releaser.release(in_use);
        in_use = next;
    }
    signal_order(loop);
    wgmma_wait<0>();
    FOR_EACH_INDEX(m64, T::M64_BLOCKS)
        fence_acc(acc[m64]);
    loop.releaser.release(in_use);
}

template <wgmma_kind M, int COUNT>
KERNEL_INLINE void multiply_part(uint32_t (&part)[COUNT], uint32_t a, uint32_t b)
{
    wgmma_fence();
    issue_k_tile<M>(part, a, b, false);
    wgmma_commit();
    wgmma_wait<0>();
    fence_acc(part);
}

template <int COUNT> KERNEL_INLINE void promote(uint32_t *acc, const uint32_t (&part)[COUNT])
{
    FOR_EACH_INDEX(i, COUNT)
        acc[i] = bits_of_f32(f32_of_bits(acc[i]) + f32_of_bits(part[i]));
}

// The scales are those of the m64 block's first row and of the part's first column.
template <int COUNT>
KERNEL_INLINE void promote_scaled(uint32_t *acc, const uint32_t (&part)[COUNT],
                                  const float *row_scales, const float *col_scales)
{
    const uint32_t lane = thread_id() % 32, row = thread_id() / 32 % 4 * WARP_TILE_ROWS + lane / 4;
    const float of_row[2] = {row_scales[row], row_scales[row + 8]};

    FOR_EACH_INDEX(group, COUNT / 4) {
        const float2 of_col = ((const float2 *)col_scales)[group * 4 + lane % 4];

        FOR_EACH_INDEX(i, 4) {
            const float scaled = f32_of_bits(part[group * 4 + i]) * of_row[i / 2];
            uint32_t &sum = acc[group * 4 + i];

            sum = bits_of_f32(fmaf(scaled, i % 2 ? of_col.y : of_col.x, f32_of_bits(sum)));
        }
    }
}

// The tensor cores accumulate FP8 with only about 13 bits, and know nothing of block scales. So
// each k-tile is accumulated apart and then promoted: added in f32 on the CUDA cores, while the
// other consumer has the tensor cores.
template <typename T, uint32_t SET, bool IS_SCALED>
KERNEL_INLINE void accumulate_with_promotion(const launch_config &launch, const Mainloop &loop,
                                             PipelineState &pipe, typename T::Accumulators &acc)
{
    constexpr int PARTS = T::COLS / T::PART_COLS;
    uint32_t k_tile = 0;

    clear_acc<T>(acc);
    NO_UNROLL
    do {
        const float *scales = (const float *)(shared_memory + pipe.scales<T::COLS>(launch));

        mbarrier_wait(pipe.full, pipe.phase);
        FOR_EACH_INDEX(i, PARTS) {
            const int col = i * T::PART_COLS;
            uint32_t part[T::PART_COLS / 2];

            WITH_WGMMA_KIND(SET, loop.wgmma_kind,
                            multiply_part<M>(part, pipe.data + loop.a_offset,
                                             pipe.data + loop.b_offset + col * LINE_BYTES));
            if (!IS_SCALED && i == PARTS - 1)
                loop.releaser.release(pipe.empty());
            if constexpr (IS_SCALED)
                promote_scaled(acc[0] + col / 2, part, scales + loop.first_row,
                               scales + launch.tile_rows + col);
            else
                promote(acc[0] + col / 2, part);
        }
        if constexpr (IS_SCALED) {
            fence_async_proxy();
            __syncwarp();
            loop.releaser.release(pipe.empty());
        }
        pipe.advance(launch);
    } while (++k_tile < loop.k_tiles);
    signal_order(loop);
}

// With few columns, a k-tile's time is mostly latency, so two are in flight.
template <typename T>
KERNEL_INLINE void accumulate_fp8_in_pairs(const launch_config &launch, const Mainloop &loop,
                                           PipelineState &pipe, typename T::Accumulators &acc)
{
    clear_acc<T>(acc);
    NO_UNROLL
    for (uint32_t pairs = loop.k_tiles / 2; pairs > 0; pairs--) {
        typename T::Accumulators first, second;
        const uint32_t of_first = issue_stage<T, WGMMA_E4M3_E4M3>(launch, loop, pipe, first, false);
        const uint32_t of_second =
            issue_stage<T, WGMMA_E4M3_E4M3>(launch, loop, pipe, second, false);

        wgmma_wait<1>();
        fence_acc(first[0]);
        loop.releaser.release(of_first);
        promote(acc[0], first[0]);
        wgmma_wait<0>();
        fence_acc(second[0]);
        loop.releaser.release(of_second);
        promote(acc[0], second[0]);
    }
    if (loop.k_tiles % 2) {
        typename T::Accumulators last;
        const uint32_t of_last = issue_stage<T, WGMMA_E4M3_E4M3>(launch, loop, pipe, last, false);

        wgmma_wait<0>();
        fence_acc(last[0]);
        loop.releaser.release(of_last);
        promote(acc[0], last[0]);
    }
    signal_order(loop);
}

template <typename T>
KERNEL_INLINE void run_mainloop(const launch_config &launch, const Mainloop &loop,
                                PipelineState &pipe, typename T::Accumulators &acc)
{

    if constexpr (CAN_PROMOTE(T::M64_BLOCKS, T::COLS, T::REGISTERS)) {
        if (loop.is_scaled)
            return accumulate_with_promotion<T, SCALABLE, true>(launch, loop, pipe, acc);
        if (loop.wgmma_kind == WGMMA_E4M3_E4M3) {
            if constexpr (3 * T::COUNT + 40 <= T::REGISTERS)
                return accumulate_fp8_in_pairs<T>(launch, loop, pipe, acc);
            else
                return accumulate_with_promotion<T, COMMONEST_FP8, false>(launch, loop, pipe, acc);
        }
        if (loop.wgmma_kind > WGMMA_E4M3_E4M3)
            return accumulate_with_promotion<T, ANY_FP8 & ~COMMONEST_FP8, false>(launch, loop, pipe,
                                                                                 acc);
    }
    WITH_WGMMA_KIND(~ANY_FP8, loop.wgmma_kind, accumulate_directly<T, M>(launch, loop, pipe, acc));
}

// For a consumer whose rows all lie past D's edge. Multiplying them would only draw power.
KERNEL_INLINE void skip_mainloop(const launch_config &launch, const Mainloop &loop,
                                 PipelineState &pipe)
{
    NO_UNROLL
    for (uint32_t left = loop.k_tiles; left > 0; left--, pipe.advance(launch)) {
        mbarrier_wait(pipe.full, pipe.phase);
        loop.releaser.release(pipe.empty());
    }
    signal_order(loop);
}

// Of a tile, in D.
struct Origin {
    uint32_t row, col;
};

KERNEL_INLINE uint32_t offset_in_part(const operand_load &from, uint32_t line)
{
    return line > from.last_start ? from.edge_bytes : 0;
}

// The shuffles tell the compiler that the warp does not diverge over these.
KERNEL_INLINE Mainloop mainloop_for(const launch_config &launch, const gemm_params &gemm,
                                    bool may_be_scaled, uint32_t k_tiles, uint32_t first_row,
                                    const Origin &tile, MmaOrder order)
{
    return {__shfl_sync(~0u, gemm.wgmma_kind, 0),
            __shfl_sync(~0u, k_tiles, 0),
            first_row,
            __shfl_sync(~0u, first_row * LINE_BYTES + offset_in_part(gemm.a, tile.row), 0),
            __shfl_sync(~0u, launch.b_offset + offset_in_part(gemm.b, tile.col), 0),
            order,
            may_be_scaled && __any_sync(~0u, gemm.is_scaled) != 0,
            StageReleaser(launch)};
}

#endif
