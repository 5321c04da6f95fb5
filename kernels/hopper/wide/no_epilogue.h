/* Products of f32 or f64 with no epilogue, for a family that runs one of its own afterwards. */
#ifndef KERNELS_HOPPER_WIDE_NO_EPILOGUE_H
#define KERNELS_HOPPER_WIDE_NO_EPILOGUE_H

#include "kernels/hopper/split_k.h"

/* These go by A's type, and take the tile that should be the fastest. */
struct split wide_split_no_epilogue(const struct matmul_args *args, const struct target *target);
void wide_launch_no_epilogue(const struct matmul_args *args, const struct target *target,
                             struct steps *steps);

#endif
