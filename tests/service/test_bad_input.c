/* Each mistake gets a sentence with the field, the value and the rule, and changes nothing. */
#include "tests/support/service.h"

#define BYTES 1024

static gemmd_status plan_status(gemmd_problem problem)
{
    gemmd_plan plan;

    return gemmd_plan_create(conn, &problem, NULL, &plan);
}

#define assert_plan_refused(base, change, status, part) \
    do {                                                \
        gemmd_problem p = (base);                       \
                                                        \
        change;                                         \
        assert_status(plan_status(p), status, part);    \
    } while (0)

#define assert_matmul_refused(change, status, part) \
    assert_plan_refused(matmul_of(GEMMD_F32, 4, 6, 8), change, status, part)
#define assert_amax_refused(change, status, part) \
    assert_plan_refused(rows_of(GEMMD_OP_AMAX, GEMMD_F32, 4, 6), change, status, part)

TEST(unknown_or_missing_settings)
{
    assert_matmul_refused(p.op = 0, GEMMD_INVALID,
                          "op is 0 but must be the constant for copy, matmul");
    assert_matmul_refused(p.op = 900, GEMMD_UNSUPPORTED, "op is 900");
    assert_matmul_refused(p.type = 0, GEMMD_INVALID, "a has no type");
    assert_matmul_refused(p.type = GEMMD_BYTE, GEMMD_INVALID, "a has type byte");
    assert_matmul_refused(p.b.type = 777, GEMMD_UNSUPPORTED, "b.type is 777");
    assert_matmul_refused(p.d.order = 55, GEMMD_UNSUPPORTED, "d.order is 55");
    assert_matmul_refused(p.trans_a = 'T', GEMMD_UNSUPPORTED, "trans_a is 84");
    assert_matmul_refused(p.activation = 99, GEMMD_UNSUPPORTED, "activation is 99");
    assert_matmul_refused(p.a.reserved[1] = 1, GEMMD_UNSUPPORTED, "a.reserved");
}

TEST(settings_that_would_be_ignored)
{
    assert_matmul_refused(p.x.ld = 8, GEMMD_INVALID,
                          "x has a layout, but matmul has no such operand");
    assert_matmul_refused(p.bias.ld = 8, GEMMD_INVALID, "bias is not a matrix");
    assert_amax_refused(p.k = 3, GEMMD_INVALID,
                        "k is 3 but must be 0, since amax has no use for it");
    assert_amax_refused(p.activation = GEMMD_ACT_RELU, GEMMD_INVALID, "activation is 1");
    assert_amax_refused(p.y.batch_stride = 1, GEMMD_INVALID, "y is not batched");
}

TEST(shapes_that_disagree)
{
    assert_matmul_refused(p.a.ld = 3, GEMMD_INVALID,
                          "a.ld is 3 but must cover the 4 elements of a stored column");
    assert_matmul_refused((p.trans_a = GEMMD_TRANS, p.a.ld = 7), GEMMD_INVALID,
                          "cover the 8 elements");
    assert_matmul_refused((p.order = GEMMD_ROW_MAJOR, p.d.ld = 5), GEMMD_INVALID,
                          "6 elements of a stored row");
    assert_matmul_refused(p.batch = 2, GEMMD_INVALID, "d has batch_stride 0");
    assert_matmul_refused((p.batch = 2, p.d.batch_stride = 23), GEMMD_INVALID,
                          "must not share elements");
    assert_matmul_refused(
        (p.batch = p.outer_batch = 3, p.d.batch_stride = 24, p.d.outer_stride = 48), GEMMD_INVALID,
        "outer_stride 48");
}

