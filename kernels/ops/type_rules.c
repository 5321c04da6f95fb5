#include "kernels/ops/type_rules.h"

#include "proto/base/util.h"
#include "proto/words.h"

#define ONLY(type) (1u << GEMMD_##type)
#define COMMON_FLOATS (ONLY(F32) | ONLY(F16) | ONLY(BF16))
#define FP8 (ONLY(E4M3) | ONLY(E5M2) | ONLY(E4M3_FNUZ) | ONLY(E5M2_FNUZ))
#define PACKED_FLOATS (ONLY(E2M3) | ONLY(E3M2) | ONLY(E2M1))
#define INTEGERS (ONLY(I8) | ONLY(I32))
#define INT4 (ONLY(I4) | ONLY(I4_BIASED))
#define INTEGER_WEIGHTS (INT4 | ONLY(I8))
#define HALVES (ONLY(F16) | ONLY(BF16))
#define WIDE_FLOATS (ONLY(F32) | ONLY(F64))

/* What compute_a and compute_b can round to. */
#define ROUNDINGS (ONLY(F16) | ONLY(BF16) | ONLY(TF32) | ONLY(F32_TERMS) | FP8)

/* The type table. The scalar is the type of an alpha or a beta that lies in a buffer. */
static const struct {
    unsigned inputs, results, biases;
    gemmd_type scalar;
} table[] = {
    [ARITHMETIC_F32] = {COMMON_FLOATS | FP8 | PACKED_FLOATS, COMMON_FLOATS | FP8,
                        COMMON_FLOATS | FP8, GEMMD_F32},
    [ARITHMETIC_F64] = {ONLY(F64), ONLY(F64), WIDE_FLOATS, GEMMD_F64},
    [ARITHMETIC_INTEGER] = {ONLY(I8), INTEGERS | ONLY(F32), INTEGERS | ONLY(F32), GEMMD_I32},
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
    return type < 32 && (types >> type & 1);
}

gemmd_role integer_weights_of(const gemmd_problem *problem)
{
    gemmd_type a = own_or_inherited(problem, &problem->a),
               b = own_or_inherited(problem, &problem->b);

    if (problem->op != GEMMD_OP_MATMUL)
        return 0;
    if (is_among(a, INTEGER_WEIGHTS) && is_among(b, HALVES))
        return GEMMD_ROLE_A;
    return is_among(b, INTEGER_WEIGHTS) && is_among(a, HALVES) ? GEMMD_ROLE_B : 0;
}

gemmd_type token_type_of(const gemmd_problem *problem)
{
    return own_or_inherited(problem, integer_weights_of(problem) == GEMMD_ROLE_A ? &problem->b
                                                                                 : &problem->a);
}

enum arithmetic arithmetic_of(const gemmd_problem *problem)
{
    if (!op_is_known(problem->op) || integer_weights_of(problem))
        return ARITHMETIC_F32;

    const struct operand_rule *rules = operation_of(problem)->operands;
    if (rules[GEMMD_ROLE_X].types == TYPES_ROW)
        return own_or_inherited(problem, &problem->x) == GEMMD_F64 ? ARITHMETIC_F64
                                                                   : ARITHMETIC_F32;
    if (rules[GEMMD_ROLE_A].types != TYPES_A_OR_B)
        return ARITHMETIC_F32;
    for (enum arithmetic a = ARITHMETIC_F64; a <= ARITHMETIC_C64; a++)
        if (is_among(own_or_inherited(problem, &problem->a), table[a].inputs))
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

/* Whether the input is integer weights with a scale for each block. */
static bool is_quantised_in_blocks(const gemmd_problem *problem, gemmd_role input)
{
    gemmd_scale_mode mode = input == GEMMD_ROLE_A ? problem->scale_a_mode : problem->scale_b_mode;

    return integer_weights_of(problem) == input && scale_block_of(mode).depth_shift;
}

static struct type_rule zero_rule(const gemmd_problem *problem, const gemmd_layout *scales)
{
    gemmd_type type = scales->type ? scales->type : token_type_of(problem);

