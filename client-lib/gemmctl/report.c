/* gemmctl devices and gemmctl stats. */
#include <inttypes.h>
#include <stdlib.h>

#include <cJSON.h>

#include "client-lib/gemmctl/admin.h"
#include "client-lib/gemmctl/cli.h"
#include "client-lib/gemmctl/table.h"
#include "proto/util.h"

/* cJSON's own numbers are doubles, which would round large counts. */
static void add_count(cJSON *object, const char *name, uint64_t value)
{
    char digits[24];

    snprintf(digits, sizeof digits, "%" PRIu64, value);
    cJSON_AddRawToObject(object, name, digits);
}

static void add_description(cJSON *object, const Gemmd__DeviceReport *report)
{
    cJSON_AddStringToObject(object, "runtime", report->device->runtime);
    cJSON_AddStringToObject(object, "model", report->device->model);
    cJSON_AddStringToObject(object, "architecture", report->device->architecture);
    cJSON_AddStringToObject(object, "uuid", report->device->uuid);
    add_count(object, "compute_units", report->device->compute_units);
    add_count(object, "memory_bytes", report->device->memory_bytes);
    cJSON_AddStringToObject(object, "state", report->state);
    cJSON_AddStringToObject(object, "reason", report->reason);
    cJSON_AddBoolToObject(object, "default", report->is_default);
    add_count(object, "worker_pid", report->worker_pid);
}

static void add_statistics(cJSON *object, const Gemmd__DeviceReport *report)
{
    for (size_t i = 0; i < report->n_counters; i++)
        add_count(object, report->counters[i]->name, report->counters[i]->value);

    cJSON *solutions = cJSON_AddObjectToObject(object, "solutions");
    for (size_t i = 0; i < report->n_solutions; i++)
        add_count(solutions, report->solutions[i]->name, report->solutions[i]->value);
}

static void print_json(const Gemmd__Report *report,
                       void (*add_details)(cJSON *, const Gemmd__DeviceReport *))
{
    cJSON *root = cJSON_CreateObject();

    add_count(root, "uptime_ms", report->uptime_ms);

    cJSON *list = cJSON_AddArrayToObject(root, "devices");
    for (size_t i = 0; i < report->n_devices; i++) {
        cJSON *object = cJSON_CreateObject();

        cJSON_AddStringToObject(object, "name", report->devices[i]->device->name);
        add_details(object, report->devices[i]);
        cJSON_AddItemToArray(list, object);
    }

    char *text = cJSON_Print(root);
    if (!text)
        fatal("out of memory");
    puts(text);
    free(text);
    cJSON_Delete(root);
}

static struct table start_table(const char *const *headings, size_t count)
{
    struct table table = {.columns = count};

    for (size_t i = 0; i < count; i++)
        table_add(&table, "%s", headings[i]);
    return table;
}

static void print_devices(const Gemmd__Report *report)
{
    static const char *const headings[] = {"DEVICE", "STATE",  "RUNTIME", "ARCH",
                                           "UNITS",  "MEMORY", "MODEL"};
    struct table table = start_table(headings, COUNT_OF(headings));

    for (size_t i = 0; i < report->n_devices; i++) {
        const Gemmd__Device *device = report->devices[i]->device;

        table_add(&table, "%s%s", device->name, report->devices[i]->is_default ? " (default)" : "");
        table_add(&table, "%s", report->devices[i]->state);
        table_add(&table, "%s", device->runtime);
        table_add(&table, "%s", device->architecture);
        table_add(&table, "%u", device->compute_units);
        table_add_bytes(&table, device->memory_bytes);
        table_add(&table, "%s", device->model);
    }
    table_print(&table);
    for (size_t i = 0; i < report->n_devices; i++)
        if (*report->devices[i]->reason)
            printf("\n%s is unusable: %s\n", report->devices[i]->device->name,
                   report->devices[i]->reason);
}

static void print_solutions(const Gemmd__Report *report)
{
    static const char *const headings[] = {"DEVICE", "SOLUTION", "REQUESTS"};
    struct table table = start_table(headings, COUNT_OF(headings));

    for (size_t i = 0; i < report->n_devices; i++) {
        for (size_t s = 0; s < report->devices[i]->n_solutions; s++) {
            const Gemmd__Counter *solution = report->devices[i]->solutions[s];

            if (solution->value == 0)
                continue;
            table_add(&table, "%s", report->devices[i]->device->name);
            table_add(&table, "%s", solution->name);
            table_add(&table, "%" PRIu64, solution->value);
        }
    }
    table_print(&table);
}

static void print_stats(const Gemmd__Report *report)
{
    static const char *const headings[] = {"DEVICE",      "CLIENTS",      "BUFFERS",  "CONNECTIONS",
                                           "REQUESTS",    "ERRORS",       "RESTARTS", "GFLOP",
                                           "HOST MEMORY", "DEVICE MEMORY"};
    static const char *const counts[] = {"clients",  "buffers", "connections",
                                         "requests", "errors",  "worker_restarts"};
    struct table table = start_table(headings, COUNT_OF(headings));

    for (size_t i = 0; i < report->n_devices; i++) {
        Gemmd__Counter *const *counters = report->devices[i]->counters;
        size_t count = report->devices[i]->n_counters;

        table_add(&table, "%s", report->devices[i]->device->name);
        for (size_t c = 0; c < COUNT_OF(counts); c++)
            table_add(&table, "%" PRIu64, counter_value(counters, count, counts[c]));
        table_add(&table, "%.2f", (double)counter_value(counters, count, "flops") / 1e9);
        table_add_bytes(&table, counter_value(counters, count, "host_bytes"));
        table_add_bytes(&table, counter_value(counters, count, "device_bytes"));
    }
    printf("Up for %" PRIu64 " s\n\n", report->uptime_ms / 1000);
    table_print(&table);
    putchar('\n');
    print_solutions(report);
}

static int show(const struct command *self, int argc, char **argv,
                void (*print_for_people)(const Gemmd__Report *),
                void (*add_details)(cJSON *, const Gemmd__DeviceReport *))
{
    bool json = false;
    const struct flag flags[] = {{"json", 0, FLAG_SWITCH, &json, "print JSON, for scripts"}};
    struct answer answer;

    parse_flags(self, argc, argv, flags, COUNT_OF(flags), 0);
    must(admin_get_report(connect_options.socket, &answer));
    if (json)
        print_json(answer.reply->report, add_details);
    else
        print_for_people(answer.reply->report);
    answer_clear(&answer);
    return EXIT_SUCCESS;
}

int run_devices(const struct command *self, int argc, char **argv)
{
    return show(self, argc, argv, print_devices, add_description);
}

int run_stats(const struct command *self, int argc, char **argv)
{
    return show(self, argc, argv, print_stats, add_statistics);
}
