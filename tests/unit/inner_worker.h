/* The CPU's worker as threads of this very process, with a mock of its supervisor.
 * ThreadSanitizer sees only one process, and knows memory only by its address. So a program with
 * this is linked to wrap mmap() and munmap(), and both sides get one mapping of what they share. */
#ifndef TESTS_INNER_WORKER_H
#define TESTS_INNER_WORKER_H

#include <gemmd/gemmd.h>

/* Once in a process, since a worker's state is static. Gives its one client. */
gemmd_conn inner_worker_start(void);

/* Returns its exit status. */
int inner_worker_stop(void);

#endif
