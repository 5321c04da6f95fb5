#include "kernels/ops/model_args.h"

#include "kernels/common/argmax.h"
#include "kernels/common/attention.h"
#include "kernels/common/elementwise.h"
#include "kernels/common/gather.h"
#include "kernels/common/rope.h"
#include "proto/base/util.h"

#define TENSOR(role) (call->operands[GEMMD_ROLE_##role].tensor)

static uint64_t place_count(struct place counts)
{
    return counts.row * counts.col * counts.batch * counts.outer;
}

static double attention_scale(const struct call *call)
{
    return call_scalar(call, GEMMD_SCALAR_ALPHA) / sqrt((double)max_u64(call->problem.k, 1));
}

bool attention_has_usual_scale(const struct call *call)
{
    double scale = attention_scale(call);

    return scale >= 0x1p-60 && scale <= 0x1p60;
}

struct attention_args attention_args_of(const struct call *call)
{
    const gemmd_problem *problem = &call->problem;
    double scale = attention_scale(call);

    return (struct attention_args){
        .queries = TENSOR(X),
        .keys = TENSOR(KEYS),
        .values = TENSOR(VALUES),
        .mask = TENSOR(MASK),
        .lengths = TENSOR(LENGTHS),
        .out = TENSOR(Y),
        .m = problem->m,
        .n = problem->n,
        .depth = problem->k,
        .heads = problem->batch,
        .sequences = problem->outer_batch,
        .heads_per_kv = heads_per_kv(problem),
        .window = problem->window,
        .all_rows = problem->m + call->rows_below,
        .wide_scale = scale,
        .scale = (float)scale,
        .is_causal = problem->masking == GEMMD_CAUSAL,
    };
}

struct rope_args rope_args_of(const struct call *call)
{
    const gemmd_problem *problem = &call->problem;
    struct rope_args args = {
        .from = {TENSOR(X), TENSOR(A), TENSOR(B)},
        .to = {TENSOR(Y), TENSOR(KEYS), TENSOR(VALUES)},
        .cosines = TENSOR(COSINES),
        .sines = TENSOR(SINES),
        .lengths = TENSOR(LENGTHS),
        .heads = {problem->batch, call->operands[GEMMD_ROLE_A].batch,
                  call->operands[GEMMD_ROLE_B].batch},
        .n = problem->n,
        .depth = problem->k,
        .rotated = 2 * dimension_size(problem, DIM_PAIRS),
        .all_rows = problem->m + call->rows_below,
        .is_interleaved = problem->pairing == GEMMD_PAIR_INTERLEAVED,
    };

    args.units = (struct place){
        .col = ceil_div(args.rotated, ROPE_UNIT) + ceil_div(args.depth - args.rotated, ROPE_UNIT),
        .row = args.heads[ROPE_QUERIES] + args.heads[ROPE_KEYS] + args.heads[ROPE_VALUES],
        .batch = problem->m,
        .outer = problem->outer_batch};
    args.unit_count = place_count(args.units);
    return args;
}

/* Has a bit set wherever the start of some row, in bytes, has one. */
static uint64_t bits_of_row_starts(const struct tensor *tensor)
{
    return tensor->address | (tensor->row_stride | tensor->batch_stride | tensor->outer_stride) *
                                 (type_bits(tensor->type) / 8);
}

static void count_in_words(struct tensor *tensor, uint64_t elements_per_word)
{
    tensor->row_stride /= elements_per_word;
    tensor->batch_stride /= elements_per_word;
    tensor->outer_stride /= elements_per_word;
}

struct gather_args gather_args_of(const struct call *call)
{
    const gemmd_problem *problem = &call->problem;
    struct gather_args args = {TENSOR(X),
                               TENSOR(INDICES),
                               TENSOR(Y),
                               {problem->m, problem->n, problem->batch, problem->outer_batch},
                               problem->k};
    uint32_t element_bytes = type_bits(args.out.type) / 8;

    if (args.table.type == args.out.type)
        args.word_bytes = element_bytes;
    if (args.word_bytes && args.table.col_stride == 1 && args.out.col_stride == 1) {
        uint64_t bits = bits_of_row_starts(&args.table) | bits_of_row_starts(&args.out) |
                        problem->n * element_bytes | GATHER_WIDEST_WORD;

        args.word_bytes = 1u << __builtin_ctzll(bits);
        args.counts.col /= args.word_bytes / element_bytes;
        count_in_words(&args.table, args.word_bytes / element_bytes);
        count_in_words(&args.out, args.word_bytes / element_bytes);
    }
    args.unit_count = place_count(args.counts);
    return args;
}

struct argmax_args argmax_args_of(const struct call *call)
{
    const gemmd_problem *problem = &call->problem;
    struct place rows = {problem->m, 1, problem->batch, problem->outer_batch};

    return (struct argmax_args){TENSOR(X),
                                TENSOR(SEEDS),
                                TENSOR(Y),
                                rows,
                                .n = problem->n,
                                .piece_length = problem->n,
                                .piece_count = place_count(rows),
                                .temperature = call_scalar(call, GEMMD_SCALAR_TEMPERATURE)};
}

#define ELEMENTWISE_OPERANDS 4 /* A, B, C and D, whose roles follow each other */
#define AXIS_COUNT 4
#define OF_D (ELEMENTWISE_OPERANDS - 1)

struct elementwise_axis {
    uint64_t count, strides[ELEMENTWISE_OPERANDS];
};

