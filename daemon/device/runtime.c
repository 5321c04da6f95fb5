#include "daemon/device/runtime.h"

#include <ctype.h>
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "proto/base/util.h"
#include "proto/protocol.h"

struct gpu_calls gpu_calls;

static const struct binding_ops *open_binding;
static bool is_loaded;
static int init_error;

gemmd_status runtime_result(int error, const char *action, struct reason *why)
{
    if (error == GPU_SUCCESS)
        return GEMMD_OK;
    reason_set(why, "cannot %s: %s (%d)", action, open_binding->error_name(error), error);
    return error == GPU_OUT_OF_MEMORY ? GEMMD_NO_MEMORY : GEMMD_DEVICE_ERROR;
}

gemmd_status runtime_find_symbols(void *library, const struct symbol *symbols, size_t count,
                                  struct reason *why)
{
    for (size_t i = 0; i < count; i++) {
        void *found = dlsym(library, symbols[i].name);

        if (!found)
            return REFUSE(why, GEMMD_NO_DEVICE, "the runtime is too old: it lacks %s",
                          symbols[i].name);
        memcpy(symbols[i].pointer_address, &found, sizeof found);
    }
    return GEMMD_OK;
}

static void *load_library(const struct binding_ops *binding, const char *chosen, struct reason *why)
{
    const char *const only[] = {chosen, NULL};
    const char *const *names = *chosen ? only : binding->libraries;

    for (size_t i = 0; names[i]; i++) {
        void *library = dlopen(names[i], RTLD_NOW | RTLD_LOCAL);

        if (library)
            return library;
        if (i == 0)
            reason_set(why, "%s", dlerror());
    }
    return NULL;
}

gemmd_status runtime_open(const char *name, const char *library, const struct binding_ops **binding,
                          struct reason *why)
{
    *binding = open_binding = strcmp(name, cuda_binding.name) == 0 ? &cuda_binding : &hip_binding;
    if (open_binding->set_environment)
        open_binding->set_environment();

    void *loaded = load_library(open_binding, library, why);
    if (!loaded)
        return GEMMD_NO_DEVICE;
    is_loaded = true;
    TRY(open_binding->bind(loaded, why));
    init_error = gpu_calls.init(0);
    return runtime_result(init_error, "initialise the runtime", why);
}

bool read_pci_file(const char *pci_address, const char *name, char *line, int size)
{
    char path[96];

    snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/%s", pci_address, name);

    FILE *file = fopen(path, "re");
    bool is_read = file && fgets(line, size, file);
    if (file)
        fclose(file);
    return is_read;
}

static bool read_pci_number(const char *bus_id, const char *name, char digits[5])
{
    char line[16];

    return read_pci_file(bus_id, name, line, sizeof line) && sscanf(line, "0x%4s", digits) == 1;
}

static void locate(int ordinal, struct device_info *info)
{
    gpu_calls.bus_id(info->pci_address, sizeof info->pci_address - 1, ordinal);
    for (char *c = info->pci_address; *c; c++)
        *c = (char)tolower((unsigned char)*c);
}

/* A container may hide the bus. */
static void identify_chip(struct device_info *info)
{
    const char *bus_id = info->pci_address;
    char vendor[5], device[5];

    if (read_pci_number(bus_id, "vendor", vendor) && read_pci_number(bus_id, "device", device))
        snprintf(info->chip, sizeof info->chip, "%s:%s", vendor, device);
    else
        COPY_TEXT(info->chip, info->model);
}

gemmd_status runtime_describe(int ordinal, struct device_info *info, struct reason *why)
{
    TRY(runtime_result(open_binding->describe(ordinal, info), "describe the device", why));
    locate(ordinal, info);
    if (!*info->chip)
        identify_chip(info);
    return GEMMD_OK;
}

static gemmd_status describe_all(struct gpu_survey *survey)
{
    int count = 0;

    TRY(runtime_result(gpu_calls.device_count(&count), "count the devices", &survey->why_none));
    for (int i = 0; i < count && i < MAX_GPUS; i++)
        TRY(runtime_describe(i, &survey->gpus[i], &survey->why_none));
    survey->count = (unsigned)min_u64((uint64_t)count, MAX_GPUS);
    reason_set(&survey->why_none, "the runtime lists no devices");
    return GEMMD_OK;
}

void gpu_survey(const char *runtime, const char *library, struct gpu_survey *survey)
{
    const struct binding_ops *binding;
    gemmd_status status = runtime_open(runtime, library, &binding, &survey->why_none);

    if (status == GEMMD_OK)
        status = describe_all(survey);

    /* Under WSL all vendors share one node, so it counts only for a runtime that is installed. */
    const char *node = is_loaded && access(WSL_NODE, F_OK) == 0 ? WSL_NODE : binding->device_node;
    bool has_node = access(node, F_OK) == 0;
    bool denied = has_node && access(node, R_OK | W_OK) != 0;
    if (status != GEMMD_OK && denied)
        reason_set(&survey->why_none, "%s; this user may not open %s", survey->why_none.text, node);

    /* A runtime that can reach its driver and says "no device" has had them hidden on purpose. */
    survey->unusable =
        status != GEMMD_OK && (denied || ((has_node || *library) && init_error != GPU_NO_DEVICE));
}

void runtime_unmap_and_release(const struct allocation *allocation)
{
    gpu_calls.unmap(allocation->address, allocation->bytes);
    gpu_calls.memory_release(allocation->driver_handle);
}

void format_uuid(const unsigned char bytes[16], struct device_info *info)
{
    char *next = info->uuid;

    for (int i = 0; i < 16; i++)
        next +=
            snprintf(next, 4, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x", bytes[i]);
}
