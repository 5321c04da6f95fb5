/* What the launches of the narrow family's two kinds of kernel share. */
#ifndef KERNELS_HOPPER_NARROW_LAUNCH_H
#define KERNELS_HOPPER_NARROW_LAUNCH_H

#include "kernels/hopper/chip.h"
#include "kernels/hopper/narrow/operands.h"

static inline uint32_t narrow_shared_bytes(uint32_t blocks_per_sm)
{
    return blocks_per_sm > 1 ? HALF_SHARED_BYTES : WHOLE_SHARED_BYTES;
}

/* These two do nothing, and cost nothing, unless the tokens must be widened. */
void narrow_widen_tokens(struct narrow_args *args, const struct kernel *kernel,
                         const struct target *target, struct steps *steps);
double narrow_widening_ns(const struct narrow_args *args);

/* `offset` is that of the map in the step's arguments. */
void narrow_add_token_map(struct step *step, size_t offset, const struct matmul_args *matmul,
                          uint32_t box_tokens);
void narrow_add_weight_map(struct step *step, size_t offset, const struct matmul_args *matmul,
                           uint32_t box_depth, uint32_t box_lines);

#endif
