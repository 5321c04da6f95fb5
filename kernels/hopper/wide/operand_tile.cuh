// Copying a k-tile of A or B to shared memory, from any address and with any leading dimension.
#ifndef KERNELS_HOPPER_WIDE_OPERAND_TILE_CUH
#define KERNELS_HOPPER_WIDE_OPERAND_TILE_CUH

#include "kernels/common/args.h"
#include "kernels/hopper/ptx.cuh"
#include "kernels/hopper/wide/catalogue.h"

namespace wide
{

// A source file may name the type of its inputs' elements before it includes anything.
#ifdef WIDE_ELEMENT
using Element = WIDE_ELEMENT;
#else
using Element = real;
#endif

constexpr int PRODUCER_THREADS = 128;
constexpr int VECTOR = 16 / sizeof(Element);

// Writes zeros, and reads nothing, unless the source exists.
template <int BYTES> KERNEL_INLINE void copy_async(uint32_t to, const Element *from, bool exists)
{
    asm volatile("{ .reg .pred absent;\n"
                 "setp.eq.u32 absent, %3, 0;\n"
                 "cp.async.ca.shared.global.L2::128B [%0], [%1], %2, absent; }" ::"r"(to),
                 "l"(from), "n"(BYTES), "r"(uint32_t(exists))
                 : "memory");
}

template <int BYTES> KERNEL_INLINE void copy_async(uint32_t to, const Element *from)
{
    if constexpr (BYTES == 16)
        asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(to), "l"(from)
                     : "memory");
    else
        asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %2;" ::"r"(to), "l"(from),
                     "n"(BYTES)
                     : "memory");
}

// Lines of contiguous elements in global memory, with the distances to the matrix's edges.
struct Lines {
    const Element *first;
    uint64_t stride;
    int lines_left, run_left;
};

// Element i of a line goes to line * LINE_STEP + i * RUN_STEP, WIDTH elements to a copy.
template <int LINES, int RUN, int LINE_STEP, int RUN_STEP, int WIDTH, bool IS_WHOLE>
KERNEL_INLINE void copy_lines(uint32_t to, const Lines &lines)
{
    // A transposing warp takes 8 elements from each of 4 lines, to reach all the banks.
    constexpr int ACROSS = RUN_STEP > 1 ? 8 : RUN / WIDTH < 16 ? RUN / WIDTH : 16;
    constexpr int DOWN = PRODUCER_THREADS / ACROSS, BYTES = WIDTH * sizeof(Element);
    const uint32_t loader = thread_id() % PRODUCER_THREADS;
    const int line = loader / ACROSS, start = loader % ACROSS * WIDTH;
    const uint64_t stride = opaque(lines.stride);
    const Element *from = lines.first + line * stride + start;

    to = opaque(to + uint32_t((line * LINE_STEP + start * RUN_STEP) * sizeof(Element)));
#pragma unroll(IS_WHOLE ? LINES : 2)
    for (int down = 0; down < LINES; down += DOWN, from += DOWN * stride) {
        UNROLL
        for (int i = 0; i < RUN; i += ACROSS * WIDTH) {
            const uint32_t slot = to + (down * LINE_STEP + i * RUN_STEP) * sizeof(Element);

            if constexpr (IS_WHOLE)
                copy_async<BYTES>(slot, from + i);
            else
                copy_async<BYTES>(slot, from + i,
                                  down < lines.lines_left - line && i < lines.run_left - start);
        }
    }
}

template <int LINES, int RUN, int LINE_STEP, int RUN_STEP>
KERNEL_INLINE void copy_lines(uint32_t to, const Lines &lines)
{
    constexpr int WIDTH = RUN_STEP == 1 ? VECTOR : 1;
    const uint32_t misalignment =
        (reinterpret_cast<uint64_t>(lines.first) / sizeof(Element) | lines.stride) % WIDTH;

    if (lines.lines_left >= LINES && lines.run_left >= RUN && !misalignment)
        copy_lines<LINES, RUN, LINE_STEP, RUN_STEP, WIDTH, true>(to, lines);
    else
        copy_lines<LINES, RUN, LINE_STEP, RUN_STEP, 1, false>(to, lines);
}

// ROWS x DEPTH of an input. Where k is contiguous in the input it stays so, unless TRANSPOSES.
template <int ROWS, int DEPTH, bool TRANSPOSES> struct OperandTile {
    static constexpr int ROWS_PITCH = ROWS + WIDE_PADDING, DEPTH_PITCH = DEPTH + WIDE_PADDING;

    Element at[WIDE_OPERAND_ELEMENTS(ROWS, DEPTH)];

    __device__ __forceinline__ void load(const tensor &input, const Element *first, int rows_left,
                                         int depth_left)
    {
        const uint32_t to = __cvta_generic_to_shared(at);

        if (lies_by_columns(&input))
            copy_lines<DEPTH, ROWS, ROWS_PITCH, 1>(
                to, {first, input.col_stride, depth_left, rows_left});
        else
            copy_lines<ROWS, DEPTH, TRANSPOSES ? 1 : DEPTH_PITCH, TRANSPOSES ? ROWS_PITCH : 1>(
                to, {first, input.row_stride, rows_left, depth_left});
    }
};

} // namespace wide

#endif
