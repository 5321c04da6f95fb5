/* What it costs to put a request between a program's own kernels, with and without MPS. Without it,
 * the GPU must switch to the daemon's context and back. */
#include <stdlib.h>
#include <unistd.h>

#include <gemmd/interop.h>

#include "tests/bench/common/mps.h"
#include "tests/bench/common/side_by_side.h"

#define ROUNDS 7
#define PAIRS 100
#define OWN_KERNEL_BYTES 4096

struct program {
    struct side_by_side pair;
    gemmd_stream *stream;
    gemmd_arg args[3];
    void *scribbled;
};

static void queue_ours(const struct program *program)
{
    must(gemmd_stream_submit(program->stream, program->pair.plan, program->args,
                             COUNT_OF(program->args)));
}

static void queue_theirs(const struct program *program)
{
    side_by_side_launch_theirs(&program->pair, 1);
}

/* Microseconds for one of the program's kernels and one product. */
static double time_pairs(const struct program *program,
                         void (*queue_product)(const struct program *))
{
    cudaStream_t stream = program->pair.peer->stream;
    int64_t start = monotonic_ns();

    for (int i = 0; i < PAIRS; i++) {
        CUDA_MUST(cudaMemsetAsync(program->scribbled, i, OWN_KERNEL_BYTES, stream));
        queue_product(program);
    }
    CUDA_MUST(cudaStreamSynchronize(stream));
    return us_since(start) / PAIRS;
}

/* The inputs are the program's own, and the result goes where side_by_side_judge() reads it. */
static void describe_operands(struct program *program)
{
    const struct side_by_side *pair = &program->pair;

    for (gemmd_role role = GEMMD_ROLE_A; role <= GEMMD_ROLE_B; role++) {
        const struct image *image = &pair->sample.images[role];

        program->args[role - GEMMD_ROLE_A] = gemmd_pointer_arg(
            role, pair->theirs[0][role] + image->offset, image->bytes - image->offset);
    }
    program->args[2] = gemmd_operand_arg(GEMMD_ROLE_D, pair->ours->buffers[GEMMD_ROLE_D],
                                         pair->sample.images[GEMMD_ROLE_D].offset);
}

static void compare(gemmd_conn conn, const struct peer *peer, uint64_t size, const char *setting)
{
    static struct program program;
    gemmd_problem problem = {.op = GEMMD_OP_MATMUL, .type = GEMMD_BF16, .trans_a = GEMMD_TRANS};
    double ours[ROUNDS], theirs[ROUNDS];

    problem.m = problem.n = problem.k = size;
    side_by_side_open(&program.pair, conn, peer, problem, 1);
    describe_operands(&program);
    CUDA_MUST(cudaMalloc(&program.scribbled, OWN_KERNEL_BYTES));
    must(gemmd_stream_create(conn, peer->stream, &program.stream));
    for (int round = 0; round < ROUNDS; round++) {
        ours[round] = time_pairs(&program, queue_ours);
        theirs[round] = time_pairs(&program, queue_theirs);
    }
    must(gemmd_stream_destroy(program.stream));
    printf("%s, a kernel and bf16 TN %d^3: gemmd %.1f us, cuBLASLt %.1f\n", setting, (int)size,
           percentile(ours, ROUNDS, 0.5), percentile(theirs, ROUNDS, 0.5));
    CUDA_MUST(cudaFree(program.scribbled));
    side_by_side_close(&program.pair);
}

static int measure(const struct mps *mps)
{
    struct daemon daemon;
    gemmd_conn conn = start_bench_with(&daemon, ON_GPU, "tuning: manual");
    struct peer peer = peer_open();

    if (mps && mps_client_count(mps) < 2)
        give_up("the daemon and this program do not both run under MPS");
    compare(conn, &peer, 128, mps ? "MPS" : "plain");
    compare(conn, &peer, 2048, mps ? "MPS" : "plain");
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
