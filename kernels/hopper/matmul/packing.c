#include "kernels/hopper/matmul/packing.h"

#include "kernels/hopper/matmul/dequantising.h"
#include "proto/base/util.h"

/* Packings that wait to share a launch. */
struct packer {
    struct steps *steps;
    enum kernel_id general_kernel;
    struct pack_args general, realigning;
};

static void flush(struct steps *steps, enum kernel_id kernel, struct pack_args *args)
{
    if (args->count)
        steps_add_kernel(steps, &matmul_kernels[kernel], args->packings[args->count - 1].end_block,
                         args, sizeof *args);
    args->count = 0;
}

static void cut_into_tiles(struct packing *packing, uint32_t inner_edge, uint32_t outer_edge)
{
    bool is_mn_major = lies_by_columns(&packing->from);

    packing->inner_tiles =
        (uint32_t)ceil_div(is_mn_major ? packing->lines : packing->depth, inner_edge);
    packing->outer_tiles =
        (uint32_t)ceil_div(is_mn_major ? packing->depth : packing->lines, outer_edge);
}

static void add_packing(struct packer *packer, struct packing packing, uint64_t outer_batch)
{
    bool is_mn_major = lies_by_columns(&packing.from);
    bool realigns = !packing.converts && !packing.tile_k && !packing.from.swizzle_run &&
                    is_mn_major == lies_by_columns(&packing.to);
    struct pack_args *args = realigns ? &packer->realigning : &packer->general;

    if (args->count == MAX_PACKINGS)
        flush(packer->steps, realigns ? KERNEL_realign : packer->general_kernel, args);
    if (realigns)
        cut_into_tiles(&packing, REALIGN_BYTES * 8 / packing.from_bits, REALIGN_LINES);
    else if (is_dequantised_by_lines(&packing))
        cut_into_tiles(&packing, DEQUANTISED_DEPTH, DEQUANTISED_LINES);
    else
        cut_into_tiles(&packing, PACK_TILE_EDGE, PACK_TILE_EDGE);
    packing.end_block =
        (args->count ? args->packings[args->count - 1].end_block : 0) +
        packing.inner_tiles * packing.outer_tiles * packing.batch * (uint32_t)outer_batch;
    args->packings[args->count++] = packing;
}

static struct place source_origin(const struct panel *panel, enum side side)
{
    return (struct place){lines_of(panel->origin, side), 0, panel->origin.batch,
                          panel->origin.outer};
}

/* Adds one packing for each half of a gate, and returns the copy's tensor. */
static struct tensor add_halves(struct packer *packer, const struct panel *panel, enum side side,
                                const struct copy *copy, struct packing packing)
{
    struct tensor to = copy->tensor;
    uint64_t outer_batch = to.outer_stride ? panel->size.outer : 1;

    to.address += panel->workspace;
    packing.to = to;
    packing.to_bits = type_bits(to.type);
    packing.origin = source_origin(panel, side);
    packing.lines = (uint32_t)lines_of(panel->size, side);
    packing.batch = to.batch_stride ? (uint32_t)panel->size.batch : 1;
    for (int half = 0; !panel->is_ready[side] && half <= (copy->up_lines > 0); half++) {
        add_packing(packer, packing, outer_batch);
        packing.origin.row += up_lines_of(&panel->path->matmul, side);
        move_tensor(&packing.to, (struct place){copy->up_lines});
    }
    return to;
}

static struct packing element_packing(const struct operand_path *path, enum side side)
{
    const struct input *input = &path->inputs[side];
    const struct tensor *from = side_of(&path->matmul, side);
    struct packing packing = {.from = *from,
                              .conversion = input->conversion,
                              .depth = (uint32_t)path->matmul.k,
                              .converts = input->converts,
                              .from_bits = type_bits(from->type),
                              .from_format = minifloat_of(from->type)};
    struct conversion *conversion = &packing.conversion;

    if (input->has_k_tile_scales)
        conversion->scales = (struct tensor){0};
    /* The store rounds just so. */
    if (conversion->round_to == input->mma_type &&
        (!conversion->scales.address || conversion->scales_before_rounding))
        conversion->round_to = 0;
    return packing;
}

static struct packing scale_packing(const struct operand_path *path, enum side side)
{
    const struct input *input = &path->inputs[side];

    return (struct packing){.from = {.row_stride = 1},
                            .conversion = input->has_k_tile_scales
                                              ? input->conversion
                                              : (struct conversion){.round_to = 0},
                            .depth = (uint32_t)ceil_div(path->matmul.k, path->tile_k),
                            .tile_k = path->tile_k};
}

void pack_panel(const struct panel *panel, struct ready_product *product, struct steps *steps)
{
    const struct operand_path *path = panel->path;
    struct packer packer;

    packer.steps = steps;
    packer.general_kernel = path->acc_type == GEMMD_F64 ? KERNEL_pack_f64 : KERNEL_pack;
    packer.general.signal = packer.realigning.signal = (struct signal){0};
    packer.general.count = packer.realigning.count = 0;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct tensor *tensor = side == SIDE_A ? &product->matmul.a : &product->matmul.b;
        const struct copy *packed = &panel->layout->packed[side];

        if (path->inputs[side].is_packed)
            *tensor = add_halves(&packer, panel, side, packed, element_packing(path, side));
        else
            move_tensor(tensor, source_origin(panel, side));
        product->up_lines[side] =
            path->inputs[side].is_packed ? packed->up_lines : up_lines_of(&path->matmul, side);
        if (path->is_scaled)
            product->scales[side] = add_halves(&packer, panel, side, &panel->layout->scales[side],
                                               scale_packing(path, side));
    }
    flush(steps, KERNEL_realign, &packer.realigning);
    flush(steps, packer.general_kernel, &packer.general);
}
