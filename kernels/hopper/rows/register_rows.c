/* Plans softmax and the norms: how many threads hold a row, and how many rows each goes through. */
#include "kernels/hopper/chip.h"
#include "kernels/hopper/rows/solutions.h"
#include "proto/base/util.h"

/* What the largest cluster holds in f32, however it is aligned. */
#define MAX_ROW_LENGTH ((MAX_CLUSTER_BLOCKS * MAX_ROW_THREADS * MANY_VECTORS - 2) * 4)

#define MIN_BLOCK_THREADS 96
#define USUAL_BLOCK_THREADS 256

/* What one SM has room for, and the shared memory that each block costs it extra. */
#define THREADS_PER_SM 512
#define BLOCK_OVERHEAD_BYTES 1040

/* Each block of a cluster makes its exchange a little slower. */
#define SLOWING_PER_BLOCK 0.005

/* For FEW_VECTORS. */
#define MAX_SHORT_ROW 512
#define MAX_SHORT_RAGGED_ROW 128

/* A block writes closest to the order of the addresses if it claims work no sooner than it must.
 * But then it loads nothing during its exchange, which only an SM that holds this much of X can
 * afford, and no cluster. */
#define AMPLE_REGISTER_BYTES (56 << 10)

/* Where work items are assigned round-robin, a cluster gets up to this many. More would pay less
 * often for its start, but let the clusters drift apart. */
#define MAX_STATIC_WORK 3

/* With no more work items than this for each running cluster, claiming them from a counter is not
 * worth its delay. */
#define MIN_DYNAMIC_WORK 2

/* Each matrix has a block of its own, which takes as long to start as this many slots do. */
#define MIN_MATRIX_SLOTS 2300

struct row_groups {
    uint32_t threads; /* of a row group, in one block */
    uint32_t cluster_blocks;
};

bool rows_fit_registers(const struct rows_args *rows)
{
    const struct tensor *operands[] = {&rows->x, &rows->y, &rows->mask, &rows->gamma, &rows->bias};

    for (size_t i = 0; i < COUNT_OF(operands); i++)
        if (operands[i]->address &&
            (!is_streamed_type(operands[i]->type) || (operands[i]->col_stride != 1 && rows->n > 1)))
            return false;
    return rows->n > 0 && rows->n <= MAX_ROW_LENGTH && row_count(rows) > 0 &&
           row_count(rows) <= MAX_COUNT && rows->causal_rows <= MAX_COUNT;
}

bool register_rows_supports(const struct solution *self, const struct call *call)
{
    struct rows_args rows = rows_args_of(call);

    (void)self;
    return rows_fit_registers(&rows);
}

/* A block stays within one matrix, so matrices that continue each other had better be one. */
static void join_matrices(struct rows_args *rows, uint64_t *count, size_t stride_offset)
{
    struct tensor *operands[] = {&rows->x, &rows->y, &rows->mask, &rows->mean, &rows->invvar};

    if (rows->causal_rows || *tensor_stride(&rows->gamma, stride_offset) ||
        *tensor_stride(&rows->bias, stride_offset))
        return;
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        if (rows->m > 1 &&
            *tensor_stride(operands[i], stride_offset) != rows->m * operands[i]->row_stride)
            return;
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        if (rows->m == 1)
            operands[i]->row_stride = *tensor_stride(operands[i], stride_offset);
        *tensor_stride(operands[i], stride_offset) = 0;
    }
    rows->m *= *count;
    *count = 1;
}

struct rows_args joined_rows(struct rows_args rows)
{
    rows.causal_rows = rows.causal_rows > 1 ? rows.causal_rows : 0;
    join_matrices(&rows, &rows.batch, offsetof(struct tensor, batch_stride));
    join_matrices(&rows, &rows.outer_batch, offsetof(struct tensor, outer_stride));
    return rows;
}

static uint32_t element_bytes(const struct tensor *tensor)
{
    return tensor->type == GEMMD_F32 ? 4 : is_common_float(tensor->type) ? 2 : 1;
}

/* FP8 is widened as it is fetched. */
static gemmd_type buffered_type(const struct rows_args *rows)
{
    return is_common_float(rows->x.type) ? rows->x.type : GEMMD_F32;
}

static uint32_t vector_elements(const struct rows_args *rows)
{
    return 8 * VECTOR_BYTES / type_bits(buffered_type(rows));
}

static uint64_t lowest_bit(uint64_t bits)
{
    return UINT64_C(1) << __builtin_ctzll(bits);
}

