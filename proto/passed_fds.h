/* Descriptors that travel with the bytes of a Unix socket. Nothing here blocks or raises SIGPIPE.
 */
#ifndef PROTO_PASSED_FDS_H
#define PROTO_PASSED_FDS_H

#include <stdbool.h>
#include <sys/types.h>
#include <sys/uio.h>

/* Linux's limit for one message. With room for fewer, the kernel would close the rest in the
 * receiving thread, which can block. */
#define PASSED_FDS_CAPACITY 253

struct passed_fds {
    unsigned count;
    bool some_are_lost; /* the process had no room for them */
    int fds[PASSED_FDS_CAPACITY];
};

/* These return what sendmsg() and recvmsg() do. */
ssize_t send_with_fds(int socket, struct iovec *parts, size_t part_count, const int *fds,
                      unsigned fd_count);
ssize_t receive_with_fds(int socket, struct iovec *parts, size_t part_count,
                         struct passed_fds *passed);

#endif
