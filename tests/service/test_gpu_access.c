/* An ordinary user gets only the GPUs whose device nodes they may open. The simulator's GPUs have
 * no nodes, so this program lays out a machine for them in a mount namespace of its own, where
 * harmless devices stand in for the nodes. Only root can do that. */
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "proto/socket_address.h"
#include "tests/support/admin_calls.h"
#include "tests/support/restarts.h"
#include "tests/support/service.h"
#include "tests/support/wire_client.h"

enum {
    ALICE = 61001,
    RENDER = 62001,
    OTHERS,
    GPUS = 3,

    /* From gemmd.proto. */
    NODE_PROOF = 31,
    NODE_QUERY = 31,
    WELCOME = 4,
};

#define OPEN_TO_ALL "socket_mode: 0666\n"
#define MEMORY_DEVICES 1
#define NULL_MINOR 3

/* Their minors are not in the GPUs' order, as on real machines. */
static const char *const amd_nodes[GPUS] = {"/dev/dri/renderD130", "/dev/dri/renderD128",
                                            "/dev/dri/renderD129"};
static const char *const nvidia_nodes[GPUS] = {"/dev/nvidia2", "/dev/nvidia0", "/dev/nvidia1"};
static const unsigned harmless_minors[GPUS] = {5, 7, 8}; /* zero, full and random */

static void become(uid_t uid, gid_t gid)
{
    assert_true(seteuid(0) == 0 && setgroups(0, NULL) == 0 && setegid(gid) == 0 &&
                seteuid(uid) == 0);
}

static void make_folders_for(const char *file)
{
    char path[PATH_MAX];

    COPY_TEXT(path, file);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0755);
    }
}

static void make_node(const char *path, unsigned minor, gid_t group, mode_t mode)
{
    make_folders_for(path);
    assert_true(mknod(path, S_IFCHR, makedev(MEMORY_DEVICES, minor)) == 0 &&
                chown(path, 0, group) == 0 && chmod(path, mode) == 0);
}

static bool cover(const char *folder)
{
    return mount("none", folder, "tmpfs", 0, "mode=755") == 0;
}

static bool enter_own_mounts(void)
{
    return unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
}

static void begin_machine(void)
{
    if (device_under_test() != ON_HIPSIM)
        skip();
    assert_true(cover("/dev") && cover("/sys/class") && cover("/proc/driver"));
    make_node("/dev/null", NULL_MINOR, 0, 0666);
    setenv("HIPSIM_DEVICES", "3", 1);
}

static void add_topology_node(int number, const char *properties)
{
    char path[96];

    snprintf(path, sizeof path, "/sys/class/kfd/kfd/topology/nodes/%d/properties", number);
    make_folders_for(path);
    write_file(path, properties);
}

/* The simulator's GPU n is at 5157:0(n+1):00.0. The topology's first node is a CPU. */
static void lay_out_amd(const mode_t modes[GPUS])
{
    char text[128];

    begin_machine();
    add_topology_node(0, "cpu_cores_count 2\nlocation_id 0\ndomain 0\ndrm_render_minor 0\n");
    for (int i = 0; i < GPUS; i++) {
        snprintf(text, sizeof text, "location_id %d\ndomain %d\ndrm_render_minor %s\n",
                 (i + 1) << 8, 0x5157, strchr(amd_nodes[i], 'D') + 1);
        add_topology_node(i + 1, text);
        make_node(amd_nodes[i], harmless_minors[i], RENDER, modes[i]);
    }
}

static void lay_out_nvidia(const mode_t modes[GPUS])
{
    char path[96], text[128];

    begin_machine();
    for (int i = 0; i < GPUS; i++) {
        snprintf(path, sizeof path, "/proc/driver/nvidia/gpus/5157:%02d:00.0/information", i + 1);
        snprintf(text, sizeof text, "Model: \t\t X\nDevice Minor: \t %s\nGPU Excluded:\t No\n",
                 nvidia_nodes[i] + strlen("/dev/nvidia"));
        make_folders_for(path);
        write_file(path, text);
        make_node(nvidia_nodes[i], harmless_minors[i], RENDER, modes[i]);
    }
}

static void start(const char *config)
{
    daemon_start(&service, device_under_test(), config);
    assert_int_equal(chmod(service.folder, 0711), 0);
}

