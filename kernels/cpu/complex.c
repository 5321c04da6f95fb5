/* Complex products: blocks go through scratch memory in double, and OpenBLAS multiplies them. */
#include <string.h>

#include "kernels/cpu/blas.h"
#include "kernels/cpu/functions.h"
#include "kernels/cpu/pool.h"
#include "proto/base/util.h"

#define BLOCK COMPLEX_BLOCK

struct staging {
    struct complex_number a[BLOCK * BLOCK], b[BLOCK * BLOCK], acc[BLOCK * BLOCK];
};

_Static_assert(sizeof(struct staging) <= SCRATCH_BYTES, "it must fit a thread's scratch memory");

static struct place moved(struct place place, int rows, int cols)
{
    place.row += (uint64_t)rows;
    place.col += (uint64_t)cols;
    return place;
}

static struct blas_matrix stage(const struct tensor *input, bool conjugated, struct place origin,
                                int rows, int cols, struct complex_number *to)
{
    for (int i = 0; i < rows * cols; i++)
        to[i] = complex_get(input, moved(origin, i / cols, i % cols), conjugated);
    return (struct blas_matrix){to, cols, false};
}

static void compute_block(const void *job, uint64_t tile, void *scratch)
{
    const struct product *product = job;
    const struct matmul_args *args = &product->matmul;
    struct place origin = tile_origin(args, BLOCK, BLOCK, tile);
    struct staging *staging = scratch;
    const struct complex_epilogue *epilogue = &product->complex_epilogue;
    int rows = (int)min_u64(BLOCK, args->m - origin.row),
        cols = (int)min_u64(BLOCK, args->n - origin.col);

    memset(staging->acc, 0, (size_t)rows * (size_t)cols * sizeof *staging->acc);
    for (uint64_t k = 0; k < args->k; k += BLOCK) {
        int depth = (int)min_u64(BLOCK, args->k - k);
        struct place in_a = {origin.row, k, origin.batch, origin.outer};
        struct place in_b = {origin.col, k, origin.batch, origin.outer};

        blas_multiply(GEMMD_C64, rows, cols, depth,
                      stage(&args->a, epilogue->conjugates_a, in_a, rows, depth, staging->a),
                      stage(&args->b, epilogue->conjugates_b, in_b, cols, depth, staging->b), true,
                      staging->acc, cols);
    }
    for (int i = 0; i < rows * cols; i++)
        complex_finish(epilogue, &args->d, moved(origin, i / cols, i % cols), staging->acc[i]);
}

void cpu_matmul_complex(const void *product_list, void *workspace)
{
    const struct product_list *list = product_list;

    (void)workspace;
    for (uint64_t i = 0; i < list->count; i++) {
        const struct product *product = (const struct product *)list->address + i;

        cpu_pool_run(compute_block, product,
                     product->matmul.tiles.end - product->matmul.tiles.first);
    }
}
