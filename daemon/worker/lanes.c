#include "daemon/worker/lanes.h"

#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/worker/worker.h"

/* The longest that a finished request should wait for a later one's mark. */
#define MARK_INTERVAL_NS 20000.0

struct lane {
    struct list requests;
    uint64_t last_mark;
    double unmarked_ns;
    unsigned count;
    bool needs_mark;
};

static struct lane lanes[MAX_LANES];
static unsigned request_count; /* in all of them */

static void exit_if_lost(gemmd_status status, const struct reason *why)
{
    if (status == GEMMD_OK)
        return;
    log_line(LEVEL_ERROR, "the device has faulted: %s", why->text);
    _exit(1);
}

void lanes_init(void)
{
    for (unsigned i = 0; i < MAX_LANES; i++)
        list_init(&lanes[i].requests);
}

bool lanes_admit(struct queue *queue)
{
    unsigned *chosen = &queue->schedule.lane;

    for (unsigned i = 0; queue->schedule.in_flight == 0 && i < worker.device->lane_count; i++)
        if (lanes[i].count < lanes[*chosen].count)
            *chosen = i;
    return lanes[*chosen].count < worker.device->lane_depth;
}

static void mark(unsigned index)
{
    struct lane *lane = &lanes[index];
    struct reason why;

    exit_if_lost(worker.device->ops->mark(worker.device, index, ++lane->last_mark, &why), &why);
    lane->needs_mark = false;
    lane->unmarked_ns = 0;
}

void lanes_start(struct request *request)
{
    unsigned index = request->queue->schedule.lane;
    struct lane *lane = &lanes[index];

    if (request_count++ == 0)
        reaper_device_busy();
    if (request->status == GEMMD_OK && request_start(request, index, &lane->unmarked_ns))
        lane->needs_mark = true;
    if (request->status == GEMMD_DEVICE_ERROR)
        lanes_check();
    request->mark = lane->last_mark + lane->needs_mark;
    list_append(&lane->requests, &request->node);
    lane->count++;
    request->queue->schedule.in_flight++;
    if (lane->unmarked_ns >= MARK_INTERVAL_NS)
        mark(index);
}

void lanes_mark(void)
{
    for (unsigned i = 0; i < worker.device->lane_count; i++)
        if (lanes[i].needs_mark)
            mark(i);
}

void lanes_collect(struct list *finished)
{
    for (unsigned i = 0; i < worker.device->lane_count; i++) {
        struct lane *lane = &lanes[i];
        uint64_t reached = lane->count ? worker.device->ops->reached(worker.device, i) : 0;

        while (lane->count) {
            struct request *request = CONTAINER_OF(lane->requests.next, struct request, node);

            if (request->mark > reached)
                break;
            list_append(finished, list_take(&lane->requests));
            lane->count--;
            request->queue->schedule.in_flight--;
            if (--request_count == 0)
                reaper_device_idle();
        }
    }
}

bool lanes_are_busy(void)
{
    return request_count > 0;
}

void lanes_check(void)
{
    struct reason why;

    for (unsigned i = 0; i < worker.device->lane_count; i++)
        exit_if_lost(worker.device->ops->check(worker.device, i, &why), &why);
}
