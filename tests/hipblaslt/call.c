#include "tests/hipblaslt/call.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "kernels/reference/numbers.h"

hipblasLtHandle_t handle;
hipStream_t native;
bool has_runtime;

int hipFree(void *pointer);

/* Beside the CPU device, the program has a GPU that the daemon lacks. */
void load_runtime(void)
{
    native = own_open(service.kind == ON_GPU ? ON_GPU : ON_HIPSIM);
    has_runtime = true;
}

void *program_copy_of(const void *data, size_t bytes)
{
    void *memory =
        has_runtime ? own_allocate(PLAIN_MEMORY, bytes) : aligned_alloc(256, round_up(bytes, 256));

    if (!memory)
        give_up("out of memory");
    if (has_runtime)
        own_copy(memory, data, bytes);
    else
        memcpy(memory, data, bytes);
    return memory;
}

void program_read(void *data, const void *memory, size_t bytes)
{
    if (has_runtime)
        own_copy(data, memory, bytes);
    else
        memcpy(data, memory, bytes);
}

void program_free(void *memory)
{
    if (!has_runtime)
        free(memory);
    else if (service.kind == ON_GPU)
        own_free(memory);
    else
        assert_int_equal(hipFree(memory), 0);
}

int create_handle(void **state)
{
    (void)state;
    setenv("GEMMD_SOCKET", service.socket.text, 1);
    unsetenv("GEMMD_DEVICE");
    assert_success(hipblasLtCreate(&handle));
    return 0;
}

int destroy_handle(void **state)
{
    static const char *const gauges[] = {"queues", "buffers", "host_bytes", "device_bytes"};

    (void)state;
    assert_success(hipblasLtDestroy(handle));
    for (size_t i = 0; i < COUNT_OF(gauges); i++)
        if (!daemon_reaches(&service, gauges[i], 0))
            fail_msg("the daemon's %s did not return to 0", gauges[i]);
    return 0;
}

/* The library's libgemmd is not the test's own copy. */
void check_lt(hipblasStatus_t got, hipblasStatus_t wanted, const char *part, const char *file,
              int line)
{
    void *found = dlsym(RTLD_NEXT, "gemmd_last_error");
    const char *(*last_error)(void);

    memcpy((void *)&last_error, (const void *)&found, sizeof found);
    if (got == wanted && strstr(last_error(), part))
        return;
    print_error("got %d (%s) but wanted %d (%s)\n", got, got ? last_error() : "", wanted, part);
    _fail(file, line);
}

hipDataType hip_type_of(gemmd_type type)
{
    static const int numbers[] = {
        [GEMMD_F32] = 0,          [GEMMD_F64] = 1,         [GEMMD_F16] = 2,
        [GEMMD_I8] = 3,           [GEMMD_C32] = 4,         [GEMMD_C64] = 5,
        [GEMMD_I32] = 10,         [GEMMD_BF16] = 14,       [GEMMD_E4M3] = 28,
        [GEMMD_E5M2] = 29,        [GEMMD_E2M3] = 31,       [GEMMD_E3M2] = 32,
        [GEMMD_E2M1] = 33,        [GEMMD_I4] = 16,         [GEMMD_I4_BIASED] = 16,
        [GEMMD_E4M3_FNUZ] = 1000, [GEMMD_E5M2_FNUZ] = 1001};

    return (hipDataType)numbers[type];
}

static hipblasLtMatrixLayout_t layout_of(const gemmd_problem *p, gemmd_role role)
{
    static const int32_t orders[] = {
        [GEMMD_ROW_MAJOR] = 1, [GEMMD_COL16_4R8] = 101, [GEMMD_COL16_4R16] = 100};
    const gemmd_layout *ours = problem_layout(p, role);
    struct image image = image_of(p, role);
    bool is_transposed =
        (role == GEMMD_ROLE_A && p->trans_a) || (role == GEMMD_ROLE_B && p->trans_b);
    uint64_t rows = is_transposed ? image.counts.col : image.counts.row;
    uint64_t cols = is_transposed ? image.counts.row : image.counts.col;
    uint64_t packed = ours->order == GEMMD_ROW_MAJOR ? cols : rows,
             ld = ours->ld ? ours->ld : packed;
    hipblasLtMatrixLayout_t layout;

    assert_success(hipblasLtMatrixLayoutCreate(&layout, hip_type_of(image.type), rows, cols,
                                               ld == GEMMD_BROADCAST ? 0 : (int64_t)ld));
    SET_LAYOUT(layout, ORDER, int32_t, orders[ours->order]);
    SET_LAYOUT(layout, BATCH_COUNT, int32_t, (int32_t)max_u64(p->batch, 1));
    SET_LAYOUT(layout, STRIDED_BATCH_OFFSET, int64_t, (int64_t)ours->batch_stride);
    return layout;
}

