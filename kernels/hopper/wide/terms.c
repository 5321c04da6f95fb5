#include "kernels/hopper/wide/terms.h"

#include <math.h>

#include "kernels/hopper/chip.h"
#include "kernels/hopper/places.h"

/* The terms err by about one rounding of the result whatever k is, and plain f32 by more as k
 * grows. From here up they err less even if the elements' exponents are spread over 100. */
#define MIN_K 512

/* Measured on an H200, for operands that need no tile on the FMA units. */
#define K_TILE_NS 950.0
#define TILE_NS 6000.0
#define SPLIT_NS 1500.0
#define PACK_START_NS 3000.0
#define PACK_K_TILE_NS 120.0 /* for a block that has the memory to itself */
#define PACK_EFFICIENCY 0.75 /* of the memory's bandwidth */

enum {
    OF_A,
    OF_B,
    INPUT_COUNT
};

struct panel {
    struct place origin, size;
    bool is_packed[INPUT_COUNT]; /* by the panel before */
};

bool may_use_terms(const struct call *call)
{
    const gemmd_problem *problem = &call->problem;

    return problem->compute_a == GEMMD_F32_TERMS && problem->compute_b == GEMMD_F32_TERMS &&
           problem->k >= MIN_K && problem->k <= TERMS_MAX_K;
}

static struct place whole_of(const struct matmul_args *args)
{
    return (struct place){args->m, args->n, args->batch, args->outer_batch};
}

/* What is packed of an input for a panel, with its lines as `row`. A matrix that serves a whole
 * batch is packed once. */
static struct place packed_size(const struct matmul_args *args, int input, struct place panel)
{
    const struct tensor *from = input == OF_A ? &args->a : &args->b;

    return (struct place){input == OF_A ? panel.row : panel.col, args->k,
                          from->batch_stride ? panel.batch : 1,
                          from->outer_stride ? panel.outer : 1};
}

static uint64_t tiles_of_lines(struct place packed)
{
    return ceil_div(packed.row, TERMS_TILE) * packed.batch * packed.outer;
}

static uint64_t k_tile_bytes(struct place packed)
{
    return tiles_of_lines(packed) * ceil_div(packed.col, TERMS_DEPTH) * TERMS_K_TILE_BYTES;
}

/* The lines' ranges follow their k-tiles. */
static uint64_t packed_bytes(const struct matmul_args *args, int input, struct place panel)
{
    const struct place packed = packed_size(args, input, panel);

    return k_tile_bytes(packed) + tiles_of_lines(packed) * TERMS_TILE * sizeof(struct line_range);
}

static uint64_t panel_bytes(const struct matmul_args *args, struct place panel)
{
    return packed_bytes(args, OF_A, panel) + packed_bytes(args, OF_B, panel);
}

/* The next smaller part that divides the whole about evenly. */
static uint64_t smaller_part(uint64_t whole, uint64_t part, uint64_t grain)
{
    uint64_t grains = ceil_div(whole, grain);

    return ceil_div(grains, ceil_div(grains, ceil_div(part, grain) - 1)) * grain;
}

/* Finds the largest panel that fits. False if there is none, or if it takes too many. */
static bool find_panel_size(const struct terms_product *product, struct place *size)
{
    const struct place whole = whole_of(product->matmul);

    for (*size = whole;
         panel_bytes(product->matmul, *size) > product->limits.large_workspace_bytes;) {
        if (size->outer > 1)
            size->outer = smaller_part(whole.outer, size->outer, 1);
        else if (size->batch > 1)
            size->batch = smaller_part(whole.batch, size->batch, 1);
        else if (size->row > TERMS_TILE && size->row >= size->col)
            size->row = smaller_part(whole.row, size->row, TERMS_TILE);
        else if (size->col > TERMS_TILE)
            size->col = smaller_part(whole.col, size->col, TERMS_TILE);
        else
            return false;
        if (2 * part_count(whole, *size) > (double)product->limits.launches)
            return false;
    }
    return true;
}

bool terms_fit(const struct terms_product *product)
{
    struct place size;

    return find_panel_size(product, &size);
}

static bool next_panel(struct place whole, struct place step, struct panel *panel)
{
    struct place *at = &panel->origin;
    bool stays_in_column = advance(&at->row, step.row, whole.row);
    bool stays_in_matrix = stays_in_column || advance(&at->col, step.col, whole.col);
    bool is_left = stays_in_matrix || advance(&at->batch, step.batch, whole.batch) ||
                   advance(&at->outer, step.outer, whole.outer);

    panel->size = part_at(whole, step, *at);
    panel->is_packed[OF_A] = stays_in_matrix && step.row == whole.row;
    panel->is_packed[OF_B] = stays_in_column;
    return is_left;
}

