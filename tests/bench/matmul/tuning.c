/* bench_tuning: how near each way of choosing a solution comes to the best of all, by this
 * benchmark's own timing. The ways are the cost model, the tuning result of a neighbouring size,
 * and tuning the problem itself. */
#include <math.h>

#include "kernels/ops/problem_text.h"
#include "tests/bench/common/shape_list.h"
#include "tests/bench/matmul/measure.h"
#include "tests/support/admin_calls.h"

/* Nearly as far as a size can be from a tuned one without being tuned itself. */
#define NEIGHBOUR_FACTOR 1.17

enum selection_method {
    BY_MODEL,
    BY_NEIGHBOUR,
    BY_TUNING,
    METHOD_COUNT
};

struct totals {
    double logs[METHOD_COUNT], worst[METHOD_COUNT], tuning_ms;
    unsigned count;
};

static void tune(const gemmd_problem *problem)
{
    struct problem_text text;
    struct problem_key key;
    struct reason why;

    if (key_of_problem(problem, 0, &key, &why) != GEMMD_OK)
        give_up("%s", why.text);
    key_to_text(&key, &text);
    must(daemon_tune(&fixture.daemon, text.text, NULL));
}

/* With fewer tokens if it can be, in steps that keep the alignment. */
static gemmd_problem neighbour_of(gemmd_problem problem)
{
    uint64_t step = (uint64_t)ceil((double)problem.n * (1 - 1 / NEIGHBOUR_FACTOR));

    problem.n = problem.n == 1 ? 2 : problem.n - (step >= 16 ? step / 16 * 16 : step);
    if (problem.batch > 1) {
        problem.b.batch_stride = problem.n * problem.k;
        problem.d.batch_stride = problem.n * problem.m;
    }
    return problem;
}

static struct candidate current_choice(const struct workload *workload)
{
    struct candidate candidate = {workload, SIDE_GEMMD};
    const char *name;
    gemmd_plan plan;

    must(gemmd_plan_create(fixture.conn, &workload->problem, NULL, &plan));
    must(gemmd_plan_solution(plan, 0, &name));
    COPY_TEXT(candidate.name, name);
    must(gemmd_plan_destroy(plan));
    return candidate;
}

/* A solution is timed once however many chose it, and the best is the fastest of them all. */
static double time_distinct(struct candidate *candidates, unsigned count,
                            const struct options *options)
{
    struct candidate *distinct[METHOD_COUNT + 1], *first_alike[METHOD_COUNT + 1];
    unsigned distinct_count = 0;
    double best_us = INFINITY;

    for (unsigned i = 0; i < count; i++) {
        for (first_alike[i] = candidates; strcmp(first_alike[i]->name, candidates[i].name) != 0;)
            first_alike[i]++;
        if (first_alike[i] == &candidates[i])
            distinct[distinct_count++] = &candidates[i];
        candidates[i].us = candidates[count - 1].us;
    }
    time_interleaved(distinct, distinct_count, options);
    for (unsigned i = 0; i < count; i++) {
        candidates[i].us = first_alike[i]->us;
        best_us = fmin(best_us, candidates[i].us);
    }
    return best_us;
}

static void compare(const struct shape *shape, const struct options *options, struct totals *totals)
{
    static struct candidate_set set;
    struct workload workload = {shape->problem};
    struct candidate candidates[METHOD_COUNT + 1];

    workload_place(&workload, 0);
    daemon_forget(&fixture.daemon, "");
    candidate_set_screen(&set, &workload, SIDE_GEMMD, options);
    candidates[METHOD_COUNT] = set.best;
    candidates[BY_MODEL] = current_choice(&workload);
    tune((gemmd_problem[]){neighbour_of(workload.problem)});
    candidates[BY_NEIGHBOUR] = current_choice(&workload);

    int64_t start_ns = monotonic_ns();
    tune(&workload.problem);
    double tuning_ms = us_since(start_ns) / 1000;
    candidates[BY_TUNING] = current_choice(&workload);

    double best_us = time_distinct(candidates, COUNT_OF(candidates), options);
    printf("%-38s %8.2f", shape->line, best_us);
    for (int i = 0; i < METHOD_COUNT; i++) {
        printf(" %9.3f", candidates[i].us / best_us);
        totals->logs[i] += log(candidates[i].us / best_us);
        totals->worst[i] = fmax(totals->worst[i], candidates[i].us / best_us);
    }
    printf(" %9.0f %s %s\n", tuning_ms, candidates[BY_TUNING].name, set.best.name);
    totals->tuning_ms += tuning_ms;
    totals->count++;
    workload_free(&workload);
}

int main(int argc, char **argv)
{
    static struct shape shapes[MAX_SHAPES];
    struct options options = options_parse(argc, argv);
    struct path default_list = built_file("bench/shapes.csv");
    size_t count = shape_list_read(options.shapes ? options.shapes : default_list.text, shapes);
    struct totals totals = {0};

    fixture_open();
    printf("%-38s %8s %9s %9s %9s %9s\n", "time over the best's", "best, us", "model", "neighbour",
           "tuned", "tuning ms");
    for (size_t i = 0; i < count; i++)
        if (options_want_case(&options, shapes[i].line))
            compare(&shapes[i], &options, &totals);
    if (totals.count == 0)
        give_up("there is no shape to run");
    printf("%-47s", "geometric mean");
    for (int i = 0; i < METHOD_COUNT; i++)
        printf(" %9.3f", exp(totals.logs[i] / totals.count));
    printf(" %9.0f\n%-47s", totals.tuning_ms / totals.count, "worst");
    for (int i = 0; i < METHOD_COUNT; i++)
        printf(" %9.3f", totals.worst[i]);
    printf("\n%u wrong results\n", wrong_results());
    return fixture_close() != 0 || wrong_results() > 0;
}
