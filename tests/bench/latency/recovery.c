/* How long a client goes unserved when its worker is killed, or the daemon restarted. */
#include "tests/bench/common/harness.h"
#include "tests/support/restarts.h"

#define ROUNDS 3

int main(void)
{
    static const char *const names[] = {[KILL_WORKER] = "the worker is killed",
                                        [KILL_DAEMON] = "the daemon is killed",
                                        [RESTART_DAEMON] = "the daemon is restarted"};
    gemmd_problem problem = {
        .op = GEMMD_OP_MATMUL, .type = GEMMD_BF16, .m = 512, .n = 512, .k = 512};
    struct sample sample = make_sample(problem);
    struct placement placement;
    struct daemon daemon;

    must(gemmd_disconnect(start_bench_with(&daemon, ON_GPU, "restart_delay: 1ms")));

    gemmd_conn conn = connect_recovering(&daemon, 0);
    must(placement_create(conn, &sample, GEMMD_DEVICE_BUFFER, &placement));
    for (enum upset upset = 0; upset < UPSET_COUNT; upset++) {
        double ms[ROUNDS];

        for (int round = 0; round < ROUNDS; round++) {
            must(placement_reset(&placement, &sample));

            int64_t start = monotonic_ns();
            upset_daemon(&daemon, upset);
            must(gemmd_run(conn, &sample.recipe.problem, placement.args, placement.arg_count));
            ms[round] = us_since(start) / 1000;
            must(placement_fetch(&placement, &sample));
            judge_or_exit(&sample, "gemmd's");
        }
        printf("%s: the next result after %.0f ms\n", names[upset], percentile(ms, ROUNDS, 0.5));
    }
    sample_free(&sample);
    must(gemmd_disconnect(conn));
    return daemon_finish(&daemon);
}
