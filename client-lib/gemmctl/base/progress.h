/* A progress bar on standard error, if that is a terminal. */
#ifndef GEMMCTL_PROGRESS_H
#define GEMMCTL_PROGRESS_H

#include <stddef.h>

/* `doing` must be ASCII. */
void progress_show(size_t done, size_t total, const char *doing);

/* Call it before anything else is printed. */
void progress_clear(void);

#endif
