/* Loading CUDA or HIP into the daemon, and what the daemon must do differently for each. A process
 * loads only one of them. */
#ifndef DAEMON_GPU_VENDOR_H
#define DAEMON_GPU_VENDOR_H

#include "daemon/device/device.h"
#include "kernels/runtime/runtime.h"

struct gpu_vendor {
    const struct runtime *runtime;
    const char *libraries[6];         /* the names to try in turn; ends with NULL */
    const char *device_node;          /* exists where the vendor's kernel driver has a device */
    const char *virtual_memory_needs; /* for the refusal of a driver that lacks it */
    int64_t max_probe_ns;             /* that an empty kernel takes on an idle GPU */
    bool remembers_freed_ranges;      /* see gpu_addresses.c */
    bool may_leak_memory;             /* in some release, so that a worker checks its own */

    /* Comes before the library is loaded. NULL where there is nothing to set. */
    void (*set_environment)(void);
    unsigned (*max_streams)(void); /* that can run without waiting for one another */
    int (*utilisation)(int ordinal, const struct device_info *info);
};

/* The process's vendor and its runtime, which gpu_load_runtime() sets even if it fails. */
extern const struct gpu_vendor *gpu_vendor;
extern const struct runtime *gpu_runtime;

/* Loads and initialises the runtime of this name. An empty `library` means its usual names. */
gemmd_status gpu_load_runtime(const char *name, const char *library, struct reason *why);

gemmd_status gpu_describe(int ordinal, struct device_info *info, struct reason *why);

static inline gemmd_status gpu_result(int error, const char *action, struct reason *why)
{
    return runtime_result(gpu_runtime, error, action, why);
}

#endif
