#include "daemon/worker/engine/stream_slots.h"

#include <math.h>

#include "daemon/device/busy.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/engine/heartbeat.h"
#include "daemon/worker/engine/placement.h"

/* A run of requests shares a fence until it is this long. */
#define FENCE_INTERVAL_NS 20000.0

struct stream_slot slots[MAX_STREAM_SLOTS];
unsigned busy_slots;

static int64_t shared_until_ns;

/* Never 0, so that even a request that failed can have the whole of a stream slot's time. */
static double weight_of(const struct request *request)
{
    return request->estimate_ns + 1;
}

/* Stream slots that are busy together share the time by the estimates of what they are running, so
 * that a short request is not charged for waiting behind a long one. */
static void share_out_time(int64_t now_ns)
{
    double weights = 0, ns = (double)(now_ns - shared_until_ns);

    FOR_EACH_BUSY_SLOT(i)
        weights += weight_of(oldest_of(&slots[i]));
    FOR_EACH_BUSY_SLOT(i)
        slots[i].busy_ns += ns * weight_of(oldest_of(&slots[i])) / weights;
    shared_until_ns = now_ns;
}

void slots_init(void)
{
    for (unsigned i = 0; i < MAX_STREAM_SLOTS; i++)
        list_init(&slots[i].requests);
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

    exit_if_lost(device->ops->signal_fence(device, index, next_fence(&slots[index]), &why), &why);
}

/* The device is busy while any slot is. Only these two change either. */
static void make_busy(unsigned index, int64_t now_ns)
{
    if (busy_slots & 1u << index)
        return;
    share_out_time(now_ns);
    slots[index].moved_ns = now_ns;
    heartbeat_of_slot(index, true);
    if (!busy_slots)
        device_became_busy();
    busy_slots |= 1u << index;
}

static void make_idle(unsigned index)
{
    busy_slots &= ~(1u << index);
    if (busy_slots)
        return;
    heartbeat_expect_nothing();
    device_became_idle();
}

struct step_sink *slot_begin_launch(unsigned index, int64_t now_ns)
{
    static struct step_sink sink;
    struct stream_slot *slot = &slots[index];

    make_busy(index, now_ns);
    slot->carries_fence = slot->needs_fence && slot->unfenced_ns >= FENCE_INTERVAL_NS;
    if (slot->carries_fence)
        worker.device->ops->signal_fence_with_next(worker.device, index, next_fence(slot));
    step_sink_begin(&sink, worker.device, index);
    return &sink;
}

gemmd_status slot_end_launch(struct step_sink *sink, bool is_waiting, struct reason *why)
{
    struct stream_slot *slot = &slots[sink->slot];
    /* Two signals from one kernel could arrive in either order. */
    uint64_t offered = is_waiting && !slot->carries_fence ? slot->last_fence + 1 : 0;

    sink->steps.final_mark = offered;
    steps_drain(&sink->steps);

    bool is_fenced = sink->status == GEMMD_OK && sink->steps.final_mark != offered;
    sink->steps.final_mark = 0;
    if (sink->status == GEMMD_DEVICE_ERROR)
        slots_exit_if_faulted();
    if (slot->carries_fence && (sink->status != GEMMD_OK || !sink->step_count))
        signal_fence(sink->slot);
    slot->needs_fence |= sink->step_count > 0;
    if (is_fenced)
        next_fence(slot);
    return sink->status == GEMMD_OK ? GEMMD_OK : REFUSE(why, sink->status, "%s", sink->why.text);
}

static double computing_ns_of(const struct request *request)
{
    return request->is_transfer_bound ? 0 : request->estimate_ns;
}

static double ungraphed_ns_of(const struct request *request)
{
    return request->graph ? 0 : computing_ns_of(request);
}

void slot_add(struct request *request, unsigned index, int64_t now_ns)
{
    struct stream_slot *slot = &slots[index];

    make_busy(index, now_ns);
    heartbeat_expect(request->estimate_ns);
    request->fence = slot->last_fence + slot->needs_fence;
    list_append(&slot->requests, &request->node);
    slot->count++;
    slot->ungraphed_count += ungraphed_ns_of(request) > 0;
    slot->ungraphed_ns += ungraphed_ns_of(request);
    slot->step_count += request->step_count;
    slot->queued_ns += request->estimate_ns;
    slot->unfenced_ns += slot->needs_fence ? request->estimate_ns : 0;
    slot->computing_ns += computing_ns_of(request);
    request->queue->schedule.slot = index;
    request->queue->schedule.in_flight++;
    if (request->whole)
        slots_note_contention(now_ns);
}

/* While the device has a fence to reach and work beyond it, more requests may yet come. */
static bool fence_can_wait(const struct stream_slot *slot)
{
    return oldest_of(slot)->fence <= slot->last_fence && slot->queued_ns >= FENCE_INTERVAL_NS;
}

void slots_signal_fences(void)
{
    FOR_EACH_BUSY_SLOT(i)
        if (slots[i].needs_fence && !fence_can_wait(&slots[i]))
            signal_fence(i);
}

static void take_completed(struct stream_slot *slot, uint64_t completed_fence,
                           struct list *finished)
{
    double weights = 0;
    struct list taken;

    list_init(&taken);
    while (slot->count && oldest_of(slot)->fence <= completed_fence) {
        struct request *request = oldest_of(slot);

        list_append(&taken, list_take(&slot->requests));
        weights += weight_of(request);
        slot->count--;
        slot->ungraphed_count -= ungraphed_ns_of(request) > 0;
        slot->ungraphed_ns =
            slot->ungraphed_count ? slot->ungraphed_ns - ungraphed_ns_of(request) : 0;
        slot->step_count -= request->step_count;
        slot->queued_ns = slot->count ? slot->queued_ns - request->estimate_ns : 0;
        slot->computing_ns = slot->count ? slot->computing_ns - computing_ns_of(request) : 0;
        request->queue->schedule.in_flight--;
    }
    LIST_FOR_EACH(node, &taken) {
        struct request *request = CONTAINER_OF(node, struct request, node);

        request->device_ns = (uint64_t)ceil(slot->busy_ns * weight_of(request) / weights);
    }
    slot->busy_ns = 0;
    list_append_all(finished, &taken);
}

void slots_collect(struct list *finished, int64_t now_ns)
{
    FOR_EACH_BUSY_SLOT(i) {
        uint64_t completed_fence = worker.device->ops->completed_fence(worker.device, i);

        if (oldest_of(&slots[i])->fence > completed_fence)
            continue;
        share_out_time(now_ns);
        take_completed(&slots[i], completed_fence, finished);
        slots[i].moved_ns = now_ns;
        heartbeat_of_slot(i, slots[i].count > 0);
        if (!slots[i].count)
            make_idle(i);
    }
}

bool slots_are_busy(void)
{
    return busy_slots != 0;
}

void slots_exit_if_faulted(void)
{
    for (unsigned i = 0; i < worker.device->slot_count; i++)
        device_exit_if_faulted(worker.device, i);
}
