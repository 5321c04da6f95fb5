/* How a product reaches the tensor cores, whatever the tile. */
#ifndef KERNELS_HOPPER_MATMUL_ROUTE_H
#define KERNELS_HOPPER_MATMUL_ROUTE_H

#include "kernels/hopper/matmul/args.h"
#include "kernels/ops/product_args.h"

enum side {
    SIDE_A,
    SIDE_B,
    SIDE_COUNT,
};

struct input {
    struct reading reading;
    gemmd_type carrier; /* the type that wgmma takes, which holds every value exactly */
    bool is_packed;     /* it is first copied into the workspace */
    bool converts;      /* that copy changes its codes */
    bool lies_across;   /* as wgmma takes it */
    bool has_step_scales;
};

struct route {
    const struct call *call;
    struct matmul_args matmul; /* without its epilogue */
    struct input inputs[SIDE_COUNT];
    enum multiplier multiplier;
    gemmd_type sum_type;
    uint32_t element_bytes, step_depth;
    uint32_t least_slices; /* of k, so that no slice's sums can overflow */
    bool is_scaled;        /* each step's sums are scaled */

    /* Which kernels can run the epilogue themselves. The others leave sums in the workspace. */
    bool fuses_in_registers, fuses_after_split;
};

/* False if the tensor cores cannot give the right answer. */
bool route_of(const struct call *call, struct route *route);

/* For the wide kernels instead, in f32 or f64, with nothing fused. It has no multiplier. It also
 * takes a product with no sums, which is only its epilogue. */
bool wide_route_of(const struct call *call, struct route *route);

/* Whether the copy engine can reach the tensor. */
bool can_be_mapped(const struct tensor *tensor);

/* Those with unrolled code, which a gate needs to be fused in registers. */
static inline bool is_quick_activation(gemmd_activation activation)
{
    return activation == GEMMD_ACT_RELU || activation == GEMMD_ACT_GELU ||
           activation == GEMMD_ACT_SWISH;
}

static inline const struct tensor *side_of(const struct matmul_args *args, enum side side)
{
    return side == SIDE_A ? &args->a : &args->b;
}

static inline uint64_t up_lines_of(const struct matmul_args *args, enum side side)
{
    return side == SIDE_A ? args->up_row : args->up_col;
}

static inline uint64_t line_stride(const struct tensor *tensor)
{
    return lies_by_columns(tensor) ? tensor->col_stride : tensor->row_stride;
}

static inline uint64_t sum_bytes_of(const struct route *route)
{
    return type_bits(route->sum_type) / 8;
}

static inline bool sums_in_two_levels(const struct route *route)
{
    return route->is_scaled || route->multiplier >= MULTIPLY_E4M3_E4M3;
}

#endif
