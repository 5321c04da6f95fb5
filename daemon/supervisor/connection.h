/* A connection while the supervisor has it: until its hello sends it to a worker, or for good if
 * it asks to administer. */
#ifndef DAEMON_CONNECTION_H
#define DAEMON_CONNECTION_H

/* Takes the socket. */
void connection_open(int socket);

/* Tries again for those whose device was not ready. */
void connections_retry(void);

void connections_close(void);

#endif
