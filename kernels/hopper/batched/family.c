/* The solutions for the kernel that catalogue.h describes. They differ in their largest tile. */
#include <math.h>

#include "kernels/hopper/batched/tiles.h"
#include "kernels/hopper/chip.h"
#include "kernels/hopper/places.h"
#include "kernels/ops/product_args.h"

/* Larger matrices are faster in the matmul family, which overlaps a tile's loads with its
 * arithmetic and loads less twice. */
#define MAX_K 512
#define MAX_SHORTER_SIDE 256
#define MAX_LONGER_SIDE 4096

/* So are a few small ones, since its kernels start sooner. The upper limit keeps the count of tiles
 * below 2^31. */
#define MIN_MATRICES 16
#define MAX_MATRICES (1 << 20)

#define MAX_SHARED_BYTES (80u << 10)

/* The swizzle works on the bits of an address within so many bytes. */
#define SWIZZLE_BYTES 128

#define SUPPORTED_ROLES (ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B) | ROLE_BIT(GEMMD_ROLE_D))

_Static_assert(offsetof(struct batched_args, end_signal) == sizeof(struct signal),
               "the device fills it in");

/* For the end signal each block must wait for its stores, which slows the blocks that follow it. So
 * a launch of more than one wave does not offer that. */
#define AS_KERNEL(type, traits)                                            \
    {                                                                      \
        "hopper_batched_" #type, 32 * MAX_BATCHED_WARPS, MAX_SHARED_BYTES, \
            USES_PDL | SIGNALS_EARLIER_WORK | (traits)                     \
    }
static const struct kernel kernels[] = {AS_KERNEL(f16, SIGNALS_ITS_END),
                                        AS_KERNEL(bf16, SIGNALS_ITS_END), AS_KERNEL(f16, 0),
                                        AS_KERNEL(bf16, 0)};

static bool has_aligned_lines(const struct tensor *tensor)
{
    uint64_t strides = line_stride(tensor) | tensor->batch_stride | tensor->outer_stride;

    return tensor->address % BATCHED_CHUNK_BYTES == 0 && strides % BATCHED_CHUNK == 0;
}

static bool has_suitable_sizes(const gemmd_problem *problem)
{
    double matrices = (double)problem->batch * (double)problem->outer_batch;

    return matrices >= MIN_MATRICES && matrices <= MAX_MATRICES && problem->k <= MAX_K &&
           min_u64(problem->m, problem->n) <= MAX_SHORTER_SIDE &&
           max_u64(problem->m, problem->n) <= MAX_LONGER_SIDE;
}

static bool supports(const struct solution *self, const struct call *call)
{
    const gemmd_type type = call->operands[GEMMD_ROLE_D].tensor.type;
    struct matmul_args outline;

    (void)self;
    if (!has_suitable_sizes(&call->problem) || call->roles != SUPPORTED_ROLES ||
        call->problem.activation || (type != GEMMD_F16 && type != GEMMD_BF16) ||
        !matmul_is_plain(call))
        return false;
    matmul_outline(call, &outline);
    return outline.k > 0 && outline.a.type == type && outline.b.type == type &&
           outline.n % BATCHED_CHUNK == 0 && has_aligned_lines(&outline.a) &&
           has_aligned_lines(&outline.b) && has_aligned_lines(&outline.d);
}

static double estimate_ns(const struct solution *self, const struct call *call,
                          const struct target *target)
{
    struct matmul_args outline;

    matmul_outline(call, &outline);

    const struct batched_tiles tiles = batched_tiles_of(&outline, self->variant);
    return tiles.blocks > clusters_allowed(target, 1) ? INFINITY
                                                      : batched_ns(&outline, &tiles, target);
}

/* A block's part of it has so many rows and columns, and starts at `*shared_end`, which moves past
 * it. */
