#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include <gemmd/foreign.h>

#include "tests/support/sharing.h"

#define THREADS 6
#define CALLS_PER_THREAD 100

static gemmd_queue make_queue(void)
{
    gemmd_queue queue;

    assert_ok(gemmd_queue_create(conn, &queue));
    return queue;
}

static gemmd_ticket submit_mistake(gemmd_queue queue, struct tally tally, uint64_t offset)
{
    tally.args[0].value = offset;
    return submit_tally(queue, &tally);
}

static bool becomes_readable(int fd, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms) == 1;
}

/* Each run reads the last one's result, and there are enough to fill the queue and wrap the ring.
 */
TEST(requests_run_in_order_and_none_is_dropped)
{
    struct tally tally = make_tally(conn);
    gemmd_queue queue = make_queue();
    gemmd_ticket last = 0;

    for (int i = 0; i < 1500; i++)
        last = submit_tally(queue, &tally);
    assert_int_equal(last, 1500);
    assert_ok(gemmd_wait(queue, last, GEMMD_FOREVER));
    assert_true(*tally.value == 1500);
    assert_ok(gemmd_poll(queue, 1));
}

/* The ring holds one such entry at a time. Nothing finishes before the gate opens. */
TEST(a_submit_waits_for_room_in_the_ring_and_not_for_a_completion)
{
    static gemmd_arg group[1499];
    struct tally tally = make_tally(conn);
    gemmd_queue queue = make_queue();
    gemmd_ticket ticket;
    gemmd_gate *gate;

    for (size_t i = 0; i < COUNT_OF(group); i++)
        group[i] = i % 5 < 4 ? tally.args[i % 5] : gemmd_next_arg((gemmd_plan){0});
    assert_ok(gemmd_queue_set_submit_timeout(queue, 60000));
    assert_ok(gemmd_gate_open(queue, &gate));
    assert_ok(gemmd_submit_gate(queue, 1, &ticket));
    for (int i = 0; i < 8; i++)
        assert_ok(gemmd_submit(queue, tally.plan, group, COUNT_OF(group), NULL));
    assert_status(gemmd_poll(queue, ticket), GEMMD_PENDING, "");
    __atomic_store_n(gate->opened, 1, __ATOMIC_SEQ_CST);
    assert_ok(gemmd_wait(queue, ticket, GEMMD_FOREVER));
    gemmd_gate_close(gate);
}

TEST(a_submit_to_a_full_queue_may_time_out_and_then_queues_nothing)
{
    struct tally tally = make_tally(conn);
    gemmd_queue queue = make_queue();
    pid_t worker = daemon_worker(&service);
    gemmd_ticket ticket = 0;

    freeze(worker);
    for (int i = 0; i < 256; i++)
        ticket = submit_tally(queue, &tally);
    for (int timeout_ms = 0; timeout_ms <= 5; timeout_ms += 5) {
        assert_ok(gemmd_queue_set_submit_timeout(queue, timeout_ms));
        assert_status(gemmd_submit(queue, tally.plan, tally.args, 4, &ticket), GEMMD_PENDING,
                      "still full");
    }
    kill(worker, SIGCONT);
    assert_ok(gemmd_wait(queue, ticket, GEMMD_FOREVER));
    assert_int_equal(submit_tally(queue, &tally), 257);
    assert_ok(gemmd_wait(queue, 257, GEMMD_FOREVER));
    assert_true(*tally.value == 257);
}

TEST(a_queue_wakes_after_any_pause)
{
    struct tally tally = make_tally(conn);
    gemmd_queue queue = make_queue();

    for (unsigned pause_us = 0; pause_us < 600; pause_us += 3) {
        assert_ok(gemmd_wait(queue, submit_tally(queue, &tally), 30000));
        usleep(pause_us);
    }
    assert_true(*tally.value == 200);
}

TEST(poll_and_a_timeout_report_pending)
{
    struct tally tally = make_tally(conn);
    gemmd_queue queue = make_queue();
    pid_t worker = daemon_worker(&service);

    freeze(worker);

    gemmd_ticket ticket = submit_tally(queue, &tally);
    int64_t start = monotonic_ns();
    assert_status(gemmd_poll(queue, ticket), GEMMD_PENDING, "ticket 1");
    assert_status(gemmd_wait(queue, ticket, 30), GEMMD_PENDING, "not finished");
    assert_true(monotonic_ns() - start >= 30 * NS_PER_MS);
    kill(worker, SIGCONT);
    assert_ok(gemmd_wait(queue, ticket, INT64_MAX));
    assert_status(gemmd_wait(queue, ticket + 1, 0), GEMMD_INVALID, "ticket 2 is not of this queue");
}

