/* Keeping solutions that give wrong results from clients. One that is switched off stays so until
 * the daemon stops, whatever becomes of the worker. */
#ifndef DAEMON_SELF_TEST_H
#define DAEMON_SELF_TEST_H

#include "daemon/tuning/catalogue.h"

/* On a GPU of an architecture that the project has not run on, checks every solution against the
 * reference and switches off those that fail. It must come before the engine and the tuner start.
 * GEMMD_NO_DEVICE if one fails that nothing can stand in for. */
gemmd_status self_test_run(struct device *device, const struct catalogue *catalogue,
                           struct reason *why);

gemmd_status self_test_switch_off(const struct catalogue *catalogue, const char *solution,
                                  const char *cause, struct reason *why);

#endif
