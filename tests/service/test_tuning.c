/* The tuner. Where a solution must win or lose, the simulator is told to slow or break another. */
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernels/ops/problem_text.h"
#include "tests/support/draw.h"
#include "tests/support/tuned_service.h"

#define SMALL "matmul m=32 n=32 k=32 type=f32"
#define EAGER "tuning: background\ntuning_idle: 1ms\ntuning_share: 100\ntuning_time: 100ms\n"
#define ON_REQUEST "tuning: manual\ntuning_time: 100ms\n"
#define REPRODUCIBLY ((gemmd_plan_options){.flags = GEMMD_PLAN_REPRODUCIBLE})

/* The cost model's choice for SMALL, and the two others. */
#define FAVOURITE "portable_matmul_64x64"
#define OUTSIDER "portable_matmul_128x128"
#define GENERAL "portable_matmul_general"
#define GENERAL_KERNEL "portable_general_f32"

static void favour_the_outsider(void)
{
    set_trouble("costly_", FAVOURITE, true);
    set_trouble("costly_", GENERAL_KERNEL, true);
}

TEST(what_one_client_ran_is_tuned_for_the_next_and_after_a_kill)
{
    const char *problem =
        device_under_test() == ON_GPU ? "matmul m=1024 n=48 k=2048 type=bf16" : SMALL;
    struct answer answer;

    if (device_under_test() == ON_CPU)
        skip();
    start_own_service(EAGER);
    favour_the_outsider();

    struct name untuned = solution_that_runs(problem, FREELY), winner;
    assert_true(daemon_has_results(&service, 1));

    const Gemmd__Tuning *tuning = daemon_tunings(&service, &answer)->tunings[0];
    assert_string_equal(tuning->problem, problem);
    assert_string_equal(tuning->origin, "background");
    assert_true(tuning->n_timings > 1);
    COPY_TEXT(winner.text, tuning->timings[0]->solution);
    answer_clear(&answer);
    if (device_under_test() == ON_HIPSIM) {
        assert_string_equal(untuned.text, FAVOURITE);
        assert_string_equal(winner.text, OUTSIDER);
        assert_int_equal(daemon_count(&service, "tuning_improvements"), 1);
    }
    assert_string_equal(solution_that_runs(problem, FREELY).text, winner.text);
    assert_true(daemon_reaches(&service, "tuning_bytes", 0));

    daemon_restart(&service, SIGKILL);
    assert_string_equal(solution_that_runs(problem, FREELY).text, winner.text);
    assert_string_equal(ranking_of(problem, FREELY).basis, "tuned");
    assert_string_equal(solution_that_runs(problem, REPRODUCIBLY).text, untuned.text);
    assert_int_equal(daemon_count(&service, "tunings"), 0);
}

TEST(every_kind_of_problem_can_be_tuned_and_no_right_solution_is_called_wrong)
{
    static const gemmd_type families[] = {GEMMD_F32, GEMMD_F32, GEMMD_F64,
                                          GEMMD_I8,  GEMMD_I4,  GEMMD_C32};
    uint64_t random = 5, draws = device_under_test() == ON_GPU ? 180 : 18;
    struct problem_text text;
    struct problem_key key;
    struct reason why;

    start_own_service("tuning: manual\ntuning_time: 100ms\n");
    for (uint64_t i = 0; i < draws; i++) {
        struct recipe recipe = i % 9 < 6    ? draw_matmul(&random, families[i % 9])
                               : i % 9 == 6 ? draw_plain_matmul(&random)
                               : i % 9 == 7 ? draw_rows(&random)
                                            : draw_transform(&random);
        uint64_t unaligned = i % 3 ? 0 : required_roles(&recipe.problem);

        FOR_EACH_ROLE_IN(role, recipe.optional_roles)
            problem_layout(&recipe.problem, role)->type = image_of(&recipe.problem, role).type;
        assert_int_equal(key_of_problem(&recipe.problem, unaligned, &key, &why), GEMMD_OK);
        key_to_text(&key, &text);
        if (daemon_tune(&service, text.text, NULL) && !strstr(gemmd_last_error(), "empty problem"))
            fail_msg("%s: %s", text.text, gemmd_last_error());
        if (daemon_logged(&service, "wrong result"))
            fail_msg("a solution was called wrong for %s", text.text);
    }
    assert_true(daemon_count(&service, "tunings") > draws / 2);
    assert_int_equal(daemon_count(&service, "worker_restarts"), 0);
}

