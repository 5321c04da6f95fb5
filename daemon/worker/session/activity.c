#include "daemon/worker/session/activity.h"

#include <sys/mman.h>

#include "daemon/base/counter_list.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/engine/numerics.h"
#include "daemon/worker/requests/queue.h"
#include "daemon/worker/session/session.h"
#include "daemon/worker/session/supervisor_link.h"

#define MOST_ROWS 2000
#define MOST_CLIENT_COUNTERS 16

/* The three lists must fit one frame together. */
#define MOST_LIST_BYTES (PROTOCOL_MAX_INLINE_BYTES / 3)

#define HOLDING_LIST(X) X(queue_depth) X(queues) X(plans) X(buffers) X(host_bytes) X(device_bytes)

#define AS_HOLDING(name) uint64_t name;
struct holdings {
    HOLDING_LIST(AS_HOLDING)
};

struct client_row {
    Gemmd__ClientReport report;
    Gemmd__Counter counters[MOST_CLIENT_COUNTERS], *counter_list[MOST_CLIENT_COUNTERS];
    struct reason finding;
};

struct problem_row {
    Gemmd__ProblemReport report;
    struct problem_text text;
};

/* The heaviest of what it is shown, heaviest first. */
struct leaders {
    size_t most, count, seen;
    struct leader {
        uint64_t weight;
        void *thing;
    } leaders[MOST_ROWS];
};

/* The message, and what it points to. Pages that go unused cost nothing. */
struct sheet {
    const Gemmd__GetActivity *wanted;
    Gemmd__Activity activity;
    struct leaders clients, buffers;
    struct problem_use uses[MOST_ROWS];
    struct client_row client_rows[MOST_ROWS];
    struct problem_row problem_rows[MOST_ROWS];
    Gemmd__BufferReport buffer_rows[MOST_ROWS];
    Gemmd__ClientReport *client_list[MOST_ROWS];
    Gemmd__ProblemReport *problem_list[MOST_ROWS];
    Gemmd__BufferReport *buffer_list[MOST_ROWS];
};

static void show(struct leaders *list, uint64_t weight, void *thing)
{
    size_t at = list->count;

    list->seen++;
    for (; at > 0 && list->leaders[at - 1].weight < weight; at--)
        if (at < list->most)
            list->leaders[at] = list->leaders[at - 1];
    if (at < list->most)
        list->leaders[at] = (struct leader){weight, thing};
    list->count = min_u64(list->count + 1, list->most);
}

static bool fits(const ProtobufCMessage *row, size_t *list_bytes)
{
    *list_bytes += protobuf_c_message_get_packed_size(row) + 4;
    return *list_bytes <= MOST_LIST_BYTES;
}

static void add_to_holdings(struct object *object, void *context)
{
    const struct buffer *buffer = (const struct buffer *)object;
    const struct queue *queue = (const struct queue *)object;
    struct holdings *holdings = context;

    holdings->plans += object->class == &plan_class;
    if (object->class == &queue_class) {
        holdings->queues++;
        holdings->queue_depth += queue_unfinished(queue);
    } else if (object->class == &buffer_class) {
        holdings->buffers++;
        if (!buffer->mapping)
            *(buffer->data ? &holdings->host_bytes : &holdings->device_bytes) += buffer->bytes;
    }
}

static void count_for_client(struct client *client, struct client_row *row)
{
    struct holdings holdings = {0};

    client_for_each(client, add_to_holdings, &holdings);
    row->report.counters = row->counter_list;
#define ADD(name, value)                                                              \
    counter_list_add(row->counters, row->counter_list, &row->report.n_counters, name, \
                     (double)(value));
#define ADD_USAGE(name) ADD(#name, client->usage.name)
#define ADD_HOLDING(name) ADD(#name, holdings.name)
    USAGE_COUNTER_LIST(ADD_USAGE)
    ADD_USAGE(flops)
    HOLDING_LIST(ADD_HOLDING)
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
    report->latency_class = client->share.is_urgent;
    pthread_mutex_lock(&client->lock);
    row->finding = client->last_finding;
    pthread_mutex_unlock(&client->lock);
    report->last_non_finite = row->finding.text;
    count_for_client(client, row);
}

static void show_buffer(struct object *object, void *buffers)
{
    if (object->class == &buffer_class)
        show(buffers, ((struct buffer *)object)->bytes, object);
}

static void show_client(struct client *client, void *context)
{
    struct sheet *sheet = context;

    if (sheet->wanted->set_user_case && sheet->wanted->user != client->identity.uid)
        return;
    show(&sheet->clients, client->usage.device_ns, client);
    if (sheet->buffers.most)
        client_for_each(client, show_buffer, &sheet->buffers);
}

static void list_clients(struct sheet *sheet)
{
    Gemmd__Activity *activity = &sheet->activity;
    size_t bytes = 0;

    activity->clients = sheet->client_list;
    activity->client_count = sheet->clients.seen;
    for (size_t i = 0; i < sheet->clients.count; i++) {
        describe_client(sheet->clients.leaders[i].thing, &sheet->client_rows[i]);
        if (!fits(&sheet->client_rows[i].report.base, &bytes))
            break;
        activity->clients[activity->n_clients++] = &sheet->client_rows[i].report;
    }
}

static void list_buffers(struct sheet *sheet)
{
    Gemmd__Activity *activity = &sheet->activity;

    activity->buffers = sheet->buffer_list;
    activity->buffer_count = sheet->buffers.most ? sheet->buffers.seen : worker.counters->buffers;
    for (size_t i = 0; i < sheet->buffers.count; i++) {
        const struct buffer *buffer = sheet->buffers.leaders[i].thing;
        Gemmd__BufferReport *report = &sheet->buffer_rows[i];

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

static void list_problems(struct sheet *sheet, size_t most)
{
    Gemmd__Activity *activity = &sheet->activity;
    size_t count = most ? problems_list(sheet->uses, most) : 0, bytes = 0;

    activity->problems = sheet->problem_list;
    activity->problem_count = worker.counters->cached_problems;
    for (size_t i = 0; i < count; i++) {
        describe_problem(&sheet->uses[i], &sheet->problem_rows[i]);
        if (!fits(&sheet->problem_rows[i].report.base, &bytes))
            break;
        activity->problems[activity->n_problems++] = &sheet->problem_rows[i].report;
    }
}

gemmd_status activity_answer(const Gemmd__Request *request, struct reason *why)
{
    const Gemmd__GetActivity *wanted = request->get_activity;
    struct sheet *sheet =
        mmap(NULL, sizeof *sheet, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    Gemmd__Reply reply = GEMMD__REPLY__INIT;

    if (sheet == MAP_FAILED)
        return REFUSE(why, GEMMD_NO_MEMORY, "no memory for a report");
    sheet->wanted = wanted;
    gemmd__activity__init(&sheet->activity);
    sheet->clients.most = min_u64(wanted->most_clients, MOST_ROWS);
    sheet->buffers.most = min_u64(wanted->most_buffers, MOST_ROWS);
    sessions_for_each_client(show_client, sheet);
    list_clients(sheet);
    list_buffers(sheet);
    list_problems(sheet, min_u64(wanted->most_problems, MOST_ROWS));
    reply.id = request->id;
    reply.body_case = GEMMD__REPLY__BODY_ACTIVITY;
    reply.activity = &sheet->activity;
    worker_answer(&reply);
    munmap(sheet, sizeof *sheet);
    return GEMMD_OK;
}
