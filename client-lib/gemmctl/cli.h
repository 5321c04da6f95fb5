/* What gemmctl's commands share: options from a table, and ways to end. */
#ifndef GEMMCTL_CLI_H
#define GEMMCTL_CLI_H

#include <gemmd/gemmd.h>

#include "proto/words.h"

#define EXIT_USAGE 2

enum flag_kind {
    FLAG_SWITCH,  /* bool */
    FLAG_TEXT,    /* const char * */
    FLAG_COUNT,   /* uint64_t */
    FLAG_COUNTS,  /* struct counts: it may be repeated */
    FLAG_NUMBER,  /* double */
    FLAG_WORD,    /* uint32_t, from `words` */
    FLAG_TYPE,    /* gemmd_type, with or without hipBLASLt's "_r" */
    FLAG_REFUSED, /* known elsewhere, and meaningless here */
};

struct counts {
    uint64_t values[GEMMD_MAX_GROUP];
    size_t count;
};

struct flag {
    const char *name;
    char letter;
    enum flag_kind kind;
    void *value;
    const char *help;
    const struct vocabulary *words;
};

struct command {
    const char *name, *arguments, *summary;
    int (*run)(const struct command *self, int argc, char **argv);
    gemmd_op op; /* of a command that works on files */
};

/* From --socket and --device. */
extern gemmd_connect_options connect_options;

/* Exits after --help or a wrong call. Returns the `wanted` arguments that are not options. */
char **parse_flags(const struct command *command, int argc, char **argv, const struct flag *flags,
                   size_t flag_count, int wanted);

__attribute__((format(printf, 1, 2), noreturn)) void usage_error(const char *format, ...);
__attribute__((format(printf, 1, 2), noreturn)) void fatal(const char *format, ...);

/* Exits with the library's message unless all is well. */
void must(gemmd_status status);

/* Zeroed; exits if there is no memory. */
void *allocate(uint64_t count, size_t size);

/* Connects to the device that the options name. */
gemmd_conn connect_to_device(void);

int run_devices(const struct command *self, int argc, char **argv);
int run_stats(const struct command *self, int argc, char **argv);
int run_bench(const struct command *self, int argc, char **argv);
int run_file_matmul(const struct command *self, int argc, char **argv);
int run_file_rows(const struct command *self, int argc, char **argv);

#endif
