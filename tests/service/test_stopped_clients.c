/* Stopped clients delay no one. They stay stopped until the others have finished, and none of the
 * daemon's timeouts can come to the rescue, so a delay is a hang. */
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/base/closer.h"
#include "tests/support/restarts.h"
#include "tests/support/sharing.h"
#include "tests/support/stop_points.h"
#include "tests/support/tuned_service.h"
#include "tests/support/wire_client.h"

#define PATIENCE_NS (60 * NS_PER_S)

/* More of a kind than a worker has lanes, or threads in its pool. */
#define GROUP_SIZE 5

struct group {
    pid_t pids[GROUP_SIZE];
};

static unsigned fds_at_start;

static unsigned count_daemons_fds(void)
{
    return count_fds(daemon_worker(&service)) + count_fds(service.pid);
}

static void start_patient_service(void)
{
    start_service("hello_timeout: 3600s\nimport_timeout: 3600s\nstop_timeout: 3600s\n");
    fds_at_start = count_daemons_fds();
}

static void await_stops(const struct group *group)
{
    for (int i = 0, status; i < GROUP_SIZE; i++) {
        assert_int_equal(waitpid(group->pids[i], &status, WUNTRACED), group->pids[i]);
        assert_true(WIFSTOPPED(status));
    }
}

static struct group stop_group(void (*run)(void))
{
    struct group group;

    for (int i = 0; i < GROUP_SIZE; i++) {
        group.pids[i] = fork_child();
        if (group.pids[i] == 0) {
            run();
            _exit(EXIT_SUCCESS);
        }
    }
    await_stops(&group);
    return group;
}

static void stop_at_every_point(struct group *groups)
{
    for (int i = 0; i < STOP_POINT_COUNT; i++)
        groups[i] = stop_group(stop_points[i].run);
}

static void signal_group(const struct group *group, int number)
{
    for (int i = 0; i < GROUP_SIZE; i++)
        kill(group->pids[i], number);
}

/* With SIGCONT they must finish their work. */
static void end_group(const struct group *group, int number)
{
    signal_group(group, number);
    for (int i = 0; i < GROUP_SIZE; i++)
        assert_int_equal(await_process(group->pids[i]), number == SIGCONT ? 0 : 128 + number);
}

/* It needs the supervisor, and the worker's loop, pool and engine. */
static void do_a_newcomers_work(void)
{
    assert_ok(daemon_connect(&service, &conn));
    check_recipe(recipe_of(matmul_of(GEMMD_F32, 9, 7, 5), FILL_INTEGERS));
    publish_pattern(conn, "w", 1000, 1, 0);
    assert_pattern(open_published(conn, "w"), 1000, 1);
    assert_ok(gemmd_buffer_unpublish(conn, "w"));
    assert_ok(gemmd_disconnect(conn));
}

static void await_emptiness(void)
{
    static const char *const gauges[] = {"clients",    "queues",       "plans",      "buffers",
                                         "host_bytes", "device_bytes", "queue_depth"};

    for (size_t i = 0; i < COUNT_OF(gauges); i++)
        if (!daemon_reaches(&service, gauges[i], 0))
            fail_msg("the daemon's %s did not return to 0", gauges[i]);
    await_published_count(0);
    /* The question's own connection may not have closed yet. */
    for (int64_t deadline = monotonic_ns() + PATIENCE_NS; count_daemons_fds() > fds_at_start + 1;
         usleep(1000))
        assert_true(monotonic_ns() < deadline);
    assert_int_equal(daemon_count(&service, "worker_restarts"), 0);
}

static void work_beside_every_stop_point(int ending)
{
    struct group groups[STOP_POINT_COUNT];

    start_patient_service();
    stop_at_every_point(groups);
    do_a_newcomers_work();
    for (int i = 0; i < STOP_POINT_COUNT; i++)
        end_group(&groups[i], ending);
    await_emptiness();
}

