/* What a new process pays for its first result, in time and in memory. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/bench/common/comparison.h"

#define RUNS 11

/* For the driver to finish freeing what the last process held. */
#define SETTLE_US 300000

struct cost {
    double ms[RUNS], host_mib[RUNS], gpu_mib[RUNS];
};

static double free_gpu_mib(void)
{
    size_t free_bytes, total_bytes;

    CUDA_MUST(cudaMemGetInfo(&free_bytes, &total_bytes));
    return (double)free_bytes / 0x1p20;
}

static void measure(const char *program, struct cost *cost, int run)
{
    struct path path = built_file(program);
    int input[2], output[2];
    char line[64] = "", *rest;

    usleep(SETTLE_US);
    if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0)
        give_up("cannot make a pipe: %m");

    double free_before = free_gpu_mib();
    pid_t pid = fork();
    if (pid == 0) {
        dup2(input[0], STDIN_FILENO);
        dup2(output[1], STDOUT_FILENO);
        execl(path.text, path.text, NULL);
        _exit(127);
    }
    close(input[0]);
    close(output[1]);

    bool has_output = read(output[0], line, sizeof line - 1) > 0;
    cost->gpu_mib[run] = free_before - free_gpu_mib();
    cost->ms[run] = strtod(line, &rest);
    cost->host_mib[run] = strtod(rest, NULL) / 1024;
    close(input[1]);
    close(output[0]);
    if (await_process(pid) != 0 || !has_output)
        give_up("%s failed", program);
}

static void report(const char *who, struct cost *cost)
{
    double first = cost->ms[0];

    printf("%-8s first result: median %.1f ms, first run %.1f, worst %.1f; host %.1f MiB; GPU %.0f "
           "MiB\n",
           who, percentile(cost->ms, RUNS, 0.5), first, percentile(cost->ms, RUNS, 1),
           percentile(cost->host_mib, RUNS, 0.5), percentile(cost->gpu_mib, RUNS, 0.5));
}

int main(void)
{
    struct cost gemmd_cost, cublaslt_cost;
    struct daemon daemon;

    start_bench(&daemon, ON_GPU);
    setenv("GEMMD_SOCKET", daemon.socket.text, 1);
    setenv("GEMMD_DEVICE", "gpu", 1);
    for (int run = 0; run < RUNS; run++) {
        measure("bench/first_result_gemmd", &gemmd_cost, run);
        measure("bench/first_result_cublaslt", &cublaslt_cost, run);
    }
    report("gemmd", &gemmd_cost);
    report("cuBLASLt", &cublaslt_cost);
    return daemon_finish(&daemon);
}
