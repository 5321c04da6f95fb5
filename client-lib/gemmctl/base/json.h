/* Output for scripts. */
#ifndef GEMMCTL_JSON_H
#define GEMMCTL_JSON_H

#include <stdbool.h>

#include <cJSON.h>

#include "gemmd.pb-c.h"

void json_add_count(cJSON *object, const char *name, uint64_t value);
void json_add_counters(cJSON *object, Gemmd__Counter *const *counters, size_t count);

/* Adds each field under its name in gemmd.proto, and each of its counters as if it were a field. */
void json_add_fields(cJSON *object, const ProtobufCMessage *message);

/* Adds an empty object to the array. */
cJSON *json_append(cJSON *array);

/* Also frees it. */
void json_print(cJSON *root, bool on_one_line);
void json_print_message(const ProtobufCMessage *message);

#endif
