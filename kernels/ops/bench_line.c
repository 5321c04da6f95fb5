#include "kernels/ops/bench_line.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "proto/base/util.h"
#include "proto/words.h"

/* Where there is no flag, --set says it. */
struct operand_flags {
    const char *presence, *type, *order, *swizzle, *ld, *stride;
};

#define FLAGS_OF_A                                              \
    {                                                           \
        NULL, "a_type", "orderA", "swizzleA", "lda", "stride_a" \
    }
#define FLAGS_OF_D                                              \
    {                                                           \
        NULL, "d_type", "orderD", "swizzleD", "ldd", "stride_d" \
    }
#define FLAGS_OF_BIAS(presence)                        \
    {                                                  \
        presence, "bias_type", .stride = "bias_stride" \
    }

static const struct operand_flags flags_by_role[ROLE_LIMIT] = {
    [GEMMD_ROLE_A] = FLAGS_OF_A,
    [GEMMD_ROLE_X] = FLAGS_OF_A,
    [GEMMD_ROLE_B] = {NULL, "b_type", "orderB", "swizzleB", "ldb", "stride_b"},
    [GEMMD_ROLE_C] = {NULL, "c_type", "orderC", NULL, "ldc", "stride_c"},
    [GEMMD_ROLE_D] = FLAGS_OF_D,
    [GEMMD_ROLE_Y] = FLAGS_OF_D,
    [GEMMD_ROLE_AUX] = {"use_e", "aux_type", .ld = "lde", .stride = "stride_e"},
    [GEMMD_ROLE_BIAS] = FLAGS_OF_BIAS("bias_vector"),
    [GEMMD_ROLE_BIAS_GRADIENT] = FLAGS_OF_BIAS("bias_vector"),
    [GEMMD_ROLE_SUM_A] = FLAGS_OF_BIAS("bias_vector --bias_source a"),
    [GEMMD_ROLE_SUM_B] = FLAGS_OF_BIAS("bias_vector --bias_source b"),
    [GEMMD_ROLE_MEAN] = {"mean"},
    [GEMMD_ROLE_INVVAR] = {"invvar"},
    [GEMMD_ROLE_MASK] = {"mask"},
    [GEMMD_ROLE_ZERO_A] = {"zeroA"},
    [GEMMD_ROLE_ZERO_B] = {"zeroB"},
    [GEMMD_ROLE_SCALE_C] = {"scaleC"},
    [GEMMD_ROLE_SCALE_D] = {"scaleD"},
    [GEMMD_ROLE_SCALE_AUX] = {"scaleE"},
    [GEMMD_ROLE_ALPHA] = {"device_scalars"},
    [GEMMD_ROLE_ALPHA_VECTOR] = {"scaleAlpha_vector"},
    [GEMMD_ROLE_AMAX_D] = {"amaxD"},
};

#define SUM_ROLES \
    (ROLE_BIT(GEMMD_ROLE_BIAS_GRADIENT) | ROLE_BIT(GEMMD_ROLE_SUM_A) | ROLE_BIT(GEMMD_ROLE_SUM_B))

struct line {
    gemmd_problem problem;
    uint64_t roles;
    struct problem_text *out, settings;
};

static bool has(const struct line *line, gemmd_role role)
{
    return line->roles & ROLE_BIT(role);
}

bool bench_shares_operand(const gemmd_problem *problem, gemmd_role role)
{
    unsigned flags = operand_flags(problem, role);

    return role == GEMMD_ROLE_MASK || (flags & (UNBATCHED | PER_SEQUENCE)) ||
           !(flags & (MATRIX | OUTPUT));
}

const char *bench_scale_word(gemmd_scale_mode mode)
{
    static const char *const numbers[] = {
        [GEMMD_SCALE_SCALAR] = "1", [GEMMD_SCALE_VECTOR] = "2", [GEMMD_SCALE_BLOCK_32] = "3"};

    return mode < COUNT_OF(numbers) ? numbers[mode] : word_name(&scale_mode_words, mode);
}

static void add_switch(struct line *line, const char *flag, bool is_on)
{
    if (is_on)
        text_append(line->out, " --%s", flag);
}

static void add_word(struct line *line, const char *flag, const struct vocabulary *words,
                     uint32_t number)
{
    if (number)
        text_append(line->out, " --%s %s", flag, word_name(words, number));
}

static const char *type_suffix(gemmd_type type)
{
    return type == GEMMD_C32 || type == GEMMD_C64 ? "" : "_r";
}

static void add_type(struct line *line, const char *flag, gemmd_type type)
{
    add_word(line, flag, &type_words, type);
    text_append(line->out, "%s", type ? type_suffix(type) : "");
}

/* With --gradient the bias's flags describe a sum, and an activation becomes its gradient. */
static bool says_gradient(const struct line *line)
{
    if (line->problem.activation)
        return line->problem.activation_mode == GEMMD_GRADIENT;
    return (line->roles & SUM_ROLES) && !has(line, GEMMD_ROLE_BIAS);
}

