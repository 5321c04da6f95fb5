/* Stopped clients delay no one. They stay stopped until the others have finished, and none of the
 * daemon's timeouts can come to the rescue, so a delay is a hang. */
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/restarts.h"
#include "tests/support/sharing.h"
#include "tests/support/stop_points.h"
#include "tests/support/tuned_service.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        OWN_SERVICE_TEST(others_finish_and_the_stopped_then_go_on),
        OWN_SERVICE_TEST(killed_where_they_stand_they_leave_nothing),
        OWN_SERVICE_TEST(a_planned_restart_does_not_wait_for_them),
        OWN_SERVICE_TEST(a_stop_that_outlasts_the_time_to_recover_does_not_end_the_connection),
        OWN_SERVICE_TEST(a_request_that_waits_behind_theirs_finishes),
        OWN_SERVICE_TEST(imports_that_wait_for_them_hold_up_no_other_buffer),
    };

    require_device();
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
