/* Loading, warming and launching a GPU's kernels. */
#include <stdlib.h>

#include "daemon/device/gpu.h"

static unsigned family_index(struct gpu *gpu, const struct family *family)
{
    struct device *device = &gpu->device;
    unsigned f = 0;

    while (f < device->family_count && device->families[f] != family)
        f++;
    if (f == device->family_count) {
        device->families[device->family_count++] = family;
        gpu->functions[f] = calloc(family->kernel_count, sizeof(void *));
    }
    return f;
}

static gemmd_status load_code_object(struct gpu *gpu, const struct code_object *code,
                                     struct reason *why)
{
    void **functions = gpu->functions[family_index(gpu, code->family)];
    void *module, *function;

    if (!functions)
        return REFUSE(why, GEMMD_NO_MEMORY, "no memory for the kernels");
    TRY(runtime_result(gpu_calls.module_load(&module, code->image), "load the kernels", why));
    for (size_t i = 0; i < code->family->kernel_count; i++)
        if (!functions[i] &&
            gpu_calls.module_function(&function, module, code->family->kernels[i].name) == 0)
            functions[i] = function;
    return GEMMD_OK;
}

gemmd_status gpu_launch_empty(struct gpu *gpu, void *stream, const struct kernel *kernel,
                              struct reason *why)
{
    struct step step = {.kind = STEP_KERNEL,
                        .kernel = kernel,
                        .blocks = 1,
                        .threads = kernel->threads,
                        .dynamic_shared_bytes = kernel->dynamic_shared_bytes,
                        .cluster_blocks = 1};

    return gpu_launch(gpu, stream, &step, why);
}

/* Runtimes put off much of the loading until a kernel's first launch. No client should pay. */
static gemmd_status warm(struct gpu *gpu, const struct kernel *kernel, void *function,
                         unsigned slot, struct reason *why)
{
    if (!function)
        return REFUSE(why, GEMMD_NO_DEVICE, "the kernel %s is not in this build", kernel->name);
    if (gpu->binding->prepare)
        TRY(runtime_result(gpu->binding->prepare(function, kernel), "prepare a kernel", why));
    return gpu_launch_empty(gpu, gpu->streams[slot], kernel, why);
}

gemmd_status gpu_load_kernels(struct gpu *gpu, struct reason *why)
{
    const struct device *device = &gpu->device;
    bool has_general_solutions = false;

    for (const struct code_object *code = code_objects; code->family; code++) {
        if (!gpu->binding->runs_code_for(&device->info, code->architecture))
            continue;
        TRY(load_code_object(gpu, code, why));
        has_general_solutions |= code->family == &portable_family;
    }
    if (!has_general_solutions)
        return REFUSE(why, GEMMD_NO_DEVICE,
                      "this build has no kernels for %s; gemmd --version lists those that it has",
                      device->info.architecture);
    for (unsigned f = 0; f < device->family_count; f++)
        for (size_t i = 0; i < device->families[f]->kernel_count; i++)
            TRY(warm(gpu, &device->families[f]->kernels[i], gpu->functions[f][i],
                     (unsigned)(i % device->slot_count), why));
    return GEMMD_OK;
}

static void *function_of(const struct gpu *gpu, const struct kernel *kernel)
{
    for (unsigned f = 0; f < gpu->device.family_count; f++) {
        const struct family *family = gpu->device.families[f];
        size_t index = ((uintptr_t)kernel - (uintptr_t)family->kernels) / sizeof *kernel;

        if (index < family->kernel_count)
            return gpu->functions[f][index];
    }
    return NULL;
}

const struct kernel *gpu_largest_kernel(const struct gpu *gpu)
{
    const struct device *device = &gpu->device;
    const struct kernel *largest = device->families[0]->kernels;

    for (unsigned f = 0; f < device->family_count; f++)
        for (size_t i = 0; i < device->families[f]->kernel_count; i++)
            if (device->families[f]->kernels[i].dynamic_shared_bytes >
                largest->dynamic_shared_bytes)
                largest = &device->families[f]->kernels[i];
    return largest;
}

/* Any kernel that takes over half of a compute unit's shared memory has one to each block. */
void gpu_measure(const struct gpu *gpu, struct target *target)
{
    const struct kernel *kernel = gpu_largest_kernel(gpu);

    if (gpu->binding->measure)
        gpu->binding->measure(gpu->ordinal, function_of(gpu, kernel), kernel, target);
}

gemmd_status gpu_encode_maps(const struct gpu *gpu, const struct step *step, unsigned char *data,
                             struct reason *why)
{
    for (uint32_t i = 0; i < step->map_count; i++)
        TRY(runtime_result(gpu->binding->encode_map(&step->maps[i], data + step->maps[i].offset),
                           "encode a tensor map", why));
    return GEMMD_OK;
}

gemmd_status gpu_launch(struct gpu *gpu, void *stream, struct step *step, struct reason *why)
{
    void *function = function_of(gpu, step->kernel);
    void *params[] = {step->args};

    TRY(gpu_encode_maps(gpu, step, step->args, why));

    int error = step->kernel->traits & USES_PDL
                    ? gpu->binding->launch_with_pdl(function, step, stream, params)
                    : gpu_calls.launch(function, step->blocks, 1, 1, step->threads, 1, 1,
                                       step->dynamic_shared_bytes, stream, params, NULL);
    return runtime_result(error, "launch a kernel", why);
}
