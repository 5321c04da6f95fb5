#include "kernels/reference/image.h"

#include "kernels/reference/numbers.h"
#include "proto/base/util.h"

bool cells_exist(struct cell counts)
{
    return counts.row && counts.col && counts.batch && counts.outer;
}

struct image image_component(const struct image *image, unsigned component)
{
    struct image components = *image;
    struct cell strides = image->strides;

    components.type = number_component_type(image->type);
    components.strides =
        (struct cell){2 * strides.row, 2 * strides.col, 2 * strides.batch, 2 * strides.outer};
    components.offset += number_array_bytes(components.type, component);
    return components;
}

void lay_matrix(struct image_draft *draft, uint64_t rows, uint64_t cols, bool transposed)
{
    struct image *image = &draft->image;
    gemmd_order order = draft->layout->order ? draft->layout->order : draft->order;
    bool by_rows = order == GEMMD_ROW_MAJOR;
    uint64_t stored_rows = transposed ? cols : rows, stored_cols = transposed ? rows : cols;

    if (order == GEMMD_COL16_4R8 || order == GEMMD_COL16_4R16) {
        image->swizzle_run = order == GEMMD_COL16_4R8 ? 8 : 16;
        stored_rows = round_up(stored_rows, 4 * image->swizzle_run);
        stored_cols = round_up(stored_cols, 16);
    }

    uint64_t line = by_rows ? stored_cols : stored_rows, given = draft->layout->ld;
    uint64_t ld = given == GEMMD_BROADCAST ? 0 : (given ? given : line);
    image->counts.row = rows;
    image->counts.col = cols;
    image->padded.row = transposed ? stored_cols : stored_rows;
    image->padded.col = transposed ? stored_rows : stored_cols;
    image->strides.row = by_rows != transposed ? ld : 1;
    image->strides.col = by_rows != transposed ? 1 : ld;
    draft->span = ld ? ld * (by_rows ? stored_rows : stored_cols) : line;
}

void lay_vector(struct image_draft *draft, bool per_row, uint64_t rows, uint64_t cols)
{
    struct image *image = &draft->image;

    image->counts.row = image->padded.row = per_row ? rows : 1;
    image->counts.col = image->padded.col = per_row ? 1 : cols;
    image->strides.row = per_row;
    image->strides.col = !per_row;
    draft->span = per_row ? rows : cols;
}

void lay_scales(struct image_draft *draft, gemmd_scale_mode mode, uint64_t rows, uint64_t depth)
{
    draft->order = GEMMD_ROW_MAJOR;
    draft->span = 1;
    if (mode == GEMMD_SCALE_VECTOR)
        lay_vector(draft, true, rows, 1);
    else if (mode != GEMMD_SCALE_SCALAR)
        lay_matrix(draft, ceil_div(rows, mode == GEMMD_SCALE_BLOCK_128X128 ? 128 : 1),
                   ceil_div(depth, block_depth(mode)), false);
}

void lay_single(struct image_draft *draft)
{
    draft->image.counts = draft->image.padded = (struct cell){1, 1, 1, 1};
}
