#include <dirent.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/service.h"

#define MIB (UINT64_C(1) << 20)

static unsigned char written[3 * MIB], read_back[3 * MIB];
static const unsigned char zeros[3 * MIB];

static void randomise_written(void)
{
    static uint64_t random;

    for (size_t i = 0; i < sizeof written; i++)
        written[i] = (unsigned char)random_next(&random);
}

static void assert_holds(gemmd_buffer buffer, uint64_t offset, const void *data, uint64_t bytes)
{
    memset(read_back, 0x5a, bytes);
    assert_ok(gemmd_buffer_read(buffer, offset, read_back, bytes));
    assert_true(memcmp(read_back, data, bytes) == 0);
}

static int open_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;

    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

TEST(what_is_written_is_read_back_and_nothing_else_changes)
{
    static const uint64_t sizes[] = {0, 1, 4097, MIB / 2, MIB / 2 + 1, MIB, 2 * MIB + 77};

    randomise_written();
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        uint64_t bytes = sizes[i / 2];
        gemmd_buffer buffer = make_buffer(conn, GEMMD_HOST_BUFFER + i % 2, bytes + 10);

        assert_ok(gemmd_buffer_write(buffer, 3, written, bytes));
        assert_holds(buffer, 3, written, bytes);
        assert_holds(buffer, 0, zeros, 3);
        assert_holds(buffer, 3 + bytes, zeros, 7);
    }
}

TEST(a_new_buffer_is_zero_even_where_an_old_one_was)
{
    static const uint64_t sizes[] = {1000, 3 * MIB};

    randomise_written();
    make_buffer(conn, GEMMD_DEVICE_BUFFER, 1); /* keeps the shared allocation in being */
    for (size_t i = 0; i < 6; i++) {
        gemmd_buffer buffer = make_buffer(conn, GEMMD_DEVICE_BUFFER, sizes[i % 2]);

        assert_holds(buffer, 0, zeros, sizes[i % 2]);
        assert_ok(gemmd_buffer_write(buffer, 0, written, sizes[i % 2]));
        assert_ok(gemmd_buffer_destroy(buffer));
        assert_true(daemon_reaches(&service, "buffers", 2)); /* with the library's staging */
    }
}

TEST(small_buffers_share_an_allocation_and_a_descriptor_but_no_bytes)
{
    gemmd_buffer buffers[200];
    int descriptors = open_descriptors();

    randomise_written();
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffers[i] = make_buffer(conn, GEMMD_DEVICE_BUFFER, 37 * i);
    assert_int_equal(open_descriptors(), descriptors + 1);
    assert_int_equal(daemon_count(&service, "device_bytes"), 2 * MIB);
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        assert_ok(gemmd_buffer_write(buffers[i], 0, written + i, 37 * i));
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        assert_holds(buffers[i], 0, written + i, 37 * i);
        assert_ok(gemmd_buffer_destroy(buffers[i]));
    }
    assert_true(daemon_reaches(&service, "device_bytes", 0));
}

TEST(two_clients_never_share_an_allocation)
{
    gemmd_conn other;

    assert_ok(daemon_connect(&service, &other));
    make_buffer(conn, GEMMD_DEVICE_BUFFER, 16);
    make_buffer(other, GEMMD_DEVICE_BUFFER, 16);
    assert_int_equal(daemon_count(&service, "device_bytes"), 4 * MIB);
    assert_ok(gemmd_disconnect(other));
}

TEST(copies_between_all_kinds_of_buffer)
{
    randomise_written();
    for (unsigned i = 0; i < 8; i++) {
        uint64_t offset = i & 4 ? 5 : 0;
        gemmd_problem copy = {sizeof copy, GEMMD_OP_COPY, .n = 70000};
        gemmd_buffer from = make_buffer(conn, GEMMD_HOST_BUFFER + (i & 1), 70010);
        gemmd_buffer to = make_buffer(conn, GEMMD_HOST_BUFFER + (i >> 1 & 1), 70010);
        gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, from, offset),
                            gemmd_operand_arg(GEMMD_ROLE_Y, to, 0)};

        assert_ok(gemmd_buffer_write(from, 0, written, 70010));
        assert_ok(gemmd_run(conn, &copy, args, COUNT_OF(args)));
        assert_holds(to, 0, written + offset, 70000);
        assert_holds(to, 70000, zeros, 10);
    }
}

