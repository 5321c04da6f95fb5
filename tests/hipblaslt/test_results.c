/* Every feature of the API against the reference, on host memory and then on a runtime's. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernels/reference/numbers.h"
#include "tests/hipblaslt/call.h"

static struct recipe product_of(gemmd_type type)
{
    struct recipe recipe = recipe_of(matmul_of(type, 19, 13, 40), FILL_UNIFORM);

    recipe.optional_roles = ROLE(C);
    recipe.alpha = 2;
    recipe.beta = -3;
    return recipe;
}

static void check(struct recipe recipe)
{
    struct lt_call call = call_of(recipe);

    call_check(&call);
}

static void check_with(struct recipe recipe, hipblasComputeType_t compute, gemmd_type scale)
{
    struct lt_call call = call_with_types(recipe, compute, scale);

    call_check(&call);
}

TEST(transposes_orders_and_leading_dimensions)
{
    for (unsigned bits = 0; bits < 32; bits++) {
        struct recipe recipe = product_of(GEMMD_F16);
        gemmd_problem *p = &recipe.problem;

        p->trans_a = bits & 1;
        p->trans_b = bits & 2;
        p->a = (gemmd_layout){0, bits & 4 ? GEMMD_ROW_MAJOR : 0, 43};
        p->b = (gemmd_layout){0, bits & 8 ? GEMMD_ROW_MAJOR : 0, 48};
        p->c = p->d = (gemmd_layout){0, bits & 16 ? GEMMD_ROW_MAJOR : 0, 21};
        p->c.ld = 24;
        p->batch = 1 + bits % 3;
        check(recipe);
    }
}

TEST(the_type_table)
{
    static const struct {
        gemmd_type a, b, d;
        hipblasComputeType_t compute;
        gemmd_type scale, input_a, input_b;
    } rows[] = {
        {GEMMD_F32, GEMMD_F32, GEMMD_F32, 2, GEMMD_F32},
        {GEMMD_F32, GEMMD_F32, GEMMD_F32, 4, GEMMD_F32, GEMMD_F16, GEMMD_F16},
        {GEMMD_F32, GEMMD_F32, GEMMD_F32, 5, GEMMD_F32, GEMMD_BF16, GEMMD_BF16},
        {GEMMD_F32, GEMMD_F32, GEMMD_F32, 6, GEMMD_F32, GEMMD_TF32, GEMMD_TF32},
        {GEMMD_F16, GEMMD_F16, GEMMD_F32, 0, GEMMD_F16},
        {GEMMD_F16, GEMMD_F16, GEMMD_F16, 100, GEMMD_F32, GEMMD_E4M3_FNUZ, GEMMD_E4M3_FNUZ},
        {GEMMD_F16, GEMMD_F16, GEMMD_F16, 101, GEMMD_F32, GEMMD_E5M2_FNUZ, GEMMD_E5M2_FNUZ},
        {GEMMD_F16, GEMMD_F16, GEMMD_F16, 102, GEMMD_F32, GEMMD_E4M3_FNUZ, GEMMD_E5M2_FNUZ},
        {GEMMD_F16, GEMMD_F16, GEMMD_F16, 103, GEMMD_F32, GEMMD_E5M2_FNUZ, GEMMD_E4M3_FNUZ},
        {GEMMD_BF16, GEMMD_BF16, GEMMD_BF16, 2, GEMMD_F32},
        {GEMMD_F64, GEMMD_F64, GEMMD_F64, 7, GEMMD_F64},
        {GEMMD_I8, GEMMD_I8, GEMMD_I32, 9, GEMMD_I32},
        {GEMMD_I8, GEMMD_I8, GEMMD_I8, 9, GEMMD_I32},
        {GEMMD_I8, GEMMD_I8, GEMMD_I8, 2, GEMMD_F32},
        {GEMMD_E4M3, GEMMD_E5M2, GEMMD_E4M3, 2, GEMMD_F32},
        {GEMMD_E5M2_FNUZ, GEMMD_E4M3_FNUZ, GEMMD_E5M2_FNUZ, 2, GEMMD_F32},
        {GEMMD_E4M3_FNUZ, GEMMD_F16, GEMMD_F32, 4, GEMMD_F32},
        {GEMMD_E2M3, GEMMD_E2M1, GEMMD_F16, 2, GEMMD_F32},
        {GEMMD_E3M2, GEMMD_E3M2, GEMMD_F32, 2, GEMMD_F32},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct recipe recipe = product_of(rows[i].d);

        recipe.problem.a.type = rows[i].a;
        recipe.problem.b.type = rows[i].b;
        recipe.problem.compute_a = rows[i].input_a;
        recipe.problem.compute_b = rows[i].input_b;
        check_with(recipe, rows[i].compute, rows[i].scale);
    }
}

TEST(alpha_and_beta_have_the_compute_type)
{
    static const struct {
        gemmd_type factors, d;
        hipblasComputeType_t compute;
        gemmd_type scale, scalars;
    } rows[] = {
        {GEMMD_F16, GEMMD_F16, HIPBLAS_COMPUTE_16F, GEMMD_F32, GEMMD_F16},
        {GEMMD_F16, GEMMD_F16, HIPBLAS_COMPUTE_32F, GEMMD_F16, GEMMD_F32},
        {GEMMD_F16, GEMMD_F32, HIPBLAS_COMPUTE_32F_FAST_16F, GEMMD_F16, GEMMD_F32},
        {GEMMD_F32, GEMMD_F32, HIPBLAS_COMPUTE_32F, GEMMD_F64, GEMMD_F32},
        {GEMMD_F64, GEMMD_F64, HIPBLAS_COMPUTE_64F, GEMMD_F32, GEMMD_F64},
        {GEMMD_I8, GEMMD_I32, HIPBLAS_COMPUTE_32I, GEMMD_F32, GEMMD_I32},
        {GEMMD_I8, GEMMD_F32, HIPBLAS_COMPUTE_32I, GEMMD_I32, GEMMD_I32},
        {GEMMD_I8, GEMMD_F32, HIPBLAS_COMPUTE_32F, GEMMD_F32, GEMMD_F32},
        {GEMMD_C32, GEMMD_C32, HIPBLAS_COMPUTE_32F, GEMMD_F32, GEMMD_C32},
        {GEMMD_C64, GEMMD_C64, HIPBLAS_COMPUTE_32F, GEMMD_C64, GEMMD_C64},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct recipe recipe = product_of(rows[i].d);

        recipe.problem.a.type = recipe.problem.b.type = rows[i].factors;

        struct lt_call call = call_with_types(recipe, rows[i].compute, rows[i].scale);
        call_store_scalars(&call, rows[i].scalars);
        call_check(&call);
    }
}

TEST(an_integer_alpha_may_have_the_bits_of_a_likely_float)
{
    struct recipe recipe = product_of(GEMMD_F32);

    recipe.problem.a.type = recipe.problem.b.type = GEMMD_I8;
    recipe.alpha = 0x40000000; /* as a float, 2 */

    struct lt_call call = call_with_types(recipe, HIPBLAS_COMPUTE_32I, GEMMD_F32);
    call_store_scalars(&call, GEMMD_I32);
    call_check(&call);
}

