/* The supervisor is the daemon's first process. It listens on the socket, keeps one worker
 * process running for each device, and hands each client's connection to one of them. It never
 * loads a GPU runtime, so it survives whatever a GPU does to a worker. For that reason it also
 * keeps what must outlive a worker: the published buffers and the tuning results.
 *
 * All of it runs on one libuv loop, so it needs no locks. Only the writing of the tuning store
 * is done on another thread. Three kinds of event drive it:
 *
 * - A new connection goes to connection.c, which reads the hello, picks a device and passes the
 *   socket to that device's worker. From then on the client talks only to the worker.
 * - A request on an admin connection, such as gemmctl makes, goes to admin.c. It is answered by
 *   report.c, reload.c or one of the folders, or relay.c forwards it to workers.
 * - A worker's message, start or death goes to worker_events.c.
 *
 * The folders are layers. Each uses only those on the lines below it:
 *
 *   published/, results/   published buffers; tuning results
 *   workers/, clients/     devices and their workers; the socket and who may use it
 *   config/                the settings, and the state that all share */
#ifndef DAEMON_SUPERVISOR_H
#define DAEMON_SUPERVISOR_H

/* Runs with supervisor.config until a signal stops it. Returns the exit status. */
int supervisor_main(void);

#endif
