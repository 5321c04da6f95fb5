/* A problem as the gemmctl command that runs it again. */
#ifndef KERNELS_OPS_BENCH_LINE_H
#define KERNELS_OPS_BENCH_LINE_H

#include "kernels/ops/problem_text.h"

/* `scalars` are a call's, or NULL for the defaults. */
void bench_line(const struct problem_key *key, const double scalars[SCALAR_COUNT],
                struct problem_text *out);

/* Whether gemmctl bench gives a whole batch the same operand, unless it is told a stride. */
bool bench_shares_operand(const gemmd_problem *problem, gemmd_role role);

/* hipblaslt-bench's number for the mode, or its name where hipBLASLt lacks it. */
const char *bench_scale_word(gemmd_scale_mode mode);

#endif