TEST(int8_into_f32_has_a_bias_of_the_compute_type)
{
    for (int is_integer = 0; is_integer < 2; is_integer++) {
        gemmd_type type = is_integer ? GEMMD_I32 : GEMMD_F32;
        struct recipe recipe = product_of(GEMMD_F32);

        recipe.problem.a.type = recipe.problem.b.type = GEMMD_I8;
        recipe.problem.bias.type = type;
        recipe.optional_roles |= ROLE(BIAS);

        struct lt_call call =
            call_with_types(recipe, is_integer ? HIPBLAS_COMPUTE_32I : HIPBLAS_COMPUTE_32F, type);
        SET_DESC(call, EPILOGUE, uint32_t, HIPBLASLT_EPILOGUE_BIAS);
        SET_DESC(call, BIAS_DATA_TYPE, int32_t, HIPBLASLT_DATATYPE_INVALID);
        call_check(&call);
    }
}

TEST(c_and_d_may_differ_in_type)
{
    static const gemmd_type rows[][3] = {{GEMMD_E4M3, GEMMD_BF16, GEMMD_E4M3},
                                         {GEMMD_E4M3_FNUZ, GEMMD_F16, GEMMD_E5M2_FNUZ},
                                         {GEMMD_E5M2, GEMMD_F32, GEMMD_F16},
                                         {GEMMD_BF16, GEMMD_F32, GEMMD_BF16}};

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct recipe recipe = product_of(rows[i][0]);

        recipe.problem.c.type = rows[i][1];
        recipe.problem.d.type = rows[i][2];
        check(recipe);
    }
}

/* As in hipBLASLt's tests, the type comes with a pointer's size, and rubbish after it. */
TEST(an_input_type_may_mean_no_rounding)
{
    static const struct {
        gemmd_type factors, d, input;
        hipblasComputeType_t compute;
        gemmd_type scale;
    } rows[] = {
        {GEMMD_I8, GEMMD_I32, GEMMD_I32, HIPBLAS_COMPUTE_32I, GEMMD_I32},
        {GEMMD_I8, GEMMD_I8, GEMMD_I8, HIPBLAS_COMPUTE_32I, GEMMD_I32},
        {GEMMD_E2M1, GEMMD_F16, GEMMD_E2M1, HIPBLAS_COMPUTE_32F, GEMMD_F32},
        {GEMMD_E3M2, GEMMD_F16, GEMMD_E3M2, HIPBLAS_COMPUTE_32F, GEMMD_F32},
        {GEMMD_F16, GEMMD_F16, GEMMD_F32, HIPBLAS_COMPUTE_32F, GEMMD_F32},
        {GEMMD_C64, GEMMD_C64, GEMMD_F64, HIPBLAS_COMPUTE_64F, GEMMD_C64},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct recipe recipe = product_of(rows[i].d);
        uint64_t padded = UINT64_C(0xbad) << 32 | hip_type_of(rows[i].input);

        recipe.problem.a.type = recipe.problem.b.type = rows[i].factors;

        struct lt_call call = call_with_types(recipe, rows[i].compute, rows[i].scale);
        SET_DESC(call, COMPUTE_INPUT_TYPE_A_EXT, uint64_t, padded);
        SET_DESC(call, COMPUTE_INPUT_TYPE_B_EXT, uint64_t, padded);
        call_check(&call);
    }
}

