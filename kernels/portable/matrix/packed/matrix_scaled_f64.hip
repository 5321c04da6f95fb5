#define KERNEL_DOUBLE

#include "kernels/portable/matrix/packed/scaled.h"

KERNEL(portable_matrix_i8_scaled_64x64, T::THREADS, scaled_args)
{
    compute_tile(args);
}
