#define KERNEL_WIDE

#include "kernels/common/transform.h"
#include "kernels/cpu/functions.h"

void cpu_transform(const void *transform_args, void *workspace)
{
    (void)workspace;
    for (uint64_t unit = 0; unit < transform_unit_count(transform_args); unit++)
        transform_unit(transform_args, unit);
}
