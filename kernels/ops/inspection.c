#include "kernels/ops/inspection.h"

#include "proto/base/util.h"

/* Along a stride of 0 there is only one element to look at. */
static uint64_t distinct(uint64_t count, uint64_t stride)
{
    return stride ? count : min_u64(count, 1);
}

struct inspect_args inspection_of(const struct operand *operand, uint32_t question, uint64_t answer)
{
    const struct tensor *tensor = &operand->tensor;
    bool by_columns = lies_by_columns(tensor);
    uint64_t rows = distinct(operand->rows, tensor->row_stride);
    uint64_t cols = distinct(operand->cols, tensor->col_stride);
    struct inspect_args args = {.tensor = *tensor,
                                .line_length = by_columns ? rows : cols,
                                .lines = by_columns ? cols : rows,
                                .batch = distinct(operand->batch, tensor->batch_stride),
                                .outer_batch = distinct(operand->outer_batch, tensor->outer_stride),
                                .scores = answer,
                                .question = question,
                                .components = 1,
                                .lines_are_columns = by_columns};

    if (tensor->type == GEMMD_C32 || tensor->type == GEMMD_C64) {
        args.tensor.type = tensor->type == GEMMD_C32 ? GEMMD_F32 : GEMMD_F64;
        args.components = 2;
    }
    return args;
}

struct place found_place(const struct inspect_args *args, uint64_t answer)
{
    return inspected_place(args, ~answer / args->line_length, ~answer % args->line_length);
}
