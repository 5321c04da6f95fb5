#include "tests/unit/stream_player.h"

#include <stdlib.h>

#include "kernels/common/args.h"
#include "tests/support/service.h"

#define STREAM_COUNT 3
#define MAX_STEPS 8192

struct recorded {
    struct step step;
    enum stream_role stream;
    const struct recorded *awaited;
    void *upload;
    bool is_done;
};

static struct recorded recording[MAX_STEPS];
static const struct recorded *events[EVENT_COUNT];
static unsigned count;

static void take_down(const struct step *step)
{
    assert_true(count < MAX_STEPS);

    struct recorded *entry = &recording[count++];
    *entry = (struct recorded){*step, STREAM_COMPUTE};

    const struct event_args *order = (const struct event_args *)step->args;
    struct copy_args *copy = (struct copy_args *)entry->step.args;
    if (step->kind == STEP_TRANSFER)
        entry->stream = ((const struct transfer_args *)step->args)->stream;
    if (step->kind == STEP_RECORD || step->kind == STEP_AWAIT)
        entry->stream = order->stream;
    if (step->kind == STEP_RECORD)
        events[order->event] = entry;
    if (step->kind == STEP_AWAIT)
        entry->awaited = events[order->event];
    if (step->kind == STEP_UPLOAD) {
        entry->upload = malloc(copy->bytes);
        assert_non_null(entry->upload);
        copy->from = (uintptr_t)memcpy(entry->upload, (const void *)copy->from, copy->bytes);
    }
}

static void take_all_down(struct steps *steps)
{
    for (uint32_t i = 0; i < steps->count; i++)
        take_down(&steps->steps[i]);
}

struct steps *player_steps(void)
{
    static _Alignas(64) char upload[MAX_UPLOAD_BYTES];
    static struct steps steps = {upload, NULL, take_all_down};

    count = 0;
    memset(events, 0, sizeof events);
    return &steps;
}

static void play_transfer(const struct transfer_args *args)
{
    assert_true(args->lines == 1 || args->line_bytes <= min_u64(args->to_pitch, args->from_pitch));
    for (uint64_t line = 0; line < args->lines; line++)
        memcpy((void *)(args->to + line * args->to_pitch),
               (const void *)(args->from + line * args->from_pitch), args->line_bytes);
}

static void play(struct device *cpu, struct recorded *entry)
{
    static struct steps one = {.count = 1};
    struct reason why;

    one.steps[0] = entry->step;
    if (entry->step.kind == STEP_TRANSFER)
        play_transfer((const struct transfer_args *)entry->step.args);
    if (entry->step.kind == STEP_FUNCTION || entry->step.kind == STEP_UPLOAD)
        assert_int_equal(cpu->ops->run(cpu, 0, &one, &why), GEMMD_OK);
    free(entry->upload);
    entry->is_done = true;
}

/* NULL if the stream has ended or must wait. */
static struct recorded *next_of(enum stream_role stream, unsigned *position)
{
    while (*position < count &&
           (recording[*position].stream != stream || recording[*position].is_done))
        ++*position;
    if (*position == count)
        return NULL;

    struct recorded *entry = &recording[*position];
    return entry->awaited && !entry->awaited->is_done ? NULL : entry;
}

void player_play(struct device *cpu, uint64_t *random)
{
    unsigned positions[STREAM_COUNT] = {0};
    uint64_t eager = below(random, STREAM_COUNT), turn = 1 + below(random, 2);

    for (unsigned played = 0; played < count; played++) {
        struct recorded *entry = NULL;

        for (uint64_t i = 0; !entry && i < STREAM_COUNT; i++) {
            enum stream_role stream = (eager + i * turn) % STREAM_COUNT;

            entry = next_of(stream, &positions[stream]);
        }
        if (!entry)
            give_up("the streams wait for each other");
        play(cpu, entry);
    }
}
