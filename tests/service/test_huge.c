/* Sizes at which 32-bit indices and grids overflow. The operands are far too large to judge whole,
 * so these are made of values whose results are known. */

#include "tests/support/service.h"

#define GIB (UINT64_C(1) << 30)
#define BF16_ONE 0x3f80
#define BF16_EIGHT 0x4100
#define CHUNK (UINT64_C(16) << 20)

static uint16_t chunk[CHUNK];

static gemmd_buffer filled_buffer(uint64_t count, uint16_t value)
{
    gemmd_buffer buffer = make_buffer(conn, GEMMD_DEVICE_BUFFER, 2 * count);

    for (uint64_t i = 0; i < min_u64(count, CHUNK); i++)
        chunk[i] = value;
    for (uint64_t done = 0; done < count; done += CHUNK)
        assert_ok(gemmd_buffer_write(buffer, 2 * done, chunk, 2 * min_u64(count - done, CHUNK)));
    return buffer;
}

static void assert_all(gemmd_buffer buffer, uint64_t count, uint16_t value)
{
    for (uint64_t done = 0; done < count; done += CHUNK) {
        uint64_t length = min_u64(count - done, CHUNK);

        assert_ok(gemmd_buffer_read(buffer, 2 * done, chunk, 2 * length));
        assert_int_equal(chunk[0], value);
        assert_true(memcmp(chunk, chunk + 1, 2 * (length - 1)) == 0);
    }
}

/* Reading gigabytes back for each solution would take minutes. This uses up `other`. */
static void assert_same(gemmd_buffer known, gemmd_buffer other, uint64_t count)
{
    gemmd_problem subtract = rows_of(GEMMD_OP_TRANSFORM, GEMMD_BF16, count, 1);
    gemmd_problem amax = rows_of(GEMMD_OP_AMAX, GEMMD_BF16, 1, count);
    gemmd_buffer largest = filled_buffer(1, BF16_ONE);
    gemmd_arg difference[] = {
        gemmd_operand_arg(GEMMD_ROLE_A, other, 0), gemmd_operand_arg(GEMMD_ROLE_B, known, 0),
        gemmd_operand_arg(GEMMD_ROLE_D, other, 0), gemmd_scalar_arg(GEMMD_SCALAR_BETA, -1)};
    gemmd_arg of_it[] = {gemmd_operand_arg(GEMMD_ROLE_X, other, 0),
                         gemmd_operand_arg(GEMMD_ROLE_Y, largest, 0)};

    assert_ok(gemmd_run(conn, &subtract, difference, COUNT_OF(difference)));
    assert_ok(gemmd_run(conn, &amax, of_it, COUNT_OF(of_it)));
    assert_all(largest, 1, 0);
    assert_ok(gemmd_buffer_destroy(other));
}

/* With every solution, a product of ones with k = 8 must fill all of D with eights. */
static void check_all_eights(gemmd_problem problem)
{
    uint64_t results = problem.m * problem.n * max_u64(problem.batch, 1);
    gemmd_buffer ones = filled_buffer(8 * max_u64(problem.m, problem.n), BF16_ONE);
    gemmd_buffer first = {0};
    const char *solution;
    gemmd_plan ranking, plan;
    gemmd_ticket ticket;
    gemmd_queue queue;

    problem.trans_a = GEMMD_TRANS;
    assert_ok(gemmd_queue_create(conn, &queue));
    assert_ok(gemmd_plan_create(conn, &problem, NULL, &ranking));
    for (size_t rank = 0; !gemmd_plan_solution(ranking, rank, &solution) && solution; rank++) {
        gemmd_buffer d = make_buffer(conn, GEMMD_DEVICE_BUFFER, 2 * results);
        gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_A, ones, 0),
                            gemmd_operand_arg(GEMMD_ROLE_B, ones, 0),
                            gemmd_operand_arg(GEMMD_ROLE_D, d, 0)};

        assert_ok(gemmd_plan_create(
            conn, &problem, &(gemmd_plan_options){sizeof(gemmd_plan_options), 0, solution}, &plan));
        assert_ok(gemmd_submit(queue, plan, args, COUNT_OF(args), &ticket));
        assert_ok(gemmd_wait(queue, ticket, GEMMD_FOREVER));
        if (rank == 0)
            first = d;
        else
            assert_same(first, d, results);
    }
    assert_all(first, results, BF16_EIGHT);
}

