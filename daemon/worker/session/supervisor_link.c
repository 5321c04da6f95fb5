#include "daemon/worker/session/supervisor_link.h"

struct channel supervisor_link;

void send_to_supervisor(const Control__FromWorker *to_supervisor, int fd)
{
    channel_send(&supervisor_link, &to_supervisor->base, &fd, fd >= 0);
}

void send_admin_reply(Gemmd__Reply *reply)
{
    Control__FromWorker to_supervisor = CONTROL__FROM_WORKER__INIT;

    to_supervisor.body_case = CONTROL__FROM_WORKER__BODY_ADMIN_REPLY;
    to_supervisor.admin_reply = reply;
    send_to_supervisor(&to_supervisor, -1);
}
