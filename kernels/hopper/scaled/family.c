/* Solutions for FP8 with a scale for every 128 elements of k, on Hopper. */
#include <math.h>

#include "kernels/hopper/chip.h"
#include "kernels/hopper/matmul/catalogue.h"
#include "kernels/hopper/scaled/operands.h"
#include "kernels/hopper/split_k.h"

/* The times are those of an H200. */
#define LAUNCH_NS 3000.0
#define UPLOAD_NS 12000.0
#define MEMBER_NS 100.0

/* For one block of the persistent kernel. An m64 block here has 128 columns. */
#define TILE_NS 700.0
#define M64_EPILOGUE_NS 300.0
#define M64_K_TILE_NS 185.0
#define M64_K_TILE_NS_WITH_COLUMN_SCALES 250.0
#define LONE_M64_FACTOR 1.35   /* no other consumer multiplies while this one promotes */
#define NARROW_TILE_SAVING 0.4 /* of the time that the missing columns would take */
#define SHORT_TILE_FACTOR 1.03 /* for up to 128 rows, which load more for each product */
#define THREE_CONSUMERS_FACTOR 1.02
#define THREE_CONSUMERS_MIN_TURNS 2.3 /* a guess, for tiles that leave some of them idle */
#define MULTICAST_FACTOR 0.99         /* it saves power, which sets the clock */

/* For one block of the split kernel. */
#define SPLIT_TILE_NS 1500.0
#define SPLIT_NS 300.0
#define SPLIT_ACC_PER_NS 6.0
#define SPLIT_K_TILE_NS_PER_LINE 2.2
#define SPLIT_K_TILE_NS_PER_ACC 0.015

_Static_assert(sizeof(struct scaled_args) <= MAX_STEP_ARG_BYTES, "the arguments must fit a step");
_Static_assert(GEMMD_MAX_GROUP * sizeof(struct scaled_product) <= MAX_UPLOAD_BYTES &&
                   GEMMD_MAX_GROUP * 3 <= MAX_UPLOAD_MAPS,
               "a group must fit one upload");

#define TRAITS (USES_PDL | SIGNALS_EARLIER_WORK)
#define AS_PERSISTENT_KERNEL(kind, consumers, cols)                                         \
    {"hopper_scaled_" #kind "_" #consumers "x" #cols, SCALED_PERSISTENT_THREADS(consumers), \
     MAX_SHARED_BYTES, TRAITS},
