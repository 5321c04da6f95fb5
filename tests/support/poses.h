/* Clients of `service` that stop themselves where they could most be in the way. Each is a child's
 * whole life: it gets there, raises SIGSTOP, and once continued finishes and checks its work. */
#ifndef TESTS_POSES_H
#define TESTS_POSES_H

#include "tests/support/service.h"

struct pose {
    void (*live)(void);
    bool outlasts_restart;
};

#define POSE_COUNT 9
extern const struct pose poses[POSE_COUNT];

/* Stops twice: when it is ready to submit, and when it has filled its ring. */
void pose_around_submitting(void);

/* Stops twice: when it is ready to submit, and when it has found the daemon gone. */
#define POSE_RECOVERY_MS 2000
void pose_amid_recovery(void);

/* The daemon has read its request to import memory, which is no real allocation. */
void pose_amid_import(void);

#endif
