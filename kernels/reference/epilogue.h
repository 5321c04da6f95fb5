/* The epilogue in double, carrying along how far a device may stray. */
#ifndef KERNELS_REFERENCE_EPILOGUE_H
#define KERNELS_REFERENCE_EPILOGUE_H

#include "kernels/reference/judge.h"

struct estimate {
    double value, error;
};

/* How a sample's device computes. */
struct precision {
    double step; /* the relative error of one operation */
    double
        exact_below; /* results smaller than this have no error: they are short binary fractions */
};

/* Whether both inputs are integers, and not only the weights. */
static inline bool is_integer_product(const gemmd_problem *problem)
{
    return own_type(problem, GEMMD_ROLE_A) == GEMMD_I8 &&
           own_type(problem, GEMMD_ROLE_B) == GEMMD_I8;
}

struct precision precision_of(const struct sample *sample);

/* Of `count` terms whose magnitudes add up to `magnitude`. */
struct estimate estimate_sum(struct precision precision, double sum, double magnitude,
                             uint64_t count);

/* Everything up to the activation, for a cell of the whole product, before any gate halves it. */
struct estimate before_activation(const struct sample *sample, struct precision precision,
                                  struct cell cell, struct estimate sum);

/* The activation, or in gradient mode the multiplication by its slope. */
struct estimate activated(const struct sample *sample, struct precision precision, struct cell cell,
                          struct estimate t);

struct estimate estimate_product(struct precision precision, struct estimate a, struct estimate b);

/* Whether scale_a or scale_b is applied inside the sum. */
bool is_scaled_first(const struct sample *sample, gemmd_role input);

#endif
