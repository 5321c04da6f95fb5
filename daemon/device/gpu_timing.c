/* What the tuner needs of a GPU. Trials are timed by the GPU's own clock, which leaves out the
 * host's delays. A probe and the driver's utilisation show other processes' work, and neither needs
 * a list of processes, which a container may hide. */
#include "daemon/device/gpu.h"

gemmd_status gpu_create_clock(struct gpu *gpu, struct reason *why)
{
    for (size_t i = 0; i < COUNT_OF(gpu->clock_events); i++)
        TRY(gpu_result(gpu_runtime->event_create(&gpu->clock_events[i], 0), "create an event",
                       why));
    return GEMMD_OK;
}

static gemmd_status read_clock(const struct gpu *gpu, unsigned event, struct reason *why)
{
    return gpu_result(gpu_runtime->event_record(gpu->clock_events[event], gpu->streams[TRIAL_SLOT]),
                      "read the clock", why);
}

gemmd_status gpu_start_clock(struct device *device, struct reason *why)
{
    return read_clock(gpu_make_current(device), 0, why);
}

gemmd_status gpu_stop_clock(struct device *device, double *ns, struct reason *why)
{
    const struct gpu *gpu = gpu_make_current(device);
    struct reason unused;
    float ms = 0;

    /* The stream slot is waited for in any case, since its memory may be freed next. */
    gemmd_status status = read_clock(gpu, 1, why);
    gemmd_status waited = gpu_result(gpu_runtime->stream_synchronise(gpu->streams[TRIAL_SLOT]),
                                     "run a trial", status == GEMMD_OK ? why : &unused);
    TRY(status);
    TRY(waited);
    TRY(gpu_result(gpu_runtime->event_elapsed_ms(&ms, gpu->clock_events[0], gpu->clock_events[1]),
                   "read the clock", why));
    *ns = (double)ms * NS_PER_MS;
    return GEMMD_OK;
}

/* The delay is counted from the launch's return to the start of the last query that found the
 * kernel unfinished, so that no pause of this thread can add to it. */
gemmd_status gpu_probe(struct device *device, bool *was_delayed, struct reason *why)
{
    struct gpu *gpu = gpu_make_current(device);
    void *stream = gpu->streams[TRIAL_SLOT];
    int error;

    TRY(launcher_launch_empty(&gpu->launcher, launcher_largest_kernel(&gpu->launcher), stream,
                              why));

    int64_t deadline_ns = monotonic_ns() + gpu_vendor->max_probe_ns;
    do {
        *was_delayed = monotonic_ns() > deadline_ns;
        error = gpu_runtime->stream_query(stream);
    } while (error == GPU_NOT_READY && !*was_delayed);
    *was_delayed = error == GPU_NOT_READY;
    return gpu_result(*was_delayed ? GPU_SUCCESS : error, "run a kernel", why);
}

int gpu_utilisation(struct device *device)
{
    const struct gpu *gpu = gpu_make_current(device);

    return gpu_vendor->utilisation(gpu->ordinal, &device->info);
}
