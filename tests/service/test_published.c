/* Published buffers on one device, for one user. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client-lib/gemmctl/base/ask.h"
#include "client-lib/src/published.h"
#include "tests/support/sharing.h"
#include "tests/support/wire_client.h"

#define BYTES 3000001
#define ALLOCATED (4 << 20)

static gemmd_conn connect_again(void)
{
    gemmd_conn other;

    assert_ok(daemon_connect(&service, &other));
    return other;
}

static void assert_absent(const char *name)
{
    gemmd_buffer buffer;

    assert_status(gemmd_buffer_open(conn, name, NULL, &buffer), GEMMD_BAD_HANDLE,
                  "no buffer named");
}

TEST(it_is_a_copy_of_either_kind_of_buffer_and_of_any_size)
{
    static const uint64_t sizes[] = {0, 1, BYTES};
    gemmd_publish_options options = {sizeof options, .description = "bf16 (2, 3) \xc2\xb5"};
    gemmd_conn reader = connect_again();
    gemmd_buffer published;

    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        gemmd_buffer source =
            make_buffer(conn, i % 2 ? GEMMD_HOST_BUFFER : GEMMD_DEVICE_BUFFER, sizes[i / 2]);

        write_pattern(source, i);
        assert_ok(gemmd_buffer_publish(source, "w", &options, &published));
        write_pattern(source, 99);

        gemmd_buffer opened = open_published(reader, "w");
        assert_pattern(opened, sizes[i / 2], i);
        assert_string_equal(info_of(opened).description, options.description);
        assert_string_equal(info_of(published).description, options.description);
        assert_int_equal(info_of(opened).published_id, info_of(published).published_id);
        assert_true(info_of(opened).published_id && !info_of(source).published_id);
        assert_ok(gemmd_buffer_unpublish(conn, "w"));
    }
    assert_ok(gemmd_disconnect(reader));
}

TEST(it_serves_as_an_input_and_never_as_an_output)
{
    static const float weights[] = {1, 2, 3, 4};
    gemmd_problem problem = matmul_of(GEMMD_F32, 2, 2, 2);
    gemmd_buffer own = make_buffer(conn, GEMMD_DEVICE_BUFFER, sizeof weights), shared;
    float product[4];
    void *data;

    assert_ok(gemmd_buffer_write(own, 0, weights, sizeof weights));
    assert_ok(gemmd_buffer_publish(own, "w", NULL, &shared));

    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_A, shared, 0),
                        gemmd_operand_arg(GEMMD_ROLE_B, shared, 0),
                        gemmd_operand_arg(GEMMD_ROLE_D, own, 0)};
    assert_ok(gemmd_run(conn, &problem, args, 3));
    assert_ok(gemmd_buffer_read(own, 0, product, sizeof product));
    assert_memory_equal(product, ((const float[]){7, 10, 15, 22}), sizeof product);

    args[0].buffer = args[1].buffer = own;
    args[2].buffer = shared;
    assert_status(gemmd_run(conn, &problem, args, 3), GEMMD_INVALID, "read-only");
    assert_status(gemmd_buffer_write(shared, 0, product, 4), GEMMD_INVALID, "read-only");
    assert_status(gemmd_buffer_data(shared, &data), GEMMD_INVALID, "no address");
}

static unsigned mappings_in_worker(void)
{
    char path[64], line[512];
    unsigned count = 0;

    snprintf(path, sizeof path, "/proc/%d/maps", daemon_worker(&service));

    FILE *file = fopen(path, "re");
    assert_non_null(file);
    while (fgets(line, sizeof line, file))
        count += strstr(line, "gemmd-device") || strstr(line, "memfd:hipsim");
    fclose(file);
    return count;
}

TEST(all_readers_share_one_mapping_and_one_copy)
{
    gemmd_conn readers[4];
    unsigned before = mappings_in_worker();

    assert_ok(gemmd_buffer_destroy(publish_pattern(conn, "w", BYTES, 1, GEMMD_PUBLISH_KEEP)));
    assert_true(daemon_reaches(&service, "buffers", 1)); /* the library's, for transfers */
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        assert_pattern(open_published(readers[i] = connect_again(), "w"), BYTES, 1);
    assert_int_equal(daemon_count(&service, "device_bytes"), ALLOCATED);
    if (service.kind != ON_GPU)
        assert_int_equal(mappings_in_worker(), before + 1);
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        assert_ok(gemmd_disconnect(readers[i]));
    assert_ok(gemmd_buffer_unpublish(conn, "w"));
}

