#define KERNEL_DOUBLE

#include "kernels/portable/general.h"
