#include "client-lib/gemmctl/arrays/file_request.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "client-lib/gemmctl/base/whole_file.h"
#include "kernels/reference/numbers.h"

void file_request_begin(struct file_request *request, gemmd_op op)
{
    if (!request->output_path)
        usage_error("name the result's file with -o");
    if (is_standard_output(request->output_path) && isatty(STDOUT_FILENO))
        usage_error("the result is binary, so send it to a file or a pipe and not to a terminal");
    request->problem.struct_size = sizeof request->problem;
    request->problem.op = op;
    request->problem.order = GEMMD_ROW_MAJOR;
}

/* Only the user can say what np.save wrote as raw bytes. */
static void name_raw_type(struct array *array, gemmd_type precision)
{
    bool is_fp8 = precision >= GEMMD_E4M3 && precision <= GEMMD_E5M2_FNUZ;

    if (array->item_bytes == 2 ? precision != GEMMD_BF16 : !is_fp8)
        fatal("%s has dtype %s, which names no type of number; if it holds %s", array->path,
              array->dtype->numpy_name,
              array->item_bytes == 2
                  ? "bfloat16, give --precision bf16"
                  : "8-bit floats, give --precision f8, bf8, f8_fnuz or bf8_fnuz");
    array->type = precision;
}

struct file_operand *file_request_read(struct file_request *request, gemmd_role role,
                                       const char *path)
{
    struct file_operand *operand = &request->inputs[role];

    operand->array = npy_read(path);
    if (operand->array.kind == 'V')
        name_raw_type(&operand->array, request->precision);
    operand->shape = operand->array.shape;
    return operand;
}

static bool is_complex_type(gemmd_type type)
{
    return number_component_type(type) != type;
}

/* NumPy has none of the other floats, and a sum of int8 needs more room. */
static gemmd_type result_type(gemmd_type type)
{
    if (type == GEMMD_I8)
        return GEMMD_I32;
    return type == GEMMD_F16 || type == GEMMD_F64 || is_complex_type(type) ? type : GEMMD_F32;
}

gemmd_type side_input_type(const struct file_request *request, const struct array *array)
{
    gemmd_type type = request->problem.type;

    if (type == GEMMD_I8)
        return array->type ? GEMMD_F32 : GEMMD_I32;
    if (type == GEMMD_F64 || is_complex_type(type))
        return type;
    return array->type == GEMMD_F16 ? GEMMD_F16 : GEMMD_F32;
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
    if (!array->type)
        fatal("%s has dtype %s, which %s does not take as it is; convert it with --precision, such "
              "as --precision f64",
              array->path, array->dtype->numpy_name, word_name(&op_words, request->problem.op));
    return array->type;
}

/* As NumPy promotes them. */
static gemmd_type common_type(gemmd_type a, gemmd_type b)
{
    gemmd_type a_part = number_component_type(a), b_part = number_component_type(b);
    gemmd_type wider = number_bits(a_part) > number_bits(b_part) ? a_part : b_part;

    if (a == a_part && b == b_part)
        return wider;
    return wider == GEMMD_F64 ? GEMMD_C64 : GEMMD_C32;
}

void file_request_choose_type(struct file_request *request, const struct array *first,
                              const struct array *second)
{
    gemmd_type *type = &request->problem.type;

    *type = request->precision;
    if (*type == GEMMD_UE8M0 || *type == GEMMD_I32 || *type == GEMMD_I64)
        usage_error("--precision %s is not for files", word_name(&type_words, *type));
    if (*type == GEMMD_TF32 || *type == GEMMD_F32_TERMS) {
        request->problem.compute_a = request->problem.compute_b = *type;
        *type = GEMMD_F32;
    }
    if (!*type)
        *type = common_type(own_type(request, first), own_type(request, second));
    if (is_complex_type(*type) && request->problem.op != GEMMD_OP_MATMUL)
        fatal("%s takes real numbers, and not %s", word_name(&op_words, request->problem.op),
              npy_dtype_named(word_name(&type_words, *type))->numpy_name);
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

    if (input->array.kind == 'c' && !is_complex_type(type))
        fatal("%s has dtype %s, and would lose its imaginary parts as %s", input->array.path,
              input->array.dtype->numpy_name, word_name(&type_words, type));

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
