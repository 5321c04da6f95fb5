/* Workers that are stuck or keep dying, on the simulator, whose kernels can be held. */
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/admin_calls.h"
#include "tests/support/service.h"

#define HASTY "hang_timeout: 300ms\n"

static void start(const char *config)
{
    daemon_prepare(&service, ON_HIPSIM, config);
    service.keeps_log = true;
    daemon_launch(&service);
    assert_ok(daemon_connect(&service, &conn));
}

static int stop(void **state)
{
    (void)state;
    gemmd_disconnect(conn);
    unsetenv("HIPSIM_DEVICES");
    return daemon_finish(&service);
}

/* A short timeout is in force only while a test wants a verdict, since a loaded machine can keep a
 * sound worker waiting for as long. */
static void reload_with(const char *config)
{
    Gemmd__Reload reload = GEMMD__RELOAD__INIT;
    struct answer answer;

    daemon_configure(&service, config);
    assert_ok(daemon_ask(
        &service, (Gemmd__Request){.body_case = GEMMD__REQUEST__BODY_RELOAD, .reload = &reload},
        GEMMD__REPLY__BODY_RELOADED, &answer));
    answer_clear(&answer);
}

static void await_logged(const char *part)
{
    int64_t deadline = monotonic_ns() + 60 * NS_PER_S;

    while (!daemon_logged(&service, part)) {
        if (monotonic_ns() > deadline)
            fail_msg("the log never said \"%s\"", part);
        usleep(5000);
    }
}

static void assert_computes(void)
{
    gemmd_disconnect(conn);
    assert_ok(daemon_connect(&service, &conn));
    check_recipe(recipe_of(matmul_of(GEMMD_F16, 9, 10, 11), FILL_INTEGERS));
}

TEST(a_kernel_that_never_ends_interrupts_its_request_and_the_device_serves_again)
{
    gemmd_queue queue;

    start("");

    struct tally tally = make_tally(conn);
    assert_ok(gemmd_queue_create(conn, &queue));
    write_file(daemon_file(&service, "hold").text, "");

    gemmd_ticket ticket = submit_tally(queue, &tally);
    assert_status(gemmd_wait(queue, ticket, 100), GEMMD_PENDING, "");
    reload_with("hang_timeout: 2s\n");
    await_logged("gpu:0: the worker was stuck on work that did not finish");
    unlink(daemon_file(&service, "hold").text);
    reload_with("");
    assert_status(gemmd_wait(queue, ticket, GEMMD_FOREVER), GEMMD_INTERRUPTED, "");
    assert_computes();
}

/* The worker as a whole goes on finishing requests, in its other lanes. */
TEST(a_hung_kernel_is_noticed_beside_others_that_run)
{
    gemmd_queue hung, lively;
    gemmd_problem rows = rows_of(GEMMD_OP_AMAX, GEMMD_F32, 2, 2);
    gemmd_plan plan;

    start("");

    struct tally tally = make_tally(conn);
    gemmd_buffer buffer = make_buffer(conn, GEMMD_DEVICE_BUFFER, 64);
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, buffer, 0),
                        gemmd_operand_arg(GEMMD_ROLE_Y, buffer, 32)};
    assert_ok(gemmd_plan_create(conn, &rows, NULL, &plan));
    assert_ok(gemmd_queue_create(conn, &hung));
    assert_ok(gemmd_queue_create(conn, &lively));
    write_file(daemon_file(&service, "hold_portable_amax").text, "");
    assert_ok(gemmd_submit(hung, plan, args, COUNT_OF(args), NULL));
    assert_status(gemmd_wait(hung, 1, 100), GEMMD_PENDING, "");
    assert_ok(gemmd_wait(lively, submit_tally(lively, &tally), 30000));
    reload_with("hang_timeout: 2s\n");
    for (int64_t deadline = monotonic_ns() + 60 * NS_PER_S; !daemon_logged(&service, "was stuck");
         usleep(5000)) {
        gemmd_ticket ticket;

        assert_true(monotonic_ns() < deadline);
        if (gemmd_submit(lively, tally.plan, tally.args, COUNT_OF(tally.args), &ticket) == GEMMD_OK)
            gemmd_wait(lively, ticket, 1000);
    }
    unlink(daemon_file(&service, "hold_portable_amax").text);
    reload_with("");
    assert_computes();
}

TEST(a_worker_that_stops_answering_is_replaced)
{
    start("");

    pid_t frozen = daemon_worker(&service);
    freeze(frozen);
    reload_with(HASTY);
    await_logged("gpu:0: the worker stopped answering; starting another");
    reload_with("");
    assert_computes();
    assert_int_not_equal(daemon_worker(&service), frozen);
}