static int stop(void **state)
{
    (void)state;
    become(0, 0);
    unsetenv("HIP_VISIBLE_DEVICES");
    return daemon_finish(&service);
}

static gemmd_status connect_to(const char *device, gemmd_conn *made)
{
    gemmd_connect_options options = {sizeof options, .socket = service.socket.text,
                                     .device = device};

    return gemmd_connect(&options, made);
}

static gemmd_conn assert_connects(const char *device, const char *name)
{
    gemmd_device_info info = {.struct_size = sizeof info};
    gemmd_conn made;

    assert_ok(connect_to(device, &made));
    assert_ok(gemmd_get_device(made, &info));
    assert_string_equal(info.name, name);
    return made;
}

static void assert_gets(const char *device, const char *name)
{
    assert_ok(gemmd_disconnect(assert_connects(device, name)));
}

static void assert_denied(const char *device, const char *part)
{
    gemmd_conn made;

    assert_status(connect_to(device, &made), GEMMD_DENIED, part);
}

static void assert_only_the_second_is_open(const char *const nodes[GPUS])
{
    start(OPEN_TO_ALL);
    become(ALICE, OTHERS);

    gemmd_conn first = assert_connects("", "gpu:1");
    assert_gets("gpu", "gpu:1");
    assert_gets("gpu:1", "gpu:1");
    assert_gets("cpu", "cpu");
    assert_denied("gpu:0", nodes[0]);
    assert_denied("5157:03:00.0", nodes[2]);
    assert_denied("gpu:2", "(Permission denied)");
    assert_denied("gpu:2", "gpu_access: all");
    assert_ok(gemmd_disconnect(first));
    become(ALICE, RENDER);
    assert_gets("gpu:0", "gpu:0");
    assert_denied("gpu:2", nodes[2]);
}

TEST(a_user_gets_only_the_amd_gpus_that_they_may_open)
{
    lay_out_amd((mode_t[]){0660, 0666, 0644});
    assert_only_the_second_is_open(amd_nodes);
}

TEST(a_user_gets_only_the_nvidia_gpus_that_they_may_open)
{
    lay_out_nvidia((mode_t[]){0660, 0666, 0644});
    assert_only_the_second_is_open(nvidia_nodes);
}

TEST(clients_are_still_spread_over_their_gpus)
{
    lay_out_amd((mode_t[]){0666, 0600, 0666});
    start(OPEN_TO_ALL);
    become(ALICE, OTHERS);

    gemmd_conn made[4];
    for (size_t i = 0; i < COUNT_OF(made); i++)
        made[i] = assert_connects("gpu", i % 2 ? "gpu:2" : "gpu:0");
    for (size_t i = 0; i < COUNT_OF(made); i++)
        assert_ok(gemmd_disconnect(made[i]));
}

TEST(a_user_with_no_gpu_is_refused_and_does_not_fall_to_the_cpu)
{
    lay_out_amd((mode_t[]){0660, 0660, 0660});
    start(OPEN_TO_ALL);
    become(ALICE, OTHERS);
    assert_denied("", "GEMMD_DEVICE=cpu");
    setenv("HIP_VISIBLE_DEVICES", "0", 1);
    assert_denied("", "cannot open /dev/dri/renderD130");
    setenv("HIP_VISIBLE_DEVICES", "NoDevFiles", 1);
    assert_gets("", "cpu");
}

/* Slurm numbers a job's GPUs from 0, whichever of the machine's they are. */
TEST(a_variable_counts_among_the_gpus_that_the_process_may_open)
{
    lay_out_amd((mode_t[]){0600, 0666, 0666});
    start(OPEN_TO_ALL "gpus: [1, 2]\n");
    become(ALICE, OTHERS);
    setenv("HIP_VISIBLE_DEVICES", "0", 1);
    assert_gets("", "gpu:1");
    setenv("HIP_VISIBLE_DEVICES", "1,0", 1);
    assert_gets("gpu:0", "gpu:2");
    assert_gets("gpu:1", "gpu:1");
}

