/* A launcher holds the kernels that have been loaded for one GPU, and launches steps with them. It
 * owns no stream and no context: the caller gives the stream, and makes the GPU the thread's
 * current device beforehand. Once the kernels are loaded, any number of threads may launch. */
#ifndef KERNELS_RUNTIME_LAUNCHER_H
#define KERNELS_RUNTIME_LAUNCHER_H

#include "kernels/runtime/runtime.h"

/* Compiled kernels. A family may have several code objects for one architecture. */
struct code_object {
    const struct family *family;
    const char *architecture;
    const unsigned char *image;
};

/* It starts with only its runtime set. Its modules stay loaded as long as the process lasts. */
struct launcher {
    const struct runtime *runtime;
    const struct family *families[MAX_FAMILIES];
    unsigned family_count;
    void **functions[MAX_FAMILIES]; /* the runtime's handle for each of a family's kernels */
};

/* Loads each code object that this GPU can run. The list ends with a NULL family. */
gemmd_status launcher_load(struct launcher *launcher, const struct code_object *list,
                           const struct device_info *info, struct reason *why);

/* This must come before a kernel's first launch. It refuses one that no code object held. */
gemmd_status launcher_prepare(const struct launcher *launcher, const struct kernel *kernel,
                              struct reason *why);

/* Launches a STEP_KERNEL, after encoding its tensor maps into its arguments. */
gemmd_status launcher_launch(const struct launcher *launcher, struct step *step, void *stream,
                             struct reason *why);

/* Launches one block with arguments that are all zero, for which every kernel does nothing. */
gemmd_status launcher_launch_empty(const struct launcher *launcher, const struct kernel *kernel,
                                   void *stream, struct reason *why);

/* Encodes a step's tensor maps into `data`, which is its arguments or what it uploads. */
gemmd_status launcher_encode_tensor_maps(const struct launcher *launcher, const struct step *step,
                                         unsigned char *data, struct reason *why);

/* The loaded kernel that takes the most shared memory. */
const struct kernel *launcher_largest_kernel(const struct launcher *launcher);

/* Fills in the memory's bandwidth and clusters_at_once, where the runtime tells them. */
void launcher_query_target(const struct launcher *launcher, int ordinal, struct target *target);

#endif
