/* An administrator's request that cannot be answered at once: it waits for a worker or the store.
 */
#ifndef DAEMON_ADMIN_REQUEST_H
#define DAEMON_ADMIN_REQUEST_H

#include "daemon/base/channel.h"
#include "daemon/supervisor/clients/access.h"

struct admin_request {
    struct list node;
    uint64_t number; /* the id of what workers are asked for it */
    Gemmd__Request *request;
    struct channel *channel;      /* NULL if the administrator has gone */
    struct credentials requester; /* valid while there is a channel */

    bool awaits_device;   /* whose worker is not ready */
    uint64_t awaited[3];  /* a bit for each post that has yet to answer */
    uint64_t deadline_ms; /* 0: none */
    bool has_succeeded;   /* with any of them */
};

extern struct list admin_requests;

/* Takes the request if it succeeds. The channel's further requests wait until this is answered. */
struct admin_request *admin_request_create(struct channel *channel, Gemmd__Request *request,
                                           const struct credentials *requester);

struct admin_request *admin_request_find(uint64_t number);

/* These end the errand. The first sets the reply's id. */
void admin_request_reply(struct admin_request *pending, Gemmd__Reply *reply);
void admin_request_fail(struct admin_request *pending, gemmd_status status,
                        const struct reason *why);

/* The channel is about to be freed. */
void admin_requests_detach(const struct channel *channel);

#endif
