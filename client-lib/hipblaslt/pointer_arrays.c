#include "client-lib/hipblaslt/pointer_arrays.h"

#include <stdlib.h>

#define MATRICES 4 /* the roles from A to D */

struct work {
    const struct pointer_batch *batch;
    gemmd_stream *stream;
    struct request member;
    struct call call;
    gemmd_arg args[GEMMD_MAX_ARGS];
    const void *pointers[]; /* the four arrays, one after another */
};

static const void **array_of(struct work *work, gemmd_role role)
{
    return work->pointers + (role - GEMMD_ROLE_A) * work->batch->count;
}

static gemmd_status read_arrays(struct work *work)
{
    const struct pointer_batch *batch = work->batch;

    for (gemmd_role role = GEMMD_ROLE_A; role <= GEMMD_ROLE_D; role++) {
        const void *array = request_pointer(batch->request, role);

        if (array)
            TRY(gemmd_stream_read(work->stream, (void *)array_of(work, role), array,
                                  batch->count * sizeof array));
    }
    return GEMMD_OK;
}

static gemmd_status bind_member(struct work *work, size_t index)
{
    for (gemmd_role role = GEMMD_ROLE_A; role <= GEMMD_ROLE_D; role++)
        if (request_has(&work->member, role))
            request_give(&work->member, role, array_of(work, role)[index]);

    gemmd_status status = request_bind(&work->member, &work->call);
    for (gemmd_role role = GEMMD_ROLE_A; role <= GEMMD_ROLE_D && status == GEMMD_OK; role++)
        if (work->call.operands[role].extent_bytes && !array_of(work, role)[index])
            status = FAIL(GEMMD_INVALID, "%c must not be NULL", 'A' + (int)(role - GEMMD_ROLE_A));
    return status == GEMMD_OK ? status : FAIL(status, "product %zu: %s", index, gemmd_last_error());
}

static gemmd_status submit_groups(struct work *work, gemmd_plan plan)
{
    for (size_t next = 0; next < work->batch->count;) {
        size_t count = 0, first = next;

        for (; next < work->batch->count && next - first < GEMMD_MAX_GROUP &&
               count + 1 + REQUEST_MAX_ARGS <= GEMMD_MAX_ARGS;
             next++) {
            if (next > first)
                work->args[count++] = gemmd_next_arg((gemmd_plan){0});
            TRY(bind_member(work, next));
            count += request_list(&work->member, &work->call, work->args + count);
        }
        TRY(gemmd_stream_submit(work->stream, plan, work->args, count));
    }
    return GEMMD_OK;
}

/* All are checked before any is queued. Solutions are ranked for one product, so none is pinned. */
static gemmd_status run(struct work *work)
{
    const struct pointer_batch *batch = work->batch;
    struct wishes wishes = {0, batch->wishes.compute_units, batch->wishes.is_uniform};
    gemmd_plan plan;

    TRY(session_stream(batch->session, batch->native, &work->stream));
    TRY(read_arrays(work));
    for (size_t i = 0; i < batch->count; i++)
        TRY(bind_member(work, i));
    if (call_is_empty(&work->call))
        return GEMMD_OK;
    request_log("hipblasLtMatmul", &work->call);
    TRY(session_plan(batch->session, &work->member.problem, wishes, &plan));
    TRY(submit_groups(work, plan));
    for (size_t i = 0; batch->scanned_call && i < batch->count; i++) {
        TRY(bind_member(work, i));
        TRY(numerics_scan(batch->numerics, batch->scanned_call, batch->session, &work->member,
                          batch->native));
    }
    return GEMMD_OK;
}

gemmd_status pointer_batch_submit(const struct pointer_batch *batch)
{
    struct work *work = calloc(1, sizeof *work + MATRICES * batch->count * sizeof *work->pointers);

    if (!work)
        return FAIL(GEMMD_NO_MEMORY, "no memory for the pointers of %zu products", batch->count);
    work->batch = batch;
    work->member = *batch->request;

    gemmd_status status = run(work);
    free(work);
    return status;
}
