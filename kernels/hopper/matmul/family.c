/* The solutions: one for each design, and one that leaves the sums to the wide kernels. */
#include "kernels/hopper/matmul/cost.h"
#include "kernels/hopper/matmul/designs.h"
#include "kernels/hopper/matmul/launch.h"
#include "kernels/hopper/matmul/lower.h"
#include "kernels/hopper/matmul/panels.h"
#include "proto/util.h"

#define AS_WGMMA_KERNEL(family, slabs, cols, registers)                                  \
    {"hopper_" #family "_" #slabs "x" #cols, MOST_THREADS(registers), MOST_SHARED_BYTES, \
     STARTS_EARLY | SENDS_SIGNAL},
#define AS_HELPER_KERNEL(name, threads, traits) \
    {"hopper_" #name, threads, 0, STARTS_EARLY | (traits)},
const struct kernel matmul_kernels[] = {WGMMA_KERNEL_LIST(AS_WGMMA_KERNEL)
                                            HELPER_KERNEL_LIST(AS_HELPER_KERNEL)};

#define AS_SHAPE(family, slabs, cols, registers) {FAMILY_##family, slabs, cols, registers},
const struct kernel_shape kernel_shapes[] = {WGMMA_KERNEL_LIST(AS_SHAPE)};

/* Whether an integer product is fused depends on alpha, which a remembered choice ignores. */
static bool supports_product(const struct design *design, const struct call *call)
{
    struct panel_layout layout;
    struct route route;

    if (!route_of(call, &route) || !design_suits(design, &route))
        return false;
    if (route.multiplier == MULTIPLY_I8 && call_has(call, GEMMD_ROLE_BIAS_GRADIENT))
        return false;
    return lay_out_panels(&route, design_fuses(design, &route) && route.multiplier != MULTIPLY_I8,
                          &layout);
}

static bool is_for_groups(const struct design *design)
{
    return shape_of(design)->family == FAMILY_grouped;
}

static bool supports(const struct solution *self, const struct call *call)
{
    if (call->next && !is_for_groups(self->variant))
        return false;
    while (call && supports_product(self->variant, call))
        call = call->next;
    return !call;
}

/* The members of a group that need more than its kernel run one by one. */
static bool runs_alone(const struct design *design, const struct call *call, struct route *route)
{
    return route_of(call, route) && !(is_for_groups(design) && joins_group_launch(route));
}

static double estimate_ns(const struct solution *self, const struct call *call,
                          const struct target *target)
{
    const struct design *design = self->variant;
    double ns = is_for_groups(design) ? group_launch_ns(design, call, target) : 0;

    for (struct route route; call; call = call->next)
        if (runs_alone(design, call, &route))
            ns += product_ns(design, &route, target);
    return ns;
}

static void lower(const struct solution *self, const struct call *call, const struct target *target,
                  struct steps *steps)
{
    const struct design *design = self->variant;

    if (is_for_groups(design))
        launch_group(design, call, target, steps);
    for (struct route route; call; call = call->next)
        if (runs_alone(design, call, &route))
            lower_product(design, &route, target, steps);
}

static unsigned cuts_of_k(const struct solution *self, const struct call *call,
                          const struct target *target)
{
    const struct design *design = self->variant;
    unsigned cuts = 0;

    for (struct route route; call && (design->splits || design->streams); call = call->next)
        if (runs_alone(design, call, &route))
            cuts |= cuts_of_product(design, &route, target);
    return cuts;
}

/* What wgmma would round: the wide kernels sum it, and this family packs and finishes it. */
static bool supports_wide(const struct solution *self, const struct call *call)
{
    struct panel_layout layout;
    struct route route;

    (void)self;
    while (call && !route_of(call, &route) && wide_route_of(call, &route) &&
           lay_out_panels(&route, false, &layout))
        call = call->next;
    return !call;
}

static double estimate_wide(const struct solution *self, const struct call *call,
                            const struct target *target)
{
    double ns = 0;

    (void)self;
    for (struct route route; call && wide_route_of(call, &route); call = call->next)
        ns += wide_product_ns(&route, target);
    return ns;
}

static void lower_wide(const struct solution *self, const struct call *call,
                       const struct target *target, struct steps *steps)
{
    (void)self;
    for (struct route route; call && wide_route_of(call, &route); call = call->next)
        lower_product(NULL, &route, target, steps);
}

static unsigned cuts_of_wide(const struct solution *self, const struct call *call,
                             const struct target *target)
{
    unsigned cuts = 0;

    (void)self;
    for (struct route route; call && wide_route_of(call, &route); call = call->next)
        cuts |= cuts_of_product(NULL, &route, target);
    return cuts;
}

#define AS_SOLUTION(name, kernel, ...)                                                      \
    {"hopper_" name, GEMMD_OP_MATMUL, &(const struct design){KERNEL_##kernel, __VA_ARGS__}, \
     supports,       estimate_ns,     lower,                                                \
     cuts_of_k},
static const struct solution solutions[] = {{"hopper_wide_unfused", GEMMD_OP_MATMUL, NULL,
                                             supports_wide, estimate_wide, lower_wide,
                                             cuts_of_wide},
                                            DESIGN_LIST(AS_SOLUTION)};

const struct family hopper_matmul_family = {"hopper_matmul",          solutions,
                                            COUNT_OF(solutions),      matmul_kernels,
                                            COUNT_OF(matmul_kernels), MATMUL_WORKSPACE_BYTES};
