/* What gemmctl's commands share. A command parses its options from a table (flags.h), asks the
 * daemon (ask.h), and prints either a table for people (table.h) or JSON for scripts (json.h). Each
 * run of gemmctl is one command, so most failures print a message and exit, by these functions. */
#ifndef GEMMCTL_CLI_H
#define GEMMCTL_CLI_H

#include <gemmd/gemmd.h>

#include "client-lib/gemmctl/base/flags.h"

#define EXIT_USAGE 2

struct command {
    const char *name, *arguments, *summary;
    int (*run)(const struct command *self, int argc, char **argv);
    gemmd_op op; /* of a command that works on files */
};

/* From --socket and --device. */
extern gemmd_connect_options connect_options;

/* Each writes a line to standard error. */
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);
__attribute__((format(printf, 1, 2), noreturn)) void usage_error(const char *format, ...);
__attribute__((format(printf, 1, 2), noreturn)) void fatal(const char *format, ...);

/* Leaves out a line that it has written before, since a file may give cause for it many times. */
__attribute__((format(printf, 1, 2))) void note_once(const char *format, ...);

/* Prints a line for people on standard output, broken between words to fit it. */
__attribute__((format(printf, 1, 2))) void print_sentence(const char *format, ...);

/* Exits if anything that was printed on standard output could not be written. */
void flush_output(void);

/* Exits with the library's message unless all is well. */
void must(gemmd_status status);

/* These exit if there is no memory. allocate() zeroes it. */
void *allocate(uint64_t count, size_t size);
__attribute__((format(printf, 1, 2))) char *format_text(const char *format, ...);

/* Makes room for one more in an array that has only ever been grown by this. */
void *grow(void *array, size_t count, size_t size);

/* What --device says, with a bare N as "gpu:N". NULL if it was not given. */
const char *device_option(void);

/* Connects to the device that the options name. */
gemmd_conn connect_to_device(void);

int run_devices(const struct command *self, int argc, char **argv);
int run_stats(const struct command *self, int argc, char **argv);
int run_clients(const struct command *self, int argc, char **argv);
int run_buffers(const struct command *self, int argc, char **argv);
int run_buffers_list(const struct command *self, int argc, char **argv);
int run_buffers_load(const struct command *self, int argc, char **argv);
int run_buffers_remove(const struct command *self, int argc, char **argv);
int run_log(const struct command *self, int argc, char **argv);
int run_check_numerics(const struct command *self, int argc, char **argv);
int run_reload(const struct command *self, int argc, char **argv);
int run_doctor(const struct command *self, int argc, char **argv);
int run_bench(const struct command *self, int argc, char **argv);
int run_explain(const struct command *self, int argc, char **argv);
int run_selftest(const struct command *self, int argc, char **argv);
int run_exec(const struct command *self, int argc, char **argv);
int run_file_matmul(const struct command *self, int argc, char **argv);
int run_file_rows(const struct command *self, int argc, char **argv);

#endif
