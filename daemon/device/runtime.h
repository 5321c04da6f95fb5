/* HIP and the CUDA driver, opened at run time so that one binary serves any machine. Most of their
 * calls differ only in name; a binding (hip.c, cuda.c) supplies the rest. The declarations are our
 * own, so building needs neither vendor's headers. */
#ifndef DAEMON_RUNTIME_H
#define DAEMON_RUNTIME_H

#include "daemon/device/device.h"

/* Both runtimes use these numbers. */
enum {
    GPU_SUCCESS = 0,
    GPU_OUT_OF_MEMORY = 2,
    GPU_NO_DEVICE = 100,
    GPU_NOT_READY = 600,

    GPU_STREAM_NON_BLOCKING = 1,
    GPU_EVENT_WITHOUT_TIMING = 2,
    GPU_CAPTURE_RELAXED = 2,
    GPU_REGISTER_PORTABLE_MAPPED = 3,
    GPU_IPC_LAZY_PEER_ACCESS = 1,
    GPU_MEMORY_PINNED = 1,
    GPU_HANDLE_DESCRIPTOR = 1,
    GPU_LOCATION_DEVICE = 1,
    GPU_ACCESS_READ_WRITE = 3,
};

struct gpu_location {
    int type, ordinal;
};

struct gpu_memory_spec {
    int type, handle_type;
    struct gpu_location location;
    uint64_t unused[2];
};

struct gpu_access {
    struct gpu_location location;
    int flags;
};

/* X(member, CUDA's name, HIP's name, parameters). Each returns one of the numbers above. */
/* clang-format off */
#define GPU_CALL_LIST(X)                                                                           \
    X(init, cuInit, hipInit, (unsigned flags))                                                     \
    X(device_count, cuDeviceGetCount, hipGetDeviceCount, (int *count))                             \
    X(bus_id, cuDeviceGetPCIBusId, hipDeviceGetPCIBusId, (char *text, int size, int ordinal))      \
    X(module_load, cuModuleLoadData, hipModuleLoadData, (void **module, const void *image))        \
    X(module_function, cuModuleGetFunction, hipModuleGetFunction,                                  \
      (void **function, void *module, const char *name))                                           \
    X(launch, cuLaunchKernel, hipModuleLaunchKernel,                                               \
      (void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,        \
       unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **params,     \
       void **extra))                                                                              \
    X(stream_create, cuStreamCreate, hipStreamCreateWithFlags, (void **stream, unsigned flags))    \
    X(stream_query, cuStreamQuery, hipStreamQuery, (void *stream))                                 \
    X(stream_wait, cuStreamSynchronize, hipStreamSynchronize, (void *stream))                      \
    X(stream_write, cuStreamWriteValue64_v2, hipStreamWriteValue64,                                \
      (void *stream, uint64_t address, uint64_t value, unsigned flags))                            \
    X(event_create, cuEventCreate, hipEventCreateWithFlags, (void **event, unsigned flags))        \
    X(event_record, cuEventRecord, hipEventRecord, (void *event, void *stream))                    \
    X(event_span, cuEventElapsedTime, hipEventElapsedTime, (float *ms, void *start, void *end))    \
    X(event_await, cuStreamWaitEvent, hipStreamWaitEvent,                                          \
      (void *stream, void *event, unsigned flags))                                                 \
    X(capture_begin, cuStreamBeginCapture_v2, hipStreamBeginCapture, (void *stream, int mode))     \
    X(capture_end, cuStreamEndCapture, hipStreamEndCapture, (void *stream, void **draft))          \
    X(draft_destroy, cuGraphDestroy, hipGraphDestroy, (void *draft))                               \
    X(graph_create, cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags,                     \
      (void **graph, void *draft, unsigned long long flags))                                       \
    X(graph_upload, cuGraphUpload, hipGraphUpload, (void *graph, void *stream))                    \
    X(graph_launch, cuGraphLaunch, hipGraphLaunch, (void *graph, void *stream))                    \
    X(graph_destroy, cuGraphExecDestroy, hipGraphExecDestroy, (void *graph))                       \
    X(fill, cuMemsetD8Async, hipMemsetD8Async,                                                     \
      (uint64_t address, unsigned char value, size_t bytes, void *stream))                         \
    X(host_register, cuMemHostRegister_v2, hipHostRegister,                                        \
      (void *data, size_t bytes, unsigned flags))                                                  \
    X(host_unregister, cuMemHostUnregister, hipHostUnregister, (void *data))                       \
    X(host_address, cuMemHostGetDevicePointer_v2, hipHostGetDevicePointer,                         \
      (uint64_t *address, void *data, unsigned flags))                                             \
    X(memory_create, cuMemCreate, hipMemCreate,                                                    \
      (uint64_t *handle, size_t bytes, const struct gpu_memory_spec *spec, uint64_t flags))        \
    X(memory_release, cuMemRelease, hipMemRelease, (uint64_t handle))                              \
    X(memory_info, cuMemGetInfo_v2, hipMemGetInfo, (size_t *free_bytes, size_t *total_bytes))      \
    X(memory_export, cuMemExportToShareableHandle, hipMemExportToShareableHandle,                  \
      (int *fd, uint64_t handle, int handle_type, uint64_t flags))                                 \
    X(memory_import, cuMemImportFromShareableHandle, hipMemImportFromShareableHandle,              \
      (uint64_t *handle, void *descriptor, int handle_type))                                       \
    X(ipc_open, cuIpcOpenMemHandle_v2, hipIpcOpenMemHandle,                                    \
      (uint64_t *address, struct ipc_handle handle, unsigned flags))                               \
    X(ipc_close, cuIpcCloseMemHandle, hipIpcCloseMemHandle, (uint64_t address))                \
    X(address_range, cuMemGetAddressRange_v2, hipMemGetAddressRange,                               \
      (uint64_t *base, size_t *bytes, uint64_t address))                                           \
    X(address_reserve, cuMemAddressReserve, hipMemAddressReserve,                                  \
      (uint64_t *address, size_t bytes, size_t alignment, uint64_t hint, uint64_t flags))          \
    X(address_free, cuMemAddressFree, hipMemAddressFree, (uint64_t address, size_t bytes))         \
    X(map, cuMemMap, hipMemMap,                                                                    \
      (uint64_t address, size_t bytes, size_t offset, uint64_t handle, uint64_t flags))            \
    X(unmap, cuMemUnmap, hipMemUnmap, (uint64_t address, size_t bytes))                            \
    X(set_access, cuMemSetAccess, hipMemSetAccess,                                                 \
      (uint64_t address, size_t bytes, const struct gpu_access *access, size_t count))
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define AS_CALL_MEMBER(member, cuda, hip, parameters) int(*member) parameters;
struct gpu_calls {
    GPU_CALL_LIST(AS_CALL_MEMBER)
};

