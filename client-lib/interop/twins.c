#include "client-lib/interop/twins.h"

#include <stdlib.h>

#include <gemmd/interop.h>

#include "proto/util.h"

/* A twin lies as far past a multiple of this as its original, and so gets the same solution. */
#define ALIGNMENT 256

/* In some operation. Taking back what has not changed does no harm. */
static bool may_be_output(gemmd_role role)
{
    return role == GEMMD_ROLE_D || role == GEMMD_ROLE_Y || role == GEMMD_ROLE_MEAN ||
           role == GEMMD_ROLE_INVVAR || role == GEMMD_ROLE_AUX || role >= GEMMD_ROLE_AMAX_D;
}

static int lowest_first(const void *left, const void *right)
{
    const struct twin *a = left, *b = right;

    return (a->start > b->start) - (a->start < b->start);
}

static void join_overlapping(struct twins *twins)
{
    struct twin *last = twins->list;

    qsort(twins->list, twins->count, sizeof *twins->list, lowest_first);
    for (const struct twin *next = last + 1; next < twins->list + twins->count; next++) {
        if (next->start >= last->end) {
            *++last = *next;
            continue;
        }
        last->end = max_u64(last->end, next->end);
        last->may_change |= next->may_change;
    }
    twins->count = (size_t)(last - twins->list) + 1;
}

/* Returns the bytes that they take. */
static uint64_t lay_out(struct twins *twins)
{
    uint64_t bytes = 0;

    for (struct twin *twin = twins->list; twin < twins->list + twins->count; twin++) {
        twin->offset = round_up(bytes, ALIGNMENT) + twin->start % ALIGNMENT;
        bytes = twin->offset + twin->end - twin->start;
    }
    return bytes;
}

void twins_clear(struct twins *twins)
{
    if (twins->mapped)
        gemmd_unmap(twins->mapped);
    if (twins->buffer.id)
        gemmd_buffer_destroy(twins->buffer);
    twins->mapped = NULL;
    twins->buffer.id = twins->bytes = 0;
}

/* This alone waits for the stream, so it takes half as much again. */
static gemmd_status make_room(struct twins *twins, uint64_t bytes)
{
    uint64_t generous = max_u64(bytes, twins->bytes + twins->bytes / 2);

    if (twins->mapped && bytes <= twins->bytes)
        return GEMMD_OK;
    if (twins->mapped)
        TRY(runtime_result(twins->runtime, twins->runtime->synchronise(twins->stream),
                           "wait for the stream"));
    twins_clear(twins);
    TRY(gemmd_buffer_create(twins->conn, GEMMD_DEVICE_BUFFER, generous, &twins->buffer));
    TRY(gemmd_map(twins->buffer, &twins->mapped));
    twins->bytes = generous;
    return GEMMD_OK;
}

static gemmd_arg operand_in_twin(const struct twins *twins, const gemmd_arg *pointer)
{
    const struct twin *twin = &twins->list[twins->count - 1];

    while (twin->start > pointer->buffer.id || twin->end < pointer->buffer.id + pointer->value)
        twin--;
    return gemmd_operand_arg(pointer->key, twins->buffer,
                             twin->offset + pointer->buffer.id - twin->start);
}

gemmd_status twins_arrange(struct twins *twins, gemmd_arg *args, size_t arg_count,
                           bool are_bindings)
{
    twins->count = 0;
    for (const gemmd_arg *arg = args; arg < args + arg_count; arg++)
        if (arg->kind == GEMMD_ARG_POINTER)
            twins->list[twins->count++] = (struct twin){arg->buffer.id, arg->buffer.id + arg->value,
                                                        0, are_bindings || may_be_output(arg->key)};
    if (!twins->count)
        return GEMMD_OK;
    join_overlapping(twins);
    TRY(make_room(twins, lay_out(twins)));
    for (gemmd_arg *arg = args; arg < args + arg_count; arg++)
        if (arg->kind == GEMMD_ARG_POINTER)
            *arg = operand_in_twin(twins, arg);
    return GEMMD_OK;
}

static gemmd_status copy(const struct twins *twins, bool is_back)
{
    for (const struct twin *twin = twins->list; twin < twins->list + twins->count; twin++) {
        uint64_t ours = (uintptr_t)twins->mapped + twin->offset, bytes = twin->end - twin->start;

        if (bytes && (twin->may_change || !is_back))
            TRY(runtime_result(twins->runtime,
                               twins->runtime->copy(is_back ? twin->start : ours,
                                                    is_back ? ours : twin->start, bytes,
                                                    twins->stream),
                               "copy an operand"));
    }
    return GEMMD_OK;
}

/* Outputs too, since a request leaves the gaps in them alone. */
gemmd_status twins_copy_in(const struct twins *twins)
{
    return copy(twins, false);
}

gemmd_status twins_copy_out(const struct twins *twins)
{
    return copy(twins, true);
}
