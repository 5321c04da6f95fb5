/* The solutions for the kernels that catalogue.h describes. */
#include "kernels/common/elementwise.h"
#include "kernels/hopper/chip.h"
#include "kernels/hopper/model/catalogue.h"
#include "kernels/hopper/model/few_tokens.h"
#include "kernels/ops/model_args.h"
#include "kernels/ops/product_args.h"
#include "kernels/portable/model_solutions.h"
#include "proto/base/util.h"

/* Measured on an H200. The efficiency is against the data sheet's bandwidth. */
#define LAUNCH_NS 1500.0
#define MEMORY_EFFICIENCY 0.8
#define VECTORS_PER_NS 1.5 /* on one SM, which sets the pace where the inputs are broadcast */

#define AS_ID(name, args) KERNEL_##name,
enum kernel_id {
    MODEL_KERNEL_LIST(AS_ID) KERNEL_vectors,
    KERNEL_rope_f16,
    KERNEL_rope_bf16,
    KERNEL_rmsnorm_f16,
    KERNEL_rmsnorm_bf16
};

#define AS_KERNEL(name, args) {"hopper_general_" #name, PORTABLE_THREADS, 0, USES_PDL},
static const struct kernel kernels[] = {
    MODEL_KERNEL_LIST(AS_KERNEL){"hopper_elementwise", PORTABLE_THREADS, 0, USES_PDL},
    {"hopper_few_rope_f16", FEW_TOKENS_THREADS, 0, USES_PDL},
    {"hopper_few_rope_bf16", FEW_TOKENS_THREADS, 0, USES_PDL},
    {"hopper_few_rmsnorm_f16", FEW_TOKENS_THREADS, 0, USES_PDL | SIGNALS_EARLIER_WORK},
    {"hopper_few_rmsnorm_bf16", FEW_TOKENS_THREADS, 0, USES_PDL | SIGNALS_EARLIER_WORK}};

/* An input may also be absent, or the same all along each row. */
static bool lies_in_vectors(const struct tensor *tensor)
{
    uint64_t strides = tensor->row_stride | tensor->batch_stride | tensor->outer_stride;

    return tensor->col_stride == 0 ||
           (tensor->col_stride == 1 && tensor->address % VECTOR_ALIGNMENT == 0 &&
            strides % VECTOR_ELEMENTS == 0);
}

static bool supports_vectors(const struct solution *self, const struct call *call)
{
    const struct elementwise_args args = elementwise_args_of(call);

    (void)self;
    FOR_EACH_ROLE_IN(role, call->roles) {
        if (!is_common_format(call->operands[role].tensor.type) ||
            call->operands[role].extent_bytes > UINT32_MAX)
            return false;
    }
    return !has_long_formula(args.function) && args.function != GEMMD_FN_SELECT &&
           args.n % VECTOR_ELEMENTS == 0 && lies_in_vectors(&args.a) && lies_in_vectors(&args.b) &&
           lies_in_vectors(&args.d);
}

static double estimate_vectors(const struct solution *self, const struct call *call,
                               const struct target *target)
{
    double vectors = operand_element_count(&call->operands[GEMMD_ROLE_D]) / VECTOR_ELEMENTS;

    (void)self;
    return LAUNCH_NS + fmax(call_bytes(call) / (MEMORY_EFFICIENCY * memory_bytes_per_ns(target)),
                            vectors / (VECTORS_PER_NS * target->compute_units));
}

static void lower_vectors(const struct solution *self, const struct call *call,
                          const struct target *target, struct steps *steps)
{
    struct elementwise_args args = elementwise_args_of(call);

    (void)target;
    args.runs.col /= VECTOR_ELEMENTS / RUN_LENGTH;
    args.unit_count /= VECTOR_ELEMENTS / RUN_LENGTH;
    steps_add_kernel(steps, self->variant, ceil_div(args.unit_count, PORTABLE_THREADS), &args,
                     sizeof args);
}

static const struct solution solutions[] = {
    {"hopper_rope_few", GEMMD_OP_ROPE, &kernels[KERNEL_rope_f16], few_rope_supports, few_rope_ns,
     lower_few_rope, .roles_by_table = UINT64_MAX},
    {"hopper_rmsnorm_few", GEMMD_OP_RMSNORM, &kernels[KERNEL_rmsnorm_f16], few_rmsnorm_supports,
     few_rmsnorm_ns, lower_few_rmsnorm},
    {"hopper_elementwise", GEMMD_OP_ELEMENTWISE, &kernels[KERNEL_vectors], supports_vectors,
     estimate_vectors, lower_vectors},
    MODEL_SOLUTION("hopper_general_", attention, GEMMD_OP_ATTENTION,
                   &kernels[KERNEL_attention_f32]),
    MODEL_SOLUTION("hopper_general_", rope, GEMMD_OP_ROPE, &kernels[KERNEL_rope_f32]),
    MODEL_SOLUTION("hopper_general_", gather, GEMMD_OP_GATHER, &kernels[KERNEL_gather]),
    MODEL_SOLUTION("hopper_general_", argmax, GEMMD_OP_ARGMAX, &kernels[KERNEL_argmax_f32]),
    MODEL_SOLUTION("hopper_general_", elementwise, GEMMD_OP_ELEMENTWISE,
                   &kernels[KERNEL_elementwise_f32]),
};

const struct family hopper_model_family = {"hopper_model", solutions, COUNT_OF(solutions), kernels,
                                           COUNT_OF(kernels)};
