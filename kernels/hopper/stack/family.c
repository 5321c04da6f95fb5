/* The copies around products that are concatenated along n. Unlike the portable ones, they use
 * programmatic dependent launch to overlap the start of the product between them, and the last
 * tells the host of its own end. */
#include "kernels/hopper/stack/args.h"
#include "kernels/ops/kernel_args.h"
#include "kernels/ops/solution.h"

/* Each block adds to one counter at the end, and keeps the product from starting beside it. */
#define BLOCKS_PER_SM 1

_Static_assert(offsetof(struct stack_args, end_signal) == sizeof(struct signal),
               "the device fills it in");

static const struct kernel kernel = {"hopper_copy_pitched", STACK_THREADS, 0,
                                     USES_PDL | SIGNALS_EARLIER_WORK | SIGNALS_ITS_END};

static void copy_pitched(const struct pitched_copies *copies, const struct target *target,
                         struct steps *steps)
{
    struct stack_args args = {.copies = *copies};
    uint32_t blocks = assign_blocks_to_copies(&args.copies, STACK_THREADS,
                                              (uint64_t)target->compute_units * BLOCKS_PER_SM);

    steps_add_kernel(steps, &kernel, blocks, &args, sizeof args);
}

const struct family hopper_stack_family = {"hopper_stack", .kernels = &kernel, .kernel_count = 1,
                                           .copy_pitched = copy_pitched};
