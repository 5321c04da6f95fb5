#include "daemon/device/step_sink.h"

#include <unistd.h>

#include "daemon/base/log.h"
#include "proto/base/util.h"

static void run_steps(struct steps *steps)
{
    struct step_sink *sink = CONTAINER_OF(steps, struct step_sink, steps);

    sink->step_count += steps->count;
    if (sink->status == GEMMD_OK)
        sink->status = sink->device->ops->run(sink->device, sink->slot, steps, &sink->why);
}

void step_sink_begin(struct step_sink *sink, struct device *device, unsigned slot)
{
    sink->steps.upload = sink->upload;
    sink->steps.upload_maps = sink->upload_maps;
    sink->steps.run = run_steps;
    sink->steps.uses_large_workspace = false;
    sink->device = device;
    sink->slot = slot;
    sink->step_count = 0;
    sink->status = GEMMD_OK;
}

void exit_if_lost(gemmd_status status, const struct reason *why)
{
    if (status == GEMMD_OK)
        return;
    log_line(LEVEL_ERROR, "the device has faulted: %s", why->text);
    _exit(1);
}

void device_exit_if_faulted(struct device *device, unsigned slot)
{
    struct reason why;

    exit_if_lost(device->ops->check(device, slot, &why), &why);
}
