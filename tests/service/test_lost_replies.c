/* The worker ends between a call and its reply. What changes a name outlives the worker, so it must
 * not be done twice. This program is linked so that it can step in as the library sends. */
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/support/restarts.h"
#include "tests/support/sharing.h"
#include "tests/support/tuned_service.h"

#define AMPLE_MS 120000
#define BYTES 64

/* Its copy is still under way when an order to stop is read. */
#define LONG_COPY_BYTES (64 << 20)

/* What follows this thread's next message. */
static _Thread_local void (*mishap)(int socket);

static pid_t frozen_worker;

enum frame_progress __real_frame_send(int socket, struct frame *frame, struct reason *why);
enum frame_progress __wrap_frame_send(int socket, struct frame *frame, struct reason *why);

enum frame_progress __wrap_frame_send(int socket, struct frame *frame, struct reason *why)
{
    enum frame_progress progress = __real_frame_send(socket, frame, why);
    void (*due)(int) = mishap;

    mishap = NULL;
    if (due)
        due(socket);
    return progress;
}

static void kill_worker(int socket)
{
    (void)socket;
    upset_daemon(&service, KILL_WORKER);
}

static void lose_reply(int socket)
{
    char reply[1024];

    assert_int_equal(poll(&(struct pollfd){socket, POLLIN}, 1, AMPLE_MS), 1);
    assert_true(recv(socket, reply, sizeof reply, 0) > 0);
    kill_worker(socket);
}

static void lose_reply_and_publish_anew(int socket)
{
    lose_reply(socket);

    gemmd_conn other = connect_recovering(&service, AMPLE_MS);
    publish_pattern(other, "w", BYTES, 2, GEMMD_PUBLISH_KEEP | GEMMD_PUBLISH_REPLACE);
    assert_ok(gemmd_disconnect(other));
}

static void freeze_worker(void)
{
    frozen_worker = daemon_worker(&service);
    freeze(frozen_worker);
}

/* The worker wakes to find the message, and then the order to stop. */
static void restart_in_good_order(int socket)
{
    (void)socket;
    kill(service.pid, SIGTERM);
    while (access(service.socket.text, F_OK) == 0)
        usleep(1000);
    kill(frozen_worker, SIGCONT);
    assert_int_equal(await_process(service.pid), 0);
    daemon_launch(&service);
}

static gemmd_buffer make_source(void)
{
    gemmd_buffer source = make_buffer(conn, GEMMD_HOST_BUFFER, BYTES);

    write_pattern(source, 1);
    return source;
}

static gemmd_status publish(gemmd_buffer source, uint32_t flags)
{
    gemmd_publish_options options = {sizeof options, GEMMD_PUBLISH_KEEP | flags};

    return gemmd_buffer_publish(source, "w", &options, &(gemmd_buffer){0});
}

TEST(a_publish_that_took_effect_is_not_refused_for_it)
{
    gemmd_buffer source = make_source();

    mishap = lose_reply;
    assert_status(publish(source, 0), GEMMD_INTERRUPTED, "may or may not");
    assert_pattern(open_published(conn, "w"), BYTES, 1);
}

TEST(a_publish_does_not_replace_a_later_one)
{
    gemmd_buffer source = make_source();

    mishap = lose_reply_and_publish_anew;
    assert_status(publish(source, GEMMD_PUBLISH_REPLACE), GEMMD_INTERRUPTED, "may or may not");
    assert_pattern(open_published(conn, "w"), BYTES, 2);
}

TEST(an_unpublish_does_not_remove_a_later_buffer)
{
    assert_ok(publish(make_source(), 0));
    mishap = lose_reply_and_publish_anew;
    assert_status(gemmd_buffer_unpublish(conn, "w"), GEMMD_INTERRUPTED, "may or may not");
    assert_pattern(open_published(conn, "w"), BYTES, 2);
}

TEST(what_the_worker_never_read_goes_to_the_next)
{
    gemmd_buffer source = make_source();

    freeze_worker();
    mishap = kill_worker;
    assert_ok(publish(source, 0));
    assert_pattern(open_published(conn, "w"), BYTES, 1);

    upset_daemon(&service, KILL_WORKER);
    assert_ok(gemmd_buffer_unpublish(conn, "w"));
    assert_status(gemmd_buffer_unpublish(conn, "w"), GEMMD_BAD_HANDLE, "no buffer named");
}

static gemmd_status load(gemmd_buffer buffer, void *loads)
{
    write_pattern(buffer, 3);
    mishap = ++*(int *)loads == 1 ? lose_reply : NULL;
    return GEMMD_OK;
}

TEST(a_loader_gets_the_buffer_that_it_published)
{
    gemmd_buffer buffer;
    int loads = 0;

    assert_ok(gemmd_buffer_open_or_load(conn, "w", BYTES, load, &loads, NULL, &buffer));
    assert_pattern(buffer, BYTES, 3);
    assert_int_equal(loads, 1);
}

TEST(a_planned_restart_answers_a_publish_that_is_under_way)
{
    gemmd_buffer source = make_buffer(conn, GEMMD_DEVICE_BUFFER, LONG_COPY_BYTES);

    freeze_worker();
    mishap = restart_in_good_order;
    assert_ok(publish(source, 0));
}

static int start(void **state)
{
    (void)state;
    daemon_start(&service, device_under_test(), "restart_delay: 1ms");
    conn = connect_recovering(&service, AMPLE_MS);
    return 0;
}

static int stop(void **state)
{
    (void)state;
    gemmd_disconnect(conn);
    return daemon_finish(&service);
}

#define LOSS_TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        LOSS_TEST(a_publish_that_took_effect_is_not_refused_for_it),
        LOSS_TEST(a_publish_does_not_replace_a_later_one),
        LOSS_TEST(an_unpublish_does_not_remove_a_later_buffer),
        LOSS_TEST(what_the_worker_never_read_goes_to_the_next),
        LOSS_TEST(a_loader_gets_the_buffer_that_it_published),
        LOSS_TEST(a_planned_restart_answers_a_publish_that_is_under_way),
    };

    require_device();
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
