/* The solutions: one for each design, and one that leaves the sums to the wide kernels. */
#include "kernels/hopper/matmul/cost.h"
#include "kernels/hopper/matmul/designs.h"
#include "kernels/hopper/matmul/launch.h"
#include "kernels/hopper/matmul/lower.h"
#include "kernels/hopper/matmul/panels.h"
#include "proto/util.h"

#define AS_WGMMA_KERNEL(family, slabs, cols, registers)                                  \
    {"hopper_" #family "_" #slabs "x" #cols, MOST_THREADS(registers), MOST_SHARED_BYTES, \
     STARTS_EARLY | SENDS_SIGNAL | (FAMILY_##family == FAMILY_split ? 0 : SIGNALS_ITS_END)},
#define AS_HELPER_KERNEL(name, threads, traits) \
    {"hopper_" #name, threads, 0, STARTS_EARLY | (traits)},
const struct kernel matmul_kernels[] = {WGMMA_KERNEL_LIST(AS_WGMMA_KERNEL)
                                            HELPER_KERNEL_LIST(AS_HELPER_KERNEL)};

#define AS_SHAPE(family, slabs, cols, registers) {FAMILY_##family, slabs, cols, registers},
const struct kernel_shape kernel_shapes[] = {WGMMA_KERNEL_LIST(AS_SHAPE)};

/* One product of a call, as a solution runs it. */
struct member {
    struct route route;
    struct design settled;
    const struct design *design; /* NULL: the wide kernels sum it, since wgmma would round */
};

static bool route_member(const struct design *offered, const struct call *call,
                         struct member *member)
{
    member->design = NULL;
    if (!route_of(call, &member->route))
        return wide_route_of(call, &member->route);
    if (!offered)
        return false;
    member->settled = design_for(offered, &member->route);
    member->design = &member->settled;
    return true;
}

/* Whether an integer product is fused depends on alpha, which a remembered choice ignores. */
static bool can_be_laid_out(const struct member *member)
{
    const struct route *route = &member->route;
    struct panel_layout layout;

    return (!member->design || design_suits(member->design, route)) &&
           lay_out_panels(
               route, design_fuses(member->design, route) && route->sum_type != GEMMD_I32, &layout);
}

static bool is_for_groups(const struct design *design)
{
    return design && shape_of(design)->family == FAMILY_grouped;
}

/* Only a resident kernel finds scattered matrices, so it must do the whole job. */
static bool takes_scattered(const struct member *member)
{
    const struct design *design = member->design;

    return design && shape_of(design)->family == FAMILY_resident && !design->slices &&
           !design->streams && joins_group_launch(&member->route);
}

static bool supports(const struct solution *self, const struct call *call)
{
    const struct design *design = self->variant;
    bool is_needed = !design;

    if (call->next && design && !is_for_groups(design))
        return false;
    for (struct member member; call; call = call->next) {
        if (!route_member(design, call, &member) || !can_be_laid_out(&member) ||
            (call->scatter && !takes_scattered(&member)))
            return false;
        is_needed |= member.design != NULL;
    }
    return is_needed;
}

/* The members of a group that need more than its kernel run one by one. */
static bool runs_alone(const struct design *design, const struct call *call, struct member *member)
{
    return route_member(design, call, member) &&
           !(is_for_groups(member->design) && joins_group_launch(&member->route));
}

static double estimate_ns(const struct solution *self, const struct call *call,
                          const struct target *target)
{
    const struct design *design = self->variant;
    double ns = is_for_groups(design) ? group_launch_ns(design, call, target) : 0;

    for (struct member member; call; call = call->next)
        if (runs_alone(design, call, &member))
            ns += product_ns(member.design, &member.route, target);
    return ns;
}

static void lower(const struct solution *self, const struct call *call, const struct target *target,
                  struct steps *steps)
{
    const struct design *design = self->variant;

    if (is_for_groups(design))
        launch_group(design, call, target, steps);
    for (struct member member; call; call = call->next)
        if (runs_alone(design, call, &member))
            lower_product(member.design, &member.route, target, steps);
}

static unsigned cuts_of_k(const struct solution *self, const struct call *call,
                          const struct target *target)
{
    unsigned cuts = 0;

    for (struct member member; call; call = call->next)
        if (runs_alone(self->variant, call, &member))
            cuts |= cuts_of_product(member.design, &member.route, target);
    return cuts;
}

#define SOLUTION_OF(name, design) \
    {"hopper_" name, GEMMD_OP_MATMUL, design, supports, estimate_ns, lower, cuts_of_k, true},
#define AS_SOLUTION(name, kernel, ...) \
    SOLUTION_OF(name, (&(const struct design){KERNEL_##kernel, __VA_ARGS__}))
static const struct solution solutions[] = {SOLUTION_OF("wide_unfused", NULL)
                                                DESIGN_LIST(AS_SOLUTION)};

const struct family hopper_matmul_family = {"hopper_matmul",          solutions,
                                            COUNT_OF(solutions),      matmul_kernels,
                                            COUNT_OF(matmul_kernels), MATMUL_WORKSPACE_BYTES};
