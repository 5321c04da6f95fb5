/* HIP's calls that import and map device memory, for the daemon and the interop library alike.
 * Some releases hide a mapping that failed, and never free an import. Both faults are made good
 * through ROCr, the layer below HIP. Each function that can fail returns one of HIP's errors. */
#ifndef PROTO_HIP_MAPPING_H
#define PROTO_HIP_MAPPING_H

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "proto/hip_releases.h"

enum {
    HIP_OUT_OF_MEMORY = 2,
    HIP_HANDLE_DESCRIPTOR = 1,
};

struct hip_mapper {
    int (*import)(uint64_t *handle, void *descriptor, int type);
    int (*map)(uint64_t address, size_t bytes, size_t offset, uint64_t handle, uint64_t flags);
    int (*unmap)(uint64_t address, size_t bytes);
    int (*release)(uint64_t handle);

    /* NULL in a HIP that is not built on ROCr. */
    int (*rocr_retain)(uint64_t *rocr_handle, uint64_t address);
    int (*rocr_release)(uint64_t rocr_handle);

    bool imports_by_value;
    atomic_bool frees_imports; /* as far as has been seen */
};

/* The caller has seen that the library has HIP's four functions. */
static inline void hip_mapper_bind(struct hip_mapper *mapper, void *library, int version)
{
    *(void **)&mapper->import = dlsym(library, "hipMemImportFromShareableHandle");
    *(void **)&mapper->map = dlsym(library, "hipMemMap");
    *(void **)&mapper->unmap = dlsym(library, "hipMemUnmap");
    *(void **)&mapper->release = dlsym(library, "hipMemRelease");
    *(void **)&mapper->rocr_retain = dlsym(library, "hsa_amd_vmem_retain_alloc_handle");
    *(void **)&mapper->rocr_release = dlsym(library, "hsa_amd_vmem_handle_release");
    mapper->imports_by_value = version >= HIP_VERSION_OF(7, 1, 0);
}

/* Older releases take the descriptor's address, and crash on its value. */
static inline int hip_mapper_import(const struct hip_mapper *mapper, uint64_t *handle, int fd)
{
    return mapper->import(handle, mapper->imports_by_value ? (void *)(intptr_t)fd : &fd,
                          HIP_HANDLE_DESCRIPTOR);
}

/* HIP reports success even when ROCr has refused, as it does when descriptors run out. Unmapping
 * would then crash, so the reference that HIP took for the mapping is dropped here. */
static inline int hip_mapper_map(const struct hip_mapper *mapper, uint64_t address, size_t bytes,
                                 uint64_t handle)
{
    int error = mapper->map(address, bytes, 0, handle, 0);
    uint64_t rocr_handle;

    if (error || !mapper->rocr_retain)
        return error;
    if (mapper->rocr_retain(&rocr_handle, address) == 0)
        return mapper->rocr_release(rocr_handle);
    mapper->release(handle);
    return HIP_OUT_OF_MEMORY;
}

/* Unmaps an import and releases its handle. A release of HIP that leaks imports still holds ROCr's
 * handle afterwards, so that is released for it. In any other the handle is gone and ROCr refuses,
 * after which this is not tried again. */
static inline void hip_mapper_free_import(struct hip_mapper *mapper, uint64_t address, size_t bytes,
                                          uint64_t handle)
{
    uint64_t rocr_handle;
    bool may_leak = mapper->rocr_retain && !mapper->frees_imports &&
                    mapper->rocr_retain(&rocr_handle, address) == 0;

    mapper->unmap(address, bytes);
    mapper->release(handle);
    if (!may_leak)
        return;
    mapper->rocr_release(rocr_handle); /* the reference taken above */
    if (mapper->rocr_release(rocr_handle) != 0)
        mapper->frees_imports = true;
}

#endif
