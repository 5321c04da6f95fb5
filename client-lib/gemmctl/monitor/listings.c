/* gemmctl devices, clients and buffers. */
#include <inttypes.h>

#include "client-lib/gemmctl/monitor/counters.h"
#include "client-lib/gemmctl/monitor/published_list.h"
#include "client-lib/gemmctl/monitor/view.h"

static const char *condition_of(const Gemmd__DeviceReport *report)
{
    return report->is_unhealthy && strcmp(report->state, "failed") != 0 ? "unhealthy"
                                                                        : report->state;
}

static void print_devices(const struct snapshot *snapshot, size_t top)
{
    struct table table = {.key_columns = 1};

    (void)top;
    table_add_heading(&table,
                      "DEVICE|STATE|RUNTIME|ARCH|>UNITS|>MEMORY|>IN BUFFERS|>CLIENTS|PCI|MODEL");
    FOR_EACH_DEVICE(device, snapshot) {
        const Gemmd__Device *about = device->report->device;

        table_add(&table, "%s%s", device->name, device->report->is_default ? " (default)" : "");
        table_add(&table, "%s", condition_of(device->report));
        table_add(&table, "%s", about->runtime);
        table_add(&table, "%s", about->architecture);
        table_add(&table, "%u", about->compute_units);
        table_add_bytes(&table, about->memory_bytes);
        table_add_bytes(&table, COUNTER(device->report, "device_bytes"));
        table_add(&table, "%.0f", COUNTER(device->report, "clients"));
        table_add(&table, "%s", about->pci_address);
        table_add(&table, "%s", about->model);
    }
    table_print(&table);
    FOR_EACH_DEVICE(device, snapshot) {
        if (*device->report->reason)
            printf("\n%s is %s: %s\n", device->name,
                   strcmp(device->report->state, "failed") == 0 ? "unusable" : "unhealthy",
                   device->report->reason);
    }
}

static void add_devices(cJSON *root, const struct snapshot *snapshot, size_t top)
{
    cJSON *list = cJSON_AddArrayToObject(root, "devices");

    (void)top;
    FOR_EACH_DEVICE(device, snapshot) {
        cJSON *object = json_append(list);

        json_add_fields(object, &device->report->device->base);
        cJSON_AddStringToObject(object, "state", device->report->state);
        cJSON_AddStringToObject(object, "reason", device->report->reason);
        cJSON_AddBoolToObject(object, "unhealthy", device->report->is_unhealthy);
        cJSON_AddBoolToObject(object, "default", device->report->is_default);
        json_add_count(object, "worker_pid", device->report->worker_pid);
    }
}

int run_devices(const struct command *self, int argc, char **argv)
{
    return view_run(&(struct view){0, 0, print_devices, add_devices}, self, argc, argv);
}

static void print_left_out(const char *device, uint64_t shown, uint64_t count, const char *what)
{
    if (count > shown)
        printf("%s has %" PRIu64 " more %s.\n", device, count - shown, what);
}

static cJSON *append_on(cJSON *list, const char *device, const ProtobufCMessage *message)
{
    cJSON *object = json_append(list);

    cJSON_AddStringToObject(object, "device", device);
    json_add_fields(object, message);
    return object;
}

static const char *const client_work[] = {"requests", "errors", "queue_depth", "device_ns", NULL};
static const char *const client_memory[] = {"host_bytes", "device_bytes", NULL};

static void add_client_row(struct table *table, const Gemmd__ClientReport *client,
                           double interval_s)
{
    table_add(table, "%" PRIu64, client->id);
    table_add(table, "%u", client->pid);
    table_add(table, "%u", client->uid);
    table_add(table, "%s", client->name);
    table_add(table, "%u", client->weight);
    table_add(table, "%s", client->latency_class ? "latency" : "normal");
    table_add_counters(table, client_work, interval_s, client->counters, client->n_counters);
    table_add_tflops(table, (double)COUNTER(client, "flops"), (double)COUNTER(client, "device_ns"));
    table_add_ns(table, (double)client->p50_ns);
    table_add_ns(table, (double)client->p99_ns);
    table_add_counters(table, client_memory, interval_s, client->counters, client->n_counters);
}

static void print_numerics(const Gemmd__ClientReport *client)
{
    if (client->check_numerics)
        printf("Client %" PRIu64 " has 1 request in %u searched for NaN and Inf.\n", client->id,
               client->check_numerics);
    if (*client->last_non_finite)
        printf("Client %" PRIu64 "'s last NaN or Inf: %s\n", client->id, client->last_non_finite);
}

