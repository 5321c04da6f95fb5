/* The portable matrix-core solutions. The simulator plays each chip that the build has code for. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "kernels/reference/self_test_problems.h"
#include "tests/service/matrix_checks.h"
#include "tests/support/draw.h"

/* Few enough for several waves of small tiles, and odd, so that shares straddle tiles. */
#define SIMULATED_UNITS "5"

/* Each tile gets whole steps and a part of one, with each operand lying each way. */
TEST(every_solution_multiplies_every_type_of_its_chip)
{
    for (unsigned i = 0; i < COUNT_OF(pairs); i++) {
        unsigned ran = check_one(product_of(pairs[i], 48, 16, 1424, i));

        assert_int_equal(ran > 0, has_instruction_for(pairs[i].type));
        for (unsigned turn = 0; ran && turn < (pairs[i].type == pairs[i].b.type ? 2 : 1); turn++)
            assert_true(check_one(product_of(pairs[i], 240, 208, 656, i ^ 3 * turn)) > 0);
    }
}

/* With aligned operands, each type and pair of transposes may have a loop of its own. The steps are
 * fewer than a ring has stages, as many, and more; the sums are rounded to 16 bits. */
TEST(aligned_operands_in_every_transpose_and_few_steps)
{
    static const unsigned types[] = {0, 1, 4};

    for (unsigned i = 0; i < 4 * COUNT_OF(types); i++) {
        struct recipe recipe =
            product_of(pairs[types[i / 4]], 144, 48, UINT64_C(128) * (1 + i % 5), i);

        if (recipe.problem.type != GEMMD_I8) {
            recipe.problem.d.type = recipe.problem.type;
            recipe.fill = FILL_UNIFORM;
        }
        assert_true(check_one(recipe) > 0);
    }
}

/* All of A lies below f16's least normal number. */
TEST(f16_subnormals_are_not_taken_as_zero)
{
    struct sample sample = make_sample(product_of(pairs[1], 48, 16, 512, 1));
    struct image *a = &sample.images[GEMMD_ROLE_A];
    struct cell cell = {0};

    do
        image_set(a, cell, image_get(a, cell) * 0x1p-24);
    while (cell_advance(&cell, a->counts));
    assert_true(check_sample(&sample, GEMMD_DEVICE_BUFFER) > 1);
    sample_free(&sample);
}

TEST(several_waves_of_ragged_tiles)
{
    uint64_t scale = service.kind == ON_GPU ? 5 : 1;

    assert_true(check_one(product_of(pairs[0], 523 * scale, 139 * scale, 656, 1)) > 0);
    assert_true(check_one(product_of(pairs[0], 9, 700 * scale, 608, 2)) > 0);
}

TEST(drawn_layouts_batches_and_epilogues)
{
    uint64_t random = strtoull(chip + 3, NULL, 16);
    unsigned ran = 0;

    for (unsigned i = 0; i < (service.kind == ON_GPU ? 10 : 2) * COUNT_OF(pairs); i++) {
        gemmd_problem model = pairs[i % COUNT_OF(pairs)];

        model.m = i % 3 ? 70 : 150;
        model.n = i % 2 ? 70 : 30;
        model.k = i % 4 ? 150 : 700;
        model.batch = i % 5 ? 1 : 3;
        if (has_instruction_for(model.type))
            ran += check_one(draw_matmul_like(&random, &model));
    }
    assert_true(ran > 0);
}

TEST(swizzled_operands_in_every_transpose)
{
    for (unsigned i = 0; i < 8; i++) {
        struct recipe recipe = product_of(pairs[i < 4 ? 0 : 4], 139, 70, 600, i);

        recipe.problem.a.order = recipe.problem.b.order =
            i < 4 ? GEMMD_COL16_4R8 : GEMMD_COL16_4R16;
        assert_true(check_one(recipe) > 0);
    }
}

