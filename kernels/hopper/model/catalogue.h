/* Hopper's kernels for attention, RoPE, gather, argmax and the elementwise operation, other than
 * attention on tensor cores. kernels.cu builds the portable ones with programmatic dependent
 * launch, and those take every valid call. They spend most of their instructions on strides and
 * types, so elementwise.cu has a leaner kernel for the usual elementwise calls.
 *
 * In a decoder's step, RoPE and the RMS norm have almost nothing to do, and all that counts is the
 * time from the end of the kernel before to their own. few_tokens.cu has kernels for that case,
 * which work out their addresses before the wait and have few instructions after it. */
#ifndef KERNELS_HOPPER_MODEL_CATALOGUE_H
#define KERNELS_HOPPER_MODEL_CATALOGUE_H

#include "kernels/common/args.h"

/* A thread of the leaner kernel takes so many elements at a time, in aligned accesses. */
#define VECTOR_ELEMENTS 8
#define VECTOR_ALIGNMENT 16

/* A block of the RMS norm for few tokens has one row, and each of its threads so many vectors. */
#define FEW_TOKENS_THREADS 256
#define MAX_NORM_VECTORS 4

struct few_rmsnorm_args {
    struct signal signal;
    struct rows_args rows;
};

#endif
