/* Users who take all that they can, and the newcomer who must still be served. Only root can
 * connect as others, so for the rest this is skipped. Each test has a daemon of its own. */
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gemmd/foreign.h>

#include "proto/shared_memory.h"
#include "tests/support/admin_calls.h"
#include "tests/support/restarts.h"
#include "tests/support/service.h"
#include "tests/support/wire_client.h"

#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)

enum {
    ALICE = 61001,
    BOB,
    CAROL,
    NEWCOMER
};

/* What a test has opened, for the teardown to close. */
static struct {
    gemmd_conn conns[512];
    int sockets[1024];
    size_t conn_count, socket_count;
} opened;

static void configure(const char *more)
{
    char config[512];

    snprintf(
        config, sizeof config,
        "socket_mode: 0666\nhello_timeout: 10min\nallow_users: [61001, 61002, 61003, 61004]\n%s",
        more);
    daemon_configure(&service, config);
}

static void prepare(const char *more_config)
{
    daemon_prepare(&service, device_under_test(), "");
    configure(more_config);
    service.keeps_log = true;
    assert_int_equal(chmod(service.folder, 0711), 0);
}

static void start(const char *more_config)
{
    prepare(more_config);
    daemon_launch(&service);
}

static void close_all(void)
{
    while (opened.conn_count)
        gemmd_disconnect(opened.conns[--opened.conn_count]);
    while (opened.socket_count)
        close(opened.sockets[--opened.socket_count]);
}

static int finish(void **state)
{
    (void)state;
    close_all();
    unsetenv("HIPSIM_DEVICES");
    unsetenv("HIPSIM_NO_UUIDS");
    return daemon_finish(&service);
}

static gemmd_status try_connecting(uid_t uid, gemmd_connect_options options, gemmd_conn *other)
{
    options.struct_size = sizeof options;
    options.socket = service.socket.text;
    options.recovery_ms = GEMMD_NO_RECOVERY;
    assert_true(opened.conn_count < COUNT_OF(opened.conns) && seteuid(uid) == 0);

    gemmd_status status = gemmd_connect(&options, other);
    assert_int_equal(seteuid(0), 0);
    if (status == GEMMD_OK)
        opened.conns[opened.conn_count++] = *other;
    return status;
}

/* An empty name is the device under test. */
static gemmd_conn connect_to(const char *device, uid_t uid)
{
    gemmd_conn other;

    assert_ok(try_connecting(uid, (gemmd_connect_options){.device = device}, &other));
    return other;
}

static gemmd_conn connect_as(uid_t uid)
{
    return connect_to("", uid);
}

static int dial_as(uid_t uid)
{
    assert_true(opened.socket_count < COUNT_OF(opened.sockets) && seteuid(uid) == 0);

    int socket = opened.sockets[opened.socket_count++] = wire_dial(service.socket.text);
    assert_int_equal(seteuid(0), 0);
    return socket;
}

static int greet_on(const char *device, uid_t uid)
{
    struct wire hello = with_bytes(NUMBERS(1, 1), 3, device, strlen(device));
    int socket = dial_as(uid);

    assert_int_equal(wire_call(socket, HELLO, hello).status, GEMMD_OK);
    return socket;
}

static int greet_as(uid_t uid)
{
    return greet_on("", uid);
}

static void assert_newcomer_is_served(void)
{
    gemmd_conn newcomer = connect_as(NEWCOMER);
    struct tally tally = make_tally(newcomer);
    gemmd_buffer buffer = make_buffer(newcomer, GEMMD_DEVICE_BUFFER, 64), published;
    gemmd_queue queue;

    assert_ok(gemmd_buffer_publish(buffer, "own", NULL, &published));
    assert_ok(gemmd_queue_create(newcomer, &queue));
    for (int i = 0; i < 49; i++)
        submit_tally(queue, &tally);
    assert_ok(gemmd_wait(queue, submit_tally(queue, &tally), GEMMD_FOREVER));
    assert_true(*tally.value == 50);
}

static void assert_left_room(gemmd_status status, const char *resource)
{
    assert_status(status, GEMMD_LIMIT, resource);
    assert_contains(gemmd_last_error(), "too little for others");
}

/* ---- Memory ---- */

