/* The steps that copy a panel's operands and block scales into the workspace. */
#ifndef KERNELS_HOPPER_MATMUL_PACKING_H
#define KERNELS_HOPPER_MATMUL_PACKING_H

#include "kernels/hopper/matmul/launch.h"
#include "kernels/hopper/matmul/panels.h"

struct panel {
    const struct operand_path *path;
    const struct panel_layout *layout;
    uint64_t workspace;
    struct place origin, size;
    bool is_ready[SIDE_COUNT]; /* the panel before left this side in the workspace */
};

/* Also points the product at its operands, wherever they then lie. */
void pack_panel(const struct panel *panel, struct ready_product *product, struct steps *steps);

#endif
