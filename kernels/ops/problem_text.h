/* A problem as one line, for the tuning store, the config and reports:
 *
 *     matmul m=4096 n=16 k=4096 type=bf16 trans_a=T a.ld=4104 bias.type=f32 unaligned=b,d
 *
 * The names are gemmd_problem's members, and those that are left out are 0. */
#ifndef KERNELS_OPS_PROBLEM_TEXT_H
#define KERNELS_OPS_PROBLEM_TEXT_H

#include "kernels/ops/problem_key.h"

/* Enough for every member at its longest. */
#define PROBLEM_TEXT_BYTES 5120

struct problem_text {
    char text[PROBLEM_TEXT_BYTES];
};

void key_to_text(const struct problem_key *key, struct problem_text *out);
gemmd_status key_from_text(const char *text, struct problem_key *key, struct reason *why);

/* Applies "name=value" settings with white space between them, and leaves the rest as it is. */
gemmd_status problem_apply_text(const char *settings, gemmd_problem *problem,
                                uint64_t *unaligned_roles, struct reason *why);

/* Adds to the end of the text. */
__attribute__((format(printf, 2, 3))) void text_append(struct problem_text *out, const char *format,
                                                       ...);

#endif
