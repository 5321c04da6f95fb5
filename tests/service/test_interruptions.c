/* A request is reported as interrupted only when nothing can write to its outputs any longer. */
#include <dirent.h>
#include <linux/sockios.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gemmd/foreign.h>

#include "client-lib/src/conn.h"
#include "client-lib/src/queue.h"
#include "tests/support/restarts.h"
#include "tests/support/sharing.h"
#include "tests/support/tuned_service.h"

/* No test is to fail because the machine is busy. */
#define AMPLE_MS 120000

static void start(void)
{
    start_own_service("restart_delay: 1ms");
    conn = connect_recovering(&service, AMPLE_MS);
}

static int stop(void **state)
{
    gemmd_disconnect(conn);
    return finish_own_service(state);
}

/* A process's exit is the same on every device. */
static void start_on_cpu_only(void)
{
    if (device_under_test() != ON_CPU)
        skip();
    start();
}

/* A traced thread stays until its tracer reaps it. So the worker closes its sockets but does not
 * exit, like one that a driver holds. Returns that thread. */
static pid_t kill_worker_but_delay_its_exit(void)
{
    pid_t worker = daemon_worker(&service), thread = 0;
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/task", worker);

    DIR *threads = opendir(path);
    assert_non_null(threads);
    for (struct dirent *entry; (!thread || thread == worker) && (entry = readdir(threads));)
        thread = (pid_t)strtol(entry->d_name, NULL, 10);
    closedir(threads);
    if (ptrace(PTRACE_SEIZE, thread, NULL, NULL) != 0)
        skip_because("this user may not trace a process");
    kill(worker, SIGKILL);
    return thread;
}

static void let_worker_exit(pid_t thread)
{
    assert_int_equal(waitpid(thread, NULL, __WALL), thread);
}

/* The worker has taken the queue's first request, and does not finish it. */
static gemmd_queue make_busy_queue(gemmd_conn on)
{
    gemmd_queue queue;

    assert_ok(gemmd_queue_create(on, &queue));
    assert_ok(gemmd_submit_gate(queue, 1, NULL));
    assert_ok(gemmd_buffer_destroy(make_buffer(on, GEMMD_HOST_BUFFER, 1)));
    return queue;
}

TEST(a_request_is_interrupted_only_once_its_worker_has_exited)
{
    gemmd_conn never;

    start_on_cpu_only();
    assert_ok(daemon_connect(&service, &never));

    gemmd_conn idle = connect_recovering(&service, AMPLE_MS);
    gemmd_queue queues[] = {make_busy_queue(conn), make_busy_queue(never)};
    pid_t thread = kill_worker_but_delay_its_exit();
    upset_daemon(&service, KILL_DAEMON);
    assert_ok(gemmd_queue_create(idle, &(gemmd_queue){0}));
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        assert_status(gemmd_wait(queues[i], 1, 100), GEMMD_PENDING, "");
    let_worker_exit(thread);
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        assert_status(gemmd_wait(queues[i], 1, GEMMD_FOREVER), GEMMD_INTERRUPTED, "");
    assert_ok(gemmd_disconnect(idle));
    assert_ok(gemmd_disconnect(never));
}

TEST(a_worker_that_does_not_exit_in_time_is_an_error_and_loses_no_data)
{
    start_on_cpu_only();

    gemmd_conn hasty = connect_recovering(&service, 50);
    gemmd_buffer buffer = make_buffer(hasty, GEMMD_DEVICE_BUFFER, 1000);
    write_pattern(buffer, 1);

    gemmd_queue queue = make_busy_queue(hasty);
    pid_t thread = kill_worker_but_delay_its_exit();
    gemmd_status status = gemmd_wait(queue, 1, GEMMD_FOREVER);
    let_worker_exit(thread);
    assert_status(status, GEMMD_DEVICE_ERROR, "may still write");
    assert_true(daemon_reaches(&service, "worker_restarts", 1));
    for (int tries = 0; status != GEMMD_OK && tries < 400; tries++)
        status = gemmd_buffer_read(buffer, 0, &(char){0}, 1);
    assert_pattern(buffer, 1000, 1);
    assert_ok(gemmd_disconnect(hasty));
}

/* A worker that has no memory for a request hangs up, and lives on. It leaves a ticket that is
 * neither on the ring nor finished, as here. */
TEST(a_living_worker_that_hangs_up_is_not_expected_to_exit)
{
    gemmd_queue queue;
    struct object *object;

    start();
    assert_ok(gemmd_queue_create(conn, &queue));
    assert_ok(object_get(&queue_class, queue.id, &object));
    ((struct queue *)object)->last_ticket++;
    link_end(conn_of(object)->link);
    object_put(object);
    assert_status(gemmd_wait(queue, 1, AMPLE_MS / 2), GEMMD_INTERRUPTED, "");
    assert_int_equal(daemon_count(&service, "worker_restarts"), 0);
}

static void *make_refused_call(void *status)
{
    *(gemmd_status *)status = gemmd_queue_create(conn, &(gemmd_queue){0});
    return NULL;
}

static int bytes_unread_by_daemon(int socket)
{
    int bytes;

    assert_int_equal(ioctl(socket, SIOCOUTQ, &bytes), 0);
    return bytes;
}

/* The worker reads a broken frame only after the call has been sent, so the call gets the reason.
 */
static pthread_t start_refused_call(gemmd_status *status)
{
    pid_t worker = daemon_worker(&service);
    struct object *object;
    pthread_t thread;

    assert_ok(object_get(&conn_class, conn.id, &object));

    int socket = ((struct conn *)object)->link->socket;
    object_put(object);
    freeze(worker);
    assert_int_equal(write(socket, "too long", FRAME_HEADER_BYTES), FRAME_HEADER_BYTES);

    int before = bytes_unread_by_daemon(socket);
    assert_int_equal(pthread_create(&thread, NULL, make_refused_call, status), 0);
    while (bytes_unread_by_daemon(socket) == before)
        usleep(1000);
    kill(worker, SIGCONT);
    return thread;
}

TEST(a_daemon_that_hangs_up_with_a_reason_interrupts_no_request_that_still_runs)
{
    gemmd_status status;
    gemmd_queue queue;

    require_simulator();
    start();

    struct tally tally = make_tally(conn);
    assert_ok(gemmd_queue_create(conn, &queue));
    write_file(daemon_file(&service, "hold").text, "");

    gemmd_ticket ticket = submit_tally(queue, &tally);
    assert_true(daemon_reaches(&service, "queue_depth", 1));
    await_sleep(daemon_worker(&service)); /* by when it has launched the request */

    pthread_t thread = start_refused_call(&status);
    assert_status(gemmd_wait(queue, ticket, 200), GEMMD_PENDING, "");
    unlink(daemon_file(&service, "hold").text);
    pthread_join(thread, NULL);
    assert_int_equal(status, GEMMD_PROTOCOL);
    assert_true(*tally.value == 1);
    assert_status(gemmd_queue_create(conn, &queue), GEMMD_INTERRUPTED, "the connection has ended");
}

#define INTERRUPTION_TEST(name) cmocka_unit_test_teardown(name, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        INTERRUPTION_TEST(a_request_is_interrupted_only_once_its_worker_has_exited),
        INTERRUPTION_TEST(a_worker_that_does_not_exit_in_time_is_an_error_and_loses_no_data),
        INTERRUPTION_TEST(a_living_worker_that_hangs_up_is_not_expected_to_exit),
        INTERRUPTION_TEST(
            a_daemon_that_hangs_up_with_a_reason_interrupts_no_request_that_still_runs),
    };

    require_device();
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
