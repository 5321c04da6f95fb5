/* Every family of kernels/hopper, for tests that need them with no GPU and no code objects. */
#ifndef TESTS_SUPPORT_HOPPER_FAMILIES_H
#define TESTS_SUPPORT_HOPPER_FAMILIES_H

#include "kernels/ops/solution.h"

extern const struct family hopper_attention_family, hopper_batched_family, hopper_gemv_family,
    hopper_matmul_family, hopper_model_family, hopper_narrow_family, hopper_resident_family,
    hopper_rows_family, hopper_scaled_family, hopper_stack_family, hopper_tokens_family,
    hopper_wide_family;

#define HOPPER_FAMILIES                                                                            \
    &hopper_attention_family, &hopper_batched_family, &hopper_gemv_family, &hopper_matmul_family,  \
        &hopper_model_family, &hopper_narrow_family, &hopper_resident_family, &hopper_rows_family, \
        &hopper_scaled_family, &hopper_stack_family, &hopper_tokens_family, &hopper_wide_family

#endif