static gemmd_status take_device_buffer(gemmd_conn on, uint64_t bytes)
{
    return gemmd_buffer_create(on, GEMMD_DEVICE_BUFFER, bytes, &(gemmd_buffer){0});
}

static gemmd_status take_host_buffer(gemmd_conn on, uint64_t bytes)
{
    return gemmd_buffer_create(on, GEMMD_HOST_BUFFER, bytes, &(gemmd_buffer){0});
}

/* With ever smaller buffers, down to the least allocation. Returns their total. */
static uint64_t take_all(gemmd_conn on, gemmd_status (*take)(gemmd_conn, uint64_t), uint64_t bytes)
{
    uint64_t total = 0;

    for (; bytes >= 2 * MIB; bytes /= 2)
        while (take(on, bytes) == GEMMD_OK)
            total += bytes;
    return total;
}

#define HOST_BYTES (512 * MIB)
#define SMALL_HOST "host_memory: 512MiB\n"

static uint64_t capacity_of_device(void)
{
    return device_under_test() == ON_CPU ? HOST_BYTES : 1024 * MIB;
}

static void check_three_greedy_users(gemmd_status (*take)(gemmd_conn, uint64_t), uint64_t capacity)
{
    assert_in_range(take_all(connect_as(ALICE), take, capacity / 16), capacity / 10 * 7,
                    capacity / 8 * 7);
    assert_left_room(take(connect_as(ALICE), 2 * MIB), "_memory_per_user");
    assert_true(take_all(connect_as(BOB), take, capacity / 16) > 0);
    assert_true(take_all(connect_as(CAROL), take, capacity / 16) > 0);
    assert_newcomer_is_served();
}

TEST(a_user_may_fill_most_of_a_device_and_three_leave_room)
{
    start(SMALL_HOST);
    check_three_greedy_users(take_device_buffer, capacity_of_device());
}

/* With the default limits, on a GPU of any size. Its driver and other programs have part of it, so
 * the first user is measured against what all come to have, with an administrator to take the rest.
 */
TEST(a_user_may_fill_most_of_a_gpu_and_a_newcomer_is_served)
{
    gemmd_device_info info = {.struct_size = sizeof info};

    if (device_under_test() == ON_CPU)
        skip();
    start("");

    gemmd_conn alice = connect_as(ALICE);
    assert_ok(gemmd_get_device(alice, &info));

    uint64_t largest = (UINT64_C(1) << (63 - __builtin_clzll(info.memory_bytes))) / 16;
    uint64_t first = take_all(alice, take_device_buffer, largest);
    assert_left_room(take_device_buffer(alice, 16 * MIB), "device_memory_per_user");
    assert_newcomer_is_served();

    uint64_t second = take_all(connect_as(BOB), take_device_buffer, largest);
    uint64_t rest = take_all(connect_as(0), take_device_buffer, largest);
    uint64_t all = first + second + rest;
    print_message("of %ju MiB, the first user has %ju, the second %ju, and %ju were left\n",
                  (uintmax_t)(info.memory_bytes / MIB), (uintmax_t)(first / MIB),
                  (uintmax_t)(second / MIB), (uintmax_t)(rest / MIB));
    assert_in_range(first, all / 10 * 8, all / 20 * 19);
    assert_true(second >= all / 32 && rest >= all / 64);
}

TEST(so_it_is_with_host_buffers)
{
    start(SMALL_HOST);
    check_three_greedy_users(take_host_buffer, HOST_BYTES);
}

/* Each is kept, and its connection then ends, so only the supervisor holds the memory. */
static uint64_t publish_all(uid_t uid)
{
    gemmd_publish_options options = {sizeof options, .flags = GEMMD_PUBLISH_KEEP};
    uint64_t bytes = capacity_of_device() / 64, total = 0;
    gemmd_buffer source = make_buffer(connect_as(uid), GEMMD_HOST_BUFFER, bytes), published;
    gemmd_status status;
    char name[32];

    do {
        snprintf(name, sizeof name, "%ju", (uintmax_t)total);
        status = gemmd_buffer_publish(source, name, &options, &published);
        total += status == GEMMD_OK ? bytes : 0;
    } while (status == GEMMD_OK);
    assert_left_room(status, "device_memory_per_user");
    close_all();
    assert_true(daemon_reaches(&service, "buffers", 0));
    return total;
}

