/* The matmul family: GEMMs on the tensor cores, by TMA and wgmma. This file lists its kernels, for
 * both their source and the host code that launches them.
 *
 * persistent.cu and split.cu multiply. pack.cu runs before them for operands that they cannot take,
 * and finish.cu after them for epilogues that they cannot fuse. A solution (family.c) is a kernel
 * configuration (config_list.h). To lower a call, operand_path.c decides how A and B reach wgmma,
 * panels.c cuts the product to fit the workspace, geometry.c lays the tiles over each panel, and
 * lower.c adds the steps, through packing.c and launch.c. cost.c estimates their time.
 *
 * A line is a row of A or a column of B. A k-tile is 128 bytes of each line, and fills one stage of
 * the pipeline. An m64 block is the 64 lines that one wgmma takes of A. Of a gated activation's two
 * halves, `up` is the one that is not activated. */
#ifndef KERNELS_HOPPER_MATMUL_CATALOGUE_H
#define KERNELS_HOPPER_MATMUL_CATALOGUE_H

/* A kernel is compiled only for the accumulators that one warpgroup holds: `m64_blocks` times 64
 * rows by `cols`. Types, layouts, the pipeline and the schedule are all chosen at run time. The
 * kind is part of the entry name. `light` is the persistent kernel with few registers, and `triple`
 * the one with three consumers.
 * X(kind, m64_blocks, cols, registers a thread) */
#define PERSISTENT_KERNEL_LIST(X) \
    X(light, 1, 32, 80)           \
    X(light, 1, 64, 80)           \
    X(persistent, 1, 64, 168)     \
    X(persistent, 1, 80, 168)     \
    X(persistent, 1, 96, 168)     \
    X(persistent, 1, 112, 168)    \
    X(persistent, 1, 128, 168)    \
    X(persistent, 1, 144, 232)    \
    X(persistent, 1, 160, 232)    \
    X(persistent, 1, 176, 232)    \
    X(persistent, 1, 192, 232)    \
    X(persistent, 1, 208, 232)    \
    X(persistent, 1, 224, 232)    \
    X(persistent, 1, 256, 232)    \
    X(persistent, 2, 128, 232)    \
    X(persistent, 2, 144, 232)    \
    X(persistent, 2, 160, 232)    \
    X(triple, 1, 160, 152)        \
    X(triple, 1, 192, 152)

#define GROUPED_KERNEL_LIST(X) \
    X(grouped, 1, 128, 232) X(grouped, 1, 192, 232) X(grouped, 1, 256, 232)

#define SPLIT_KERNEL_LIST(X) \
    X(split, 1, 64, 168)     \
    X(split, 1, 128, 168)

#define WGMMA_KERNEL_LIST(X) PERSISTENT_KERNEL_LIST(X) GROUPED_KERNEL_LIST(X) SPLIT_KERNEL_LIST(X)

/* The kernels that run before and after those. X(name, threads, traits) */
#define PACK_THREADS 128
#define FINISH_THREADS 128
#define OPERAND_SUM_TILE_EDGE 32
#define OPERAND_SUM_THREADS (OPERAND_SUM_TILE_EDGE * OPERAND_SUM_TILE_EDGE)
#define HELPER_KERNEL_LIST(X)                       \
    X(pack, PACK_THREADS, SIGNALS_EARLIER_WORK)     \
    X(realign, PACK_THREADS, SIGNALS_EARLIER_WORK)  \
    X(pack_f64, PACK_THREADS, SIGNALS_EARLIER_WORK) \
    X(finish_f32, FINISH_THREADS, 0)                \
    X(finish_f64, FINISH_THREADS, 0)                \
    X(sum_rows_f32, OPERAND_SUM_THREADS, 0)         \
    X(sum_rows_f64, OPERAND_SUM_THREADS, 0)         \
    X(move_amax, 1, 0)

/* The kinds of wgmma. A and B are each K-major (K), with k contiguous, or MN-major (M), with m or n
 * contiguous.
 * X(name, the instruction's depth and types, its last operands, ...) */
