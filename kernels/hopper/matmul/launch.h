/* The steps for the wgmma kernels. */
#ifndef KERNELS_HOPPER_MATMUL_LAUNCH_H
#define KERNELS_HOPPER_MATMUL_LAUNCH_H

#include "kernels/hopper/matmul/geometry.h"

/* A product whose operands wgmma can take as they lie. */
struct ready_product {
    struct matmul_args matmul;
    struct tensor scales[SIDE_COUNT];
    /* For a gated activation, how many lines into A or B the up half begins. Packing can make this
     * differ from the matmul's up_row and up_col, which hold for the epilogue's tensors. */
    uint64_t up_lines[SIDE_COUNT];
};

void launch_product(const struct kernel_config *config, const struct operand_path *path,
                    const struct launch_geometry *geometry, const struct ready_product *product,
                    struct steps *steps);

/* Whether a member of a group needs no kernel but the group's own. */
bool joins_group_launch(const struct operand_path *path);

/* Runs those members. */
void launch_group(const struct kernel_config *config, const struct call *first,
                  const struct target *target, struct steps *steps);

#endif
