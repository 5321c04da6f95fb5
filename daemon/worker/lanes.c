#include "daemon/worker/lanes.h"

#include <math.h>

#include "daemon/tuning/lull.h"
#include "daemon/worker/pulse.h"
#include "daemon/worker/worker.h"

/* A run of requests shares a mark until it is this long. */
#define MARK_INTERVAL_NS 20000.0

/* A lane that holds this much work takes no more, beyond the request that follows. */
#define MOST_QUEUED_NS 10e6

#define LINE 0
#define BORROWING_NS 0.5 /* only so that any other empty lane comes first */

/* The device counts as crowded for this long after so many lanes last had replays at once. */
#define CROWD_LANES 4
#define CROWDED_FOR_NS (5 * NS_PER_S)

struct lane {
    struct list requests;
    unsigned count, step_count;
    unsigned resident_count; /* queues whose home it is */
    unsigned loose_count;    /* requests that compute outside a graph */
    double loose_ns;
    double queued_ns, unmarked_ns;
    double busy_ns;      /* that its requests have not yet been charged for */
    double computing_ns; /* the part of the queued time that is not the bus's */
    int64_t moved_ns;    /* when it last began or finished something */
    uint64_t last_mark;
    bool needs_mark, brings_mark;
};

static struct lane lanes[MAX_LANES];
static unsigned busy_lanes; /* a bit for each that has requests */
static bool is_busy;
static int64_t shared_until_ns, crowded_until_ns;

#define FOR_EACH_BUSY_LANE(index)                                                 \
    for (unsigned left_##index = busy_lanes, index;                               \
         left_##index && ((index) = (unsigned)__builtin_ctz(left_##index), true); \
         left_##index &= left_##index - 1)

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

bool lane_has_room(unsigned index)
{
    const struct lane *lane = &lanes[index];

    return max_u64(lane->count, lane->step_count) < worker.device->lane_depth &&
           (lane->count < 2 || lane->queued_ns < MOST_QUEUED_NS);
}

static bool keeps_its_lane(const struct queue *queue)
{
    return queue->schedule.in_flight || queue->schedule.head->stretch;
}

bool lane_may_take(unsigned lane, const struct queue *queue)
{
    return !keeps_its_lane(queue) || queue->schedule.lane == lane;
}

bool lanes_have_room(const struct queue *queue)
{
    for (unsigned i = 0; i < worker.device->lane_count; i++)
        if (lane_may_take(i, queue) && lane_has_room(i))
            return true;
    return false;
}

/* A brief request is better off in an empty line than behind another's work. */
static bool may_borrow_line(const struct queue *queue, unsigned lane)
{
    return lane == LINE && !lanes[LINE].count && !queue->schedule.head->is_on_the_bus;
}

unsigned lanes_pick(const struct queue *queue, bool is_shared, bool in_line)
{
    unsigned best = queue->schedule.lane;
    double least_ns = INFINITY;

    for (unsigned i = 0; !keeps_its_lane(queue) && i < worker.device->lane_count; i++) {
        double ns = lanes[i].queued_ns + (double)lanes[i].count;

        if (is_shared && (i == LINE) != in_line)
            ns += may_borrow_line(queue, i) ? BORROWING_NS : 2 * MOST_QUEUED_NS;
        if (lane_has_room(i) && ns < least_ns) {
            least_ns = ns;
            best = i;
        }
    }
    return best;
}

static unsigned least_settled_lane(void)
{
    unsigned best = worker.device->lane_count - 1;

    for (unsigned i = best; i > LINE; i--)
        if (lanes[i].resident_count < lanes[best].resident_count)
            best = i;
    return best;
}

unsigned lanes_home_of(struct queue *queue)
{
    struct queue_schedule *schedule = &queue->schedule;

    if (!schedule->has_home) {
        schedule->has_home = true;
        schedule->home_lane = least_settled_lane();
        lanes[schedule->home_lane].resident_count++;
    }
    return schedule->in_flight ? schedule->lane : schedule->home_lane;
}

void lanes_forget(struct queue *queue)
{
    lanes[queue->schedule.home_lane].resident_count -= queue->schedule.has_home;
    queue->schedule.has_home = false; /* a late notice can bring it back to be retired again */
}

bool lanes_are_crowded(void)
{
    return monotonic_ns() < crowded_until_ns;
}

static void note_crowd(int64_t now_ns)
{
    unsigned replaying = 0;

    FOR_EACH_BUSY_LANE(i)
        replaying += oldest_of(&lanes[i])->whole && oldest_of(&lanes[i])->whole->sequence;
    if (replaying >= CROWD_LANES)
        crowded_until_ns = now_ns + CROWDED_FOR_NS;
}

static bool has_only_graphs(const struct lane *lane)
{
    return lane->computing_ns > 0 && !lane->loose_count;
}

/* Graphs that run side by side may each take as long as all would in turn. */
double lanes_backlog_ns(int64_t now_ns)
{
    double ns = 0, graph_lanes = 0;

    FOR_EACH_BUSY_LANE(i)
        graph_lanes += has_only_graphs(&lanes[i]);
    FOR_EACH_BUSY_LANE(i) {
        double elapsed_ns = (double)(now_ns - lanes[i].moved_ns);

        ns += fmax(
            lanes[i].computing_ns - elapsed_ns / (has_only_graphs(&lanes[i]) ? graph_lanes : 1), 0);
    }
    return ns;
}

double lanes_short_backlog_ns(const struct queue *queue, int64_t now_ns)
{
    double ns = 0;

    FOR_EACH_BUSY_LANE(i) {
        double left_ns = fmax(lanes[i].computing_ns - (double)(now_ns - lanes[i].moved_ns), 0);
        bool is_own = keeps_its_lane(queue) && queue->schedule.lane == i;

        ns += is_own ? left_ns : fmin(left_ns, lanes[i].loose_ns);
    }
    return ns;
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
        note_crowd(now_ns);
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
