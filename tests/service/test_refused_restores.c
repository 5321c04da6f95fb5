/* A refusal that passes loses nothing. The daemon's limits refuse plans and connections here. It
 * refuses a buffer only when it is itself short of something, so this program is linked so that it
 * can play that refusal, and a shortage of threads. */
#include <errno.h>

#include "client-lib/src/error.h"
#include "tests/support/restarts.h"
#include "tests/support/sharing.h"
#include "tests/support/tuned_service.h"

#define AMPLE_MS 120000
#define BYTES 1000

/* The handle of a buffer that is not to be restored, or all of them. */
#define EVERY_BUFFER UINT64_MAX
static _Atomic uint64_t refused;

static atomic_int threads_to_refuse;

gemmd_status __real_link_call(struct link *link, Gemmd__Request *request, int fd,
                              Gemmd__Reply__BodyCase expected, struct answer *answer);
gemmd_status __wrap_link_call(struct link *link, Gemmd__Request *request, int fd,
                              Gemmd__Reply__BodyCase expected, struct answer *answer);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*body)(void *), void *context);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*body)(void *), void *context);

static uint64_t handle_restored_by(const Gemmd__Request *request)
{
    if (request->body_case == GEMMD__REQUEST__BODY_CREATE_BUFFER && request->create_buffer->restore)
        return request->create_buffer->handle;
    if (request->body_case == GEMMD__REQUEST__BODY_OPEN && request->open->id)
        return request->open->handle;
    return 0;
}

gemmd_status __wrap_link_call(struct link *link, Gemmd__Request *request, int fd,
                              Gemmd__Reply__BodyCase expected, struct answer *answer)
{
    uint64_t handle = handle_restored_by(request);

    if (!handle || (refused != handle && refused != EVERY_BUFFER))
        return __real_link_call(link, request, fd, expected, answer);
    *answer = (struct answer){0};
    return FAIL(GEMMD_NO_MEMORY, "the test refuses it");
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*body)(void *), void *context)
{
    if (threads_to_refuse == 0)
        return __real_pthread_create(thread, attributes, body, context);
    threads_to_refuse--;
    return EAGAIN;
}

static gemmd_buffer make_patterned(uint64_t seed)
{
    gemmd_buffer buffer = make_buffer(conn, GEMMD_DEVICE_BUFFER, BYTES);

    write_pattern(buffer, seed);
    return buffer;
}

static gemmd_status read_some(gemmd_buffer buffer)
{
    return gemmd_buffer_read(buffer, 0, &(char){0}, 1);
}

static void restart_with(const char *config)
{
    daemon_configure(&service, config);
    upset_daemon(&service, RESTART_DAEMON);
}

TEST(a_buffer_of_any_kind_is_taken_back_when_there_is_room_again)
{
    gemmd_buffer own = make_patterned(1), published = publish_pattern(conn, "w", BYTES, 2, 0);
    struct tally tally = make_tally(conn);
    gemmd_queue queue;

    assert_ok(gemmd_queue_create(conn, &queue));
    refused = EVERY_BUFFER;
    for (int restarts = 0; restarts < 2; restarts++) {
        upset_daemon(&service, KILL_WORKER);
        assert_status(read_some(own), GEMMD_NO_MEMORY, "is intact");
        assert_status(read_some(published), GEMMD_NO_MEMORY, "the test refuses it");
        assert_status(gemmd_submit(queue, tally.plan, tally.args, 4, NULL), GEMMD_NO_MEMORY,
                      "is intact");
    }
    refused = 0;
    assert_pattern(own, BYTES, 1);
    assert_pattern(published, BYTES, 2);
    assert_ok(gemmd_wait(queue, submit_tally(queue, &tally), GEMMD_FOREVER));
    assert_true(*tally.value == 1);
    assert_ok(gemmd_buffer_destroy(published));
    await_published_count(0);
}

TEST(a_request_that_was_on_its_way_reports_the_refusal)
{
    struct tally tally = make_tally(conn);
    gemmd_queue queue;

    assert_ok(gemmd_queue_create(conn, &queue));
    refused = tally.buffer.id;
    upset_daemon(&service, KILL_WORKER);
    assert_status(gemmd_wait(queue, submit_tally(queue, &tally), GEMMD_FOREVER), GEMMD_NO_MEMORY,
                  "is intact");
    refused = 0;
    assert_ok(gemmd_wait(queue, submit_tally(queue, &tally), GEMMD_FOREVER));
    assert_true(*tally.value == 1);
}

TEST(a_new_buffer_takes_neither_the_allocation_id_nor_the_place_of_a_refused_one)
{
    gemmd_buffer first = make_patterned(1);

    refused = first.id;
    upset_daemon(&service, KILL_WORKER);

    gemmd_buffer in_another_allocation = make_patterned(2);
    refused = 0;
    assert_pattern(first, BYTES, 1);

    gemmd_buffer beside_it = make_patterned(3);
    refused = beside_it.id;
    upset_daemon(&service, KILL_WORKER);
    assert_pattern(first, BYTES, 1);
    refused = 0;
    for (uint64_t seed = 4; seed < 8; seed++)
        make_patterned(seed);
    assert_pattern(in_another_allocation, BYTES, 2);
    assert_pattern(beside_it, BYTES, 3);
}

