/* What the environment asks for, read at the first call. */
#ifndef BLAS_SETTINGS_H
#define BLAS_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

struct settings {
    double min_flops, min_flops_per_byte; /* of a call that is sent */
    bool accepts_cpu;
    uint64_t device_bytes; /* the most that a call may take */
};

const struct settings *settings(void);

#endif
