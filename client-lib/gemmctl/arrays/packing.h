/* Publishing arrays from files. They are packed side by side, since memory is published in
 * multiples of 2 MiB, and each gets its name only when all are on the device. */
#ifndef GEMMCTL_PACKING_H
#define GEMMCTL_PACKING_H

#include <stdbool.h>

#include <gemmd/gemmd.h>

/* An array in a file, and what it is to be published as. */
struct item {
    char *name, *description, *path;
    uint64_t offset, bytes;
    unsigned swapped_bytes; /* the size of each number, if it is in a foreign byte order */
};

struct load {
    struct item *items;
    size_t count;
    gemmd_audience audience;
    bool replaces;
};

/* Publishes all of them, or exits having published none. Returns the memory that they take. */
uint64_t publish_packed(gemmd_conn conn, const struct load *load);

#endif
