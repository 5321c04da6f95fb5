#include "tests/bench/rows/rows_case.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/reference/numbers.h"

#define ROUNDS 3

/* X repeats after this many elements. It is prime, so that no two rows are alike. */
#define PERIOD 1000003

/* The judge sees about this many elements, in rows that are spread over the whole tensor. */
#define JUDGED_ELEMENTS 65536

const struct rows_case rows_cases[] = {
    {"softmax", GEMMD_OP_SOFTMAX},
    {"layernorm", GEMMD_OP_LAYERNORM, .optional_roles = ROLE(GAMMA) | ROLE(BIAS)},
    {"rmsnorm", GEMMD_OP_RMSNORM, .optional_roles = ROLE(GAMMA)},
    {"amax", GEMMD_OP_AMAX},
    {"transform", GEMMD_OP_TRANSFORM},
    {"transpose", GEMMD_OP_TRANSFORM, .transposes = true},
};

static gemmd_problem problem_of(gemmd_op op, gemmd_type type, uint64_t m, uint64_t n)
{
    return (gemmd_problem){sizeof(gemmd_problem), op, type, type ? GEMMD_ROW_MAJOR : 0, m, n};
}

static void copy(gemmd_conn conn, gemmd_buffer from, gemmd_buffer to, uint64_t offset,
                 uint64_t bytes)
{
    gemmd_problem problem = problem_of(GEMMD_OP_COPY, 0, 0, bytes);
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, from, 0),
                        gemmd_operand_arg(GEMMD_ROLE_Y, to, offset)};

    must(gemmd_run(conn, &problem, args, COUNT_OF(args)));
}

static void fill_by_repeating(const struct tensors *tensors, gemmd_buffer buffer, const void *data,
                              uint64_t bytes)
{
    must(gemmd_buffer_write(buffer, 0, data, bytes));
    for (uint64_t filled = bytes; filled < tensors->bytes; filled *= 2)
        copy(tensors->conn, buffer, buffer, filled, min_u64(filled, tensors->bytes - filled));
}

struct tensors tensors_open(gemmd_conn conn, uint64_t bytes, unsigned calls_per_round)
{
    struct tensors tensors = {conn, .bytes = bytes, .calls_per_round = calls_per_round};

    must(gemmd_queue_create(conn, &tensors.queue));
    must(gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, bytes, &tensors.x));
    must(gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, bytes, &tensors.y));
    must(gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, bytes, &tensors.poison));
    fill_by_repeating(&tensors, tensors.poison, &(uint64_t){UINT64_MAX}, sizeof(uint64_t));
    return tensors;
}

void tensors_fill(struct tensors *tensors, gemmd_type type)
{
    struct sample sample = make_sample(problem_of(GEMMD_OP_AMAX, type, 1, PERIOD));
    const struct image *x = &sample.images[GEMMD_ROLE_X];

    tensors->type = type;
    fill_by_repeating(tensors, tensors->x, x->before + x->offset, number_array_bytes(type, PERIOD));
    sample_free(&sample);
}

uint64_t tensors_row_count(const struct tensors *tensors, uint64_t n)
{
    return tensors->bytes / number_array_bytes(tensors->type, n) / 64 * 64;
}

/* The median round of queued calls, after one call to warm up. */
static double time_calls_us(const struct tensors *tensors, const gemmd_problem *problem,
                            const char *solution, const gemmd_arg *args, size_t arg_count)
{
    gemmd_plan_options options = {.struct_size = sizeof options, .solution = solution};
    double rounds[1 + ROUNDS];
    gemmd_ticket ticket = 0;
    gemmd_plan plan;

    must(gemmd_plan_create(tensors->conn, problem, &options, &plan));
    for (int round = 0; round <= ROUNDS; round++) {
        int64_t start = monotonic_ns();

        for (unsigned call = 0; call < (round ? tensors->calls_per_round : 1); call++)
            must(gemmd_submit(tensors->queue, plan, args, arg_count, &ticket));
        must(gemmd_wait(tensors->queue, ticket, GEMMD_FOREVER));
        rounds[round] = us_since(start) / tensors->calls_per_round;
    }
    must(gemmd_plan_destroy(plan));
    return percentile(rounds + 1, ROUNDS, 0.5);
}

double copy_bytes_per_us(const struct tensors *tensors)
{
    gemmd_problem problem = problem_of(GEMMD_OP_COPY, 0, 0, tensors->bytes);
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, tensors->x, 0),
                        gemmd_operand_arg(GEMMD_ROLE_Y, tensors->y, 0)};
    double min_us = INFINITY;
    const char *solution;
    gemmd_plan plan;

    must(gemmd_plan_create(tensors->conn, &problem, NULL, &plan));
    for (size_t rank = 0; gemmd_plan_solution(plan, rank, &solution) == GEMMD_OK && solution;
         rank++)
        min_us = fmin(min_us, time_calls_us(tensors, &problem, solution, args, COUNT_OF(args)));
    must(gemmd_plan_destroy(plan));
    return 2 * (double)tensors->bytes / min_us;
}

double case_bytes(const struct tensors *tensors, const struct rows_case *which, uint64_t n)
{
    return (double)number_array_bytes(tensors->type, tensors_row_count(tensors, n) * n) *
           (which->op == GEMMD_OP_AMAX ? 1 : 2);
}

static void swap_element(const struct tensors *tensors, uint64_t index, void *element)
{
    uint64_t bytes = number_array_bytes(tensors->type, 1), old;

    must(gemmd_buffer_read(tensors->x, index * bytes, &old, bytes));
    must(gemmd_buffer_write(tensors->x, index * bytes, element, bytes));
    memcpy(element, &old, bytes);
}

