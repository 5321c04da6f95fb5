/* Finding published buffers in the daemon's list, and showing them. */
#ifndef GEMMCTL_PUBLISHED_LIST_H
#define GEMMCTL_PUBLISHED_LIST_H

#include "client-lib/gemmctl/base/ask.h"
#include "client-lib/gemmctl/base/json.h"
#include "client-lib/gemmctl/base/text.h"
#include "client-lib/gemmctl/monitor/snapshot.h"

/* Whether it is the user's, and has not lost its name. */
bool holds_name(const Gemmd__PublishedReport *buffer, uint32_t uid);
struct text_set names_owned_by(const struct published_buffers *published, uint32_t uid);

/* Whether it has any of the characters that are special in a shell's patterns. */
bool is_pattern(const char *text);

/* These show the buffers that the snapshot's devices have. A NULL follows the patterns, and with
 * none every name matches. Of more than `top` buffers, those that take the most memory are shown.
 */
void print_published(const struct snapshot *snapshot, char **patterns, size_t top);
void add_published(cJSON *root, const struct snapshot *snapshot, char **patterns, size_t top);

#endif
