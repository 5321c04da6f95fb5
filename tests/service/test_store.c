/* The tuning store: what it keeps, whom a result serves, and what happens when it is in trouble. */
#include <glob.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/tuned_service.h"

#define SMALL "matmul m=32 n=32 k=32 type=f32"
#define ON_REQUEST "tuning: manual\ntuning_time: 50ms\n"
#define FAVOURITE "portable_matmul_64x64"
#define OUTSIDER "portable_matmul_128x128"
#define GENERAL "portable_matmul_general"

/* The store as schema 1 has it. Every later release must open this whole. */
static const char first_schema[] =
    "CREATE TABLE results (id INTEGER PRIMARY KEY, architecture TEXT NOT NULL, chip TEXT NOT NULL,"
    " compute_units INTEGER NOT NULL, problem TEXT NOT NULL, release TEXT NOT NULL,"
    " tuned_at INTEGER NOT NULL, origin TEXT NOT NULL,"
    " UNIQUE (architecture, chip, compute_units, problem));"
    "CREATE TABLE timings (result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,"
    " rank INTEGER NOT NULL, solution TEXT NOT NULL, ns REAL NOT NULL, flaw TEXT NOT NULL,"
    " PRIMARY KEY (result, rank)) WITHOUT ROWID;"
    "PRAGMA application_id = 1734700388; PRAGMA user_version = 1;"
    "INSERT INTO results VALUES"
    " (1, 'gfx942', 'HIP stand-in on the CPU', 2, '" SMALL "', '0.0.1', 5, 'background'),"
    " (2, 'gfx942', 'HIP stand-in on the CPU', 2, 'matmul m=8 n=8 k=8 type=f16', '0.0.1', 5, "
    "'requested'),"
    " (3, 'gfx942', 'HIP stand-in on the CPU', 2, 'conv m=8', '0.0.1', 5, 'imported');"
    "INSERT INTO timings VALUES (1, 0, 'retired', 10, ''), (1, 1, '" GENERAL "', 20, ''),"
    " (1, 2, '" OUTSIDER "', 0, 'faulted'), (2, 0, 'retired', 10, ''), (3, 0, 'conv', 10, '')";

static struct path store_file(void)
{
    return daemon_file(&service, "tuning.db");
}

static void stop(void)
{
    kill(service.pid, SIGTERM);
    assert_int_equal(await_process(service.pid), 0);
}

