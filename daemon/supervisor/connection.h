/* A client's connection while the supervisor has it. After the hello, it waits until its
 * device's worker is ready, proves its right to a GPU if it must, and is handed over to that
 * worker. An admin connection stays here for good. */
#ifndef DAEMON_CONNECTION_H
#define DAEMON_CONNECTION_H

/* Starts serving a newly accepted socket, which it then owns. */
void connection_open(int socket);

/* Tries again to hand over the connections whose device was not ready. */
void connections_retry(void);

void connections_close(void);

#endif