TEST(a_group_shares_a_launch)
{
    static const uint64_t rows[MAX_MEMBERS] = {140, 0, 3, 65, 17};
    struct recipe recipes[MAX_MEMBERS];

    for (unsigned i = 0; i < MAX_MEMBERS; i++) {
        recipes[i] = product_of(pairs[0], 72, rows[i], i == 4 ? 0 : 160 + 48 * i, i);
        recipes[i].optional_roles = i % 2 ? ROLE(AMAX_D) | ROLE(SUM_A) : ROLE(BIAS);
    }
    assert_true(check_group(recipes, MAX_MEMBERS, 0) > 0);
}

TEST(blocks_loop_when_a_plan_has_few_compute_units)
{
    struct recipe recipe = product_of(pairs[1], 200, 150, 1040, 1);

    recipe.optional_roles = ROLE(AMAX_D);
    assert_true(check_group(&recipe, 1, 3) > 0);
}

/* With leading dimensions that keep every line aligned, whatever the sizes. */
static struct recipe aligned(struct recipe recipe)
{
    gemmd_problem *p = &recipe.problem;
    uint64_t m = p->m * (p->activation_mode == GEMMD_GATED ? 2 : 1);

    p->a.ld = round_up(p->trans_a ? p->k : m, 32);
    p->b.ld = round_up(p->trans_b ? p->n : p->k, 32);
    if (p->batch > 1) {
        p->a.batch_stride = packed_batch_stride(p, GEMMD_ROLE_A);
        p->d.batch_stride = packed_batch_stride(p, GEMMD_ROLE_D);
    }
    return recipe;
}

/* From one step to six, of which the last is short, and ends within a chunk. */
TEST(pingpong_in_every_type_and_transpose)
{
    if (!is_chip("gfx9"))
        skip();
    for (unsigned i = 0; i < 8 + COUNT_OF(pairs); i++) {
        gemmd_problem pair = pairs[i < 8 ? i / 4 : i - 8];
        struct recipe recipe = product_of(pair, i % 3 ? 139 : 270, i % 4 ? 70 : 259,
                                          128 * (i % 6) + 52, i < 8 ? i : 1);

        if (pair.type == GEMMD_F32) {
            recipe.problem.compute_a = recipe.problem.compute_b = GEMMD_TF32;
            recipe.fill = FILL_UNIFORM;
        }
        recipe = aligned(recipe);
        if (pair.type == GEMMD_F32 ? is_chip("gfx942")
                                   : has_instruction_for(pair.type) && pair.type != GEMMD_F64 &&
                                         !(pair.type == GEMMD_F16 && is_chip("gfx90a")))
            check_with("_pingpong", &recipe, 1);
        else if (pair.type == GEMMD_F16)
            check_with("_packed", &recipe, 1);
    }
}

/* Each kind of stage that is applied in registers, each aligned store, and the general epilogue. */
TEST(pingpong_epilogues_batches_and_groups)
{
    static const gemmd_type outputs[] = {GEMMD_BF16, GEMMD_F16, GEMMD_F32, GEMMD_E4M3};
    struct recipe recipes[8];

    if (!is_chip("gfx9"))
        skip();
    for (unsigned i = 0; i < COUNT_OF(recipes); i++) {
        struct recipe recipe = product_of(pairs[i < 7 ? 0 : 4], i % 2 ? 264 : 136, 131, 256, 1);
        gemmd_problem *p = &recipe.problem;

        p->d.type = i < 7 ? outputs[i % 4] : GEMMD_I32;
        p->batch = i == 2 ? 2 : 1;
        p->bias_axis = i % 2 ? GEMMD_PER_COLUMN : GEMMD_PER_ROW;
        p->scale_a_mode = p->scale_b_mode = i == 1 || i == 2 ? GEMMD_SCALE_VECTOR : 0;
        p->activation = i == 5 ? GEMMD_ACT_GELU : 0;
        recipe.fill = i < 7 ? FILL_UNIFORM : FILL_INTEGERS;
        recipe.alpha = i % 3 ? 1 : 0.5;
        recipe.beta = i == 6;
        recipe.optional_roles = ROLE(BIAS) | (i < 4 ? ROLE(SCALE_A) | ROLE(SCALE_B) : 0) |
                                (i == 6 ? ROLE(C) | ROLE(AMAX_D) : 0);
        recipes[i] = aligned(recipe);
        check_with("_pingpong", &recipes[i], 1);
    }
    check_with("_pingpong", recipes + 4, 3);
    recipes[0] = product_of(pairs[4], 136, 131, 256, 1);
    check_with("_pingpong", recipes, 1);
}