TEST(complex_products)
{
    for (gemmd_type type = GEMMD_C32; type <= GEMMD_C64; type++) {
        struct recipe recipe = product_of(type);

        recipe.problem.trans_a = GEMMD_CONJ_TRANS;
        recipe.alpha_imag = 0.5;
        recipe.beta = 0;
        recipe.beta_imag = -1;
        check_with(recipe, type == GEMMD_C32 ? HIPBLAS_COMPUTE_32F : HIPBLAS_COMPUTE_64F, type);
    }
}

TEST(input_types_and_the_override_of_tf32)
{
    struct recipe recipe = product_of(GEMMD_F32);

    setenv("HIPBLASLT_OVERRIDE_COMPUTE_TYPE_XF32", "0", 1);
    check_with(recipe, HIPBLAS_COMPUTE_32F_FAST_TF32, GEMMD_F32);
    recipe.problem.compute_a = recipe.problem.compute_b = GEMMD_BF16;
    setenv("HIPBLASLT_OVERRIDE_COMPUTE_TYPE_XF32", "2", 1);
    check_with(recipe, HIPBLAS_COMPUTE_32F_FAST_TF32, GEMMD_F32);
    unsetenv("HIPBLASLT_OVERRIDE_COMPUTE_TYPE_XF32");
    recipe.problem.compute_a = GEMMD_E4M3_FNUZ;

    struct lt_call call = call_of(recipe);
    SET_DESC(call, COMPUTE_INPUT_TYPE_A_EXT, int32_t, HIP_R_8F_E4M3_FNUZ);
    SET_DESC(call, COMPUTE_INPUT_TYPE_B_EXT, int32_t, HIP_R_16BF);
    call_check(&call);
}

static void space_out(gemmd_problem *p, uint64_t roles)
{
    p->batch = 2;
    for (gemmd_role role = GEMMD_ROLE_BIAS; role < ROLE_LIMIT; role++)
        if (roles & ROLE_BIT(role))
            *problem_layout(p, role) = role == GEMMD_ROLE_AUX
                                           ? (gemmd_layout){GEMMD_F32, 0, 22, 300}
                                           : (gemmd_layout){GEMMD_F32, 0, 0, 24};
}

TEST(every_epilogue)
{
    static const struct {
        uint32_t number;
        gemmd_activation activation;
        uint64_t roles;
        gemmd_activation_mode mode;
    } rows[] = {
        {4, 0, ROLE(BIAS)},
        {256, 0, ROLE(SUM_A)},
        {512, 0, ROLE(SUM_B)},
        {2, GEMMD_ACT_RELU},
        {6, GEMMD_ACT_RELU, ROLE(BIAS)},
        {130, GEMMD_ACT_RELU, ROLE(AUX)},
        {134, GEMMD_ACT_RELU, ROLE(AUX) | ROLE(BIAS)},
        {136, GEMMD_ACT_RELU, ROLE(AUX), GEMMD_GRADIENT},
        {152, GEMMD_ACT_RELU, ROLE(AUX) | ROLE(BIAS_GRADIENT), GEMMD_GRADIENT},
        {32, GEMMD_ACT_GELU},
        {36, GEMMD_ACT_GELU, ROLE(BIAS)},
        {160, GEMMD_ACT_GELU, ROLE(AUX)},
        {164, GEMMD_ACT_GELU, ROLE(AUX) | ROLE(BIAS)},
        {192, GEMMD_ACT_GELU, ROLE(AUX), GEMMD_GRADIENT},
        {208, GEMMD_ACT_GELU, ROLE(AUX) | ROLE(BIAS_GRADIENT), GEMMD_GRADIENT},
        {1024, GEMMD_ACT_SIGMOID},
        {65536, GEMMD_ACT_SWISH},
        {65540, GEMMD_ACT_SWISH, ROLE(BIAS)},
        {131072, GEMMD_ACT_CLAMP},
        {131076, GEMMD_ACT_CLAMP, ROLE(BIAS)},
        {131200, GEMMD_ACT_CLAMP, ROLE(AUX)},
        {131204, GEMMD_ACT_CLAMP, ROLE(AUX) | ROLE(BIAS)},
    };

    for (size_t i = 0; i < 2 * COUNT_OF(rows); i++) {
        struct recipe recipe = product_of(GEMMD_F16);

        recipe.problem.activation = rows[i / 2].activation;
        recipe.problem.activation_mode = rows[i / 2].mode;
        recipe.optional_roles |= rows[i / 2].roles;
        if (i % 2)
            space_out(&recipe.problem, rows[i / 2].roles);

        struct lt_call call = call_of(recipe);
        SET_DESC(call, EPILOGUE, uint32_t, rows[i / 2].number);
        call_check(&call);
    }
}

