/* bench_block_scales: FP8 with a scale for each 128 x 128 weights and for each 128 elements of a
 * token. Each case is timed beside gemmd's FP8 with no scales, and beside cuBLASLt with the same
 * scales. cuBLASLt has no grouped form of this product, so it takes the experts in turn. */
#include <inttypes.h>

#include "tests/bench/matmul/measure.h"

static const struct scaled_case {
    const char *kind;
    uint64_t m, tokens, k;
    bool has_experts;     /* `tokens` is then the mean */
    bool has_line_scales; /* A too has a scale for each line, as in a gradient of weights */
} cases[] = {
    {"large", 4096, 4096, 4096},
    {"large", 7168, 4096, 16384},
    {"large", 24576, 2048, 1536},
    {"large", 7168, 1000, 2048},
    {"large", 5632, 2304, 6144},
    {"lines", 4096, 4096, 4096, .has_line_scales = true},
    {"medium", 7168, 512, 7168},
    {"medium", 14336, 256, 4096},
    {"medium", 8192, 384, 5120},
    {"medium", 5120, 300, 3072},
    {"medium", 4096, 128, 7168},
    {"few", 14336, 64, 4096},
    {"few", 7168, 32, 16384},
    {"few", 4096, 16, 7168},
    {"few", 14336, 4, 4096},
    {"experts", 1536, 16, 2048, true},
    {"experts", 1536, 128, 2048, true},
    {"experts", 4096, 128, 7168, true},
    {"experts", 7168, 512, 2048, true},
};

/* Routing is uneven, and cuBLASLt needs a multiple of four tokens. */
static void route_tokens(uint64_t mean, struct workload *group)
{
    uint64_t state = 1;

    group->expert_count = MAX_EXPERTS;
    group->problem.n = 0;
    for (unsigned i = 0; i < MAX_EXPERTS; i++) {
        double uniform = (double)(random_next(&state) >> 11) * 0x1p-53;

        group->tokens[i] = round_up(1 + (uint64_t)(3 * uniform * uniform * (double)mean), 4);
        group->problem.n += group->tokens[i];
    }
}

static struct workload plain_of(const struct scaled_case *one)
{
    struct workload plain = {{.type = GEMMD_E4M3,
                              .m = one->m,
                              .n = one->tokens,
                              .k = one->k,
                              .trans_a = GEMMD_TRANS,
                              .d.type = GEMMD_BF16}};

    if (one->has_experts)
        route_tokens(one->tokens, &plain);
    return plain;
}

/* The scales lie as cuBLASLt needs them. */
static struct workload scaled_of(const struct scaled_case *one)
{
    struct workload scaled = plain_of(one);
    gemmd_problem *problem = &scaled.problem;

    scaled.roles = ROLE(SCALE_A) | ROLE(SCALE_B);
    scaled.runs_on_cublaslt = true;
    problem->scale_a_mode =
        one->has_line_scales ? GEMMD_SCALE_BLOCK_128 : GEMMD_SCALE_BLOCK_128X128;
    problem->scale_a.order = one->has_line_scales ? GEMMD_COL_MAJOR : GEMMD_ROW_MAJOR;
    problem->scale_b_mode = GEMMD_SCALE_BLOCK_128;
    problem->scale_b.order = GEMMD_COL_MAJOR;
    return scaled;
}

static void measure(const struct scaled_case *one, const char *name, const struct options *options)
{
    static struct candidate_set unscaled, cublaslt, own;
    struct workload plain = plain_of(one), scaled = scaled_of(one);

    workload_place(&plain, workload_place(&scaled, 0));
    candidate_set_screen(&unscaled, &plain, SIDE_GEMMD, options);
    candidate_set_screen(&cublaslt, &scaled, SIDE_CUBLASLT, options);
    candidate_set_screen(&own, &scaled, SIDE_GEMMD, options);
    candidate_set_survey(&own, name, options);

    struct candidate *compared[] = {&unscaled.best, &cublaslt.best, &own.first, &own.best};
    time_interleaved(compared, COUNT_OF(compared), options);
    printf("%-24s %8.2f %8.2f %8.2f %8.2f %8.3f %8.3f %s\n", name, unscaled.best.us,
           cublaslt.best.us, own.first.us, own.best.us, unscaled.best.us / own.best.us,
           cublaslt.best.us / own.best.us, own.best.name);
    if (options->csv)
        fprintf(options->csv, "%s,%.3f,%.3f,%.3f,%.3f,%s\n", name, unscaled.best.us,
                cublaslt.best.us, own.first.us, own.best.us, own.best.name);
    candidate_set_free(&cublaslt);
    workload_free(&scaled);
    workload_free(&plain);
}

int main(int argc, char **argv)
{
    struct options options = options_parse(argc, argv);
    size_t done = 0;

    fixture_open();
    printf("%-24s %8s %8s %8s %8s %8s %8s\n", "microseconds", "plain", "cuBLASLt", "untuned",
           "best", "of plain", "of cuBLASLt");
    if (options.csv)
        fputs("case,plain_us,cublaslt_us,untuned_us,best_us,best_solution\n", options.csv);
    if (options.survey)
        fputs("case," SURVEY_COLUMNS "\n", options.survey);
    for (const struct scaled_case *one = cases; one < cases + COUNT_OF(cases); one++) {
        char name[64];

        snprintf(name, sizeof name, "%s %" PRIu64 "x%" PRIu64 "x%" PRIu64, one->kind, one->m,
                 one->tokens, one->k);
        if (options_want_case(&options, name)) {
            measure(one, name, &options);
            done++;
        }
    }
    if (done == 0)
        give_up("there is no case to run");
    printf("%u wrong results\n", wrong_results());
    return fixture_close() != 0 || wrong_results() > 0;
}
