#include "tests/support/own_runtime.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/support/test.h"

#define NON_BLOCKING 1
#define ATTACH_GLOBAL 1
#define PORTABLE_MAPPED 3
#define COPY_DEFAULT 4
#define CAPTURE_RELAXED 2
#define PAGE_BYTES 4096

static struct {
    void *library, *stream;
    bool is_cuda;
    uint64_t *word, word_address, holds;
} own;

/* All their parameters are passed as words, so one type serves for every call. */
static void call(const char *cuda_name, const char *hip_name, const uint64_t words[5])
{
    int (*function)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
    void *found = dlsym(own.library, own.is_cuda ? cuda_name : hip_name);

    if (!found)
        give_up("the runtime lacks %s", own.is_cuda ? cuda_name : hip_name);
    memcpy(&function, &found, sizeof found);

    int error = function(words[0], words[1], words[2], words[3], words[4]);
    if (error)
        fail_msg("%s failed with %d", own.is_cuda ? cuda_name : hip_name, error);
}

#define CALL(cuda, hip, ...) call(#cuda, #hip, (const uint64_t[5]){__VA_ARGS__})
#define WORD(pointer) ((uintptr_t)(pointer))

void *own_open(enum device_kind kind)
{
    void *context = NULL;

    own.is_cuda = !test_hip_library(kind);
    own.library = dlopen(own.is_cuda ? "libcuda.so.1" : built_file(test_hip_library(kind)).text,
                         RTLD_NOW | (own.is_cuda ? RTLD_LOCAL : RTLD_GLOBAL));
    if (!own.library)
        give_up("%s", dlerror());
    CALL(cuInit, hipInit, 0);
    if (own.is_cuda)
        CALL(cuDevicePrimaryCtxRetain, , WORD(&context), 0);
    CALL(cuCtxSetCurrent, hipSetDevice, WORD(context));
    CALL(cuStreamCreate, hipStreamCreateWithFlags, WORD(&own.stream), NON_BLOCKING);
    own.word = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CALL(cuMemHostRegister_v2, hipHostRegister, WORD(own.word), PAGE_BYTES, PORTABLE_MAPPED);
    CALL(cuMemHostGetDevicePointer_v2, hipHostGetDevicePointer, WORD(&own.word_address),
         WORD(own.word), 0);
    return own.stream;
}

void *own_allocate(enum own_memory kind, size_t bytes)
{
    void *memory = NULL;

    if (kind == PLAIN_MEMORY)
        CALL(cuMemAlloc_v2, hipMalloc, WORD(&memory), bytes);
    else if (kind == MANAGED_MEMORY)
        CALL(cuMemAllocManaged, hipMallocManaged, WORD(&memory), bytes, ATTACH_GLOBAL);
    else
        CALL(cuMemAllocAsync, hipMallocAsync, WORD(&memory), bytes, WORD(own.stream));
    return memory;
}

void own_free(void *memory)
{
    CALL(cuMemFree_v2, hipFree, WORD(memory));
}

void own_queue_copy(void *to, const void *from, size_t bytes)
{
    CALL(cuMemcpyAsync, hipMemcpyAsync, WORD(to), WORD(from), bytes,
         own.is_cuda ? WORD(own.stream) : COPY_DEFAULT, WORD(own.stream));
}

void own_synchronise(void)
{
    CALL(cuStreamSynchronize, hipStreamSynchronize, WORD(own.stream));
}

void own_copy(void *to, const void *from, size_t bytes)
{
    own_queue_copy(to, from, bytes);
    own_synchronise();
}

void own_hold(void)
{
    CALL(cuStreamWaitValue64_v2, hipStreamWaitValue64, WORD(own.stream), own.word_address,
         ++own.holds, 0, UINT64_MAX);
}

void own_release(void)
{
    __atomic_store_n(own.word, own.holds, __ATOMIC_RELEASE);
}

unsigned own_exported_handles(void)
{
    void *found = dlsym(own.library, "hipsim_exported_handles");
    unsigned (*count)(void);

    if (!found)
        give_up("only the simulator counts exports");
    memcpy(&count, &found, sizeof found);
    return count();
}

void own_begin_capture(void)
{
    CALL(cuStreamBeginCapture_v2, hipStreamBeginCapture, WORD(own.stream), CAPTURE_RELAXED);
}

void own_end_capture(void)
{
    void *graph = NULL;

    CALL(cuStreamEndCapture, hipStreamEndCapture, WORD(own.stream), WORD(&graph));
    CALL(cuGraphDestroy, hipGraphDestroy, WORD(graph));
}