TEST(scales_and_amax)
{
    for (gemmd_scale_mode mode = GEMMD_SCALE_SCALAR; mode <= GEMMD_SCALE_BLOCK_32; mode++) {
        struct recipe recipe = product_of(GEMMD_E4M3);

        recipe.problem.k = 128;
        recipe.problem.trans_a = GEMMD_TRANS;
        recipe.problem.activation = GEMMD_ACT_RELU;
        recipe.problem.scale_a_mode = recipe.problem.scale_b_mode = mode;
        recipe.optional_roles |= ROLE(SCALE_A) | ROLE(SCALE_B) | ROLE(SCALE_C) | ROLE(SCALE_D) |
                                 ROLE(AMAX_D) | ROLE(AUX) | ROLE(SCALE_AUX) | ROLE(BIAS);

        struct lt_call call = call_of(recipe);
        SET_DESC(call, EPILOGUE, uint32_t, HIPBLASLT_EPILOGUE_RELU_AUX_BIAS);
        call_check(&call);
    }
}

/* Where k is not contiguous in a matrix, it is not in its scales either. */
TEST(mx_scales_in_batches_and_with_any_transpose)
{
    for (unsigned bits = 0; bits < 8; bits++) {
        struct recipe recipe = product_of(GEMMD_E4M3);
        gemmd_problem *p = &recipe.problem;

        p->k = 96;
        p->trans_a = bits & 1;
        p->trans_b = bits >> 1 & 1;
        p->batch = bits & 4 ? 3 : 1;
        p->d.type = p->c.type = GEMMD_F32;
        p->scale_a_mode = p->scale_b_mode = GEMMD_SCALE_BLOCK_32;
        p->scale_a.order = p->trans_a ? GEMMD_ROW_MAJOR : GEMMD_COL_MAJOR;
        p->scale_b.order = p->trans_b ? GEMMD_COL_MAJOR : GEMMD_ROW_MAJOR;
        p->scale_a.batch_stride = p->batch > 1 ? p->m * 3 : 0;
        p->scale_b.batch_stride = p->batch > 1 ? p->n * 3 : 0;
        recipe.optional_roles |= ROLE(SCALE_A) | ROLE(SCALE_B);
        check(recipe);
    }
}

/* The sample's scales, and behind them its zero points, with eight rows in each 32-bit word. */
static void *int4_scales_of(struct sample *sample)
{
    struct image *scales = &sample->images[GEMMD_ROLE_SCALE_A],
                 *zeros = &sample->images[GEMMD_ROLE_ZERO_A];
    const uint64_t rows = scales->counts.row, blocks = scales->counts.col;
    const uint64_t start = round_up(2 * rows * blocks, 256);
    uint8_t bytes[1024] = {0};

    for (uint64_t i = 0; i < rows * blocks; i++) {
        struct cell cell = {i / blocks, i % blocks};
        double zero = (double)(i * 7 % 16) - 8;

        number_store(scales->type, bytes, i, image_get(scales, cell));
        if (!zeros->before)
            continue;
        image_set(zeros, cell, zero);
        number_store(sample->images[GEMMD_ROLE_A].type, bytes + start,
                     (cell.row / 8 * blocks + cell.col) * 8 + cell.row % 8, zero);
    }
    return program_copy_of(bytes, start + 4 * ceil_div(rows, 8) * blocks);
}

/* `place` counts hipBLASLt's modes from 1006. */
static struct lt_call int4_call(unsigned place, bool is_biased)
{
    static const gemmd_scale_mode modes[] = {GEMMD_SCALE_BLOCK_32, GEMMD_SCALE_BLOCK_64,
                                             GEMMD_SCALE_BLOCK_128};
    struct recipe recipe = product_of(place < 6 ? GEMMD_BF16 : GEMMD_F16);

    recipe.problem.k = 288;
    recipe.problem.trans_a = place != 4;
    recipe.problem.a.type = is_biased ? GEMMD_I4_BIASED : GEMMD_I4;
    recipe.problem.scale_a_mode = modes[place % 3];
    recipe.optional_roles |= place / 3 % 2 ? ROLE(ZERO_A) : 0;

    struct lt_call call = call_of(recipe);
    call.memory[GEMMD_ROLE_X] = int4_scales_of(&call.sample); /* so that it is freed */
    SET_DESC(call, A_SCALE_MODE, int32_t, 1006 + (int32_t)place);
    SET_DESC(call, A_SCALE_POINTER, void *, call.memory[GEMMD_ROLE_X]);
    SET_DESC(call, A_INT4_ENCODING_EXT, int32_t, is_biased);
    return call;
}

TEST(int4_weights_in_every_mode)
{
    static const char room[4096];
    hipblasLtMatmulHeuristicResult_t result;
    int count;

    for (unsigned place = 0; place < 12; place++) {
        struct lt_call call = int4_call(place, place % 2);

        call.workspace_bytes = sizeof room;
        assert_success(call_heuristic(&call, 1, &result, &count));
        assert_int_equal(count, 1);
        assert_int_equal(result.workspaceSize > 0, place / 3 % 2);
        call.workspace_bytes = result.workspaceSize;
        call.workspace = call.workspace_bytes ? program_copy_of(room, call.workspace_bytes) : NULL;
        call_check(&call);
    }
}

