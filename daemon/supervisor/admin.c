#include "daemon/supervisor/admin.h"

#include "daemon/base/reply.h"
#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/published/listing.h"
#include "daemon/supervisor/relay.h"
#include "daemon/supervisor/reload.h"
#include "daemon/supervisor/report.h"
#include "daemon/supervisor/results/updates.h"

static const struct {
    void (*handle)(struct admin_request *pending);
    const char *action; /* named when a non-administrator is refused; NULL: anyone may ask */
} handlers[] = {
    [GEMMD__REQUEST__BODY_GET_REPORT] = {report_send},
    [GEMMD__REQUEST__BODY_GET_ACTIVITY] = {relay_to_device},
    [GEMMD__REQUEST__BODY_LIST_PUBLISHED] = {publications_send_list},
    [GEMMD__REQUEST__BODY_TUNE] = {relay_to_device, "ask for tuning"},
    [GEMMD__REQUEST__BODY_SWITCH_OFF] = {relay_to_device, "switch off a solution"},
    [GEMMD__REQUEST__BODY_ADJUST] = {relay_adjustment, "see or change the diagnostics"},
    [GEMMD__REQUEST__BODY_LIST_TUNING] = {updates_submit_request, "list the tuning results"},
    [GEMMD__REQUEST__BODY_PUT_TUNING] = {updates_submit_request, "import tuning results"},
    [GEMMD__REQUEST__BODY_FORGET_TUNING] = {updates_submit_request, "remove tuning results"},
    [GEMMD__REQUEST__BODY_RELOAD] = {reload_for_admin, "reload the config"},
};

/* Problems are not counted by user, and their shapes tell much about another's model. */
static void restrict_to_user(Gemmd__GetActivity *wanted, uint32_t uid)
{
    wanted->set_user_case = GEMMD__GET_ACTIVITY__SET_USER_USER;
    wanted->user = uid;
    wanted->most_problems = 0;
}

static gemmd_status dispatch(struct channel *channel, Gemmd__Request *request,
                             const struct credentials *who, struct reason *why)
{
    unsigned kind = request->body_case;

    TRY(refuse_unknown_fields(&request->base, why));
    if (kind >= COUNT_OF(handlers) || !handlers[kind].handle)
        return REFUSE(why, GEMMD_INVALID, "the message is not one that an admin connection takes");
    if (handlers[kind].action)
        TRY(check_is_admin(&supervisor.config, who, handlers[kind].action, why));
    if (kind == GEMMD__REQUEST__BODY_GET_ACTIVITY && !is_admin(&supervisor.config, who))
        restrict_to_user(request->get_activity, who->uid);
    if (kind == GEMMD__REQUEST__BODY_TUNE && supervisor.config.tuning == TUNING_OFF)
        return REFUSE(why, GEMMD_INVALID, "the daemon's config has \"tuning: off\"");

    struct admin_request *pending = admin_request_create(channel, request, who);
    if (!pending)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for the request");
    handlers[kind].handle(pending);
    return GEMMD_OK;
}

void admin_dispatch(struct channel *channel, Gemmd__Request *request, const struct credentials *who)
{
    struct reason why;
    gemmd_status status = dispatch(channel, request, who, &why);

    if (status == GEMMD_OK)
        return;
    reply_status(channel, request->id, status, &why);
    gemmd__request__free_unpacked(request, NULL);
}
