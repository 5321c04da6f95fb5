/* A TMA descriptor (CUtensorMap), as it lies among a kernel's arguments. The device's driver fills
 * it in. */
#ifndef KERNELS_HOPPER_TENSOR_MAP_H
#define KERNELS_HOPPER_TENSOR_MAP_H

#include <stdint.h>

struct tensor_map {
    __attribute__((aligned(64))) uint64_t opaque[16];
};

#endif