static uint32_t alignment_of(const struct rows_args *rows)
{
    return vector_elements(rows) * ALIGNED_VECTORS;
}

/* Vectors lie where Y's are aligned, so a row's first may start before it. */
static uint64_t vectors_per_row(const struct rows_args *rows)
{
    const struct tensor *y = &rows->y;
    uint64_t width = alignment_of(rows);
    uint64_t grain = lowest_bit(y->row_stride | y->batch_stride | y->outer_stride | width);

    return ceil_div(rows->n + width - grain + y->address / element_bytes(y) % grain,
                    vector_elements(rows));
}

/* A ragged end costs its warp as much as a few vectors, so such rows go to fewer threads. */
static bool is_short(const struct rows_args *rows)
{
    return rows->n <= (rows->n % alignment_of(rows) ? MAX_SHORT_RAGGED_ROW : MAX_SHORT_ROW);
}

/* An operand beside X is kept in f32 if X's type would not hold it. */
static enum register_rows_variant variant_of(const struct rows_args *rows)
{
    const struct tensor *others[] = {&rows->mask, &rows->gamma, &rows->bias};

    if (buffered_type(rows) == GEMMD_F32)
        return VARIANT_PLAIN;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i]->address && others[i]->type != rows->x.type)
            return VARIANT_WIDENING;
    return is_short(rows) ? VARIANT_SHORT : VARIANT_PLAIN;
}

static uint32_t thread_vectors(const struct rows_args *rows)
{
    return variant_of(rows) == VARIANT_SHORT ? FEW_VECTORS : MANY_VECTORS;
}

/* The more of a row that an SM holds, the more of the next is on its way. */
static double merit_of(struct row_groups row_groups)
{
    uint32_t blocks_per_sm = THREADS_PER_SM / row_groups.threads;

    return blocks_per_sm * (1 - SLOWING_PER_BLOCK * row_groups.cluster_blocks) /
           row_groups.cluster_blocks;
}

static struct row_groups spread_over(uint64_t blocks, uint64_t threads)
{
    return (struct row_groups){(uint32_t)round_up(ceil_div(threads, blocks), WARP_LANES),
                               (uint32_t)blocks};
}

static struct row_groups best_cluster(uint64_t threads)
{
    uint64_t blocks = min_u64(ceil_div(threads, USUAL_BLOCK_THREADS), MAX_CLUSTER_BLOCKS);
    struct row_groups best = spread_over(blocks, threads);

    while (++blocks <= MAX_CLUSTER_BLOCKS) {
        struct row_groups row_groups = spread_over(blocks, threads);

        if (row_groups.threads > WARP_LANES && merit_of(row_groups) > merit_of(best))
            best = row_groups;
    }
    return best;
}

static struct row_groups row_groups_of(const struct rows_args *rows)
{
    uint64_t threads = ceil_div(vectors_per_row(rows), thread_vectors(rows)),
             subgroup = MIN_ROW_GROUP;

    if (threads > USUAL_BLOCK_THREADS)
        return best_cluster(threads);
    /* Small row groups share warps, but it must not take many of them to make up whole ones. */
    while (subgroup < WARP_LANES && threads > 6 * subgroup)
        subgroup *= 2;
    return (struct row_groups){(uint32_t)round_up(threads, subgroup), 1};
}

static const struct kernel *kernel_for(gemmd_op op, const struct rows_args *rows)
{
    enum rows_kernel softmax = rows->mask.address ? KERNEL_MASKED_SOFTMAX : KERNEL_SOFTMAX;

    return kernel_for_type(op == GEMMD_OP_SOFTMAX ? softmax : KERNEL_NORMALISE,
                           buffered_type(rows)) +
           variant_of(rows);
}

void form_row_groups(struct register_rows_args *args, uint32_t threads, uint32_t cluster_blocks)
{
    args->rows.threads_per_row = threads;
    args->cluster_blocks = cluster_blocks;
    args->subgroup_lanes = (uint32_t)lowest_bit(threads | WARP_LANES);
    args->reduce_lanes = 1;
    while (args->reduce_lanes < args->subgroup_lanes &&
           args->reduce_lanes * args->subgroup_lanes < threads * cluster_blocks)
        args->reduce_lanes *= 2;
    args->length = (double)args->rows.n;
    args->inverse_n = 1 / args->length;
}

static uint32_t block_threads(const struct register_rows_args *args, struct row_groups row_groups)
{
    uint32_t count = WARP_LANES / args->subgroup_lanes;

    while (row_groups.cluster_blocks == 1 && count * row_groups.threads < MIN_BLOCK_THREADS &&
           count < args->rows.m)
        count *= 2;
    return count * row_groups.threads;
}

