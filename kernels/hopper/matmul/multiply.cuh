// The warpgroups' loops over k. A kernel holds one for each multiplier, and one epilogue for all.
#ifndef KERNELS_HOPPER_MATMUL_MULTIPLY_CUH
#define KERNELS_HOPPER_MATMUL_MULTIPLY_CUH

#include "kernels/hopper/matmul/ring.cuh"
#include "kernels/hopper/matmul/wgmma.cuh"

template <int SLABS_, int COLS_, int REGISTERS_> struct Tile {
    static constexpr int SLABS = SLABS_, COLS = COLS_, REGISTERS = REGISTERS_;
    static constexpr int COUNT = COLS / 2; // of a thread's sums in a slab
    static constexpr int PART_COLS = PROMOTED_COLS(COLS);
    using Sums = uint32_t[SLABS][COUNT];
};

template <typename T> KERNEL_INLINE void clear_sums(typename T::Sums &sums)
{
    FOR_EACH_INDEX(i, T::SLABS * T::COUNT)
        sums[i / T::COUNT][i % T::COUNT] = 0;
}

// How two warpgroups keep out of step, so that one sums while the other finishes a tile.
struct Turn {
    uint32_t own, phase; // the barrier to wait on
    uint32_t step;       // before this one; 0: the caller waits, if at all
    uint32_t next;       // the barrier to arrive on after the last step, or 0
};

// A warpgroup's pass over one share.
struct Pass {
    uint32_t multiplier, steps;
    uint32_t first_row;          // in the block's tile
    uint32_t a_offset, b_offset; // of its first lines, in a stage
    Turn turn;
    bool is_scaled;
    Releaser releaser;
};

template <multiplier M> struct Form {
    static constexpr bool A_LIES_ACROSS = M < MULTIPLY_TF32 && M & 2;
    static constexpr bool B_LIES_ACROSS = M < MULTIPLY_TF32 && M & 1;
};

// Sets of multipliers.
constexpr uint32_t COMMONEST_FP8 = 1 << MULTIPLY_E4M3_E4M3, ANY_FP8 = ~0u << MULTIPLY_E4M3_E4M3;
constexpr uint32_t SCALABLE =
    ANY_FP8 | 1 << MULTIPLY_F16_KK | 1 << MULTIPLY_BF16_KK | 1 << MULTIPLY_TF32;

