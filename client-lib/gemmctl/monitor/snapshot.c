#include "client-lib/gemmctl/monitor/snapshot.h"

#include <stdlib.h>

#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/monitor/counters.h"

static Gemmd__Activity no_activity = GEMMD__ACTIVITY__INIT;

static void hold_activity(struct device_snapshot *device, Gemmd__Reply *reply)
{
    device->reply = reply;
    device->activity = reply ? reply->activity : &no_activity;
}

/* Takes the reply. */
static struct snapshot snapshot_of(Gemmd__Reply *reply)
{
    struct snapshot snapshot = {reply->report, reply, .taken_ns = monotonic_ns()};
    const Gemmd__DeviceReport *only =
        device_option() ? find_device(reply->report, device_option()) : NULL;

    snapshot.devices = allocate(reply->report->n_devices, sizeof *snapshot.devices);
    for (size_t i = 0; i < reply->report->n_devices; i++) {
        Gemmd__DeviceReport *report = reply->report->devices[i];

        if (!only || report == only)
            snapshot.devices[snapshot.count++] =
                (struct device_snapshot){report->device->name, report, &no_activity};
    }
    return snapshot;
}

struct snapshot snapshot_take(unsigned listed, uint32_t max_count)
{
    struct snapshot snapshot = snapshot_of(ask_for_report());
    Gemmd__GetActivity get = GEMMD__GET_ACTIVITY__INIT;
    Gemmd__Reply *reply;

    get.most_clients = listed & LIST_CLIENTS ? max_count : 0;
    get.most_problems = listed & LIST_PROBLEMS ? max_count : 0;
    get.most_buffers = listed & LIST_BUFFERS ? max_count : 0;
    for (size_t i = 0; i < snapshot.count && listed; i++) {
        if (!device_is_ready(snapshot.devices[i].report))
            continue;
        get.device = (char *)snapshot.devices[i].name;
        /* One worker's end must not hide the other devices. */
        if (try_asking(REQUEST(GET_ACTIVITY, get_activity, &get), GEMMD__REPLY__BODY_ACTIVITY,
                       &reply) != GEMMD_OK)
            note("%s has not said what it is doing: %s", get.device, gemmd_last_error());
        hold_activity(&snapshot.devices[i], reply);
    }
    return snapshot;
}

static Gemmd__Reply *copy_reply(const Gemmd__Reply *reply)
{
    if (!reply)
        return NULL;

    uint8_t *packed = allocate(gemmd__reply__get_packed_size(reply), 1);
    Gemmd__Reply *copy = gemmd__reply__unpack(NULL, gemmd__reply__pack(reply, packed), packed);
    free(packed);
    if (!copy)
        fatal("out of memory");
    return copy;
}

/* A total that has fallen was started again, by a new worker or in a new entry of its cache. */
static void subtract(uint64_t *total, uint64_t before)
{
    *total -= *total >= before ? before : 0;
}

static void subtract_counter(Gemmd__Counter *counter, Gemmd__Counter *const *earlier, size_t count)
{
    double before = counter_value(earlier, count, counter->name);

    counter->value -= counter->value >= before ? before : 0;
}

static void subtract_totals(Gemmd__Counter **counters, size_t count, Gemmd__Counter *const *before,
                            size_t before_count)
{
    for (size_t i = 0; i < count; i++) {
        const struct counter_kind *kind = counter_kind_of(counters[i]->name);

        if (kind && kind->is_total)
            subtract_counter(counters[i], before, before_count);
    }
}

static void subtract_report(Gemmd__DeviceReport *now, const Gemmd__DeviceReport *before)
{
    subtract_totals(now->counters, now->n_counters, before->counters, before->n_counters);
    for (size_t i = 0; i < now->n_solutions; i++)
        subtract_counter(now->solutions[i], before->solutions, before->n_solutions);
    for (size_t i = 0; i < now->n_latencies; i++)
        for (size_t j = 0; j < before->n_latencies; j++)
            if (now->latencies[i]->below_ns == before->latencies[j]->below_ns)
                subtract(&now->latencies[i]->count, before->latencies[j]->count);
}

static int falling(double a, double b)
{
    return (a < b) - (a > b);
}

static int compare_clients(const void *left, const void *right)
{
    const Gemmd__ClientReport *a = *(void *const *)left, *b = *(void *const *)right;
    int order = falling(COUNTER(a, "device_ns"), COUNTER(b, "device_ns"));

    return order ? order : falling((double)b->id, (double)a->id);
}

static int compare_problems(const void *left, const void *right)
{
    const Gemmd__ProblemReport *a = *(void *const *)left, *b = *(void *const *)right;
    int order = falling((double)a->device_ns, (double)b->device_ns);

    return order ? order : falling((double)a->calls, (double)b->calls);
}

static void subtract_client(Gemmd__ClientReport *now, const Gemmd__Activity *activity)
{
    for (size_t i = 0; i < activity->n_clients; i++) {
        const Gemmd__ClientReport *before = activity->clients[i];

        if (before->id == now->id)
            subtract_totals(now->counters, now->n_counters, before->counters, before->n_counters);
    }
}

static void subtract_problem(Gemmd__ProblemReport *now, const Gemmd__Activity *activity)
{
    for (size_t i = 0; i < activity->n_problems; i++) {
        const Gemmd__ProblemReport *before = activity->problems[i];

        if (before->calls <= now->calls && strcmp(before->problem, now->problem) == 0) {
            now->calls -= before->calls;
            now->flops -= before->flops;
            subtract(&now->device_ns, before->device_ns);
            return;
        }
    }
}

static void subtract_activity(Gemmd__Activity *now, const Gemmd__Activity *before)
{
    for (size_t i = 0; i < now->n_clients; i++)
        subtract_client(now->clients[i], before);
    for (size_t i = 0; i < now->n_problems; i++)
        subtract_problem(now->problems[i], before);
    if (now->n_clients)
        qsort(now->clients, now->n_clients, sizeof(void *), compare_clients);
    if (now->n_problems)
        qsort(now->problems, now->n_problems, sizeof(void *), compare_problems);
}

struct snapshot snapshot_since(const struct snapshot *now, const struct snapshot *before)
{
    struct snapshot growth = snapshot_of(copy_reply(now->reply));

    growth.interval_s = (double)(now->taken_ns - before->taken_ns) / NS_PER_S;
    for (size_t i = 0; i < growth.count; i++) {
        hold_activity(&growth.devices[i], copy_reply(now->devices[i].reply));
        FOR_EACH_DEVICE(earlier, before) {
            if (strcmp(earlier->name, growth.devices[i].name) != 0)
                continue;
            subtract_report(growth.devices[i].report, earlier->report);
            subtract_activity(growth.devices[i].activity, earlier->activity);
        }
    }
    return growth;
}

void snapshot_free(struct snapshot *snapshot)
{
    FOR_EACH_DEVICE(device, snapshot)
        reply_free(device->reply);
    free(snapshot->devices);
    reply_free(snapshot->reply);
    *snapshot = (struct snapshot){0};
}
