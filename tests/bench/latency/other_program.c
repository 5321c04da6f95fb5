/* The speed of a program that never calls gemmd, while the tuner has three new problems to tune
 * under its default settings. For its speed alone the worker is stopped. The two take turns, since
 * the speed drifts. Run it under `with_mps 2` too. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "tests/bench/common/cublaslt.h"
#include "tests/bench/common/harness.h"
#include "tests/support/admin_calls.h"

#define PROBLEMS 3
#define OPERAND_BYTES (UINT64_C(256) << 20)
#define WARM_UP_US 400000
#define ROUNDS 3
#define SPAN_US 600000
#define TIMEOUT_NS (10 * NS_PER_S)

/* The program queues this many of cuBLASLt's square products, waits for them and then pauses. */
static const struct pattern {
    const char *name;
    unsigned size, calls, pause_us;
} patterns[] = {
    {"4096^3 back to back", 4096, 16, 0},
    {"512^3 one at a time", 512, 1, 0},
    {"4096^3 in bursts", 4096, 100, 80000},
};

static struct {
    struct cublaslt_context cublaslt;
    const struct pattern *pattern;
    char *operands;
    atomic_bool should_stop;

    pthread_mutex_t lock;
    struct progress {
        double calls, busy_us;
    } progress;
} program = {.lock = PTHREAD_MUTEX_INITIALIZER};

static gemmd_problem product_of(uint64_t m, uint64_t n, uint64_t k)
{
    return (gemmd_problem){
        sizeof(gemmd_problem), GEMMD_OP_MATMUL, .type = GEMMD_BF16, .m = m, .n = n, .k = k,
        .trans_a = GEMMD_TRANS};
}

static void *run_program(void *unused)
{
    const struct pattern *pattern = program.pattern;
    gemmd_problem problem = product_of(pattern->size, pattern->size, pattern->size);
    struct cublaslt_plan plan = cublaslt_plan_create(&program.cublaslt, &problem, 1);

    while (!program.should_stop) {
        int64_t start_ns = monotonic_ns();

        for (unsigned i = 0; i < pattern->calls; i++)
            cublaslt_launch(&program.cublaslt, &plan, 0, program.operands, program.operands,
                            program.operands + OPERAND_BYTES);
        CUDA_MUST(cudaStreamSynchronize(program.cublaslt.stream));
        pthread_mutex_lock(&program.lock);
        program.progress.calls += pattern->calls;
        program.progress.busy_us += us_since(start_ns);
        pthread_mutex_unlock(&program.lock);
        if (pattern->pause_us)
            usleep(pattern->pause_us);
    }
    cublaslt_plan_free(&plan);
    return unused;
}

/* Microseconds for each of the program's products over the coming span of time. */
static double time_program(void)
{
    pthread_mutex_lock(&program.lock);
    program.progress = (struct progress){0};
    pthread_mutex_unlock(&program.lock);
    usleep(SPAN_US);
    pthread_mutex_lock(&program.lock);

    double us = program.progress.busy_us / program.progress.calls;
    pthread_mutex_unlock(&program.lock);
    return us;
}

static void run_new_problems(gemmd_conn conn)
{
    const gemmd_problem problems[PROBLEMS] = {
        product_of(6000, 5000, 7000), product_of(10000, 1200, 3000), product_of(1500, 9000, 11000)};
    gemmd_buffer buffer;

    must(gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, 2 * OPERAND_BYTES, &buffer));

    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_A, buffer, 0),
                        gemmd_operand_arg(GEMMD_ROLE_B, buffer, 0),
                        gemmd_operand_arg(GEMMD_ROLE_D, buffer, OPERAND_BYTES)};
    for (int i = 0; i < PROBLEMS; i++)
        must(gemmd_run(conn, &problems[i], args, COUNT_OF(args)));
}

static void compare_speeds(pid_t worker, const char *name)
{
    double alone_us = 0, beside_us = 0;

    for (int round = 0; round < ROUNDS; round++) {
        beside_us += time_program() / ROUNDS;
        kill(worker, SIGSTOP);
        alone_us += time_program() / ROUNDS;
        kill(worker, SIGCONT);
    }
    printf("%-20s alone %7.2f us, beside the tuner %7.2f: %.3f of its speed", name, alone_us,
           beside_us, alone_us / beside_us);
}

/* The program has just ended. */
static void time_next_result(const struct daemon *daemon)
{
    unsigned tuned = (unsigned)daemon_count(daemon, "tunings");
    int64_t start_ns = monotonic_ns();

    while (tuned < PROBLEMS && daemon_count(daemon, "tunings") == tuned) {
        if (monotonic_ns() - start_ns > TIMEOUT_NS)
            give_up("tuning did not resume");
        usleep(10000);
    }
    printf("; %u of %d tuned beside it, and the next %.1f s after it\n", tuned, PROBLEMS,
           us_since(start_ns) / 1e6);
}

static void measure(const struct daemon *daemon, gemmd_conn conn, const struct pattern *pattern)
{
    pthread_t thread;

    program.pattern = pattern;
    program.should_stop = false;
    if (pthread_create(&thread, NULL, run_program, NULL) != 0)
        give_up("cannot start a thread");
    usleep(WARM_UP_US);
    run_new_problems(conn);
    compare_speeds(daemon_worker(daemon), pattern->name);
    program.should_stop = true;
    pthread_join(thread, NULL);
    time_next_result(daemon);
}

int main(void)
{
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        struct daemon daemon;
        gemmd_conn conn = start_bench_with(&daemon, ON_GPU, "tuning: background\n");

        if (i == 0) {
            program.cublaslt = cublaslt_open();
            CUDA_MUST(cudaMalloc((void **)&program.operands, 2 * OPERAND_BYTES));
            CUDA_MUST(cudaMemset(program.operands, 0, OPERAND_BYTES));
        }
        measure(&daemon, conn, &patterns[i]);
        must(gemmd_disconnect(conn));
        if (daemon_finish(&daemon) != 0)
            give_up("the daemon did not stop cleanly");
    }
    return 0;
}
