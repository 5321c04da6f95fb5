#include "daemon/supervisor/worker_events.h"

#include "daemon/base/log.h"
#include "daemon/base/systemd.h"
#include "daemon/supervisor/clients/listener.h"
#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/connection.h"
#include "daemon/supervisor/published/readers.h"
#include "daemon/supervisor/published/requests.h"
#include "daemon/supervisor/published/restore.h"
#include "daemon/supervisor/relay.h"
#include "daemon/supervisor/report.h"
#include "daemon/supervisor/results/push.h"
#include "daemon/supervisor/results/updates.h"
#include "daemon/supervisor/workers/connection_counts.h"
#include "daemon/supervisor/workers/devices.h"

static void on_message(struct worker_slot *slot, Control__FromWorker *message, int *fd)
{
    switch (message->body_case) {
    case CONTROL__FROM_WORKER__BODY_ADMIN_REPLY:
        relay_on_reply(slot, message->admin_reply);
        break;
    case CONTROL__FROM_WORKER__BODY_PUBLICATION_REQUEST:
        published_on_request(slot, message->publication_request, fd);
        break;
    case CONTROL__FROM_WORKER__BODY_PEER_COPY_RESULT:
        published_on_peer_copy_result(slot, message->peer_copy_result, fd);
        break;
    case CONTROL__FROM_WORKER__BODY_HANDLE_CLOSED:
        readers_close_handle(message->handle_closed->client, message->handle_closed->id);
        break;
    case CONTROL__FROM_WORKER__BODY_CLIENT_GONE:
        readers_forget_client(message->client_gone);
        connection_counts_forget_client(message->client_gone);
        break;
    default:
        break;
    }
}

/* If the worker died while its tuner was timing a solution, that solution is recorded as faulty,
 * and `why` says so. A worker that was killed from outside shows nothing about the solution. */
static bool blame_tuning_trial(struct worker_slot *slot, bool was_killed, struct reason *why)
{
    uint32_t on_trial = atomic_exchange(&slot->counters->solution_on_trial, 0);
    struct problem_text problem = slot->counters->problem_on_trial;

    if (!on_trial || was_killed || !slot->start_result ||
        on_trial > slot->start_result->n_solutions)
        return false;

    const char *solution = slot->start_result->solutions[on_trial - 1];
    problem.text[sizeof problem.text - 1] = '\0';
    reason_set(why, "%s faulted the device in a trial, and will not be tried again", solution);
    log_line(LEVEL_ERROR, "%s: %s (%s)", slot->name, why->text, problem.text);
    updates_submit_fault(slot, problem.text, solution);
    return true;
}

static void on_gone(struct worker_slot *slot, bool was_killed, const struct reason *death)
{
    struct reason fault;

    readers_forget_worker(slot);
    publications_forget_worker(slot);
    connection_counts_forget_worker(slot);
    if (blame_tuning_trial(slot, was_killed, &fault))
        relay_on_gone(slot, GEMMD_DEVICE_ERROR, &fault);
    else
        relay_on_gone(slot, GEMMD_INTERRUPTED, death);
}

/* Stored buffers are restored first, since waiting clients may have come back for them. */
static void on_change(void)
{
    if (devices.all_found)
        restore_published_buffers();
    report_status_to_systemd();
    if (!supervisor.ready && !supervisor.stopping && devices_have_all_been_tried()) {
        supervisor.ready = true;
        log_line(LEVEL_INFO, "ready on %s", listener_path());
        systemd_notify_ready();
    }
    connections_retry();
    relay_retry();
}

const struct worker_slot_handlers worker_event_handlers = {.on_ready = push_all_results,
                                                           .on_message = on_message,
                                                           .on_gone = on_gone,
                                                           .on_change = on_change};