static void assert_struck_off(const char *solution, const char *flaw)
{
    struct ranked ranked = ranking_of(SMALL, FREELY);

    assert_string_equal(ranked.names[2].text, solution);
    assert_string_equal(ranked.flaws[2].text, flaw);
    assert_string_equal(ranked.flaws[1].text, "");
    assert_string_not_equal(solution_that_runs(SMALL, FREELY).text, solution);
}

/* A kernel that does nothing is by far the fastest. */
TEST(a_wrong_result_never_wins_whichever_solution_gives_it)
{
    const char *const liars[][2] = {
        {FAVOURITE, FAVOURITE}, {OUTSIDER, OUTSIDER}, {GENERAL, GENERAL_KERNEL}};

    require_simulator();
    start_own_service("tuning: manual\n");
    for (size_t i = 0; i < COUNT_OF(liars); i++) {
        set_trouble("skip_", liars[i][1], true);
        assert_ok(daemon_tune(&service, SMALL, NULL));
        assert_struck_off(liars[i][0], "wrong");
        assert_int_equal(daemon_logged(&service, "gave a wrong result"), i + 1);
        set_trouble("skip_", liars[i][1], false);
    }
}

TEST(a_solution_that_faults_is_not_tried_again_even_after_a_restart)
{
    require_simulator();
    start_own_service("tuning: manual\n");
    set_trouble("fault_", OUTSIDER, true);
    assert_status(daemon_tune(&service, SMALL, NULL), GEMMD_DEVICE_ERROR, OUTSIDER " faulted");
    assert_ok(daemon_tune(&service, SMALL, NULL));
    assert_struck_off(OUTSIDER, "faulted");
    assert_int_equal(daemon_count(&service, "worker_restarts"), 1);

    daemon_restart(&service, SIGTERM);
    assert_ok(daemon_tune(&service, SMALL, NULL));
    assert_ok(daemon_tune(&service, "matmul m=40 n=8 k=8 type=f16", NULL));
    assert_int_equal(daemon_count(&service, "worker_restarts"), 0);

    set_trouble("fault_", OUTSIDER, false);
    assert_int_equal(daemon_forget(&service, ""), 2);
    assert_ok(daemon_tune(&service, SMALL, NULL));
    assert_true(ranking_of(SMALL, FREELY).measured_ns[2] > 0);
}

/* The connection stays, since unpinning its buffer would wait for the trial. */
static struct tally start_a_trial_that_lasts(gemmd_queue *queue)
{
    start_own_service(EAGER);
    set_trouble("hold_", OUTSIDER, true);
    assert_ok(daemon_connect(&service, &conn));
    assert_ok(gemmd_queue_create(conn, queue));

    struct tally tally = make_tally(conn);
    assert_ok(gemmd_wait(*queue, submit_tally(*queue, &tally), GEMMD_FOREVER));
    while (daemon_count(&service, "tuning_bytes") == 0)
        usleep(1000);
    usleep(300000);
    return tally;
}

TEST(a_client_does_not_wait_for_a_trial)
{
    gemmd_queue queue;

    require_simulator();

    struct tally tally = start_a_trial_that_lasts(&queue);
    for (int i = 0; i < 20; i++)
        assert_ok(gemmd_wait(queue, submit_tally(queue, &tally), GEMMD_FOREVER));
    assert_true(*tally.value == 21);
    assert_int_equal(daemon_count(&service, "tunings"), 0);
    set_trouble("hold_", OUTSIDER, false);
    assert_true(daemon_has_results(&service, 1));
    assert_ok(gemmd_disconnect(conn));
}

TEST(a_worker_that_is_killed_in_a_trial_blames_no_solution)
{
    gemmd_queue queue;

    require_simulator();
    start_a_trial_that_lasts(&queue);
    kill(daemon_worker(&service), SIGKILL);
    assert_true(daemon_reaches(&service, "worker_restarts", 1));
    set_trouble("hold_", OUTSIDER, false);
    assert_true(daemon_has_results(&service, 0));
    assert_ok(gemmd_disconnect(conn));
}

