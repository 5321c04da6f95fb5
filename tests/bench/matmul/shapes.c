/* A list of products through the daemon, beside cuBLASLt in this process. */
#include <math.h>

#include "tests/bench/matmul/floor.h"
#include "tests/bench/matmul/measure.h"

/* In microseconds. */
struct result {
    const struct shape *shape;
    double their_first, their_best, untuned, best, floor;
};

static void report(const struct result *result, const struct candidate_set *ours, FILE *csv)
{
    bool is_wrong = ours->first.is_wrong || ours->best.is_wrong;

    printf("%-38s %8.2f %8.2f %8.2f %8.2f %8.2f %6.3f %s%s\n", result->shape->line,
           result->their_first, result->their_best, result->untuned, result->best, result->floor,
           result->their_first / result->best, ours->best.name, is_wrong ? " WRONG" : "");
    if (csv)
        fprintf(csv, "%s,%.3f,%.3f,%.3f,%.3f,%.3f,%s,%s,%d\n", result->shape->line,
                result->their_first, result->their_best, result->untuned, result->best,
                result->floor, ours->first.name, ours->best.name, is_wrong);
}

static struct result compare(const struct shape *shape, const struct options *options)
{
    static struct candidate_set ours, theirs;
    struct workload workload = {shape->problem, .has_peer = true};
    struct candidate *finalists[] = {&theirs.first, &ours.first, &theirs.best, &ours.best};
    double flops_per_us = peak_flops_per_us(shape), bytes_per_us = peak_bytes_per_us();

    workload_place(&workload, 0);
    candidate_set_screen(&theirs, &workload, THEIRS, options);
    candidate_set_screen(&ours, &workload, OURS, options);
    candidate_set_survey(&theirs, shape->line, options);
    candidate_set_survey(&ours, shape->line, options);
    time_interleaved(finalists, COUNT_OF(finalists), options);

    struct result result = {shape,
                            theirs.first.us,
                            theirs.best.us,
                            ours.first.us,
                            ours.best.us,
                            fmax(workload_flops(&workload) / flops_per_us,
                                 (double)workload_bytes(&workload) / bytes_per_us)};
    report(&result, &ours, options->csv);
    candidate_set_free(&theirs);
    workload_free(&workload);
    return result;
}

/* NULL stands for all classes. */
static void summarise_class(const struct result *results, size_t count, const char *class)
{
    double first = 0, best = 0, untuned = 0, floor = 0, members = 0;

    for (const struct result *result = results; result < results + count; result++) {
        if (class && strcmp(result->shape->class, class) != 0)
            continue;
        first += log(result->their_first / result->best);
        best += log(result->their_best / result->best);
        untuned += log(result->untuned / result->best);
        floor += log(result->floor / result->best);
        members++;
    }
    printf("%-38s %8.3f %8.3f %8.3f %8s %8.3f\n", class ? class : "all", exp(first / members),
           exp(best / members), exp(untuned / members), "", exp(floor / members));
}

static void summarise(const struct result *results, size_t count)
{
    const struct result *worst = results;

    printf("\ngeometric means over our best:\n");
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;

        while (strcmp(results[first].shape->class, results[i].shape->class) != 0)
            first++;
        if (first == i)
            summarise_class(results, count, results[i].shape->class);
        if (results[i].their_first / results[i].best < worst->their_first / worst->best)
            worst = &results[i];
    }
    summarise_class(results, count, NULL);
    printf("the worst ratio is %.3f, on %s\n", worst->their_first / worst->best,
           worst->shape->line);
}

static void write_headings(const struct options *options)
{
    printf("%-38s %8s %8s %8s %8s %8s %6s\n", "microseconds", "Lt first", "Lt best", "untuned",
           "best", "floor", "ratio");
    if (options->csv)
        fprintf(options->csv,
                SHAPE_COLUMNS ",cublaslt_first_us,cublaslt_best_us,untuned_us,best_us,"
                              "floor_us,untuned_solution,best_solution,wrong\n");
    if (options->survey)
        fprintf(options->survey, SHAPE_COLUMNS "," SURVEY_COLUMNS "\n");
}

int main(int argc, char **argv)
{
    static struct shape shapes[MAX_SHAPES];
    static struct result results[MAX_SHAPES];
    struct options options = options_parse(argc, argv);
    struct path usual_list = built_file("bench/shapes.csv");
    size_t count = shape_list_read(options.shapes ? options.shapes : usual_list.text, shapes);
    size_t done = 0;

    testbed_open();
    write_headings(&options);
    for (size_t i = 0; i < count; i++)
        if (options_want_case(&options, shapes[i].line))
            results[done++] = compare(&shapes[i], &options);
    if (done == 0)
        give_up("there is no shape to run");
    summarise(results, done);
    printf("%u wrong results\n", wrong_results());
    return testbed_close() != 0 || wrong_results() > 0;
}
