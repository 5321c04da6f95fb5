/* gemmctl matmul, with the meaning of NumPy's A @ B. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "client-lib/gemmctl/arrays/file_request.h"
#include "proto/base/util.h"

/* The size of an axis counted from the last, or 1 beyond the first. */
static uint64_t axis_from_end(const struct shape *shape, int back)
{
    return back < shape->rank ? shape->axes[shape->rank - 1 - back] : 1;
}

static struct shape leading_axes(struct shape shape)
{
    shape.rank = shape.rank > 2 ? shape.rank - 2 : 0;
    return shape;
}

static void append_axis(struct shape *shape, uint64_t size)
{
    shape->axes[shape->rank++] = size;
}

static bool broadcast(const struct shape *a, const struct shape *b, struct shape *both)
{
    both->rank = a->rank > b->rank ? a->rank : b->rank;
    for (int back = 0; back < both->rank; back++) {
        uint64_t x = axis_from_end(a, back), y = axis_from_end(b, back);

        if (x != y && x != 1 && y != 1)
            return false;
        both->axes[both->rank - 1 - back] = x == 1 ? y : x;
    }
    return true;
}

/* One matrix for the whole batch is sent once. Any other broadcast is spelt out. */
static void spread_over_batch(struct file_operand *operand, const struct shape *batch,
                              gemmd_layout *layout)
{
    struct shape own_batch = leading_axes(operand->shape);
    uint64_t rows = axis_from_end(&operand->shape, 1), cols = axis_from_end(&operand->shape, 0);

    if (shape_elements(&own_batch) == 1)
        return;
    operand->shape = *batch;
    append_axis(&operand->shape, rows);
    append_axis(&operand->shape, cols);
    layout->batch_stride = rows * cols;
}

/* Returns the result's shape. A vector is a row on the left and a column on the right, and the
 * axis that it gains is left out of the result. */
static struct shape describe_product(struct file_request *request)
{
    struct file_operand *a = &request->inputs[GEMMD_ROLE_A], *b = &request->inputs[GEMMD_ROLE_B];
    struct shape a_batch = leading_axes(a->shape), b_batch = leading_axes(b->shape), result;
    gemmd_problem *problem = &request->problem;
    bool a_is_vector = a->shape.rank == 1, b_is_vector = b->shape.rank == 1;

    if (a->shape.rank == 0 || b->shape.rank == 0)
        fatal("%s is a scalar, but needs at least one axis", (a->shape.rank ? b : a)->array.path);
    problem->m = axis_from_end(&a->shape, 1);
    problem->n = b_is_vector ? 1 : axis_from_end(&b->shape, 0);
    problem->k = axis_from_end(&a->shape, 0);

    bool sums_agree = axis_from_end(&b->shape, b_is_vector ? 0 : 1) == problem->k;
    if (!sums_agree || !broadcast(&a_batch, &b_batch, &result))
        fatal("shapes disagree: %s is %s and %s is %s, but %s", a->array.path,
              shape_text(&a->shape).text, b->array.path, shape_text(&b->shape).text,
              sums_agree ? "their batch axes must be equal or 1"
                         : "A must have as many columns as B has rows");
    problem->batch = shape_elements(&result);
    request->args[request->arg_count++] = gemmd_size_arg(GEMMD_SIZE_BATCH, problem->batch);
    spread_over_batch(a, &result, &problem->a);
    spread_over_batch(b, &result, &problem->b);
    if (!a_is_vector)
        append_axis(&result, problem->m);
    if (!b_is_vector)
        append_axis(&result, problem->n);
    problem->d.batch_stride = problem->m * problem->n;
    return result;
}

static void add_c(struct file_request *request, const char *path, const struct shape *result)
{
    struct file_operand *c = file_request_read(request, GEMMD_ROLE_C, path);
    struct shape both;

    if (!broadcast(&c->shape, result, &both) || both.rank != result->rank ||
        memcmp(both.axes, result->axes, (size_t)both.rank * sizeof *both.axes) != 0)
        fatal("shapes disagree: %s is %s, which does not broadcast to the result's %s", path,
              shape_text(&c->shape).text, shape_text(result).text);
    c->shape = *result;
    request->problem.c.type = side_input_type(request, &c->array);
    request->problem.c.batch_stride = request->problem.d.batch_stride;
}

static void add_bias(struct file_request *request, const char *path, const struct shape *result)
{
    gemmd_problem *problem = &request->problem;
    bool a_is_vector = request->inputs[GEMMD_ROLE_A].array.shape.rank == 1;
    bool b_is_vector = request->inputs[GEMMD_ROLE_B].array.shape.rank == 1;

    problem->bias_axis = b_is_vector && !a_is_vector ? GEMMD_PER_ROW : GEMMD_PER_COLUMN;
    file_request_read_vector(request, GEMMD_ROLE_BIAS, path, axis_from_end(result, 0));
}

int run_file_matmul(const struct command *self, int argc, char **argv)
{
    static struct file_request request;
    const char *c_path = NULL, *bias_path = NULL;
    double alpha = 1, beta = NAN;
    const struct flag flags[] = {
        FILE_REQUEST_FLAGS(request),
        {"c", 0, FLAG_TEXT, &c_path, "a file to add, broadcast to the result's shape"},
        {"alpha", 0, FLAG_NUMBER, &alpha, "scales the product (1)"},
        {"beta", 0, FLAG_NUMBER, &beta, "scales C (1)"},
        {"bias", 0, FLAG_TEXT, &bias_path, "a file with a vector to add along the last axis"},
        {"activation", 0, FLAG_WORD, &request.problem.activation, "applied last",
         &activation_words},
    };
    char **paths = parse_flags(self, argc, argv, flags, COUNT_OF(flags), 2);

    if (request.problem.activation == GEMMD_ACT_CLAMP)
        usage_error("--activation clamp needs limits, which only bench and the library take");
    if (!c_path && !isnan(beta) && beta != 0)
        usage_error("--beta is %g but there is no --c for it to scale", beta);
    file_request_begin(&request, self->op);

    const struct array *a = &file_request_read(&request, GEMMD_ROLE_A, paths[0])->array;
    const struct array *b = &file_request_read(&request, GEMMD_ROLE_B, paths[1])->array;
    struct shape result = describe_product(&request);
    file_request_choose_type(&request, a, b);
    if (c_path)
        add_c(&request, c_path, &result);
    if (bias_path)
        add_bias(&request, bias_path, &result);
    file_request_add_scalar(&request, GEMMD_SCALAR_ALPHA, alpha);
    if (!isnan(beta))
        file_request_add_scalar(&request, GEMMD_SCALAR_BETA, beta);
    file_request_finish(&request, GEMMD_ROLE_D, &result);
    return EXIT_SUCCESS;
}
