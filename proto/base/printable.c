#include "proto/base/printable.h"

#include <stdint.h>
#include <string.h>

#include "proto/base/util.h"

/* Its length in bytes, or 0 if it is not the shortest form of a character. */
static size_t decode_utf8(const unsigned char *bytes, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = (size_t)__builtin_clz(~((uint32_t)*bytes << 24));

    *character = *bytes & 0x7fu >> length;
    if (length == 0)
        return 1;
    if (length == 1 || length >= COUNT_OF(least))
        return 0;
    for (size_t i = 1; i < length; i++) {
        if (bytes[i] >> 6 != 2)
            return 0;
        *character = *character << 6 | (bytes[i] & 0x3f);
    }
    return *character >= least[length] ? length : 0;
}

static bool is_printable(uint32_t character)
{
    static const uint32_t hidden[][2] = {
        {0, 0x1f},        {0x7f, 0x9f},     {0x61c, 0x61c},
        {0x200b, 0x200f}, {0x2028, 0x202e}, {0x2060, 0x206f},
        {0xd800, 0xdfff}, {0xfeff, 0xfeff}, {0x110000, UINT32_MAX}};

    for (size_t i = 0; i < COUNT_OF(hidden); i++)
        if (character >= hidden[i][0] && character <= hidden[i][1])
            return false;
    return true;
}

struct printable_name printable_name(const char *name)
{
    struct printable_name out = {{0}};
    uint32_t character;

    for (size_t used = 0; *name;) {
        size_t length = decode_utf8((const unsigned char *)name, &character);
        bool is_kept = length > 0 && is_printable(character);
        size_t written = is_kept ? length : 1;

        if (used + written >= sizeof out.text)
            break;
        memcpy(out.text + used, is_kept ? name : "?", written);
        used += written;
        name += length ? length : 1;
    }
    return out;
}

bool is_printable_text(const char *text)
{
    uint32_t character;

    for (size_t length; *text; text += length) {
        length = decode_utf8((const unsigned char *)text, &character);
        if (length == 0 || !is_printable(character))
            return false;
    }
    return true;
}

struct printable_name quotable(struct printable_name name)
{
    for (char *c = name.text; *c; c++)
        if (*c == '"')
            *c = '\'';
    return name;
}
