/* What the operations' estimates of their time are made from. Slices, shares and the watchdog all
 * go by those, so they count each matrix and row as well as the arithmetic. */
#ifndef KERNELS_CPU_COST_H
#define KERNELS_CPU_COST_H

#include <math.h>

#include "kernels/common/input.h"
#include "kernels/cpu/pool.h"
#include "kernels/ops/solution.h"

/* Rough figures for one core. bench_estimates shows how well they hold. */
#define TASK_NS 150.0
#define LINE_NS 12.0   /* to start on a line of one operand */
#define VECTOR_NS 0.4  /* for an element of a contiguous line */
#define ELEMENT_NS 5.0 /* for one that is taken by itself */
#define MINIFLOAT_NS 18.0
#define EXP_NS 1.5 /* for an exponential in f32 */
#define F64_EXP_NS 8.0

/* What more threads do not shorten: the memory, and handing out the tasks. */
#define MEMORY_BYTES_PER_NS 40.0
#define HANDING_OUT_NS 50.0

/* The time that one thread would take, and the tasks among which that is shared. */
struct work {
    double ns, tasks;
};

static inline double parallel_ns(struct work work, const struct target *target)
{
    if (work.tasks < 1)
        return work.ns;
    return fmax(work.ns / fmin(work.tasks, target->compute_units), work.tasks * HANDING_OUT_NS);
}

static inline double matrix_count(const gemmd_problem *problem)
{
    return (double)problem->batch * (double)problem->outer_batch;
}

/* To read or write an element by itself. A type of 0 is no element. */
static inline double lone_element_ns(gemmd_type type)
{
    if (!type)
        return 0;
    return minifloat_of(type).bits ? MINIFLOAT_NS : ELEMENT_NS;
}

static inline double element_ns(const struct tensor *tensor, bool is_in_vectors)
{
    return is_in_vectors && type_bits(tensor->type) >= 8 ? VECTOR_NS
                                                         : lone_element_ns(tensor->type);
}

static inline double conversion_ns(const struct conversion *conversion)
{
    return lone_element_ns(conversion->scales.type) + 2 * lone_element_ns(conversion->round_to);
}

/* For work that is cut into tasks by its count of elements. */
static inline struct work spread_over(double elements, double ns)
{
    return (struct work){ns, ceil(elements / TASK_ELEMENTS)};
}

#endif
