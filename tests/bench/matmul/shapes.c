/* bench_shapes: a list of products through the daemon, beside cuBLASLt in this process. It also
 * gives each product's minimum time, from the card's measured peak arithmetic rate and
 * bandwidth. The output calls that the floor. */
#include <math.h>

#include "proto/words.h"
#include "tests/bench/common/shape_list.h"
#include "tests/bench/matmul/measure.h"

#define COPY_BYTES (UINT64_C(2) << 30)

static double measure_peak(const gemmd_problem *like)
{
    static struct candidate_set set;
    /* 8448 is 64 x 132, which gives a Hopper card whole waves of tiles. */
    struct workload workload = {{.type = like->type,
                                 .m = 8448,
                                 .n = 4096,
                                 .k = 4096,
                                 .trans_a = GEMMD_TRANS,
                                 .compute_a = like->compute_a,
                                 .compute_b = like->compute_b,
                                 .d.type = like->d.type},
                                .runs_on_cublaslt = true};

    workload_place(&workload, 0);
    candidate_set_screen(&set, &workload, SIDE_CUBLASLT, &(struct options){.is_quick = true});
    candidate_set_free(&set);
    workload_free(&workload);
    return workload_flops(&workload) / fmin(set.first.us, set.best.us);
}

/* The rate of cuBLASLt on a large product of the shape's types, in a burst too short to be
 * throttled. Each peak is measured and printed when it is first needed, which overwrites the
 * arenas. */
static double peak_flops_per_us(const struct shape *shape)
{
    static double peaks[GEMMD_F32_TERMS + 1];
    double *peak = &peaks[shape->named_type];

    if (*peak == 0) {
        /* A product in terms is six in bf16. */
        *peak = shape->named_type == GEMMD_F32_TERMS
                    ? measure_peak(&(gemmd_problem){.type = GEMMD_BF16}) / 6
                    : measure_peak(&shape->problem);
        printf("# the peak in %s is %.0f TFLOP/s\n", word_name(&type_words, shape->named_type),
               *peak / 1e6);
    }
    return *peak;
}

/* The rate of a large copy, counting what is read and what is written. */
static double peak_bytes_per_us(void)
{
    static double peak;
    struct memory_block *arena = &fixture.arenas[SIDE_CUBLASLT];

    if (peak == 0) {
        peak = 2.0 * COPY_BYTES /
               fixture_time_copy_us((struct location){arena, COPY_BYTES}, (struct location){arena},
                                    COPY_BYTES);
        printf("# a copy moves %.2f TB/s\n", peak / 1e6);
    }
    return peak;
}

/* In microseconds. */
struct result {
    const struct shape *shape;
    double cublaslt_first, cublaslt_best, untuned, best, minimum;
};

static void report(const struct result *result, const struct candidate_set *gemmd_set, FILE *csv)
{
    bool is_wrong = gemmd_set->first.is_wrong || gemmd_set->best.is_wrong;

    printf("%-38s %8.2f %8.2f %8.2f %8.2f %8.2f %6.3f %s%s\n", result->shape->line,
           result->cublaslt_first, result->cublaslt_best, result->untuned, result->best,
           result->minimum, result->cublaslt_first / result->best, gemmd_set->best.name,
           is_wrong ? " WRONG" : "");
    if (csv)
        fprintf(csv, "%s,%.3f,%.3f,%.3f,%.3f,%.3f,%s,%s,%d\n", result->shape->line,
                result->cublaslt_first, result->cublaslt_best, result->untuned, result->best,
                result->minimum, gemmd_set->first.name, gemmd_set->best.name, is_wrong);
}

static struct result compare(const struct shape *shape, const struct options *options)
{
    static struct candidate_set gemmd_set, cublaslt_set;
    struct workload workload = {shape->problem, .runs_on_cublaslt = true};
    struct candidate *compared[] = {&cublaslt_set.first, &gemmd_set.first, &cublaslt_set.best,
                                    &gemmd_set.best};
    double flops_per_us = peak_flops_per_us(shape), bytes_per_us = peak_bytes_per_us();

    workload_place(&workload, 0);
    candidate_set_screen(&cublaslt_set, &workload, SIDE_CUBLASLT, options);
    candidate_set_screen(&gemmd_set, &workload, SIDE_GEMMD, options);
    candidate_set_survey(&cublaslt_set, shape->line, options);
    candidate_set_survey(&gemmd_set, shape->line, options);
    time_interleaved(compared, COUNT_OF(compared), options);

    struct result result = {shape,
                            cublaslt_set.first.us,
                            cublaslt_set.best.us,
                            gemmd_set.first.us,
                            gemmd_set.best.us,
                            fmax(workload_flops(&workload) / flops_per_us,
                                 (double)workload_bytes(&workload) / bytes_per_us)};
    report(&result, &gemmd_set, options->csv);
    candidate_set_free(&cublaslt_set);
    workload_free(&workload);
    return result;
}

/* NULL stands for all classes. */
static void summarise_class(const struct result *results, size_t count, const char *class)
{
    double first = 0, best = 0, untuned = 0, minimum = 0, shape_count = 0;

    for (const struct result *result = results; result < results + count; result++) {
        if (class && strcmp(result->shape->class, class) != 0)
            continue;
        first += log(result->cublaslt_first / result->best);
        best += log(result->cublaslt_best / result->best);
        untuned += log(result->untuned / result->best);
        minimum += log(result->minimum / result->best);
        shape_count++;
    }
    printf("%-38s %8.3f %8.3f %8.3f %8s %8.3f\n", class ? class : "all", exp(first / shape_count),
           exp(best / shape_count), exp(untuned / shape_count), "", exp(minimum / shape_count));
}

static double untuned_ratio(const struct result *result)
{
    return result->cublaslt_first / result->untuned;
}

static void summarise(const struct result *results, size_t count)
{
    const struct result *worst = results, *worst_untuned = results;

    printf("\ngeometric means over our best:\n");
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;

        while (strcmp(results[first].shape->class, results[i].shape->class) != 0)
            first++;
        if (first == i)
            summarise_class(results, count, results[i].shape->class);
        if (results[i].cublaslt_first / results[i].best < worst->cublaslt_first / worst->best)
            worst = &results[i];
        if (untuned_ratio(&results[i]) < untuned_ratio(worst_untuned))
            worst_untuned = &results[i];
    }
    summarise_class(results, count, NULL);
    printf("the worst ratio is %.3f, on %s\n", worst->cublaslt_first / worst->best,
           worst->shape->line);
    printf("untuned it is %.3f, on %s\n", untuned_ratio(worst_untuned), worst_untuned->shape->line);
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
    struct path default_list = built_file("bench/shapes.csv");
    size_t count = shape_list_read(options.shapes ? options.shapes : default_list.text, shapes);
    size_t done = 0;

    fixture_open();
    write_headings(&options);
    for (size_t i = 0; i < count; i++)
        if (options_want_case(&options, shapes[i].line))
            results[done++] = compare(&shapes[i], &options);
    if (done == 0)
        give_up("there is no shape to run");
    summarise(results, done);
    printf("%u wrong results\n", wrong_results());
    return fixture_close() != 0 || wrong_results() > 0;
}
