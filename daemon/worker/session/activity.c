#include "daemon/worker/session/activity.h"

#include <sys/mman.h>

#include "daemon/base/counter_list.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/engine/numerics.h"
#include "daemon/worker/requests/queue.h"
#include "daemon/worker/session/session.h"
#include "daemon/worker/session/supervisor_link.h"

#define MAX_ROWS 2000
#define MAX_CLIENT_COUNTERS 16

/* The three lists must fit one frame together. */
#define MAX_LIST_BYTES (PROTOCOL_MAX_INLINE_BYTES / 3)

#define OWNED_LIST(X) X(queue_depth) X(queues) X(plans) X(buffers) X(host_bytes) X(device_bytes)

#define AS_OWNED(name) uint64_t name;
struct owned {
    OWNED_LIST(AS_OWNED)
};

struct client_row {
    Gemmd__ClientReport report;
    Gemmd__Counter counters[MAX_CLIENT_COUNTERS], *counter_list[MAX_CLIENT_COUNTERS];
    struct reason finding;
};

struct problem_row {
    Gemmd__ProblemReport report;
    struct problem_text text;
};

/* The heaviest of what it is shown, heaviest first. */
struct top {
    size_t max_count, count, seen;
    struct item {
        uint64_t weight;
        void *thing;
    } top[MAX_ROWS];
};

/* The message, and what it points to. Pages that go unused cost nothing. */
struct storage {
    const Gemmd__GetActivity *wanted;
    Gemmd__Activity activity;
    struct top clients, buffers;
    struct problem_use uses[MAX_ROWS];
    struct client_row client_rows[MAX_ROWS];
    struct problem_row problem_rows[MAX_ROWS];
    Gemmd__BufferReport buffer_rows[MAX_ROWS];
    Gemmd__ClientReport *client_list[MAX_ROWS];
    Gemmd__ProblemReport *problem_list[MAX_ROWS];
    Gemmd__BufferReport *buffer_list[MAX_ROWS];
};

static void consider(struct top *list, uint64_t weight, void *thing)
{
    size_t at = list->count;

    list->seen++;
    for (; at > 0 && list->top[at - 1].weight < weight; at--)
        if (at < list->max_count)
            list->top[at] = list->top[at - 1];
    if (at < list->max_count)
        list->top[at] = (struct item){weight, thing};
    list->count = min_u64(list->count + 1, list->max_count);
}

static bool fits(const ProtobufCMessage *row, size_t *list_bytes)
{
    *list_bytes += protobuf_c_message_get_packed_size(row) + 4;
    return *list_bytes <= MAX_LIST_BYTES;
}

static void count_owned(struct object *object, void *context)
{
    const struct buffer *buffer = (const struct buffer *)object;
    const struct queue *queue = (const struct queue *)object;
    struct owned *owned = context;

    owned->plans += object->class == &plan_class;
    if (object->class == &queue_class) {
        owned->queues++;
        owned->queue_depth += queue_unfinished(queue);
    } else if (object->class == &buffer_class) {
        owned->buffers++;
        if (!buffer->mapping)
            *(buffer->data ? &owned->host_bytes : &owned->device_bytes) += buffer->bytes;
    }
}

static void count_for_client(struct client *client, struct client_row *row)
{
    struct owned owned = {0};

    client_for_each(client, count_owned, &owned);
    row->report.counters = row->counter_list;
#define ADD(name, value)                                                              \
    counter_list_add(row->counters, row->counter_list, &row->report.n_counters, name, \
                     (double)(value));
#define ADD_USAGE(name) ADD(#name, client->usage.name)
#define ADD_OWNED(name) ADD(#name, owned.name)
    USAGE_COUNTER_LIST(ADD_USAGE)
    ADD_USAGE(flops)
    OWNED_LIST(ADD_OWNED)
}

static void describe_client(struct client *client, struct client_row *row)
{
    Gemmd__ClientReport *report = &row->report;

    gemmd__client_report__init(report);
    report->id = client->identity.id;
    report->pid = client->identity.pid;
    report->uid = client->identity.uid;
    report->name = client->identity.name.text;
    report->connected_ms = (uint64_t)((monotonic_ns() - client->identity.connected_ns) / NS_PER_MS);
    report->p50_ns = histogram_quantile_ns(&client->usage.latencies, 0.5);
    report->p99_ns = histogram_quantile_ns(&client->usage.latencies, 0.99);
    report->check_numerics = numerics_interval(client);
    report->weight = client->share.weight;
    report->latency_class = client->share.is_latency_class;
    pthread_mutex_lock(&client->lock);
    row->finding = client->last_non_finite;
    pthread_mutex_unlock(&client->lock);
    report->last_non_finite = row->finding.text;
    count_for_client(client, row);
}

