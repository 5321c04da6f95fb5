#define KERNEL_WIDE

#include "kernels/cpu/matmul.h"
