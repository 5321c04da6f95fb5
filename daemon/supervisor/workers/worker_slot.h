/* A worker slot is one device and the worker process that serves it. The slot lasts as long as
 * the daemon, while workers come and go in it.
 *
 * At the start, devices.c runs a short-lived child, the probe, to list each runtime's GPUs. It
 * makes a slot for the CPU and one for each GPU. The slot starts a worker (child.h) and sends it
 * a Start. When the worker answers with a StartResult, the slot is ready and takes clients.
 * assignment.c chooses each client's slot, going by the client's *_VISIBLE_DEVICES
 * (visibility.h), the GPUs that it may open (gpu_proof.h) and the slots' loads.
 *
 * A worker that dies is replaced once its process is fully gone, after a delay that grows while
 * workers keep dying. One that hangs is killed by the watchdog, and is then replaced in the same
 * way. */
#ifndef DAEMON_WORKER_SLOT_H
#define DAEMON_WORKER_SLOT_H

#include "daemon/base/counters.h"
#include "daemon/supervisor/config/config.h"
#include "daemon/supervisor/workers/child.h"

enum worker_slot_state {
    SLOT_STARTING, /* clients wait */
    SLOT_READY,
    SLOT_FAILED, /* clients are refused, with the reason */
};

/* What the watchdog has seen of one worker. It starts as all zeros. */
struct watchdog_state {
    uint64_t beats[BEAT_COUNT];      /* the heartbeat as last read */
    uint64_t stalled_ms[BEAT_COUNT]; /* for how long each has not changed */
    uint64_t starting_ms, dying_ms;  /* for how long the process has been starting, or ending */
    const char *kill_reason;         /* NULL unless the watchdog has killed it */
    bool blames_device;              /* the work on the device hung, and not the process */
};

struct worker_slot;

/* How a slot tells the rest of the supervisor what has happened. */
struct worker_slot_handlers {
    /* A worker has opened its device, and has yet to get its first client. */
    void (*on_ready)(struct worker_slot *slot);
    /* Any message but a StartResult. To keep *fd, which came with it, set it to -1. */
    void (*on_message)(struct worker_slot *slot, Control__FromWorker *message, int *fd);
    /* The worker's process has ended. `was_killed` means for no fault of the work on its device. */
    void (*on_gone)(struct worker_slot *slot, bool was_killed, const struct reason *why);
    /* A slot's state or health has changed, or all devices have been found. */
    void (*on_change)(void);
};

struct worker_slot {
    const struct worker_slot_handlers *handlers;
    unsigned index; /* in devices.slots */
    char name[16];
    const char *runtime, *library;
    unsigned ordinal;             /* the runtime's number for it in this process's environment */
    int machine_index;            /* among its runtime's GPUs if none were hidden; -1: not known */
    Gemmd__Device *probed_device; /* what the probe saw; NULL for the CPU or an unusable runtime */

    enum worker_slot_state state;
    struct reason why_failed;
    Control__StartResult *start_result; /* from the last worker that became ready */
    struct child *worker;               /* NULL between workers */
    bool has_failed_for_good;           /* another worker would fail in the same way */
    bool stopping;
    bool stopped_badly; /* its worker did not exit cleanly when it was asked to stop */

    struct counters *counters;  /* shared with its workers, and kept from one to the next */
    uint64_t handed_over;       /* clients; those beyond counters->connections are in transit */
    int counters_fd, grants_fd; /* each worker gets duplicates; see worker/client/grants.h */
    uv_timer_t restart_timer;
    uint64_t restart_delay_ms;
    unsigned consecutive_deaths; /* with no worker lasting long between them */
    struct reason last_death;
    uv_timer_t stable_timer; /* forgets the deaths once a worker has lasted long enough */
    struct watchdog_state watchdog;
};

/* Starts the first worker. The caller has set the first group of members, and grants_fd. */
void worker_slot_start(struct worker_slot *slot);

/* Marks the slot as failed, and logs why. */
void worker_slot_set_unusable(struct worker_slot *slot, const char *reason);

/* Whether it has a ready worker that can be sent messages now. */
bool worker_slot_is_serving(const struct worker_slot *slot);

/* Whether its workers keep dying. It is healthy again once one has lasted for a while. */
bool worker_slot_is_unhealthy(const struct worker_slot *slot);

/* Why it has failed or is unhealthy; else empty. */
struct reason worker_slot_error(const struct worker_slot *slot);

/* The number of its clients, with those in transit, plus a little for their unfinished requests. */
uint64_t worker_slot_load(const struct worker_slot *slot);

/* Passes the socket to the worker, and closes it here. The slot must be ready. */
void worker_slot_hand_over(struct worker_slot *slot, int socket, Control__NewClient *new_client);

/* The slot must have a worker. */
void worker_slot_send_admin_request(struct worker_slot *slot, Gemmd__Request *request);

/* The device as its last worker or the probe described it. NULL if neither has. */
const Gemmd__Device *worker_slot_device(const struct worker_slot *slot);

void worker_slot_stop(struct worker_slot *slot);

#endif
