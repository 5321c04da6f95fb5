#include "daemon/worker/engine/lane_choice.h"

#include <math.h>

#include "daemon/worker/client/state.h"
#include "daemon/worker/engine/lane_table.h"

/* A lane that holds this much work takes no more, beyond the request that follows. */
#define MOST_QUEUED_NS 10e6

#define LINE 0
#define BORROWING_NS 0.5 /* only so that any other empty lane comes first */

/* The device counts as crowded for this long after so many lanes last had replays at once. */
#define CROWD_LANES 4
#define CROWDED_FOR_NS (5 * NS_PER_S)

static unsigned resident_counts[MAX_LANES]; /* of the queues whose home each is */
static int64_t crowded_until_ns;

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
        if (resident_counts[i] < resident_counts[best])
            best = i;
    return best;
}

unsigned lanes_home_of(struct queue *queue)
{
    struct queue_schedule *schedule = &queue->schedule;

    if (!schedule->has_home) {
        schedule->has_home = true;
        schedule->home_lane = least_settled_lane();
        resident_counts[schedule->home_lane]++;
    }
    return schedule->in_flight ? schedule->lane : schedule->home_lane;
}

void lanes_forget(struct queue *queue)
{
    resident_counts[queue->schedule.home_lane] -= queue->schedule.has_home;
    queue->schedule.has_home = false; /* a late notice can bring it back to be retired again */
}

bool lanes_are_crowded(void)
{
    return monotonic_ns() < crowded_until_ns;
}

void lanes_note_crowd(int64_t now_ns)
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
