/* Streams, imports, threads, forks and a daemon that is not there. */
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/hipblaslt/call.h"
#include "tests/support/admin_calls.h"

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

/* The library leaves a daemon when the environment names another. */
static void drop_connection(void)
{
    hipblasLtHandle_t other;

    assert_success(hipblasLtDestroy(handle));
    setenv("GEMMD_SOCKET", daemon_file(&service, "absent").text, 1);
    assert_lt(hipblasLtCreate(&other), NOT_INITIALIZED, "absent");
    setenv("GEMMD_SOCKET", service.socket.text, 1);
}

static void make_handle_anew(void)
{
    assert_success(hipblasLtDestroy(handle));
    assert_success(hipblasLtCreate(&handle));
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
    drop_connection();
    assert_success(hipblasLtCreate(&handle));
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

TEST(the_connection_outlasts_the_last_handle)
{
    check_small_call(5);

    uint64_t connections = daemon_count(&service, "connections");
    make_handle_anew();
    check_small_call(5);
    assert_int_equal(daemon_count(&service, "connections"), connections);
}

static uint32_t first_nan_of(unsigned poisoned_calls)
{
    struct lt_call call = small_call(5);
    uint32_t first, again;

    make_handle_anew();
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

TEST(the_daemon_cannot_serve_a_stream_that_is_being_captured)
{
    struct lt_call call = small_call(5);

    assert_success(call_matmul(&call));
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
    drop_connection();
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

    drop_connection();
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

TEST(device_memory_needs_no_daemon_even_under_capture)
{
    if (service.kind == ON_CPU)
        skip();

    struct lt_call call = small_call(5);
    float x = 1, y;

    setenv("GEMMD_SOCKET", daemon_file(&service, "absent").text, 1);
    make_handle_anew();
    own_begin_capture();
    make_handle_anew();
    assert_success(call_matmul(&call));

    void *graph = own_finish_capture();
    own_launch_graph(graph);
    call_judge(&call);
    own_destroy_graph(graph);
    check_small_call(6);
    assert_lt(hipblasltExtAMax(HIP_R_32F, HIP_R_32F, &y, &x, 1, 1, NULL), NOT_INITIALIZED,
              "needed because x is in pageable memory");
}

TEST(launches_are_reported_and_not_run_by_the_daemon)
{
    if (service.kind == ON_CPU)
        skip();

    uint64_t requests = daemon_count(&service, "requests");
    struct lt_call call = small_call(77);
    bool is_listed = false;

    assert_success(call_matmul(&call));
    for (int tries = 0; tries < 600 && !is_listed; tries++) {
        struct answer answer;
        const Gemmd__Activity *activity = daemon_activity(&service, &answer);

        for (size_t i = 0; i < activity->n_problems; i++)
            is_listed |=
                strstr(activity->problems[i]->problem, "m=77 ") && activity->problems[i]->calls;
        answer_clear(&answer);
        usleep(is_listed ? 0 : A_WHILE_US);
    }
    assert_true(is_listed);
    assert_int_equal(daemon_count(&service, "requests"), requests);
    call_judge(&call);
}

/* Solutions add in different orders, so the bits show that not all calls ran the same one. */
TEST(a_launch_runs_the_algorithms_solution)
{
    if (service.kind == ON_CPU)
        skip();

    gemmd_problem problem = matmul_of(GEMMD_F32, 16, 16, 2048);

    problem.a.type = problem.b.type = GEMMD_F16; /* for which every GPU has matrix cores */

    struct lt_call call = call_of(recipe_of(problem, FILL_UNIFORM));
    hipblasLtMatmulHeuristicResult_t results[32];
    float first[16 * 16], next[16 * 16];
    bool any_differs = false;
    int count;

    assert_success(call_heuristic(&call, COUNT_OF(results), results, &count));
    for (int i = 0; i < count; i++) {
        call.algo = &results[i].algo;
        assert_success(call_matmul(&call));
        own_copy(i ? next : first, POINTER(call, D), sizeof first);
        for (size_t at = 0; i && at < COUNT_OF(first); at++)
            any_differs |= first[at] != next[at];
    }
    assert_true(any_differs);
    call_judge(&call);
}

int main(void)
{
    const struct CMUnitTest on_host[] = {
        cmocka_unit_test(an_absent_daemon_is_not_initialized),
        LT_TEST(a_forked_child_connects_for_itself),
        LT_TEST(plans_are_kept_but_not_without_end),
        LT_TEST(threads_share_a_handle),
        LT_TEST(the_connection_outlasts_the_last_handle),
        LT_TEST(the_first_nan_is_found_when_asked_for),
    };
    const struct CMUnitTest in_daemon[] = {
        cmocka_unit_test(an_absent_daemon_is_not_initialized),
        LT_TEST(an_algorithm_pins_its_solution),
        LT_TEST(one_handle_outlives_another),
        LT_TEST(the_first_nan_is_found_when_asked_for),
        LT_TEST(the_daemon_cannot_serve_a_stream_that_is_being_captured),
        LT_TEST(the_call_waits_its_turn_and_the_host_does_not),
        LT_TEST(freeing_closes_an_import_and_an_overrun_is_refused),
        LT_TEST(another_users_operands_are_copied),
        LT_TEST(the_environment_may_name_another_device),
        LT_TEST(a_daemon_that_restarts_is_not_noticed),
        LT_TEST(a_daemon_that_stays_away_is_reported_until_it_is_back),
    };
    const struct CMUnitTest in_program[] = {
        LT_TEST(launches_are_reported_and_not_run_by_the_daemon),
        LT_TEST(a_launch_runs_the_algorithms_solution),
        LT_TEST(the_first_nan_is_found_when_asked_for),
        LT_TEST(the_call_waits_its_turn_and_the_host_does_not),
        LT_TEST(device_memory_needs_no_daemon_even_under_capture),
    };

    start_service("socket_mode: 0666\nallow_users: [61001]");

    int failures = cmocka_run_group_tests(on_host, NULL, NULL);
    load_runtime();
    setenv("GEMMD_RUN_IN", "daemon", 1);
    failures += cmocka_run_group_tests(in_daemon, NULL, NULL);
    unsetenv("GEMMD_RUN_IN");
    return finish_service(failures + cmocka_run_group_tests(in_program, NULL, NULL));
}
