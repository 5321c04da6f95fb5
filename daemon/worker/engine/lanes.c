#include "daemon/worker/engine/lanes.h"

#include <math.h>

#include "daemon/tuning/lull.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/engine/heartbeat.h"
#include "daemon/worker/engine/lane_choice.h"
#include "daemon/worker/engine/lane_table.h"

/* A run of requests shares a mark until it is this long. */
#define MARK_INTERVAL_NS 20000.0

struct lane lanes[MAX_LANES];
unsigned busy_lanes;

static bool is_busy;
static int64_t shared_until_ns;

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

    FOR_EACH_BUSY_LANE(i)
        weights += weight_of(oldest_of(&lanes[i]));
    FOR_EACH_BUSY_LANE(i)
        lanes[i].busy_ns += ns * weight_of(oldest_of(&lanes[i])) / weights;
    shared_until_ns = now_ns;
}

void lanes_init(void)
{
    for (unsigned i = 0; i < MAX_LANES; i++)
        list_init(&lanes[i].requests);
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

static void note_work(struct lane *lane, int64_t now_ns)
{
    if (lane->count == 0) {
        share_out_time(now_ns);
        lane->moved_ns = now_ns;
        pulse_of_lane((unsigned)(lane - lanes), true);
    }
    if (!is_busy) {
        lull_end();
        reaper_device_busy();
    }
    is_busy = true;
}

struct feed *lanes_begin(unsigned index, int64_t now_ns)
{
    static struct feed feed;
    struct lane *lane = &lanes[index];

    note_work(lane, now_ns);
    lane->brings_mark = lane->needs_mark && lane->unmarked_ns >= MARK_INTERVAL_NS;
    if (lane->brings_mark)
        worker.device->ops->mark_with_next(worker.device, index, next_mark(lane));
    feed_begin(&feed, worker.device, index);
    return &feed;
}

gemmd_status lanes_end(struct feed *feed, bool is_waiting, struct reason *why)
{
    struct lane *lane = &lanes[feed->lane];
    /* Two signals from one kernel could arrive in either order. */
    uint64_t offered = is_waiting && !lane->brings_mark ? lane->last_mark + 1 : 0;

    feed->steps.final_mark = offered;
    steps_drain(&feed->steps);

    bool is_marked = feed->status == GEMMD_OK && feed->steps.final_mark != offered;
    feed->steps.final_mark = 0;
    if (feed->status == GEMMD_DEVICE_ERROR)
        lanes_check();
    if (lane->brings_mark && (feed->status != GEMMD_OK || !feed->step_count))
        mark(feed->lane);
    lane->needs_mark |= feed->step_count > 0;
    if (is_marked)
        next_mark(lane);
    return feed->status == GEMMD_OK ? GEMMD_OK : REFUSE(why, feed->status, "%s", feed->why.text);
}

static double computing_ns_of(const struct request *request)
{
    return request->is_on_the_bus ? 0 : request->estimate_ns;
}

static double loose_ns_of(const struct request *request)
{
    return request->stretch ? 0 : computing_ns_of(request);
}

void lanes_add(struct request *request, unsigned index, int64_t now_ns)
{
    struct lane *lane = &lanes[index];

    note_work(lane, now_ns);
    pulse_expect(request->estimate_ns);
    request->mark = lane->last_mark + lane->needs_mark;
    list_append(&lane->requests, &request->node);
    busy_lanes |= 1u << index;
    lane->count++;
    lane->loose_count += loose_ns_of(request) > 0;
    lane->loose_ns += loose_ns_of(request);
    lane->step_count += request->step_count;
    lane->queued_ns += request->estimate_ns;
    lane->unmarked_ns += lane->needs_mark ? request->estimate_ns : 0;
    lane->computing_ns += computing_ns_of(request);
    request->queue->schedule.lane = index;
    request->queue->schedule.in_flight++;
    if (request->whole)
        lanes_note_crowd(now_ns);
}

/* While the device has a mark to reach and work beyond it, more requests may yet come. */
static bool mark_can_wait(const struct lane *lane)
{
    return oldest_of(lane)->mark <= lane->last_mark && lane->queued_ns >= MARK_INTERVAL_NS;
}

void lanes_mark(void)
{
    FOR_EACH_BUSY_LANE(i)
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
        lane->loose_count -= loose_ns_of(request) > 0;
        lane->loose_ns = lane->loose_count ? lane->loose_ns - loose_ns_of(request) : 0;
        lane->step_count -= request->step_count;
        lane->queued_ns = lane->count ? lane->queued_ns - request->estimate_ns : 0;
        lane->computing_ns = lane->count ? lane->computing_ns - computing_ns_of(request) : 0;
        request->queue->schedule.in_flight--;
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
    FOR_EACH_BUSY_LANE(i) {
        uint64_t reached = worker.device->ops->reached(worker.device, i);

        if (oldest_of(&lanes[i])->mark > reached)
            continue;
        share_out_time(now_ns);
        take_reached(&lanes[i], reached, finished);
        lanes[i].moved_ns = now_ns;
        pulse_of_lane(i, lanes[i].count > 0);
        if (!lanes[i].count)
            busy_lanes &= ~(1u << i);
        if (!busy_lanes) {
            is_busy = false;
            reaper_device_idle();
            lull_begin();
        }
    }
}

bool lanes_are_busy(void)
{
    return busy_lanes != 0;
}

void lanes_check(void)
{
    for (unsigned i = 0; i < worker.device->lane_count; i++)
        device_exit_if_faulted(worker.device, i);
}