static bool is_right_without(struct sample *sample, const char *call, unsigned number)
{
    gemmd_plan_options options = {sizeof options, .solution = PREFIX "half_pingpong"};
    struct placement placement;
    struct verdict verdict;
    gemmd_ticket ticket;
    gemmd_queue queue;
    gemmd_plan plan;
    char omission[32];

    snprintf(omission, sizeof omission, "%s %u 0", call, number);
    write_file(daemon_file(&service, "omit").text, omission);
    assert_ok(gemmd_queue_create(conn, &queue));
    assert_ok(gemmd_plan_create(conn, &sample->recipe.problem, &options, &plan));
    assert_ok(placement_create(conn, sample, GEMMD_DEVICE_BUFFER, &placement));
    assert_ok(gemmd_submit(queue, plan, placement.args, placement.arg_count, &ticket));
    assert_ok(gemmd_wait(queue, ticket, GEMMD_FOREVER));
    assert_ok(placement_fetch(&placement, sample));
    placement_destroy(&placement);
    assert_int_equal(unlink(daemon_file(&service, "omit").text), 0);
    return sample_judge(sample, &verdict);
}

/* The barriers are the first, and those of a step that lie between one group's use of a part of LDS
 * and the other's. The simulator runs the waves of the two blocks in opposite orders. */
TEST(pingpong_goes_wrong_without_any_one_wait_or_barrier)
{
    static const unsigned barriers[] = {0, 4, 6, 8};

    if (service.kind != ON_HIPSIM || !(is_chip("gfx942") || is_chip("gfx950")))
        skip();

    struct sample sample = make_sample(product_of(pairs[0], 512, 256, 512, 0));
    assert_true(is_right_without(&sample, "nothing", 0));
    for (unsigned i = 0; i < COUNT_OF(barriers); i++)
        assert_false(is_right_without(&sample, "barrier", barriers[i]));
    for (unsigned i = 0; i < 5; i++)
        assert_false(is_right_without(&sample, "shared_wait", i));
    for (unsigned i = 1; i < 5 && is_chip("gfx950"); i++)
        assert_false(is_right_without(&sample, "copy_wait", i));
    sample_free(&sample);
}

static void scale_by_blocks(struct recipe *recipe, gemmd_scale_mode of_a, gemmd_scale_mode of_b)
{
    recipe->problem.scale_a_mode = of_a;
    recipe->problem.scale_b_mode = of_b;
    recipe->optional_roles |= (of_a ? ROLE(SCALE_A) : 0) | (of_b ? ROLE(SCALE_B) : 0);
}

static void gate(struct recipe *recipe)
{
    recipe->problem.activation = GEMMD_ACT_SWISH;
    recipe->problem.activation_mode = GEMMD_GATED;
}

/* The long k takes each wave round its loop twice, and the short one leaves waves with nothing. */
TEST(decode_of_every_type_with_the_weights_on_either_side)
{
    static const gemmd_problem narrow[] = {
        {TYPES(E4M3, BF16)}, {TYPES(E5M2_FNUZ, F16)}, {TYPES(E2M1, BF16)}, {TYPES(E2M1, F16)}};
    static const gemmd_scale_mode modes[] = {GEMMD_SCALE_BLOCK_32, GEMMD_SCALE_BLOCK_128X128,
                                             GEMMD_SCALE_BLOCK_128, GEMMD_SCALE_VECTOR, 0};

    if (!is_chip("gfx9"))
        skip();
    for (unsigned i = 0; i < COUNT_OF(pairs) + 10; i++) {
        bool is_narrow = i >= COUNT_OF(pairs);
        gemmd_problem pair = is_narrow ? narrow[i % 4] : pairs[i];
        struct recipe recipe =
            product_of(pair, i % 3 ? 37 : 150, i % 4 ? 3 : 19, i % 3 ? 4560 : 400, 1);

        if (!is_narrow && (!has_instruction_for(pair.type) || number_bits(pair.type) > 16 ||
                           pair.type == GEMMD_I8))
            continue;
        recipe.problem.d.order = i % 2 ? GEMMD_ROW_MAJOR : 0;
        recipe.problem.batch = i % 5 ? 1 : 2;
        recipe.optional_roles = i % 2 ? ROLE(BIAS) | ROLE(AMAX_D) : 0;
        recipe.fill = FILL_UNIFORM;
        if (is_narrow)
            scale_by_blocks(&recipe, modes[i % 5], 0);
        if (i % 3 == 1)
            gate(&recipe);
        recipe = aligned(recipe);
        check_with("_decode", &recipe, 1);
    }
}

