/* A client that calls now and then, with the tuner idle and with it at work in every pause. */
#include <math.h>
#include <unistd.h>

#include "tests/bench/common/harness.h"
#include "tests/support/admin_calls.h"

#define CALLS 1500
#define PAUSE_US 3000

/* The tuner works far more than by default, so that nearly every call arrives during a trial. */
#define EAGER_TUNING_CONFIG "tuning: manual\ntuning_idle: 1ms\ntuning_share: 100\ntune_at_start:\n"

static void time_calls(gemmd_conn conn, const char *what)
{
    static double times[CALLS];
    struct sample sample = make_sample((gemmd_problem){.op = GEMMD_OP_MATMUL,
                                                       .type = GEMMD_BF16,
                                                       .m = 512,
                                                       .n = 512,
                                                       .k = 512,
                                                       .trans_a = GEMMD_TRANS});
    struct placement placement;

    must(placement_create(conn, &sample, GEMMD_DEVICE_BUFFER, &placement));
    for (int i = 0; i < CALLS; i++) {
        usleep(PAUSE_US);

        int64_t start_ns = monotonic_ns();
        must(gemmd_run(conn, &sample.recipe.problem, placement.args, placement.arg_count));
        times[i] = us_since(start_ns);
    }
    printf("512^3, 3 ms apart, %-22s p50 %6.1f us, p99 %6.1f", what, percentile(times, CALLS, 0.5),
           percentile(times, CALLS, 0.99));
    must(placement_fetch(&placement, &sample));
    judge_or_exit(&sample, "gemmd's");
    sample_free(&sample);
}

static void report_trials(const struct daemon *daemon)
{
    struct answer answer;
    const Gemmd__TuningList *list = daemon_tunings(daemon, &answer);
    double least_ns = 1e18, max_ns = 0;

    for (size_t i = 0; i < list->n_tunings; i++) {
        for (size_t t = 0; t < list->tunings[i]->n_timings; t++) {
            least_ns = fmin(least_ns, list->tunings[i]->timings[t]->ns);
            max_ns = fmax(max_ns, list->tunings[i]->timings[t]->ns);
        }
    }
    if (daemon_count(daemon, "tuning_bytes") == 0)
        give_up("the tuner ran out of work");
    printf("; %zu tuned; the candidates on record take %.0f to %.0f us\n", list->n_tunings,
           least_ns / 1000, max_ns / 1000);
    answer_clear(&answer);
}

/* Sixty problems of one size, none of them another's neighbour. */
static void beside_tuning(unsigned size)
{
    static const char *const activations[] = {"none", "relu", "gelu", "swish", "sigmoid"};
    static const char *const types[] = {"bf16", "f16", "bf16 d.type=f16"};
    char config[8192] = EAGER_TUNING_CONFIG, what[32];
    struct daemon daemon;

    for (unsigned i = 0; i < 60; i++)
        snprintf(config + strlen(config), sizeof config - strlen(config),
                 "- matmul m=%u n=%u k=%u trans_a=%c trans_b=%c activation=%s type=%s\n", size,
                 size, size, "TN"[i % 2], "NT"[i / 2 % 2], activations[i / 4 % 5], types[i / 20]);
    snprintf(what, sizeof what, "beside tuning %u^3:", size);

    gemmd_conn conn = start_bench_with(&daemon, ON_GPU, config);
    time_calls(conn, what);
    report_trials(&daemon);
    must(gemmd_disconnect(conn));
    if (daemon_finish(&daemon) != 0)
        give_up("the daemon did not stop cleanly");
}

int main(void)
{
    struct daemon daemon;
    gemmd_conn conn = start_bench(&daemon, ON_GPU);

    time_calls(conn, "with no tuning:");
    puts("");
    must(gemmd_disconnect(conn));
    daemon_finish(&daemon);
    beside_tuning(1024);
    beside_tuning(4096);
    return 0;
}
