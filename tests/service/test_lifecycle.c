/* Starting, stopping and dying. Each test has a daemon of its own. */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/restarts.h"
#include "tests/support/service.h"

static int start_and_connect(void **state)
{
    start_service("stop_timeout: 60s\n");
    return connect_for_test(state);
}

static int stop(void **state)
{
    (void)state;
    gemmd_disconnect(conn);
    return daemon_finish(&service);
}

static void assert_start_refused(const struct daemon *daemon, const char *part)
{
    struct path log = daemon_file(daemon, "log");
    char text[512] = "";

    assert_int_equal(await_process(daemon_spawn(daemon, log.text)), 1);

    FILE *file = fopen(log.text, "re");
    assert_true(file && fgets(text, sizeof text, file) && fclose(file) == 0);
    assert_contains(text, part);
}

static void assert_serves(void)
{
    gemmd_disconnect(conn);
    assert_ok(daemon_connect(&service, &conn));
    check_recipe(recipe_of(matmul_of(GEMMD_F16, 8, 8, 8), FILL_INTEGERS));
}

TEST(sigterm_finishes_what_was_submitted_and_removes_the_socket)
{
    struct tally tally = make_tally(conn);
    pid_t worker = daemon_worker(&service);
    gemmd_ticket last = 0;
    gemmd_queue queue;

    assert_ok(gemmd_queue_create(conn, &queue));
    freeze(worker);
    for (int i = 0; i < 200; i++)
        last = submit_tally(queue, &tally);
    kill(service.pid, SIGTERM);
    while (access(service.socket.text, F_OK) == 0)
        usleep(1000);
    kill(worker, SIGCONT);
    assert_int_equal(signal_daemon(&service, SIGTERM), 0);
    assert_ok(gemmd_wait(queue, last, GEMMD_FOREVER));
    assert_true(*tally.value == 200);
    assert_int_equal(kill(worker, 0), -1);
    assert_status(daemon_connect(&service, &(gemmd_conn){0}), GEMMD_NO_DAEMON, service.socket.text);
}

TEST(a_second_daemon_is_refused_and_so_is_a_path_that_is_no_socket)
{
    struct daemon second = service;
    struct stat file;

    assert_start_refused(&second, "another daemon is already listening");
    assert_int_equal(unlink(daemon_file(&service, "socket.lock").text), 0);
    assert_start_refused(&second, "another daemon is already listening");
    second.socket = daemon_file(&service, "config.yaml");
    assert_start_refused(&second, "exists and is not a socket");
    assert_true(stat(second.socket.text, &file) == 0 && file.st_size > 0);
    assert_true(stat(service.socket.text, &file) == 0 && (file.st_mode & 0777) == 0660);
    assert_serves();
}

struct waiter {
    pthread_t thread;
    gemmd_queue queue;
    struct tally tally;
    gemmd_status status;
};

static void *wait_for_first(void *argument)
{
    struct waiter *waiter = argument;

    waiter->status = gemmd_wait(waiter->queue, 1, GEMMD_FOREVER);
    return NULL;
}

static void *overfill(void *argument)
{
    struct waiter *waiter = argument;

    do
        waiter->status =
            gemmd_submit(waiter->queue, waiter->tally.plan, waiter->tally.args, 4, NULL);
    while (waiter->status == GEMMD_OK);
    return NULL;
}

static void *ask_for_buffer(void *argument)
{
    ((struct waiter *)argument)->status =
        gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, 8, &(gemmd_buffer){0});
    return NULL;
}

