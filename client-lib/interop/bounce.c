#include "client-lib/interop/bounce.h"

#include <stdlib.h>

#include <gemmd/interop.h>

#include "kernels/ops/steps.h"
#include "proto/base/util.h"

/* A copy lies as far past a multiple of this as its original, and so gets the same solution. */
#define ALIGNMENT 256

static int lowest_first(const void *left, const void *right)
{
    const struct span *a = left, *b = right;

    return (a->start > b->start) - (a->start < b->start);
}

static void join_overlapping(struct bounce_buffer *bounce)
{
    struct span *last = bounce->list;

    qsort(bounce->list, bounce->count, sizeof *bounce->list, lowest_first);
    for (const struct span *next = last + 1; next < bounce->list + bounce->count; next++) {
        if (next->start >= last->end) {
            *++last = *next;
            continue;
        }
        last->end = max_u64(last->end, next->end);
    }
    bounce->count = (size_t)(last - bounce->list) + 1;
}

/* Returns the bytes that they take. */
static uint64_t assign_offsets(struct bounce_buffer *bounce)
{
    uint64_t bytes = 0;

    for (struct span *span = bounce->list; span < bounce->list + bounce->count; span++) {
        span->offset = round_up(bytes, ALIGNMENT) + span->start % ALIGNMENT;
        bytes = span->offset + span->end - span->start;
    }
    return bytes;
}

void bounce_clear(struct bounce_buffer *bounce)
{
    if (bounce->mapped && !bounce->is_on_host)
        gemmd_unmap(bounce->mapped);
    if (bounce->buffer.id)
        gemmd_buffer_destroy(bounce->buffer);
    bounce->mapped = NULL;
    bounce->buffer.id = bounce->bytes = 0;
}

/* Growing waits for the stream, so the buffer grows by at least half to make that rare. */
static gemmd_status ensure_capacity(struct bounce_buffer *bounce, uint64_t bytes)
{
    uint64_t new_bytes = max_u64(bytes, bounce->bytes + bounce->bytes / 2);

    if (bounce->mapped && bytes <= bounce->bytes)
        return GEMMD_OK;
    if (bounce->mapped && !bounce->is_on_host)
        TRY(call_result(bounce->runtime, bounce->runtime->stream_synchronise(bounce->stream),
                        "wait for the stream"));
    bounce_clear(bounce);
    TRY(gemmd_buffer_create(bounce->conn,
                            bounce->is_on_host ? GEMMD_HOST_BUFFER : GEMMD_DEVICE_BUFFER, new_bytes,
                            &bounce->buffer));
    TRY(bounce->is_on_host ? gemmd_buffer_data(bounce->buffer, &bounce->mapped)
                           : gemmd_map(bounce->buffer, &bounce->mapped));
    bounce->bytes = new_bytes;
    return GEMMD_OK;
}

/* Where in the buffer the copy of an address lies. The last span that starts by there has it. */
static uint64_t offset_of(const struct bounce_buffer *bounce, uint64_t address)
{
    size_t low = 0, high = bounce->count;

    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;

        *(bounce->list[middle].start <= address ? &low : &high) = middle;
    }
    return bounce->list[low].offset + address - bounce->list[low].start;
}

gemmd_status bounce_redirect_args(struct bounce_buffer *bounce, gemmd_arg *args, size_t arg_count)
{
    bounce->count = 0;
    for (const gemmd_arg *arg = args; arg < args + arg_count; arg++)
        if (arg->kind == GEMMD_ARG_POINTER)
            bounce->list[bounce->count++] =
                (struct span){arg->buffer.id, arg->buffer.id + arg->value};
    if (!bounce->count)
        return GEMMD_OK;
    join_overlapping(bounce);
    TRY(ensure_capacity(bounce, assign_offsets(bounce)));
    for (gemmd_arg *arg = args; arg < args + arg_count; arg++)
        if (arg->kind == GEMMD_ARG_POINTER)
            *arg = gemmd_operand_arg(arg->key, bounce->buffer, offset_of(bounce, arg->buffer.id));
    return GEMMD_OK;
}

gemmd_status bounce_copy(const struct bounce_buffer *bounce, uint64_t to, uint64_t from,
                         uint64_t bytes)
{
    if (bounce->runtime)
        return call_result(bounce->runtime, bounce->runtime->copy(to, from, bytes, bounce->stream),
                           "copy an operand");
    memcpy((void *)to, (const void *)from, bytes);
    return GEMMD_OK;
}

/* Outputs too, so that they stay as they were if the request fails. */
gemmd_status bounce_copy_in(const struct bounce_buffer *bounce)
{
    for (const struct span *span = bounce->list; span < bounce->list + bounce->count; span++)
        if (span->end > span->start)
            TRY(bounce_copy(bounce, (uintptr_t)bounce->mapped + span->offset, span->start,
                            span->end - span->start));
    return GEMMD_OK;
}

/* A runtime may refuse a pitch that its own allocator would not have chosen. */
static gemmd_status copy_2d(const struct bounce_buffer *bounce, const struct transfer_args *copy)
{
    const struct runtime *runtime = bounce->runtime;

    if (runtime && copy->lines > 1 && copy->to_pitch <= MAX_TRANSFER_PITCH &&
        !hide_from_program(runtime, runtime->copy_2d(copy, bounce->stream)))
        return GEMMD_OK;
    for (uint64_t line = 0; line < copy->lines; line++)
        TRY(bounce_copy(bounce, copy->to + line * copy->to_pitch,
                        copy->from + line * copy->from_pitch, copy->line_bytes));
    return GEMMD_OK;
}

/* One copy goes along the first axis, for each place on the others. */
static gemmd_status copy_output(const struct bounce_buffer *bounce, const struct output *output)
{
    const struct axis *axes = output->axes;
    uint64_t from = (uintptr_t)bounce->mapped + offset_of(bounce, output->start);

    for (uint64_t place = 0;; place++) {
        uint64_t rest = place, offset = 0;

        for (size_t i = 1; i < COUNT_OF(output->axes); rest /= axes[i++].count)
            offset += rest % axes[i].count * axes[i].stride;
        if (rest)
            return GEMMD_OK;
        TRY(copy_2d(bounce, &(struct transfer_args){.to = output->start + offset,
                                                    .from = from + offset,
                                                    .line_bytes = output->line_bytes,
                                                    .lines = axes[0].count,
                                                    .to_pitch = axes[0].stride,
                                                    .from_pitch = axes[0].stride}));
    }
}

gemmd_status bounce_copy_out(const struct bounce_buffer *bounce, const struct outputs *outputs)
{
    for (size_t i = 0; i < outputs->count; i++)
        TRY(copy_output(bounce, &outputs->list[i]));
    return GEMMD_OK;
}