static void edit_store(const char *sql)
{
    sqlite3 *db;

    assert_int_equal(sqlite3_open(store_file().text, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

static uint64_t digest_of(const char *path)
{
    FILE *file = fopen(path, "re");
    uint64_t hash = 1;

    assert_non_null(file);
    for (int byte; (byte = fgetc(file)) != EOF;)
        hash = hash_mix(hash, (uint64_t)byte);
    fclose(file);
    return hash;
}

static struct reason store_trouble(void)
{
    struct answer answer;
    struct reason trouble;

    assert_ok(admin_get_report(service.socket.text, &answer));
    COPY_TEXT(trouble.text, answer.reply->report->store_trouble);
    answer_clear(&answer);
    return trouble;
}

static gemmd_status put_numbered(unsigned first, unsigned count)
{
    static struct made_up results[64];
    char problem[64];

    for (unsigned i = 0; i < count; i++) {
        snprintf(problem, sizeof problem, "matmul m=%u n=1 k=1 type=f16", first + i);
        make_up(&results[i], problem, OUTSIDER, FAVOURITE);
    }
    return put_results(results, count, NULL);
}

/* Unlike put_numbered(), it asserts nothing of the daemon, which may be dead by now. */
static gemmd_status put_renumbered(struct made_up *result, unsigned number)
{
    snprintf(result->problem.text, sizeof result->problem.text, "amax m=1 n=%u type=f32", number);
    return put_results(result, 1, NULL);
}

TEST(a_kill_at_any_moment_loses_nothing_that_was_answered)
{
    static struct made_up result;
    unsigned answered = 0;
    struct answer answer;

    start_own_service(ON_REQUEST);
    make_up(&result, "", OUTSIDER, FAVOURITE);
    for (unsigned round = 0; round < 8; round++) {
        /* A write can outlast the killer's delay, so each round has one before that starts. */
        assert_ok(put_renumbered(&result, ++answered));

        pid_t killer = fork();
        if (killer == 0) {
            usleep(3000 + round * 3700);
            _exit(kill(service.pid, SIGKILL));
        }
        while (put_renumbered(&result, answered + 1) == GEMMD_OK)
            answered++;
        assert_int_equal(await_process(killer), 0);
        daemon_restart(&service, SIGKILL);
        assert_in_range(daemon_tunings(&service, &answer)->n_tunings, answered, answered + 1);
        answer_clear(&answer);
        assert_int_equal(daemon_logged(&service, "damaged"), 0);
    }
}

static void scribble_on_store(void)
{
    FILE *file = fopen(store_file().text, "r+e");

    assert_non_null(file);
    fseek(file, 4096, SEEK_SET);
    for (int i = 0; i < 8192; i++)
        fputc(i * 7, file);
    fclose(file);
}

static void spoil_store(int how)
{
    if (how == 0)
        write_file(store_file().text, "These are somebody's notes, and no database at all.\n");
    else if (how == 1)
        assert_int_equal(truncate(store_file().text, 6000), 0);
    else if (how == 2)
        scribble_on_store();
    else
        edit_store(how == 3 ? "DROP TABLE timings" : "PRAGMA application_id = 7");
}

TEST(a_damaged_store_is_set_aside_whole)
{
    glob_t aside;

    start_own_service(ON_REQUEST);
    for (int how = 0; how < 5; how++) {
        assert_ok(put_numbered(1, 60));
        stop();
        spoil_store(how);

        uint64_t digest = digest_of(store_file().text);
        daemon_launch(&service);
        assert_int_equal(daemon_logged(&service, "warning: the tuning store is damaged"), 1);
        assert_int_equal(glob(daemon_file(&service, "tuning.db.damaged-*").text, 0, NULL, &aside),
                         0);
        assert_int_equal(aside.gl_pathc, how + 1);
        assert_int_equal(digest_of(aside.gl_pathv[how]), digest);
        globfree(&aside);
        assert_true(daemon_has_results(&service, 0));
        assert_string_equal(store_trouble().text, "");
    }
}

TEST(a_store_that_is_spoilt_or_removed_under_the_daemon_is_written_anew)
{
    start_own_service(ON_REQUEST);
    assert_ok(put_numbered(1, 10));
    spoil_store(0);
    assert_ok(put_numbered(11, 1));
    assert_int_equal(unlink(store_file().text), 0);
    assert_ok(put_numbered(12, 1));
    daemon_restart(&service, SIGKILL);
    assert_true(daemon_has_results(&service, 12));
}

static void limit_files(rlim_t bytes)
{
    assert_int_equal(
        prlimit(service.pid, RLIMIT_FSIZE, &(struct rlimit){bytes, RLIM_INFINITY}, NULL), 0);
}

/* A limit on the size of files stands in for the full disk. */
TEST(a_full_disk_stops_saving_and_not_serving)
{
    struct name winner;

    start_own_service(ON_REQUEST);
    assert_ok(put_numbered(1, 1));
    limit_files(2048);
    assert_ok(daemon_tune(&service, SMALL, &winner));
    assert_contains(store_trouble().text, "cannot write");
    assert_int_equal(daemon_logged(&service, "warning: tuning results are not being saved"), 1);
    assert_string_equal(ranking_of(SMALL, FREELY).basis, "tuned");
    assert_string_equal(solution_that_runs(SMALL, FREELY).text, winner.text);

    limit_files(RLIM_INFINITY);
    assert_ok(put_numbered(2, 1));
    assert_string_equal(store_trouble().text, "");
    daemon_restart(&service, SIGKILL);
    assert_true(daemon_has_results(&service, 3));
}

TEST(a_later_releases_store_is_left_alone)
{
    start_own_service(ON_REQUEST);
    stop();
    edit_store("PRAGMA user_version = 99");

    uint64_t digest = digest_of(store_file().text);
    daemon_launch(&service);
    assert_ok(put_numbered(1, 1));
    assert_contains(store_trouble().text, "has schema 99");
    daemon_restart(&service, SIGTERM);
    assert_int_equal(digest_of(store_file().text), digest);
}

TEST(an_earlier_releases_results_are_judged_one_by_one)
{
    require_simulator();
    start_own_service(ON_REQUEST);
    stop();
    unlink(store_file().text);
    edit_store(first_schema);
    daemon_launch(&service);

    struct ranked ranked = ranking_of(SMALL, FREELY);
    assert_string_equal(ranked.basis, "borrowed");
    assert_string_equal(ranked.names[0].text, GENERAL);
    assert_string_equal(ranked.flaws[2].text, "");
    assert_string_equal(ranking_of("matmul m=8 n=8 k=8 type=f16", FREELY).basis, "model");
    assert_int_equal(daemon_count(&service, "tuned_problems"), 1);
    assert_ok(put_numbered(1, 1));
    daemon_restart(&service, SIGTERM);
    assert_true(daemon_has_results(&service, 4));
}

static void assert_choice(const char *basis, const char *solution)
{
    assert_string_equal(ranking_of(SMALL, FREELY).basis, basis);
    assert_string_equal(solution_that_runs(SMALL, FREELY).text, solution);
}

TEST(a_devices_own_result_comes_before_its_architectures)
{
    struct made_up result;

    require_simulator();
    start_own_service(ON_REQUEST);
    make_up(&result, SMALL, GENERAL, FAVOURITE);
    COPY_TEXT(result.architecture.text, "gfx90a");
    assert_ok(put_results(&result, 1, NULL));
    assert_choice("model", FAVOURITE);

    make_up(&result, SMALL, GENERAL, FAVOURITE);
    COPY_TEXT(result.chip.text, "1002:74a1");
    assert_ok(put_results(&result, 1, NULL));
    assert_choice("borrowed", GENERAL);

    make_up(&result, SMALL, OUTSIDER, FAVOURITE);
    assert_ok(put_results(&result, 1, NULL));
    assert_choice("tuned", OUTSIDER);
    assert_int_equal(daemon_forget(&service, "matmul type=f32 m=32 n=32 k=32"), 3);
    assert_choice("model", FAVOURITE);
}

TEST(a_result_reaches_every_worker_of_its_model)
{
    gemmd_connect_options second = {sizeof second, .device = "gpu:1"};
    gemmd_problem problem = problem_of_text(SMALL);
    const char *name;
    gemmd_plan plan;

    require_simulator();
    setenv("HIPSIM_DEVICES", "2", 1);
    start_own_service(ON_REQUEST);
    unsetenv("HIPSIM_DEVICES");
    set_trouble("costly_", FAVOURITE, true);
    assert_ok(daemon_tune(&service, SMALL, NULL));
    second.socket = service.socket.text;
    assert_ok(gemmd_connect(&second, &conn));
    assert_ok(gemmd_plan_create(conn, &problem, NULL, &plan));
    assert_ok(gemmd_plan_solution(plan, 0, &name));
    assert_string_not_equal(name, FAVOURITE);
    assert_ok(gemmd_disconnect(conn));
}

TEST(an_import_merges_and_the_later_result_stays)
{
    Gemmd__TuningChanged changed;
    struct made_up results[3];

    start_own_service(ON_REQUEST);
    assert_ok(put_numbered(1, 2));
    make_up(&results[0], "matmul type=f16 m=1 n=1 k=1 a.ld=1", GENERAL, NULL);
    make_up(&results[1], "matmul m=2 n=1 k=1 type=f16", GENERAL, NULL);
    make_up(&results[2], "matmul m=3 n=1 k=1 type=f16", GENERAL, NULL);
    results[0].tuning.tuned_at++;
    results[1].tuning.tuned_at--;
    results[2].timings[0].ns = -1;
    assert_status(put_results(results, 3, NULL), GEMMD_INVALID, "must be above 0");
    results[2].timings[0].ns = 1;
    results[2].timings[0].solution = (char *)"a\033[2J";
    assert_status(put_results(results, 3, NULL), GEMMD_INVALID, "printable");
    assert_true(daemon_has_results(&service, 2));

    results[2].timings[0].solution = (char *)GENERAL;
    assert_ok(put_results(results, 3, &changed));
    assert_true(changed.replaced == 1 && changed.kept == 1 && changed.added == 1);
}

TEST(the_store_stays_within_its_limit_and_gives_up_only_background_results)
{
    require_simulator();
    start_own_service(
        "tuning: background\ntuning_idle: 1ms\ntuning_time: 50ms\ntuning_results: 3\n");
    solution_that_runs(SMALL, FREELY);
    assert_true(daemon_has_results(&service, 1));
    assert_status(put_numbered(1, 4), GEMMD_LIMIT, "tuning_results");
    assert_string_equal(ranking_of(SMALL, FREELY).basis, "tuned");
    assert_ok(put_numbered(1, 3));
    assert_string_equal(ranking_of(SMALL, FREELY).basis, "model");
    assert_status(put_numbered(4, 1), GEMMD_LIMIT, "tuning_results");
    daemon_restart(&service, SIGKILL);
    assert_true(daemon_has_results(&service, 3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OWN_SERVICE_TEST(a_kill_at_any_moment_loses_nothing_that_was_answered),
        OWN_SERVICE_TEST(a_damaged_store_is_set_aside_whole),
        OWN_SERVICE_TEST(a_store_that_is_spoilt_or_removed_under_the_daemon_is_written_anew),
        OWN_SERVICE_TEST(a_full_disk_stops_saving_and_not_serving),
        OWN_SERVICE_TEST(a_later_releases_store_is_left_alone),
        OWN_SERVICE_TEST(an_earlier_releases_results_are_judged_one_by_one),
        OWN_SERVICE_TEST(a_devices_own_result_comes_before_its_architectures),
        OWN_SERVICE_TEST(a_result_reaches_every_worker_of_its_model),
        OWN_SERVICE_TEST(an_import_merges_and_the_later_result_stays),
        OWN_SERVICE_TEST(the_store_stays_within_its_limit_and_gives_up_only_background_results),
    };

    if (device_under_test() == ON_GPU) {
        puts("skipped: it is the same on a GPU, and slow to start one so many times");
        return EXIT_SKIP;
    }
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
