#include "tests/support/service.h"

#include <glob.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "proto/words.h"

struct daemon service;
gemmd_conn conn;

#ifdef GEMMD_SANITIZE_THREADS
void openblas_set_num_threads(int count);

/* OpenBLAS is not instrumented, so its own threads would seem to race with the judge. */
__attribute__((constructor)) static void judge_on_one_thread(void)
{
    openblas_set_num_threads(1);
}
#endif

void start_service(const char *config)
{
    daemon_start(&service, device_under_test(), config);
}

int finish_service(int failures)
{
    if (daemon_count(&service, "worker_restarts") != 0)
        give_up("the worker crashed");
    if (daemon_finish(&service) != 0)
        give_up("the daemon did not stop cleanly");
    return failures != 0;
}

int connect_for_test(void **state)
{
    (void)state;
    assert_ok(daemon_connect(&service, &conn));
    return 0;
}

int disconnect_after_test(void **state)
{
    static const char *const gauges[] = {"clients",    "queues",       "plans",     "buffers",
                                         "host_bytes", "device_bytes", "sequences", "graphs"};

    (void)state;
    kill(daemon_worker(&service), SIGCONT);
    assert_ok(gemmd_disconnect(conn));
    for (size_t i = 0; i < COUNT_OF(gauges); i++)
        if (!daemon_reaches(&service, gauges[i], 0))
            fail_msg("the daemon's %s did not return to 0", gauges[i]);
    return 0;
}

void check_status(gemmd_status got, gemmd_status wanted, const char *part, const char *file,
                  int line)
{
    if (got == wanted && strstr(gemmd_last_error(), part))
        return;
    print_error("got \"%s\" (%s) but wanted \"%s\" (%s)\n", gemmd_status_name(got),
                got ? gemmd_last_error() : "", gemmd_status_name(wanted), part);
    _fail(file, line);
}

gemmd_problem matmul_of(gemmd_type type, uint64_t m, uint64_t n, uint64_t k)
{
    return (gemmd_problem){sizeof(gemmd_problem), GEMMD_OP_MATMUL, type, .m = m, .n = n, .k = k};
}

uint64_t below(uint64_t *random, uint64_t limit)
{
    return random_next(random) % limit;
}

gemmd_problem rows_of(gemmd_op op, gemmd_type type, uint64_t m, uint64_t n)
{
    return (gemmd_problem){sizeof(gemmd_problem), op, type, .m = m, .n = n};
}

void batch_across_scales(gemmd_problem *problem)
{
    problem->batch = problem->outer_batch = 2;
    problem->a.batch_stride = packed_batch_stride(problem, GEMMD_ROLE_A);
    problem->b.outer_stride = packed_batch_stride(problem, GEMMD_ROLE_B);
    problem->scale_a.outer_stride = packed_batch_stride(problem, GEMMD_ROLE_SCALE_A);
    problem->scale_b.batch_stride = packed_batch_stride(problem, GEMMD_ROLE_SCALE_B);
    problem->d.batch_stride = packed_batch_stride(problem, GEMMD_ROLE_D);
    problem->d.outer_stride = 2 * problem->d.batch_stride;
}

const char *first_choice(gemmd_problem problem)
{
    const char *name;
    gemmd_plan plan;

    assert_ok(gemmd_plan_create(conn, &problem, NULL, &plan));
    assert_ok(gemmd_plan_solution(plan, 0, &name));
    return name;
}

bool device_is_hopper(void)
{
    gemmd_device_info device = {.struct_size = sizeof device};

    assert_ok(gemmd_get_device(conn, &device));
    return service.kind == ON_GPU && strcmp(device.architecture, "sm_90") == 0;
}

void require_hopper(void)
{
    if (!device_is_hopper())
        skip_because("it needs a Hopper GPU");
}

struct recipe recipe_of(gemmd_problem problem, enum fill fill)
{
    static uint64_t seed;

    return (struct recipe){problem,          .alpha = 1,   .epsilon = 1e-5, .clamp_min = -0.25,
                           .clamp_max = 1.5, .fill = fill, .seed = ++seed};
}

