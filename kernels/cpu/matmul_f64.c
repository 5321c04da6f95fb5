#define KERNEL_DOUBLE

#include "kernels/cpu/matmul.h"
