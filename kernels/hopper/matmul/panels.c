#include "kernels/hopper/matmul/panels.h"

#include "kernels/hopper/chip.h"

/* Panels start at multiples of this, which keeps their operands aligned and their tiles whole. */
#define PANEL_GRAIN 256
#define AREA_ALIGNMENT 1024

/* The scales of a ragged tile are loaded whole, from whatever follows them. */
#define SLACK_BYTES 8192

/* The start of a stream's own workspace, which is also where a group's parameters go. */
#define OWN_PARTIALS_BYTES (UINT64_C(10) << 20)

/* Larger than any workspace, but small enough to add up. */
#define TOO_MANY (UINT64_C(1) << 40)

static uint64_t capped_product(uint64_t a, uint64_t b)
{
    uint64_t product;

    return __builtin_mul_overflow(a, b, &product) ? TOO_MANY : min_u64(product, TOO_MANY);
}

/* Whole runs of 8, and whole lines of the cache where that wastes little. */
static uint64_t pitch_for(uint64_t count, uint32_t element_bytes)
{
    return round_up(count, (count * element_bytes > 512 ? 128 : 32) / element_bytes);
}

static struct copy lay_out_copy(gemmd_type type, uint64_t lines, uint64_t depth, bool is_gated,
                                bool is_mn_major, struct place batches)
{
    uint32_t element_bytes = type_bits(type) / 8;
    struct copy copy = {.up_lines = is_gated ? round_up(lines, WGMMA_M) : 0};
    uint64_t pitch = pitch_for(is_mn_major ? copy.up_lines + lines : depth, element_bytes);
    uint64_t matrix = capped_product(pitch, is_mn_major ? depth : copy.up_lines + lines);
    uint64_t batch = capped_product(matrix, batches.batch);

    copy.tensor = (struct tensor){.row_stride = is_mn_major ? 1 : pitch,
                                  .col_stride = is_mn_major ? pitch : 1,
                                  .batch_stride = batches.batch > 1 ? matrix : 0,
                                  .outer_stride = batches.outer > 1 ? batch : 0,
                                  .type = type};
    copy.bytes = capped_product(batch, batches.outer) * element_bytes;
    return copy;
}

/* A matrix that serves a whole batch is packed once. */
static struct copy packed_copy(const struct operand_path *path, enum side side, struct place size)
{
    const struct input *input = &path->inputs[side];

    if (!input->is_packed)
        return (struct copy){0};
    size = distinct_matrices(side_of(&path->matmul, side), &input->conversion, size);
    return lay_out_copy(input->mma_type, lines_of(size, side), path->matmul.k,
                        up_lines_of(&path->matmul, side), input->is_mn_major, size);
}

static struct copy scales_copy(const struct operand_path *path, enum side side, struct place size)
{
    if (!path->is_scaled)
        return (struct copy){0};
    return lay_out_copy(GEMMD_F32, lines_of(size, side), ceil_div(path->matmul.k, path->tile_k),
                        up_lines_of(&path->matmul, side), true, size);
}

struct tensor acc_tensor(const struct operand_path *path, struct place size)
{
    uint64_t pitch = pitch_for(size.col, sizeof(float)), matrix = capped_product(pitch, size.row);

    return (struct tensor){.row_stride = pitch,
                           .col_stride = 1,
                           .batch_stride = matrix,
                           .outer_stride = capped_product(matrix, size.batch),
                           .type = path->acc_type};
}

static uint64_t take(uint64_t *end, uint64_t bytes)
{
    uint64_t start = *end;

    *end += round_up(bytes, AREA_ALIGNMENT);
    return start;
}

static void lay_out(const struct operand_path *path, bool is_fused, struct panel_layout *layout)
{
    uint64_t acc = capped_product(acc_tensor(path, layout->size).outer_stride, layout->size.outer);

    layout->end = PARTIALS_BYTES;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct copy *packed = &layout->packed[side], *scales = &layout->scales[side];

        *packed = packed_copy(path, side, layout->size);
        *scales = scales_copy(path, side, layout->size);
        packed->tensor.address = take(&layout->end, packed->bytes);
        scales->tensor.address = take(&layout->end, scales->bytes);
    }
    layout->acc =
        take(&layout->end, is_fused ? 0
                                    : capped_product(acc, path->min_k_slices) * acc_bytes_of(path) *
                                          (1 + is_gated(&path->matmul)));
    layout->end += SLACK_BYTES;
}

