/* gemmctl softmax, layernorm, rmsnorm and amax. Rows lie along the last axis. */
#include <stdlib.h>

#include "client-lib/gemmctl/arrays/file_request.h"
#include "kernels/ops/operation.h"
#include "proto/base/util.h"

#define NORM_FLAG_COUNT 3

int run_file_rows(const struct command *self, int argc, char **argv)
{
    static struct file_request request;
    const struct op_descriptor *op = operation_table[self->op];
    bool is_norm = op->scalars & SCALAR_BIT(GEMMD_SCALAR_EPSILON);
    bool has_one_result = op->operands[GEMMD_ROLE_Y].flags & UNBATCHED;
    const char *gamma_path = NULL, *bias_path = NULL;
    double epsilon = 1e-5;
    const struct flag flags[] = {
        FILE_REQUEST_FLAGS(request),
        {"gamma", 0, FLAG_TEXT, &gamma_path, "a file with a vector to multiply each row by"},
        {"bias", 0, FLAG_TEXT, &bias_path, "a file with a vector to add to each row"},
        {"epsilon", 0, FLAG_NUMBER, &epsilon, "added to the variance (1e-5)"},
    };
    char **paths =
        parse_flags(self, argc, argv, flags, COUNT_OF(flags) - (is_norm ? 0 : NORM_FLAG_COUNT), 1);

    file_request_begin(&request, self->op);

    const struct array *x = &file_request_read(&request, GEMMD_ROLE_X, paths[0])->array;
    struct shape rows = x->shape;
    request.problem.n = rows.rank ? rows.axes[--rows.rank] : 1;
    request.problem.m = shape_elements(&rows);
    file_request_choose_type(&request, x, x);
    file_request_read_vector(&request, GEMMD_ROLE_GAMMA, gamma_path, request.problem.n);
    file_request_read_vector(&request, GEMMD_ROLE_BIAS, bias_path, request.problem.n);
    if (is_norm)
        file_request_add_scalar(&request, GEMMD_SCALAR_EPSILON, epsilon);
    file_request_finish(&request, GEMMD_ROLE_Y, has_one_result ? &(struct shape){0} : &x->shape);
    return EXIT_SUCCESS;
}
