#include "kernels/common/inspect.h"
#include "kernels/cpu/cost.h"
#include "kernels/cpu/functions.h"
#include "kernels/ops/product_args.h"
#include "proto/base/util.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ADD_STEP(kernel, type, value) \
    (steps_add(steps, STEP_FUNCTION, (type[]){value}, sizeof(type))->function = (kernel))
/* NOLINTEND(bugprone-macro-parentheses) */

static void lower_matmul(const struct call *call, const struct target *target, struct steps *steps)
{
    static void (*const functions[])(const void *,
                                     void *) = {[ARITHMETIC_F32] = cpu_matmul_f32,
                                                [ARITHMETIC_F64] = cpu_matmul_f64,
                                                [ARITHMETIC_INTEGER] = cpu_matmul_f64,
                                                [ARITHMETIC_C32] = cpu_matmul_complex,
                                                [ARITHMETIC_C64] = cpu_matmul_complex};
    uint64_t tiles;
    struct product_list list = upload_products(call, COMPLEX_BLOCK, target, steps, &tiles);

    ADD_STEP(functions[arithmetic_of(&call->problem)], struct product_list, list);
    steps->steps[steps->count - 1].blocks = target->most_blocks;
}

static void lower_rows(const struct call *call, struct steps *steps)
{
    bool in_f64 = arithmetic_of(&call->problem) == ARITHMETIC_F64;

    if (call->problem.op == GEMMD_OP_AMAX)
        ADD_STEP(in_f64 ? cpu_amax_f64 : cpu_amax_f32, struct rows_args, flat_rows_args_of(call));
    else if (call->problem.op == GEMMD_OP_SOFTMAX)
        ADD_STEP(in_f64 ? cpu_softmax_f64 : cpu_softmax_f32, struct rows_args, rows_args_of(call));
    else
        ADD_STEP(in_f64 ? cpu_normalise_f64 : cpu_normalise_f32, struct rows_args,
                 rows_args_of(call));
}

static void lower(const struct solution *self, const struct call *call, const struct target *target,
                  struct steps *steps)
{
    if (self->op == GEMMD_OP_MATMUL)
        lower_matmul(call, target, steps);
    else if (self->op == GEMMD_OP_COPY)
        ADD_STEP(cpu_copy, struct copy_args, copy_args_of(call));
    else if (self->op == GEMMD_OP_TRANSFORM)
        ADD_STEP(cpu_transform, struct transform_args, transform_args_of(call));
    else
        lower_rows(call, steps);
}

static void inspect(const struct inspect_args *args, const struct target *target,
                    struct steps *steps)
{
    (void)target;
    ADD_STEP(cpu_inspect, struct inspect_args, *args);
}

#define AS_SOLUTION(constant, number, name) \
    {"cpu_" name, GEMMD_##constant, .estimate_ns = cpu_estimate_ns, .lower = lower},

static const struct solution solutions[] = {GEMMD_OP_LIST(AS_SOLUTION)};

const struct family cpu_family = {"cpu", solutions, COUNT_OF(solutions), .inspect = inspect};
