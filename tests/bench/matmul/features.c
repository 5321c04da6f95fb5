/* bench_features: what fusion, awkward operands, narrow weights, groups and host buffers cost or
 * gain. Each feature is a variant of a plain product, and is timed against a baseline, which the
 * output calls the yardstick. */
#include <inttypes.h>
#include <math.h>

#include "tests/bench/matmul/measure.h"
#include "tests/bench/matmul/workload.h"

#define SIZE 4096
#define MAX_FEATURES 96

#define SCALES (ROLE(SCALE_A) | ROLE(SCALE_B))

enum baseline {
    BASELINE_PLAIN,                /* gemmd's best on `plain` */
    BASELINE_PLAIN_AND_COPY,       /* that, plus a copy in place of a separate activation */
    BASELINE_CUBLASLT_LOOP,        /* cuBLASLt's first choice for each expert in turn */
    BASELINE_COPIES_OR_ARITHMETIC, /* the transfers or the product, whichever is longer */
};

struct feature {
    char name[48];
    enum baseline baseline;
    bool needs_paired_timing; /* it is within a few percent of its baseline */
    struct workload variant, plain;
};

static struct feature features[MAX_FEATURES];
static size_t feature_count;

static struct workload product(gemmd_type type, uint64_t m, uint64_t n, uint64_t k)
{
    struct workload workload = {{.type = type, .m = m, .n = n, .k = k, .trans_a = GEMMD_TRANS}};

    if (type == GEMMD_E4M3)
        workload.problem.d.type = GEMMD_BF16;
    return workload;
}

static struct workload square(gemmd_type type)
{
    return product(type, SIZE, SIZE, SIZE);
}

/* Returns the variant, which starts as the plain product with these further operands. */
static struct workload *add_feature(const char *name, enum baseline baseline, struct workload plain,
                                    uint64_t roles)
{
    if (feature_count == MAX_FEATURES)
        give_up("there are more than %d features", MAX_FEATURES);

    struct feature *feature = &features[feature_count++];
    *feature = (struct feature){"", baseline, .variant = plain, .plain = plain};
    COPY_TEXT(feature->name, name);
    feature->variant.roles = roles;
    return &feature->variant;
}

static gemmd_problem *add_variant(const char *name, struct workload plain, uint64_t roles)
{
    return &add_feature(name, BASELINE_PLAIN, plain, roles)->problem;
}

static void add_fusions(void)
{
    struct workload bf16 = square(GEMMD_BF16), fp8 = square(GEMMD_E4M3);
    gemmd_problem *problem;

    add_variant("fusion nothing", bf16, 0); /* shows what the method can resolve */
    add_variant("fusion bias gelu", bf16, ROLE(BIAS))->activation = GEMMD_ACT_GELU;
    add_variant("fusion aux", bf16, ROLE(AUX));
    add_variant("fusion bias gelu aux", bf16, ROLE(BIAS) | ROLE(AUX))->activation = GEMMD_ACT_GELU;
    add_variant("fusion scales", bf16, SCALES | ROLE(SCALE_D));
    add_variant("fusion amax", bf16, ROLE(AMAX_D));
    add_variant("fusion beta", bf16, ROLE(C));
    add_variant("fusion fp8 scales", fp8, SCALES);
    problem = add_variant("fusion fp8 vector scales", fp8, SCALES);
    problem->scale_a_mode = problem->scale_b_mode = GEMMD_SCALE_VECTOR;

    problem = &add_feature("fusion swiglu", BASELINE_PLAIN_AND_COPY,
                           product(GEMMD_BF16, 2 * SIZE, SIZE, SIZE), 0)
                   ->problem;
    problem->m = SIZE;
    problem->activation = GEMMD_ACT_SWISH;
    problem->activation_mode = GEMMD_GATED;
}

