/* The rules for publishing, which the library, gemmctl and the daemon all apply. */
#ifndef PROTO_PUBLISHING_H
#define PROTO_PUBLISHING_H

#include <gemmd/sharing.h>

#include "proto/reason.h"
#include "proto/words.h"

extern const struct vocabulary audience_words;

gemmd_status check_published_name(const char *name, struct reason *why);

gemmd_status check_publishing(const char *name, const char *description, uint32_t flags,
                              gemmd_audience audience, struct reason *why);

#endif
