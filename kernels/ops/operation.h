/* This folder turns what a client asks for into something that a solution may trust. Each operation
 * has a descriptor, the struct op_descriptor below, in a file op_NAME.c. It lists the operation's
 * settings and its operands with their shapes and types, and tells the daemon how to count, slice
 * and tune it. When a plan is made, problem_check.c checks the problem against the descriptor, and
 * shape.c works out each operand's strides and extent. For each request, call.c checks the
 * arguments against those extents and gives a struct call. A solution (solution.h) then lowers the
 * call to steps (steps.h). Nothing here calls a GPU runtime, so client libraries can use the same
 * checks. */
#ifndef KERNELS_OPS_OPERATION_H
#define KERNELS_OPS_OPERATION_H

#include "proto/base/reason.h"
#include "proto/problem.h"

/* Where an operand gets a dimension from. */
enum dimension {
    DIM_ONE,
    DIM_M,
    DIM_N,
    DIM_K,
    DIM_FULL_M, /* before a gate has halved it */
    DIM_FULL_N,
    DIM_A_SCALES, /* how many scales there are across k, and along it */
    DIM_A_BLOCKS,
    DIM_B_SCALES,
    DIM_B_BLOCKS,
    DIM_A_BLOCKS_ALONG_N, /* for an operation that has no k */
    DIM_PAIRS,            /* that RoPE turns in a head */
};

/* What an operand is to the choice of its type; type_rules.c gives each its types and default. */
enum type_class {
    TYPES_BYTE,
    TYPES_A_OR_B,
    TYPES_RESULT,
    TYPES_LIKE_RESULT,
    TYPES_BIAS,
    TYPES_SCALAR,
    TYPES_F32,
    TYPES_SCALE_A,
    TYPES_SCALE_B,
    TYPES_ZERO_A,
    TYPES_ZERO_B,
    TYPES_ROW,
    TYPES_STATISTIC,
    TYPES_ANY_REAL,
    TYPES_WHOLE_BYTES, /* any real type that is not packed */
    TYPES_INDEX,
};

enum operand_flag {
    INPUT = 1 << 0,
    OUTPUT = 1 << 1,
    OPTIONAL = 1 << 2,
    UNBATCHED = 1 << 3, /* one for the whole batch */
    MATRIX = 1 << 4,    /* it has an order and a leading dimension */
    FOLLOWS_TRANS_A = 1 << 5,
    FOLLOWS_TRANS_B = 1 << 6,
    ALONG_BIAS_AXIS = 1 << 7, /* a vector: only the rows count, or only the columns */
    MAY_SWIZZLE = 1 << 8,
    MAY_BROADCAST = 1 << 9,
    ROWS_BY_DEFAULT = 1 << 10, /* whatever the problem's order */
    FOR_COMPLEX_TOO = 1 << 11,
    PER_KV_HEAD = 1 << 12,  /* one for each heads_per_kv along the batch */
    PER_SEQUENCE = 1 << 13, /* one for each step of the outer batch */
};

struct operand_rule {
    unsigned flags; /* 0: the operation has no such operand */
    enum type_class types;
    enum dimension rows, cols;
    uint64_t in_place_of; /* the inputs that this output may replace exactly */
    gemmd_role needs;     /* the operand without which it has no meaning */
    /* Not DIM_ONE: it is an index operand, whose values choose among so many rows of other
     * operands. Kernels read it through kernels/common/indices.h. */
    enum dimension indexes;
};

#define AS_SETTING_INDEX(member, vocabulary, LIST) SETTING_##member,
enum setting_index {
    PROBLEM_SETTING_LIST(AS_SETTING_INDEX) SETTING_COUNT
};
#define SETTING_BIT(member) (1u << SETTING_##member)
#define SCALAR_BIT(key) (1u << SCALAR_INDEX(key))
#define SIZE_BIT(key) (1u << SIZE_INDEX(key))
#define CONSTANTS (SCALAR_BIT(GEMMD_SCALAR_CONSTANT_A) | SCALAR_BIT(GEMMD_SCALAR_CONSTANT_B))

