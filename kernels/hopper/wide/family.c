/* Solutions for f32, f64 and complex products on Hopper, one for each type and tile. */
#include <math.h>

#include "kernels/hopper/chip.h"
#include "kernels/hopper/wide/catalogue.h"
#include "kernels/hopper/wide/no_epilogue.h"
#include "kernels/hopper/wide/schedule.h"
#include "kernels/hopper/wide/terms.h"
#include "proto/base/util.h"

#define LAUNCH_NS 1000.0
#define UPLOAD_NS 8000.0

/* It holds the terms of two matrices of 4096 x 4096, and is no more than the matmul family's. */
#define LARGE_WORKSPACE_BYTES (UINT64_C(208) << 20)
_Static_assert(LARGE_WORKSPACE_BYTES >= WIDE_WORKSPACE_BYTES, "stream-K's parts must fit too");

static bool is_plain_in_f64(const struct call *call)
{
    return !call_has(call, GEMMD_ROLE_AUX) &&
           !scale_block_of(call->problem.scale_a_mode).depth_shift &&
           !scale_block_of(call->problem.scale_b_mode).depth_shift;
}

static bool ends_in_vectors(const struct call *call, gemmd_type type)
{
    struct matmul_args args = matmul_args_of(call);

    return suits_vectors(&args, type);
}

/* Complex numbers are loaded whole, but a client need align only their parts. */
static bool inputs_are_whole(const struct call *call)
{
    return operand_is_naturally_aligned(&call->operands[GEMMD_ROLE_A]) &&
           operand_is_naturally_aligned(&call->operands[GEMMD_ROLE_B]);
}

static bool supports_member(const struct wide_tile *tile, const struct call *call)
{
    struct matmul_args args;

    matmul_outline(call, &args);
    return args.a.type == tile->type && args.b.type == tile->type && inputs_are_whole(call) &&
           (tile->type == GEMMD_F32 ? matmul_is_plain(call) : is_plain_in_f64(call)) &&
           suits_split_k_epilogue(call, &args) &&
           (tile->scheduling == TILE_PER_CLUSTER || ends_in_vectors(call, tile->type)) &&
           (tile->scheduling != STREAM_K || wide_suits_stream_k(tile, &args));
}

/* The members of a group run one by one. */
static bool supports(const struct solution *self, const struct call *call)
{
    while (call && supports_member(self->variant, call))
        call = call->next;
    return !call;
}

static struct wide_schedule schedule_of_call(const struct solution *self, const struct call *call,
                                             const struct target *target)
{
    struct matmul_args args;

    matmul_outline(call, &args);
    return wide_schedule_of(self->variant, &args, target);
}

static unsigned k_decompositions(const struct solution *self, const struct call *call,
                                 const struct target *target)
{
    unsigned decompositions = 0;

    for (; call; call = call->next)
        decompositions |= schedule_of_call(self, call, target).decompositions;
    return decompositions;
}

static double estimate_ns(const struct solution *self, const struct call *call,
                          const struct target *target)
{
    double working_ns = 0, starting_ns = is_complex(&call->problem) ? UPLOAD_NS : 0;

    for (const struct call *member = call; member; member = member->next) {
        working_ns += schedule_of_call(self, member, target).split.ns;
        starting_ns += LAUNCH_NS;
    }
    /* Where memory is the limit, the tile with the least work still hides it best. */
    return starting_ns + hypot(working_ns, min_memory_ns(call, target));
}

/* Returns the address of the first member's. */
static uint64_t upload_complex_epilogues(const struct call *call, const struct target *target,
                                         struct steps *steps)
{
    uint64_t tiles;

    return upload_products(call, 1, target, steps, &tiles).address +
           offsetof(struct product, complex_epilogue);
}

static void launch(const struct wide_tile *tile, struct wide_args *args,
                   const struct target *target, struct steps *steps)
{
    const struct wide_schedule schedule = wide_schedule_of(tile, &args->matmul, target);
    uint64_t tiles = matmul_tile_count(&args->matmul, tile->m, tile->n), blocks;

    args->stream_k = schedule.stream_k;
    args->stream_k.counters = target->counters;
    args->stream_k.partials =
        schedule.needs_large_workspace ? borrow_large_workspace(target, steps) : target->workspace;
    args->matmul.tiles.end = 0;
    while ((blocks = next_launch(schedule.split, tiles, &args->matmul.tiles))) {
        if (tile->scheduling != TILE_PER_CLUSTER)
            blocks = schedule.persistent_blocks;
        steps_add_kernel(steps, tile->kernel, blocks, args, sizeof *args)->cluster_blocks =
            schedule.split.blocks;
    }
}

