#define KERNEL_WIDE

#include "kernels/portable/rows.h"

ROW_KERNELS(_f64)
