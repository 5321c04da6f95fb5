/* The CPU device beside OpenBLAS called directly, and what an idle daemon costs. */
#include <cblas.h>
#include <unistd.h>

#include "tests/bench/timing.h"

#define SIZE 2048
#define ROUNDS 41
#define CALLS_PER_ROUND 3
#define IDLE_SECONDS 10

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

    usleep(SETTLE_US);

    int64_t start = monotonic_ns();
    for (int i = 0; i < CALLS_PER_ROUND; i++)
        cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, SIZE, SIZE, SIZE, 1,
                    elements(a, a->before), SIZE, elements(b, b->before), SIZE, 0,
                    elements(d, d->after), SIZE);
    return us_since(start) / CALLS_PER_ROUND;
}

static double time_gemmd(gemmd_conn conn, const struct sample *sample,
                         const struct placement *placed)
{
    usleep(SETTLE_US);

    int64_t start = monotonic_ns();
    for (int i = 0; i < CALLS_PER_ROUND; i++)
        must(gemmd_run(conn, &sample->recipe.problem, placed->args, placed->arg_count));
    return us_since(start) / CALLS_PER_ROUND;
}

static void compare_products(gemmd_conn conn)
{
    struct sample sample = make_sample(
        (gemmd_problem){.op = GEMMD_OP_MATMUL, .type = GEMMD_F32, .m = SIZE, .n = SIZE, .k = SIZE});
    const struct image *d = &sample.images[GEMMD_ROLE_D];
    double ours[ROUNDS], theirs[ROUNDS];
    struct placement placed;

    must(placement_create(conn, &sample, GEMMD_HOST_BUFFER, &placed));
    memcpy(d->after, d->before, d->bytes);
    for (int round = 0; round < ROUNDS; round++) {
        theirs[round] = time_openblas(&sample);
        ours[round] = time_gemmd(conn, &sample, &placed);
    }
    judge_or_exit(&sample, "OpenBLAS's");
    must(placement_fetch(&placed, &sample));
    judge_or_exit(&sample, "gemmd's");
    sample_free(&sample);

    double our_us = percentile(ours, ROUNDS, 0.5), their_us = percentile(theirs, ROUNDS, 0.5);
    printf("f32 %d^3: gemmd %.1f ms, OpenBLAS (%s) %.1f ms, ratio %.3f\n", SIZE, our_us / 1e3,
           openblas_get_corename(), their_us / 1e3, their_us / our_us);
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
static void measure_idleness(void)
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
    sleep(IDLE_SECONDS);
    printf("idle, %zu devices: %.3f%% of a core\n", answer.reply->report->n_devices,
           100 * (cpu_seconds(&daemon, answer.reply->report) - before) / IDLE_SECONDS);
    answer_clear(&answer);
    daemon_finish(&daemon);
}

int main(void)
{
    struct daemon daemon;

    compare_products(start_bench(&daemon, ON_CPU));
    daemon_finish(&daemon);
    measure_idleness();
    return 0;
}
