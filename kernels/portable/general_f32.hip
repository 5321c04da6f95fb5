#include "kernels/portable/general.h"
