/* The vocabulary of published buffers, which docs/sharing.md describes. As in types.h, every number
 * travels on the wire and never changes its meaning. */
#ifndef GEMMD_SHARING_H
#define GEMMD_SHARING_H

#include <gemmd/types.h>

/* Who may open a published buffer. Its own user always may. */
#define GEMMD_AUDIENCE_LIST(X)                                                  \
    X(FOR_USER, 0, "user")                                                      \
    X(FOR_GROUP, 1, "group") /* the members of the publisher's primary group */ \
    X(FOR_EVERYONE, 2, "everyone")

typedef uint32_t gemmd_audience;
enum {
    GEMMD_AUDIENCE_LIST(GEMMD_AS_ENUMERATOR)
};

enum {
    GEMMD_PUBLISH_KEEP = 1 << 0,   /* it stays when nobody has it open, until it is unpublished */
    GEMMD_PUBLISH_REPLACE = 1 << 1 /* it takes the name from whichever buffer has it */
};

/* The longest name or description, in bytes of UTF-8. */
#define GEMMD_MAX_NAME_BYTES 255

#endif
