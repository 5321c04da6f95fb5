/* Lowers calls on operands that exist only as addresses, and checks what all of Hopper's launches
 * have in common. So a test needs no GPU, and its problems may be far too large to run. */
#ifndef TESTS_LAUNCH_CHECKS_H
#define TESTS_LAUNCH_CHECKS_H

#include "tests/support/hopper_families.h"
#include "tests/support/service.h"

/* Each operand and workspace has a range of its own, so an address tells whose it is. */
#define SPACING (UINT64_C(1) << 52)
#define WORKSPACE (ROLE_LIMIT * SPACING)
#define LARGE_WORKSPACE (WORKSPACE + SPACING)
#define COUNTERS (LARGE_WORKSPACE + SPACING)

/* What the checks have seen of one solution's steps. */
struct seen {
    uint64_t results_stored, next_tile;
    uint32_t max_blocks;
    unsigned decompositions;
    bool has_large_workspace;
};

extern struct seen seen;

/* Checks what is particular to a step's family. */
typedef void step_check(const struct step *step, const void *upload);

struct target target_of(uint32_t units);

/* As a plan with that cap sees a GPU of 132 units. */
struct target capped_target(uint32_t max_blocks);

/* The checks below hold addresses to the operands of the call that this returned last. */
const struct call *imagine(struct recipe *recipe);

void check_range(uint64_t address, uint64_t bytes);
void check_tensor(const struct tensor *tensor, struct place size);

/* Clears `seen`, and returns steps that are checked as they are drained. */
struct steps *begin_steps(step_check *check);

void lower_and_check(const struct solution *solution, const struct call *call,
                     const struct target *target, step_check *check);

bool is_named(const struct step *step, const char *part);

#endif