TEST(others_finish_and_the_stopped_then_go_on)
{
    work_beside_every_stop_point(SIGCONT);
}

TEST(killed_where_they_stand_they_leave_nothing)
{
    work_beside_every_stop_point(SIGKILL);
}

TEST(a_planned_restart_does_not_wait_for_them)
{
    struct group groups[STOP_POINT_COUNT];

    start_patient_service();
    stop_at_every_point(groups);
    upset_daemon(&service, RESTART_DAEMON);
    do_a_newcomers_work();
    for (int i = 0; i < STOP_POINT_COUNT; i++)
        end_group(&groups[i], stop_points[i].outlasts_restart ? SIGCONT : SIGKILL);
    await_emptiness();
}

TEST(a_stop_that_outlasts_the_time_to_recover_does_not_end_the_connection)
{
    start_patient_service();

    struct group group = stop_group(stop_amid_recovery);
    assert_int_equal(signal_daemon(&service, SIGTERM), 0);
    signal_group(&group, SIGCONT);
    await_stops(&group);
    usleep(STOP_RECOVERY_MS * 1000);
    daemon_launch(&service);
    end_group(&group, SIGCONT);
    await_emptiness();
}

/* Only the simulator's kernels can be held while the worker goes on. */
static void hold_device(pid_t worker, bool is_held)
{
    if (service.kind == ON_HIPSIM)
        set_trouble("hold", "", is_held);
    else if (is_held)
        freeze(worker);
    else
        kill(worker, SIGCONT);
}

TEST(a_request_that_waits_behind_theirs_finishes)
{
    gemmd_queue queue;

    start_patient_service();
    assert_ok(daemon_connect(&service, &conn));
    assert_ok(gemmd_queue_create(conn, &queue));

    pid_t worker = daemon_worker(&service);
    struct tally tally = make_tally(conn);
    struct group group = stop_group(stop_around_submitting);
    hold_device(worker, true);
    signal_group(&group, SIGCONT);
    await_stops(&group);

    gemmd_ticket ticket = submit_tally(queue, &tally);
    assert_status(gemmd_poll(queue, ticket), GEMMD_PENDING, "");
    hold_device(worker, false);
    assert_ok(gemmd_wait(queue, ticket, GEMMD_FOREVER));
    assert_true(*tally.value == 1);
    assert_ok(gemmd_disconnect(conn));
    assert_true(daemon_reaches(&service, "queue_depth", 0));
    end_group(&group, SIGCONT);
    await_emptiness();
}

/* A driver may wait for the exporting process, as the simulator is told to here. */
TEST(imports_that_wait_for_them_hold_up_no_other_buffer)
{
    require_simulator();
    start_patient_service();
    set_trouble("hold_", "import", true);

    struct group group = stop_group(stop_amid_import);
    do_a_newcomers_work();
    set_trouble("hold_", "import", false);
    end_group(&group, SIGCONT);
    await_emptiness();
}

/* Descriptors are closed in the same way on every device. */
static void start_service_on_cpu_only(void)
{
    if (device_under_test() != ON_CPU)
        skip();
    start_patient_service();
}

/* It accepts nothing, so what is sent to it stays unsent. Closing it ends all lingering. */
static int deaf_listener;

static void start_service_and_deaf_listener(void)
{
    const struct sockaddr_in loopback = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};

    start_service_on_cpu_only();
    deaf_listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(deaf_listener, SOL_SOCKET, SO_RCVBUF, &(int){1}, sizeof(int));
    assert_int_equal(bind(deaf_listener, (const struct sockaddr *)&loopback, sizeof loopback), 0);
    assert_int_equal(listen(deaf_listener, SOMAXCONN), 0);
}

