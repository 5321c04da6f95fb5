/* The arguments of the matmul kernels. All zeros does nothing. */
#ifndef KERNELS_HOPPER_MATMUL_ARGS_H
#define KERNELS_HOPPER_MATMUL_ARGS_H

#include "kernels/common/args.h"
#include "kernels/hopper/divisor.h"
#include "kernels/hopper/matmul/catalogue.h"
#include "kernels/hopper/tensor_map.h"
#include "kernels/ops/batch_offsets.h"
#include "kernels/ops/end_signal.h"

/* A wider tile has no registers to spare for unrolled code for GEMMD_ACT_GELU_ERF. */
#define MAX_QUICK_ERF_COLS 192

/* A block's first reading of each line of its arguments stalls it for about 110 cycles, and the
 * first load waits for all those before it. So what that load needs lies in few lines. */
#define CONSTANT_LINE __attribute__((aligned(64)))

/* What holds for a whole launch: the warps' roles, the cluster and the layout of shared memory. */
struct CONSTANT_LINE launch_config {
    struct divisor stages;
    uint32_t stage_bytes, b_offset; /* A's part of a stage comes first */
    uint32_t staging_offset;        /* a split has its reduction buffer there instead */
    uint32_t scales_offset, barriers_offset;
    uint32_t consumers; /* warpgroups that run wgmma */
    /* A cluster has 2^multicast_shift blocks that multicast operands to each other, or one block
     * for each of its ranges of k. */
    uint32_t multicast_shift;
    struct divisor splits;
    uint16_t tile_rows; /* that wgmma computes, of which the schedule may use fewer */
    uint8_t staging_buffers;
    uint8_t is_ping_pong; /* each consumer has tiles of its own */
    uint8_t lead_k_tiles; /* or else the first multiplies so many ahead of the rest at the end */
    uint8_t prefetched_k_tiles;
    uint8_t delays_dependents; /* the next kernel may not start until the last load is issued */
    uint8_t is_in_cluster, is_pointer_batch;
    uint8_t releases_by_warpgroup; /* a block hears from one warp of each that a stage is free */
    struct batch_offsets
        batch_offsets; /* for this kernel's A and B, which may be the call's B and A */
};

/* The TMA loads that fill an operand's part of a stage. */
struct operand_load {
    uint64_t cache_policy;
    /* TMA is slower to make up a line past the edge than to fetch one. So no tile is loaded from
     * further on than `last_start`, and the last lies `edge_bytes` into its part. */
    uint32_t last_start, edge_bytes;
    uint32_t up_by; /* if gated, boxes from `first_up_box` on lie so many lines further */
    uint16_t box_lines, box_bytes;
    uint8_t boxes, first_up_box;
    uint8_t is_mn_major;           /* m or n is contiguous, not k */
    int8_t batch_mask, outer_mask; /* 0 where all matrices are the same one, and otherwise -1 */

    /* The blocks that multicast the operand each load a share: some of the boxes, or else some of
     * the depth of every box. Their ranks differ in `rank_mask`, whose lowest bit is `rank_shift`.
     */
    uint8_t rank_mask, rank_shift;
    uint8_t own_boxes, boxes_per_share, depth_per_share;
    uint16_t multicast_mask; /* of the block of rank 0; 0 without multicast */
    /* So many clusters of the first wave read the same lines, and take turns to prefetch them. */
    uint32_t readers;
};

/* Block scales as f32, with a row of lines for each k-tile. */
struct k_tile_scales {
    uint64_t address;
    uint32_t pitch, batch_stride, outer_stride;
};

/* A tile here is that of a whole cluster. Tiles are numbered down raster groups of rows, so that
 * those in flight together share their operands in the cache; then by matrix; then by
 * k-slice. */
struct tile_schedule {
    uint32_t first_tile, end_tile; /* of those that one cluster multiplies alone */
    uint32_t tile_rows, tile_cols; /* of D, for one block */
    uint8_t row_shift, col_shift;  /* a cluster is 2^these blocks high and wide */
    uint16_t tile_k;
    /* Split-K gives each block a range of this many k-tiles. The first few ranges have one more. */
    uint32_t range_k_tiles, longer_range_count;
    struct divisor tiles_per_k_slice, raster_group_rows, tiles_per_raster_group;

    /* No tile of the first raster group needs these. */
    struct divisor tiles_per_matrix, last_raster_group_rows, batch;
    uint32_t last_raster_group, tiles_per_row;

    struct divisor k_tiles;
    /* Stream-K: the k-tiles of the remaining tiles, end to end, are divided among the clusters. */
    uint32_t streamed_k_tiles;
    struct divisor k_tiles_per_cluster;
    uint64_t partials, counters;
};

enum output_index {
    OUTPUT_D,
    OUTPUT_AUX,
    OUTPUT_COUNT,
};