TEST(types_and_modes_that_do_not_go_together)
{
    assert_matmul_refused(p.b.type = GEMMD_F64, GEMMD_INVALID,
                          "b has type f64, but in this matmul it must be f32, f16");
    assert_matmul_refused((p.type = GEMMD_I8, p.d.type = GEMMD_F16), GEMMD_INVALID,
                          "d has type f16, but in this matmul it must be f32, i8 or i32");
    assert_matmul_refused(p.type = GEMMD_E2M1, GEMMD_INVALID, "d has type f4");
    assert_matmul_refused((p.type = GEMMD_F64, p.compute_a = GEMMD_TF32), GEMMD_INVALID,
                          "compute_a is xf32");
    assert_matmul_refused((p.type = GEMMD_C32, p.activation = GEMMD_ACT_RELU), GEMMD_INVALID,
                          "complex");
    assert_matmul_refused((p.type = GEMMD_C32, p.bias.type = GEMMD_C32), GEMMD_INVALID,
                          "a complex product takes no bias");
    assert_matmul_refused(p.a.type = GEMMD_I4, GEMMD_INVALID, "must be f16 or bf16");
    assert_matmul_refused(p.scale_a_mode = GEMMD_SCALE_BLOCK_64, GEMMD_INVALID,
                          "only for i4 or i8");
    assert_matmul_refused((p.type = p.zero_b.type = GEMMD_F16, p.b.type = GEMMD_I8), GEMMD_INVALID,
                          "that have block scales");
    assert_matmul_refused(
        (p.type = GEMMD_F16, p.b.type = GEMMD_I4, p.scale_a_mode = GEMMD_SCALE_BLOCK_32),
        GEMMD_INVALID, "must be scalar or vector");
    assert_matmul_refused((p.type = GEMMD_F16, p.b.type = GEMMD_I4,
                           p.scale_b_mode = GEMMD_SCALE_BLOCK_32, p.zero_b.type = GEMMD_F32),
                          GEMMD_INVALID, "zero_b has type f32");
    assert_matmul_refused(p.scale_a.type = GEMMD_UE8M0, GEMMD_INVALID, "scale_a has type e8");
    assert_matmul_refused(p.activation_mode = GEMMD_GATED, GEMMD_INVALID, "needs an activation");
    assert_matmul_refused(
        (p.activation = p.activation_mode = GEMMD_GRADIENT, p.bias.type = GEMMD_F32), GEMMD_INVALID,
        "the gradient of a matmul has no such");
    assert_matmul_refused(p.masking = GEMMD_CAUSAL, GEMMD_INVALID, "masking is 1");
    assert_amax_refused((p.batch = 1 << 20, p.x.batch_stride = 1), GEMMD_INVALID,
                        "must not overlap");
    assert_amax_refused(p.type = GEMMD_I32, GEMMD_INVALID, "x has type i32");
    assert_amax_refused(p.y.type = GEMMD_F64, GEMMD_INVALID, "y has type f64");
    assert_matmul_refused(p.compute_a = GEMMD_I32, GEMMD_INVALID, "compute_a is i32");
    assert_matmul_refused((p.type = GEMMD_F64, p.compute_b = GEMMD_F32), GEMMD_INVALID,
                          "compute_b is f32");
    assert_matmul_refused((p.a.type = GEMMD_E2M3, p.compute_a = GEMMD_E2M1), GEMMD_INVALID,
                          "compute_a is f4");
}

TEST(layouts_that_an_operand_cannot_have)
{
    assert_matmul_refused(p.a.order = GEMMD_COL16_4R8, GEMMD_INVALID, "needs a type of 16 bits");
    assert_matmul_refused((p.type = GEMMD_F16, p.d.order = GEMMD_COL16_4R8), GEMMD_INVALID,
                          "may be swizzled");
    assert_matmul_refused(p.d.ld = GEMMD_BROADCAST, GEMMD_INVALID, "only for C, a mask and");
    assert_matmul_refused((p.batch = 2, p.d.batch_stride = 24, p.sum_a.batch_stride = 3),
                          GEMMD_INVALID, "sum_a has batch_stride 3");
    assert_plan_refused(rows_of(GEMMD_OP_TRANSFORM, GEMMD_F32, 6, 6), p.d.type = GEMMD_E2M3,
                        GEMMD_INVALID, "multiples of 4");
}

