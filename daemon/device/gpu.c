/* A GPU as a device. Each lane is a stream with a workspace, and a word that the GPU writes as it
 * passes each mark, so that watching for completion takes no call to the runtime. */
#include "daemon/device/gpu.h"

#include <string.h>

#include "kernels/ops/ending.h"

/* Enough to hide the engine's pauses behind the shortest kernels, and below the depth at which a
 * launch would block. */
#define LANE_DEPTH 256

/* Each lane costs memory, and a small GPU has no room to run many side by side. */
#define FEWEST_LANES 4
#define UNITS_PER_LANE 12

/* Those for trials, service, capture and each direction of staging, and the runtime's own. */
#define OTHER_STREAMS 6

/* However much is asked for, staging takes no more than one part in this many of the memory. */
#define STAGING_SHARE 32

#define BUS_BYTES_PER_NS 50.0 /* sixteen lanes of PCIe 5 */

/* Moves the data to pinned memory, from which a copy does not make the engine wait. Only a lane
 * full of the largest groups finds the other half still in use. */
static gemmd_status stage_upload(struct gpu *gpu, unsigned lane, struct copy_args *copy,
                                 struct reason *why)
{
    struct upload_cursor *cursor = &gpu->upload_cursors[lane];
    struct gpu_lane *pinned = &gpu->lanes[lane];

    if (cursor->used + copy->bytes > sizeof pinned->uploads[0]) {
        if (pinned->reached < cursor->free_at_mark[!cursor->half])
            TRY(runtime_result(gpu_calls.stream_wait(gpu->streams[lane]), "wait for a lane", why));
        cursor->half = !cursor->half;
        cursor->used = 0;
    }

    char *staged = pinned->uploads[cursor->half] + cursor->used;
    memcpy(staged, (const void *)copy->from, copy->bytes);
    copy->from = gpu->lanes_address + (uint64_t)(staged - (char *)gpu->lanes);
    cursor->used += copy->bytes;
    cursor->free_at_mark[cursor->half] = cursor->last_mark + 1;
    return GEMMD_OK;
}

static gemmd_status run_step(struct gpu *gpu, unsigned lane, struct step *step, struct reason *why)
{
    struct copy_args *copy = (struct copy_args *)step->args;

    if (step->kind == STEP_KERNEL)
        return gpu_launch(gpu, gpu->streams[lane], step, why);
    if (step->kind == STEP_GRAPH)
        return gpu_run_graph(gpu, lane, step, why);
    if (step->kind != STEP_COPY && step->kind != STEP_UPLOAD)
        return gpu_run_track_step(gpu, lane, step, why);
    if (step->kind == STEP_UPLOAD) {
        TRY(gpu_encode_maps(gpu, step, (unsigned char *)copy->from, why));
        TRY(stage_upload(gpu, lane, copy, why));
    }
    return runtime_result(gpu->binding->copy(copy->to, copy->from, copy->bytes, gpu->streams[lane]),
                          "copy", why);
}

static uint64_t signal_address(const struct gpu *gpu, unsigned lane)
{
    return gpu->lanes_address + lane * sizeof(struct gpu_lane);
}

static gemmd_status gpu_mark(struct device *device, unsigned lane, uint64_t mark,
                             struct reason *why)
{
    struct gpu *gpu = gpu_enter(device);

    gpu->upload_cursors[lane].last_mark = mark;
    gpu->waiting_marks[lane] = 0;
    return runtime_result(
        gpu_calls.stream_write(gpu->streams[lane], signal_address(gpu, lane), mark, 0),
        "queue a completion signal", why);
}

static void gpu_mark_with_next(struct device *device, unsigned lane, uint64_t mark)
{
    CONTAINER_OF(device, struct gpu, device)->waiting_marks[lane] = mark;
}

/* A write between two kernels costs microseconds and keeps the second from starting early, so a
 * kernel that can sends the signal itself. */
static gemmd_status set_waiting_mark(struct gpu *gpu, unsigned lane, struct step *next,
                                     struct reason *why)
{
    struct signal signal = {signal_address(gpu, lane), gpu->waiting_marks[lane]};

