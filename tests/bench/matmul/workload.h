/* A matmul with its operands in the fixture's memory. They come in several sets with the same data,
 * which calls use in turn, so that no call finds its operands in the cache. */
#ifndef TESTS_BENCH_MATMUL_WORKLOAD_H
#define TESTS_BENCH_MATMUL_WORKLOAD_H

#include "tests/bench/matmul/fixture.h"

#define OUTPUT_ROLES (ROLE(D) | ROLE(AUX) | ROLE(AMAX_D))
#define MAX_EXPERTS 32

/* The sets of outputs that are kept out of the rotation, to be checked. They are first
 * *poisoned*, or filled with 0xff, so that an element which is never written is noticed. */
#define CHECKED_SETS 4

/* Random numbers that are drawn once, and repeated to fill an operand of any size. */
struct random_pool {
    gemmd_type type;
    gemmd_role role;
    uint64_t count;
    void *codes;
    double *values;
};

/* Where an operand's sets lie, on both sides. */
struct region {
    struct image image;
    const struct random_pool *pool; /* of an input */
    uint64_t bytes, offset, set_stride;
};

struct workload {
    gemmd_problem problem;
    uint64_t roles;        /* besides A, B and D */
    uint64_t host_roles;   /* those in host buffers */
    bool runs_on_cublaslt; /* cuBLASLt runs it too */

    /* With experts it is a group. Each has its own A, and takes the next columns of B and D. */
    unsigned expert_count;
    uint64_t tokens[MAX_EXPERTS];

    /* workload_place() sets the rest. */
    unsigned set_count;
    struct region regions[ROLE_LIMIT];
    struct verifier *verifier;
};

/* The numbers of the sets that one call uses. */
struct set_indices {
    unsigned inputs, outputs;
};

/* Fills the inputs. Returns where the arenas are free again. */
uint64_t workload_place(struct workload *workload, uint64_t arena_offset);
void workload_free(struct workload *workload);

struct location workload_location(const struct workload *workload, enum side side, gemmd_role role,
                                  struct set_indices sets);

/* The element at which an expert's A, B, D or block scales begin. Each is a packed matrix. */
uint64_t workload_expert_start(const struct workload *workload, gemmd_role role, unsigned expert);

/* For those operands of an expert, or with no experts for any operand. */
struct location workload_expert_location(const struct workload *workload, enum side side,
                                         gemmd_role role, struct set_indices sets, unsigned expert);

/* The sets of the checked outputs with this number. */
struct set_indices workload_checked(const struct workload *workload, unsigned inputs,
                                    unsigned number);
void workload_poison(const struct workload *workload, enum side side, unsigned number);

double workload_flops(const struct workload *workload);
uint64_t workload_bytes(const struct workload *workload);

#endif