TEST(the_int4_encoding_holds_without_block_scales)
{
    for (int32_t is_biased = 0; is_biased < 2; is_biased++) {
        struct recipe recipe = product_of(GEMMD_F16);

        recipe.problem.a.type = is_biased ? GEMMD_I4_BIASED : GEMMD_I4;

        struct lt_call call = call_of(recipe);
        SET_DESC(call, A_INT4_ENCODING_EXT, int32_t, is_biased);
        call_check(&call);
    }
}

TEST(int4_weights_need_their_scales_and_room_for_their_zero_points)
{
    struct lt_call call = int4_call(3, false);
    hipblasLtMatmulHeuristicResult_t result;
    int count;

    assert_success(call_heuristic(&call, 1, &result, &count));
    assert_int_equal(count, 0);
    assert_lt(call_matmul(&call), INVALID_VALUE, "zero points need 512");
    SET_DESC(call, A_SCALE_POINTER, void *, NULL);
    assert_lt(call_matmul(&call), INVALID_VALUE, "scale pointer must not be NULL");
    SET_LAYOUT(LAYOUT(call, A), TYPE, int32_t, HIP_R_8I);
    assert_lt(call_matmul(&call), NOT_SUPPORTED, "only for HIP_R_4I");
    call_free(&call);
}

/* Programs ask once for each shape of weights, and keep the answer for any number of tokens. */
TEST(the_workspace_is_the_same_for_no_tokens)
{
    struct lt_call call = int4_call(3, false);
    hipblasLtMatmulHeuristicResult_t result;
    int count;

    for (gemmd_role role = GEMMD_ROLE_B; role <= GEMMD_ROLE_D; role++)
        SET_LAYOUT(call.layouts[role], COLS, uint64_t, 0);
    assert_success(call_matmul(&call));
    call.workspace_bytes = 4096;
    assert_success(call_heuristic(&call, 1, &result, &count));
    assert_int_equal(result.workspaceSize, 512);
    call_free(&call);
}

/* The scalars that are set afterwards take the vectors' place. */
TEST(rocm_6_gives_vectors_of_scales_as_attributes_102_and_103)
{
    for (gemmd_scale_mode mode = GEMMD_SCALE_SCALAR; mode <= GEMMD_SCALE_VECTOR; mode++) {
        struct recipe recipe = product_of(GEMMD_BF16);

        recipe.problem.a.type = recipe.problem.b.type = GEMMD_E4M3_FNUZ;
        recipe.problem.scale_a_mode = recipe.problem.scale_b_mode = mode;
        recipe.optional_roles |= ROLE(SCALE_A) | ROLE(SCALE_B);

        struct lt_call call = call_of(recipe);
        SET_DESC(call, A_SCALE_MODE, int32_t, 0);
        SET_DESC(call, B_SCALE_MODE, int32_t, 0);
        SET_DESC(call, A_SCALE_POINTER, void *, NULL);
        SET_DESC(call, B_SCALE_POINTER, void *, NULL);
        SET_DESC(call, EPILOGUE_ACT_ARG0_EXT, void *, POINTER(call, SCALE_A));
        SET_DESC(call, EPILOGUE_ACT_ARG1_EXT, void *, POINTER(call, SCALE_B));
        if (mode == GEMMD_SCALE_SCALAR) {
            SET_DESC(call, A_SCALE_POINTER, void *, POINTER(call, SCALE_A));
            SET_DESC(call, B_SCALE_POINTER, void *, POINTER(call, SCALE_B));
        }
        call_check(&call);
    }
}

TEST(scalars_on_the_device)
{
    struct recipe recipe = product_of(GEMMD_F32);

    recipe.alpha = 1;
    recipe.optional_roles = ROLE(C) | ROLE(ALPHA_VECTOR);
    check(recipe);
    recipe.beta = 1;
    recipe.optional_roles = ROLE(C) | ROLE(ALPHA) | ROLE(BETA);
    check(recipe);
}

/* Makes the operand's values halves, in the sample and in the program. */
static void narrow_to_halves(struct lt_call *call, gemmd_role role)
{
    struct image *image = &call->sample.images[role];
    uint16_t halves[32];

    if (!call->pointers[role])
        return;
    for (uint64_t row = 0; row < image->counts.row; row++) {
        double value = (double)row / 4 - (role == GEMMD_ROLE_BETA ? 2 : 1.5);

        image_set(image, (struct cell){row}, value);
        number_store(GEMMD_F16, halves, row, value);
    }
    program_free(call->memory[role]);
    call->pointers[role] = call->memory[role] =
        program_copy_of(halves, image->counts.row * sizeof *halves);
}

TEST(scalars_on_the_device_are_halves_under_compute_16f)
{
    for (int is_vector = 0; is_vector < 2; is_vector++) {
        struct recipe recipe = product_of(GEMMD_F16);

        recipe.alpha = recipe.beta = 1;
        recipe.optional_roles |= is_vector ? ROLE(ALPHA_VECTOR) : ROLE(ALPHA) | ROLE(BETA);

        struct lt_call call = call_with_types(recipe, HIPBLAS_COMPUTE_16F, GEMMD_F32);
        call_store_scalars(&call, GEMMD_F16);
        for (gemmd_role role = GEMMD_ROLE_ALPHA; role <= GEMMD_ROLE_BETA; role++)
            narrow_to_halves(&call, role);
        call_check(&call);
    }
}

