/* A child of the supervisor: it does as it is told, from its start to its stop. */
#include "daemon/worker/worker.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/base/memory_table.h"
#include "daemon/tuning/offered_choices.h"
#include "daemon/tuning/self_test.h"
#include "daemon/tuning/tuner.h"
#include "daemon/worker/engine/engine.h"
#include "daemon/worker/engine/heartbeat.h"
#include "daemon/worker/engine/numerics.h"
#include "daemon/worker/memory/ipc_import.h"
#include "daemon/worker/session/admin_messages.h"
#include "daemon/worker/session/peer_copy.h"
#include "daemon/worker/session/publish_messages.h"
#include "daemon/worker/session/session.h"
#include "daemon/worker/session/supervisor_link.h"
#include "proto/shared_memory.h"

/* However much it is allowed, the tuner takes no more than one part in this many of the memory. */
#define TUNING_MEMORY_DIVISOR 8

static struct {
    uv_loop_t loop;
    uv_async_t loop_wakeup;
    char name[16], runtime[16];
    Gemmd__Device device;
    int exit_status;
} self = {.exit_status = EXIT_FAILURE};

static void describe(struct device_info *info, Gemmd__Device *device)
{
    gemmd__device__init(device);
    device->name = self.name;
    device->runtime = self.runtime;
    device->model = info->model;
    device->architecture = info->architecture;
    device->uuid = info->uuid;
    device->pci_address = info->pci_address;
    device->runtime_version = info->runtime_version;
    device->chip = info->chip;
    device->compute_units = info->compute_units;
    device->memory_bytes = info->memory_bytes;
}

static void send_start_result(Control__StartResult *result)
{
    Control__FromWorker message = CONTROL__FROM_WORKER__INIT;

    message.body_case = CONTROL__FROM_WORKER__BODY_START_RESULT;
    message.start_result = result;
    send_to_supervisor(&message, -1);
}

static void probe(const Control__Start *start)
{
    static struct gpu_survey survey;
    Gemmd__Device devices[MAX_GPUS], *list[MAX_GPUS];
    Control__StartResult result = CONTROL__START_RESULT__INIT;

    COPY_TEXT(self.runtime, start->runtime);
    gpu_survey(start->runtime, start->library, &survey);
    for (unsigned i = 0; i < survey.count; i++)
        describe(&survey.gpus[i], list[i] = &devices[i]);
    result.devices = list;
    result.n_devices = survey.count;
    result.reason = survey.why_none.text;
    result.unusable = survey.unusable;
    send_start_result(&result);
    self.exit_status = EXIT_SUCCESS;
    channel_close(&supervisor_link);
}

static void send_replies(struct list *replies)
{
    for (struct list *node; (node = list_take(replies));) {
        struct request *request = CONTAINER_OF(node, struct request, node);
        struct session *session = request->queue->client->session;

        if (session)
            reply_status(&session->channel, request->ticket, request->status, &request->why);
        object_drop(&request->queue->object);
        request_free(request);
    }
}

static void wake_loop(void)
{
    uv_async_send(&self.loop_wakeup);
}

static void on_wakeup(uv_async_t *loop_wakeup)
{
    struct engine_events events;

    engine_collect(&events);
    send_replies(&events.replies);
    admin_send_tuning_results();
    if (events.has_violation)
        sessions_close_violators();
    if (!events.stopped)
        return;
    engine_join();
    problems_set_logs(false, false);
    sessions_close();
    self.exit_status = EXIT_SUCCESS;
    uv_close((uv_handle_t *)loop_wakeup, NULL);
    channel_close(&supervisor_link);
}

static gemmd_status start_tuning(const Control__Start *start, struct reason *why)
{
    uint64_t max_bytes = worker.device->info.memory_bytes / TUNING_MEMORY_DIVISOR;
    struct tuner_settings settings = {
        start->tunes_in_background,
        (int64_t)start->tuning_idle_ms * NS_PER_MS,
        start->tuning_share_percent,
        {(int64_t)start->tuning_time_ms * NS_PER_MS, min_u64(start->tuning_bytes, max_bytes)}};

    problems_init(&worker.catalogue, worker.counters, tuner_notify);
    return tuner_start(worker.device, &worker.catalogue, worker.counters, settings, wake_loop, why);
}