static void skip_without_a_large_gpu(void)
{
    gemmd_device_info device = {.struct_size = sizeof device};

    assert_ok(gemmd_get_device(conn, &device));
    if (service.kind != ON_GPU || device.memory_bytes < 30 * GIB)
        skip_because("it needs a real GPU with 30 GiB");
}

TEST(a_ragged_result_of_over_2_to_the_32_elements_is_written_whole)
{
    skip_without_a_large_gpu();
    check_all_eights(matmul_of(GEMMD_BF16, 65544, 65537, 8));
}

TEST(more_than_2_to_the_24_tiles)
{
    gemmd_problem problem = matmul_of(GEMMD_BF16, 8, 1, 8);

    skip_without_a_large_gpu();
    problem.batch = (1 << 24) + 5;
    problem.d.batch_stride = 8;
    check_all_eights(problem);
}

TEST(a_dimension_in_the_millions)
{
    if (service.kind == ON_HIPSIM)
        skip();
    check_all_eights(matmul_of(GEMMD_BF16, 9000001, 1, 8));
    check_all_eights(matmul_of(GEMMD_BF16, 2, 5000003, 8));
}

/* Each operand's second line lies over 2^32 elements beyond its first. Little of it is touched. */
TEST(operands_that_reach_past_4_gib)
{
    const uint64_t ld = 4 * GIB + 64;
    const uint16_t lines[][2] = {{0x3f80, 0x4000}, {0x4040, 0x4080}}; /* 1 2, 3 4 */
    static const struct {
        gemmd_op op;
        gemmd_type compute_a;
        uint16_t last;
    } cases[] = {{GEMMD_OP_MATMUL, 0, 0x41b0}, /* 22 */
                 {GEMMD_OP_MATMUL, GEMMD_F16, 0x41b0},
                 {GEMMD_OP_TRANSFORM, 0, 0x4080}, /* 4 */
                 {GEMMD_OP_SOFTMAX, 0, 0x3f3b},   /* 0.7305 */
                 {GEMMD_OP_RMSNORM, 0, 0x3f91}};  /* 1.1328 */
    gemmd_buffer buffer;
    uint16_t last;

    if (gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, 2 * ld + 1024, &buffer) == GEMMD_NO_MEMORY)
        skip_because("this machine has too little memory");
    assert_ok(gemmd_buffer_write(buffer, 0, lines[0], sizeof lines[0]));
    assert_ok(gemmd_buffer_write(buffer, 2 * ld, lines[1], sizeof lines[1]));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemmd_problem p = rows_of(cases[i].op, GEMMD_BF16, 2, 2);
        bool is_matmul = p.op == GEMMD_OP_MATMUL, has_d = is_matmul || p.op == GEMMD_OP_TRANSFORM;
        gemmd_arg args[] = {
            gemmd_operand_arg(has_d ? GEMMD_ROLE_A : GEMMD_ROLE_X, buffer, 0),
            gemmd_operand_arg(has_d ? GEMMD_ROLE_D : GEMMD_ROLE_Y, buffer, 64 * (i + 1)),
            gemmd_operand_arg(GEMMD_ROLE_B, buffer, 0)};

        p.k = is_matmul ? 2 : 0;
        p.compute_a = cases[i].compute_a;
        for (size_t arg = 0; arg < 2u + is_matmul; arg++)
            problem_layout(&p, args[arg].key)->ld = ld;
        assert_ok(gemmd_run(conn, &p, args, 2u + is_matmul));
        assert_ok(gemmd_buffer_read(buffer, args[1].value + 2 * ld + 2, &last, sizeof last));
        assert_int_equal(last, cases[i].last);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(a_ragged_result_of_over_2_to_the_32_elements_is_written_whole),
        SERVICE_TEST(more_than_2_to_the_24_tiles),
        SERVICE_TEST(a_dimension_in_the_millions),
        SERVICE_TEST(operands_that_reach_past_4_gib),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
