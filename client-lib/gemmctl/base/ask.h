/* gemmctl's one admin connection, which is opened when it is first needed. */
#ifndef GEMMCTL_ASK_H
#define GEMMCTL_ASK_H

#include "client-lib/gemmctl/base/admin.h"

/* The most that the daemon lists of anything. */
#define MAX_LISTED 2000

/* A request whose body is `message`, in the member and the case of that name. */
#define REQUEST(CASE, member, message)                                       \
    (&(Gemmd__Request){PROTOBUF_C_MESSAGE_INIT(&gemmd__request__descriptor), \
                       .body_case = GEMMD__REQUEST__BODY_##CASE, .member = (message)})

/* Exits if there is no daemon. On success reply_free() must follow. */
gemmd_status try_asking(Gemmd__Request *request, Gemmd__Reply__BodyCase expected,
                        Gemmd__Reply **reply);

/* These exit on any failure. */
Gemmd__Reply *ask(Gemmd__Request *request, Gemmd__Reply__BodyCase expected);
Gemmd__Reply *ask_for_report(void);

void reply_free(Gemmd__Reply *reply);

/* The one that a client would get for this name. Exits if there is none. */
const Gemmd__DeviceReport *find_device(const Gemmd__Report *report, const char *name);

bool device_is_ready(const Gemmd__DeviceReport *device);

struct stored_tunings {
    Gemmd__Tuning **items;
    size_t count;
    Gemmd__Reply **pages; /* which hold the items */
    size_t page_count;
};

/* Those that hold for this model of device, or all if it is NULL. */
struct stored_tunings ask_for_tunings(const Gemmd__Device *device, bool with_shipped);
void stored_tunings_free(struct stored_tunings *stored);

/* How many of a command's changes to the tuning results have reached the daemon's disk. All zeros
 * is none so far. */
struct saving {
    size_t made, saved;
    struct reason trouble;
};

/* Call this after the daemon has taken `count` more. */
void saving_add(struct saving *saving, size_t count);

/* False, after a message, unless all were saved. */
bool saving_succeeded(const struct saving *saving);

struct published_buffers {
    Gemmd__PublishedReport **items; /* the oldest first */
    size_t count;
    Gemmd__Reply **pages; /* which hold the items */
    size_t page_count;
};

struct published_buffers ask_for_published(void);
void published_buffers_free(struct published_buffers *published);

#endif
