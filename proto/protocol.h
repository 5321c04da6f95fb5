/* The protocol's version and the numbers that both ends must agree on. */
#ifndef PROTO_PROTOCOL_H
#define PROTO_PROTOCOL_H

#define PROTOCOL_NEWEST_VERSION 1
#define PROTOCOL_OLDEST_VERSION 1

/* The most that one Write or Read message carries. */
#define PROTOCOL_MAX_INLINE_BYTES (1u << 20)

#define SYSTEM_SOCKET_PATH "/run/gemmd/gemmd.sock"
#define USER_SOCKET_NAME "gemmd.sock" /* in $XDG_RUNTIME_DIR */

#endif
