/* How published buffers are laid out in systemd's descriptor store, which keeps descriptors open
 * from one run of the daemon to the next.
 *
 * Each descriptor is stored under a short name that is made from a number, its stored_fd_id,
 * because systemd passes all the names in one environment variable of at most 128 KiB. One more
 * descriptor, the index, is a memfd of fixed-size rows. Each row holds a StoreRecord, which says
 * what the descriptor with a given ID is. An ID is used again only after all other free ones, long
 * after systemd has dropped it. So after a crash at any point, a descriptor has either its own
 * record or none. */
#ifndef DAEMON_FD_STORE_H
#define DAEMON_FD_STORE_H

#include <stdbool.h>

#include "control.pb-c.h"
#include "daemon/supervisor/workers/worker_slot.h"
#include "proto/base/reason.h"

/* Keeps a descriptor that an earlier daemon stored, if its name is one of ours. */
bool fd_store_inherit(const char *name, int fd);

/* The inherited descriptor with that ID, or NULL. Take it for the user by setting it to -1. The
 * pointer holds until a descriptor is removed. */
int *fd_store_inherited(uint64_t stored_fd_id, uint32_t uid);

/* Closes and removes the inherited descriptors that nobody has taken. */
void fd_store_discard_untaken(void);

struct stored_record {
    Control__StoreRecord *record;
    unsigned row; /* of the index, from 1 */
};

struct stored_records {
    struct stored_record *items;
    size_t count;
};

/* Call this once, before any record is written. */
struct stored_records fd_store_read_records(void);
void stored_records_free(struct stored_records *records);

/* Each use may fill 1/32 less of the store than the one before it. So a user who can publish
 * no more can still open buffers, and one who can open no more can still recover from a restart. */
enum store_use {
    STORE_FOR_RECOVERY,
    STORE_FOR_OPENING,
    STORE_FOR_COPIES
};

/* Whether the user may store so many more descriptors. Without systemd they may. */
gemmd_status fd_store_check_room(uint32_t uid, size_t more, enum store_use use, struct reason *why);

/* It takes any free place, so check for room first. The descriptor stays the caller's too. */
gemmd_status fd_store_add_descriptor(int fd, uint32_t uid, uint64_t *stored_fd_id,
                                     struct reason *why);

/* A record in which only the fields that name the device are set. */
Control__StoreRecord fd_store_record_for(const struct worker_slot *slot);

/* Rows are numbered from 1. If *row is 0, this finds a free one. */
gemmd_status fd_store_write_record(unsigned *row, const Control__StoreRecord *record,
                                   struct reason *why);

/* These two set their argument to 0, and do nothing if it is 0 already. */
void fd_store_remove_descriptor(uint64_t *stored_fd_id);
void fd_store_erase_record(unsigned *row);

/* See store_retry.h. */
void fd_store_retry_removals(void);

#endif