TEST(published_buffers_count_with_their_users_others)
{
    start(SMALL_HOST);

    uint64_t published = publish_all(ALICE);
    assert_true(published >= capacity_of_device() / 10 * 7);
    upset_daemon(&service, KILL_WORKER);
    assert_true(take_all(connect_as(ALICE), take_device_buffer, 8 * MIB) + published <=
                capacity_of_device() / 8 * 7);
    assert_true(publish_all(BOB) > 0);
    assert_newcomer_is_served();
}

TEST(an_administrator_may_take_all_and_with_0_so_may_anyone)
{
    start(SMALL_HOST);
    assert_int_equal(take_all(connect_as(0), take_host_buffer, 64 * MIB), HOST_BYTES);
    close_all();
    configure(SMALL_HOST "pinned_memory_per_user: 0\n");
    upset_daemon(&service, RESTART_DAEMON);
    assert_int_equal(take_all(connect_as(ALICE), take_host_buffer, 64 * MIB), HOST_BYTES);
}

TEST(all_devices_have_one_budget_of_host_memory_which_a_workers_death_frees)
{
    if (device_under_test() == ON_CPU)
        skip();
    start(SMALL_HOST);
    assert_ok(take_host_buffer(connect_as(0), 320 * MIB));

    gemmd_conn on_cpu = connect_to("cpu", 0);
    assert_status(take_host_buffer(on_cpu, 320 * MIB), GEMMD_NO_MEMORY, "with 335544320 in use");
    assert_status(take_device_buffer(on_cpu, 320 * MIB), GEMMD_NO_MEMORY, "host_memory limit");
    upset_daemon(&service, KILL_WORKER);
    assert_ok(take_host_buffer(on_cpu, HOST_BYTES));
    assert_status(take_host_buffer(connect_as(0), 1), GEMMD_NO_MEMORY, "host_memory limit");
}

TEST(a_user_gains_no_host_memory_by_going_to_another_device)
{
    if (device_under_test() == ON_CPU)
        skip();
    start(SMALL_HOST);
    assert_ok(take_host_buffer(connect_as(ALICE), HOST_BYTES / 8 * 7));
    assert_left_room(take_device_buffer(connect_to("cpu", ALICE), 2 * MIB), "of host memory");
}

TEST(nor_by_having_a_published_buffer_copied_there)
{
    gemmd_buffer buffer;

    if (device_under_test() == ON_CPU)
        skip();
    start(SMALL_HOST);
    assert_ok(gemmd_buffer_publish(make_buffer(connect_as(ALICE), GEMMD_DEVICE_BUFFER, 64), "w",
                                   NULL, &buffer));

    gemmd_conn on_cpu = connect_to("cpu", ALICE);
    gemmd_buffer filler = make_buffer(on_cpu, GEMMD_DEVICE_BUFFER, HOST_BYTES / 8 * 7);
    assert_left_room(gemmd_buffer_open(on_cpu, "w", NULL, &buffer), "of host memory");
    assert_ok(gemmd_buffer_destroy(filler));
    assert_ok(gemmd_buffer_open(on_cpu, "w", NULL, &buffer));
    assert_ok(take_device_buffer(on_cpu, HOST_BYTES / 8 * 7 - 2 * MIB));
    assert_left_room(take_device_buffer(on_cpu, 2 * MIB), "of host memory");
}

/* ---- Memory that exists already ---- */

#define HELD_BYTES (32 * MIB)

static int make_memory(uint64_t bytes)
{
    struct reason why;
    int fd;

    assert_ok(shared_memory_create("test", bytes, &fd, &why));
    return fd;
}

static struct wire_reply send_buffer(int socket, struct wire buffer, int fd)
{
    wire_send(socket, CREATE_BUFFER, buffer, &fd, fd >= 0);
    return wire_receive(socket);
}

static uint64_t restore(int socket, uint64_t handle, gemmd_buffer_kind kind, int fd)
{
    return send_buffer(socket, with_message(NUMBERS(handle, kind, HELD_BYTES), 5, NUMBERS(handle)),
                       fd)
        .status;
}

