/* Code in kernels/common compiles as C for the host and as C++ for each GPU. For a GPU the build
 * includes that target's header first; without one, this is the host. */
#ifndef KERNELS_COMMON_TARGET_H
#define KERNELS_COMMON_TARGET_H

#include <stdbool.h>
#include <stdint.h>

#ifndef KERNEL_INLINE
#include "kernels/common/target_host.h"
#endif

#endif
