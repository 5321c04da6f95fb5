/* A machine with four simulated GPUs. Number N has UUID bytes of N + 1, and is on bus N + 1. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "proto/protocol.h"
#include "tests/support/sharing.h"
#include "tests/support/wire_client.h"

#define BYTES 3000001

static gemmd_conn conns[32];
static size_t conn_count;

static void forget_variables(void)
{
#define UNSET(name) unsetenv(#name);
    VISIBILITY_VARIABLE_LIST(UNSET)
}

static void start(const char *config)
{
    setenv("HIPSIM_DEVICES", "4", 1);
    daemon_prepare(&service, ON_HIPSIM, config);
    daemon_launch(&service);
    forget_variables();
}

static int stop(void **state)
{
    (void)state;
    while (conn_count)
        gemmd_disconnect(conns[--conn_count]);
    forget_variables();
    unsetenv("HIPSIM_VERSION");
    return daemon_finish(&service);
}

static gemmd_status try_joining(const char *device)
{
    gemmd_connect_options options = {sizeof options, .socket = service.socket.text,
                                     .device = device};

    return gemmd_connect(&options, &conns[conn_count++]);
}

static gemmd_conn join(const char *device)
{
    assert_ok(try_joining(device));
    return conns[conn_count - 1];
}

/* In the machine; -1 for the CPU. */
static int number_of(gemmd_conn on)
{
    gemmd_device_info info = {.struct_size = sizeof info};

    assert_ok(gemmd_get_device(on, &info));
    return (int)strtol(info.uuid, NULL, 16) % 256 - 1;
}

static pid_t worker_of(size_t gpu)
{
    struct answer answer;

    assert_ok(admin_get_report(service.socket.text, &answer));

    pid_t pid = (pid_t)answer.reply->report->devices[1 + gpu]->worker_pid;
    answer_clear(&answer);
    return pid;
}

TEST(a_client_names_a_gpu_or_gets_the_least_loaded)
{
    start("");
    assert_int_equal(number_of(join("gpu:0")), 0);
    assert_int_equal(number_of(join("GPU-04040404")), 3);
    assert_int_equal(number_of(join("5157:02:00.0")), 1);
    assert_int_equal(number_of(join("")), 2);
    make_buffer(conns[0], GEMMD_DEVICE_BUFFER, 64);
    assert_int_equal(number_of(join("gpu")), 1);
    assert_int_equal(number_of(join("03030303-0303-0303-0303-030303030303")), 2);
    assert_status(try_joining("GPU-99"), GEMMD_NO_DEVICE, "cpu, gpu:0, gpu:1, gpu:2 or gpu:3");
}

TEST(unfinished_requests_count_as_load)
{
    struct path hold;
    gemmd_queue queue;

    start("gpus: [0, 1]\n");
    hold = daemon_file(&service, "hold");
    join("gpu:1");

    struct tally tally = make_tally(join("gpu:0"));
    assert_ok(gemmd_queue_create(conns[1], &queue));
    write_file(hold.text, "");
    submit_tally(queue, &tally);
    assert_true(daemon_reaches(&service, "queue_depth", 1));
    assert_int_equal(number_of(join("gpu")), 1);
    unlink(hold.text);
}

/* With the workers stopped, none of them can have counted its clients yet. */
TEST(clients_that_start_together_are_spread_evenly)
{
    int sockets[12], counts[4] = {0};

    start("");
    for (size_t gpu = 0; gpu < 4; gpu++)
        freeze(worker_of(gpu));
    for (size_t i = 0; i < COUNT_OF(sockets); i++)
        wire_send(sockets[i] = wire_dial(service.socket.text), HELLO, NUMBERS(1, 1), NULL, 0);
    for (size_t gpu = 0; gpu < 4; gpu++)
        kill(worker_of(gpu), SIGCONT);
    for (size_t i = 0; i < COUNT_OF(sockets); i++) {
        struct wire_reply reply = wire_receive(sockets[i]);
        struct wire welcome = get_bytes(&reply.whole, 4), device = get_bytes(&welcome, 3);

        counts[get_bytes(&device, 1).bytes[strlen("gpu:")] & 3]++;
    }
    assert_memory_equal(counts, ((const int[]){3, 3, 3, 3}), sizeof counts);
    for (size_t i = 0; i < COUNT_OF(sockets); i++)
        close(sockets[i]);
}

TEST(the_config_picks_gpus_and_they_keep_their_numbers)
{
    start("gpus: [3, GPU-0202, '5157:03:00.0']\n");
    assert_status(try_joining("gpu:0"), GEMMD_NO_DEVICE, "has: cpu, gpu:1, gpu:2 or gpu:3");
    assert_int_equal(number_of(join("gpu:3")), 3);
    assert_int_equal(number_of(join("")), 1);
    assert_int_equal(stop(NULL), 0);

    start("gpus: [7]\n");
    assert_status(try_joining(""), GEMMD_NO_DEVICE,
                  "none of the 4 GPUs found is what the config's gpus calls 7");
    assert_int_equal(stop(NULL), 0);

    start("gpus: []\n");
    assert_int_equal(number_of(join("")), -1);
}

