/* bench_portable: how the portable kernels fare on large products that need more than a plain
 * kernel. Each is timed with its best portable solution, beside the plain product of its width.
 * Results are not checked here; test_matrix_cores does that. */
#include <math.h>
#include <stdlib.h>

#include "kernels/ops/problem_text.h"
#include "kernels/reference/numbers.h"
#include "tests/bench/common/harness.h"

#define SIZES "type=bf16 m=4096 n=4096 k=4096 trans_a=T "
#define POOL_ELEMENTS (1 << 18)
#define ROUNDS 3
#define ROUND_NS 4e6

/* A row with no name is a plain product, and the baseline of those that follow it. */
static const struct {
    const char *name, *settings;
    double work; /* in plain products */
} rows[] = {
    {NULL, "type=bf16", 1},
    {"bf16 by FP8", "b.type=f8", 1},
    {"bf16 by f16", "b.type=f16", 1},
    {"f32 computed in bf16", "type=f32 d.type=bf16 compute_a=bf16 compute_b=bf16", 1},
    {"f16 computed in FP8", "type=f16 compute_a=f8 compute_b=f8", 1},
    {"FP8", "type=f8 d.type=bf16", 1},
    {"MXFP8", "type=f8 d.type=bf16 scale_a_mode=block32 scale_b_mode=block32", 1},
    {"MXFP4", "type=f4 d.type=bf16 scale_a_mode=block32 scale_b_mode=block32", 1},
    {"FP8 in blocks of 128", "type=f8 d.type=bf16 scale_a_mode=block128x128 scale_b_mode=block128",
     1},
    {"SwiGLU", "activation=swish activation_mode=gated", 2},
    {"bias gradient", "activation=gelu activation_mode=gradient bias_gradient.type=f32", 1},
    {"sums of A", "trans_a=N sum_a.type=f32", 1},
    {NULL, "type=f32", 1},
    {"f32 by bf16", "type=f32 b.type=bf16", 1},
    {"TF32", "type=f32 compute_a=xf32 compute_b=xf32", 1},
    {"f32 SwiGLU", "type=f32 activation=swish activation_mode=gated", 2},
    {NULL, "type=i8 d.type=i32", 1},
    {"i8, N N", "type=i8 d.type=i32 trans_a=N", 1},
    {"i8 in blocks of 128", "type=i8 d.type=f32 scale_a_mode=block128 scale_b_mode=block128", 1},
    {NULL, "type=f64", 1},
    {"f32_c", "type=f32_c", 4},
    {"f64_c", "type=f64_c", 4},
};

struct job {
    gemmd_conn conn;
    gemmd_queue queue;
    gemmd_problem problem;
    gemmd_buffer buffers[ROLE_LIMIT];
    gemmd_arg args[ROLE_LIMIT];
    size_t count;
};

/* With a pool of random values, repeated. Zeros would draw less power, and so run faster. */
static void fill(gemmd_buffer buffer, gemmd_type type, uint64_t bytes)
{
    gemmd_type part = number_component_type(type);
    uint64_t pool_bytes = number_array_bytes(part, POOL_ELEMENTS), random = 1;
    double reach = part == GEMMD_I8 ? 100 : 4;
    unsigned char *all = calloc(round_up(bytes, pool_bytes), 1);

    for (uint64_t i = 0; i < POOL_ELEMENTS; i++) {
        double value = reach * ((double)(random_next(&random) >> 11) * 0x1p-52 - 1);

        number_store(part, all, i, part == GEMMD_UE8M0 ? ldexp(1, (int)value) : value);
    }
    for (uint64_t at = pool_bytes; at < bytes; at += pool_bytes)
        memcpy(all + at, all, pool_bytes);
    must(gemmd_buffer_write(buffer, 0, all, bytes));
    free(all);
}

