#include "daemon/supervisor/relay.h"

#include "daemon/base/log.h"
#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/results/updates.h"
#include "daemon/supervisor/workers/devices.h"

/* Tuning has no timeout, since it may take any time. */
#define REPLY_TIMEOUT_MS 10000
#define TIMEOUT_CHECK_MS 1000

_Static_assert(MAX_WORKER_SLOTS <= 8 * sizeof((struct admin_request *)0)->awaited_slots,
               "each slot has a bit");

static uv_timer_t timeout_timer;

/* Returns whether a reply from the slot was awaited. */
static bool stop_awaiting(struct admin_request *pending, const struct worker_slot *slot)
{
    uint64_t *word = &pending->awaited_slots[slot->index / 64], bit = UINT64_C(1)
                                                                      << slot->index % 64;
    bool was_awaited = *word & bit;

    *word &= ~bit;
    return was_awaited;
}

static bool awaits_any(const struct admin_request *pending)
{
    return pending->awaited_slots[0] || pending->awaited_slots[1] || pending->awaited_slots[2];
}

static void on_timeout_check(uv_timer_t *timer)
{
    struct reason why;

    reason_set(&why, "the device's worker has not answered in %d s", REPLY_TIMEOUT_MS / 1000);
    LIST_FOR_EACH(node, &admin_requests) {
        struct admin_request *pending = CONTAINER_OF(node, struct admin_request, node);

        if (pending->deadline_ms && pending->deadline_ms <= uv_now(timer->loop))
            admin_request_fail(pending, GEMMD_NO_DEVICE, &why);
    }
    if (list_is_empty(&admin_requests))
        uv_timer_stop(timer);
}

static void set_deadline(struct admin_request *pending)
{
    if (!timeout_timer.loop) {
        uv_timer_init(&supervisor.loop, &timeout_timer);
        uv_unref((uv_handle_t *)&timeout_timer);
    }
    pending->deadline_ms = uv_now(&supervisor.loop) + REPLY_TIMEOUT_MS;
    if (!uv_is_active((uv_handle_t *)&timeout_timer))
        uv_timer_start(&timeout_timer, on_timeout_check, TIMEOUT_CHECK_MS, TIMEOUT_CHECK_MS);
}

static void forward(struct worker_slot *slot, struct admin_request *pending, Gemmd__Request request)
{
    request.id = pending->number;
    pending->awaited_slots[slot->index / 64] |= UINT64_C(1) << slot->index % 64;
    worker_slot_send_admin_request(slot, &request);
}

static const char *device_named_in(const Gemmd__Request *request)
{
    if (request->body_case == GEMMD__REQUEST__BODY_SWITCH_OFF)
        return request->switch_off->device;
    return request->body_case == GEMMD__REQUEST__BODY_TUNE ? request->tune->device
                                                           : request->get_activity->device;
}

static void try_device(struct admin_request *pending)
{
    const Gemmd__Request *request = pending->request;
    struct reason why;
    struct worker_slot *slot;
    gemmd_status status = devices_pick(device_named_in(request), &slot, &why);

    pending->awaits_device = status == GEMMD_PENDING;
    if (status == GEMMD_OK)
        forward(slot, pending, *request);
    else if (status != GEMMD_PENDING)
        admin_request_fail(pending, status, &why);
}

void relay_to_device(struct admin_request *pending)
{
    if (pending->request->body_case != GEMMD__REQUEST__BODY_TUNE)
        set_deadline(pending);
    try_device(pending);
}

void relay_retry(void)
{
    LIST_FOR_EACH(node, &admin_requests) {
        struct admin_request *pending = CONTAINER_OF(node, struct admin_request, node);

        if (pending->awaits_device)
            try_device(pending);
    }
}

/* A change for all clients succeeds even if a worker has died, since its successor starts with
 * it. */
static void finish_adjustment(struct admin_request *pending)
{
    Gemmd__Diagnostics diagnostics = config_diagnostics(&supervisor.config);
    Gemmd__Reply reply = GEMMD__REPLY__INIT;
    uint64_t client = pending->request->adjust->client;
    struct reason why;

    reply.body_case = GEMMD__REPLY__BODY_DIAGNOSTICS;
    reply.diagnostics = &diagnostics;
    if (!client || pending->has_succeeded)
        admin_request_reply(pending, &reply);
    else
        admin_request_fail(
            pending, REFUSE(&why, GEMMD_BAD_HANDLE, "there is no client %ju", (uintmax_t)client),
            &why);
}