/* Operands that miss the fastest path. The output calls these cases cliffs. */
static void add_slow_operands(void)
{
    struct workload fp8 = square(GEMMD_E4M3);
    gemmd_problem *problem;

    add_variant("cliff fp8 NN", fp8, 0)->trans_a = GEMMD_NO_TRANS;
    problem = add_variant("cliff fp8 NT", fp8, 0);
    problem->trans_a = GEMMD_NO_TRANS;
    problem->trans_b = GEMMD_TRANS;
    add_variant("cliff fp8 TT", fp8, 0)->trans_b = GEMMD_TRANS;
    problem = add_variant("cliff fp8 unaligned", fp8, 0);
    problem->m = SIZE - 1;
    problem->n = problem->k = SIZE + 1;
    add_variant("cliff fp8 fnuz", fp8, 0)->type = GEMMD_E4M3_FNUZ;
    add_variant("cliff f16 swizzled", square(GEMMD_F16), 0)->a.order = GEMMD_COL16_4R8;
    add_variant("cliff fp8 swizzled", fp8, 0)->a.order = GEMMD_COL16_4R16;
    problem = add_variant("cliff fp8 block32", fp8, SCALES);
    problem->scale_a_mode = problem->scale_b_mode = GEMMD_SCALE_BLOCK_32;
    problem = add_variant("cliff fp8 block128", fp8, SCALES);
    problem->scale_a_mode = GEMMD_SCALE_BLOCK_128X128;
    problem->scale_b_mode = GEMMD_SCALE_BLOCK_128;
    add_variant("cliff f32 aux amax", square(GEMMD_F32), ROLE(AUX) | ROLE(AMAX_D));
}

struct weight_format {
    const char *name;
    gemmd_type type;
    gemmd_scale_mode mode;
    uint64_t roles;
};

static void add_weights(const struct weight_format *format, uint64_t lines, uint64_t k,
                        uint64_t tokens)
{
    char name[sizeof features->name];

    snprintf(name, sizeof name, "weights %s %" PRIu64 "x%" PRIu64 " n=%" PRIu64, format->name,
             lines, k, tokens);

    gemmd_problem *problem =
        add_variant(name, product(GEMMD_BF16, lines, tokens, k), format->roles);
    problem->a.type = format->type;
    problem->scale_a_mode = format->mode;
}

/* The main formats also get more tokens, and other shapes of Llama's and Qwen's. */
static void add_narrow_weights(void)
{
    static const struct weight_format formats[] = {
        {"int4", GEMMD_I4, GEMMD_SCALE_BLOCK_128, ROLE(SCALE_A)},
        {"int8", GEMMD_I8, GEMMD_SCALE_BLOCK_128, ROLE(SCALE_A)},
        {"int4-zeros", GEMMD_I4, GEMMD_SCALE_BLOCK_128, ROLE(SCALE_A) | ROLE(ZERO_A)},
        {"int4-zeros-32", GEMMD_I4, GEMMD_SCALE_BLOCK_32, ROLE(SCALE_A) | ROLE(ZERO_A)},
        {"fp4", GEMMD_E2M1},
        {"mxfp4", GEMMD_E2M1, GEMMD_SCALE_BLOCK_32, ROLE(SCALE_A)},
        {"fp6", GEMMD_E2M3},
        {"mxfp6", GEMMD_E2M3, GEMMD_SCALE_BLOCK_32, ROLE(SCALE_A)}};
    static const uint64_t tokens[] = {1, 16, 64}, more_tokens[] = {32, 128, 1024};
    static const uint64_t shapes[][2] = {{4096, 14336}, {18944, 3584}, {28672, 8192}};
    const size_t main_formats = 2;

    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        for (size_t i = 0; i < COUNT_OF(tokens); i++)
            add_weights(&formats[f], 14336, 4096, tokens[i]);
        for (size_t i = 0; f < main_formats && i < COUNT_OF(more_tokens); i++)
            add_weights(&formats[f], 14336, 4096, more_tokens[i]);
        for (size_t i = 0; f < main_formats && i < 2 * COUNT_OF(shapes); i++)
            add_weights(&formats[f], shapes[i / 2][0], shapes[i / 2][1], tokens[i % 2]);
    }
}

/* Routing is uneven: the counts run from 1 to three times their mean. */
static void add_experts(const char *name, uint64_t m, uint64_t k, uint64_t mean_tokens)
{
    struct workload *group =
        add_feature(name, BASELINE_CUBLASLT_LOOP, product(GEMMD_BF16, m, 0, k), 0);
    uint64_t state = 1;

    group->runs_on_cublaslt = true;
    group->expert_count = MAX_EXPERTS;
    for (unsigned i = 0; i < MAX_EXPERTS; i++) {
        double uniform = (double)(random_next(&state) >> 11) * 0x1p-53;

        group->tokens[i] = 1 + (uint64_t)(3 * uniform * uniform * (double)mean_tokens);
        group->problem.n += group->tokens[i];
    }
}

