/* Which clients have which published buffers open. A reader stands for one connection. It
 * outlives the connection if the client may reconnect, so that its buffers survive a restart.
 *
 * The reader's lease shows whether the client is still alive. It is a pipe whose write end the
 * client holds. The kernel closes that end when the client exits, so a client that is idle or
 * stopped need do nothing to keep its buffers. */
#ifndef DAEMON_READERS_H
#define DAEMON_READERS_H

#include "daemon/supervisor/published/publications.h"

/* So many of a reader's references share a record in the descriptor store. */
#define REFS_PER_RECORD 64

/* A reader's reference to a publication, which lasts while it has any handle to that. */
struct reader_ref {
    struct list node; /* among the publication's */
    struct reader *reader;
    struct publication *publication;
    uint64_t handles; /* how many it has open */
    size_t index;     /* among the reader's */
};

struct reader {
    struct list node;
    uint64_t client; /* 0 once the connection is gone */
    uint32_t uid;
    struct worker_slot *slot; /* of its device */

    /* Names that it is still loading, and parts that will get their names all at once. */
    struct list claims, unnamed_parts;
    uint64_t unnamed_part_count;

    struct reader_ref **refs;
    unsigned *record_rows; /* in the descriptor store's index, one for each REFS_PER_RECORD */
    size_t ref_count, ref_capacity;
    bool is_unsaved; /* that store lacks its lease or a record */

    int lease;                   /* the pipe's read end; -1: it took none */
    uint64_t lease_stored_fd_id; /* in the descriptor store; 0: none */
    bool has_lease_ended;        /* the client has closed its end, or has exited */
    union {
        uv_handle_t handle;
        uv_poll_t poll;   /* of its lease */
        uv_timer_t timer; /* without one, once the connection is gone */
    } watch;
};

/* Finds or creates the reader of the client that made the request. */
gemmd_status reader_of(struct worker_slot *slot,
                       const Control__PublicationRequest *publication_request,
                       struct reader **reader, struct reason *why);

/* Finds or creates a reader that an earlier daemon recorded. A new one takes over *lease, unless
 * that is -1. All of a device's readers that had no lease are merged into one. */
gemmd_status reader_restore(struct worker_slot *slot, const Control__StoreRecord *record,
                            int *lease, struct reader **reader, struct reason *why);

/* *fd is the client's end of the pipe. */
gemmd_status reader_create_lease(struct reader *reader, int *fd, struct reason *why);

/* Records one more handle to the publication. The reader's device must have a copy. */
gemmd_status reader_open(struct reader *reader, struct publication *publication,
                         struct reason *why);

/* NULL if it has none. */
struct reader_ref *reader_ref_to(const struct reader *reader,
                                 const struct publication *publication);

void reader_drop_unnamed_parts(struct reader *reader);

void readers_close_handle(uint64_t client, uint64_t id);
void readers_forget_client(uint64_t client);
void readers_forget_worker(const struct worker_slot *slot);

/* See store_retry.h. */
void readers_retry_saves(void);

uint64_t publication_count_handles(const struct publication *publication,
                                   const struct worker_slot *slot);

/* Whether this user may be a reader that had it open when its connection ended. */
bool may_be_reader_of(const struct publication *publication, uint32_t uid);

#endif