TEST(the_descriptor_is_readable_when_the_request_has_finished)
{
    struct tally tally = make_tally(conn);
    gemmd_queue queue = make_queue();
    pid_t worker = daemon_worker(&service);
    int fd;

    assert_ok(gemmd_queue_fd(queue, &fd));
    for (int round = 0; round < 3; round++) {
        freeze(worker);

        gemmd_ticket ticket = submit_tally(queue, &tally);
        assert_status(gemmd_poll(queue, ticket), GEMMD_PENDING, "");
        assert_false(becomes_readable(fd, 10));
        kill(worker, SIGCONT);
        assert_true(becomes_readable(fd, 30000));
        if (ticket > 1)
            assert_ok(gemmd_poll(queue, ticket - 1));
        assert_true(becomes_readable(fd, 0));
        assert_ok(gemmd_poll(queue, ticket));
    }
}

TEST(a_failure_cancels_what_follows_until_it_has_been_seen)
{
    struct tally tally = make_tally(conn), elsewhere = make_tally(conn);
    gemmd_queue queue = make_queue(), other = make_queue();
    gemmd_ticket before = submit_tally(queue, &tally), failed = submit_mistake(queue, tally, 8);
    gemmd_ticket after = submit_tally(queue, &tally);

    assert_ok(gemmd_wait(other, submit_tally(other, &elsewhere), GEMMD_FOREVER));
    assert_ok(gemmd_wait(queue, before, GEMMD_FOREVER));

    gemmd_ticket unaware = submit_tally(queue, &tally);
    assert_status(gemmd_wait(queue, after, GEMMD_FOREVER), GEMMD_CANCELLED,
                  "ticket 2 failed: a spans");
    assert_ok(gemmd_wait(queue, submit_tally(queue, &tally), GEMMD_FOREVER));
    assert_true(*tally.value == 2);
    assert_status(gemmd_poll(queue, failed), GEMMD_OUT_OF_BOUNDS, "a spans");
    assert_status(gemmd_poll(queue, unaware), GEMMD_CANCELLED, "ticket 2");
    assert_ok(gemmd_poll(queue, before));
}

TEST(an_old_failure_is_never_reported_as_success)
{
    struct tally tally = make_tally(conn);
    gemmd_queue queue = make_queue();

    for (uint64_t i = 1; i <= 20; i++)
        assert_status(gemmd_wait(queue, submit_mistake(queue, tally, 400 * i), GEMMD_FOREVER),
                      GEMMD_OUT_OF_BOUNDS, "");
    assert_status(gemmd_poll(queue, 5), GEMMD_OUT_OF_BOUNDS, "offset 2000");
    assert_status(gemmd_poll(queue, 4), GEMMD_INVALID, "too old");
}

TEST(a_release_takes_effect_after_earlier_submits)
{
    struct tally tally = make_tally(conn);
    gemmd_buffer one = make_buffer(conn, GEMMD_DEVICE_BUFFER, 4 << 20);
    gemmd_queue queue = make_queue();
    uint64_t requests;

    assert_ok(gemmd_buffer_write(one, 0, &(float){1}, sizeof(float)));
    requests = daemon_count(&service, "requests");
    tally.args[0] = gemmd_operand_arg(GEMMD_ROLE_A, one, 0);
    for (int i = 0; i < 200; i++)
        submit_tally(queue, &tally);
    assert_ok(gemmd_buffer_destroy(one));
    assert_ok(gemmd_plan_destroy(tally.plan));
    assert_ok(gemmd_queue_destroy(queue));
    assert_true(daemon_reaches(&service, "requests", requests + 200));
    assert_true(*tally.value == 200);
    assert_true(daemon_reaches(&service, "device_bytes", 0));
}

/* cmocka's assertions are for the main thread only, so these count their failures. */
struct shared {
    struct tally tally;
    gemmd_queue queue;
    atomic_int failures, next_number;
};

static void run_in_threads(void *(*body)(void *), struct shared *shared)
{
    pthread_t threads[THREADS];

    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, body, shared), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(shared->failures, 0);
}

static void *submit_and_wait(void *argument)
{
    struct shared *shared = argument;
    gemmd_ticket ticket;

    for (int i = 0; i < CALLS_PER_THREAD; i++)
        shared->failures +=
            gemmd_submit(shared->queue, shared->tally.plan, shared->tally.args, 4, &ticket) ||
            gemmd_wait(shared->queue, ticket, 60000);
    return NULL;
}

TEST(threads_share_a_queue)
{
    struct shared shared = {make_tally(conn), make_queue()};

    run_in_threads(submit_and_wait, &shared);
    assert_true(*shared.tally.value == THREADS * CALLS_PER_THREAD);
}

static void *submit_until_refused(void *argument)
{
    struct shared *shared = argument;

    while (!gemmd_submit(shared->queue, shared->tally.plan, shared->tally.args, 4, NULL))
        shared->next_number++;
    return NULL;
}

