/* gemmctl bench: times a queue of calls by the clock. */
#include "client-lib/gemmctl/bench/bench.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "client-lib/gemmctl/base/text.h"
#include "client-lib/gemmctl/bench/placement.h"
#include "client-lib/gemmctl/bench/problem_file.h"
#include "client-lib/src/error.h"

#define MAX_ROTATED_COPIES 4096

/* One problem's measurements. A failure's reason is the library's last error. */
struct run {
    const struct bench *bench;
    gemmd_conn conn;
    gemmd_queue queue;
    struct sample *samples;   /* one for each recipe */
    struct placement *copies; /* copy after copy of them all */
    uint64_t copy_count;
    gemmd_plan ranking, plans[GEMMD_MAX_GROUP];
    gemmd_arg args[GEMMD_MAX_GROUP * PLACEMENT_ARGS];
    double best_warm_up_us;
    struct result best;
    size_t measured, wrong;
};

static gemmd_status time_calls(struct run *run, uint64_t count, double *us)
{
    size_t members = run->bench->recipe_count;
    int64_t start = monotonic_ns();
    gemmd_ticket last = 0;

    for (uint64_t i = 0; i < count; i++) {
        size_t arg_count = placements_join(run->copies + i % run->copy_count * members, run->plans,
                                           members, run->args);

        TRY(gemmd_submit(run->queue, run->plans[0], run->args, arg_count, &last));
    }
    if (last)
        TRY(gemmd_wait(run->queue, last, GEMMD_FOREVER));
    *us = count ? (double)(monotonic_ns() - start) / NS_PER_US / (double)count : 0;
    return GEMMD_OK;
}

static void judge_member(struct sample *sample, struct result *result)
{
    int64_t start = monotonic_ns();
    struct verdict verdict;

    if (!sample_judge(sample, &verdict))
        note("%s has %" PRIu64 " wrong of %" PRIu64 " results: %s", result->solution, verdict.wrong,
             verdict.checked, verdict.first_fault.text);
    result->reference_us += (double)(monotonic_ns() - start) / NS_PER_US;
    result->verdict.wrong += verdict.wrong;
    result->verdict.error_squares += verdict.error_squares;
    result->verdict.expected_squares += verdict.expected_squares;
    result->verdict.largest_error = fmax(result->verdict.largest_error, verdict.largest_error);
}

static gemmd_status verify(struct run *run, struct result *result)
{
    gemmd_device_info device = {.struct_size = sizeof device};
    double unused;

    TRY(gemmd_get_device(run->conn, &device));
    for (size_t i = 0; i < run->bench->recipe_count; i++)
        TRY(placement_reset(&run->copies[i], &run->samples[i]));
    TRY(time_calls(run, 1, &unused));
    for (size_t i = 0; i < run->bench->recipe_count; i++) {
        TRY(placement_fetch(&run->copies[i], &run->samples[i]));
        run->samples[i].recipe.has_inexact_sums = chip_has_inexact_sums(device.architecture);
        judge_member(&run->samples[i], result);
    }
    return GEMMD_OK;
}

/* The plans last until the connection ends. */
static gemmd_status make_plans(struct run *run, const char *solution)
{
    gemmd_plan_options options = run->bench->plan;

    options.solution = solution;
    for (size_t i = 0; i < run->bench->recipe_count; i++)
        TRY(gemmd_plan_create(run->conn, &run->bench->recipes[i].problem, &options,
                              &run->plans[i]));
    return GEMMD_OK;
}

/* `pinned` is NULL to leave the choice to the daemon, which then counts the calls as real use. */
static gemmd_status measure(struct run *run, size_t rank, const char *name, const char *pinned)
{
    const struct run_flags *flags = &run->bench->run;
    struct result result = {rank, name};
    double warm_up_us;

    TRY(make_plans(run, pinned));
    TRY(time_calls(run, flags->cold_iterations, &warm_up_us));
    run->best_warm_up_us = fmin(run->best_warm_up_us, warm_up_us);
    if (warm_up_us * flags->skip_ratio > run->best_warm_up_us) {
        note("%s is skipped, since its warm-up was slow", name);
        return GEMMD_OK;
    }
    TRY(time_calls(run, flags->iterations, &result.us));
    if (flags->verify)
        TRY(verify(run, &result));
    bench_print(run->bench, run->samples, &result, "");
    run->measured++;
    run->wrong += result.verdict.wrong != 0;
    if (result.us < run->best.us && result.verdict.wrong == 0)
        run->best = result;
    return GEMMD_OK;
}

