/* What tuning and statistics know a problem by: all of a call but its data, its scalars and its
 * kinds of buffer. Every way of describing one problem gives the same key. */
#ifndef KERNELS_OPS_PROBLEM_KEY_H
#define KERNELS_OPS_PROBLEM_KEY_H

#include "kernels/ops/call.h"

/* No solution asks more of an address than this. */
#define KEY_ALIGNMENT 16

#define KEY_SETTING_BYTES 16

struct key_layout {
    gemmd_type type;
    gemmd_order order;
    uint64_t ld, batch_stride, outer_stride;
};

/* Only its first key_bytes() have a meaning. */
struct problem_key {
    uint64_t sizes[SIZE_COUNT];
    uint64_t roles, unaligned_roles;
    uint8_t settings[KEY_SETTING_BYTES];
    struct key_layout layouts[ROLE_LIMIT]; /* one for each of the roles, with no gaps */
};

/* Of this call alone, even in a group. False if an alpha of 0 has left it no problem to solve. */
bool key_of_call(const struct call *call, struct problem_key *key);

/* Checks the problem, whose optional operands are those that it describes. */
gemmd_status key_of_problem(const gemmd_problem *problem, uint64_t unaligned_roles,
                            struct problem_key *key, struct reason *why);

/* The briefest problem that has this key. */
void key_problem(const struct problem_key *key, gemmd_problem *problem);

/* A call on operands at these aligned addresses, or up to KEY_ALIGNMENT bytes past them. With no
 * addresses it serves only to rank solutions by. */
gemmd_status key_call(const struct problem_key *key, const uint64_t addresses[ROLE_LIMIT],
                      struct call *call, struct reason *why);

size_t key_bytes(const struct problem_key *key);
bool keys_equal(const struct problem_key *a, const struct problem_key *b);
uint64_t key_hash(const struct problem_key *key);

/* The same for problems that differ only in their sizes, and in strides that go with those. */
uint64_t key_hash_without_sizes(const struct problem_key *key);

#endif
