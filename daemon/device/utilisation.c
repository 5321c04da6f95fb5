#include "daemon/device/utilisation.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/device/pci.h"
#include "kernels/runtime/runtime.h"

/* A reading below this shows that amdgpu's figure is not stuck. */
#define STUCK_PERCENT 90

struct nvml_rates {
    unsigned kernels, memory;
};

static struct {
    int (*init)(void);
    int (*find_device)(const char *pci_address, void **device);
    int (*read_rates)(void *device, struct nvml_rates *rates);
    void *device; /* NULL if NVML is missing or does not know the GPU */
    bool was_opened;
} nvml;

static void open_nvml(const char *pci_address)
{
    static const struct symbol symbols[] = {
        {"nvmlInit_v2", &nvml.init, FOR_DAEMON},
        {"nvmlDeviceGetHandleByPciBusId_v2", &nvml.find_device, FOR_DAEMON},
        {"nvmlDeviceGetUtilizationRates", &nvml.read_rates, FOR_DAEMON}};
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    struct reason unused;

    nvml.was_opened = true;
    if (!library ||
        runtime_find_symbols(library, symbols, COUNT_OF(symbols), FOR_DAEMON, &unused) !=
            GEMMD_OK ||
        nvml.init() != 0 || nvml.find_device(pci_address, &nvml.device) != 0)
        nvml.device = NULL;
}

int nvml_utilisation(const struct device_info *info)
{
    struct nvml_rates rates;

    if (!nvml.was_opened)
        open_nvml(info->pci_address);
    return nvml.device && nvml.read_rates(nvml.device, &rates) == 0 ? (int)rates.kernels
                                                                    : UTILISATION_UNKNOWN;
}

/* With some firmware, a Radeon reads as fully busy for as long as a process has several queues. So
 * its figure is believed only once it has been seen lower. The gfx9 chips have no such fault. */
int amdgpu_utilisation(const struct device_info *info)
{
    static bool is_believed;
    char line[16];

    if (!read_pci_file(info->pci_address, "gpu_busy_percent", line, sizeof line))
        return UTILISATION_UNKNOWN;

    int percent = (int)strtol(line, NULL, 10);
    is_believed |= percent < STUCK_PERCENT || strncmp(info->architecture, "gfx9", 4) == 0;
    return is_believed ? percent : UTILISATION_UNKNOWN;
}