static void add_on_host(const char *name, struct workload plain, uint64_t roles)
{
    add_feature(name, BASELINE_COPIES_OR_ARITHMETIC, plain, 0)->host_roles = roles;
}

static void add_all_features(void)
{
    const uint64_t all = ROLE(A) | ROLE(B) | ROLE(D);

    add_fusions();
    for (size_t i = 0; i < feature_count; i++)
        features[i].needs_paired_timing = true;
    add_slow_operands();
    add_narrow_weights();
    add_experts("experts 1536x2048 of 16 tokens", 1536, 2048, 16);
    add_experts("experts 1536x2048 of 128 tokens", 1536, 2048, 128);
    add_experts("experts 4096x7168 of 128 tokens", 4096, 7168, 128);
    add_on_host("host bf16 8192", product(GEMMD_BF16, 8192, 8192, 8192), all);
    add_on_host("host bf16 4096", square(GEMMD_BF16), all);
    add_on_host("host bf16 activations", product(GEMMD_BF16, 8192, 8192, 8192), all & ~ROLE(A));
    add_on_host("host bf16 weights", product(GEMMD_BF16, 28672, 2048, 4096), ROLE(A));
    add_on_host("host f32 8192", product(GEMMD_F32, 8192, 8192, 8192), all);
}

/* In microseconds. */
struct result {
    double baseline;
    struct candidate untuned, best;
};

/* A gate's pass reads two halves and writes one. A copy of this size moves as much. */
static double separate_pass_us(const struct workload *plain, uint64_t free_offset)
{
    uint64_t bytes = plain->regions[GEMMD_ROLE_D].bytes * 3 / 4, copies = 32;
    struct memory_block *arena = &fixture.arenas[SIDE_CUBLASLT];

    /* One long copy, so that the pass is charged nothing for starting. */
    return fixture_time_copy_us((struct location){arena, free_offset + copies * bytes},
                                (struct location){arena, free_offset}, copies * bytes) /
           (double)copies;
}

/* The kernel configurations that are fastest at the power limit can do poorly in screening. So
 * the baseline's best solution is tried with the feature too. Returns NULL if that adds nothing. */
static struct candidate *find_same_solution(const struct candidate *baseline,
                                            struct candidate_set *set)
{
    for (struct candidate *one = set->candidates; one < set->candidates + set->count; one++)
        if (strcmp(one->name, baseline->name) == 0 && strcmp(one->name, set->best.name) != 0)
            return isinf(one->us) || one->is_wrong ? NULL : one;
    return NULL;
}

static struct result against_other(const struct feature *feature, const struct options *options)
{
    static struct candidate_set gemmd_set, other;
    struct workload variant = feature->variant, plain = feature->plain;
    bool against_cublaslt = feature->baseline == BASELINE_CUBLASLT_LOOP;
    struct candidate *baseline = against_cublaslt ? &other.first : &other.best;
    uint64_t end = workload_place(&variant, 0);

    if (!against_cublaslt)
        end = workload_place(&plain, end);
    candidate_set_screen(&other, against_cublaslt ? &variant : &plain,
                         against_cublaslt ? SIDE_CUBLASLT : SIDE_GEMMD, options);
    candidate_set_screen(&gemmd_set, &variant, SIDE_GEMMD, options);
    candidate_set_survey(&gemmd_set, feature->name, options);

    struct candidate *same_solution =
        feature->needs_paired_timing ? find_same_solution(baseline, &gemmd_set) : NULL;
    struct candidate *compared[] = {baseline, &gemmd_set.first, &gemmd_set.best, same_solution};
    (feature->needs_paired_timing ? time_paired : time_interleaved)(
        compared, COUNT_OF(compared) - !same_solution, options);

    struct result result = {
        baseline->us, gemmd_set.first,
        same_solution && same_solution->us < gemmd_set.best.us ? *same_solution : gemmd_set.best};
    if (feature->baseline == BASELINE_PLAIN_AND_COPY)
        result.baseline += separate_pass_us(&plain, end);
    candidate_set_free(&other);
    workload_free(&variant);
    workload_free(&plain);
    return result;
}

