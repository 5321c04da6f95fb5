/* What an administrator does to a private daemon. */
#ifndef TESTS_ADMIN_CALLS_H
#define TESTS_ADMIN_CALLS_H

#include "tests/support/daemon.h"

struct name {
    char text[128];
};

/* On success answer_clear() must follow. */
gemmd_status daemon_ask(const struct daemon *daemon, Gemmd__Request request,
                        Gemmd__Reply__BodyCase expected, struct answer *answer);

/* On the default device. `chosen` may be NULL. */
gemmd_status daemon_tune(const struct daemon *daemon, const char *problem, struct name *chosen);

gemmd_status daemon_adjust(const struct daemon *daemon, Gemmd__Adjust adjust);

/* An empty problem stands for all. Returns how many results went. */
uint64_t daemon_forget(const struct daemon *daemon, const char *problem);

/* These give up if they fail, and answer_clear() must follow. The first has one page. */
const Gemmd__TuningList *daemon_tunings(const struct daemon *daemon, struct answer *answer);
const Gemmd__Activity *daemon_activity(const struct daemon *daemon, struct answer *answer);

/* Waits for the store to hold so many. False if it has not within some seconds. */
bool daemon_has_results(const struct daemon *daemon, size_t count);

/* Ends it with the signal, and launches it again on the same folder. */
void daemon_restart(struct daemon *daemon, int signal);

/* How many lines of a log that it was told to keep contain the text. */
unsigned daemon_logged(const struct daemon *daemon, const char *part);

#endif
