#include "daemon/worker/engine/stream_slots.h"

#include <math.h>

#include "daemon/device/busy.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/engine/heartbeat.h"
#include "daemon/worker/engine/state.h"

/* A run of requests shares a fence until it is this long. */
#define FENCE_INTERVAL_NS 20000.0

/* The device counts as contended for this long after so many stream slots last had replays at once.
 */
#define CONTENDED_SLOTS 4
#define CONTENDED_FOR_NS (5 * NS_PER_S)

static const struct slot_entry *oldest_of(const struct stream_slot *slot)
{
    return &slot->entries[slot->oldest];
}

/* Never 0, so that even a request that failed can have the whole of a slot's time. */
static double weight_of(const struct slot_entry *entry)
{
    return entry->estimate_ns + 1;
}

/* Stream slots that are busy together share the time by the estimates of what they are running, so
 * that a short request is not charged for waiting behind a long one. */
static void apportion_time(int64_t now_ns)
{
    double weights = 0, ns = (double)(now_ns - engine.apportioned_until_ns);

    FOR_EACH_BUSY_SLOT(i)
        weights += weight_of(oldest_of(&engine.slots[i]));
    FOR_EACH_BUSY_SLOT(i)
        engine.slots[i].uncharged_busy_ns += ns * weight_of(oldest_of(&engine.slots[i])) / weights;
    engine.apportioned_until_ns = now_ns;
}

static uint64_t next_fence(struct stream_slot *slot)
{
    slot->needs_fence = false;
    slot->unfenced_ns = 0;
    return ++slot->last_fence;
}

static void signal_fence(unsigned index)
{
    struct device *device = worker.device;
    struct reason why;

    exit_if_lost(device->ops->signal_fence(device, index, next_fence(&engine.slots[index]), &why),
                 &why);
}

/* The device is busy while any slot is. Only these two change either. */
static void make_busy(unsigned index, int64_t now_ns)
{
    if (engine.busy_slots & 1u << index)
        return;
    apportion_time(now_ns);
    engine.slots[index].last_progress_ns = now_ns;
    heartbeat_advance_slot(index, true);
    if (!engine.busy_slots)
        device_became_busy();
    engine.busy_slots |= 1u << index;
}

static void make_idle(unsigned index)
{
    engine.busy_slots &= ~(1u << index);
    if (engine.busy_slots)
        return;
    heartbeat_reset_timeout();
    device_became_idle();
}

struct step_sink *slot_begin_launch(unsigned index, int64_t now_ns)
{
    struct stream_slot *slot = &engine.slots[index];

    make_busy(index, now_ns);
    slot->weights = 0;
    slot->launch_signals_earlier_fence =
        slot->needs_fence && slot->unfenced_ns >= FENCE_INTERVAL_NS;
    if (slot->launch_signals_earlier_fence)
        worker.device->ops->signal_fence_with_next(worker.device, index, next_fence(slot));
    step_sink_begin(&engine.launch.sink, worker.device, index);
    return &engine.launch.sink;
}

gemmd_status slot_end_launch(struct step_sink *sink, bool client_is_waiting, struct reason *why)
{
    struct stream_slot *slot = &engine.slots[sink->slot];
    /* A waiting client hears sooner if the last kernel signals the fence itself. That kernel must
     * not signal an earlier fence too, since the two could arrive in either order. */
    uint64_t last_kernel_fence =
        client_is_waiting && !slot->launch_signals_earlier_fence ? slot->last_fence + 1 : 0;

    sink->steps.final_fence = last_kernel_fence;
    steps_drain(&sink->steps);

    /* The device clears final_fence if the kernel will signal it. */
    bool is_fenced = sink->status == GEMMD_OK && sink->steps.final_fence != last_kernel_fence;
    sink->steps.final_fence = 0;
    if (sink->status == GEMMD_DEVICE_ERROR)
        slots_exit_if_faulted();
    if (slot->launch_signals_earlier_fence && (sink->status != GEMMD_OK || !sink->step_count))
        signal_fence(sink->slot);
    slot->needs_fence |= sink->step_count > 0;
    if (is_fenced)
        next_fence(slot);
    return sink->status == GEMMD_OK ? GEMMD_OK : REFUSE(why, sink->status, "%s", sink->why.text);
}

static bool is_of_replay(const struct slot_entry *entry)
{
    return entry->kind == ENTRY_GRAPH ||
           (entry->kind == ENTRY_REQUEST && request_parent(entry->request));
}

static void note_contention(int64_t now_ns)
{
    unsigned replaying = 0;

    FOR_EACH_BUSY_SLOT(i)
        replaying += is_of_replay(oldest_of(&engine.slots[i]));
    if (replaying >= CONTENDED_SLOTS)
        engine.contended_until_ns = now_ns + CONTENDED_FOR_NS;
}