static gemmd_status place_copies(struct run *run)
{
    const struct bench *bench = run->bench;
    size_t members = bench->recipe_count;
    uint64_t calls = max_u64(bench->run.iterations, bench->run.cold_iterations);
    gemmd_buffer_kind kind = bench->run.in_host_buffers ? GEMMD_HOST_BUFFER : GEMMD_DEVICE_BUFFER;

    for (size_t i = 0; i < members; i++)
        TRY(sample_create(&bench->recipes[i], &run->samples[i], last_error()));

    double wanted =
        ceil((double)bench->run.rotating_mib * 0x1p20 / fmax(bench_bytes(bench, run->samples), 1));
    run->copy_count = min_u64((uint64_t)fmin(fmax(wanted, 1), MAX_ROTATED_COPIES), calls);
    run->copies = allocate(run->copy_count * members, sizeof *run->copies);
    for (uint64_t i = 0; i < run->copy_count * members; i++)
        TRY(placement_create(run->conn, &run->samples[i % members], kind, &run->copies[i]));
    return GEMMD_OK;
}

/* A plan ranks the solutions for its own problem, on aligned operands in device buffers, and with
 * an alpha that is not 0. */
static bool ranking_holds(const struct bench *bench)
{
    return bench->recipe_count == 1 && !bench->unaligned_roles && !bench->run.in_host_buffers &&
           (bench->recipes->alpha != 0 || bench->recipes->alpha_imag != 0);
}

static gemmd_status measure_choice(struct run *run)
{
    const char *name = NULL;

    if (ranking_holds(run->bench))
        TRY(gemmd_plan_solution(run->ranking, 0, &name));
    return measure(run, 0, name ? name : "the daemon's choice", NULL);
}

/* The number of solutions, unless `wanted` is the name of one. */
static gemmd_status find_rank(struct run *run, const char *wanted, size_t *rank)
{
    const char *name;

    for (*rank = 0;; ++*rank) {
        TRY(gemmd_plan_solution(run->ranking, *rank, &name));
        if (!name || strcmp(name, wanted) == 0)
            return GEMMD_OK;
    }
}

static gemmd_status measure_rank(struct run *run, size_t rank)
{
    const char *name;

    TRY(gemmd_plan_solution(run->ranking, rank, &name));
    return measure(run, rank, name, name);
}

static gemmd_status measure_index(struct run *run, size_t count)
{
    double index = run->bench->run.solution_index == -1 ? 0 : run->bench->run.solution_index;

    if (index >= 0 && index < (double)count)
        return measure_rank(run, (size_t)index);
    if (!run->bench->is_upstream)
        return FAIL(GEMMD_INVALID,
                    "--solution_index is %.0f but must be below %zu, the number of solutions; with "
                    "--api_method, an index of hipBLASLt's gives way to the daemon's choice",
                    index, count);
    note("solution %.0f is one of hipBLASLt's, so the daemon's choice runs in its place", index);
    return measure_choice(run);
}

static gemmd_status measure_best(struct run *run, size_t count)
{
    const struct run_flags *flags = &run->bench->run;
    bool wants_all = flags->algo_method == ALGO_ALL || flags->requested_solutions < 0;

    for (size_t rank = 0; rank < count && (wants_all || (double)rank < flags->requested_solutions);
         rank++) {
        bool is_heuristic = rank == 0 && flags->algo_method == ALGO_HEURISTIC;
        gemmd_status status = is_heuristic ? measure_choice(run) : measure_rank(run, rank);

        if (status == GEMMD_UNSUPPORTED && !is_heuristic && !ranking_holds(run->bench))
            note("%s", gemmd_last_error());
        else
            TRY(status);
    }
    if (run->measured > 1 && run->best.solution)
        bench_print(run->bench, run->samples, &run->best, "Winner: \n");
    return GEMMD_OK;
}

static gemmd_status measure_solutions(struct run *run)
{
    const char *named = run->bench->run.solution;
    size_t rank;

    TRY(make_plans(run, NULL));
    run->ranking = run->plans[0];
    TRY(gemmd_queue_create(run->conn, &run->queue));
    TRY(place_copies(run));
    TRY(find_rank(run, named ? named : "", &rank));
    if (named)
        return measure(run, rank, named, named);
    if (run->bench->recipe_count > 1 || rank == 0)
        return measure_choice(run);
    return run->bench->run.algo_method == ALGO_INDEX ? measure_index(run, rank)
                                                     : measure_best(run, rank);
}