/* Whoever closes it last waits for an hour. */
static int make_lingering_socket(void)
{
    static const char data[16 << 10];
    struct sockaddr_in address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    getsockname(deaf_listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){1}, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){true, 3600}, sizeof(struct linger));
    assert_int_equal(connect(fd, (struct sockaddr *)&address, sizeof address), 0);
    while (send(fd, data, sizeof data, MSG_DONTWAIT) > 0)
        ;
    return fd;
}

static int dial(void)
{
    return wire_dial(service.socket.text);
}

static int greet(void)
{
    int socket = dial();

    assert_ok(wire_call(socket, HELLO, NUMBERS(1, 1)).status);
    return socket;
}

static void pass_with_hello(int socket, int fd)
{
    wire_send(socket, HELLO, NUMBERS(1, 1), &fd, 1);
}

static void pass_as_memory(int socket, int fd)
{
    wire_send(socket, CREATE_BUFFER, NUMBERS(1, GEMMD_HOST_BUFFER, 8), &fd, 1);
}

static void pass_after_too_many(int socket, int fd)
{
    const int other = STDERR_FILENO, fds[] = {other, other, other, other, other, other, fd};

    wire_send(socket, RELEASE, NUMBERS(1), fds, COUNT_OF(fds));
}

static void pass_in_truncated_frame(int socket, int fd)
{
    wire_send_bytes(socket, "x", 1, &fd, 1, 0);
    shutdown(socket, SHUT_WR);
}

static void pass_behind_broken_frame(int socket, int fd)
{
    wire_send_bytes(socket, "too long", FRAME_HEADER_BYTES, NULL, 0, 0);
    wire_send_bytes(socket, "x", 1, &fd, 1, 0);
}

/* Not every kernel has such data. */
static void pass_out_of_band(int socket, int fd)
{
    if (send(socket, "x", 1, MSG_OOB) == 1)
        wire_send_bytes(socket, "x", 1, &fd, 1, MSG_OOB);
    pass_behind_broken_frame(socket, fd);
}

static void pass_behind_another(int socket, int fd)
{
    wire_send_bytes(socket, "x", 1, &(int){STDERR_FILENO}, 1, 0);
    wire_send_bytes(socket, "x", 1, &fd, 1, 0);
}

/* The daemon is frozen meanwhile, so that its descriptor is the last. */
static void pass_lingering_socket(int socket, void (*pass)(int socket, int fd))
{
    pid_t worker = daemon_worker(&service);
    int fd = make_lingering_socket();

    freeze(service.pid);
    freeze(worker);
    pass(socket, fd);
    close(fd);
    kill(worker, SIGCONT);
    kill(service.pid, SIGCONT);
}

TEST(a_descriptor_that_is_slow_to_close_delays_no_one_however_it_comes)
{
    static void (*const ways[])(int socket, int fd) = {
        pass_with_hello,         pass_as_memory,           pass_after_too_many,
        pass_in_truncated_frame, pass_behind_broken_frame, pass_out_of_band};

    start_service_and_deaf_listener();
    for (size_t i = 0; i < 2 * COUNT_OF(ways); i++) {
        int socket = i % 2 ? greet() : dial();

        pass_lingering_socket(socket, ways[i / 2]);
        wire_receive(socket);
        close(socket);
        do_a_newcomers_work();
    }
    await_emptiness();
    assert_int_equal(signal_daemon(&service, SIGTERM), 0);
    daemon_finish(&service);
    close(deaf_listener);
}

TEST(a_descriptor_on_a_doorbell_ends_only_its_own_connection)
{
    static void (*const ways[])(int socket, int fd) = {pass_with_hello, pass_behind_another,
                                                       pass_out_of_band};

    start_service_and_deaf_listener();
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        int socket = greet();
        struct wire_reply queue = wire_call(socket, CREATE_QUEUE, NUMBERS(1, true));

        pass_lingering_socket(queue.fds[1], ways[i]);
        assert_contains((char *)wire_receive(socket).reason.bytes, "doorbell");
        do_a_newcomers_work();
        close(queue.fds[0]);
        close(queue.fds[1]);
        close(socket);
    }
    await_emptiness();
    close(deaf_listener);
}