void judge_or_fail(struct sample *sample, const char *solution)
{
    const gemmd_problem *p = &sample->recipe.problem;
    struct verdict verdict;

    if (!sample_judge(sample, &verdict))
        fail_msg("%s, seed %" PRIu64 ", %s %" PRIu64 " x %" PRIu64 " x %" PRIu64 " %s%s: %" PRIu64
                 " of %" PRIu64 " wrong; %s",
                 solution, sample->recipe.seed, p->type ? word_name(&type_words, p->type) : "",
                 p->m, p->n, p->k, word_name(&transpose_words, p->trans_a),
                 word_name(&transpose_words, p->trans_b), verdict.wrong, verdict.checked,
                 verdict.first_fault.text);
}

/* The outputs that were last judged. Solutions often agree to the bit, and judging is slow. */
struct judged {
    unsigned char *outputs[ROLE_LIMIT];
};

static bool note_outputs(const struct sample *sample, struct judged *judged)
{
    bool are_new = false;

    FOR_EACH_ROLE(role) {
        const struct image *image = &sample->images[role];
        unsigned char **kept = &judged->outputs[role];

        if (!image->after || (*kept && memcmp(*kept, image->after, image->bytes) == 0))
            continue;
        if (!*kept && !(*kept = malloc(image->bytes)))
            give_up("out of memory");
        memcpy(*kept, image->after, image->bytes);
        are_new = true;
    }
    return are_new;
}

/* False if the solution is pinned and declines these operands. */
static bool check_solution(struct sample *sample, const struct placement *placement,
                           gemmd_queue queue, gemmd_plan_options options, struct judged *judged)
{
    const char *solution = options.solution;
    gemmd_ticket ticket;
    gemmd_plan plan;

    assert_ok(gemmd_plan_create(conn, &sample->recipe.problem, &options, &plan));
    assert_ok(gemmd_submit(queue, plan, placement->args, placement->arg_count, &ticket));

    gemmd_status status = gemmd_wait(queue, ticket, GEMMD_FOREVER);
    bool declined = solution && status == GEMMD_UNSUPPORTED;
    assert_status(status, declined ? GEMMD_UNSUPPORTED : GEMMD_OK, declined ? "pinned" : "");
    assert_ok(gemmd_plan_destroy(plan));
    if (declined)
        return false;
    assert_ok(placement_fetch(placement, sample));
    if (note_outputs(sample, judged))
        judge_or_fail(sample, solution ? solution : "the daemon's choice");
    assert_ok(placement_reset(placement, sample));
    return true;
}

unsigned check_placed(struct sample *sample, const struct placement *placement, const char *prefix,
                      uint64_t compute_units)
{
    const gemmd_plan_options unpinned = {sizeof unpinned, .compute_units = compute_units};
    gemmd_plan_options pinned = unpinned;
    struct judged judged = {0};
    gemmd_queue queue;
    gemmd_plan ranking;
    unsigned ran = 0;

    assert_ok(gemmd_plan_create(conn, &sample->recipe.problem, &unpinned, &ranking));
    assert_ok(gemmd_queue_create(conn, &queue));
    for (size_t rank = 0;
         gemmd_plan_solution(ranking, rank, &pinned.solution) == GEMMD_OK && pinned.solution;
         rank++) {
        if (strncmp(pinned.solution, prefix, strlen(prefix)) != 0)
            continue;
        if (check_solution(sample, placement, queue, pinned, &judged))
            ran++;
        else if (rank == 0)
            check_solution(sample, placement, queue, unpinned, &judged);
    }
    FOR_EACH_ROLE(role)
        free(judged.outputs[role]);
    assert_true(ran > 0);
    assert_ok(gemmd_queue_destroy(queue));
    assert_ok(gemmd_plan_destroy(ranking));
    return ran;
}

unsigned check_sample(struct sample *sample, gemmd_buffer_kind kind)
{
    struct placement placement;

    assert_ok(placement_create(conn, sample, kind, &placement));

    unsigned ran = check_placed(sample, &placement, "", 0);
    placement_destroy(&placement);
    return ran;
}