/* Each number picks the weights' type and side, the tokens' type, the blocks, the scales' type and
 * layout, and whether there are zero points. */
TEST(decode_of_integer_weights_with_scales_and_zero_points)
{
    static const gemmd_scale_mode modes[] = {GEMMD_SCALE_BLOCK_32, GEMMD_SCALE_BLOCK_64,
                                             GEMMD_SCALE_BLOCK_128};
    static const gemmd_type scale_types[] = {0, GEMMD_F32, GEMMD_F16, 0, GEMMD_BF16};

    if (!is_chip("gfx9"))
        skip();
    for (unsigned i = 0; i < 10; i++) {
        gemmd_problem pair = {.type = i % 2   ? GEMMD_I8
                                      : i % 3 ? GEMMD_I4
                                              : GEMMD_I4_BIASED,
                              .b.type = i / 2 % 2 ? GEMMD_F16 : GEMMD_BF16};
        struct recipe recipe = product_of(pair, i % 3 ? 37 : 150, i % 4 ? 3 : 19, 0, 1);
        gemmd_problem *p = &recipe.problem;
        bool has_zeros = i >= 4 && i < 9;

        p->d.type = GEMMD_F32;
        p->k = i % 3 ? 6560 : 416;
        p->d.order = i % 3 == 2 ? GEMMD_ROW_MAJOR : 0;
        p->batch = i % 5 ? 1 : 2;
        p->scale_a.type = i < 9 ? scale_types[i % 5] : 0;
        p->zero_a.order = has_zeros && i % 2 ? GEMMD_COL_MAJOR : 0;
        recipe.misplace[GEMMD_ROLE_SCALE_A] = i % 2;
        recipe.misplace[GEMMD_ROLE_ZERO_A] = i / 2 % 2;
        recipe.optional_roles = has_zeros ? ROLE(ZERO_A) : 0;
        recipe.fill = i % 4 == 1 ? FILL_UNIFORM : FILL_INTEGERS;
        scale_by_blocks(&recipe, i < 9 ? modes[(i + i / 3) % 3] : GEMMD_SCALE_VECTOR, 0);
        if (i % 4 == 3)
            gate(&recipe);
        recipe = aligned(recipe);
        check_with("_decode", &recipe, 1);
    }
}

