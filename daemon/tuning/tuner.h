/* This folder chooses a solution for each call, and improves the choices by timing them.
 *
 * The catalogue (catalogue.h) lists the device's solutions and estimates their times with the cost
 * model. ranking.h corrects those estimates with the times that have been measured (results.h).
 * problems.h caches the choice for each problem, and counts the device time that it takes.
 *
 * The tuner is a thread. It tunes first what administrators ask for, and then the problems that
 * clients spend the most time on. A tuning run (tuning_run.h) checks and times the candidates in
 * trials (trial.h) on scratch data, and only while neither clients (idle_period.h) nor other
 * programs (contention.h) use the device. The result goes to the supervisor, which stores it and
 * sends it back to the workers. With nothing to do, the tuner sleeps and holds no memory. */
#ifndef DAEMON_TUNER_H
#define DAEMON_TUNER_H

#include "daemon/base/list.h"
#include "daemon/tuning/tuning_run.h"

struct tuner_settings {
    bool in_background;
    int64_t quiet_ns;
    unsigned share_percent; /* of the time, for what nobody is waiting for */
    struct tuning_budget budget;
};

/* From malloc(). */
struct tuning_job {
    struct list node;
    uint64_t
        request_id; /* 0: nobody waits for it, and it is dropped if the problem is already tuned */
    struct problem_key key;

    gemmd_status status;
    struct reason why;
    struct tuning_result result;
};

/* `on_done` comes on the tuner's thread, when tuner_collect() has something. */
gemmd_status tuner_start(struct device *device, const struct catalogue *catalogue,
                         struct counters *counters, struct tuner_settings settings,
                         void (*on_done)(void), struct reason *why);

void tuner_add(struct tuning_job *job);

/* Gives the jobs that have a result or a request ID. */
void tuner_collect(struct list *done);

/* Some problem wants tuning. */
void tuner_notify(void);

/* Returns when the tuner has dropped its work and freed its memory, which a client needs. */
void tuner_make_room(void);

/* Unfinished jobs are dropped. */
void tuner_stop(void);

#endif
