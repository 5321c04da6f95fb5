// Complex products: a sum for each thread.
#include "kernels/portable/catalogue.h"
#include "kernels/portable/list.h"

namespace
{

constexpr int SIDE = COMPLEX_TILE;

static_assert(SIDE * SIDE == PORTABLE_THREADS, "the threads form a square");

KERNEL_INLINE complex_number get_or_zero(const tensor &input, place at, uint64_t rows,
                                         uint64_t depth, bool conjugated)
{
    return at.row < rows && at.col < depth ? complex_get(&input, at, conjugated)
                                           : complex_number{0, 0};
}

KERNEL_INLINE void compute(const product &p, uint64_t tile)
{
    BLOCK_SHARED complex_number a[SIDE][SIDE + 1], b[SIDE][SIDE + 1];
    const matmul_args &args = p.matmul;
    const complex_epilogue &epilogue = p.complex_epilogue;
    const uint32_t row = thread_id() / SIDE, col = thread_id() % SIDE;
    const place at = tile_origin(&args, SIDE, SIDE, tile);
    complex_number sum = {0, 0};

    for (uint64_t k = 0; k < args.k; k += SIDE) {
        a[row][col] = get_or_zero(args.a, {at.row + row, k + col, at.batch, at.outer}, args.m,
                                  args.k, epilogue.conjugates_a);
        b[row][col] = get_or_zero(args.b, {at.col + row, k + col, at.batch, at.outer}, args.n,
                                  args.k, epilogue.conjugates_b);
        block_barrier();
        FOR_EACH_INDEX(i, SIDE)
            sum = complex_add_product(sum, a[row][i], b[col][i]);
        block_barrier();
    }
    if (at.row + row < args.m && at.col + col < args.n)
        complex_finish(&epilogue, &args.d, {at.row + row, at.col + col, at.batch, at.outer}, sum);
}

} // namespace

KERNEL(portable_general_complex, PORTABLE_THREADS, product_list)
{
    for_each_tile_of<compute>(args);
}