TEST(packing_takes_each_kind_of_product_that_the_usual_tiles_leave)
{
    static const gemmd_problem kinds[] = {
        {TYPES(F16, BF16)},
        {TYPES(BF16, E4M3)},
        {TYPES(E3M2, F16)},
        {TYPES(F32, BF16)},
        {TYPES(F32, F32), .compute_a = GEMMD_TF32, .compute_b = GEMMD_TF32},
        {TYPES(F32, F32), .compute_a = GEMMD_F16, .compute_b = GEMMD_BF16},
        {TYPES(BF16, F32), .compute_a = GEMMD_E4M3, .compute_b = GEMMD_E5M2},
        {TYPES(F16, F16), .compute_a = GEMMD_E4M3_FNUZ, .compute_b = GEMMD_E4M3_FNUZ},
        {TYPES(E4M3, E2M1), .scale_a_mode = GEMMD_SCALE_BLOCK_32,
         .scale_b_mode = GEMMD_SCALE_BLOCK_32},
        {TYPES(E2M1, E2M1), .scale_a_mode = GEMMD_SCALE_BLOCK_32,
         .scale_b_mode = GEMMD_SCALE_BLOCK_32},
        {TYPES(E4M3, E4M3), .scale_a_mode = GEMMD_SCALE_BLOCK_128X128,
         .scale_b_mode = GEMMD_SCALE_BLOCK_128},
        {TYPES(F16, E5M2), .scale_b_mode = GEMMD_SCALE_BLOCK_128},
        {TYPES(E5M2, E5M2), .scale_a_mode = GEMMD_SCALE_BLOCK_32},
        {TYPES(F32, F32), .activation = GEMMD_ACT_SWISH, .activation_mode = GEMMD_GATED},
        {TYPES(I8, I8)},
        {TYPES(I8, I8), .scale_a_mode = GEMMD_SCALE_BLOCK_128,
         .scale_b_mode = GEMMD_SCALE_BLOCK_128X128},
        {TYPES(C32, C32)},
        {TYPES(C64, C64)},
    };

    for (unsigned i = 0; i < COUNT_OF(kinds); i++) {
        gemmd_problem kind = kinds[i];
        bool is_complex = number_component_type(kind.type) != kind.type;
        struct recipe recipe = product_of(kind, 133, 67, 0, kind.scale_a_mode ? 1 : i);
        gemmd_problem *p = &recipe.problem;

        if (is_complex && !has_instruction_for(GEMMD_F64))
            continue;
        p->k = kind.scale_a_mode || kind.scale_b_mode ? 299 : 45;
        p->compute_a = kind.compute_a;
        p->compute_b = kind.compute_b;
        p->trans_a = is_complex && p->trans_a ? GEMMD_CONJ_TRANS : p->trans_a;
        p->activation = kind.activation;
        p->activation_mode = kind.activation_mode;
        recipe.fill = kind.type == GEMMD_I8 ? FILL_INTEGERS : FILL_UNIFORM;
        scale_by_blocks(&recipe, kind.scale_a_mode, kind.scale_b_mode);
        recipe = aligned(recipe);
        check_with("_packed", &recipe, 1);
    }
}

/* With whole blocks along k the operands are read where they lie. Seven blocks go round the stages
 * of scales twice. */
TEST(packing_leaves_whole_blocks_with_scales_in_place)
{
    static const gemmd_problem kinds[] = {{TYPES(I8, I8)}, {TYPES(I8, I8)}, {TYPES(BF16, BF16)}};

    for (unsigned i = 0; i < COUNT_OF(kinds); i++) {
        struct recipe recipe = product_of(kinds[i], 69, 131, 0, 1);

        recipe.problem.k = 7 * 128;
        recipe.problem.d.type = GEMMD_F32;
        recipe.problem.scale_a.order = i ? GEMMD_COL_MAJOR : 0;
        recipe.optional_roles = i == 1 ? ROLE(BIAS) : 0;
        recipe.fill = FILL_UNIFORM;
        scale_by_blocks(&recipe, GEMMD_SCALE_BLOCK_128, i == 1 ? 0 : GEMMD_SCALE_BLOCK_128);
        recipe = aligned(recipe);
        check_with("_packed", &recipe, 1);
    }
}

TEST(packing_with_drawn_layouts_batches_and_epilogues)
{
    static const gemmd_problem models[] = {
        {TYPES(BF16, E5M2)}, {TYPES(E4M3, E2M3)}, {TYPES(F32, F16)}, {TYPES(I8, I8)}};
    uint64_t random = strtoull(chip + 3, NULL, 16);
    struct recipe recipes[2];
    unsigned ran = 0;

    wanted_ending = "_packed";
    for (unsigned i = 0; i < (service.kind == ON_GPU ? 24 : 6); i++) {
        gemmd_problem model = models[i % COUNT_OF(models)];

        model.m = 150;
        model.n = 100;
        model.k = 80;
        model.batch = 1 + (i % 3 == 0);
        model.outer_batch = 1 + (i % 5 == 0);
        recipes[0] = draw_matmul_like(&random, &model);
        recipes[1] = draw_matmul_like(&random, &model);
        ran += check_group(recipes, 1 + (i % 4 == 1), 0);
    }
    wanted_ending = NULL;
    assert_true(ran > 0);
}

