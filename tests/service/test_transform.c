#include <math.h>

#include "kernels/reference/numbers.h"
#include "tests/support/service.h"

static struct recipe conversion(gemmd_type from, gemmd_type to, uint64_t m, uint64_t n)
{
    struct recipe recipe = recipe_of(rows_of(GEMMD_OP_TRANSFORM, from, m, n), FILL_UNIFORM);

    recipe.problem.d.type = to;
    return recipe;
}

TEST(hipblaslts_five_types_in_every_transpose_and_order)
{
    static const gemmd_type types[] = {GEMMD_F32, GEMMD_F16, GEMMD_BF16, GEMMD_I8, GEMMD_I32};

    for (unsigned i = 0; i < 32 * COUNT_OF(types); i++) {
        struct recipe recipe = conversion(types[i / 32], 0, 21, 10);
        gemmd_problem *p = &recipe.problem;

        p->trans_a = i & 1;
        p->trans_b = i >> 1 & 1;
        p->a.order = GEMMD_COL_MAJOR + (i >> 2 & 1);
        p->b.order = GEMMD_COL_MAJOR + (i >> 3 & 1);
        p->d.order = GEMMD_COL_MAJOR + (i >> 4 & 1);
        recipe.optional_roles = ROLE(B);
        recipe.alpha = 1.25;
        recipe.beta = -3;
        recipe.in_place = !p->trans_a && p->a.order == p->d.order;
        check_recipe(recipe);
    }
}

TEST(packed_types_can_be_transformed_in_place)
{
    for (gemmd_type type = GEMMD_E2M3; type <= GEMMD_E2M1; type++) {
        struct recipe recipe = conversion(type, 0, 24, 5);

        recipe.in_place = true;
        recipe.alpha = -1;
        check_recipe(recipe);
    }
}

/* Runs the device's own decoder and encoder, which a GPU's compiler has made. */
static void convert_every_code(gemmd_type from, gemmd_type to)
{
    uint64_t codes = UINT64_C(1) << number_bits(from);
    struct sample sample = make_sample(conversion(from, to, codes, 1));
    const struct image *a = &sample.images[GEMMD_ROLE_A];

    for (uint64_t code = 0; code < codes; code++)
        code_store(from, a->before + a->offset, code, code);
    check_sample(&sample, GEMMD_DEVICE_BUFFER);
    sample_free(&sample);
}

TEST(every_code_of_16_bits_or_fewer_converts_by_its_definition)
{
    static const gemmd_type narrow[] = {GEMMD_F16,  GEMMD_BF16,      GEMMD_I8,        GEMMD_E4M3,
                                        GEMMD_E5M2, GEMMD_E4M3_FNUZ, GEMMD_E5M2_FNUZ, GEMMD_E2M3,
                                        GEMMD_E3M2, GEMMD_E2M1};

    for (size_t i = 0; i < COUNT_OF(narrow); i++) {
        convert_every_code(narrow[i], GEMMD_F32);
        convert_every_code(GEMMD_F16, narrow[i]);
        convert_every_code(GEMMD_BF16, narrow[i]);
    }
}

TEST(i32_keeps_all_its_bits_and_wide_values_saturate)
{
    static const double values[] = {2147483647, -2147483648.0, 16777217, 1e300, -1e300};
    static const gemmd_type pairs[][2] = {{GEMMD_I32, GEMMD_I32},
                                          {GEMMD_F64, GEMMD_I32},
                                          {GEMMD_F64, GEMMD_E4M3},
                                          {GEMMD_F64, GEMMD_F16}};

    for (size_t t = 0; t < COUNT_OF(pairs); t++) {
        struct sample sample =
            make_sample(conversion(pairs[t][0], pairs[t][1], COUNT_OF(values), 1));

        for (uint64_t i = 0; i < COUNT_OF(values); i++)
            image_set(&sample.images[GEMMD_ROLE_A], (struct cell){i}, values[i]);
        check_sample(&sample, GEMMD_DEVICE_BUFFER);
        sample_free(&sample);
    }
}