#define AS_SPLIT_KERNEL(tokens, lines, blocks) \
    {"hopper_scaled_" #tokens "x" #lines "_split", SCALED_SPLIT_THREADS, MAX_SHARED_BYTES, TRAITS},
static const struct kernel kernels[] = {SCALED_PERSISTENT_LIST(AS_PERSISTENT_KERNEL)
                                            SCALED_SPLIT_LIST(AS_SPLIT_KERNEL)};

#define AS_PERSISTENT_INDEX(kind, consumers, cols) KERNEL_##kind##_##consumers##x##cols,
#define AS_SPLIT_INDEX(tokens, lines, blocks) KERNEL_split_##tokens##x##lines,
enum kernel_index {
    SCALED_PERSISTENT_LIST(AS_PERSISTENT_INDEX) SCALED_SPLIT_LIST(AS_SPLIT_INDEX)
};

struct variant {
    enum scaled_kind kind;
    enum kernel_index kernel;
    uint32_t rows, cols;                 /* of the largest tile */
    uint32_t cluster_blocks;             /* of the persistent kernel */
    uint32_t blocks_per_sm;              /* of the split kernel */
    uint32_t staging_buffers, consumers; /* of the persistent kernel */
};

static bool is_for_groups(const struct variant *variant)
{
    return variant->kernel == KERNEL_group_2x128;
}

static bool suits_width(const struct variant *variant, const struct scaled_product *product)
{
    return variant->kind == SCALED_SPLIT || variant->cols == SCALE_BLOCK_LINES ||
           (product->b_scales.row_shift && type_bits(product->matmul.d.type) == 16);
}

static bool supports(const struct solution *self, const struct call *first)
{
    const struct variant *variant = self->variant;
    uint64_t tiles = 0;

    if (first->next && !is_for_groups(variant))
        return false;
    for (const struct call *call = first; call; call = call->next) {
        struct scaled_product product;

        if (!scaled_outline(call, variant->kind, &product) || !suits_width(variant, &product))
            return false;
        tiles += matmul_tile_count(&product.matmul, variant->rows, variant->cols);
    }
    return tiles <= INT32_MAX;
}

/* The operands get all that the other parts leave of so many bytes of shared memory. Their stages
 * come in multiples, since two consumers that take turns along k must each keep to their own. */
static struct scaled_layout layout_of(const struct variant *variant, uint32_t a_lines,
                                      uint32_t bytes)
{
    const bool is_split = variant->kind == SCALED_SPLIT;
    const uint32_t stage_multiple = is_split ? 2 * WGMMA_M / variant->cols : 1;
    const uint32_t scale_stage_bytes = SCALE_STAGE_BYTES(
        is_split ? variant->rows : SCALED_MAX_ROWS(variant->consumers), variant->cols);
    struct scaled_layout layout = {
        .stages = {[RING_OF_OPERANDS] = SCALED_MAX_STAGES + stage_multiple,
                   [RING_OF_TILES] = SCALED_TILE_STAGES},
        .b_offset = (uint32_t)round_up(a_lines, 8) * SCALED_K_TILE,
        .staging_buffers = variant->staging_buffers};
    uint32_t *stages = layout.stages;

    layout.stage_bytes = layout.b_offset + variant->cols * SCALED_K_TILE;
    do {
        stages[RING_OF_OPERANDS] -= stage_multiple;
        stages[RING_OF_SCALES] =
            (uint32_t)ceil_div(stages[RING_OF_OPERANDS], SCALE_STAGE_K_TILES) + 1;
        layout.staging_offset = stages[RING_OF_OPERANDS] * layout.stage_bytes;
        layout.scales_offset = layout.staging_offset + variant->consumers * WARPGROUP_WARPS *
                                                           layout.staging_buffers *
                                                           SCALED_STAGING_BYTES(variant->cols);
        layout.barriers_offset = layout.scales_offset + stages[RING_OF_SCALES] * scale_stage_bytes;
    } while (layout.barriers_offset + SCALED_TAIL_BYTES > bytes);
    return layout;
}

/* The tiles divide the rows as evenly as whole m64 blocks can. */
static uint32_t tile_rows_of(const struct variant *variant, uint64_t m)
{
    return (uint32_t)round_up(ceil_div(m, ceil_div(m, variant->rows)), WGMMA_M);
}

static uint64_t clusters_of(const struct variant *variant, const struct target *target)
{
    return min_u64(clusters_in_a_wave(target, variant->cluster_blocks),
                   clusters_allowed(target, variant->cluster_blocks));
}

static uint64_t cluster_tiles_of(const struct variant *variant, const struct matmul_args *matmul)
{
    return matmul_tile_count(matmul, variant->rows, variant->cols * variant->cluster_blocks);
}

static double tile_ns(const struct variant *variant, const struct scaled_product *product,
                      uint64_t rows)
{
    const uint64_t blocks = ceil_div(rows, WGMMA_M);
    const double m64_ns =
        (product->b_scales.row_shift ? M64_K_TILE_NS : M64_K_TILE_NS_WITH_COLUMN_SCALES) *
        (1 - NARROW_TILE_SAVING * (1 - (double)variant->cols / SCALE_BLOCK_LINES)) *
        (blocks <= 2 ? SHORT_TILE_FACTOR : 1) *
        (variant->cluster_blocks > 1 ? MULTICAST_FACTOR : 1);
    const double turns =
        variant->consumers == 3
            ? THREE_CONSUMERS_FACTOR * fmax((double)blocks, THREE_CONSUMERS_MIN_TURNS)
            : (double)blocks + (LONE_M64_FACTOR - 1) * (double)(blocks % 2);

    return TILE_NS + M64_EPILOGUE_NS * (double)blocks +
           (double)ceil_div(product->matmul.k, SCALED_K_TILE) * turns * m64_ns;
}

/* Clusters take the tiles in turn, so the last wave costs as much as a full one. */
static double persistent_ns(const struct solution *self, const struct call *first,
                            const struct target *target)
{
    const struct variant *variant = self->variant;
    const uint64_t clusters = clusters_of(variant, target);
    double fixed_ns = LAUNCH_NS + (is_for_groups(variant) ? UPLOAD_NS : 0);
    double all_ns = 0, longest_ns = 0;
    uint64_t tiles = 0;

    for (const struct call *call = first; call; call = call->next) {
        struct scaled_product product;

        scaled_outline(call, SCALED_PERSISTENT, &product);

        const uint64_t m = product.matmul.m, down = ceil_div(m, variant->rows);
        const uint64_t count = cluster_tiles_of(variant, &product.matmul);
        const double tall_ns = tile_ns(variant, &product, min_u64(m, tile_rows_of(variant, m)));
        const double last_ns =
            tile_ns(variant, &product, m - (down - 1) * tile_rows_of(variant, m));

        all_ns += (double)count * (tall_ns + (last_ns - tall_ns) / (double)down);
        longest_ns = fmax(longest_ns, tall_ns);
        tiles += count;
        fixed_ns += MEMBER_NS;
    }
    if (!clusters)
        return INFINITY;
    return fixed_ns +
           fmax(longest_ns + all_ns / (double)tiles * (double)(ceil_div(tiles, clusters) - 1),
                min_memory_ns(first, target));
}

/* Numbers the product's tiles after those that `args` has so far. */
static void add_product(const struct variant *variant, const struct call *call,
                        struct scaled_args *args, struct scaled_product *product)
{
    scaled_describe(call, SCALED_PERSISTENT, product);
    product->a_box_lines = (uint32_t)min_u64(product->matmul.m, WGMMA_M);
    product->tile_rows = tile_rows_of(variant, product->matmul.m);
    product->first_tile = args->tiles;
    product->end_tile = args->tiles += (uint32_t)cluster_tiles_of(variant, &product->matmul);
}

static uint32_t a_lines_of(const struct scaled_product *product)
{
    return product->tile_rows / WGMMA_M * product->a_box_lines;
}

/* Returns the most lines of A that a member's k-tile has. */
static uint32_t upload_group(const struct variant *variant, const struct call *first,
                             struct scaled_args *args, struct steps *steps)
{
    uint32_t map_count = 0, a_lines = 0;

    steps_drain(steps);
    for (const struct call *call = first; call; call = call->next) {
        struct scaled_product *product = (struct scaled_product *)steps->upload + args->group_count;

        add_product(variant, call, args, product);
        map_count +=
            scaled_add_maps(product, SCALED_PERSISTENT, variant->cols,
                            args->group_count++ * sizeof *product, steps->upload_maps + map_count);
        a_lines = (uint32_t)max_u64(a_lines, a_lines_of(product));
    }

    struct copy_args upload = {(uintptr_t)steps->upload, args->group,
                               args->group_count * sizeof(struct scaled_product)};
    steps_add(steps, STEP_UPLOAD, &upload, sizeof upload)->map_count = map_count;
    return a_lines;
}

static void lower_persistent(const struct solution *self, const struct call *call,
                             const struct target *target, struct steps *steps)
{
    const struct variant *variant = self->variant;
    struct scaled_args args = {.group = target->workspace, .counter = target->counters};

    if (!is_for_groups(variant))
        add_product(variant, call, &args, &args.product);

    const uint32_t a_lines = is_for_groups(variant) ? upload_group(variant, call, &args, steps)
                                                    : a_lines_of(&args.product);
    args.layout = layout_of(variant, a_lines, MAX_SHARED_BYTES);

    const uint64_t clusters = min_u64(args.tiles, max_u64(1, clusters_of(variant, target)));
    struct step *step = steps_add_kernel(steps, &kernels[variant->kernel],
                                         clusters * variant->cluster_blocks, &args, sizeof args);

    step->cluster_blocks = variant->cluster_blocks;
    if (!is_for_groups(variant))
        step->map_count = scaled_add_maps(&args.product, SCALED_PERSISTENT, variant->cols,
                                          offsetof(struct scaled_args, product), step->maps);
}

static struct split split_of(const struct variant *variant, const struct call *call,
                             const struct target *target)
{
    struct scaled_product product;

    scaled_outline(call, SCALED_SPLIT, &product);

    const double accumulators = variant->rows * variant->cols;
    const struct tiling tiling = {
        .tiles = matmul_tile_count(&product.matmul, variant->rows, variant->cols),
        .k_tiles = ceil_div(product.matmul.k, SCALED_K_TILE),
        .tile_ns = SPLIT_TILE_NS,
        .k_tile_ns =
            SPLIT_K_TILE_NS_PER_LINE * variant->cols + SPLIT_K_TILE_NS_PER_ACC * accumulators,
        .split_ns = SPLIT_NS + accumulators / SPLIT_ACC_PER_NS};

    return best_split(&tiling, target);
}

static unsigned split_decompositions(const struct solution *self, const struct call *call,
                                     const struct target *target)
{
    return decompositions_of_split(split_of(self->variant, call, target));
}

static double split_ns(const struct solution *self, const struct call *call,
                       const struct target *target)
{
    return LAUNCH_NS + fmax(split_of(self->variant, call, target).ns, min_memory_ns(call, target));
}

static void lower_split(const struct solution *self, const struct call *call,
                        const struct target *target, struct steps *steps)
{
    const struct variant *variant = self->variant;
    const struct split split = split_of(variant, call, target);
    const uint32_t shared_bytes = variant->blocks_per_sm > 1 ? HALF_SHARED_BYTES : MAX_SHARED_BYTES;
    struct scaled_args args = {0};
    struct scaled_product *product = &args.product;
    uint64_t blocks;

    scaled_describe(call, SCALED_SPLIT, product);
    product->a_box_lines = (uint32_t)min_u64(product->matmul.m, variant->rows);
    args.tiles = (uint32_t)matmul_tile_count(&product->matmul, variant->rows, variant->cols);
    args.layout = layout_of(variant, product->a_box_lines, shared_bytes);
    while ((blocks = next_launch(split, args.tiles, &product->matmul.tiles))) {
        struct step *step =
            steps_add_kernel(steps, &kernels[variant->kernel], blocks, &args, sizeof args);

        step->dynamic_shared_bytes = shared_bytes;
        step->cluster_blocks = split.blocks;
        step->map_count = scaled_add_maps(product, SCALED_SPLIT, variant->cols,
                                          offsetof(struct scaled_args, product), step->maps);
    }
}

#define PERSISTENT(suffix, kind, consumers, rows, cols, cluster_blocks, staging_buffers) \
    {                                                                                    \
        "hopper_scaled_" #rows "x" #cols suffix, GEMMD_OP_MATMUL,                        \
            &(const struct variant){SCALED_PERSISTENT,                                   \
                                    KERNEL_##kind##_##consumers##x##cols,                \
                                    rows,                                                \
                                    cols,                                                \
                                    cluster_blocks,                                      \
                                    1,                                                   \
                                    staging_buffers,                                     \
                                    consumers},                                          \
            supports, persistent_ns, lower_persistent                                    \
    }
#define AS_SPLIT(tokens, lines, blocks)                                                       \
    {"hopper_scaled_" #tokens "x" #lines "_split",                                            \
     GEMMD_OP_MATMUL,                                                                         \
     &(const struct variant){SCALED_SPLIT, KERNEL_split_##tokens##x##lines, tokens, lines, 0, \
                             blocks},                                                         \
     supports,                                                                                \
     split_ns,                                                                                \
     lower_split,                                                                             \
     split_decompositions},
static const struct solution solutions[] = {
    PERSISTENT("", single, 2, 256, 128, 1, 2),      PERSISTENT("_a2", single, 2, 256, 128, 2, 2),
    PERSISTENT("", single, 2, 256, 112, 1, 2),      PERSISTENT("_a2", single, 2, 256, 112, 2, 2),
    PERSISTENT("", single, 3, 192, 128, 1, 1),      PERSISTENT("_a2", single, 3, 192, 128, 2, 1),
    PERSISTENT("", single, 2, 128, 128, 1, 1),      PERSISTENT("_a2", single, 2, 128, 128, 2, 1),
    PERSISTENT("", single, 2, 128, 112, 1, 1),      PERSISTENT("", single, 2, 64, 128, 1, 1),
    PERSISTENT("", single, 2, 64, 112, 1, 1),       PERSISTENT("_group", group, 2, 256, 128, 1, 1),
    PERSISTENT("_group", group, 2, 128, 128, 1, 1), SCALED_SPLIT_LIST(AS_SPLIT)};

const struct family hopper_scaled_family = {"hopper_scaled", solutions, COUNT_OF(solutions),
                                            kernels, COUNT_OF(kernels)};
