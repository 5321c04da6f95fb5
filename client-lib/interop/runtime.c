#include "client-lib/interop/runtime.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <gemmd/interop.h>

#include "client-lib/interop/hip_names.h"
#include "proto/base/util.h"
#include "proto/cuda_line_copy.h"
#include "proto/hip_mapping.h"

#define OUT_OF_MEMORY 2
#define AT_LEAST 0
#define HIP_COPY_DEFAULT 4
#define CUDA_HANDLE_DESCRIPTOR 1

/* ROCm's legacy IPC mode is known to be the default in the releases before this one. */
#define HIP_IPC_MODE_UNKNOWN_VERSION HIP_VERSION_OF(7, 1, 0)

struct symbol {
    const char *name;
    void *pointer_address;
};

static struct {
    struct runtime runtime;
    int (*await_word)(void *stream, uint64_t address, uint64_t value, unsigned flags);
    int (*copy_lines)(const struct cuda_line_copy *copy, void *stream);
    int (*error_name)(int error, const char **name);
    int (*import)(uint64_t *memory, void *descriptor, int type);
    int (*map)(uint64_t start, size_t bytes, size_t offset, uint64_t memory, uint64_t flags);
    int (*unmap)(uint64_t start, size_t bytes);
} cuda;

static struct {
    struct runtime runtime;
    int (*await_word)(void *stream, uint64_t address, uint64_t value, unsigned flags,
                      uint64_t mask);
    int (*copy)(uint64_t to, uint64_t from, size_t bytes, int kind, void *stream);
    int (*copy_lines)(uint64_t to, size_t to_pitch, uint64_t from, size_t from_pitch,
                      size_t line_bytes, size_t lines, int kind, void *stream);
    int (*get_version)(int *version);
    int version;
    struct hip_mapper mapper;
} hip;

static pthread_mutex_t binding = PTHREAD_MUTEX_INITIALIZER;

void set_error(const char *format, ...)
{
    char text[REASON_BYTES];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    gemmd_set_last_error(text);
}

gemmd_status runtime_result(const struct runtime *runtime, int error, const char *action)
{
    if (!error)
        return GEMMD_OK;
    return FAIL(error == OUT_OF_MEMORY ? GEMMD_NO_MEMORY : GEMMD_DEVICE_ERROR, "cannot %s: %s (%d)",
                action, runtime->error_name(error), error);
}

/* A second copy of a runtime would know nothing of the program's memory, so none is loaded. */
static void *find_library(const char *const *names)
{
    void *library = NULL;

    for (size_t i = 0; names[i] && !library; i++)
        library = dlopen(names[i], RTLD_NOW | RTLD_NOLOAD);
    return library ? library : RTLD_DEFAULT;
}

static gemmd_status find_symbols(void *library, const struct symbol *symbols, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        void *found = dlsym(library, symbols[i].name);

        if (!found)
            return FAIL(
                GEMMD_UNSUPPORTED,
                "this program has not loaded the device's runtime, or an old one that lacks %s",
                symbols[i].name);
        memcpy(symbols[i].pointer_address, &found, sizeof found);
    }
    return GEMMD_OK;
}

static int cuda_await_word(void *stream, uint64_t address, uint64_t at_least)
{
    return cuda.await_word(stream, address, at_least, AT_LEAST);
}

static int cuda_copy_lines(const struct line_copy *copy, void *stream)
{
    struct cuda_line_copy whole = {cuda_lines_at(copy->from, copy->pitch),
                                   cuda_lines_at(copy->to, copy->pitch), copy->line_bytes,
                                   copy->lines};

    return cuda.copy_lines(&whole, stream);
}

static int cuda_import(uint64_t *memory, int fd)
{
    return cuda.import(memory, (void *)(intptr_t)fd, CUDA_HANDLE_DESCRIPTOR);
}

static int cuda_map(uint64_t start, size_t bytes, uint64_t memory)
{
    return cuda.map(start, bytes, 0, memory, 0);
}

