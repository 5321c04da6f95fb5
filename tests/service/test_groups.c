
#include "tests/support/draw.h"
#include "tests/support/service.h"

#define MEMBERS 12

static void judge_members(const struct placement *placements, struct sample *samples, size_t count,
                          const char *solution)
{
    for (size_t i = 0; i < count; i++) {
        assert_ok(placement_fetch(&placements[i], &samples[i]));
        judge_or_fail(&samples[i], solution);
        assert_ok(placement_reset(&placements[i], &samples[i]));
    }
}

/* Runs it with each solution that its first member has, and that takes the whole group. Returns
 * how many of Hopper's did. */
static unsigned check_group(const struct recipe *recipes, size_t count)
{
    static struct sample samples[MEMBERS];
    static gemmd_arg args[MEMBERS * PLACEMENT_ARGS];
    gemmd_plan_options options = {.struct_size = sizeof options};
    struct placement placements[MEMBERS];
    gemmd_plan plans[MEMBERS], pinned;
    unsigned tuned = 0;
    gemmd_ticket ticket;
    gemmd_queue queue;

    for (size_t i = 0; i < count; i++) {
        samples[i] = make_sample(recipes[i]);
        assert_ok(gemmd_plan_create(conn, &recipes[i].problem, NULL, &plans[i]));
        assert_ok(placement_create(conn, &samples[i], GEMMD_DEVICE_BUFFER, &placements[i]));
    }

    size_t arg_count = placements_join(placements, plans, count, args);
    uint64_t requests = daemon_count(&service, "requests");
    assert_ok(gemmd_run(conn, &recipes->problem, args, arg_count));
    assert_int_equal(daemon_count(&service, "requests"), requests + 1);
    judge_members(placements, samples, count, "a group");
    assert_ok(gemmd_queue_create(conn, &queue));
    for (size_t rank = 0;
         gemmd_plan_solution(plans[0], rank, &options.solution) == GEMMD_OK && options.solution;
         rank++) {
        assert_ok(gemmd_plan_create(conn, &recipes->problem, &options, &pinned));
        assert_ok(gemmd_submit(queue, pinned, args, arg_count, &ticket));

        gemmd_status status = gemmd_wait(queue, ticket, GEMMD_FOREVER);
        assert_status(status, status ? GEMMD_UNSUPPORTED : GEMMD_OK, status ? "pinned" : "");
        if (status == GEMMD_OK)
            judge_members(placements, samples, count, options.solution);
        tuned += status == GEMMD_OK && strncmp(options.solution, "hopper_", 7) == 0;
    }
    for (size_t i = 0; i < count; i++) {
        placement_destroy(&placements[i]);
        sample_free(&samples[i]);
    }
    return tuned;
}

static void check_tuned_group(const struct recipe *recipes, size_t count)
{
    assert_int_equal(check_group(recipes, count) > 0, device_is_hopper());
}

TEST(experts_of_many_tiles)
{
    static const gemmd_type types[] = {GEMMD_BF16, GEMMD_F16, GEMMD_E4M3};
    uint64_t random = 11, scale = service.kind == ON_GPU ? 8 : 1;
    struct recipe recipes[MEMBERS];

    for (size_t round = 0; round < 3; round++) {
        for (size_t i = 0; i < MEMBERS; i++) {
            gemmd_problem model =
                matmul_of(types[i % (round + 1)], 70 * scale, 1 + 3 * i * scale, 40 * scale);

            recipes[i] = draw_matmul_like(&random, &model);
        }
        check_group(recipes, MEMBERS);
    }
}

/* These share one launch, in which whole warpgroups and blocks have no tokens. On a GPU, each block
 * goes through several tiles. */