/* The operands that no flag can bring about in this problem. */
static uint64_t roles_beyond_flags(const struct line *line)
{
    uint64_t roles = line->roles & SUM_ROLES;
    bool has_scaled = has(line, operation_of(&line->problem)->scaled_by_beta);

    if (says_gradient(line))
        roles &= roles - 1;
    if (!has(line, GEMMD_ROLE_ALPHA) || has(line, GEMMD_ROLE_BETA) != has_scaled)
        roles |= ROLE_BIT(GEMMD_ROLE_ALPHA) | ROLE_BIT(GEMMD_ROLE_BETA);
    if (line->problem.op == GEMMD_OP_ROPE)
        roles |= ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B) | ROLE_BIT(GEMMD_ROLE_KEYS) |
                 ROLE_BIT(GEMMD_ROLE_VALUES);
    return roles | ROLE_BIT(GEMMD_ROLE_LENGTHS) | ROLE_BIT(GEMMD_ROLE_SEEDS);
}

static void add_problem(struct line *line)
{
    const gemmd_problem *p = &line->problem;

    if (p->op != GEMMD_OP_MATMUL)
        text_append(line->out, " -f %s", word_name(&op_words, p->op));
    text_append(line->out, " -m %" PRIu64 " -n %" PRIu64, p->m, p->n);
    if (operation_of(p)->sizes & SIZE_BIT(GEMMD_SIZE_K))
        text_append(line->out, " -k %" PRIu64, p->k);
    text_append(line->out, " -r %s%s", word_name(&type_words, p->type), type_suffix(p->type));
    add_word(line, "transA", &transpose_words, p->trans_a);
    add_word(line, "transB", &transpose_words, p->trans_b);
    add_word(line, "order", &order_words, p->order);
    if (p->batch > 1)
        text_append(line->out, " --batch_count %" PRIu64 " --any_stride", p->batch);
    for (gemmd_size key = GEMMD_SIZE_OUTER_BATCH; key < GEMMD_SIZE_M + SIZE_COUNT; key++)
        if (*problem_size(p, key) > (key == GEMMD_SIZE_OUTER_BATCH))
            text_append(&line->settings, " %s=%" PRIu64, word_name(&size_words, key),
                        *problem_size(p, key));
    if (p->pairing)
        text_append(&line->settings, " pairing=%s", word_name(&pairing_words, p->pairing));
    if (p->function)
        text_append(&line->settings, " function=%s", word_name(&function_words, p->function));
}

static void add_modes(struct line *line)
{
    const gemmd_problem *p = &line->problem;
    unsigned constants = constants_taken(p, line->roles);

    if (p->compute_a == GEMMD_TF32 && p->compute_b == GEMMD_TF32) {
        add_type(line, "compute_type", GEMMD_TF32);
    } else {
        add_type(line, "compute_input_typeA", p->compute_a);
        add_type(line, "compute_input_typeB", p->compute_b);
    }
    add_word(line, "activation_type", &activation_words, p->activation);
    add_switch(line, "gated", p->activation_mode == GEMMD_GATED);
    add_switch(line, "gradient", says_gradient(line));
    add_word(line, "bias_axis", &axis_words, p->bias_axis);
    add_switch(line, "causal", p->masking == GEMMD_CAUSAL);
    add_switch(line, "constant_a", constants & SCALAR_BIT(GEMMD_SCALAR_CONSTANT_A));
    add_switch(line, "constant_b", constants & SCALAR_BIT(GEMMD_SCALAR_CONSTANT_B));
    add_switch(line, "no_gamma",
               operand_flags(p, GEMMD_ROLE_GAMMA) && !has(line, GEMMD_ROLE_GAMMA));
    if (has(line, GEMMD_ROLE_SCALE_A))
        text_append(line->out, " --scaleA %s", bench_scale_word(p->scale_a_mode));
    if (has(line, GEMMD_ROLE_SCALE_B))
        text_append(line->out, " --scaleB %s", bench_scale_word(p->scale_b_mode));
}

static bool has_default_type(const gemmd_problem *problem, gemmd_role role)
{
    gemmd_problem bare = *problem;
    gemmd_type *own = &problem_layout(&bare, role)->type, given = *own, otherwise;
    struct reason unused;

    *own = 0;
    return !given ||
           (operand_type(&bare, role, &otherwise, &unused) == GEMMD_OK && otherwise == given);
}

static void set_word(struct line *line, gemmd_role role, const char *member, const char *word)
{
    text_append(&line->settings, " %s.%s=%s", word_name(&role_words, role), member, word);
}

static void add_count(struct line *line, const char *flag, gemmd_role role, const char *member,
                      uint64_t count)
{
    if (flag)
        text_append(line->out, " --%s %" PRIu64, flag, count);
    else
        text_append(&line->settings, " %s.%s=%" PRIu64, word_name(&role_words, role), member,
                    count);
}

