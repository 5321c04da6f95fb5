/* The status of each mistake, and what descriptors remember. */
#include <stdlib.h>
#include <sys/mman.h>

#include "tests/hipblaslt/call.h"

#define NO_SUCH 77

static struct lt_call call;
static hipblasLtMatmulHeuristicResult_t results[2];
static int64_t value;
static size_t written;
static int count;

static struct lt_call plain_call(void)
{
    struct recipe recipe = recipe_of(matmul_of(GEMMD_F16, 8, 6, 4), FILL_INTEGERS);

    recipe.optional_roles = ROLE(C) | ROLE(BIAS) | ROLE(AUX);
    recipe.beta = 1;
    return call_of(recipe);
}

/* Each starts from a product that succeeds, and none may reach the daemon. */
#define REFUSED(status, part, ...)                                    \
    do {                                                              \
        uint64_t before = daemon_count(&service, "requests");         \
        struct lt_call whole = call = plain_call();                   \
        __VA_ARGS__;                                                  \
        assert_lt(call_matmul(&call), status, part);                  \
        assert_int_equal(daemon_count(&service, "requests"), before); \
        call_free(&whole);                                            \
    } while (0)

#define SET_ALL(key, type, to)                                         \
    for (gemmd_role role = GEMMD_ROLE_A; role <= GEMMD_ROLE_D; role++) \
    SET_LAYOUT(call.layouts[role], key, type, to)

static void use_types(hipblasComputeType_t compute, hipDataType scale)
{
    hipblasLtMatmulDesc_t desc;

    assert_success(hipblasLtMatmulDescCreate(&desc, compute, scale));
    call.desc = desc;
}

TEST(null_objects)
{
    char text[8];
    int32_t number;

    assert_lt(hipblasLtCreate(NULL), INVALID_VALUE, "handle must not be NULL");
    assert_lt(hipblasLtDestroy(NULL), INVALID_VALUE, "");
    assert_lt(hipblasLtMatrixLayoutCreate(NULL, HIP_R_32F, 1, 1, 1), INVALID_VALUE, "");
    assert_lt(hipblasLtMatrixLayoutDestroy(NULL), INVALID_VALUE, "");
    assert_lt(hipblasLtMatmulDescCreate(NULL, HIPBLAS_COMPUTE_32F, HIP_R_32F), INVALID_VALUE, "");
    assert_lt(hipblasLtMatmulDescDestroy(NULL), INVALID_VALUE, "");
    assert_lt(hipblasLtMatmulPreferenceDestroy(NULL), INVALID_VALUE, "");
    assert_lt(hipblasLtMatmulPreferenceCreate(NULL), NOT_INITIALIZED, "");
    assert_success(hipblasLtMatrixTransformDescDestroy(NULL));
    assert_lt(hipblasLtGetVersion(NULL, &count), NOT_INITIALIZED, "");
    assert_lt(hipblasLtGetGitRevision(NULL, text), NOT_INITIALIZED, "");
    assert_lt(hipblasLtCheckNumericsDrain(NULL, NULL), NOT_INITIALIZED, "");
    assert_lt(hipblasLtSetSmCountTarget(NULL, 0), NOT_INITIALIZED, "");
    assert_lt(hipblasLtGetSmCountTarget(NULL, &number), NOT_INITIALIZED, "");
    assert_lt(hipblasLtMatrixLayoutSetAttribute(NULL, 0, &value, 4), NOT_INITIALIZED, "");
    assert_lt(hipblasLtMatrixLayoutGetAttribute(NULL, 0, &value, 4, NULL), NOT_INITIALIZED, "");
    assert_lt(hipblasLtMatmulDescSetAttribute(NULL, 0, &value, 4), NOT_INITIALIZED, "");
    assert_lt(hipblasLtMatmulDescGetAttribute(NULL, 0, &value, 4, NULL), NOT_INITIALIZED, "");
    assert_lt(hipblasLtMatmulPreferenceSetAttribute(NULL, 0, &value, 4), INVALID_VALUE, "");
    assert_lt(hipblasLtMatmulPreferenceGetAttribute(NULL, 0, &value, 4, &written), INVALID_VALUE,
              "");
}

