#define KERNEL_DOUBLE

#include "kernels/portable/matrix/kernels.h"
