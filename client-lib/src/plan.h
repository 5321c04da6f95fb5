#ifndef CLIENT_PLAN_H
#define CLIENT_PLAN_H

#include "client-lib/src/handles.h"

extern const struct object_class plan_class;

/* Copies a caller's problem, of whatever release, into this release's struct. */
gemmd_status import_problem(const gemmd_problem *problem, gemmd_problem *ours);

#endif
