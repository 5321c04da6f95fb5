/* One client's whole life, with the Nth call failing, for every N: in the daemon, then in the
 * client. It must get an error or the right result, and leave nothing behind. Heap leaks show under
 * ASan. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/failing.h"
#include "tests/support/tuned_service.h"

#define SIDE 4
#define REPLAYS 4

static struct fuse *daemons_fuse;

struct life {
    gemmd_conn conn;
    gemmd_buffer x, w, published;
    gemmd_plan plan;
    gemmd_queue queue;
    gemmd_sequence sequence;
    float *values;
};

static gemmd_status make_buffers(struct life *life)
{
    float twos[SIDE][SIDE] = {{2}, {0, 2}, {0, 0, 2}, {0, 0, 0, 2}};
    void *data;

    TRY(gemmd_buffer_create(life->conn, GEMMD_HOST_BUFFER, 2 * sizeof twos, &life->x));
    TRY(gemmd_buffer_data(life->x, &data));
    life->values = data;
    life->values[5] = 1;
    TRY(gemmd_buffer_create(life->conn, GEMMD_DEVICE_BUFFER, sizeof twos, &life->w));
    TRY(gemmd_buffer_write(life->w, 0, twos, sizeof twos));
    return gemmd_buffer_publish(
        life->w, "w",
        &(gemmd_publish_options){sizeof(gemmd_publish_options), GEMMD_PUBLISH_REPLACE},
        &life->published);
}

/* It doubles the first matrix into the second, and that back into the first. */
static gemmd_status record(struct life *life)
{
    gemmd_problem problem = matmul_of(GEMMD_F32, SIDE, SIDE, SIDE);
    uint64_t second = sizeof(float) * SIDE * SIDE;
    gemmd_buffer opened;

    TRY(gemmd_buffer_open(life->conn, "w", NULL, &opened));
    TRY(gemmd_plan_create(life->conn, &problem, NULL, &life->plan));

    gemmd_arg there[] = {gemmd_operand_arg(GEMMD_ROLE_A, life->w, 0),
                         gemmd_operand_arg(GEMMD_ROLE_B, life->x, 0),
                         gemmd_operand_arg(GEMMD_ROLE_D, life->x, second)};
    gemmd_arg back[] = {gemmd_operand_arg(GEMMD_ROLE_A, opened, 0),
                        gemmd_operand_arg(GEMMD_ROLE_B, life->x, second),
                        gemmd_operand_arg(GEMMD_ROLE_D, life->x, 0)};
    return gemmd_sequence_create(life->conn,
                                 (gemmd_request[]){{life->plan, there, 3}, {life->plan, back, 3}},
                                 2, &life->sequence);
}

static gemmd_status live(struct life *life)
{
    gemmd_ticket ticket;
    int fd;

    TRY(daemon_connect(&service, &life->conn));
    TRY(make_buffers(life));
    TRY(record(life));
    TRY(gemmd_queue_create(life->conn, &life->queue));
    TRY(gemmd_queue_fd(life->queue, &fd));
    for (int i = 1; i <= REPLAYS; i++) {
        TRY(gemmd_replay(life->queue, life->sequence, NULL, 0, &ticket));
        TRY(gemmd_wait(life->queue, ticket, 60000));
        assert_true(life->values[5] == (float)(1 << 2 * i));
    }
    return gemmd_buffer_unpublish(life->conn, "w");
}

static void await_emptiness(void)
{
    static const char *const gauges[] = {"clients",   "queues", "plans",     "buffers",
                                         "sequences", "graphs", "host_bytes"};
    gemmd_conn probe;

    /* It waits for a worker that is being replaced. */
    for (int tries = 0; daemon_connect(&service, &probe) != GEMMD_OK && tries < 1000; tries++)
        usleep(10000);
    assert_ok(gemmd_disconnect(probe));
    for (size_t i = 0; i < COUNT_OF(gauges); i++)
        if (!daemon_reaches(&service, gauges[i], 0))
            fail_msg("%s are left after a failed %s%s", gauges[i], own_fuse->failed,
                     daemons_fuse->failed);
}

/* False once the life is over before the Nth call. */
static bool live_with_failure(struct fuse *fuse, int64_t n)
{
    struct life life = {0};

    *fuse->failed = '\0';
    fuse->calls_left = n;

    gemmd_status status = live(&life);
    bool has_failed = atomic_exchange(&fuse->calls_left, 0) <= 0;
    assert_true(status == GEMMD_OK ||
                (has_failed && status != GEMMD_PENDING && *gemmd_last_error()));
    gemmd_disconnect(life.conn);
    await_emptiness();
    return has_failed;
}

/* Asking for the worker takes a connection, which is given time to close. */
static unsigned count_all_fds(void)
{
    pid_t worker = daemon_worker(&service);

    usleep(50000);
    return count_fds(getpid()) + count_fds(service.pid) + count_fds(worker);
}

/* A worker that cannot reach its supervisor or its device ends, and what it had published then
 * waits for its readers. */
static void fail_each_call(struct fuse *fuse)
{
    int64_t n = 1;

    live_with_failure(fuse, INT64_MAX);

    unsigned fds = count_all_fds(), restarts = (unsigned)daemon_count(&service, "worker_restarts");
    while (live_with_failure(fuse, n))
        n++;
    restarts = (unsigned)daemon_count(&service, "worker_restarts") - restarts;
    print_message("%d calls failed in turn, and %u workers ended\n", (int)n - 1, restarts);
    assert_true(n > 30);
    for (int tries = 0; count_all_fds() > fds + restarts && tries < 200; tries++)
        ;
    assert_in_range(count_all_fds(), 0, fds + restarts);
}

TEST(each_of_the_clients_calls_may_fail)
{
    fail_each_call(own_fuse);
    assert_int_equal(daemon_count(&service, "worker_restarts"), 0);
    assert_true(daemon_reaches(&service, "device_bytes", 0));
}

TEST(each_of_the_daemons_calls_may_fail)
{
    fail_each_call(daemons_fuse);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_of_the_clients_calls_may_fail),
                                       cmocka_unit_test(each_of_the_daemons_calls_may_fail)};

    require_device();
    daemon_prepare(&service, device_under_test(), "restart_delay: 1ms\nlog_level: error");

    struct path path = daemon_file(&service, "fuse");
    daemons_fuse = fuse_map(path.text);
    setenv(FAILING_VARIABLE, path.text, 1);
    service.program = "failing/gemmd_failing";
    daemon_launch(&service);

    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return daemon_finish(&service) != 0 || failures != 0;
}
