// Sharing out the tiles of a list of products among the blocks of one launch.
#ifndef KERNELS_PORTABLE_LIST_H
#define KERNELS_PORTABLE_LIST_H

#include "kernels/common/args.h"

template <void (*compute)(const product &, uint64_t tile)>
KERNEL_INLINE void for_each_tile_of(const product_list &list)
{
    const product *products = (const product *)list.address;
    uint64_t tile = block_id();

    for (uint64_t i = 0; i < list.count; i++)
        for (; tile < products[i].matmul.tiles.end; tile += block_count())
            compute(products[i], tile - products[i].matmul.tiles.first);
}

#endif
