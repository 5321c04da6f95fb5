/* The socket to the daemon: finding it, the hello, and one request and reply at a time. */
#ifndef CLIENT_LINK_H
#define CLIENT_LINK_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>
#include <sys/un.h>

#include <gemmd/gemmd.h>

#include "gemmd.pb-c.h"
#include "proto/base/printable.h"
#include "proto/frame.h"

#define NO_DEADLINE INT64_MAX

/* What it takes to reach the same daemon again, as the same client. */
struct origin {
    char path[sizeof((struct sockaddr_un *)0)->sun_path];
    uid_t user; /* the daemon's */
    struct printable_name name;
    uint32_t check_numerics;
};

struct link {
    struct origin origin;
    int socket;
    int worker_pidfd;        /* -1 if the daemon sent none */
    pthread_mutex_t lock;    /* held from a request until its reply */
    uint64_t last_id;        /* of a request */
    atomic_bool ended;       /* the socket has been shut down, and takes no more requests */
    bool outcome_is_unknown; /* the last request got no answer, but the daemon may have read it */
};

/* A reply, with the descriptors that came with it. */
struct answer {
    Gemmd__Reply *reply;
    struct frame frame; /* holds the descriptors; take one by setting it to -1 */
};

/* Whether these two succeed or not, link_close() must follow. */
gemmd_status link_open(struct link *link, const gemmd_connect_options *options, bool admin,
                       struct answer *welcome);
gemmd_status link_reopen(struct link *link, const struct origin *origin, const char *device,
                         int64_t deadline, struct answer *welcome);
void link_close(struct link *link);

/* Sends a request, with a descriptor unless `fd` is -1, and returns the daemon's status. On
 * success the reply has a body of the expected kind, and answer_clear() must follow. */
gemmd_status link_call(struct link *link, Gemmd__Request *request, int fd,
                       Gemmd__Reply__BodyCase expected, struct answer *answer);
void answer_clear(struct answer *answer);

/* Ends the connection, which wakes every thread that waits on it. */
void link_end(struct link *link);

/* Waits so long for the worker's process to be gone. True at once if that cannot be known. */
bool link_await_worker_exit(const struct link *link, int timeout_ms);

/* Sets the error of a connection that has ended, and returns its status. */
gemmd_status link_interrupted(void);

/* The user at the other end of a socket, or -1 if it never connected. */
uid_t peer_user(int socket);

/* Leaves the number alone if the variable is not set. */
gemmd_status number_from_environment(const char *variable, const char *meaning, uint64_t *number);

#endif
