#include "client-lib/hipblaslt/pointer_arrays.h"

#include <stdlib.h>

#define MATRICES 4 /* the roles from A to D */

struct submission {
    const struct pointer_batch *batch;
    gemmd_stream *stream;
    struct request member;
    struct call call;
    gemmd_arg args[GEMMD_MAX_ARGS];
    const void *pointers[]; /* the four arrays, one after another */
};

static const void **array_of(struct submission *submission, gemmd_role role)
{
    return submission->pointers + (role - GEMMD_ROLE_A) * submission->batch->count;
}

static gemmd_status read_arrays(struct submission *submission)
{
    const struct pointer_batch *batch = submission->batch;

    for (gemmd_role role = GEMMD_ROLE_A; role <= GEMMD_ROLE_D; role++) {
        const void *array = request_pointer(batch->request, role);

        if (array)
            TRY(gemmd_stream_read(submission->stream, (void *)array_of(submission, role), array,
                                  batch->count * sizeof array));
    }
    return GEMMD_OK;
}

static gemmd_status bind_member(struct submission *submission, size_t index)
{
    for (gemmd_role role = GEMMD_ROLE_A; role <= GEMMD_ROLE_D; role++)
        if (request_has(&submission->member, role))
            request_set_operand(&submission->member, role, array_of(submission, role)[index]);

    gemmd_status status = request_bind(&submission->member, &submission->call);
    for (gemmd_role role = GEMMD_ROLE_A; role <= GEMMD_ROLE_D && status == GEMMD_OK; role++)
        if (submission->call.operands[role].extent_bytes && !array_of(submission, role)[index])
            status = FAIL(GEMMD_INVALID, "%c must not be NULL", 'A' + (int)(role - GEMMD_ROLE_A));
    return status == GEMMD_OK ? status : FAIL(status, "product %zu: %s", index, gemmd_last_error());
}

static gemmd_status submit_groups(struct submission *submission, gemmd_plan plan)
{
    for (size_t next = 0; next < submission->batch->count;) {
        size_t count = 0, first = next;

        for (; next < submission->batch->count && next - first < GEMMD_MAX_GROUP &&
               count + 1 + REQUEST_MAX_ARGS <= GEMMD_MAX_ARGS;
             next++) {
            if (next > first)
                submission->args[count++] = gemmd_next_arg((gemmd_plan){0});
            TRY(bind_member(submission, next));
            count +=
                request_to_args(&submission->member, &submission->call, submission->args + count);
        }
        TRY(gemmd_stream_submit(submission->stream, plan, submission->args, count));
    }
    return GEMMD_OK;
}

/* All are checked before any is queued. Solutions are ranked for one product, so none is pinned. */
static gemmd_status run(struct submission *submission)
{
    const struct pointer_batch *batch = submission->batch;
    struct plan_hints hints = {0, batch->hints.compute_units, batch->hints.has_uniform_sum_order};
    gemmd_plan plan;

    TRY(session_stream(batch->session, batch->native, &submission->stream));
    TRY(read_arrays(submission));
    for (size_t i = 0; i < batch->count; i++)
        TRY(bind_member(submission, i));
    if (call_is_empty(&submission->call))
        return GEMMD_OK;
    request_log("hipblasLtMatmul", &submission->call);
    TRY(session_plan(batch->session, &submission->member.problem, hints, &plan));
    TRY(submit_groups(submission, plan));
    for (size_t i = 0; batch->scanned_call && i < batch->count; i++) {
        TRY(bind_member(submission, i));
        TRY(numerics_scan(batch->numerics, batch->scanned_call, batch->session, &submission->member,
                          batch->native));
    }
    return GEMMD_OK;
}

gemmd_status pointer_batch_submit(const struct pointer_batch *batch)
{
    struct submission *submission =
        calloc(1, sizeof *submission + MATRICES * batch->count * sizeof *submission->pointers);

    if (!submission)
        return FAIL(GEMMD_NO_MEMORY, "no memory for the pointers of %zu products", batch->count);
    submission->batch = batch;
    submission->member = *batch->request;

    gemmd_status status = run(submission);
    free(submission);
    return status;
}