/* -1 if there was no room for it. */
static int take_fd(struct frame *frame, unsigned index)
{
    int fd = index < frame->fd_count ? frame->fds[index] : -1;

    frame->fds[index] = -1;
    return fd;
}

static gemmd_status open_accounts(const Control__Start *start, struct frame *frame,
                                  struct reason *why)
{
    void *counters;

    if (frame->fd_count != START_FD_COUNT)
        return REFUSE(why, GEMMD_NO_MEMORY, "the worker had no room for its descriptors");
    TRY(shared_memory_map(frame->fds[START_FD_COUNTERS], sizeof(struct counters), &counters, why));
    worker.counters = counters;
    worker.device_index = start->device_index;
    worker.host_memory_bytes = start->host_memory_bytes;
    accounts_set_capacities(start->worker_memory_bytes);
    TRY(memory_table_open(frame->fds[START_FD_MEMORY_TABLE], start->device_index, why));
    return grants_open(take_fd(frame, START_FD_GRANTS), why);
}

static gemmd_status open_device(const Control__Start *start, struct frame *frame,
                                struct reason *why)
{
    TRY(open_accounts(start, frame, why));
    worker.import_timeout_ms = start->import_timeout_ms;
    worker.busy_poll_ns = (int64_t)start->busy_poll_ms * NS_PER_MS;
    if (strcmp(start->runtime, "cpu") != 0 && !start->is_in_config)
        TRY(gpu_refuse_if_exclusive(start->runtime, start->library, start->ordinal, why));
    TRY(strcmp(start->runtime, "cpu") == 0
            ? cpu_open(start->cpu_threads, &worker.device, why)
            : gpu_open(start->runtime, start->library, start->ordinal, start->staging_bytes,
                       &worker.device, why));
    if (worker.device->info.shares_host_memory)
        memory_table_count_as_host(worker.device_index);
    if (!start->uses_resident_kernel)
        worker.device->resident = NULL;
    TRY(catalogue_init(&worker.catalogue, worker.device, why));
    worker.catalogue.switched_off = worker.counters->switched_off;
    if (start->checks_solutions)
        TRY(self_test_run(worker.device, &worker.catalogue, why));
    offered_choices_open(start->socket, worker.device, &worker.catalogue);
    if (!reaper_start() || uv_async_init(&self.loop, &self.loop_wakeup, on_wakeup) != 0)
        return REFUSE(why, GEMMD_NO_MEMORY, "cannot start the worker's threads");
    TRY(numerics_open(why));
    TRY(start_tuning(start, why));
    return engine_start(&self.loop_wakeup, why);
}

static void start(const Control__Start *message, struct frame *frame)
{
    Control__StartResult result = CONTROL__START_RESULT__INIT;
    Gemmd__Device *device = &self.device;
    const char *solutions[MAX_SOLUTIONS];
    struct reason why;
    char title[32];

    COPY_TEXT(self.name, message->name);
    COPY_TEXT(self.runtime, message->runtime);
    snprintf(title, sizeof title, "gemmd %s", self.name);
    prctl(PR_SET_NAME, title);
    log_configure(title, LEVEL_INFO);
    admin_apply_diagnostics(message->diagnostics);
    gemmd_status status = open_device(message, frame, &why);
    if (status != GEMMD_OK) {
        result.unusable = status == GEMMD_NO_DEVICE;
        result.reason = why.text;
        send_start_result(&result);
        _exit(EXIT_FAILURE);
    }
    describe(&worker.device->info, device);
    for (unsigned i = 0; i < worker.catalogue.count; i++)
        solutions[i] = worker.catalogue.solutions[i]->name;
    result.devices = &device;
    result.n_devices = 1;
    result.solutions = (char **)solutions;
    result.n_solutions = worker.catalogue.count;
    send_start_result(&result);
}

