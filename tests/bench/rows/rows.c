/* bench_rows: the row operations and the transform as percentages of a copy's bandwidth, beside
 * PyTorch's. */
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>
#include <unistd.h>

#include "tests/bench/rows/rows_case.h"
#include "tests/support/daemon.h"

/* Several times any GPU's cache. */
#define TENSOR_BYTES (UINT64_C(512) << 20)
#define CALLS_PER_ROUND 20

/* Beyond these, a tensor would have too many rows for the kernels, or too few for the judge. */
#define SHORTEST_ROW 8
#define LONGEST_ROW (1 << 20)
#define MAX_LENGTHS 256

/* PyTorch is the baseline, in a process of its own that runs rows_torch.py. */
struct torch {
    pid_t pid;
    FILE *requests, *replies;
};

/* Returns at once, while PyTorch loads. */
static struct torch torch_start(void)
{
    int requests[2], replies[2];
    pid_t pid;

    if (pipe2(requests, O_CLOEXEC) != 0 || pipe2(replies, O_CLOEXEC) != 0 || (pid = fork()) < 0)
        give_up("cannot start PyTorch: %m");
    if (pid == 0) {
        dup2(requests[0], STDIN_FILENO);
        dup2(replies[1], STDOUT_FILENO);
        execlp("python3", "python3", built_file("bench/rows_torch.py").text, (char *)NULL);
        _exit(EXIT_SKIP);
    }
    close(requests[0]);
    close(replies[1]);
    signal(SIGPIPE, SIG_IGN);
    return (struct torch){pid, fdopen(requests[1], "w"), fdopen(replies[0], "r")};
}

static void torch_stop(struct torch *torch)
{
    fclose(torch->requests);
    fclose(torch->replies);

    int status = await_process(torch->pid);
    if (status == EXIT_SKIP)
        puts("There is no PyTorch for this GPU.");
    else if (status != 0)
        give_up("PyTorch failed");
}

/* NaN where there is no PyTorch. */
static double torch_time_us(struct torch *torch, const char *operation, const char *type,
                            uint64_t m, uint64_t n)
{
    char reply[64];

    fprintf(torch->requests, "%s %s %" PRIu64 " %" PRIu64 "\n", operation, type, m, n);
    fflush(torch->requests);
    return fgets(reply, sizeof reply, torch->replies) ? strtod(reply, NULL) : NAN;
}

struct arguments {
    bool with_torch;
    size_t length_count;
    uint64_t lengths[MAX_LENGTHS];
};

static const struct arguments defaults = {
    true, 9, {256, 768, 1024, 4096, 11008, 16384, 50257, 65536, 131072}};

static const struct {
    gemmd_type type;
    const char *name;
} types[] = {{GEMMD_F32, "f32"}, {GEMMD_BF16, "bf16"}};

static struct arguments parse_arguments(int argc, char **argv)
{
    struct arguments arguments = defaults;
    size_t given = 0;

    for (int i = 1; i < argc; i++) {
        char *end;
        uint64_t length = strtoull(argv[i], &end, 10);

        if (strcmp(argv[i], "--no-torch") == 0) {
            arguments.with_torch = false;
        } else if (!*end && length >= SHORTEST_ROW && length <= LONGEST_ROW &&
                   given < MAX_LENGTHS) {
            arguments.lengths[given++] = length;
            arguments.length_count = given;
        } else {
            give_up("usage: %s [--no-torch] [LENGTH]...\nwith up to %d lengths from %d to %d",
                    argv[0], MAX_LENGTHS, SHORTEST_ROW, LONGEST_ROW);
        }
    }
    return arguments;
}

static void print_heading(double copy_rate, bool with_torch)
{
    if (!with_torch)
        puts("PyTorch's copy is left out too, and it may be the fastest.");
    printf("A copy moves %.0f GB/s. Percentages of that%s:\n\n| Type | Row |", copy_rate / 1e3,
           with_torch ? ", gemmd / PyTorch" : "");
    for (size_t i = 0; i < ROWS_CASE_COUNT; i++)
        printf(" %s |", rows_cases[i].name);
    printf("\n|---|---:|");
    for (size_t i = 0; i < ROWS_CASE_COUNT; i++)
        printf("---:|");
    printf("\n");
}

/* `torch` may be NULL. */
static void print_row(const struct tensors *tensors, struct torch *torch, const char *type,
                      uint64_t n, double copy_rate)
{
    printf("| %s | %" PRIu64 " |", type, n);
    for (const struct rows_case *which = rows_cases; which < rows_cases + ROWS_CASE_COUNT;
         which++) {
        double copy_us = case_bytes(tensors, which, n) / copy_rate;

        printf(" %.0f", floor(100 * copy_us / time_case_us(tensors, which, n)));
        if (torch)
            printf(" / %.0f", floor(100 * copy_us /
                                    torch_time_us(torch, which->name, type,
                                                  tensors_row_count(tensors, n), n)));
        printf(" |");
    }
    printf("\n");
}

/* PyTorch's clone is a copy too, and the fastest of all counts. */
static double fastest_copy_rate(const struct tensors *tensors, struct torch *torch)
{
    double baseline_us =
        torch ? torch_time_us(torch, "transform", "f32", TENSOR_BYTES / 4096, 1024) : NAN;

    return fmax(copy_bytes_per_us(tensors), 2 * (double)TENSOR_BYTES / baseline_us);
}

int main(int argc, char **argv)
{
    struct arguments arguments = parse_arguments(argc, argv);
    struct torch started = arguments.with_torch ? torch_start() : (struct torch){0};
    struct torch *torch = arguments.with_torch ? &started : NULL;
    struct daemon daemon;
    struct tensors tensors =
        tensors_open(start_bench(&daemon, ON_GPU), TENSOR_BYTES, CALLS_PER_ROUND);

    tensors_fill(&tensors, GEMMD_F32);

    double copy_rate = fastest_copy_rate(&tensors, torch);
    print_heading(copy_rate, arguments.with_torch);
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        tensors_fill(&tensors, types[t].type);
        for (size_t l = 0; l < arguments.length_count; l++)
            print_row(&tensors, torch, types[t].name, arguments.lengths[l], copy_rate);
    }
    daemon_finish(&daemon);
    if (torch)
        torch_stop(torch);
    return 0;
}
