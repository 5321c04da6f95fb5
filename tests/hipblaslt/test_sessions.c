/* Streams, imports, threads, forks and a daemon that is not there. */
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/hipblaslt/call.h"

#define THREADS 4
#define OTHER_USER 61001
#define A_WHILE_US 100000

static struct lt_call small_call(uint64_t m)
{
    return call_of(recipe_of(matmul_of(GEMMD_F32, m, 4, 8), FILL_INTEGERS));
}

static void check_small_call(uint64_t m)
{
    struct lt_call call = small_call(m);

    call_check(&call);
}

TEST(an_absent_daemon_is_not_initialized)
{
    hipblasLtHandle_t made = &made;
    float x = 1, y;

    setenv("GEMMD_SOCKET", daemon_file(&service, "absent").text, 1);
    assert_lt(hipblasLtCreate(&made), NOT_INITIALIZED, "absent");
    assert_null(made);
    assert_lt(hipblasltExtAMax(HIP_R_32F, HIP_R_32F, &y, &x, 1, 1, NULL), NOT_INITIALIZED,
              "absent");
}

TEST(a_forked_child_connects_for_itself)
{
    check_small_call(5);

    pid_t child = fork_child();
    if (child == 0) {
        check_small_call(5);
        _exit(0);
    }
    assert_int_equal(await_process(child), 0);
    check_small_call(5);
}

TEST(plans_are_kept_but_not_without_end)
{
    for (uint64_t m = 1; m <= 300; m++) {
        check_small_call(m < 4 ? 1 : m);
        if (m == 3)
            assert_int_equal(daemon_count(&service, "plans"), 1);
    }
    assert_true(daemon_reaches(&service, "plans", 256));
}

TEST(an_algorithm_pins_its_solution)
{
    if (service.kind == ON_CPU)
        skip(); /* it has only one */

    struct lt_call call = call_of(recipe_of(matmul_of(GEMMD_F16, 32, 16, 64), FILL_INTEGERS));
    gemmd_problem problem = call.sample.recipe.problem;
    hipblasLtMatmulHeuristicResult_t results[2];
    const char *second;
    gemmd_plan plan;
    int count;

    connect_for_test(state);
    assert_ok(gemmd_plan_create(conn, &problem, NULL, &plan));
    assert_ok(gemmd_plan_solution(plan, 1, &second));
    assert_success(call_heuristic(&call, 2, results, &count));

    uint64_t before = daemon_count(&service, second);
    call.algo = &results[1].algo;
    call_check(&call);
    assert_true(daemon_reaches(&service, second, before + 1));
    assert_ok(gemmd_disconnect(conn));
}

static void *multiply_often(void *call)
{
    for (int i = 0; i < 20; i++)
        if (call_matmul(call) != HIPBLAS_STATUS_SUCCESS)
            return call;
    return NULL;
}

