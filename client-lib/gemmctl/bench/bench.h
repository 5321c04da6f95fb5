/* gemmctl bench and explain. A problem comes as hipblaslt-bench's flags (bench_flags.h), from the
 * command line or from a file (problem_file.h). The flags become recipes, each a problem and how to
 * fill its operands (bench_recipes.c). bench.c places those operands in buffers (placement.h),
 * times the calls, and can check the result against the reference. explain.c instead shows which
 * solutions the daemon has for the problem. */
#ifndef GEMMCTL_BENCH_H
#define GEMMCTL_BENCH_H

#include "client-lib/gemmctl/bench/bench_flags.h"
#include "kernels/ops/problem_text.h"

struct bench {
    struct recipe *recipes; /* more than one for a group */
    size_t recipe_count;
    uint64_t unaligned_roles;
    const char *compute_type;
    gemmd_plan_options plan;
    struct run_flags run;
    bool is_upstream;
};

/* Works the flags into recipes. Whether this succeeds or not, bench_free() must follow. Most of
 * the rules for a problem are left to bench_key() or the daemon. */
gemmd_status bench_from_flags(const struct bench_flags *flags, struct bench *bench,
                              struct reason *why);
void bench_free(struct bench *bench);

/* What the daemon will know one of its products by. */
gemmd_status bench_key(const struct bench *bench, size_t member, struct problem_key *key,
                       struct reason *why);

/* For the commands that take one problem in bench's flags. Exits unless they give one. */
void bench_name_problem(const struct bench_flags *flags, struct problem_key *key,
                        gemmd_plan_options *options);

/* What one solution did. */
struct result {
    size_t rank;
    const char *solution;
    double us, reference_us;
    struct verdict verdict;
};

/* The least that one call moves, for each of the bench's samples. */
double bench_bytes(const struct bench *bench, const struct sample *samples);

/* Prints hipblaslt-bench's columns. A group is described by its first product. */
void bench_print(const struct bench *bench, const struct sample *samples,
                 const struct result *result, const char *label);

#endif