TEST(neither_idleness_nor_a_pause_of_the_whole_daemon_is_a_hang)
{
    start("hang_timeout: 3s\n");

    pid_t worker = daemon_worker(&service);
    check_recipe(recipe_of(matmul_of(GEMMD_F32, 1, 1, 1), FILL_INTEGERS));
    freeze(service.pid);
    freeze(worker);
    sleep(4);
    kill(service.pid, SIGCONT);
    kill(worker, SIGCONT);
    sleep(5);
    assert_int_equal(daemon_logged(&service, "killing it"), 0);
}

/* Until its tracer has waited for it, its parent sees it as one that is caught in a driver. */
TEST(a_worker_that_outlasts_sigkill_fails_its_device_until_it_is_gone)
{
    start("");

    pid_t caught = daemon_worker(&service);
    assert_ok(gemmd_disconnect(conn));
    freeze(caught);
    if (ptrace(PTRACE_SEIZE, caught, NULL, NULL) != 0) {
        kill(caught, SIGCONT);
        skip_because("this user may not trace processes");
    }
    reload_with(HASTY);
    await_logged("gpu:0 (hip) is unusable");
    reload_with("log_level: info\n");
    assert_status(daemon_connect(&service, &conn), GEMMD_NO_DEVICE,
                  "does not end even when killed");
    for (int status = 0; waitpid(caught, &status, __WALL) == caught && !WIFSIGNALED(status);)
        ;
    await_logged("gpu:0 is ");
    assert_computes();
}

static bool is_unhealthy(void)
{
    struct answer answer;

    assert_ok(admin_get_report(service.socket.text, &answer));

    const Gemmd__DeviceReport *gpu = answer.reply->report->devices[1];
    bool unhealthy = gpu->is_unhealthy;
    assert_contains(
        gpu->reason,
        unhealthy ? "in a row have died; the last time, the worker was ended by signal 9" : "");
    answer_clear(&answer);
    return unhealthy;
}

static void assert_new_client_gets(const char *wanted, const char *given)
{
    gemmd_connect_options options = {sizeof options, .socket = service.socket.text,
                                     .device = wanted};
    gemmd_device_info info = {.struct_size = sizeof info};
    gemmd_conn other;

    assert_ok(gemmd_connect(&options, &other));
    assert_ok(gemmd_get_device(other, &info));
    assert_string_equal(info.name, given);
    assert_ok(gemmd_disconnect(other));
}

/* Returns how long the next took to serve. */
static int64_t kill_worker(uint64_t nth)
{
    pid_t worker = daemon_worker(&service);
    int64_t start_ns = monotonic_ns();

    kill(worker, SIGKILL);
    assert_true(daemon_reaches(&service, "worker_restarts", nth));
    assert_new_client_gets("gpu:0", "gpu:0");
    return monotonic_ns() - start_ns;
}

TEST(a_worker_that_keeps_dying_is_backed_off_and_avoided_until_one_lasts)
{
    setenv("HIPSIM_DEVICES", "2", 1);
    start("log_level: info\n");
    assert_ok(gemmd_disconnect(conn));
    kill_worker(1);
    assert_false(is_unhealthy());
    for (uint64_t nth = 2; nth <= 5; nth++)
        assert_true(kill_worker(nth) >= (49 << (nth - 2)) * NS_PER_MS);
    assert_true(is_unhealthy());

    /* It would otherwise be chosen, as the less loaded. */
    assert_ok(daemon_connect(&service, &conn));
    assert_new_client_gets("gpu", "gpu:1");
    await_logged("gpu:0 is healthy again");
    assert_false(is_unhealthy());
    assert_new_client_gets("gpu", "gpu:0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(
            a_kernel_that_never_ends_interrupts_its_request_and_the_device_serves_again, stop),
        cmocka_unit_test_teardown(a_hung_kernel_is_noticed_beside_others_that_run, stop),
        cmocka_unit_test_teardown(a_worker_that_stops_answering_is_replaced, stop),
        cmocka_unit_test_teardown(neither_idleness_nor_a_pause_of_the_whole_daemon_is_a_hang, stop),
        cmocka_unit_test_teardown(a_worker_that_outlasts_sigkill_fails_its_device_until_it_is_gone,
                                  stop),
        cmocka_unit_test_teardown(
            a_worker_that_keeps_dying_is_backed_off_and_avoided_until_one_lasts, stop),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
