#include "kernels/ops/type_rules.h"

#include "proto/words.h"

#define ONLY(type) (1u << GEMMD_##type)
#define COMMON_FLOATS (ONLY(F32) | ONLY(F16) | ONLY(BF16))
#define FP8 (ONLY(E4M3) | ONLY(E5M2) | ONLY(E4M3_FNUZ) | ONLY(E5M2_FNUZ))
#define PACKED_FLOATS (ONLY(E2M3) | ONLY(E3M2) | ONLY(E2M1))
#define INTEGERS (ONLY(I8) | ONLY(I32))

/* The type table. The scalar is the type of an alpha or a beta that is held in a buffer. */
static const struct {
    unsigned factors, results, biases;
    gemmd_type scalar;
} table[] = {
    [ARITHMETIC_F32] = {COMMON_FLOATS | FP8 | PACKED_FLOATS, COMMON_FLOATS | FP8,
                        COMMON_FLOATS | FP8, GEMMD_F32},
    [ARITHMETIC_F64] = {ONLY(F64), ONLY(F64), ONLY(F64) | ONLY(F32), GEMMD_F64},
    [ARITHMETIC_INTEGER] = {ONLY(I8), INTEGERS, INTEGERS | ONLY(F32), GEMMD_I32},
    [ARITHMETIC_C32] = {ONLY(C32), ONLY(C32), 0, GEMMD_C32},
    [ARITHMETIC_C64] = {ONLY(C64), ONLY(C64), 0, GEMMD_C64},
};

struct type_rule {
    unsigned allowed;
    gemmd_type otherwise;
};

static gemmd_type own_or_inherited(const gemmd_problem *problem, const gemmd_layout *layout)
{
    return layout->type ? layout->type : problem->type;
}

static bool is_among(gemmd_type type, unsigned types)
{
    return types >> type & 1;
}

enum arithmetic arithmetic_of(const gemmd_problem *problem)
{
    for (enum arithmetic a = ARITHMETIC_F64; problem->op == GEMMD_OP_MATMUL && a <= ARITHMETIC_C64;
         a++)
        if (is_among(own_or_inherited(problem, &problem->a), table[a].factors))
            return a;
    return ARITHMETIC_F32;
}

static gemmd_type default_bias_type(const gemmd_problem *problem)
{
    gemmd_type d = own_or_inherited(problem, &problem->d);

    if (arithmetic_of(problem) == ARITHMETIC_INTEGER)
        return GEMMD_I32;
    if (problem->compute_a == GEMMD_TF32)
        return GEMMD_F32;
    if (is_among(own_or_inherited(problem, &problem->a), FP8) &&
        is_among(own_or_inherited(problem, &problem->b), FP8))
        return d == GEMMD_F32 || d == GEMMD_BF16 ? GEMMD_BF16 : GEMMD_F16;
    return d;
}

static struct type_rule scale_rule(gemmd_scale_mode mode)
{
    return (struct type_rule){ONLY(F32) | (scale_block_of(mode).depth_shift ? ONLY(UE8M0) : 0),
                              mode == GEMMD_SCALE_BLOCK_32 ? GEMMD_UE8M0 : GEMMD_F32};
}

static struct type_rule rule_of_class(const gemmd_problem *problem, enum type_class class)
{
    enum arithmetic a = arithmetic_of(problem);

    switch (class) {
    case TYPES_BYTE:
        return (struct type_rule){ONLY(BYTE), GEMMD_BYTE};
    case TYPES_FACTOR:
        return (struct type_rule){table[a].factors, problem->type};
    case TYPES_RESULT:
        return (struct type_rule){table[a].results, problem->type};
    case TYPES_LIKE_RESULT:
        return (struct type_rule){table[a].results, own_or_inherited(problem, &problem->d)};
    case TYPES_BIAS:
        return (struct type_rule){table[a].biases, default_bias_type(problem)};
    case TYPES_SCALAR:
        return (struct type_rule){1u << table[a].scalar | (a == ARITHMETIC_INTEGER ? ONLY(F32) : 0),
                                  table[a].scalar};
    case TYPES_SCALE_A:
        return scale_rule(problem->scale_a_mode);
    case TYPES_SCALE_B:
        return scale_rule(problem->scale_b_mode);
    case TYPES_ROW:
        return (struct type_rule){COMMON_FLOATS | FP8, problem->type};
    case TYPES_STATISTIC:
        return (struct type_rule){COMMON_FLOATS, GEMMD_F32};
    case TYPES_ANY_REAL:
        return (struct type_rule){COMMON_FLOATS | FP8 | PACKED_FLOATS | INTEGERS | ONLY(F64),
                                  problem->type};
    default:
        return (struct type_rule){ONLY(F32), GEMMD_F32};
    }
}

static struct word_list names_of(unsigned types)
{
    struct word words[32];
    size_t count = 0;

    for (size_t i = 0; i < type_words.count; i++)
        if (is_among(type_words.words[i].number, types))
            words[count++] = type_words.words[i];
    return word_choices(&(struct vocabulary){words, count});
}

gemmd_status operand_type(const gemmd_problem *problem, gemmd_role role, gemmd_type *type,
                          struct reason *why)
{
    enum type_class class = op_rule(problem->op)->operands[role].types;
    struct type_rule rule = rule_of_class(problem, class);

    *type =
        problem_layout(problem, role)->type ? problem_layout(problem, role)->type : rule.otherwise;
    if (!*type)
        return REFUSE(why, GEMMD_INVALID, "%s has no type: set its own or the problem's",
                      word_name(&role_words, role));
    if (is_among(*type, rule.allowed))
        return GEMMD_OK;
    if (role == GEMMD_ROLE_A && class == TYPES_FACTOR)
        rule.allowed |= ONLY(F64) | ONLY(I8) | ONLY(C32) | ONLY(C64);
    return REFUSE(why, GEMMD_INVALID, "%s has type %s, but in this %s it must be %s",
                  word_name(&role_words, role), word_name(&type_words, *type),
                  word_name(&op_words, problem->op), names_of(rule.allowed).text);
}

gemmd_status check_compute_type(const gemmd_problem *problem, const char *member, gemmd_type type,
                                struct reason *why)
{
    const unsigned allowed = ONLY(F16) | ONLY(BF16) | ONLY(TF32) | FP8;

    if (!type || (arithmetic_of(problem) == ARITHMETIC_F32 && is_among(type, allowed)))
        return GEMMD_OK;
    return REFUSE(why, GEMMD_INVALID, "%s is %s but must be 0, or for a product in f32 be %s",
                  member, word_name(&type_words, type), names_of(allowed).text);
}
