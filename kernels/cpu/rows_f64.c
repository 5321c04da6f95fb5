#define KERNEL_WIDE

#include "kernels/cpu/amax.h"
#include "kernels/cpu/rows.h"
