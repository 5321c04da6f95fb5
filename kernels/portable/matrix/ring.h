// Summing a tile on a chip that copies from memory to shared memory without registers. Later steps
// are on their way round a ring of stages while the waves multiply one. What cannot be copied is
// left to sums.h.
#ifndef KERNELS_PORTABLE_MATRIX_RING_H
#define KERNELS_PORTABLE_MATRIX_RING_H

#include "kernels/portable/matrix/copies.h"
#include "kernels/portable/matrix/sums.h"

namespace
{

template <typename T, bool A_IS_ACROSS, bool B_IS_ACROSS> struct Ring : T {
    using A = CopiedPanel<typename T::A, A_IS_ACROSS>;
    using B = CopiedPanel<typename T::B, B_IS_ACROSS>;

    static constexpr int STAGES = STAGE_COUNT(JOIN(RING_BYTES_, MATRIX_CHIP), T::STAGE_BYTES);
    static constexpr uint32_t LAST_STAGE = (STAGES - 1) * T::STAGE_BYTES;
};

// A wave's operands for one slice of k.
template <typename R> struct Slice {
    Operand a[R::DOWN], b[R::ACROSS];
};

template <typename R>
KERNEL_INLINE Slice<R> read_slice(const char *shared, uint32_t a_at, uint32_t b_at, int number)
{
    Slice<R> slice;

    FOR_EACH_INDEX(i, R::DOWN)
        slice.a[i] = read_operand<typename R::A>(shared, a_at, i, number);
    FOR_EACH_INDEX(j, R::ACROSS)
        slice.b[j] = read_operand<typename R::B>(shared + R::A::BYTES, b_at, j, number);
    return slice;
}

template <typename R, int FORMATS>
KERNEL_INLINE void multiply_slice(const Slice<R> &slice, typename R::Sums &sums)
{
    FOR_EACH_INDEX(i, R::DOWN)
        FOR_EACH_INDEX(j, R::ACROSS)
            multiply<R::KIND, FORMATS>(slice.a[i], slice.b[j], sums[i][j]);
}

// Past the last step the group is empty, so that every wait can count on as many groups.
template <typename R>
KERNEL_INLINE void fill_stage(Copier &a, Copier &b, bool has_step, char *stage)
{
    start_copies<typename R::A>(a, has_step, stage);
    start_copies<typename R::B>(b, has_step, stage + R::A::BYTES);
    close_copy_group();
}

// Each slice is multiplied while the next is read, so there is work in hand after each barrier. The
// first in hand is zeros. It ends with a barrier, after which shared memory is free.
template <typename R, int FORMATS>
KERNEL_INLINE void run_ring(const matmul_args &args, const Stretch &stretch, const Feed &a_feed,
                            const Feed &b_feed, char *shared, typename R::Sums &sums)
{
    using A = typename R::A;
    using B = typename R::B;
    const Spot wave = wave_spot<R>(afresh(thread_id()));
    Copier a = copier_of<A>(args.a, a_feed, stretch.rows, stretch.first_step);
    Copier b = copier_of<B>(args.b, b_feed, stretch.cols, stretch.first_step);
    const uint32_t a_at = copied_reading_offset<A>(SIDE_A, wave.row * R::WAVE_M);
    const uint32_t b_at = copied_reading_offset<B>(SIDE_B, wave.col * R::WAVE_N);
    uint32_t full = 0, emptied = R::LAST_STAGE;
    int steps_left = (int)(stretch.end_step - stretch.first_step);
    Slice<R> in_hand = {};

    FOR_EACH_INDEX(stage, R::STAGES - 1)
        fill_stage<R>(a, b, stage < steps_left, shared + stage * R::STAGE_BYTES);
    NO_UNROLL
    for (; steps_left > 0; steps_left--) {
        await_copies_but_last<R::STAGES - 2>();
        block_barrier();
        FOR_EACH_INDEX(number, R::STEP_BYTES / SLICE_BYTES) {
            const Slice<R> next = read_slice<R>(shared, a_at + full, b_at + full, number);

            if (number == 0)
                fill_stage<R>(a, b, steps_left >= R::STAGES, shared + emptied);
            multiply_slice<R, FORMATS>(in_hand, sums);
            in_hand = next;
        }
        emptied = full;
        full = full == R::LAST_STAGE ? 0 : full + R::STAGE_BYTES;
    }
    multiply_slice<R, FORMATS>(in_hand, sums);
    block_barrier();
}

template <typename T, int FORMATS>
KERNEL_INLINE void run_halves_ring(const matmul_args &args, const Stretch &stretch, const Feed &a,
                                   const Feed &b, char *shared, typename T::Sums &sums)
{
    if (a.is_across && b.is_across)
        run_ring<Ring<T, true, true>, FORMATS>(args, stretch, a, b, shared, sums);
    else if (a.is_across)
        run_ring<Ring<T, true, false>, FORMATS>(args, stretch, a, b, shared, sums);
    else if (b.is_across)
        run_ring<Ring<T, false, true>, FORMATS>(args, stretch, a, b, shared, sums);
    else
        run_ring<Ring<T, false, false>, FORMATS>(args, stretch, a, b, shared, sums);
}

// Sums the stretch as far as both operands can be copied, and returns the first step that is left.
template <typename T>
KERNEL_INLINE uint32_t sum_copied_steps(const matmul_args &args, uint32_t formats, Stretch stretch,
                                        char *shared, typename T::Sums &sums)
{
    constexpr bool READS_TURNED = T::KIND == KIND_half;
    const place &at = stretch.origin;
    const Feed a = feed_of<typename T::A>(args.a, {at.row, 0, at.batch, at.outer}, stretch.rows,
                                          (uint32_t)args.k);
    const Feed b = feed_of<typename T::B>(args.b, {at.col, 0, at.batch, at.outer}, stretch.cols,
                                          (uint32_t)args.k);

    stretch.end_step = smaller(smaller(a.quick_steps, b.quick_steps), stretch.end_step);
    if (stretch.end_step <= stretch.first_step || (!READS_TURNED && (a.is_across || b.is_across)))
        return stretch.first_step;
    if constexpr (!READS_TURNED)
        run_ring<Ring<T, false, false>, 0>(args, stretch, a, b, shared, sums);
    else if (formats)
        run_halves_ring<T, SECOND_FORMAT_A | SECOND_FORMAT_B>(args, stretch, a, b, shared, sums);
    else
        run_halves_ring<T, 0>(args, stretch, a, b, shared, sums);
    return stretch.end_step;
}

} // namespace

#endif