TEST(kfd_is_needed_too_where_it_is_stricter)
{
    lay_out_amd((mode_t[]){0666, 0666, 0666});
    make_node("/dev/kfd", NULL_MINOR, RENDER, 0660);
    start(OPEN_TO_ALL);
    become(ALICE, OTHERS);
    assert_denied("gpu", "cannot open /dev/kfd");
    become(ALICE, RENDER);
    assert_gets("gpu:2", "gpu:2");
}

TEST(a_gpu_whose_node_is_unknown_or_shared_is_closed)
{
    lay_out_nvidia((mode_t[]){0666, 0666, 0666});
    make_folders_for("/proc/driver/nvidia/capabilities/gpu2/mig/gi1/access");
    assert_int_equal(unlink("/proc/driver/nvidia/gpus/5157:02:00.0/information"), 0);
    start(OPEN_TO_ALL);
    become(ALICE, OTHERS);
    assert_denied("gpu:0", "MIG instance");
    assert_denied("gpu:1", "cannot tell which device node");
    assert_gets("gpu", "gpu:2");
}

TEST(under_wsl_one_node_stands_for_every_gpu)
{
    begin_machine();
    make_node("/dev/dxg", NULL_MINOR, RENDER, 0660);
    start(OPEN_TO_ALL);
    become(ALICE, OTHERS);
    assert_denied("gpu", "cannot open /dev/dxg");
    become(ALICE, RENDER);
    assert_gets("gpu:1", "gpu:1");
}

static void assert_admitted_by(const char *config)
{
    struct answer answer;
    Gemmd__Reload reload = GEMMD__RELOAD__INIT;
    Gemmd__Request request = {.body_case = GEMMD__REQUEST__BODY_RELOAD, .reload = &reload};

    become(0, 0);
    daemon_configure(&service, config);
    assert_ok(daemon_ask(&service, request, GEMMD__REPLY__BODY_RELOADED, &answer));
    answer_clear(&answer);
    become(ALICE, OTHERS);
    assert_gets("gpu:2", "gpu:2");
}

TEST(those_whom_the_config_names_need_no_proof)
{
    lay_out_amd((mode_t[]){0600, 0600, 0600});
    start(OPEN_TO_ALL);
    become(ALICE, OTHERS);
    assert_denied("gpu:2", "allow_users");
    assert_admitted_by(OPEN_TO_ALL "allow_users: [61001]\n");
    assert_admitted_by(OPEN_TO_ALL "allow_groups: [62002]\n");
    assert_admitted_by(OPEN_TO_ALL "admin_users: [61001]\n");
    assert_admitted_by(OPEN_TO_ALL "gpu_access: all\n");
}

/* Takes the descriptor, which may be -1, and claims that every node is open. */
static uint64_t status_after_showing(int fd)
{
    int socket = wire_dial(service.socket.text);
    struct wire_reply reply = wire_call(socket, HELLO, with_bytes(NUMBERS(1, 1), 3, "gpu:0", 5));
    struct wire query = get_bytes(&reply.whole, NODE_QUERY);

    assert_int_equal(reply.status, GEMMD_DENIED);
    assert_non_null(strstr((char *)reply.reason.bytes, "0.2.0"));
    assert_string_equal((char *)get_bytes(&query, 2).bytes, amd_nodes[0]);
    wire_send(socket, NODE_PROOF, EMPTY, &fd, fd >= 0);
    reply = wire_receive(socket);
    assert_int_equal(get_bytes(&reply.whole, NODE_QUERY).size, 0);
    assert_int_equal(get_bytes(&reply.whole, WELCOME).size > 0, reply.status == GEMMD_OK);
    close(socket);
    if (fd >= 0)
        close(fd);
    return reply.status;
}

static int opened(const char *path, int flags)
{
    int fd = open(path, flags, 0600);

    assert_true(fd >= 0);
    return fd;
}

TEST(only_the_right_node_opened_for_reading_and_writing_is_a_proof)
{
    lay_out_amd((mode_t[]){0666, 0666, 0666});
    start(OPEN_TO_ALL);
    become(ALICE, OTHERS);
    assert_int_equal(status_after_showing(opened(amd_nodes[0], O_RDWR)), GEMMD_OK);
    assert_int_equal(status_after_showing(opened(amd_nodes[0], O_RDONLY)), GEMMD_DENIED);
    assert_int_equal(status_after_showing(opened(amd_nodes[0], O_WRONLY)), GEMMD_DENIED);
    assert_int_equal(status_after_showing(opened(amd_nodes[0], O_PATH | O_RDWR)), GEMMD_DENIED);
    assert_int_equal(status_after_showing(opened(amd_nodes[1], O_RDWR)), GEMMD_DENIED);
    assert_int_equal(status_after_showing(opened("/tmp", O_TMPFILE | O_RDWR)), GEMMD_DENIED);
    assert_int_equal(status_after_showing(-1), GEMMD_DENIED);
}