TEST(swizzled_inputs)
{
    for (gemmd_order order = GEMMD_COL16_4R8; order <= GEMMD_COL16_4R16; order++) {
        struct recipe recipe = product_of(GEMMD_F16);
        gemmd_problem *p = &recipe.problem;

        p->trans_a = GEMMD_TRANS;
        p->batch = 2;
        p->a = p->b = (gemmd_layout){order == GEMMD_COL16_4R8 ? GEMMD_F16 : GEMMD_E4M3_FNUZ, order};
        check(recipe);
    }
}

TEST(edge_cases)
{
    struct recipe plain = product_of(GEMMD_F32),
                  recipes[] = {plain, plain, plain, plain, plain, plain, plain};

    recipes[0].in_place = true;
    recipes[1].problem.c.ld = GEMMD_BROADCAST;
    recipes[2].problem.k = 0;
    recipes[3].problem.m = 0;
    recipes[4].problem.n = 0;
    recipes[5].misplace[GEMMD_ROLE_A] = recipes[5].misplace[GEMMD_ROLE_D] = 1;
    recipes[6].optional_roles = 0; /* so C is D, which is full of NaN */
    recipes[6].beta = 0;
    for (size_t i = 0; i < COUNT_OF(recipes); i++)
        check(recipes[i]);
    plain.alpha = 0;

    struct lt_call call = call_of(plain);
    POINTER(call, A) = POINTER(call, B) = NULL;
    call_check(&call);
}

TEST(with_k_of_0_the_epilogue_needs_no_a_or_b)
{
    static const struct {
        uint32_t number;
        gemmd_activation activation;
        uint64_t roles;
    } rows[] = {
        {HIPBLASLT_EPILOGUE_DEFAULT, 0, ROLE(SCALE_A) | ROLE(AMAX_D)},
        {HIPBLASLT_EPILOGUE_RELU_AUX_BIAS, GEMMD_ACT_RELU, ROLE(AUX) | ROLE(BIAS)},
        {HIPBLASLT_EPILOGUE_BGRADA, 0, ROLE(SUM_A)},
        {HIPBLASLT_EPILOGUE_BGRADB, 0, ROLE(SUM_B)},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct recipe recipe = product_of(GEMMD_F16);

        recipe.problem.k = 0;
        recipe.problem.trans_a = i % 2;
        recipe.problem.activation = rows[i].activation;
        recipe.optional_roles |= rows[i].roles;

        struct lt_call call = call_of(recipe);
        POINTER(call, A) = POINTER(call, B) = NULL;
        SET_DESC(call, EPILOGUE, uint32_t, rows[i].number);
        call_check(&call);
    }
}

TEST(an_empty_result_needs_no_pointer)
{
    for (unsigned bits = 0; bits < 4; bits++) {
        struct recipe recipe = product_of(GEMMD_F16);

        *(bits & 1 ? &recipe.problem.m : &recipe.problem.n) = 0;
        recipe.optional_roles |= bits == 2 ? ROLE(AMAX_D) : 0;

        struct lt_call call = call_of(recipe);
        SET_DESC(call, EPILOGUE, uint32_t, HIPBLASLT_EPILOGUE_GELU_AUX_BIAS);
        assert_success(hipblasLtMatmul(handle, call.desc, NULL, NULL, LAYOUT(call, A), NULL,
                                       LAYOUT(call, B), NULL, NULL, LAYOUT(call, C), NULL,
                                       LAYOUT(call, D), NULL, NULL, 0, native));
        call_judge(&call);
    }
    assert_success(hipblasltExtSoftmax(HIP_R_32F, 0, 16, 1, NULL, NULL, native));
}

/* D's two columns end the first and start the third of three pages. The one between shows a file,
 * until it is written and so becomes a copy of its own. */
TEST(the_gap_in_a_copied_output_is_not_written)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int file = memfd_create("gap", MFD_CLOEXEC);
    float *first = (float *)(pages + page) - 1, *second = (float *)(pages + 2 * page);
    struct lt_call call = call_of(recipe_of(matmul_of(GEMMD_F32, 1, 2, 1), FILL_INTEGERS));

    assert_int_equal(ftruncate(file, (off_t)page), 0);
    assert_ptr_equal(
        mmap(pages + page, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file, 0),
        pages + page);
    POINTER(call, A) = &(float){3};
    POINTER(call, B) = (float[]){2, 5};
    POINTER(call, D) = first;
    SET_LAYOUT(LAYOUT(call, D), LD, int64_t, second - first);
    assert_success(call_matmul(&call));
    if (has_runtime)
        own_synchronise();
    assert_true(*first == 6 && *second == 15);
    assert_int_equal(write(file, "x", 1), 1);
    assert_int_equal(pages[page], 'x');
    close(file);
    call_free(&call);
    munmap(pages, 3 * page);
}

static void *array_of_pointers(const struct lt_call *call, gemmd_role role)
{
    const gemmd_problem *p = &call->sample.recipe.problem;
    char **pointers = (char **)calloc(p->batch, sizeof *pointers);

    if (!pointers)
        give_up("out of memory");
    for (uint64_t i = 0; i < p->batch; i++)
        pointers[p->batch - 1 - i] = (char *)call->pointers[role] +
                                     i * problem_layout(p, role)->batch_stride * sizeof(float);

    void *array = program_copy_of((void *)pointers, p->batch * sizeof *pointers);
    free((void *)pointers);
    return array;
}

