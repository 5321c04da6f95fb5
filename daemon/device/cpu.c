/* The CPU as a device. Steps run at once, on the engine's thread and those of kernels/cpu. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/device/device.h"
#include "kernels/cpu/blas.h"
#include "kernels/cpu/functions.h"
#include "kernels/cpu/pool.h"
#include "proto/base/util.h"
#include "proto/shared_memory.h"

/* A virtual machine may report its whole host's. */
#define MAX_CACHE_BYTES (UINT64_C(32) << 20)

struct cpu {
    struct device device;
    uint64_t last_fence;
    int64_t clock_start_ns;
};

static gemmd_status cpu_allocate(struct device *device, uint64_t bytes,
                                 struct allocation *allocation, struct reason *why)
{
    void *data;
    int fd;

    (void)device;
    TRY(shared_memory_create("gemmd-device", bytes, &fd, why));

    gemmd_status status = shared_memory_map(fd, bytes, &data, why);
    if (status == GEMMD_OK)
        *allocation = (struct allocation){.address = (uintptr_t)data, .bytes = bytes, .fd = fd};
    else
        close(fd);
    return status;
}

static gemmd_status cpu_import(struct device *device, int fd, uint64_t bytes,
                               struct allocation *allocation, struct reason *why)
{
    void *data;

    (void)device;
    TRY(shared_memory_map(fd, bytes, &data, why));
    *allocation = (struct allocation){.address = (uintptr_t)data, .bytes = bytes, .fd = -1};
    return GEMMD_OK;
}

static void cpu_free(struct device *device, const struct allocation *allocation)
{
    (void)device;
    munmap((void *)allocation->address, allocation->bytes);
}

static gemmd_status cpu_zero(struct device *device, uint64_t address, uint64_t bytes,
                             struct reason *why)
{
    (void)device;
    (void)why;
    memset((void *)address, 0, bytes);
    return GEMMD_OK;
}

static gemmd_status cpu_pin(struct device *device, void *data, uint64_t bytes, uint64_t *address,
                            struct reason *why)
{
    (void)device;
    (void)bytes;
    (void)why;
    *address = (uintptr_t)data;
    return GEMMD_OK;
}

static void cpu_unpin(struct device *device, void *data)
{
    (void)device;
    (void)data;
}

static gemmd_status cpu_transfer(struct device *device, uint64_t to, uint64_t from, uint64_t bytes,
                                 struct reason *why)
{
    (void)device;
    (void)why;
    memcpy((void *)to, (const void *)from, bytes);
    return GEMMD_OK;
}

static gemmd_status cpu_run(struct device *device, unsigned slot, struct steps *steps,
                            struct reason *why)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* against the tuner's thread */

    (void)why;
    pthread_mutex_lock(&lock);
    for (struct step *step = steps->steps; step < steps->steps + steps->count; step++) {
        cpu_pool_limit(step->blocks);
        (step->kind == STEP_FUNCTION ? step->function : cpu_copy)(
            step->args, (void *)device->targets[slot].workspace);
    }
    pthread_mutex_unlock(&lock);
    return GEMMD_OK;
}

static void cpu_signal_fence_now(struct device *device, unsigned slot, uint64_t fence)
{
    (void)slot;
    CONTAINER_OF(device, struct cpu, device)->last_fence = fence;
}

static gemmd_status cpu_signal_fence(struct device *device, unsigned slot, uint64_t fence,
                                     struct reason *why)
{
    (void)why;
    cpu_signal_fence_now(device, slot, fence);
    return GEMMD_OK;
}

static uint64_t cpu_completed_fence(struct device *device, unsigned slot)
{
    (void)slot;
    return CONTAINER_OF(device, struct cpu, device)->last_fence;
}

static gemmd_status cpu_check(struct device *device, unsigned slot, struct reason *why)
{
    (void)device;
    (void)slot;
    (void)why;
    return GEMMD_OK;
}

static gemmd_status cpu_start_clock(struct device *device, struct reason *why)
{
    (void)why;
    CONTAINER_OF(device, struct cpu, device)->clock_start_ns = monotonic_ns();
    return GEMMD_OK;
}

static gemmd_status cpu_stop_clock(struct device *device, double *ns, struct reason *why)
{
    (void)why;
    *ns = (double)(monotonic_ns() - CONTAINER_OF(device, struct cpu, device)->clock_start_ns);
    return GEMMD_OK;
}

static void read_model(struct device_info *info)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    char line[256];

    COPY_TEXT(info->model, "CPU");
    if (!file)
        return;
    while (fgets(line, sizeof line, file) &&
           sscanf(line, "model name : %127[^\n]", info->model) < 1)
        ;
    fclose(file);
}

static void describe(struct device_info *info)
{
    struct utsname system;

    if (uname(&system) == 0)
        COPY_TEXT(info->architecture, system.machine);
    read_model(info);
    COPY_TEXT(info->chip, info->model);
    info->cache_bytes = min_u64((uint64_t)sysconf(_SC_LEVEL3_CACHE_SIZE), MAX_CACHE_BYTES);
    info->compute_units = blas_thread_count();
    info->memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

gemmd_status cpu_open(unsigned threads, struct device **device, struct reason *why)
{
    static const struct device_ops ops = {.allocate = cpu_allocate,
                                          .import = cpu_import,
                                          .free = cpu_free,
                                          .zero = cpu_zero,
                                          .pin = cpu_pin,
                                          .unpin = cpu_unpin,
                                          .copy = cpu_transfer,
                                          .run = cpu_run,
                                          .signal_fence_with_next = cpu_signal_fence_now,
                                          .signal_fence = cpu_signal_fence,
                                          .completed_fence = cpu_completed_fence,
                                          .check = cpu_check,
                                          .start_clock = cpu_start_clock,
                                          .stop_clock = cpu_stop_clock};
    static _Alignas(64) char workspace[WORKSPACE_BYTES];
    static struct cpu cpu = {{.ops = &ops,
                              .memory_is_host = true,
                              .slot_count = 1,
                              .slot_depth = 1,
                              .families = {&cpu_family},
                              .family_count = 1},
                             0};

    TRY(blas_open(threads, why));
    if (blas_is_serial() && blas_thread_count() > 1)
        log_line(LEVEL_WARNING,
                 "OpenBLAS is its serial build, so the threads take turns to multiply; "
                 "install its pthread or OpenMP build");
    TRY(cpu_pool_open(blas_thread_count(), why));
    describe(&cpu.device.info);
    cpu.device.targets[0] = (struct target){.compute_units = cpu.device.info.compute_units,
                                            .workspace = (uintptr_t)workspace};
    *device = &cpu.device;
    return GEMMD_OK;
}
