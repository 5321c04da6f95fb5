/* A solution is one way to run an operation. It turns a call into steps, which a device runs. */
#ifndef KERNELS_OPS_SOLUTION_H
#define KERNELS_OPS_SOLUTION_H

#include "kernels/ops/call.h"

/* Scratch memory that a call's steps have to themselves. It holds other clients' leftovers. */
#define WORKSPACE_BYTES (UINT64_C(18) << 20)

/* The most data that steps may bring along. */
#define MAX_UPLOAD_BYTES (UINT64_C(1) << 20)

#define MAX_STEPS 4
#define MAX_STEP_ARG_BYTES 1536
#define MAX_TENSOR_MAPS 3
#define TENSOR_MAP_BYTES 128
#define TENSOR_MAP_RANK 4

/* A GPU function that takes one struct by value. */
struct kernel {
    const char *name;
    uint32_t threads;
    uint32_t dynamic_shared_bytes;
    uint32_t cluster_blocks; /* the grid is a multiple of this */
    /* It waits for the kernel before it by itself, so its set-up may overlap that one's end. */
    bool may_start_early;
};

/* What a device encodes into the arguments for Hopper's copy engine: 16-bit elements, with the
 * 128-byte swizzle. */
struct tensor_map_spec {
    uint32_t arg_offset;
    uint32_t box[2];
    uint64_t address;
    uint64_t counts[TENSOR_MAP_RANK];           /* the contiguous dimension first */
    uint64_t stride_bytes[TENSOR_MAP_RANK - 1]; /* of the other dimensions */
};

enum step_kind {
    STEP_FUNCTION, /* on the CPU */
    STEP_KERNEL,
    STEP_COPY,   /* by the GPU's copy engine; the arguments are a struct copy_args */
    STEP_UPLOAD, /* likewise, but from the steps' own data, which is free again at once */
};

struct step {
    enum step_kind kind;
    void (*function)(const void *args, void *workspace);
    const struct kernel *kernel;
    uint32_t blocks;
    uint32_t map_count;
    struct tensor_map_spec maps[MAX_TENSOR_MAPS];
    _Alignas(64) unsigned char args[MAX_STEP_ARG_BYTES];
};

struct steps {
    void *upload; /* room for MAX_UPLOAD_BYTES */
    uint32_t count;
    struct step steps[MAX_STEPS];
};

/* What solutions may know of the device. */
struct target {
    uint32_t compute_units;
    uint64_t workspace; /* its address */
};

struct solution {
    const char *name; /* stable: programs pin it */
    gemmd_op op;
    const void *variant; /* what tells it from the rest of its family */

    /* NULL: it runs every valid call of its operation. */
    bool (*supports)(const struct solution *self, const struct call *call);
    double (*estimate_ns)(const struct solution *self, const struct call *call,
                          const struct target *target);
    void (*lower)(const struct solution *self, const struct call *call, const struct target *target,
                  struct steps *steps);
};

/* Solutions that are built and loaded together. */
struct family {
    const char *name;
    const struct solution *solutions;
    size_t solution_count;
    const struct kernel *kernels;
    size_t kernel_count;
};

extern const struct family cpu_family, portable_family, hopper_family;

static inline struct step *steps_add(struct steps *steps, enum step_kind kind, const void *args,
                                     size_t arg_bytes)
{
    struct step *step = &steps->steps[steps->count++];

    step->kind = kind;
    step->map_count = 0;
    __builtin_memcpy(step->args, args, arg_bytes);
    return step;
}

static inline struct step *steps_add_kernel(struct steps *steps, const struct kernel *kernel,
                                            uint64_t blocks, const void *args, size_t arg_bytes)
{
    struct step *step = steps_add(steps, STEP_KERNEL, args, arg_bytes);

    step->kernel = kernel;
    step->blocks = (uint32_t)blocks;
    return step;
}

#endif