static void check_pointer_arrays(uint64_t k, uint64_t batch)
{
    struct recipe recipe = product_of(GEMMD_F32);

    recipe.problem = matmul_of(GEMMD_F32, 3, 2, k);
    recipe.problem.d.ld = 4;
    recipe.problem.batch = batch;

    struct lt_call call = call_of(recipe);
    for (gemmd_role role = GEMMD_ROLE_A; role <= GEMMD_ROLE_D; role++) {
        SET_LAYOUT(call.layouts[role], BATCH_MODE, int32_t, HIPBLASLT_BATCH_MODE_POINTER_ARRAY);
        SET_LAYOUT(call.layouts[role], STRIDED_BATCH_OFFSET, int64_t, 0);
        call.pointers[role] = k || role >= GEMMD_ROLE_C ? array_of_pointers(&call, role) : NULL;
    }
    call_check(&call);
    for (gemmd_role role = GEMMD_ROLE_A; role <= GEMMD_ROLE_D; role++)
        program_free(call.pointers[role]);
}

TEST(pointer_arrays_of_more_than_one_group)
{
    check_pointer_arrays(5, 330);
}

TEST(pointer_arrays_with_k_of_0)
{
    check_pointer_arrays(0, 3);
}

TEST(every_algorithm_serves_its_own_problem_and_others)
{
    struct recipe recipe = product_of(GEMMD_F16), unaligned, other = product_of(GEMMD_I8);
    hipblasLtMatmulHeuristicResult_t results[200];
    int count;

    recipe.problem = matmul_of(GEMMD_F16, 32, 16, 64);
    unaligned = recipe;
    unaligned.misplace[GEMMD_ROLE_B] = 1;

    struct lt_call call = call_of(recipe);
    assert_success(call_heuristic(&call, COUNT_OF(results), results, &count));
    call_free(&call);
    assert_in_range(count, service.kind == ON_CPU ? 1 : 2, COUNT_OF(results) - 1);
    assert_int_not_equal(results[count].state, HIPBLAS_STATUS_SUCCESS);
    for (int i = 0; i < count; i++) {
        struct lt_call calls[] = {call_of(recipe), call_of(unaligned),
                                  call_with_types(other, HIPBLAS_COMPUTE_32I, GEMMD_I32)};

        assert_int_equal(results[i].state, HIPBLAS_STATUS_SUCCESS);
        assert_int_equal(results[i].workspaceSize, 0);
        for (size_t j = 0; j < COUNT_OF(calls); j++) {
            calls[j].algo = &results[i].algo;
            call_check(&calls[j]);
        }
    }
}

static void check_transform(struct recipe recipe, gemmd_type scale)
{
    struct lt_call call = call_with_types(recipe, HIPBLAS_COMPUTE_32F, scale);
    int32_t settings[] = {hip_type_of(scale), POINTER(call, ALPHA) != NULL,
                          111 + (int32_t)recipe.problem.trans_a,
                          111 + (int32_t)recipe.problem.trans_b};
    hipblasLtMatrixTransformDesc_t desc;

    assert_success(hipblasLtMatrixTransformDescCreate(&desc, HIP_R_64F));
    for (unsigned key = 0; key < COUNT_OF(settings); key++)
        assert_success(hipblasLtMatrixTransformDescSetAttribute(desc, key, &settings[key], 4));
    assert_success(hipblasLtMatrixTransform(
        handle, desc, settings[1] ? POINTER(call, ALPHA) : call.scalars[0], POINTER(call, A),
        LAYOUT(call, A), settings[1] ? POINTER(call, BETA) : call.scalars[1], POINTER(call, B),
        LAYOUT(call, B), POINTER(call, D), LAYOUT(call, D), native));
    assert_success(hipblasLtMatrixTransformDescDestroy(desc));
    call_judge(&call);
}

TEST(transforms)
{
    static const gemmd_type types[] = {GEMMD_F32, GEMMD_F16, GEMMD_BF16, GEMMD_I8, GEMMD_I32};

    for (unsigned bits = 0; bits < 32; bits++) {
        struct recipe recipe =
            recipe_of(rows_of(GEMMD_OP_TRANSFORM, types[bits % 5], 11, 7), FILL_UNIFORM);
        bool has_b = bits & 1, is_held = bits & 2;

        recipe.problem.trans_a = (bits & 4) != 0;
        recipe.problem.trans_b = has_b && (bits & 8);
        recipe.problem.d = (gemmd_layout){0, bits & 16 ? GEMMD_ROW_MAJOR : 0, 12};
        recipe.problem.batch = 1 + bits % 3;
        recipe.alpha = is_held ? 1 : 2;
        recipe.beta = has_b * (is_held ? 1 : -3);
        recipe.optional_roles = has_b * ROLE(B) | is_held * (ROLE(ALPHA) | has_b * ROLE(BETA));
        check_transform(recipe,
                        recipe.problem.type == GEMMD_F16 && !is_held ? GEMMD_F16 : GEMMD_F32);
    }
}

