/* The calling thread's context, and the streams and events that are made in it. */
#include "daemon/device/gpu.h"

struct gpu *gpu_make_current(struct device *device)
{
    static _Thread_local bool is_current;
    struct gpu *gpu = CONTAINER_OF(device, struct gpu, device);

    /* A failure shows in the call that follows. */
    if (!is_current)
        is_current = gpu_runtime->set_device(gpu->ordinal) == GPU_SUCCESS;
    return gpu;
}

gemmd_status gpu_create_stream(void **stream, struct reason *why)
{
    return gpu_result(gpu_runtime->stream_create(stream, GPU_STREAM_NON_BLOCKING),
                      "create a stream", why);
}

gemmd_status gpu_create_event(void **event, struct reason *why)
{
    return gpu_result(gpu_runtime->event_create(event, GPU_EVENT_WITHOUT_TIMING), "create an event",
                      why);
}

int gpu_order_streams(void *event, void *from, void *to)
{
    int error = gpu_runtime->event_record(event, from);

    return error ? error : gpu_runtime->stream_wait_event(to, event, 0);
}