static void cuda_unmap_and_release(uint64_t start, size_t bytes, uint64_t memory)
{
    cuda.unmap(start, bytes);
    cuda.runtime.release(memory);
}

static enum ipc_audience cuda_ipc_audience(void)
{
    return IPC_HANDLE_HOLDERS;
}

static const char *cuda_error_name(int error)
{
    const char *name = NULL;

    return cuda.error_name(error, &name) == 0 && name ? name : "unknown error";
}

static gemmd_status bind_cuda(void)
{
#define AS_CUDA_SYMBOL(member, cuda_name, hip_name, parameters) {#cuda_name, &cuda.runtime.member},
    static const struct symbol symbols[] = {{"cuMemcpyAsync", &cuda.runtime.copy},
                                            {"cuMemcpy2DAsync_v2", &cuda.copy_lines},
                                            {"cuStreamWaitValue64_v2", &cuda.await_word},
                                            {"cuGetErrorName", &cuda.error_name},
                                            {"cuMemImportFromShareableHandle", &cuda.import},
                                            {"cuMemMap", &cuda.map},
                                            {"cuMemUnmap", &cuda.unmap},
                                            RUNTIME_CALL_LIST(AS_CUDA_SYMBOL)};

    TRY(find_symbols(find_library((const char *const[]){"libcuda.so.1", NULL}), symbols,
                     COUNT_OF(symbols)));
    cuda.runtime.import_descriptor = cuda_import;
    cuda.runtime.map = cuda_map;
    cuda.runtime.unmap_and_release = cuda_unmap_and_release;
    cuda.runtime.error_name = cuda_error_name;
    cuda.runtime.copy_lines = cuda_copy_lines;
    cuda.runtime.ipc_audience = cuda_ipc_audience;
    cuda.runtime.await_word = cuda_await_word;
    return GEMMD_OK;
}

static int hip_await_word(void *stream, uint64_t address, uint64_t at_least)
{
    return hip.await_word(stream, address, at_least, AT_LEAST, UINT64_MAX);
}

static int hip_copy(uint64_t to, uint64_t from, size_t bytes, void *stream)
{
    return hip.copy(to, from, bytes, HIP_COPY_DEFAULT, stream);
}

static int hip_copy_lines(const struct line_copy *copy, void *stream)
{
    return hip.copy_lines(copy->to, copy->pitch, copy->from, copy->pitch, copy->line_bytes,
                          copy->lines, HIP_COPY_DEFAULT, stream);
}

static int hip_import(uint64_t *memory, int fd)
{
    return hip_mapper_import(&hip.mapper, memory, fd);
}

static int hip_map(uint64_t start, size_t bytes, uint64_t memory)
{
    return hip_mapper_map(&hip.mapper, start, bytes, memory);
}

static void hip_unmap_and_release(uint64_t start, size_t bytes, uint64_t memory)
{
    hip_mapper_free_import(&hip.mapper, start, bytes, memory);
}

/* Outside the legacy mode, an export starts a server in the program that hands the memory to any
 * local process which names its address. */
static enum ipc_audience hip_ipc_audience(void)
{
    const char *legacy = getenv("HSA_ENABLE_IPC_MODE_LEGACY");

    if (legacy && strcmp(legacy, "0") == 0)
        return IPC_ANYONE_BY_CHOICE;
    if ((legacy && strcmp(legacy, "1") == 0) || hip.version < HIP_IPC_MODE_UNKNOWN_VERSION)
        return IPC_HANDLE_HOLDERS;
    return IPC_ANYONE_BY_DEFAULT;
}