/* An output with contiguous rows. Its strides count bytes. */
struct output {
    uint64_t address, row_bytes, batch_bytes, outer_bytes;
    gemmd_type type;
    uint32_t is_aligned; /* every row is whole pieces of 16 bytes, or for a split of pairs */
    uint32_t uses_tma;
    uint32_t is_transposed; /* its columns are contiguous instead, and `row_bytes` apart */
};

/* The epilogue as a persistent kernel runs it, on all of a warp's accumulators at once. */
enum fused_kind {
    FUSED_STORE,
    FUSED_SCALE,          /* multiplies by an f32 that is the same in all of a matrix */
    FUSED_BY_ROW,         /* multiplies by or adds a tensor that is the same all along a row */
    FUSED_BY_COLUMN,      /* or all down a column */
    FUSED_ADD_PAIRS,      /* adds a matrix whose pairs are aligned */
    FUSED_ACTIVATE_LEFT,  /* runs the activation on the left half of the tile's columns */
    FUSED_ACTIVATE_RIGHT, /* or on the right half */
    FUSED_GATE,
    FUSED_AMAX,
    FUSED_BY_PIECES, /* any stage of the epilogue, slowly, on eight values at a time */
};

struct fused_op {
    uint32_t kind : 4;
    uint32_t stage : 4;
    uint32_t output : 4, first_col : 10, end_col : 10; /* of a store */
};

/* The activation takes two, and so may the store of D. */
#define MAX_FUSED_OPS (MAX_EPILOGUE_STAGES + 3)

/* One product. Each k-slice has a batch of D to itself, after the last one's. */
struct gemm_params {
    struct tensor_map a_map, b_map, output_maps[OUTPUT_COUNT];
    struct operand_load a, b;
    uint32_t wgmma_kind;
    uint32_t loaded_bytes; /* that TMA delivers to each stage, and its mbarrier expects */
    uint32_t is_scaled;
    /* Not 0: the whole epilogue is the quickest kind of store to D, which has this type. */
    gemmd_type bare_store_type;
    uint32_t rows, cols; /* of D */
    uint32_t outer_batch;
    struct tile_schedule schedule CONSTANT_LINE;
    struct k_tile_scales a_scales, b_scales;
    uint32_t op_count;
    struct fused_op ops[MAX_FUSED_OPS];
    struct output outputs[OUTPUT_COUNT];
    struct matmul_args matmul;
};

struct first_unit_load {
    uint32_t tile_lines, last_start, boxes, is_mn_major;
    uint32_t cache_policy; /* its upper half, since the lower is 0 */
};

/* All that a block needs to load its first work unit, in the commonest launches. */
struct CONSTANT_LINE first_unit {
    uint32_t k_tiles; /* 0: the launch is not one of those */
    uint32_t tile_k, loaded_bytes;
    struct divisor raster_group_rows;
    struct first_unit_load a, b;
};

struct gemm_args {
    struct signal signal;
    struct end_signal end_signal;
    struct launch_config launch;
    struct first_unit first_unit;
    struct gemm_params gemm;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it begins as gemm_args does */
struct grouped_gemm_args {
    struct signal signal;
    struct end_signal end_signal;
    struct launch_config launch;
    uint64_t address, count; /* of the group's array of struct gemm_params, in the workspace */
};

/* Copies `lines` of A or B, from `origin` on, into the form that wgmma takes. */
struct packing {
    struct tensor from, to;
    struct conversion conversion;
    struct place origin;
    uint32_t lines, depth, batch;
    uint32_t converts, from_bits, to_bits;
    struct minifloat from_format;
    uint32_t tile_k; /* not 0: it copies the scales instead, one for each k-tile */
    uint32_t inner_tiles, outer_tiles; /* along the contiguous dimension, and across it */
    uint32_t end_block; /* one past the last thread block that works on this packing */
};

#define PACK_TILE_EDGE 64
#define REALIGN_BYTES 1024
#define REALIGN_LINES (PACK_THREADS / 32)
#define MAX_PACKINGS 4

struct pack_args {
    struct signal signal;
    uint32_t count;
    struct packing packings[MAX_PACKINGS];
};

/* A run is this many consecutive columns of D, which one thread finishes. */
#define FINISH_RUN 4

/* Runs the epilogue on accumulators in f32, f64 or i32 that lie in the workspace, in whole runs. */
struct finish_args {
    struct tensor acc;
    uint64_t k_slice_stride, up_offset;
    uint32_t k_slices;      /* 0: k is 0, so there are no accumulators */
    uint32_t lane_shift;    /* 2^this threads share the k-slices of a run */
    uint32_t keeps_results; /* in place of the first k-slice's accumulators, for a bias gradient */
    uint32_t runs;
    struct divisor runs_per_row, rows, batch;
    struct matmul_args matmul;
};

/* Sums each row of `from`. */
struct row_sum_args {
    struct tensor from, to;
    uint64_t lines, depth, batch, outer_batch;
};

struct move_amax_args {
    uint64_t scratch_address; /* where the kernels before have gathered the amax */
    struct tensor to;
    uint32_t continues; /* as in store_amax() */
};

#endif