static void consider_buffer(struct object *object, void *buffers)
{
    if (object->class == &buffer_class)
        consider(buffers, ((struct buffer *)object)->bytes, object);
}

static void consider_client(struct client *client, void *context)
{
    struct storage *storage = context;

    if (storage->wanted->set_user_case && storage->wanted->user != client->identity.uid)
        return;
    consider(&storage->clients, client->usage.device_ns, client);
    if (storage->buffers.max_count)
        client_for_each(client, consider_buffer, &storage->buffers);
}

static void list_clients(struct storage *storage)
{
    Gemmd__Activity *activity = &storage->activity;
    size_t bytes = 0;

    activity->clients = storage->client_list;
    activity->client_count = storage->clients.seen;
    for (size_t i = 0; i < storage->clients.count; i++) {
        describe_client(storage->clients.top[i].thing, &storage->client_rows[i]);
        if (!fits(&storage->client_rows[i].report.base, &bytes))
            break;
        activity->clients[activity->n_clients++] = &storage->client_rows[i].report;
    }
}

static void list_buffers(struct storage *storage)
{
    Gemmd__Activity *activity = &storage->activity;

    activity->buffers = storage->buffer_list;
    activity->buffer_count =
        storage->buffers.max_count ? storage->buffers.seen : worker.counters->buffers;
    for (size_t i = 0; i < storage->buffers.count; i++) {
        const struct buffer *buffer = storage->buffers.top[i].thing;
        Gemmd__BufferReport *report = &storage->buffer_rows[i];

        gemmd__buffer_report__init(report);
        report->client = buffer->client->identity.id;
        report->pid = buffer->client->identity.pid;
        report->client_name = buffer->client->identity.name.text;
        report->handle = buffer->object.handle;
        report->kind = buffer_kind(buffer);
        report->bytes = buffer->bytes;
        report->published_id = buffer->mapping ? buffer->mapping->id : 0;
        activity->buffers[activity->n_buffers++] = report;
    }
}

static void describe_problem(const struct problem_use *use, struct problem_row *row)
{
    gemmd__problem_report__init(&row->report);
    key_to_text(&use->key, &row->text);
    row->report.problem = row->text.text;
    row->report.calls = use->calls;
    row->report.device_ns = use->device_ns;
    row->report.flops = use->flops;
    if (use->solution >= 0) {
        row->report.solution = (char *)worker.catalogue.solutions[use->solution]->name;
        row->report.basis = (char *)basis_name(use->basis);
    }
}

static void list_problems(struct storage *storage, size_t max_count)
{
    Gemmd__Activity *activity = &storage->activity;
    size_t count = max_count ? problems_list(storage->uses, max_count) : 0, bytes = 0;

    activity->problems = storage->problem_list;
    activity->problem_count = worker.counters->cached_problems;
    for (size_t i = 0; i < count; i++) {
        describe_problem(&storage->uses[i], &storage->problem_rows[i]);
        if (!fits(&storage->problem_rows[i].report.base, &bytes))
            break;
        activity->problems[activity->n_problems++] = &storage->problem_rows[i].report;
    }
}

gemmd_status activity_answer(const Gemmd__Request *request, struct reason *why)
{
    const Gemmd__GetActivity *wanted = request->get_activity;
    struct storage *storage =
        mmap(NULL, sizeof *storage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    Gemmd__Reply reply = GEMMD__REPLY__INIT;

    if (storage == MAP_FAILED)
        return REFUSE(why, GEMMD_NO_MEMORY, "no memory for a report");
    storage->wanted = wanted;
    gemmd__activity__init(&storage->activity);
    storage->clients.max_count = min_u64(wanted->most_clients, MAX_ROWS);
    storage->buffers.max_count = min_u64(wanted->most_buffers, MAX_ROWS);
    sessions_for_each_client(consider_client, storage);
    list_clients(storage);
    list_buffers(storage);
    list_problems(storage, min_u64(wanted->most_problems, MAX_ROWS));
    reply.id = request->id;
    reply.body_case = GEMMD__REPLY__BODY_ACTIVITY;
    reply.activity = &storage->activity;
    send_admin_reply(&reply);
    munmap(storage, sizeof *storage);
    return GEMMD_OK;
}
