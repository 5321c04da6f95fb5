/* Code in kernels/common compiles as C for the host and as C++ for each GPU. For a GPU the build
 * includes that target's header first; without one, this is the host. */
#ifndef KERNELS_COMMON_TARGET_H
#define KERNELS_COMMON_TARGET_H

#include <stdbool.h>
#include <stdint.h>

#ifndef KERNEL_INLINE
#include "kernels/common/target_host.h"
#endif

/* A source file chooses what it computes in before it includes anything:
 *   KERNEL_DOUBLE  double, where the default is float
 *   KERNEL_PLAIN   only the common formats and the plain stages of the epilogue, to stay small */
#ifdef KERNEL_DOUBLE
typedef double real;
#define IS_DOUBLE true
#define FOR_REAL(name) name##_f64
#else
typedef float real;
#define IS_DOUBLE false
#define FOR_REAL(name) name##_f32
#endif

#ifdef KERNEL_PLAIN
#define IS_PLAIN true
#else
#define IS_PLAIN false
#endif

#endif
