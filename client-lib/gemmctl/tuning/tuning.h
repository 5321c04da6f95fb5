/* The commands that manage tuning. The daemon does the timing and keeps the results, so these only
 * send it admin requests. retune.c gathers problems from flags, from files or from those that the
 * daemon knows, has each one tuned, and prints its time before and after. tuning.c lists and
 * forgets the stored results, and exports and imports them as a table (proto/files/tuning_table.h).
 */
#ifndef GEMMCTL_TUNING_H
#define GEMMCTL_TUNING_H

#include "client-lib/gemmctl/base/cli.h"

int run_retune(const struct command *self, int argc, char **argv);
int run_tuning_list(const struct command *self, int argc, char **argv);
int run_tuning_export(const struct command *self, int argc, char **argv);
int run_tuning_import(const struct command *self, int argc, char **argv);
int run_tuning_forget(const struct command *self, int argc, char **argv);

#endif
