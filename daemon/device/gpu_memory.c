/* A GPU's memory, through the virtual-memory calls: unlike the plain allocator they do not wait
 * for running kernels, and what they make can be handed to a client as a descriptor. */
#include <inttypes.h>
#include <unistd.h>

#include "daemon/device/gpu.h"

static void unmap_and_release(const struct allocation *allocation)
{
    gpu_runtime->memory_unmap_and_release(allocation->address, allocation->bytes,
                                          allocation->driver_handle, allocation->is_imported);
}

/* A failure releases the handle. */
static int map_for_gpu(const struct gpu *gpu, const struct allocation *allocation)
{
    struct gpu_access access = {{GPU_LOCATION_DEVICE, gpu->ordinal}, GPU_ACCESS_READ_WRITE};
    int error =
        gpu_runtime->memory_map(allocation->address, allocation->bytes, allocation->driver_handle);

    if (error)
        gpu_runtime->memory_release(allocation->driver_handle);
    else if ((error = gpu_runtime->memory_set_access(allocation->address, allocation->bytes,
                                                     &access, 1)))
        unmap_and_release(allocation);
    return error;
}

int gpu_map_new_memory(const struct gpu *gpu, struct allocation *allocation)
{
    struct gpu_memory_spec spec = {.type = GPU_MEMORY_PINNED,
                                   .handle_type = GPU_HANDLE_DESCRIPTOR,
                                   .location = {GPU_LOCATION_DEVICE, gpu->ordinal}};
    int error = gpu_runtime->memory_create(&allocation->driver_handle, allocation->bytes, &spec, 0);

    return error ? error : map_for_gpu(gpu, allocation);
}

static int map_imported_memory(const struct gpu *gpu, int fd, struct allocation *allocation)
{
    int error = gpu_runtime->memory_import(&allocation->driver_handle, fd);

    return error ? error : map_for_gpu(gpu, allocation);
}

/* With new memory if `fd` is NULL. */
static int reserve_and_map(const struct gpu *gpu, const int *fd, struct allocation *allocation)
{
    int error = allocation->bytes > gpu->device.info.memory_bytes ? GPU_OUT_OF_MEMORY
                                                                  : gpu_reserve(allocation);

    if (error)
        return error;
    error = fd ? map_imported_memory(gpu, *fd, allocation) : gpu_map_new_memory(gpu, allocation);
    if (error)
        gpu_unreserve(gpu, allocation);
    return error;
}

gemmd_status gpu_allocate(struct device *device, uint64_t bytes, struct allocation *allocation,
                          struct reason *why)
{
    char action[64];

    snprintf(action, sizeof action, "allocate %" PRIu64 " bytes of device memory", bytes);
    *allocation = (struct allocation){.bytes = bytes, .fd = -1};
    TRY(gpu_result(reserve_and_map(gpu_make_current(device), NULL, allocation), action, why));

    gemmd_status status = gpu_zero(device, allocation->address, bytes, why);
    if (status == GEMMD_OK)
        status = gpu_result(gpu_runtime->memory_export(&allocation->fd, allocation->driver_handle,
                                                       GPU_HANDLE_DESCRIPTOR, 0),
                            "make a descriptor for device memory", why);
    if (status != GEMMD_OK)
        gpu_free(device, allocation);
    return status;
}

gemmd_status gpu_import(struct device *device, int fd, uint64_t bytes,
                        struct allocation *allocation, struct reason *why)
{
    struct gpu *gpu = gpu_make_current(device);
    off_t true_bytes = lseek(fd, 0, SEEK_END);

    /* The size may be a client's word. NVIDIA's descriptors have none, and its driver checks. */
    if (true_bytes > 0 && (uint64_t)true_bytes < bytes)
        return REFUSE(why, GEMMD_OUT_OF_BOUNDS, "the descriptor holds only %jd bytes",
                      (intmax_t)true_bytes);
    *allocation = (struct allocation){.bytes = bytes, .fd = -1, .is_imported = true};
    return gpu_result(reserve_and_map(gpu, &fd, allocation), "import device memory", why);
}

void gpu_free(struct device *device, const struct allocation *allocation)
{
    const struct gpu *gpu = gpu_make_current(device);

    unmap_and_release(allocation);
    gpu_unreserve(gpu, allocation);
}

gemmd_status gpu_free_memory(struct device *device, uint64_t *bytes, struct reason *why)
{
    size_t total_bytes;

    gpu_make_current(device);
    return gpu_result(gpu_runtime->memory_info(bytes, &total_bytes), "read the free memory", why);
}

static gemmd_status await_utility_stream(const struct gpu *gpu, int error, const char *action,
                                         struct reason *why)
{
    return gpu_result(error ? error : gpu_runtime->stream_synchronise(gpu->utility_stream), action,
                      why);
}

gemmd_status gpu_zero(struct device *device, uint64_t address, uint64_t bytes, struct reason *why)
{
    struct gpu *gpu = gpu_make_current(device);

    return await_utility_stream(gpu,
                                gpu_runtime->memory_set(address, 0, bytes, gpu->utility_stream),
                                "zero device memory", why);
}

gemmd_status gpu_copy(struct device *device, uint64_t to, uint64_t from, uint64_t bytes,
                      struct reason *why)
{
    struct gpu *gpu = gpu_make_current(device);

    return await_utility_stream(gpu, gpu_runtime->copy(to, from, bytes, gpu->utility_stream),
                                "copy", why);
}

gemmd_status gpu_pin(struct device *device, void *data, uint64_t bytes, uint64_t *address,
                     struct reason *why)
{
    gpu_make_current(device);

    int error = gpu_runtime->host_register(data, bytes, GPU_REGISTER_PORTABLE_MAPPED);
    if (!error && (error = gpu_runtime->host_device_address(address, data, 0)))
        gpu_runtime->host_unregister(data);
    return gpu_result(error, "pin host memory", why);
}

void gpu_unpin(struct device *device, void *data)
{
    gpu_make_current(device);
    gpu_runtime->host_unregister(data);
}

gemmd_status gpu_open_ipc(struct device *device, const struct ipc_handle *handle,
                          struct allocation *allocation, struct reason *why)
{
    uint64_t address, base = 0;
    size_t bytes = 0;

    gpu_make_current(device);
    TRY(gpu_result(gpu_runtime->ipc_open(&address, *handle, GPU_IPC_LAZY_PEER_ACCESS),
                   "open the IPC handle", why));

    int error = gpu_runtime->address_range(&base, &bytes, address);
    if (error)
        gpu_runtime->ipc_close(address);
    else
        *allocation = (struct allocation){address, base + bytes - address, .fd = -1};
    return gpu_result(error, "find the size of imported memory", why);
}

void gpu_close_ipc(struct device *device, const struct allocation *allocation)
{
    gpu_make_current(device);
    gpu_runtime->ipc_close(allocation->address);
}
