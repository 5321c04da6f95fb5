#include "kernels/hopper/scaled/operands.h"

#include "kernels/hopper/matmul/operand_path.h"
#include "kernels/hopper/places.h"
#include "kernels/hopper/split_k.h"
#include "kernels/hopper/tma.h"

#define FACTOR_ROLES (ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B))

static bool suits_mainloop(const struct tensor *input, const struct conversion *conversion)
{
    return input->type == GEMMD_E4M3 && input->col_stride == 1 && suits_tma(input) &&
           conversion->scales.address && conversion->scales.type == GEMMD_F32 &&
           1 << conversion->col_shift == SCALED_K_TILE;
}

static bool has_common_epilogue(const struct call *call)
{
    bool is_common = !call_has(call, GEMMD_ROLE_AUX);

    FOR_EACH_ROLE_IN(role, call->roles & ~FACTOR_ROLES)
        is_common &= is_common_format(call->operands[role].tensor.type);
    return is_common;
}

/* TMA stores 16 bytes at a time, even past the end of a row. */
static bool suits_tma_stores(const struct matmul_args *along_d)
{
    return suits_tma(&along_d->d) &&
           along_d->n * type_bits(along_d->d.type) % (8 * TMA_ALIGNMENT) == 0;
}

/* The split kernel's A is the operand with fewer lines. The persistent kernel promotes fastest if
 * all its columns share a scale, but only 16-bit results can be transposed as they are stored. */
static bool should_transpose(enum scaled_kind kind, const struct scaled_product *along_d)
{
    if (kind == SCALED_SPLIT)
        return along_d->matmul.m > along_d->matmul.n;
    return along_d->a_scales.row_shift > along_d->b_scales.row_shift &&
           type_bits(along_d->matmul.d.type) == 16;
}

static void transpose(struct scaled_product *product)
{
    struct matmul_args *matmul = &product->matmul;
    const struct conversion a_scales = product->a_scales;
    const struct tensor a = matmul->a;
    const uint64_t m = matmul->m;

    product->a_scales = product->b_scales;
    product->b_scales = a_scales;
    matmul->a = matmul->b;
    matmul->b = a;
    matmul->m = matmul->n;
    matmul->n = m;
    matmul->d = transposed(matmul->d);
    for (unsigned i = 0; i < matmul->epilogue.count; i++)
        matmul->epilogue.stages[i].tensor = transposed(matmul->epilogue.stages[i].tensor);
}

bool scaled_outline(const struct call *call, enum scaled_kind kind, struct scaled_product *product)
{
    struct matmul_args *matmul = &product->matmul;

    /* Every product is offered to every solution, so most should be turned away quickly. */
    if (!call_has(call, GEMMD_ROLE_SCALE_A) ||
        call->operands[GEMMD_ROLE_A].tensor.type != GEMMD_E4M3)
        return false;
    matmul_outline_along_d(call, matmul, &product->a_scales, &product->b_scales);
    matmul->epilogue.count = 0;
    if (!suits_mainloop(&matmul->a, &product->a_scales) ||
        !suits_mainloop(&matmul->b, &product->b_scales) || !has_common_epilogue(call) ||
        !suits_split_k_epilogue(call, matmul) || !matmul_tile_count(matmul, 1, 1) ||
        (kind == SCALED_PERSISTENT && !suits_tma_stores(matmul)))
        return false;
    if (should_transpose(kind, product))
        transpose(product);
    return true;
}

void scaled_describe(const struct call *call, enum scaled_kind kind, struct scaled_product *product)
{
    *product = (struct scaled_product){0};
    matmul_outline_along_d(call, &product->matmul, &product->a_scales, &product->b_scales);
    matmul_epilogue_along_d(call, 0, &product->matmul);
    product->has_quick_activation = is_quick_activation(call->problem.activation);
    if (should_transpose(kind, product))
        transpose(product);
}

static struct tensor_map_spec map_of_input(const struct matmul_args *matmul,
                                           const struct tensor *input, uint64_t lines,
                                           uint32_t box_lines, size_t offset)
{
    struct tensor_map_spec map = {(uint32_t)offset, 1, SCALED_K_TILE, {SCALED_K_TILE, box_lines}};

    describe_for_tma(&map, *input,
                     (struct place){lines, matmul->k, matmul->batch, matmul->outer_batch});
    return map;
}

/* The boxes are those that epilogue.cuh fills, each with a warp's 16 rows. */
static struct tensor_map_spec map_of_d(const struct matmul_args *matmul, uint32_t cols,
                                       size_t offset)
{
    const bool is_transposed = matmul->d.col_stride != 1;
    const uint16_t bytes = matmul->d.type == GEMMD_F32 ? 4 : 2;
    struct tensor_map_spec map = {(uint32_t)offset, bytes, 0, {cols, WARP_TILE_ROWS}};

    if (is_transposed)
        map = (struct tensor_map_spec){
            map.offset, bytes, WARP_TILE_ROWS * bytes, {WARP_TILE_ROWS, cols}};
    else if (SCALED_SWIZZLES_RESULTS(cols))
        map = (struct tensor_map_spec){
            map.offset, bytes, LINE_BYTES, {LINE_BYTES / bytes, WARP_TILE_ROWS}};
    describe_for_tma(&map, is_transposed ? transposed(matmul->d) : matmul->d,
                     (struct place){is_transposed ? matmul->n : matmul->m,
                                    is_transposed ? matmul->m : matmul->n, matmul->batch,
                                    matmul->outer_batch});
    return map;
}

uint32_t scaled_add_maps(const struct scaled_product *product, enum scaled_kind kind, uint32_t cols,
                         size_t offset, struct tensor_map_spec *maps)
{
    const struct matmul_args *matmul = &product->matmul;

    maps[0] = map_of_input(matmul, &matmul->a, matmul->m, product->a_box_lines,
                           offset + offsetof(struct scaled_product, a_map));
    maps[1] = map_of_input(matmul, &matmul->b, matmul->n, cols,
                           offset + offsetof(struct scaled_product, b_map));
    if (kind == SCALED_SPLIT)
        return 2;
    maps[2] = map_of_d(matmul, cols, offset + offsetof(struct scaled_product, d_map));
    return 3;
}
