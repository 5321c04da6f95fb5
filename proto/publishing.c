#include "proto/publishing.h"

#include <string.h>
#include <sys/random.h>

#include "proto/base/printable.h"
#include "proto/base/util.h"

#define KNOWN_FLAGS (GEMMD_PUBLISH_KEEP | GEMMD_PUBLISH_REPLACE)

/* A double holds this many exactly, as readers of JSON need. */
#define ID_BITS 53

#define AS_AUDIENCE_WORD(constant, number, name) {number, name},
static const struct word audiences[] = {GEMMD_AUDIENCE_LIST(AS_AUDIENCE_WORD)};
const struct vocabulary audience_words = {audiences, COUNT_OF(audiences)};

gemmd_status draw_published_id(uint64_t *id, struct reason *why)
{
    if (getrandom(id, sizeof *id, 0) != sizeof *id)
        return REFUSE(why, GEMMD_NO_MEMORY, "cannot draw an ID for the buffer: %m");
    *id = max_u64(*id >> (64 - ID_BITS), 1);
    return GEMMD_OK;
}

/* Refused and not mended, since two names must never become one. */
static gemmd_status check_text(const char *what, const char *text, struct reason *why)
{
    if (strlen(text) > GEMMD_MAX_NAME_BYTES)
        return REFUSE(why, GEMMD_INVALID, "%s has %zu bytes but may have at most %d", what,
                      strlen(text), GEMMD_MAX_NAME_BYTES);
    if (!is_printable_text(text))
        return REFUSE(why, GEMMD_INVALID, "%s is \"%s\" but must be printable UTF-8", what,
                      printable_name(text).text);
    return GEMMD_OK;
}

gemmd_status check_published_name(const char *name, struct reason *why)
{
    if (!name || !*name)
        return REFUSE(why, GEMMD_INVALID, "name must not be empty");
    return check_text("name", name, why);
}

gemmd_status check_publishing(const char *name, const char *description, uint32_t flags,
                              gemmd_audience audience, struct reason *why)
{
    TRY(check_published_name(name, why));
    TRY(check_text("description", description, why));
    if (flags & ~(uint32_t)KNOWN_FLAGS)
        return REFUSE(why, GEMMD_UNSUPPORTED, "flags has %#x, which gemmd " GEMMD_RELEASE " lacks",
                      flags & ~(uint32_t)KNOWN_FLAGS);
    if (!word_name(&audience_words, audience))
        return REFUSE(why, GEMMD_INVALID, "audience is %u but must be the constant for %s",
                      audience, word_choices(&audience_words).text);
    return GEMMD_OK;
}
