/* The estimates and steps of softmax, the norms and amax. rows.h and amax.h do the arithmetic. */
#include "kernels/cpu/family.h"
#include "kernels/cpu/functions.h"

#define ROW_NS 60.0 /* to start on a row */

static bool is_in_f64(const struct call *call)
{
    return arithmetic_of(&call->problem) == ARITHMETIC_F64;
}

/* For one row of an operand that may be absent. */
static double row_ns(const struct tensor *tensor, uint64_t n)
{
    if (!tensor->address)
        return 0;
    return LINE_NS + (double)n * element_ns(tensor, tensor->col_stride <= 1);
}

static struct work work_on_rows(const struct call *call, double arithmetic_ns_per_element)
{
    const struct rows_args args = rows_args_of(call);
    double rows = (double)row_count(&args);
    double ns = ROW_NS + row_ns(&args.x, args.n) + row_ns(&args.y, args.n) +
                row_ns(&args.mask, args.n) + row_ns(&args.gamma, args.n) +
                row_ns(&args.bias, args.n) + (double)args.n * arithmetic_ns_per_element;

    return (struct work){rows * ns, fmin(rows, ceil(rows * ns / TASK_ELEMENTS))};
}

static double estimate_softmax(const struct call *call, const struct target *target)
{
    return parallel_ns(work_on_rows(call, is_in_f64(call) ? F64_EXP_NS : EXP_NS), target);
}

static void lower_softmax(const struct call *call, const struct target *target, struct steps *steps)
{
    (void)target;
    ADD_STEP(steps, is_in_f64(call) ? cpu_softmax_f64 : cpu_softmax_f32, struct rows_args,
             rows_args_of(call));
}

static double estimate_norm(const struct call *call, const struct target *target)
{
    return parallel_ns(work_on_rows(call, (is_in_f64(call) ? 3 : 1) * VECTOR_NS), target);
}

static void lower_norm(const struct call *call, const struct target *target, struct steps *steps)
{
    (void)target;
    ADD_STEP(steps, is_in_f64(call) ? cpu_normalise_f64 : cpu_normalise_f32, struct rows_args,
             rows_args_of(call));
}

static double estimate_amax(const struct call *call, const struct target *target)
{
    const struct rows_args args = flat_rows_args_of(call);
    double rows = (double)row_count(&args), ns = rows * (LINE_NS + row_ns(&args.x, args.n));

    return parallel_ns(spread_over(rows * (double)args.n, ns), target);
}

static void lower_amax(const struct call *call, const struct target *target, struct steps *steps)
{
    (void)target;
    ADD_STEP(steps, is_in_f64(call) ? cpu_amax_f64 : cpu_amax_f32, struct rows_args,
             flat_rows_args_of(call));
}

const struct cpu_operation cpu_OP_SOFTMAX = {estimate_softmax, lower_softmax};
const struct cpu_operation cpu_OP_LAYERNORM = {estimate_norm, lower_norm};
const struct cpu_operation cpu_OP_RMSNORM = {estimate_norm, lower_norm};
const struct cpu_operation cpu_OP_AMAX = {estimate_amax, lower_amax};