/* Each problem has a connection of its own, whose end frees all that it made. */
static gemmd_status run_problem(const struct bench *bench, struct reason *why)
{
    gemmd_conn conn = connect_to_device();
    struct run *run = allocate(1, sizeof *run);

    run->bench = bench;
    run->conn = conn;
    run->samples = allocate(bench->recipe_count, sizeof *run->samples);
    run->best_warm_up_us = run->best.us = INFINITY;

    gemmd_status status = measure_solutions(run);
    if (status == GEMMD_OK && run->wrong)
        status = FAIL(GEMMD_DEVICE_ERROR, "%zu of %zu solutions gave a wrong result", run->wrong,
                      run->measured);
    *why = *last_error();
    gemmd_disconnect(run->conn);
    for (size_t i = 0; i < bench->recipe_count; i++)
        sample_free(&run->samples[i]);
    free(run->samples);
    free(run->copies);
    free(run);
    flush_output();
    return status;
}

struct listing {
    struct words command_line;
    struct text_set done;
    size_t run_count;
};

/* A problem that comes again is run again only to time another choice of solution. */
static gemmd_status find_identity(const struct bench *bench, char **identity, struct reason *why)
{
    const struct run_flags *run = &bench->run;
    struct problem_text text;
    struct problem_key key;

    *identity =
        format_text("%s %d %g %g %d %u %u %u %" PRIu64, run->solution ? run->solution : "",
                    run->algo_method == ALGO_ALL, bench->is_upstream ? -1 : run->solution_index,
                    run->requested_solutions, run->in_host_buffers, bench->plan.flags,
                    bench->plan.split_k, bench->plan.stream_k, bench->plan.compute_units);
    for (size_t i = 0; i < bench->recipe_count; i++) {
        char *so_far = *identity;

        TRY(bench_key(bench, i, &key, why));
        key_to_text(&key, &text);
        *identity = format_text("%s %s", so_far, text.text);
        free(so_far);
    }
    return GEMMD_OK;
}

static bool passes_filter(const struct bench *bench)
{
    return !bench->run.function_filter ||
           strstr(word_name(&op_words, bench->recipes->problem.op), bench->run.function_filter);
}

static gemmd_status run_listed(const struct bench *bench, void *context, struct reason *why)
{
    struct listing *listing = context;
    char *identity;

    if (!passes_filter(bench))
        return GEMMD_OK;

    gemmd_status status = find_identity(bench, &identity, why);
    bool is_new = status == GEMMD_OK && text_set_add(&listing->done, identity);
    free(identity);
    listing->run_count += is_new;
    return is_new ? run_problem(bench, why) : status;
}

static int run_file(const struct bench_flags *flags, int argc, char **argv)
{
    struct listing listing = {{argv, argc}};
    const char *path = flags->run.file, *filter = flags->run.function_filter;

    if (flags->problem_flag)
        usage_error("--yaml gives the problems, so --%s cannot join it", flags->problem_flag);

    bool ok = problem_file_read(
        path, &(struct problem_visitor){run_listed, &listing, TO_RUN, &listing.command_line});
    text_set_free(&listing.done);
    if (ok && filter && listing.run_count == 0)
        fatal("no problem in %s has \"%s\" in its function's name", path, filter);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run_bench(const struct command *self, int argc, char **argv)
{
    char **files;
    const struct bench_flags *flags =
        bench_flags_parse(self, argc, argv, TO_RUN, (struct flag_group){0}, 0, &files);
    struct bench bench;
    struct reason why;

    if (flags->run.print_version) {
        printf("gemmctl %s\n", gemmd_version());
        return EXIT_SUCCESS;
    }
    if (flags->run.file)
        return run_file(flags, argc, argv);

    bool is_understood = bench_from_flags(flags, &bench, &why) == GEMMD_OK;
    bool ok = is_understood && (!passes_filter(&bench) || run_problem(&bench, &why) == GEMMD_OK);
    bench_free(&bench);
    if (ok)
        return EXIT_SUCCESS;
    note("%s", why.text);
    return is_understood ? EXIT_FAILURE : EXIT_USAGE;
}