static void lower(const struct solution *self, const struct call *call, const struct target *target,
                  struct steps *steps)
{
    uint64_t epilogue_address =
        is_complex(&call->problem) ? upload_complex_epilogues(call, target, steps) : 0;

    for (; call;
         call = call->next, epilogue_address += epilogue_address ? sizeof(struct product) : 0)
        launch(self->variant, &(struct wide_args){.matmul = matmul_args_of(call), epilogue_address},
               target, steps);
}

#define TILE_LIST(X) \
    WIDE_F32_TILE_LIST(X) WIDE_F64_TILE_LIST(X) WIDE_C32_TILE_LIST(X) WIDE_C64_TILE_LIST(X)
#define PERSISTENT_TILE_LIST(X) WIDE_PERSISTENT_F32_TILE_LIST(X) WIDE_PERSISTENT_F64_TILE_LIST(X)
#define STRING(text) #text
#define NAME_OF(kernel) STRING(kernel)
#define TYPE_f32 GEMMD_F32
#define TYPE_f64 GEMMD_F64
#define TYPE_c32 GEMMD_C32
#define TYPE_c64 GEMMD_C64

#define AS_INDEX(type, m, n, depth, stages) INDEX_##type##_##m##x##n,
#define AS_PERSISTENT_INDEX(type, m, n, depth, stages) PERSISTENT_##type##_##m##x##n,
enum kernel_index {
    INDEX_terms_pack,
    INDEX_terms,
    TILE_LIST(AS_INDEX) PERSISTENT_TILE_LIST(AS_PERSISTENT_INDEX)
};

#define KERNEL_OF(name, ...) \
    {NAME_OF(name), WIDE_THREADS, WIDE_SHARED_BYTES(__VA_ARGS__), USES_PDL | SIGNALS_EARLIER_WORK},
#define AS_KERNEL(type, m, n, ...) KERNEL_OF(WIDE_KERNEL_NAME(type, m, n), type, m, n, __VA_ARGS__)
#define AS_PERSISTENT_KERNEL(type, m, n, ...) \
    KERNEL_OF(WIDE_PERSISTENT_NAME(type, m, n), type, m, n, __VA_ARGS__)
static const struct kernel kernels[] = {
    {"hopper_wide_terms_pack", TERMS_PACK_THREADS, 0, USES_PDL | SIGNALS_EARLIER_WORK},
    {"hopper_wide_terms_128x128", WIDE_THREADS, TERMS_SHARED_BYTES, USES_PDL},
    /* NOLINTNEXTLINE(bugprone-branch-clone): either side of a square tile is its longer one */
    TILE_LIST(AS_KERNEL) PERSISTENT_TILE_LIST(AS_PERSISTENT_KERNEL)};

static const struct terms_limits usual_limits = {WORKSPACE_BYTES, LARGE_WORKSPACE_BYTES,
                                                 MAX_LAUNCHES};

static struct terms_product terms_of(const struct matmul_args *args, struct terms_limits limits)
{
    return (struct terms_product){args, limits, &kernels[INDEX_terms_pack], &kernels[INDEX_terms]};
}

static bool supports_terms(const struct solution *self, const struct call *call)
{
    struct matmul_args args;
    const struct terms_product product = terms_of(&args, usual_limits);

    if (!may_use_terms(call) || !supports_member(self->variant, call))
        return false;
    matmul_outline(call, &args);
    return terms_fit(&product);
}

static struct split split_of_terms(const struct call *call, const struct target *target)
{
    struct matmul_args args;
    const struct terms_product product = terms_of(&args, usual_limits);

    matmul_outline(call, &args);
    return terms_split(&product, target);
}

static double estimate_terms_ns(const struct solution *self, const struct call *call,
                                const struct target *target)
{
    (void)self;
    return split_of_terms(call, target).ns;
}

static unsigned k_decompositions_of_terms(const struct solution *self, const struct call *call,
                                          const struct target *target)
{
    (void)self;
    return decompositions_of_split(split_of_terms(call, target));
}

