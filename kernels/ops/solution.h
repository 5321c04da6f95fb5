/* A solution is one way to run an operation. It turns a call into steps, which a device runs. */
#ifndef KERNELS_OPS_SOLUTION_H
#define KERNELS_OPS_SOLUTION_H

#include "kernels/ops/call.h"
#include "kernels/ops/steps.h"

/* The workspace is scratch memory that a call's steps have to themselves. It holds other clients'
 * leftovers. */
#define WORKSPACE_BYTES (UINT64_C(18) << 20)

/* A GPU also has 32-bit counters, which are zero when a call starts and must be when it ends. */
#define COUNTER_COUNT 16384
#define END_SIGNAL_COUNTER (COUNTER_COUNT - 2) /* the device's own */
#define COUNTER_BYTES (COUNTER_COUNT * sizeof(uint32_t))

#define MAX_CLUSTER_BLOCKS 16

/* The ways to share one tile's k among several blocks. */
enum k_decomposition {
    DECOMPOSITION_SPLIT_K = 1,
    DECOMPOSITION_STREAM_K = 2,
};

/* What solutions may know of the device, and what a plan asks of them. */
struct target {
    uint32_t compute_units;
    /* If not 0, the two counts of units are a plan's share, and no kernel that multiplies may have
     * more blocks than this at once. A solution that cannot keep to it estimates INFINITY. */
    uint32_t max_blocks;
    unsigned forced_decompositions,
        forbidden_decompositions; /* for solutions that choose how to cut k */
    double memory_bytes_per_ns;   /* by the data sheet; 0: unknown */
    double bus_bytes_per_ns;      /* to or from the host */
    /* For each size, how many clusters run at once if each block needs a compute unit. */
    uint16_t clusters_at_once[MAX_CLUSTER_BLOCKS + 1];
    uint64_t workspace, counters;    /* their addresses */
    uint64_t large_workspace;        /* only through borrow_large_workspace() */
    uint64_t staging, staging_bytes; /* memory that operands in host buffers pass through */
};

/* For a family that needs more than WORKSPACE_BYTES. A device has only one, so the steps from here
 * on wait for other streams that have borrowed it. */
static inline uint64_t borrow_large_workspace(const struct target *target, struct steps *steps)
{
    steps->uses_large_workspace = true;
    return target->large_workspace;
}

/* A mistake in waits for memory that are not the compiler's may show only on a busy device. So the
 * check at start-up fills the device with such a solution. */
enum hand_written_waits {
    WAITS_OF_COMPILER,
    WAITS_IN_ONE_LOOP,  /* any product of 16-bit or K-major operands reaches them */
    WAITS_IN_EACH_LOOP, /* each type and layout may have its own */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that tables give it */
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
    /* The mask of enum k_decomposition that lower() would use. NULL: it never cuts k. */
    unsigned (*k_decompositions)(const struct solution *self, const struct call *call,
                                 const struct target *target);
    bool takes_pointer_batch; /* supports() can be asked about a pointer-array batch */
    /* It runs a group whose products have the same weights, and reads those once. */
    bool shares_weights;
    enum hand_written_waits waits_by_hand;
    /* The operands whose steps of the outer batch may lie anywhere, since its kernels find them
     * only by tensor_of_sequence() (kernels/common/indices.h). supports() sees ordinary strides. */
    uint64_t roles_by_table;
    /* What it saves in a chain of requests by loading constant operands early, which neither its
     * estimate nor a tuner's time shows. NULL: nothing. */
    double (*preload_ns)(const struct solution *self, const struct call *call);
};

struct inspect_args;
struct pitched_copies;
struct resident_kernel;

/* Solutions that are built and loaded together. */
struct family {
    const char *name;
    const struct solution *solutions;
    size_t solution_count;
    const struct kernel *kernels;
    size_t kernel_count;
    uint64_t large_workspace_bytes; /* 0: it never borrows that */
    uint64_t
        large_workspace_bytes_per_unit; /* if not 0, a device with few compute units needs less */
    /* Of the family that has a device's general solutions; else NULL. */
    void (*inspect)(const struct inspect_args *args, const struct target *target,
                    struct steps *steps);
    /* There must be at least one copy. The portable family has this, and a chip's own may too. */
    void (*copy_pitched)(const struct pitched_copies *copies, const struct target *target,
                         struct steps *steps);
    /* It ranks below any family that was written for this very chip, whatever it estimates. */
    bool is_fallback;
    /* Not NULL: its kernel can stay on the GPU and take jobs from a daemon's engine
     * (kernels/resident). Code that only launches steps should leave the family out. */
    const struct resident_kernel *resident;
};

/* 0 if a call's own workspace is as large. */
static inline uint64_t family_large_workspace_bytes(const struct family *family,
                                                    uint32_t compute_units)
{
    uint64_t bytes = family->large_workspace_bytes_per_unit * compute_units;

    if (!bytes || bytes > family->large_workspace_bytes)
        return family->large_workspace_bytes;
    return bytes > WORKSPACE_BYTES ? bytes : 0;
}

extern const struct family cpu_family, portable_family;

#endif