static gemmd_status adjust_config(const Gemmd__Adjust *adjust, struct config *config,
                                  struct reason *why)
{
    uint32_t level = (uint32_t)config->log_level;

    if (adjust->client && (*adjust->log_level || adjust->set_bench_log_case ||
                           adjust->set_profile_log_case || !adjust->set_check_numerics_case))
        return REFUSE(why, GEMMD_INVALID, "for one client, set check_numerics and nothing else");
    if (*adjust->log_level && !word_parse(&log_level_words, adjust->log_level, &level))
        return REFUSE(why, GEMMD_INVALID, "log_level is \"%.40s\" but must be %s",
                      adjust->log_level, word_choices(&log_level_words).text);
    config->log_level = level;
    log_set_level((enum log_level)level);
    if (adjust->set_bench_log_case)
        config->bench_log = adjust->bench_log != 0;
    if (adjust->set_profile_log_case)
        config->profile_log = adjust->profile_log != 0;
    if (adjust->set_check_numerics_case && !adjust->client)
        config->check_numerics = adjust->check_numerics;
    return GEMMD_OK;
}

static Gemmd__Adjust current_settings(void)
{
    Gemmd__Diagnostics now = config_diagnostics(&supervisor.config);
    Gemmd__Adjust adjust = GEMMD__ADJUST__INIT;

    adjust.log_level = now.log_level;
    adjust.set_bench_log_case = GEMMD__ADJUST__SET_BENCH_LOG_BENCH_LOG;
    adjust.bench_log = now.bench_log;
    adjust.set_profile_log_case = GEMMD__ADJUST__SET_PROFILE_LOG_PROFILE_LOG;
    adjust.profile_log = now.profile_log;
    adjust.set_check_numerics_case = GEMMD__ADJUST__SET_CHECK_NUMERICS_CHECK_NUMERICS;
    adjust.check_numerics = now.check_numerics;
    return adjust;
}

void relay_diagnostics(void)
{
    Gemmd__Adjust adjust = current_settings();
    Gemmd__Request request = GEMMD__REQUEST__INIT;

    log_set_level((enum log_level)supervisor.config.log_level);
    request.body_case = GEMMD__REQUEST__BODY_ADJUST;
    request.adjust = &adjust;
    for (struct worker_slot *slot = devices.slots; slot < devices.slots + devices.count; slot++)
        if (slot->worker)
            worker_slot_send_admin_request(slot, &request);
}

void relay_adjustment(struct admin_request *pending)
{
    Gemmd__Request request = *pending->request;
    struct reason why;
    gemmd_status status = adjust_config(request.adjust, &supervisor.config, &why);
    Gemmd__Adjust for_all = current_settings();

    if (status != GEMMD_OK) {
        admin_request_fail(pending, status, &why);
        return;
    }
    if (!request.adjust->client)
        request.adjust = &for_all;
    set_deadline(pending);
    for (struct worker_slot *slot = devices.slots; slot < devices.slots + devices.count; slot++)
        if (slot->worker)
            forward(slot, pending, request);
    if (!awaits_any(pending))
        finish_adjustment(pending);
}

static void handle_reply(struct admin_request *pending, Gemmd__Reply *reply)
{
    struct reason why;

    pending->has_succeeded |= reply->status == GEMMD_OK;
    if (awaits_any(pending))
        return;
    if (pending->request->body_case == GEMMD__REQUEST__BODY_ADJUST)
        finish_adjustment(pending);
    else if (reply->status == GEMMD_OK)
        admin_request_reply(pending, reply);
    else
        admin_request_fail(pending, REFUSE(&why, (gemmd_status)reply->status, "%s", reply->reason),
                           &why);
}

void relay_on_reply(struct worker_slot *slot, Gemmd__Reply *reply)
{
    struct admin_request *pending = admin_request_find(reply->id);

    if (pending && !stop_awaiting(pending, slot))
        pending = NULL;
    if (reply->body_case == GEMMD__REPLY__BODY_TUNED)
        updates_submit_result(slot, reply->tuned, pending);
    else if (pending)
        handle_reply(pending, reply);
}

void relay_on_gone(struct worker_slot *slot, gemmd_status status, const struct reason *why)
{
    Gemmd__Reply reply = {.status = status, .reason = (char *)why->text};

    LIST_FOR_EACH(node, &admin_requests) {
        struct admin_request *pending = CONTAINER_OF(node, struct admin_request, node);

        if (stop_awaiting(pending, slot))
            handle_reply(pending, &reply);
    }
}
