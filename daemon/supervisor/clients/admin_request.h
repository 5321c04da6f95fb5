/* An administrator's request that cannot be answered at once: it waits for a worker or the store.
 */
#ifndef DAEMON_ADMIN_REQUEST_H
#define DAEMON_ADMIN_REQUEST_H

#include "daemon/base/channel.h"
#include "daemon/supervisor/clients/access.h"

struct errand {
    struct list node;
    uint64_t number; /* the id of what workers are asked for it */
    Gemmd__Request *request;
    struct channel *channel;  /* NULL if the administrator has gone */
    struct credentials asker; /* valid while there is a channel */

    bool awaits_device;   /* whose worker is not ready */
    uint64_t awaited[3];  /* a bit for each post that has yet to answer */
    uint64_t deadline_ms; /* 0: none */
    bool has_succeeded;   /* with any of them */
};

extern struct list errands;

/* Takes the request if it succeeds. The channel's further requests wait until this is answered. */
struct errand *errand_create(struct channel *channel, Gemmd__Request *request,
                             const struct credentials *asker);

struct errand *errand_numbered(uint64_t number);

/* These end the errand. The first sets the reply's id. */
void errand_reply(struct errand *errand, Gemmd__Reply *reply);
void errand_fail(struct errand *errand, gemmd_status status, const struct reason *why);

/* The channel is about to be freed. */
void errands_abandon(const struct channel *channel);

#endif