static void add_layout(struct line *line, gemmd_role role, const struct operand_flags *flags)
{
    const gemmd_layout *layout = problem_layout(&line->problem, role);

    if (layout->order > GEMMD_ROW_MAJOR)
        add_switch(line, flags->swizzle, true);
    else if (flags->order)
        add_word(line, flags->order, &order_words, layout->order);
    else if (layout->order)
        set_word(line, role, "order", word_name(&order_words, layout->order));
    if (layout->ld == GEMMD_BROADCAST && (role == GEMMD_ROLE_C || role == GEMMD_ROLE_MASK))
        add_switch(line, "broadcast", true);
    else if (layout->ld == GEMMD_BROADCAST)
        add_count(line, NULL, role, "ld", layout->ld);
    else if (layout->ld)
        add_count(line, flags->ld, role, "ld", layout->ld);
    if (layout->batch_stride ||
        (line->problem.batch > 1 && !bench_shares_operand(&line->problem, role)))
        add_count(line, flags->stride, role, "batch_stride", layout->batch_stride);
    if (layout->outer_stride)
        add_count(line, NULL, role, "outer_stride", layout->outer_stride);
}

/* In --set, naming an operand's type is what says that it is there. */
static void add_operand(struct line *line, gemmd_role role)
{
    static const struct operand_flags none;
    bool is_beyond = roles_beyond_flags(line) & ROLE_BIT(role);
    const struct operand_flags *flags = is_beyond ? &none : &flags_by_role[role];
    gemmd_type type = problem_layout(&line->problem, role)->type;

    add_switch(line, flags->presence, flags->presence);
    if (is_beyond || !has_default_type(&line->problem, role)) {
        if (flags->type)
            add_type(line, flags->type, type);
        else
            set_word(line, role, "type", word_name(&type_words, type));
    }
    add_layout(line, role, flags);
}

static void add_number(struct line *line, const char *flag, double value, double by_default)
{
    char brief[32];

    if (value == by_default)
        return;
    snprintf(brief, sizeof brief, "%g", value);
    if (strtod(brief, NULL) != value)
        snprintf(brief, sizeof brief, "%.17g", value);
    text_append(line->out, " --%s %s", flag, brief);
}

/* No flag takes NaN, which changes nothing about the work to be done. */
static double scalar_or(const double *scalars, gemmd_scalar key, double otherwise)
{
    return scalars && !isnan(scalars[SCALAR_INDEX(key)]) ? scalars[SCALAR_INDEX(key)] : otherwise;
}

static void add_scalars(struct line *line, const double *scalars)
{
    const struct op_descriptor *op = operation_of(&line->problem);

    if (op->scalars & SCALAR_BIT(GEMMD_SCALAR_ALPHA))
        add_number(line, "alpha", scalar_or(scalars, GEMMD_SCALAR_ALPHA, 1), 1);
    if (has(line, op->scaled_by_beta))
        add_number(line, "beta", scalar_or(scalars, GEMMD_SCALAR_BETA, 1), 0);
    if (is_complex(&line->problem)) {
        add_number(line, "alphai", scalar_or(scalars, GEMMD_SCALAR_ALPHA_IMAG, 0), 0);
        add_number(line, "betai", scalar_or(scalars, GEMMD_SCALAR_BETA_IMAG, 0), 0);
    }
    if (op->scalars & SCALAR_BIT(GEMMD_SCALAR_EPSILON))
        add_number(line, "epsilon", scalar_or(scalars, GEMMD_SCALAR_EPSILON, 1e-5), 1e-5);
    if (line->problem.activation == GEMMD_ACT_CLAMP) {
        add_number(line, "activation_arg1", scalar_or(scalars, GEMMD_SCALAR_CLAMP_MIN, -INFINITY),
                   0);
        add_number(line, "activation_arg2", scalar_or(scalars, GEMMD_SCALAR_CLAMP_MAX, INFINITY),
                   INFINITY);
    }
}

void bench_line(const struct problem_key *key, const double scalars[SCALAR_COUNT],
                struct problem_text *out)
{
    struct line line = {.roles = key->roles, .out = out};
    const char *separator = " unaligned=";

    key_problem(key, &line.problem);
    COPY_TEXT(out->text, "gemmctl bench");
    if (operation_of(&line.problem)->only_moves_data) {
        text_append(out, " -f %s -n %" PRIu64, word_name(&op_words, line.problem.op),
                    line.problem.n);
    } else {
        add_problem(&line);
        add_modes(&line);
        add_scalars(&line, scalars);
        FOR_EACH_ROLE_IN(role, key->roles)
            add_operand(&line, role);
    }
    FOR_EACH_ROLE_IN(role, key->unaligned_roles) {
        text_append(&line.settings, "%s%s", separator, word_name(&role_words, role));
        separator = ",";
    }
    if (*line.settings.text)
        text_append(out, " --set '%s'", line.settings.text + 1);
}