static void lower_terms(const struct solution *self, const struct call *call,
                        const struct target *target, struct steps *steps)
{
    const struct matmul_args args = matmul_args_of(call);
    const struct terms_product product = terms_of(&args, usual_limits);

    (void)self;
    terms_launch(&product, target, steps);
}

#define SOLUTION_OF(name, ...)                                                              \
    {name,  GEMMD_OP_MATMUL, &(const struct wide_tile){__VA_ARGS__}, supports, estimate_ns, \
     lower, k_decompositions},
#define AS_SOLUTION(type, m, n, depth, stages)                                                     \
    SOLUTION_OF(NAME_OF(WIDE_KERNEL_NAME(type, m, n)), TYPE_##type, m, n, depth, TILE_PER_CLUSTER, \
                &kernels[INDEX_##type##_##m##x##n])
#define AS_PERSISTENT_SOLUTIONS(type, m, n, depth, stages)                                   \
    SOLUTION_OF(NAME_OF(WIDE_KERNEL_NAME(type, m, n)) "_resident", TYPE_##type, m, n, depth, \
                PERSISTENT, &kernels[PERSISTENT_##type##_##m##x##n])                         \
    SOLUTION_OF(NAME_OF(WIDE_KERNEL_NAME(type, m, n)) "_stream", TYPE_##type, m, n, depth,   \
                STREAM_K, &kernels[PERSISTENT_##type##_##m##x##n])
static const struct solution solutions[] = {
    {"hopper_wide_terms_128x128", GEMMD_OP_MATMUL,
     &(const struct wide_tile){GEMMD_F32, TERMS_TILE, TERMS_TILE, TERMS_DEPTH}, supports_terms,
     estimate_terms_ns, lower_terms, k_decompositions_of_terms},
    TILE_LIST(AS_SOLUTION) PERSISTENT_TILE_LIST(AS_PERSISTENT_SOLUTIONS)};

const struct family hopper_wide_family = {"hopper_wide", solutions,         COUNT_OF(solutions),
                                          kernels,       COUNT_OF(kernels), LARGE_WORKSPACE_BYTES};

/* A short k can be cut only by the tiles with shallow stages. */
static bool is_better(struct split split, struct split other, const struct target *target)
{
    if (target->forced_decompositions & DECOMPOSITION_SPLIT_K &&
        decompositions_of_split(split) != decompositions_of_split(other))
        return decompositions_of_split(split);
    return split.ns < other.ns;
}

static const struct wide_tile *fastest_tile(const struct matmul_args *args,
                                            const struct target *target)
{
    const struct wide_tile *fastest = NULL;
    struct split best = {0};

    for (size_t i = 0; i < COUNT_OF(solutions); i++) {
        const struct wide_tile *tile = solutions[i].variant;

        if (solutions[i].lower != lower || tile->type != args->a.type ||
            tile->scheduling != TILE_PER_CLUSTER)
            continue;

        struct split split = wide_schedule_of(tile, args, target).split;
        if (!fastest || is_better(split, best, target)) {
            fastest = tile;
            best = split;
        }
    }
    return fastest;
}

static struct split split_of_best_tile(const struct matmul_args *args, const struct target *target)
{
    struct split split = wide_schedule_of(fastest_tile(args, target), args, target).split;

    split.ns += LAUNCH_NS;
    return split;
}

static bool terms_are_better(const struct terms_product *terms, const struct target *target)
{
    return terms->limits.launches && terms_fit(terms) &&
           is_better(terms_split(terms, target), split_of_best_tile(terms->matmul, target), target);
}

struct split wide_no_epilogue_split(const struct matmul_args *args, struct terms_limits limits,
                                    const struct target *target)
{
    const struct terms_product terms = terms_of(args, limits);

    return terms_are_better(&terms, target) ? terms_split(&terms, target)
                                            : split_of_best_tile(args, target);
}

void wide_no_epilogue_launch(const struct matmul_args *args, struct terms_limits limits,
                             const struct target *target, struct steps *steps)
{
    const struct terms_product terms = terms_of(args, limits);

    if (terms_are_better(&terms, target))
        terms_launch(&terms, target, steps);
    else
        launch(fastest_tile(args, target), &(struct wide_args){.matmul = *args}, target, steps);
}
