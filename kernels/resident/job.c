/* From a checked call to a job. */
#include "kernels/ops/product_args.h"
#include "kernels/ops/type_rules.h"
#include "kernels/resident/resident.h"
#include "proto/base/util.h"

#define MAX_OPERAND_BYTES (UINT64_C(1) << 30)

/* A job reads host buffers in place, and may read them several times. */
#define MAX_HOST_BYTES (UINT64_C(256) << 10)

/* The kernel is not made for being launched for one job: it fetches its code and runs a long
 * set-up. With this much added, a solution that is made for it comes first. */
#define LAUNCH_ALONE_NS 12e3

#define UNEXPRESSED_ROLES                                                                    \
    (ROLE_BIT(GEMMD_ROLE_AMAX_D) | ROLE_BIT(GEMMD_ROLE_SUM_A) | ROLE_BIT(GEMMD_ROLE_SUM_B) | \
     ROLE_BIT(GEMMD_ROLE_BIAS_GRADIENT))

static struct job_tensor job_tensor_of(const struct tensor *tensor)
{
    return (struct job_tensor){tensor->address, (uint32_t)tensor->row_stride,
                               (uint32_t)tensor->col_stride, (uint32_t)tensor->batch_stride,
                               (uint32_t)tensor->outer_stride};
}

static struct job_operand job_operand_of(const struct tensor *tensor)
{
    return (struct job_operand){job_tensor_of(tensor), .type = (uint8_t)tensor->type};
}

static void set_main_operands(struct job *job, const struct tensor *a, const struct tensor *b,
                              const struct tensor *d)
{
    job->a = job_tensor_of(a);
    job->b = job_tensor_of(b);
    job->d = job_tensor_of(d);
    job->a_type = (uint8_t)a->type;
    job->b_type = (uint8_t)b->type;
    job->d_type = (uint8_t)d->type;
}

static bool set_sizes(struct job *job, uint64_t m, uint64_t n, uint64_t batch, uint64_t outer_batch)
{
    job->m = (uint16_t)m;
    job->n = (uint32_t)n;
    job->batch = (uint16_t)batch;
    job->outer_batch = (uint16_t)outer_batch;
    return m && n && (m | batch | outer_batch) <= UINT16_MAX && n <= MAX_OPERAND_BYTES;
}

static void set_length(struct job *job, size_t bytes)
{
    job->units = (uint8_t)ceil_div(bytes, UNIT_WORDS * sizeof(uint32_t));
}

static bool is_fp8(gemmd_type type)
{
    return type == GEMMD_E4M3 || type == GEMMD_E5M2;
}

/* Only a product's A, B and D may be in FP8. */
static bool operands_suit(const struct call *call)
{
    uint64_t host_bytes = 0;

    FOR_EACH_ROLE_IN(role, call->roles) {
        const struct operand *operand = &call->operands[role];
        bool is_main = role == GEMMD_ROLE_A || role == GEMMD_ROLE_B || role == GEMMD_ROLE_D;

        if (operand->extent_bytes > MAX_OPERAND_BYTES || operand->tensor.swizzle_run ||
            !(is_common_format(operand->tensor.type) || (is_main && is_fp8(operand->tensor.type))))
            return false;
        host_bytes += operand->in_host_buffer ? operand->extent_bytes : 0;
    }
    return host_bytes <= MAX_HOST_BYTES;
}

static bool set_epilogue(struct job *job, const struct epilogue *epilogue)
{
    if (epilogue->count > MAX_JOB_STAGES)
        return false;
    job->stage_count = epilogue->count;
    job->activation = (uint8_t)epilogue->activation;
    job->epilogue.clamp_min = (float)epilogue->clamp_min;
    job->epilogue.clamp_max = (float)epilogue->clamp_max;
    for (unsigned i = 0; i < epilogue->count; i++) {
        const struct multiplier *multiplier = &epilogue->stages[i].multiplier;
        struct job_operand *stage = &job->epilogue.stages[i];

        if (multiplier->device_value_address || multiplier->scale_address)
            return false;
        *stage = job_operand_of(&epilogue->stages[i].tensor);
        stage->multiplier = (float)multiplier->given;
        stage->stage_kind = epilogue->kinds[i];
    }
    set_length(job, epilogue->count ? offsetof(struct job, epilogue.stages) +
                                          epilogue->count * sizeof(struct job_operand)
                                    : offsetof(struct job, epilogue));
    return true;
}

