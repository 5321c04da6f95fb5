/* Which calls the scaled kernels take, and the form in which they take them. */
#ifndef KERNELS_HOPPER_SCALED_OPERANDS_H
#define KERNELS_HOPPER_SCALED_OPERANDS_H

#include "kernels/hopper/scaled/catalogue.h"
#include "kernels/ops/call.h"
#include "kernels/ops/steps.h"

enum scaled_kind {
    SCALED_PERSISTENT,
    SCALED_SPLIT
};

/* Fills in the operands, their scales and the sizes of one member of a group, which is enough to
 * judge it by. Returns false if a kernel of this kind cannot run it. */
bool scaled_outline(const struct call *call, enum scaled_kind kind, struct scaled_product *product);

/* Fills in the epilogue too, for a call that scaled_outline() has accepted. */
void scaled_describe(const struct call *call, enum scaled_kind kind,
                     struct scaled_product *product);

/* Describes a product's operands to TMA, and returns how many maps that takes. The product lies at
 * this offset in the step's data. */
uint32_t scaled_add_maps(const struct scaled_product *product, enum scaled_kind kind, uint32_t cols,
                         size_t offset, struct tensor_map_spec *maps);

#endif
