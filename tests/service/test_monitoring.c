/* What the daemon counts and logs, and its search for NaN and Inf. */
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/tuned_service.h"

#define SMALL "matmul m=32 n=32 k=32 type=f32"

#define CHECKING(every, ...)                                                                      \
    ((Gemmd__Adjust){.set_check_numerics_case = GEMMD__ADJUST__SET_CHECK_NUMERICS_CHECK_NUMERICS, \
                     .check_numerics = (every),                                                   \
                     __VA_ARGS__})

static gemmd_conn connect_as(const char *name, uint64_t check_numerics)
{
    gemmd_connect_options options = {sizeof options, .socket = service.socket.text, .device = "",
                                     .name = name, .check_numerics = check_numerics};
    gemmd_conn made;

    assert_ok(gemmd_connect(&options, &made));
    return made;
}

static void run_tallies(gemmd_conn on, unsigned count)
{
    struct tally tally = make_tally(on);
    gemmd_ticket last = 0;
    gemmd_queue queue;

    assert_ok(gemmd_queue_create(on, &queue));
    while (count--)
        last = submit_tally(queue, &tally);
    assert_ok(gemmd_wait(queue, last, GEMMD_FOREVER));
}

static uint64_t count_of(const Gemmd__ClientReport *client, const char *name)
{
    return (uint64_t)counter_value(client->counters, client->n_counters, name);
}

TEST(time_and_memory_are_booked_to_clients_and_problems)
{
    gemmd_problem tiny = matmul_of(GEMMD_F32, 1, 1, 1);
    struct answer answer;

    start_own_service("");

    gemmd_conn idle = connect_as("idle", 0), busy = connect_as("busy", 0);
    make_buffer(idle, GEMMD_DEVICE_BUFFER, 5000);
    run_tallies(busy, 50);
    assert_status(gemmd_run(busy, &tiny, (gemmd_arg[]){gemmd_size_arg(GEMMD_SIZE_M, 1)}, 1),
                  GEMMD_INVALID, "missing");

    const Gemmd__Activity *activity = daemon_activity(&service, &answer);
    const Gemmd__ClientReport *first = activity->clients[0], *second = activity->clients[1];
    assert_int_equal(activity->client_count, 2);
    assert_string_equal(first->name, "busy");
    assert_int_equal(first->pid, getpid());
    assert_true(count_of(first, "requests") == 51 && count_of(first, "errors") == 1);
    assert_true(count_of(first, "flops") == 100 && count_of(first, "queue_depth") == 0);
    assert_true(first->p50_ns > 0 && first->p50_ns <= first->p99_ns);
    assert_true(count_of(second, "device_bytes") == 5000 && count_of(second, "device_ns") == 0);
    assert_int_equal(count_of(first, "device_ns"), daemon_count(&service, "device_ns"));
    assert_true(activity->n_buffers == 2 && activity->buffers[0]->bytes == 5000);
    assert_int_equal(activity->buffers[0]->client, second->id);

    assert_int_equal(activity->n_problems, 1);
    assert_string_equal(activity->problems[0]->problem,
                        "matmul m=1 n=1 k=1 type=f32 c.type=f32 unaligned=a,b");
    assert_true(activity->problems[0]->calls == 50 && activity->problems[0]->device_ns > 0);
    answer_clear(&answer);

    run_tallies(idle, 1);
    assert_true(daemon_count(&service, "cache_misses") == 1 &&
                daemon_count(&service, "cache_hits") == 50);
    assert_ok(gemmd_disconnect(idle));
    assert_ok(gemmd_disconnect(busy));
}

TEST(waiting_requests_show_as_the_queue_depth)
{
    gemmd_queue queue;

    require_simulator();
    start_own_service("");
    conn = connect_as("", 0);

    struct tally tally = make_tally(conn);
    assert_ok(gemmd_queue_create(conn, &queue));
    set_trouble("hold", "", true);
    for (int i = 0; i < 7; i++)
        submit_tally(queue, &tally);
    assert_true(daemon_reaches(&service, "queue_depth", 7));
    set_trouble("hold", "", false);
    assert_true(daemon_reaches(&service, "queue_depth", 0));
    assert_ok(gemmd_disconnect(conn));
}

