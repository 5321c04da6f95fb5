/* The problems in a file: logs, lists of commands or of problems' texts, and hipBLASLt's YAML and
 * tuning files. */
#ifndef GEMMCTL_PROBLEM_FILE_H
#define GEMMCTL_PROBLEM_FILE_H

#include "client-lib/gemmctl/bench/bench.h"

struct problem_visitor {
    gemmd_status (*visit)(const struct bench *bench, void *context, struct reason *why);
    void *context;
    enum bench_use use;
    const struct words *command_line; /* overrides each problem's flags; may be NULL */
};

/* Visits each problem in turn, repeats too. A mistake or a failed visit is reported with its file
 * and line and does not stop the rest. False if there was any, or if the file has no problem. */
bool problem_file_read(const char *path, const struct problem_visitor *visitor);

#endif
