#include "tests/bench/common/health.h"

#include <dlfcn.h>

#include "tests/bench/common/cublaslt.h"
#include "tests/bench/common/harness.h"

/* NVML's reasons: slowed by the hardware, by heat (two kinds) and by the power supply's brake. */
#define THROTTLE_REASONS 0xe8
#define MULTIPROCESSOR_CLOCK 1

static struct {
    int (*init)(void);
    int (*device)(const char *bus, void **device);
    int (*reasons)(void *device, unsigned long long *reasons);
    int (*clock)(void *device, int which, unsigned *mhz);
} nvml;

static bool find_symbol(void *library, const char *name, void *pointer_address)
{
    void *found = dlsym(library, name);

    memcpy(pointer_address, &found, sizeof found);
    return found != NULL;
}

/* The library comes with the driver, so a machine that only builds does not have it. */
static void *open_nvml_device(void)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW), *device;
    char bus[32];

    CUDA_MUST(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
    if (library && find_symbol(library, "nvmlInit_v2", &nvml.init) &&
        find_symbol(library, "nvmlDeviceGetHandleByPciBusId_v2", &nvml.device) &&
        find_symbol(library, "nvmlDeviceGetCurrentClocksThrottleReasons", &nvml.reasons) &&
        find_symbol(library, "nvmlDeviceGetClockInfo", &nvml.clock) && nvml.init() == 0 &&
        nvml.device(bus, &device) == 0)
        return device;
    puts("# the card's health cannot be read");
    return NULL;
}

void warn_if_throttled(void)
{
    static void *device;
    static bool tried;
    unsigned long long reasons;
    unsigned mhz;

    if (!tried)
        device = open_nvml_device();
    tried = true;
    if (device && nvml.reasons(device, &reasons) == 0 && (reasons & THROTTLE_REASONS) &&
        nvml.clock(device, MULTIPROCESSOR_CLOCK, &mhz) == 0)
        printf("# the card is slowed by heat or its hardware (%#llx), to %u MHz\n", reasons, mhz);
}