static void place(const char *settings, struct job *job)
{
    struct problem_key key;
    struct reason why;
    struct call call;
    uint64_t unaligned = 0;

    job->problem = (gemmd_problem){sizeof job->problem, GEMMD_OP_MATMUL};
    if (problem_apply_text(SIZES, &job->problem, &unaligned, &why) != GEMMD_OK ||
        problem_apply_text(settings, &job->problem, &unaligned, &why) != GEMMD_OK ||
        key_of_problem(&job->problem, 0, &key, &why) != GEMMD_OK ||
        key_call(&key, NULL, &call, &why) != GEMMD_OK)
        give_up("%s: %s", settings, why.text);
    job->count = 0;
    FOR_EACH_ROLE_IN(role, call.roles) {
        const struct operand *operand = &call.operands[role];
        gemmd_buffer *buffer = &job->buffers[job->count];

        must(gemmd_buffer_create(job->conn, GEMMD_DEVICE_BUFFER, operand->extent_bytes, buffer));
        if (!(call.output_roles & ROLE_BIT(role)))
            fill(*buffer, operand->tensor.type, operand->extent_bytes);
        job->args[job->count++] = gemmd_operand_arg((gemmd_role)role, *buffer, 0);
    }
}

static double time_calls_ns(const struct job *job, gemmd_plan plan, unsigned calls)
{
    int64_t start = monotonic_ns();
    gemmd_ticket ticket = 0;

    for (unsigned i = 0; i < calls; i++)
        must(gemmd_submit(job->queue, plan, job->args, job->count, &ticket));
    must(gemmd_wait(job->queue, ticket, GEMMD_FOREVER));
    return (double)(monotonic_ns() - start) / calls;
}

static double median_ns(const struct job *job, const char *solution)
{
    gemmd_plan_options options = {sizeof options, .solution = solution};
    double times[ROUNDS];
    gemmd_plan plan;

    must(gemmd_plan_create(job->conn, &job->problem, &options, &plan));

    unsigned calls = (unsigned)ceil(ROUND_NS / time_calls_ns(job, plan, 1));
    for (int i = 0; i < ROUNDS; i++)
        times[i] = time_calls_ns(job, plan, calls);
    must(gemmd_plan_destroy(plan));
    return percentile(times, ROUNDS, 0.5);
}

/* The small tiles, the cuts of k and the general kernel are far slower at this size. */
static bool is_candidate(const char *solution)
{
    return strncmp(solution, "portable_", strlen("portable_")) == 0 &&
           (strstr(solution, "x128") || strstr(solution, "256x") || strstr(solution, "scaled") ||
            strstr(solution, "pingpong")) &&
           !strstr(solution, "_split") && !strstr(solution, "_stream");
}

static double best_ns(const struct job *job, char *best, size_t size)
{
    double least = INFINITY;
    const char *solution;
    gemmd_plan ranking;

    must(gemmd_plan_create(job->conn, &job->problem, NULL, &ranking));
    copy_text(best, size, "none");
    for (size_t rank = 0; gemmd_plan_solution(ranking, rank, &solution) == GEMMD_OK && solution;
         rank++) {
        double ns = is_candidate(solution) ? median_ns(job, solution) : INFINITY;

        if (ns < least)
            copy_text(best, size, solution);
        least = fmin(least, ns);
    }
    must(gemmd_plan_destroy(ranking));
    return least;
}

/* An argument is a part of the settings of the rows to run, such as type=i8. */
int main(int argc, char **argv)
{
    struct daemon daemon;
    struct job job = {start_bench(&daemon, ON_GPU)};
    double plain_ns = 0;
    char best[64];

    must(gemmd_queue_create(job.conn, &job.queue));
    printf("| Product | Best portable solution | µs | Of the plain product's speed "
           "|\n|---|---|---:|---:|\n");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (argc > 1 && !strstr(rows[i].settings, argv[1]))
            continue;
        place(rows[i].settings, &job);

        double ns = best_ns(&job, best, sizeof best);
        plain_ns = rows[i].name ? plain_ns : ns;
        printf("| %s | %s | %.0f | %.2f |\n", rows[i].name ? rows[i].name : rows[i].settings, best,
               ns / NS_PER_US, rows[i].work * plain_ns / ns);
        fflush(stdout);
        while (job.count)
            must(gemmd_buffer_destroy(job.buffers[--job.count]));
    }
    must(gemmd_disconnect(job.conn));
    return daemon_finish(&daemon);
}
