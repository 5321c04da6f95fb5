#include "client-lib/hipblaslt/events.h"

#include <dlfcn.h>

#include "client-lib/hipblaslt/free.h"

gemmd_status event_record(hipEvent_t event, hipStream_t native)
{
    int (*record)(hipEvent_t event, hipStream_t native);

    if (!event)
        return GEMMD_OK;

    void *found = find_hip_function(RTLD_DEFAULT, "hipEventRecord");
    if (!found)
        return FAIL(GEMMD_INVALID, "an event is given, but the program has not loaded HIP");
    memcpy((void *)&record, (const void *)&found, sizeof found);

    int error = record(event, native);
    return error ? FAIL(GEMMD_INVALID, "hipEventRecord failed with error %d", error) : GEMMD_OK;
}