void print_clients(const struct snapshot *snapshot, size_t top)
{
    struct table table = {.key_columns = 2};

    table_add_heading(&table, "DEVICE|>CLIENT|>PID|>UID|NAME|>WEIGHT|CLASS");
    table_add_counter_headings(&table, client_work, snapshot->interval_s);
    table_add_heading(&table, ">TFLOP/S|>P50|>P99");
    table_add_counter_headings(&table, client_memory, snapshot->interval_s);
    FOR_EACH_DEVICE(device, snapshot) {
        for (size_t i = 0; i < min_u64(device->activity->n_clients, top); i++) {
            table_add(&table, "%s", device->name);
            add_client_row(&table, device->activity->clients[i], snapshot->interval_s);
        }
    }
    table_print(&table);
    FOR_EACH_DEVICE(device, snapshot) {
        size_t shown = min_u64(device->activity->n_clients, top);

        print_left_out(device->name, shown, device->activity->client_count, "clients");
        for (size_t i = 0; i < shown; i++)
            print_numerics(device->activity->clients[i]);
    }
}

static void add_clients(cJSON *root, const struct snapshot *snapshot, size_t top)
{
    cJSON *list = cJSON_AddArrayToObject(root, "clients");
    uint64_t count = 0;

    FOR_EACH_DEVICE(device, snapshot) {
        for (size_t i = 0; i < min_u64(device->activity->n_clients, top); i++)
            append_on(list, device->name, &device->activity->clients[i]->base);
        count += device->activity->client_count;
    }
    json_add_count(root, "client_count", count);
}

int run_clients(const struct command *self, int argc, char **argv)
{
    return view_run(&(struct view){LIST_CLIENTS, MAX_LISTED, print_clients, add_clients}, self,
                    argc, argv);
}

static const char *kind_of(const Gemmd__BufferReport *buffer)
{
    const char *name = word_name(&buffer_kind_words, buffer->kind);

    if (buffer->published_id)
        return "published";
    return name ? name : "unknown";
}

static struct view_arguments buffer_arguments;

/* The daemon lists every published buffer, so none is left out unless the user says so. */
static size_t most_published(size_t top)
{
    return buffer_arguments.has_top ? top : SIZE_MAX;
}

static void print_clients_buffers(const struct snapshot *snapshot, size_t top)
{
    struct table table = {0};

    table_add_heading(&table, "DEVICE|>SIZE|KIND|>HANDLE|>CLIENT|>PID|NAME");
    FOR_EACH_DEVICE(device, snapshot) {
        for (size_t i = 0; i < min_u64(device->activity->n_buffers, top); i++) {
            const Gemmd__BufferReport *buffer = device->activity->buffers[i];

            table_add(&table, "%s", device->name);
            table_add_bytes(&table, buffer->bytes);
            table_add(&table, "%s", kind_of(buffer));
            table_add(&table, "%" PRIu64, buffer->handle);
            table_add(&table, "%" PRIu64, buffer->client);
            table_add(&table, "%u", buffer->pid);
            table_add(&table, "%s", buffer->client_name);
        }
    }
    table_print(&table);
    FOR_EACH_DEVICE(device, snapshot)
        print_left_out(device->name, min_u64(device->activity->n_buffers, top),
                       device->activity->buffer_count, "buffers");
}

/* Only published buffers have names for a pattern to match. */
static void print_buffers(const struct snapshot *snapshot, size_t top)
{
    if (!*buffer_arguments.words)
        print_clients_buffers(snapshot, top);
    print_published(snapshot, buffer_arguments.words, most_published(top));
}

static void add_buffers(cJSON *root, const struct snapshot *snapshot, size_t top)
{
    cJSON *list = cJSON_AddArrayToObject(root, "buffers");
    uint64_t count = 0;

    FOR_EACH_DEVICE(device, snapshot) {
        for (size_t i = 0; i < min_u64(device->activity->n_buffers, top); i++) {
            const Gemmd__BufferReport *buffer = device->activity->buffers[i];

            cJSON_ReplaceItemInObject(append_on(list, device->name, &buffer->base), "kind",
                                      cJSON_CreateString(kind_of(buffer)));
        }
        count += device->activity->buffer_count;
    }
    json_add_count(root, "buffer_count", count);
    add_published(root, snapshot, buffer_arguments.words, most_published(top));
}

static int list_buffers(const struct command *self, int argc, char **argv, int wanted_words)
{
    return view_run(&(struct view){LIST_BUFFERS, MAX_LISTED, print_buffers, add_buffers,
                                   .wanted_words = wanted_words, .arguments = &buffer_arguments},
                    self, argc, argv);
}

/* It takes no pattern, since a mistyped "load" or "remove" would pass for one. */
int run_buffers(const struct command *self, int argc, char **argv)
{
    return list_buffers(self, argc, argv, 0);
}

int run_buffers_list(const struct command *self, int argc, char **argv)
{
    return list_buffers(self, argc, argv, ANY_FILES);
}
