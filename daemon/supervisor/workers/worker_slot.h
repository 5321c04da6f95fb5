/* A post is one device and the worker that serves it. A worker that dies is replaced. */
#ifndef DAEMON_WORKER_SLOT_H
#define DAEMON_WORKER_SLOT_H

#include "daemon/base/counters.h"
#include "daemon/supervisor/config/config.h"
#include "daemon/supervisor/workers/child.h"
#include "daemon/supervisor/workers/watchdog.h"

enum post_state {
    POST_STARTING, /* clients wait */
    POST_READY,
    POST_FAILED, /* clients are refused, with the reason */
};

struct post {
    char name[16];
    const char *runtime, *library;
    unsigned ordinal;
    int machine_index;       /* among its runtime's GPUs if none were hidden; -1: not known */
    Gemmd__Device *surveyed; /* what the probe saw; NULL for the CPU or an unusable runtime */

    enum post_state state;
    struct reason why_failed;
    Control__FromWorker *news; /* from the last worker that became ready */
    struct child *worker;
    bool hopeless; /* another worker would fail in the same way */
    bool stopping, stopped_badly;

    struct counters *counters;
    uint64_t handed_over; /* clients; those beyond counters->connections are on their way */
    int counters_fd, grants_fd;
    uv_timer_t restart;
    uint64_t restart_delay_ms;
    unsigned deaths; /* in a row, with no worker lasting long between them */
    struct reason last_death;
    uv_timer_t steady;
    struct watch watch;
};

/* The caller has set the first group of members. */
void post_start(struct post *post);

/* Its place among the devices. */
unsigned post_index(const struct post *post);

/* For hardware that no worker could serve. */
void post_set_unusable(struct post *post, const char *reason);

/* Whether it can be given orders now. */
bool post_is_serving(const struct post *post);

/* Whether its workers keep dying. It ends when one has lasted. */
bool post_is_unhealthy(const struct post *post);

/* Why it has failed or is unhealthy; else empty. */
struct reason post_trouble(const struct post *post);

/* Its clients, those on their way too, and something for their unfinished requests. */
uint64_t post_load(const struct post *post);

/* Takes the socket. The post must be ready. */
void post_hand_over(struct post *post, int socket, Control__NewClient *adopt);

/* The post must have a worker. */
void post_ask(struct post *post, Gemmd__Request *request);

/* NULL if it was never described. */
const Gemmd__Device *post_model(const struct post *post);

void post_stop(struct post *post);

#endif
