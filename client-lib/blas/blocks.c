#include "client-lib/blas/blocks.h"

#include "proto/base/util.h"

#define OPERAND_ALIGNMENT 256

static uint64_t stored_bytes(gemmd_type type, bool is_transposed, int64_t rows, int64_t columns)
{
    int64_t elements =
        is_transposed ? device_ld(type, columns) * rows : device_ld(type, rows) * columns;

    return round_up((uint64_t)(elements * element_bytes(type)), OPERAND_ALIGNMENT);
}

/* The one block of a whole triangle has its A for a B. */
static void lay_out(struct blocking *cut, const struct blas_call *call)
{
    bool needs_b = call->part == WHOLE || cut->n < call->n;

    cut->b_offset = stored_bytes(call->type, call->a.trans, cut->m, cut->k);
    cut->c_offset =
        cut->b_offset + (needs_b ? stored_bytes(call->type, call->b.trans, cut->k, cut->n) : 0);
    cut->bytes = cut->c_offset + stored_bytes(call->type, false, cut->m, cut->n);
}

static int64_t half(int64_t size)
{
    return size - size / 2;
}

static int64_t edge_within_slot(int64_t size, gemmd_type type)
{
    while (size > SLOT_BYTES / element_bytes(type))
        size = half(size);
    return size;
}

/* A cut along k is the cheapest, since it makes nothing cross the bus twice. */
struct blocking blocking_within(const struct blas_call *call, uint64_t max_bytes)
{
    struct blocking cut = {edge_within_slot(call->m, call->type),
                           edge_within_slot(call->n, call->type),
                           call_multiplies(call) ? edge_within_slot(call->k, call->type) : 0};

    for (lay_out(&cut, call); cut.bytes > max_bytes; lay_out(&cut, call)) {
        if (cut.c_offset > max_bytes / 2 && 4 * cut.k > cut.m && 4 * cut.k > cut.n)
            cut.k = half(cut.k);
        else if (call->part != WHOLE)
            cut.m = cut.n = half(cut.n);
        else if (cut.m > cut.n)
            cut.m = half(cut.m);
        else
            cut.n = half(cut.n);
    }
    return cut;
}

static int64_t pieces_in(int64_t size, int64_t edge)
{
    return (int64_t)ceil_div((uint64_t)size, (uint64_t)edge);
}

int64_t block_count(const struct blocking *blocking, const struct blas_call *call)
{
    return pieces_in(call->m, blocking->m) * pieces_in(call->n, blocking->n);
}

static struct range range_from(int64_t first, int64_t edge, int64_t end)
{
    return (struct range){first, end - first < edge ? end - first : edge};
}

bool block_at(const struct blocking *blocking, const struct blas_call *call, int64_t index,
              struct blas_call *block)
{
    int64_t down = pieces_in(call->m, blocking->m), i = index % down, j = index / down;

    *block = call_region(call, (struct region){range_from(i * blocking->m, blocking->m, call->m),
                                               range_from(j * blocking->n, blocking->n, call->n)});
    return call->part == WHOLE || (call->part == UPPER ? i <= j : i >= j);
}

struct range block_depth(const struct blocking *blocking, const struct blas_call *block,
                         int64_t first)
{
    return range_from(first, blocking->k, block->k);
}

/* Columns of a triangle are a smaller triangle, and a rectangle above or below that. */
static void compute_columns(const struct blas_call *block, struct range columns,
                            piece_computer compute, void *context)
{
    int64_t end = columns.first + columns.count;
    struct range rows = {0, block->m};
    struct blas_call piece;

    if (block->part != WHOLE) {
        piece = call_region(block, (struct region){columns, columns});
        compute(&piece, context);
        rows = block->part == UPPER ? (struct range){0, columns.first}
                                    : (struct range){end, block->m - end};
    }
    if (rows.count > 0) {
        piece = call_region(block, (struct region){rows, columns});
        compute(&piece, context);
    }
}

void remainder_compute(const struct remainder *remainder, const struct blas_call *call,
                       piece_computer compute, void *context)
{
    struct blas_call block;

    block_at(&remainder->blocking, call, remainder->block, &block);
    for (int i = 0; i < remainder->shortfall.count; i++)
        compute_columns(&block, remainder->shortfall.columns[i], compute, context);
    for (int64_t i = remainder->block + 1; i < block_count(&remainder->blocking, call); i++)
        if (block_at(&remainder->blocking, call, i, &block))
            compute(&block, context);
}
