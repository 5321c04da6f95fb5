/* Clients of `service` that stop themselves where they could most be in the way. Each is a child's
 * whole life: it gets there, raises SIGSTOP, and once continued finishes and checks its work. */
#ifndef TESTS_STOP_POINTS_H
#define TESTS_STOP_POINTS_H

#include "tests/support/service.h"

struct stop_point {
    void (*run)(void);
    bool outlasts_restart;
};

#define STOP_POINT_COUNT 9
extern const struct stop_point stop_points[STOP_POINT_COUNT];

/* Stops twice: when it is ready to submit, and when it has filled its ring. */
void stop_around_submitting(void);

/* Stops twice: when it is ready to submit, and when it has found the daemon gone. */
#define STOP_RECOVERY_MS 2000
void stop_amid_recovery(void);

/* The daemon has read its request to import memory, which is no real allocation. */
void stop_amid_import(void);

#endif
