/* The binding to NVIDIA's driver, from CUDA 12.0. */
#include <stdlib.h>
#include <string.h>

#include "kernels/runtime/cuda_line_copy.h"
#include "kernels/runtime/runtime.h"
#include "proto/base/util.h"

enum {
    ATTRIBUTE_MULTIPROCESSORS = 16,
    ATTRIBUTE_COMPUTE_MODE = 20,
    ATTRIBUTE_MEMORY_KHZ = 36,
    ATTRIBUTE_MEMORY_BUS_BITS = 37,
    ATTRIBUTE_L2_BYTES = 38,
    ATTRIBUTE_MAJOR = 75,
    ATTRIBUTE_MINOR = 76,
    ATTRIBUTE_VIRTUAL_MEMORY = 102,
    ATTRIBUTE_DESCRIPTOR_HANDLES = 103,
    ATTRIBUTE_UNDER_MPS = 133,
    ATTRIBUTE_PCI_ID = 139, /* from CUDA 12.8: the device, above the vendor */
    POINTER_MEMORY_TYPE = 2,
    POINTER_DEVICE_ADDRESS = 3,
    POINTER_IS_MANAGED = 8,
    POINTER_RANGE_START = 11,
    POINTER_RANGE_BYTES = 12,
    MEMORY_TYPE_HOST = 1,
    FIRST_VERSION_TO_CAPTURE_PDL = 12030,
    FUNCTION_MAX_DYNAMIC_SHARED_BYTES = 8,
    FUNCTION_ALLOWS_LARGE_CLUSTERS = 14,
    LAUNCH_CLUSTER_SIZE = 4,
    LAUNCH_PROGRAMMATIC_SERIALISATION = 6,
    MAP_NO_PROMOTION = 0, /* fetching more than a box asks for slows streaming */
};

/* CUlaunchAttribute. */
struct launch_attribute {
    int id;
    _Alignas(8) int value[16];
};

/* CUlaunchConfig. */
struct cuda_launch_config {
    unsigned grid[3], block[3], shared_bytes;
    void *stream;
    const struct launch_attribute *attributes;
    unsigned attribute_count;
};

/* The calls that HIP lacks, or has with other parameters. */
static struct {
    int (*driver_version)(int *version);
    int (*error_name)(int error, const char **name);
    int (*device)(int *device, int ordinal);
    int (*name)(char *name, int size, int device);
    int (*uuid)(unsigned char *uuid, int device);
    int (*memory)(size_t *bytes, int device);
    int (*attribute)(int *value, int attribute, int device);
    int (*retain_context)(void **context, int device);
    int (*context_id)(void *context, uint64_t *id);
    int (*pointer_attributes)(unsigned count, const int *attributes, void **values,
                              uint64_t address);
    int (*copy)(uint64_t to, uint64_t from, size_t bytes, void *stream);
    int (*copy_2d)(const struct cuda_line_copy *copy, void *stream);
    int (*stream_wait_value)(void *stream, uint64_t address, uint64_t value, unsigned flags);
    int (*set_function_attribute)(void *function, int attribute, int value);
    int (*launch)(const struct cuda_launch_config *config, void *function, void **params,
                  void **extra);
    int (*clusters_at_once)(int *count, void *function, const struct cuda_launch_config *config);
    int (*encode_tensor_map)(void *map, int type, uint32_t rank, uint64_t address,
                             const uint64_t *counts, const uint64_t *strides, const uint32_t *box,
                             const uint32_t *element_strides, int interleave, int swizzle,
                             int promotion, int fill);
} cuda;

static int driver_version;

