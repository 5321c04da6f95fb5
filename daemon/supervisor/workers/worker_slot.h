/* A post is one device and the worker that serves it. A worker that dies is replaced. */
#ifndef DAEMON_WORKER_SLOT_H
#define DAEMON_WORKER_SLOT_H

#include "daemon/base/counters.h"
#include "daemon/supervisor/config/config.h"
#include "daemon/supervisor/workers/child.h"
#include "daemon/supervisor/workers/watchdog.h"

enum worker_slot_state {
    SLOT_STARTING, /* clients wait */
    SLOT_READY,
    SLOT_FAILED, /* clients are refused, with the reason */
};

struct worker_slot {
    char name[16];
    const char *runtime, *library;
    unsigned ordinal;
    int machine_index;     /* among its runtime's GPUs if none were hidden; -1: not known */
    Gemmd__Device *probed; /* what the probe saw; NULL for the CPU or an unusable runtime */

    enum worker_slot_state state;
    struct reason why_failed;
    Control__FromWorker *message; /* from the last worker that became ready */
    struct child *worker;
    bool has_failed_for_good; /* another worker would fail in the same way */
    bool stopping, stopped_badly;

    struct counters *counters;
    uint64_t handed_over; /* clients; those beyond counters->connections are on their way */
    int counters_fd, grants_fd;
    uv_timer_t restart_timer;
    uint64_t restart_delay_ms;
    unsigned deaths; /* in a row, with no worker lasting long between them */
    struct reason last_death;
    uv_timer_t stable_timer;
    struct watchdog_state watchdog;
};

/* The caller has set the first group of members. */
void worker_slot_start(struct worker_slot *slot);

/* Its place among the devices. */
unsigned worker_slot_index(const struct worker_slot *slot);

/* For hardware that no worker could serve. */
void worker_slot_set_unusable(struct worker_slot *slot, const char *reason);

/* Whether it can be given orders now. */
bool worker_slot_is_serving(const struct worker_slot *slot);

/* Whether its workers keep dying. It ends when one has lasted. */
bool worker_slot_is_unhealthy(const struct worker_slot *slot);

/* Why it has failed or is unhealthy; else empty. */
struct reason worker_slot_error(const struct worker_slot *slot);

/* Its clients, those on their way too, and something for their unfinished requests. */
uint64_t worker_slot_load(const struct worker_slot *slot);

/* Takes the socket. The post must be ready. */
void worker_slot_hand_over(struct worker_slot *slot, int socket, Control__NewClient *new_client);

/* The post must have a worker. */
void worker_slot_send_admin_request(struct worker_slot *slot, Gemmd__Request *request);

/* NULL if it was never described. */
const Gemmd__Device *worker_slot_device(const struct worker_slot *slot);

void worker_slot_stop(struct worker_slot *slot);

#endif
