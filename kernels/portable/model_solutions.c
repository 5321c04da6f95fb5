#include "kernels/portable/model_solutions.h"

#include "kernels/common/argmax.h"
#include "kernels/common/elementwise.h"
#include "kernels/common/gather.h"
#include "kernels/common/rope.h"
#include "kernels/ops/model_args.h"
#include "proto/base/util.h"

/* Enough blocks to fill a compute unit; beyond that they loop. */
#define BLOCKS_PER_UNIT 16
#define BLOCKS_AT_ONCE 4
#define ATTENTION_BLOCKS_AT_ONCE 2

/* Combining more splits than these pays only if each has at least so many keys. */
#define USUAL_SPLITS 32
#define LONG_SPLIT_KEYS 2048

/* Argmax gives a thread at least this many elements of a piece. */
#define ARGMAX_ELEMENTS_PER_THREAD RUN_LENGTH

/* Rough figures for one compute unit of a data-centre GPU. A kernel with programmatic dependent
 * launch starts sooner. */
#define LAUNCH_NS 3000.0
#define DEPENDENT_LAUNCH_NS 1500.0
#define BYTES_PER_NS 20.0
#define UNIT_NS 1000.0 /* from a thread's first load to its store */
#define LONG_FORMULA_NS 500.0
#define SCATTERED_SLOWING 4      /* for an operand whose runs are not contiguous */
#define ATTENTION_STEP_NS 1500.0 /* to stage and multiply 32 elements of a tile's sums */

static const struct kernel *kernel_of(const struct solution *self, const struct call *call)
{
    const struct kernel *first = self->variant;

    return first + (self->op != GEMMD_OP_GATHER && needs_wide_kernel(call));
}

static uint64_t block_limit(const struct target *target, uint64_t per_unit)
{
    return target->max_blocks ? target->max_blocks : target->compute_units * per_unit;
}

static uint64_t blocks_for(uint64_t tiles, const struct target *target)
{
    return max_u64(1, min_u64(tiles, block_limit(target, BLOCKS_PER_UNIT)));
}

static double launch_ns(const struct solution *self)
{
    const struct kernel *kernel = self->variant;

    return kernel->traits & USES_PDL ? DEPENDENT_LAUNCH_NS : LAUNCH_NS;
}

static double slowing_of(const struct tensor *tensor)
{
    return tensor->col_stride > 1 || minifloat_of(tensor->type).bits ? SCATTERED_SLOWING : 1;
}

/* Memory sets the pace, unless the threads' own time does. */
static double threads_ns(const struct solution *self, const struct call *call,
                         const struct target *target, uint64_t threads, double thread_ns)
{
    double waves =
        (double)ceil_div(threads, block_limit(target, BLOCKS_AT_ONCE) * PORTABLE_THREADS);

    return launch_ns(self) +
           fmax(waves * thread_ns, touched_bytes(call) / (BYTES_PER_NS * target->compute_units));
}

/* Keys are split only while the tiles leave compute units idle. */
static struct tiled_attention_args tile_attention(const struct call *call,
                                                  const struct target *target)
{
    struct tiled_attention_args args = {attention_args_of(call), .partials = target->workspace};
    const struct attention_args *whole = &args.call;

    args.tiles = (struct place){ceil_div(whole->m * whole->heads_per_kv, ATTENTION_TILE_ROWS),
                                ceil_div(whole->depth, ATTENTION_TILE_COLUMNS),
                                whole->heads / whole->heads_per_kv, whole->sequences};

    uint64_t tiles = args.tiles.row * args.tiles.col * args.tiles.batch * args.tiles.outer;
    uint64_t split_bytes = whole->m * whole->heads * whole->sequences *
                           (whole->depth + PARTIAL_EXTRAS) * sizeof(double);
    uint64_t wanted = min_u64(block_limit(target, ATTENTION_BLOCKS_AT_ONCE) / max_u64(tiles, 1),
                              ceil_div(whole->n, ATTENTION_TILE_KEYS));

    wanted = min_u64(wanted, max_u64(USUAL_SPLITS, whole->n / LONG_SPLIT_KEYS));
    args.splits = max_u64(1, min_u64(wanted, WORKSPACE_BYTES / max_u64(split_bytes, 1)));
    args.tiles.col *= args.splits;
    args.call.tiles.end = tiles * args.splits;
    return args;
}

double general_attention_ns(const struct solution *self, const struct call *call,
                            const struct target *target)
{
    struct tiled_attention_args args = tile_attention(call, target);
    double queries = (double)args.call.m * (double)args.call.heads * (double)args.call.sequences;
    double keys = attention_pair_count(call) / fmax(queries, 1) / (double)args.splits;
    double steps = (keys / ATTENTION_TILE_KEYS + 1) * (double)(ceil_div(args.call.depth, 32) + 2);
    double waves =
        (double)ceil_div(args.call.tiles.end, block_limit(target, ATTENTION_BLOCKS_AT_ONCE));
    double slowing = (1 + needs_wide_kernel(call)) *
                     fmax(slowing_of(&args.call.keys), slowing_of(&args.call.values));

    return (args.splits > 1 ? 2 : 1) * launch_ns(self) +
           waves * steps * slowing * ATTENTION_STEP_NS;
}

