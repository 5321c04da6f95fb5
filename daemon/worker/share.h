/* A client's claim on the device's time. */
#ifndef DAEMON_SHARE_H
#define DAEMON_SHARE_H

#include <stdbool.h>
#include <stdint.h>

#define DEFAULT_WEIGHT 100

struct share {
    uint32_t weight;
    bool is_urgent;
};

#endif
