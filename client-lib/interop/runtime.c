#include "client-lib/interop/runtime.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

#include "proto/util.h"

#define OUT_OF_MEMORY 2
#define AT_LEAST 0
#define HIP_COPY_DEFAULT 4
#define HIP_IMPORTS_BY_VALUE_VERSION 70100000

struct symbol {
    const char *name;
    void *pointer_address;
};

static struct {
    struct runtime runtime;
    int (*await_word)(void *stream, uint64_t address, uint64_t value, unsigned flags);
    int (*error_name)(int error, const char **name);
} cuda;

static struct {
    struct runtime runtime;
    int (*await_word)(void *stream, uint64_t address, uint64_t value, unsigned flags,
                      uint64_t mask);
    int (*copy)(uint64_t to, uint64_t from, size_t bytes, int kind, void *stream);
    int (*version)(int *version);
} hip;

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
static gemmd_status find_symbols(const char *const *libraries, const struct symbol *symbols,
                                 size_t count)
{
    void *library = NULL;

    for (size_t i = 0; libraries[i] && !library; i++)
        library = dlopen(libraries[i], RTLD_NOW | RTLD_NOLOAD);
    for (size_t i = 0; i < count; i++) {
        void *found = dlsym(library ? library : RTLD_DEFAULT, symbols[i].name);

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

static const char *cuda_error_name(int error)
{
    const char *name = NULL;

    return cuda.error_name(error, &name) == 0 && name ? name : "unknown error";
}

static gemmd_status bind_cuda(void)
{
#define AS_CUDA_SYMBOL(member, cuda_name, hip_name, parameters) {#cuda_name, &cuda.runtime.member},
    static const struct symbol symbols[] = {{"cuMemcpyAsync", &cuda.runtime.copy},
                                            {"cuStreamWaitValue64_v2", &cuda.await_word},
                                            {"cuGetErrorName", &cuda.error_name},
                                            RUNTIME_CALL_LIST(AS_CUDA_SYMBOL)};

    TRY(find_symbols((const char *const[]){"libcuda.so.1", NULL}, symbols, COUNT_OF(symbols)));
    cuda.runtime.imports_descriptor_by_value = true;
    cuda.runtime.error_name = cuda_error_name;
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

static gemmd_status bind_hip(void)
{
#define AS_HIP_SYMBOL(member, cuda_name, hip_name, parameters) {#hip_name, &hip.runtime.member},
    static const struct symbol symbols[] = {{"hipMemcpyAsync", &hip.copy},
                                            {"hipStreamWaitValue64", &hip.await_word},
                                            {"hipGetErrorName", &hip.runtime.error_name},
                                            {"hipRuntimeGetVersion", &hip.version},
                                            RUNTIME_CALL_LIST(AS_HIP_SYMBOL)};
    int version = 0;

    TRY(find_symbols((const char *const[]){"libamdhip64.so.7", "libamdhip64.so.6", NULL}, symbols,
                     COUNT_OF(symbols)));
    hip.version(&version);
    hip.runtime.imports_descriptor_by_value = version >= HIP_IMPORTS_BY_VALUE_VERSION;
    hip.runtime.copy = hip_copy;
    hip.runtime.await_word = hip_await_word;
    return GEMMD_OK;
}

gemmd_status runtime_for(gemmd_conn conn, const struct runtime **runtime)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    gemmd_device_info device = {sizeof device};
    gemmd_status status = GEMMD_OK;

    TRY(gemmd_get_device(conn, &device));

    bool is_cuda = strcmp(device.runtime, "cuda") == 0;
    if (!is_cuda && strcmp(device.runtime, "hip") != 0)
        return FAIL(GEMMD_UNSUPPORTED, "the connection is to %s, which is no GPU", device.name);
    *runtime = is_cuda ? &cuda.runtime : &hip.runtime;
    pthread_mutex_lock(&lock);
    if (!(*runtime)->await_word)
        status = is_cuda ? bind_cuda() : bind_hip();
    pthread_mutex_unlock(&lock);
    return status;
}
