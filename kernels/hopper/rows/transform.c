#include "kernels/hopper/rows/solutions.h"
#include "proto/base/util.h"

/* Memory minds scattered writes more than scattered reads, so tiles go along D's rows. But if they
 * share lines of the cache with the tiles below, and a row of them is too long for the cache to
 * keep those, they go down this many rows of them at a time. */
#define RASTER_GROUP_ROWS 32
#define CACHED_TILES 384
#define CACHED_TALL_TILES 256

/* Tall tiles share fewer lines of the cache, but lose more than that unless they are nearly full.
 * With few elements they would leave SMs idle. */
#define MIN_TALL_ROWS 256
#define MIN_TALL_ELEMENTS (2 << 20)
#define MIN_TALL_F32_LINE 2048

#define OPERAND_COUNT 3
#define OPERANDS_OF(args)                  \
    {                                      \
        &(args)->a, &(args)->b, &(args)->d \
    }

static bool is_streamable(const struct tensor *tensor)
{
    return !tensor->address || (!tensor->swizzle_run && is_streamed_type(tensor->type));
}

static bool is_transposed(const struct tensor *tensor)
{
    return tensor->col_stride > 1;
}

static bool transposes_any(const struct transform_args *args)
{
    return is_transposed(&args->a) || is_transposed(&args->b);
}

static bool continues_rows(struct transform_args *args, size_t stride_offset)
{
    struct tensor *operands[] = OPERANDS_OF(args);

    for (size_t i = 0; i < OPERAND_COUNT; i++)
        if (operands[i]->address && *tensor_stride(operands[i], stride_offset) != args->n)
            return false;
    return *tensor_stride(&args->a_conversion.scales, stride_offset) == 0;
}

/* Joins an axis to the rows if it continues them in every operand. */
static void join_axis(struct transform_args *args, uint64_t *count, size_t stride_offset)
{
    struct tensor *operands[] = OPERANDS_OF(args);

    if (!continues_rows(args, stride_offset))
        return;
    args->n *= *count;
    *count = 1;
    for (size_t i = 0; i < OPERAND_COUNT; i++) {
        *tensor_stride(operands[i], stride_offset) = 0;
        operands[i]->col_stride = operands[i]->address != 0;
    }
}

static struct transform_args joined_args_of(const struct call *call)
{
    struct transform_args args = transform_args_of(call);

    if (!transposes_any(&args)) {
        join_axis(&args, &args.m, offsetof(struct tensor, row_stride));
        join_axis(&args, &args.batch, offsetof(struct tensor, batch_stride));
        join_axis(&args, &args.outer_batch, offsetof(struct tensor, outer_stride));
    }
    return args;
}

/* Whether every line starts and ends with a whole, aligned run. */
static bool suits_runs(const struct transform_args *args, const struct tensor *t, uint32_t run)
{
    uint64_t offsets = t->address / (type_bits(t->type) / 8) | t->batch_stride | t->outer_stride;

    offsets |= is_transposed(t) ? t->col_stride | args->m : t->row_stride | args->n;
    return offsets % run == 0;
}

static bool suits_wide_runs(const struct transform_args *args, const struct tensor *t)
{
    return suits_runs(args, t, WIDE_RUN);
}

static bool splits_cache_lines(const struct tensor *t)
{
    return is_transposed(t) &&
           (t->address | t->col_stride * type_bits(t->type) / 8) % CACHE_LINE_BYTES;
}

static uint32_t a_bytes(const struct transform_args *args)
{
    return type_bits(args->a.type) / 8;
}

static bool can_be_gathered(const struct transform_args *args)
{
    return is_transposed(&args->a) && !args->b.address &&
           (a_bytes(args) == 2 || (args->a.type == GEMMD_F32 && args->d.type == GEMMD_F32)) &&
           suits_runs(args, &args->d, VECTOR_BYTES / a_bytes(args));
}

/* They share the rows evenly, in whole sectors. */
static uint64_t tall_rows(const struct transform_args *args)
{
    uint64_t tiles = max_u64(1, ceil_div(args->m, TALL_ROWS));

    return round_up(ceil_div(args->m, tiles), SECTOR_BYTES / a_bytes(args));
}

/* For 16 bits they measure faster only where tiles go down raster groups, and for f32 on long
 * lines. */
static bool is_tall(const struct transform_args *args)
{
    if (!can_be_gathered(args) || !splits_cache_lines(&args->a) ||
        tall_rows(args) < MIN_TALL_ROWS || args->m * args->n < MIN_TALL_ELEMENTS)
        return false;
    return a_bytes(args) == 2 ? args->n > (uint64_t)CACHED_TILES * TILE_COLS
                              : args->m >= MIN_TALL_F32_LINE;
}

/* Otherwise f32 measures no faster than transposing it in registers. */
static bool is_gathered(const struct transform_args *args)
{
    return can_be_gathered(args) && (a_bytes(args) == 2 || is_tall(args));
}

static bool is_all_wide(const struct transform_args *args)
{
    return suits_wide_runs(args, &args->a) && suits_wide_runs(args, &args->b) &&
           suits_wide_runs(args, &args->d);
}

