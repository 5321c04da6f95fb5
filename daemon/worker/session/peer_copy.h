/* Carries a published buffer between two workers through a pipe. That needs little host memory,
 * works between any two devices, and tells each end if the other dies. The loop calls these, and
 * they take the descriptors, which are -1 if they were lost on their way. */
#ifndef DAEMON_PEER_COPY_H
#define DAEMON_PEER_COPY_H

#include <uv.h>

#include "control.pb-c.h"

void peer_copy_send(uv_loop_t *loop, const Control__PeerCopy *message, int pipe, int memory_fd);

/* The supervisor is told of the outcome. */
void peer_copy_receive(uv_loop_t *loop, const Control__PeerCopy *message, int pipe);

#endif