_Static_assert(SETTING_COUNT <= 32 && SCALAR_COUNT <= 32 && SIZE_COUNT <= 32,
               "sets of settings, scalars and sizes are 32-bit masks");

struct call;
struct operand;

struct value_range {
    double lowest, highest;
};

/* The descriptor of an operation. Any of its functions may be NULL. */
struct op_descriptor {
    unsigned settings, sizes, scalars; /* those that it takes */
    gemmd_order default_order;
    struct operand_rule operands[ROLE_LIMIT];

    /* The operands that alpha multiplies, and the one that beta does. A zero leaves them unread. */
    uint64_t scaled_by_alpha;
    gemmd_role scaled_by_beta;

    /* The operands above that this problem's settings leave no use for. */
    uint64_t (*unused_roles)(const gemmd_problem *problem);

    /* Checks beyond the operands' rules. The first sees the sizes, and the second each operand once
     * it has its shape, both for plans and for requests. The third sees a request's sizes, scalars
     * and set of roles, before its operands are bound. */
    gemmd_status (*check_sizes)(const gemmd_problem *problem, struct reason *why);
    gemmd_status (*check_operand)(const struct operand *operand, struct reason *why);
    gemmd_status (*check_call)(const struct call *call, struct reason *why);

    /* Of one call, without the rest of its group. NULL: the statistics count none. */
    double (*flops)(const struct call *call);

    /* The sizes along which a long call may be cut into slices that run one after another. */
    unsigned sliced_sizes;

    /* The range of the random numbers that the tuner fills an input with. NULL: that of
     * usual_tuning_range() in descriptor.h. */
    struct value_range (*tuning_range)(const struct call *call, gemmd_role role);

    /* It does no arithmetic, so it is not tuned, listed among the problems or checked for NaNs. */
    bool only_moves_data;
};

/* Each row of GEMMD_OP_LIST needs a descriptor, or the table below does not link. */
#define AS_DESCRIPTOR_DECLARATION(constant, number, name) \
    extern const struct op_descriptor descriptor_of_##constant;
GEMMD_OP_LIST(AS_DESCRIPTOR_DECLARATION)

extern const struct op_descriptor *const operation_table[OP_LIMIT];

static inline bool op_is_known(gemmd_op op)
{
    return op > 0 && op < OP_LIMIT;
}

/* The problem's operation must be a known one. */
static inline const struct op_descriptor *operation_of(const gemmd_problem *problem)
{
    return operation_table[problem->op];
}

/* The operand's flags under this problem's modes. */
unsigned operand_flags(const gemmd_problem *problem, gemmd_role role);

static inline uint64_t heads_per_kv(const gemmd_problem *problem)
{
    return problem->heads_per_kv ? problem->heads_per_kv : 1;
}

/* The scalars that stand in for the inputs that are not among these roles. */
unsigned constants_taken(const gemmd_problem *problem, uint64_t roles);

uint64_t dimension_size(const gemmd_problem *problem, enum dimension dimension);

/* One scale covers 2^row_shift rows and 2^depth_shift of k. Scalars and vectors have shifts of 0
 * and only one scale along the dimensions that they do not follow. */
struct scale_block {
    uint8_t row_shift, depth_shift;
};

struct scale_block scale_block_of(gemmd_scale_mode mode);

/* The mode that the scales or the zero points of A or of B follow. */
static inline gemmd_scale_mode scale_mode_of(const gemmd_problem *problem, gemmd_role role)
{
    bool is_of_a = role == GEMMD_ROLE_SCALE_A || role == GEMMD_ROLE_ZERO_A;

    return is_of_a ? problem->scale_a_mode : problem->scale_b_mode;
}

#define ZERO_ROLES (ROLE_BIT(GEMMD_ROLE_ZERO_A) | ROLE_BIT(GEMMD_ROLE_ZERO_B))

#endif