    if (next->kind != STEP_KERNEL || !(next->kernel->traits & SENDS_SIGNAL))
        return gpu_mark(&gpu->device, lane, signal.value, why);
    memcpy(next->args, &signal, sizeof signal);
    gpu->upload_cursors[lane].last_mark = signal.value;
    gpu->waiting_marks[lane] = 0;
    return GEMMD_OK;
}

static void offer_final_mark(struct gpu *gpu, unsigned lane, struct steps *steps)
{
    struct step *last = &steps->steps[steps->count - 1];
    struct ending ending = {{signal_address(gpu, lane), steps->final_mark},
                            gpu->device.targets[lane].counters + ENDING_COUNTER * sizeof(uint32_t)};

    if (last->kind != STEP_KERNEL || !(last->kernel->traits & SIGNALS_ITS_END))
        return;
    memcpy(last->args + sizeof(struct signal), &ending, sizeof ending);
    steps->final_mark = 0;
}

static gemmd_status gpu_run(struct device *device, unsigned lane, struct steps *steps,
                            struct reason *why)
{
    struct gpu *gpu = gpu_enter(device);
    uint64_t final_mark = steps->final_mark;
    /* The mark of the requests before must then not wait with these steps. */
    bool must_wait = steps->uses_large_workspace && !gpu_has_large_workspace(gpu, lane);
    gemmd_status status = GEMMD_OK;

    if (final_mark)
        offer_final_mark(gpu, lane, steps);
    if (gpu->waiting_marks[lane])
        TRY(must_wait ? gpu_mark(device, lane, gpu->waiting_marks[lane], why)
                      : set_waiting_mark(gpu, lane, &steps->steps[0], why));
    if (must_wait)
        status = gpu_lend_large_workspace(gpu, lane, why);
    for (uint32_t i = 0; i < steps->count && status == GEMMD_OK; i++)
        status = run_step(gpu, lane, &steps->steps[i], why);
    if (status == GEMMD_OK && final_mark != steps->final_mark)
        gpu->upload_cursors[lane].last_mark = final_mark;
    if (status == GEMMD_OK)
        return GEMMD_OK;
    if (lane != TRIAL_LANE)
        gpu_abandon_tracks(gpu, lane);
    /* The step that would have cleared them may be among those that did not run. */
    gpu_calls.fill(device->targets[lane].counters, 0, COUNTER_BYTES, gpu->streams[lane]);
    return status;
}

static uint64_t gpu_reached(struct device *device, unsigned lane)
{
    return atomic_load_explicit(&CONTAINER_OF(device, struct gpu, device)->lanes[lane].reached,
                                memory_order_acquire);
}

static gemmd_status gpu_check(struct device *device, unsigned lane, struct reason *why)
{
    int error = gpu_calls.stream_query(gpu_enter(device)->streams[lane]);

    return runtime_result(error == GPU_NOT_READY ? GPU_SUCCESS : error, "go on", why);
}

static unsigned count_lanes(const struct gpu *gpu)
{
    uint64_t spare_streams = max_u64(gpu->binding->most_streams(), OTHER_STREAMS) - OTHER_STREAMS;
    uint64_t wanted = min_u64(gpu->device.info.compute_units / UNITS_PER_LANE, spare_streams);

    return (unsigned)min_u64(max_u64(wanted, FEWEST_LANES), MAX_LANES);
}

static gemmd_status create_lanes(struct gpu *gpu, struct reason *why)
{
    static _Alignas(LARGEST_PAGE_BYTES) struct gpu_lane lanes[ALL_LANES];
    struct device *device = &gpu->device;

    gpu->lanes = lanes;
    device->lane_count = count_lanes(gpu);
    TRY(gpu_create_stream(&gpu->service_stream, why));
    TRY(gpu_create_stream(&gpu->capture_stream, why));
    TRY(gpu_pin(device, lanes, sizeof lanes, &gpu->lanes_address, why));
    for (unsigned lane = 0; lane < device->lane_count; lane++)
        TRY(gpu_create_stream(&gpu->streams[lane], why));
    TRY(gpu_create_stream(&gpu->streams[TRIAL_LANE], why));
    return gpu_create_clock(gpu, why);
}

