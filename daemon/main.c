#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/base/log.h"
#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/supervisor.h"
#include "daemon/supervisor/workers/child.h"
#include "daemon/worker/worker.h"
#include "proto/protocol.h"

#define EXIT_USAGE 2
#define KEEP_RUNNING (-1)

static const char usage[] =
    "Usage: gemmd [OPTION]...\n"
    "Serve matrix products and row operations on this machine's GPUs and CPU.\n"
    "\n"
    "  --config FILE    read settings from FILE (default: " SYSTEM_CONFIG_PATH ", if it exists)\n"
    "  --socket PATH    listen on PATH (default: $XDG_RUNTIME_DIR/" USER_SOCKET_NAME ",\n"
    "                   or for root " SYSTEM_SOCKET_PATH ")\n"
    "  --state-dir DIR  keep tuning results in DIR (default: ~/.local/state/gemmd,\n"
    "                   or for root " SYSTEM_STATE_DIR ")\n"
    "  --check-config   check the settings and exit\n"
    "  --version        show the release and the GPUs that it has kernels for\n"
    "  --help           show this text\n";

struct options {
    struct config_source source;
    bool check_only;
};

/* Returns an exit status, or KEEP_RUNNING. */
static int parse_options(int argc, char **argv, struct options *options)
{
    static const struct option known[] = {{"config", required_argument, NULL, 'c'},
                                          {"socket", required_argument, NULL, 's'},
                                          {"state-dir", required_argument, NULL, 'd'},
                                          {"check-config", no_argument, NULL, 'k'},
                                          {"version", no_argument, NULL, 'V'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    struct config_source *source = &options->source;
    int option;

    while ((option = getopt_long(argc, argv, "h", known, NULL)) != -1 && option != '?') {
        if (option == 'h' || option == 'V') {
            fputs(option == 'h' ? usage : "gemmd " GEMMD_RELEASE "\nkernels: " GEMMD_KERNELS "\n",
                  stdout);
            return EXIT_SUCCESS;
        }
        source->path = option == 'c' ? optarg : source->path;
        source->socket = option == 's' ? optarg : source->socket;
        source->state_dir = option == 'd' ? optarg : source->state_dir;
        options->check_only |= option == 'k';
    }
    if (option == -1 && optind == argc)
        return KEEP_RUNNING;
    if (option == -1)
        fprintf(stderr, "gemmd: unexpected argument '%s'\n", argv[optind]);
    fputs("Try 'gemmd --help'.\n", stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    struct options options = {0};
    struct reason why;

    /* The log may be a pipe whose reader has gone, and the store may reach a limit on files. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (argc == 2 && strcmp(argv[1], CHILD_FLAG) == 0)
        return worker_main();

    int status = parse_options(argc, argv, &options);
    if (status != KEEP_RUNNING)
        return status;
    supervisor.source = options.source;
    if (config_load(&supervisor.config, &supervisor.source, &why) != GEMMD_OK) {
        log_line(LEVEL_ERROR, "%s", why.text);
        return EXIT_FAILURE;
    }
    if (!options.check_only)
        return supervisor_main();
    puts("The settings are valid.");
    return EXIT_SUCCESS;
}