static void accept_client(const Control__NewClient *message, int socket)
{
    if (socket >= 0) {
        session_open(&self.loop, socket, message, &self.device);
        return;
    }
    log_for_user(message->uid, LEVEL_WARNING, "out of descriptors: dropped process %u",
                 message->pid);
    worker.counters->connections++;
    report_client_gone(message->client);
}

/* The engine is woken, so that even an idle one shows its heartbeat. */
static void answer_ping(void)
{
    heartbeat_advance_loop();
    engine_wake();
}

static void dispatch(const Control__ToWorker *message, struct frame *frame)
{
    if (message->body_case == CONTROL__TO_WORKER__BODY_PROBE) {
        probe(message->probe);
    } else if (message->body_case == CONTROL__TO_WORKER__BODY_START) {
        start(message->start, frame);
    } else if (message->body_case == CONTROL__TO_WORKER__BODY_STOP) {
        grants_keep_all();
        sessions_drain(engine_ask_to_stop);
        tuner_stop();
    } else if (message->body_case == CONTROL__TO_WORKER__BODY_PING) {
        answer_ping();
    } else if (message->body_case == CONTROL__TO_WORKER__BODY_ADMIN_REQUEST) {
        admin_handle_request(message->admin_request);
    } else if (message->body_case == CONTROL__TO_WORKER__BODY_TUNING_UPDATE) {
        results_learn(&worker.catalogue, message->tuning_update->tuning,
                      message->tuning_update->is_own);
        offered_choices_update_text(message->tuning_update->tuning->problem);
        worker.counters->tuned_problems = results_count();
    } else if (message->body_case == CONTROL__TO_WORKER__BODY_PUBLICATION_REPLY) {
        handle_publication_reply(message, take_fd(frame, 0));
    } else if (message->body_case == CONTROL__TO_WORKER__BODY_SEND) {
        peer_copy_send(&self.loop, message->send, take_fd(frame, 0), take_fd(frame, 1));
    } else if (message->body_case == CONTROL__TO_WORKER__BODY_RECEIVE) {
        peer_copy_receive(&self.loop, message->receive, take_fd(frame, 0));
    } else {
        accept_client(message->new_client, take_fd(frame, 0));
    }
}

static void on_supervisor_message(struct channel *channel, struct frame *frame)
{
    Control__ToWorker *message = control__to_worker__unpack(NULL, frame->body_bytes, frame->body);

    /* Publication replies are matched by their order, so none may be passed over. */
    if (!message) {
        channel_close(channel);
        return;
    }
    dispatch(message, frame);
    control__to_worker__free_unpacked(message, NULL);
}

static void on_broken(struct channel *channel, gemmd_status status, const struct reason *why)
{
    (void)channel;
    (void)status;
    log_line(LEVEL_ERROR, "lost the supervisor: %s", why->text);
}

static void on_closed(struct channel *channel)
{
    (void)channel;
    if (self.exit_status != EXIT_SUCCESS)
        _exit(self.exit_status);
}

int worker_main(void)
{
    static const struct channel_handlers handlers = {on_supervisor_message, on_broken, on_closed};

    /* If the supervisor died before this, its socket says so. A terminal or a service manager
     * signals every process at once, but stopping in good order is the supervisor's job. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    if (uv_loop_init(&self.loop) != 0 ||
        !channel_open(&supervisor_link, &self.loop, SUPERVISOR_FD, &handlers)) {
        log_line(LEVEL_ERROR, "only gemmd itself starts workers");
        return EXIT_FAILURE;
    }
    uv_run(&self.loop, UV_RUN_DEFAULT);
    if (worker.device)
        reaper_catch_up();
    /* exit() would run the runtime's destructors under the thread that is still inside it. */
    if (ipc_import_has_abandoned())
        _exit(self.exit_status);
    return self.exit_status;
}
