/* A message to systemd can fail, as while it restarts itself, and its descriptor store can be full.
 * What could not be stored or removed is marked where it is kept, and tried again until it works.
 */
#ifndef DAEMON_STORE_RETRY_H
#define DAEMON_STORE_RETRY_H

/* Call this after marking something. */
void store_retry_later(void);

void store_retry_now(void);

#endif
