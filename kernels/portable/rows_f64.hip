#define KERNEL_DOUBLE

#include "kernels/portable/rows.h"

ROW_KERNELS(_f64)
