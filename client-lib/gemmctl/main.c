/* How gemmctl works. The table below gives each command's name, help and function, and those lie in
 * a folder for each job: monitor, bench, tuning, arrays and diagnose, over what they share in base.
 * A command that reports on the daemon or changes it asks the supervisor, over an admin connection.
 * One that computes is an ordinary client of libgemmd. */
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/tuning/tuning.h"
#include "proto/base/util.h"

static const struct command commands[] = {
    {"devices", "[OPTION]...", "List the daemon's devices", run_devices},
    {"stats", "[OPTION]...", "Show what each device holds and has done", run_stats},
    {"clients", "[OPTION]...", "List the clients, by their use of the device", run_clients},
    {"buffers", "[OPTION]...", "List the clients' buffers, and those that are published",
     run_buffers},
    {"buffers list", "[PATTERN]... [OPTION]...",
     "List the buffers, or the published ones that match", run_buffers_list},
    {"buffers load", "PATH... [OPTION]...",
     "Publish the arrays in .npy files and safetensors checkpoints", run_buffers_load},
    {"buffers remove", "NAME... [OPTION]...", "Remove published buffers", run_buffers_remove},
    {"log", "[OPTION]...", "Show or change what the daemon logs", run_log},
    {"check-numerics", "[OPTION]...", "Show or change the search for NaN and Inf in outputs",
     run_check_numerics},
    {"reload", "[OPTION]...", "Make the daemon read its config again", run_reload},
    {"doctor", "[OPTION]...", "Find out why a client cannot connect or a GPU is not in use",
     run_doctor},
    {"bench", "[OPTION]...", "Time problems, with hipblaslt-bench's flags", run_bench},
    {"explain", "[OPTION]...", "Show which solution a problem gets, and why", run_explain},
    {"selftest", "[OPTION]...", "Check every solution, and switch off those that fail",
     run_selftest},
    {"retune", "[FILE]... [OPTION]...", "Tune one problem, those in files, or all that are known",
     run_retune},
    {"tuning list", "[OPTION]...", "List the stored tuning results", run_tuning_list},
    {"tuning export", "FILE [OPTION]...", "Write the stored tuning results as YAML",
     run_tuning_export},
    {"tuning import", "FILE [OPTION]...", "Merge an exported file into the stored tuning results",
     run_tuning_import},
    {"tuning forget", "[OPTION]...", "Remove one problem's tuning results, or all",
     run_tuning_forget},
    {"exec", "[OPTION]... -- PROGRAM [ARGUMENT]...",
     "Run a program, and send its large BLAS products to the daemon", run_exec},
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

/* What follows the first word of the command's name; NULL if that is not `word`. */
static const char *name_after(const struct command *command, const char *word)
{
    size_t length = strcspn(command->name, " ");

    if (strlen(word) != length || strncmp(command->name, word, length) != 0)
        return NULL;
    return command->name + length + (command->name[length] == ' ');
}

/* Of the commands whose names start with `word`, or of all if that is NULL. */
static void print_overview(FILE *out, const char *word)
{
    fputs("Usage: gemmctl [--socket PATH] COMMAND [OPTION]...\n\n", out);
    for (const struct command *c = commands; c < commands + COUNT_OF(commands); c++)
        if (!word || name_after(c, word))
            fprintf(out, "  %-15s %s\n", c->name, c->summary);
    fputs(
        "\n'gemmctl help COMMAND' lists a command's options, and 'gemmctl --version' shows\n"
        "the release. The exit status is 0 for success, 1 for a failure and 2 for a\nwrong call.\n",
        out);
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

/* A name of two words comes before one that is only the first of them. */
static int run_command(int argc, char **argv)
{
    struct word seconds[COUNT_OF(commands)];
    struct vocabulary choices = {seconds, 0};
    const struct command *plain = NULL;

    for (const struct command *c = commands; c < commands + COUNT_OF(commands); c++) {
        const char *second = name_after(c, *argv);

        if (second && !*second)
            plain = c;
        else if (second && argc > 1 && strcmp(second, argv[1]) == 0)
            return c->run(c, argc - 1, argv + 1);
        else if (second)
            seconds[choices.count++] = (struct word){0, second};
    }
    if (plain)
        return plain->run(plain, argc, argv);
    if (choices.count == 0)
        usage_error("\"%s\" is not a command; try 'gemmctl --help'", *argv);
    if (argc == 1 || !asks_for_help(argv[1]))
        usage_error("%s must be followed by %s", *argv, word_choices(&choices).text);
    print_overview(stdout, *argv);
    return EXIT_SUCCESS;
}

/* "help COMMAND" means "COMMAND --help". A command's name has two words at most. */
static int run_help(int argc, char **argv)
{
    char *words[4] = {0}, help[] = "--help";
    int count = argc < 2 ? argc : 2;

    if (argc == 0 || asks_for_help(*argv)) {
        print_overview(stdout, NULL);
        return EXIT_SUCCESS;
    }
    memcpy(words, argv, (size_t)count * sizeof *argv);
    words[count] = help;
    return run_command(count + 1, words);
}

static int dispatch(int argc, char **argv)
{
    if (argc == 0) {
        print_overview(stderr, NULL);
        return EXIT_USAGE;
    }
    if (asks_for_help(*argv))
        return run_help(argc - 1, argv + 1);
    if (strcmp(*argv, "--version") == 0) {
        printf("gemmctl %s\n", gemmd_version());
        return EXIT_SUCCESS;
    }
    return run_command(argc, argv);
}

/* Otherwise the daemon's socket could get the number of a closed stream, and take its output.
 * These descriptors can be neither read nor written. */
static void reserve_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH | O_CLOEXEC) != fd)
            fatal("cannot open a descriptor: %m");
}

int main(int argc, char **argv)
{
    int first = 1;

    reserve_closed_streams();
    /* The daemon's text is UTF-8, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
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
    flush_output();
    return status;
}
