/* The two programs in this folder compare the cost models with measured times. estimates.c
 * prints both for unusual problems, on any device.
 *
 * This one fits the constants of Hopper's models, which are called *rates*. Its input is a
 * *survey*: the file from `bench_shapes --survey`, with the time of every solution on every
 * shape, usually those of fitted_shapes.csv. It is linked with the real models, compiled so that
 * their rates are variables (fitted_rate.h), and needs no GPU. It changes one rate at a time,
 * and keeps each change that lowers the loss. The loss is mainly the *regret*, which is how much
 * slower the model's choice is than the best solution. At the end it prints the changed lines
 * for the models' rates.h. */
#include <math.h>
#include <stdlib.h>

#include "kernels/ops/problem_check.h"
#include "kernels/ops/solution.h"
#include "tests/bench/common/harness.h"
#include "tests/bench/common/shape_list.h"
#include "tests/bench/cost_model/fitted_rate.h"
#include "tests/support/hopper_cards.h"
#include "tests/support/hopper_families.h"

#define MAX_SURVEYED_SOLUTIONS 160

#define MAX_RATES 160

/* The loss is smoothed by weighting every solution with a softmin of the estimates' logarithms.
 * Estimates about this close have similar weights. */
#define SOFTMIN_TEMPERATURE 0.015

/* Slicing, merging and the watchdog need the estimates themselves, and not only their order. */
#define ERROR_WEIGHT 0.25
#define SLOW_SOLUTION_WEIGHT 0.15
#define SLOW_SOLUTION_RATIO 1.5

/* A rate that no shape depends on stays as it is. */
#define CHANGE_WEIGHT 3e-4

#define POOR_CHOICE 1.1

struct surveyed_shape {
    struct shape shape;
    struct call call;
    struct target target;
    unsigned count;
    const struct solution *solutions[MAX_SURVEYED_SOLUTIONS];
    double ns[MAX_SURVEYED_SOLUTIONS];
};

struct survey {
    size_t count;
    struct surveyed_shape shapes[MAX_SHAPES];
};

enum column {
    RANK,
    SOLUTION,
    MICROSECONDS,
    IS_WRONG,
    COLUMN_COUNT
};

static const struct solution *solution_named(const char *name)
{
    static const struct family *const families[] = {&hopper_batched_family, &hopper_matmul_family,
                                                    &hopper_tokens_family, &hopper_wide_family};

    for (size_t f = 0; f < COUNT_OF(families); f++)
        for (size_t i = 0; i < families[f]->solution_count; i++)
            if (strcmp(families[f]->solutions[i].name, name) == 0)
                return &families[f]->solutions[i];
    return NULL;
}

/* Leaves the shape's columns in the line. */
static bool cut_last_columns(char *line, char *cells[COLUMN_COUNT])
{
    for (int i = COLUMN_COUNT - 1; i >= 0; i--) {
        if (!(cells[i] = strrchr(line, ',')))
            return false;
        *cells[i]++ = '\0';
    }
    return true;
}

static struct surveyed_shape *add_shape(struct survey *survey, char *line,
                                        const struct target *target)
{
    struct surveyed_shape *added = &survey->shapes[survey->count];
    struct reason why;

    if (survey->count++ == MAX_SHAPES || !shape_parse(line, &added->shape))
        return NULL;

    gemmd_problem problem = added->shape.problem;
    problem.struct_size = sizeof problem;
    problem.op = GEMMD_OP_MATMUL;
    problem.a.batch_stride = problem.m * problem.k;
    problem.b.batch_stride = problem.n * problem.k;
    problem.d.batch_stride = problem.m * problem.n;
    if (problem_check(&problem, &why) != GEMMD_OK)
        return NULL;
    call_for_ranking(&problem, &added->call);
    added->target = *target;
    return added;
}

static void add_time(struct surveyed_shape *shape, const struct solution *solution, double us)
{
    if (us > 0 && shape->count < MAX_SURVEYED_SOLUTIONS &&
        solution->supports(solution, &shape->call)) {
        shape->solutions[shape->count] = solution;
        shape->ns[shape->count++] = us * NS_PER_US;
    }
}

/* Adds a file's shapes, which were timed on this target. Exits if the file is wrong. */
static void survey_read(struct survey *survey, const char *path, const struct target *target)
{
    FILE *file = fopen(path, "re");
    struct surveyed_shape *shape = NULL;
    char line[256], *cells[COLUMN_COUNT];

    if (!file)
        give_up("cannot read %s: %m", path);
    for (int number = 1; fgets(line, sizeof line, file); number++) {
        if (!cut_last_columns(line, cells))
            give_up("line %d of %s has too few columns for a survey", number, path);

        const struct solution *solution = solution_named(cells[SOLUTION]);
        if (!solution)
            continue;
        if (!shape || strcmp(shape->shape.line, line) != 0)
            shape = add_shape(survey, line, target);
        if (!shape)
            give_up("line %d of %s has an invalid shape, or one too many", number, path);
        add_time(shape, solution, strtod(cells[MICROSECONDS], NULL));
    }
    fclose(file);
}