TEST(ranges_past_the_end_are_refused)
{
    for (gemmd_buffer_kind kind = GEMMD_HOST_BUFFER; kind <= GEMMD_DEVICE_BUFFER; kind++) {
        gemmd_buffer buffer = make_buffer(conn, kind, 100);

        assert_status(gemmd_buffer_write(buffer, 90, written, 11), GEMMD_OUT_OF_BOUNDS,
                      "11 bytes at offset 90 extend past the buffer's 100");
        assert_status(gemmd_buffer_read(buffer, UINT64_MAX, read_back, 2), GEMMD_OUT_OF_BOUNDS,
                      "past");
        assert_status(gemmd_buffer_read(buffer, 0, NULL, 2), GEMMD_INVALID,
                      "data must not be NULL");
        assert_holds(buffer, 0, zeros, 100);
    }
}

TEST(only_a_host_buffer_has_an_address)
{
    void *data;

    assert_status(gemmd_buffer_data(make_buffer(conn, GEMMD_DEVICE_BUFFER, 8), &data),
                  GEMMD_INVALID, "gemmd_buffer_read");
    assert_status(gemmd_buffer_create(conn, 9, 8, &(gemmd_buffer){0}), GEMMD_INVALID, "kind is 9");
}

TEST(too_much_memory_fails_that_request_alone)
{
    static const uint64_t sizes[] = {UINT64_C(1) << 44, UINT64_C(1) << 62, UINT64_MAX};
    gemmd_buffer buffer;

    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++)
        assert_status(gemmd_buffer_create(conn, GEMMD_HOST_BUFFER + i % 2, sizes[i / 2], &buffer),
                      GEMMD_NO_MEMORY, "bytes");
    assert_holds(make_buffer(conn, GEMMD_DEVICE_BUFFER, 64), 0, zeros, 64);
}

TEST(host_memory_is_charged_in_full_and_is_free_again_at_once)
{
    gemmd_buffer buffer = make_buffer(conn, GEMMD_HOST_BUFFER, 40 * MIB), second;

    assert_status(gemmd_buffer_create(conn, GEMMD_HOST_BUFFER, 40 * MIB, &second), GEMMD_NO_MEMORY,
                  "host_memory limit of 67108864");
    for (int i = 0; i < 5; i++) {
        assert_ok(gemmd_buffer_destroy(buffer));
        buffer = make_buffer(conn, GEMMD_HOST_BUFFER, 40 * MIB);
    }
}

TEST(a_client_out_of_descriptors_gets_an_error_and_leaks_nothing)
{
    struct rlimit usual, tight;
    gemmd_buffer buffer;
    gemmd_queue queue;
    int lowest_free = dup(STDERR_FILENO);

    close(lowest_free);
    getrlimit(RLIMIT_NOFILE, &usual);
    tight = (struct rlimit){(rlim_t)lowest_free, usual.rlim_max};
    setrlimit(RLIMIT_NOFILE, &tight);

    gemmd_status statuses[] = {gemmd_buffer_create(conn, GEMMD_HOST_BUFFER, 8, &buffer),
                               gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, 8, &buffer),
                               gemmd_queue_create(conn, &queue)};
    setrlimit(RLIMIT_NOFILE, &usual);
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        assert_status(statuses[i], GEMMD_NO_MEMORY, "ulimit -n");
    assert_true(daemon_reaches(&service, "buffers", 0) && daemon_reaches(&service, "queues", 0));
    assert_holds(make_buffer(conn, GEMMD_DEVICE_BUFFER, 64), 0, zeros, 64);
}

TEST(a_disconnect_closes_every_descriptor)
{
    int descriptors = open_descriptors(), fd;
    gemmd_queue queue;
    gemmd_conn other;

    assert_ok(daemon_connect(&service, &other));
    assert_ok(gemmd_queue_create(other, &queue));
    assert_ok(gemmd_queue_fd(queue, &fd));
    assert_holds(make_buffer(other, GEMMD_DEVICE_BUFFER, MIB), 0, zeros, MIB);
    assert_ok(gemmd_disconnect(other));
    assert_int_equal(open_descriptors(), descriptors);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(what_is_written_is_read_back_and_nothing_else_changes),
        SERVICE_TEST(a_new_buffer_is_zero_even_where_an_old_one_was),
        SERVICE_TEST(small_buffers_share_an_allocation_and_a_descriptor_but_no_bytes),
        SERVICE_TEST(two_clients_never_share_an_allocation),
        SERVICE_TEST(copies_between_all_kinds_of_buffer),
        SERVICE_TEST(ranges_past_the_end_are_refused),
        SERVICE_TEST(only_a_host_buffer_has_an_address),
        SERVICE_TEST(too_much_memory_fails_that_request_alone),
        SERVICE_TEST(host_memory_is_charged_in_full_and_is_free_again_at_once),
        SERVICE_TEST(a_client_out_of_descriptors_gets_an_error_and_leaks_nothing),
        SERVICE_TEST(a_disconnect_closes_every_descriptor),
    };

    return RUN_SERVICE_TESTS(tests, "host_memory: 64MiB\n");
}
