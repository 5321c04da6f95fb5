/* Graphs are captured from ordinary launches, so a kernel in one starts just as it would alone. */
#include <string.h>

#include "daemon/device/gpu.h"

static gemmd_status capture(struct gpu *gpu, struct step *steps, unsigned count, void **captured,
                            struct reason *why)
{
    gemmd_status status = GEMMD_OK;

    /* In the other modes, a capture forbids other threads to allocate or to wait. */
    TRY(gpu_result(gpu_runtime->capture_begin(gpu->capture_stream, GPU_CAPTURE_RELAXED),
                   "begin a capture", why));
    for (unsigned i = 0; i < count && status == GEMMD_OK; i++)
        status = launcher_launch(&gpu->launcher, &steps[i], gpu->capture_stream, why);

    int error = gpu_runtime->capture_end(gpu->capture_stream, captured);
    return status == GEMMD_OK ? gpu_result(error, "end a capture", why) : status;
}

/* Otherwise the engine would pay for this at the first launch. */
static gemmd_status upload(const struct gpu *gpu, void *graph, struct reason *why)
{
    int error = gpu_runtime->graph_upload(graph, gpu->capture_stream);

    if (!error)
        error = gpu_runtime->stream_synchronise(gpu->capture_stream);
    if (error)
        gpu_runtime->graph_exec_destroy(graph);
    return gpu_result(error, "upload a graph", why);
}

gemmd_status gpu_record(struct device *device, struct step *steps, unsigned count, void **graph,
                        struct reason *why)
{
    struct gpu *gpu = gpu_make_current(device);
    void *captured = NULL;
    gemmd_status status = capture(gpu, steps, count, &captured, why);

    if (status == GEMMD_OK)
        status =
            gpu_result(gpu_runtime->graph_instantiate(graph, captured, 0), "make a graph", why);
    if (captured)
        gpu_runtime->graph_destroy(captured);
    return status == GEMMD_OK ? upload(gpu, *graph, why) : status;
}

void gpu_discard(struct device *device, void *graph)
{
    gpu_make_current(device);
    gpu_runtime->graph_exec_destroy(graph);
}

gemmd_status gpu_run_graph(struct gpu *gpu, unsigned slot, const struct step *step,
                           struct reason *why)
{
    void *graph;

    memcpy(&graph, step->args, sizeof graph);
    return gpu_result(gpu_runtime->graph_launch(graph, gpu->streams[slot]), "launch a graph", why);
}
