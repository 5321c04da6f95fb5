#include "daemon/device/feed.h"

#include <unistd.h>

#include "daemon/base/log.h"
#include "proto/util.h"

static void run_steps(struct steps *steps)
{
    struct feed *feed = CONTAINER_OF(steps, struct feed, steps);

    feed->step_count += steps->count;
    if (feed->status == GEMMD_OK)
        feed->status = feed->device->ops->run(feed->device, feed->lane, steps, &feed->why);
}

void feed_begin(struct feed *feed, struct device *device, unsigned lane)
{
    feed->steps.upload = feed->upload;
    feed->steps.upload_maps = feed->upload_maps;
    feed->steps.run = run_steps;
    feed->steps.uses_large_workspace = false;
    feed->device = device;
    feed->lane = lane;
    feed->step_count = 0;
    feed->status = GEMMD_OK;
}

void exit_if_lost(gemmd_status status, const struct reason *why)
{
    if (status == GEMMD_OK)
        return;
    log_line(LEVEL_ERROR, "the device has faulted: %s", why->text);
    _exit(1);
}

void device_exit_if_faulted(struct device *device, unsigned lane)
{
    struct reason why;

    exit_if_lost(device->ops->check(device, lane, &why), &why);
}