/* Each lies just beside the middle of two neighbours in some type, and f32 would round it to that.
 */
TEST(wide_values_are_rounded_once)
{
    static const gemmd_type narrow[] = {GEMMD_F16, GEMMD_BF16, GEMMD_E4M3, GEMMD_E5M2, GEMMD_E2M1};

    for (size_t t = 0; t < 2 * COUNT_OF(narrow); t++) {
        struct sample sample =
            make_sample(conversion(t % 2 ? GEMMD_I32 : GEMMD_F64, narrow[t / 2], 12, 4));
        double size = t % 2 ? 0x1p30 : 1;

        for (struct cell cell = {0}; cell.row < 12; cell.row++) {
            for (cell.col = 0; cell.col < 4; cell.col++) {
                double half = ldexp(1, -(int)cell.row - 1);
                double value = cell.col % 2 ? 1 + 3 * half - 0x1p-30 : 1 + half + 0x1p-30;

                image_set(&sample.images[GEMMD_ROLE_A], cell,
                          (cell.col < 2 ? size : -size) * value);
            }
        }
        check_sample(&sample, GEMMD_DEVICE_BUFFER);
        sample_free(&sample);
    }
}

/* The offsets are hipBLASLt's, for k = 34 and 18 lines. */
TEST(swizzling_puts_elements_where_hipblaslt_expects_them)
{
    static const uint64_t places[][3] = {{1, 0, 8}, {0, 8, 128}, {0, 32, 512}, {17, 33, 1545}};
    gemmd_problem problem = conversion(GEMMD_F32, GEMMD_F16, 34, 18).problem;
    gemmd_buffer from = make_buffer(conn, GEMMD_HOST_BUFFER, 34 * 18 * sizeof(float));
    gemmd_buffer to = make_buffer(conn, GEMMD_HOST_BUFFER, 64 * 32 * sizeof(uint16_t));
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_A, from, 0),
                        gemmd_operand_arg(GEMMD_ROLE_D, to, 0)};
    void *plain, *swizzled;

    problem.d.order = GEMMD_COL16_4R8;
    assert_ok(gemmd_buffer_data(from, &plain));
    assert_ok(gemmd_buffer_data(to, &swizzled));
    for (uint64_t i = 0; i < 34 * 18; i++)
        number_store(GEMMD_F32, plain, i, (double)i);
    assert_ok(gemmd_run(conn, &problem, args, COUNT_OF(args)));
    for (size_t i = 0; i < COUNT_OF(places); i++)
        assert_int_equal(number_load(GEMMD_F16, swizzled, places[i][2]),
                         places[i][0] * 34 + places[i][1]);
}

TEST(weights_are_quantised_packed_and_unpacked)
{
    for (unsigned i = 0; i < 4; i++) {
        gemmd_type packed = i % 2 ? GEMMD_E4M3_FNUZ : GEMMD_BF16;
        struct recipe recipe =
            conversion(i < 2 ? GEMMD_F32 : packed, i < 2 ? packed : GEMMD_F32, 70, 35);

        (i < 2 ? &recipe.problem.d : &recipe.problem.a)->order =
            i % 2 ? GEMMD_COL16_4R16 : GEMMD_COL16_4R8;
        recipe.optional_roles = ROLE(SCALE_A);
        recipe.alpha = 600;
        check_recipe(recipe);
    }
}

static const gemmd_type streamed[] = {GEMMD_F32, GEMMD_F16, GEMMD_BF16, GEMMD_E4M3, GEMMD_E5M2};

/* Hopper has a kernel for each of: aligned or not, with B or not, and turning an operand or not. */
TEST(floats_in_several_tiles_with_ragged_edges)
{
    for (unsigned i = 0; i < 60; i++) {
        unsigned odd = i % 2, with_b = i / 2 % 3;
        struct recipe recipe = conversion(streamed[i % 5], streamed[i / 12], 132 + odd, 68 + odd);
        gemmd_problem *p = &recipe.problem;

        p->trans_a = i / 6 % 2;
        p->d.ld = p->m + 4;
        recipe.alpha = (double[]){1, -2, 0.1}[i / 12 % 3];
        if (with_b) {
            p->b.type = streamed[i / 3 % 5];
            p->trans_b = with_b == 2;
            recipe.optional_roles = ROLE(B);
            recipe.beta = 0.3;
        }
        check_recipe(recipe);
    }
}

