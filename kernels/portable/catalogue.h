/* The portable family runs every valid call on any GPU, without matrix cores. Each .hip file is
 * compiled for every AMD and NVIDIA architecture, with a target_*.h that adapts it. family.c has
 * the solutions, which estimate a call's time and fill in a kernel's arguments. This file lists the
 * kernels, for both their source and that host code. */
#ifndef KERNELS_PORTABLE_CATALOGUE_H
#define KERNELS_PORTABLE_CATALOGUE_H

#define PORTABLE_THREADS 256

/* X(tile_m, tile_n) */
#define PORTABLE_TILE_LIST(X) X(64, 64) X(128, 128)

/* X(name, struct of its arguments) */
#define PORTABLE_SINGLE_KERNEL_LIST(X) \
    X(softmax, rows_args)              \
    X(normalise, rows_args)            \
    X(amax, rows_args)                 \
    X(softmax_f64, rows_args)          \
    X(normalise_f64, rows_args)        \
    X(amax_f64, rows_args)             \
    X(copy, copy_args)                 \
    X(copy_pitched, pitched_copies)    \
    X(transform, transform_args)       \
    X(inspect, inspect_args)           \
    X(general_f32, product_list)       \
    X(general_f64, product_list)       \
    X(general_complex, product_list)   \
    X(finish_f32, product_list)        \
    X(finish_f64, product_list)

#define GENERAL_TILE 64
#define COMPLEX_TILE 16

/* Amax cuts rows into pieces of this many elements a thread, so that one long row fills a GPU. */
#define AMAX_ELEMENTS_PER_THREAD 32

#endif
