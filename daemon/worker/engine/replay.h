/* A replay goes to the device in parts, each of which is its queue's head in turn: one of its
 * sequence's requests, or a graph of them. The replay itself comes last, and finishes when they
 * have. Only the engine calls these. */
#ifndef DAEMON_REPLAY_H
#define DAEMON_REPLAY_H

#include "daemon/worker/engine/graph.h"
#include "daemon/worker/requests/request.h"

gemmd_status replay_begin(struct request *request);

/* All its requests are checked before any runs, so that one which is refused leaves everything
 * unchanged. That can take long, so it is done a little at a time. True once it is over, well or
 * badly. */
bool replay_check_some(struct request *request, int64_t now_ns);

/* False after the last, or after a failure. */
bool replay_has_next_part(const struct request *request);

/* The first gives a reference to a graph that begins with the next part, if one has been built. The
 * second gives that part alone, or fails the replay and gives NULL if memory ran out. */
struct graph *replay_next_graph(struct request *request);
struct request *replay_next_part(struct request *request);

/* For what it gave last, once that has gone into a stream slot. */
void replay_advance_past_graph(struct request *request, const struct graph *graph);
void replay_advance_past_part(struct request *request, const struct request *part);

#endif
