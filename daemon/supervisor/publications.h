/* The published buffers: their names, and the descriptors that keep their memory alive. */
#ifndef DAEMON_PUBLICATIONS_H
#define DAEMON_PUBLICATIONS_H

#include "daemon/supervisor/errand.h"
#include "daemon/supervisor/post.h"
#include "proto/publishing.h"

enum publication_state {
    LOADING,   /* a client has claimed the name */
    PUBLISHED, /* it ends with its last handle */
    KEPT,
    WITHDRAWN, /* it has lost its name, and ends with its last handle */
};

/* What one device has of a publication. */
struct copy {
    struct list node;
    struct post *post;
    int fd; /* -1 until it has arrived */
    uint64_t handles;
    unsigned slot;        /* in the descriptor store, from 1; 0: none */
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
    uint64_t client;     /* the one that loads or published it */
    struct post *origin; /* that client's device */
    uint64_t id, bytes;
    struct list copies;
    uint64_t awaited_handles; /* that went with a worker, and whose readers may yet come back */
};

/* In the state LOADING. */
gemmd_status publication_create(uint32_t uid, const char *name, struct publication **publication,
                                struct reason *why);

/* Finds or makes the one that an earlier daemon recorded, with a copy that has yet to arrive. */
gemmd_status publication_restore(const Control__Deposit *record, struct post *post,
                                 struct copy **copy, struct reason *why);

/* Whether it is the user's own, or they are in its audience. */
bool publication_is_for(const struct publication *publication, const struct credentials *who);

/* NULL if there is none. */
struct publication *publication_named(uint32_t uid, const char *name);
struct publication *publication_numbered(uint64_t id);
struct copy *copy_on(const struct publication *publication, const struct post *post);

/* It has yet to arrive. */
gemmd_status copy_create(struct publication *publication, struct post *post, struct copy **copy,
                         struct reason *why);

/* Takes the descriptor. */
void copy_arrive(const struct publication *publication, struct copy *copy, int fd);
void copy_destroy(const struct publication *publication, struct copy *copy);

/* Frees its name. These two may destroy it. */
void publication_withdraw(struct publication *publication);
void publication_close_handle(struct publication *publication, const struct post *post);

void publications_drop_claims(uint64_t client);

/* Its clients' handles and claims have gone with it, as have the copies that it was making. */
void publications_forget_worker(const struct post *post);

void publications_send_list(struct errand *errand);

#endif
