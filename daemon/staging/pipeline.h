/* Turning a cut into steps: copies up, kernels and copies down, on three streams at once. */
#ifndef DAEMON_STAGING_PIPELINE_H
#define DAEMON_STAGING_PIPELINE_H

#include "daemon/staging/cut.h"

#define ANY_SOLUTION (-1)

/* Whether the solution of that index can run every piece. */
bool pipeline_suits(const struct cut *cut, const struct catalogue *catalogue, unsigned solution);

/* With ANY_SOLUTION each piece gets its best. Returns the index of the last piece's. */
unsigned pipeline_lower(const struct cut *cut, const struct catalogue *catalogue, int solution,
                        const struct target *target, struct steps *steps);

#endif
