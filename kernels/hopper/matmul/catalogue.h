/* The matmul kernels, for both their source and the host code that launches them. */
#ifndef KERNELS_HOPPER_MATMUL_CATALOGUE_H
#define KERNELS_HOPPER_MATMUL_CATALOGUE_H

/* A kernel is compiled only for the sums that one warpgroup holds: `slabs` times 64 rows by `cols`.
 * Types, layouts, the ring and the schedule are all chosen at run time.
 * X(family, slabs, cols, registers a thread) */
#define RESIDENT_KERNEL_LIST(X) \
    X(light, 1, 32, 80)         \
    X(light, 1, 64, 80)         \
    X(resident, 1, 64, 168)     \
    X(resident, 1, 96, 168)     \
    X(resident, 1, 128, 168)    \
    X(resident, 1, 144, 232)    \
    X(resident, 1, 160, 232)    \
    X(resident, 1, 192, 232)    \
    X(resident, 1, 208, 232)    \
    X(resident, 1, 224, 232)    \
    X(resident, 1, 256, 232)    \
    X(resident, 2, 128, 232)    \
    X(resident, 2, 144, 232)    \
    X(resident, 2, 160, 232)

#define GROUPED_KERNEL_LIST(X) \
    X(grouped, 1, 128, 232) X(grouped, 1, 192, 232) X(grouped, 1, 256, 232)

#define SPLIT_KERNEL_LIST(X) \
    X(split, 1, 64, 168)     \
    X(split, 1, 128, 168)

#define WGMMA_KERNEL_LIST(X) RESIDENT_KERNEL_LIST(X) GROUPED_KERNEL_LIST(X) SPLIT_KERNEL_LIST(X)

/* The kernels that run before and after those. X(name, threads, traits) */
#define PACK_THREADS 128
#define FINISH_THREADS 128
#define LINE_SUM_SIDE 32
#define LINE_SUM_THREADS (LINE_SUM_SIDE * LINE_SUM_SIDE)
#define HELPER_KERNEL_LIST(X)               \
    X(pack, PACK_THREADS, SENDS_SIGNAL)     \
    X(realign, PACK_THREADS, SENDS_SIGNAL)  \
    X(pack_f64, PACK_THREADS, SENDS_SIGNAL) \
    X(finish_f32, FINISH_THREADS, 0)        \
    X(finish_f64, FINISH_THREADS, 0)        \
    X(sum_lines_f32, LINE_SUM_THREADS, 0)   \
    X(sum_lines_f64, LINE_SUM_THREADS, 0)   \
    X(move_amax, 1, 0)

/* The forms of wgmma. A and B lie with k contiguous (K), or with m or n contiguous (M).
 * X(name, the instruction's depth and types, its last operands, ...) */
#define SIXTEEN_BIT_MULTIPLIERS(X, name, type, ...)                     \
    X(name##_KK, "k16.f32." type "." type, ", 1, 1, 0, 0", __VA_ARGS__) \
    X(name##_KM, "k16.f32." type "." type, ", 1, 1, 0, 1", __VA_ARGS__) \
    X(name##_MK, "k16.f32." type "." type, ", 1, 1, 1, 0", __VA_ARGS__) \
    X(name##_MM, "k16.f32." type "." type, ", 1, 1, 1, 1", __VA_ARGS__)
#define MULTIPLIER_LIST(X, ...)                              \
    SIXTEEN_BIT_MULTIPLIERS(X, F16, "f16", __VA_ARGS__)      \
    SIXTEEN_BIT_MULTIPLIERS(X, BF16, "bf16", __VA_ARGS__)    \
    X(TF32, "k8.f32.tf32.tf32", ", 1, 1", __VA_ARGS__)       \
    X(I8, "k32.s32.s8.s8", "", __VA_ARGS__)                  \
    X(E4M3_E4M3, "k32.f32.e4m3.e4m3", ", 1, 1", __VA_ARGS__) \
    X(E4M3_E5M2, "k32.f32.e4m3.e5m2", ", 1, 1", __VA_ARGS__) \
    X(E5M2_E4M3, "k32.f32.e5m2.e4m3", ", 1, 1", __VA_ARGS__) \
    X(E5M2_E5M2, "k32.f32.e5m2.e5m2", ", 1, 1", __VA_ARGS__)

#define AS_MULTIPLIER(name, ...) MULTIPLY_##name,
enum multiplier {
    MULTIPLIER_LIST(AS_MULTIPLIER, ) MULTIPLIER_COUNT
};

/* One step of k is a line of 128 bytes, the span of the swizzle. */
#define LINE_BYTES 128
#define SLAB_ROWS 64
#define SLAB_BYTES (SLAB_ROWS * LINE_BYTES)
#define WARPGROUP_THREADS 128

/* A warp has 16 rows of a slab, and stores them through strips of 16 lines. */
#define STRIP_ROWS 16
#define STRIP_BYTES (STRIP_ROWS * LINE_BYTES)

/* Up to this many registers, a block's threads all have the same number. Above it, the warpgroup
 * that loads gives up its own to the two that multiply. */
#define EVEN_REGISTERS 168
/* Beside the warpgroups that multiply, a warp loads and another helps. */
#define THREADS_OF(registers, consumers) \
    ((consumers)*WARPGROUP_THREADS + ((registers) > EVEN_REGISTERS ? WARPGROUP_THREADS : 64))
#define MOST_THREADS(registers) THREADS_OF(registers, (registers) > 80 ? 2 : 1)
#define BLOCKS_AT_ONCE(registers) ((registers) > 80 ? 1 : 4)

/* FP8 and block scales need a second set of sums. The widest tiles have room for only half of one,
 * and so wait for the tensor cores twice in a step. */
#define PROMOTED_COLS(cols) ((cols) > 192 ? (cols) / 2 : (cols))
#define CAN_PROMOTE(slabs, cols, registers)           \
    ((slabs) == 1 && PROMOTED_COLS(cols) % 16 == 0 && \
     ((cols) + PROMOTED_COLS(cols)) / 2 + ((cols) > 64 ? 40 : 32) <= (registers))

/* The blocks of a split send each other patches of 16 x 8 sums. */
#define PATCH_COLS 8
#define PATCH_BYTES (STRIP_ROWS * PATCH_COLS * 4)
/* Clusters may be twice this large, but a GPU then holds only about 7. */
#define USUAL_SPLITS 8

#define MOST_STAGES 32
#define BARRIER_BYTES (16 + 16 * MOST_STAGES)
/* After the barriers: where loads land whose only purpose is to fill the cache, and a counter. */
#define DUMP_BYTES 144

#define MOST_SHARED_BYTES 232448

#endif