TEST(a_plan_and_its_sequence_are_made_again_once_the_limit_allows)
{
    struct tally hogs[] = {make_tally(conn), make_tally(conn), make_tally(conn)};
    struct tally tally = make_tally(conn);
    gemmd_sequence sequence;
    gemmd_ticket ticket;
    gemmd_queue queue;

    assert_ok(gemmd_queue_create(conn, &queue));
    assert_ok(
        gemmd_sequence_create(conn, &(gemmd_request){tally.plan, tally.args, 4}, 1, &sequence));
    restart_with("plans_per_user: 3");
    assert_ok(gemmd_replay(queue, sequence, NULL, 0, &ticket));
    assert_status(gemmd_wait(queue, ticket, GEMMD_FOREVER), GEMMD_LIMIT, "plans_per_user");

    unsigned refusals = gemmd_plan_solution(tally.plan, 0, &(const char *){0}) == GEMMD_LIMIT;
    for (size_t i = 0; i < COUNT_OF(hogs); i++)
        refusals += gemmd_plan_solution(hogs[i].plan, 0, &(const char *){0}) == GEMMD_LIMIT;
    assert_int_equal(refusals, 1);
    for (size_t i = 0; i < COUNT_OF(hogs); i++)
        assert_ok(gemmd_plan_destroy(hogs[i].plan));
    assert_ok(gemmd_replay(queue, sequence, NULL, 0, &ticket));
    assert_ok(gemmd_wait(queue, ticket, GEMMD_FOREVER));
    assert_true(*tally.value == 1);
}

TEST(the_librarys_own_plans_and_pinned_memory_are_never_why_a_call_fails)
{
    gemmd_buffer buffer;

    restart_with("plans_per_user: 2\npinned_memory_per_user: 4KiB");
    buffer = make_patterned(1);
    assert_pattern(buffer, BYTES, 1);
    for (uint64_t bytes = 1; bytes <= 5; bytes++) {
        gemmd_problem copy = {sizeof copy, GEMMD_OP_COPY, .n = bytes};
        gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, buffer, 0),
                            gemmd_operand_arg(GEMMD_ROLE_Y, buffer, 512)};

        assert_ok(gemmd_run(conn, &copy, args, 2));
    }
}

TEST(a_connection_that_is_refused_for_longer_than_it_tries_comes_back_later)
{
    gemmd_queue queue;
    gemmd_conn other;

    assert_ok(gemmd_disconnect(conn));
    conn = connect_recovering(&service, 200);

    gemmd_buffer buffer = make_patterned(1);
    struct tally tally = make_tally(conn);
    assert_ok(gemmd_queue_create(conn, &queue));
    restart_with("connections_per_user: 1");
    assert_ok(daemon_connect(&service, &other));
    assert_status(gemmd_wait(queue, submit_tally(queue, &tally), GEMMD_FOREVER), GEMMD_INTERRUPTED,
                  "did not come back within 200 ms");
    assert_status(gemmd_queue_create(conn, &(gemmd_queue){0}), GEMMD_INTERRUPTED,
                  "did not come back");
    assert_ok(gemmd_disconnect(other));

    /* A busy machine may need more than one round of 200 ms. */
    gemmd_status status = GEMMD_INTERRUPTED;
    for (int tries = 0; status == GEMMD_INTERRUPTED && tries < 100; tries++)
        status = gemmd_wait(queue, submit_tally(queue, &tally), GEMMD_FOREVER);
    assert_ok(status);
    assert_true(*tally.value == 1);
    assert_pattern(buffer, BYTES, 1);
}

TEST(a_shortage_of_threads_only_delays_the_recovery)
{
    gemmd_buffer buffer = make_patterned(1);

    upset_daemon(&service, KILL_WORKER);
    threads_to_refuse = 4;
    assert_status(gemmd_queue_create(conn, &(gemmd_queue){0}), GEMMD_INTERRUPTED, "no thread");
    assert_true(threads_to_refuse > 0);
    assert_pattern(buffer, BYTES, 1);
}

static int start(void **state)
{
    (void)state;
    refused = 0;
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

#define REFUSAL_TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        REFUSAL_TEST(a_buffer_of_any_kind_is_taken_back_when_there_is_room_again),
        REFUSAL_TEST(a_request_that_was_on_its_way_reports_the_refusal),
        REFUSAL_TEST(a_new_buffer_takes_neither_the_allocation_id_nor_the_place_of_a_refused_one),
        REFUSAL_TEST(a_plan_and_its_sequence_are_made_again_once_the_limit_allows),
        REFUSAL_TEST(the_librarys_own_plans_and_pinned_memory_are_never_why_a_call_fails),
        REFUSAL_TEST(a_connection_that_is_refused_for_longer_than_it_tries_comes_back_later),
        REFUSAL_TEST(a_shortage_of_threads_only_delays_the_recovery),
    };

    require_device();
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