TEST(the_cache_does_not_grow_with_the_sizes_that_it_sees)
{
    gemmd_problem problem = rows_of(GEMMD_OP_AMAX, GEMMD_F32, 1, 6000);
    gemmd_ticket last = 0;
    gemmd_queue queue;
    gemmd_plan plan;

    if (device_under_test() == ON_HIPSIM)
        skip();
    start_own_service("");
    conn = connect_as("", 0);

    gemmd_buffer buffer = make_buffer(conn, GEMMD_DEVICE_BUFFER, 32768);
    assert_ok(gemmd_plan_create(conn, &problem, NULL, &plan));
    assert_ok(gemmd_queue_create(conn, &queue));
    for (uint64_t n = 1; n <= problem.n; n++) {
        gemmd_arg args[] = {gemmd_size_arg(GEMMD_SIZE_N, n),
                            gemmd_operand_arg(GEMMD_ROLE_Y, buffer, 0),
                            gemmd_operand_arg(GEMMD_ROLE_X, buffer, 256)};

        assert_ok(gemmd_submit(queue, plan, args, COUNT_OF(args), &last));
    }
    assert_ok(gemmd_wait(queue, last, GEMMD_FOREVER));
    assert_in_range(daemon_count(&service, "cached_problems"), 3500, 4096);
    assert_ok(gemmd_disconnect(conn));
}

TEST(the_logs_are_switched_while_it_runs)
{
    Gemmd__Adjust logs = {.set_bench_log_case = GEMMD__ADJUST__SET_BENCH_LOG_BENCH_LOG,
                          .set_profile_log_case = GEMMD__ADJUST__SET_PROFILE_LOG_PROFILE_LOG};

    start_own_service("");
    solution_that_runs(SMALL, FREELY);
    assert_int_equal(daemon_logged(&service, "gemmd"), 0);
    assert_status(daemon_adjust(&service, (Gemmd__Adjust){.log_level = (char *)"loud"}),
                  GEMMD_INVALID, "must be error, warning, info or debug");
    assert_ok(daemon_adjust(&service, (Gemmd__Adjust){.log_level = (char *)"debug"}));
    logs.bench_log = logs.profile_log = true;
    assert_ok(daemon_adjust(&service, logs));
    for (int i = 0; i < 3; i++)
        solution_that_runs(SMALL, FREELY);
    assert_int_equal(daemon_logged(&service, "has connected"), 3);
    assert_int_equal(daemon_logged(&service, ": bench: gemmctl bench "), 1);
    assert_int_equal(daemon_logged(&service, ": profile: "), 0);

    logs.bench_log = logs.profile_log = false;
    assert_ok(daemon_adjust(&service, logs));
    assert_int_equal(daemon_logged(&service, ": profile: calls=3 device_us="), 1);
}

TEST(the_profile_is_written_on_stopping_and_the_journal_gets_priorities)
{
    struct stat log;
    char stream[64];

    start_own_service("profile_log: yes\nlog_level: info\n");
    assert_int_equal(daemon_logged(&service, "<6>"), 0);
    assert_int_equal(stat(daemon_file(&service, "log").text, &log), 0);
    snprintf(stream, sizeof stream, "%ju:%ju", (uintmax_t)log.st_dev, (uintmax_t)log.st_ino);
    setenv("JOURNAL_STREAM", stream, 1);
    daemon_restart(&service, SIGTERM);
    unsetenv("JOURNAL_STREAM");
    solution_that_runs(SMALL, FREELY);
    kill(service.pid, SIGTERM);
    assert_int_equal(await_process(service.pid), 0);
    service.pid = 0;
    assert_int_equal(daemon_logged(&service, "<6>gemmd: info: ready"), 1);
    assert_int_equal(daemon_logged(&service, ": profile: calls=1 "), 1);
    daemon_finish(&service);
}

TEST(a_name_stays_text)
{
    struct answer answer;

    start_own_service("log_level: debug\n");
    conn = connect_as("é\"\n\033[2J\xff\xc2\x9b\xe2\x80\xa8 %s", 0);
    assert_string_equal(daemon_activity(&service, &answer)->clients[0]->name, "é\"??[2J??? %s");
    answer_clear(&answer);
    assert_int_equal(daemon_logged(&service, "\"é'??[2J??? %s\") of user"), 1);
    assert_ok(gemmd_disconnect(conn));
}

/* Runs it on small integers, but for one value of one input, and returns the client's last finding.
 */
static struct reason finding_for(struct recipe recipe, gemmd_role role, struct cell cell,
                                 double value)
{
    struct sample sample = make_sample(recipe);
    struct image image = sample.images[role];
    struct placement placement;
    struct answer answer;
    struct reason finding;
    gemmd_queue queue;
    gemmd_plan plan;

    if (image.type == GEMMD_C32)
        image = image_component(&image, 1);
    image_set(&image, cell, value);
    conn = connect_as("model", 1);
    assert_ok(placement_create(conn, &sample, GEMMD_DEVICE_BUFFER, &placement));
    assert_ok(gemmd_plan_create(conn, &sample.recipe.problem, NULL, &plan));
    assert_ok(gemmd_queue_create(conn, &queue));
    assert_ok(gemmd_submit(queue, plan, placement.args, placement.arg_count, NULL));
    assert_ok(gemmd_wait(queue, 1, GEMMD_FOREVER));
    COPY_TEXT(finding.text, daemon_activity(&service, &answer)->clients[0]->last_non_finite);
    answer_clear(&answer);
    assert_ok(gemmd_disconnect(conn));
    assert_true(daemon_reaches(&service, "clients", 0));
    sample_free(&sample);
    return finding;
}

