#include "tests/bench/matmul/workload.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/reference/numbers.h"
#include "tests/bench/common/harness.h"
#include "tests/bench/matmul/verifier.h"

/* 48 bytes hold whole elements of every type. The other factor is prime, so that no two nearby rows
 * or columns of a matrix are alike. */
#define POOL_BYTES (UINT64_C(48) * 10007)

#define MAX_POOLS 64

#define ROTATED_CACHES 4
#define MAX_SETS 256
#define SET_ALIGNMENT 1024

/* Types too coarse for fractions get their whole range. */
static double draw(gemmd_type type, gemmd_role role, uint64_t *state)
{
    double uniform = (double)(random_next(state) >> 11) * 0x1p-53;

    if (type == GEMMD_UE8M0)
        return ldexp(1, (int)(3 * uniform) - 1);
    if (role >= GEMMD_ROLE_SCALE_A && role <= GEMMD_ROLE_SCALE_AUX)
        return 0.5 + uniform;
    return (uniform - 0.5) * (type == GEMMD_I8 ? 255 : (number_bits(type) < 8 ? 14 : 1));
}

static struct random_pool draw_pool(gemmd_type type, gemmd_role role)
{
    uint64_t count = POOL_BYTES * 8 / number_bits(type), state = role;
    struct random_pool pool = {type, role, count, calloc(POOL_BYTES, 1),
                               calloc(count, sizeof(double))};

    if (!pool.codes || !pool.values)
        give_up("out of memory");
    for (uint64_t i = 0; i < count; i++) {
        uint64_t code = code_of_number(type, draw(type, role, &state));

        code_store(type, pool.codes, i, code);
        pool.values[i] = number_of_code(type, code);
    }
    return pool;
}

/* It lasts as long as the process. */
static const struct random_pool *pool_of(gemmd_type type, gemmd_role role)
{
    static struct random_pool pools[MAX_POOLS];
    static unsigned count;

    for (unsigned i = 0; i < count; i++)
        if (pools[i].type == type && pools[i].role == role)
            return &pools[i];
    if (count == MAX_POOLS)
        give_up("there are more than %d pools", MAX_POOLS);
    pools[count] = draw_pool(type, role);
    return &pools[count++];
}

static bool has(const struct workload *workload, gemmd_role role)
{
    return workload->roles & ROLE_BIT(role);
}

static bool is_of_weights(gemmd_role role)
{
    return role == GEMMD_ROLE_A || role == GEMMD_ROLE_SCALE_A;
}

static void measure_region(struct workload *workload, gemmd_role role)
{
    gemmd_problem *problem = &workload->problem;
    struct region *region = &workload->regions[role];
    uint64_t span = packed_batch_stride(problem, role), matrices = max_u64(problem->batch, 1);

    if (matrices > 1)
        problem_layout(problem, role)->batch_stride = span;
    if (workload->expert_count && is_of_weights(role))
        matrices = workload->expert_count;
    region->image = image_of(problem, role);
    region->bytes = number_array_bytes(region->image.type, max_u64(span, 1) * matrices);
    region->set_stride = round_up(region->bytes, SET_ALIGNMENT);
    if (!(OUTPUT_ROLES & ROLE_BIT(role)))
        region->pool = pool_of(region->image.type, role);
}

/* Host operands never stay in the cache, and pinning their memory is slow. */
static unsigned count_sets(const struct workload *workload)
{
    uint64_t count = ceil_div(ROTATED_CACHES * fixture.cache_bytes, workload_bytes(workload));

    return workload->host_roles ? 1 : (unsigned)min_u64(max_u64(count, 2), MAX_SETS);
}

