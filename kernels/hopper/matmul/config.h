/* A kernel configuration is a kernel and a way to use it: its consumers, its cluster and how it
 * cuts k. A product that goes to the wide kernels has none, and passes NULL. */
#ifndef KERNELS_HOPPER_MATMUL_CONFIG_H
#define KERNELS_HOPPER_MATMUL_CONFIG_H

#include "kernels/hopper/matmul/operand_path.h"

/* A piece of k shorter than this costs more to reduce than to multiply. */
#define MIN_K_TILES_PER_RANGE 2
#define MIN_STREAMED_K_TILES 4

#define AS_WGMMA_KERNEL_ID(kind, m64_blocks, cols, registers) KERNEL_##kind##_##m64_blocks##x##cols,
#define AS_HELPER_KERNEL_ID(name, threads, traits) KERNEL_##name,
enum kernel_id {
    WGMMA_KERNEL_LIST(AS_WGMMA_KERNEL_ID)
    HELPER_KERNEL_LIST(AS_HELPER_KERNEL_ID) MATMUL_KERNEL_COUNT
};

extern const struct kernel matmul_kernels[MATMUL_KERNEL_COUNT];

enum kernel_kind {
    KIND_persistent,
    KIND_grouped,
    KIND_split,
    KIND_light = KIND_persistent, /* with so few registers that four blocks fit together */
    KIND_triple = KIND_persistent,
};

struct kernel_shape {
    enum kernel_kind kind;
    uint32_t m64_blocks, cols, registers;
};

extern const struct kernel_shape kernel_shapes[];

struct kernel_config {
    enum kernel_id kernel;
    uint8_t consumers;
    bool is_ping_pong;
    uint8_t multicast_shifts[SIDE_COUNT]; /* 2^these blocks multicast A, and B */
    bool multicasts_either;               /* config_for() may swap those */

    uint8_t smem_shift;      /* a block takes an SM's shared memory over 2^this */
    uint8_t occupancy_shift; /* an SM gets 2^this blocks; the rest is for the next kernel's */
    uint8_t splits;          /* of k in a cluster: the most, or with k-slices exactly so many */
    bool k_slices;    /* k is also cut between clusters, whose accumulators meet in the workspace */
    bool swaps_sides; /* the tile's columns run across D's contiguous side */
    bool uses_stream_k; /* the last wave's k-tiles are divided evenly */
};

static inline const struct kernel_shape *shape_of(const struct kernel_config *config)
{
    return &kernel_shapes[config->kernel];
}

static inline uint32_t tile_rows_of(const struct kernel_config *config)
{
    return WGMMA_M * shape_of(config)->m64_blocks * (config->is_ping_pong ? 1 : config->consumers);
}

static inline uint32_t multicast_blocks(const struct kernel_config *config, enum side side)
{
    return 1u << config->multicast_shifts[side];
}

/* A cluster has 2^this blocks that multicast. */
static inline uint32_t multicast_shift_of(const struct kernel_config *config)
{
    return (uint32_t)config->multicast_shifts[SIDE_A] + config->multicast_shifts[SIDE_B];
}

/* Each grouped kernel has a persistent one of the same tile, for the members that run alone. */
static inline enum kernel_id single_kernel_of(const struct kernel_config *config)
{
#define AS_SINGLE(kind, m64_blocks, cols, registers)             \
    if (config->kernel == KERNEL_##kind##_##m64_blocks##x##cols) \
        return KERNEL_persistent_##m64_blocks##x##cols;
    GROUPED_KERNEL_LIST(AS_SINGLE)
#undef AS_SINGLE
    return config->kernel;
}

/* Whether the configuration's kernel runs the epilogue, where it does not slice k. */
static inline bool config_fuses(const struct kernel_config *config, const struct operand_path *path)
{
    if (!config)
        return false;
    return shape_of(config)->kind == KIND_split ? path->fuses_after_split
                                                : path->fuses_in_registers;
}

static inline bool fuses_gate(const struct kernel_config *config, const struct operand_path *path)
{
    return path->matmul.up_col && config_fuses(config, path);
}

static inline uint32_t tile_cols_of(const struct kernel_config *config,
                                    const struct operand_path *path)
{
    return shape_of(config)->cols >> fuses_gate(config, path);
}

struct kernel_config config_for(const struct kernel_config *config,
                                const struct operand_path *path);

/* Of whole clusters. The blocks that multicast B lie one below the other. */
struct place tile_counts(const struct kernel_config *config, const struct operand_path *path,
                         struct place size);

/* Whether the configuration can run the product, and has any hope of being the best for it. */
bool config_suits(const struct kernel_config *config, const struct operand_path *path);

#endif
