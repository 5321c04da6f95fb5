/* What a configuration should take, in nanoseconds, or INFINITY if it cannot keep to a plan's
 * cap. */
#ifndef KERNELS_HOPPER_MATMUL_COST_H
#define KERNELS_HOPPER_MATMUL_COST_H

#include "kernels/hopper/matmul/config.h"

/* `config` is NULL for a product that goes to the wide kernels. */
double product_ns(const struct kernel_config *config, const struct operand_path *path,
                  const struct target *target);

/* A mask of enum k_decomposition. */
unsigned decompositions_of_product(const struct kernel_config *config,
                                   const struct operand_path *path, const struct target *target);

/* Of the members that share the group's launch. */
double group_launch_ns(const struct kernel_config *config, const struct call *first,
                       const struct target *target);

#endif
