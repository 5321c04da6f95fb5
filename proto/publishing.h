/* The rules for publishing, which the library, gemmctl and the daemon all apply. */
#ifndef PROTO_PUBLISHING_H
#define PROTO_PUBLISHING_H

#include <gemmd/sharing.h>

#include "proto/base/reason.h"
#include "proto/words.h"

/* Each pack, and each published buffer that is in none, takes a multiple of this much memory. */
#define PUBLISHED_GRAIN (UINT64_C(2) << 20)

/* A part of a pack is as aligned as any buffer. */
#define PART_ALIGNMENT 256

/* So many fit a message, however long their texts. */
#define MAX_PARTS_IN_A_MESSAGE 512

extern const struct vocabulary audience_words;

/* It is random, so that no other process and no later daemon gives it to other contents. */
gemmd_status draw_published_id(uint64_t *id, struct reason *why);

gemmd_status check_published_name(const char *name, struct reason *why);

gemmd_status check_publishing(const char *name, const char *description, uint32_t flags,
                              gemmd_audience audience, struct reason *why);

#endif
