/* Cuts a call into blocks that fit the device, and says which are left after a failure. */
#ifndef BLAS_BLOCKS_H
#define BLAS_BLOCKS_H

#include "client-lib/blas/transfer.h"

struct blocking {
    int64_t m, n, k;                    /* of the largest block; a triangle's are square */
    uint64_t b_offset, c_offset, bytes; /* in the scratch buffer, where A comes first */
};

struct blocking blocking_within(const struct blas_call *call, uint64_t max_bytes);

/* Blocks of C are numbered down each column of them. */
int64_t block_count(const struct blocking *blocking, const struct blas_call *call);

/* False for one that lies outside the triangle. */
bool block_at(const struct blocking *blocking, const struct blas_call *call, int64_t index,
              struct blas_call *block);

/* The range of k that starts at `first`. */
struct range block_depth(const struct blocking *blocking, const struct blas_call *block,
                         int64_t first);

/* Every element of C is either finished or as the program gave it, so beta applies just once. */
struct remainder {
    bool has_changed_c;
    struct blocking blocking;
    int64_t block;              /* the one that failed; those after it are untouched */
    struct shortfall shortfall; /* of that one */
};

typedef void (*piece_computer)(const struct blas_call *piece, void *context);

void remainder_compute(const struct remainder *remainder, const struct blas_call *call,
                       piece_computer compute, void *context);

#endif
