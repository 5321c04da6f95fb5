/* The requests that are on the device, stream slot by stream slot. Only the engine calls these. */
#ifndef DAEMON_STREAM_SLOTS_H
#define DAEMON_STREAM_SLOTS_H

#include "daemon/device/step_sink.h"
#include "daemon/worker/requests/queue.h"

void slots_init(void);

/* Steps are added between these two. The second returns whether the device took them. A fence
 * is set sooner for steps that somebody `is_waiting` for, at some cost to whatever follows. */
struct step_sink *slot_begin_launch(unsigned index, int64_t now_ns);
gemmd_status slot_end_launch(struct step_sink *sink, bool is_waiting, struct reason *why);

/* It finishes with the steps that the stream slot has been given so far. One that has failed only
 * takes its place in the order. */
void slot_add(struct request *request, unsigned index, int64_t now_ns);

/* Follows what was started with a fence. Fences cost time, so a run of short requests shares one.
 */
void slots_signal_fences(void);

/* Moves finished requests to the list, each with its device time. */
void slots_collect(struct list *finished, int64_t now_ns);

bool slots_are_busy(void);

/* Ends the process if the device has faulted: nothing in it can be trusted after that. */
void slots_exit_if_faulted(void);

#endif
