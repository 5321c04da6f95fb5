/* gemmctl bench: times a queue of calls by the clock. */
#include "client-lib/gemmctl/bench.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "client-lib/gemmctl/placement.h"
#include "proto/util.h"

#define MAX_ROTATED_COPIES 4096

struct run {
    struct bench bench;
    gemmd_conn conn;
    gemmd_queue queue;
    struct sample *samples;   /* one for each recipe */
    struct placement *copies; /* copy after copy of them all */
    uint64_t copy_count;
    gemmd_plan plans[GEMMD_MAX_GROUP];
    gemmd_arg args[GEMMD_MAX_GROUP * PLACEMENT_ARGS];
};

static double time_calls_us(struct run *run, uint64_t count)
{
    size_t members = run->bench.recipe_count;
    int64_t start = monotonic_ns();
    gemmd_ticket last = 0;

    for (uint64_t i = 0; i < count; i++) {
        size_t arg_count = placements_join(run->copies + i % run->copy_count * members, run->plans,
                                           members, run->args);

        must(gemmd_submit(run->queue, run->plans[0], run->args, arg_count, &last));
    }
    if (last)
        must(gemmd_wait(run->queue, last, GEMMD_FOREVER));
    return (double)(monotonic_ns() - start) / NS_PER_US;
}

static void judge_member(struct sample *sample, struct result *result)
{
    int64_t start = monotonic_ns();
    struct verdict verdict;

    if (!sample_judge(sample, &verdict))
        fprintf(stderr, "gemmctl: %s has %" PRIu64 " wrong of %" PRIu64 " results: %s\n",
                result->solution, verdict.wrong, verdict.checked, verdict.first_fault.text);
    result->reference_us += (double)(monotonic_ns() - start) / NS_PER_US;
    result->verdict.wrong += verdict.wrong;
    result->verdict.error_squares += verdict.error_squares;
    result->verdict.expected_squares += verdict.expected_squares;
    result->verdict.largest_error = fmax(result->verdict.largest_error, verdict.largest_error);
}

static void verify(struct run *run, struct result *result)
{
    for (size_t i = 0; i < run->bench.recipe_count; i++)
        must(placement_reset(&run->copies[i], &run->samples[i]));
    time_calls_us(run, 1);
    for (size_t i = 0; i < run->bench.recipe_count; i++) {
        must(placement_fetch(&run->copies[i], &run->samples[i]));
        judge_member(&run->samples[i], result);
    }
}

/* The plans last until the connection ends. */
static void make_plans(struct run *run, const char *solution)
{
    gemmd_plan_options options = {.struct_size = sizeof options, .solution = solution};

    for (size_t i = 0; i < run->bench.recipe_count; i++)
        must(
            gemmd_plan_create(run->conn, &run->bench.recipes[i].problem, &options, &run->plans[i]));
}

static struct result measure(struct run *run, size_t rank, const char *solution)
{
    struct result result = {rank, solution ? solution : "the daemon's choice"};

    make_plans(run, solution);
    time_calls_us(run, run->bench.cold_iterations);
    result.us = time_calls_us(run, run->bench.iterations) / (double)run->bench.iterations;
    if (run->bench.verify)
        verify(run, &result);
    bench_print(&run->bench, run->samples, &result, "");
    return result;
}

static void place_copies(struct run *run)
{
    size_t members = run->bench.recipe_count;
    uint64_t calls = max_u64(run->bench.iterations, run->bench.cold_iterations);
    struct reason why;

    run->samples = allocate(members, sizeof *run->samples);
    for (size_t i = 0; i < members; i++)
        if (sample_create(&run->bench.recipes[i], &run->samples[i], &why) != GEMMD_OK)
            fatal("%s", why.text);

    double wanted = ceil((double)run->bench.rotating_mib * 0x1p20 /
                         fmax(bench_bytes(&run->bench, run->samples), 1));
    run->copy_count = min_u64((uint64_t)fmin(fmax(wanted, 1), MAX_ROTATED_COPIES), calls);
    run->copies = allocate(run->copy_count * members, sizeof *run->copies);
    for (uint64_t i = 0; i < run->copy_count * members; i++)
        must(placement_create(run->conn, &run->samples[i % members], GEMMD_DEVICE_BUFFER,
                              &run->copies[i]));
}

static bool is_wanted(const struct bench *bench, size_t rank)
{
    if (bench->algo_method == ALGO_INDEX)
        return rank == bench->solution_index;
    return bench->algo_method == ALGO_ALL || bench->requested_solutions < 0 ||
           (double)rank < bench->requested_solutions;
}

static bool measure_solutions(struct run *run, gemmd_plan ranking)
{
    struct result best = {.us = INFINITY};
    size_t rank = 0, measured = 0;
    bool all_right = true;
    const char *solution;

    for (; gemmd_plan_solution(ranking, rank, &solution) == GEMMD_OK && solution; rank++) {
        if (!is_wanted(&run->bench, rank))
            continue;

        struct result result = measure(run, rank, solution);
        measured++;
        all_right &= result.verdict.wrong == 0;
        if (result.us < best.us && result.verdict.wrong == 0)
            best = result;
    }
    if (measured == 0)
        fatal("--solution_index is %" PRIu64 " but must be below %zu, the number of solutions",
              run->bench.solution_index, rank);
    if (measured > 1 && best.solution)
        bench_print(&run->bench, run->samples, &best, "Winner: \n");
    return all_right;
}

int run_bench(const struct command *self, int argc, char **argv)
{
    static struct run run;

    bench_parse(self, argc, argv, &run.bench);
    run.conn = connect_to_device();
    make_plans(&run, NULL);
    must(gemmd_queue_create(run.conn, &run.queue));
    place_copies(&run);

    /* A plan ranks the solutions for its own problem, which says nothing about a group. */
    bool all_right = run.bench.recipe_count > 1 ? measure(&run, 0, NULL).verdict.wrong == 0
                                                : measure_solutions(&run, run.plans[0]);
    must(gemmd_disconnect(run.conn));
    for (size_t i = 0; i < run.bench.recipe_count; i++)
        sample_free(&run.samples[i]);
    free(run.samples);
    free(run.copies);
    free(run.bench.recipes);
    return all_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
