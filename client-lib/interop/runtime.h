/* The program's own HIP or CUDA. The declarations are ours, so building needs no vendor's headers.
 */
#ifndef INTEROP_RUNTIME_H
#define INTEROP_RUNTIME_H

#include <stdbool.h>

#include <gemmd/foreign.h>

#include "proto/base/reason.h"

#define FAIL(status, ...) (set_error(__VA_ARGS__), (gemmd_status)(status))
__attribute__((format(printf, 1, 2))) void set_error(const char *format, ...);

#define REQUIRE(pointer)                                              \
    do {                                                              \
        if (!(pointer))                                               \
            return FAIL(GEMMD_INVALID, #pointer " must not be NULL"); \
    } while (0)

struct ipc_handle {
    unsigned char bytes[64];
};

struct device_access {
    int location_type, ordinal, flags;
};

/* Lines that lie `pitch` bytes apart on both sides. */
struct line_copy {
    uint64_t to, from, line_bytes, lines, pitch;
};

/* Who can open memory once it has an IPC handle. */
enum ipc_audience {
    IPC_HANDLE_HOLDERS,
    IPC_ANYONE_BY_CHOICE, /* any local process, in a mode that the program's environment asks for */
    IPC_ANYONE_BY_DEFAULT, /* likewise, though nobody asked */
};

/* X(member, CUDA's name, HIP's name, parameters). Each returns 0 or an error's number. */
/* clang-format off */
#define RUNTIME_CALL_LIST(X)                                                                       \
    X(current_device, cuCtxGetDevice, hipGetDevice, (int *ordinal))                                \
    X(pci_address, cuDeviceGetPCIBusId, hipDeviceGetPCIBusId, (char *text, int size, int ordinal)) \
    X(synchronise_device, cuCtxSynchronize, hipDeviceSynchronize, (void))                          \
    X(pointer_attribute, cuPointerGetAttribute, hipPointerGetAttribute,                            \
      (void *value, int attribute, uint64_t address))                                              \
    X(address_range, cuMemGetAddressRange_v2, hipMemGetAddressRange,                               \
      (uint64_t *base, size_t *bytes, uint64_t address))                                           \
    X(export_handle, cuIpcGetMemHandle, hipIpcGetMemHandle,                                        \
      (struct ipc_handle *handle, uint64_t base))                                                  \
    X(release, cuMemRelease, hipMemRelease, (uint64_t memory))                                     \
    X(reserve, cuMemAddressReserve, hipMemAddressReserve,                                          \
      (uint64_t *start, size_t bytes, size_t alignment, uint64_t hint, uint64_t flags))            \
    X(allow, cuMemSetAccess, hipMemSetAccess,                                                      \
      (uint64_t start, size_t bytes, const struct device_access *access, size_t count))            \
    X(pin, cuMemHostRegister_v2, hipHostRegister, (void *page, size_t bytes, unsigned flags))      \
    X(unpin, cuMemHostUnregister, hipHostUnregister, (void *page))                                 \
    X(pinned_address, cuMemHostGetDevicePointer_v2, hipHostGetDevicePointer,                       \
      (uint64_t *address, void *page, unsigned flags))                                             \
    X(is_capturing, cuStreamIsCapturing, hipStreamIsCapturing, (void *stream, int *state))         \
    X(synchronise, cuStreamSynchronize, hipStreamSynchronize, (void *stream))                      \
    X(write_word, cuStreamWriteValue64_v2, hipStreamWriteValue64,                                  \
      (void *stream, uint64_t address, uint64_t value, unsigned flags))
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define AS_RUNTIME_MEMBER(member, cuda, hip, parameters) int(*member) parameters;
struct runtime {
    RUNTIME_CALL_LIST(AS_RUNTIME_MEMBER)
    int (*copy)(uint64_t to, uint64_t from, size_t bytes, void *stream);
    int (*copy_lines)(const struct line_copy *copy, void *stream);
    int (*await_word)(void *stream, uint64_t address, uint64_t at_least);
    enum ipc_audience (*ipc_audience)(void);
    const char *(*error_name)(int error);
    int (*take_last_error)(void); /* NULL if it keeps none */

    /* A map that fails leaves nothing mapped. The last takes the place of a release once it is. */
    int (*import_descriptor)(uint64_t *memory, int fd);
    int (*map)(uint64_t start, size_t bytes, uint64_t memory);
    void (*unmap_and_release)(uint64_t start, size_t bytes, uint64_t memory);
};

/* The one that the connection's device has, if its release can share memory with the daemon. It
 * lasts as long as the process. */
gemmd_status runtime_for(gemmd_conn conn, const struct runtime **runtime);

/* The one in which this thread has a current device, or NULL. Any release will do for copies. */
const struct runtime *runtime_in_use(int *ordinal);

/* For a call that was only a question: the program must not take its failure for one of its own. */
static inline int runtime_ask(const struct runtime *runtime, int error)
{
    if (error && runtime->take_last_error)
        runtime->take_last_error();
    return error;
}

/* Turns an error's number into a status and "cannot <action>: <error>". */
gemmd_status runtime_result(const struct runtime *runtime, int error, const char *action);

#endif