static struct batched_operand place_operand(const struct tensor *tensor, uint32_t rows,
                                            uint32_t cols, uint32_t threads, uint32_t *shared_end)
{
    uint32_t lines = lies_by_columns(tensor) ? cols : rows;
    uint32_t chunks = (lies_by_columns(tensor) ? rows : cols) / BATCHED_CHUNK;
    /* Of eight lines, so many would start in the same bank. */
    uint32_t conflicts = 1u << __builtin_ctz(chunks | SWIZZLE_BYTES / BATCHED_CHUNK_BYTES);
    const struct batched_operand operand = {.address = tensor->address,
                                            .line_bytes = line_stride(tensor) * sizeof(uint16_t),
                                            .batch_bytes = tensor->batch_stride * sizeof(uint16_t),
                                            .outer_bytes = tensor->outer_stride * sizeof(uint16_t),
                                            .shared_offset = *shared_end,
                                            .shared_pitch = chunks * BATCHED_CHUNK_BYTES,
                                            .swizzle_step = conflicts * BATCHED_CHUNK_BYTES / 8,
                                            .swizzle_mask = (conflicts - 1) * BATCHED_CHUNK_BYTES,
                                            .chunks = divisor_of(chunks),
                                            .lines_at_once = threads / chunks};

    *shared_end += lines * operand.shared_pitch;
    return operand;
}

static struct batched_args args_of(const struct matmul_args *outline,
                                   const struct batched_tiles *tiles)
{
    uint64_t col_tiles = ceil_div(outline->n, tiles->cols);

    return (struct batched_args){
        .m = (uint32_t)outline->m,
        .n = (uint32_t)outline->n,
        .k = (uint32_t)outline->k,
        .tile_rows = tiles->rows,
        .tile_cols = tiles->cols,
        .tile_k = tiles->k,
        .col_tiles = divisor_of(col_tiles),
        .matrix_tiles = divisor_of(col_tiles * ceil_div(outline->m, tiles->rows)),
        .batch = divisor_of(outline->batch),
        .warps_in_a_row = divisor_of(ceil_div(tiles->cols, BATCHED_WARP_SIDE)),
        .a_is_mn_major = lies_by_columns(&outline->a),
        .b_is_mn_major = lies_by_columns(&outline->b)};
}

static void lower(const struct solution *self, const struct call *call, const struct target *target,
                  struct steps *steps)
{
    struct matmul_args outline;

    matmul_outline(call, &outline);

    const struct batched_tiles tiles = batched_tiles_of(&outline, self->variant);
    const uint64_t wave = batched_blocks_in_a_wave(&tiles, target);
    struct batched_args args = args_of(&outline, &tiles);
    uint32_t threads = 32 * tiles.warps, input_bytes = 0, result_bytes = 0;

    /* More prefetches than these hold up the previous kernel's last loads. */
    args.early_blocks = (uint32_t)(wave / 4);
    args.alpha = (float)call_scalar(call, GEMMD_SCALAR_ALPHA);
    args.a = place_operand(&outline.a, tiles.rows, tiles.k, threads, &input_bytes);
    args.b = place_operand(&outline.b, tiles.cols, tiles.k, threads, &input_bytes);
    args.d = place_operand(&outline.d, tiles.rows, tiles.cols, threads, &result_bytes);

    const struct kernel *kernel =
        &kernels[2 * (tiles.blocks > wave) + (outline.d.type == GEMMD_BF16)];
    struct step *step = steps_add_kernel(steps, kernel, tiles.blocks, &args, sizeof args);
    step->threads = threads;
    step->dynamic_shared_bytes = (uint32_t)max_u64(input_bytes, result_bytes);
}

#define SOLUTION(rows, cols, k_tile_kib)                                                           \
    {                                                                                              \
        "hopper_batched_" #rows "x" #cols, GEMMD_OP_MATMUL,                                        \
            &(const struct batched_limits){rows, cols, (k_tile_kib) << 10}, supports, estimate_ns, \
            lower                                                                                  \
    }

static const struct solution solutions[] = {SOLUTION(160, 96, 80), SOLUTION(128, 64, 48),
                                            SOLUTION(96, 32, 32), SOLUTION(64, 128, 64),
                                            SOLUTION(32, 160, 16)};

const struct family hopper_batched_family = {"hopper_batched", solutions, COUNT_OF(solutions),
                                             kernels, COUNT_OF(kernels)};
