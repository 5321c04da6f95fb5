#include "daemon/base/reply.h"

#include "daemon/base/log.h"

Gemmd__Request *request_unpack(struct channel *channel, const struct frame *frame)
{
    Gemmd__Request *request = gemmd__request__unpack(NULL, frame->body_bytes, frame->body);
    struct reason why;

    if (request && request->id != 0)
        return request;
    reason_set(&why, request ? "a request's id must not be 0" : "a frame is not a gemmd.Request");
    reply_and_hang_up(channel, GEMMD_PROTOCOL, &why);
    if (request)
        gemmd__request__free_unpacked(request, NULL);
    return NULL;
}

/* The messages that one field of a message holds. */
static size_t children_of(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field,
                          ProtobufCMessage *const **children)
{
    const void *member = (const char *)message + field->offset;
    const void *quantifier = (const char *)message + field->quantifier_offset;

    if (field->type != PROTOBUF_C_TYPE_MESSAGE)
        return 0;
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        *children = *(ProtobufCMessage *const *const *)member;
        return *(const size_t *)quantifier;
    }
    if ((field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) && *(const uint32_t *)quantifier != field->id)
        return 0;
    *children = member;
    return **children != NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): no message type contains itself */
gemmd_status refuse_unknown_fields(const ProtobufCMessage *message, struct reason *why)
{
    if (message->n_unknown_fields > 0)
        return REFUSE(why, GEMMD_UNSUPPORTED,
                      "%s has field %u, which gemmd " GEMMD_RELEASE " lacks",
                      message->descriptor->name, message->unknown_fields[0].tag);
    for (unsigned f = 0; f < message->descriptor->n_fields; f++) {
        ProtobufCMessage *const *children = NULL;
        size_t count = children_of(message, &message->descriptor->fields[f], &children);

        for (size_t i = 0; i < count; i++)
            TRY(refuse_unknown_fields(children[i], why));
    }
    return GEMMD_OK;
}

void reply_status(struct channel *channel, uint64_t id, gemmd_status status,
                  const struct reason *why)
{
    Gemmd__Reply reply = GEMMD__REPLY__INIT;
    struct reason ascii;

    reply.id = id;
    reply.status = status;
    if (status != GEMMD_OK) {
        /* A reason may quote the client and be cut short, yet a protobuf string must be UTF-8. */
        ascii = *why;
        for (char *c = ascii.text; *c; c++)
            if (*c < ' ' || *c > '~')
                *c = '?';
        reply.reason = ascii.text;
    }
    channel_send(channel, &reply.base, NULL, 0);
}

void reply_welcome(struct channel *channel, uint64_t id, uint32_t version, Gemmd__Device *device,
                   int pidfd)
{
    Gemmd__Welcome welcome = GEMMD__WELCOME__INIT;
    Gemmd__Reply reply = GEMMD__REPLY__INIT;

    welcome.version = version;
    welcome.release = (char *)GEMMD_RELEASE;
    welcome.device = device;
    reply.id = id;
    reply.body_case = GEMMD__REPLY__BODY_WELCOME;
    reply.welcome = &welcome;
    channel_send(channel, &reply.base, &pidfd, pidfd >= 0);
}

void reply_and_hang_up(struct channel *channel, gemmd_status status, const struct reason *why)
{
    log_line(LEVEL_DEBUG, "dropping a client: %s", why->text);
    reply_status(channel, 0, status, why);
    channel_close(channel);
}
