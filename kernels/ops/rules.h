/* One description of each operation, from which every check and extent follows. */
#ifndef KERNELS_OPS_RULES_H
#define KERNELS_OPS_RULES_H

#include "proto/problem.h"

/* Where an operand gets a dimension from. */
enum dimension {
    DIM_ONE,
    DIM_M,
    DIM_N,
    DIM_K,
};

enum operand_flag {
    INPUT = 1 << 0,
    OUTPUT = 1 << 1,
    OPTIONAL = 1 << 2,
    UNBATCHED = 1 << 3, /* one for the whole batch */
    FOLLOWS_TRANS_A = 1 << 4,
    FOLLOWS_TRANS_B = 1 << 5,
    FOLLOWS_BIAS_AXIS = 1 << 6, /* m x 1 for each row, else 1 x n */
};

struct operand_rule {
    unsigned flags; /* 0: the operation has no such operand */
    enum dimension rows, cols;
    gemmd_role in_place_of;  /* the input that this output may replace exactly */
    gemmd_type default_type; /* 0: the problem's */
};

#define AS_SETTING_INDEX(member, vocabulary) SETTING_##member,
enum setting_index {
    PROBLEM_SETTING_LIST(AS_SETTING_INDEX)
};
#define SETTING_BIT(member) (1u << SETTING_##member)
#define SCALAR_BIT(key) (1u << SCALAR_INDEX(key))
#define SIZE_BIT(key) (1u << SIZE_INDEX(key))

struct op_rule {
    unsigned settings, sizes, scalars; /* those that it takes */
    gemmd_order default_order;
    struct operand_rule operands[ROLE_LIMIT];
};

/* NULL for an unknown operation. */
const struct op_rule *op_rule(gemmd_op op);

#endif