TEST(aligned_experts_with_few_and_many_tokens)
{
    static const uint64_t tokens[MEMBERS] = {8, 136, 64, 384, 72, 16, 256, 128, 200, 24, 264, 40};
    bool is_gpu = service.kind == ON_GPU;
    struct recipe recipes[MEMBERS];

    for (unsigned round = 0; round < 3; round++) {
        for (size_t i = 0; i < MEMBERS; i++) {
            uint64_t k = is_gpu ? (uint64_t[]){400, 48, 208}[(i + round) % 3] : 16;
            gemmd_problem problem = matmul_of(round == 2 && i % 2 ? GEMMD_E4M3 : GEMMD_BF16,
                                              is_gpu ? 1544 : 8, tokens[i] - (round == 0), k);

            problem.d.type = GEMMD_F32;
            problem.trans_a = round != 1 || i % 2;
            problem.trans_b = round == 1 && i % 3;
            recipes[i] = recipe_of(problem, FILL_INTEGERS);
        }
        check_tuned_group(recipes, MEMBERS);
    }
}

TEST(experts_with_integer_weights)
{
    struct recipe recipes[4];

    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        gemmd_problem problem =
            matmul_of(GEMMD_BF16, service.kind == ON_GPU ? 328 : 8, 1 + 5 * i * i, 256);

        problem.trans_a = GEMMD_TRANS;
        problem.a.type = i % 2 ? GEMMD_I8 : GEMMD_I4;
        problem.scale_a_mode = GEMMD_SCALE_BLOCK_64;
        recipes[i] = recipe_of(problem, FILL_INTEGERS);
        recipes[i].misplace[GEMMD_ROLE_B] = i >= 2;
    }
    check_tuned_group(recipes, COUNT_OF(recipes));
}

TEST(no_member_sends_its_group_to_the_general_kernels)
{
    static const gemmd_type types[][2] = {{GEMMD_BF16, GEMMD_F32},
                                          {GEMMD_F64, GEMMD_F64},
                                          {GEMMD_C32, GEMMD_C32},
                                          {GEMMD_C64, GEMMD_C64}};
    struct recipe recipes[5];

    for (size_t t = 0; t < COUNT_OF(types); t++) {
        for (size_t i = 0; i < COUNT_OF(recipes); i++) {
            uint64_t k = i == 2 && t < 2 ? 0 : 24 + 8 * i;

            recipes[i] = recipe_of(matmul_of(types[t][i % 2], 72, 9 + 20 * i, k), FILL_INTEGERS);
            recipes[i].optional_roles = ROLE(C);
            recipes[i].alpha = 1 + (double)i;
            recipes[i].beta = -(double)i;
        }
        check_tuned_group(recipes, COUNT_OF(recipes));
    }
}

TEST(each_product_has_its_own_sizes_types_layouts_and_epilogue)
{
    static const gemmd_type families[] = {GEMMD_F32, GEMMD_F32, GEMMD_F64,
                                          GEMMD_I8,  GEMMD_I4,  GEMMD_C32};
    struct recipe recipes[MEMBERS];
    uint64_t random = 7;

    for (size_t f = 0; f < COUNT_OF(families); f++) {
        for (size_t i = 0; i < MEMBERS; i++)
            recipes[i] = f == 0 ? draw_plain_matmul(&random) : draw_matmul(&random, families[f]);
        check_group(recipes, MEMBERS);
    }
}

TEST(empty_products_are_passed_over)
{
    struct recipe recipes[] = {recipe_of(matmul_of(GEMMD_F32, 8, 0, 8), FILL_INTEGERS),
                               recipe_of(matmul_of(GEMMD_BF16, 16, 24, 8), FILL_INTEGERS),
                               recipe_of(matmul_of(GEMMD_F32, 0, 8, 8), FILL_INTEGERS)};

    check_group(recipes, 1);
    check_group(recipes, 3);
}

/* Product i squares float i into float count + i, as a batch of pointers would. */
static size_t list_squares(gemmd_buffer buffer, size_t count, gemmd_arg *args)
{
    for (size_t i = 0; i < count; i++) {
        args[4 * i] = gemmd_operand_arg(GEMMD_ROLE_A, buffer, 4 * i);
        args[4 * i + 1] = gemmd_operand_arg(GEMMD_ROLE_B, buffer, 4 * i);
        args[4 * i + 2] = gemmd_operand_arg(GEMMD_ROLE_D, buffer, 4 * (count + i));
        args[4 * i + 3] = gemmd_next_arg((gemmd_plan){0});
    }
    return 4 * count - 1;
}

