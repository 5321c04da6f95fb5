/* Closes descriptors that a client has had a hand in, without blocking the caller.
 *
 * A client can make close() wait for as long as it likes: with a socket that lingers, a file on
 * FUSE, or a pipe whose lock it holds. Closing a socket also closes the descriptors that are still
 * unread in it. So each such descriptor is closed by a thread of its own, which counts against its
 * user until it ends. Any thread may call these functions. All who have no account (NULL) share one
 * count. */
#ifndef DAEMON_CLOSER_H
#define DAEMON_CLOSER_H

#include "daemon/base/account.h"
#include "proto/passed_fds.h"

/* For one user in one process. The message that reaches it may pass it. */
#define MAX_CLOSING_FDS 512

/* Nothing may be read from a user's sockets while this refuses, since that could add more. */
gemmd_status closer_check_room(struct account *account, struct reason *why);

/* Ignores -1. */
void closer_close(int fd, struct account *account);
void closer_close_all(const struct passed_fds *passed, struct account *account);

/* For a socket to a client, before anything is read from it. */
void closer_prepare_socket(int socket);

/* For such a socket, unless it has been handed to another process. An empty one needs no thread. */
void closer_close_socket(int socket, struct account *account);

/* Whether it is a memfd or a character device, for which no client serves the file's operations. */
bool fd_is_memory_or_device(int fd);

bool fd_is_socket(int fd);

#endif