TEST(it_ends_with_its_last_handle_unless_it_is_kept)
{
    gemmd_conn publisher = connect_again();

    publish_pattern(publisher, "passing", 100, 1, 0);
    publish_pattern(publisher, "kept", 100, 2, GEMMD_PUBLISH_KEEP);

    gemmd_buffer first = open_published(conn, "passing");
    assert_ok(gemmd_disconnect(publisher));
    assert_true(daemon_reaches(&service, "clients", 1));

    gemmd_buffer second = open_published(conn, "passing");
    assert_ok(gemmd_buffer_destroy(first));
    assert_pattern(second, 100, 1);
    assert_ok(gemmd_buffer_destroy(second));
    assert_absent("passing");
    assert_pattern(open_published(conn, "kept"), 100, 2);
    assert_ok(gemmd_buffer_unpublish(conn, "kept"));
    assert_status(gemmd_buffer_unpublish(conn, "kept"), GEMMD_BAD_HANDLE, "no buffer named");
}

TEST(replacing_or_removing_it_disturbs_no_reader)
{
    gemmd_buffer old = publish_pattern(conn, "w", BYTES, 1, GEMMD_PUBLISH_KEEP), refused;

    assert_status(try_publishing(conn, "w", 10, 2, (gemmd_publish_options){0}, &refused),
                  GEMMD_INVALID, "published already");
    publish_pattern(conn, "w", 1000, 3, GEMMD_PUBLISH_KEEP | GEMMD_PUBLISH_REPLACE);

    gemmd_buffer fresh = open_published(conn, "w");
    assert_ok(gemmd_buffer_unpublish(conn, "w"));
    assert_absent("w");
    assert_pattern(old, BYTES, 1);
    assert_pattern(fresh, 1000, 3);
    await_published_count(2);
    assert_ok(gemmd_buffer_destroy(old));
    await_published_count(1);
}

/* The other device is the CPU, which every daemon has. */
TEST(a_client_on_another_device_gets_a_copy_there)
{
    gemmd_connect_options options = {sizeof options, .socket = service.socket.text,
                                     .device = "cpu"};
    gemmd_conn on_cpu;

    assert_ok(gemmd_connect(&options, &on_cpu));
    publish_pattern(conn, "down", BYTES, 1, 0);
    publish_pattern(on_cpu, "up", BYTES, 2, 0);
    publish_pattern(on_cpu, "empty", 0, 3, 0);
    assert_pattern(open_published(on_cpu, "down"), BYTES, 1);
    assert_pattern(open_published(conn, "up"), BYTES, 2);
    assert_pattern(open_published(conn, "empty"), 0, 3);
    assert_ok(gemmd_disconnect(on_cpu));
}

TEST(mistakes_are_named)
{
    char name[GEMMD_MAX_NAME_BYTES + 2] = "";
    gemmd_publish_options none = {sizeof none};
    gemmd_buffer buffer;

    memset(name, 'n', sizeof name - 1);
    assert_status(try_publishing(conn, name, 1, 1, none, &buffer), GEMMD_INVALID, "at most 255");
    assert_status(try_publishing(conn, "", 1, 1, none, &buffer), GEMMD_INVALID, "empty");
    assert_status(try_publishing(conn, "a\nb", 1, 1, none, &buffer), GEMMD_INVALID, "\"a?b\"");
    assert_status(try_publishing(conn, "w", 1, 1, (gemmd_publish_options){.flags = 64}, &buffer),
                  GEMMD_UNSUPPORTED, "0x40");
    assert_status(try_publishing(conn, "w", 1, 1, (gemmd_publish_options){.audience = 3}, &buffer),
                  GEMMD_INVALID, "user, group or everyone");
    assert_status(gemmd_buffer_publish((gemmd_buffer){0}, "w", NULL, &buffer), GEMMD_BAD_HANDLE,
                  "");
    assert_status(gemmd_buffer_open(conn, NULL, NULL, &buffer), GEMMD_INVALID, "empty");
    assert_status(gemmd_buffer_open(conn, "w",
                                    &(gemmd_open_options){sizeof(gemmd_open_options), .owner = 5},
                                    &buffer),
                  GEMMD_INVALID, "has_owner");
    publish_pattern(conn, name + 1, 1, 1, 0);
    assert_pattern(open_published(conn, name + 1), 1, 1);
}

/* In memory that forked children share. */
struct loads {
    atomic_uint begun;
    atomic_bool may_finish;
    gemmd_status outcome;
};