    return (struct type_rule){1u << type, type};
}

static struct type_rule scale_rule(const gemmd_problem *problem, gemmd_role input)
{
    gemmd_scale_mode mode = input == GEMMD_ROLE_A ? problem->scale_a_mode : problem->scale_b_mode;

    if (is_quantised_in_blocks(problem, input))
        return (struct type_rule){COMMON_FLOATS, token_type_of(problem)};
    return (struct type_rule){ONLY(F32) | (scale_block_of(mode).depth_shift ? ONLY(UE8M0) : 0),
                              mode == GEMMD_SCALE_BLOCK_32 ? GEMMD_UE8M0 : GEMMD_F32};
}

static struct type_rule rule_of_class(const gemmd_problem *problem, enum type_class class)
{
    enum arithmetic a = arithmetic_of(problem);
    unsigned f64_if_x_is = a == ARITHMETIC_F64 ? ONLY(F64) : 0;

    switch (class) {
    case TYPES_BYTE:
        return (struct type_rule){ONLY(BYTE), GEMMD_BYTE};
    case TYPES_A_OR_B:
        return (struct type_rule){
            table[a].inputs | (integer_weights_of(problem) ? INTEGER_WEIGHTS : 0), problem->type};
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
        return scale_rule(problem, GEMMD_ROLE_A);
    case TYPES_SCALE_B:
        return scale_rule(problem, GEMMD_ROLE_B);
    case TYPES_ZERO_A:
        return zero_rule(problem, &problem->scale_a);
    case TYPES_ZERO_B:
        return zero_rule(problem, &problem->scale_b);
    case TYPES_ROW:
        return (struct type_rule){COMMON_FLOATS | FP8 | f64_if_x_is, problem->type};
    case TYPES_STATISTIC:
        return (struct type_rule){COMMON_FLOATS | f64_if_x_is, table[a].scalar};
    case TYPES_ANY_REAL:
        return (struct type_rule){COMMON_FLOATS | FP8 | PACKED_FLOATS | INTEGERS | INT4 | ONLY(F64),
                                  problem->type};
    case TYPES_WHOLE_BYTES:
        return (struct type_rule){COMMON_FLOATS | FP8 | INTEGERS | ONLY(I64) | ONLY(F64),
                                  problem->type};
    case TYPES_INDEX:
        return (struct type_rule){ONLY(I32) | ONLY(I64), GEMMD_I32};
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
    enum type_class class = operation_of(problem)->operands[role].types;
    struct type_rule rule = rule_of_class(problem, class);

    if ((class == TYPES_ZERO_A || class == TYPES_ZERO_B) &&
        !is_quantised_in_blocks(problem, class == TYPES_ZERO_A ? GEMMD_ROLE_A : GEMMD_ROLE_B))
        return REFUSE(why, GEMMD_INVALID,
                      "%s is only for i4 or i8 weights that have block scales, against f16 or bf16",
                      word_name(&role_words, role));
    *type =
        problem_layout(problem, role)->type ? problem_layout(problem, role)->type : rule.otherwise;
    if (!*type)
        return REFUSE(why, GEMMD_INVALID, "%s has no type: set its own or the problem's",
                      word_name(&role_words, role));
    if (is_among(*type, rule.allowed))
        return GEMMD_OK;
    if (is_among(*type, INT4) && class == TYPES_A_OR_B)
        return REFUSE(why, GEMMD_INVALID, "%s has type %s, so the other input must be f16 or bf16",
                      word_name(&role_words, role), word_name(&type_words, *type));
    if (role == GEMMD_ROLE_A && class == TYPES_A_OR_B)
        rule.allowed |= ONLY(F64) | INTEGER_WEIGHTS | ONLY(C32) | ONLY(C64);
    if (role == GEMMD_ROLE_X)
        rule.allowed |= ONLY(F64);
    return REFUSE(why, GEMMD_INVALID, "%s has type %s, but in this %s it must be %s",
                  word_name(&role_words, role), word_name(&type_words, *type),
                  word_name(&op_words, problem->op), names_of(rule.allowed).text);
}

/* The types that hold every value of this one, or both parts of a complex one. */
static unsigned holders_of(gemmd_type type)
{
    switch (type) {
    case GEMMD_F64:
        return ONLY(F64);
    case GEMMD_C64:
        return ONLY(C64) | ONLY(F64);
    case GEMMD_C32:
        return ONLY(C32) | ONLY(C64) | WIDE_FLOATS;
    case GEMMD_I8:
        return INTEGERS | COMMON_FLOATS | ONLY(TF32) | ONLY(F64);
    case GEMMD_I4:
    case GEMMD_I4_BIASED:
        return INT4 | INTEGERS | COMMON_FLOATS | ONLY(TF32) | ONLY(F64);
    case GEMMD_E2M1:
        return PACKED_FLOATS | WIDE_FLOATS;
    default:
        return 1u << type | WIDE_FLOATS;
    }
}

static bool can_round_to(const gemmd_problem *problem, gemmd_type type)
{
    return arithmetic_of(problem) == ARITHMETIC_F32 && !integer_weights_of(problem) &&
           is_among(type, ROUNDINGS);
}

/* A type that can be rounded to stays, since it also chooses the tensor cores' type. Only f32 is
 * ever split into terms. */
static void drop_if_exact(const gemmd_problem *problem, const gemmd_layout *input, gemmd_type *type)
{
    gemmd_type stored = own_or_inherited(problem, input);
    bool is_exact = !can_round_to(problem, *type) && is_among(*type, holders_of(stored));

    if (is_exact || (*type == GEMMD_F32_TERMS && stored != GEMMD_F32))
        *type = 0;
}

void drop_exact_compute_types(gemmd_problem *problem)
{
    drop_if_exact(problem, &problem->a, &problem->compute_a);
    drop_if_exact(problem, &problem->b, &problem->compute_b);
}

gemmd_status check_compute_type(const gemmd_problem *problem, const char *member, gemmd_type type,
                                struct reason *why)
{
    if (!type || can_round_to(problem, type))
        return GEMMD_OK;
    if (integer_weights_of(problem))
        return REFUSE(
            why, GEMMD_INVALID,
            "%s is %s, but the inputs of a product with integer weights cannot be rounded", member,
            word_name(&type_words, type));
    return REFUSE(why, GEMMD_INVALID,
                  "%s is %s but must be 0, or a type that holds all of its operand's values, or "
                  "for a product in f32 be %s",
                  member, word_name(&type_words, type), names_of(ROUNDINGS).text);
}

static gemmd_status check_scale_mode(const gemmd_problem *problem, gemmd_role input,
                                     gemmd_scale_mode mode, struct reason *why)
{
    const char *name = word_name(&role_words, input), *given = word_name(&scale_mode_words, mode);
    gemmd_role weights = integer_weights_of(problem);

    if (mode == GEMMD_SCALE_BLOCK_64 && weights != input)
        return REFUSE(why, GEMMD_INVALID,
                      "scale_%s_mode is %s, which is only for i4 or i8 weights against f16 or bf16",
                      name, given);
    if (weights == input && mode == GEMMD_SCALE_BLOCK_128X128)
        return REFUSE(why, GEMMD_INVALID,
                      "scale_%s_mode is %s, but the blocks of integer weights lie within one line",
                      name, given);
    if (weights && weights != input && scale_block_of(mode).depth_shift)
        return REFUSE(
            why, GEMMD_INVALID,
            "scale_%s_mode is %s, but against integer weights it must be scalar or vector", name,
            given);
    return GEMMD_OK;
}

gemmd_status check_scale_modes(const gemmd_problem *problem, struct reason *why)
{
    TRY(check_scale_mode(problem, GEMMD_ROLE_A, problem->scale_a_mode, why));
    return check_scale_mode(problem, GEMMD_ROLE_B, problem->scale_b_mode, why);
}
