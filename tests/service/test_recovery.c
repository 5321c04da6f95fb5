/* A client's handles and data across the end of its worker, or of the whole daemon. */
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gemmd/foreign.h>

#include "tests/support/restarts.h"
#include "tests/support/sharing.h"
#include "tests/support/tuned_service.h"

/* No test is to fail because the machine is busy. */
#define AMPLE_MS 120000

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

static gemmd_queue make_queue(void)
{
    gemmd_queue queue;

    assert_ok(gemmd_queue_create(conn, &queue));
    return queue;
}

static gemmd_status run_tally(gemmd_queue queue, const struct tally *tally)
{
    return gemmd_wait(queue, submit_tally(queue, tally), GEMMD_FOREVER);
}

/* Its first and last words say which it is. */
static gemmd_buffer make_marked(gemmd_buffer_kind kind, uint64_t bytes, uint64_t mark)
{
    gemmd_buffer buffer = make_buffer(conn, kind, bytes);

    assert_ok(gemmd_buffer_write(buffer, 0, &mark, sizeof mark));
    assert_ok(gemmd_buffer_write(buffer, bytes - sizeof mark, &mark, sizeof mark));
    return buffer;
}

/* By way of the device, even for a host buffer. */
static uint64_t word_at(gemmd_buffer buffer, uint64_t offset)
{
    gemmd_problem copy = {sizeof copy, GEMMD_OP_COPY, .n = sizeof(uint64_t)};
    gemmd_buffer to = make_buffer(conn, GEMMD_HOST_BUFFER, sizeof(uint64_t));
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, buffer, offset),
                        gemmd_operand_arg(GEMMD_ROLE_Y, to, 0)};
    uint64_t word;

    assert_ok(gemmd_run(conn, &copy, args, 2));
    assert_ok(gemmd_buffer_read(to, 0, &word, sizeof word));
    assert_ok(gemmd_buffer_destroy(to));
    return word;
}

TEST(buffers_keep_their_contents_and_new_ones_keep_clear_of_them)
{
    static const uint64_t sizes[] = {8, 300000, 3 << 20, 4096, 500000};
    gemmd_buffer buffers[(UPSET_COUNT + 1) * 2 * COUNT_OF(sizes)];
    size_t count = 0;

    for (enum upset upset = 0; upset <= UPSET_COUNT; upset++) {
        gemmd_buffer gap = make_marked(GEMMD_DEVICE_BUFFER, 1000, 99);

        for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++, count++)
            buffers[count] = make_marked(i % 2 ? GEMMD_HOST_BUFFER : GEMMD_DEVICE_BUFFER,
                                         sizes[count % COUNT_OF(sizes)], count + 100);
        assert_ok(gemmd_buffer_destroy(gap));
        if (upset < UPSET_COUNT)
            upset_daemon(&service, upset);
        assert_int_equal(word_at(make_buffer(conn, GEMMD_DEVICE_BUFFER, 1000), 0), 0);
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(word_at(buffers[i], 0), i + 100);
            assert_int_equal(word_at(buffers[i], sizes[i % COUNT_OF(sizes)] - 8), i + 100);
        }
    }
    assert_ok(gemmd_disconnect(conn));
    assert_true(daemon_reaches(&service, "device_bytes", 0));
}

TEST(plans_queues_and_sequences_go_on_working)
{
    struct tally tally = make_tally(conn), recorded = make_tally(conn);
    gemmd_problem problem = matmul_of(GEMMD_F32, 1, 1, 1);
    gemmd_plan_options pinned = {sizeof pinned};
    gemmd_queue queue = make_queue();
    gemmd_sequence sequence;
    struct name solution;
    gemmd_ticket ticket;

    assert_ok(gemmd_plan_solution(tally.plan, service.kind != ON_CPU, &pinned.solution));
    COPY_TEXT(solution.text, pinned.solution);
    assert_ok(gemmd_plan_create(conn, &problem, &pinned, &tally.plan));
    recorded.args[3].buffer = recorded.args[2].buffer = tally.buffer;
    assert_ok(gemmd_sequence_create(conn, &(gemmd_request){recorded.plan, recorded.args, 4}, 1,
                                    &sequence));
    assert_ok(gemmd_plan_destroy(recorded.plan));
    assert_ok(gemmd_buffer_destroy(recorded.buffer));
    for (enum upset upset = 0; upset < UPSET_COUNT; upset++) {
        upset_daemon(&service, upset);

        uint64_t runs = daemon_count(&service, solution.text);
        assert_ok(run_tally(queue, &tally));
        assert_int_equal(daemon_count(&service, solution.text), runs + 1);
        assert_ok(gemmd_replay(queue, sequence, NULL, 0, &ticket));
        assert_ok(gemmd_wait(queue, ticket, GEMMD_FOREVER));
        assert_int_equal(ticket, 2 * (upset + 1));
        assert_true(*tally.value == (float)ticket);
    }
    assert_ok(gemmd_sequence_destroy(sequence));
    assert_true(daemon_reaches(&service, "buffers", 1));
}

