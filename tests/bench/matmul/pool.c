#include "tests/bench/matmul/pool.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/reference/numbers.h"
#include "tests/bench/common/harness.h"

#define MAX_POOLS 64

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

const struct random_pool *pool_of(gemmd_type type, gemmd_role role)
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
