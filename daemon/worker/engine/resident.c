#include "daemon/worker/engine/resident.h"

#include <math.h>

#include "daemon/base/log.h"
#include "daemon/device/busy.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/engine/head.h"
#include "daemon/worker/engine/placement.h"
#include "daemon/worker/engine/state.h"
#include "daemon/worker/engine/teams.h"
#include "daemon/worker/requests/resident_choice.h"

/* The kernel comes after so many requests that suit it, with no pause longer than it would linger.
 */
#define MIN_STREAK 16

/* After it has made way for a launch it stays away this many times as long as it lingers, so that
 * a mixture of large and small requests does not keep starting it. */
#define LINGERS_AFTER_LAUNCH 10

/* A gate shows that a program's own kernels are waiting for the GPU. */
#define PAUSE_AFTER_GATE_NS (100 * NS_PER_MS)

/* After another process has had the GPU it stays away, and for longer each time that this recurs
 * within the longest pause. So such a process soon meets it only once in a second. */
#define MIN_PAUSE_NS NS_PER_MS
#define MAX_PAUSE_NS NS_PER_S
#define PAUSE_GROWTH 8

/* A launch that moves no more than this can run on the compute units that the kernel leaves. */
#define MAX_BYTES_BESIDE (256 << 10)

/* A job goes to more teams than its fair part if it would otherwise take longer than this. */
#define LONG_JOB_NS 10e3

/* What it costs the engine to post a job to one more team. */
#define POST_NS 100.0

static struct {
    const struct resident_kernel *kernel; /* NULL: the device has none */
    unsigned streak;                      /* of requests that suit it, up to MIN_STREAK */
    int64_t last_use_ns;                  /* when a request that suits it last came or finished */
    int64_t making_way_until_ns;          /* for this worker's own launches */
    int64_t paused_until_ns;              /* for other processes */
    int64_t pause_ns;                     /* the last such pause */

    /* How many queues have used it during this launch, and during the one before. */
    uint32_t counted_launch;
    unsigned queues, earlier_queues;
} self;

gemmd_status resident_init(struct reason *why)
{
    self.kernel = worker.device->resident;
    return self.kernel ? teams_init(why) : GEMMD_OK;
}

bool resident_is_present(void)
{
    return teams_are_present();
}

static void make_way(void)
{
    teams_dismiss();
    self.streak = 0;
    self.making_way_until_ns = engine.now_ns + LINGERS_AFTER_LAUNCH * self.kernel->linger_ns;
}

static void pause_for(int64_t ns)
{
    teams_dismiss();
    if (self.paused_until_ns < engine.now_ns + ns)
        self.paused_until_ns = engine.now_ns + ns;
}

static void pause_for_other_process(void)
{
    bool recurs = self.pause_ns && engine.now_ns < self.paused_until_ns + MAX_PAUSE_NS;

    if (!recurs)
        log_line(LEVEL_DEBUG, "the resident kernel pauses, since another program has used the GPU");
    self.pause_ns = recurs ? (int64_t)min_u64((uint64_t)self.pause_ns * PAUSE_GROWTH, MAX_PAUSE_NS)
                           : MIN_PAUSE_NS;
    pause_for(self.pause_ns);
}

/* A queue that mixes jobs and launches would have to drain at each change, so only a request that
 * its client waits for is launched beside the kernel. */
static bool launch_needs_room(struct queue *queue)
{
    const struct request *head = queue->schedule.head;

    if (head->kind != RING_SUBMIT || head->status != GEMMD_OK)
        return queue->schedule.graph || queue->schedule.joining.is_member;
    if (head->submit.is_group || head->submit.parent || !client_waits_for_head(queue))
        return true;
    head_prepare(queue);
    if (!head_has_calls(queue))
        return false;

    const struct call *call = queue->schedule.prepared->call;
    if (operation_of(&call->problem)->only_moves_data && head->submit.is_transfer_bound)
        return false;
    return call->problem.op == GEMMD_OP_MATMUL || head_is_long(queue) ||
           call_bytes(call) > MAX_BYTES_BESIDE;
}

/* Work on host buffers counts as no computing, but all of it except a copy has kernels too. */
static bool needs_compute_units(const struct stream_slot *slot)
{
    const struct request *oldest = slot->entries[slot->oldest].request;

    return slot->computing_ns > 0 ||
           (request_is_transfer_bound(oldest) &&
            !operation_of(&oldest->submit.plan->problem)->only_moves_data);
}

