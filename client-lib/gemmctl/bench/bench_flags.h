/* hipblaslt-bench's flags and ours, as they were given on a command line or in a file. */
#ifndef GEMMCTL_BENCH_FLAGS_H
#define GEMMCTL_BENCH_FLAGS_H

#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/base/command_words.h"
#include "kernels/reference/sample.h"

#define DEFAULT_ITERATIONS 10
#define DEFAULT_COLD_ITERATIONS 2
#define STRIDE_UNSET UINT64_MAX

/* What --scaleA and --scaleB say: 0 for no scale, one of gemmd's modes, or one of hipBLASLt's. */
#define SCALE_OF_MODE(mode) (1 + (mode))
#define SCALE_SHUFFLED 100 /* block32, in an order that suits AMD's kernels */
#define SCALE_ABSENT 200   /* plus hipblaslt-bench's number, for a mode that gemmd lacks */
#define SCALE_INT4 300     /* plus the place among hipBLASLt's twelve modes for int4, from 1006 */

enum algo_method {
    ALGO_HEURISTIC,
    ALGO_ALL,
    ALGO_INDEX
};

/* The matrices for which each product of a group may have its own ld and stride. */
enum bench_matrix {
    MATRIX_A,
    MATRIX_B,
    MATRIX_C,
    MATRIX_D,
    MATRIX_AUX,
    MATRIX_COUNT
};

struct problem_flags {
    struct recipe recipe;
    struct counts m, n, k, lds[MATRIX_COUNT], strides[MATRIX_COUNT];
    struct texts settings;
    uint32_t compute_type, bias_source, scale_a, scale_b, scale_type;
    bool any_stride, grouped, bias_vector, gradient, gated, causal, device_scalars, broadcast,
        no_gamma, constant_a, constant_b;
    uint32_t is_int4_biased;
    bool swizzled[ROLE_LIMIT], wanted[ROLE_LIMIT];
};

struct plan_flags {
    gemmd_wish split_k, stream_k;
    uint64_t split_count, compute_units;
    bool reproducible, is_uniform;
};

struct run_flags {
    uint64_t iterations, cold_iterations, rotating_mib;
    uint32_t fill, algo_method;
    double solution_index;      /* -1: none */
    double requested_solutions; /* -1: all */
    double skip_ratio;
    const char *solution, *file, *function_filter;
    bool verify, verify_in_ulps, in_host_buffers, print_kernel_info, print_function, print_version;
};

struct bench_flags {
    struct problem_flags problem;
    struct plan_flags plan;
    struct run_flags run;
    const char *device, *problem_text;
    const char *problem_flag; /* one of those given that describe the problem, or NULL */
    /* 1 for a command of hipblaslt-bench's in a file, or if --api_method was given, as it is in
     * what hipBLASLt logs. Such a line may have flags that do nothing, and a solution's index that
     * is not ours. */
    uint32_t is_upstream;
};

/* The flags that a use has no need of are taken and ignored. */
enum bench_use {
    TO_NAME,
    TO_PLAN,
    TO_RUN
};

/* For the own flags of a command that takes one problem, which would otherwise ignore a file. */
#define NO_YAML_FLAG                                                     \
    {                                                                    \
        "yaml", 0, FLAG_REFUSED, NULL, "this command is for one problem" \
    }

extern const struct vocabulary compute_type_words;

/* These two fill one and the same struct, whose texts point into the words that were read. */

/* Reads a command line that may also have the command's `own` flags, as parse_flags() does. */
const struct bench_flags *bench_flags_parse(const struct command *command, int argc, char **argv,
                                            enum bench_use use, struct flag_group own, int wanted,
                                            char ***files);

/* Reads a command from a file, and then bench's own command line over it unless that is NULL. */
gemmd_status bench_flags_read(const struct words *words, const struct words *command_line,
                              enum bench_use use, const struct bench_flags **flags,
                              struct reason *why);

/* Adds the words of the command that runs a problem's text. */
gemmd_status bench_words_of_text(const char *text, struct words *words, struct reason *why);

/* NULL if there is none. */
const struct flag *bench_flag_named(const char *name);

#endif
