#include "client-lib/interop/outputs.h"

#include <inttypes.h>
#include <stdlib.h>

#include <gemmd/interop.h>

#include "kernels/ops/call.h"
#include "proto/base/util.h"
#include "proto/words.h"

struct output_search {
    struct outputs *outputs;
    const gemmd_arg *bindings[GEMMD_MAX_VARIABLES];
};

/* One operation's arguments. A copied operand's offset is its address. */
struct operation {
    struct arguments arguments;
    uint64_t copied_roles, bytes_given[ROLE_LIMIT];
};

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int shortest_stride_first(const void *left, const void *right)
{
    return compare(((const struct axis *)left)->stride, ((const struct axis *)right)->stride);
}

static int highest_count_first(const void *left, const void *right)
{
    return compare(((const struct axis *)right)->count, ((const struct axis *)left)->count);
}

static int lowest_start_first(const void *left, const void *right)
{
    int order =
        compare(((const struct output *)left)->start, ((const struct output *)right)->start);

    return order ? order : memcmp(left, right, sizeof(struct output));
}

/* An axis that carries on where a shorter one ends is joined to it. The footprint counts bits, but
 * the rules keep an output's lines and strides to whole bytes. */
static struct output output_of(const struct operand *operand)
{
    struct footprint footprint = operand_footprint(operand, 0);
    struct axis sorted[FOOTPRINT_AXES], joined[1 + FOOTPRINT_AXES] = {{footprint.element_size, 1}};
    struct axis *last = joined;

    for (size_t i = 0; i < FOOTPRINT_AXES; i++)
        sorted[i] = (struct axis){footprint.counts[i], footprint.strides[i]};
    qsort(sorted, FOOTPRINT_AXES, sizeof *sorted, shortest_stride_first);
    for (const struct axis *axis = sorted; axis < sorted + FOOTPRINT_AXES; axis++) {
        if (axis->stride == last->count * last->stride)
            last->count *= axis->count;
        else if (axis->count > 1)
            *++last = *axis;
    }

    struct output output = {operand->tensor.address, joined[0].count / 8};
    for (size_t i = 0; i < FOOTPRINT_AXES; i++)
        output.axes[i] = (struct axis){max_u64(joined[1 + i].count, 1), joined[1 + i].stride / 8};
    qsort(output.axes, FOOTPRINT_AXES, sizeof *output.axes, highest_count_first);
    return output;
}

static gemmd_status add_output(struct outputs *outputs, struct output output)
{
    if (outputs->count == outputs->capacity) {
        size_t capacity = 2 * outputs->capacity + 1;
        struct output *list = reallocarray(outputs->list, capacity, sizeof *list);

        if (!list)
            return FAIL(GEMMD_NO_MEMORY, "no memory for the list of outputs");
        outputs->list = list;
        outputs->capacity = capacity;
    }
    outputs->list[outputs->count++] = output;
    return GEMMD_OK;
}

/* Gives a variable its binding's value, as the daemon will. */
static gemmd_status resolve(const struct output_search *search, gemmd_arg *arg)
{
    const gemmd_arg *binding = search->bindings[arg->buffer.id];
    uint64_t own_value = arg->value;

    if (!binding)
        return FAIL(GEMMD_INVALID, "variable %" PRIu64 " is not bound", arg->buffer.id);
    *arg = (gemmd_arg){binding->kind, arg->key, binding->buffer, binding->value};
    if (arg->kind == GEMMD_ARG_SIZE && __builtin_mul_overflow(arg->value, own_value, &arg->value))
        arg->value = UINT64_MAX;
    if (arg->kind == GEMMD_ARG_POINTER) {
        arg->buffer.id += min_u64(own_value, binding->value);
        arg->value -= min_u64(own_value, binding->value);
    }
    return GEMMD_OK;
}