/* The largest element is put near the end, where a kernel that stopped early would miss it. */
static double time_amax_us(const struct tensors *tensors, uint64_t m, uint64_t n)
{
    gemmd_problem problem = problem_of(GEMMD_OP_AMAX, tensors->type, m, n);
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, tensors->x, 0),
                        gemmd_operand_arg(GEMMD_ROLE_Y, tensors->y, 0)};
    uint64_t element = 0;

    number_store(tensors->type, &element, 0, -3);
    swap_element(tensors, m * n - n / 3, &element);

    double us = time_calls_us(tensors, &problem, NULL, args, COUNT_OF(args));
    swap_element(tensors, m * n - n / 3, &element);
    must(gemmd_buffer_read(tensors->y, 0, &element, sizeof element));
    if (number_load(tensors->type, &element, 0) != 3)
        give_up("amax is %g but should be 3", number_load(tensors->type, &element, 0));
    return us;
}

/* The poison is a NaN, and amax returns NaN if any element is one. */
static void check_all_written(const struct tensors *tensors, uint64_t count, gemmd_buffer scratch)
{
    gemmd_problem problem = problem_of(GEMMD_OP_AMAX, tensors->type, 1, count);
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, tensors->y, 0),
                        gemmd_operand_arg(GEMMD_ROLE_Y, scratch, 0)};
    uint64_t largest;

    must(gemmd_run(tensors->conn, &problem, args, COUNT_OF(args)));
    must(gemmd_buffer_read(scratch, 0, &largest, sizeof largest));
    if (!isfinite(number_load(tensors->type, &largest, 0)))
        give_up("a part of the result was not written, or is not finite");
}

/* Reads evenly spaced rows, the last among them, of an m x n tensor into a sample's memory. */
static void gather_rows(const struct tensors *tensors, gemmd_buffer from, uint64_t m,
                        bool by_columns, gemmd_buffer scratch, const struct image *image,
                        unsigned char *memory)
{
    uint64_t count = image->counts.row, n = image->counts.col, step = (m - 1) / (count - 1);
    uint64_t row_stride = by_columns ? 1 : n, first = (m - 1) % (count - 1) * row_stride;
    gemmd_problem problem = problem_of(GEMMD_OP_TRANSFORM, tensors->type, 1, n);
    gemmd_arg args[] = {
        gemmd_operand_arg(GEMMD_ROLE_A, from, number_array_bytes(tensors->type, first)),
        gemmd_operand_arg(GEMMD_ROLE_D, scratch, 0)};

    problem.batch = count;
    problem.a = (gemmd_layout){0, GEMMD_COL_MAJOR, by_columns ? m : 1, step * row_stride};
    problem.d.batch_stride = n;
    must(gemmd_run(tensors->conn, &problem, args, COUNT_OF(args)));
    must(gemmd_buffer_read(scratch, 0, memory + image->offset,
                           number_array_bytes(tensors->type, count * n)));
}

static struct sample sample_for(const struct tensors *tensors, const struct rows_case *which,
                                uint64_t n)
{
    struct recipe recipe = {
        problem_of(which->op, tensors->type, max_u64(3, JUDGED_ELEMENTS / n), n),
        which->optional_roles, .alpha = 1, .epsilon = 1e-5};
    struct sample sample;
    struct reason why;

    if (sample_create(&recipe, &sample, &why) != GEMMD_OK)
        give_up("%s", why.text);
    return sample;
}

static double time_rows_us(const struct tensors *tensors, const struct rows_case *which, uint64_t m,
                           uint64_t n)
{
    gemmd_role in = which->op == GEMMD_OP_TRANSFORM ? GEMMD_ROLE_A : GEMMD_ROLE_X;
    gemmd_role out = which->op == GEMMD_OP_TRANSFORM ? GEMMD_ROLE_D : GEMMD_ROLE_Y;
    gemmd_problem problem = problem_of(which->op, tensors->type, m, n);
    gemmd_arg args[ROLE_LIMIT] = {gemmd_operand_arg(in, tensors->x, 0),
                                  gemmd_operand_arg(out, tensors->y, 0)};
    struct sample sample = sample_for(tensors, which, n);
    const struct image *input = &sample.images[in], *output = &sample.images[out];
    struct placement placed;
    size_t arg_count = 2;

    must(placement_create(tensors->conn, &sample, GEMMD_DEVICE_BUFFER, &placed));
    FOR_EACH_ROLE(role) {
        if (which->optional_roles & ROLE_BIT(role))
            args[arg_count++] =
                gemmd_operand_arg(role, placed.buffers[role], sample.images[role].offset);
    }
    problem.d.order = which->transposes ? GEMMD_COL_MAJOR : 0;

    double us = time_calls_us(tensors, &problem, NULL, args, arg_count);
    check_all_written(tensors, m * n, placed.buffers[out]);
    memcpy(output->after, output->before, output->bytes);
    gather_rows(tensors, tensors->x, m, false, placed.buffers[out], input, input->before);
    gather_rows(tensors, tensors->y, m, which->transposes, placed.buffers[out], output,
                output->after);
    judge_or_exit(&sample, which->name);
    placement_destroy(&placed);
    sample_free(&sample);
    return us;
}

double time_case_us(const struct tensors *tensors, const struct rows_case *which, uint64_t n)
{
    copy(tensors->conn, tensors->poison, tensors->y, 0, tensors->bytes);
    return which->op == GEMMD_OP_AMAX
               ? time_amax_us(tensors, tensors_row_count(tensors, n), n)
               : time_rows_us(tensors, which, tensors_row_count(tensors, n), n);
}
