#define KERNEL_DOUBLE

#include "kernels/cpu/amax.h"
#include "kernels/cpu/rows.h"