TEST(sizes_that_overflow)
{
    assert_matmul_refused(p.m = UINT64_MAX, GEMMD_INVALID,
                          "m is 18446744073709551615, which overflows");
    assert_matmul_refused(p.m = p.k = UINT64_C(1) << 32, GEMMD_INVALID, "the size of a overflows");
    assert_matmul_refused(p.b.ld = UINT64_C(1) << 62, GEMMD_INVALID, "the size of b overflows");
    assert_matmul_refused((p.batch = 5, p.a.batch_stride = UINT64_C(1) << 62), GEMMD_INVALID,
                          "overflows");
    assert_matmul_refused((p.outer_batch = 2, p.a.outer_stride = (uint64_t)-8), GEMMD_INVALID,
                          "overflows");
}

TEST(a_solution_that_the_device_lacks)
{
    gemmd_problem problem = matmul_of(GEMMD_F32, 4, 6, 8);
    gemmd_plan_options options = {.struct_size = sizeof options, .solution = "nonesuch"};

    assert_status(gemmd_plan_create(conn, &problem, &options, &(gemmd_plan){0}), GEMMD_UNSUPPORTED,
                  "no solution for matmul named \"nonesuch\"");
}

/* A valid 4 x 6 x 8 product in one buffer of ones, with room for one more argument. */
struct attempt {
    gemmd_problem problem;
    gemmd_buffer buffer;
    gemmd_arg args[4];
    size_t count;
};

static struct attempt valid_attempt(void)
{
    gemmd_buffer buffer = make_buffer(conn, GEMMD_DEVICE_BUFFER, BYTES);
    float ones[BYTES / sizeof(float)];

    for (size_t i = 0; i < COUNT_OF(ones); i++)
        ones[i] = 1;
    assert_ok(gemmd_buffer_write(buffer, 0, ones, BYTES));
    return (struct attempt){matmul_of(GEMMD_F32, 4, 6, 8),
                            buffer,
                            {gemmd_operand_arg(GEMMD_ROLE_A, buffer, 0),
                             gemmd_operand_arg(GEMMD_ROLE_B, buffer, 128),
                             gemmd_operand_arg(GEMMD_ROLE_D, buffer, 512)},
                            3};
}

static void assert_count_of(float value, size_t wanted, gemmd_buffer buffer)
{
    float values[BYTES / sizeof(float)];
    size_t count = 0;

    assert_ok(gemmd_buffer_read(buffer, 0, values, BYTES));
    for (size_t i = 0; i < COUNT_OF(values); i++)
        count += values[i] == value;
    assert_int_equal(count, wanted);
}

#define assert_run_refused(change, status, part)                                   \
    do {                                                                           \
        struct attempt a = valid_attempt();                                        \
                                                                                   \
        change;                                                                    \
        assert_status(gemmd_run(conn, &a.problem, a.args, a.count), status, part); \
        assert_count_of(1, BYTES / sizeof(float), a.buffer);                       \
    } while (0)

#define ADD(arg) a.args[a.count++] = (arg)

TEST(operands_past_their_buffers)
{
    assert_run_refused(a.args[2].value = BYTES - 92, GEMMD_OUT_OF_BOUNDS,
                       "d spans 96 bytes from offset 932, past the end of its buffer of 1024");
    assert_run_refused(a.args[0].value = UINT64_MAX - 3, GEMMD_OUT_OF_BOUNDS, "a spans");
    assert_run_refused(a.problem.b.ld = 100, GEMMD_OUT_OF_BOUNDS, "b spans 2032 bytes");
    assert_run_refused(ADD(gemmd_operand_arg(GEMMD_ROLE_BIAS, a.buffer, BYTES - 12)),
                       GEMMD_OUT_OF_BOUNDS, "bias spans 16");
    assert_run_refused(a.args[1].value = 130, GEMMD_INVALID,
                       "offset of b is 130 but must be a multiple of 4 for f32");
}