/* Enough of them in a row that the memory which carries the lists is used again and again. */
TEST(the_largest_groups_back_to_back)
{
    enum {
        ROUNDS = 12
    };
    static gemmd_arg args[GEMMD_MAX_ARGS];
    size_t count = service.kind == ON_HIPSIM ? 400 : GEMMD_MAX_GROUP;
    gemmd_problem problem = matmul_of(GEMMD_F32, 1, 1, 1);
    gemmd_buffer buffers[ROUNDS];
    float *values[ROUNDS];
    gemmd_ticket ticket;
    gemmd_queue queue;
    gemmd_plan plan;

    assert_ok(gemmd_plan_create(conn, &problem, NULL, &plan));
    assert_ok(gemmd_queue_create(conn, &queue));
    for (size_t round = 0; round < ROUNDS; round++) {
        buffers[round] = make_buffer(conn, GEMMD_HOST_BUFFER, 8 * count);
        assert_ok(gemmd_buffer_data(buffers[round], (void **)&values[round]));
        for (size_t i = 0; i < count; i++)
            values[round][i] = (float)(round + i);
    }
    for (size_t round = 0; round < ROUNDS; round++)
        assert_ok(
            gemmd_submit(queue, plan, args, list_squares(buffers[round], count, args), &ticket));
    assert_ok(gemmd_wait(queue, ticket, GEMMD_FOREVER));
    for (size_t i = 0; i < ROUNDS * count; i++)
        assert_int_equal(values[i / count][count + i % count],
                         (i / count + i % count) * (i / count + i % count));
}

TEST(a_mistake_in_any_product_refuses_them_all)
{
    const float before[] = {2, 3, 4, -1, -1, -1};
    gemmd_problem problem = matmul_of(GEMMD_F32, 1, 1, 1), wide = matmul_of(GEMMD_F64, 0, 0, 0);
    gemmd_buffer buffer = make_buffer(conn, GEMMD_HOST_BUFFER, sizeof before);
    gemmd_arg args[12];
    size_t count = list_squares(buffer, 3, args);
    gemmd_plan plan;
    void *data;

    assert_ok(gemmd_buffer_write(buffer, 0, before, sizeof before));
    args[10].value = 24;
    assert_status(gemmd_run(conn, &problem, args, count), GEMMD_OUT_OF_BOUNDS,
                  "product 2: d spans");
    args[10].value = 12;
    assert_status(gemmd_run(conn, &problem, args, count), GEMMD_INVALID,
                  "products 0 and 2: the output d overlaps d");
    args[10].value = 0;
    assert_status(gemmd_run(conn, &problem, args, count), GEMMD_INVALID,
                  "products 2 and 0: the output d overlaps a");
    assert_ok(gemmd_plan_create(conn, &wide, NULL, &plan));
    args[7] = gemmd_next_arg(plan);
    assert_status(gemmd_run(conn, &problem, args, count), GEMMD_INVALID,
                  "all sum in the same type");
    assert_ok(gemmd_plan_destroy(plan));
    assert_status(gemmd_run(conn, &problem, args, count), GEMMD_BAD_HANDLE, "plan handle");
    assert_ok(gemmd_buffer_data(buffer, &data));
    assert_memory_equal(data, before, sizeof before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(experts_of_many_tiles),
        SERVICE_TEST(experts_with_integer_weights),
        SERVICE_TEST(each_product_has_its_own_sizes_types_layouts_and_epilogue),
        SERVICE_TEST(empty_products_are_passed_over),
        SERVICE_TEST(the_largest_groups_back_to_back),
        SERVICE_TEST(a_mistake_in_any_product_refuses_them_all),
        SERVICE_TEST(aligned_experts_with_few_and_many_tokens),
        SERVICE_TEST(no_member_sends_its_group_to_the_general_kernels),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