static uint64_t assign_offsets(struct workload *workload, uint64_t device_end)
{
    uint64_t host_end = 0;

    FOR_EACH_ROLE(role) {
        struct region *region = &workload->regions[role];
        uint64_t *end = workload->host_roles & ROLE_BIT(role) ? &host_end : &device_end;
        unsigned checked_sets = workload->host_roles ? 1 : CHECKED_SETS;

        region->offset = *end;
        *end += region->set_stride * (workload->set_count + (region->pool ? 0 : checked_sets));
    }
    if (device_end > ARENA_BYTES)
        give_up("the operands are too large for the benchmark's memory");
    memory_block_reserve(&fixture.host_arena, host_end);
    return device_end;
}

static void fill_inputs(const struct workload *workload, enum side side)
{
    FOR_EACH_ROLE(role) {
        const struct region *region = &workload->regions[role];
        struct location location = workload_location(workload, side, role, (struct set_indices){0});

        if (!region->pool)
            continue;
        fixture_fill(location, region->bytes, region->pool->codes, POOL_BYTES);
        fixture_repeat(location, region->set_stride, workload->set_count * region->set_stride);
    }
}

uint64_t workload_place(struct workload *workload, uint64_t arena_offset)
{
    workload->problem.struct_size = sizeof workload->problem;
    workload->problem.op = GEMMD_OP_MATMUL;
    workload->roles |= ROLE(A) | ROLE(B) | ROLE(D);
    FOR_EACH_ROLE(role) {
        if (has(workload, role))
            measure_region(workload, role);
    }
    workload->set_count = count_sets(workload);

    uint64_t end = assign_offsets(workload, arena_offset);
    fill_inputs(workload, SIDE_GEMMD);
    if (workload->runs_on_cublaslt)
        fill_inputs(workload, SIDE_CUBLASLT);
    workload->verifier = verifier_create(workload);
    return end;
}

void workload_free(struct workload *workload)
{
    if (workload->verifier)
        verifier_free(workload->verifier);
}

struct location workload_location(const struct workload *workload, enum side side, gemmd_role role,
                                  struct set_indices sets)
{
    const struct region *region = &workload->regions[role];

    return (struct location){
        workload->host_roles & ROLE_BIT(role) ? &fixture.host_arena : &fixture.arenas[side],
        region->offset + region->set_stride * (region->pool ? sets.inputs : sets.outputs)};
}

uint64_t workload_expert_start(const struct workload *workload, gemmd_role role, unsigned expert)
{
    struct cell counts = workload->regions[role].image.counts;
    uint64_t tokens = 0;

    if (is_of_weights(role))
        return expert * counts.row * counts.col;
    for (unsigned i = 0; i < expert; i++)
        tokens += workload->tokens[i];
    return tokens * (role == GEMMD_ROLE_SCALE_B ? counts.col : counts.row);
}

struct location workload_expert_location(const struct workload *workload, enum side side,
                                         gemmd_role role, struct set_indices sets, unsigned expert)
{
    struct location location = workload_location(workload, side, role, sets);

    location.offset += number_array_bytes(workload->regions[role].image.type,
                                          workload_expert_start(workload, role, expert));
    return location;
}

struct set_indices workload_checked(const struct workload *workload, unsigned inputs,
                                    unsigned number)
{
    return (struct set_indices){inputs, workload->set_count + number};
}

void workload_poison(const struct workload *workload, enum side side, unsigned number)
{
    static unsigned char poison[1 << 20];

    if (!poison[0])
        memset(poison, 0xff, sizeof poison);
    FOR_EACH_ROLE(role) {
        if (has(workload, role) && !workload->regions[role].pool)
            fixture_fill(
                workload_location(workload, side, role, workload_checked(workload, 0, number)),
                workload->regions[role].bytes, poison, sizeof poison);
    }
}

double workload_flops(const struct workload *workload)
{
    struct cell a = workload->regions[GEMMD_ROLE_A].image.counts;

    return 2.0 * (double)(a.row * a.col * a.batch) * (double)workload->problem.n;
}

uint64_t workload_bytes(const struct workload *workload)
{
    uint64_t bytes = 0;

    FOR_EACH_ROLE(role)
        bytes += workload->regions[role].bytes;
    return bytes;
}
