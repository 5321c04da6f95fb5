/* What gemmctl selftest finds, and its report. */
#ifndef GEMMCTL_SELFTEST_H
#define GEMMCTL_SELFTEST_H

#include "client-lib/gemmctl/base/ask.h"

struct finding {
    const char *solution;
    unsigned passes;
    bool was_off, is_off;
    char *problem, *fault; /* of its first failure, or NULL */
};

struct findings {
    const Gemmd__Device *device;
    struct finding *items;
    size_t count;
    unsigned problems;
    double seconds;
};

void selftest_print(const struct findings *findings);
void selftest_print_json(const struct findings *findings);

#endif
