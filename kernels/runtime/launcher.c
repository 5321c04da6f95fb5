#include "kernels/runtime/launcher.h"

#include <stdlib.h>

/* Adds the family if it is new. NULL if there is no memory for that. */
static void **functions_of(struct launcher *launcher, const struct family *family)
{
    unsigned f = 0;

    while (f < launcher->family_count && launcher->families[f] != family)
        f++;
    if (f == launcher->family_count) {
        launcher->families[launcher->family_count++] = family;
        launcher->functions[f] = calloc(family->kernel_count, sizeof(void *));
    }
    return launcher->functions[f];
}

static gemmd_status load_code_object(struct launcher *launcher, const struct code_object *code,
                                     struct reason *why)
{
    const struct runtime *runtime = launcher->runtime;
    void **functions = functions_of(launcher, code->family);
    void *module, *function;

    if (!functions)
        return REFUSE(why, GEMMD_NO_MEMORY, "no memory for the kernels");
    TRY(runtime_result(runtime, runtime->module_load(&module, code->image), "load the kernels",
                       why));
    for (size_t i = 0; i < code->family->kernel_count; i++)
        if (!functions[i] &&
            runtime->module_function(&function, module, code->family->kernels[i].name) == 0)
            functions[i] = function;
    return GEMMD_OK;
}

gemmd_status launcher_load(struct launcher *launcher, const struct code_object *list,
                           const struct device_info *info, struct reason *why)
{
    for (const struct code_object *code = list; code->family; code++)
        if (launcher->runtime->runs_code_for(info, code->architecture))
            TRY(load_code_object(launcher, code, why));
    return GEMMD_OK;
}

static void *function_of(const struct launcher *launcher, const struct kernel *kernel)
{
    for (unsigned f = 0; f < launcher->family_count; f++) {
        const struct family *family = launcher->families[f];
        size_t index = ((uintptr_t)kernel - (uintptr_t)family->kernels) / sizeof *kernel;

        if (index < family->kernel_count)
            return launcher->functions[f][index];
    }
    return NULL;
}

gemmd_status launcher_prepare(const struct launcher *launcher, const struct kernel *kernel,
                              struct reason *why)
{
    const struct runtime *runtime = launcher->runtime;
    void *function = function_of(launcher, kernel);

    if (!function)
        return REFUSE(why, GEMMD_NO_DEVICE, "the kernel %s is not in this build", kernel->name);
    if (!runtime->set_kernel_attributes)
        return GEMMD_OK;
    return runtime_result(runtime, runtime->set_kernel_attributes(function, kernel),
                          "prepare a kernel", why);
}

gemmd_status launcher_encode_tensor_maps(const struct launcher *launcher, const struct step *step,
                                         unsigned char *data, struct reason *why)
{
    const struct runtime *runtime = launcher->runtime;

    for (uint32_t i = 0; i < step->map_count; i++)
        TRY(runtime_result(runtime,
                           runtime->encode_tensor_map(&step->maps[i], data + step->maps[i].offset),
                           "encode a tensor map", why));
    return GEMMD_OK;
}

gemmd_status launcher_launch(const struct launcher *launcher, struct step *step, void *stream,
                             struct reason *why)
{
    const struct runtime *runtime = launcher->runtime;
    void *function = function_of(launcher, step->kernel);
    void *params[] = {step->args};

    TRY(launcher_encode_tensor_maps(launcher, step, step->args, why));

    int error = step->kernel->traits & USES_PDL
                    ? runtime->launch_with_pdl(function, step, stream, params)
                    : runtime->launch_kernel(function, step->blocks, 1, 1, step->threads, 1, 1,
                                             step->dynamic_shared_bytes, stream, params, NULL);
    return runtime_result(runtime, error, "launch a kernel", why);
}

gemmd_status launcher_launch_empty(const struct launcher *launcher, const struct kernel *kernel,
                                   void *stream, struct reason *why)
{
    struct step step = {.kind = STEP_KERNEL,
                        .kernel = kernel,
                        .blocks = 1,
                        .threads = kernel->threads,
                        .dynamic_shared_bytes = kernel->dynamic_shared_bytes,
                        .cluster_blocks = 1};

    return launcher_launch(launcher, &step, stream, why);
}

const struct kernel *launcher_largest_kernel(const struct launcher *launcher)
{
    const struct kernel *largest = launcher->families[0]->kernels;

    for (unsigned f = 0; f < launcher->family_count; f++)
        for (size_t i = 0; i < launcher->families[f]->kernel_count; i++)
            if (launcher->families[f]->kernels[i].dynamic_shared_bytes >
                largest->dynamic_shared_bytes)
                largest = &launcher->families[f]->kernels[i];
    return largest;
}

/* Any kernel that takes over half of a compute unit's shared memory has one to each block. */
void launcher_query_target(const struct launcher *launcher, int ordinal, struct target *target)
{
    const struct kernel *kernel = launcher_largest_kernel(launcher);

    if (launcher->runtime->query_target)
        launcher->runtime->query_target(ordinal, function_of(launcher, kernel), kernel, target);
}