TEST(arguments_that_are_missing_surplus_or_unknown)
{
    assert_run_refused(a.count = 2, GEMMD_INVALID, "the operand d is missing");
    assert_run_refused(a.problem.bias.type = GEMMD_F16, GEMMD_INVALID,
                       "bias is missing, though the problem describes it");
    assert_run_refused(ADD(a.args[0]), GEMMD_INVALID, "a is given twice");
    assert_run_refused(ADD(gemmd_operand_arg(GEMMD_ROLE_X, a.buffer, 0)), GEMMD_INVALID,
                       "x is given, but matmul has no use");
    assert_run_refused(ADD(gemmd_scalar_arg(GEMMD_SCALAR_EPSILON, 1)), GEMMD_INVALID,
                       "epsilon is given");
    assert_run_refused(ADD(gemmd_scalar_arg(GEMMD_SCALAR_BETA, 2)), GEMMD_INVALID,
                       "beta is 2 but must be 0 when no c");
    assert_run_refused(ADD(gemmd_size_arg(GEMMD_SIZE_N, 7)), GEMMD_INVALID,
                       "n is 7 but must be at most the plan's 6");
    assert_run_refused(ADD(gemmd_size_arg(GEMMD_ROLE_A, 1)), GEMMD_UNSUPPORTED,
                       "of kind size is 1");
    assert_run_refused(ADD(gemmd_operand_arg(GEMMD_SIZE_M, a.buffer, 0)), GEMMD_UNSUPPORTED,
                       "is 128");
    assert_run_refused(ADD((gemmd_arg){0}), GEMMD_UNSUPPORTED, "kind is 0");
    assert_run_refused(a.count = 5000, GEMMD_INVALID, "arg_count is 5000");
}

TEST(arguments_that_would_be_ignored)
{
    assert_run_refused(ADD(gemmd_scalar_arg(GEMMD_SCALAR_CLAMP_MAX, 1)), GEMMD_INVALID,
                       "clamp_max is given");
    assert_run_refused(ADD(gemmd_scalar_arg(GEMMD_SCALAR_ALPHA_IMAG, 1)), GEMMD_INVALID,
                       "alpha_imag is given");
    assert_run_refused(ADD(gemmd_operand_arg(GEMMD_ROLE_SCALE_AUX, a.buffer, 0)), GEMMD_INVALID,
                       "not the aux that it scales");
    assert_run_refused(a.problem.scale_b_mode = GEMMD_SCALE_VECTOR, GEMMD_INVALID,
                       "scale_b is missing");
    assert_run_refused(a.problem.bias_axis = GEMMD_PER_COLUMN, GEMMD_INVALID, "bias_axis is set");
    assert_run_refused((a.problem = rows_of(GEMMD_OP_TRANSFORM, GEMMD_F32, 2, 2),
                        a.problem.trans_b = 1, a.args[1] = a.args[--a.count]),
                       GEMMD_INVALID, "trans_b is set");
}

TEST(an_output_that_overlaps_an_input)
{
    assert_run_refused(ADD(gemmd_operand_arg(GEMMD_ROLE_AMAX_D, a.buffer, 516)), GEMMD_INVALID,
                       "the output d overlaps amax_d");
    assert_run_refused(a.args[2].value = 316, GEMMD_INVALID, "the output d overlaps b");
    assert_run_refused(ADD(gemmd_operand_arg(GEMMD_ROLE_C, a.buffer, 516)), GEMMD_INVALID,
                       "overlaps c, but must lie apart from it or have the same offset and layout");
}

TEST(an_output_may_lie_in_the_gaps_of_an_input)
{
    struct attempt a = valid_attempt();

    a.problem.a.ld = a.problem.d.ld = 8;
    a.args[1].value = 512;
    a.args[2].value = 16;
    assert_ok(gemmd_run(conn, &a.problem, a.args, a.count));
    assert_count_of(8, 24, a.buffer);
}