/* Blocks a thread in each way that a call can block, then upsets them all. */
static void assert_all_calls_return(void (*upset)(pid_t worker))
{
    static void *(*const bodies[])(void *) = {wait_for_first, wait_for_first, overfill,
                                              ask_for_buffer};
    struct waiter waiters[COUNT_OF(bodies)], shared = {.tally = make_tally(conn)};
    pid_t worker = daemon_worker(&service);

    assert_ok(gemmd_queue_create(conn, &shared.queue));
    freeze(worker);
    submit_tally(shared.queue, &shared.tally);
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        waiters[i] = shared;
        assert_int_equal(pthread_create(&waiters[i].thread, NULL, bodies[i], &waiters[i]), 0);
    }
    usleep(100000);
    upset(worker);
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        pthread_join(waiters[i].thread, NULL);
        /* One that was slow to start may find its handle gone already. */
        assert_true(waiters[i].status == GEMMD_INTERRUPTED ||
                    waiters[i].status == GEMMD_BAD_HANDLE);
    }
}

static void kill_supervisor(pid_t worker)
{
    (void)worker;
    assert_int_equal(signal_daemon(&service, SIGKILL), 128 + SIGKILL);
}

static void kill_worker(pid_t worker)
{
    kill(worker, SIGKILL);
}

static void disconnect(pid_t worker)
{
    (void)worker;
    assert_ok(gemmd_disconnect(conn));
}

/* SIGPIPE has its default action here, so raising it would end the test. */
TEST(no_call_hangs_when_the_daemon_is_killed_and_its_stale_socket_is_replaced)
{
    assert_all_calls_return(kill_supervisor);
    assert_status(gemmd_queue_create(conn, &(gemmd_queue){0}), GEMMD_INTERRUPTED, "has ended");
    assert_int_equal(access(service.socket.text, F_OK), 0);
    assert_status(daemon_connect(&service, &(gemmd_conn){0}), GEMMD_NO_DAEMON,
                  "Connection refused");
    daemon_launch(&service);
    assert_serves();
}

TEST(a_killed_worker_is_replaced)
{
    assert_all_calls_return(kill_worker);
    assert_true(daemon_reaches(&service, "worker_restarts", 1));
    assert_serves();
}

TEST(a_disconnect_releases_the_other_threads)
{
    assert_all_calls_return(disconnect);
    kill(daemon_worker(&service), SIGCONT);
    assert_serves();
}

TEST(poll_and_the_descriptor_notice_a_death)
{
    struct tally tally = make_tally(conn);
    struct pollfd watch = {.events = POLLIN};
    gemmd_queue queue;

    assert_ok(gemmd_queue_create(conn, &queue));
    assert_ok(gemmd_queue_fd(queue, &watch.fd));
    freeze(daemon_worker(&service));
    assert_status(gemmd_poll(queue, submit_tally(queue, &tally)), GEMMD_PENDING, "");
    signal_daemon(&service, SIGKILL);
    assert_int_equal(poll(&watch, 1, 30000), 1);
    while (gemmd_poll(queue, 1) == GEMMD_PENDING)
        assert_int_equal(poll(&watch, 1, 30000), 1);
    assert_status(gemmd_poll(queue, 1), GEMMD_INTERRUPTED, "has ended");
    assert_ok(gemmd_buffer_destroy(tally.buffer));
}

TEST(connecting_to_a_stopped_daemon_times_out)
{
    gemmd_connect_options options = {sizeof options, 50, service.socket.text};

    freeze(service.pid);

    gemmd_status status = gemmd_connect(&options, &(gemmd_conn){0});
    kill(service.pid, SIGCONT);
    assert_status(status, GEMMD_NO_DAEMON, "did not answer");
}

#undef SERVICE_TEST
#define SERVICE_TEST(name) cmocka_unit_test_setup_teardown(name, start_and_connect, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(sigterm_finishes_what_was_submitted_and_removes_the_socket),
        SERVICE_TEST(a_second_daemon_is_refused_and_so_is_a_path_that_is_no_socket),
        SERVICE_TEST(no_call_hangs_when_the_daemon_is_killed_and_its_stale_socket_is_replaced),
        SERVICE_TEST(a_killed_worker_is_replaced),
        SERVICE_TEST(a_disconnect_releases_the_other_threads),
        SERVICE_TEST(poll_and_the_descriptor_notice_a_death),
        SERVICE_TEST(connecting_to_a_stopped_daemon_times_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
