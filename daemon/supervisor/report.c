#include "daemon/supervisor/report.h"

#include <stdlib.h>

#include "daemon/base/counter_list.h"
#include "daemon/supervisor/reload.h"
#include "daemon/supervisor/results/store.h"
#include "daemon/supervisor/results/updates.h"
#include "daemon/supervisor/supervisor.h"
#include "daemon/supervisor/workers/devices.h"

#define MAX_COUNTERS (offsetof(struct counters, latencies) / sizeof(uint64_t))

/* A device's part of the message, and what it points to. */
struct entry {
    Gemmd__DeviceReport report;
    Gemmd__Device device;
    struct reason trouble;
    Gemmd__Counter counters[MAX_COUNTERS], *counter_list[MAX_COUNTERS];
    size_t counter_count;
    Gemmd__Bucket buckets[HISTOGRAM_BUCKETS], *bucket_list[HISTOGRAM_BUCKETS];
    char *switched_off[MAX_SOLUTIONS];
};

static void add_counter(struct entry *entry, const char *name, double value)
{
    counter_list_add(entry->counters, entry->counter_list, &entry->counter_count, name, value);
}

static void add_latencies(struct entry *entry, const struct histogram *latencies)
{
    entry->report.latencies = entry->bucket_list;
    for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++) {
        Gemmd__Bucket *bucket = &entry->buckets[i];

        gemmd__bucket__init(bucket);
        bucket->below_ns = histogram_bound_ns(i);
        bucket->count = latencies->counts[i];
        if (bucket->count)
            entry->bucket_list[entry->report.n_latencies++] = bucket;
    }
}

static void add_counters(struct entry *entry, const struct post *post)
{
#define ADD_SUM(name) add_counter(entry, #name, (double)post->counters->name);
#define ADD_COUNTER(name, is_gauge) ADD_SUM(name)
    COUNTER_LIST(ADD_COUNTER)
    SUM_LIST(ADD_SUM)
#undef ADD_SUM
#undef ADD_COUNTER
    entry->report.counters = entry->counter_list;
    entry->report.n_counters = entry->counter_count;
    entry->report.solutions = entry->counter_list + entry->counter_count;
    entry->report.n_solutions = post->news ? post->news->start_result->n_solutions : 0;
    entry->report.switched_off = entry->switched_off;
    for (size_t i = 0; i < entry->report.n_solutions; i++) {
        add_counter(entry, post->news->start_result->solutions[i],
                    (double)post->counters->solution_runs[i]);
        if (post->counters->switched_off[i])
            entry->switched_off[entry->report.n_switched_off++] =
                post->news->start_result->solutions[i];
    }
    add_latencies(entry, &post->counters->latencies);
}

static void fill_entry(struct entry *entry, struct post *post, bool is_default)
{
    static const char *const states[] = {
        [POST_STARTING] = "starting", [POST_READY] = "ready", [POST_FAILED] = "failed"};
    const Gemmd__Device *known = post_model(post);

    gemmd__device__init(&entry->device);
    if (known)
        entry->device = *known;
    entry->device.name = post->name;
    entry->device.runtime = (char *)post->runtime;
    gemmd__device_report__init(&entry->report);
    entry->report.device = &entry->device;
    entry->report.state = (char *)states[post->state];
    entry->trouble = post_trouble(post);
    entry->report.reason = entry->trouble.text;
    entry->report.is_unhealthy = post_is_unhealthy(post);
    entry->report.is_default = is_default;
    entry->report.worker_pid = post->worker ? (uint32_t)child_pid(post->worker) : 0;
    if (post->counters)
        add_counters(entry, post);
}

void report_send(struct errand *errand)
{
    struct entry *entries = calloc(devices.count, sizeof *entries);
    Gemmd__DeviceReport *list[MAX_POSTS];
    char *absences[RUNTIME_COUNT];
    Gemmd__Report report = GEMMD__REPORT__INIT;
    Gemmd__Reply reply = GEMMD__REPLY__INIT;
    struct post *default_post = NULL;
    struct reason why;

    if (!entries) {
        errand_fail(errand, REFUSE(&why, GEMMD_NO_MEMORY, "no memory for a report"), &why);
        return;
    }
    devices_pick("", &default_post, &why);
    for (unsigned i = 0; i < devices.count; i++) {
        fill_entry(&entries[i], &devices.posts[i], &devices.posts[i] == default_post);
        list[i] = &entries[i].report;
    }
    report.uptime_ms = uv_now(&supervisor.loop) - supervisor.started_ms;
    report.devices = list;
    report.n_devices = devices.count;
    report.absences = absences;
    for (unsigned i = 0; i < RUNTIME_COUNT; i++)
        if (*devices.absences[i].text)
            absences[report.n_absences++] = devices.absences[i].text;
    if (is_admin(&supervisor.config, &errand->asker))
        report.reload_trouble = (char *)reload_trouble();
    report.store = (char *)store_path();
    report.store_trouble = (char *)registrar_trouble();
    reply.body_case = GEMMD__REPLY__BODY_REPORT;
    reply.report = &report;
    errand_reply(errand, &reply);
    free(entries);
}
