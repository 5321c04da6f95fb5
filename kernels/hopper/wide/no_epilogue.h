/* Products of f32 or f64 with no epilogue, for a family that runs one of its own afterwards. */
#ifndef KERNELS_HOPPER_WIDE_NO_EPILOGUE_H
#define KERNELS_HOPPER_WIDE_NO_EPILOGUE_H

#include "kernels/hopper/wide/terms.h"

/* These go by A's type, and take the tile that should be the fastest. Unless the limits are 0,
 * f32 may be multiplied in bf16 terms. */
struct split wide_no_epilogue_split(const struct matmul_args *args, struct terms_limits limits,
                                    const struct target *target);
void wide_no_epilogue_launch(const struct matmul_args *args, struct terms_limits limits,
                             const struct target *target, struct steps *steps);

#endif
