#include "daemon/supervisor/admin.h"

#include "daemon/base/reply.h"
#include "daemon/supervisor/publications.h"
#include "daemon/supervisor/registrar.h"
#include "daemon/supervisor/relay.h"
#include "daemon/supervisor/report.h"
#include "daemon/supervisor/supervisor.h"

static void (*const handlers[])(struct errand *errand) = {
    [GEMMD__REQUEST__BODY_GET_REPORT] = report_send,
    [GEMMD__REQUEST__BODY_GET_ACTIVITY] = relay_to_device,
    [GEMMD__REQUEST__BODY_TUNE] = relay_to_device,
    [GEMMD__REQUEST__BODY_SWITCH_OFF] = relay_to_device,
    [GEMMD__REQUEST__BODY_ADJUST] = relay_adjustment,
    [GEMMD__REQUEST__BODY_LIST_TUNING] = registrar_take_errand,
    [GEMMD__REQUEST__BODY_PUT_TUNING] = registrar_take_errand,
    [GEMMD__REQUEST__BODY_FORGET_TUNING] = registrar_take_errand,
    [GEMMD__REQUEST__BODY_LIST_PUBLISHED] = publications_send_list,
};

static gemmd_status start_errand(struct channel *channel, Gemmd__Request *request,
                                 struct reason *why)
{
    unsigned kind = request->body_case;

    TRY(refuse_unknown_fields(&request->base, why));
    if (kind >= COUNT_OF(handlers) || !handlers[kind])
        return REFUSE(why, GEMMD_INVALID, "the message is not one that an admin connection takes");
    if (kind == GEMMD__REQUEST__BODY_TUNE && supervisor.config.tuning == TUNING_OFF)
        return REFUSE(why, GEMMD_INVALID, "the daemon's config has \"tuning: off\"");

    struct errand *errand = errand_create(channel, request);
    if (!errand)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for the request");
    handlers[kind](errand);
    return GEMMD_OK;
}

void admin_take(struct channel *channel, Gemmd__Request *request)
{
    struct reason why;
    gemmd_status status = start_errand(channel, request, &why);

    if (status == GEMMD_OK)
        return;
    reply_status(channel, request->id, status, &why);
    gemmd__request__free_unpacked(request, NULL);
}