void publish_placed(struct placement *placement, gemmd_role role)
{
    const gemmd_publish_options options = {sizeof options, GEMMD_PUBLISH_REPLACE};
    gemmd_buffer published;

    assert_ok(gemmd_buffer_publish(placement->buffers[role], "weights", &options, &published));
    for (gemmd_arg *arg = placement->args; arg < placement->args + placement->arg_count; arg++)
        if (arg->kind == GEMMD_ARG_OPERAND && arg->key == role)
            *arg = gemmd_operand_arg(role, published, arg->value);
    assert_ok(gemmd_buffer_destroy(placement->buffers[role]));
    placement->buffers[role] = published;
}

struct sample make_sample(struct recipe recipe)
{
    struct sample sample;
    struct reason why;

    assert_int_equal(sample_create(&recipe, &sample, &why), GEMMD_OK);
    return sample;
}

unsigned check_recipe(struct recipe recipe)
{
    struct sample sample = make_sample(recipe);
    unsigned ran = check_sample(&sample, GEMMD_DEVICE_BUFFER);
    sample_free(&sample);
    return ran;
}

gemmd_buffer make_buffer(gemmd_conn on, gemmd_buffer_kind kind, uint64_t bytes)
{
    gemmd_buffer buffer;

    assert_ok(gemmd_buffer_create(on, kind, bytes, &buffer));
    return buffer;
}

struct tally make_tally(gemmd_conn on)
{
    gemmd_problem problem = matmul_of(GEMMD_F32, 1, 1, 1);
    gemmd_buffer buffer = make_buffer(on, GEMMD_HOST_BUFFER, 2 * sizeof(float));
    struct tally tally = {.buffer = buffer,
                          .args = {gemmd_operand_arg(GEMMD_ROLE_A, buffer, sizeof(float)),
                                   gemmd_operand_arg(GEMMD_ROLE_B, buffer, sizeof(float)),
                                   gemmd_operand_arg(GEMMD_ROLE_C, buffer, 0),
                                   gemmd_operand_arg(GEMMD_ROLE_D, buffer, 0)}};
    void *data;

    assert_ok(gemmd_plan_create(on, &problem, NULL, &tally.plan));
    assert_ok(gemmd_buffer_data(buffer, &data));
    ((float *)data)[1] = 1;
    tally.value = data;
    return tally;
}

gemmd_ticket submit_tally(gemmd_queue queue, const struct tally *tally)
{
    gemmd_ticket ticket;

    assert_ok(gemmd_submit(queue, tally->plan, tally->args, COUNT_OF(tally->args), &ticket));
    return ticket;
}

static bool is_in_state(const char *stat_path, const char *state)
{
    FILE *file = fopen(stat_path, "re");
    char line[512] = "";

    if (!file)
        return true;

    bool is_so = !fgets(line, sizeof line, file) || strstr(line, state);
    fclose(file);
    return is_so;
}

static void await_threads(pid_t pid, const char *state)
{
    char pattern[64];
    glob_t threads;

    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/stat", pid);
    assert_int_equal(glob(pattern, 0, NULL, &threads), 0);
    for (size_t i = 0; i < threads.gl_pathc; i++)
        while (!is_in_state(threads.gl_pathv[i], state))
            usleep(200);
    globfree(&threads);
}

void await_sleep(pid_t pid)
{
    await_threads(pid, ") S ");
}

void freeze(pid_t pid)
{
    assert_int_equal(kill(pid, SIGSTOP), 0);
    await_threads(pid, ") T ");
}

pid_t fork_child(void)
{
    pid_t pid = fork();

    assert_true(pid >= 0);
    if (pid == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        signal(SIGABRT, SIG_DFL);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    }
    return pid;
}

int run_on_each_chip(int (*run)(void))
{
    char chips[] = TESTED_CHIPS, *rest = chips;
    int failures = 0;

    if (device_under_test() == ON_CPU)
        return EXIT_SKIP;
    if (device_under_test() == ON_GPU || getenv("HIPSIM_ARCH"))
        return run();
    for (char *name; (name = strsep(&rest, " "));) {
        setenv("HIPSIM_ARCH", name, 1);
        failures += run();
    }
    return failures != 0;
}