TEST(what_the_worker_had_taken_is_interrupted_and_never_run_again)
{
    struct tally tally = make_tally(conn);
    gemmd_queue queue = make_queue(), other = make_queue();

    for (enum upset upset = KILL_WORKER; upset <= KILL_DAEMON; upset++) {
        gemmd_ticket done = submit_tally(queue, &tally), gate, waiting;

        assert_ok(gemmd_wait(queue, done, GEMMD_FOREVER));
        assert_ok(gemmd_submit_gate(queue, 1, &gate));

        gemmd_ticket behind = submit_tally(queue, &tally);
        assert_ok(gemmd_buffer_destroy(make_buffer(conn, GEMMD_HOST_BUFFER, 1)));
        upset_daemon(&service, upset);
        assert_ok(gemmd_submit_await(other, (gemmd_event){queue, behind}, &waiting));
        assert_status(gemmd_wait(other, waiting, GEMMD_FOREVER), GEMMD_INTERRUPTED,
                      "it waited for");
        assert_status(run_tally(queue, &tally), GEMMD_CANCELLED, "outputs are undefined");
        assert_status(gemmd_wait(queue, gate, 0), GEMMD_INTERRUPTED, "the worker ended");
        assert_status(gemmd_wait(queue, behind, 0), GEMMD_INTERRUPTED, "the worker ended");
        assert_ok(gemmd_wait(queue, done, 0));
        assert_ok(run_tally(queue, &tally));
        assert_true(*tally.value == 2 * (float)(upset + 1));
    }
}

TEST(what_no_worker_had_seen_runs_once_even_if_its_handles_are_gone)
{
    struct tally tally = make_tally(conn), doomed = make_tally(conn);
    gemmd_queue queue = make_queue();
    gemmd_ticket last = 0;

    doomed.args[3].buffer = doomed.args[2].buffer = tally.buffer;
    freeze(daemon_worker(&service));
    for (int i = 0; i < 50; i++)
        last = submit_tally(queue, &doomed);
    upset_daemon(&service, KILL_WORKER);
    assert_ok(gemmd_buffer_destroy(doomed.buffer));
    assert_ok(gemmd_plan_destroy(doomed.plan));
    assert_ok(gemmd_wait(queue, last, GEMMD_FOREVER));
    assert_true(*tally.value == 50);
    assert_true(daemon_reaches(&service, "buffers", 1));
}

TEST(a_failure_that_was_not_seen_still_cancels)
{
    struct tally tally = make_tally(conn), wrong = tally;
    gemmd_queue queue = make_queue();

    wrong.args[0].value = 4096;

    gemmd_ticket failed = submit_tally(queue, &wrong);
    assert_true(daemon_reaches(&service, "errors", 1));
    upset_daemon(&service, RESTART_DAEMON);
    assert_status(run_tally(queue, &tally), GEMMD_CANCELLED, "past the end");
    assert_status(gemmd_wait(queue, failed, 0), GEMMD_OUT_OF_BOUNDS, "past the end");
    assert_ok(run_tally(queue, &tally));
    assert_true(*tally.value == 1);
}

static gemmd_buffer publish_mark(uint64_t mark)
{
    gemmd_publish_options replacing = {sizeof replacing, GEMMD_PUBLISH_REPLACE};
    gemmd_buffer published;

    assert_ok(
        gemmd_buffer_publish(make_marked(GEMMD_HOST_BUFFER, 8, mark), "w", &replacing, &published));
    return published;
}