TEST(a_handle_describes_the_library)
{
    char revision[8], *architecture;
    int32_t number;

    assert_success(hipblasLtGetVersion(handle, &count));
    assert_int_equal(count, 100300);
    assert_success(hipblasLtGetGitRevision(handle, revision));
    assert_string_equal(revision, "gemmd");
    assert_success(hipblasLtGetArchName(&architecture));
    assert_true(service.kind == ON_HIPSIM ? strcmp(architecture, "gfx942") == 0 : *architecture);
    free(architecture);
    assert_lt(hipblasLtSetSmCountTarget(handle, -1), INVALID_VALUE, "from 0");
    assert_success(hipblasLtSetSmCountTarget(handle, 3));
    assert_success(hipblasLtGetSmCountTarget(handle, &number));
    assert_int_equal(number, 3);
    assert_lt(hipblasLtSetUniformSummationOrder(handle, 2), INVALID_VALUE, "from 0 to 1");
    assert_success(hipblasLtSetUniformSummationOrder(handle, 1));
    assert_success(hipblasLtGetUniformSummationOrder(handle, &number));
    assert_int_equal(number, 1);
    call = call_of(recipe_of(matmul_of(GEMMD_F16, 32, 32, 512), FILL_INTEGERS));
    call_check(&call);
}

TEST(compute_and_scale_types)
{
    static const hipblasComputeType_t refused[] = {1, 3, 8, 10, NO_SUCH};
    hipblasLtMatmulDesc_t desc;

    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_lt(hipblasLtMatmulDescCreate(&desc, refused[i], HIP_R_32F), INVALID_VALUE,
                  "computeType");
    assert_lt(hipblasLtMatmulDescCreate(&desc, HIPBLAS_COMPUTE_32F, HIP_R_8I), INVALID_VALUE,
              "scaleType");
}

struct attribute {
    unsigned key, bytes;
    int64_t initial;
};

