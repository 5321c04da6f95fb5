#ifndef CLIENT_ERROR_H
#define CLIENT_ERROR_H

#include <stdbool.h>
#include <stddef.h>

#include "proto/base/reason.h"

/* What gemmd_last_error() returns in this thread. */
struct reason *last_error(void);

#define FAIL(status, ...) REFUSE(last_error(), status, __VA_ARGS__)

/* Such a refusal may pass, and changes nothing. */
static inline bool is_shortage(gemmd_status status)
{
    return status == GEMMD_NO_MEMORY || status == GEMMD_LIMIT;
}

#define REQUIRE(pointer)                                              \
    do {                                                              \
        if (!(pointer))                                               \
            return FAIL(GEMMD_INVALID, #pointer " must not be NULL"); \
    } while (0)

/* Copies a caller's struct that begins with struct_size. An older, shorter one is padded with
 * zeros; a newer, longer one is accepted if it sets nothing that this release lacks. */
gemmd_status import_struct(const char *name, const void *theirs, void *ours, size_t our_size);

/* The other way: fills as much as the caller's struct_size has room for. */
gemmd_status export_struct(const char *name, const void *ours, size_t our_size, void *theirs);

#endif
