/* A problem as a protobuf message, and back. */
#ifndef PROTO_PROBLEM_WIRE_H
#define PROTO_PROBLEM_WIRE_H

#include "gemmd.pb-c.h"
#include "proto/base/reason.h"
#include "proto/problem.h"

/* The message and the storage that it points into. */
struct wire_problem {
    Gemmd__Problem message;
    Gemmd__Layout layouts[ROLE_LIMIT];
    Gemmd__Layout *layout_list[ROLE_LIMIT];
};

void problem_to_wire(const gemmd_problem *problem, struct wire_problem *wire);
gemmd_status problem_from_wire(const Gemmd__Problem *message, gemmd_problem *problem,
                               struct reason *why);

#endif
