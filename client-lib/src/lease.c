#include "client-lib/src/lease.h"

#include <stdlib.h>

#include "client-lib/src/error.h"
#include "client-lib/src/owned_fds.h"

struct lease {
    struct lease *next;
    int fd;
    unsigned references;
};

void lease_drop(struct conn *conn, struct lease *lease)
{
    struct lease **link = &conn->leases;

    if (!lease)
        return;
    pthread_mutex_lock(&conn->lock);
    if (--lease->references == 0) {
        while (*link != lease)
            link = &(*link)->next;
        *link = lease->next;
        owned_fds_close(lease->fd);
        free(lease);
    }
    pthread_mutex_unlock(&conn->lock);
}

static gemmd_status adopt(struct conn *conn, struct answer *answer)
{
    struct lease *old = conn->lease;

    if (answer->frame.fd_count != 1)
        return FAIL(GEMMD_NO_MEMORY, "no room for the connection's descriptors; raise ulimit -n");

    struct lease *made = malloc(sizeof *made);
    if (!made)
        return FAIL(GEMMD_NO_MEMORY, "no memory for a connection");
    pthread_mutex_lock(&conn->lock);
    *made = (struct lease){conn->leases, answer->frame.fds[0], 1};
    conn->leases = conn->lease = made;
    pthread_mutex_unlock(&conn->lock);
    answer->frame.fds[0] = -1;
    lease_drop(conn, old);
    return GEMMD_OK;
}

gemmd_status lease_take(struct conn *conn)
{
    Gemmd__TakeLease take = GEMMD__TAKE_LEASE__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;
    struct answer answer;

    request.body_case = GEMMD__REQUEST__BODY_TAKE_LEASE;
    request.take_lease = &take;

    gemmd_status status = link_call(conn->link, &request, -1, GEMMD__REPLY__BODY__NOT_SET, &answer);
    if (status == GEMMD_OK)
        status = adopt(conn, &answer);
    answer_clear(&answer);
    /* The daemon may be older than the library, as it is in the midst of an upgrade. */
    return status == GEMMD_UNSUPPORTED ? GEMMD_OK : status;
}

void lease_move_to_newest(struct conn *conn, struct lease **lease)
{
    struct lease *old = *lease;

    pthread_mutex_lock(&conn->lock);
    *lease = conn->lease;
    if (*lease)
        (*lease)->references++;
    pthread_mutex_unlock(&conn->lock);
    lease_drop(conn, old);
}

void leases_end(struct conn *conn)
{
    for (struct lease *lease = conn->leases; lease; lease = lease->next) {
        owned_fds_close(lease->fd);
        lease->fd = -1;
    }
}