static gemmd_status bind_hip(void)
{
#define AS_HIP_SYMBOL(member, cuda_name, hip_name, parameters) {#hip_name, &hip.runtime.member},
    static const struct symbol symbols[] = {{"hipMemcpyAsync", &hip.copy},
                                            {"hipMemcpy2DAsync", &hip.copy_lines},
                                            {"hipStreamWaitValue64", &hip.await_word},
                                            {"hipGetErrorName", &hip.runtime.error_name},
                                            {"hipMemImportFromShareableHandle", &hip.mapper.import},
                                            {"hipMemMap", &hip.mapper.map},
                                            {"hipMemUnmap", &hip.mapper.unmap},
                                            {"hipRuntimeGetVersion", &hip.get_version},
                                            RUNTIME_CALL_LIST(AS_HIP_SYMBOL)};
    void *library = find_library((const char *const[]){HIP_LIBRARY_NAMES, NULL});

    TRY(find_symbols(library, symbols, COUNT_OF(symbols)));

    void *take_last_error = dlsym(library, "hipGetLastError");
    memcpy(&hip.runtime.take_last_error, &take_last_error, sizeof take_last_error);
    hip.get_version(&hip.version);
    hip_mapper_bind(&hip.mapper, library, hip.version);
    hip.runtime.import_descriptor = hip_import;
    hip.runtime.map = hip_map;
    hip.runtime.unmap_and_release = hip_unmap_and_release;
    hip.runtime.copy = hip_copy;
    hip.runtime.copy_lines = hip_copy_lines;
    hip.runtime.ipc_audience = hip_ipc_audience;
    hip.runtime.await_word = hip_await_word;
    return GEMMD_OK;
}

static gemmd_status check_hip_release(void)
{
    struct reason why;
    gemmd_status status = hip_check_release(hip.version, &why);

    return status == GEMMD_OK ? GEMMD_OK : FAIL(status, "in this program, %s", why.text);
}

gemmd_status runtime_for(gemmd_conn conn, const struct runtime **runtime)
{
    gemmd_device_info device = {sizeof device};
    gemmd_status status = GEMMD_OK;

    TRY(gemmd_get_device(conn, &device));

    bool is_cuda = strcmp(device.runtime, "cuda") == 0;
    if (!is_cuda && strcmp(device.runtime, "hip") != 0)
        return FAIL(GEMMD_UNSUPPORTED, "the connection is to %s, which is no GPU", device.name);
    *runtime = is_cuda ? &cuda.runtime : &hip.runtime;
    pthread_mutex_lock(&binding);
    if (!(*runtime)->await_word)
        status = is_cuda ? bind_cuda() : bind_hip();
    pthread_mutex_unlock(&binding);
    return status == GEMMD_OK && !is_cuda ? check_hip_release() : status;
}

static int note_loads(struct dl_phdr_info *object, size_t size, void *loads)
{
    (void)size;
    *(uint64_t *)loads = object->dlpi_adds;
    return 1;
}

/* Looking for a library that is not there is slow, so it waits until another has been loaded. */
static size_t list_loaded(const struct runtime *loaded[2])
{
    static uint64_t loads_seen;
    uint64_t loads = 0;
    size_t count = 0;

    dl_iterate_phdr(note_loads, &loads);
    pthread_mutex_lock(&binding);
    if (hip.runtime.await_word || (loads != loads_seen && bind_hip() == GEMMD_OK))
        loaded[count++] = &hip.runtime;
    if (cuda.runtime.await_word || (loads != loads_seen && bind_cuda() == GEMMD_OK))
        loaded[count++] = &cuda.runtime;
    loads_seen = loads;
    pthread_mutex_unlock(&binding);
    return count;
}

const struct runtime *runtime_in_use(int *ordinal)
{
    const struct runtime *loaded[2];
    size_t count = list_loaded(loaded);

    for (size_t i = 0; i < count; i++)
        if (!runtime_ask(loaded[i], loaded[i]->current_device(ordinal)))
            return loaded[i];
    return NULL;
}

gemmd_status gemmd_current_gpu(char address[GEMMD_PCI_ADDRESS_BYTES])
{
    int ordinal;
    const struct runtime *runtime = runtime_in_use(&ordinal);

    REQUIRE(address);
    address[0] = '\0';
    if (!runtime)
        return GEMMD_OK;
    return runtime_result(runtime, runtime->pci_address(address, GEMMD_PCI_ADDRESS_BYTES, ordinal),
                          "find the address of this thread's current device");
}
