/* The binding to AMD's HIP runtime, from ROCm 6.2, the first to share memory by descriptor. */
#include <string.h>

#include "daemon/device/runtime.h"
#include "proto/util.h"

#define OLDEST_VERSION 60200000 /* major * 10^7 + minor * 10^5 + patch */
#define IMPORTS_BY_VALUE_VERSION 70100000
#define COPY_DEFAULT 4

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
#define MOST_CACHE_BYTES (UINT64_C(256) << 20)

static struct {
    int (*version)(int *version);
    const char *(*error_name)(int error);
    int (*properties)(struct properties *properties, int ordinal);
    int (*set_device)(int ordinal);
    int (*copy)(uint64_t to, uint64_t from, size_t bytes, int kind, void *stream);
    int (*copy_lines)(uint64_t to, size_t to_pitch, uint64_t from, size_t from_pitch,
                      size_t line_bytes, size_t lines, int kind, void *stream);
} hip;

static int version;

#define AS_SYMBOL(member, cuda_name, hip_name, parameters) {#hip_name, &gpu_calls.member},
static const struct symbol symbols[] = {
    {"hipGetErrorName", &hip.error_name},  {"hipGetDevicePropertiesR0600", &hip.properties},
    {"hipSetDevice", &hip.set_device},     {"hipMemcpyAsync", &hip.copy},
    {"hipMemcpy2DAsync", &hip.copy_lines}, GPU_CALL_LIST(AS_SYMBOL)};

static gemmd_status hip_bind(void *library, struct reason *why)
{
    TRY(runtime_find_symbols(library, &(struct symbol){"hipRuntimeGetVersion", &hip.version}, 1,
                             why));
    hip.version(&version);
    if (version < OLDEST_VERSION)
        return REFUSE(why, GEMMD_NO_DEVICE,
                      "HIP is version %d.%d, but sharing memory by descriptor needs 6.2 or later",
                      version / 10000000, version / 100000 % 100);
    return runtime_find_symbols(library, symbols, COUNT_OF(symbols), why);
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
    snprintf(info->runtime_version, sizeof info->runtime_version, "%d.%d.%d", version / 10000000,
             version / 100000 % 100, version % 100000);
    format_uuid(properties.uuid, info);
    info->compute_units = (uint32_t)properties.compute_units;
    info->memory_bytes = properties.memory_bytes;
    info->cache_bytes = min_u64(info->memory_bytes / MEMORY_PER_CACHE_BYTE, MOST_CACHE_BYTES);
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

/* Older releases take the descriptor's address, and crash on its value. */
static int hip_import(uint64_t *handle, int fd)
{
    void *descriptor = version >= IMPORTS_BY_VALUE_VERSION ? (void *)(intptr_t)fd : &fd;

    return gpu_calls.memory_import(handle, descriptor, GPU_HANDLE_DESCRIPTOR);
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
    .bind = hip_bind,
    .error_name = hip_error_name,
    .describe = hip_describe,
    .runs_code_for = hip_runs_code_for,
    .enter = hip_enter,
    .import = hip_import,
    .copy = hip_copy,
    .copy_lines = hip_copy_lines,
};
