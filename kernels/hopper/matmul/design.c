#include "kernels/hopper/matmul/design.h"

#include "kernels/hopper/matmul/panels.h"
#include "proto/util.h"

#define USUAL_UNITS 132
#define LARGE_CLUSTERS 7

#define NARROWEST_TILE 32
#define MOST_TILES ((double)(1 << 30))

#define MOST_STREAMED_STEPS (1 << 22)

struct place tile_counts(const struct design *design, const struct route *route, struct place size)
{
    size.row = ceil_div(size.row, (uint64_t)tile_rows_of(design) * sharers_of(design, SIDE_B));
    size.col =
        ceil_div(size.col, (uint64_t)tile_cols_of(design, route) * sharers_of(design, SIDE_A));
    return size;
}

/* An operand that lies across comes in slabs, which the sharers and a gate's halves must divide. */
static bool can_feed(const struct design *design, const struct route *route, enum side side)
{
    uint32_t lines = side == SIDE_A ? tile_rows_of(design) : shape_of(design)->cols;

    if (!route->inputs[side].lies_across)
        return true;
    if (side == SIDE_B && fuses_gate(design, route) && lines % (2 * SLAB_ROWS))
        return false;
    return ceil_div(lines, SLAB_ROWS) % sharers_of(design, side) == 0;
}

/* An expert with more tokens than a tile has rows shares its weights, and any other its tokens. */
struct design design_for(const struct design *design, const struct route *route)
{
    struct design settled = *design;

    if (design->shares_either)
        settled.shares_a =
            route->matmul.m <= tile_rows_of(design) || !can_feed(design, route, SIDE_B);
    return settled;
}

static bool can_run(const struct design *design, const struct route *route)
{
    const struct kernel_shape *shape = shape_of(design);

    if (sums_in_two_levels(route) && !CAN_PROMOTE(shape->slabs, shape->cols, shape->registers))
        return false;
    /* The epilogue takes 16 columns at a time, all of one half of a gate. */
    if (fuses_gate(design, route) && shape->cols % 32)
        return false;
    if (route->multiplier == MULTIPLY_I8 && (shape->family == FAMILY_split || design->streams))
        return false;
    return can_feed(design, route, SIDE_A) && can_feed(design, route, SIDE_B) &&
           !(design->slices && is_gated(&route->matmul));
}

static bool fits_sizes(const struct design *design, const struct route *route)
{
    uint32_t rows = tile_rows_of(design) * sharers_of(design, SIDE_B);
    uint32_t cols = shape_of(design)->cols * sharers_of(design, SIDE_A);
    uint64_t n = route->matmul.n + route->matmul.up_col;

    return (rows == SLAB_ROWS || route->matmul.m > rows / 2) &&
           (cols == NARROWEST_TILE ? n <= cols : cols == 2 * NARROWEST_TILE || n > cols / 2);
}

bool design_suits(const struct design *design, const struct route *route)
{
    struct place counts = tile_counts(design, route, whole_size(&route->matmul));
    double tiles = (double)counts.row * (double)counts.col * (double)(counts.batch * counts.outer);
    double waves = tiles / (USUAL_UNITS >> design->sharer_shift << design->fill_shift);
    uint64_t steps = ceil_div(route->matmul.k, route->step_depth);

    if (tiles > MOST_TILES || !can_run(design, route))
        return false;
    if (shape_of(design)->family == FAMILY_grouped)
        return tiles <= MOST_TILES / GEMMD_MAX_GROUP;
    if (!fits_sizes(design, route))
        return false;
    if (design->slices)
        return 2 * waves * design->splits <= 1 && steps >= 2 * FEWEST_PIECE_STEPS * design->splits;
    if (design->splits > USUAL_SPLITS)
        return tiles <= LARGE_CLUSTERS && steps >= (uint64_t)FEWEST_PIECE_STEPS * design->splits;
    if (design->splits > 1)
        return 2 * waves <= 1 && steps >= 2 * FEWEST_PIECE_STEPS;
    if (design->streams)
        return steps >= 2 * FEWEST_STREAMED_STEPS && steps <= MOST_STREAMED_STEPS;
    return !(design->takes_turns || design->fill_shift) || waves > (design->takes_turns ? 1 : 0.5);
}