/* Setting one must change no other, so each is first read as it was made. */
#define CHECK_ATTRIBUTES(kind, object, ...)                                                      \
    do {                                                                                         \
        static const struct attribute list[] = {__VA_ARGS__};                                    \
                                                                                                 \
        for (const struct attribute *a = list; a < list + COUNT_OF(list); a++) {                 \
            value = 0;                                                                           \
            assert_success(                                                                      \
                hipblasLt##kind##GetAttribute(object, a->key, &value, a->bytes, &written));      \
            assert_int_equal(written, a->bytes);                                                 \
            assert_int_equal(value, a->initial);                                                 \
            assert_success(hipblasLt##kind##SetAttribute(object, a->key,                         \
                                                         &(int64_t){a->initial ^ 1}, a->bytes)); \
            assert_success(                                                                      \
                hipblasLt##kind##GetAttribute(object, a->key, &value, a->bytes, &written));      \
            assert_int_equal(value, a->initial ^ 1);                                             \
            assert_lt(hipblasLt##kind##SetAttribute(object, a->key, &value, a->bytes - 1),       \
                      INVALID_VALUE, "sizeInBytes");                                             \
            assert_lt(                                                                           \
                hipblasLt##kind##GetAttribute(object, a->key, &value, a->bytes - 1, &written),   \
                INVALID_VALUE, "sizeInBytes");                                                   \
        }                                                                                        \
        assert_lt(hipblasLt##kind##SetAttribute(object, 0, NULL, 4), INVALID_VALUE, "buf");      \
        assert_lt(hipblasLt##kind##GetAttribute(object, 0, NULL, 4, &written), INVALID_VALUE,    \
                  "buf");                                                                        \
        assert_lt(hipblasLt##kind##SetAttribute(object, 0, &value, 0), INVALID_VALUE, "");       \
        assert_lt(hipblasLt##kind##GetAttribute(object, 0, &value, 0, NULL), INVALID_VALUE, ""); \
        assert_lt(hipblasLt##kind##SetAttribute(object, no_such, &value, 4), INVALID_VALUE,      \
                  "no attribute");                                                               \
        assert_lt(hipblasLt##kind##GetAttribute(object, no_such, &value, 4, &written),           \
                  INVALID_VALUE, "no attribute");                                                \
    } while (0)

static unsigned no_such = NO_SUCH;

TEST(attributes_of_a_layout)
{
    hipblasLtMatrixLayout_t layout;

    assert_success(hipblasLtMatrixLayoutCreate(&layout, HIP_R_16BF, 5, 6, -7));
    CHECK_ATTRIBUTES(MatrixLayout, layout, {0, 4, 1}, {1, 8}, {2, 4, 14}, {3, 4}, {4, 8, 5},
                     {5, 8, 6}, {6, 8, -7}, {7, 4});
    assert_success(hipblasLtMatrixLayoutSetAttribute(layout, 0, &(int64_t){9}, 8));
    assert_success(hipblasLtMatrixLayoutGetAttribute(layout, 0, &count, 4, NULL));
    assert_int_equal(count, 9);
    assert_success(hipblasLtMatrixLayoutGetAttribute(layout, 1, NULL, 0, &written));
    assert_int_equal(written, 8);
    assert_success(hipblasLtMatrixLayoutDestroy(layout));
}

TEST(attributes_of_a_matmul)
{
    hipblasLtMatmulDesc_t desc;

    assert_success(hipblasLtMatmulDescCreate(&desc, HIPBLAS_COMPUTE_32F, HIP_R_32F));
    CHECK_ATTRIBUTES(MatmulDesc, desc, {0, 4, 111}, {1, 4, 111}, {2, 4, 1}, {3, 8}, {4, 4, 255},
                     {5, 8}, {6, 8}, {7, 8}, {8, 8}, {9, 8}, {10, 8}, {11, 8}, {12, 8}, {13, 4},
                     {14, 8}, {22, 4, 255}, {23, 4}, {31, 4}, {32, 4}, {33, 4}, {100, 4, 255},
                     {101, 4, 255}, {102, 4}, {103, 4}, {104, 4}, {105, 4});
    assert_success(hipblasLtMatmulDescGetAttribute(desc, 2, NULL, 0, &written));
    assert_int_equal(written, 4);
    assert_lt(hipblasLtMatmulDescSetAttribute(desc, 33, &(int32_t){-1}, 4), INVALID_VALUE,
              "from 0");
    assert_lt(hipblasLtMatmulDescSetAttribute(desc, 104, &(int32_t){3}, 4), INVALID_VALUE,
              "from 0 to 2");
    assert_success(hipblasLtMatmulDescDestroy(desc));
}

TEST(sizes_that_hipblaslt_lets_pass)
{
    const int64_t padded[2] = {9, -1};
    hipblasLtMatmulPreference_t preference;

    call = plain_call();
    assert_success(hipblasLtMatrixLayoutSetAttribute(LAYOUT(call, A), 1, padded, sizeof padded));
    assert_success(hipblasLtMatrixLayoutGetAttribute(LAYOUT(call, A), 1, &value, 8, &written));
    assert_int_equal(value, 9);
    assert_success(hipblasLtMatmulPreferenceCreate(&preference));
    assert_success(hipblasLtMatmulPreferenceSetAttribute(preference, 1, (int32_t[]){7, -1}, 4));
    assert_success(hipblasLtMatmulPreferenceGetAttribute(preference, 1, &value, 8, &written));
    assert_int_equal(value, 7);
    assert_success(hipblasLtMatmulPreferenceDestroy(preference));
    call_free(&call);
}

TEST(a_wide_value_is_never_cut_in_half)
{
    const int64_t too_large = (INT64_C(1) << 32) + 2;
    const void *scales = &value, *got = NULL;
    hipblasLtMatmulPreference_t preference;
    float bound = 1;

    call = plain_call();
    assert_success(hipblasLtMatmulPreferenceCreate(&preference));
    assert_lt(hipblasLtMatrixLayoutSetAttribute(LAYOUT(call, A), 0, &too_large, 8), INVALID_VALUE,
              "4294967298 but must fit");
    assert_lt(hipblasLtMatmulDescSetAttribute(call.desc, 23, &too_large, 8), INVALID_VALUE,
              "must fit");
    assert_lt(hipblasLtMatmulDescSetAttribute(call.desc, 33, &too_large, 8), INVALID_VALUE,
              "must fit");
    assert_lt(hipblasLtMatmulPreferenceSetAttribute(preference, 2, &too_large, 8), INVALID_VALUE,
              "must fit");
    for (unsigned key = 102; key <= 103; key++) {
        assert_lt(hipblasLtMatmulDescSetAttribute(call.desc, key, &(double){6}, 8), INVALID_VALUE,
                  "takes a float");
        assert_lt(hipblasLtMatmulDescSetAttribute(call.desc, key, (float[]){6, 0}, 8),
                  INVALID_VALUE, "takes a float");
        assert_lt(hipblasLtMatmulDescSetAttribute(call.desc, key, NULL, 8), INVALID_VALUE, "buf");
        assert_success(hipblasLtMatmulDescSetAttribute(call.desc, key, &(float){7}, 4));
        assert_success(hipblasLtMatmulDescSetAttribute(call.desc, key, (const void *)&scales, 8));
        assert_success(hipblasLtMatmulDescGetAttribute(call.desc, key, (void *)&got, 8, &written));
        assert_true(got == scales && written == 8);
        assert_success(hipblasLtMatmulDescGetAttribute(call.desc, key, &bound, 4, &written));
        assert_true(bound == 7);
    }
    assert_success(hipblasLtMatmulPreferenceDestroy(preference));
    call_free(&call);
}

TEST(rocm_6s_scales_may_lie_at_a_low_address)
{
    char *page = mmap((void *)0x10000000, 64, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    assert_true((uintptr_t)page < UINT32_MAX);
    call = plain_call();
    SET_DESC(call, EPILOGUE_ACT_ARG0_EXT, void *, page + 16);
    call_free(&call);
    munmap(page, 64);
}

TEST(attributes_of_a_preference_and_a_transform)
{
    hipblasLtMatmulPreference_t preference;
    hipblasLtMatrixTransformDesc_t desc;

    assert_success(hipblasLtMatmulPreferenceCreate(&preference));
    CHECK_ATTRIBUTES(MatmulPreference, preference, {0, 4}, {1, 8}, {2, 4});
    assert_lt(hipblasLtMatmulPreferenceGetAttribute(preference, 0, &value, 0, &written),
              INVALID_VALUE, "");
    assert_success(hipblasLtMatmulPreferenceDestroy(preference));
    assert_success(hipblasLtMatrixTransformDescCreate(&desc, HIP_R_16F));
    CHECK_ATTRIBUTES(MatrixTransformDesc, desc, {0, 4, 2}, {1, 4}, {2, 4, 111}, {3, 4, 111});
    assert_lt(hipblasLtMatrixTransformDescSetAttribute(desc, 0, &value, 8), INVALID_VALUE,
              "must be 4");
    assert_lt(hipblasLtMatrixTransformDescGetAttribute(desc, 0, &value, 8, &written), INVALID_VALUE,
              "must be 4");
    assert_lt(hipblasLtMatrixTransformDescGetAttribute(desc, 0, &value, 4, NULL), INVALID_VALUE,
              "sizeWritten");
    assert_success(hipblasLtMatrixTransformDescDestroy(desc));
}

TEST(the_heuristic)
{
    struct lt_call whole = call = plain_call();

    assert_lt(call_heuristic(&call, 0, results, &count), INVALID_VALUE, "requestedAlgoCount");
    assert_lt(hipblasLtMatmulAlgoGetHeuristic(handle, call.desc, LAYOUT(call, A), LAYOUT(call, B),
                                              LAYOUT(call, C), LAYOUT(call, D), NULL, 1, results,
                                              &count),
              NOT_INITIALIZED, "pref");
    LAYOUT(call, B) = NULL;
    assert_lt(call_heuristic(&call, 1, results, &count), NOT_INITIALIZED, "Bdesc");
    call = whole;
    SET_DESC(call, EPILOGUE, uint32_t, HIPBLASLT_EPILOGUE_BIAS);
    SET_DESC(call, BIAS_POINTER, void *, NULL);
    assert_success(call_heuristic(&call, 2, results, &count));
    assert_in_range(count, service.kind == ON_CPU ? 1 : 2, 2);
    assert_true(results[0].wavesCount == 1);
    SET_LAYOUT(LAYOUT(call, A), LD, int64_t, 1);
    assert_success(call_heuristic(&call, 2, results, &count));
    assert_int_equal(count, 1);
    call_free(&call);
}

#define FINDS_NOTHING(cause, change)                                          \
    do {                                                                      \
        call = plain_call();                                                  \
        change;                                                               \
        count = 1;                                                            \
        assert_lt(call_heuristic(&call, 2, results, &count), SUCCESS, cause); \
        assert_int_equal(count, 0);                                           \
        assert_int_not_equal(results[0].state, HIPBLAS_STATUS_SUCCESS);       \
        call_free(&call);                                                     \
    } while (0)

TEST(a_heuristic_that_finds_nothing_succeeds)
{
    FINDS_NOTHING("b has type f64", SET_LAYOUT(LAYOUT(call, B), TYPE, int32_t, HIP_R_64F));
    FINDS_NOTHING("epilogue 77", SET_DESC(call, EPILOGUE, int32_t, NO_SUCH));
    FINDS_NOTHING("scale mode 1001", SET_DESC(call, A_SCALE_MODE, int32_t, 1001));
    FINDS_NOTHING("scale mode 5", SET_DESC(call, A_SCALE_MODE, int32_t, 5);
                  SET_DESC(call, B_SCALE_MODE, int32_t, 4);
                  SET_DESC(call, A_SCALE_POINTER, void *, &value);
                  SET_DESC(call, B_SCALE_POINTER, void *, &value));
    FINDS_NOTHING("order 77", SET_LAYOUT(LAYOUT(call, D), ORDER, int32_t, NO_SUCH));
}

static hipblasStatus_t matmul_with(hipblasLtHandle_t on, const void *alpha, const void *beta,
                                   size_t workspace_bytes)
{
    return hipblasLtMatmul(on, call.desc, alpha, POINTER(call, A), LAYOUT(call, A),
                           POINTER(call, B), LAYOUT(call, B), beta, POINTER(call, C),
                           LAYOUT(call, C), POINTER(call, D), LAYOUT(call, D), NULL, NULL,
                           workspace_bytes, NULL);
}

TEST(a_matmul_with_something_missing)
{
    const float one = 1;

    call = plain_call();
    assert_success(matmul_with(handle, &one, &one, 0));
    assert_lt(matmul_with(NULL, &one, &one, 0), NOT_INITIALIZED, "handle");
    assert_lt(matmul_with(handle, NULL, &one, 0), INVALID_VALUE, "alpha");
    assert_lt(matmul_with(handle, &one, NULL, 0), INVALID_VALUE, "beta");
    assert_lt(matmul_with(handle, &one, &one, 16), INVALID_VALUE, "workspace");
    call_free(&call);
    REFUSED(NOT_INITIALIZED, "matmulDesc", call.desc = NULL);
    for (gemmd_role role = GEMMD_ROLE_A; role <= GEMMD_ROLE_D; role++) {
        REFUSED(NOT_INITIALIZED, "desc must not be NULL", call.layouts[role] = NULL);
        REFUSED(INVALID_VALUE, "must not be NULL", call.pointers[role] = NULL;
                call.scalars[1][0] = 0);
    }
}

TEST(an_empty_product_takes_any_algorithm)
{
    hipblasLtMatmulAlgo_t foreign = {{1, 2}};

    call = call_of(recipe_of(matmul_of(GEMMD_F16, 0, 6, 4), FILL_INTEGERS));
    call.algo = &foreign;
    assert_success(call_matmul(&call));
    call_free(&call);
}

TEST(mx_scales_of_a_matrix_that_a_batch_shares)
{
    struct recipe recipe = recipe_of(matmul_of(GEMMD_E4M3, 32, 32, 256), FILL_INTEGERS);

    recipe.problem.batch = 2;
    recipe.problem.trans_a = GEMMD_TRANS;
    recipe.problem.scale_a_mode = recipe.problem.scale_b_mode = GEMMD_SCALE_BLOCK_32;
    recipe.optional_roles = ROLE(SCALE_A) | ROLE(SCALE_B);
    call = call_of(recipe);
    SET_LAYOUT(LAYOUT(call, A), STRIDED_BATCH_OFFSET, int64_t, 0);
    assert_lt(call_matmul(&call), NOT_SUPPORTED, "A's batch stride must not be 0");
    call_free(&call);
}

TEST(a_matmul_of_unsupported_kinds)
{
    hipblasLtMatmulAlgo_t foreign = {{1, 2}};

    REFUSED(NOT_SUPPORTED, "c has type f64", SET_LAYOUT(LAYOUT(call, C), TYPE, int32_t, HIP_R_64F));
    REFUSED(NOT_SUPPORTED, "input type is i32",
            SET_DESC(call, COMPUTE_INPUT_TYPE_A_EXT, int32_t, HIP_R_32I));
    REFUSED(NOT_SUPPORTED, "A has type 77", SET_LAYOUT(LAYOUT(call, A), TYPE, int32_t, NO_SUCH));
    REFUSED(NOT_SUPPORTED, "b has type i32", SET_LAYOUT(LAYOUT(call, B), TYPE, int32_t, HIP_R_32I));
    REFUSED(NOT_SUPPORTED, "B has operation 0", SET_DESC(call, TRANSB, int32_t, 0));
    REFUSED(NOT_SUPPORTED, "D has order 77", SET_LAYOUT(LAYOUT(call, D), ORDER, int32_t, NO_SUCH));
    REFUSED(NOT_SUPPORTED, "epilogue 77", SET_DESC(call, EPILOGUE, int32_t, NO_SUCH));
    REFUSED(NOT_SUPPORTED, "algorithm 513", call.algo = &foreign);
    REFUSED(NOT_SUPPORTED, "scale mode 1", SET_DESC(call, A_SCALE_MODE, int32_t, 1);
            SET_DESC(call, A_SCALE_POINTER, void *, &value));
    REFUSED(NOT_SUPPORTED, "compute type 6", use_types(HIPBLAS_COMPUTE_32F_FAST_TF32, HIP_R_32F));
    assert_success(hipblasLtMatmulDescDestroy(call.desc));
    REFUSED(NOT_SUPPORTED, "compute type 9", use_types(HIPBLAS_COMPUTE_32I, HIP_R_32I));
    assert_success(hipblasLtMatmulDescDestroy(call.desc));
    REFUSED(NOT_SUPPORTED, "compute type 7", use_types(HIPBLAS_COMPUTE_64F, HIP_R_64F));
    assert_success(hipblasLtMatmulDescDestroy(call.desc));
}

TEST(a_matmul_with_wrong_layouts)
{
    REFUSED(INVALID_VALUE, "negative",
            SET_LAYOUT(LAYOUT(call, B), STRIDED_BATCH_OFFSET, int64_t, -1));
    REFUSED(INVALID_VALUE, "batch count 2", SET_LAYOUT(LAYOUT(call, C), BATCH_COUNT, int32_t, 2));
    REFUSED(INVALID_VALUE, "batch count 0", SET_ALL(BATCH_COUNT, int32_t, 0));
    REFUSED(INVALID_VALUE, "must not share", SET_ALL(BATCH_COUNT, int32_t, 2));
    REFUSED(INVALID_VALUE, "B is 5 x 6 but must be 4 x 6",
            SET_LAYOUT(LAYOUT(call, B), ROWS, uint64_t, 5));
    REFUSED(INVALID_VALUE, "a.ld is 7", SET_LAYOUT(LAYOUT(call, A), LD, int64_t, 7));
    REFUSED(INVALID_VALUE, "D has ld 0", SET_LAYOUT(LAYOUT(call, D), LD, int64_t, 0));
    REFUSED(INVALID_VALUE, "overflows", SET_LAYOUT(LAYOUT(call, D), LD, int64_t, INT64_MAX));
    REFUSED(INVALID_VALUE, "overlaps", POINTER(call, A) = POINTER(call, D));
    REFUSED(INVALID_VALUE, "multiple of 2", POINTER(call, A) = (char *)POINTER(call, A) + 1);
    REFUSED(INVALID_VALUE, "swizzled A", SET_LAYOUT(LAYOUT(call, A), ORDER, int32_t, 101));
    REFUSED(INVALID_VALUE, "swizzled B", SET_LAYOUT(LAYOUT(call, B), ORDER, int32_t, 101);
            SET_DESC(call, TRANSB, int32_t, HIPBLAS_OP_T));
    REFUSED(INVALID_VALUE, "types of 8 bits", SET_LAYOUT(LAYOUT(call, B), ORDER, int32_t, 100));
}

#define WITH_EPILOGUE(name) SET_DESC(call, EPILOGUE, uint32_t, HIPBLASLT_EPILOGUE_##name)

TEST(a_matmul_with_a_wrong_epilogue)
{
    void *nothing[1] = {NULL};

    REFUSED(INVALID_VALUE, "bias pointer", WITH_EPILOGUE(BGRADA);
            SET_DESC(call, BIAS_POINTER, void *, NULL));
    REFUSED(INVALID_VALUE, "aux pointer", WITH_EPILOGUE(DGELU);
            SET_DESC(call, EPILOGUE_AUX_POINTER, void *, NULL));
    REFUSED(INVALID_VALUE, "aux has ld 7", WITH_EPILOGUE(GELU_AUX);
            SET_DESC(call, EPILOGUE_AUX_LD, int64_t, 7));
    REFUSED(INVALID_VALUE, "stride 47", WITH_EPILOGUE(GELU_AUX);
            SET_DESC(call, EPILOGUE_AUX_BATCH_STRIDE, int64_t, 47));
    REFUSED(INVALID_VALUE, "pointer mode 77", SET_DESC(call, POINTER_MODE, int32_t, NO_SUCH));
    REFUSED(INVALID_VALUE, "must be the same", SET_DESC(call, A_SCALE_MODE, int32_t, 3);
            SET_DESC(call, A_SCALE_POINTER, void *, &value);
            SET_DESC(call, B_SCALE_POINTER, void *, &value));
    REFUSED(INVALID_VALUE, "batch mode", SET_LAYOUT(LAYOUT(call, A), BATCH_MODE, int32_t, 1));
    REFUSED(INVALID_VALUE, "no epilogue", SET_ALL(BATCH_MODE, int32_t, 1); WITH_EPILOGUE(RELU));
    REFUSED(INVALID_VALUE, "only scalar", SET_ALL(BATCH_MODE, int32_t, 1);
            SET_DESC(call, B_SCALE_MODE, int32_t, 3);
            SET_DESC(call, B_SCALE_POINTER, void *, &value));

    void *others[] = {&value, &written, results};
    REFUSED(INVALID_VALUE, "product 0: A must not be NULL", SET_ALL(BATCH_MODE, int32_t, 1);
            others[0] = POINTER(call, B); others[1] = POINTER(call, C);
            others[2] = POINTER(call, D); POINTER(call, A) = (void *)nothing;
            for (int i = 0; i < 3; i++) call.pointers[GEMMD_ROLE_B + i] = (void *)&others[i]);
}

static hipblasStatus_t transform(hipblasLtHandle_t on, const struct lt_call *with,
                                 hipDataType scale)
{
    hipblasLtMatrixTransformDesc_t desc;

    assert_success(hipblasLtMatrixTransformDescCreate(&desc, scale));

    hipblasStatus_t status = hipblasLtMatrixTransform(
        on, desc, with->scalars[0], POINTER(*with, A), LAYOUT(*with, A), with->scalars[1],
        POINTER(*with, B), LAYOUT(*with, B), POINTER(*with, D), LAYOUT(*with, D), NULL);
    assert_success(hipblasLtMatrixTransformDescDestroy(desc));
    return status;
}

TEST(a_wrong_transform)
{
    struct lt_call whole =
        call_of(recipe_of(rows_of(GEMMD_OP_TRANSFORM, GEMMD_F16, 4, 4), FILL_INTEGERS));
    struct lt_call wrong[] = {whole, whole, whole, whole, whole};

    assert_success(transform(handle, &whole, HIP_R_32F));
    assert_lt(transform(NULL, &whole, HIP_R_32F), NOT_INITIALIZED, "handle");
    assert_lt(transform(handle, &whole, HIP_R_8I), NOT_SUPPORTED, "scale type");
    LAYOUT(wrong[0], A) = LAYOUT(wrong[1], A) = LAYOUT(wrong[2], D) = NULL;
    POINTER(wrong[1], A) = POINTER(wrong[3], D) = NULL;
    POINTER(wrong[4], B) = &value;
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_lt(transform(handle, &wrong[i], HIP_R_32F), INVALID_VALUE, "be NULL");
    SET_LAYOUT(LAYOUT(whole, A), TYPE, int32_t, HIP_C_32F);
    assert_lt(transform(handle, &whole, HIP_R_32F), NOT_SUPPORTED, "a has type f32_c");
    SET_LAYOUT(LAYOUT(whole, D), ORDER, int32_t, HIPBLASLT_ORDER_COL16_4R8);
    assert_lt(transform(handle, &whole, HIP_R_32F), NOT_SUPPORTED, "swizzled");
    call_free(&whole);
}

TEST(wrong_row_operations)
{
    float x[4];

    assert_lt(hipblasltExtSoftmax(HIP_R_16F, 1, 512, 1, NULL, NULL, NULL), NOT_SUPPORTED, "type 2");
    assert_lt(hipblasltExtSoftmax(HIP_R_32F, 1, 1, 0, NULL, NULL, NULL), NOT_SUPPORTED, "dim");
    assert_lt(hipblasltExtSoftmax(HIP_R_32F, 1, 257, 1, x, x, NULL), INVALID_VALUE, "at most 256");
    assert_lt(hipblasltExtLayerNorm(HIP_R_16F, NULL, NULL, NULL, NULL, 0, 0, 0, NULL, NULL, NULL),
              NOT_SUPPORTED, "type 2");
    for (int i = 0; i < 6; i++)
        assert_lt(hipblasltExtLayerNorm(HIP_R_32F, i == 0 ? NULL : x, i == 1 ? NULL : x + 1,
                                        i == 2 ? NULL : x + 2, i == 3 ? NULL : x + 3, i != 4,
                                        i != 5, 0, NULL, NULL, NULL),
                  INVALID_VALUE, i < 4 ? "NULL" : "may be 0");
    assert_lt(hipblasltExtAMax(HIP_R_16BF, HIP_R_32F, NULL, NULL, 0, 0, NULL), NOT_SUPPORTED,
              "type 14");
    assert_lt(hipblasltExtAMax(HIP_R_32F, HIP_R_64F, x, x + 1, 1, 1, NULL), NOT_SUPPORTED,
              "type 1");
    for (int i = 0; i < 4; i++)
        assert_lt(hipblasltExtAMax(HIP_R_32F, HIP_R_32F, i == 0 ? NULL : x, i == 1 ? NULL : x + 1,
                                   i != 2, i != 3, NULL),
                  INVALID_VALUE, i < 2 ? "NULL" : "may be 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LT_TEST(null_objects),
        LT_TEST(a_handle_describes_the_library),
        LT_TEST(compute_and_scale_types),
        LT_TEST(attributes_of_a_layout),
        LT_TEST(attributes_of_a_matmul),
        LT_TEST(sizes_that_hipblaslt_lets_pass),
        LT_TEST(a_wide_value_is_never_cut_in_half),
        LT_TEST(rocm_6s_scales_may_lie_at_a_low_address),
        LT_TEST(attributes_of_a_preference_and_a_transform),
        LT_TEST(the_heuristic),
        LT_TEST(a_heuristic_that_finds_nothing_succeeds),
        LT_TEST(a_matmul_with_something_missing),
        LT_TEST(an_empty_product_takes_any_algorithm),
        LT_TEST(mx_scales_of_a_matrix_that_a_batch_shares),
        LT_TEST(a_matmul_of_unsupported_kinds),
        LT_TEST(a_matmul_with_wrong_layouts),
        LT_TEST(a_matmul_with_a_wrong_epilogue),
        LT_TEST(a_wrong_transform),
        LT_TEST(wrong_row_operations),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
