/* What a GPU shows of other processes' work. Neither sign needs a list of processes, which a
 * container may hide. */
#include "daemon/device/gpu.h"

/* The delay is counted from the launch's return to the start of the last query that found the
 * kernel unfinished, so that no pause of this thread can add to it. */
gemmd_status gpu_probe(struct device *device, bool *was_delayed, struct reason *why)
{
    struct gpu *gpu = gpu_enter(device);
    void *stream = gpu->streams[TRIAL_SLOT];
    int error;

    TRY(gpu_launch_empty(gpu, stream, gpu_largest_kernel(gpu), why));

    int64_t deadline_ns = monotonic_ns() + gpu->binding->max_probe_ns;
    do {
        *was_delayed = monotonic_ns() > deadline_ns;
        error = gpu_calls.stream_query(stream);
    } while (error == GPU_NOT_READY && !*was_delayed);
    *was_delayed = error == GPU_NOT_READY;
    return runtime_result(*was_delayed ? GPU_SUCCESS : error, "run a kernel", why);
}

int gpu_utilisation(struct device *device)
{
    const struct gpu *gpu = gpu_enter(device);

    return gpu->binding->utilisation(gpu->ordinal, &device->info);
}
