/* Prints the name of every solution that any device can have, for the check against the releases.
 */
#include <stdio.h>

#include "kernels/portable/matrix/chips.h"
#include "proto/base/util.h"
#include "tests/support/hopper_families.h"

#define AS_DECLARATION(chip, ...) extern const struct family attention_##chip##_family;
MATRIX_CHIP_LIST(AS_DECLARATION)

#define AS_FAMILIES(chip, ...) &matrix_##chip##_family, &attention_##chip##_family,

int main(void)
{
    static const struct family *const families[] = {&cpu_family, &portable_family, HOPPER_FAMILIES,
                                                    MATRIX_CHIP_LIST(AS_FAMILIES)};

    for (size_t f = 0; f < COUNT_OF(families); f++)
        for (size_t i = 0; i < families[f]->solution_count; i++)
            puts(families[f]->solutions[i].name);
    return 0;
}
