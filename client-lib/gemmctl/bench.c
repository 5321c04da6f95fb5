/* gemmctl bench: times a queue of calls by the clock, and prints hipblaslt-bench's columns. */
#include "client-lib/gemmctl/bench.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "client-lib/gemmctl/placement.h"
#include "kernels/reference/numbers.h"
#include "proto/util.h"

#define MAX_ROTATED_COPIES 4096

struct run {
    struct bench bench;
    gemmd_conn conn;
    gemmd_queue queue;
    struct sample sample;
    struct placement *copies;
    uint64_t copy_count;
};

struct result {
    size_t rank;
    const char *solution;
    double us, reference_us;
    struct verdict verdict;
};

/* A header line and a value line, built side by side. */
struct lines {
    char names[1024], values[1024];
};

__attribute__((format(printf, 3, 4))) static void add(struct lines *lines, const char *name,
                                                      const char *format, ...)
{
    size_t names = strlen(lines->names), values = strlen(lines->values);
    char value[64];
    va_list args;

    va_start(args, format);
    vsnprintf(value, sizeof value, format, args);
    va_end(args);
    snprintf(lines->names + names, sizeof lines->names - names, "%s%s", names ? "," : "", name);
    snprintf(lines->values + values, sizeof lines->values - values, "%s%s", names ? "," : "",
             value);
}

static void add_type(struct lines *lines, const char *name, gemmd_type type)
{
    add(lines, name, "%s_r", word_name(&type_words, type));
}

static void add_layout(struct lines *lines, const char *ld_name, const char *stride_name,
                       const struct image *image)
{
    add(lines, ld_name, "%" PRIu64, max_u64(image->strides.row, image->strides.col));
    add(lines, stride_name, "%" PRIu64, image->strides.batch);
}

static void add_matmul_columns(struct lines *lines, const struct sample *sample)
{
    static const char *const unused[] = {"scaleA", "scaleB",    "scaleC",   "scaleD",
                                         "amaxD",  "swizzle_a", "swizzle_b"};
    const gemmd_problem *problem = &sample->recipe.problem;

    add(lines, "transA", "%s", word_name(&transpose_words, problem->trans_a));
    add(lines, "transB", "%s", word_name(&transpose_words, problem->trans_b));
    add(lines, "grouped_gemm", "0");
    add(lines, "batch_count", "%" PRIu64, problem->batch);
    add(lines, "m", "%" PRIu64, problem->m);
    add(lines, "n", "%" PRIu64, problem->n);
    add(lines, "k", "%" PRIu64, problem->k);
    add(lines, "alpha", "%g", sample->recipe.alpha);
    add_layout(lines, "lda", "stride_a", &sample->images[GEMMD_ROLE_A]);
    add(lines, "beta", "%g", sample->recipe.beta);
    add_layout(lines, "ldb", "stride_b", &sample->images[GEMMD_ROLE_B]);
    add_layout(lines, "ldc", "stride_c", &sample->images[GEMMD_ROLE_C]);
    add_layout(lines, "ldd", "stride_d", &sample->images[GEMMD_ROLE_D]);
    add_type(lines, "a_type", problem->a.type);
    add_type(lines, "b_type", problem->b.type);
    add_type(lines, "c_type", problem->c.type);
    add_type(lines, "d_type", problem->d.type);
    add_type(lines, "compute_type", GEMMD_F32);
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        add(lines, unused[i], "0");
    add(lines, "activation_type", "%s", word_name(&activation_words, problem->activation));
    add(lines, "bias_vector", "%d", problem->bias.type != 0);
    add_type(lines, "bias_type", problem->bias.type ? problem->bias.type : problem->d.type);
    add_type(lines, "aux_type", problem->d.type);
}

static void add_row_columns(struct lines *lines, const gemmd_problem *problem)
{
    add(lines, "function", "%s", word_name(&op_words, problem->op));
    add(lines, "batch_count", "%" PRIu64, problem->batch);
    add(lines, "m", "%" PRIu64, problem->m);
    add(lines, "n", "%" PRIu64, problem->n);
    add_type(lines, "type", problem->type);
}

static double bytes_moved(const struct sample *sample)
{
    double bytes = 0;

    FOR_EACH_ROLE(role) {
        const struct image *image = &sample->images[role];

        if (image->before && (role != GEMMD_ROLE_C || sample->recipe.beta != 0))
            bytes += (double)(image->counts.row * image->counts.col) * number_bytes(image->type) *
                     (double)(image->strides.batch ? image->counts.batch : 1);
    }
    return bytes;
}

