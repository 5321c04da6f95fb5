/* Published buffers are device memory that one client fills and others open by name. The
 * supervisor owns the names and keeps a descriptor of the memory, which is what keeps the memory
 * alive.
 *
 * A publication is one such buffer. It has a copy on each device where it has been opened. A
 * reader is a connection that has publications open, with one reference to each (readers.h). A pack
 * is a publication with no name, whose memory contains several small ones, its parts. A part has
 * no copies of its own, and its pack lasts until the last part has ended.
 *
 * This is a buffer's way through a restart:
 *
 * 1. A client publishes it. The worker copies the data into new memory, and sends the supervisor
 *    a PublicationRequest with that memory's descriptor. requests.c checks the name and the user's
 *    limits, and creates the publication with its first copy.
 * 2. Under systemd, the descriptor also goes into the service's descriptor store, with a record
 *    of the buffer's name, owner and device (fd_store.h). Readers are recorded there too.
 * 3. Another client opens the name. Its worker gets a duplicate of the descriptor and maps it.
 *    If that worker's device has no copy yet, two workers first make one through a pipe: a peer
 *    copy.
 * 4. If a worker dies, the memory lives on through the supervisor's descriptor. The readers keep
 *    their references for as long as their leases show that the clients are alive.
 * 5. If the whole daemon restarts, systemd passes the stored descriptors to the new supervisor.
 *    When that has found its devices, restore.c rebuilds the publications and the readers from
 *    the records. New connections wait until then.
 * 6. In either case libgemmd reconnects and opens the buffer again by its ID, since the name may
 *    by now belong to another buffer. It then closes its old lease, which ends the old reader. */
#ifndef DAEMON_PUBLICATIONS_H
#define DAEMON_PUBLICATIONS_H

#include "daemon/supervisor/clients/access.h"
#include "daemon/supervisor/workers/worker_slot.h"
#include "proto/publishing.h"

enum publication_state {
    PREPARING, /* it has yet to get its name, and nobody sees it */
    LOADING,   /* a client has claimed the name */
    PUBLISHED, /* it ends with its last reader */
    KEPT,      /* it stays, even with no reader, until it is removed */
    WITHDRAWN, /* it has no name, and ends with its last reader */
};

/* A publication's memory on one device. */
struct copy {
    struct list node;
    struct worker_slot *slot;
    int fd;                /* -1 until it has arrived */
    uint64_t ref_count;    /* readers' references on this device, with those to its parts */
    uint64_t stored_fd_id; /* of its descriptor in the descriptor store; 0: none */
    unsigned record_row;   /* of its record in that store's index; 0: none */
    gemmd_status failure;  /* of the peer copy; the next client to open it is told */
    char *why_failed;
};

struct publication {
    struct list node;
    uint64_t serial; /* rises along the list */
    enum publication_state state;
    uint32_t uid, gid;       /* of its owner */
    gemmd_audience audience; /* who else may open it */
    char name[GEMMD_MAX_NAME_BYTES + 1], description[GEMMD_MAX_NAME_BYTES + 1];
    uint64_t client;         /* the one that loads or published it */
    struct list client_node; /* among that client's claims, or its parts that await their names */
    uint64_t id;             /* random, and the same after a restart; 0 for a claim */
    uint64_t bytes;
    struct list copies; /* of struct copy */
    struct list refs;   /* of struct reader_ref, one for each reader that has it open */
    bool is_unsaved;    /* the descriptor store lacks some of it */

    struct publication *pack; /* these three are set only for a part */
    uint64_t offset;
    unsigned record_row; /* of its record in the descriptor store's index; 0: none */

    /* Of a pack: its parts, those of them that have not been unpublished, and their size. */
    uint64_t part_count, published_part_count, part_bytes;
};

#define PUBLICATION_AT(at) CONTAINER_OF(at, struct publication, node)
#define COPY_AT(at) CONTAINER_OF(at, struct copy, node)

/* The oldest first, so a pack comes before its parts. */
extern struct list publications;

/* What a user has published, or would add to that. */
struct published_amount {
    uint64_t bytes, allocations, names;
};

static inline bool is_pack(const struct publication *publication)
{
    return !*publication->name;
}

/* The publication whose copies have its contents: its pack, or else itself. */
static inline struct publication *backing_publication(struct publication *publication)
{
    return publication->pack ? publication->pack : publication;
}

/* Its weight among the parts that share its pack's memory. */
static inline uint64_t part_bytes_of(const struct publication *part)
{
    return round_up(max_u64(part->bytes, 1), PART_ALIGNMENT);
}

gemmd_status publications_check_room(uint32_t uid, struct published_amount more,
                                     struct reason *why);

/* Makes one in the state PREPARING from what the record says of it. A claim has no ID, and a pack
 * no name. publication_withdraw() undoes this. */
gemmd_status publication_create(const Control__StoreRecord *record,
                                struct publication **publication, struct reason *why);

/* Taking a name has two steps, so that several can be taken together or not at all. The first gives
 * the name's present holder, which is the publication itself if the name was free. The second
 * cannot fail, and withdraws any other holder. */
gemmd_status publication_reserve_name(struct publication *publication,
                                      const struct publication **holder, struct reason *why);
void publication_take_name(struct publication *publication, enum publication_state state);

/* Whether it is the user's own, or they are in its audience. */
bool publication_is_visible_to(const struct publication *publication,
                               const struct credentials *who);

/* NULL if there is none. */
struct publication *publication_named(uint32_t uid, const char *name);
struct publication *publication_with_id(uint64_t id);
struct copy *copy_on(const struct publication *publication, const struct worker_slot *slot);

/* The node of the first that has this serial number or a higher one. */
struct list *publications_from(uint64_t serial);

/* The new copy has no memory until copy_attach_memory(). */
gemmd_status copy_create(struct publication *publication, struct worker_slot *slot,
                         struct copy **copy, struct reason *why);

/* The copy now owns the descriptor, and its user is charged for the memory. */
void copy_attach_memory(struct publication *publication, struct copy *copy, int fd);
void copy_destroy(const struct publication *publication, struct copy *copy);

/* These three may free the publication. The first gives up its name. The second records that a
 * reader's reference to it has ended. The third frees whatever of it can never be opened again. */
void publication_withdraw(struct publication *publication);
void publication_drop_ref(struct publication *publication, const struct worker_slot *slot);
void publication_prune(struct publication *publication);

/* See store_retry.h. */
void publications_retry_saves(void);

/* Drops the copies that were on their way to a worker that has died. */
void publications_forget_worker(const struct worker_slot *slot);

#endif
