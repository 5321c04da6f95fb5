// A chip's matrix instructions, as one interface. A wave multiplies 16 lines of A by 16 of B over a
// slice of k. Both operands get their k in the same order, and which order does not matter, so a
// lane takes 16 neighbouring bytes of a line and feeds them to as many instructions as they fill.
//
// Each of the headers below defines:
//   SLICE_BYTES, ACC_PER_LANE   the bytes of k and the accumulators of one multiply()
//   LOAD_ALIGNMENT              that load_chunk() needs
//   COPIES_TO_SHARED            if the chip has what async_mainloop.h needs
//   UNROLLS_DRAIN               if results.h should read all of a thread's runs of a band at once
//   operand_coord()             where a lane reads in a slice
//   load_operand(), Operand     what it gets there
//   acc_coord()                 where each of a lane's accumulators lies in the square
//   multiply()
#ifndef KERNELS_PORTABLE_MATRIX_CORES_H
#define KERNELS_PORTABLE_MATRIX_CORES_H

#include "kernels/portable/matrix/catalogue.h"

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)

// The build names the chip in MATRIX_CHIP.
#define IS_CHIP(chip) (JOIN(NUMBER_OF_, MATRIX_CHIP) == NUMBER_OF_##chip)
#define NUMBER_OF_gfx90a 1
#define NUMBER_OF_gfx942 2
#define NUMBER_OF_gfx950 3
#define NUMBER_OF_gfx1100 4
#define NUMBER_OF_gfx1201 5
#define NUMBER_OF_sm_80 6

namespace
{

constexpr int LANES = JOIN(LANES_, MATRIX_CHIP);
constexpr int CHUNK_BYTES = sizeof(Chunk);

enum Side {
    SIDE_A,
    SIDE_B
};

// In a panel, a line and a byte of it. Among accumulators, a row and a column.
struct Coord {
    uint32_t row, col;
};

template <matrix_kind KIND> struct Numbers {
    using Accumulator = float;
};

template <> struct Numbers<KIND_i8> {
    using Accumulator = int32_t;
};

template <> struct Numbers<KIND_f64> {
    using Accumulator = double;
};

template <int WORDS> KERNEL_INLINE Vector<uint32_t, WORDS> part_of(const Chunk &chunk, int part)
{
    Vector<uint32_t, WORDS> words;

    FOR_EACH_INDEX(i, WORDS)
        words[i] = chunk[part * WORDS + i];
    return words;
}

} // namespace

// Runs an instruction whose operands have this many words on each part of the chunks a and b.
#define ON_PARTS(words, INSTRUCTION, name) \
    FOR_EACH_INDEX(part, 4 / (words))      \
    INSTRUCTION(name, part_of<words>(a, part), part_of<words>(b, part), acc)

#if IS_CHIP(sm_80)
#include "kernels/portable/matrix/cores_mma.h"
#elif IS_CHIP(gfx1100) || IS_CHIP(gfx1201)
#include "kernels/portable/matrix/cores_wmma.h"
#else
#include "kernels/portable/matrix/cores_mfma.h"
#endif

#endif