TEST(a_transpose_may_be_aligned_on_one_side_only)
{
    for (unsigned i = 0; i < 6; i++) {
        struct recipe recipe = conversion(streamed[i % 3], 0, 132 + i % 2, 69 - i % 2);

        recipe.problem.trans_a = GEMMD_TRANS;
        check_recipe(recipe);
    }
}

/* Hopper gathers these from lines that may start anywhere in a sector. */
TEST(sixteen_bit_transposes_from_any_alignment)
{
    for (unsigned i = 0; i < 20; i++) {
        struct recipe recipe = conversion(streamed[1 + i % 2], streamed[i % 5], 136, 120 + i);
        gemmd_problem *p = &recipe.problem;

        p->trans_a = GEMMD_TRANS;
        p->batch = 1 + i % 3;
        p->a.batch_stride = p->d.batch_stride = p->m * p->n;
        recipe.alpha = i < 10 ? 1 : -0.3;
        recipe.misplace[GEMMD_ROLE_A] = i % 16;
        check_recipe(recipe);
    }
}

/* Hopper takes these in tall tiles. */
TEST(large_transposes_of_unaligned_lines)
{
    static const uint64_t shapes[][2] = {{1000, 2161}, {49160, 257}};

    for (size_t i = 0; i < COUNT_OF(shapes) && service.kind == ON_GPU; i++) {
        struct recipe recipe = conversion(streamed[i], 0, shapes[i][0], shapes[i][1]);

        recipe.problem.trans_a = GEMMD_TRANS;
        recipe.misplace[GEMMD_ROLE_A] = 3;
        check_recipe(recipe);
    }
}

TEST(packed_batches_with_a_scale_and_held_factors)
{
    for (unsigned i = 0; i < 16; i++) {
        struct recipe recipe =
            conversion(GEMMD_BF16, GEMMD_E4M3, i % 2 ? 1100 : 1101, i % 2 ? 4 : 3);
        gemmd_problem *p = &recipe.problem;

        p->batch = p->outer_batch = 3;
        p->trans_a = i / 2 % 2;
        p->a.batch_stride = p->d.batch_stride = p->m * p->n;
        p->a.outer_stride = p->d.outer_stride = 3 * p->m * p->n;
        p->scale_a.outer_stride = i / 4 % 2;
        recipe.optional_roles = ROLE(SCALE_A) | (i < 8 ? 0 : ROLE(ALPHA) | ROLE(B) | ROLE(BETA));
        recipe.alpha = 600;
        recipe.beta = i < 8 ? 0 : 2;
        check_recipe(recipe);
    }
    check_recipe(conversion(GEMMD_F32, GEMMD_F16, 1101, 9)); /* one long line, with a ragged end */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(hipblaslts_five_types_in_every_transpose_and_order),
        SERVICE_TEST(packed_types_can_be_transformed_in_place),
        SERVICE_TEST(every_code_of_16_bits_or_fewer_converts_by_its_definition),
        SERVICE_TEST(i32_keeps_all_its_bits_and_wide_values_saturate),
        SERVICE_TEST(wide_values_are_rounded_once),
        SERVICE_TEST(swizzling_puts_elements_where_hipblaslt_expects_them),
        SERVICE_TEST(weights_are_quantised_packed_and_unpacked),
        SERVICE_TEST(floats_in_several_tiles_with_ragged_edges),
        SERVICE_TEST(a_transpose_may_be_aligned_on_one_side_only),
        SERVICE_TEST(packed_batches_with_a_scale_and_held_factors),
        SERVICE_TEST(sixteen_bit_transposes_from_any_alignment),
        SERVICE_TEST(large_transposes_of_unaligned_lines),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