/* Returns its descriptor. */
static int hold(uid_t uid, gemmd_buffer_kind kind)
{
    int fd = kind == GEMMD_HOST_BUFFER ? make_memory(HELD_BYTES) : -1;
    struct wire_reply reply = send_buffer(greet_as(uid), NUMBERS(1, kind, HELD_BYTES, fd < 0), fd);

    assert_int_equal(reply.status, GEMMD_OK);
    return fd < 0 ? reply.fds[0] : fd;
}

/* The limits are lowered too, where the daemon restarts to read them. */
static void check_restores_after(enum upset upset)
{
    static const gemmd_buffer_kind kinds[] = {GEMMD_HOST_BUFFER, GEMMD_DEVICE_BUFFER};
    int fds[COUNT_OF(kinds)];

    start(SMALL_HOST "device_memory_per_user: 48MiB\npinned_memory_per_user: 48MiB\n");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        fds[i] = hold(ALICE, kinds[i]);
    configure(SMALL_HOST "device_memory_per_user: 16MiB\npinned_memory_per_user: 16MiB\n");
    upset_daemon(&service, upset);
    assert_true(take_all(connect_as(ALICE), take_device_buffer, 16 * MIB) > 0);
    assert_true(take_all(connect_as(ALICE), take_host_buffer, 16 * MIB) > 0);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        assert_int_equal(restore(greet_as(ALICE), 1, kinds[i], fds[i]), GEMMD_OK);
        assert_int_equal(restore(greet_as(ALICE), 1, kinds[i], fds[i]), GEMMD_LIMIT);
        close(fds[i]);
    }
}

TEST(a_user_brings_back_what_they_had_and_no_more_after_the_workers_death)
{
    check_restores_after(KILL_WORKER);
}

TEST(likewise_after_the_daemons_death)
{
    check_restores_after(KILL_DAEMON);
}

TEST(likewise_after_a_restart)
{
    check_restores_after(RESTART_DAEMON);
}

TEST(memory_comes_back_to_a_full_budget_even_at_a_second_try_but_only_for_its_user)
{
    start(SMALL_HOST);

    int fd = hold(ALICE, GEMMD_HOST_BUFFER);
    upset_daemon(&service, KILL_WORKER);
    connect_as(0); /* which waits until the next worker serves */
    upset_daemon(&service, KILL_WORKER);
    assert_ok(take_host_buffer(connect_as(0), HOST_BYTES));
    assert_int_equal(restore(greet_as(BOB), 1, GEMMD_HOST_BUFFER, fd), GEMMD_NO_MEMORY);

    int first_try = greet_as(ALICE);
    assert_int_equal(restore(first_try, 1, GEMMD_HOST_BUFFER, fd), GEMMD_OK);
    assert_int_equal(shutdown(first_try, SHUT_RDWR), 0);
    assert_true(daemon_reaches(&service, "buffers", 1));
    assert_int_equal(restore(greet_as(ALICE), 1, GEMMD_HOST_BUFFER, fd), GEMMD_OK);
    close(fd);
}

TEST(what_a_user_has_released_is_not_theirs_to_bring_back)
{
    start("pinned_memory_per_user: 48MiB\n");

    int fd = hold(ALICE, GEMMD_HOST_BUFFER);
    close_all();
    assert_true(daemon_reaches(&service, "buffers", 0));
    upset_daemon(&service, KILL_WORKER);
    assert_ok(take_host_buffer(connect_as(ALICE), HELD_BYTES));
    assert_int_equal(restore(greet_as(ALICE), 1, GEMMD_HOST_BUFFER, fd), GEMMD_LIMIT);
    close(fd);
}

/* Each round leaves a full budget in the record, for clients that never come back. */
TEST(what_a_user_may_bring_back_does_not_grow_with_every_restart)
{
    uint64_t restored = 0;

    start(SMALL_HOST);
    for (int round = 0; round < 3; round++) {
        assert_int_equal(take_all(connect_as(ALICE), take_host_buffer, HELD_BYTES),
                         HOST_BYTES / 8 * 7);
        upset_daemon(&service, KILL_WORKER);
        close_all();
    }

    int socket = greet_as(ALICE), fd = make_memory(HELD_BYTES);
    while (restore(socket, restored + 1, GEMMD_HOST_BUFFER, fd) == GEMMD_OK)
        restored++;
    close(fd);
    assert_int_equal(restored * HELD_BYTES, HOST_BYTES);
}