TEST(a_tuned_size_serves_its_neighbours_which_are_not_tuned_themselves)
{
    char problem[64];

    require_simulator();
    start_own_service(EAGER);
    favour_the_outsider();
    assert_ok(daemon_tune(&service, SMALL, NULL));
    for (int n = 28; n < 38; n += n == 31 ? 2 : 1) {
        snprintf(problem, sizeof problem, "matmul m=32 n=%d k=32 type=f32", n);
        assert_string_equal(ranking_of(problem, FREELY).basis, "neighbour");
        assert_string_equal(solution_that_runs(problem, FREELY).text, OUTSIDER);
    }
    assert_string_equal(ranking_of("matmul m=32 n=32 k=32 type=f16", FREELY).basis, "model");

    /* It is the only one to be tuned, though all those above came before it. */
    assert_string_equal(solution_that_runs("matmul m=8 n=8 k=32 type=f32", FREELY).text, FAVOURITE);
    assert_true(daemon_has_results(&service, 2));
    assert_true(daemon_reaches(&service, "tuning_bytes", 0));
    assert_int_equal(daemon_count(&service, "tunings"), 2);
}

/* A request that is held up keeps the device busy, and so the tuner waiting, until all have run. */
TEST(the_hottest_problem_goes_first)
{
    static const char *const problems[] = {"matmul m=8 n=8 k=8 type=f16",
                                           "matmul m=8 n=8 k=8 type=f32",
                                           "matmul m=8 n=8 k=8 type=bf16"};
    gemmd_problem small = problem_of_text(SMALL);
    gemmd_plan_options pinned = {sizeof pinned, .solution = OUTSIDER};
    struct answer answer;
    gemmd_queue queue;
    gemmd_plan plan;

    require_simulator();
    start_own_service(EAGER);
    assert_ok(daemon_connect(&service, &conn));

    gemmd_buffer buffer = make_buffer(conn, GEMMD_DEVICE_BUFFER, 8192);
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_A, buffer, 0),
                        gemmd_operand_arg(GEMMD_ROLE_B, buffer, 0),
                        gemmd_operand_arg(GEMMD_ROLE_D, buffer, 4096)};
    set_trouble("hold_", OUTSIDER, true);
    assert_ok(gemmd_plan_create(conn, &small, &pinned, &plan));
    assert_ok(gemmd_queue_create(conn, &queue));
    assert_ok(gemmd_submit(queue, plan, args, COUNT_OF(args), NULL));
    assert_true(daemon_reaches(&service, "queue_depth", 1));
    for (size_t i = 0; i < COUNT_OF(problems); i++) {
        gemmd_problem problem = problem_of_text(problems[i]);

        set_trouble("slow_", FAVOURITE, i == 1);
        for (int call = 0; call < (i == 1 ? 30 : 1); call++)
            assert_ok(gemmd_run(conn, &problem, args, COUNT_OF(args)));
    }
    set_trouble("hold_", OUTSIDER, false);
    assert_true(daemon_has_results(&service, 3));
    assert_string_equal(daemon_tunings(&service, &answer)->tunings[0]->problem, problems[1]);
    answer_clear(&answer);
    assert_ok(gemmd_disconnect(conn));
}

TEST(the_config_names_problems_to_tune_once)
{
    if (device_under_test() == ON_CPU)
        skip();
    start_own_service(ON_REQUEST "tune_at_start:\n- matmul type=f32 k=32 n=32 m=32 a.ld=32\n");
    assert_true(daemon_has_results(&service, 1));
    assert_string_equal(ranking_of(SMALL, FREELY).basis, "tuned");

    daemon_restart(&service, SIGTERM);
    assert_true(daemon_reaches(&service, "cached_problems", 1));
    solution_that_runs(SMALL, FREELY);
    assert_int_equal(daemon_count(&service, "cache_misses"), 0);
    assert_int_equal(daemon_count(&service, "tunings"), 0);
}

