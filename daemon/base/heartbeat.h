/* A worker's signs of life, which the supervisor's watchdog reads from their shared memory. */
#ifndef DAEMON_BASE_HEARTBEAT_H
#define DAEMON_BASE_HEARTBEAT_H

#include <stdatomic.h>
#include <stdint.h>

#define PULSE_LANES 9

enum vital_sign {
    SIGN_OF_LOOP,   /* changes with each poke */
    SIGN_OF_ENGINE, /* likewise, and all the while that it works */
    SIGN_OF_LANE,   /* one each: 0 while it is empty, and changes when it finishes something */
    SIGN_COUNT = SIGN_OF_LANE + PULSE_LANES
};

struct pulse {
    _Atomic uint64_t signs[SIGN_COUNT];
    _Atomic double longest_ns; /* the greatest estimate since the device was last idle */
};

#endif
