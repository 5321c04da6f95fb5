/* A client's claim on the device's time. Whoever has had the least for their weight goes next. */
#ifndef DAEMON_SHARE_H
#define DAEMON_SHARE_H

#include <stdbool.h>
#include <stdint.h>

#define DEFAULT_WEIGHT 100

struct share {
    uint32_t weight;
    bool is_urgent;

    /* The engine's, as are the functions. It is in the time of a client of the default weight. */
    double used_ns;
};

/* The lower, the sooner its turn. Time that it let pass unused is no claim, beyond a little. */
double share_standing(struct share *share);

/* The client with this standing is being served, and none that waits has a lower one. */
void share_note_front(double standing);

/* The time may be negative, to make up for an estimate that was too high. */
void share_charge(struct share *share, double device_ns);

#endif
