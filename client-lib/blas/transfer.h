/* Moves matrices between the program's memory and the device, through the window. One core copies
 * far more slowly than the bus, so several threads each take some columns at a time. */
#ifndef BLAS_TRANSFER_H
#define BLAS_TRANSFER_H

#include "client-lib/blas/call.h"
#include "client-lib/blas/session.h"

struct matrix {
    char *data;
    int64_t rows, columns, ld; /* as the program stores it; a column must fit a slot */
    gemmd_type type;
    enum part part;
    bool has_real_diagonal; /* as in herk, which neither reads nor leaves an imaginary part */
    uint64_t offset;        /* in the scratch buffer */
};

/* The columns that a failure left untouched. The others have been delivered whole. */
struct shortfall {
    struct range columns[MAX_COPIERS + 1];
    int count;
};

/* The leading dimension on the device, where the fastest kernels want aligned columns. */
int64_t device_ld(gemmd_type type, int64_t rows);

/* After a failure, these tell the tally why. */
bool transfer_to_device(const struct session *session, const struct matrix *matrix);
bool transfer_from_device(const struct session *session, const struct matrix *matrix,
                          struct shortfall *shortfall);

#endif
