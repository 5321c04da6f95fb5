/* How a product's operands reach the tensor cores, whatever the tile: in which type, whether they
 * are packed first, and which kernels can fuse the epilogue. */
#ifndef KERNELS_HOPPER_MATMUL_OPERAND_PATH_H
#define KERNELS_HOPPER_MATMUL_OPERAND_PATH_H

#include "kernels/hopper/matmul/args.h"
#include "kernels/hopper/places.h"
#include "kernels/ops/product_args.h"

/* The kernel's A and B. They are the call's B and A if its D is column-major. */
enum side {
    SIDE_A,
    SIDE_B,
    SIDE_COUNT,
};

struct input {
    struct conversion conversion;
    gemmd_type mma_type; /* the type that wgmma takes, which holds every value exactly */
    bool is_packed;      /* it is first copied into the workspace */
    bool converts;       /* that copy changes its codes */
    bool is_mn_major;    /* as wgmma takes it */
    bool has_k_tile_scales;
};

struct operand_path {
    const struct call *call;
    struct matmul_args matmul; /* without its epilogue */
    struct input inputs[SIDE_COUNT];
    enum wgmma_kind wgmma_kind;
    gemmd_type acc_type;
    uint32_t element_bytes, tile_k;
    uint32_t min_k_slices; /* so that no k-slice's accumulators can overflow */
    bool is_scaled;        /* each k-tile's accumulators are scaled */

    /* Which kernels can run the epilogue themselves. The others leave accumulators in the
     * workspace. */
    bool fuses_in_registers, fuses_after_split;
    bool is_swapped;
};

/* False if the tensor cores cannot give the right answer. */
bool operand_path_of(const struct call *call, struct operand_path *path);

/* For the wide kernels instead, in f32 or f64, with nothing fused. It has no kind of wgmma. It also
 * takes a product whose k is 0, which is only its epilogue. */
bool wide_path_of(const struct call *call, struct operand_path *path);

/* Makes it the transposed product, whose D has contiguous columns, so that the fine steps of a
 * tile's width fall on D's other side. Only a plain product of 16-bit results can be. */
bool swap_sides(struct operand_path *path);

/* Whether TMA can reach the tensor. */
bool suits_tma(const struct tensor *tensor);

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

static inline uint64_t acc_bytes_of(const struct operand_path *path)
{
    return type_bits(path->acc_type) / 8;
}

static inline bool needs_promotion(const struct operand_path *path)
{
    return path->is_scaled || path->wgmma_kind >= WGMMA_E4M3_E4M3;
}

#endif
