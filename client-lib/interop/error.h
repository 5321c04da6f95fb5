/* Inside the library a failure is a gemmd_status, with a sentence in gemmd_last_error(). */
#ifndef INTEROP_ERROR_H
#define INTEROP_ERROR_H

#include <gemmd/foreign.h>

#include "kernels/runtime/runtime.h"

#define FAIL(status, ...) (set_error(__VA_ARGS__), (gemmd_status)(status))
__attribute__((format(printf, 1, 2))) void set_error(const char *format, ...);

#define REQUIRE(pointer)                                              \
    do {                                                              \
        if (!(pointer))                                               \
            return FAIL(GEMMD_INVALID, #pointer " must not be NULL"); \
    } while (0)

/* Turns a runtime's error into a status and "cannot <action>: <error>". */
gemmd_status call_result(const struct runtime *runtime, int error, const char *action);

/* Returns the error of a call that was allowed to fail. HIP also keeps it as the thread's last
 * error, which is cleared so that the program does not take the failure for one of its own. */
static inline int hide_from_program(const struct runtime *runtime, int error)
{
    if (error && runtime->take_last_error)
        runtime->take_last_error();
    return error;
}

#endif
