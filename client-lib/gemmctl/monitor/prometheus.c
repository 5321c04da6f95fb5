/* gemmctl stats --prometheus. Only the busiest clients and problems get series of their own. */
#include <inttypes.h>

#include "client-lib/gemmctl/monitor/counters.h"
#include "client-lib/gemmctl/monitor/view.h"

/* The histogram's bounds are the same at every scrape: powers of two, from 1 us to 17 s. */
#define FIRST_BOUND_NS (UINT64_C(1) << 10)
#define LAST_BOUND_NS (UINT64_C(1) << 34)

struct label {
    const char *name, *value;
};

/* A label with no name ends the list. */
#define LABELS(...) ((const struct label[]){__VA_ARGS__, {0}})

static void declare(const char *prefix, const char *metric, const char *type, const char *help)
{
    printf("# HELP gemmd_%s%s %s.\n# TYPE gemmd_%s%s %s\n", prefix, metric, help, prefix, metric,
           type);
}

static void print_label(const struct label *label)
{
    printf("%s=\"", label->name);
    for (const char *c = label->value; *c; c++) {
        if (*c == '"' || *c == '\\' || *c == '\n')
            putchar('\\');
        putchar(*c == '\n' ? 'n' : *c);
    }
    putchar('"');
}

static void print_sample(const char *prefix, const char *metric, const struct label *labels,
                         double value)
{
    printf("gemmd_%s%s", prefix, metric);
    for (const struct label *label = labels; label && label->name; label++) {
        putchar(label == labels ? '{' : ',');
        print_label(label);
    }
    printf("%s %.16g\n", labels ? "}" : "", value);
}

static void declare_counter(const char *prefix, const struct counter_kind *kind)
{
    declare(prefix, kind->metric, kind->is_total ? "counter" : "gauge", kind->help);
}

static void print_counter(const char *prefix, const struct counter_kind *kind,
                          const struct label *labels, double value)
{
    print_sample(prefix, kind->metric, labels, kind->unit == UNIT_NS ? value / NS_PER_S : value);
}

static void print_states(const struct snapshot *snapshot)
{
    const Gemmd__Report *report = snapshot->report;

    declare("", "uptime_seconds", "gauge", "Time since the daemon started");
    print_sample("", "uptime_seconds", NULL, (double)report->uptime_ms / 1e3);
    declare("", "tuning_store_saving", "gauge", "1 if tuning results are being saved to disk");
    print_sample("", "tuning_store_saving", NULL, *report->store && !*report->store_trouble);
    declare("", "device_ready", "gauge", "1 if the device is serving");
    FOR_EACH_DEVICE(device, snapshot)
        print_sample("", "device_ready", LABELS({"device", device->name}),
                     device_is_ready(device->report));
    declare("", "device_unhealthy", "gauge", "1 if the device's workers keep dying");
    FOR_EACH_DEVICE(device, snapshot)
        print_sample("", "device_unhealthy", LABELS({"device", device->name}),
                     device->report->is_unhealthy);
    declare("", "device_info", "gauge", "What the device is");
    FOR_EACH_DEVICE(device, snapshot) {
        const Gemmd__Device *about = device->report->device;

        print_sample("", "device_info",
                     LABELS({"device", device->name}, {"runtime", about->runtime},
                            {"architecture", about->architecture}, {"chip", about->chip},
                            {"model", about->model}),
                     1);
    }
}