TEST(every_submit_that_succeeds_runs_even_if_its_queue_is_destroyed_meanwhile)
{
    struct shared shared = {make_tally(conn), make_queue()};
    pthread_t thread;

    assert_int_equal(pthread_create(&thread, NULL, submit_until_refused, &shared), 0);
    while (shared.next_number < 300)
        usleep(100);
    assert_ok(gemmd_queue_destroy(shared.queue));
    pthread_join(thread, NULL);
    assert_true(daemon_reaches(&service, "queues", 0));
    assert_true(*shared.tally.value == (float)shared.next_number);
}

static bool amax_is_right(uint64_t length, float value, bool with_mistake)
{
    gemmd_problem problem = rows_of(GEMMD_OP_AMAX, GEMMD_F32, 1, length);
    gemmd_buffer buffer;
    float result = 0;

    if (gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, 4 * length + 4, &buffer))
        return false;

    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, buffer, with_mistake ? 8 : 4),
                        gemmd_operand_arg(GEMMD_ROLE_Y, buffer, 0)};
    return !gemmd_buffer_write(buffer, 4 * length, &value, sizeof value) &&
           gemmd_run(conn, &problem, args, 2) == (with_mistake ? GEMMD_OUT_OF_BOUNDS : GEMMD_OK) &&
           !gemmd_buffer_read(buffer, 0, &result, sizeof result) && !gemmd_buffer_destroy(buffer) &&
           result == (with_mistake ? 0 : value);
}

static void *make_one_shot_calls(void *argument)
{
    struct shared *shared = argument;
    int number = ++shared->next_number;

    for (int i = 1; i <= CALLS_PER_THREAD; i++)
        shared->failures += !amax_is_right((uint64_t)i, (float)(number * i), i % 7 == number);
    return NULL;
}

TEST(one_shot_calls_from_threads_do_not_disturb_each_other)
{
    struct shared shared = {0};

    run_in_threads(make_one_shot_calls, &shared);
}

static void *run_tallies(void *argument)
{
    struct shared *shared = argument;
    struct tally tally = make_tally(conn);
    gemmd_problem problem = matmul_of(GEMMD_F32, 1, 1, 1);

    for (int i = 0; i < CALLS_PER_THREAD; i++)
        shared->failures += gemmd_run(conn, &problem, tally.args, 4) != GEMMD_OK;
    shared->failures += *tally.value != CALLS_PER_THREAD;
    return NULL;
}

TEST(reads_writes_and_one_shot_calls_work_at_the_limit_of_queues)
{
    gemmd_buffer buffer = make_buffer(conn, GEMMD_DEVICE_BUFFER, 1300001);
    struct rlimit files;
    gemmd_status status;

    assert_int_equal(getrlimit(RLIMIT_NOFILE, &files), 0);
    files.rlim_cur = files.rlim_max;
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &files), 0);
    while ((status = gemmd_queue_create(conn, &(gemmd_queue){0})) == GEMMD_OK)
        ;
    assert_status(status, GEMMD_LIMIT, "queues");
    write_pattern(buffer, 1);
    assert_pattern(buffer, 1300001, 1);
    run_in_threads(run_tallies, &(struct shared){0});
    assert_pattern(buffer, 1300001, 1);
}

TEST(one_shot_calls_reuse_their_plans_and_keep_a_bounded_number)
{
    for (int i = 0; i < 10; i++)
        assert_true(amax_is_right(5, 1, false));
    assert_int_equal(daemon_count(&service, "plans"), 2); /* with the copy's */
    for (uint64_t length = 1; length <= 150; length++)
        assert_true(amax_is_right(length, 1, false));
    assert_true(daemon_reaches(&service, "plans", 64));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(requests_run_in_order_and_none_is_dropped),
        SERVICE_TEST(a_submit_waits_for_room_in_the_ring_and_not_for_a_completion),
        SERVICE_TEST(a_submit_to_a_full_queue_may_time_out_and_then_queues_nothing),
        SERVICE_TEST(a_queue_wakes_after_any_pause),
        SERVICE_TEST(poll_and_a_timeout_report_pending),
        SERVICE_TEST(the_descriptor_is_readable_when_the_request_has_finished),
        SERVICE_TEST(a_failure_cancels_what_follows_until_it_has_been_seen),
        SERVICE_TEST(an_old_failure_is_never_reported_as_success),
        SERVICE_TEST(a_release_takes_effect_after_earlier_submits),
        SERVICE_TEST(threads_share_a_queue),
        SERVICE_TEST(every_submit_that_succeeds_runs_even_if_its_queue_is_destroyed_meanwhile),
        SERVICE_TEST(one_shot_calls_from_threads_do_not_disturb_each_other),
        SERVICE_TEST(reads_writes_and_one_shot_calls_work_at_the_limit_of_queues),
        SERVICE_TEST(one_shot_calls_reuse_their_plans_and_keep_a_bounded_number),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
