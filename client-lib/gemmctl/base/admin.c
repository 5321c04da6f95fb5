#include "client-lib/gemmctl/base/admin.h"

gemmd_status admin_get_report(const char *socket, struct answer *answer)
{
    Gemmd__GetReport get_report = GEMMD__GET_REPORT__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;
    struct link link;
    gemmd_status status =
        link_open(&link, &(gemmd_connect_options){.socket = socket}, true, answer);

    request.body_case = GEMMD__REQUEST__BODY_GET_REPORT;
    request.get_report = &get_report;
    if (status == GEMMD_OK) {
        answer_clear(answer);
        status = link_call(&link, &request, -1, GEMMD__REPLY__BODY_REPORT, answer);
    }
    link_close(&link);
    return status;
}

double counter_value(Gemmd__Counter *const *counters, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(counters[i]->name, name) == 0)
            return counters[i]->value;
    return 0;
}
