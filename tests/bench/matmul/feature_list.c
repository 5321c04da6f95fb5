#include "tests/bench/matmul/feature_list.h"

#define SIZE 4096
#define MAX_FEATURES 64

#define SCALES (ROLE(SCALE_A) | ROLE(SCALE_B))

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

/* Returns the subject, which starts as the plain case with these operands too. */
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

static void add_narrow_weights(gemmd_type type, const char *type_name, gemmd_scale_mode mode)
{
    static const unsigned tokens[] = {1, 16, 64};

    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        char name[sizeof features->name];

        snprintf(name, sizeof name, "weights %s n=%u", type_name, tokens[i]);

        gemmd_problem *problem = add_variant(name, product(GEMMD_BF16, 14336, tokens[i], 4096),
                                             mode ? ROLE(SCALE_A) : 0);
        problem->a.type = type;
        problem->scale_a_mode = mode;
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

size_t feature_list(const struct feature **list)
{
    const uint64_t all = ROLE(A) | ROLE(B) | ROLE(D);

    feature_count = 0;
    add_fusions();
    for (size_t i = 0; i < feature_count; i++)
        features[i].needs_paired_timing = true;
    add_slow_operands();
    add_narrow_weights(GEMMD_E2M1, "fp4", GEMMD_SCALE_SCALAR);
    add_narrow_weights(GEMMD_E2M1, "mxfp4", GEMMD_SCALE_BLOCK_32);
    add_narrow_weights(GEMMD_E2M3, "fp6", GEMMD_SCALE_SCALAR);
    add_narrow_weights(GEMMD_E2M3, "mxfp6", GEMMD_SCALE_BLOCK_32);
    add_experts("experts 1536x2048 of 16 tokens", 1536, 2048, 16);
    add_experts("experts 1536x2048 of 128 tokens", 1536, 2048, 128);
    add_experts("experts 4096x7168 of 128 tokens", 4096, 7168, 128);
    add_on_host("host bf16 8192", product(GEMMD_BF16, 8192, 8192, 8192), all);
    add_on_host("host bf16 4096", square(GEMMD_BF16), all);
    add_on_host("host bf16 activations", product(GEMMD_BF16, 8192, 8192, 8192), all & ~ROLE(A));
    add_on_host("host bf16 weights", product(GEMMD_BF16, 28672, 2048, 4096), ROLE(A));
    add_on_host("host f32 8192", product(GEMMD_F32, 8192, 8192, 8192), all);
    *list = features;
    return feature_count;
}
