/* The CPU's kernels that other files name. Each takes its struct from kernels/common/args.h, and
 * the workspace. */
#ifndef KERNELS_CPU_FUNCTIONS_H
#define KERNELS_CPU_FUNCTIONS_H

#include "kernels/common/args.h"

/* Rows are handled in runs of at most this many elements, which stay in the first-level cache. */
#define RUN_ELEMENTS 1024

/* The side of the tiles in which a complex product is listed. */
#define COMPLEX_BLOCK 256

/* These take a struct product_list. */
void cpu_matmul_f32(const void *product_list, void *workspace);
void cpu_matmul_f64(const void *product_list, void *workspace);
void cpu_matmul_complex(const void *product_list, void *workspace);

void cpu_softmax_f32(const void *rows_args, void *workspace);
void cpu_softmax_f64(const void *rows_args, void *workspace);
void cpu_normalise_f32(const void *rows_args, void *workspace);
void cpu_normalise_f64(const void *rows_args, void *workspace);
void cpu_amax_f32(const void *rows_args, void *workspace);
void cpu_amax_f64(const void *rows_args, void *workspace);
void cpu_copy(const void *copy_args, void *workspace);
void cpu_inspect(const void *inspect_args, void *workspace);

#endif
