/* The device's time is shared between users, and each user's part between their clients. At both
 * levels, whoever has the least virtual time goes next. That is the device time that they have had,
 * divided by their weight. */
#ifndef DAEMON_SHARE_H
#define DAEMON_SHARE_H

#include <stdbool.h>
#include <stdint.h>

#define DEFAULT_WEIGHT 100

/* The times here are those of a client of the default weight. They are the engine's, as are the
 * functions. */
struct user_share {
    double used_ns; /* the user's virtual time */
    /* The highest virtual time at which one of the user's clients has been served. */
    double clock_ns;

    /* Of the user's clients that wait, the one that is furthest behind. */
    struct share *furthest_behind;
};

struct share {
    struct user_share *user;
    uint32_t weight;
    bool is_latency_class; /* the config's "class: latency": it goes ahead of the others */
    double used_ns;        /* the client's virtual time */
};

/* Among its user's clients. The lower, the sooner its turn. Time that it let pass unused earns it
 * only a little credit. */
double share_virtual_time(struct share *share);

/* Makes it its user's furthest_behind, if there is none or it is further behind. The caller clears
 * that before each round. */
void share_update_furthest_behind(struct share *share);

/* Among all users' clients, once each user's furthest_behind is known: its user's virtual time,
 * plus how far it is ahead of that user's furthest_behind. */
double share_overall_virtual_time(struct share *share);

/* None of its user's clients that wait is further behind. */
void share_advance_user_clock(struct share *share);

/* It is being served, and no user who waits is further behind than its own. */
void share_advance_clocks(struct share *share);

/* The time may be negative, to make up for an estimate that was too high. */
void share_charge(struct share *share, double device_ns);

#endif