/* The process's one runtime. */
extern struct gpu_calls gpu_calls;

struct symbol {
    const char *name;
    void *pointer_address;
};

struct binding_ops {
    const char *name;
    const char *libraries[6];         /* ends with NULL */
    const char *device_node;          /* exists where the vendor's kernel driver has a device */
    const char *virtual_memory_needs; /* for the refusal of a driver that lacks it */
    int64_t max_probe_ns;             /* that an empty kernel takes on an idle GPU */
    bool remembers_freed_ranges;      /* see gpu_addresses.c */
    bool may_leak_memory;             /* in some release, so that a worker checks its own */

    /* Comes before the library is loaded. NULL where there is nothing to set. */
    void (*set_environment)(void);
    gemmd_status (*bind)(void *library, struct reason *why);
    const char *(*error_name)(int error);
    int (*describe)(int ordinal, struct device_info *info);
    bool (*runs_code_for)(const struct device_info *info, const char *code_architecture);
    int (*enter)(int ordinal); /* makes the device this thread's */
    int (*compute_mode)(int ordinal);
    bool (*has_virtual_memory)(int ordinal);
    unsigned (*max_streams)(void); /* that can run without waiting for one another */
    int (*utilisation)(int ordinal, const struct device_info *info);
    int (*import)(uint64_t *handle, int fd);
    int (*map)(const struct allocation *allocation);
    void (*unmap_and_release)(const struct allocation *allocation);
    int (*copy)(uint64_t to, uint64_t from, size_t bytes, void *stream);
    int (*copy_lines)(const struct transfer_args *args, void *stream);

    /* NULL where no kernel needs them. */
    int (*prepare)(void *function, const struct kernel *kernel);
    void (*measure)(int ordinal, void *function, const struct kernel *large, struct target *target);
    int (*launch_with_pdl)(void *function, const struct step *step, void *stream, void **params);
    int (*encode_map)(const struct tensor_map_spec *spec, void *map);
};

extern const struct binding_ops cuda_binding, hip_binding;

/* Loads and initialises the runtime. Even a failure may set *binding. */
gemmd_status runtime_open(const char *name, const char *library, const struct binding_ops **binding,
                          struct reason *why);

gemmd_status runtime_describe(int ordinal, struct device_info *info, struct reason *why);

gemmd_status runtime_find_symbols(void *library, const struct symbol *symbols, size_t count,
                                  struct reason *why);

/* Turns a runtime's error into a status and "cannot <action>: <error>". */
gemmd_status runtime_result(int error, const char *action, struct reason *why);

/* For a binding whose runtime needs no more than those two calls. */
void runtime_unmap_and_release(const struct allocation *allocation);

/* The first line of one of a device's files in sysfs, which a container may hide. */
bool read_pci_file(const char *pci_address, const char *name, char *line, int size);

void format_uuid(const unsigned char bytes[16], struct device_info *info);

#endif