static const struct kernel *kernel_for(const struct transform_args *args)
{
    const struct kernel *kernels = rows_kernels;
    bool transposes = transposes_any(args), has_b = args->b.address != 0;
    bool is_d_wide = suits_wide_runs(args, &args->d);

    if (is_tall(args))
        return kernel_for_type(KERNEL_TALL_F32, args->a.type);
    if (is_gathered(args))
        return &kernels[args->a.type == GEMMD_F16 ? KERNEL_GATHERING_F16 : KERNEL_GATHERING_BF16];
    if (transposes && !has_b && is_d_wide != suits_wide_runs(args, &args->a))
        return &kernels[is_d_wide ? KERNEL_NARROW_LOADS : KERNEL_NARROW_STORES];
    return &kernels[(transposes ? KERNEL_TRANSPOSING : KERNEL_STRAIGHT) + is_all_wide(args) +
                    2 * has_b];
}

static uint64_t raster_group_for(const struct transform_args *args, uint64_t tiles_across)
{
    bool shares = splits_cache_lines(&args->a) || splits_cache_lines(&args->b) ||
                  type_bits(args->a.type) * TILE_ROWS < 8 * CACHE_LINE_BYTES;

    return shares && tiles_across > (is_tall(args) ? CACHED_TALL_TILES : CACHED_TILES)
               ? RASTER_GROUP_ROWS
               : 1;
}

static uint64_t tile_rows_of(const struct transform_args *args)
{
    if (is_tall(args))
        return tall_rows(args);
    return is_gathered(args) ? GATHERED_ROWS : TILE_ROWS;
}

static uint64_t tile_cols_of(const struct transform_args *args)
{
    return is_gathered(args) ? SPAN_BYTES / a_bytes(args) : TILE_COLS;
}

struct launch {
    const struct kernel *kernel;
    uint64_t blocks; /* 0: too many */
    struct transform_kernel_args args;
};

static struct launch launch_of(const struct transform_args *args)
{
    uint32_t width = is_all_wide(args) ? WIDE_RUN : 1;
    uint64_t matrices = args->batch * args->outer_batch;
    uint64_t tile_rows = tile_rows_of(args), down = ceil_div(args->m, tile_rows);
    uint64_t across = ceil_div(args->n, tile_cols_of(args));
    struct launch launch = {kernel_for(args), .args.transform = *args};

    if (!transposes_any(args)) {
        launch.args.pieces =
            cut_into_pieces(args->m * matrices, args->n / width, THREAD_ELEMENTS / width);
        launch.blocks = blocks_for_pieces(launch.args.pieces);
    } else if (down * across * matrices <= MAX_COUNT) {
        launch.args.tile_rows = (uint32_t)tile_rows;
        launch.args.tiles_down = (uint32_t)down;
        launch.args.tiles_across = (uint32_t)across;
        launch.args.raster_group = (uint32_t)min_u64(down, raster_group_for(args, across));
        launch.blocks = down * across * matrices;
    }
    return launch;
}

void launch_transform(const struct transform_args *args, struct steps *steps)
{
    struct launch launch = launch_of(args);

    steps_add_kernel(steps, launch.kernel, launch.blocks, &launch.args, sizeof launch.args);
}

static struct transform_args columns_of(struct transform_args args, uint64_t first, uint64_t end)
{
    struct tensor *operands[] = OPERANDS_OF(&args);

    for (size_t i = 0; i < OPERAND_COUNT; i++)
        operands[i]->address += first * operands[i]->col_stride * type_bits(operands[i]->type) / 8;
    args.n = end - first;
    return args;
}

bool streamed_transform_supports(const struct solution *self, const struct call *call)
{
    struct transform_args args = joined_args_of(call);
    const struct tensor *scales = &args.a_conversion.scales;
    bool has_one_scale =
        scales->type == GEMMD_F32 && (scales->row_stride | scales->col_stride) == 0;

    (void)self;
    return is_streamable(&args.a) && is_streamable(&args.b) && is_streamable(&args.d) &&
           !is_transposed(&args.d) && (!scales->address || has_one_scale) &&
           args.m * args.batch * args.outer_batch <= MAX_COUNT && launch_of(&args).blocks > 0;
}

double streamed_transform_estimate_ns(const struct solution *self, const struct call *call,
                                      const struct target *target)
{
    struct transform_args args = joined_args_of(call);
    struct launch launch = launch_of(&args);

    (void)self;
    return streaming_ns(call, target,
                        (double)launch.blocks * launch.kernel->threads * THREAD_ELEMENTS / 2);
}

/* A launch of their own for the last few columns lets the rest be wide, which pays on long rows. */
void streamed_transform_lower(const struct solution *self, const struct call *call,
                              const struct target *target, struct steps *steps)
{
    struct transform_args args = joined_args_of(call);
    struct transform_args body = columns_of(args, 0, args.n - args.n % WIDE_RUN);

    (void)self;
    (void)target;
    if (!transposes_any(&args) && is_all_wide(&body) &&
        body.n >= (uint64_t)PIECE_THREADS * THREAD_ELEMENTS) {
        launch_transform(&body, steps);
        args = columns_of(args, body.n, args.n);
    }
    if (args.n > 0)
        launch_transform(&args, steps);
}
