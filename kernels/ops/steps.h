/* Steps are what a solution makes of a call, and what a device runs. */
#ifndef KERNELS_OPS_STEPS_H
#define KERNELS_OPS_STEPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The most data that one step may bring along, and the most tensor maps among that data. */
#define MAX_UPLOAD_BYTES (UINT64_C(1) << 20)
#define MAX_UPLOAD_MAPS 2048

#define MAX_WAITING_STEPS 4
#define MAX_STEP_ARG_BYTES 2624
#define MAX_TENSOR_MAPS 4
#define TENSOR_MAP_BYTES 128
#define TENSOR_MAP_RANK 4

enum kernel_trait {
    /* Programmatic dependent launch: it waits for the kernel before it by itself, so its set-up may
     * overlap that one's end. */
    USES_PDL = 1,
    /* Its arguments begin with a struct signal, by which it can tell the host that the work before
     * it is done. */
    SIGNALS_EARLIER_WORK = 2,
    /* A struct end_signal follows that, by which it can signal its own end. */
    SIGNALS_ITS_END = 4,
};

/* A GPU function that takes one struct by value. */
struct kernel {
    const char *name;
    uint32_t threads, dynamic_shared_bytes; /* a step may ask for less */
    unsigned traits;
};

/* What a device encodes for Hopper's TMA. */
struct tensor_map_spec {
    uint32_t offset;        /* of the map, in the step's arguments or its upload */
    uint16_t element_bytes; /* 1, 2, 4 or 8 */
    uint16_t swizzle_bytes; /* 0, 32, 64 or 128 */
    uint32_t box[3];        /* a third size of 0 stands for 1 */
    bool has_gaps;          /* not all that it spans is there to be read */
    uint64_t address;
    uint64_t counts[TENSOR_MAP_RANK];           /* the contiguous dimension first */
    uint64_t stride_bytes[TENSOR_MAP_RANK - 1]; /* of the other dimensions */
};

enum step_kind {
    STEP_FUNCTION, /* on the CPU */
    STEP_KERNEL,
    STEP_COPY,   /* by the GPU's copy engine; the arguments are a struct copy_args */
    STEP_UPLOAD, /* likewise, but from the steps' own data */
    STEP_GRAPH,  /* kernels that the device has recorded; the arguments are its pointer to them */

    /* On a GPU with staging memory, which a stream slot has to itself from a fork to the join. */
    STEP_TRANSFER, /* the arguments are a struct transfer_args, and the rest's a struct event_args
                    */
    STEP_FORK,     /* the other streams start when the stream slot gets here */
    STEP_RECORD,
    STEP_AWAIT, /* the stream waits for the event as it was last recorded */
    STEP_JOIN,  /* the stream slot waits for the other streams */
};

/* Each runs its steps in order. Kernels and plain copies are the stream slot's. */
enum stream_role {
    STREAM_COMPUTE,
    STREAM_H2D,
    STREAM_D2H
};

#define MAX_TRANSFER_PITCH INT32_MAX
#define EVENT_COUNT 8

/* A copy of evenly spaced lines between the host and the device. */
struct transfer_args {
    enum stream_role stream;
    uint64_t to, from, line_bytes, lines, to_pitch, from_pitch;
};

struct event_args {
    enum stream_role stream;
    unsigned event;
};

struct step {
    enum step_kind kind;
    void (*function)(const void *args, void *workspace);
    const struct kernel *kernel;
    uint32_t blocks; /* for a function, the most threads that it may use; 0: all */
    uint32_t threads, dynamic_shared_bytes;
    uint32_t cluster_blocks; /* divides `blocks`; above 1 only for a kernel that USES_PDL */
    uint32_t map_count;
    struct tensor_map_spec *maps; /* room for MAX_TENSOR_MAPS, or in an upload MAX_UPLOAD_MAPS */
    struct tensor_map_spec own_maps[MAX_TENSOR_MAPS];
    _Alignas(64) unsigned char args[MAX_STEP_ARG_BYTES];
};

/* A solution may add any number of steps, but change only the one that it added last. */
struct steps {
    void *upload; /* room for MAX_UPLOAD_BYTES; steps_drain() frees it for another upload */
    struct tensor_map_spec *upload_maps;
    void (*run)(struct steps *steps);
    /* Not 0: no steps will follow, and the device may set this fence as the last one ends. It then
     * leaves 0 here. */
    uint64_t final_fence;
    bool uses_large_workspace; /* it stays set until the launch's end */
    uint32_t count;
    struct step steps[MAX_WAITING_STEPS];
};

/* Hands the steps so far to the device. */
static inline void steps_drain(struct steps *steps)
{
    if (steps->count)
        steps->run(steps);
    steps->count = 0;
}

static inline struct step *steps_add(struct steps *steps, enum step_kind kind, const void *args,
                                     size_t arg_bytes)
{
    if (steps->count == MAX_WAITING_STEPS)
        steps_drain(steps);

    struct step *step = &steps->steps[steps->count++];
    step->kind = kind;
    step->blocks = step->map_count = 0;
    step->maps = kind == STEP_UPLOAD ? steps->upload_maps : step->own_maps;
    __builtin_memcpy(step->args, args, arg_bytes);
    return step;
}

static inline struct step *steps_add_kernel(struct steps *steps, const struct kernel *kernel,
                                            uint64_t blocks, const void *args, size_t arg_bytes)
{
    struct step *step = steps_add(steps, STEP_KERNEL, args, arg_bytes);

    step->kernel = kernel;
    step->blocks = (uint32_t)blocks;
    step->threads = kernel->threads;
    step->dynamic_shared_bytes = kernel->dynamic_shared_bytes;
    step->cluster_blocks = 1;
    return step;
}

#endif
