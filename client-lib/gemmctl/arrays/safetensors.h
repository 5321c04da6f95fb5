/* The .safetensors format: a length, a header of JSON, and the tensors' bytes. */
#ifndef GEMMCTL_SAFETENSORS_H
#define GEMMCTL_SAFETENSORS_H

#include <stdio.h>

#include "client-lib/gemmctl/arrays/npy.h"

/* In row-major order, and little-endian. */
struct tensor {
    char *name;
    const char *type; /* gemmd's name for it, where it has one */
    struct shape shape;
    uint64_t offset, bytes; /* in the file */
};

struct tensors {
    struct tensor *items;
    size_t count;
};

/* Reads and checks the header. Exits with a message that names the file if anything is wrong. */
struct tensors safetensors_read(FILE *file, const char *path);
void tensors_free(struct tensors *tensors);

#endif
