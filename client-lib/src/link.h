/* The socket to the daemon: finding it, the hello, and one request and reply at a time. */
#ifndef CLIENT_LINK_H
#define CLIENT_LINK_H

#include <pthread.h>
#include <stdatomic.h>

#include <gemmd/gemmd.h>

#include "gemmd.pb-c.h"
#include "proto/frame.h"

#define NO_DEADLINE INT64_MAX

struct link {
    int socket;
    pthread_mutex_t lock; /* held from a request until its reply */
    uint64_t last_id;
    atomic_bool ended;
};

struct answer {
    Gemmd__Reply *reply;
    struct frame frame; /* holds the descriptors; take one by setting it to -1 */
};

/* Whether this succeeds or not, link_close() must follow. */
gemmd_status link_open(struct link *link, const gemmd_connect_options *options, bool admin,
                       struct answer *welcome);
void link_close(struct link *link);

/* Sends a request, with a descriptor unless `fd` is -1, and returns the daemon's status. On
 * success the reply has a body of the expected kind, and answer_clear() must follow. */
gemmd_status link_call(struct link *link, Gemmd__Request *request, int fd,
                       Gemmd__Reply__BodyCase expected, struct answer *answer);
void answer_clear(struct answer *answer);

/* Ends the connection, which wakes every thread that waits on it. */
void link_end(struct link *link);

/* Sets the error of a connection that has ended, and returns its status. */
gemmd_status link_interrupted(void);

#endif
