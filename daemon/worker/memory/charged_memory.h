/* One allocation of a client's, with all that it is charged to: its user's account, the budget and
 * the record of grants. All of it can be slow. */
#ifndef DAEMON_CHARGED_MEMORY_H
#define DAEMON_CHARGED_MEMORY_H

#include "daemon/worker/client/client.h"
#include "daemon/worker/memory/budget.h"

/* The caller sets the first two. The charge has the bytes, as device or pinned memory. */
struct charged_memory {
    gemmd_buffer_kind kind;
    union charge charge;
    bool was_granted_earlier; /* an earlier worker had granted it */
};

struct payer payer_of(const struct client *client, gemmd_buffer_kind kind);

/* New device memory. */
gemmd_status charged_memory_allocate(struct client *client, struct charged_memory *charged,
                                     struct allocation *allocation, struct reason *why);

/* For memory that the caller is about to map. If it is restored, and no more than an earlier worker
 * had granted the user, it is never refused. */
gemmd_status charged_memory_begin(struct client *client, struct charged_memory *charged,
                                  bool is_restored, struct reason *why);

/* The first is for memory that could not be mapped after all. */
void charged_memory_cancel(struct client *client, const struct charged_memory *charged);
void charged_memory_end(struct client *client, const struct charged_memory *charged);

#endif
