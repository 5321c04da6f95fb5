/* The ways in which people name a GPU: by its number, its UUID or its PCI address. */
#ifndef DAEMON_SELECTOR_H
#define DAEMON_SELECTOR_H

#include <stdbool.h>

#include "gemmd.pb-c.h"

enum selector_kind {
    BY_INDEX,
    BY_UUID,
    BY_PCI_ADDRESS
};

struct selector {
    enum selector_kind kind;
    int index;
    char digits[33];  /* the UUID's first, in lower case and without dashes */
    uint64_t address; /* domain, bus, device and function */
};

bool selector_parse(const char *text, struct selector *selector);

/* `index` is the device's in whichever numbering applies. `device` may be NULL. */
bool selector_matches(const struct selector *selector, int index, const Gemmd__Device *device);

#endif