/* Returns how much it takes. */
static uint32_t lay_out_shared_memory(struct register_rows_args *args, uint32_t threads)
{
    const struct rows_args *rows = &args->rows;
    uint32_t thread_bytes = thread_vectors(rows) * VECTOR_BYTES, x_bytes = threads * thread_bytes;
    uint32_t other_bytes = (threads + (args->shifts ? ALIGNED_VECTORS : 0)) * thread_bytes *
                           (variant_of(rows) == VARIANT_WIDENING ? 2 : 1);

    args->mask_or_gamma_offset = x_bytes;
    args->bias_offset = x_bytes + (rows->mask.address || rows->gamma.address ? other_bytes : 0);
    args->partials_offset = args->bias_offset + (rows->bias.address ? other_bytes : 0);
    return args->partials_offset +
           2 * args->cluster_blocks * threads / args->subgroup_lanes * PARTIAL_BYTES;
}

/* Memory takes writes fastest in the order of their addresses. Persistent clusters keep gamma and
 * the bias, but they keep that order only if they claim their work from a counter. */
static void schedule_work(struct register_rows_args *args, uint32_t groups_per_block,
                          uint64_t clusters_at_once, const struct target *target)
{
    const struct rows_args *rows = &args->rows;
    uint64_t matrices = rows->batch * rows->outer_batch,
             work_count = ceil_div(rows->m, groups_per_block);
    uint64_t clusters = max_u64(clusters_at_once / matrices, ceil_div(work_count, MAX_STATIC_WORK));
    uint64_t register_bytes =
        clusters_at_once * groups_per_block * rows->n * element_bytes(&rows->x);

    if (matrices == 1 && work_count > MIN_DYNAMIC_WORK * clusters_at_once) {
        clusters = clusters_at_once;
        args->counter = target->counters;
    }
    args->clusters = (uint32_t)min_u64(clusters, work_count);
    args->work_count = (uint32_t)work_count;
    args->prefetches_early =
        !args->counter || args->cluster_blocks > 1 ||
        register_bytes < (uint64_t)AMPLE_REGISTER_BYTES * target->compute_units;
}

double register_rows_estimate_ns(const struct solution *self, const struct call *call,
                                 const struct target *target)
{
    struct rows_args rows = joined_rows(rows_args_of(call));
    struct row_groups row_groups = row_groups_of(&rows);
    double threads = (double)row_count(&rows) * row_groups.threads * row_groups.cluster_blocks;
    double matrices = (double)rows.batch * (double)rows.outer_batch;

    (void)self;
    return streaming_ns(call, target,
                        fmax(threads * thread_vectors(&rows) * vector_elements(&rows),
                             matrices * MIN_MATRIX_SLOTS));
}

void launch_register_rows(gemmd_op op, struct rows_args given, const struct target *target,
                          struct steps *steps)
{
    struct register_rows_args args = {.rows = joined_rows(given)};
    const struct rows_args *rows = &args.rows;
    struct row_groups row_groups = row_groups_of(rows);

    args.shifts = rows->m > 1 && rows->y.row_stride % alignment_of(rows);
    form_row_groups(&args, row_groups.threads, row_groups.cluster_blocks);

    uint32_t threads = block_threads(&args, row_groups);
    uint32_t shared_bytes = lay_out_shared_memory(&args, threads);
    uint64_t blocks_at_once = target->compute_units *
                              min_u64(max_u64(1, THREADS_PER_SM / threads),
                                      SHARED_BYTES_PER_SM / (shared_bytes + BLOCK_OVERHEAD_BYTES));

    schedule_work(&args, threads / row_groups.threads,
                  max_u64(1, blocks_at_once / row_groups.cluster_blocks), target);
    args.y_shift = (uint32_t)__builtin_ctz(element_bytes(&rows->y));

    uint64_t clusters = args.clusters * rows->batch * rows->outer_batch;
    struct step *step = steps_add_kernel(steps, kernel_for(op, rows),
                                         clusters * row_groups.cluster_blocks, &args, sizeof args);
    step->threads = threads;
    step->dynamic_shared_bytes = shared_bytes;
    step->cluster_blocks = row_groups.cluster_blocks;
}

void register_rows_lower(const struct solution *self, const struct call *call,
                         const struct target *target, struct steps *steps)
{
    launch_register_rows(self->op, rows_args_of(call), target, steps);
}