TEST(what_cannot_be_tuned_is_refused_with_the_reason)
{
    start_own_service(ON_REQUEST "tuning_memory: 1GiB\n");
    assert_status(daemon_tune(&service, "matmul m=99999 n=99999 k=8 type=f32", NULL), GEMMD_LIMIT,
                  "tuning_memory allows");
    assert_status(daemon_tune(&service, "copy n=8", NULL), GEMMD_INVALID, "nothing to tune");
    assert_status(daemon_tune(&service, "matmul n=8 k=8 type=f32", NULL), GEMMD_INVALID,
                  "nothing to tune");
    assert_status(daemon_tune(&service, "matmul m=8 n=8 k=8", NULL), GEMMD_INVALID, "has no type");
    assert_status(daemon_tune(&service, "gemm", NULL), GEMMD_INVALID, "must be copy, matmul");

    daemon_configure(&service, "tuning: off\n");
    daemon_restart(&service, SIGTERM);
    assert_status(daemon_tune(&service, SMALL, NULL), GEMMD_INVALID, "tuning: off");
}

TEST(the_tuner_gives_its_memory_up_to_a_client)
{
    gemmd_buffer buffer;

    require_simulator();
    start_own_service("tuning: background\ntuning_idle: 1ms\ntuning_time: 10min\n");
    set_trouble("slow_", FAVOURITE, true);
    set_trouble("slow_", GENERAL_KERNEL, true);
    set_trouble("slow_", OUTSIDER, true);
    solution_that_runs(SMALL, FREELY);
    while (daemon_count(&service, "tuning_bytes") == 0)
        usleep(1000);

    /* The simulator has 1 GiB, of which the worker's own workspaces take 138 MiB. */
    assert_ok(daemon_connect(&service, &conn));
    assert_ok(gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, UINT64_C(870) << 20, &buffer));
    assert_int_equal(daemon_count(&service, "tuning_bytes"), 0);
    assert_ok(gemmd_disconnect(conn));
}

#define GIVES_WAY "another program is using the GPU"

/* How many kernels have run beside the simulator's other program: e for empty ones, k for others.
 */
static unsigned kernels_beside(char letter)
{
    FILE *file = fopen(daemon_file(&service, "other_program").text, "re");
    unsigned count = 0;

    assert_non_null(file);
    for (int next; (next = fgetc(file)) != EOF;)
        count += next == letter;
    fclose(file);
    return count;
}

static void await_log(const char *part)
{
    for (int tries = 0; !daemon_logged(&service, part); tries++) {
        assert_true(tries < 6000);
        usleep(10000);
    }
}

TEST(the_tuner_waits_for_another_program_and_retune_says_so)
{
    require_simulator();
    start_own_service(EAGER);
    set_trouble("other_program", "", true);
    solution_that_runs(SMALL, FREELY);

    unsigned of_the_client = kernels_beside('k');
    int64_t start_ns = monotonic_ns();
    assert_status(daemon_tune(&service, SMALL, NULL), GEMMD_LIMIT, GIVES_WAY);
    assert_int_equal(kernels_beside('k'), of_the_client);
    assert_int_equal(daemon_count(&service, "tuning_bytes"), 0);

    /* Each probe costs a real program about 0.3 ms, so these would take under 1% of its time. */
    unsigned probes = kernels_beside('e');
    assert_in_range(probes, 2, (monotonic_ns() - start_ns) / (30 * NS_PER_MS));

    set_trouble("other_program", "", false);
    assert_true(daemon_has_results(&service, 1));
}

/* The winner meets the other program in each of its first runs, among which are those that decide
 * whether it enters the final. Each then seems to take far longer than any other solution. */
TEST(times_that_another_program_disturbed_are_dropped)
{
    require_simulator();
    start_own_service(EAGER "log_level: debug\n");
    favour_the_outsider();
    write_file(daemon_file(&service, "disturb_" OUTSIDER).text, "kkkk");
    solution_that_runs(SMALL, FREELY);
    await_log("tuned " SMALL);
    assert_int_equal(daemon_logged(&service, "tuned " SMALL ": " OUTSIDER), 1);
    assert_true(daemon_logged(&service, GIVES_WAY) > 0);
}

/* Gives the daemons that start later a sysfs in which the simulator's GPU has a utilisation. */
#define PCI_FOLDER "/sys/bus/pci/devices"
#define SIMULATOR_FOLDER PCI_FOLDER "/5157:01:00.0"

