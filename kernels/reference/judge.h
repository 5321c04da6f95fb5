/* The reference checks what a device has computed. A sample (sample.h) is a problem with made-up
 * data. For each element of its outputs, the operation's file here works out the right value in
 * float64 and a bound on the error that rounding may cause, and the judge compares the device's
 * value with those. It shares no arithmetic or layout code with the kernels, so that one mistake
 * cannot be on both sides. This header has what the operations' files have in common. */
#ifndef KERNELS_REFERENCE_JUDGE_H
#define KERNELS_REFERENCE_JUDGE_H

#include "kernels/reference/sample.h"

/* The spacing of f32 at 1: twice a rounding's relative error, since tensor cores truncate. */
#define F32_STEP 0x1p-23
#define F64_STEP 0x1p-51 /* doubled again, for the judge's own errors */

struct judge {
    struct sample *sample;
    struct verdict *verdict;
};

/* All that the reference knows of an operation. The operation's file defines it. */
struct reference_op {
    /* The operands of every request, and a function for those that its modes add, or NULL. */
    uint64_t required_roles;
    uint64_t (*roles_of_modes)(const gemmd_problem *problem);
    gemmd_role result, replaced; /* the main output, and the input that it overwrites in place */
    uint64_t more_outputs;       /* roles that other operations only read */

    gemmd_order default_order;
    /* Of an operand whose layout names none. NULL: the problem's. */
    gemmd_type (*default_type)(const gemmd_problem *problem, gemmd_role role);
    void (*lay_out)(struct image_draft *draft, const gemmd_problem *problem, gemmd_role role);

    /* Changes the inputs once they have been filled at random. NULL: they stay so. */
    void (*prepare)(struct sample *sample);

    /* Calls judge_element() for each element of each output. */
    void (*judge)(const struct judge *judge);

    /* The self-test offers each operation several problems of m rows of n floats. This changes the
     * one of this number to suit the operation. NULL: they suit it as they are. */
    void (*adapt_self_test)(struct recipe *recipe, unsigned number);
};

/* Each row of GEMMD_OP_LIST needs one, or the reference does not link. */
#define AS_REFERENCE_DECLARATION(constant, number, name) \
    extern const struct reference_op reference_of_##constant;
GEMMD_OP_LIST(AS_REFERENCE_DECLARATION)

const struct reference_op *reference_of(gemmd_op op);

/* The element must be what some number within `tolerance` of `expected` rounds to in its type.
 * With no tolerance, that is exactly one value. */
void judge_element(const struct judge *judge, gemmd_role role, struct cell cell, double expected,
                   double tolerance);

/* Likewise for one part of a complex element. */
void judge_component(const struct judge *judge, gemmd_role role, const struct image *image,
                     struct cell cell, double expected, double tolerance);

/* The operand's value at the cell, or `otherwise` if there is no such operand. */
static inline double value_or(const struct sample *sample, gemmd_role role, struct cell cell,
                              double otherwise)
{
    return sample->images[role].before ? image_get(&sample->images[role], cell) : otherwise;
}

/* The scale of the element at (line, depth) of A or B, where a line is a row of op(A) or a column
 * of op(B). */
double scale_of(const struct sample *sample, gemmd_role scale, struct cell line_and_depth);

/* Counts a fault, and returns where to describe it if it is the first, else NULL. */
struct reason *judge_fault(const struct judge *judge);

/* A (m x k) times B (n x k) transposed, all by rows. The daemon goes without it, since it must set
 * OpenBLAS up before loading it. */
__attribute__((weak)) void multiply_by_blas(int m, int n, int k, const double *a, const double *b,
                                            double *to);

void judge_complex_matmul(const struct judge *judge);

#endif
