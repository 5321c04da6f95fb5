/* What it costs to put a request between a program's own kernels, with and without MPS. Without it,
 * the GPU must switch to the daemon's context and back. */
#include <stdlib.h>
#include <unistd.h>

#include <gemmd/interop.h>

#include "tests/bench/common/comparison.h"
#include "tests/bench/common/mps.h"

#define ROUNDS 7
#define PAIRS 100
#define OWN_KERNEL_BYTES 4096

struct program {
    struct comparison comparison;
    gemmd_stream *stream;
    gemmd_arg args[3];
    void *memset_target;
};

static void queue_gemmd(const struct program *program)
{
    must(gemmd_stream_submit(program->stream, program->comparison.plan, program->args,
                             COUNT_OF(program->args)));
}

static void queue_cublaslt(const struct program *program)
{
    comparison_launch_cublaslt(&program->comparison, 1);
}

/* Microseconds for one of the program's kernels and one product. */
static double time_pairs(const struct program *program,
                         void (*queue_product)(const struct program *))
{
    cudaStream_t stream = program->comparison.cublaslt->stream;
    int64_t start = monotonic_ns();

    for (int i = 0; i < PAIRS; i++) {
        CUDA_MUST(cudaMemsetAsync(program->memset_target, i, OWN_KERNEL_BYTES, stream));
        queue_product(program);
    }
    CUDA_MUST(cudaStreamSynchronize(stream));
    return us_since(start) / PAIRS;
}

/* The inputs are the program's own, and the result goes where comparison_judge() reads it. */
static void describe_operands(struct program *program)
{
    const struct comparison *comparison = &program->comparison;

    for (gemmd_role role = GEMMD_ROLE_A; role <= GEMMD_ROLE_B; role++) {
        const struct image *image = &comparison->sample.images[role];

        program->args[role - GEMMD_ROLE_A] =
            gemmd_pointer_arg(role, comparison->cublaslt_operands[0][role] + image->offset,
                              image->bytes - image->offset);
    }
    program->args[2] =
        gemmd_operand_arg(GEMMD_ROLE_D, comparison->gemmd_operands->buffers[GEMMD_ROLE_D],
                          comparison->sample.images[GEMMD_ROLE_D].offset);
}

static void compare(gemmd_conn conn, const struct cublaslt_context *cublaslt, uint64_t size,
                    const char *setting)
{
    static struct program program;
    gemmd_problem problem = {.op = GEMMD_OP_MATMUL, .type = GEMMD_BF16, .trans_a = GEMMD_TRANS};
    double gemmd_times[ROUNDS], cublaslt_times[ROUNDS];

    problem.m = problem.n = problem.k = size;
    comparison_open(&program.comparison, conn, cublaslt, problem, 1);
    describe_operands(&program);
    CUDA_MUST(cudaMalloc(&program.memset_target, OWN_KERNEL_BYTES));
    must(gemmd_stream_create(conn, cublaslt->stream, &program.stream));
    for (int round = 0; round < ROUNDS; round++) {
        gemmd_times[round] = time_pairs(&program, queue_gemmd);
        cublaslt_times[round] = time_pairs(&program, queue_cublaslt);
    }
    must(gemmd_stream_destroy(program.stream));
    printf("%s, a kernel and bf16 TN %d^3: gemmd %.1f us, cuBLASLt %.1f\n", setting, (int)size,
           percentile(gemmd_times, ROUNDS, 0.5), percentile(cublaslt_times, ROUNDS, 0.5));
    CUDA_MUST(cudaFree(program.memset_target));
    comparison_close(&program.comparison);
}

static int measure(const struct mps *mps)
{
    struct daemon daemon;
    gemmd_conn conn = start_bench_with(&daemon, ON_GPU, "tuning: manual");
    struct cublaslt_context cublaslt = cublaslt_open();

    if (mps && mps_client_count(mps) < 2)
        give_up("the daemon and this program do not both run under MPS");
    compare(conn, &cublaslt, 128, mps ? "MPS" : "plain");
    compare(conn, &cublaslt, 2048, mps ? "MPS" : "plain");
    return daemon_finish(&daemon);
}

/* A process joins MPS, or not, once and for all. */
static void measure_in_child(const struct mps *mps)
{
    pid_t child = fork();

    if (child == 0)
        exit(measure(mps));
    if (child < 0 || await_process(child) != 0)
        give_up("a measurement failed");
}

int main(void)
{
    struct mps mps;

    mps_avoid();
    measure_in_child(NULL);
    mps_start(&mps);
    measure_in_child(&mps);
    mps_finish(&mps);
    return 0;
}