// Runs the statement with M as the chosen one of a set.
#define AS_BRANCH(name, types, last_operands, set, chosen, ...)                   \
    if constexpr (constexpr multiplier M = MULTIPLY_##name; (set) >> M & 1)       \
        if ((chosen) == M || ((set) & ((1 << MULTIPLIER_COUNT) - 1)) >> M == 1) { \
            __VA_ARGS__;                                                          \
            break;                                                                \
        }
#define WITH_MULTIPLIER(set, chosen, ...)                    \
    do {                                                     \
        MULTIPLIER_LIST(AS_BRANCH, set, chosen, __VA_ARGS__) \
    } while (false)

template <multiplier M, int COUNT>
KERNEL_INLINE void issue_step(uint32_t (&sums)[COUNT], uint32_t a, uint32_t b, bool keep)
{
    FOR_EACH_INDEX(quarter, WGMMAS_PER_STEP)
        wgmma<M>(sums, describe_slabs<Form<M>::A_LIES_ACROSS>(a, quarter),
                 describe_slabs<Form<M>::B_LIES_ACROSS>(b, quarter), keep || quarter > 0);
}

KERNEL_INLINE void pass_turn(const Pass &pass)
{
    if (pass.turn.next && lane_id() == 0)
        barrier_arrive(pass.turn.next);
}

// Returns the stage's barrier, to be released when its products are done.
template <typename T, multiplier M>
KERNEL_INLINE uint32_t issue_stage(const crew &team, const Pass &pass, Cursor &cursor,
                                   typename T::Sums &sums, bool keep)
{
    const uint32_t a = cursor.data + pass.a_offset, empty = cursor.empty();

    barrier_wait(cursor.full, cursor.phase);
    wgmma_begin();
    FOR_EACH_INDEX(slab, T::SLABS)
        issue_step<M>(sums[slab], a + slab * SLAB_BYTES, cursor.data + pass.b_offset, keep);
    wgmma_commit();
    cursor.advance(team);
    return empty;
}

// One stage's products stay in flight while the next stage's are issued.
template <typename T, multiplier M>
KERNEL_INLINE void sum_directly(const crew &team, const Pass &pass, Cursor &cursor,
                                typename T::Sums &sums)
{
    uint32_t in_use = issue_stage<T, M>(team, pass, cursor, sums, false);

    NO_UNROLL
    for (uint32_t step = 1; step < pass.steps; step++) {
        if (step == pass.turn.step)
            barrier_wait(pass.turn.own, pass.turn.phase);

        const uint32_t next = issue_stage<T, M>(team, pass, cursor, sums, true);

        wgmma_await<1>();
        pass.releaser.release(in_use);
        in_use = next;
    }
    pass_turn(pass);
    wgmma_await<0>();
    FOR_EACH_INDEX(slab, T::SLABS)
        pin_sums(sums[slab]);
    pass.releaser.release(in_use);
}

template <multiplier M, int COUNT>
KERNEL_INLINE void sum_part(uint32_t (&part)[COUNT], uint32_t a, uint32_t b)
{
    wgmma_begin();
    issue_step<M>(part, a, b, false);
    wgmma_commit();
    wgmma_await<0>();
    pin_sums(part);
}

template <int COUNT> KERNEL_INLINE void add_part(uint32_t *sums, const uint32_t (&part)[COUNT])
{
    FOR_EACH_INDEX(i, COUNT)
        sums[i] = bits_of_f32(f32_of_bits(sums[i]) + f32_of_bits(part[i]));
}

// The scales are those of the slab's first row and of the part's first column.
template <int COUNT>
KERNEL_INLINE void add_scaled_part(uint32_t *sums, const uint32_t (&part)[COUNT],
                                   const float *row_scales, const float *col_scales)
{
    const uint32_t lane = thread_id() % 32, row = thread_id() / 32 % 4 * STRIP_ROWS + lane / 4;
    const float of_row[2] = {row_scales[row], row_scales[row + 8]};

    FOR_EACH_INDEX(group, COUNT / 4) {
        const float2 of_col = ((const float2 *)col_scales)[group * 4 + lane % 4];

        FOR_EACH_INDEX(i, 4) {
            const float scaled = f32_of_bits(part[group * 4 + i]) * of_row[i / 2];
            uint32_t &sum = sums[group * 4 + i];

            sum = bits_of_f32(fmaf(scaled, i % 2 ? of_col.y : of_col.x, f32_of_bits(sum)));
        }
    }
}

// The tensor cores sum FP8 with only about 13 bits, and know nothing of block scales. So each step
// is summed apart and then added in f32, while the other warpgroup has the tensor cores.
template <typename T, uint32_t SET, bool IS_SCALED>
KERNEL_INLINE void sum_in_two_levels(const crew &team, const Pass &pass, Cursor &cursor,
                                     typename T::Sums &sums)
{
    constexpr int PARTS = T::COLS / T::PART_COLS;
    uint32_t step = 0;

    clear_sums<T>(sums);
    NO_UNROLL
    do {
        const float *scales = (const float *)(shared_memory + cursor.scales<T::COLS>(team));

        barrier_wait(cursor.full, cursor.phase);
        FOR_EACH_INDEX(i, PARTS) {
            const int col = i * T::PART_COLS;
            uint32_t part[T::PART_COLS / 2];

            WITH_MULTIPLIER(SET, pass.multiplier,
                            sum_part<M>(part, cursor.data + pass.a_offset,
                                        cursor.data + pass.b_offset + col * LINE_BYTES));
            if (!IS_SCALED && i == PARTS - 1)
                pass.releaser.release(cursor.empty());
            if constexpr (IS_SCALED)
                add_scaled_part(sums[0] + col / 2, part, scales + pass.first_row,
                                scales + team.tile_rows + col);
            else
                add_part(sums[0] + col / 2, part);
        }
        if constexpr (IS_SCALED) {
            __syncwarp();
            pass.releaser.release(cursor.empty());
        }
        cursor.advance(team);
    } while (++step < pass.steps);
    pass_turn(pass);
}

// A narrow tile's step is mostly latency, so it has two in flight.
template <typename T>
KERNEL_INLINE void sum_fp8_in_pairs(const crew &team, const Pass &pass, Cursor &cursor,
                                    typename T::Sums &sums)
{
    clear_sums<T>(sums);
    NO_UNROLL
    for (uint32_t pairs = pass.steps / 2; pairs > 0; pairs--) {
        typename T::Sums first, second;
        const uint32_t of_first =
            issue_stage<T, MULTIPLY_E4M3_E4M3>(team, pass, cursor, first, false);
        const uint32_t of_second =
            issue_stage<T, MULTIPLY_E4M3_E4M3>(team, pass, cursor, second, false);

        wgmma_await<1>();
        pin_sums(first[0]);
        pass.releaser.release(of_first);
        add_part(sums[0], first[0]);
        wgmma_await<0>();
        pin_sums(second[0]);
        pass.releaser.release(of_second);
        add_part(sums[0], second[0]);
    }
    if (pass.steps % 2) {
        typename T::Sums last;
        const uint32_t of_last =
            issue_stage<T, MULTIPLY_E4M3_E4M3>(team, pass, cursor, last, false);

        wgmma_await<0>();
        pin_sums(last[0]);
        pass.releaser.release(of_last);
        add_part(sums[0], last[0]);
    }
    pass_turn(pass);
}

template <typename T>
KERNEL_INLINE void sum_share(const crew &team, const Pass &pass, Cursor &cursor,
                             typename T::Sums &sums)
{

    if constexpr (CAN_PROMOTE(T::SLABS, T::COLS, T::REGISTERS)) {
        if (pass.is_scaled)
            return sum_in_two_levels<T, SCALABLE, true>(team, pass, cursor, sums);
        if (pass.multiplier == MULTIPLY_E4M3_E4M3) {
            if constexpr (3 * T::COUNT + 40 <= T::REGISTERS)
                return sum_fp8_in_pairs<T>(team, pass, cursor, sums);
            else
                return sum_in_two_levels<T, COMMONEST_FP8, false>(team, pass, cursor, sums);
        }
        if (pass.multiplier > MULTIPLY_E4M3_E4M3)
            return sum_in_two_levels<T, ANY_FP8 & ~COMMONEST_FP8, false>(team, pass, cursor, sums);
    }
    WITH_MULTIPLIER(~ANY_FP8, pass.multiplier, sum_directly<T, M>(team, pass, cursor, sums));
}

// For a warpgroup whose rows all lie past D's edge. Summing them would only draw power.
KERNEL_INLINE void sit_out(const crew &team, const Pass &pass, Cursor &cursor)
{
    NO_UNROLL
    for (uint32_t left = pass.steps; left > 0; left--, cursor.advance(team)) {
        barrier_wait(cursor.full, cursor.phase);
        pass.releaser.release(cursor.empty());
    }
    pass_turn(pass);
}

// Of a tile, in D.
struct Origin {
    uint32_t row, col;
};

KERNEL_INLINE uint32_t offset_in_part(const feed &from, uint32_t line)
{
    return line > from.last_start ? from.edge_bytes : 0;
}

// The shuffles tell the compiler that the warp does not diverge over these.
KERNEL_INLINE Pass pass_for(const crew &team, const job &work, bool may_be_scaled, uint32_t steps,
                            uint32_t first_row, const Origin &tile, Turn turn)
{
    return {__shfl_sync(~0u, work.multiplier, 0),
            __shfl_sync(~0u, steps, 0),
            first_row,
            __shfl_sync(~0u, first_row * LINE_BYTES + offset_in_part(work.a, tile.row), 0),
            __shfl_sync(~0u, team.b_offset + offset_in_part(work.b, tile.col), 0),
            turn,
            may_be_scaled && __any_sync(~0u, work.a_scales.address != 0) != 0,
            Releaser(team)};
}

#endif
