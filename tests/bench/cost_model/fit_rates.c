/* Fits Hopper's cost models to surveys, and prints the lines for their rates.h. */
#include <math.h>
#include <stdlib.h>

#include "tests/bench/common/harness.h"
#include "tests/bench/cost_model/fitted_rate.h"
#include "tests/bench/cost_model/survey.h"
#include "tests/support/hopper_cards.h"

#define MAX_RATES 128

/* Estimates this close, as a ratio's logarithm, count as a doubtful choice. That smooths the loss.
 */
#define SOFTMIN_TEMPERATURE 0.015

/* Slicing, merging and the watchdog need the estimates themselves, and not only their order. */
#define ERROR_WEIGHT 0.25
#define SLOW_SOLUTION_WEIGHT 0.15
#define SLOW_SOLUTION_RATIO 1.5

/* A rate that no shape depends on stays as it is. */
#define CHANGE_WEIGHT 3e-4

#define POOR_CHOICE 1.1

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

/* Logarithms of ratios: the chosen solution's time to the best, that with doubt, and an estimate to
 * its time. */
struct score {
    double regret, smoothed_regret, error;
    const struct solution *choice;
};

static struct score score_shape(const struct surveyed_shape *shape)
{
    double estimates[MAX_SURVEYED_SOLUTIONS], best_ns = INFINITY, chances = 0, weights = 0;
    struct score score = {0};
    unsigned chosen = 0;

    for (unsigned i = 0; i < shape->count; i++) {
        const struct solution *solution = shape->solutions[i];

        estimates[i] = log(solution->estimate_ns(solution, &shape->call, &shape->target));
        best_ns = fmin(best_ns, shape->ns[i]);
        chosen = estimates[i] < estimates[chosen] ? i : chosen;
    }
    for (unsigned i = 0; i < shape->count; i++) {
        double chance = exp((estimates[chosen] - estimates[i]) / SOFTMIN_TEMPERATURE);
        double weight = shape->ns[i] < SLOW_SOLUTION_RATIO * best_ns ? 1 : SLOW_SOLUTION_WEIGHT;

        chances += chance;
        weights += weight;
        score.smoothed_regret += chance * log(shape->ns[i] / best_ns);
        score.error += weight * fabs(estimates[i] - log(shape->ns[i]));
    }
    return shape->count
               ? (struct score){log(shape->ns[chosen] / best_ns), score.smoothed_regret / chances,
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
