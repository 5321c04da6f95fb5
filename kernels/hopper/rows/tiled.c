/* Plans softmax and the norms of packed rows that go through shared memory in tiles. */
#include "kernels/hopper/chip.h"
#include "kernels/hopper/rows/solutions.h"

#define HALF_WARP (WARP_LANES / 2)
#define LONGEST_ROW_BYTES (MAX_CLUSTER_BLOCKS * TILED_TEAM_THREADS * SLOT_BYTES)

/* Smaller tiles would keep the teams waiting for the warp that moves them. */
#define LEAST_TILE_BYTES (12 << 10)
_Static_assert(LEAST_TILE_BYTES <= TILED_TEAM_THREADS * SLOT_BYTES / 2,
               "a cluster's tile is one row");

/* Beyond a launch: the first draws, and loading gamma and the bias. */
#define START_NS 2000.0

/* On average over lengths, since not all fill the threads of held rows well. */
#define GAIN_OVER_HELD 1.05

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
    return can_hold_rows(&rows) && has_one_type(&rows) && is_packed(&rows, &rows.x) &&
           is_packed(&rows, &rows.y) && row_count(&rows) == rows.m && !rows.mask.address &&
           !rows.causal_rows && rows.n > HALF_WARP * (FEWEST_SLOTS - SLOT_GROUP) &&
           row_bytes(&rows) <= LONGEST_ROW_BYTES;
}

static void share_out_row(struct tiled_args *args)
{
    uint64_t n = args->held.rows.n, needed = ceil_div(row_bytes(&args->held.rows), SLOT_BYTES);
    uint64_t blocks = ceil_div(needed, TILED_TEAM_THREADS);
    uint32_t threads = n > HALF_WARP * HALF_WARP_SLOTS ? WARP_LANES : HALF_WARP;

    while (threads < min_u64(needed, TILED_TEAM_THREADS))
        threads *= 2;
    form_teams(&args->held, threads, (uint32_t)blocks);
    args->slots = (uint32_t)round_up(ceil_div(n, threads * blocks), SLOT_GROUP);
}

/* Returns the bytes of shared memory. */
static uint32_t lay_out_ring(struct tiled_args *args)
{
    struct held_args *held = &args->held;
    const struct rows_args *rows = &held->rows;
    uint32_t teams = TILED_TEAM_THREADS / rows->threads_per_row;
    uint64_t part_bytes = ceil_div(rows->n, held->cluster_blocks) * type_bits(rows->x.type) / 8;
    uint32_t partials_bytes =
        2 * held->cluster_blocks * TILED_TEAM_THREADS / held->unit_lanes * PARTIAL_BYTES;

    args->tile_rows = teams * (uint32_t)ceil_div(LEAST_TILE_BYTES, teams * part_bytes);
    args->stage_bytes =
        (uint32_t)round_up(args->tile_rows * part_bytes, CACHE_LINE_BYTES) + CACHE_LINE_BYTES;
    args->stages = (uint32_t)min_u64(MOST_TILE_STAGES,
                                     (TILED_SHARED_BYTES - partials_bytes) / args->stage_bytes);
    held->partials_offset = args->stages * args->stage_bytes;
    return held->partials_offset + partials_bytes;
}

double tiled_rows_estimate_ns(const struct solution *self, const struct call *call,
                              const struct target *target)
{
    (void)self;
    return START_NS + streaming_ns(call, target, 0) / GAIN_OVER_HELD;
}

void tiled_rows_lower(const struct solution *self, const struct call *call,
                      const struct target *target, struct steps *steps)
{
    struct tiled_args args = {.held.rows = joined_rows(rows_args_of(call))};
    struct held_args *held = &args.held;
    enum rows_kernel first =
        self->op == GEMMD_OP_SOFTMAX ? KERNEL_TILED_SOFTMAX : KERNEL_TILED_NORMALISE;

    share_out_row(&args);

    uint32_t shared_bytes = lay_out_ring(&args);
    uint64_t resident =
        (uint64_t)TILED_BLOCKS_AT_ONCE * target->compute_units / held->cluster_blocks;

    held->turns = (uint32_t)ceil_div(held->rows.m, args.tile_rows);
    held->clusters = (uint32_t)min_u64(held->turns, max_u64(resident, 1));
    held->counter = target->counters;

    struct step *step =
        steps_add_kernel(steps, kernel_for_type(first, held->rows.x.type),
                         (uint64_t)held->clusters * held->cluster_blocks, &args, sizeof args);
    step->dynamic_shared_bytes = shared_bytes;
    step->cluster_blocks = held->cluster_blocks;
}
