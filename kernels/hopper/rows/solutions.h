/* The parts of the family that plan each kind of kernel. */
#ifndef KERNELS_HOPPER_ROWS_SOLUTIONS_H
#define KERNELS_HOPPER_ROWS_SOLUTIONS_H

#include "kernels/hopper/rows/catalogue.h"
#include "kernels/ops/kernel_args.h"
#include "kernels/ops/solution.h"

/* For rows that are transposed in the workspace. The products ask for more anyway. */
#define TRANSPOSE_WORKSPACE_BYTES (UINT64_C(192) << 20)

/* The kernels count rows, pieces and tiles in 32 bits, and add a few. */
#define MAX_COUNT (UINT64_C(1) << 28)

/* Each of the first four is followed by the kernels for f16 and bf16, and then by such of their
 * variants as it has. Each of the next two is followed by its wide kernel, and the two that add B.
 */
enum rows_kernel {
    KERNEL_AMAX = 0,
    KERNEL_SOFTMAX = 3,
    KERNEL_MASKED_SOFTMAX = 8,
    KERNEL_NORMALISE = 15,
    KERNEL_STRAIGHT = 22,
    KERNEL_TRANSPOSING = 26,
    KERNEL_NARROW_LOADS = 30,
    KERNEL_NARROW_STORES,
    KERNEL_GATHERING_F16,
    KERNEL_GATHERING_BF16,
    KERNEL_TALL_F32,
    KERNEL_TALL_F16,
    KERNEL_TALL_BF16,
    KERNEL_AMAX_E4M3,
    KERNEL_AMAX_E5M2,
    KERNEL_TILED_SOFTMAX, /* these two likewise have one for each type */
    KERNEL_TILED_NORMALISE = KERNEL_TILED_SOFTMAX + 3,
    ROWS_KERNEL_COUNT = KERNEL_TILED_NORMALISE + 3,
};

enum register_rows_variant {
    VARIANT_PLAIN = 0,
    VARIANT_SHORT = 2,
    VARIANT_WIDENING = 4,
};

extern const struct kernel rows_kernels[ROWS_KERNEL_COUNT];

static inline bool is_common_float(gemmd_type type)
{
    return type == GEMMD_F32 || type == GEMMD_F16 || type == GEMMD_BF16;
}

static inline bool is_streamed_type(gemmd_type type)
{
    return is_common_float(type) || type == GEMMD_E4M3 || type == GEMMD_E5M2;
}

static inline const struct kernel *kernel_for_type(enum rows_kernel first, gemmd_type type)
{
    return &rows_kernels[first + (type == GEMMD_F16) + 2 * (type == GEMMD_BF16)];
}

/* The stride at an offset in the struct, so that one function can serve every axis. */
static inline uint64_t *tensor_stride(struct tensor *tensor, size_t offset)
{
    return (uint64_t *)((char *)tensor + offset);
}

/* Memory sets the pace, unless so many of the threads' `slots` for elements are empty that issuing
 * instructions does. */
double streaming_ns(const struct call *call, const struct target *target, double slots);

/* For `rows` rows of `runs` runs, of which a thread takes `runs_each`. The count is 0 if it would
 * exceed MAX_COUNT. */
struct pieces cut_into_pieces(uint64_t rows, uint64_t runs, uint32_t runs_each);
uint64_t blocks_for_pieces(struct pieces pieces);

/* For tiled.c. The second is for row groups of `threads` in each of `cluster_blocks` blocks. */
struct rows_args joined_rows(struct rows_args rows);
void form_row_groups(struct register_rows_args *args, uint32_t threads, uint32_t cluster_blocks);

/* For transposed.c. A transform's D must have contiguous rows, and its tiles be few enough. */
bool rows_fit_registers(const struct rows_args *rows);
void launch_register_rows(gemmd_op op, struct rows_args given, const struct target *target,
                          struct steps *steps);
void launch_transform(const struct transform_args *args, struct steps *steps);

#define DECLARE_SOLUTION(name)                                                      \
    bool name##_supports(const struct solution *self, const struct call *call);     \
    double name##_estimate_ns(const struct solution *self, const struct call *call, \
                              const struct target *target);                         \
    void name##_lower(const struct solution *self, const struct call *call,         \
                      const struct target *target, struct steps *steps);

DECLARE_SOLUTION(register_rows)
DECLARE_SOLUTION(tiled_rows)
DECLARE_SOLUTION(transposed_rows)
DECLARE_SOLUTION(streamed_amax)
DECLARE_SOLUTION(streamed_transform)

#endif
