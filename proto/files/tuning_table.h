/* Tuning results as YAML, for export, import and the tables that come with the daemon. */
#ifndef PROTO_TUNING_TABLE_H
#define PROTO_TUNING_TABLE_H

#include <stdio.h>

#include "gemmd.pb-c.h"
#include "proto/base/reason.h"

#define MAX_TIMINGS 256
#define MAX_TUNING_NAME_LENGTH 127
#define MAX_TUNING_PROBLEM_LENGTH 5119

/* Whether it has the form that the store takes. All that tuning_table_read() gives has. */
gemmd_status tuning_check(const Gemmd__Tuning *tuning, struct reason *why);

/* A mistake is reported with `name` and the line. Problems and solutions are not judged here. Free
 * the list with gemmd__tuning_list__free_unpacked(). */
gemmd_status tuning_table_read(const char *name, const char *text, size_t bytes,
                               Gemmd__TuningList **list, struct reason *why);

gemmd_status tuning_table_write(FILE *file, Gemmd__Tuning *const *tunings, size_t count,
                                struct reason *why);

#endif