TEST(published_buffers_come_back_by_id_or_are_lost)
{
    gemmd_buffer replaced = publish_mark(1), present = publish_mark(2), again;
    struct tally tally = make_tally(conn), reading = tally;
    gemmd_queue queue = make_queue();
    gemmd_sequence sequence;
    uint64_t word;

    reading.args[0].buffer = present;
    assert_ok(
        gemmd_sequence_create(conn, &(gemmd_request){tally.plan, reading.args, 4}, 1, &sequence));
    upset_daemon(&service, KILL_WORKER);
    assert_int_equal(word_at(replaced, 0), 1);
    assert_int_equal(word_at(present, 0), 2);

    upset_daemon(&service, KILL_DAEMON);
    again = publish_mark(3);
    assert_status(gemmd_buffer_read(present, 0, &word, 8), GEMMD_LOST, "could not be restored");
    assert_status(gemmd_replay(queue, sequence, NULL, 0, NULL), GEMMD_LOST, "sequence");
    assert_ok(run_tally(queue, &tally));
    assert_ok(gemmd_buffer_destroy(present));
    assert_int_equal(word_at(again, 0), 3);
}

TEST(a_sequence_alone_keeps_a_published_buffer_through_a_restart)
{
    const float one = 1;
    uint64_t mark = 0;
    struct tally tally = make_tally(conn);
    gemmd_queue queue = make_queue();
    gemmd_sequence sequence;
    gemmd_ticket ticket;

    memcpy(&mark, &one, sizeof one);
    tally.args[0] = gemmd_operand_arg(GEMMD_ROLE_A, publish_mark(mark), 0);
    assert_ok(
        gemmd_sequence_create(conn, &(gemmd_request){tally.plan, tally.args, 4}, 1, &sequence));
    assert_ok(gemmd_buffer_destroy(tally.args[0].buffer));
    upset_daemon(&service, KILL_WORKER);
    assert_ok(gemmd_replay(queue, sequence, NULL, 0, &ticket));
    assert_ok(gemmd_wait(queue, ticket, GEMMD_FOREVER));
    assert_true(*tally.value == 1);
}

static gemmd_status publish_lost_one(gemmd_buffer lost)
{
    return gemmd_buffer_publish(lost, "copy", NULL, &(gemmd_buffer){0});
}

static gemmd_status read_lost_one(gemmd_buffer lost)
{
    return gemmd_buffer_read(lost, 0, &(uint64_t){0}, 8);
}

/* Here the program has not noticed the restart yet, so the call itself begins the recovery. */
TEST(what_is_lost_says_so_from_the_first_call)
{
    gemmd_status (*const calls[])(gemmd_buffer) = {read_lost_one, publish_lost_one};
    struct tally tally = make_tally(conn), reading = tally;
    gemmd_queue queue = make_queue();
    gemmd_sequence sequence;
    gemmd_ticket ticket;

    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        gemmd_buffer lost = publish_mark(1);

        assert_ok(calls[i](lost));
        upset_daemon(&service, KILL_DAEMON);
        assert_status(calls[i](lost), GEMMD_LOST, "did not outlive");
    }

    reading.args[0].buffer = publish_mark(1);
    upset_daemon(&service, KILL_DAEMON);

    gemmd_ticket before = submit_tally(queue, &tally), failed = submit_tally(queue, &reading);
    assert_status(run_tally(queue, &tally), GEMMD_CANCELLED, "could not be restored");
    assert_status(gemmd_poll(queue, failed), GEMMD_LOST, "could not be restored");
    assert_ok(gemmd_poll(queue, before));

    reading.args[0].buffer = publish_mark(1);
    assert_ok(
        gemmd_sequence_create(conn, &(gemmd_request){tally.plan, reading.args, 4}, 1, &sequence));
    upset_daemon(&service, KILL_DAEMON);
    assert_ok(gemmd_replay(queue, sequence, NULL, 0, &ticket));
    assert_status(gemmd_wait(queue, ticket, GEMMD_FOREVER), GEMMD_LOST, "sequence");
}

/* It stops itself with two buffers open, of which one has lost its name. */
static pid_t start_stopped_reader(void)
{
    pid_t pid = fork_child();

    if (pid != 0) {
        assert_int_equal(waitpid(pid, &(int){0}, WUNTRACED), pid);
        return pid;
    }
    conn = connect_recovering(&service, AMPLE_MS);

    gemmd_buffer replaced = publish_mark(1), named = publish_mark(2);
    raise(SIGSTOP);
    assert_int_equal(word_at(replaced, 0), 1);
    assert_int_equal(word_at(named, 0), 2);
    _exit(EXIT_SUCCESS);
}

