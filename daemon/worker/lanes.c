#include "daemon/worker/lanes.h"

#include <math.h>

#include "daemon/device/feed.h"
#include "daemon/tuning/lull.h"
#include "daemon/worker/worker.h"

/* A run of requests shares a mark until it is this long. */
#define MARK_INTERVAL_NS 20000.0

/* A lane that holds this much work takes no more, beyond the request that follows. */
#define MOST_QUEUED_NS 10e6

struct lane {
    struct list requests;
    unsigned count, step_count;
    double queued_ns, unmarked_ns;
    double busy_ns; /* that its requests have not yet been charged for */
    uint64_t last_mark;
    bool needs_mark;
};

static struct lane lanes[MAX_LANES];
static unsigned request_count; /* in all of them */
static int64_t shared_until_ns;

static struct request *oldest_of(const struct lane *lane)
{
    return CONTAINER_OF(lane->requests.next, struct request, node);
}

/* Never 0, so that even a request that failed can have the whole of a lane's time. */
static double weight_of(const struct request *request)
{
    return request->estimate_ns + 1;
}

/* Lanes that are busy together share the time by the estimates of what they are running, so that a
 * short request is not charged for waiting behind a long one. */
static void share_out_time(int64_t now_ns)
{
    double weights = 0, ns = (double)(now_ns - shared_until_ns);

    for (unsigned i = 0; i < MAX_LANES; i++)
        weights += lanes[i].count ? weight_of(oldest_of(&lanes[i])) : 0;
    for (unsigned i = 0; i < MAX_LANES; i++)
        if (lanes[i].count)
            lanes[i].busy_ns += ns * weight_of(oldest_of(&lanes[i])) / weights;
    shared_until_ns = now_ns;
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

    const struct lane *lane = &lanes[*chosen];
    return max_u64(lane->count, lane->step_count) < worker.device->lane_depth &&
           (lane->count < 2 || lane->queued_ns < MOST_QUEUED_NS);
}

static uint64_t next_mark(struct lane *lane)
{
    lane->needs_mark = false;
    lane->unmarked_ns = 0;
    return ++lane->last_mark;
}

static void mark(unsigned index)
{
    struct device *device = worker.device;
    struct reason why;

    exit_if_lost(device->ops->mark(device, index, next_mark(&lanes[index]), &why), &why);
}

static void start(struct request *request, unsigned index)
{
    struct lane *lane = &lanes[index];
    bool brings_mark = lane->needs_mark && lane->unmarked_ns >= MARK_INTERVAL_NS;

    if (brings_mark)
        worker.device->ops->mark_with_next(worker.device, index, next_mark(lane));
    request_start(request, index);
    if (request->status == GEMMD_DEVICE_ERROR)
        lanes_check();
    if (brings_mark && (request->status != GEMMD_OK || !request->step_count))
        mark(index);
    lane->needs_mark |= request->step_count > 0;
    lane->unmarked_ns += request->estimate_ns;
}

void lanes_start(struct request *request, int64_t now_ns)
{
    unsigned index = request->queue->schedule.lane;
    struct lane *lane = &lanes[index];

    if (lane->count == 0)
        share_out_time(now_ns);
    if (request_count++ == 0) {
        lull_end();
        reaper_device_busy();
    }
    if (request->status == GEMMD_OK)
        start(request, index);
    request->mark = lane->last_mark + lane->needs_mark;
    list_append(&lane->requests, &request->node);
    lane->count++;
    lane->step_count += request->step_count;
    lane->queued_ns += request->estimate_ns;
    request->queue->schedule.in_flight++;
}

/* While the device has a mark to reach and work beyond it, more requests may yet come. */
static bool mark_can_wait(const struct lane *lane)
{
    return oldest_of(lane)->mark <= lane->last_mark && lane->queued_ns >= MARK_INTERVAL_NS;
}

void lanes_mark(void)
{
    for (unsigned i = 0; i < worker.device->lane_count; i++)
        if (lanes[i].needs_mark && !mark_can_wait(&lanes[i]))
            mark(i);
}

static void take_reached(struct lane *lane, uint64_t reached, struct list *finished)
{
    double weights = 0;
    struct list taken;

    list_init(&taken);
    while (lane->count && oldest_of(lane)->mark <= reached) {
        struct request *request = oldest_of(lane);

        list_append(&taken, list_take(&lane->requests));
        weights += weight_of(request);
        lane->count--;
        lane->step_count -= request->step_count;
        lane->queued_ns = lane->count ? lane->queued_ns - request->estimate_ns : 0;
        request->queue->schedule.in_flight--;
        request_count--;
    }
    LIST_FOR_EACH(node, &taken) {
        struct request *request = CONTAINER_OF(node, struct request, node);

        request->device_ns = (uint64_t)ceil(lane->busy_ns * weight_of(request) / weights);
    }
    lane->busy_ns = 0;
    list_append_all(finished, &taken);
}

void lanes_collect(struct list *finished, int64_t now_ns)
{
    for (unsigned i = 0; i < worker.device->lane_count; i++) {
        uint64_t reached = lanes[i].count ? worker.device->ops->reached(worker.device, i) : 0;

        if (!lanes[i].count || oldest_of(&lanes[i])->mark > reached)
            continue;
        share_out_time(now_ns);
        take_reached(&lanes[i], reached, finished);
        if (request_count == 0) {
            reaper_device_idle();
            lull_begin();
        }
    }
}

bool lanes_are_busy(void)
{
    return request_count > 0;
}

void lanes_check(void)
{
    for (unsigned i = 0; i < worker.device->lane_count; i++)
        device_exit_if_faulted(worker.device, i);
}
