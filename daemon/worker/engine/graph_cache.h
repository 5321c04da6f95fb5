/* A sequence with one set of bindings that passed its checks, and the graphs recorded for it. Only
 * the engine uses these. */
#ifndef DAEMON_GRAPH_CACHE_H
#define DAEMON_GRAPH_CACHE_H

#include "daemon/worker/engine/graph.h"
#include "daemon/worker/requests/sequence.h"

/* The one for a replay's ordered bindings, with a reference, or NULL. */
struct rendition *rendition_find(const struct request *replay);

/* It may displace the one that has gone unused longest. Without memory it does nothing. */
void rendition_add(const struct request *replay);

/* The stretch that begins at the replay's next part, for that lane. It is recorded now if there is
 * none or its choices are out of date. NULL if that must wait. */
struct stretch *rendition_stretch(const struct request *replay, unsigned lane);

#endif