static void print_latencies(const struct device_snapshot *device)
{
    const Gemmd__DeviceReport *report = device->report;
    const struct label *labels = LABELS({"device", device->name});
    uint64_t count = 0;
    size_t next = 0;
    char bound[32];

    for (uint64_t ns = FIRST_BOUND_NS; ns <= LAST_BOUND_NS; ns *= 2) {
        for (; next < report->n_latencies && report->latencies[next]->below_ns <= ns; next++)
            count += report->latencies[next]->count;
        snprintf(bound, sizeof bound, "%.12g", (double)ns / NS_PER_S);
        print_sample("", "latency_seconds_bucket", LABELS(*labels, {"le", bound}), (double)count);
    }
    for (; next < report->n_latencies; next++)
        count += report->latencies[next]->count;
    print_sample("", "latency_seconds_bucket", LABELS(*labels, {"le", "+Inf"}), (double)count);
    print_sample("", "latency_seconds_sum", labels,
                 (double)COUNTER(report, "latency_ns") / NS_PER_S);
    print_sample("", "latency_seconds_count", labels, (double)count);
}

static void print_solutions(const struct snapshot *snapshot)
{
    const struct counter_kind *kind = counter_kind_of("requests");

    declare("solution_", kind->metric, "counter",
            "Operations run, with each of a replay's counted");
    FOR_EACH_DEVICE(device, snapshot) {
        for (size_t i = 0; i < device->report->n_solutions; i++) {
            const Gemmd__Counter *solution = device->report->solutions[i];

            if (solution->value)
                print_counter("solution_", kind,
                              LABELS({"device", device->name}, {"solution", solution->name}),
                              solution->value);
        }
    }
}

/* The connection's number keeps apart the clients that share a name. */
static void print_client_series(const struct snapshot *snapshot, size_t top, const char *name)
{
    const struct counter_kind *kind = counter_kind_of(name);
    char id[24];

    declare_counter("client_", kind);
    FOR_EACH_DEVICE(device, snapshot) {
        for (size_t i = 0; i < min_u64(device->activity->n_clients, top); i++) {
            const Gemmd__ClientReport *client = device->activity->clients[i];

            snprintf(id, sizeof id, "%" PRIu64, client->id);
            print_counter("client_", kind,
                          LABELS({"device", device->name}, {"client", id}, {"name", client->name}),
                          (double)COUNTER(client, name));
        }
    }
}

static double problem_value(const Gemmd__ProblemReport *problem, const struct counter_kind *kind)
{
    if (strcmp(kind->name, "flops") == 0)
        return problem->flops;
    return (double)(kind->unit == UNIT_NS ? problem->device_ns : problem->calls);
}

static void print_problem_series(const struct snapshot *snapshot, size_t top, const char *name)
{
    const struct counter_kind *kind = counter_kind_of(name);

    declare_counter("problem_", kind);
    FOR_EACH_DEVICE(device, snapshot) {
        for (size_t i = 0; i < min_u64(device->activity->n_problems, top); i++) {
            const Gemmd__ProblemReport *problem = device->activity->problems[i];

            print_counter("problem_", kind,
                          LABELS({"device", device->name}, {"problem", problem->problem}),
                          problem_value(problem, kind));
        }
    }
}

void print_prometheus(const struct snapshot *snapshot, size_t top)
{
    static const char *const of_problems[] = {"requests", "flops", "device_ns"};
    static const char *const of_clients[] = {"requests",   "errors",       "flops",     "device_ns",
                                             "host_bytes", "device_bytes", "non_finite"};

    print_states(snapshot);
    for (const struct counter_kind *k = counter_kinds; k < counter_kinds + counter_kind_count;
         k++) {
        if (!k->metric)
            continue;
        declare_counter("", k);
        FOR_EACH_DEVICE(device, snapshot)
            print_counter("", k, LABELS({"device", device->name}),
                          (double)COUNTER(device->report, k->name));
    }
    declare("", "latency_seconds", "histogram", "Time from a request's arrival to its completion");
    FOR_EACH_DEVICE(device, snapshot)
        print_latencies(device);
    print_solutions(snapshot);
    for (size_t i = 0; i < COUNT_OF(of_clients); i++)
        print_client_series(snapshot, top, of_clients[i]);
    for (size_t i = 0; i < COUNT_OF(of_problems); i++)
        print_problem_series(snapshot, top, of_problems[i]);
}