TEST(published_buffers_last_exactly_as_long_as_a_stopped_reader_lives)
{
    static const int signals[] = {SIGCONT, SIGKILL};

    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        pid_t reader = start_stopped_reader();

        upset_daemon(&service, KILL_WORKER);
        await_published_count(2);
        kill(reader, signals[i]);
        assert_int_equal(await_process(reader), signals[i] == SIGCONT ? 0 : 128 + SIGKILL);
        await_published_count(0);
    }
    assert_true(daemon_reaches(&service, "device_bytes", 0));
}

TEST(a_reader_that_lets_go_after_a_restart_frees_the_buffer_at_once)
{
    gemmd_buffer closed = publish_mark(1), open = publish_mark(2);

    upset_daemon(&service, KILL_WORKER);
    assert_ok(gemmd_buffer_destroy(closed));
    await_published_count(1);
    assert_int_equal(word_at(open, 0), 2);
    upset_daemon(&service, KILL_WORKER);
    assert_ok(gemmd_disconnect(conn));
    await_published_count(0);
}

struct loader {
    pthread_t thread;
    sem_t has_begun, may_finish;
    gemmd_buffer buffer;
    gemmd_status status;
};

static gemmd_status load_when_told(gemmd_buffer buffer, void *context)
{
    struct loader *loader = context;

    sem_post(&loader->has_begun);
    sem_wait(&loader->may_finish);
    return gemmd_buffer_write(buffer, 0, &(uint64_t){7}, 8);
}

static void *open_or_load(void *context)
{
    struct loader *loader = context;

    loader->status =
        gemmd_buffer_open_or_load(conn, "w", 8, load_when_told, loader, NULL, &loader->buffer);
    return NULL;
}

static void begin_loading(struct loader *loader)
{
    sem_init(&loader->has_begun, 0, 0);
    sem_init(&loader->may_finish, 0, 0);
    assert_int_equal(pthread_create(&loader->thread, NULL, open_or_load, loader), 0);
    sem_wait(&loader->has_begun);
}

/* The first one's claim ends with the worker, or with the removal of the name. */
TEST(two_threads_that_both_load_one_name_both_open_it)
{
    for (unsigned round = 0; round < 4; round++) {
        struct loader loaders[2];

        begin_loading(&loaders[0]);
        if (round < 2)
            upset_daemon(&service, KILL_WORKER);
        else
            assert_ok(gemmd_buffer_unpublish(conn, "w"));
        begin_loading(&loaders[1]);
        for (unsigned i = 0; i < 2; i++) {
            struct loader *loader = &loaders[(round + i) % 2];

            sem_post(&loader->may_finish);
            pthread_join(loader->thread, NULL);
            assert_int_equal(loader->status, GEMMD_OK);
            assert_int_equal(word_at(loader->buffer, 0), 7);
        }
        assert_int_equal(info_of(loaders[0].buffer).published_id,
                         info_of(loaders[1].buffer).published_id);
        assert_ok(gemmd_buffer_unpublish(conn, "w"));
    }
}

TEST(a_client_goes_back_to_its_own_gpu_among_those_of_one_uuid)
{
    gemmd_connect_options options = {sizeof options, 0, service.socket.text, "gpu:1",
                                     .recovery_ms = AMPLE_MS};

    if (service.kind != ON_HIPSIM)
        skip();
    assert_ok(gemmd_disconnect(conn));
    setenv("HIPSIM_DEVICES", "2", 1);
    setenv("HIPSIM_NO_UUIDS", "1", 1);
    upset_daemon(&service, RESTART_DAEMON);
    assert_ok(gemmd_connect(&options, &conn));

    /* The counters are those of gpu:0. */
    gemmd_buffer buffer = make_marked(GEMMD_DEVICE_BUFFER, 8, 5);
    for (unsigned is_swapped = 0; is_swapped <= 1; is_swapped++) {
        setenv("HIP_VISIBLE_DEVICES", is_swapped ? "1,0" : "0,1", 1);
        upset_daemon(&service, RESTART_DAEMON);
        assert_int_equal(word_at(buffer, 0), 5);
        assert_int_equal(daemon_count(&service, "clients"), is_swapped);
    }
    unsetenv("HIPSIM_DEVICES");
    unsetenv("HIPSIM_NO_UUIDS");
    unsetenv("HIP_VISIBLE_DEVICES");
}

