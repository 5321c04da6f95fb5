/* The binding to AMD's HIP runtime. */
#include <stdlib.h>
#include <string.h>

#include "daemon/device/runtime.h"
#include "daemon/device/utilisation.h"
#include "proto/hip_mapping.h"

enum {
    ATTRIBUTE_COMPUTE_MODE = 6,
    ATTRIBUTE_VIRTUAL_MEMORY = 89,
    COPY_DEFAULT = 4,
};

/* Streams beyond HIP's four hardware queues would share them, and wait for one another's work. This
 * many gives each stream its own, on a device with the fewest stream slots. A GPU has about two
 * dozen for all programs, and slows them all once they want more. */
#define QUEUES_VARIABLE "GPU_MAX_HW_QUEUES"
#define DEFAULT_QUEUES "10"

/* What we use of hipDeviceProp_t as ROCm 6.0 laid it out, which later releases keep as R0600. */
struct properties {
    char name[256];
    unsigned char uuid[16];
    char unused_1[16];
    size_t memory_bytes;
    char unused_2[92];
    int compute_units;
    char unused_3[768];
    char architecture[256]; /* with features, as in "gfx942:sramecc+:xnack-" */
    char unused_4[56];
};

_Static_assert(offsetof(struct properties, memory_bytes) == 288 &&
                   offsetof(struct properties, compute_units) == 388 &&
                   offsetof(struct properties, architecture) == 1160 &&
                   sizeof(struct properties) == 1472,
               "the layout is HIP's");

/* HIP tells only of the L2, not of the much larger cache behind it, so that is guessed. */
#define MEMORY_PER_CACHE_BYTE 256
#define MAX_CACHE_BYTES (UINT64_C(256) << 20)

static struct {
    int (*version)(int *version);
    const char *(*error_name)(int error);
    int (*properties)(struct properties *properties, int ordinal);
    int (*attribute)(int *value, int attribute, int ordinal);
    int (*set_device)(int ordinal);
    int (*copy)(uint64_t to, uint64_t from, size_t bytes, int kind, void *stream);
    int (*copy_lines)(uint64_t to, size_t to_pitch, uint64_t from, size_t from_pitch,
                      size_t line_bytes, size_t lines, int kind, void *stream);
} hip;

static int version;
static struct hip_mapper mapper;

#define AS_SYMBOL(member, cuda_name, hip_name, parameters) {#hip_name, &gpu_calls.member},
static const struct symbol symbols[] = {{"hipGetErrorName", &hip.error_name},
                                        {"hipGetDevicePropertiesR0600", &hip.properties},
                                        {"hipSetDevice", &hip.set_device},
                                        {"hipMemcpyAsync", &hip.copy},
                                        {"hipMemcpy2DAsync", &hip.copy_lines},
                                        {"hipDeviceGetAttribute", &hip.attribute},
                                        GPU_CALL_LIST(AS_SYMBOL)};

static void hip_set_environment(void)
{
    setenv(QUEUES_VARIABLE, DEFAULT_QUEUES, false);
}

static gemmd_status hip_bind(void *library, struct reason *why)
{
    TRY(runtime_find_symbols(library, &(struct symbol){"hipRuntimeGetVersion", &hip.version}, 1,
                             why));
    hip.version(&version);
    if (hip_check_release(version, why) != GEMMD_OK)
        return GEMMD_NO_DEVICE;
    TRY(runtime_find_symbols(library, symbols, COUNT_OF(symbols), why));
    hip_mapper_bind(&mapper, library, version);
    return GEMMD_OK;
}

static const char *hip_error_name(int error)
{
    return hip.error_name(error);
}

