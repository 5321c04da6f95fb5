/* The CPU device gives the same bits with any number of threads, and is right with any build of
 * OpenBLAS. */
#include <glob.h>
#include <stdlib.h>

#include "tests/support/service.h"

static struct daemon threaded;

static void run_on(gemmd_conn on, struct sample *sample)
{
    struct placement placed;

    assert_ok(placement_create(on, sample, GEMMD_DEVICE_BUFFER, &placed));
    assert_ok(gemmd_run(on, &sample->recipe.problem, placed.args, placed.arg_count));
    assert_ok(placement_fetch(&placed, sample));
    placement_destroy(&placed);
}

static void check_alike(struct recipe recipe)
{
    struct sample alone = make_sample(recipe), shared = make_sample(recipe);
    gemmd_conn other;

    assert_ok(daemon_connect(&threaded, &other));
    run_on(conn, &alone);
    run_on(other, &shared);
    assert_ok(gemmd_disconnect(other));
    FOR_EACH_ROLE(role) {
        const struct image *image = &alone.images[role];

        assert_true(!image->after ||
                    memcmp(image->after, shared.images[role].after, image->bytes) == 0);
    }
    judge_or_fail(&shared, "five threads");
    sample_free(&alone);
    sample_free(&shared);
}

TEST(products_of_many_blocks)
{
    static const gemmd_type types[] = {GEMMD_F32, GEMMD_BF16, GEMMD_F64};

    for (size_t i = 0; i < 3 * COUNT_OF(types); i++) {
        struct recipe recipe = recipe_of(matmul_of(types[i % 3], 531, 277, 600), FILL_UNIFORM);

        if (i >= 3) {
            recipe.problem.activation = GEMMD_ACT_GELU;
            recipe.optional_roles = ROLE(AMAX_D) | (i < 6 ? ROLE(BIAS) : ROLE(BIAS_GRADIENT));
        }
        check_alike(recipe);
    }
    check_alike(recipe_of(matmul_of(GEMMD_C64, 300, 277, 100), FILL_UNIFORM));
}

TEST(rows_and_transforms_of_many_tasks)
{
    static const gemmd_op ops[] = {GEMMD_OP_SOFTMAX, GEMMD_OP_LAYERNORM, GEMMD_OP_RMSNORM,
                                   GEMMD_OP_AMAX, GEMMD_OP_TRANSFORM};
    struct recipe turning =
        recipe_of(rows_of(GEMMD_OP_TRANSFORM, GEMMD_BF16, 501, 777), FILL_UNIFORM);

    for (size_t i = 0; i < COUNT_OF(ops); i++)
        check_alike(recipe_of(rows_of(ops[i], GEMMD_F32, 501, 777), FILL_UNIFORM));
    turning.problem.trans_a = GEMMD_TRANS;
    check_alike(turning);
}

static size_t count_threads(pid_t pid)
{
    char pattern[64];
    glob_t found;

    snprintf(pattern, sizeof pattern, "/proc/%d/task/*", pid);
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);

    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/* The build is one of Debian's, which scripts/packages.sh unpacks. The batch makes very many short
 * calls side by side, some of which the serial build would get wrong. */
static void check_openblas_build(const char *pattern)
{
    struct recipe batch = recipe_of(matmul_of(GEMMD_F64, 2, 2, 2), FILL_INTEGERS);
    gemmd_device_info device = {sizeof device};
    struct daemon daemon;
    gemmd_conn own;
    glob_t found;

    if (glob(built_file(pattern).text, 0, NULL, &found) != 0)
        skip_because("Debian's other builds of OpenBLAS are not unpacked");
    setenv("LD_LIBRARY_PATH", found.gl_pathv[0], 1);
    globfree(&found);
    daemon_start(&daemon, ON_CPU, "cpu_threads: 5\nlog_level: error\n");
    unsetenv("LD_LIBRARY_PATH");
    assert_ok(daemon_connect(&daemon, &own));
    assert_ok(gemmd_get_device(own, &device));
    assert_int_equal(device.compute_units, 5);
    batch.problem.batch = 200000;
    batch.problem.a.batch_stride = batch.problem.d.batch_stride = 4;

    struct sample samples[] = {
        make_sample(batch),
        make_sample(recipe_of(matmul_of(GEMMD_F32, 531, 277, 600), FILL_UNIFORM))};
    size_t threads[COUNT_OF(samples)];
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        run_on(own, &samples[i]);
        judge_or_fail(&samples[i], pattern);
        sample_free(&samples[i]);
        threads[i] = count_threads(daemon_worker(&daemon));
    }
    assert_int_equal(threads[1], threads[0]);
    assert_ok(gemmd_disconnect(own));
    assert_int_equal(daemon_finish(&daemon), 0);
}

TEST(the_serial_build_of_openblas_is_right_with_many_threads)
{
    check_openblas_build("tools/usr/lib/*/openblas-serial");
}

TEST(the_openmp_build_of_openblas_starts_no_threads_of_its_own)
{
    check_openblas_build("tools/usr/lib/*/openblas-openmp");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(products_of_many_blocks),
        SERVICE_TEST(rows_and_transforms_of_many_tasks),
        SERVICE_TEST(the_serial_build_of_openblas_is_right_with_many_threads),
        SERVICE_TEST(the_openmp_build_of_openblas_starts_no_threads_of_its_own),
    };

    if (device_under_test() != ON_CPU)
        return EXIT_SKIP;
    daemon_start(&threaded, ON_CPU, "cpu_threads: 5\n");

    int failed = RUN_SERVICE_TESTS(tests, "cpu_threads: 1\n");
    return daemon_finish(&threaded) != 0 || failed;
}
