/* The parts of gemmctl doctor. */
#ifndef GEMMCTL_DOCTOR_H
#define GEMMCTL_DOCTOR_H

#include "client-lib/gemmctl/base/admin.h"

enum verdict {
    FINE,
    NOTICE,
    PROBLEM
};

/* `advice` says what to do about it, and may be empty. */
__attribute__((format(printf, 3, 4))) void finding(enum verdict verdict, const char *advice,
                                                   const char *format, ...);

/* Looks where a client would. Returns the socket that answers, or NULL. The caller frees it, and
 * then answer_clear() must follow for the report. */
char *examine_sockets(struct answer *report);

/* The daemon's devices, and the machine's GPUs that are not among them. */
void examine_devices(const Gemmd__Report *report);

#endif
