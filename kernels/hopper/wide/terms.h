/* The host's side of f32 products in bf16 terms; terms_args.h has the method. */
#ifndef KERNELS_HOPPER_WIDE_TERMS_H
#define KERNELS_HOPPER_WIDE_TERMS_H

#include "kernels/hopper/split_k.h"
#include "kernels/hopper/wide/terms_args.h"

/* A product goes through panels, whose packed operands take the start of a workspace. These are the
 * most that it may use. */
struct terms_limits {
    uint64_t own_workspace_bytes, large_workspace_bytes, launches;
};

struct terms_product {
    const struct matmul_args *matmul;
    struct terms_limits limits;
    const struct kernel *pack, *multiply;
};

/* Whether the plan allows terms, and k is long enough for them to err less than plain f32. */
bool may_use_terms(const struct call *call);

bool terms_fit(const struct terms_product *product);

/* The whole product's time, and the most blocks that share a tile. */
struct split terms_split(const struct terms_product *product, const struct target *target);

void terms_launch(const struct terms_product *product, const struct target *target,
                  struct steps *steps);

#endif
