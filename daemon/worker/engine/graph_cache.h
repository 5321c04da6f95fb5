/* A sequence with one set of bindings that passed its checks, and the graphs recorded for it. Only
 * the engine uses these. */
#ifndef DAEMON_GRAPH_CACHE_H
#define DAEMON_GRAPH_CACHE_H

#include "daemon/worker/engine/form.h"
#include "daemon/worker/engine/graph.h"
#include "daemon/worker/requests/sequence.h"

/* The one for a replay's ordered bindings, with a reference, or NULL. */
struct graph_cache_entry *graph_cache_find(const struct request *request);

/* It may displace the one that has gone unused longest. Without memory it does nothing. */
void graph_cache_add(const struct request *request);

/* These three are for the form of the replay's bindings. The first is true only once for an entry,
 * and the second takes over a reference. The third gives NULL if they have no form. */
bool graph_cache_wants_form(const struct request *request);
void graph_cache_set_member(const struct request *request, struct form_member *member);
struct form_member *graph_cache_member(const struct request *request);

/* The graph that begins at the replay's next part, for that stream slot. It is recorded now if
 * there is none or its choices are out of date. NULL if that must wait. */
struct graph *graph_cache_graph(const struct request *request, unsigned slot);

#endif
