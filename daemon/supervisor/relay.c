#include "daemon/supervisor/relay.h"

#include "daemon/base/log.h"
#include "daemon/supervisor/results/updates.h"
#include "daemon/supervisor/supervisor.h"
#include "daemon/supervisor/workers/devices.h"

/* For all but tuning, which takes as long as it takes. */
#define ANSWER_TIMEOUT_MS 10000
#define TIMEOUT_CHECK_MS 1000

_Static_assert(MAX_POSTS <= 8 * sizeof((struct errand *)0)->awaited, "each post has a bit");

static uv_timer_t timeout_timer;

static bool flip_awaited(struct errand *errand, const struct post *post, bool from)
{
    size_t index = (size_t)(post - devices.posts);
    uint64_t *word = &errand->awaited[index / 64], bit = UINT64_C(1) << index % 64;

    if (((*word & bit) != 0) != from)
        return false;
    *word ^= bit;
    return true;
}

static bool awaits_any(const struct errand *errand)
{
    return errand->awaited[0] || errand->awaited[1] || errand->awaited[2];
}

static void on_timeout_check(uv_timer_t *timer)
{
    struct reason why;

    reason_set(&why, "the device's worker has not answered in %d s", ANSWER_TIMEOUT_MS / 1000);
    LIST_FOR_EACH(node, &errands) {
        struct errand *errand = CONTAINER_OF(node, struct errand, node);

        if (errand->deadline_ms && errand->deadline_ms <= uv_now(timer->loop))
            errand_fail(errand, GEMMD_NO_DEVICE, &why);
    }
    if (list_is_empty(&errands))
        uv_timer_stop(timer);
}

static void set_deadline(struct errand *errand)
{
    if (!timeout_timer.loop) {
        uv_timer_init(&supervisor.loop, &timeout_timer);
        uv_unref((uv_handle_t *)&timeout_timer);
    }
    errand->deadline_ms = uv_now(&supervisor.loop) + ANSWER_TIMEOUT_MS;
    if (!uv_is_active((uv_handle_t *)&timeout_timer))
        uv_timer_start(&timeout_timer, on_timeout_check, TIMEOUT_CHECK_MS, TIMEOUT_CHECK_MS);
}

static void ask(struct post *post, struct errand *errand, Gemmd__Request request)
{
    request.id = errand->number;
    flip_awaited(errand, post, false);
    post_ask(post, &request);
}

static const char *device_named_in(const Gemmd__Request *request)
{
    if (request->body_case == GEMMD__REQUEST__BODY_SWITCH_OFF)
        return request->switch_off->device;
    return request->body_case == GEMMD__REQUEST__BODY_TUNE ? request->tune->device
                                                           : request->get_activity->device;
}

static void try_device(struct errand *errand)
{
    const Gemmd__Request *request = errand->request;
    struct reason why;
    struct post *post;
    gemmd_status status = devices_pick(device_named_in(request), &post, &why);

    errand->awaits_device = status == GEMMD_PENDING;
    if (status == GEMMD_OK)
        ask(post, errand, *request);
    else if (status != GEMMD_PENDING)
        errand_fail(errand, status, &why);
}

void relay_to_device(struct errand *errand)
{
    if (errand->request->body_case != GEMMD__REQUEST__BODY_TUNE)
        set_deadline(errand);
    try_device(errand);
}

void relay_retry(void)
{
    LIST_FOR_EACH(node, &errands) {
        struct errand *errand = CONTAINER_OF(node, struct errand, node);

        if (errand->awaits_device)
            try_device(errand);
    }
}

Gemmd__Diagnostics diagnostics_of(const struct config *config)
{
    Gemmd__Diagnostics diagnostics = GEMMD__DIAGNOSTICS__INIT;

    diagnostics.log_level = (char *)word_name(&log_level_words, (uint32_t)config->log_level);
    diagnostics.bench_log = config->bench_log != 0;
    diagnostics.profile_log = config->profile_log != 0;
    diagnostics.check_numerics = (uint32_t)config->check_numerics;
    return diagnostics;
}

/* A change for all stands even if a worker has died, since the next starts with it. */
static void conclude_adjustment(struct errand *errand)
{
    Gemmd__Diagnostics diagnostics = diagnostics_of(&supervisor.config);
    Gemmd__Reply reply = GEMMD__REPLY__INIT;
    uint64_t client = errand->request->adjust->client;
    struct reason why;

    reply.body_case = GEMMD__REPLY__BODY_DIAGNOSTICS;
    reply.diagnostics = &diagnostics;
    if (!client || errand->has_succeeded)
        errand_reply(errand, &reply);
    else
        errand_fail(errand,
                    REFUSE(&why, GEMMD_BAD_HANDLE, "there is no client %ju", (uintmax_t)client),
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

static Gemmd__Adjust every_setting(void)
{
    Gemmd__Diagnostics now = diagnostics_of(&supervisor.config);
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
    Gemmd__Adjust adjust = every_setting();
    Gemmd__Request request = GEMMD__REQUEST__INIT;

    log_set_level((enum log_level)supervisor.config.log_level);
    request.body_case = GEMMD__REQUEST__BODY_ADJUST;
    request.adjust = &adjust;
    for (struct post *post = devices.posts; post < devices.posts + devices.count; post++)
        if (post->worker)
            post_ask(post, &request);
}

void relay_adjustment(struct errand *errand)
{
    Gemmd__Request request = *errand->request;
    struct reason why;
    gemmd_status status = adjust_config(request.adjust, &supervisor.config, &why);
    Gemmd__Adjust for_all = every_setting();

    if (status != GEMMD_OK) {
        errand_fail(errand, status, &why);
        return;
    }
    if (!request.adjust->client)
        request.adjust = &for_all;
    set_deadline(errand);
    for (struct post *post = devices.posts; post < devices.posts + devices.count; post++)
        if (post->worker)
            ask(post, errand, request);
    if (!awaits_any(errand))
        conclude_adjustment(errand);
}

static void take_answer(struct errand *errand, Gemmd__Reply *answer)
{
    struct reason why;

    errand->has_succeeded |= answer->status == GEMMD_OK;
    if (awaits_any(errand))
        return;
    if (errand->request->body_case == GEMMD__REQUEST__BODY_ADJUST)
        conclude_adjustment(errand);
    else if (answer->status == GEMMD_OK)
        errand_reply(errand, answer);
    else
        errand_fail(errand, REFUSE(&why, (gemmd_status)answer->status, "%s", answer->reason), &why);
}

void relay_on_answer(struct post *post, Control__FromWorker *news)
{
    struct errand *errand = errand_numbered(news->admin_reply->id);

    if (errand && !flip_awaited(errand, post, true))
        errand = NULL;
    if (news->admin_reply->body_case == GEMMD__REPLY__BODY_TUNED)
        registrar_take_result(post, news->admin_reply->tuned, errand);
    else if (errand)
        take_answer(errand, news->admin_reply);
    control__from_worker__free_unpacked(news, NULL);
}

void relay_on_gone(struct post *post, gemmd_status status, const struct reason *why)
{
    Gemmd__Reply answer = {.status = status, .reason = (char *)why->text};

    LIST_FOR_EACH(node, &errands) {
        struct errand *errand = CONTAINER_OF(node, struct errand, node);

        if (flip_awaited(errand, post, true))
            take_answer(errand, &answer);
    }
}