/* The gaps that the leading dimensions leave hold NaN, and must not count. */
TEST(the_first_bad_element_is_named_with_its_cause)
{
    struct recipe batch =
        recipe_of_text("matmul m=70 n=50 k=9 batch=3 type=f16 a.ld=75 a.batch_stride=700 "
                       "c.type=f32 c.batch_stride=3500 d.ld=71 d.batch_stride=3600",
                       FILL_INTEGERS);
    struct recipe in_place =
        recipe_of_text("matmul m=9 n=9 k=9 type=f32_c c.type=f32_c", FILL_INTEGERS);
    struct recipe masked = recipe_of_text("softmax m=4 n=9 type=bf16 mask.type=f32", FILL_INTEGERS);

    start_own_service("");
    assert_string_equal(finding_for(batch, GEMMD_ROLE_A, (struct cell){0}, 1).text, "");
    assert_string_equal(finding_for(batch, GEMMD_ROLE_A, (struct cell){66, 4, 2}, NAN).text,
                        "request 1 wrote NaN or Inf, first to d at row 66, column 0, batch 2; its "
                        "inputs were already bad: a at row 66, column 4, batch 2");
    assert_string_equal(finding_for(batch, GEMMD_ROLE_C, (struct cell){69, 49, 1}, 1e9).text,
                        "request 1 wrote NaN or Inf, first to d at row 69, column 49, batch 1; its "
                        "inputs were finite");
    in_place.in_place = true;
    assert_contains(finding_for(in_place, GEMMD_ROLE_C, (struct cell){3, 5}, INFINITY).text,
                    "d at row 3, column 5; its inputs were already bad: c at row 3, column 5");
    in_place.alpha = INFINITY;
    assert_contains(finding_for(in_place, GEMMD_ROLE_C, (struct cell){0}, 1).text,
                    "already bad: alpha");
    assert_string_equal(finding_for(masked, GEMMD_ROLE_MASK, (struct cell){1, 2}, -INFINITY).text,
                        "");
    assert_int_equal(daemon_count(&service, "non_finite"), 4);
    assert_int_equal(daemon_logged(&service, ", \"model\"): request 1 wrote NaN or Inf"), 4);
}

TEST(checking_is_for_one_client_or_all_and_for_every_nth_request)
{
    struct answer answer;

    start_own_service("");

    gemmd_conn one = connect_as("one", 0), other = connect_as("other", 0);
    run_tallies(one, 6);
    assert_int_equal(daemon_count(&service, "checked"), 0);

    uint64_t id = daemon_activity(&service, &answer)->clients[0]->id;
    answer_clear(&answer);
    assert_status(daemon_adjust(&service, CHECKING(1, .client = 999)), GEMMD_BAD_HANDLE,
                  "no client 999");
    assert_ok(daemon_adjust(&service, CHECKING(3, .client = id)));
    run_tallies(one, 6);
    run_tallies(other, 6);
    assert_int_equal(daemon_count(&service, "checked"), 2);

    assert_ok(daemon_adjust(&service, CHECKING(1)));
    run_tallies(other, 300);
    assert_int_equal(daemon_count(&service, "checked"), 302);
    assert_int_equal(daemon_count(&service, "non_finite"), 0);
    assert_ok(gemmd_disconnect(one));
    assert_ok(gemmd_disconnect(other));

    setenv("GEMMD_CHECK_NUMERICS", "often", 1);
    assert_status(daemon_connect(&service, &conn), GEMMD_INVALID,
                  "GEMMD_CHECK_NUMERICS is \"often\"");
    unsetenv("GEMMD_CHECK_NUMERICS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OWN_SERVICE_TEST(time_and_memory_are_booked_to_clients_and_problems),
        OWN_SERVICE_TEST(waiting_requests_show_as_the_queue_depth),
        OWN_SERVICE_TEST(the_cache_does_not_grow_with_the_sizes_that_it_sees),
        OWN_SERVICE_TEST(the_logs_are_switched_while_it_runs),
        OWN_SERVICE_TEST(the_profile_is_written_on_stopping_and_the_journal_gets_priorities),
        OWN_SERVICE_TEST(a_name_stays_text),
        OWN_SERVICE_TEST(the_first_bad_element_is_named_with_its_cause),
        OWN_SERVICE_TEST(checking_is_for_one_client_or_all_and_for_every_nth_request),
    };

    require_device();
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