/* Only the zero points differ through the batch, which is enough to need a copy for each matrix. */
TEST(packing_dequantises_integer_weights)
{
    static const gemmd_problem kinds[] = {{TYPES(BF16, I4)}, {TYPES(F16, I8)}};

    for (unsigned i = 0; i < COUNT_OF(kinds); i++) {
        struct recipe recipe = product_of(kinds[i], 70, 37, 150, 2 * i);
        gemmd_problem *p = &recipe.problem;

        recipe.fill = FILL_UNIFORM;
        scale_by_blocks(&recipe, 0, GEMMD_SCALE_BLOCK_64);
        recipe.optional_roles |= ROLE(ZERO_B);
        p->batch = 2;
        p->zero_b.batch_stride = packed_batch_stride(p, GEMMD_ROLE_ZERO_B);
        p->d.batch_stride = packed_batch_stride(p, GEMMD_ROLE_D);
        check_with("_packed", &recipe, 1);
    }
}

/* A term of 0 must not turn the other operand's infinity into a NaN. */
TEST(packing_in_several_terms_keeps_infinities)
{
    struct sample sample =
        make_sample(product_of((gemmd_problem){TYPES(F32, F16)}, 80, 20, 256, 1));

    image_set(&sample.images[GEMMD_ROLE_A], (struct cell){3, 5}, INFINITY);
    image_set(&sample.images[GEMMD_ROLE_B], (struct cell){7, 2}, -INFINITY);
    assert_true(check_sample(&sample, GEMMD_DEVICE_BUFFER) > 1);
    sample_free(&sample);
}

/* With so few compute units there is only the small workspace. The first three outgrow it by their
 * sums, along the axis that the gradient sums and along the batch, and the last by its k. Each is
 * in a group, since the daemon would otherwise slice it first. */
TEST(packing_cuts_a_product_into_panels)
{
    static const uint64_t sizes[][4] = {
        {1220, 980, 3, 1}, {980, 1220, 3, 1}, {500, 490, 3, 5}, {70, 17, 28000, 1}};

    if (service.kind == ON_HIPSIM && !is_chip("gfx942"))
        skip();
    wanted_ending = "_packed";
    for (unsigned i = 0; i < COUNT_OF(sizes); i++) {
        struct recipe recipes[] = {
            product_of(pairs[3], sizes[i][0], sizes[i][1], 8 * sizes[i][2], i ? 2 : 0),
            product_of(pairs[3], 3, 3, 24, 0)};
        gemmd_problem *p = &recipes->problem;

        p->batch = sizes[i][3];
        p->bias_axis = i == 0 ? GEMMD_PER_COLUMN : GEMMD_PER_ROW;
        p->bias_gradient.batch_stride = p->batch > 1 ? p->m : 0;
        p->activation = GEMMD_ACT_RELU;
        p->activation_mode = GEMMD_GATED;
        recipes->optional_roles =
            ROLE(BIAS_GRADIENT) | (p->batch > 1 ? 0 : ROLE(SUM_A) | ROLE(SUM_B));
        recipes[0] = aligned(recipes[0]);
        assert_true(check_group(recipes, COUNT_OF(recipes), 4) > 0);
    }
    wanted_ending = NULL;
}

static bool is_ranked_at_start_up(const char *solution)
{
    bool is_ranked = false;

    for (unsigned i = 0; i < self_test_problem_count(true) && !is_ranked; i++) {
        struct recipe recipe = self_test_recipe(i, chip);
        const char *name;
        gemmd_plan plan;

        assert_ok(gemmd_plan_create(conn, &recipe.problem, NULL, &plan));
        for (size_t rank = 0; gemmd_plan_solution(plan, rank, &name) == GEMMD_OK && name; rank++)
            is_ranked |= strcmp(name, solution) == 0;
        assert_ok(gemmd_plan_destroy(plan));
    }
    return is_ranked;
}

