#include "daemon/worker/session/supervisor_link.h"

struct channel supervisor_link;

void worker_tell(const Control__FromWorker *news, int fd)
{
    channel_send(&supervisor_link, &news->base, &fd, fd >= 0);
}

void worker_answer(Gemmd__Reply *reply)
{
    Control__FromWorker news = CONTROL__FROM_WORKER__INIT;

    news.body_case = CONTROL__FROM_WORKER__BODY_ADMIN_REPLY;
    news.admin_reply = reply;
    worker_tell(&news, -1);
}
