#include "client-lib/gemmctl/base/json.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "client-lib/gemmctl/base/cli.h"

/* cJSON's own numbers are doubles, which would round large counts. */
static cJSON *count_of(uint64_t value)
{
    char digits[24];

    snprintf(digits, sizeof digits, "%" PRIu64, value);
    return cJSON_CreateRaw(digits);
}

void json_add_count(cJSON *object, const char *name, uint64_t value)
{
    cJSON_AddItemToObject(object, name, count_of(value));
}

/* In full, with no exponent, for readers that want a whole number. */
static void json_add_amount(cJSON *object, const char *name, double value)
{
    char digits[48];

    snprintf(digits, sizeof digits, "%.0f", value);
    cJSON_AddRawToObject(object, name, digits);
}

void json_add_counters(cJSON *object, Gemmd__Counter *const *counters, size_t count)
{
    for (size_t i = 0; i < count; i++)
        json_add_amount(object, counters[i]->name, counters[i]->value);
}

/* NOLINTBEGIN(misc-no-recursion): no message holds one of its own kind */
static cJSON *object_of(const ProtobufCMessage *message)
{
    cJSON *object = message ? cJSON_CreateObject() : cJSON_CreateNull();

    if (message)
        json_add_fields(object, message);
    return object;
}

static cJSON *value_of(ProtobufCType type, const void *at)
{
    switch (type) {
    case PROTOBUF_C_TYPE_UINT32:
        return count_of(*(const uint32_t *)at);
    case PROTOBUF_C_TYPE_UINT64:
        return count_of(*(const uint64_t *)at);
    case PROTOBUF_C_TYPE_INT64:
        return cJSON_CreateNumber((double)*(const int64_t *)at);
    case PROTOBUF_C_TYPE_DOUBLE:
        return cJSON_CreateNumber(*(const double *)at);
    case PROTOBUF_C_TYPE_BOOL:
        return cJSON_CreateBool(*(const protobuf_c_boolean *)at);
    case PROTOBUF_C_TYPE_STRING:
        return cJSON_CreateString(*(char *const *)at);
    case PROTOBUF_C_TYPE_MESSAGE:
        return object_of(*(ProtobufCMessage *const *)at);
    default:
        return cJSON_CreateNull();
    }
}

/* All that is repeated in the daemon's replies is messages. */
static void add_repeated(cJSON *object, const ProtobufCFieldDescriptor *field, const char *message)
{
    size_t count = *(const size_t *)(message + field->quantifier_offset);
    const void *items = *(void *const *)(message + field->offset);

    if (field->descriptor == &gemmd__counter__descriptor) {
        json_add_counters(object, items, count);
        return;
    }

    cJSON *array = cJSON_AddArrayToObject(object, field->name);
    for (size_t i = 0; i < count && field->type == PROTOBUF_C_TYPE_MESSAGE; i++)
        cJSON_AddItemToArray(array, object_of(((ProtobufCMessage *const *)items)[i]));
}

void json_add_fields(cJSON *object, const ProtobufCMessage *message)
{
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];

        if (field->label == PROTOBUF_C_LABEL_REPEATED)
            add_repeated(object, field, (const char *)message);
        else
            cJSON_AddItemToObject(object, field->name,
                                  value_of(field->type, (const char *)message + field->offset));
    }
}
/* NOLINTEND(misc-no-recursion) */

cJSON *json_append(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();

    if (!cJSON_AddItemToArray(array, object))
        fatal("out of memory");
    return object;
}

void json_print(cJSON *root, bool on_one_line)
{
    char *text = on_one_line ? cJSON_PrintUnformatted(root) : cJSON_Print(root);

    if (!text)
        fatal("out of memory");

    int error = puts(text) == EOF ? errno : 0;
    free(text);
    cJSON_Delete(root);
    if (error)
        fatal("cannot write to standard output: %s", strerror(error));
}

void json_print_message(const ProtobufCMessage *message)
{
    json_print(object_of(message), false);
}
