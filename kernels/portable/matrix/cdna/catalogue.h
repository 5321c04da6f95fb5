/* Kernels that are written for CDNA alone: gfx90a, gfx942 and gfx950. They belong to each chip's
 * matrix family, whose other kernels stand in if these are switched off.
 *
 * The ping-pong kernels (pingpong.h) take large products. A block's eight waves are in two groups,
 * and each SIMD has one wave of each. While one group multiplies, the other moves data, and at each
 * barrier they change roles. The decode kernels (matrix_decode.hip) take a few tokens against many
 * lines of weights, and are built to keep loads in flight.
 *
 * This file lists the kernels, for both their source and the host code that launches them. */
#ifndef KERNELS_PORTABLE_MATRIX_CDNA_CATALOGUE_H
#define KERNELS_PORTABLE_MATRIX_CDNA_CATALOGUE_H

#include "kernels/portable/matrix/scaled_args.h"

#define CDNA_THREADS 512

/* An operand's address and strides must be multiples of this many bytes, and the lines of a tile
 * must lie within the reach of a buffer instruction's offset. */
#define CDNA_ALIGNMENT 16
#define BUFFER_REACH 0x7fffffffu

#define PINGPONG_SIDE 256
#define PINGPONG_STEP_BYTES 128

/* What the ping-pong kernels multiply. One kernel has the mainloops for all floats, so that the
 * epilogue is compiled once, and another has that for i8. */
enum pingpong_input {
    INPUT_half,
    INPUT_fp8,
    INPUT_tf32,
    INPUT_mx,
    INPUT_i8
};

/* Their `formats` are the usual ones, or for MX this one, plus the input times FORMAT_LIMIT. */
#define BOTH_FP4 4
#define FORMAT_LIMIT 8

/* The MX mainloop takes its scales packed. For each 64 lines and 128 elements of k there is a word
 * for each lane, whose four bytes are for the four squares of 16 lines. The tensor's strides count
 * bytes, and its rows are those groups of lines. */
#define MX_GROUP_LINES 64
#define MX_GROUP_DEPTH 128
#define MX_GROUP_BYTES 256
#define MX_BLOCK_DEPTH 32

struct mx_scale_args {
    struct block_scales from;
    struct tensor to;
    struct place size;      /* of the operand, in lines, elements of k and matrices */
    uint32_t groups, depth; /* of the packed scales: whole tiles, and whole steps */
};

/* A decode kernel's tile is one square. `portable_matrix_decode` multiplies two operands of one
 * width, and `portable_matrix_decode_narrow` weights of 8 or 4 bits by 16-bit tokens. */
#define DECODE_STEP_BYTES 128
#define DECODES_FP8 4 /* in the formats of the first */

struct decode_args {
    struct matrix_args matrix;
    struct block_scales scales; /* of the weights */
    struct tensor zeros;        /* of integer weights, with the shape and type of their scales */
    uint32_t weights_are_a;
    uint32_t token_tiles, line_tiles, padding;
};

#endif
