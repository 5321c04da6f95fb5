#include "kernels/common/line_copier.h"
#include "kernels/portable/catalogue.h"

KERNEL(portable_copy_lines, PORTABLE_THREADS, line_copies)
{
    copy_own_lines(&args, PORTABLE_THREADS);
}
