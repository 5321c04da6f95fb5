/* A GPU as a device. Each lane is a stream with a workspace, and a word that the GPU writes as it
 * passes each mark, so that watching for completion takes no call to the runtime. */
#include "daemon/device/gpu.h"

#include <string.h>
#include <unistd.h>

#include "kernels/common/args.h"

/* Enough to hide the engine's pauses, and far below the depth at which a launch would block. */
#define LANE_DEPTH 32

#define LARGEST_PAGE_BYTES 65536

struct gpu *gpu_enter(struct device *device)
{
    static _Thread_local bool entered;
    struct gpu *gpu = CONTAINER_OF(device, struct gpu, device);

    /* A failure shows in the call that follows. */
    if (!entered)
        entered = gpu->binding->enter(gpu->ordinal) == GPU_SUCCESS;
    return gpu;
}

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
    if (step->kind == STEP_UPLOAD)
        TRY(stage_upload(gpu, lane, copy, why));
    return runtime_result(gpu->binding->copy(copy->to, copy->from, copy->bytes, gpu->streams[lane]),
                          "copy", why);
}

static gemmd_status gpu_run(struct device *device, unsigned lane, struct steps *steps,
                            struct reason *why)
{
    for (uint32_t i = 0; i < steps->count; i++)
        TRY(run_step(gpu_enter(device), lane, &steps->steps[i], why));
    return GEMMD_OK;
}

static gemmd_status gpu_mark(struct device *device, unsigned lane, uint64_t mark,
                             struct reason *why)
{
    struct gpu *gpu = gpu_enter(device);
    uint64_t address = gpu->lanes_address + lane * sizeof(struct gpu_lane);

    gpu->upload_cursors[lane].last_mark = mark;
    return runtime_result(gpu_calls.stream_write(gpu->streams[lane], address, mark, 0),
                          "queue a completion signal", why);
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

static gemmd_status create_stream(void **stream, struct reason *why)
{
    return runtime_result(gpu_calls.stream_create(stream, GPU_STREAM_NON_BLOCKING),
                          "create a stream", why);
}

static gemmd_status create_lanes(struct gpu *gpu, struct reason *why)
{
    static _Alignas(LARGEST_PAGE_BYTES) struct gpu_lane lanes[MAX_LANES];
    struct device *device = &gpu->device;

    gpu->lanes = lanes;
    TRY(create_stream(&gpu->service_stream, why));
    TRY(gpu_pin(device, lanes, sizeof lanes, &gpu->lanes_address, why));
    TRY(gpu_allocate(device, device->lane_count * WORKSPACE_BYTES, &gpu->workspaces, why));
    close(gpu->workspaces.fd);
    for (unsigned lane = 0; lane < device->lane_count; lane++) {
        TRY(create_stream(&gpu->streams[lane], why));
        device->targets[lane] = (struct target){device->info.compute_units,
                                                gpu->workspaces.address + lane * WORKSPACE_BYTES};
    }
    return GEMMD_OK;
}

/* Proves the signals and the warmed kernels, and pays for the first copy in each direction. */
static gemmd_status try_lanes(struct gpu *gpu, struct reason *why)
{
    struct device *device = &gpu->device;

    for (unsigned lane = 0; lane < device->lane_count; lane++) {
        uint64_t signal = gpu->lanes_address + lane * sizeof(struct gpu_lane);
        uint64_t workspace = device->targets[lane].workspace;
        void *stream = gpu->streams[lane];

        TRY(runtime_result(gpu->binding->copy(workspace, signal, 8, stream), "copy", why));
        TRY(runtime_result(gpu->binding->copy(signal, workspace, 8, stream), "copy", why));
        TRY(gpu_mark(device, lane, 1, why));
        TRY(runtime_result(gpu_calls.stream_wait(stream), "run the kernels", why));
        if (atomic_exchange(&gpu->lanes[lane].reached, 0) != 1)
            return REFUSE(why, GEMMD_DEVICE_ERROR, "the GPU's completion signals do not arrive");
        gpu->upload_cursors[lane].last_mark = 0;
    }
    return GEMMD_OK;
}

gemmd_status gpu_open(const char *runtime, const char *library, unsigned ordinal,
                      struct device **device, struct reason *why)
{
    static const struct device_ops ops = {gpu_allocate, gpu_free, gpu_zero, gpu_pin,     gpu_unpin,
                                          gpu_copy,     gpu_run,  gpu_mark, gpu_reached, gpu_check};
    static struct gpu gpu = {.device = {&ops, .lane_count = MAX_LANES, .lane_depth = LANE_DEPTH}};

    gpu.ordinal = (int)ordinal;
    TRY(runtime_open(runtime, library, &gpu.binding, why));
    TRY(runtime_result(gpu.binding->describe(gpu.ordinal, &gpu.device.info), "describe the device",
                       why));
    TRY(runtime_result(gpu.binding->enter(gpu.ordinal), "open the device", why));
    TRY(create_lanes(&gpu, why));
    TRY(gpu_load_kernels(&gpu, why));
    TRY(try_lanes(&gpu, why));
    *device = &gpu.device;
    return GEMMD_OK;
}
