/* Which types go together, and what an operand's type is when the problem leaves it out. */
#ifndef KERNELS_OPS_TYPE_RULES_H
#define KERNELS_OPS_TYPE_RULES_H

#include "kernels/ops/operation.h"

/* What a product or a row operation is computed in. The type of A or of X decides, except that
 * integer weights against 16-bit tokens are multiplied in f32. */
enum arithmetic {
    ARITHMETIC_F32,
    ARITHMETIC_F64,
    ARITHMETIC_INTEGER,
    ARITHMETIC_C32,
    ARITHMETIC_C64,
};

enum arithmetic arithmetic_of(const gemmd_problem *problem);

/* GEMMD_ROLE_A or GEMMD_ROLE_B if that operand of a matmul is i4 or i8 and the other is f16 or
 * bf16. Otherwise 0. */
gemmd_role integer_weights_of(const gemmd_problem *problem);

/* The type of the operand that integer weights are multiplied by. The problem must have such. */
gemmd_type token_type_of(const gemmd_problem *problem);

static inline bool is_complex(const gemmd_problem *problem)
{
    return arithmetic_of(problem) >= ARITHMETIC_C32;
}

/* The problem's words must be known ones. */
gemmd_status operand_type(const gemmd_problem *problem, gemmd_role role, gemmd_type *type,
                          struct reason *why);

/* The type that compute_a or compute_b rounds to, or 0 if it rounds nothing. */
static inline gemmd_type rounding_of(gemmd_type compute_type)
{
    return compute_type == GEMMD_F32_TERMS ? 0 : compute_type;
}

static inline bool rounds_an_input(const gemmd_problem *problem)
{
    return rounding_of(problem->compute_a) || rounding_of(problem->compute_b);
}

/* Sets compute_a or compute_b to 0 where it asks for no rounding, as i32 does of i8. The problem's
 * words must be known ones. This comes before check_compute_type(). */
void drop_exact_compute_types(gemmd_problem *problem);

gemmd_status check_compute_type(const gemmd_problem *problem, const char *member, gemmd_type type,
                                struct reason *why);

/* Refuses the scale modes that do not suit the operands' types. */
gemmd_status check_scale_modes(const gemmd_problem *problem, struct reason *why);

#endif
