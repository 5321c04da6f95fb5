#define KERNEL_WIDE

#include "kernels/portable/general.h"