void lower_attention_combination(const struct kernel *kernel, struct tiled_attention_args args,
                                 const struct target *target, struct steps *steps)
{
    const struct attention_args *whole = &args.call;

    args.combines = true;
    args.call.tiles.end =
        ceil_div(whole->m * whole->depth * whole->heads * whole->sequences, PORTABLE_THREADS);
    steps_add_kernel(steps, kernel, blocks_for(args.call.tiles.end, target), &args, sizeof args);
}

void lower_general_attention(const struct solution *self, const struct call *call,
                             const struct target *target, struct steps *steps)
{
    struct tiled_attention_args args = tile_attention(call, target);

    steps_add_kernel(steps, kernel_of(self, call), blocks_for(args.call.tiles.end, target), &args,
                     sizeof args);
    if (args.splits > 1)
        lower_attention_combination(kernel_of(self, call), args, target, steps);
}

double general_rope_ns(const struct solution *self, const struct call *call,
                       const struct target *target)
{
    struct rope_args args = rope_args_of(call);

    return threads_ns(self, call, target, args.unit_count,
                      2 * UNIT_NS * fmax(slowing_of(args.from), slowing_of(args.to)));
}

double general_gather_ns(const struct solution *self, const struct call *call,
                         const struct target *target)
{
    struct gather_args args = gather_args_of(call);

    return threads_ns(self, call, target, args.unit_count,
                      UNIT_NS * (1 + (args.table.col_stride > 1)));
}

double general_elementwise_ns(const struct solution *self, const struct call *call,
                              const struct target *target)
{
    struct elementwise_args args = elementwise_args_of(call);
    double slowing = fmax(fmax(slowing_of(&args.a), slowing_of(&args.b)), slowing_of(&args.d));

    return threads_ns(self, call, target, args.unit_count,
                      UNIT_NS * (needs_wide_kernel(call) ? SCATTERED_SLOWING : slowing) +
                          has_long_formula(args.function) * RUN_LENGTH * LONG_FORMULA_NS);
}

/* A thread takes each unit of work. */
#define LOWER_BY_UNITS(name)                                                               \
    void lower_general_##name(const struct solution *self, const struct call *call,        \
                              const struct target *target, struct steps *steps)            \
    {                                                                                      \
        struct name##_args args = name##_args_of(call);                                    \
        uint64_t blocks = blocks_for(ceil_div(args.unit_count, PORTABLE_THREADS), target); \
                                                                                           \
        steps_add_kernel(steps, kernel_of(self, call), blocks, &args, sizeof args);        \
    }
LOWER_BY_UNITS(rope)
LOWER_BY_UNITS(gather)
LOWER_BY_UNITS(elementwise)

static uint32_t threads_for(uint64_t elements, uint64_t elements_per_thread)
{
    uint32_t threads = 1;

    while (threads < PORTABLE_THREADS && threads * elements_per_thread < elements)
        threads *= 2;
    return threads;
}

/* Rows are cut into pieces only while they leave compute units idle. */
static struct argmax_args cut_into_pieces(const struct call *call, const struct target *target)
{
    const uint64_t shortest = (uint64_t)PORTABLE_THREADS * ARGMAX_ELEMENTS_PER_THREAD;
    struct argmax_args args = argmax_args_of(call);
    uint64_t most =
        min_u64(block_limit(target, BLOCKS_AT_ONCE), WORKSPACE_BYTES / MAX_CANDIDATE_BYTES) /
        max_u64(args.piece_count, 1);

    args.piece_length = round_up(ceil_div(max_u64(args.n, 1), max_u64(most, 1)), shortest);
    args.pieces.col = ceil_div(args.n, args.piece_length);
    args.piece_count *= args.pieces.col;
    args.threads_per_piece = threads_for(args.n, ARGMAX_ELEMENTS_PER_THREAD);
    args.candidates = target->workspace;
    return args;
}

double general_argmax_ns(const struct solution *self, const struct call *call,
                         const struct target *target)
{
    struct argmax_args args = cut_into_pieces(call, target);
    double runs = (double)ceil_div(min_u64(args.n, args.piece_length),
                                   (uint64_t)args.threads_per_piece * RUN_LENGTH);
    double run_ns = UNIT_NS / 2 * slowing_of(&args.x) +
                    (args.seeds.address ? 2 * RUN_LENGTH * LONG_FORMULA_NS : 0);

    return (args.pieces.col > 1 ? launch_ns(self) + UNIT_NS : 0) +
           threads_ns(self, call, target, args.piece_count * args.threads_per_piece,
                      UNIT_NS + runs * run_ns);
}

static void add_argmax(const struct kernel *kernel, const struct argmax_args *args,
                       const struct target *target, struct steps *steps)
{
    uint64_t tiles = ceil_div(args->piece_count * args->threads_per_piece, PORTABLE_THREADS);

    steps_add_kernel(steps, kernel, blocks_for(tiles, target), args, sizeof *args);
}

void lower_general_argmax(const struct solution *self, const struct call *call,
                          const struct target *target, struct steps *steps)
{
    struct argmax_args args = cut_into_pieces(call, target);

    add_argmax(kernel_of(self, call), &args, target, steps);
    if (args.pieces.col == 1)
        return;
    args.reads_candidates = true;
    args.n = args.pieces.col;
    args.pieces.col = 1;
    args.piece_count /= args.n;
    args.threads_per_piece = threads_for(args.n, 1);
    add_argmax(kernel_of(self, call), &args, target, steps);
}