static bool continues(const struct elementwise_axis *inner, const struct elementwise_axis *outer)
{
    for (int i = 0; i < ELEMENTWISE_OPERANDS; i++)
        if (outer->strides[i] != inner->strides[i] * inner->count)
            return false;
    return true;
}

/* From D's smallest stride up, and as few as can be. Those left over have one element. */
static void arrange_axes(const struct call *call, struct elementwise_axis axes[AXIS_COUNT])
{
    const gemmd_problem *p = &call->problem;
    struct elementwise_axis given[AXIS_COUNT] = {{p->n}, {p->m}, {p->batch}, {p->outer_batch}};
    int used = 0;

    for (int i = 0; i < ELEMENTWISE_OPERANDS; i++) {
        const struct tensor *tensor = &call->operands[GEMMD_ROLE_A + i].tensor;

        given[0].strides[i] = tensor->col_stride;
        given[1].strides[i] = tensor->row_stride;
        given[2].strides[i] = tensor->batch_stride;
        given[3].strides[i] = tensor->outer_stride;
    }
    for (int turn = 0; turn < AXIS_COUNT; turn++) {
        struct elementwise_axis *least = given + turn;

        for (struct elementwise_axis *other = least; other < given + AXIS_COUNT; other++)
            least = other->strides[OF_D] < least->strides[OF_D] ? other : least;

        struct elementwise_axis next = *least;
        *least = given[turn];
        axes[turn] = (struct elementwise_axis){1};
        if (used && continues(&axes[used - 1], &next))
            axes[used - 1].count *= next.count;
        else if (next.count != 1)
            axes[used++] = next;
    }
}

static bool is_integer_input(const struct call *call, gemmd_role role, gemmd_scalar constant)
{
    double value = call_scalar(call, constant);

    if (call_has(call, role))
        return is_integer_type(call->operands[role].tensor.type);
    return value == rint(value) && value >= -0x1p63 && value < 0x1p63;
}

static bool computes_in_integers(const struct call *call)
{
    gemmd_function function = call->problem.function;
    bool gives_fractions =
        (function >= GEMMD_FN_SQRT && function <= GEMMD_FN_COS) || function == GEMMD_FN_DIVIDE;

    return !gives_fractions && !call->problem.activation && is_integer_type(TENSOR(D).type) &&
           is_integer_input(call, GEMMD_ROLE_A, GEMMD_SCALAR_CONSTANT_A) &&
           is_integer_input(call, GEMMD_ROLE_B, GEMMD_SCALAR_CONSTANT_B);
}

struct elementwise_args elementwise_args_of(const struct call *call)
{
    struct elementwise_args args = {
        .constant_a = call_scalar(call, GEMMD_SCALAR_CONSTANT_A),
        .constant_b = call_scalar(call, GEMMD_SCALAR_CONSTANT_B),
        .clamp_min = call_scalar(call, GEMMD_SCALAR_CLAMP_MIN),
        .clamp_max = call_scalar(call, GEMMD_SCALAR_CLAMP_MAX),
        .function = call->problem.function,
        .activation = call->problem.activation,
        .in_integers = computes_in_integers(call),
    };
    struct tensor *tensors[ELEMENTWISE_OPERANDS] = {&args.a, &args.b, &args.c, &args.d};
    struct elementwise_axis axes[AXIS_COUNT];

    arrange_axes(call, axes);
    for (int i = 0; i < ELEMENTWISE_OPERANDS; i++) {
        *tensors[i] = call->operands[GEMMD_ROLE_A + i].tensor;
        tensors[i]->col_stride = axes[0].strides[i];
        tensors[i]->row_stride = axes[1].strides[i];
        tensors[i]->batch_stride = axes[2].strides[i];
        tensors[i]->outer_stride = axes[3].strides[i];
    }
    args.n = axes[0].count;
    args.runs =
        (struct place){axes[1].count, ceil_div(args.n, RUN_LENGTH), axes[2].count, axes[3].count};
    args.unit_count = place_count(args.runs);
    return args;
}

bool needs_wide_kernel(const struct call *call)
{
    if (call->problem.op != GEMMD_OP_ELEMENTWISE)
        return call->problem.op == GEMMD_OP_GATHER ||
               arithmetic_of(&call->problem) == ARITHMETIC_F64;
    FOR_EACH_ROLE_IN(role, call->roles) {
        gemmd_type type = call->operands[role].tensor.type;

        if (type == GEMMD_F64 || type == GEMMD_I32 || type == GEMMD_I64)
            return true;
    }
    return computes_in_integers(call);
}

/* The most rows of a table or a cache that the call reaches. */
static double rows_reached(const struct call *call)
{
    const gemmd_problem *problem = &call->problem;

    if (problem->op != GEMMD_OP_ATTENTION)
        return (double)problem->m;
    return problem->window ? (double)(problem->m + 2 * problem->window) : INFINITY;
}

double touched_bytes(const struct call *call)
{
    const struct op_descriptor *op = operation_of(&call->problem);
    double bytes = 0;

    FOR_EACH_ROLE_IN(role, call->roles) {
        const struct operand *operand = &call->operands[role];
        double share = op->operands[role].rows == DIM_M
                           ? 1
                           : fmin(1, rows_reached(call) / (double)max_u64(operand->rows, 1));

        bytes += share * operand_bytes(operand);
    }
    return bytes;
}
