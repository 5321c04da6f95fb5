#include "kernels/common/pitched_copier.h"
#include "kernels/portable/catalogue.h"

KERNEL(portable_copy_pitched, PORTABLE_THREADS, pitched_copies)
{
    copy_own_units(&args, PORTABLE_THREADS);
}
