#ifndef HIPBLASLT_HANDLE_H
#define HIPBLASLT_HANDLE_H

#include "client-lib/hipblaslt/numerics.h"

struct handle {
    struct session *session; /* the one that it holds; a call uses the current device's */
    int32_t compute_units, has_uniform_sum_order;
    struct numerics numerics;
};

#endif
