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

static bool is_wide(gemmd_type type)
{
    return type == GEMMD_F64 || type == GEMMD_I8;
}

/* NumPy has none of the other floats, and a sum of int8 needs more room. */
static gemmd_type result_type(gemmd_type type)
{
    if (type == GEMMD_I8)
        return GEMMD_I32;
    return type == GEMMD_F16 || type == GEMMD_F64 ? type : GEMMD_F32;
}

gemmd_type side_input_type(const struct file_request *request, const struct array *array)
{
    if (is_wide(request->problem.type) &&
        !(request->problem.type == GEMMD_I8 && array->kind == 'f'))
        return result_type(request->problem.type);
    return array_type(array) == GEMMD_F16 && request->problem.type != GEMMD_I8 ? GEMMD_F16
                                                                               : GEMMD_F32;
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
    problem_layout(&request->problem, role)->type = side_input_type(request, array);
}

static gemmd_type own_type(const struct file_request *request, const struct array *array)
{
    if (!array_type(array) ||
        (is_wide(array_type(array)) && request->problem.op != GEMMD_OP_MATMUL))
        fatal("%s has dtype %c%u, which %s does not take as it is; convert it with --precision f32",
              array->path, array->kind, array->item_bytes,
              word_name(&op_words, request->problem.op));
    return array_type(array);
}

void file_request_choose_type(struct file_request *request, const struct array *first,
                              const struct array *second)
{
    gemmd_type *type = &request->problem.type;

    *type = request->precision;
    if (number_part_type(*type) != *type || *type == GEMMD_UE8M0 || *type == GEMMD_I32)
        usage_error("--precision %s is not for files", word_name(&type_words, *type));
    if (*type == GEMMD_TF32) {
        request->problem.compute_a = request->problem.compute_b = GEMMD_TF32;
        *type = GEMMD_F32;
    }
    if (!*type)
        *type = number_bits(own_type(request, first)) > number_bits(own_type(request, second))
                    ? array_type(first)
                    : array_type(second);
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
    uint64_t bytes = number_array_bytes(type, shape_elements(&input->shape));
    gemmd_buffer buffer = add_operand(request, conn, role, bytes);
    void *data = array_gather(&input->array, &input->shape, type);
    gemmd_status status = gemmd_buffer_write(buffer, 0, data, bytes);

    free(data);
    free(input->array.data);
    must(status);
}

void file_request_finish(struct file_request *request, gemmd_role output, const struct shape *shape)
{
    gemmd_type type = result_type(request->problem.type);
    uint64_t bytes = number_array_bytes(type, shape_elements(shape));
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
