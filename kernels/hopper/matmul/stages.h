/* What a stage of the ring holds, and how a block's shared memory is divided. */
#ifndef KERNELS_HOPPER_MATMUL_STAGES_H
#define KERNELS_HOPPER_MATMUL_STAGES_H

#include "kernels/hopper/matmul/arrangement.h"

/* Completes an arrangement that has its schedule. `counts` are of its tiles. */
void arrange_stages(const struct design *design, const struct route *route, struct place size,
                    struct place counts, struct arrangement *out);

/* The feed of an operand of so many lines, with its edge, which only a launch needs. */
struct feed feed_with_edge(const struct arrangement *arrangement, enum side side, uint64_t lines);

#endif