static struct rate {
    const char *name;
    double *value, first, step;
} rates[MAX_RATES];
static size_t rate_count;

static struct survey survey;

void register_rate(const char *name, double *value)
{
    if (rate_count == MAX_RATES)
        give_up("there are more than %d rates", MAX_RATES);
    rates[rate_count++] = (struct rate){name, value, *value, 0.2};
}

/* Each is the logarithm of a ratio. The regret is the chosen solution's time over the best, the
 * smoothed regret is its mean under the softmin's weights, in which a poor choice counts double,
 * and the error compares estimates with times. */
struct score {
    double regret, smoothed_regret, error;
    const struct solution *choice;
};

static struct score score_shape(const struct surveyed_shape *shape)
{
    double estimates[MAX_SURVEYED_SOLUTIONS], best_ns = INFINITY, chances = 0, weights = 0;
    struct score score = {0};
    unsigned chosen = 0, count = shape->count;

    for (unsigned i = 0; i < count; i++) {
        const struct solution *solution = shape->solutions[i];

        estimates[i] = log(solution->estimate_ns(solution, &shape->call, &shape->target));
        best_ns = fmin(best_ns, shape->ns[i]);
        chosen = estimates[i] < estimates[chosen] ? i : chosen;
    }
    for (unsigned i = 0; i < count; i++) {
        double chance = exp((estimates[chosen] - estimates[i]) / SOFTMIN_TEMPERATURE);
        double regret = log(shape->ns[i] / best_ns);
        double weight = shape->ns[i] < SLOW_SOLUTION_RATIO * best_ns ? 1 : SLOW_SOLUTION_WEIGHT;

        chances += chance;
        weights += weight;
        score.smoothed_regret += chance * regret * (1 + regret / log(POOR_CHOICE));
        score.error += weight * fabs(estimates[i] - log(shape->ns[i]));
    }
    return count ? (struct score){log(shape->ns[chosen] / best_ns), score.smoothed_regret / chances,
                                  score.error / weights, shape->solutions[chosen]}
                 : score;
}

static struct score score_survey(void)
{
    struct score mean = {0};

    for (size_t i = 0; i < survey.count; i++) {
        struct score score = score_shape(&survey.shapes[i]);

        mean.regret += score.regret / (double)survey.count;
        mean.smoothed_regret += score.smoothed_regret / (double)survey.count;
        mean.error += score.error / (double)survey.count;
    }
    return mean;
}

static double loss(void)
{
    struct score score = score_survey();
    double change = 0;

    for (size_t i = 0; i < rate_count; i++)
        change += fabs(log(*rates[i].value / rates[i].first));
    return score.smoothed_regret + ERROR_WEIGHT * score.error + CHANGE_WEIGHT * change;
}

/* A step that helps grows, and one that does not turns round and shrinks. */
static double try_step(struct rate *rate, double min_loss)
{
    double before = *rate->value;

    *rate->value *= exp(rate->step);

    double now = loss();
    if (now < min_loss) {
        rate->step = copysign(fmin(2 * fabs(rate->step), 1), rate->step);
        return now;
    }
    *rate->value = before;
    rate->step = fabs(rate->step) < 0.003 ? -copysign(0.6, rate->step) : -0.6 * rate->step;
    return min_loss;
}

static void list_poor_choices(void)
{
    for (const struct surveyed_shape *shape = survey.shapes; shape < survey.shapes + survey.count;
         shape++) {
        struct score score = score_shape(shape);

        if (score.choice && exp(score.regret) > POOR_CHOICE)
            printf("%.2f %s by %s\n", exp(score.regret), shape->shape.line, score.choice->name);
    }
}

static void report(const char *when)
{
    struct score score = score_survey();

    printf(
        "%s: on %zu shapes the choice takes %.3f of the best time, and estimates are %.0f%% out\n",
        when, survey.count, exp(score.regret), 100 * expm1(score.error));
}

static struct target target_of(const char *card)
{
    if (strcmp(card, "h100") != 0 && strcmp(card, "h200") != 0)
        give_up("the card is %s but must be h100 or h200", card);
    return hopper_target(strcmp(card, "h100") == 0 ? H100_BYTES_PER_NS : H200_BYTES_PER_NS);
}

int main(int argc, char **argv)
{
    if (argc < 4 || argc % 2)
        give_up("usage: %s ROUNDS {h100|h200} SURVEY.csv [{h100|h200} SURVEY.csv]...", argv[0]);
    for (int i = 2; i < argc; i += 2)
        survey_read(&survey, argv[i + 1], (struct target[]){target_of(argv[i])});
    report("before");

    double min_loss = loss();
    for (long round = strtol(argv[1], NULL, 10); round > 0; round--)
        for (size_t i = 0; i < rate_count; i++)
            min_loss = try_step(&rates[i], min_loss);
    for (size_t i = 0; i < rate_count; i++)
        if (*rates[i].value != rates[i].first)
            printf("RATE(%s, %.4g)\n", rates[i].name, *rates[i].value);
    list_poor_choices();
    report("after");
    return 0;
}
