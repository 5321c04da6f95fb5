#include "kernels/hopper/gemv/layout.h"

#include <math.h>

#include "kernels/hopper/chip.h"

#define MAX_TILE_LINES (GEMV_WARPS * GEMV_STRIP_LINES)
#define SWIZZLE_SPAN_BYTES 1024

/* So few tokens are cheap to load again for each tile. Shorter tiles then pay, since a step has
 * more of each line. */
#define FEW_TOKENS 8

/* An H200. */
#define LAUNCH_NS 2100.0
#define SPLIT_NS 300.0  /* for each doubling */
#define STEP_NS 130.0   /* however few bytes it has */
#define FINISH_NS 350.0 /* for each run that a thread stores at the end */
#define MEMORY_EFFICIENCY 0.945
#define SM_BYTES_PER_NS 62.0
#define UNHIDDEN_PART 0.17 /* of the time in which an SM loads its tokens */

static uint32_t shift_for(uint64_t count)
{
    uint32_t shift = 0;

    while (UINT64_C(1) << shift < count)
        shift++;
    return shift;
}

/* The clusters get equally many tiles, which are as short as that allows. */
static void cut_into_tiles(const struct matmul_args *outline, uint64_t clusters,
                           struct gemv_layout *layout)
{
    uint64_t most =
        layout->split_shift || outline->m > FEW_TOKENS ? MAX_TILE_LINES : MAX_TILE_LINES / 2;
    uint64_t rounds = ceil_div(outline->n, clusters * (most / layout->halves));

    layout->tile_lines = (uint32_t)ceil_div(outline->n, clusters * rounds);
    layout->tiles = (uint32_t)ceil_div(outline->n, layout->tile_lines);
    layout->clusters = (uint32_t)min_u64(clusters, layout->tiles);
    layout->rounds = (uint32_t)ceil_div(layout->tiles, layout->clusters);
    layout->last_round_tiles = layout->tiles - (layout->rounds - 1) * layout->clusters;
    layout->strip_shift = shift_for(ceil_div(layout->tile_lines, GEMV_STRIP_LINES));
    layout->slot_shift =
        layout->strip_shift - (uint32_t)min_u64(layout->strip_shift, layout->split_shift);
    layout->k_parts = GEMV_WARPS / layout->halves >> layout->strip_shift;
}

uint32_t gemv_shared_bytes(const struct gemv_layout *layout, uint64_t tokens)
{
    uint64_t pieces = layout->halves * layout->k_parts << layout->split_shift << layout->slot_shift;

    return GEMV_BARRIER_BYTES + layout->stages * layout->stage_bytes +
           (uint32_t)(pieces * GEMV_STRIP_LINES * round_up(tokens, GEMV_RUN) * sizeof(float));
}

static uint32_t box_bytes(const struct gemv_layout *layout, uint64_t lines)
{
    return (uint32_t)round_up(lines * layout->k_parts * GEMV_LINE_BYTES, SWIZZLE_SPAN_BYTES);
}

static void cut_into_steps(const struct matmul_args *outline, uint32_t shared_bytes,
                           struct gemv_layout *layout)
{
    uint64_t fixed = gemv_shared_bytes(layout, outline->m);

    layout->steps = (uint32_t)ceil_div(outline->k / GEMV_K_TILE, layout->k_parts);
    layout->box_bytes = box_bytes(layout, layout->tile_lines);
    layout->stage_bytes = layout->halves * layout->box_bytes + box_bytes(layout, outline->m);

    uint64_t own_steps = layout->rounds * ceil_div(layout->steps, 1U << layout->split_shift);
    layout->stages = (uint32_t)min_u64(min_u64(own_steps, MAX_GEMV_STAGES),
                                       (shared_bytes - fixed) / layout->stage_bytes);
}

bool gemv_lay_out(const struct matmul_args *outline, uint32_t splits, uint32_t shared_bytes,
                  const struct target *target, struct gemv_layout *layout)
{
    uint64_t clusters =
        min_u64(clusters_in_a_wave(target, splits), clusters_allowed(target, splits));

    *layout =
        (struct gemv_layout){.halves = outline->up_col ? 2 : 1, .split_shift = shift_for(splits)};
    if (clusters == 0)
        return false;
    cut_into_tiles(outline, clusters, layout);
    cut_into_steps(outline, shared_bytes, layout);
    /* The pieces that four blocks send each other for 32 tokens can leave no room for a stage. */
    return layout->stages > 0 && layout->steps >= splits && (splits == 1 || layout->rounds == 1);
}

double gemv_ns(const struct matmul_args *outline, const struct gemv_layout *layout,
               const struct target *target)
{
    double line_bytes = (double)outline->k * sizeof(uint16_t);
    double line_ns = layout->rounds * line_bytes / (1 << layout->split_shift) / SM_BYTES_PER_NS;
    double weights_ns = layout->halves * layout->tile_lines * line_ns;
    double tokens_ns = (double)outline->m * line_ns;
    double memory_ns = (double)(outline->n * layout->halves) * line_bytes /
                       (MEMORY_EFFICIENCY * memory_bytes_per_ns(target));
    double steps_ns = STEP_NS * layout->rounds * layout->steps / (1 << layout->split_shift);
    uint64_t runs = ceil_div(outline->m, GEMV_RUN) * GEMV_STRIP_LINES << layout->slot_shift;

    return LAUNCH_NS + SPLIT_NS * layout->split_shift +
           fmax(fmax(memory_ns, steps_ns), weights_ns + tokens_ns) + UNHIDDEN_PART * tokens_ns +
           FINISH_NS * (double)ceil_div(runs, GEMV_CONSUMER_THREADS);
}