static void describe_bias(struct lt_call *call, gemmd_role role)
{
    const gemmd_layout *layout = problem_layout(&call->sample.recipe.problem, role);

    if (!call->pointers[role])
        return;
    SET_DESC(*call, BIAS_POINTER, void *, call->pointers[role]);
    SET_DESC(*call, BIAS_BATCH_STRIDE, int32_t, (int32_t)layout->batch_stride);
    if (layout->type)
        SET_DESC(*call, BIAS_DATA_TYPE, int32_t, hip_type_of(layout->type));
}

static void describe_matmul(struct lt_call *call)
{
    static const int32_t modes[GEMMD_SCALE_BLOCK_64 + 1] = {
        [GEMMD_SCALE_VECTOR] = 3, [GEMMD_SCALE_BLOCK_32] = 2};
    const gemmd_problem *p = &call->sample.recipe.problem;

    SET_DESC(*call, TRANSA, int32_t, 111 + (int32_t)p->trans_a);
    SET_DESC(*call, TRANSB, int32_t, 111 + (int32_t)p->trans_b);
    SET_DESC(*call, A_SCALE_MODE, int32_t, modes[p->scale_a_mode]);
    SET_DESC(*call, B_SCALE_MODE, int32_t, modes[p->scale_b_mode]);
    SET_DESC(*call, A_SCALE_POINTER, void *, POINTER(*call, SCALE_A));
    SET_DESC(*call, B_SCALE_POINTER, void *, POINTER(*call, SCALE_B));
    SET_DESC(*call, C_SCALE_POINTER, void *, POINTER(*call, SCALE_C));
    SET_DESC(*call, D_SCALE_POINTER, void *, POINTER(*call, SCALE_D));
    SET_DESC(*call, AMAX_D_POINTER, void *, POINTER(*call, AMAX_D));
    SET_DESC(*call, EPILOGUE_AUX_SCALE_POINTER, void *, POINTER(*call, SCALE_AUX));
    SET_DESC(*call, EPILOGUE_AUX_POINTER, void *, POINTER(*call, AUX));
    SET_DESC(*call, EPILOGUE_AUX_LD, int64_t, (int64_t)p->aux.ld);
    SET_DESC(*call, EPILOGUE_AUX_BATCH_STRIDE, int64_t, (int64_t)p->aux.batch_stride);
    SET_DESC(*call, EPILOGUE_ACT_ARG0_EXT, float, (float)call->sample.recipe.clamp_min);
    SET_DESC(*call, EPILOGUE_ACT_ARG1_EXT, float, (float)call->sample.recipe.clamp_max);
    SET_DESC(*call, POINTER_MODE, int32_t,
             POINTER(*call, ALPHA_VECTOR) ? 4 : POINTER(*call, ALPHA) != NULL);
    if (p->aux.type)
        SET_DESC(*call, EPILOGUE_AUX_DATA_TYPE, int32_t, hip_type_of(p->aux.type));
    describe_bias(call, GEMMD_ROLE_BIAS);
    for (gemmd_role role = GEMMD_ROLE_BIAS_GRADIENT; role <= GEMMD_ROLE_SUM_B; role++)
        describe_bias(call, role);
}

static void place(struct lt_call *call)
{
    const struct sample *sample = &call->sample;

    FOR_EACH_ROLE(role) {
        const struct image *image = &sample->images[role];

        if (image->before && role != sample->replacing) {
            call->memory[role] = program_copy_of(image->before, image->bytes);
            call->pointers[role] = (char *)call->memory[role] + image->offset;
        }
    }
    call->pointers[sample->replacing] = call->pointers[sample->replaced];
}

static void store_scalar(void *to, gemmd_type type, double real, double imaginary)
{
    number_store(number_component_type(type), to, 0, real);
    number_store(number_component_type(type), to, 1, imaginary);
}