TEST(handles_that_are_stale_foreign_or_of_another_kind)
{
    gemmd_buffer stale = make_buffer(conn, GEMMD_HOST_BUFFER, BYTES);
    gemmd_queue queue;
    gemmd_conn other;

    assert_ok(gemmd_buffer_destroy(stale));
    assert_ok(gemmd_queue_create(conn, &queue));
    assert_ok(daemon_connect(&service, &other));

    struct tally foreign = make_tally(other);
    assert_status(gemmd_buffer_destroy(stale), GEMMD_BAD_HANDLE, "was destroyed or never made");
    assert_run_refused(a.args[1].buffer = stale, GEMMD_BAD_HANDLE, "b: buffer handle");
    assert_run_refused(a.args[1].buffer.id = 0, GEMMD_BAD_HANDLE, "never made");
    assert_run_refused(a.args[0].buffer = foreign.buffer, GEMMD_BAD_HANDLE, "another connection");
    assert_run_refused(a.args[0].buffer.id = queue.id, GEMMD_BAD_HANDLE,
                       "is a queue, not a buffer");
    assert_status(gemmd_submit(queue, foreign.plan, foreign.args, 4, NULL), GEMMD_BAD_HANDLE,
                  "plan handle");
    assert_ok(gemmd_disconnect(other));
    assert_status(gemmd_disconnect(other), GEMMD_BAD_HANDLE, "connection handle");
    assert_status(gemmd_plan_destroy(foreign.plan), GEMMD_BAD_HANDLE, "destroyed");
}

TEST(null_pointers)
{
    assert_status(gemmd_connect(NULL, NULL), GEMMD_INVALID, "conn must not be NULL");
    assert_status(gemmd_run(conn, NULL, NULL, 0), GEMMD_INVALID, "problem must not be NULL");
    assert_status(gemmd_buffer_create(conn, GEMMD_HOST_BUFFER, 8, NULL), GEMMD_INVALID,
                  "buffer must");
    assert_status(gemmd_get_device(conn, NULL), GEMMD_INVALID, "info must");
}

TEST(structs_from_older_and_newer_headers)
{
    struct {
        gemmd_problem known;
        uint64_t later;
    } newer = {matmul_of(GEMMD_F32, 4, 6, 8), 0};
    gemmd_problem older = newer.known;
    gemmd_device_info info = {.struct_size = offsetof(gemmd_device_info, runtime),
                              .runtime = "mine"};

    newer.known.struct_size = sizeof newer;
    assert_ok(gemmd_plan_create(conn, &newer.known, NULL, &(gemmd_plan){0}));
    newer.later = 1;
    assert_status(gemmd_plan_create(conn, &newer.known, NULL, &(gemmd_plan){0}), GEMMD_UNSUPPORTED,
                  "lacks");
    older.struct_size = offsetof(gemmd_problem, x);
    older.x.ld = 99; /* beyond the end of the older struct */
    assert_ok(plan_status(older));
    assert_matmul_refused(p.struct_size = 0, GEMMD_INVALID,
                          "struct_size is 0 but must be sizeof(gemmd_problem)");
    assert_ok(gemmd_get_device(conn, &info));
    assert_string_equal(info.name, service.kind == ON_CPU ? "cpu" : "gpu:0");
    assert_string_equal(info.runtime, "mine");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(unknown_or_missing_settings),
        SERVICE_TEST(settings_that_would_be_ignored),
        SERVICE_TEST(shapes_that_disagree),
        SERVICE_TEST(types_and_modes_that_do_not_go_together),
        SERVICE_TEST(layouts_that_an_operand_cannot_have),
        SERVICE_TEST(sizes_that_overflow),
        SERVICE_TEST(a_solution_that_the_device_lacks),
        SERVICE_TEST(operands_past_their_buffers),
        SERVICE_TEST(arguments_that_are_missing_surplus_or_unknown),
        SERVICE_TEST(arguments_that_would_be_ignored),
        SERVICE_TEST(an_output_that_overlaps_an_input),
        SERVICE_TEST(an_output_may_lie_in_the_gaps_of_an_input),
        SERVICE_TEST(handles_that_are_stale_foreign_or_of_another_kind),
        SERVICE_TEST(null_pointers),
        SERVICE_TEST(structs_from_older_and_newer_headers),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
