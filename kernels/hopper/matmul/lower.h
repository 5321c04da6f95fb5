#ifndef KERNELS_HOPPER_MATMUL_LOWER_H
#define KERNELS_HOPPER_MATMUL_LOWER_H

#include "kernels/hopper/matmul/config.h"

/* Adds all the steps of one product: for each panel its packing, its GEMM and any epilogue that is
 * not fused, and then the outputs beside D. `config` is NULL for the wide kernels. */
void lower_product(const struct kernel_config *config, struct operand_path *path,
                   const struct target *target, struct steps *steps);

#endif