/* One that takes none of that check's problems would be switched off on a real chip. Whether k is
 * cut depends on the number of compute units, so the usual tiles are left out of that. */
TEST(every_solution_has_run_and_is_checked_at_start_up)
{
    struct answer answer;

    assert_ok(admin_get_report(service.socket.text, &answer));
    for (size_t d = 0; d < answer.reply->report->n_devices; d++) {
        const Gemmd__DeviceReport *device = answer.reply->report->devices[d];

        for (size_t i = 0; device->is_default && i < device->n_solutions; i++) {
            const char *name = device->solutions[i]->name;

            if (strstr(name, PREFIX) && device->solutions[i]->value == 0)
                fail_msg("%s has not run", name);
            if (strstr(name, PREFIX) && !is_wanted(name) && !is_ranked_at_start_up(name))
                fail_msg("%s takes none of the problems", name);
        }
    }
    answer_clear(&answer);
}

TEST(they_come_first_unless_the_chip_has_a_family_of_its_own)
{
    static const uint64_t sizes[][3] = {
        {4096, 4096, 4096}, {4096, 16, 4096}, {256, 256, 65536}, {512, 512, 512}, {64, 64, 256}};
    const char *first;
    gemmd_plan plan;

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        gemmd_problem problem = matmul_of(GEMMD_BF16, sizes[i][0], sizes[i][1], sizes[i][2]);

        assert_ok(gemmd_plan_create(conn, &problem, NULL, &plan));
        assert_ok(gemmd_plan_solution(plan, 0, &first));
        assert_int_equal(strstr(first, PREFIX) != NULL, strcmp(chip, "sm_90") != 0);
    }
}

static int run_on_device(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(every_solution_multiplies_every_type_of_its_chip),
        SERVICE_TEST(aligned_operands_in_every_transpose_and_few_steps),
        SERVICE_TEST(f16_subnormals_are_not_taken_as_zero),
        SERVICE_TEST(several_waves_of_ragged_tiles),
        SERVICE_TEST(drawn_layouts_batches_and_epilogues),
        SERVICE_TEST(swizzled_operands_in_every_transpose),
        SERVICE_TEST(a_group_shares_a_launch),
        SERVICE_TEST(blocks_loop_when_a_plan_has_few_compute_units),
        SERVICE_TEST(pingpong_in_every_type_and_transpose),
        SERVICE_TEST(pingpong_epilogues_batches_and_groups),
        SERVICE_TEST(pingpong_goes_wrong_without_any_one_wait_or_barrier),
        SERVICE_TEST(decode_of_every_type_with_the_weights_on_either_side),
        SERVICE_TEST(decode_of_integer_weights_with_scales_and_zero_points),
        SERVICE_TEST(packing_takes_each_kind_of_product_that_the_usual_tiles_leave),
        SERVICE_TEST(packing_leaves_whole_blocks_with_scales_in_place),
        SERVICE_TEST(packing_with_drawn_layouts_batches_and_epilogues),
        SERVICE_TEST(packing_dequantises_integer_weights),
        SERVICE_TEST(packing_in_several_terms_keeps_infinities),
        SERVICE_TEST(packing_cuts_a_product_into_panels),
        SERVICE_TEST(every_solution_has_run_and_is_checked_at_start_up),
        SERVICE_TEST(they_come_first_unless_the_chip_has_a_family_of_its_own),
    };
    gemmd_device_info device = {.struct_size = sizeof device};

    start_service("");
    if (daemon_connect(&service, &conn) || gemmd_get_device(conn, &device) ||
        gemmd_disconnect(conn))
        give_up("%s", gemmd_last_error());
    chip = device.architecture;
    return finish_service(cmocka_run_group_tests_name(chip, tests, NULL, NULL));
}

/* An argument is a pattern, such as "packing*", for the tests to run. */
int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    setenv("HIPSIM_UNITS", SIMULATED_UNITS, 0);
    return run_on_each_chip(run_on_device);
}
