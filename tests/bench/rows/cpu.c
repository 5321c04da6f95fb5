/* The CPU device beside OpenBLAS called directly and beside a copy, and what an idle daemon costs.
 * With --quick it takes fewer samples. */
#include <cblas.h>
#include <unistd.h>

#include "tests/bench/rows/rows_case.h"

#define SIZE 2048
#define ROUNDS 41
#define QUICK_ROUNDS 5
#define CALLS_PER_ROUND 3
#define IDLE_SECONDS 10
#define QUICK_IDLE_SECONDS 1

#define TENSOR_BYTES (UINT64_C(128) << 20)
#define ROW_LENGTH 4096

/* OpenBLAS's threads spin for a while after a call, and would slow the other side's turn. */
#define SETTLE_US 300000

static float *elements(const struct image *image, unsigned char *memory)
{
    return (float *)(memory + image->offset);
}

static double time_openblas(const struct sample *sample)
{
    const struct image *a = &sample->images[GEMMD_ROLE_A], *b = &sample->images[GEMMD_ROLE_B];
    const struct image *d = &sample->images[GEMMD_ROLE_D];

    int64_t start = monotonic_ns();
    for (int i = 0; i < CALLS_PER_ROUND; i++)
        cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, SIZE, SIZE, SIZE, 1,
                    elements(a, a->before), SIZE, elements(b, b->before), SIZE, 0,
                    elements(d, d->after), SIZE);
    return us_since(start) / CALLS_PER_ROUND;
}

struct product_case {
    const char *name;
    gemmd_type type;
    gemmd_activation activation; /* with a bias, if there is one */
    struct sample sample;
    struct placement placed;
    double us[ROUNDS];
};

static void prepare(gemmd_conn conn, struct product_case *product_case)
{
    struct recipe recipe = {{sizeof(gemmd_problem), GEMMD_OP_MATMUL, product_case->type, .m = SIZE,
                             .n = SIZE, .k = SIZE, .activation = product_case->activation},
                            product_case->activation ? ROLE(BIAS) : 0,
                            .alpha = 1,
                            .seed = 1};
    struct reason why;

    if (sample_create(&recipe, &product_case->sample, &why) != GEMMD_OK)
        give_up("%s", why.text);
    must(placement_create(conn, &product_case->sample, GEMMD_HOST_BUFFER, &product_case->placed));
}

static double time_gemmd(gemmd_conn conn, const struct product_case *product_case)
{
    int64_t start = monotonic_ns();

    for (int i = 0; i < CALLS_PER_ROUND; i++)
        must(gemmd_run(conn, &product_case->sample.recipe.problem, product_case->placed.args,
                       product_case->placed.arg_count));
    return us_since(start) / CALLS_PER_ROUND;
}

static void report_product(struct product_case *product_case, size_t rounds, double baseline_us)
{
    double gemmd_us = percentile(product_case->us, rounds, 0.5);

    must(placement_fetch(&product_case->placed, &product_case->sample));
    judge_or_exit(&product_case->sample, "gemmd's");
    placement_destroy(&product_case->placed);
    sample_free(&product_case->sample);
    printf("%d^3 %s: gemmd %.1f ms, OpenBLAS's sgemm (%s) %.1f ms, ratio %.3f\n", SIZE,
           product_case->name, gemmd_us / 1e3, openblas_get_corename(), baseline_us / 1e3,
           baseline_us / gemmd_us);
}

static void compare_products(gemmd_conn conn, size_t rounds)
{
    struct product_case cases[] = {{"f16 with bias and GELU", GEMMD_F16, GEMMD_ACT_GELU},
                                   {"bf16 with bias and GELU", GEMMD_BF16, GEMMD_ACT_GELU},
                                   {"f32", GEMMD_F32}};
    struct sample *plain = &cases[COUNT_OF(cases) - 1].sample;
    const struct image *d = &plain->images[GEMMD_ROLE_D];
    double openblas_times[ROUNDS];

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        prepare(conn, &cases[i]);
    memcpy(d->after, d->before, d->bytes);
    for (size_t round = 0; round < rounds; round++) {
        usleep(SETTLE_US);
        openblas_times[round] = time_openblas(plain);
        usleep(SETTLE_US);
        for (size_t i = 0; i < COUNT_OF(cases); i++)
            cases[i].us[round] = time_gemmd(conn, &cases[i]);
    }
    judge_or_exit(plain, "OpenBLAS's");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        report_product(&cases[i], rounds, percentile(openblas_times, rounds, 0.5));
}

static void compare_rows(gemmd_conn conn)
{
    struct tensors tensors = tensors_open(conn, TENSOR_BYTES, 1);

    for (int half = 0; half < 2; half++) {
        tensors_fill(&tensors, half ? GEMMD_BF16 : GEMMD_F32);
        printf("%s rows of %d, in GB/s: memcpy on every thread %.1f", half ? "bf16" : "f32",
               ROW_LENGTH, copy_bytes_per_us(&tensors) / 1e3);
        for (const struct rows_case *which = rows_cases; which < rows_cases + ROWS_CASE_COUNT;
             which++)
            printf(", %s %.1f", which->name,
                   case_bytes(&tensors, which, ROW_LENGTH) /
                       time_case_us(&tensors, which, ROW_LENGTH) / 1e3);
        printf("\n");
    }
}

static double cpu_seconds_of(pid_t pid)
{
    struct timespec used;
    clockid_t clock;

    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        give_up("cannot read the CPU time of process %d", pid);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static double cpu_seconds(const struct daemon *daemon, const Gemmd__Report *report)
{
    double seconds = cpu_seconds_of(daemon->pid);

    for (size_t i = 0; i < report->n_devices; i++)
        seconds += cpu_seconds_of((pid_t)report->devices[i]->worker_pid);
    return seconds;
}

/* With every device of the machine, and a client that has used the default one and stays. */
static void measure_idleness(unsigned seconds)
{
    struct daemon daemon;
    struct answer answer;
    gemmd_buffer buffer;
    gemmd_conn conn;

    daemon_prepare(&daemon, ON_GPU, "");
    daemon_launch(&daemon);
    must(daemon_connect(&daemon, &conn));
    must(gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, sizeof conn, &buffer));
    must(gemmd_buffer_write(buffer, 0, &conn, sizeof conn));
    must(admin_get_report(daemon.socket.text, &answer));
    sleep(1);

    double before = cpu_seconds(&daemon, answer.reply->report);
    sleep(seconds);
    printf("idle, %zu devices: %.3f%% of a core\n", answer.reply->report->n_devices,
           100 * (cpu_seconds(&daemon, answer.reply->report) - before) / seconds);
    answer_clear(&answer);
    daemon_finish(&daemon);
}

int main(int argc, char **argv)
{
    bool is_quick = argc > 1 && strcmp(argv[1], "--quick") == 0;
    struct daemon daemon;
    gemmd_conn conn = start_bench(&daemon, ON_CPU);

    compare_rows(conn);
    compare_products(conn, is_quick ? QUICK_ROUNDS : ROUNDS);
    daemon_finish(&daemon);
    measure_idleness(is_quick ? QUICK_IDLE_SECONDS : IDLE_SECONDS);
    return 0;
}
