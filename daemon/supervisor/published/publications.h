/* The published buffers: their names, and the descriptors that keep their memory alive.
 *
 * A pack is a publication with no name, whose memory holds several others, its parts. A part has no
 * copies of its own, and its pack lasts until the last part has ended. */
#ifndef DAEMON_PUBLICATIONS_H
#define DAEMON_PUBLICATIONS_H

#include "daemon/supervisor/clients/access.h"
#include "daemon/supervisor/workers/worker_slot.h"
#include "proto/publishing.h"

enum publication_state {
    PREPARING, /* it has yet to get its name, and nobody sees it */
    LOADING,   /* a client has claimed the name */
    PUBLISHED, /* it ends with its last reader */
    KEPT,
    WITHDRAWN, /* it has no name, and ends with its last reader */
};

/* What one device has of a publication. */
struct copy {
    struct list node;
    struct worker_slot *slot;
    int fd;               /* -1 until it has arrived */
    uint64_t hold_count;  /* on this device, with those on its parts */
    uint64_t tag;         /* of its descriptor in the descriptor store; 0: none */
    unsigned row;         /* of its record there; 0: none */
    gemmd_status failure; /* to arrive; the next to ask is told */
    char *why_failed;
};

struct publication {
    struct list node;
    uint64_t serial; /* rises along the list */
    enum publication_state state;
    uint32_t uid, gid;
    gemmd_audience audience;
    char name[GEMMD_MAX_NAME_BYTES + 1], description[GEMMD_MAX_NAME_BYTES + 1];
    uint64_t client;         /* the one that loads or published it */
    struct list client_node; /* among that client's claims, or its parts that await their names */
    uint64_t id, bytes;
    struct list copies, holds;

    struct publication *pack; /* of a part, as are the next two */
    uint64_t offset;
    unsigned row; /* of its record in the descriptor store; 0: none */

    uint64_t part_count, named_part_count, part_bytes; /* of a pack */
};

#define PUBLICATION_AT(at) CONTAINER_OF(at, struct publication, node)
#define COPY_AT(at) CONTAINER_OF(at, struct copy, node)

/* The oldest first, so a pack comes before its parts. */
extern struct list publications;

/* What a user has published, or would add to that. */
struct room {
    uint64_t bytes, allocations, names;
};

static inline bool is_pack(const struct publication *publication)
{
    return !*publication->name;
}

/* The one whose copies hold its contents. */
static inline struct publication *memory_of(struct publication *publication)
{
    return publication->pack ? publication->pack : publication;
}

/* Its weight among the parts that share its pack's memory. */
static inline uint64_t part_bytes_of(const struct publication *part)
{
    return round_up(max_u64(part->bytes, 1), PART_ALIGNMENT);
}

gemmd_status publications_check_room(uint32_t uid, struct room more, struct reason *why);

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
bool publication_is_for(const struct publication *publication, const struct credentials *who);

/* NULL if there is none. */
struct publication *publication_named(uint32_t uid, const char *name);
struct publication *publication_numbered(uint64_t id);
struct copy *copy_on(const struct publication *publication, const struct worker_slot *slot);

/* The node of the first that has this serial number or a higher one. */
struct list *publications_from(uint64_t serial);

/* It has yet to arrive. */
gemmd_status copy_create(struct publication *publication, struct worker_slot *slot,
                         struct copy **copy, struct reason *why);

/* Takes the descriptor. */
void copy_arrive(const struct publication *publication, struct copy *copy, int fd);
void copy_destroy(const struct publication *publication, struct copy *copy);

/* These three may destroy it. The first frees its name, and the second is told that one of its
 * holds on a device has ended. */
void publication_withdraw(struct publication *publication);
void publication_lose_hold(struct publication *publication, const struct worker_slot *slot);
void publication_prune(struct publication *publication);

/* Its clients' handles and claims have gone with it, as have the copies that it was making. */
void publications_forget_worker(const struct worker_slot *slot);

#endif
