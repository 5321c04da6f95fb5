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

struct contender {
    const char *name;
    gemmd_type type;
    gemmd_activation activation; /* with a bias, if there is one */
    struct sample sample;
    struct placement placed;
    double us[ROUNDS];
};

static void prepare(gemmd_conn conn, struct contender *contender)
{
    struct recipe recipe = {{sizeof(gemmd_problem), GEMMD_OP_MATMUL, contender->type, .m = SIZE,
                             .n = SIZE, .k = SIZE, .activation = contender->activation},
                            contender->activation ? ROLE(BIAS) : 0,
                            .alpha = 1,
                            .seed = 1};
    struct reason why;

    if (sample_create(&recipe, &contender->sample, &why) != GEMMD_OK)
        give_up("%s", why.text);
    must(placement_create(conn, &contender->sample, GEMMD_HOST_BUFFER, &contender->placed));
}

static double time_gemmd(gemmd_conn conn, const struct contender *contender)
{
    int64_t start = monotonic_ns();

    for (int i = 0; i < CALLS_PER_ROUND; i++)
        must(gemmd_run(conn, &contender->sample.recipe.problem, contender->placed.args,
                       contender->placed.arg_count));
    return us_since(start) / CALLS_PER_ROUND;
}

static void report_product(struct contender *contender, size_t rounds, double their_us)
{
    double our_us = percentile(contender->us, rounds, 0.5);

    must(placement_fetch(&contender->placed, &contender->sample));
    judge_or_exit(&contender->sample, "gemmd's");
    placement_destroy(&contender->placed);
    sample_free(&contender->sample);
    printf("%d^3 %s: gemmd %.1f ms, OpenBLAS's sgemm (%s) %.1f ms, ratio %.3f\n", SIZE,
           contender->name, our_us / 1e3, openblas_get_corename(), their_us / 1e3,
           their_us / our_us);
}

static void compare_products(gemmd_conn conn, size_t rounds)
{
    struct contender ours[] = {{"f16 with bias and GELU", GEMMD_F16, GEMMD_ACT_GELU},
                               {"bf16 with bias and GELU", GEMMD_BF16, GEMMD_ACT_GELU},
                               {"f32", GEMMD_F32}};
    struct sample *plain = &ours[COUNT_OF(ours) - 1].sample;
    const struct image *d = &plain->images[GEMMD_ROLE_D];
    double theirs[ROUNDS];

    for (size_t i = 0; i < COUNT_OF(ours); i++)
        prepare(conn, &ours[i]);
    memcpy(d->after, d->before, d->bytes);
    for (size_t round = 0; round < rounds; round++) {
        usleep(SETTLE_US);
        theirs[round] = time_openblas(plain);
        usleep(SETTLE_US);
        for (size_t i = 0; i < COUNT_OF(ours); i++)
            ours[i].us[round] = time_gemmd(conn, &ours[i]);
    }
    judge_or_exit(plain, "OpenBLAS's");
    for (size_t i = 0; i < COUNT_OF(ours); i++)
        report_product(&ours[i], rounds, percentile(theirs, rounds, 0.5));
}

static void compare_rows(gemmd_conn conn)
{
    struct arena arena = arena_open(conn, TENSOR_BYTES, 1);

    for (int half = 0; half < 2; half++) {
        arena_fill(&arena, half ? GEMMD_BF16 : GEMMD_F32);
        printf("%s rows of %d, in GB/s: memcpy on every thread %.1f", half ? "bf16" : "f32",
               ROW_LENGTH, copy_bytes_per_us(&arena) / 1e3);
        for (const struct rows_case *which = rows_cases; which < rows_cases + ROWS_CASE_COUNT;
             which++)
            printf(", %s %.1f", which->name,
                   case_bytes(&arena, which, ROW_LENGTH) / time_case_us(&arena, which, ROW_LENGTH) /
                       1e3);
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
