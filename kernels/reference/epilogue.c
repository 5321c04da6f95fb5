#include "kernels/reference/epilogue.h"

#include <math.h>

#include "kernels/reference/numbers.h"

/* No activation is steeper, and none's slope changes faster. */
#define STEEPEST 1.13

/* What an activation that needs exp() may lose, in steps of its argument or of 1. */
#define CURVE_STEPS 8

static bool is_whole(double value)
{
    return value == rint(value);
}

struct precision precision_of(const struct sample *sample)
{
    const struct recipe *recipe = &sample->recipe;
    gemmd_type a = sample->images[GEMMD_ROLE_A].type;
    bool is_exact = recipe->fill == FILL_INTEGERS && !recipe->has_inexact_sums &&
                    is_whole(4 * recipe->alpha) && is_whole(4 * recipe->beta) &&
                    is_whole(4 * recipe->clamp_min) && is_whole(4 * recipe->clamp_max) &&
                    is_whole(4 * recipe->alpha_imag) && is_whole(4 * recipe->beta_imag);

    return (struct precision){
        a == GEMMD_F64 || a == GEMMD_C64 || is_integer_product(&recipe->problem) ? F64_STEP
                                                                                 : F32_STEP,
        is_exact ? 0x1p19 : 0};
}

/* Each addition errs by at most a step of the sum of the magnitudes. Over data of mixed signs the
 * errors mostly cancel, so for many terms a multiple of the count's root is allowed. */
struct estimate estimate_sum(struct precision precision, double sum, double magnitude,
                             uint64_t count)
{
    double steps = fmin((double)count, 4 * sqrt((double)count)) + 2;

    return (struct estimate){
        sum, magnitude < precision.exact_below ? 0 : steps * precision.step * magnitude};
}

static struct estimate rounded(struct precision precision, double value, double error, double size)
{
    return (struct estimate){
        value, error == 0 && size < precision.exact_below ? 0 : error + precision.step * size};
}

struct estimate estimate_product(struct precision precision, struct estimate a, struct estimate b)
{
    return rounded(precision, a.value * b.value,
                   a.error * fabs(b.value) + b.error * (fabs(a.value) + a.error),
                   fabs(a.value * b.value));
}

static struct estimate times(struct precision precision, struct estimate a, double factor)
{
    return factor == 1 ? a : estimate_product(precision, a, (struct estimate){factor, 0});
}

static struct estimate plus(struct precision precision, struct estimate a, struct estimate b)
{
    if (b.value == 0)
        return a;
    return rounded(precision, a.value + b.value, a.error + b.error, fabs(a.value) + fabs(b.value));
}

bool is_scaled_first(const struct sample *sample, gemmd_role input)
{
    const gemmd_problem *p = &sample->recipe.problem;
    gemmd_type round_to = input_rounding(p, input);

    return (input == GEMMD_ROLE_A ? p->scale_a_mode : p->scale_b_mode) > GEMMD_SCALE_VECTOR ||
           (round_to && number_bits(round_to) < number_bits(sample->images[input].type));
}

static struct estimate scaled_sum(const struct sample *sample, struct precision precision,
                                  struct cell cell, struct estimate t)
{
    double device_value = value_or(sample, GEMMD_ROLE_ALPHA, cell, 1),
           own = value_or(sample, GEMMD_ROLE_ALPHA_VECTOR, cell, 1);

    if (sample->recipe.alpha == 0 || device_value == 0 || own == 0 || sample->recipe.problem.k == 0)
        return (struct estimate){0, 0};
    t = times(precision, times(precision, times(precision, t, sample->recipe.alpha), device_value),
              own);
    if (!is_scaled_first(sample, GEMMD_ROLE_A))
        t = times(precision, t, value_or(sample, GEMMD_ROLE_SCALE_A, cell, 1));
    cell.row = cell.col;
    if (!is_scaled_first(sample, GEMMD_ROLE_B))
        t = times(precision, t, value_or(sample, GEMMD_ROLE_SCALE_B, cell, 1));
    return t;
}

struct estimate before_activation(const struct sample *sample, struct precision precision,
                                  struct cell cell, struct estimate sum)
{
    struct estimate t = scaled_sum(sample, precision, cell, sum);
    double device_value = value_or(sample, GEMMD_ROLE_BETA, cell, 1);

    if (sample->recipe.beta != 0 && device_value != 0) {
        struct estimate c = {image_get(&sample->images[GEMMD_ROLE_C], cell), 0};

        c = times(precision, times(precision, c, sample->recipe.beta), device_value);
        t = plus(precision, t, times(precision, c, value_or(sample, GEMMD_ROLE_SCALE_C, cell, 1)));
    }
    return plus(precision, t, (struct estimate){value_or(sample, GEMMD_ROLE_BIAS, cell, 0), 0});
}

struct point {
    double value, slope;
};

static struct point activation_at(const struct recipe *recipe, double x)
{
    double root = sqrt(2 / M_PI), u = root * (x + 0.044715 * x * x * x);

    switch (recipe->problem.activation) {
    case GEMMD_ACT_RELU:
        return (struct point){x > 0 ? x : 0, x > 0};
    case GEMMD_ACT_GELU:
        return (struct point){0.5 * x * (1 + tanh(u)),
                              0.5 * (1 + tanh(u)) +
                                  0.5 * root * (x + 3 * 0.044715 * x * x * x) / pow(cosh(u), 2)};
    case GEMMD_ACT_GELU_ERF:
        return (struct point){0.5 * x * erfc(-x / sqrt(2)),
                              0.5 * erfc(-x / sqrt(2)) + 0.5 * root * x * exp(-x * x / 2)};
    case GEMMD_ACT_SWISH:
        return (struct point){x / (1 + exp(-x)), 1 / (1 + exp(-x)) + x / (2 + 2 * cosh(x))};
    case GEMMD_ACT_SIGMOID:
        return (struct point){1 / (1 + exp(-x)), 1 / (2 + 2 * cosh(x))};
    default:
        return (struct point){isnan(x) ? recipe->clamp_min
                                       : fmax(recipe->clamp_min, fmin(x, recipe->clamp_max)),
                              x > recipe->clamp_min && x < recipe->clamp_max};
    }
}

struct estimate activated(const struct sample *sample, struct precision precision, struct cell cell,
                          struct estimate t)
{
    const struct recipe *recipe = &sample->recipe;
    gemmd_activation activation = recipe->problem.activation;
    double curve = activation == GEMMD_ACT_RELU || activation == GEMMD_ACT_CLAMP
                       ? 0
                       : CURVE_STEPS * precision.step;

    if (activation == GEMMD_ACT_NONE)
        return t;
    if (recipe->problem.activation_mode != GEMMD_GRADIENT) {
        double y = activation_at(recipe, t.value).value,
               size = activation == GEMMD_ACT_SIGMOID ? 1 : fabs(t.value);

        return rounded(precision, y, STEEPEST * t.error + (curve ? curve * size : 0), fabs(y));
    }

    double x = image_get(&sample->images[GEMMD_ROLE_AUX], cell) *
               value_or(sample, GEMMD_ROLE_SCALE_AUX, cell, 1);
    return estimate_product(
        precision, t,
        (struct estimate){activation_at(recipe, x).slope, curve * (2 + pow(fabs(x), 3))});
}
