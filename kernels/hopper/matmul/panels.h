/* What is packed, and accumulators that are not fused, must fit the workspace. So a large product
 * is cut into panels, each a smaller product. */
#ifndef KERNELS_HOPPER_MATMUL_PANELS_H
#define KERNELS_HOPPER_MATMUL_PANELS_H

#include "kernels/hopper/matmul/operand_path.h"
#include "kernels/hopper/places.h"
#include "kernels/hopper/wide/terms.h"
#include "kernels/ops/solution.h"

/* The large workspace begins with the partial accumulators of stream-K or of k-slices. */
#define PARTIALS_BYTES (UINT64_C(48) << 20)
#define MATMUL_WORKSPACE_BYTES (UINT64_C(208) << 20)

/* Something of A or B in the workspace. If it is gated, its second half lies `up_lines` on. */
struct copy {
    struct tensor tensor;
    uint64_t up_lines, bytes;
};

/* Where things lie for panels of one size. Addresses count from place_panels(). */
struct panel_layout {
    struct place size;
    struct copy packed[SIDE_COUNT], scales[SIDE_COUNT];
    uint64_t acc, end;
};

/* Finds the largest panel that fits. False if there is none, or if it takes too many. */
bool lay_out_panels(const struct operand_path *path, bool is_fused, struct panel_layout *layout);

/* Addresses for the partial accumulators, and for the start from which a layout counts. Each is in
 * the stream's own workspace if there is room. */
uint64_t place_partials(uint64_t bytes, const struct target *target, struct steps *steps);
uint64_t place_panels(const struct panel_layout *layout, const struct target *target,
                      struct steps *steps);

/* The wide kernels leave the partial accumulators' room free, so f32's terms may have it. */
struct terms_limits room_for_terms(const struct operand_path *path);

/* The different sizes among such panels. Returns their count. */
#define MAX_PANEL_SIZES 16
size_t list_panel_sizes(struct place whole, struct place panel, struct place *sizes);

static inline bool is_shared_by_batch(const struct copy *copy)
{
    return !copy->tensor.batch_stride && !copy->tensor.outer_stride;
}

/* The accumulators of a panel of this size, at address 0. */
struct tensor acc_tensor(const struct operand_path *path, struct place size);

static inline struct place whole_size(const struct matmul_args *args)
{
    return (struct place){args->m, args->n, args->batch, args->outer_batch};
}

static inline uint64_t lines_of(struct place size, enum side side)
{
    return side == SIDE_A ? size.row : size.col;
}

#endif
