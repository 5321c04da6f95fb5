/* NumPy's .npy files. These exit with a message that names the file if anything is wrong. */
#ifndef GEMMCTL_NPY_H
#define GEMMCTL_NPY_H

#include "proto/base/reason.h"

#include <stdbool.h>
#include <stdio.h>

#define MAX_AXES 32

struct shape {
    int rank;
    uint64_t axes[MAX_AXES];
};

struct shape_text {
    char text[MAX_AXES * 24];
};

struct npy_dtype {
    const char *code;       /* in a header, as in "f8" */
    const char *numpy_name; /* for messages, as in "float64" */
    const char *name;       /* in the style of gemmd's types, as in "f64" */
    gemmd_type type;        /* of a real or complex float that NumPy knows; else 0 */
};

struct array {
    const char *path;
    const struct npy_dtype *dtype;
    gemmd_type type; /* the dtype's, or what the caller knows raw elements to be */
    char kind;       /* NumPy's: f, c, i, u, b, or V for raw bytes */
    unsigned item_bytes;
    unsigned swapped_bytes; /* the size of each number, if it is in a foreign byte order */
    bool fortran_order;
    struct shape shape;
    unsigned char *data; /* in this machine's byte order */
};

/* "-" is standard input. */
struct array npy_read(const char *path);

/* Fills in all but the data, at which it leaves the file, and returns the data's size. */
uint64_t npy_read_header(FILE *file, struct array *array);

/* Turns numbers from one byte order to the other. */
void reverse_items(unsigned char *data, uint64_t count, unsigned item_bytes);

/* The file appears whole or not at all, and "-" is standard output. `data` is in C order, of a type
 * that NumPy has. */
void npy_write(const char *path, const struct shape *shape, gemmd_type type, const void *data);

/* NULL if NumPy has no such type. */
const struct npy_dtype *npy_dtype_named(const char *name);

/* The array in C order as `type`, broadcast to `shape`, which it must fit. Free the result. It
 * exits if a value is beyond the range of an integer type. */
void *array_gather(const struct array *array, const struct shape *shape, gemmd_type type);

/* Exits if the count overflows. */
uint64_t shape_elements(const struct shape *shape);

/* As Python prints a tuple. */
struct shape_text shape_text(const struct shape *shape);

/* Parses the Python dictionary that heads a file. */
bool npy_parse_header(const char *text, struct array *array, struct reason *why);

#endif