static bool describe_product(const struct call *call, struct job *job)
{
    const gemmd_problem *problem = &call->problem;

    if (call->roles & UNEXPRESSED_ROLES || problem->activation_mode || rounds_an_input(problem) ||
        scale_block_of(problem->scale_a_mode).depth_shift ||
        scale_block_of(problem->scale_b_mode).depth_shift || problem->k > UINT16_MAX)
        return false;

    struct matmul_args args = matmul_args_of(call);
    job->kind = JOB_PRODUCT;
    job->k = (uint16_t)args.k;
    set_main_operands(job, &args.a, &args.b, &args.d);
    return args.k && set_sizes(job, args.m, args.n, args.batch, args.outer_batch) &&
           set_epilogue(job, &args.epilogue);
}

static bool describe_rows(const struct call *call, enum job_kind kind, struct job *job)
{
    struct rows_args args = kind == JOB_AMAX ? flat_rows_args_of(call) : rows_args_of(call);

    job->kind = (uint8_t)kind;
    job->rows = (struct job_rows){args.epsilon,
                                  args.scale,
                                  (uint32_t)args.causal_rows,
                                  job_operand_of(&args.bias),
                                  job_operand_of(&args.mean),
                                  job_operand_of(&args.invvar)};
    set_main_operands(job, &args.x, kind == JOB_SOFTMAX ? &args.mask : &args.gamma, &args.y);
    set_length(job, offsetof(struct job, rows) + (kind == JOB_LAYERNORM || kind == JOB_RMSNORM
                                                      ? sizeof job->rows
                                                      : offsetof(struct job_rows, bias)));
    return args.causal_rows <= UINT32_MAX &&
           set_sizes(job, args.m, args.n, args.batch, args.outer_batch);
}

bool job_of_call(const struct call *call, struct job *job)
{
    if (call->next || call->batch_offsets || call->continues_amax || !operands_suit(call))
        return false;
    *job = (struct job){.flags = call_host_roles(call) & call->output_roles ? JOB_WRITES_HOST : 0};
    switch (call->problem.op) {
    case GEMMD_OP_MATMUL:
        return describe_product(call, job);
    case GEMMD_OP_SOFTMAX:
        return describe_rows(call, JOB_SOFTMAX, job);
    case GEMMD_OP_LAYERNORM:
        return describe_rows(call, JOB_LAYERNORM, job);
    case GEMMD_OP_RMSNORM:
        return describe_rows(call, JOB_RMSNORM, job);
    case GEMMD_OP_AMAX:
        return describe_rows(call, JOB_AMAX, job);
    default:
        return false;
    }
}

static double spread_alone(const struct resident_kernel *resident, const struct call *call,
                           const struct target *target, struct job *job)
{
    job_of_call(call, job);
    return resident->spread(job, (uint32_t)min_u64(target->compute_units, MAX_JOB_BLOCKS));
}

double resident_estimate_alone(const struct solution *self, const struct call *call,
                               const struct target *target)
{
    struct job job = {0};

    return LAUNCH_ALONE_NS + spread_alone(self->variant, call, target, &job);
}

void resident_lower_alone(const struct solution *self, const struct call *call,
                          const struct target *target, struct steps *steps)
{
    const struct resident_kernel *resident = self->variant;
    struct resident_args args = {0};

    spread_alone(resident, call, target, &args.only.job);
    steps_add_kernel(steps, resident->kernel, args.only.job.blocks, &args, sizeof args);
}