TEST(a_clients_variables_limit_and_renumber_its_gpus)
{
    start("");
    setenv("CUDA_VISIBLE_DEVICES", "3, 1", 1);
    assert_int_equal(number_of(join("gpu:0")), 3);
    assert_int_equal(number_of(join("")), 1);
    assert_status(try_joining("gpu:2"), GEMMD_NO_DEVICE, "CUDA_VISIBLE_DEVICES=\"3, 1\"");
    assert_status(try_joining("GPU-0101"), GEMMD_NO_DEVICE, "CUDA_VISIBLE_DEVICES");
    setenv("HIP_VISIBLE_DEVICES", "GPU-0303", 1);
    assert_int_equal(number_of(join("gpu")), 2);
    setenv("HIP_VISIBLE_DEVICES", "1", 1);
    setenv("ROCR_VISIBLE_DEVICES", "2,0", 1);
    assert_int_equal(number_of(join("gpu")), 0);
    setenv("HIP_VISIBLE_DEVICES", "", 1);
    assert_int_equal(number_of(join("")), -1);
    assert_status(try_joining("gpu"), GEMMD_NO_DEVICE, "HIP_VISIBLE_DEVICES=\"\"");
    setenv("HIP_VISIBLE_DEVICES", "first", 1);
    assert_status(try_joining(""), GEMMD_NO_DEVICE, "HIP_VISIBLE_DEVICES=\"first\"");
}

TEST(a_clients_numbers_are_the_machines_whatever_the_daemon_sees)
{
    setenv("HIP_VISIBLE_DEVICES", "3,2", 1);
    start("");
    assert_int_equal(number_of(join("gpu:0")), 3);
    setenv("HIP_VISIBLE_DEVICES", "2", 1);
    assert_int_equal(number_of(join("")), 2);
    setenv("HIP_VISIBLE_DEVICES", "0", 1);
    assert_status(try_joining(""), GEMMD_NO_DEVICE, "none of the daemon's GPUs");
}

/* From ROCm 7.1 a descriptor is imported by its value. */
TEST(each_gpu_gets_one_copy_which_outlives_the_first)
{
    setenv("HIPSIM_VERSION", "70100000", 1);
    start("gpus: [0, 1, 2]\n");

    gemmd_buffer first = publish_pattern(join("gpu:1"), "w", BYTES, 1, 0);
    gemmd_buffer second = open_published(join("gpu:0"), "w");
    assert_int_equal(info_of(second).published_id, info_of(first).published_id);
    assert_pattern(open_published(join("gpu:0"), "w"), BYTES, 1);
    assert_int_equal(daemon_count(&service, "device_bytes"), 4 << 20);
    assert_ok(gemmd_buffer_destroy(first));
    assert_pattern(open_published(join("gpu:2"), "w"), BYTES, 1);
    while (conn_count)
        assert_ok(gemmd_disconnect(conns[--conn_count]));
    await_published_count(0);
    assert_int_equal(daemon_count(&service, "device_bytes"), 0);
}

TEST(a_copy_that_fails_is_reported_and_can_be_tried_again)
{
    gemmd_open_options brief = {sizeof brief, .timeout_ms = 5};
    gemmd_buffer buffer;

    start("gpus: [0, 1]\n");
    assert_ok(
        gemmd_buffer_destroy(publish_pattern(join("gpu:1"), "w", BYTES, 1, GEMMD_PUBLISH_KEEP)));

    gemmd_conn reader = join("gpu:0");
    pid_t sender = worker_of(1);
    freeze(sender);
    assert_status(gemmd_buffer_open(reader, "w", &brief, &buffer), GEMMD_PENDING,
                  "still being copied to gpu:0");
    assert_pattern(publish_pattern(reader, "meanwhile", 64, 2, 0), 64, 2);
    kill(sender, SIGKILL);
    assert_status(gemmd_buffer_open(reader, "w", NULL, &buffer), GEMMD_DEVICE_ERROR, "broke off");
    assert_ok(gemmd_buffer_destroy(open_published(reader, "w")));

    assert_true(daemon_reaches(&service, "buffers", 2));
    write_file(daemon_file(&service, "hipMemImportFromShareableHandle").text, "");
    assert_status(gemmd_buffer_open(reader, "w", NULL, &buffer), GEMMD_NO_MEMORY, "cannot import");
    buffer = open_published(reader, "w");
    assert_pattern(buffer, BYTES, 1);
    assert_ok(gemmd_buffer_unpublish(reader, "w"));
    assert_ok(gemmd_buffer_destroy(buffer));
    await_published_count(1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_client_names_a_gpu_or_gets_the_least_loaded, stop),
        cmocka_unit_test_teardown(unfinished_requests_count_as_load, stop),
        cmocka_unit_test_teardown(clients_that_start_together_are_spread_evenly, stop),
        cmocka_unit_test_teardown(the_config_picks_gpus_and_they_keep_their_numbers, stop),
        cmocka_unit_test_teardown(a_clients_variables_limit_and_renumber_its_gpus, stop),
        cmocka_unit_test_teardown(a_clients_numbers_are_the_machines_whatever_the_daemon_sees,
                                  stop),
        cmocka_unit_test_teardown(each_gpu_gets_one_copy_which_outlives_the_first, stop),
        cmocka_unit_test_teardown(a_copy_that_fails_is_reported_and_can_be_tried_again, stop),
    };

    forget_variables();
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
