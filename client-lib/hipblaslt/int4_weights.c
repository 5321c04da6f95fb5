#include "client-lib/hipblaslt/int4_weights.h"

#include <inttypes.h>

#include "client-lib/hipblaslt/submit.h"
#include "proto/base/util.h"

/* The zero points start at a multiple of this from the scales. */
#define ZERO_POINT_ALIGNMENT 256

/* A 32-bit word holds one block's zero points of so many rows. */
#define ROWS_PER_WORD 8

#define SCALE_BYTES 2

gemmd_type int4_type_of_a(const struct matmul_desc *desc)
{
    return desc->int4_encoding == HIPBLASLT_INT4_ENCODING_UNSIGNED_BIAS8_EXT ? GEMMD_I4_BIASED
                                                                             : GEMMD_I4;
}

static uint64_t blocks_in_row(const struct product *product, const struct int4_mode *mode)
{
    const struct layout *a = product->a.layout;

    return ceil_div(product->desc->trans_a == HIPBLAS_OP_N ? a->cols : a->rows,
                    UINT64_C(1) << scale_block_of(mode->blocks).depth_shift);
}

gemmd_status int4_add_scales(const struct product *product, struct request *request)
{
    const struct matmul_desc *desc = product->desc;
    const struct int4_mode *mode = int4_mode_of(desc->scale_a_mode);
    gemmd_problem *p = &request->problem;

    if (product->a.layout->type != HIP_R_4I)
        return FAIL(GEMMD_UNSUPPORTED, "A has scale mode %d, which is only for HIP_R_4I",
                    desc->scale_a_mode);
    /* Nothing says where the scales of a second matrix would lie. */
    if (p->batch > 1 && p->a.batch_stride)
        return FAIL(GEMMD_UNSUPPORTED, "with scale mode %d, A's batch stride must be 0",
                    desc->scale_a_mode);
    if (!desc->scale_a && !product->is_for_heuristic && p->n && p->k)
        return FAIL(GEMMD_INVALID, "with scale mode %d, A's scale pointer must not be NULL",
                    desc->scale_a_mode);
    p->scale_a_mode = mode->blocks;
    p->scale_a.type = mode->scale_type;
    request_set_operand(request, GEMMD_ROLE_SCALE_A, desc->scale_a);
    if (mode->has_zero_points)
        request_set_operand(request, GEMMD_ROLE_ZERO_A, product->workspace.data);
    return GEMMD_OK;
}

uint64_t int4_workspace_bytes(const struct product *product)
{
    const struct int4_mode *mode = int4_mode_of(product->desc->scale_a_mode);

    if (!mode || !mode->has_zero_points || product->desc->scale_vector_a)
        return 0;
    return round_up(round_up(product->d.layout->rows, ROWS_PER_WORD) *
                        blocks_in_row(product, mode) * SCALE_BYTES,
                    ZERO_POINT_ALIGNMENT);
}

/* Each eight rows are one matrix of a batch, which goes from columns to rows. */
static void describe_unpacking(const struct product *product, struct request *request)
{
    const struct int4_mode *mode = int4_mode_of(product->desc->scale_a_mode);
    uint64_t rows = product->d.layout->rows, blocks = blocks_in_row(product, mode);
    gemmd_problem *p = &request->problem;

    request_start(request, GEMMD_OP_TRANSFORM);
    p->m = ROWS_PER_WORD;
    p->n = blocks;
    p->batch = ceil_div(rows, ROWS_PER_WORD);
    p->a = (gemmd_layout){int4_type_of_a(product->desc), GEMMD_COL_MAJOR, 0, p->m * p->n};
    p->d = (gemmd_layout){mode->scale_type, GEMMD_ROW_MAJOR, 0, p->m * p->n};
    request_set_operand(request, GEMMD_ROLE_A,
                        (const char *)product->desc->scale_a +
                            round_up(rows * blocks * SCALE_BYTES, ZERO_POINT_ALIGNMENT));
    request_set_operand(request, GEMMD_ROLE_D, product->workspace.data);
}

gemmd_status int4_unpack_zero_points(const struct product *product, hipStream_t native)
{
    uint64_t needed = int4_workspace_bytes(product);
    struct request request;

    if (needed == 0 || is_empty(product->d.layout))
        return GEMMD_OK;
    if (product->workspace.bytes < needed)
        return FAIL(GEMMD_INVALID,
                    "the workspace has %" PRIu64 " bytes, but A's zero points need %" PRIu64,
                    product->workspace.bytes, needed);
    describe_unpacking(product, &request);
    return request_run("hipblasLtMatmul", &request, native);
}
