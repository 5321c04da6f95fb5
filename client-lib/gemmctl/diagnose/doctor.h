/* gemmctl doctor looks for why a client cannot reach the daemon (doctor_socket.c) and why a GPU is
 * not in use (doctor_devices.c), and gives a cure with each finding. The folder's other command,
 * selftest, checks a device's solutions against the reference (selftest.h). */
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
