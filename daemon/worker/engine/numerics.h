/* Looking for NaN and Inf in a request's outputs, and in its inputs to say whose fault they are.
 * The device looks, in the request's own stream slot, so nothing waits for the result. */
#ifndef DAEMON_NUMERICS_H
#define DAEMON_NUMERICS_H

#include "daemon/device/step_sink.h"
#include "daemon/worker/client/client.h"

struct scans;

gemmd_status numerics_open(struct reason *why);

/* For every client that has no setting of its own. 0 checks nothing. */
void numerics_set_interval(uint32_t every);
uint32_t numerics_interval(const struct client *client);

/* The rest are the engine's. */

/* Adds the steps that look at the inputs, which the outputs may replace. NULL if it is not this
 * request's turn. */
struct scans *numerics_scan_inputs(struct client *client, const struct call *call,
                                   struct step_sink *sink);
void numerics_scan_outputs(struct scans *scans, struct step_sink *sink);

/* For a request that has finished without failing. The caller then frees the scans. */
void numerics_report(const struct scans *scans, struct client *client, uint64_t ticket);

#endif
