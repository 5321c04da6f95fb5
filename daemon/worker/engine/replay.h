/* A replay goes to the device in parts, each of which is its queue's head in turn: one of its
 * sequence's requests, or a graph of them. The replay itself comes last, and finishes when they
 * have. Only the engine calls these. */
#ifndef DAEMON_REPLAY_H
#define DAEMON_REPLAY_H

#include "daemon/worker/requests/request.h"

gemmd_status replay_begin(struct request *replay);

/* All its requests are checked before any runs, so that one which is refused leaves everything
 * unchanged. That can take long, so it is done in turns. True once it is over, well or badly. */
bool replay_check_some(struct request *replay, int64_t now_ns);

/* NULL after the last, or after a failure. */
struct request *replay_next_part(struct request *replay);

/* For the part that it gave last, once that has gone into a stream slot. */
void replay_pass_part(struct request *replay, const struct request *part);

#endif