static void print_result(const struct run *run, const struct result *result, const char *label)
{
    const gemmd_problem *p = &run->sample.recipe.problem;
    const struct verdict *verdict = &result->verdict;
    double flops = 2.0 * (double)p->m * (double)p->n * (double)p->k * (double)p->batch;
    struct lines lines = {"", ""};

    if (p->op == GEMMD_OP_MATMUL)
        add_matmul_columns(&lines, &run->sample);
    else
        add_row_columns(&lines, p);
    add(&lines, "rotating_buffer", "%" PRIu64, run->bench.rotating_mib);
    add(&lines, "flush", "0");
    add(&lines, "use_gpu_timer", "0");
    add(&lines, "hipblaslt-Gflops", "%g", flops / result->us / 1e3);
    add(&lines, "hipblaslt-GB/s", "%g", bytes_moved(&run->sample) / 0x1p30 / result->us * 1e6);
    add(&lines, "us", "%g", result->us);
    if (run->bench.verify) {
        double norm_error =
            verdict->error_squares ? sqrt(verdict->error_squares / verdict->expected_squares) : 0;

        add(&lines, "CPU-Gflops", "%g", flops / result->reference_us / 1e3);
        add(&lines, "CPU-us", "%g", result->reference_us);
        add(&lines, "norm_error", "%g", norm_error);
        add(&lines, "atol", "%g", verdict->largest_error);
        add(&lines, "rtol", "0");
    }
    printf("%s[%zu]:%s\n    %s\n", label, result->rank, lines.names, lines.values);
    if (run->bench.print_kernel_info)
        printf("    --Solution index: %zu\n    --Solution name:  %s\n", result->rank,
               result->solution);
}

static double time_calls_us(const struct run *run, gemmd_plan plan, uint64_t count)
{
    int64_t start = monotonic_ns();
    gemmd_ticket last = 0;

    for (uint64_t i = 0; i < count; i++) {
        const struct placement *copy = &run->copies[i % run->copy_count];

        must(gemmd_submit(run->queue, plan, copy->args, copy->arg_count, &last));
    }
    if (last)
        must(gemmd_wait(run->queue, last, GEMMD_FOREVER));
    return (double)(monotonic_ns() - start) / NS_PER_US;
}

static void verify(struct run *run, gemmd_plan plan, struct result *result)
{
    must(placement_reset(run->copies, &run->sample));
    time_calls_us(run, plan, 1);
    must(placement_fetch(run->copies, &run->sample));

    int64_t start = monotonic_ns();
    if (!sample_judge(&run->sample, &result->verdict))
        fprintf(stderr, "gemmctl: %s has %" PRIu64 " wrong of %" PRIu64 " results: %s\n",
                result->solution, result->verdict.wrong, result->verdict.checked,
                result->verdict.first_fault.text);
    result->reference_us = (double)(monotonic_ns() - start) / NS_PER_US;
}

static struct result measure(struct run *run, size_t rank, const char *solution)
{
    gemmd_plan_options options = {.struct_size = sizeof options, .solution = solution};
    struct result result = {rank, solution};
    gemmd_plan plan;

    must(gemmd_plan_create(run->conn, &run->sample.recipe.problem, &options, &plan));
    time_calls_us(run, plan, run->bench.cold_iterations);
    result.us = time_calls_us(run, plan, run->bench.iterations) / (double)run->bench.iterations;
    if (run->bench.verify)
        verify(run, plan, &result);
    must(gemmd_plan_destroy(plan));
    print_result(run, &result, "");
    return result;
}

static void place_copies(struct run *run)
{
    double wanted =
        ceil((double)run->bench.rotating_mib * 0x1p20 / fmax(bytes_moved(&run->sample), 1));
    uint64_t calls = max_u64(run->bench.iterations, run->bench.cold_iterations);

    run->copy_count = min_u64((uint64_t)fmin(fmax(wanted, 1), MAX_ROTATED_COPIES), calls);
    run->copies = allocate(run->copy_count, sizeof *run->copies);
    for (uint64_t i = 0; i < run->copy_count; i++)
        must(placement_create(run->conn, &run->sample, GEMMD_DEVICE_BUFFER, &run->copies[i]));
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
        print_result(run, &best, "Winner: \n");
    return all_right;
}

int run_bench(const struct command *self, int argc, char **argv)
{
    static struct run run;
    gemmd_plan ranking;
    struct reason why;

    bench_parse(self, argc, argv, &run.bench);
    run.conn = connect_to_device();
    must(gemmd_plan_create(run.conn, &run.bench.recipe.problem, NULL, &ranking));
    must(gemmd_queue_create(run.conn, &run.queue));
    if (sample_create(&run.bench.recipe, &run.sample, &why) != GEMMD_OK)
        fatal("%s", why.text);
    place_copies(&run);

    bool all_right = measure_solutions(&run, ranking);
    must(gemmd_disconnect(run.conn));
    sample_free(&run.sample);
    free(run.copies);
    return all_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
