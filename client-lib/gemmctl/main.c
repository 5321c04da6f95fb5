#include <signal.h>
#include <stdlib.h>

#include "client-lib/gemmctl/cli.h"
#include "proto/util.h"

static const struct command commands[] = {
    {"devices", "[--json]", "List the daemon's devices", run_devices},
    {"stats", "[--json]", "Show what each device holds and has done", run_stats},
    {"bench", "[OPTION]...", "Time one problem, with hipblaslt-bench's flags", run_bench},
    {"matmul", "A.npy B.npy -o D.npy [OPTION]...", "Compute act(alpha * A @ B + beta * C + bias)",
     run_file_matmul, GEMMD_OP_MATMUL},
    {"softmax", "X.npy -o Y.npy [OPTION]...", "Take the softmax along the last axis", run_file_rows,
     GEMMD_OP_SOFTMAX},
    {"layernorm", "X.npy -o Y.npy [OPTION]...", "Normalise along the last axis", run_file_rows,
     GEMMD_OP_LAYERNORM},
    {"rmsnorm", "X.npy -o Y.npy [OPTION]...", "Divide by the root mean square along the last axis",
     run_file_rows, GEMMD_OP_RMSNORM},
    {"amax", "X.npy -o Y.npy [OPTION]...", "Find the largest magnitude", run_file_rows,
     GEMMD_OP_AMAX},
};

static void print_overview(FILE *out)
{
    fputs("Usage: gemmctl [--socket PATH] COMMAND [OPTION]...\n\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-10s %s\n", commands[i].name, commands[i].summary);
    fputs(
        "\n'gemmctl COMMAND --help' lists a command's options, and 'gemmctl --version' shows the\n"
        "release. The exit status is 0 for success, 1 for a failure and 2 for a wrong call.\n",
        out);
}

static int dispatch(int argc, char **argv)
{
    if (argc == 0) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(*argv, "--help") == 0 || strcmp(*argv, "-h") == 0 || strcmp(*argv, "help") == 0) {
        print_overview(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(*argv, "--version") == 0) {
        printf("gemmctl %s\n", gemmd_version());
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(*argv, commands[i].name) == 0)
            return commands[i].run(&commands[i], argc, argv);
    usage_error("\"%s\" is not a command; try 'gemmctl --help'", *argv);
}

int main(int argc, char **argv)
{
    int first = 1;

    /* A write past ulimit -f then fails, and its half-made file is removed. */
    signal(SIGXFSZ, SIG_IGN);
    if (argc > 2 && strcmp(argv[1], "--socket") == 0) {
        connect_options.socket = argv[2];
        first = 3;
    } else if (argc > 1 && strncmp(argv[1], "--socket=", strlen("--socket=")) == 0) {
        connect_options.socket = argv[1] + strlen("--socket=");
        first = 2;
    }

    int status = dispatch(argc - first, argv + first);
    if (fflush(stdout) != 0 || ferror(stdout))
        fatal("cannot write to standard output: %m");
    return status;
}
