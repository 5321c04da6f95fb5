#include "kernels/portable/matrix/packed/panels.h"

#include "kernels/ops/product_args.h"
#include "kernels/portable/matrix/cdna/catalogue.h"
#include "kernels/portable/matrix/solution.h"
#include "proto/base/util.h"

/* Panels start on multiples of this, which suits every tile, step and block of scales. */
#define PANEL_GRAIN 256
#define STEP_BITS 1024
#define AREA_ALIGNMENT 256

/* The kernels count a panel's lines, tiles and k in 32 bits. */
#define MAX_PANEL_SIDE (UINT64_C(1) << 26)
#define MAX_PANEL_TILES 0x1p20

uint64_t pass_depth_of(const struct packed_config *config, const struct packed_product *product,
                       uint64_t depth)
{
    if (config->form == FORM_scaled)
        return round_up(depth, UINT64_C(1) << SCALED_DEPTH_SHIFT);
    return round_up(depth, STEP_BITS / type_bits(product->inputs[0].type) / product->parts);
}

struct place packed_size_of(const struct packed_product *product, int side, struct place size,
                            uint64_t depth)
{
    const struct packed_input *input = &product->inputs[side];

    size = distinct_matrices(&input->tensor, &input->conversion, size);
    return (struct place){side ? size.col : size.row, depth, size.batch, size.outer};
}

static struct tensor rows_tensor(gemmd_type type, uint64_t rows, uint64_t pitch, struct place size)
{
    return (struct tensor){.row_stride = pitch,
                           .col_stride = 1,
                           .batch_stride = size.batch > 1 ? rows * pitch : 0,
                           .outer_stride = size.outer > 1 ? rows * pitch * size.batch : 0,
                           .type = type};
}

struct tensor packed_tensor_of(const struct packed_config *config,
                               const struct packed_product *product, int side, struct place size,
                               uint64_t depth)
{
    struct place own = packed_size_of(product, side, size, depth);

    return rows_tensor(product->inputs[side].type, own.row * (side ? product->parts : 1),
                       pass_depth_of(config, product, depth) * product->passes * product->parts,
                       own);
}

static uint64_t mx_groups(int side, struct place size)
{
    return round_up(side ? size.col : size.row, PINGPONG_SIDE) / MX_GROUP_LINES;
}

/* A step of FP4 takes two groups along k. */
struct tensor mx_tensor_of(int side, struct place size, uint64_t depth)
{
    return rows_tensor(GEMMD_UE8M0, mx_groups(side, size),
                       round_up(ceil_div(depth, MX_GROUP_DEPTH), 2) * MX_GROUP_BYTES, size);
}

struct tensor sums_tensor_of(const struct packed_product *product, struct place size)
{
    return rows_tensor(product->is_wide ? GEMMD_F64 : GEMMD_F32, size.row,
                       round_up(size.col * product->parts, RUN_f32), size);
}

/* In double, since a panel may start out far too large. */
static double bytes_of(const struct tensor *tensor, uint64_t rows, struct place size)
{
    return (double)rows * (double)tensor->row_stride * (double)size.batch * (double)size.outer *
           type_bits(tensor->type) / 8;
}

static uint64_t take(double *used, double bytes)
{
    uint64_t start = *used < 0x1p60 ? round_up((uint64_t)*used, AREA_ALIGNMENT) : UINT64_C(1) << 60;

    *used = (double)start + bytes;
    return start;
}

/* The call's own workspace starts with a struct product. */
static void lay_out(const struct packed_config *config, const struct packed_product *product,
                    struct panels *panels)
{
    struct place size = panels->size;
    struct tensor sums = sums_tensor_of(product, size);
    double used = sizeof(struct product);

    for (int side = 0; side < 2; side++) {
        struct place own = packed_size_of(product, side, size, panels->depth);
        struct tensor packed = packed_tensor_of(config, product, side, size, panels->depth),
                      scales = mx_tensor_of(side, size, panels->depth);

        panels->inputs[side] =
            take(&used, product->inputs[side].is_packed
                            ? bytes_of(&packed, own.row * (side ? product->parts : 1), own)
                            : 0);
        panels->scales[side] = take(
            &used, config->form == FORM_mx ? bytes_of(&scales, mx_groups(side, size), size) : 0);
    }
    panels->has_sums = product->needs_finish || panels->depth < product->outline.k;
    panels->sums = take(&used, panels->has_sums ? (1 + is_gated(&product->outline)) *
                                                      bytes_of(&sums, size.row, size)
                                                : 0);
    sums.row_stride = 1;
    panels->carried =
        take(&used, product->has_gradient ? bytes_of(&sums, max_u64(size.row, size.col), size) : 0);
    panels->end = take(&used, 0);
}

static double tile_count(const struct packed_config *config, const struct packed_product *product,
                         struct place size)
{
    return (double)ceil_div(size.row, config->tile->m) *
           (double)ceil_div(size.col * product->parts, config->tile->n) * (double)size.batch *
           (double)size.outer;
}

static void halve(uint64_t *size)
{
    *size = round_up(ceil_div(*size, 2), PANEL_GRAIN);
}

/* Cutting m or n means packing the other operand again, and cutting k means more trips for the
 * sums. The first is cheaper, as long as a panel still fills the device. */
static void shrink(const struct packed_config *config, const struct packed_product *product,
                   const struct target *target, uint64_t room, struct panels *panels)
{
    struct place *size = &panels->size;
    uint64_t *longer = size->row > size->col * product->parts || size->col <= PANEL_GRAIN
                           ? &size->row
                           : &size->col;
    bool has_tiles_to_spare = tile_count(config, product, *size) >= 2.0 * target->compute_units ||
                              panels->end - panels->sums > room / 2;

    if (size->outer > 1)
        size->outer = ceil_div(size->outer, 2);
    else if (size->batch > 1)
        size->batch = ceil_div(size->batch, 2);
    else if (*longer > PANEL_GRAIN && (has_tiles_to_spare || panels->depth <= PANEL_GRAIN))
        halve(longer);
    else
        halve(&panels->depth);
}

void panels_of(const struct packed_config *config, const struct packed_product *product,
               const struct target *target, struct panels *panels)
{
    const struct matmul_args *whole = &product->outline;
    uint64_t room = max_u64(WORKSPACE_BYTES,
                            family_large_workspace_bytes(config->family, target->compute_units));
    uint64_t max_depth =
        config->form == FORM_i8 ? MAX_INTEGER_K / PANEL_GRAIN * PANEL_GRAIN : MAX_PANEL_SIDE;

    panels->size =
        (struct place){min_u64(whole->m, MAX_PANEL_SIDE), min_u64(whole->n, MAX_PANEL_SIDE),
                       whole->batch, whole->outer_batch};
    panels->depth = min_u64(whole->k, max_depth);
    for (lay_out(config, product, panels);
         panels->end > room || tile_count(config, product, panels->size) > MAX_PANEL_TILES;
         lay_out(config, product, panels))
        shrink(config, product, target, room, panels);
    panels->is_in_large_workspace = panels->end > WORKSPACE_BYTES;
}
