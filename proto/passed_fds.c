#include "proto/passed_fds.h"

#include <string.h>
#include <sys/socket.h>

union fd_space {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(PASSED_FDS_CAPACITY * sizeof(int))];
};

ssize_t send_with_fds(int socket, struct iovec *parts, size_t part_count, const int *fds,
                      unsigned fd_count)
{
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = part_count};
    size_t bytes = fd_count * sizeof(int);
    union fd_space space;

    if (fd_count > 0) {
        memset(&space, 0, CMSG_SPACE(bytes));
        space.header.cmsg_level = SOL_SOCKET;
        space.header.cmsg_type = SCM_RIGHTS;
        space.header.cmsg_len = CMSG_LEN(bytes);
        memcpy(space.bytes + CMSG_LEN(0), fds, bytes);
        message.msg_control = &space;
        message.msg_controllen = CMSG_SPACE(bytes);
    }
    return sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
}

ssize_t receive_with_fds(int socket, struct iovec *parts, size_t part_count,
                         struct passed_fds *passed)
{
    union fd_space space;
    struct msghdr message = {.msg_iov = parts,
                             .msg_iovlen = part_count,
                             .msg_control = &space,
                             .msg_controllen = sizeof space};
    ssize_t got = recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);

    passed->count = 0;
    passed->some_are_lost = got > 0 && (message.msg_flags & MSG_CTRUNC);
    for (struct cmsghdr *c = CMSG_FIRSTHDR(&message); got > 0 && c; c = CMSG_NXTHDR(&message, c)) {
        if (c->cmsg_level != SOL_SOCKET || c->cmsg_type != SCM_RIGHTS)
            continue;
        passed->count = (unsigned)((c->cmsg_len - CMSG_LEN(0)) / sizeof(int));
        memcpy(passed->fds, CMSG_DATA(c), passed->count * sizeof(int));
    }
    return got;
}