TEST(threads_share_a_handle)
{
    struct lt_call calls[THREADS];
    pthread_t threads[THREADS];
    void *failed;

    for (int i = 0; i < THREADS; i++) {
        calls[i] = small_call(3 + i);
        assert_int_equal(pthread_create(&threads[i], NULL, multiply_often, &calls[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_join(threads[i], &failed), 0);
        assert_null(failed);
        call_judge(&calls[i]);
    }
}

TEST(one_handle_outlives_another)
{
    hipblasLtHandle_t other;

    assert_success(hipblasLtCreate(&other));
    check_small_call(5);
    assert_success(hipblasLtDestroy(other));
    assert_int_equal(daemon_count(&service, "clients"), 1);
    check_small_call(5);
}

static uint32_t first_nan_of(unsigned poisoned_calls)
{
    struct lt_call call = small_call(5);
    uint32_t first, again;

    assert_success(hipblasLtDestroy(handle));
    assert_success(hipblasLtCreate(&handle));
    for (unsigned id = 1; id <= 6; id++) {
        memcpy(call.scalars[0], &(float){poisoned_calls >> id & 1 ? NAN : 1}, sizeof(float));
        assert_success(call_matmul(&call));
    }
    assert_success(hipblasLtCheckNumericsDrain(handle, &first));
    assert_success(hipblasLtCheckNumericsDrain(handle, &again));
    assert_int_equal(again, 0);
    call_free(&call);
    return first;
}

TEST(the_first_nan_is_found_when_asked_for)
{
    assert_int_equal(first_nan_of(0x7e), 0);
    setenv("HIPBLASLT_CHECK_NUMERICS", "WARN", 1);
    assert_int_equal(first_nan_of(0), 0);
    assert_int_equal(first_nan_of(0x78), 3);
    setenv("HIPBLASLT_CHECK_NUMERICS_SCAN_EVERY", "2", 1);
    assert_int_equal(first_nan_of(0x78), 4);
    setenv("HIPBLASLT_CHECK_NUMERICS_SCAN_FROM", "5", 1);
    assert_int_equal(first_nan_of(0x78), 6);
    setenv("HIPBLASLT_CHECK_NUMERICS_SCAN_UNTIL", "5", 1);
    assert_int_equal(first_nan_of(0x78), 0);
    unsetenv("HIPBLASLT_CHECK_NUMERICS");
    unsetenv("HIPBLASLT_CHECK_NUMERICS_SCAN_EVERY");
    unsetenv("HIPBLASLT_CHECK_NUMERICS_SCAN_FROM");
    unsetenv("HIPBLASLT_CHECK_NUMERICS_SCAN_UNTIL");
}

TEST(a_stream_that_is_being_captured_is_refused)
{
    struct lt_call call = small_call(5);

    own_begin_capture();
    assert_lt(call_matmul(&call), NOT_SUPPORTED, "being captured");
    own_end_capture();
    call_check(&call);
}

/* A is copied into place behind a hold, which only a call that has returned can release. */
TEST(the_call_waits_its_turn_and_the_host_does_not)
{
    if (service.kind == ON_CPU)
        skip();

    struct lt_call call = small_call(5),
                   blank = call_of(recipe_of(matmul_of(GEMMD_F32, 5, 4, 8), FILL_ZEROS));

    const void *real_a = POINTER(call, A);

    POINTER(call, A) = POINTER(blank, A);
    assert_success(call_matmul(&call)); /* so that no import has to get past the hold */
    own_hold();
    own_queue_copy(POINTER(call, A), real_a, sizeof(float[5 * 8]));
    assert_success(call_matmul(&call));
    usleep(A_WHILE_US);
    own_release();
    call_judge(&call);
    call_free(&blank);
}

TEST(freeing_closes_an_import_and_an_overrun_is_refused)
{
    if (service.kind != ON_HIPSIM)
        skip();

    struct lt_call call = small_call(5);
    SET_LAYOUT(LAYOUT(call, D), LD, int64_t, 1 << 20);
    assert_lt(call_matmul(&call), INVALID_VALUE, "past the allocation");
    SET_LAYOUT(LAYOUT(call, D), LD, int64_t, 5);
    assert_success(call_matmul(&call));
    assert_int_equal(daemon_count(&service, "buffers"), 3);
    call_judge(&call);
    assert_int_equal(daemon_count(&service, "buffers"), 0);
}

/* The daemon goes by who a process was when it connected. Its one buffer holds the copies. */
TEST(another_users_operands_are_copied)
{
    assert_int_equal(chmod(service.folder, 0711), 0);
    if (service.kind != ON_HIPSIM)
        skip();
    if (geteuid() != 0)
        skip_because("only root can be another user");
    assert_success(hipblasLtDestroy(handle));
    assert_int_equal(seteuid(OTHER_USER), 0);

    hipblasStatus_t status = hipblasLtCreate(&handle);
    unsigned exported = own_exported_handles();
    assert_int_equal(seteuid(0), 0);
    assert_success(status);
    for (uint64_t m = 7; m > 4; m--)
        check_small_call(m);
    assert_int_equal(own_exported_handles(), exported);
    assert_true(daemon_reaches(&service, "buffers", 1));
}

TEST(the_environment_may_name_another_device)
{
    assert_success(hipblasLtDestroy(handle));
    setenv("GEMMD_DEVICE", "cpu", 1);
    assert_success(hipblasLtCreate(&handle));
    check_small_call(5);
    assert_true(daemon_reaches(&service, "clients", service.kind == ON_CPU));
}

static void stop_daemon_after(const struct lt_call *call)
{
    assert_success(call_matmul(call));
    own_synchronise();
    kill(service.pid, SIGTERM);
    assert_int_equal(await_process(service.pid), 0);
}

TEST(a_daemon_that_restarts_is_not_noticed)
{
    struct lt_call first = small_call(5), second = small_call(5);

    stop_daemon_after(&first);
    daemon_launch(&service);
    assert_success(call_matmul(&first));
    call_check(&second);
    call_judge(&first);
}

TEST(a_daemon_that_stays_away_is_reported_until_it_is_back)
{
    struct lt_call call = small_call(5);

    assert_success(hipblasLtDestroy(handle));
    setenv("GEMMD_RECOVERY_MS", "1", 1);
    assert_success(hipblasLtCreate(&handle));
    unsetenv("GEMMD_RECOVERY_MS");
    stop_daemon_after(&call);

    hipblasStatus_t status = call_matmul(&call);
    own_synchronise();
    assert_lt(status == HIPBLAS_STATUS_SUCCESS ? call_matmul(&call) : status, EXECUTION_FAILED, "");
    assert_lt(call_matmul(&call), NOT_INITIALIZED, service.socket.text);
    daemon_launch(&service);
    call_check(&call);
}

int main(void)
{
    const struct CMUnitTest on_host[] = {
        cmocka_unit_test(an_absent_daemon_is_not_initialized),
        LT_TEST(a_forked_child_connects_for_itself),
        LT_TEST(plans_are_kept_but_not_without_end),
        LT_TEST(threads_share_a_handle),
        LT_TEST(the_first_nan_is_found_when_asked_for),
    };
    const struct CMUnitTest with_runtime[] = {
        cmocka_unit_test(an_absent_daemon_is_not_initialized),
        LT_TEST(an_algorithm_pins_its_solution),
        LT_TEST(one_handle_outlives_another),
        LT_TEST(the_first_nan_is_found_when_asked_for),
        LT_TEST(a_stream_that_is_being_captured_is_refused),
        LT_TEST(the_call_waits_its_turn_and_the_host_does_not),
        LT_TEST(freeing_closes_an_import_and_an_overrun_is_refused),
        LT_TEST(another_users_operands_are_copied),
        LT_TEST(the_environment_may_name_another_device),
        LT_TEST(a_daemon_that_restarts_is_not_noticed),
        LT_TEST(a_daemon_that_stays_away_is_reported_until_it_is_back),
    };

    start_service("socket_mode: 0666\nallow_users: [61001]");

    int failures = cmocka_run_group_tests(on_host, NULL, NULL);
    load_runtime();
    return finish_service(failures + cmocka_run_group_tests(with_runtime, NULL, NULL));
}
