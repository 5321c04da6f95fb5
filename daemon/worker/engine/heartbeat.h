/* Shows the supervisor's watchdog that the worker is getting on. */
#ifndef DAEMON_WORKER_HEARTBEAT_H
#define DAEMON_WORKER_HEARTBEAT_H

#include <stdbool.h>

/* The loop's answer to the supervisor's ping. */
void heartbeat_of_loop(void);

/* The rest are the engine's. */
void heartbeat_of_engine(void);

/* The stream slot has begun or finished something. */
void heartbeat_of_slot(unsigned slot, bool has_work);

/* Work of this length is about to start, and must not be taken for a hang. */
void heartbeat_expect(double estimate_ns);

/* The device has become idle. */
void heartbeat_expect_nothing(void);

#endif
