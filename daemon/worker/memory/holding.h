/* One allocation of a client's, with all that it is charged to: its user's account, the budget and
 * the record of grants. All of it can be slow. */
#ifndef DAEMON_HOLDING_H
#define DAEMON_HOLDING_H

#include "daemon/worker/client/client.h"
#include "daemon/worker/memory/budget.h"

/* The caller sets the first two. The charge has the bytes, as device or pinned memory. */
struct holding {
    gemmd_buffer_kind kind;
    union charge charge;
    bool was_awaited; /* an earlier worker had granted it */
};

struct payer payer_of(const struct client *client, gemmd_buffer_kind kind);

/* New device memory. */
gemmd_status holding_allocate(struct client *client, struct holding *holding,
                              struct allocation *allocation, struct reason *why);

/* For memory that the caller is about to map. If it is restored, and no more than an earlier worker
 * had granted the user, it is never refused. */
gemmd_status holding_begin(struct client *client, struct holding *holding, bool is_restored,
                           struct reason *why);

/* The first is for memory that could not be mapped after all. */
void holding_cancel(struct client *client, const struct holding *holding);
void holding_end(struct client *client, const struct holding *holding);

#endif