struct counter {
    pthread_t thread;
    atomic_bool should_stop;
    atomic_uint count;
    gemmd_status status;
    struct tally tally;
};

/* With several requests in flight, and an object coming and going. */
static gemmd_status count_some(struct counter *counter, gemmd_queue queue)
{
    gemmd_ticket last = 0;
    gemmd_buffer buffer;

    for (int i = 0; i < 5; i++)
        TRY(gemmd_submit(queue, counter->tally.plan, counter->tally.args, 4, &last));
    TRY(gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, 8, &buffer));
    TRY(gemmd_buffer_write(buffer, 0, &last, 8));
    TRY(gemmd_buffer_destroy(buffer));
    TRY(gemmd_wait(queue, last, GEMMD_FOREVER));
    counter->count += 5;
    return GEMMD_OK;
}

static void *keep_counting(void *context)
{
    struct counter *counter = context;
    gemmd_queue queue;

    counter->status = gemmd_queue_create(conn, &queue);
    while (counter->status == GEMMD_OK && !counter->should_stop)
        counter->status = count_some(counter, queue);
    if (counter->status != GEMMD_OK)
        print_error("%s\n", gemmd_last_error());
    counter->should_stop = true;
    return NULL;
}

TEST(a_planned_restart_interrupts_nothing)
{
    static struct counter counters[3];

    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        counters[i].tally = make_tally(conn);
        assert_int_equal(pthread_create(&counters[i].thread, NULL, keep_counting, &counters[i]), 0);
    }
    for (int round = 0; round < (service.kind == ON_GPU ? 2 : 8); round++) {
        for (unsigned before = counters->count;
             counters->count < before + 20 && !counters->should_stop;)
            usleep(1000);
        upset_daemon(&service, RESTART_DAEMON);
    }
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        counters[i].should_stop = true;
        pthread_join(counters[i].thread, NULL);
        assert_int_equal(counters[i].status, GEMMD_OK);
        assert_true(*counters[i].tally.value == (float)counters[i].count);
    }
}

TEST(an_event_loop_is_woken_and_timeouts_hold_meanwhile)
{
    struct tally tally = make_tally(conn);
    struct pollfd watch = {.events = POLLIN};
    gemmd_queue queue = make_queue();

    assert_ok(gemmd_queue_fd(queue, &watch.fd));
    signal_daemon(&service, SIGTERM);

    gemmd_ticket ticket = submit_tally(queue, &tally);
    assert_status(gemmd_wait(queue, ticket, 50), GEMMD_PENDING, "");
    assert_status(gemmd_poll(queue, ticket), GEMMD_PENDING, "");
    assert_int_equal(poll(&watch, 1, 50), 0);
    daemon_launch(&service);
    while (gemmd_poll(queue, ticket) == GEMMD_PENDING)
        assert_int_equal(poll(&watch, 1, AMPLE_MS), 1);
    assert_true(*tally.value == 1);
}

TEST(a_daemon_that_stays_away_ends_only_a_connection_that_does_not_recover)
{
    gemmd_connect_options options = {sizeof options, 0, service.socket.text, .recovery_ms = -2};
    gemmd_conn hasty = connect_recovering(&service, 50), never;

    assert_status(gemmd_connect(&options, &never), GEMMD_INVALID, "recovery_ms");
    options.recovery_ms = 0;
    setenv("GEMMD_RECOVERY_MS", "soon", 1);
    assert_status(gemmd_connect(&options, &never), GEMMD_INVALID, "GEMMD_RECOVERY_MS is \"soon\"");
    setenv("GEMMD_RECOVERY_MS", "0", 1);
    assert_ok(gemmd_connect(&options, &never));
    unsetenv("GEMMD_RECOVERY_MS");

    struct tally tally = make_tally(hasty);
    gemmd_buffer buffer = make_buffer(hasty, GEMMD_DEVICE_BUFFER, 1000);
    gemmd_queue queue;

    write_pattern(buffer, 1);
    assert_ok(gemmd_queue_create(hasty, &queue));
    signal_daemon(&service, SIGTERM);
    for (int calls = 0; calls < 3; calls++) {
        assert_status(gemmd_queue_create(hasty, &(gemmd_queue){0}), GEMMD_INTERRUPTED,
                      "did not come back within 50 ms: ");
        assert_status(run_tally(queue, &tally), GEMMD_INTERRUPTED, "did not come back");
    }
    daemon_launch(&service);

    /* A busy machine may need more than one round of 50 ms. */
    gemmd_status status = GEMMD_INTERRUPTED;
    for (int tries = 0; status == GEMMD_INTERRUPTED && tries < 400; tries++)
        status = run_tally(queue, &tally);
    assert_ok(status);
    assert_pattern(buffer, 1000, 1);
    assert_status(gemmd_queue_create(never, &(gemmd_queue){0}), GEMMD_INTERRUPTED,
                  "does not recover");
    assert_true(*tally.value == 1);
    assert_ok(gemmd_disconnect(hasty));
    assert_ok(gemmd_disconnect(never));
}