static uint64_t host_bytes(const struct workload *workload, uint64_t roles)
{
    uint64_t bytes = 0;

    FOR_EACH_ROLE(role) {
        if (workload->host_roles & roles & ROLE_BIT(role))
            bytes += workload->regions[role].bytes;
    }
    return bytes;
}

/* The fastest of a few tries, by CUDA's runtime in this process, with a stream for each way. */
static double time_copies_us(uint64_t up, uint64_t down)
{
    static cudaStream_t down_stream;
    struct memory_block *host = &fixture.bounce_buffers[SIDE_CUBLASLT],
                        *device = &fixture.arenas[SIDE_CUBLASLT];
    double min_us = INFINITY;

    if (!down_stream)
        CUDA_MUST(cudaStreamCreateWithFlags(&down_stream, cudaStreamNonBlocking));
    memory_block_reserve(host, up + down);
    for (int attempt = 0; attempt < 4; attempt++) {
        int64_t start = monotonic_ns();

        fixture_copy((struct location){device}, (struct location){host}, up);
        CUDA_MUST(cudaMemcpyAsync(host->data + up, device->data + up, down, cudaMemcpyDefault,
                                  down_stream));
        fixture_wait_for_copies(SIDE_CUBLASLT);
        CUDA_MUST(cudaStreamSynchronize(down_stream));
        min_us = fmin(min_us, us_since(start));
    }
    return min_us;
}

/* On some hosts the two directions slow each other, so they are measured together. */
static double copies_us(const struct workload *workload)
{
    uint64_t up = host_bytes(workload, ~OUTPUT_ROLES), down = host_bytes(workload, OUTPUT_ROLES);
    double both_us = time_copies_us(up, down);

    printf("# copies take %.0f us up, %.0f us down, and %.0f us both at once\n",
           time_copies_us(up, 0), time_copies_us(0, down), both_us);
    return both_us;
}

static struct result against_copies(const struct feature *feature, const struct options *options)
{
    struct workload variant = feature->variant, plain = feature->plain;
    struct candidate on_host = {&variant, SIDE_GEMMD, UNTUNED, "untuned"};
    struct candidate on_device = {&plain, SIDE_GEMMD, UNTUNED, "untuned"};

    workload_place(&plain, workload_place(&variant, 0));
    on_host.us = on_device.us = INFINITY; /* which makes for the shortest bursts */
    time_interleaved((struct candidate *[]){&on_host, &on_device}, 2, options);
    printf("# the arithmetic takes %.0f us\n", on_device.us);
    workload_free(&variant);
    workload_free(&plain);
    return (struct result){fmax(on_device.us, copies_us(&variant)), on_host, on_host};
}

static void measure(const struct feature *feature, const struct options *options)
{
    struct result result =
        (feature->baseline == BASELINE_COPIES_OR_ARITHMETIC ? against_copies
                                                            : against_other)(feature, options);
    bool is_wrong = result.untuned.is_wrong || result.best.is_wrong;

    printf("%-38s %9.2f %9.2f %9.2f %6.3f %s%s\n", feature->name, result.baseline,
           result.untuned.us, result.best.us, result.baseline / result.best.us, result.best.name,
           is_wrong ? " WRONG" : "");
    if (options->csv)
        fprintf(options->csv, "%s,%.3f,%.3f,%.3f,%s,%d\n", feature->name, result.baseline,
                result.untuned.us, result.best.us, result.best.name, is_wrong);
}

int main(int argc, char **argv)
{
    struct options options = options_parse(argc, argv);
    size_t done = 0;

    add_all_features();
    fixture_open();
    printf("%-38s %9s %9s %9s %6s\n", "microseconds", "yardstick", "untuned", "best", "ratio");
    if (options.csv)
        fputs("feature,yardstick_us,untuned_us,best_us,best_solution,wrong\n", options.csv);
    if (options.survey)
        fputs("feature," SURVEY_COLUMNS "\n", options.survey);
    for (size_t i = 0; i < feature_count; i++) {
        if (options_want_case(&options, features[i].name)) {
            measure(&features[i], &options);
            done++;
        }
    }
    if (done == 0)
        give_up("there is no case to run");
    printf("%u wrong results\n", wrong_results());
    return fixture_close() != 0 || wrong_results() > 0;
}