TEST(a_query_that_is_not_answered_ends_the_connection)
{
    lay_out_amd((mode_t[]){0666, 0666, 0666});
    start(OPEN_TO_ALL "hello_timeout: 1s\n");
    become(ALICE, OTHERS);

    int silent = wire_dial(service.socket.text), hasty = wire_dial(service.socket.text);
    assert_int_equal(wire_call(silent, HELLO, NUMBERS(1, 1)).status, GEMMD_DENIED);
    assert_int_equal(wire_call(hasty, HELLO, NUMBERS(1, 1)).status, GEMMD_DENIED);
    assert_int_equal(wire_call(hasty, CREATE_BUFFER, NUMBERS(1, 2, 64)).status, GEMMD_PROTOCOL);
    assert_non_null(strstr((char *)wire_receive(silent).reason.bytes, "no proof came"));
    close(silent);
    close(hasty);
}

static void kill_worker_as_root(void)
{
    become(0, 0);

    uint64_t restarts = daemon_count(&service, "worker_restarts");
    assert_int_equal(kill(daemon_worker(&service), SIGKILL), 0);
    become(ALICE, OTHERS);
    assert_true(daemon_reaches(&service, "worker_restarts", restarts + 1));
}

TEST(recovery_proves_again)
{
    uint32_t value = 7;

    lay_out_amd((mode_t[]){0666, 0600, 0600});
    start(OPEN_TO_ALL);
    become(ALICE, OTHERS);

    gemmd_conn made = connect_recovering(&service, 3000);
    gemmd_buffer buffer = make_buffer(made, GEMMD_DEVICE_BUFFER, sizeof value);
    assert_ok(gemmd_buffer_write(buffer, 0, &value, sizeof value));
    kill_worker_as_root();
    value = 0;
    assert_ok(gemmd_buffer_read(buffer, 0, &value, sizeof value));
    assert_int_equal(value, 7);

    become(0, 0);
    assert_int_equal(chmod(amd_nodes[0], 0600), 0);
    kill_worker_as_root();
    assert_status(gemmd_buffer_read(buffer, 0, &value, sizeof value), GEMMD_INTERRUPTED,
                  "cannot open /dev/dri/renderD130");
    gemmd_disconnect(made);
}

/* A copy runs, since the build's folder may be closed to other users. */
static void assert_doctor_says(gid_t group, int status, const char *part)
{
    struct path program = daemon_file(&service, "gemmctl"), log = daemon_file(&service, "doctor");
    char group_flag[32], text[4096] = "";

    snprintf(group_flag, sizeof group_flag, "--regid=%u", group);

    struct path built = built_file("bin/gemmctl");
    char *copy[] = {"install", built.text, program.text, NULL};
    char *doctor[] = {"setpriv",        "--reuid=61001",     group_flag,
                      "--clear-groups", program.text,        "doctor",
                      "--socket",       service.socket.text, NULL};
    assert_int_equal(await_process(start_process(copy, NULL)), 0);
    assert_int_equal(await_process(start_process(doctor, log.text)), status);

    int fd = opened(log.text, O_RDONLY);
    assert_true(read(fd, text, sizeof text - 1) > 0);
    close(fd);
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in:\n%s", part, text);
}

TEST(the_doctor_names_the_node_and_the_cure)
{
    lay_out_amd((mode_t[]){0660, 0660, 0600});
    start(OPEN_TO_ALL);
    assert_doctor_says(OTHERS, 1, "renderD130 (Permission denied). Join that node's group");
    assert_doctor_says(RENDER, 0, "closed to this process: user 61001 may not use gpu:2");
}