#define AS_SYMBOL(member, users, cuda_name, hip_name, parameters) \
    {#cuda_name, &cuda_runtime.member, users},
static const struct symbol symbols[] = {
    {"cuDriverGetVersion", &cuda.driver_version, FOR_KERNELS},
    {"cuDeviceGet", &cuda.device, FOR_KERNELS},
    {"cuDeviceGetName", &cuda.name, FOR_KERNELS},
    {"cuDeviceGetUuid_v2", &cuda.uuid, FOR_KERNELS},
    {"cuDeviceTotalMem_v2", &cuda.memory, FOR_KERNELS},
    {"cuDeviceGetAttribute", &cuda.attribute, FOR_KERNELS},
    {"cuDevicePrimaryCtxRetain", &cuda.retain_context, FOR_DAEMON},
    {"cuCtxSetCurrent", &cuda_runtime.set_context, FOR_BOTH},
    {"cuCtxGetCurrent", &cuda_runtime.current_context, FOR_INTEROP},
    {"cuCtxGetId", &cuda.context_id, FOR_LAUNCH},
    {"cuStreamGetId", &cuda_runtime.stream_id, FOR_LAUNCH},
    {"cuPointerGetAttributes", &cuda.pointer_attributes, FOR_LAUNCH},
    {"cuMemcpyAsync", &cuda.copy, FOR_BOTH},
    {"cuMemcpy2DAsync_v2", &cuda.copy_2d, FOR_BOTH},
    {"cuStreamWaitValue64_v2", &cuda.stream_wait_value, FOR_INTEROP},
    {"cuGetErrorName", &cuda.error_name, FOR_BOTH},
    {"cuFuncSetAttribute", &cuda.set_function_attribute, FOR_KERNELS},
    {"cuLaunchKernelEx", &cuda.launch, FOR_KERNELS},
    {"cuOccupancyMaxActiveClusters", &cuda.clusters_at_once, FOR_KERNELS},
    {"cuTensorMapEncodeTiled", &cuda.encode_tensor_map, FOR_KERNELS},
    RUNTIME_CALL_LIST(AS_SYMBOL)};

static gemmd_status cuda_bind(void *library, enum runtime_user user, struct reason *why)
{
    TRY(runtime_find_symbols(library, symbols, COUNT_OF(symbols), user, why));
    if (user != FOR_INTEROP)
        cuda.driver_version(&driver_version);
    return GEMMD_OK;
}

static const char *cuda_error_name(int error)
{
    const char *name = NULL;

    return cuda.error_name(error, &name) == GPU_SUCCESS && name ? name : "unknown error";
}

static int cuda_describe(int ordinal, struct device_info *info)
{
    unsigned char uuid[16];
    size_t memory;
    int device, units, cache, major, minor, pci_id, error;

    if ((error = cuda.device(&device, ordinal)) ||
        (error = cuda.name(info->model, sizeof info->model, device)) ||
        (error = cuda.uuid(uuid, device)) || (error = cuda.memory(&memory, device)) ||
        (error = cuda.attribute(&units, ATTRIBUTE_MULTIPROCESSORS, device)) ||
        (error = cuda.attribute(&cache, ATTRIBUTE_L2_BYTES, device)) ||
        (error = cuda.attribute(&major, ATTRIBUTE_MAJOR, device)) ||
        (error = cuda.attribute(&minor, ATTRIBUTE_MINOR, device)))
        return error;
    snprintf(info->architecture, sizeof info->architecture, "sm_%d%d", major, minor);
    snprintf(info->runtime_version, sizeof info->runtime_version, "%d.%d", driver_version / 1000,
             driver_version / 10 % 100);
    runtime_format_uuid(uuid, info);
    info->compute_units = (uint32_t)units;
    info->memory_bytes = memory;
    info->cache_bytes = (uint64_t)cache;
    if (cuda.attribute(&pci_id, ATTRIBUTE_PCI_ID, device) == GPU_SUCCESS && pci_id)
        snprintf(info->chip, sizeof info->chip, "%04x:%04x", (unsigned)pci_id & 0xffff,
                 (unsigned)pci_id >> 16);
    return GPU_SUCCESS;
}

/* Code for "sm_80" carries PTX for all later chips; code for "sm_90a" runs on sm_90 alone. */
static bool cuda_runs_code_for(const struct device_info *info, const char *code_architecture)
{
    char *suffix;

    if (strncmp(code_architecture, "sm_", 3) != 0)
        return false;

    long code = strtol(code_architecture + 3, &suffix, 10);
    long chip = strtol(info->architecture + 3, NULL, 10);
    return *suffix ? chip == code : chip >= code;
}

/* The first call comes before the process has other threads. */
static int cuda_set_device(int ordinal)
{
    static void *context;
    int device, error;

    if (!context && ((error = cuda.device(&device, ordinal)) ||
                     (error = cuda.retain_context(&context, device))))
        return error;
    return cuda_runtime.set_context(context);
}

/* 0 if the driver cannot tell. */
static int attribute_of(int ordinal, int attribute)
{
    int device, value;

    return cuda.device(&device, ordinal) || cuda.attribute(&value, attribute, device) ? 0 : value;
}

static bool cuda_is_under_mps(int ordinal)
{
    return attribute_of(ordinal, ATTRIBUTE_UNDER_MPS);
}

/* Under MPS the mode holds for its server, which all programs share. */
static int cuda_compute_mode(int ordinal)
{
    return cuda_is_under_mps(ordinal) ? 0 : attribute_of(ordinal, ATTRIBUTE_COMPUTE_MODE);
}

static bool cuda_has_virtual_memory(int ordinal)
{
    return attribute_of(ordinal, ATTRIBUTE_VIRTUAL_MEMORY) &&
           attribute_of(ordinal, ATTRIBUTE_DESCRIPTOR_HANDLES);
}

static int cuda_memory_import(uint64_t *handle, int fd)
{
    return cuda_runtime.raw_import(handle, (void *)(intptr_t)fd, GPU_HANDLE_DESCRIPTOR);
}

static int cuda_memory_map(uint64_t address, size_t bytes, uint64_t handle)
{
    return cuda_runtime.raw_map(address, bytes, 0, handle, 0);
}

static void cuda_memory_unmap_and_release(uint64_t address, size_t bytes, uint64_t handle,
                                          bool is_imported)
{
    (void)is_imported;
    cuda_runtime.raw_unmap(address, bytes);
    cuda_runtime.memory_release(handle);
}

static enum ipc_audience cuda_ipc_audience(void)
{
    return IPC_HANDLE_HOLDERS;
}

static int cuda_context_id(uint64_t *id)
{
    return cuda.context_id(NULL, id);
}

/* The driver leaves zeros for what it does not know. For memory that a program maps piece by piece,
 * the range is all that was reserved. */
static void cuda_query_pointer(uint64_t address, uint64_t wanted_bytes, struct pointer_info *info)
{
    static const int attributes[] = {POINTER_MEMORY_TYPE, POINTER_DEVICE_ADDRESS,
                                     POINTER_IS_MANAGED, POINTER_RANGE_START, POINTER_RANGE_BYTES};
    uint64_t start = 0, bytes = 0;
    unsigned type = 0, is_managed = 0;
    void *values[] = {&type, &info->address, &is_managed, &start, &bytes};

    *info = (struct pointer_info){MEMORY_UNKNOWN};
    if (cuda.pointer_attributes(COUNT_OF(attributes), attributes, values, address) || !type)
        return;
    info->bytes = address - start < bytes ? start + bytes - address : wanted_bytes;
    if (!info->address)
        info->kind = MEMORY_UNREACHABLE;
    else
        info->kind = type == MEMORY_TYPE_HOST && !is_managed ? MEMORY_PINNED : MEMORY_DEVICE;
}

static bool cuda_keeps_user_objects(void)
{
    return true;
}

static int cuda_stream_wait_value(void *stream, uint64_t address, uint64_t at_least)
{
    return cuda.stream_wait_value(stream, address, at_least, GPU_WAIT_AT_LEAST);
}

static int cuda_copy(uint64_t to, uint64_t from, size_t bytes, void *stream)
{
    return cuda.copy(to, from, bytes, stream);
}

static int cuda_copy_2d(const struct transfer_args *args, void *stream)
{
    struct cuda_line_copy copy = {cuda_lines_at(args->from, args->from_pitch),
                                  cuda_lines_at(args->to, args->to_pitch), args->line_bytes,
                                  args->lines};

    return cuda.copy_2d(&copy, stream);
}

static int cuda_set_kernel_attributes(void *function, const struct kernel *kernel)
{
    int error = cuda.set_function_attribute(function, FUNCTION_MAX_DYNAMIC_SHARED_BYTES,
                                            (int)kernel->dynamic_shared_bytes);

    if (error || !(kernel->traits & USES_PDL))
        return error;
    return cuda.set_function_attribute(function, FUNCTION_ALLOWS_LARGE_CLUSTERS, 1);
}

/* What the driver cannot tell stays 0. */
static void cuda_query_target(int ordinal, void *function, const struct kernel *kernel,
                              struct target *target)
{
    int khz = attribute_of(ordinal, ATTRIBUTE_MEMORY_KHZ);
    int bus_bits = attribute_of(ordinal, ATTRIBUTE_MEMORY_BUS_BITS), count;

    target->memory_bytes_per_ns = 2 * (khz / 1e6) * (bus_bits / 8.0);
    for (unsigned size = 1; size <= MAX_CLUSTER_BLOCKS; size++) {
        struct launch_attribute cluster = {LAUNCH_CLUSTER_SIZE, {(int)size, 1, 1}};
        struct cuda_launch_config config = {
            {size, 1, 1}, {kernel->threads, 1, 1}, kernel->dynamic_shared_bytes, NULL, &cluster, 1};

        if (!cuda.clusters_at_once(&count, function, &config))
            target->clusters_at_once[size] = (uint16_t)count;
    }
}

/* Without it, a kernel simply starts after the one before has ended. */
static bool can_use_pdl(void *stream)
{
    int state = 0;

    if (driver_version < FIRST_VERSION_TO_CAPTURE_PDL && cuda_runtime.stream_is_capturing)
        cuda_runtime.stream_is_capturing(stream, &state);
    return !state;
}

static int cuda_launch_with_pdl(void *function, const struct step *step, void *stream,
                                void **params)
{
    const struct launch_attribute attributes[] = {
        {LAUNCH_PROGRAMMATIC_SERIALISATION, {can_use_pdl(stream)}},
        {LAUNCH_CLUSTER_SIZE, {(int)step->cluster_blocks, 1, 1}}};
    struct cuda_launch_config config = {
        {step->blocks, 1, 1}, {step->threads, 1, 1},           step->dynamic_shared_bytes, stream,
        attributes,           step->cluster_blocks > 1 ? 2 : 1};

    return cuda.launch(&config, function, params, NULL);
}

static uint64_t span_bytes(const struct tensor_map_spec *spec)
{
    uint64_t bytes = spec->counts[0] * spec->element_bytes;

    for (int i = 1; i < TENSOR_MAP_RANK; i++)
        bytes += (spec->counts[i] - 1) * spec->stride_bytes[i - 1];
    return bytes;
}

static int cuda_encode_tensor_map(const struct tensor_map_spec *spec, void *map)
{
    static const int unsigned_types[] = {[1] = 0, [2] = 1, [4] = 2, [8] = 4};
    static const int swizzles[] = {[32 / 32] = 1, [64 / 32] = 2, [128 / 32] = 3};
    const uint32_t box[TENSOR_MAP_RANK] = {spec->box[0], spec->box[1],
                                           spec->box[2] ? spec->box[2] : 1, 1};
    const uint32_t element_strides[TENSOR_MAP_RANK] = {1, 1, 1, 1};
    int error = cuda.encode_tensor_map(map, unsigned_types[spec->element_bytes], TENSOR_MAP_RANK,
                                       spec->address, spec->counts, spec->stride_bytes, box,
                                       element_strides, 0, swizzles[spec->swizzle_bytes / 32],
                                       MAP_NO_PROMOTION, 0);

    /* Drivers up to 13.1 set a bit for tensors under 128 KiB that NVIDIA's CUTLASS clears. */
    if (driver_version <= 13010 && (spec->has_gaps || span_bytes(spec) < (128u << 10)))
        ((uint64_t *)map)[1] &= ~(UINT64_C(1) << 21);
    return error;
}

struct runtime cuda_runtime = {
    .name = "cuda",
    .bind = cuda_bind,
    .error_name = cuda_error_name,
    .copy = cuda_copy,
    .copy_2d = cuda_copy_2d,
    .memory_import = cuda_memory_import,
    .memory_map = cuda_memory_map,
    .memory_unmap_and_release = cuda_memory_unmap_and_release,
    .stream_wait_value = cuda_stream_wait_value,
    .ipc_audience = cuda_ipc_audience,
    .context_id = cuda_context_id,
    .query_pointer = cuda_query_pointer,
    .keeps_user_objects = cuda_keeps_user_objects,
    .describe = cuda_describe,
    .set_device = cuda_set_device,
    .compute_mode = cuda_compute_mode,
    .has_virtual_memory = cuda_has_virtual_memory,
    .is_under_mps = cuda_is_under_mps,
    .runs_code_for = cuda_runs_code_for,
    .set_kernel_attributes = cuda_set_kernel_attributes,
    .query_target = cuda_query_target,
    .launch_with_pdl = cuda_launch_with_pdl,
    .encode_tensor_map = cuda_encode_tensor_map,
};
