/* The solutions: one for each kernel configuration, and one that has the wide kernels multiply. */
#include "kernels/hopper/matmul/config_list.h"
#include "kernels/hopper/matmul/cost.h"
#include "kernels/hopper/matmul/launch.h"
#include "kernels/hopper/matmul/lower.h"
#include "kernels/hopper/matmul/panels.h"
#include "proto/base/util.h"

/* One product of a call, as a solution runs it. */
struct member {
    struct operand_path path;
    /* The solution's configuration, with what it leaves open decided for this product. */
    struct kernel_config resolved_config;
    /* It points to that, or is NULL if the wide kernels multiply because wgmma would round. */
    const struct kernel_config *config;
};

static bool prepare_member(const struct kernel_config *listed_config, const struct call *call,
                           struct member *member)
{
    member->config = NULL;
    if (!operand_path_of(call, &member->path))
        return wide_path_of(call, &member->path);
    if (!listed_config)
        return false;
    member->resolved_config = config_for(listed_config, &member->path);
    member->config = &member->resolved_config;
    return !listed_config->swaps_sides || swap_sides(&member->path);
}

/* Whether an integer product is fused depends on alpha, which a remembered choice ignores. */
static bool can_be_laid_out(const struct member *member)
{
    const struct operand_path *path = &member->path;
    struct panel_layout layout;

    return (!member->config || config_suits(member->config, path)) &&
           lay_out_panels(path, config_fuses(member->config, path) && path->acc_type != GEMMD_I32,
                          &layout);
}

static bool is_for_groups(const struct kernel_config *config)
{
    return config && shape_of(config)->kind == KIND_grouped;
}

/* Only a persistent kernel takes a pointer-array batch, so it must need no other kernel. */
static bool can_take_pointer_batch(const struct member *member)
{
    const struct kernel_config *config = member->config;

    return config && shape_of(config)->kind == KIND_persistent && !config->k_slices &&
           !config->uses_stream_k && joins_group_launch(&member->path);
}

static bool supports(const struct solution *self, const struct call *call)
{
    const struct kernel_config *config = self->variant;
    /* A wgmma solution declines if the wide kernels would multiply every member. */
    bool is_needed = !config;

    if (call->next && config && !is_for_groups(config))
        return false;
    for (struct member member; call; call = call->next) {
        if (!prepare_member(config, call, &member) || !can_be_laid_out(&member) ||
            (call->batch_offsets && !can_take_pointer_batch(&member)))
            return false;
        is_needed |= member.config != NULL;
    }
    return is_needed;
}

/* The members of a group that need more than its kernel run one by one. */
static bool runs_alone(const struct kernel_config *config, const struct call *call,
                       struct member *member)
{
    return prepare_member(config, call, member) &&
           !(is_for_groups(member->config) && joins_group_launch(&member->path));
}

static double estimate_ns(const struct solution *self, const struct call *call,
                          const struct target *target)
{
    const struct kernel_config *config = self->variant;
    double ns = is_for_groups(config) ? group_launch_ns(config, call, target) : 0;

    for (struct member member; call; call = call->next)
        if (runs_alone(config, call, &member))
            ns += product_ns(member.config, &member.path, target);
    return ns;
}

static void lower(const struct solution *self, const struct call *call, const struct target *target,
                  struct steps *steps)
{
    const struct kernel_config *config = self->variant;

    if (is_for_groups(config))
        launch_group(config, call, target, steps);
    for (struct member member; call; call = call->next)
        if (runs_alone(config, call, &member))
            lower_product(member.config, &member.path, target, steps);
}

static unsigned k_decompositions(const struct solution *self, const struct call *call,
                                 const struct target *target)
{
    unsigned decompositions = 0;

    for (struct member member; call; call = call->next)
        if (runs_alone(self->variant, call, &member))
            decompositions |= decompositions_of_product(member.config, &member.path, target);
    return decompositions;
}

#define SOLUTION_OF(name, config) \
    {"hopper_" name, GEMMD_OP_MATMUL, config, supports, estimate_ns, lower, k_decompositions, true},
#define AS_SOLUTION(name, kernel, ...) \
    SOLUTION_OF(name, (&(const struct kernel_config){KERNEL_##kernel, __VA_ARGS__}))
static const struct solution solutions[] = {SOLUTION_OF("wide_unfused", NULL)
                                                CONFIG_LIST(AS_SOLUTION)};

const struct family hopper_matmul_family = {"hopper_matmul",     solutions,
                                            COUNT_OF(solutions), matmul_kernels,
                                            MATMUL_KERNEL_COUNT, MATMUL_WORKSPACE_BYTES};
