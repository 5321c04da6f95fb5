/* What all of one user's connections to this device have in common. */
#ifndef DAEMON_USER_H
#define DAEMON_USER_H

#include <stdatomic.h>

#include "control.pb-c.h"
#include "daemon/base/account.h"
#include "daemon/base/list.h"
#include "daemon/worker/client/grants.h"
#include "daemon/worker/client/share.h"

struct user {
    struct user *next;
    uint32_t uid;
    struct account *account;
    /* The config's limit is "auto": the user has no fixed limit, but must leave room for others. */
    atomic_bool device_memory_is_auto, pinned_memory_is_auto;
    struct grants grants;
    _Atomic uint64_t form_area_bytes; /* see engine/form_area.h */

    /* The loop's: its jobs on libuv's pool, and the sessions whose jobs wait for those. */
    unsigned pool_jobs;
    struct list sessions_awaiting_pool;

    /* The engine's. */
    struct user_share share;
    struct list blocked_queues;    /* see engine/blocked.h */
    struct list blocked_node;      /* on engine.blocked_users, while it has any of those */
    int64_t last_replay_check_ns;  /* engine.now_ns when parts of its replays were last checked */
    int64_t replay_check_spent_ns; /* the time that such checks took in that pass of the engine */
};

/* These are the loop's. A user lasts as long as the process, and is NULL only if memory ran out. */
struct user *user_of(uint32_t uid);

/* Its limits become those of this, its newest connection. */
struct user *user_of_connection(const Control__NewClient *new_client);

#endif