static struct loads *make_loads(void)
{
    void *loads =
        mmap(NULL, sizeof(struct loads), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    assert_true(loads != MAP_FAILED);
    return loads;
}

static gemmd_status load(gemmd_buffer buffer, void *context)
{
    struct loads *loads = context;

    loads->begun++;
    while (!loads->may_finish)
        usleep(1000);
    write_pattern(buffer, 7);
    return loads->outcome;
}

static pid_t start_worker(struct loads *loads)
{
    gemmd_publish_options options = {sizeof options, GEMMD_PUBLISH_KEEP};
    gemmd_buffer buffer;
    pid_t pid = fork_child();

    if (pid != 0)
        return pid;
    assert_ok(
        gemmd_buffer_open_or_load(connect_again(), "w", BYTES, load, loads, &options, &buffer));
    assert_pattern(buffer, BYTES, 7);
    _exit(EXIT_SUCCESS);
}

static void await_loads(const struct loads *loads, unsigned count)
{
    while (loads->begun < count)
        usleep(1000);
}

TEST(of_eight_workers_one_loads_and_one_takes_over_when_it_dies)
{
    struct loads *loads = make_loads();
    pid_t first = start_worker(loads), others[8];

    await_loads(loads, 1);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        others[i] = start_worker(loads);
    assert_true(daemon_reaches(&service, "clients", 10));
    assert_int_equal(loads->begun, 1);
    kill(first, SIGKILL);
    assert_int_equal(await_process(first), 128 + SIGKILL);
    await_loads(loads, 2);
    loads->may_finish = true;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_int_equal(await_process(others[i]), 0);
    assert_int_equal(loads->begun, 2);
    assert_true(daemon_reaches(&service, "device_bytes", ALLOCATED));
    assert_ok(gemmd_buffer_unpublish(conn, "w"));
}

static void *open_in_thread(void *buffer)
{
    gemmd_buffer_open(conn, "w", NULL, buffer);
    return NULL;
}

TEST(a_wait_for_a_loader_times_out_and_holds_up_no_other_thread)
{
    gemmd_open_options brief = {sizeof brief, .timeout_ms = 5};
    struct loads *loads = make_loads();
    pid_t loader = start_worker(loads);
    gemmd_buffer buffer, awaited;
    pthread_t thread;

    await_loads(loads, 1);
    assert_int_equal(pthread_create(&thread, NULL, open_in_thread, &awaited), 0);
    assert_status(gemmd_buffer_open(conn, "w", &brief, &buffer), GEMMD_PENDING, "still loading");
    assert_status(try_publishing(conn, "w", 1, 1,
                                 (gemmd_publish_options){.flags = GEMMD_PUBLISH_REPLACE}, &buffer),
                  GEMMD_PENDING, "still loading");
    loads->may_finish = true;
    pthread_join(thread, NULL);
    assert_pattern(awaited, BYTES, 7);
    assert_int_equal(await_process(loader), 0);
    assert_ok(gemmd_buffer_unpublish(conn, "w"));
}

TEST(a_loader_that_fails_frees_the_name_and_a_wrong_size_is_refused)
{
    struct loads loads = {.may_finish = true, .outcome = GEMMD_CANCELLED};
    gemmd_buffer buffer, other;

    assert_status(gemmd_buffer_open_or_load(conn, "w", 64, load, &loads, NULL, &buffer),
                  GEMMD_CANCELLED, "the loader of \"w\" failed");
    assert_absent("w");
    assert_status(
        gemmd_buffer_open_or_load(conn, "w", UINT64_C(1) << 50, load, &loads, NULL, &buffer),
        GEMMD_NO_MEMORY, "");
    loads.outcome = GEMMD_OK;
    assert_ok(gemmd_buffer_open_or_load(conn, "w", 64, load, &loads, NULL, &buffer));
    assert_status(gemmd_buffer_open_or_load(conn, "w", 65, load, &loads, NULL, &other),
                  GEMMD_INVALID, "is published with 64");
    assert_int_equal(loads.begun, 2);
    assert_ok(gemmd_buffer_destroy(buffer));
    assert_absent("w");
}

TEST(the_daemon_itself_gives_no_descriptor_and_refuses_writes_and_bad_names)
{
    int socket = wire_dial(service.socket.text);

    publish_pattern(conn, "w", 64, 1, 0);
    assert_int_equal(wire_call(socket, HELLO, NUMBERS(1, 1)).status, GEMMD_OK);

    struct wire_reply reply = wire_call(socket, OPEN, with_bytes(NUMBERS(5), 2, "w", 1));
    assert_true(reply.status == GEMMD_OK && reply.fd_count == 0);
    reply = wire_call(socket, WRITE, with_bytes(NUMBERS(5, 0), 3, "x", 1));
    assert_contains((char *)reply.reason.bytes, "read-only");
    reply = wire_call(socket, PUBLISH, with_bytes(NUMBERS(6, 5), 3, "\x1b[2J", 4));
    assert_contains((char *)reply.reason.bytes, "must be printable");
    reply = wire_call(socket, DROP_CLAIM, with_bytes(EMPTY, 1, "w", 1));
    assert_contains((char *)reply.reason.bytes, "no claim");
    reply = wire_call(
        socket, OPEN,
        with_number(with_number(with_bytes(NUMBERS(7), 2, "v", 1), 3, geteuid() + 1), 4, 1));
    assert_contains((char *)reply.reason.bytes, "only its own user");
    close(socket);
    assert_pattern(open_published(conn, "w"), 64, 1);
}

static gemmd_status name_part(gemmd_buffer pack, const char *name, uint64_t offset, uint64_t bytes,
                              uint32_t earlier, uint32_t total)
{
    Gemmd__Part part = GEMMD__PART__INIT, *list[] = {&part};
    Gemmd__NameParts naming = GEMMD__NAME_PARTS__INIT;

    part.name = (char *)name;
    part.pack = info_of(pack).published_id;
    part.offset = offset;
    part.bytes = bytes;
    naming.parts = list;
    naming.n_parts = 1;
    naming.earlier = earlier;
    naming.total = total;
    return tell_at_most_once(conn, REQUEST(NAME_PARTS, name_parts, &naming));
}

static gemmd_buffer make_pack(gemmd_conn on)
{
    gemmd_buffer source = make_buffer(on, GEMMD_DEVICE_BUFFER, 1000), pack;

    write_pattern(source, 1);
    assert_status(publish_pack(source, 1001, &pack), GEMMD_OUT_OF_BOUNDS, "the source has 1000");
    assert_ok(publish_pack(source, 600, &pack));
    assert_ok(gemmd_buffer_destroy(source));
    return pack;
}

TEST(a_part_of_a_pack_is_bounded_to_its_own_bytes_on_every_device)
{
    gemmd_connect_options options = {sizeof options, .socket = service.socket.text,
                                     .device = "cpu"};
    gemmd_problem copy = {sizeof copy, GEMMD_OP_COPY, .n = 101};
    gemmd_buffer pack = make_pack(conn);
    unsigned char whole[600], got[88];
    gemmd_conn on_cpu;

    assert_ok(gemmd_buffer_read(pack, 0, whole, sizeof whole));
    assert_ok(name_part(pack, "first", 0, 100, 0, 2));
    assert_absent("first");
    assert_ok(name_part(pack, "second", 512, sizeof got, 1, 2));
    assert_ok(gemmd_buffer_destroy(pack));

    gemmd_buffer first = open_published(conn, "first");
    gemmd_arg args[] = {
        gemmd_operand_arg(GEMMD_ROLE_X, first, 0),
        gemmd_operand_arg(GEMMD_ROLE_Y, make_buffer(conn, GEMMD_HOST_BUFFER, 101), 0)};
    assert_status(gemmd_run(conn, &copy, args, 2), GEMMD_OUT_OF_BOUNDS, "");
    assert_ok(gemmd_connect(&options, &on_cpu));

    gemmd_buffer second = open_published(on_cpu, "second");
    assert_int_not_equal(info_of(first).published_id, info_of(second).published_id);
    assert_ok(gemmd_buffer_unpublish(conn, "first"));
    assert_ok(gemmd_buffer_unpublish(conn, "second"));
    assert_pattern(first, 100, 1);
    assert_ok(gemmd_buffer_read(second, 0, got, sizeof got));
    assert_memory_equal(got, whole + 512, sizeof got);
    assert_ok(gemmd_disconnect(on_cpu));
}

TEST(parts_get_their_names_together_or_not_at_all)
{
    gemmd_conn other = connect_again();
    gemmd_buffer pack = make_pack(conn), plain = publish_pattern(conn, "taken", 600, 2, 0);

    assert_status(name_part(pack, "p", 512, 89, 0, 1), GEMMD_OUT_OF_BOUNDS, "within its pack");
    assert_status(name_part(pack, "p", 256, UINT64_MAX, 0, 1), GEMMD_OUT_OF_BOUNDS, "within");
    assert_status(name_part(pack, "p", 768, 0, 0, 1), GEMMD_OUT_OF_BOUNDS, "within its pack");
    assert_status(name_part(pack, "p", 16, 1, 0, 1), GEMMD_OUT_OF_BOUNDS, "multiple of 256");
    assert_status(name_part(pack, "", 0, 1, 0, 1), GEMMD_INVALID, "empty");
    assert_status(name_part(plain, "p", 0, 1, 0, 1), GEMMD_BAD_HANDLE, "no pack");
    assert_status(name_part(make_pack(other), "p", 0, 1, 0, 1), GEMMD_BAD_HANDLE, "no pack");
    assert_ok(name_part(pack, "p", 0, 1, 0, 2));
    assert_status(name_part(pack, "taken", 0, 1, 1, 2), GEMMD_INVALID, "published already");
    assert_status(name_part(pack, "q", 0, 1, 1, 2), GEMMD_CANCELLED, "were refused");
    assert_absent("p");
    assert_pattern(open_published(conn, "taken"), 600, 2);

    /* This one ends with the connection, or the test's end would find its memory. */
    assert_ok(name_part(pack, "p", 0, 1, 0, 2));
    assert_ok(gemmd_disconnect(other));
}

TEST(a_kept_buffer_outlives_its_worker)
{
    struct loads *loads = make_loads();

    start_service("");
    conn = connect_again();

    uint64_t id = info_of(publish_pattern(conn, "kept", BYTES, 4, GEMMD_PUBLISH_KEEP)).published_id;
    pid_t loader = start_worker(loads);
    publish_pattern(conn, "passing", 64, 5, 0);
    await_loads(loads, 1);
    kill(daemon_worker(&service), SIGKILL);
    assert_true(daemon_reaches(&service, "worker_restarts", 1));
    assert_ok(gemmd_disconnect(conn));
    conn = connect_again();

    gemmd_buffer kept = open_published(conn, "kept");
    assert_pattern(kept, BYTES, 4);
    assert_int_equal(info_of(kept).published_id, id);
    /* Its reader does not recover and so took no lease. Such a one is awaited for a while. */
    assert_pattern(open_published(conn, "passing"), 64, 5);
    assert_absent("w");
    kill(loader, SIGKILL);
    await_process(loader);
    assert_int_equal(daemon_finish(&service), 0);
    assert_ok(gemmd_disconnect(conn));
}

TEST(on_the_cpu_what_is_kept_counts_against_host_memory)
{
    gemmd_buffer buffer;

    daemon_start(&service, ON_CPU, "host_memory: 10M\n");
    conn = connect_again();
    assert_ok(gemmd_buffer_destroy(publish_pattern(conn, "w", BYTES, 1, GEMMD_PUBLISH_KEEP)));
    assert_status(gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, 6 << 20, &buffer), GEMMD_NO_MEMORY,
                  "host_memory");
    assert_ok(gemmd_buffer_unpublish(conn, "w"));
    make_buffer(conn, GEMMD_DEVICE_BUFFER, 6 << 20);
    assert_ok(gemmd_disconnect(conn));
    assert_int_equal(daemon_finish(&service), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(it_is_a_copy_of_either_kind_of_buffer_and_of_any_size),
        SERVICE_TEST(it_serves_as_an_input_and_never_as_an_output),
        SERVICE_TEST(all_readers_share_one_mapping_and_one_copy),
        SERVICE_TEST(it_ends_with_its_last_handle_unless_it_is_kept),
        SERVICE_TEST(replacing_or_removing_it_disturbs_no_reader),
        SERVICE_TEST(a_client_on_another_device_gets_a_copy_there),
        SERVICE_TEST(mistakes_are_named),
        SERVICE_TEST(a_part_of_a_pack_is_bounded_to_its_own_bytes_on_every_device),
        SERVICE_TEST(parts_get_their_names_together_or_not_at_all),
        SERVICE_TEST(of_eight_workers_one_loads_and_one_takes_over_when_it_dies),
        SERVICE_TEST(a_wait_for_a_loader_times_out_and_holds_up_no_other_thread),
        SERVICE_TEST(a_loader_that_fails_frees_the_name_and_a_wrong_size_is_refused),
        SERVICE_TEST(the_daemon_itself_gives_no_descriptor_and_refuses_writes_and_bad_names),
    };
    const struct CMUnitTest with_own_daemons[] = {
        cmocka_unit_test(a_kept_buffer_outlives_its_worker),
        cmocka_unit_test(on_the_cpu_what_is_kept_counts_against_host_memory),
    };
    int failed = RUN_SERVICE_TESTS(tests, "");

    return cmocka_run_group_tests(with_own_daemons, NULL, NULL) || failed;
}