/* Whether launched work has gone for so long without finishing that it may be short of room. */
static bool launches_are_slow(void)
{
    FOR_EACH_BUSY_SLOT(i)
        if (needs_compute_units(&engine.slots[i]) &&
            engine.now_ns - engine.slots[i].last_progress_ns > self.kernel->linger_ns)
            return true;
    return false;
}

static bool must_stay_away(void)
{
    return engine.now_ns < self.paused_until_ns || engine.should_stop || device_is_stalling();
}

static bool is_worth_starting(bool is_new_request)
{
    if (!teams_have_jobs() && engine.now_ns - self.last_use_ns > self.kernel->linger_ns)
        self.streak = 0;
    self.streak += is_new_request && self.streak < MIN_STREAK;
    return self.streak == MIN_STREAK && engine.now_ns >= self.making_way_until_ns &&
           !launches_are_slow();
}

static unsigned count_queues(struct queue *queue)
{
    if (self.counted_launch != teams_launch()) {
        self.counted_launch = teams_launch();
        self.earlier_queues = self.queues;
        self.queues = 0;
    }
    self.queues += queue->schedule.last_resident_launch != self.counted_launch;
    queue->schedule.last_resident_launch = self.counted_launch;
    return (unsigned)max_u64(max_u64(self.queues, self.earlier_queues), 1);
}

/* More teams finish a job sooner, but do less work in all. So the queues divide the teams. */
static unsigned choose_spread(struct queue *queue, const struct checked_job *job)
{
    unsigned fair_teams = teams_count() / count_queues(queue), best = 0;

    for (unsigned i = 1; i < SPREAD_COUNT && 1u << i <= teams_count(); i++)
        if ((1u << i <= fair_teams || job->spreads[best].ns > LONG_JOB_NS) &&
            job->spreads[i].ns + POST_NS * (1u << i) <
                job->spreads[best].ns + POST_NS * (1u << best))
            best = i;
    return best;
}

static enum resident_answer post(struct queue *queue, const struct checked_job *job)
{
    struct queue_schedule *schedule = &queue->schedule;
    unsigned spread = choose_spread(queue, job);

    if ((schedule->in_flight && !schedule->job_shares) ||
        !teams_post(queue, job, spread && client_waits_for_head(queue) ? spread : 0))
        return RESIDENT_DEFERS;
    count_up(&worker.counters->resident, 1);
    count_up(&worker.counters->solution_runs[job->solution], 1);
    count_up(&worker.counters->cache_hits, !schedule->prepared);
    head_pop(queue);
    return RESIDENT_TAKES;
}

/* Queued requests follow one another in one team, where a launch would have the whole GPU. */
static bool suits(const struct queue *queue, const struct checked_job *job)
{
    return job && (queue->schedule.head->submit.plan->pinned >= 0 || client_waits_for_head(queue) ||
                   job->spreads[0].ns <= fmax(job->launched_ns, LAUNCH_COST_NS));
}

enum resident_answer resident_offer(struct queue *queue)
{
    if (!self.kernel)
        return RESIDENT_DECLINES;

    const struct request *head = queue->schedule.head;
    bool is_new_request = !queue->schedule.prepared; /* or else it waits for its launch */
    const struct checked_job *job = job_cache_find(queue);
    if (suits(queue, job)) {
        bool is_wanted = is_worth_starting(is_new_request) || head->submit.plan->pinned >= 0;

        self.last_use_ns = engine.now_ns;
        if (is_wanted && !must_stay_away())
            return post(queue, job);
        teams_dismiss();
    } else if (head->kind == RING_GATE) {
        pause_for(PAUSE_AFTER_GATE_NS);
    } else if (launch_needs_room(queue)) {
        make_way();
    }
    return queue->schedule.job_shares ? RESIDENT_DEFERS : RESIDENT_DECLINES;
}

size_t resident_collect(const struct slot_entry **completed)
{
    if (!teams_are_present())
        return 0;

    size_t count = teams_collect(completed);
    if (count || teams_have_jobs())
        self.last_use_ns = engine.now_ns;
    if (teams_take_interruption())
        pause_for_other_process();
    if (launches_are_slow())
        make_way();
    if (must_stay_away() || engine.now_ns - self.last_use_ns > self.kernel->linger_ns)
        teams_dismiss();
    return count;
}