/* The bytes that cutting a side would halve; 0 if it cannot be cut. A bias gradient needs the whole
 * of the axis that it sums. */
static uint64_t weight_of(const struct operand_path *path, const struct panel_layout *layout,
                          enum side side)
{
    const struct call *call = path->call;
    bool sums_rows = (call->problem.bias_axis == GEMMD_PER_ROW) != d_lies_by_columns(call);
    uint64_t own = layout->packed[side].bytes + layout->scales[side].bytes;
    uint64_t acc = layout->end - SLACK_BYTES - layout->acc;

    if (lines_of(layout->size, side) <= PANEL_GRAIN ||
        (call_has(call, GEMMD_ROLE_BIAS_GRADIENT) && sums_rows == (side == SIDE_B)))
        return 0;
    return own + acc + (acc ? lines_of(layout->size, side) : 0);
}

/* The bytes that every matrix of a batch adds. A copy that serves them all adds none. */
static uint64_t batched_bytes(const struct panel_layout *layout)
{
    uint64_t bytes = layout->end - SLACK_BYTES - layout->acc;

    for (enum side side = 0; side < SIDE_COUNT; side++)
        bytes += layout->scales[side].bytes +
                 (is_shared_by_batch(&layout->packed[side]) ? 0 : layout->packed[side].bytes);
    return bytes;
}

static bool shrink(const struct operand_path *path, struct panel_layout *layout)
{
    uint64_t of_a = weight_of(path, layout, SIDE_A), of_b = weight_of(path, layout, SIDE_B);
    struct place *size = &layout->size;
    uint64_t *lines = of_a > of_b ? &size->row : &size->col;
    uint64_t *matrices = size->outer > 1 ? &size->outer : &size->batch;
    bool batch_is_the_bulk = 2 * batched_bytes(layout) >= layout->end - PARTIALS_BYTES;

    if (*matrices > 1 && (batch_is_the_bulk || !(of_a || of_b)))
        *matrices = ceil_div(*matrices, 2);
    else if (of_a || of_b)
        *lines = round_up(ceil_div(*lines, 2), PANEL_GRAIN);
    else
        return false;
    return true;
}

size_t list_panel_sizes(struct place whole, struct place panel, struct place *sizes)
{
    const struct place rest = {whole.row % panel.row, whole.col % panel.col,
                               whole.batch % panel.batch, whole.outer % panel.outer};
    size_t count = 0;

    for (unsigned last = 0; last < MAX_PANEL_SIZES; last++) {
        struct place size = {(last & 1 ? rest : panel).row, (last & 2 ? rest : panel).col,
                             (last & 4 ? rest : panel).batch, (last & 8 ? rest : panel).outer};

        if (size.row && size.col && size.batch && size.outer)
            sizes[count++] = size;
    }
    return count;
}

bool lay_out_panels(const struct operand_path *path, bool is_fused, struct panel_layout *layout)
{
    layout->size = whole_size(&path->matmul);
    do
        lay_out(path, is_fused, layout);
    while (layout->end > MATMUL_WORKSPACE_BYTES && shrink(path, layout));
    return layout->end <= MATMUL_WORKSPACE_BYTES &&
           part_count(whole_size(&path->matmul), layout->size) <= MAX_LAUNCHES;
}

struct terms_limits room_for_terms(const struct operand_path *path)
{
    struct panel_layout layout;

    if (!may_use_terms(path->call) || path->inputs[SIDE_A].is_packed ||
        path->inputs[SIDE_B].is_packed || !lay_out_panels(path, false, &layout))
        return (struct terms_limits){0};
    return (struct terms_limits){0, PARTIALS_BYTES,
                                 MAX_LAUNCHES /
                                     (uint64_t)part_count(whole_size(&path->matmul), layout.size)};
}

uint64_t place_partials(uint64_t bytes, const struct target *target, struct steps *steps)
{
    return bytes <= OWN_PARTIALS_BYTES ? target->workspace : borrow_large_workspace(target, steps);
}

uint64_t place_panels(const struct panel_layout *layout, const struct target *target,
                      struct steps *steps)
{
    const uint64_t spared = PARTIALS_BYTES - OWN_PARTIALS_BYTES;

    return layout->end - spared <= WORKSPACE_BYTES ? target->workspace - spared
                                                   : borrow_large_workspace(target, steps);
}