static gemmd_conn connect_as(uid_t uid)
{
    assert_int_equal(seteuid(uid), 0);

    gemmd_conn made = connect_recovering(&service, AMPLE_MS);
    assert_int_equal(seteuid(0), 0);
    return made;
}

static void fill_device(gemmd_conn on)
{
    gemmd_status status;
    gemmd_buffer buffer;

    for (uint64_t bytes = 256 << 20; bytes >= 2 << 20; bytes /= 2)
        while ((status = gemmd_buffer_create(on, GEMMD_DEVICE_BUFFER, bytes, &buffer)) == GEMMD_OK)
            ;
    assert_status(status, GEMMD_NO_MEMORY, "");
}

/* The other user has no limit, so that no allocation is left. */
TEST(memory_comes_back_to_a_device_that_another_user_has_filled)
{
    const uid_t holder = 61001, filler = 61002;
    const uint64_t bytes = 16 << 20;

    if (service.kind == ON_GPU)
        skip();
    if (geteuid() != 0)
        skip_because("only root can be another user");
    assert_ok(gemmd_disconnect(conn));
    assert_int_equal(chmod(service.folder, 0711), 0);
    daemon_configure(&service, "restart_delay: 1ms\nsocket_mode: 0666\nhost_memory: 256MiB\n"
                               "allow_users: [61001, 61002]\ndevice_memory_per_user: 0\n");
    upset_daemon(&service, RESTART_DAEMON);
    conn = connect_as(holder);

    gemmd_buffer own = make_buffer(conn, GEMMD_DEVICE_BUFFER, bytes);
    gemmd_buffer published = publish_pattern(conn, "w", bytes, 2, 0);
    write_pattern(own, 1);
    upset_daemon(&service, KILL_WORKER);

    gemmd_conn other = connect_as(filler);
    fill_device(other);
    assert_int_equal(seteuid(holder), 0);

    gemmd_status status = gemmd_buffer_read(own, 0, &(char){0}, 1);
    assert_int_equal(seteuid(0), 0);
    assert_ok(status);
    assert_pattern(published, bytes, 2);
    assert_ok(gemmd_disconnect(other));
    assert_pattern(own, bytes, 1);
}

#define RECOVERY_TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RECOVERY_TEST(buffers_keep_their_contents_and_new_ones_keep_clear_of_them),
        RECOVERY_TEST(plans_queues_and_sequences_go_on_working),
        RECOVERY_TEST(what_the_worker_had_taken_is_interrupted_and_never_run_again),
        RECOVERY_TEST(what_no_worker_had_seen_runs_once_even_if_its_handles_are_gone),
        RECOVERY_TEST(a_failure_that_was_not_seen_still_cancels),
        RECOVERY_TEST(published_buffers_come_back_by_id_or_are_lost),
        RECOVERY_TEST(a_sequence_alone_keeps_a_published_buffer_through_a_restart),
        RECOVERY_TEST(what_is_lost_says_so_from_the_first_call),
        RECOVERY_TEST(published_buffers_last_exactly_as_long_as_a_stopped_reader_lives),
        RECOVERY_TEST(a_reader_that_lets_go_after_a_restart_frees_the_buffer_at_once),
        RECOVERY_TEST(two_threads_that_both_load_one_name_both_open_it),
        RECOVERY_TEST(a_client_goes_back_to_its_own_gpu_among_those_of_one_uuid),
        RECOVERY_TEST(a_planned_restart_interrupts_nothing),
        RECOVERY_TEST(an_event_loop_is_woken_and_timeouts_hold_meanwhile),
        RECOVERY_TEST(a_daemon_that_stays_away_ends_only_a_connection_that_does_not_recover),
        RECOVERY_TEST(memory_comes_back_to_a_device_that_another_user_has_filled),
    };

    require_device();
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
