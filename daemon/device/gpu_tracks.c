/* Copies that run beside a lane's kernels. The lanes share one bus, so they also share one stream
 * for each direction and the staging memory, which they take in turn from a fork to its join. */
#include "daemon/device/gpu.h"

gemmd_status gpu_create_tracks(struct gpu *gpu, uint64_t staging_bytes, struct reason *why)
{
    struct tracks *tracks = &gpu->tracks;

    if (!staging_bytes)
        return GEMMD_OK;
    TRY(gpu_create_stream(&tracks->up, why));
    TRY(gpu_create_stream(&tracks->down, why));
    TRY(gpu_create_event(&tracks->handover, why));
    TRY(gpu_create_event(&tracks->released, why));
    for (unsigned i = 0; i < EVENT_COUNT; i++)
        TRY(gpu_create_event(&tracks->events[i], why));
    tracks->staging.bytes = round_up(staging_bytes, ALLOCATION_GRAIN);
    return runtime_result(gpu_reserve(&tracks->staging), "reserve addresses for staging", why);
}

gemmd_status gpu_take_staging(struct device *device, struct reason *why)
{
    struct gpu *gpu = gpu_enter(device);
    struct tracks *tracks = &gpu->tracks;

    if (!tracks->has_staging_memory)
        TRY(runtime_result(gpu_back(gpu, &tracks->staging), "allocate the staging_memory", why));
    tracks->has_staging_memory = true;
    return GEMMD_OK;
}

static void *stream_of(const struct gpu *gpu, unsigned lane, enum track track)
{
    if (track == TRACK_LANE)
        return gpu->streams[lane];
    return track == TRACK_UP ? gpu->tracks.up : gpu->tracks.down;
}

/* Copies down follow kernels, so only those up need to be held back. */
static int fork_tracks(struct tracks *tracks, void *lane)
{
    int error = gpu_calls.event_await(lane, tracks->released, 0);

    tracks->are_forked = true;
    return error ? error : gpu_hand_over(tracks->handover, lane, tracks->up);
}

static int join_tracks(struct tracks *tracks, void *lane)
{
    int error;

    if ((error = gpu_hand_over(tracks->handover, tracks->up, lane)) ||
        (error = gpu_hand_over(tracks->handover, tracks->down, lane)) ||
        (error = gpu_calls.event_record(tracks->released, lane)))
        return error;
    tracks->are_forked = false;
    return GPU_SUCCESS;
}

static int transfer(const struct gpu *gpu, const struct transfer_args *args, void *stream)
{
    if (args->lines == 1)
        return gpu->binding->copy(args->to, args->from, args->line_bytes, stream);
    return gpu->binding->copy_lines(args, stream);
}

static int order(struct gpu *gpu, unsigned lane, enum step_kind kind, const struct event_args *args)
{
    void *stream = stream_of(gpu, lane, args->track), *event = gpu->tracks.events[args->event];

    if (kind == STEP_FORK || kind == STEP_JOIN)
        return (kind == STEP_FORK ? fork_tracks : join_tracks)(&gpu->tracks, stream);
    return kind == STEP_RECORD ? gpu_calls.event_record(event, stream)
                               : gpu_calls.event_await(stream, event, 0);
}

gemmd_status gpu_run_track_step(struct gpu *gpu, unsigned lane, const struct step *step,
                                struct reason *why)
{
    const struct transfer_args *args = (const struct transfer_args *)step->args;

    if (step->kind == STEP_TRANSFER)
        return runtime_result(transfer(gpu, args, stream_of(gpu, lane, args->track)), "copy", why);
    return runtime_result(order(gpu, lane, step->kind, (const struct event_args *)step->args),
                          "order copies and kernels", why);
}

void gpu_abandon_tracks(struct gpu *gpu, unsigned lane)
{
    struct tracks *tracks = &gpu->tracks;

    if (!tracks->are_forked || join_tracks(tracks, gpu->streams[lane]) == GPU_SUCCESS)
        return;
    for (enum track track = TRACK_LANE; track <= TRACK_DOWN; track++)
        gpu_calls.stream_wait(stream_of(gpu, lane, track));
    tracks->are_forked = false;
}