void call_store_scalars(struct lt_call *call, gemmd_type type)
{
    const struct recipe *recipe = &call->sample.recipe;

    store_scalar(call->scalars[0], type, recipe->alpha, recipe->alpha_imag);
    store_scalar(call->scalars[1], type, recipe->beta, recipe->beta_imag);
}

struct lt_call call_with_types(struct recipe recipe, hipblasComputeType_t compute, gemmd_type scale)
{
    gemmd_problem *p = &recipe.problem;
    bool is_matmul = p->op == GEMMD_OP_MATMUL;
    uint64_t matrices =
        (required_roles(p) | recipe.optional_roles) & (ROLE(A) | ROLE(B) | ROLE(C) | ROLE(D));

    FOR_EACH_ROLE(role) {
        if (p->batch > 1 && (matrices & ROLE_BIT(role)))
            problem_layout(p, role)->batch_stride = packed_batch_stride(p, role);
    }

    struct lt_call call = {make_sample(recipe)};
    place(&call);
    call_store_scalars(&call, scale);
    for (gemmd_role role = GEMMD_ROLE_A; role <= GEMMD_ROLE_D; role++)
        if (is_matmul || (matrices & ROLE_BIT(role)))
            call.layouts[role] = layout_of(p, matrices & ROLE_BIT(role) ? role : GEMMD_ROLE_D);
    if (is_matmul) {
        POINTER(call, C) = POINTER(call, C) ? POINTER(call, C) : POINTER(call, D);
        assert_success(hipblasLtMatmulDescCreate(&call.desc, compute, hip_type_of(scale)));
        describe_matmul(&call);
    }
    return call;
}

struct lt_call call_of(struct recipe recipe)
{
    return call_with_types(recipe, HIPBLAS_COMPUTE_32F, GEMMD_F32);
}

hipblasStatus_t call_matmul(const struct lt_call *call)
{
    const void *alpha =
        POINTER(*call, ALPHA) ? POINTER(*call, ALPHA) : POINTER(*call, ALPHA_VECTOR);
    const void *beta = POINTER(*call, BETA);

    return hipblasLtMatmul(handle, call->desc, alpha ? alpha : call->scalars[0], POINTER(*call, A),
                           LAYOUT(*call, A), POINTER(*call, B), LAYOUT(*call, B),
                           beta ? beta : call->scalars[1], POINTER(*call, C), LAYOUT(*call, C),
                           POINTER(*call, D), LAYOUT(*call, D), call->algo, call->workspace,
                           call->workspace_bytes, native);
}

hipblasStatus_t call_heuristic(const struct lt_call *call, int wanted,
                               hipblasLtMatmulHeuristicResult_t *results, int *count)
{
    hipblasLtMatmulPreference_t preference;

    assert_success(hipblasLtMatmulPreferenceCreate(&preference));
    assert_success(hipblasLtMatmulPreferenceSetAttribute(
        preference, HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &call->workspace_bytes,
        sizeof call->workspace_bytes));

    hipblasStatus_t status = hipblasLtMatmulAlgoGetHeuristic(
        handle, call->desc, LAYOUT(*call, A), LAYOUT(*call, B), LAYOUT(*call, C), LAYOUT(*call, D),
        preference, wanted, results, count);
    assert_success(hipblasLtMatmulPreferenceDestroy(preference));
    return status;
}

void call_free(struct lt_call *call)
{
    FOR_EACH_ROLE(role) {
        if (call->memory[role])
            program_free(call->memory[role]);
        if (role <= GEMMD_ROLE_D && call->layouts[role])
            assert_success(hipblasLtMatrixLayoutDestroy(call->layouts[role]));
    }
    if (call->workspace)
        program_free(call->workspace);
    if (call->desc)
        assert_success(hipblasLtMatmulDescDestroy(call->desc));
    sample_free(&call->sample);
}

void call_judge(struct lt_call *call)
{
    struct sample *sample = &call->sample;

    FOR_EACH_ROLE(role) {
        const struct image *image = &sample->images[role];

        if (image->after)
            program_read(image->after,
                         call->memory[role == sample->replacing ? sample->replaced : role],
                         image->bytes);
    }
    judge_or_fail(sample, "hipBLASLt's API");
    call_free(call);
}

void call_check(struct lt_call *call)
{
    assert_success(call_matmul(call));
    call_judge(call);
}
