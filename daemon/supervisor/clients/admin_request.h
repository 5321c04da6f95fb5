/* A request from an admin connection, until it is answered. It may have to wait for workers or
 * for the tuning store, and its connection may close meanwhile. */
#ifndef DAEMON_ADMIN_REQUEST_H
#define DAEMON_ADMIN_REQUEST_H

#include "daemon/base/channel.h"
#include "daemon/supervisor/clients/access.h"

struct admin_request {
    struct list node;
    uint64_t number; /* its request id when it is forwarded to workers */
    Gemmd__Request *request;
    struct channel *channel;      /* NULL if the administrator has gone */
    struct credentials requester; /* valid while there is a channel */

    bool awaits_device;        /* the device's worker is not ready yet */
    uint64_t awaited_slots[3]; /* a bit for each worker slot that has yet to reply */
    uint64_t deadline_ms;      /* 0: none */
    bool has_succeeded;        /* in at least one worker */
};

extern struct list admin_requests;

/* If this succeeds, it owns the request. The channel's further requests wait until this is
 * answered. */
struct admin_request *admin_request_create(struct channel *channel, Gemmd__Request *request,
                                           const struct credentials *requester);

struct admin_request *admin_request_find(uint64_t number);

/* These two answer the request and free it. The first sets the reply's id. */
void admin_request_reply(struct admin_request *pending, Gemmd__Reply *reply);
void admin_request_fail(struct admin_request *pending, gemmd_status status,
                        const struct reason *why);

/* The channel is about to be freed. Its requests go on, but their replies are dropped. */
void admin_requests_detach(const struct channel *channel);

#endif
