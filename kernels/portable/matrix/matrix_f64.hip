#define KERNEL_WIDE

#include "kernels/portable/matrix/kernels.h"
