/* Prints the name of every solution that any device can have, for the check against the releases.
 */
#include <stdio.h>

#include "kernels/portable/matrix/chips.h"
#include "proto/base/util.h"

extern const struct family hopper_matmul_family, hopper_model_family, hopper_narrow_family,
    hopper_resident_family, hopper_rows_family, hopper_stack_family, hopper_wide_family,
    hopper_attention_family, hopper_gemv_family, hopper_tokens_family, hopper_scaled_family;

#define AS_DECLARATION(chip, ...) extern const struct family attention_##chip##_family;
MATRIX_CHIP_LIST(AS_DECLARATION)

#define AS_FAMILIES(chip, ...) &matrix_##chip##_family, &attention_##chip##_family,

int main(void)
{
    static const struct family *const families[] = {
        &cpu_family,           &portable_family,
        &hopper_matmul_family, &hopper_model_family,
        &hopper_narrow_family, &hopper_resident_family,
        &hopper_rows_family,   &hopper_stack_family,
        &hopper_wide_family,   &hopper_attention_family,
        &hopper_gemv_family,   &hopper_tokens_family,
        &hopper_scaled_family, MATRIX_CHIP_LIST(AS_FAMILIES)};

    for (size_t f = 0; f < COUNT_OF(families); f++)
        for (size_t i = 0; i < families[f]->solution_count; i++)
            puts(families[f]->solutions[i].name);
    return 0;
}
