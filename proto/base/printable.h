/* Names that clients choose, made safe for terminals, logs and JSON. */
#ifndef PROTO_PRINTABLE_H
#define PROTO_PRINTABLE_H

#include <stdbool.h>

struct printable_name {
    char text[64];
};

/* Valid UTF-8, cut short between characters. Control characters, and those that break a line or
 * turn its direction, become '?'. */
struct printable_name printable_name(const char *name);

/* Whether printable_name() would change none of its characters. */
bool is_printable_text(const char *text);

/* For between double quotes, which it then cannot close. */
struct printable_name quotable(struct printable_name name);

#endif