static int hip_describe(int ordinal, struct device_info *info)
{
    struct properties properties;
    int error = hip.properties(&properties, ordinal);

    if (error)
        return error;
    COPY_TEXT(info->model, properties.name);
    COPY_TEXT(info->architecture, properties.architecture);
    info->architecture[strcspn(info->architecture, ":")] = '\0';
    snprintf(info->runtime_version, sizeof info->runtime_version, HIP_VERSION_FORMAT,
             HIP_VERSION_PARTS(version));
    format_uuid(properties.uuid, info);
    info->compute_units = (uint32_t)properties.compute_units;
    info->memory_bytes = properties.memory_bytes;
    info->cache_bytes = min_u64(info->memory_bytes / MEMORY_PER_CACHE_BYTE, MAX_CACHE_BYTES);
    return GPU_SUCCESS;
}

static bool hip_runs_code_for(const struct device_info *info, const char *code_architecture)
{
    return strcmp(info->architecture, code_architecture) == 0;
}

static int hip_enter(int ordinal)
{
    return hip.set_device(ordinal);
}

/* 0 if HIP cannot tell. */
static int attribute_of(int ordinal, int attribute)
{
    int value;

    return hip.attribute(&value, attribute, ordinal) == GPU_SUCCESS ? value : 0;
}

static int hip_compute_mode(int ordinal)
{
    return attribute_of(ordinal, ATTRIBUTE_COMPUTE_MODE);
}

static bool hip_has_virtual_memory(int ordinal)
{
    return attribute_of(ordinal, ATTRIBUTE_VIRTUAL_MEMORY);
}

static unsigned hip_max_streams(void)
{
    const char *queues = getenv(QUEUES_VARIABLE);

    return queues ? (unsigned)strtoul(queues, NULL, 10) : 0;
}

static int hip_utilisation(int ordinal, const struct device_info *info)
{
    (void)ordinal;
    return amdgpu_utilisation(info);
}

static int hip_import(uint64_t *handle, int fd)
{
    return hip_mapper_import(&mapper, handle, fd);
}

static int hip_map(const struct allocation *allocation)
{
    return hip_mapper_map(&mapper, allocation->address, allocation->bytes,
                          allocation->driver_handle);
}

static void hip_unmap_and_release(const struct allocation *allocation)
{
    if (allocation->is_imported)
        hip_mapper_free_import(&mapper, allocation->address, allocation->bytes,
                               allocation->driver_handle);
    else
        runtime_unmap_and_release(allocation);
}

static int hip_copy(uint64_t to, uint64_t from, size_t bytes, void *stream)
{
    return hip.copy(to, from, bytes, COPY_DEFAULT, stream);
}

static int hip_copy_lines(const struct transfer_args *args, void *stream)
{
    return hip.copy_lines(args->to, args->to_pitch, args->from, args->from_pitch, args->line_bytes,
                          args->lines, COPY_DEFAULT, stream);
}

const struct binding_ops hip_binding = {
    .name = "hip",
    /* The last is opened only to say that it is too old. */
    .libraries = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so",
                  "/opt/rocm/lib/libamdhip64.so", "libamdhip64.so.5"},
    .device_node = "/dev/kfd",
    .virtual_memory_needs = "version 1.15 of the kernel's KFD interface, as in AMD's amdgpu-dkms "
                            "package, and a libdrm that has amdgpu_device_get_fd",
    .max_probe_ns = 250 * NS_PER_US, /* a generous guess */
    .remembers_freed_ranges = true,
    .may_leak_memory = true,
    .set_environment = hip_set_environment,
    .bind = hip_bind,
    .error_name = hip_error_name,
    .describe = hip_describe,
    .runs_code_for = hip_runs_code_for,
    .enter = hip_enter,
    .compute_mode = hip_compute_mode,
    .has_virtual_memory = hip_has_virtual_memory,
    .max_streams = hip_max_streams,
    .utilisation = hip_utilisation,
    .import = hip_import,
    .map = hip_map,
    .unmap_and_release = hip_unmap_and_release,
    .copy = hip_copy,
    .copy_lines = hip_copy_lines,
};