TEST(a_transform_of_b_alone_and_of_nothing)
{
    float values[] = {1, 2, 3, 4};
    void *b = program_copy_of(values, sizeof values), *c = program_copy_of(values, sizeof values);
    hipblasLtMatrixTransformDesc_t desc;
    hipblasLtMatrixLayout_t layout;

    assert_success(hipblasLtMatrixLayoutCreate(&layout, HIP_R_32F, 2, 2, 2));
    assert_success(hipblasLtMatrixTransformDescCreate(&desc, HIP_R_32F));
    assert_success(hipblasLtMatrixTransform(handle, desc, &(float){5}, NULL, NULL, &(float){2}, b,
                                            layout, c, layout, native));
    program_read(values, c, sizeof values);
    assert_memory_equal(values, ((float[]){2, 4, 6, 8}), sizeof values);
    SET_LAYOUT(layout, COLS, uint64_t, 0);
    assert_success(hipblasLtMatrixTransform(handle, desc, &(float){5}, NULL, layout, NULL, NULL,
                                            NULL, NULL, layout, native));
    assert_success(hipblasLtMatrixTransformDescDestroy(desc));
    assert_success(hipblasLtMatrixLayoutDestroy(layout));
    program_free(b);
    program_free(c);
}

TEST(row_operations)
{
    struct lt_call call =
        call_of(recipe_of(rows_of(GEMMD_OP_SOFTMAX, GEMMD_F32, 5, 256), FILL_UNIFORM));

    assert_success(
        hipblasltExtSoftmax(HIP_R_32F, 5, 256, 1, POINTER(call, Y), POINTER(call, X), native));
    call_judge(&call);
    for (unsigned bits = 0; bits < 4; bits++) {
        struct recipe norm = recipe_of(rows_of(GEMMD_OP_LAYERNORM, GEMMD_F32, 5, 77), FILL_UNIFORM);
        struct recipe amax = recipe_of(
            rows_of(GEMMD_OP_AMAX, bits & 1 ? GEMMD_F16 : GEMMD_F32, 5, 77), FILL_UNIFORM);

        norm.epsilon = 0.25;
        norm.optional_roles =
            ROLE(MEAN) | ROLE(INVVAR) | (bits & 1) * ROLE(GAMMA) | (bits >> 1) * ROLE(BIAS);
        call = call_of(norm);
        assert_success(hipblasltExtLayerNorm(HIP_R_32F, POINTER(call, Y), POINTER(call, MEAN),
                                             POINTER(call, INVVAR), POINTER(call, X), 5, 77, 0.25f,
                                             POINTER(call, GAMMA), POINTER(call, BIAS), native));
        call_judge(&call);
        amax.problem.y.type = bits & 2 ? GEMMD_F16 : GEMMD_F32;
        call = call_of(amax);
        assert_success(hipblasltExtAMax(hip_type_of(amax.problem.type),
                                        hip_type_of(amax.problem.y.type), POINTER(call, Y),
                                        POINTER(call, X), 5, 77, native));
        call_judge(&call);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LT_TEST(transposes_orders_and_leading_dimensions),
        LT_TEST(the_type_table),
        LT_TEST(alpha_and_beta_have_the_compute_type),
        LT_TEST(an_integer_alpha_may_have_the_bits_of_a_likely_float),
        LT_TEST(int8_into_f32_has_a_bias_of_the_compute_type),
        LT_TEST(c_and_d_may_differ_in_type),
        LT_TEST(an_input_type_may_mean_no_rounding),
        LT_TEST(complex_products),
        LT_TEST(input_types_and_the_override_of_tf32),
        LT_TEST(every_epilogue),
        LT_TEST(scales_and_amax),
        LT_TEST(mx_scales_in_batches_and_with_any_transpose),
        LT_TEST(int4_weights_in_every_mode),
        LT_TEST(the_int4_encoding_holds_without_block_scales),
        LT_TEST(int4_weights_need_their_scales_and_room_for_their_zero_points),
        LT_TEST(the_workspace_is_the_same_for_no_tokens),
        LT_TEST(rocm_6_gives_vectors_of_scales_as_attributes_102_and_103),
        LT_TEST(scalars_on_the_device),
        LT_TEST(scalars_on_the_device_are_halves_under_compute_16f),
        LT_TEST(swizzled_inputs),
        LT_TEST(edge_cases),
        LT_TEST(with_k_of_0_the_epilogue_needs_no_a_or_b),
        LT_TEST(an_empty_result_needs_no_pointer),
        LT_TEST(the_gap_in_a_copied_output_is_not_written),
        LT_TEST(pointer_arrays_of_more_than_one_group),
        LT_TEST(pointer_arrays_with_k_of_0),
        LT_TEST(every_algorithm_serves_its_own_problem_and_others),
        LT_TEST(transforms),
        LT_TEST(a_transform_of_b_alone_and_of_nothing),
        LT_TEST(row_operations),
    };

    start_service("");

    int failures = cmocka_run_group_tests_name("on host memory", tests, NULL, NULL);
    load_runtime();
    return finish_service(failures +
                          cmocka_run_group_tests_name("on device memory", tests, NULL, NULL));
}
