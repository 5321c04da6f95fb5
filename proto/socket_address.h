#ifndef PROTO_SOCKET_ADDRESS_H
#define PROTO_SOCKET_ADDRESS_H

#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "proto/base/reason.h"

static inline gemmd_status socket_address(const char *path, struct sockaddr_un *address,
                                          struct reason *why)
{
    size_t length = strlen(path);

    if (length == 0 || length >= sizeof address->sun_path)
        return REFUSE(why, GEMMD_INVALID,
                      "the socket path has %zu bytes but must have 1 to %zu: %s", length,
                      sizeof address->sun_path - 1, path);
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(address->sun_path, path, length);
    return GEMMD_OK;
}

#endif
