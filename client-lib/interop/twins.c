#include "client-lib/interop/twins.h"

#include <stdlib.h>

#include <gemmd/interop.h>

#include "kernels/ops/steps.h"
#include "proto/util.h"

/* A twin lies as far past a multiple of this as its original, and so gets the same solution. */
#define ALIGNMENT 256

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
    if (twins->mapped && !twins->are_on_host)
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
    if (twins->mapped && !twins->are_on_host)
        TRY(runtime_result(twins->runtime, twins->runtime->synchronise(twins->stream),
                           "wait for the stream"));
    twins_clear(twins);
    TRY(gemmd_buffer_create(twins->conn,
                            twins->are_on_host ? GEMMD_HOST_BUFFER : GEMMD_DEVICE_BUFFER, generous,
                            &twins->buffer));
    TRY(twins->are_on_host ? gemmd_buffer_data(twins->buffer, &twins->mapped)
                           : gemmd_map(twins->buffer, &twins->mapped));
    twins->bytes = generous;
    return GEMMD_OK;
}

/* Where in the buffer the copy of an address lies. The last twin that starts by there has it. */
static uint64_t offset_of(const struct twins *twins, uint64_t address)
{
    size_t low = 0, high = twins->count;

    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;

        *(twins->list[middle].start <= address ? &low : &high) = middle;
    }
    return twins->list[low].offset + address - twins->list[low].start;
}

gemmd_status twins_arrange(struct twins *twins, gemmd_arg *args, size_t arg_count)
{
    twins->count = 0;
    for (const gemmd_arg *arg = args; arg < args + arg_count; arg++)
        if (arg->kind == GEMMD_ARG_POINTER)
            twins->list[twins->count++] =
                (struct twin){arg->buffer.id, arg->buffer.id + arg->value};
    if (!twins->count)
        return GEMMD_OK;
    join_overlapping(twins);
    TRY(make_room(twins, lay_out(twins)));
    for (gemmd_arg *arg = args; arg < args + arg_count; arg++)
        if (arg->kind == GEMMD_ARG_POINTER)
            *arg = gemmd_operand_arg(arg->key, twins->buffer, offset_of(twins, arg->buffer.id));
    return GEMMD_OK;
}

gemmd_status twins_copy(const struct twins *twins, uint64_t to, uint64_t from, uint64_t bytes)
{
    if (twins->runtime)
        return runtime_result(twins->runtime, twins->runtime->copy(to, from, bytes, twins->stream),
                              "copy an operand");
    memcpy((void *)to, (const void *)from, bytes);
    return GEMMD_OK;
}

/* Outputs too, so that they stay as they were if the request fails. */
gemmd_status twins_copy_in(const struct twins *twins)
{
    for (const struct twin *twin = twins->list; twin < twins->list + twins->count; twin++)
        if (twin->end > twin->start)
            TRY(twins_copy(twins, (uintptr_t)twins->mapped + twin->offset, twin->start,
                           twin->end - twin->start));
    return GEMMD_OK;
}

/* A runtime may refuse a pitch that its own allocator would not have chosen. */
static gemmd_status copy_lines(const struct twins *twins, const struct line_copy *copy)
{
    const struct runtime *runtime = twins->runtime;

    if (runtime && copy->lines > 1 && copy->pitch <= MAX_TRANSFER_PITCH &&
        !runtime_ask(runtime, runtime->copy_lines(copy, twins->stream)))
        return GEMMD_OK;
    for (uint64_t line = 0; line < copy->lines; line++)
        TRY(twins_copy(twins, copy->to + line * copy->pitch, copy->from + line * copy->pitch,
                       copy->line_bytes));
    return GEMMD_OK;
}

/* One copy goes along the first axis, for each place on the others. */
static gemmd_status copy_output(const struct twins *twins, const struct output *output)
{
    const struct axis *axes = output->axes;
    uint64_t from = (uintptr_t)twins->mapped + offset_of(twins, output->start);

    for (uint64_t place = 0;; place++) {
        uint64_t rest = place, offset = 0;

        for (size_t i = 1; i < COUNT_OF(output->axes); rest /= axes[i++].count)
            offset += rest % axes[i].count * axes[i].stride;
        if (rest)
            return GEMMD_OK;
        TRY(copy_lines(twins,
                       &(struct line_copy){output->start + offset, from + offset,
                                           output->line_bytes, axes[0].count, axes[0].stride}));
    }
}

gemmd_status twins_copy_out(const struct twins *twins, const struct outputs *outputs)
{
    for (size_t i = 0; i < outputs->count; i++)
        TRY(copy_output(twins, &outputs->list[i]));
    return GEMMD_OK;
}
