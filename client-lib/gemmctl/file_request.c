#include "client-lib/gemmctl/file_request.h"

#include <inttypes.h>
#include <stdlib.h>

#include "kernels/reference/numbers.h"

void file_request_begin(struct file_request *request, gemmd_op op)
{
    if (!request->output_path)
        usage_error("name the result's file with -o");
    request->problem.struct_size = sizeof request->problem;
    request->problem.op = op;
    request->problem.order = GEMMD_ROW_MAJOR;
}

struct file_operand *file_request_read(struct file_request *request, gemmd_role role,
                                       const char *path)
{
    struct file_operand *operand = &request->inputs[role];

    operand->array = npy_read(path);
    operand->shape = operand->array.shape;
    return operand;
}

gemmd_type side_input_type(const struct array *array)
{
    return array_type(array) ? array_type(array) : GEMMD_F32;
}

void file_request_read_vector(struct file_request *request, gemmd_role role, const char *path,
                              uint64_t length)
{
    if (!path)
        return;

    const struct array *array = &file_request_read(request, role, path)->array;
    if (array->shape.rank == 0 || array->shape.axes[array->shape.rank - 1] != length ||
        shape_elements(&array->shape) != length)
        fatal("%s has shape %s, but %s must be (%" PRIu64 ",) to match the last axis", path,
              shape_text(&array->shape).text, word_name(&role_words, role), length);
    problem_layout(&request->problem, role)->type = side_input_type(array);
}

static gemmd_type own_type(const struct array *array)
{
    if (!array_type(array))
        fatal("%s has dtype %c%u, but gemmd computes on f32, f16 and bf16; convert it with "
              "--precision f32",
              array->path, array->kind, array->item_bytes);
    return array_type(array);
}

void file_request_choose_type(struct file_request *request, const struct array *first,
                              const struct array *second)
{
    if (request->precision)
        request->problem.type = request->precision;
    else
        request->problem.type = own_type(first) == own_type(second) ? own_type(first) : GEMMD_F32;
}

void file_request_add_scalar(struct file_request *request, gemmd_scalar key, double value)
{
    request->args[request->arg_count++] = gemmd_scalar_arg(key, value);
}

static gemmd_buffer add_operand(struct file_request *request, gemmd_conn conn, gemmd_role role,
                                uint64_t bytes)
{
    gemmd_buffer buffer;

    must(gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, bytes, &buffer));
    request->args[request->arg_count++] = gemmd_operand_arg(role, buffer, 0);
    return buffer;
}

static void upload(struct file_request *request, gemmd_conn conn, gemmd_role role)
{
    struct file_operand *input = &request->inputs[role];
    gemmd_type own = problem_layout(&request->problem, role)->type;
    gemmd_type type = own ? own : request->problem.type;
    uint64_t bytes = shape_elements(&input->shape) * number_bytes(type);
    gemmd_buffer buffer = add_operand(request, conn, role, bytes);
    void *data = array_gather(&input->array, &input->shape, type);
    gemmd_status status = gemmd_buffer_write(buffer, 0, data, bytes);

    free(data);
    free(input->array.data);
    must(status);
}

void file_request_finish(struct file_request *request, gemmd_role output, const struct shape *shape)
{
    /* NumPy has no bf16. */
    gemmd_type type = request->problem.type == GEMMD_BF16 ? GEMMD_F32 : request->problem.type;
    uint64_t bytes = shape_elements(shape) * number_bytes(type);
    gemmd_conn conn = connect_to_device();

    FOR_EACH_ROLE(role) {
        if (request->inputs[role].array.data)
            upload(request, conn, role);
    }
    problem_layout(&request->problem, output)->type = type;

    gemmd_buffer buffer = add_operand(request, conn, output, bytes);
    must(gemmd_run(conn, &request->problem, request->args, request->arg_count));

    void *result = allocate(bytes, 1);
    must(gemmd_buffer_read(buffer, 0, result, bytes));
    must(gemmd_disconnect(conn));
    npy_write(request->output_path, shape, type, result);
    free(result);
}
