/* The descriptors that the library holds. A forked child closes them all at once, so that it
 * cannot keep its parent's connections or device memory alive. */
#ifndef CLIENT_OWNED_FDS_H
#define CLIENT_OWNED_FDS_H

/* Holds off fork(). Make a descriptor and add it between these two, without blocking. */
void owned_fds_lock(void);
void owned_fds_unlock(void);

/* Returns its argument, which may be -1 or already added. */
int owned_fds_add(int fd);

/* Takes the lock itself. Ignores -1. */
void owned_fds_close(int fd);

#endif