TEST(gpus_with_equal_uuids_keep_their_records_apart)
{
    if (device_under_test() != ON_HIPSIM)
        skip();
    setenv("HIPSIM_DEVICES", "2", 1);
    setenv("HIPSIM_NO_UUIDS", "1", 1);
    start("pinned_memory_per_user: 48MiB\n");

    int fd = make_memory(HELD_BYTES);
    assert_int_equal(
        send_buffer(greet_on("gpu:0", ALICE), NUMBERS(1, GEMMD_HOST_BUFFER, HELD_BYTES), fd).status,
        GEMMD_OK);
    assert_ok(take_host_buffer(connect_to("gpu:1", BOB), 1));
    upset_daemon(&service, KILL_DAEMON);
    assert_ok(take_host_buffer(connect_to("gpu:0", ALICE), HELD_BYTES));
    assert_int_equal(restore(greet_on("gpu:0", ALICE), 1, GEMMD_HOST_BUFFER, fd), GEMMD_OK);
    close(fd);
}

/* ---- Mappings and descriptors ---- */

static uint64_t max_map_count(void)
{
    FILE *file = fopen("/proc/sys/vm/max_map_count", "re");
    char line[32];

    assert_true(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtoull(line, NULL, 10);
}

static uint64_t take_all_mappings(uid_t uid)
{
    int socket = greet_as(uid), fd = make_memory(4);
    struct wire_reply reply;
    uint64_t count = 0;

    while (!(reply = send_buffer(socket, NUMBERS(count + 1, GEMMD_HOST_BUFFER, 4), fd)).status)
        count++;
    close(fd);
    assert_int_equal(reply.status, GEMMD_LIMIT);
    assert_contains((const char *)reply.reason.bytes, "vm.max_map_count");
    return count;
}

/* A larger setting than Linux's default would take too long to reach. */
TEST(mappings_run_out_for_a_user_well_before_they_do_for_the_worker)
{
    if (device_under_test() != ON_CPU)
        skip();
    if (max_map_count() > 65536)
        skip_because("this machine allows too many mappings to use up");
    start("");
    assert_in_range(take_all_mappings(ALICE), max_map_count() / 3, max_map_count() / 2);
    assert_true(take_all_mappings(BOB) > 1000);
    assert_true(daemon_logged(&service, "at a limit: user 61001 has") > 0);
    assert_newcomer_is_served();
}

#define FEW_FILES 512

/* The daemon raises its limit to the hard one, which only a process of its own can lower for good.
 */
static void start_with_few_files(void)
{
    prepare("");
    service.pid = fork_child();
    if (service.pid == 0) {
        struct path config = daemon_file(&service, "config.yaml");

        setrlimit(RLIMIT_NOFILE, &(struct rlimit){FEW_FILES, FEW_FILES});
        dup2(creat(daemon_file(&service, "log").text, 0600), STDERR_FILENO);
        setenv("HIPSIM_CONTROL", service.folder, 1);
        execl(built_file("bin/gemmd").text, "gemmd", "--config", config.text, "--socket",
              service.socket.text, "--state-dir", service.folder, NULL);
        _exit(EXIT_FAILURE);
    }
    while (try_connecting(0, (gemmd_connect_options){.device = ""}, &(gemmd_conn){0}) != GEMMD_OK)
        assert_int_equal(usleep(2000) || waitpid(service.pid, NULL, WNOHANG), 0);
}

TEST(queues_and_connections_leave_descriptors_for_others)
{
    gemmd_status status;
    gemmd_queue queue;
    gemmd_conn other;

    start_with_few_files();

    gemmd_conn alice = connect_as(ALICE);
    while ((status = gemmd_queue_create(alice, &queue)) == GEMMD_OK)
        ;
    assert_left_room(status, "limit on open files");
    while ((status = try_connecting(BOB, (gemmd_connect_options){.device = ""}, &other)) ==
           GEMMD_OK)
        ;
    assert_left_room(status, "limit on open files");
    assert_newcomer_is_served();
}

/* Their names are 0, 1, 2 and so on. */
static void keep_all_descriptors(uid_t uid)
{
    gemmd_publish_options options = {sizeof options, .flags = GEMMD_PUBLISH_KEEP};
    gemmd_buffer source = make_buffer(connect_as(uid), GEMMD_HOST_BUFFER, 4), published;
    gemmd_status status = GEMMD_OK;
    char name[16];

    for (int i = 0; status == GEMMD_OK; i++) {
        snprintf(name, sizeof name, "%d", i);
        status = gemmd_buffer_publish(source, name, &options, &published);
    }
    assert_left_room(status, "limit on open files");
}

TEST(silent_connections_and_names_leave_the_supervisor_descriptors_for_others)
{
    start_with_few_files();
    for (int i = 0; i < FEW_FILES; i++)
        dial_as(ALICE);
    keep_all_descriptors(BOB);
    assert_newcomer_is_served();
}

/* A connection that recovers takes a lease, which is one more descriptor. */
TEST(a_user_whose_kept_buffers_have_all_their_descriptors_can_connect_and_remove_them)
{
    start_with_few_files();
    keep_all_descriptors(ALICE);
    keep_all_descriptors(BOB);
    close_all();
    assert_int_equal(seteuid(ALICE), 0);

    gemmd_connect_options options = {sizeof options, .socket = service.socket.text, .device = ""};
    gemmd_status status = gemmd_connect(&options, opened.conns);
    assert_int_equal(seteuid(0), 0);
    assert_ok(status);
    assert_ok(gemmd_buffer_unpublish(opened.conns[opened.conn_count++], "0"));
}

/* ---- The daemon's own memory ---- */

#define SMALL_WORKER "worker_memory: 8MiB\n"
#define GROUP_ARGS (GEMMD_MAX_GROUP / 2 * 5 - 1)

/* Its products have no output, so there can be any number. The worker keeps 32 bytes an argument.
 */
struct group {
    gemmd_plan plan;
    gemmd_arg args[GROUP_ARGS];
};

static void make_group(gemmd_conn on, struct group *group)
{
    gemmd_problem problem = matmul_of(GEMMD_F32, 0, 0, 0);
    struct tally tally = make_tally(on);

    assert_ok(gemmd_plan_create(on, &problem, NULL, &group->plan));
    for (size_t i = 0; i < GROUP_ARGS; i++)
        group->args[i] = i % 5 < 4 ? tally.args[i % 5] : gemmd_next_arg((gemmd_plan){0});
}

/* Its requests wait until its gate is opened. */
struct gated {
    gemmd_queue queue;
    gemmd_gate *gate;
    gemmd_ticket last;
};

static struct gated queue_groups(gemmd_conn on, int count)
{
    static struct group group;
    struct gated gated;

    make_group(on, &group);
    assert_ok(gemmd_queue_create(on, &gated.queue));
    assert_ok(gemmd_gate_open(gated.queue, &gated.gate));
    assert_ok(gemmd_submit_gate(gated.queue, 1, &gated.last));
    for (int i = 0; i < count; i++)
        assert_ok(gemmd_submit(gated.queue, group.plan, group.args, GROUP_ARGS, &gated.last));
    return gated;
}

/* Returns how many of its groups ran. The next must have been refused, and the rest cancelled. */
static uint64_t run_until_refusal(struct gated gated)
{
    gemmd_ticket ticket = 2;
    gemmd_status status;

    __atomic_store_n(gated.gate->opened, 1, __ATOMIC_RELEASE);
    while ((status = gemmd_wait(gated.queue, ticket, GEMMD_FOREVER)) == GEMMD_OK &&
           ticket < gated.last)
        ticket++;
    assert_left_room(status, "bytes of queued requests");
    assert_status(gemmd_wait(gated.queue, gated.last, GEMMD_FOREVER), GEMMD_CANCELLED, "");
    gemmd_gate_close(gated.gate);
    return ticket - 2;
}

TEST(queued_requests_are_charged_by_their_bytes_until_they_have_run)
{
    uint64_t most = 2 * MIB / 8 * 7 / (GROUP_ARGS * 32);

    start(SMALL_WORKER);

    gemmd_conn alice = connect_as(ALICE);
    struct gated first = queue_groups(alice, 60), second = queue_groups(connect_as(BOB), 60);
    assert_newcomer_is_served();
    assert_in_range(run_until_refusal(second), 1, most / 8);
    assert_in_range(run_until_refusal(first), most - 4, most);
    assert_ok(gemmd_queue_destroy(first.queue));
    assert_ok(gemmd_queue_destroy(second.queue));
    assert_true(daemon_reaches(&service, "queues", 1));
    assert_in_range(run_until_refusal(queue_groups(alice, 60)), most - 8, most);
}

/* Each queue has many small requests behind a gate that never opens. */
TEST(a_user_who_piles_up_refused_requests_loses_the_connection)
{
    gemmd_status status = GEMMD_OK;
    gemmd_queue queue;

    start(SMALL_WORKER);

    gemmd_conn alice = connect_as(ALICE);
    struct tally tally = make_tally(alice);
    for (int queues = 0; queues < 50 && status == GEMMD_OK; queues++) {
        status = gemmd_queue_create(alice, &queue);
        if (status == GEMMD_OK)
            status = gemmd_submit_gate(queue, 1, &(gemmd_ticket){0});
        for (int i = 0; i < 250 && status == GEMMD_OK; i++)
            status = gemmd_submit(queue, tally.plan, tally.args, 4, NULL);
    }
    assert_true(daemon_reaches(&service, "queues", 0));
    assert_newcomer_is_served();
}

static uint64_t take_all_sequences(gemmd_conn on)
{
    static struct group group;
    gemmd_request request = {.args = group.args, .arg_count = GROUP_ARGS};
    gemmd_sequence sequence;
    gemmd_status status;
    uint64_t count = 0;

    make_group(on, &group);
    request.plan = group.plan;
    while ((status = gemmd_sequence_create(on, &request, 1, &sequence)) == GEMMD_OK)
        count++;
    assert_left_room(status, "worker_memory");
    return count;
}

TEST(sequences_and_plans_are_charged_by_their_bytes)
{
    uint64_t most = 8 * MIB / 8 * 7 / (GROUP_ARGS * 32);
    gemmd_problem problem = matmul_of(GEMMD_F32, 1, 1, 1);
    gemmd_status status;

    start(SMALL_WORKER);
    assert_in_range(take_all_sequences(connect_as(ALICE)), most / 10 * 9, most);

    gemmd_conn bob = connect_as(BOB);
    while ((status = gemmd_plan_create(bob, &problem, NULL, &(gemmd_plan){0})) == GEMMD_OK)
        ;
    assert_left_room(status, "worker_memory");
    assert_newcomer_is_served();
    close_all();
    assert_true(daemon_reaches(&service, "clients", 0) && daemon_reaches(&service, "buffers", 0));
    assert_in_range(take_all_sequences(connect_as(ALICE)), most / 10 * 9, most);
}

/* Two such frames are more than a user may have, so the daemon ends one of the two connections. */
static void check_partial_frames(int first, int second)
{
    const uint32_t header[] = {MIB, 0};
    struct pollfd both[] = {{first, POLLIN}, {second, POLLIN}};

    for (size_t i = 0; i < COUNT_OF(both); i++)
        assert_int_equal(write(both[i].fd, header, sizeof header), sizeof header);
    assert_int_equal(poll(both, COUNT_OF(both), 60000), 1);
    assert_contains((const char *)wire_receive(both[0].revents ? first : second).reason.bytes,
                    "bytes of unfinished messages");
}

TEST(messages_that_are_never_finished_are_charged_by_worker_and_supervisor)
{
    start(SMALL_WORKER);

    int sockets[] = {greet_as(ALICE), greet_as(ALICE), dial_as(ALICE), dial_as(ALICE)};
    check_partial_frames(sockets[0], sockets[1]);
    check_partial_frames(sockets[2], sockets[3]);
    assert_newcomer_is_served();
}

/* ---- The log ---- */

static void write_nan(uid_t uid)
{
    gemmd_conn other;

    assert_ok(
        try_connecting(uid, (gemmd_connect_options){.device = "", .check_numerics = 1}, &other));

    struct tally tally = make_tally(other);
    gemmd_problem problem = matmul_of(GEMMD_F32, 1, 1, 1);
    *(float *)tally.value = NAN;
    assert_ok(gemmd_run(other, &problem, tally.args, COUNT_OF(tally.args)));
    close_all();
}

TEST(reconnecting_renews_no_allowance_for_the_log_and_hides_no_other_user)
{
    int64_t start_ns = monotonic_ns();

    start("");
    for (int i = 0; i < 60; i++)
        write_nan(ALICE);

    unsigned lines = daemon_logged(&service, "wrote NaN");
    assert_in_range(lines, 20, 21 + (monotonic_ns() - start_ns) / NS_PER_S);
    write_nan(BOB);
    assert_int_equal(daemon_logged(&service, "wrote NaN"), lines + 1);
    assert_int_equal(daemon_count(&service, "non_finite"), 61);
}

TEST(any_other_line_has_a_rate_too_and_those_left_out_are_counted)
{
    int64_t start_ns = monotonic_ns();

    start("log_level: debug\n");
    for (int i = 0; i < 500; i++) {
        greet_as(ALICE);
        close_all();
    }
    assert_in_range(daemon_logged(&service, "has connected"), 300,
                    301 + (monotonic_ns() - start_ns) / NS_PER_S);
    usleep(1000000);
    greet_as(ALICE);
    assert_true(daemon_logged(&service, "like the next line") > 0);
}

#define OWN_DAEMON(test) cmocka_unit_test_teardown(test, finish)

int main(void)
{
    const struct CMUnitTest tests[] = {
        OWN_DAEMON(a_user_may_fill_most_of_a_device_and_three_leave_room),
        OWN_DAEMON(a_user_may_fill_most_of_a_gpu_and_a_newcomer_is_served),
        OWN_DAEMON(so_it_is_with_host_buffers),
        OWN_DAEMON(published_buffers_count_with_their_users_others),
        OWN_DAEMON(an_administrator_may_take_all_and_with_0_so_may_anyone),
        OWN_DAEMON(all_devices_have_one_budget_of_host_memory_which_a_workers_death_frees),
        OWN_DAEMON(a_user_gains_no_host_memory_by_going_to_another_device),
        OWN_DAEMON(nor_by_having_a_published_buffer_copied_there),
        OWN_DAEMON(a_user_brings_back_what_they_had_and_no_more_after_the_workers_death),
        OWN_DAEMON(likewise_after_the_daemons_death),
        OWN_DAEMON(likewise_after_a_restart),
        OWN_DAEMON(memory_comes_back_to_a_full_budget_even_at_a_second_try_but_only_for_its_user),
        OWN_DAEMON(what_a_user_has_released_is_not_theirs_to_bring_back),
        OWN_DAEMON(what_a_user_may_bring_back_does_not_grow_with_every_restart),
        OWN_DAEMON(gpus_with_equal_uuids_keep_their_records_apart),
        OWN_DAEMON(mappings_run_out_for_a_user_well_before_they_do_for_the_worker),
        OWN_DAEMON(queues_and_connections_leave_descriptors_for_others),
        OWN_DAEMON(silent_connections_and_names_leave_the_supervisor_descriptors_for_others),
        OWN_DAEMON(
            a_user_whose_kept_buffers_have_all_their_descriptors_can_connect_and_remove_them),
        OWN_DAEMON(queued_requests_are_charged_by_their_bytes_until_they_have_run),
        OWN_DAEMON(a_user_who_piles_up_refused_requests_loses_the_connection),
        OWN_DAEMON(sequences_and_plans_are_charged_by_their_bytes),
        OWN_DAEMON(messages_that_are_never_finished_are_charged_by_worker_and_supervisor),
        OWN_DAEMON(reconnecting_renews_no_allowance_for_the_log_and_hides_no_other_user),
        OWN_DAEMON(any_other_line_has_a_rate_too_and_those_left_out_are_counted),
    };

    if (geteuid() != 0 || seteuid(ALICE) != 0 || seteuid(0) != 0) {
        puts("skipped: only root can connect as other users");
        return EXIT_SKIP;
    }
    if (device_under_test() == ON_GPU) {    /* the other tests are sized for the simulator */
        daemon_start(&service, ON_GPU, ""); /* which exits if there is none */
        daemon_finish(&service);
        cmocka_set_test_filter("a_user_may_fill_most_of_a_gpu_*");
    }
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
