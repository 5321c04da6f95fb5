/* The arguments of the matmul kernels. All zeros does nothing. */
#ifndef KERNELS_HOPPER_MATMUL_ARGS_H
#define KERNELS_HOPPER_MATMUL_ARGS_H

#include "kernels/common/args.h"
#include "kernels/hopper/matmul/catalogue.h"
#include "kernels/hopper/tensor_map.h"
#include "kernels/ops/ending.h"
#include "kernels/ops/scatter.h"

/* For numbers below 2^31, the quotient is number * multiplier >> shift. */
struct divisor {
    uint32_t value, multiplier, shift;
};

/* What holds for a whole launch: the block's roles, its cluster and its shared memory. */
struct crew {
    struct divisor stages;
    uint32_t stage_bytes, b_offset;          /* A's part of a stage comes first */
    uint32_t strips_offset, strips_per_warp; /* a split has its inbox there instead */
    uint32_t scales_offset, barriers_offset;
    uint32_t consumers;   /* the warpgroups that multiply */
    uint32_t takes_turns; /* each has tiles of its own, and finishes one while the other sums */
    uint32_t tile_rows;   /* that are summed, of which the schedule may use fewer */
    /* A cluster has 2^sharer_shift blocks that multicast one operand to each other, for each of
     * its pieces of k. */
    uint32_t sharer_shift;
    struct divisor splits;
    uint32_t prefetched_steps;
    uint32_t holds_next_back; /* the next kernel may not start until the last load is issued */
    uint32_t is_scattered;
    struct scatter scatter; /* for this kernel's A and B, which may be the call's B and A */
};

/* How an operand's part of a stage is loaded. */
struct feed {
    uint32_t boxes, box_lines, box_bytes;
    uint32_t lies_across;         /* m or n is contiguous, not k */
    uint32_t first_up_box, up_by; /* if gated, boxes from this one on lie so many lines further */
    uint32_t batch_mask, outer_mask; /* 0 where all matrices are the same one */
    /* The copy engine is slower to make up a line past the edge than to fetch one. So no tile is
     * loaded from further on than `last_start`, and the last lies `edge_bytes` into its part. */
    uint32_t last_start, edge_bytes;
    uint64_t cache_policy;
};

/* Block scales as f32, with a row of lines for each step. */
struct step_scales {
    uint64_t address;
    uint32_t pitch, batch_stride, outer_stride;
};

/* A tile here is that of a whole cluster. Tiles are numbered down bands of rows, so that those in
 * flight together share their operands in the cache; then by matrix; then by slice of k. */
struct schedule {
    uint32_t first_tile, end_tile; /* of those that one cluster sums alone */
    uint32_t tile_rows, tile_cols; /* of D, for one block */
    struct divisor per_slice, per_matrix, per_band, band_rows, last_band_rows, batch;
    uint32_t last_band, cols;
    uint32_t shares_a; /* a cluster's blocks lie side by side, not one below the other */

    struct divisor steps;
    uint32_t step_depth;
    uint32_t piece_steps,
        longer_pieces; /* k is cut for slices and splits; the first get one more */

    /* Stream-K: the steps of the remaining tiles, end to end, go to the clusters in shares. */
    uint32_t streamed_steps;
    struct divisor share;
    uint64_t partial_sums, counters;
};

enum outlet_index {
    OUTLET_D,
    OUTLET_AUX,
    OUTLET_COUNT,
};

/* An output with contiguous rows. Its strides count bytes. */
struct outlet {
    uint64_t address, row_bytes, batch_bytes, outer_bytes;
    gemmd_type type;
    uint32_t is_aligned; /* every row is whole pieces of 16 bytes, or for a split of pairs */
    uint32_t is_mapped;
};

/* The epilogue as a resident kernel runs it, on all of a warp's sums at once. */
enum fused_kind {
    FUSED_STORE,
    FUSED_SCALE,     /* multiplies by an f32 that is the same in all of a matrix */
    FUSED_BY_ROW,    /* multiplies by or adds a tensor that is the same all along a row */
    FUSED_BY_COLUMN, /* or all down a column */
    FUSED_ADD_PAIRS, /* adds a matrix whose pairs are aligned */
    FUSED_ACTIVATE_LEFT,
    FUSED_ACTIVATE_RIGHT,
    FUSED_GATE,
    FUSED_AMAX,
    FUSED_BY_PIECES, /* any stage, slowly */
};

struct fused_op {
    uint32_t kind : 4;
    uint32_t stage : 4;
    uint32_t outlet : 4, first_col : 10, end_col : 10; /* of a store */
};

/* The activation takes two, and so may the store of D. */
#define MOST_FUSED_OPS (MAX_STAGES + 3)

/* One product. Each slice of k has a batch of D to itself, after the last one's. */
struct job {
    struct tensor_map a_map, b_map, outlet_maps[OUTLET_COUNT];
    struct schedule schedule;
    struct feed a, b;
    struct step_scales a_scales, b_scales;
    uint32_t multiplier, loaded_bytes;
    uint32_t op_count;
    struct fused_op ops[MOST_FUSED_OPS];
    struct outlet outlets[OUTLET_COUNT];
    struct matmul_args matmul;
};

struct job_args {
    struct signal signal;
    struct ending ending;
    struct crew crew;
    struct job job;
};

struct job_list_args {
    struct signal signal;
    struct ending ending;
    struct crew crew;
    uint64_t address, count;
};

/* Copies `lines` of A or B, from `origin` on, into the form that wgmma takes. */
struct packing {
    struct tensor from, to;
    struct reading reading;
    struct place origin;
    uint32_t lines, depth, batch;
    uint32_t converts, from_bits, to_bits;
    struct minifloat from_format;
    uint32_t step_depth; /* not 0: it copies the scales instead, one for each step */
    uint32_t inner_tiles, outer_tiles, end_block;
};

#define PACK_SIDE 64
#define REALIGN_BYTES 1024
#define REALIGN_LINES (PACK_THREADS / 32)
#define MAX_PACKINGS 4

struct pack_args {
    struct signal signal;
    uint32_t count;
    struct packing packings[MAX_PACKINGS];
};

#define FINISH_RUN 4

/* Runs the epilogue on sums in f32 or i32 that lie in the workspace, in whole runs. */
struct finish_args {
    struct tensor sums;
    uint64_t slice_stride, up_offset;
    uint32_t slices;        /* 0: the sums are empty */
    uint32_t helper_shift;  /* 2^this threads share the slices of a run */
    uint32_t keeps_results; /* in place of the first slice's sums, for a bias gradient */
    uint32_t runs;
    struct divisor runs_per_row, rows, batch;
    struct matmul_args matmul;
};

/* Sums each row of `from`. */
struct line_sum_args {
    struct tensor from, to;
    uint64_t lines, depth, batch, outer_batch;
};

struct amax_args {
    uint64_t word;
    struct tensor to;
    uint32_t continues; /* as in store_amax() */
};

#endif
