/* Which releases of HIP gemmd works with, for the daemon and the interop library alike. */
#ifndef PROTO_HIP_RELEASES_H
#define PROTO_HIP_RELEASES_H

#include "proto/base/reason.h"
#include "proto/base/util.h"

/* As hipRuntimeGetVersion() gives it. The last part is a build number, not ROCm's third digit. */
#define HIP_VERSION_OF(major, minor, build) ((major)*10000000 + (minor)*100000 + (build))
#define HIP_VERSION_FORMAT "%d.%d.%d"
#define HIP_VERSION_PARTS(version) \
    (version) / 10000000, (version) / 100000 % 100, (version) % 100000

/* GEMMD_UNSUPPORTED for a release that cannot work. */
static inline gemmd_status hip_check_release(int version, struct reason *why)
{
    static const struct {
        int first, fixed_in;
        const char *flaw;
    } refused[] = {
        {0, HIP_VERSION_OF(6, 2, 0), "ROCm before 6.2 cannot share memory by descriptor"},
        {HIP_VERSION_OF(6, 2, 0), HIP_VERSION_OF(6, 3, 0),
         "ROCm 6.2 aborts on importing shared memory, and never frees it"},
        {HIP_VERSION_OF(6, 4, 0), HIP_VERSION_OF(6, 4, 43484),
         "ROCm 6.4.0 and 6.4.1 never free shared memory"},
    };

    for (size_t i = 0; i < COUNT_OF(refused); i++)
        if (version >= refused[i].first && version < refused[i].fixed_in)
            return REFUSE(why, GEMMD_UNSUPPORTED,
                          "HIP is version " HIP_VERSION_FORMAT
                          ", but %s; install ROCm 6.3, or 6.4.2 or later",
                          HIP_VERSION_PARTS(version), refused[i].flaw);
    return GEMMD_OK;
}

#endif