#define SIXTEEN_BIT_KINDS(X, name, type, ...)                           \
    X(name##_KK, "k16.f32." type "." type, ", 1, 1, 0, 0", __VA_ARGS__) \
    X(name##_KM, "k16.f32." type "." type, ", 1, 1, 0, 1", __VA_ARGS__) \
    X(name##_MK, "k16.f32." type "." type, ", 1, 1, 1, 0", __VA_ARGS__) \
    X(name##_MM, "k16.f32." type "." type, ", 1, 1, 1, 1", __VA_ARGS__)
#define WGMMA_KIND_LIST(X, ...)                              \
    SIXTEEN_BIT_KINDS(X, F16, "f16", __VA_ARGS__)            \
    SIXTEEN_BIT_KINDS(X, BF16, "bf16", __VA_ARGS__)          \
    X(TF32, "k8.f32.tf32.tf32", ", 1, 1", __VA_ARGS__)       \
    X(I8, "k32.s32.s8.s8", "", __VA_ARGS__)                  \
    X(E4M3_E4M3, "k32.f32.e4m3.e4m3", ", 1, 1", __VA_ARGS__) \
    X(E4M3_E5M2, "k32.f32.e4m3.e5m2", ", 1, 1", __VA_ARGS__) \
    X(E5M2_E4M3, "k32.f32.e5m2.e4m3", ", 1, 1", __VA_ARGS__) \
    X(E5M2_E5M2, "k32.f32.e5m2.e5m2", ", 1, 1", __VA_ARGS__)

#define AS_WGMMA_KIND(name, ...) WGMMA_##name,
enum wgmma_kind {
    WGMMA_KIND_LIST(AS_WGMMA_KIND, ) WGMMA_KIND_COUNT
};

/* A k-tile has 128 bytes of each line, the span of the swizzle. */
#define LINE_BYTES 128
#define WGMMA_M 64
#define M64_BYTES (WGMMA_M * LINE_BYTES)
#define WARPGROUP_THREADS 128
#define WARPGROUP_WARPS 4

/* A warp tile is a warp's 16 rows of an m64 block. The epilogue stores it through staging buffers
 * of 16 lines. */
#define WARP_TILE_ROWS 16
#define STAGING_BUFFER_BYTES (WARP_TILE_ROWS * LINE_BYTES)

/* A block starts with an equal part of an SM's registers for each thread. If the consumers need
 * more, the producer's warpgroup gives up its own to them. */
#define MAX_CONSUMERS_OF(registers) ((registers) <= 80 ? 1 : (registers) < 168 ? 3 : 2)
#define EVEN_REGISTERS_OF(registers) (MAX_CONSUMERS_OF(registers) == 3 ? 128 : 168)
#define MOVES_REGISTERS(registers) ((registers) > EVEN_REGISTERS_OF(registers))
#define PRODUCER_REGISTERS_OF(registers) \
    (EVEN_REGISTERS_OF(registers) -      \
     MAX_CONSUMERS_OF(registers) * ((registers)-EVEN_REGISTERS_OF(registers)))
/* Beside the consumer warpgroups there are a producer warp and a prefetch warp. */
#define THREADS_OF(registers, consumers) \
    ((consumers)*WARPGROUP_THREADS + (MOVES_REGISTERS(registers) ? WARPGROUP_THREADS : 64))
#define MAX_THREADS_OF(registers) THREADS_OF(registers, MAX_CONSUMERS_OF(registers))
#define BLOCKS_PER_SM(registers) ((registers) > 80 ? 1 : 4)

/* Promotion, for FP8 and block scales, needs a second set of accumulators. The widest tiles have
 * room for only half of one, and so wait for the tensor cores twice in a k-tile. */
#define PROMOTED_COLS(cols) ((cols) > 192 ? (cols) / 2 : (cols))
#define CAN_PROMOTE(m64_blocks, cols, registers)           \
    ((m64_blocks) == 1 && PROMOTED_COLS(cols) % 16 == 0 && \
     ((cols) + PROMOTED_COLS(cols)) / 2 + ((cols) > 64 ? 40 : 32) <= (registers))

/* A tile whose columns are a power of two gains little when A and B are swapped. */
#define CAN_SWAP(cols) (((cols) & ((cols)-1)) != 0)

/* The blocks of a split send each other patches of 16 x 8 accumulators. */
#define PATCH_COLS 8
#define PATCH_BYTES (WARP_TILE_ROWS * PATCH_COLS * 4)
/* Clusters may be twice this large, but a GPU then holds only about 7. */
#define USUAL_SPLITS 8

#define MAX_PIPELINE_STAGES 32
#define BARRIER_BYTES (16 + 16 * MAX_PIPELINE_STAGES)
/* After the barriers: where loads land whose only purpose is to fill the cache, and a counter. */
#define PREFETCH_SINK_BYTES 144

#define MAX_SHARED_BYTES 232448

#endif