/* It plays a daemon that asks for a file which is no GPU's node, and exits with 0 if none comes. */
static void ask_for_file(int listener, const char *path)
{
    struct wire query = with_bytes(with_bytes(EMPTY, 1, path, strlen(path)), 2, path, strlen(path));
    struct wire reply = with_message(NUMBERS(1, GEMMD_DENIED), NODE_QUERY, query);
    uint32_t header[2] = {(uint32_t)reply.size, 0};
    int socket = accept(listener, NULL, NULL);
    char rest[8];

    wire_receive(socket);
    _exit(write(socket, header, sizeof header) < 0 || write(socket, reply.bytes, reply.size) < 0 ||
          read(socket, rest, sizeof rest) != 0);
}

TEST(the_library_opens_nothing_but_gpus_nodes)
{
    struct sockaddr_un address;
    struct reason why;
    gemmd_conn made;

    daemon_prepare(&service, ON_CPU, "");

    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    assert_ok(socket_address(service.socket.text, &address, &why));
    assert_true(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
                listen(listener, 1) == 0);

    struct path config = daemon_file(&service, "config.yaml");
    const char *paths[] = {config.text, "/dev/nvidia0/../null", "/dev/nvidiactl", "/dev/nvidia"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        pid_t child = fork_child();

        if (child == 0)
            ask_for_file(listener, paths[i]);
        assert_status(connect_to("", &made), GEMMD_PROTOCOL, "no GPU's device node");
        assert_int_equal(await_process(child), 0);
    }
    close(listener);
}

/* The node is hidden from one process only, as a container does it. */
TEST(a_real_gpu_is_for_those_who_can_reach_its_node)
{
    if (device_under_test() != ON_GPU)
        skip_because("it needs a real GPU");
    start(OPEN_TO_ALL);

    pid_t child = fork_child();
    if (child == 0) {
        assert_true(enter_own_mounts() && cover("/dev"));
        become(ALICE, OTHERS);
        assert_denied("gpu", "No such file or directory");
        _exit(0);
    }
    assert_int_equal(await_process(child), 0);

    struct stat node;
    assert_true(stat("/dev/nvidiactl", &node) == 0 || stat("/dev/kfd", &node) == 0);
    become(ALICE, node.st_gid);

    gemmd_conn made = connect_recovering(&service, 30000);
    gemmd_buffer buffer = make_buffer(made, GEMMD_DEVICE_BUFFER, 4);
    become(0, 0);
    assert_int_equal(kill(daemon_worker(&service), SIGKILL), 0);
    become(ALICE, node.st_gid);
    assert_true(daemon_reaches(&service, "worker_restarts", 1));
    assert_ok(gemmd_buffer_write(buffer, 0, "abc", 4));
    assert_ok(gemmd_disconnect(made));
}

#define ACCESS_TEST(name) cmocka_unit_test_teardown(name, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ACCESS_TEST(a_real_gpu_is_for_those_who_can_reach_its_node),
        ACCESS_TEST(the_library_opens_nothing_but_gpus_nodes),
        ACCESS_TEST(a_user_gets_only_the_amd_gpus_that_they_may_open),
        ACCESS_TEST(a_user_gets_only_the_nvidia_gpus_that_they_may_open),
        ACCESS_TEST(clients_are_still_spread_over_their_gpus),
        ACCESS_TEST(a_user_with_no_gpu_is_refused_and_does_not_fall_to_the_cpu),
        ACCESS_TEST(a_variable_counts_among_the_gpus_that_the_process_may_open),
        ACCESS_TEST(kfd_is_needed_too_where_it_is_stricter),
        ACCESS_TEST(a_gpu_whose_node_is_unknown_or_shared_is_closed),
        ACCESS_TEST(under_wsl_one_node_stands_for_every_gpu),
        ACCESS_TEST(those_whom_the_config_names_need_no_proof),
        ACCESS_TEST(only_the_right_node_opened_for_reading_and_writing_is_a_proof),
        ACCESS_TEST(a_query_that_is_not_answered_ends_the_connection),
        ACCESS_TEST(recovery_proves_again),
        ACCESS_TEST(the_doctor_names_the_node_and_the_cure),
    };

    if (geteuid() != 0 || !enter_own_mounts()) {
        puts("skipped: only root can lay out a machine and be another user");
        return EXIT_SKIP;
    }
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