static gemmd_status add_argument(gemmd_arg arg, struct operation *operation)
{
    struct arguments *arguments = &operation->arguments;
    bool is_copied = arg.kind == GEMMD_ARG_POINTER;

    if ((is_copied || arg.kind == GEMMD_ARG_OPERAND) && word_name(&role_words, arg.key)) {
        arguments->roles_given |= ROLE_BIT(arg.key);
        arguments->bindings[arg.key] =
            (struct binding){.buffer_bytes = UINT64_MAX, .offset = is_copied ? arg.buffer.id : 0};
        operation->copied_roles |= is_copied ? ROLE_BIT(arg.key) : 0;
        operation->bytes_given[arg.key] = arg.value;
    } else if (arg.kind == GEMMD_ARG_SCALAR && word_name(&scalar_words, arg.key)) {
        arguments->scalars_given |= SCALAR_BIT(arg.key);
        memcpy(&arguments->scalars[SCALAR_INDEX(arg.key)], &arg.value, sizeof arg.value);
    } else if (arg.kind == GEMMD_ARG_SIZE && word_name(&size_words, arg.key)) {
        arguments->sizes_given |= SIZE_BIT(arg.key);
        arguments->sizes[SIZE_INDEX(arg.key)] = arg.value;
    } else {
        return FAIL(GEMMD_INVALID, "an argument of kind %u cannot have the key %u", arg.kind,
                    arg.key);
    }
    return GEMMD_OK;
}

static gemmd_status bind_call(gemmd_problem problem, const struct arguments *arguments,
                              struct call *call)
{
    struct reason why;
    gemmd_status status = problem_check(&problem, &why);

    if (status == GEMMD_OK)
        status = call_bind(&problem, problem_expected_roles(&problem), arguments, call, &why);
    return status == GEMMD_OK ? GEMMD_OK : FAIL(status, "%s", why.text);
}

static gemmd_status add_copied_outputs(struct outputs *outputs, const gemmd_problem *problem,
                                       const struct operation *operation)
{
    struct call call;

    TRY(bind_call(*problem, &operation->arguments, &call));
    FOR_EACH_ROLE_IN(role, call.roles & operation->copied_roles) {
        const struct operand *operand = &call.operands[role];

        if (operand->extent_bytes > operation->bytes_given[role])
            return FAIL(GEMMD_OUT_OF_BOUNDS,
                        "%s spans %" PRIu64 " bytes, but its pointer was given %" PRIu64,
                        word_name(&role_words, role), operand->extent_bytes,
                        operation->bytes_given[role]);
        if (operand->extent_bytes && (call.output_roles & ROLE_BIT(role)))
            TRY(add_output(outputs, output_of(operand)));
    }
    return GEMMD_OK;
}

static gemmd_status visit(const gemmd_problem *problem, const gemmd_arg *args, size_t arg_count,
                          void *context)
{
    const struct output_search *search = context;
    struct operation operation = {0};

    for (size_t i = 0; i < arg_count; i++) {
        gemmd_arg arg = args[i];

        if (arg.kind == GEMMD_ARG_VARIABLE && arg.buffer.id < GEMMD_MAX_VARIABLES)
            TRY(resolve(search, &arg));
        TRY(add_argument(arg, &operation));
    }
    return operation.copied_roles ? add_copied_outputs(search->outputs, problem, &operation)
                                  : GEMMD_OK;
}

static bool is_contiguous(const struct output *output)
{
    return output->axes[0].count == 1;
}

/* A sequence may write one place many times, or a matrix piece by piece. */
static void join_repeats_and_neighbours(struct outputs *outputs)
{
    struct output *last = outputs->list;

    if (outputs->count < 2)
        return;
    qsort(outputs->list, outputs->count, sizeof *outputs->list, lowest_start_first);
    for (const struct output *next = last + 1; next < outputs->list + outputs->count; next++) {
        uint64_t distance = next->start - last->start;

        if (is_contiguous(last) && is_contiguous(next) && distance <= last->line_bytes)
            last->line_bytes = max_u64(last->line_bytes, distance + next->line_bytes);
        else if (memcmp(last, next, sizeof *next) != 0)
            *++last = *next;
    }
    outputs->count = (size_t)(last - outputs->list) + 1;
}

gemmd_status outputs_of_request(struct outputs *outputs, gemmd_plan plan, const gemmd_arg *args,
                                size_t arg_count)
{
    outputs->count = 0;
    return gemmd_request_visit(&(gemmd_request){plan, args, arg_count}, visit,
                               &(struct output_search){outputs});
}

gemmd_status outputs_of_replay(struct outputs *outputs, gemmd_sequence sequence,
                               const gemmd_arg *bindings, size_t binding_count)
{
    struct output_search search = {outputs};

    for (const gemmd_arg *binding = bindings; binding < bindings + binding_count; binding++)
        if (binding->key < GEMMD_MAX_VARIABLES)
            search.bindings[binding->key] = binding;
    outputs->count = 0;
    TRY(gemmd_sequence_visit(sequence, visit, &search));
    join_repeats_and_neighbours(outputs);
    return GEMMD_OK;
}

void outputs_free(struct outputs *outputs)
{
    free(outputs->list);
}
