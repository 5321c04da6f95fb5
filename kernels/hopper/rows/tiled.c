/* Plans softmax and the norms of packed rows that go through shared memory in tiles. */
#include "kernels/hopper/chip.h"
#include "kernels/hopper/rows/solutions.h"

#define HALF_WARP (WARP_LANES / 2)
#define MAX_ROW_BYTES (MAX_CLUSTER_BLOCKS * TILED_CONSUMER_THREADS * SLOT_BYTES)

/* Smaller tiles would keep the row groups waiting for the producer. */
#define MIN_TILE_BYTES (12 << 10)
_Static_assert(MIN_TILE_BYTES <= TILED_CONSUMER_THREADS * SLOT_BYTES / 2,
               "a cluster's tile is one row");

/* Beyond a launch: the first claims of work, and loading gamma and the bias. */
#define START_NS 2000.0

/* On average over lengths, since not all fill the threads of register-resident rows well. */
#define GAIN_OVER_REGISTER_ROWS 1.05

static uint64_t row_bytes(const struct rows_args *rows)
{
    return rows->n * type_bits(rows->x.type) / 8;
}

static bool is_packed(const struct rows_args *rows, const struct tensor *matrix)
{
    return matrix->address % VECTOR_BYTES == 0 && (rows->m == 1 || matrix->row_stride == rows->n);
}

static bool has_one_type(const struct rows_args *rows)
{
    const struct tensor *others[] = {&rows->y, &rows->gamma, &rows->bias};

    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i]->address && others[i]->type != rows->x.type)
            return false;
    return is_common_float(rows->x.type);
}

bool tiled_rows_supports(const struct solution *self, const struct call *call)
{
    const struct rows_args rows = joined_rows(rows_args_of(call));

    (void)self;
    return rows_fit_registers(&rows) && has_one_type(&rows) && is_packed(&rows, &rows.x) &&
           is_packed(&rows, &rows.y) && row_count(&rows) == rows.m && !rows.mask.address &&
           !rows.causal_rows && rows.n > HALF_WARP * (MIN_SLOTS - SLOT_GROUP) &&
           row_bytes(&rows) <= MAX_ROW_BYTES;
}

static void divide_row(struct tiled_args *args)
{
    uint64_t n = args->base.rows.n, needed = ceil_div(row_bytes(&args->base.rows), SLOT_BYTES);
    uint64_t blocks = ceil_div(needed, TILED_CONSUMER_THREADS);
    uint32_t threads = n > HALF_WARP * HALF_WARP_SLOTS ? WARP_LANES : HALF_WARP;

    while (threads < min_u64(needed, TILED_CONSUMER_THREADS))
        threads *= 2;
    form_row_groups(&args->base, threads, (uint32_t)blocks);
    args->slots = (uint32_t)round_up(ceil_div(n, threads * blocks), SLOT_GROUP);
}

/* Returns the bytes of shared memory. */
static uint32_t lay_out_stages(struct tiled_args *args)
{
    struct register_rows_args *base = &args->base;
    const struct rows_args *rows = &base->rows;
    uint32_t row_groups = TILED_CONSUMER_THREADS / rows->threads_per_row;
    uint64_t part_bytes = ceil_div(rows->n, base->cluster_blocks) * type_bits(rows->x.type) / 8;
    uint32_t partials_bytes =
        2 * base->cluster_blocks * TILED_CONSUMER_THREADS / base->subgroup_lanes * PARTIAL_BYTES;

    args->tile_rows = row_groups * (uint32_t)ceil_div(MIN_TILE_BYTES, row_groups * part_bytes);
    args->stage_bytes =
        (uint32_t)round_up(args->tile_rows * part_bytes, CACHE_LINE_BYTES) + CACHE_LINE_BYTES;
    args->stages = (uint32_t)min_u64(MAX_TILE_STAGES,
                                     (TILED_SHARED_BYTES - partials_bytes) / args->stage_bytes);
    base->partials_offset = args->stages * args->stage_bytes;
    return base->partials_offset + partials_bytes;
}

double tiled_rows_estimate_ns(const struct solution *self, const struct call *call,
                              const struct target *target)
{
    (void)self;
    return START_NS + streaming_ns(call, target, 0) / GAIN_OVER_REGISTER_ROWS;
}

void tiled_rows_lower(const struct solution *self, const struct call *call,
                      const struct target *target, struct steps *steps)
{
    struct tiled_args args = {.base.rows = joined_rows(rows_args_of(call))};
    struct register_rows_args *base = &args.base;
    enum rows_kernel first =
        self->op == GEMMD_OP_SOFTMAX ? KERNEL_TILED_SOFTMAX : KERNEL_TILED_NORMALISE;

    divide_row(&args);

    uint32_t shared_bytes = lay_out_stages(&args);
    uint64_t blocks_at_once =
        (uint64_t)TILED_BLOCKS_PER_SM * target->compute_units / base->cluster_blocks;

    base->work_count = (uint32_t)ceil_div(base->rows.m, args.tile_rows);
    base->clusters = (uint32_t)min_u64(base->work_count, max_u64(blocks_at_once, 1));
    base->counter = target->counters;

    struct step *step =
        steps_add_kernel(steps, kernel_for_type(first, base->rows.x.type),
                         (uint64_t)base->clusters * base->cluster_blocks, &args, sizeof args);
    step->dynamic_shared_bytes = shared_bytes;
    step->cluster_blocks = base->cluster_blocks;
}
