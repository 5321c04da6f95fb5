/* A replay goes to the device in parts, each of which is its queue's head in turn: one of its
 * sequence's requests, or a stretch of them. The replay itself comes last, and finishes when they
 * have. Only the engine calls these. */
#ifndef DAEMON_REPLAY_H
#define DAEMON_REPLAY_H

#include "daemon/worker/request.h"

/* Checks all its requests, so that one which is refused leaves everything unchanged. */
gemmd_status replay_begin(struct request *replay);

/* NULL after the last, or after a failure. */
struct request *replay_next_part(struct request *replay);

/* For the part that it gave last, once that has gone into a lane. */
void replay_pass_part(struct request *replay, const struct request *part);

#endif