static void set_utilisation(const char *percent)
{
    write_file(SIMULATOR_FOLDER "/next", percent);
    assert_int_equal(rename(SIMULATOR_FOLDER "/next", SIMULATOR_FOLDER "/gpu_busy_percent"), 0);
}

static void require_own_sysfs(const char *percent)
{
    require_simulator();
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("tmpfs", "/sys/bus", "tmpfs", 0, NULL) != 0)
        skip_because("this user may not make namespaces");
    assert_int_equal(
        mkdir("/sys/bus/pci", 0755) | mkdir(PCI_FOLDER, 0755) | mkdir(SIMULATOR_FOLDER, 0755), 0);
    set_utilisation(percent);
}

/* As on AMD's GPUs, the other program runs side by side with the tuner and delays no probe. */
TEST(the_drivers_utilisation_stops_tuning_and_spoils_the_times_before_it)
{
    require_own_sysfs("0\n");
    start_own_service(EAGER "log_level: debug\n");
    set_trouble("hold_", OUTSIDER, true);
    solution_that_runs(SMALL, FREELY);
    while (daemon_count(&service, "tuning_bytes") == 0)
        usleep(1000);
    set_utilisation("40\n");
    set_trouble("hold_", OUTSIDER, false);
    await_log("did not tune " SMALL ": " GIVES_WAY);
    assert_int_equal(daemon_count(&service, "tuning_bytes"), 0);
    assert_int_equal(daemon_count(&service, "tunings"), 0);
    set_utilisation("2\n");
    assert_true(daemon_has_results(&service, 1));
}

TEST(a_radeon_whose_utilisation_is_stuck_is_still_tuned)
{
    require_own_sysfs("100\n");
    setenv("HIPSIM_ARCH", "gfx1100", 1);
    start_own_service(ON_REQUEST);
    unsetenv("HIPSIM_ARCH");
    assert_ok(daemon_tune(&service, SMALL, NULL));
}

TEST(the_shipped_tables_serve_hopper_and_no_other_architecture)
{
    gemmd_device_info device = {sizeof device};

    start_own_service("tuning: manual\nshipped_tuning: yes\n");
    assert_ok(daemon_connect(&service, &conn));
    assert_ok(gemmd_get_device(conn, &device));
    assert_ok(gemmd_disconnect(conn));
    assert_string_equal(ranking_of("matmul m=6144 n=16 k=4096 type=bf16 trans_a=T", FREELY).basis,
                        strcmp(device.architecture, "sm_90") == 0 ? "borrowed" : "model");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OWN_SERVICE_TEST(what_one_client_ran_is_tuned_for_the_next_and_after_a_kill),
        OWN_SERVICE_TEST(every_kind_of_problem_can_be_tuned_and_no_right_solution_is_called_wrong),
        OWN_SERVICE_TEST(a_wrong_result_never_wins_whichever_solution_gives_it),
        OWN_SERVICE_TEST(a_solution_that_faults_is_not_tried_again_even_after_a_restart),
        OWN_SERVICE_TEST(a_client_does_not_wait_for_a_trial),
        OWN_SERVICE_TEST(a_worker_that_is_killed_in_a_trial_blames_no_solution),
        OWN_SERVICE_TEST(a_tuned_size_serves_its_neighbours_which_are_not_tuned_themselves),
        OWN_SERVICE_TEST(the_shipped_tables_serve_hopper_and_no_other_architecture),
        OWN_SERVICE_TEST(the_hottest_problem_goes_first),
        OWN_SERVICE_TEST(the_config_names_problems_to_tune_once),
        OWN_SERVICE_TEST(what_cannot_be_tuned_is_refused_with_the_reason),
        OWN_SERVICE_TEST(the_tuner_gives_its_memory_up_to_a_client),
        OWN_SERVICE_TEST(the_tuner_waits_for_another_program_and_retune_says_so),
        OWN_SERVICE_TEST(times_that_another_program_disturbed_are_dropped),
        /* These leave their sysfs in place. */
        OWN_SERVICE_TEST(the_drivers_utilisation_stops_tuning_and_spoils_the_times_before_it),
        OWN_SERVICE_TEST(a_radeon_whose_utilisation_is_stuck_is_still_tuned),
    };

    require_device();
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
