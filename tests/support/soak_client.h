/* A client that works without end through whatever befalls the daemon, and checks every result. */
#ifndef TESTS_SOAK_CLIENT_H
#define TESTS_SOAK_CLIENT_H

#include <stdatomic.h>

#include "tests/support/daemon.h"

/* In memory that it shares with the test. */
struct soak_score {
    _Atomic uint64_t requests, interruptions;
};

/* Exits with 1 at a wrong result, or an error that no restart explains. */
__attribute__((noreturn)) void soak(const struct daemon *daemon, uint64_t seed,
                                    struct soak_score *score);

#endif
