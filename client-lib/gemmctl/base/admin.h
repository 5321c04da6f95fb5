/* Questions for the supervisor. */
#ifndef GEMMCTL_ADMIN_H
#define GEMMCTL_ADMIN_H

#include "client-lib/src/link.h"

/* On success the report is answer->reply->report, and answer_clear() must follow. It waits until
 * every device has been tried. `socket` may be NULL. */
gemmd_status admin_get_report(const char *socket, struct answer *answer);

/* 0 if there is no such counter. */
double counter_value(Gemmd__Counter *const *counters, size_t count, const char *name);

#endif