static struct tiling tiling_of(struct place panel, uint64_t k)
{
    return (struct tiling){tiles_of_lines(panel) * ceil_div(panel.col, TERMS_TILE),
                           ceil_div(k, TERMS_DEPTH), TILE_NS, K_TILE_NS, SPLIT_NS};
}

/* Reading an element takes two thirds of the bytes of writing its terms. */
static double pack_ns(const struct matmul_args *args, const struct panel *panel,
                      const struct target *target)
{
    double bytes = 0;

    for (int input = 0; input < INPUT_COUNT; input++)
        if (!panel->is_packed[input])
            bytes += (double)packed_bytes(args, input, panel->size) * 5 / 3;
    return PACK_START_NS + fmax(bytes / (PACK_EFFICIENCY * memory_bytes_per_ns(target)),
                                (double)ceil_div(args->k, TERMS_DEPTH) * PACK_K_TILE_NS);
}

struct split terms_split(const struct terms_product *product, const struct target *target)
{
    struct split all = {0};
    struct place step;

    find_panel_size(product, &step);

    struct panel panel = {.size = step};
    do {
        const struct tiling tiling = tiling_of(panel.size, product->matmul->k);
        const struct split split = best_split(&tiling, target);

        all.blocks = (uint32_t)max_u64(all.blocks, split.blocks);
        all.launches += split.launches + 1;
        all.ns += split.ns + pack_ns(product->matmul, &panel, target);
    } while (next_panel(whole_of(product->matmul), step, &panel));
    if (all.launches > product->limits.launches)
        all.ns = INFINITY;
    return all;
}

static struct matmul_args matmul_of_panel(struct matmul_args args, const struct panel *panel)
{
    const struct place at = panel->origin;

    args.m = panel->size.row;
    args.n = panel->size.col;
    args.batch = panel->size.batch;
    args.outer_batch = panel->size.outer;
    args.tiles.end = 0;
    move_tensor(&args.a, (struct place){at.row, 0, at.batch, at.outer});
    move_tensor(&args.b, (struct place){at.col, 0, at.batch, at.outer});
    move_tensor(&args.d, at);
    for (int i = 0; i < args.epilogue.count; i++)
        move_tensor(&args.epilogue.stages[i].tensor, at);
    return args;
}

static struct terms_pack_input pack_input_of(const struct matmul_args *args, int input,
                                             const struct panel *panel, uint64_t address)
{
    const struct place size = packed_size(args, input, panel->size);
    const uint32_t in_matrix = (uint32_t)ceil_div(size.row, TERMS_TILE);
    const uint64_t lines = panel->is_packed[input] ? 0 : tiles_of_lines(size) * TERMS_TILE;

    return (struct terms_pack_input){input == OF_A ? args->a : args->b,
                                     {address, address + k_tile_bytes(size),
                                      size.batch > 1 ? in_matrix : 0,
                                      size.outer > 1 ? in_matrix * (uint32_t)size.batch : 0},
                                     (uint32_t)size.row,
                                     (uint32_t)size.batch,
                                     (uint32_t)(lines / TERMS_PACK_LINES)};
}

static void launch_panel(const struct terms_product *product, const struct panel *panel,
                         const uint64_t addresses[INPUT_COUNT], const struct target *target,
                         struct steps *steps)
{
    struct terms_args args = {matmul_of_panel(*product->matmul, panel)};
    struct terms_pack_args pack = {.k = (uint32_t)args.matmul.k};
    const struct tiling tiling = tiling_of(panel->size, args.matmul.k);
    const struct split split = best_split(&tiling, target);

    for (int input = 0; input < INPUT_COUNT; input++)
        pack.inputs[input] = pack_input_of(&args.matmul, input, panel, addresses[input]);
    steps_add_kernel(steps, product->pack, pack.inputs[OF_A].blocks + pack.inputs[OF_B].blocks,
                     &pack, sizeof pack);
    args.a = pack.inputs[OF_A].to;
    args.b = pack.inputs[OF_B].to;
    for (uint64_t blocks; (blocks = next_launch(split, tiling.tiles, &args.matmul.tiles));)
        steps_add_kernel(steps, product->multiply, blocks, &args, sizeof args)->cluster_blocks =
            split.blocks;
}

void terms_launch(const struct terms_product *product, const struct target *target,
                  struct steps *steps)
{
    const struct matmul_args *args = product->matmul;
    struct place step;

    find_panel_size(product, &step);

    const uint64_t start = panel_bytes(args, step) <= product->limits.own_workspace_bytes
                               ? target->workspace
                               : borrow_large_workspace(target, steps);
    const uint64_t addresses[] = {start, start + packed_bytes(args, OF_A, step)};
    struct panel panel = {.size = step};
    do
        launch_panel(product, &panel, addresses, target, steps);
    while (next_panel(whole_of(args), step, &panel));
}
