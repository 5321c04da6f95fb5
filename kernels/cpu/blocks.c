#include "kernels/cpu/blocks.h"

#include "kernels/cpu/pool.h"
#include "proto/base/util.h"

#define MIN_SIDE 32

/* Smaller blocks convert the same inputs more often, so they are made only to have this many. */
#define ENOUGH_BLOCKS 64
#define MIN_BLOCK_PRODUCTS (1 << 21)

/* The side of `parts` or more equal parts, in whole vectors. */
static uint64_t side_of(uint64_t length, uint64_t parts)
{
    uint64_t count = parts * max_u64(ceil_div(length, MAX_SIDE), 1);

    return max_u64(round_up(ceil_div(length, count), MIN_SIDE / 2), 1);
}

struct blocks cut_into_blocks(const struct matmul_args *args, bool sums_rows)
{
    for (uint64_t down = 1, across = 1;;) {
        struct blocks blocks = {side_of(args->m, down), side_of(args->n, across)};
        bool halves_rows = sums_rows || blocks.rows > blocks.cols;

        blocks.across = sums_rows ? 1 : ceil_div(args->n, blocks.cols);
        blocks.tasks =
            ceil_div(args->m, blocks.rows) * blocks.across * args->batch * args->outer_batch;
        if (blocks.tasks >= ENOUGH_BLOCKS ||
            (halves_rows ? blocks.rows : blocks.cols) <= MIN_SIDE ||
            args->k <= MIN_BLOCK_PRODUCTS / (blocks.rows * blocks.cols))
            return blocks;
        *(halves_rows ? &down : &across) *= 2;
    }
}

uint64_t operand_sum_tasks(const struct matmul_args *args, uint64_t depth)
{
    double lines = (double)(args->m + args->n) * (double)args->batch * (double)args->outer_batch;

    return (uint64_t)fmin(ENOUGH_BLOCKS, 1 + lines * (double)(depth + 1) / TASK_ELEMENTS);
}
