// Adapts the portable kernels' source to the stand-in.
#ifndef TESTS_HIPSIM_TARGET_SIM_H
#define TESTS_HIPSIM_TARGET_SIM_H

#include <cstdint>

#include "kernels/common/target_host.h"

// Left to the compiler, since forcing it makes the sanitized build very slow to compile.
#undef KERNEL_INLINE
#define KERNEL_INLINE static inline

// What AMD's chips use in place of a library, so that it is tested.
#include "kernels/portable/series_exp.h"
#define target_wide_exp series_exp

#define KERNEL(name, threads, args_type) void name(const args_type &args)

// A stream's thread runs one block at a time.
#define BLOCK_SHARED static thread_local

uint32_t thread_id();
uint32_t block_id();
uint32_t block_count();
void block_barrier();

#endif
