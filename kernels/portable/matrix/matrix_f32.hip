#include "kernels/portable/matrix/kernels.h"
