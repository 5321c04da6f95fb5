/* The decode kernel's launch, and its time. How the keys are split follows from the shape and the
 * device alone, so a sequence's bits do not depend on the lengths of the others. */
#include <math.h>

#include "kernels/hopper/attention/solutions.h"

/* An H200. A step waits for memory at least once, however few bytes it has. */
#define LAUNCH_NS 1000.0
#define BLOCK_NS 1200.0
#define STEP_NS 650.0
#define SM_BYTES_PER_NS 52.0
#define MEMORY_EFFICIENCY 0.96
#define UNHIDDEN_PART 0.08 /* of the lesser of the SMs' time and the memory's */
#define CLUSTER_NS 300.0
#define SLICES_NS 1100.0
#define SLICE_NS 50.0

/* Slices that fill more waves than this would gain too little to be worth trying. */
#define MAX_SLICED_WAVES 4
#define MAX_SLICED_BLOCKS (UINT64_C(2) * MAX_SLICED_WAVES * MAX_SMS)

_Static_assert(MAX_SLICED_BLOCKS *DECODE_PART_BYTES(256) <= WORKSPACE_BYTES &&
                   MAX_SLICED_BLOCKS < END_SIGNAL_COUNTER,
               "each slice has a part, and each sliced tile a counter");

struct decode_split {
    uint64_t cluster_blocks, slices;
    double ns;
};

/* A call as the kernel sees it. */
struct decode_work {
    const struct attention_tile *tile;
    const struct target *target;
    uint64_t tiles_per_head, tiles, keys;
    double key_bytes; /* with its value */
};

static struct decode_work work_of(const struct attention_tile *tile,
                                  const struct attention_args *problem, const struct target *target)
{
    uint64_t per_head = ceil_div(problem->m * problem->heads_per_kv, DECODE_ROWS);
    uint64_t window_keys = (problem->is_causal ? 1 : 2) * problem->window + DECODE_ROWS;

    return (struct decode_work){
        .tile = tile,
        .target = target,
        .tiles_per_head = per_head,
        .tiles = per_head * (problem->heads / problem->heads_per_kv) * problem->sequences,
        .keys = problem->window ? min_u64(problem->n, window_keys) : problem->n,
        .key_bytes = (double)(2 * problem->depth * sizeof(uint16_t))};
}

static uint64_t clusters_at_once(const struct decode_work *work, uint64_t blocks)
{
    return clusters_in_a_wave(work->target, (uint32_t)blocks) * work->tile->blocks_per_sm;
}

/* The time of these blocks if they run at once, each with its share of a tile's keys. */
static double wave_ns(const struct decode_work *work, uint64_t blocks, uint64_t splits)
{
    uint64_t keys = ceil_div(work->keys, splits);
    double bytes = (double)keys * work->key_bytes;
    double waiting = (double)ceil_div(keys, (uint64_t)DECODE_ROWS * work->tile->keys) * STEP_NS;
    double on_sm = (double)ceil_div(blocks, work->target->compute_units) * bytes / SM_BYTES_PER_NS;
    double in_memory =
        (double)blocks * bytes / (MEMORY_EFFICIENCY * memory_bytes_per_ns(work->target));

    return blocks ? BLOCK_NS + fmax(waiting, fmax(on_sm, in_memory)) +
                        UNHIDDEN_PART * fmin(on_sm, in_memory)
                  : 0;
}

static struct decode_split split_among(const struct decode_work *work, uint64_t cluster_blocks,
                                       uint64_t slices)
{
    uint64_t splits = cluster_blocks * slices, blocks = work->tiles * splits;
    uint64_t wave = clusters_at_once(work, cluster_blocks) * cluster_blocks;
    uint64_t full_waves = blocks / wave;
    double adding = (cluster_blocks > 1 ? CLUSTER_NS : 0) + (slices > 1 ? SLICES_NS : 0);

    if (splits > 1 && blocks > MAX_SLICED_BLOCKS)
        return (struct decode_split){.ns = INFINITY};
    return (struct decode_split){
        cluster_blocks, slices,
        (double)full_waves * wave_ns(work, wave, splits) + wave_ns(work, blocks % wave, splits) +
            (double)ceil_div(blocks, wave) * adding + (double)(slices - 1) * SLICE_NS};
}

static struct decode_split best_split(const struct decode_work *work)
{
    struct decode_split best = split_among(work, 1, 1);

    for (uint64_t blocks = 1; blocks <= DECODE_MAX_CLUSTER; blocks *= 2) {
        uint64_t clusters = clusters_at_once(work, blocks);

        /* The slices fill no wave, half of one, and so on. */
        for (uint64_t halves = 0; halves <= 2 * (uint64_t)MAX_SLICED_WAVES; halves++) {
            struct decode_split split =
                split_among(work, blocks, max_u64(1, halves * clusters / (2 * work->tiles)));

            if (split.ns < best.ns)
                best = split;
        }
    }
    return best;
}

double decode_ns(const struct attention_tile *tile, const struct attention_args *problem,
                 const struct target *target)
{
    struct decode_work work = work_of(tile, problem, target);

    if (target->max_blocks && work.tiles > target->max_blocks)
        return INFINITY;
    return LAUNCH_NS + best_split(&work).ns;
}

void decode_lower(const struct attention_tile *tile, const struct attention_args *problem,
                  const struct target *target, struct steps *steps)
{
    struct decode_work work = work_of(tile, problem, target);
    struct decode_split split = best_split(&work);
    const struct decode_args args = {.parts = target->workspace,
                                     .counters = target->counters,
                                     .tiles_per_head = (uint32_t)work.tiles_per_head,
                                     .key_heads =
                                         (uint32_t)(problem->heads / problem->heads_per_kv),
                                     .cluster_blocks = (uint32_t)split.cluster_blocks,
                                     .slices = (uint32_t)split.slices,
                                     .attention = *problem};
    uint64_t blocks = work.tiles * split.cluster_blocks * split.slices;
    struct step *step =
        steps_add_kernel(steps, attention_kernel(tile, problem), blocks, &args, sizeof args);

    step->cluster_blocks = args.cluster_blocks;
    step->dynamic_shared_bytes = DECODE_SHARED_BYTES(tile->depth, args.cluster_blocks);
}
