/* How a product is divided among the blocks of the gemv kernel, and how long it then takes. */
#ifndef KERNELS_HOPPER_GEMV_LAYOUT_H
#define KERNELS_HOPPER_GEMV_LAYOUT_H

#include "kernels/hopper/gemv/catalogue.h"
#include "kernels/ops/solution.h"

/* A block usually leaves half of an SM's shared memory to one of the next product. With constant
 * weights more stages pay, since they fill while a decoder's small kernels run. Those kernels still
 * find room beside them. */
#define GEMV_SHARED_BYTES (112u << 10)
#define GEMV_PRELOADING_SHARED_BYTES (150u << 10)

/* The outline's A is the tokens. False if the product cannot be split so many ways, or not in so
 * much shared memory. Only the number of stages depends on `shared_bytes`, so the results' bits do
 * not. */
bool gemv_lay_out(const struct matmul_args *outline, uint32_t splits, uint32_t shared_bytes,
                  const struct target *target, struct gemv_layout *layout);

uint32_t gemv_shared_bytes(const struct gemv_layout *layout, uint64_t tokens);

double gemv_ns(const struct matmul_args *outline, const struct gemv_layout *layout,
               const struct target *target);

#endif