bool slots_are_contended(void)
{
    return monotonic_ns() < engine.contended_until_ns;
}

static double ns_outside_graph(const struct slot_entry *entry)
{
    return entry->kind == ENTRY_GRAPH ? 0 : entry->computing_ns;
}

void slot_add(unsigned index, const struct slot_entry *entry, int64_t now_ns)
{
    struct stream_slot *slot = &engine.slots[index];
    struct slot_entry *added = &slot->entries[(slot->oldest + slot->count) % SLOT_CAPACITY];
    struct queue_schedule *schedule = &entry->request->queue->schedule;

    make_busy(index, now_ns);
    heartbeat_extend_timeout(entry->estimate_ns);
    *added = *entry;
    added->computing_ns = request_is_transfer_bound(entry->request) ? 0 : entry->estimate_ns;
    added->fence = slot->last_fence + slot->needs_fence;

    slot->count++;
    slot->entries_outside_graphs += ns_outside_graph(added) > 0;
    slot->computing_ns_outside_graphs += ns_outside_graph(added);
    slot->step_count += added->step_count;
    slot->queued_ns += added->estimate_ns;
    slot->unfenced_ns += slot->needs_fence ? added->estimate_ns : 0;
    slot->computing_ns += added->computing_ns;
    schedule->slot = index;
    schedule->in_flight++;
    if (is_of_replay(added))
        note_contention(now_ns);
}

/* While the device has a fence to reach and work beyond it, more requests may yet come. */
static bool fence_can_wait(const struct stream_slot *slot)
{
    return oldest_of(slot)->fence <= slot->last_fence && slot->queued_ns >= FENCE_INTERVAL_NS;
}

void slots_signal_fences(void)
{
    FOR_EACH_BUSY_SLOT(i)
        if (engine.slots[i].needs_fence && !fence_can_wait(&engine.slots[i]))
            signal_fence(i);
}

/* An empty slot's sums are set to 0, so that rounding errors cannot gather. */
static struct slot_entry remove_oldest(struct stream_slot *slot)
{
    struct slot_entry entry = *oldest_of(slot);

    slot->count--;
    slot->oldest = slot->count ? (slot->oldest + 1) % SLOT_CAPACITY : 0;
    slot->entries_outside_graphs -= ns_outside_graph(&entry) > 0;
    slot->computing_ns_outside_graphs =
        slot->entries_outside_graphs ? slot->computing_ns_outside_graphs - ns_outside_graph(&entry)
                                     : 0;
    slot->step_count -= entry.step_count;
    slot->queued_ns = slot->count ? slot->queued_ns - entry.estimate_ns : 0;
    slot->computing_ns = slot->count ? slot->computing_ns - entry.computing_ns : 0;
    entry.request->queue->schedule.in_flight--;
    return entry;
}

/* Returns how many. They share the slot's busy time by their estimates. */
static size_t take_completed(struct stream_slot *slot, uint64_t fence, struct slot_entry *taken)
{
    double weights = 0;
    size_t count = 0;

    for (; slot->count && oldest_of(slot)->fence <= fence; count++) {
        taken[count] = remove_oldest(slot);
        weights += weight_of(&taken[count]);
    }
    for (size_t i = 0; i < count; i++)
        taken[i].device_ns =
            (uint64_t)ceil(slot->uncharged_busy_ns * weight_of(&taken[i]) / weights);
    slot->uncharged_busy_ns = 0;
    return count;
}

size_t slots_collect(const struct slot_entry **completed, int64_t now_ns)
{
    size_t count = 0;

    FOR_EACH_BUSY_SLOT(i) {
        uint64_t fence = worker.device->ops->completed_fence(worker.device, i);

        if (oldest_of(&engine.slots[i])->fence > fence)
            continue;
        apportion_time(now_ns);
        count += take_completed(&engine.slots[i], fence, engine.completed + count);
        engine.slots[i].last_progress_ns = now_ns;
        engine.slots[i].weight_launches -= engine.slots[i].weight_launches > 1;
        heartbeat_advance_slot(i, engine.slots[i].count > 0);
        if (!engine.slots[i].count)
            make_idle(i);
    }
    *completed = engine.completed;
    return count;
}

bool slots_are_busy(void)
{
    return engine.busy_slots != 0;
}

void slots_exit_if_faulted(void)
{
    for (unsigned i = 0; i < worker.device->slot_count; i++)
        device_exit_if_faulted(worker.device, i);
    if (worker.device->resident)
        device_exit_if_faulted(worker.device, RESIDENT_SLOT);
}
