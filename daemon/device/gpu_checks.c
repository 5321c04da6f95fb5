/* What a runtime or its driver may lack or leak, found before any client depends on it. */
#include <unistd.h>

#include "daemon/device/gpu.h"

#define BLOCK_BYTES (4 * ALLOCATION_GRAIN)
#define ATTEMPTS 3
#define FREE_TIMEOUT_NS (200 * NS_PER_MS)

gemmd_status gpu_refuse_if_exclusive(const char *runtime, const char *library, unsigned ordinal,
                                     struct reason *why)
{
    TRY(gpu_load_runtime(runtime, library, why));
    if (gpu_runtime->compute_mode((int)ordinal) != GPU_MODE_EXCLUSIVE_PROCESS)
        return GEMMD_OK;
    return REFUSE(why, GEMMD_NO_DEVICE,
                  "it is in exclusive-process mode, so serving it would shut out every other "
                  "program; it is served only if the config's gpus names it");
}

gemmd_status gpu_check_support(const struct gpu *gpu, struct reason *why)
{
    if (gpu_runtime->has_virtual_memory(gpu->ordinal))
        return GEMMD_OK;
    return REFUSE(why, GEMMD_NO_DEVICE,
                  "its driver offers no virtual memory management with sharing by descriptor, "
                  "which needs %s",
                  gpu_vendor->virtual_memory_needs);
}

static gemmd_status check_contents(struct device *device, const struct allocation *block,
                                   uint64_t expected, struct reason *why)
{
    uint64_t found = 0;

    TRY(gpu_copy(device, (uintptr_t)&found, block->address, sizeof found, why));
    if (found != expected)
        return REFUSE(why, GEMMD_NO_DEVICE, "its runtime loses the contents of shared memory");
    return GEMMD_OK;
}

/* Leaves a block that only a descriptor kept for a while, as after a worker's death. */
static gemmd_status make_imported_block(struct device *device, struct allocation *block,
                                        struct reason *why)
{
    uint64_t word = (uint64_t)monotonic_ns();
    struct allocation made;

    TRY(gpu_allocate(device, BLOCK_BYTES, &made, why));

    gemmd_status status = gpu_copy(device, made.address, (uintptr_t)&word, sizeof word, why);
    gpu_free(device, &made);
    if (status == GEMMD_OK)
        status = gpu_import(device, made.fd, BLOCK_BYTES, block, why);
    close(made.fd);
    if (status == GEMMD_OK && (status = check_contents(device, block, word, why)) != GEMMD_OK)
        gpu_free(device, block);
    return status;
}

/* Other programs change the free memory too, so a leak shows only as exactly one block less. */
static gemmd_status is_one_block_short(struct device *device, uint64_t free_before, bool *is_short,
                                       struct reason *why)
{
    uint64_t free_now;

    TRY(gpu_free_memory(device, &free_now, why));
    *is_short = (free_before - free_now + BLOCK_BYTES / 2) / BLOCK_BYTES == 1;
    return GEMMD_OK;
}

static gemmd_status look_for_leak(struct device *device, bool *has_leaked, struct reason *why)
{
    const struct timespec pause = timespec_of_ns(NS_PER_MS);
    struct allocation block;
    uint64_t free_before;

    TRY(gpu_free_memory(device, &free_before, why));
    TRY(make_imported_block(device, &block, why));
    gpu_free(device, &block);

    /* The kernel's driver may free it a little later. */
    for (int64_t deadline_ns = monotonic_ns() + FREE_TIMEOUT_NS;; nanosleep(&pause, NULL)) {
        TRY(is_one_block_short(device, free_before, has_leaked, why));
        if (!*has_leaked || monotonic_ns() > deadline_ns)
            return GEMMD_OK;
    }
}

gemmd_status gpu_check_for_leak(struct gpu *gpu, struct reason *why)
{
    bool has_leaked = gpu_vendor->may_leak_memory;

    for (int attempt = 0; attempt < ATTEMPTS && has_leaked; attempt++)
        TRY(look_for_leak(&gpu->device, &has_leaked, why));
    if (!has_leaked)
        return GEMMD_OK;
    return REFUSE(why, GEMMD_NO_DEVICE,
                  "HIP is version %s, and does not give back device memory that has been shared "
                  "and freed; install another release of ROCm",
                  gpu->device.info.runtime_version);
}
