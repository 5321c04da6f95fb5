/* Several client processes, forks, and clients that die. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/service.h"

TEST(clients_that_run_together_each_get_their_own_results)
{
    pid_t children[6];

    for (size_t i = 0; i < COUNT_OF(children); i++) {
        if ((children[i] = fork_child()) != 0)
            continue;
        assert_ok(daemon_connect(&service, &conn));
        for (uint64_t round = 0; round < 8; round++) {
            struct recipe recipe = recipe_of(matmul_of(GEMMD_BF16, 64, 48, 56), FILL_INTEGERS);

            recipe.seed = 1000 * i + round;
            check_recipe(recipe);
            recipe.problem = rows_of(GEMMD_OP_AMAX, GEMMD_F32, 40, 1000);
            recipe.fill = FILL_UNIFORM;
            check_recipe(recipe);
        }
        _exit(EXIT_SUCCESS);
    }
    for (size_t i = 0; i < COUNT_OF(children); i++)
        assert_int_equal(await_process(children[i]), 0);
}

TEST(every_process_gets_the_same_solution)
{
    const gemmd_problem problem = matmul_of(GEMMD_BF16, 1000, 264, 4096);
    const char *ours = first_choice(problem);
    pid_t child = fork_child();

    if (child == 0) {
        assert_ok(daemon_connect(&service, &conn));
        _exit(strcmp(first_choice(problem), ours) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    assert_int_equal(await_process(child), 0);
}

TEST(a_forked_child_cannot_use_or_harm_its_parents_handles)
{
    struct tally tally = make_tally(conn);
    gemmd_queue queue;

    assert_ok(gemmd_queue_create(conn, &queue));

    pid_t child = fork_child();
    if (child == 0) {
        assert_status(gemmd_submit(queue, tally.plan, tally.args, 4, NULL), GEMMD_FORKED,
                      "after fork()");
        assert_status(gemmd_buffer_destroy(tally.buffer), GEMMD_FORKED, "parent process");
        assert_status(gemmd_disconnect(conn), GEMMD_FORKED, "parent process");
        assert_ok(daemon_connect(&service, &conn));
        check_recipe(recipe_of(matmul_of(GEMMD_F32, 5, 6, 7), FILL_INTEGERS));
        assert_status(gemmd_plan_destroy(tally.plan), GEMMD_FORKED, "parent process");
        _exit(EXIT_SUCCESS);
    }
    assert_int_equal(await_process(child), 0);
    assert_ok(gemmd_wait(queue, submit_tally(queue, &tally), GEMMD_FOREVER));
    assert_true(*tally.value == 1);
}

TEST(a_forked_child_does_not_keep_its_parents_connection_alive)
{
    int leash[2];
    char byte;

    assert_int_equal(pipe(leash), 0);

    pid_t parent = fork_child();
    if (parent == 0) {
        assert_ok(daemon_connect(&service, &conn));
        make_buffer(conn, GEMMD_DEVICE_BUFFER, 64);
        close(leash[1]);
        /* The grandchild lives until the test lets go. */
        _exit(fork() == 0 ? (int)read(leash[0], &byte, 1) : EXIT_SUCCESS);
    }
    assert_int_equal(await_process(parent), 0);
    assert_true(daemon_reaches(&service, "clients", 1) && daemon_reaches(&service, "buffers", 0));
    close(leash[0]);
    close(leash[1]);
}

static void *churn(void *stop)
{
    gemmd_buffer buffer;

    while (!*(atomic_bool *)stop && !gemmd_buffer_create(conn, GEMMD_HOST_BUFFER, 64, &buffer))
        gemmd_buffer_destroy(buffer);
    return NULL;
}

TEST(a_fork_while_another_thread_is_in_the_library_leaves_no_lock_held)
{
    static atomic_bool stop;
    pthread_t thread;

    assert_int_equal(pthread_create(&thread, NULL, churn, &stop), 0);
    for (int i = 0; i < 50; i++) {
        pid_t child = fork();

        if (child == 0)
            _exit(gemmd_disconnect(conn) == GEMMD_FORKED ? EXIT_SUCCESS : EXIT_FAILURE);
        assert_int_equal(await_process(child), 0);
    }
    stop = true;
    pthread_join(thread, NULL);
}

TEST(a_client_killed_in_mid_flood_leaks_nothing_and_disturbs_no_one)
{
    struct tally tally = make_tally(conn);
    uint64_t requests = daemon_count(&service, "requests");
    gemmd_queue queue;
    pid_t child = fork_child();

    if (child == 0) {
        assert_ok(daemon_connect(&service, &conn));
        assert_ok(gemmd_queue_create(conn, &queue));
        for (tally = make_tally(conn);;)
            submit_tally(queue, &tally);
    }
    while (daemon_count(&service, "requests") < requests + 300)
        usleep(1000);
    assert_ok(gemmd_queue_create(conn, &queue));
    assert_ok(gemmd_wait(queue, submit_tally(queue, &tally), GEMMD_FOREVER));
    kill(child, SIGKILL);
    assert_int_equal(await_process(child), 128 + SIGKILL);
    assert_ok(gemmd_wait(queue, submit_tally(queue, &tally), GEMMD_FOREVER));
    assert_true(*tally.value == 2);
}

TEST(the_environment_names_the_socket_and_the_device)
{
    gemmd_device_info info = {.struct_size = sizeof info};
    gemmd_conn other;

    setenv("GEMMD_SOCKET", service.socket.text, 1);
    setenv("GEMMD_DEVICE", "gpu:77", 1);
    assert_status(gemmd_connect(NULL, &other), GEMMD_NO_DEVICE,
                  "device is \"gpu:77\" but must be one that the daemon has: cpu");
    setenv("GEMMD_DEVICE", "cpu", 1);
    assert_ok(gemmd_connect(NULL, &other));
    assert_ok(gemmd_get_device(other, &info));
    assert_string_equal(info.name, "cpu");
    assert_ok(gemmd_disconnect(other));

    unsetenv("GEMMD_SOCKET");
    setenv("XDG_RUNTIME_DIR", service.folder, 1);
    assert_int_equal(symlink(service.socket.text, daemon_file(&service, "gemmd.sock").text), 0);
    assert_ok(gemmd_connect(NULL, &other));
    assert_ok(gemmd_disconnect(other));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(clients_that_run_together_each_get_their_own_results),
        SERVICE_TEST(every_process_gets_the_same_solution),
        SERVICE_TEST(a_forked_child_cannot_use_or_harm_its_parents_handles),
        SERVICE_TEST(a_forked_child_does_not_keep_its_parents_connection_alive),
        SERVICE_TEST(a_fork_while_another_thread_is_in_the_library_leaves_no_lock_held),
        SERVICE_TEST(a_client_killed_in_mid_flood_leaks_nothing_and_disturbs_no_one),
        SERVICE_TEST(the_environment_names_the_socket_and_the_device),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
