/* Products that the matrix cores cannot take as they lie: mixed types, compute types, block scales,
 * gates, bias gradients and complex numbers. A packed solution copies such an operand into the
 * workspace, K-major and in a type that holds its values exactly, and runs one of the family's
 * usual kernels on the copy. If that kernel's epilogue will not do, the sums go to the workspace
 * too, and another kernel finishes them.
 *
 * form.c decides what each operand becomes, panels.c cuts the product so that all this fits the
 * workspace, and lower.c adds the steps. This file has the kernels' arguments. */
#ifndef KERNELS_PORTABLE_MATRIX_PACKED_CATALOGUE_H
#define KERNELS_PORTABLE_MATRIX_PACKED_CATALOGUE_H

#include "kernels/portable/matrix/scaled_args.h"

#define PACK_THREADS 256

/* A thread packs so many neighbours along k. */
#define PACK_RUN_f32 8
#define PACK_RUN_f64 2

/* A value with more bits than bf16 has is split into up to three terms, each a bf16. Every term of
 * A is multiplied by every term of B. These passes lie end to end along k, with the largest last.
 */
#define MAX_TERMS 3

struct pack_args {
    struct tensor from, to;
    struct conversion conversion;
    struct place origin, size; /* in lines, elements of k and matrices */
    uint32_t pass_depth;       /* the size's k, padded with zeros */
    uint32_t passes;
    uint32_t terms; /* two bits for each pass */
    /* A complex element becomes two along k. Each line of B becomes two, of which one gives the
     * real part of the product and one the imaginary. */
    uint32_t conjugates, doubles_lines, padding;
};

/* A thread finishes so many sums of a row, which lie this far apart. */
#define FINISH_VALUES 4
#define FINISH_STEP 64

struct finish_args {
    struct matmul_args matmul;
    struct complex_epilogue complex_epilogue;
    struct place origin, size; /* of the panel in D */
    struct tensor sums;
    uint64_t up_sums;       /* for a gate, how many elements further the second half's lie */
    uint64_t keeps_results; /* in the place of the sums, for a bias gradient */
};

/* A block sums so many lines. */
#define SUMMED_LINES 8

/* A sum that spans several panels passes from one to the next through `carried`. */
struct line_sum_args {
    struct tensor from, to;
    struct place size;
    uint64_t carried;
    uint32_t is_first, is_last;
};

/* The kernels that multiply each 128 elements of k by their f32 scales. That for 16-bit floats has
 * its totals in f32. That for i8 has them in f64, which leaves registers for half the columns. Its
 * blocks have half the rows too, so that two share a compute unit and one promotes while the other
 * multiplies. */
#define SCALED_DEPTH_SHIFT 7
#define SCALED_SIDE_f32 128
#define SCALED_SIDE_f64 64
#define SCALED_STEP_BYTES(chip) (RING_BYTES_##chip > 0 ? 128 : 64)
#define SCALED_WAVES_M(real) (SCALED_SIDE_##real / 32)
#define SCALED_WAVES_N 2
#define SCALED_THREADS(chip, real) MATRIX_THREADS(chip, SCALED_WAVES_M(real), SCALED_WAVES_N)
#define SCALED_SHARED_BYTES(chip, real)                                     \
    MATRIX_SHARED_BYTES(chip, real, SCALED_SIDE_##real, SCALED_SIDE_##real, \
                        SCALED_STEP_BYTES(chip), SCALED_WAVES_M(real))

#endif
