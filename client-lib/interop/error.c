#include "client-lib/interop/error.h"

#include <stdarg.h>
#include <stdio.h>

void set_error(const char *format, ...)
{
    char text[REASON_BYTES];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    gemmd_set_last_error(text);
}

gemmd_status call_result(const struct runtime *runtime, int error, const char *action)
{
    struct reason why;
    gemmd_status status = runtime_result(runtime, error, action, &why);

    return status == GEMMD_OK ? GEMMD_OK : FAIL(status, "%s", why.text);
}
