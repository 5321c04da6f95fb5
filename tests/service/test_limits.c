/* What one user may have of a device. */
#include <unistd.h>

#include "tests/support/service.h"
#include "tests/support/wire_client.h"

#define CONFIG                                                                       \
    "device_memory_per_user: 6M\npinned_memory_per_user: 1M\ndescriptors_per_user: " \
    "5\nplans_per_user: 6"
#define MIB (UINT64_C(1) << 20)

static gemmd_conn connect_again(void)
{
    gemmd_conn other;

    assert_ok(daemon_connect(&service, &other));
    return other;
}

/* A release and the next buffer may come at once. */
static void check_memory(gemmd_buffer_kind kind, uint64_t limit, const char *key)
{
    gemmd_buffer first = make_buffer(conn, kind, limit / 2 + 1), second;
    gemmd_conn other = connect_again();

    assert_status(gemmd_buffer_create(other, kind, limit / 2 + 1, &second), GEMMD_LIMIT, key);
    assert_ok(gemmd_buffer_destroy(first));
    assert_status(gemmd_buffer_create(other, kind, limit + 1, &second), GEMMD_LIMIT,
                  " has 0 bytes");
    make_buffer(other, kind, limit);
    assert_ok(gemmd_disconnect(other));
}

TEST(memory_is_counted_over_all_of_a_users_connections)
{
    check_memory(GEMMD_DEVICE_BUFFER, 6 * MIB, "the device_memory_per_user of 6291456");
    check_memory(GEMMD_HOST_BUFFER, MIB, "the pinned_memory_per_user of 1048576");
}

TEST(published_memory_is_limited_too)
{
    gemmd_buffer source = make_buffer(conn, GEMMD_DEVICE_BUFFER, 3 * MIB), first, second;

    assert_ok(gemmd_buffer_publish(source, "first", NULL, &first));
    assert_status(gemmd_buffer_publish(source, "second", NULL, &second), GEMMD_LIMIT,
                  "would have published 8388608 bytes");
    assert_ok(gemmd_buffer_destroy(first));
    assert_ok(gemmd_buffer_publish(source, "second", NULL, &second));
}

TEST(queues_and_small_buffers_take_descriptors)
{
    gemmd_buffer buffer;
    gemmd_queue queue;

    for (int i = 0; i < 5; i++)
        assert_ok(gemmd_queue_create(conn, &queue));
    assert_status(gemmd_queue_create(conn, &(gemmd_queue){0}), GEMMD_LIMIT,
                  "descriptors_per_user of 5");
    assert_status(gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, 8, &buffer), GEMMD_LIMIT,
                  "descriptors_per_user");
    make_buffer(conn, GEMMD_DEVICE_BUFFER, 4 * MIB);
    assert_ok(gemmd_queue_destroy(queue));
    assert_true(daemon_reaches(&service, "queues", 4));
    make_buffer(conn, GEMMD_DEVICE_BUFFER, 8);
}

static uint64_t status_of_spare_queue(int socket, uint64_t handle)
{
    return wire_call(socket, CREATE_QUEUE, with_number(NUMBERS(handle), 4, true)).status;
}

TEST(a_connection_has_one_spare_queue_beyond_the_limit)
{
    int socket = wire_dial(service.socket.text);

    assert_int_equal(wire_call(socket, HELLO, NUMBERS(1, 1)).status, GEMMD_OK);
    for (int i = 0; i < 5; i++)
        assert_ok(gemmd_queue_create(conn, &(gemmd_queue){0}));
    assert_int_equal(status_of_spare_queue(socket, 1), GEMMD_OK);
    assert_int_equal(status_of_spare_queue(socket, 2), GEMMD_LIMIT);
    assert_int_equal(wire_call(socket, RELEASE, NUMBERS(1)).status, GEMMD_OK);
    assert_true(daemon_reaches(&service, "queues", 5));
    assert_int_equal(status_of_spare_queue(socket, 2), GEMMD_OK);
    close(socket);
}

TEST(a_sequence_counts_as_its_requests)
{
    gemmd_problem problem = matmul_of(GEMMD_F32, 1, 1, 1);
    struct tally tally = make_tally(conn);
    gemmd_request requests[5];
    gemmd_sequence sequence;
    gemmd_plan plan;

    for (size_t i = 0; i < COUNT_OF(requests); i++)
        requests[i] = (gemmd_request){tally.plan, tally.args, 4};
    assert_status(gemmd_sequence_create(conn, requests, 5, &sequence), GEMMD_LIMIT,
                  "plans_per_user of 6");
    assert_ok(gemmd_sequence_create(conn, requests, 4, &sequence));
    assert_status(gemmd_plan_create(conn, &problem, NULL, &plan), GEMMD_LIMIT, "has 6 plans");
    assert_ok(gemmd_sequence_destroy(sequence));
    for (int i = 0; i < 5; i++)
        assert_ok(gemmd_plan_create(conn, &problem, NULL, &plan));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(memory_is_counted_over_all_of_a_users_connections),
        SERVICE_TEST(published_memory_is_limited_too),
        SERVICE_TEST(queues_and_small_buffers_take_descriptors),
        SERVICE_TEST(a_connection_has_one_spare_queue_beyond_the_limit),
        SERVICE_TEST(a_sequence_counts_as_its_requests),
    };

    return RUN_SERVICE_TESTS(tests, CONFIG);
}