/* A splice into a pipe holds the pipe's lock while it waits, and closing either end needs that. */
TEST(a_lease_that_is_slow_to_close_delays_no_one)
{
    int silent[2];

    start_service_on_cpu_only();
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, silent), 0);

    int socket = greet(), lease = wire_call(socket, TAKE_LEASE, EMPTY).fds[0];
    pid_t splicer = fork_child();
    if (splicer == 0) {
        close(socket);
        _exit(splice(silent[0], NULL, lease, NULL, 1, 0) < 0);
    }
    await_sleep(splicer);
    close(socket);
    assert_true(daemon_reaches(&service, "clients", 0));
    do_a_newcomers_work();
    kill(splicer, SIGKILL);
    await_process(splicer);
    close(lease);
    close(silent[0]);
    close(silent[1]);
    await_emptiness();
}

static void pass_many_lingering_sockets(int socket)
{
    pid_t worker = daemon_worker(&service);
    int fds[MAX_PASSED_FDS];

    freeze(worker);
    for (unsigned sent = 0; sent < MAX_CLOSING_FDS; sent += MAX_PASSED_FDS) {
        for (size_t i = 0; i < COUNT_OF(fds); i++)
            fds[i] = make_lingering_socket();
        wire_send(socket, RELEASE, NUMBERS(1), fds, COUNT_OF(fds));
        for (size_t i = 0; i < COUNT_OF(fds); i++)
            close(fds[i]);
    }
}

/* The pipe stays unread in the socket, and its end shows that the daemon has let go of both. */
TEST(a_user_with_too_many_that_do_not_close_is_refused_until_they_do)
{
    struct wire_reply reply;
    int ends[2];

    start_service_and_deaf_listener();

    int socket = greet();
    pass_many_lingering_sockets(socket);
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    pass_as_memory(socket, ends[1]);
    close(ends[1]);
    kill(daemon_worker(&service), SIGCONT);
    while ((reply = wire_receive(socket)).id != 0)
        assert_int_equal(reply.status, GEMMD_INVALID);
    assert_int_equal(reply.status, GEMMD_LIMIT);
    assert_contains((char *)reply.reason.bytes, "do not close");
    assert_int_equal(poll(&(struct pollfd){ends[0], POLLIN}, 1, PATIENCE_NS / NS_PER_MS), 1);
    assert_status(daemon_connect(&service, &conn), GEMMD_LIMIT, "do not close");
    close(ends[0]);
    close(socket);
    close(deaf_listener);
    for (int64_t deadline = monotonic_ns() + PATIENCE_NS;
         daemon_connect(&service, &conn) != GEMMD_OK; usleep(1000))
        assert_true(monotonic_ns() < deadline);
    assert_ok(gemmd_disconnect(conn));
    await_emptiness();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OWN_SERVICE_TEST(others_finish_and_the_stopped_then_go_on),
        OWN_SERVICE_TEST(killed_where_they_stand_they_leave_nothing),
        OWN_SERVICE_TEST(a_planned_restart_does_not_wait_for_them),
        OWN_SERVICE_TEST(a_stop_that_outlasts_the_time_to_recover_does_not_end_the_connection),
        OWN_SERVICE_TEST(a_request_that_waits_behind_theirs_finishes),
        OWN_SERVICE_TEST(imports_that_wait_for_them_hold_up_no_other_buffer),
        OWN_SERVICE_TEST(a_descriptor_that_is_slow_to_close_delays_no_one_however_it_comes),
        OWN_SERVICE_TEST(a_descriptor_on_a_doorbell_ends_only_its_own_connection),
        OWN_SERVICE_TEST(a_lease_that_is_slow_to_close_delays_no_one),
        OWN_SERVICE_TEST(a_user_with_too_many_that_do_not_close_is_refused_until_they_do),
    };

    require_device();
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
