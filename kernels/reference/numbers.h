/* The number formats from their definitions, in double. The judge shares no arithmetic with the
 * kernels that it judges. */
#ifndef KERNELS_REFERENCE_NUMBERS_H
#define KERNELS_REFERENCE_NUMBERS_H

#include <gemmd/types.h>

unsigned number_bytes(gemmd_type type);

double number_of_code(gemmd_type type, uint64_t code);

/* To nearest, ties to even. */
uint64_t code_of_number(gemmd_type type, double value);
double number_round(gemmd_type type, double value);

double number_load(gemmd_type type, const void *array, uint64_t index);
void number_store(gemmd_type type, void *array, uint64_t index, double value);

#endif
