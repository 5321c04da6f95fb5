#include "kernels/hopper/matmul/fusion.h"

static void add_op(struct job *job, struct fused_op op)
{
    job->ops[job->op_count++] = op;
}

static bool has_aligned_pairs(const struct tensor *tensor)
{
    uint64_t element = tensor->address / (tensor->type == GEMMD_F32 ? 4 : 2);

    return tensor->col_stride == 1 &&
           (element | tensor->row_stride | tensor->batch_stride | tensor->outer_stride) % 2 == 0;
}

static enum fused_kind kind_for(enum stage_kind kind, const struct tensor *tensor)
{
    if (kind == STAGE_STORE || kind == STAGE_AMAX)
        return kind == STAGE_STORE ? FUSED_STORE : FUSED_AMAX;
    if (kind != STAGE_MULTIPLY && kind != STAGE_ADD && kind != STAGE_SCALE)
        return FUSED_BY_PIECES;
    if (kind == STAGE_MULTIPLY && tensor->type == GEMMD_F32 &&
        !(tensor->col_stride | tensor->row_stride))
        return FUSED_SCALE;
    if (!tensor->col_stride || !tensor->row_stride)
        return tensor->col_stride ? FUSED_BY_COLUMN : FUSED_BY_ROW;
    return kind == STAGE_ADD && has_aligned_pairs(tensor) ? FUSED_ADD_PAIRS : FUSED_BY_PIECES;
}

/* Where the activation comes last, the left half of the tile leaves while the right half is worked
 * out. Returns the columns that have then been stored. */
static uint32_t add_activation(struct job *job, bool is_last)
{
    const struct outlet *d = &job->outlets[OUTLET_D];
    uint32_t strip_cols = 8 * LINE_BYTES / type_bits(d->type);
    uint32_t early = job->schedule.tile_cols / 2 / strip_cols * strip_cols;

    if (!is_last || !d->is_aligned || job->matmul.up_col)
        early = 0;
    add_op(job, (struct fused_op){FUSED_ACTIVATE_LEFT});
    if (early)
        add_op(job, (struct fused_op){FUSED_STORE, .outlet = OUTLET_D, .end_col = early});
    add_op(job, (struct fused_op){job->matmul.up_col ? FUSED_GATE : FUSED_ACTIVATE_RIGHT});
    return early;
}

void list_fused_ops(struct job *job)
{
    const struct epilogue *epilogue = &job->matmul.epilogue;
    uint32_t stored = 0, cols = job->schedule.tile_cols;

    for (uint32_t i = 0; i < epilogue->count; i++) {
        if (epilogue->kinds[i] == STAGE_ACTIVATE && is_quick_activation(epilogue->activation))
            stored = add_activation(job, i + 1 == epilogue->count);
        else
            add_op(job, (struct fused_op){kind_for(epilogue->kinds[i], &epilogue->stages[i].tensor),
                                          i, OUTLET_AUX, 0, cols});
    }
    add_op(job, (struct fused_op){FUSED_STORE, .outlet = OUTLET_D, .first_col = stored,
                                  .end_col = cols});
}
