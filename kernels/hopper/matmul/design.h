/* A design is a kernel and a way to use it. */
#ifndef KERNELS_HOPPER_MATMUL_DESIGN_H
#define KERNELS_HOPPER_MATMUL_DESIGN_H

#include "kernels/hopper/matmul/route.h"

/* A piece of k shorter than this costs more to add than to sum. */
#define FEWEST_PIECE_STEPS 2
#define FEWEST_STREAMED_STEPS 4

#define AS_WGMMA_KERNEL_ID(family, slabs, cols, registers) KERNEL_##family##_##slabs##x##cols,
#define AS_HELPER_KERNEL_ID(name, threads, traits) KERNEL_##name,
enum kernel_id {
    WGMMA_KERNEL_LIST(AS_WGMMA_KERNEL_ID) HELPER_KERNEL_LIST(AS_HELPER_KERNEL_ID)
};

extern const struct kernel matmul_kernels[];

enum kernel_family {
    FAMILY_resident,
    FAMILY_grouped,
    FAMILY_split,
    FAMILY_light = FAMILY_resident, /* with so few registers that four blocks fit together */
};

struct kernel_shape {
    enum kernel_family family;
    uint32_t slabs, cols, registers;
};

extern const struct kernel_shape kernel_shapes[];

struct design {
    enum kernel_id kernel;
    uint8_t consumers;
    bool takes_turns;
    uint8_t sharer_shift;
    bool shares_a;
    bool shares_either; /* design_for() settles which */

    uint8_t room_shift; /* a block takes a multiprocessor's shared memory over 2^this */
    uint8_t fill_shift; /* and each gets 2^this blocks; the rest is for the next kernel's */
    uint8_t splits;     /* of k in a cluster: the most, or with slices exactly so many */
    bool slices;        /* k is also cut between clusters, whose sums meet in the workspace */
    bool streams;       /* the last wave's steps are shared out evenly */
};

static inline const struct kernel_shape *shape_of(const struct design *design)
{
    return &kernel_shapes[design->kernel];
}

static inline uint32_t tile_rows_of(const struct design *design)
{
    return SLAB_ROWS * shape_of(design)->slabs * (design->takes_turns ? 1 : design->consumers);
}

static inline uint32_t sharers_of(const struct design *design, enum side side)
{
    return design->shares_a == (side == SIDE_A) ? 1u << design->sharer_shift : 1;
}

/* A grouped kernel has a resident twin, for the members that run alone. */
static inline enum kernel_id single_kernel_of(const struct design *design)
{
#define AS_TWIN(family, slabs, cols, registers)               \
    if (design->kernel == KERNEL_##family##_##slabs##x##cols) \
        return KERNEL_resident_##slabs##x##cols;
    GROUPED_KERNEL_LIST(AS_TWIN)
#undef AS_TWIN
    return design->kernel;
}

/* Whether the design's kernel runs the epilogue, where it does not slice k. A wide route has no
 * design. */
static inline bool design_fuses(const struct design *design, const struct route *route)
{
    if (!design)
        return false;
    return shape_of(design)->family == FAMILY_split ? route->fuses_after_split
                                                    : route->fuses_in_registers;
}

static inline bool fuses_gate(const struct design *design, const struct route *route)
{
    return route->matmul.up_col && design_fuses(design, route);
}

static inline uint32_t tile_cols_of(const struct design *design, const struct route *route)
{
    return shape_of(design)->cols >> fuses_gate(design, route);
}

struct design design_for(const struct design *design, const struct route *route);

/* Of whole clusters. The blocks that share B lie one below the other. */
struct place tile_counts(const struct design *design, const struct route *route, struct place size);

/* Whether the design can run the product, and has any hope of being the best for it. */
bool design_suits(const struct design *design, const struct route *route);

#endif
