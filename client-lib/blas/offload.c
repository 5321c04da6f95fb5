#include "client-lib/blas/offload.h"

#include "client-lib/blas/settings.h"
#include "proto/base/util.h"

/* On a device that is short of memory, smaller blocks than fit this would not pay. */
#define MIN_USEFUL_BYTES (UINT64_C(32) << 20)

struct job {
    struct session *session;
    struct blocking blocking;
    struct matrix a, b; /* what the device holds */
};

static struct matrix factor_matrix(const struct factor *factor, gemmd_type type, int64_t rows,
                                   int64_t columns, uint64_t offset)
{
    return (struct matrix){(char *)factor->data,
                           factor->trans ? columns : rows,
                           factor->trans ? rows : columns,
                           factor->ld,
                           type,
                           .offset = offset};
}

/* Neighbouring blocks often share a factor. */
static bool place(const struct job *job, struct matrix *held, struct matrix wanted)
{
    if (held->data == wanted.data && held->rows == wanted.rows && held->columns == wanted.columns)
        return true;
    *held = wanted;
    return transfer_to_device(job->session, held);
}

static gemmd_layout layout_of(const struct matrix *matrix)
{
    return (gemmd_layout){.ld = (uint64_t)device_ld(matrix->type, matrix->rows)};
}

/* With k = 0 this only scales C. */
static bool multiply(struct job *job, const struct blas_call *piece, const struct matrix *c)
{
    struct matrix a = factor_matrix(&piece->a, piece->type, piece->m, piece->k, 0);
    struct matrix b = piece->part != WHOLE ? a
                                           : factor_matrix(&piece->b, piece->type, piece->k,
                                                           piece->n, job->blocking.b_offset);
    gemmd_buffer scratch = job->session->scratch;
    gemmd_problem problem = {sizeof problem,
                             GEMMD_OP_MATMUL,
                             piece->type,
                             .m = (uint64_t)piece->m,
                             .n = (uint64_t)piece->n,
                             .k = (uint64_t)piece->k,
                             .trans_a = piece->a.trans,
                             .trans_b = piece->b.trans,
                             .a = layout_of(&a),
                             .b = layout_of(&b),
                             .c = layout_of(c),
                             .d = layout_of(c)};
    gemmd_arg args[] = {
        gemmd_operand_arg(GEMMD_ROLE_A, scratch, a.offset),
        gemmd_operand_arg(GEMMD_ROLE_B, scratch, b.offset),
        gemmd_operand_arg(GEMMD_ROLE_C, scratch, c->offset),
        gemmd_operand_arg(GEMMD_ROLE_D, scratch, c->offset),
        gemmd_scalar_arg(GEMMD_SCALAR_ALPHA, piece->k ? piece->alpha[0] : 0),
        gemmd_scalar_arg(GEMMD_SCALAR_BETA, piece->beta[0]),
        gemmd_scalar_arg(GEMMD_SCALAR_ALPHA_IMAG, piece->k ? piece->alpha[1] : 0),
        gemmd_scalar_arg(GEMMD_SCALAR_BETA_IMAG, piece->beta[1]),
    };
    size_t arg_count = COUNT_OF(args) - (is_complex(piece->type) ? 0 : 2);

    if (piece->k && !(place(job, &job->a, a) && (piece->part != WHOLE || place(job, &job->b, b))))
        return false;
    if (gemmd_run(job->session->conn, &problem, args, arg_count) == GEMMD_OK)
        return true;
    tally_explain(gemmd_last_error());
    return false;
}

/* The sum stays on the device until it is whole. */
static bool compute_block(struct job *job, const struct blas_call *block,
                          struct shortfall *shortfall)
{
    struct matrix c = {block->c,
                       block->m,
                       block->n,
                       block->ldc,
                       block->type,
                       block->part,
                       block->routine == HERK,
                       job->blocking.c_offset};
    int64_t depth = 0;

    *shortfall = (struct shortfall){{{0, block->n}}, 1};
    if (call_reads_c(block) && !transfer_to_device(job->session, &c))
        return false;
    do {
        struct blas_call piece = call_part_of_k(block, block_depth(&job->blocking, block, depth));

        if (depth > 0) {
            piece.beta[0] = 1;
            piece.beta[1] = 0;
        }
        if (!multiply(job, &piece, &c))
            return false;
        depth += piece.k;
    } while (call_multiplies(block) && depth < block->k);
    return transfer_from_device(job->session, &c, shortfall);
}

static bool make_room(struct job *job, const struct blas_call *call)
{
    for (uint64_t most = settings()->device_bytes;; most = job->blocking.bytes / 2) {
        job->blocking = blocking_within(call, most);

        gemmd_status status = session_reserve(job->session, job->blocking.bytes);
        if (status == GEMMD_OK)
            return true;
        if ((status != GEMMD_NO_MEMORY && status != GEMMD_LIMIT) ||
            job->blocking.bytes <= MIN_USEFUL_BYTES) {
            tally_explain(gemmd_last_error());
            return false;
        }
    }
}

static int64_t columns_in(const struct shortfall *shortfall)
{
    int64_t count = 0;

    for (int i = 0; i < shortfall->count; i++)
        count += shortfall->columns[i].count;
    return count;
}

static bool compute_blocks(struct job *job, const struct blas_call *call,
                           struct remainder *remainder)
{
    struct blas_call block;

    remainder->blocking = job->blocking;
    for (; remainder->block < block_count(&job->blocking, call); remainder->block++) {
        if (!block_at(&job->blocking, call, remainder->block, &block))
            continue;

        bool is_done = compute_block(job, &block, &remainder->shortfall);
        remainder->has_changed_c |= columns_in(&remainder->shortfall) < block.n;
        if (!is_done)
            return false;
    }
    return true;
}

enum outcome offload(const struct blas_call *call, struct remainder *remainder)
{
    struct job job = {session_enter()};

    if (!job.session)
        return OUTCOME_NO_DAEMON;
    *remainder = (struct remainder){0};

    bool is_done = make_room(&job, call) && compute_blocks(&job, call, remainder);
    session_leave(job.session, !is_done);
    return is_done ? OUTCOME_SENT : OUTCOME_FAILED;
}