static gemmd_status create_targets(struct gpu *gpu, struct reason *why)
{
    struct device *device = &gpu->device;
    struct target target = {.compute_units = device->info.compute_units,
                            .bus_bytes_per_ns = BUS_BYTES_PER_NS,
                            .staging = gpu->tracks.staging.address,
                            .staging_bytes = gpu->tracks.staging.bytes};

    gpu_measure(gpu, &target);
    for (unsigned lane = 0; lane < device->lane_count; lane++)
        device->targets[lane] = target;
    return gpu_create_workspaces(gpu, why);
}

/* Proves the signals and the warmed kernels, and pays for the first copy in each direction. */
static gemmd_status try_lanes(struct gpu *gpu, struct reason *why)
{
    struct device *device = &gpu->device;

    for (unsigned lane = 0; lane < device->lane_count; lane++) {
        uint64_t signal = signal_address(gpu, lane);
        uint64_t workspace = device->targets[lane].workspace;
        void *stream = gpu->streams[lane];

        TRY(runtime_result(gpu->binding->copy(workspace, signal, 8, stream), "copy", why));
        TRY(runtime_result(gpu->binding->copy(signal, workspace, 8, stream), "copy", why));
        TRY(gpu_mark(device, lane, 1, why));
    }
    for (unsigned lane = 0; lane < device->lane_count; lane++) {
        TRY(runtime_result(gpu_calls.stream_wait(gpu->streams[lane]), "run the kernels", why));
        if (atomic_exchange(&gpu->lanes[lane].reached, 0) != 1)
            return REFUSE(why, GEMMD_DEVICE_ERROR, "the GPU's completion signals do not arrive");
        gpu->upload_cursors[lane].last_mark = 0;
    }
    return GEMMD_OK;
}

gemmd_status gpu_open(const char *runtime, const char *library, unsigned ordinal,
                      uint64_t staging_bytes, struct device **device, struct reason *why)
{
    static const struct device_ops ops = {.allocate = gpu_allocate,
                                          .import = gpu_import,
                                          .free = gpu_free,
                                          .zero = gpu_zero,
                                          .pin = gpu_pin,
                                          .unpin = gpu_unpin,
                                          .copy = gpu_copy,
                                          .free_memory = gpu_free_memory,
                                          .open_foreign = gpu_open_foreign,
                                          .close_foreign = gpu_close_foreign,
                                          .record = gpu_record,
                                          .discard = gpu_discard,
                                          .run = gpu_run,
                                          .take_staging = gpu_take_staging,
                                          .mark_with_next = gpu_mark_with_next,
                                          .mark = gpu_mark,
                                          .reached = gpu_reached,
                                          .check = gpu_check,
                                          .start_clock = gpu_start_clock,
                                          .stop_clock = gpu_stop_clock,
                                          .probe = gpu_probe,
                                          .utilisation = gpu_utilisation};
    static struct gpu gpu = {.device = {&ops, .lane_depth = LANE_DEPTH}};

    gpu.ordinal = (int)ordinal;
    TRY(runtime_open(runtime, library, &gpu.binding, why));
    TRY(runtime_describe(gpu.ordinal, &gpu.device.info, why));
    TRY(gpu_check_support(&gpu, why));
    TRY(runtime_result(gpu.binding->enter(gpu.ordinal), "open the device", why));
    TRY(create_lanes(&gpu, why));
    TRY(gpu_load_kernels(&gpu, why));
    TRY(gpu_check_memory_returns(&gpu, why));
    TRY(gpu_create_tracks(
        &gpu, min_u64(staging_bytes, gpu.device.info.memory_bytes / STAGING_SHARE), why));
    TRY(create_targets(&gpu, why));
    TRY(try_lanes(&gpu, why));
    *device = &gpu.device;
    return GEMMD_OK;
}
