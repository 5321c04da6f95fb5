#include "daemon/staging/layout.h"

#include "proto/base/util.h"

/* Kernels are fastest on lines that start on a line of the cache, and need 16 bytes at least. */
#define LONG_LINE_BYTES 1024
#define LONG_LINE_ALIGNMENT 128
#define LINE_ALIGNMENT 16

/* The dimensions that have a stride, innermost first. */
struct nesting {
    enum tensor_dim dims[TENSOR_DIM_COUNT];
    unsigned count;
};

struct layout layout_of(const struct operand *operand)
{
    const struct tensor *tensor = &operand->tensor;

    return (struct layout){
        {operand->padded_rows, operand->padded_cols, operand->batch, operand->outer_batch},
        {tensor->row_stride, tensor->col_stride, tensor->batch_stride, tensor->outer_stride}};
}

static uint64_t bytes_of(const struct operand *operand, uint64_t elements)
{
    return ceil_div(elements * type_bits(operand->tensor.type), 8);
}

void operand_set_layout(struct operand *operand, struct layout layout)
{
    uint64_t elements = 1;

    for (enum tensor_dim dim = 0; dim < TENSOR_DIM_COUNT; dim++) {
        if (layout.counts[dim] == 1)
            layout.strides[dim] = 0;
        elements += (layout.counts[dim] - 1) * layout.strides[dim];
    }
    if (!operand->tensor.swizzle_run) {
        operand->rows = operand->padded_rows = layout.counts[TENSOR_ROWS];
        operand->cols = operand->padded_cols = layout.counts[TENSOR_COLS];
    }
    operand->batch = layout.counts[TENSOR_BATCH];
    operand->outer_batch = layout.counts[TENSOR_OUTER];
    operand->tensor.row_stride = layout.strides[TENSOR_ROWS];
    operand->tensor.col_stride = layout.strides[TENSOR_COLS];
    operand->tensor.batch_stride = layout.strides[TENSOR_BATCH];
    operand->tensor.outer_stride = layout.strides[TENSOR_OUTER];
    operand->extent_bytes = bytes_of(operand, elements);
}

bool lies_on_bytes(const struct operand *operand)
{
    struct layout layout = layout_of(operand);

    for (enum tensor_dim dim = 0; dim < TENSOR_DIM_COUNT; dim++) {
        bool is_line = layout.strides[dim] == 1 && dim < TENSOR_BATCH;

        if (!is_line && layout.strides[dim] * type_bits(operand->tensor.type) % 8)
            return false;
    }
    return true;
}

static struct nesting nesting_of(const struct layout *layout)
{
    struct nesting nesting = {0};

    for (enum tensor_dim dim = 0; dim < TENSOR_DIM_COUNT; dim++) {
        if (!layout->strides[dim])
            continue;

        unsigned at = nesting.count++;
        for (; at > 0 && layout->strides[nesting.dims[at - 1]] > layout->strides[dim]; at--)
            nesting.dims[at] = nesting.dims[at - 1];
        nesting.dims[at] = dim;
    }
    return nesting;
}

bool is_transferable(const struct operand *operand)
{
    struct layout layout = layout_of(operand);
    struct nesting nesting = nesting_of(&layout);
    uint64_t reach = 1;

    for (unsigned i = 0; i < nesting.count; i++) {
        enum tensor_dim dim = nesting.dims[i];
        uint64_t stride = layout.strides[dim];

        if (stride < reach ||
            (dim != TENSOR_OUTER && bytes_of(operand, stride) > MAX_TRANSFER_PITCH))
            return false;
        reach += (layout.counts[dim] - 1) * stride;
    }
    return true;
}

/* FP6 comes round to a whole byte only after three. */
static uint64_t aligned_line(const struct operand *operand, uint64_t elements)
{
    uint32_t bits = type_bits(operand->tensor.type);
    uint64_t alignment =
        bytes_of(operand, elements) < LONG_LINE_BYTES ? LINE_ALIGNMENT : LONG_LINE_ALIGNMENT;

    if (operand->tensor.swizzle_run)
        return elements;
    return round_up(elements, 8 * alignment >> __builtin_ctz(bits));
}

struct operand packed_like(const struct operand *operand, uint64_t address)
{
    struct layout layout = layout_of(operand);
    struct nesting nesting = nesting_of(&layout);
    struct operand packed = *operand;
    uint64_t reach = 1;
    bool past_line = false;

    for (unsigned i = 0; i < nesting.count; i++) {
        enum tensor_dim dim = nesting.dims[i];

        if (!past_line && layout.strides[dim] != 1) {
            reach = aligned_line(operand, reach);
            past_line = true;
        }
        layout.strides[dim] = reach;
        reach *= layout.counts[dim];
    }
    packed.tensor.address = address;
    packed.in_host_buffer = false;
    operand_set_layout(&packed, layout);
    return packed;
}

/* Distances count elements. */
struct run {
    uint64_t count, to_stride, from_stride;
};

/* Joins the dimensions that continue one another on both sides. The first run is contiguous. Of the
 * others there are at most two, since either the rows or the columns have a stride of 1 or none. */
static void find_runs(const struct layout *to, const struct layout *from,
                      struct run runs[TENSOR_DIM_COUNT + 1])
{
    struct nesting nesting = nesting_of(from);
    struct run *last = runs;

    for (unsigned i = 0; i <= TENSOR_DIM_COUNT; i++)
        runs[i] = (struct run){1, 1, 1};
    for (unsigned i = 0; i < nesting.count; i++) {
        enum tensor_dim dim = nesting.dims[i];
        struct run next = {from->counts[dim], to->strides[dim], from->strides[dim]};

        if (next.to_stride == last->count * last->to_stride &&
            next.from_stride == last->count * last->from_stride)
            last->count *= next.count;
        else
            *++last = next;
    }
}

struct transfers transfers_between(const struct operand *to, const struct operand *from)
{
    struct layout to_layout = layout_of(to), from_layout = layout_of(from);
    struct run runs[TENSOR_DIM_COUNT + 1];

    find_runs(&to_layout, &from_layout, runs);

    bool swap = runs[2].count > runs[1].count;
    struct run lines = runs[swap ? 2 : 1], repeats = runs[swap ? 1 : 2];
    return (struct transfers){{.to = to->tensor.address,
                               .from = from->tensor.address,
                               .line_bytes = bytes_of(to, runs[0].count),
                               .lines = lines.count,
                               .to_pitch = bytes_of(to, lines.to_stride),
                               .from_pitch = bytes_of(to, lines.from_stride)},
                              repeats.count,
                              bytes_of(to, repeats.to_stride),
                              bytes_of(to, repeats.from_stride)};
}
