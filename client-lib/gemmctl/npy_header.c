#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "client-lib/gemmctl/npy.h"

static bool accept(const char **at, const char *token)
{
    *at += strspn(*at, " \t\r\n");
    if (strncmp(*at, token, strlen(token)) != 0)
        return false;
    *at += strlen(token);
    return true;
}

static bool read_string(const char **at, char *to, size_t size)
{
    if (!accept(at, "'") && !accept(at, "\""))
        return false;

    const char *end = strchr(*at, (*at)[-1]);
    if (!end || (size_t)(end - *at) >= size)
        return false;
    memcpy(to, *at, (size_t)(end - *at));
    to[end - *at] = '\0';
    *at = end + 1;
    return true;
}

static bool read_descr(const char **at, struct array *array, struct reason *why)
{
    static const char *const known[] = {"f2", "f4", "f8", "i1", "i2", "i4",
                                        "i8", "u1", "u2", "u4", "u8", "b1"};
    const char foreign = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<';
    char descr[32];

    if (!read_string(at, descr, sizeof descr))
        return REFUSE(why, false, "its elements are records, but must be plain numbers");

    const char *code = descr + strspn(descr, "<>=|");
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (strcmp(code, known[i]) == 0) {
            array->kind = code[0];
            array->item_bytes = (unsigned)(code[1] - '0');
            array->foreign_byte_order = descr[0] == foreign;
            return true;
        }
    }
    return REFUSE(why, false, "its dtype is '%s' but must be float16, 32 or 64, an integer or bool",
                  descr);
}

static bool read_order(const char **at, struct array *array, struct reason *why)
{
    array->fortran_order = accept(at, "True");
    return array->fortran_order || accept(at, "False") ||
           REFUSE(why, false, "its header is damaged: fortran_order must be True or False");
}

static bool read_shape(const char **at, struct array *array, struct reason *why)
{
    struct shape *shape = &array->shape;
    char *end;

    reason_set(why, "its header is damaged: shape must be a tuple of up to %d sizes", MAX_AXES);
    if (!accept(at, "("))
        return false;
    for (bool separated = true; !accept(at, ")"); separated = accept(at, ",")) {
        if (!separated || !isdigit((unsigned char)**at) || shape->rank == MAX_AXES)
            return false;
        errno = 0;
        shape->axes[shape->rank++] = strtoull(*at, &end, 10);
        if (errno)
            return false;
        *at = end + (*end == 'L'); /* as Python 2 wrote long integers */
    }
    return true;
}

bool npy_parse_header(const char *text, struct array *array, struct reason *why)
{
    static const struct {
        const char *name;
        bool (*read)(const char **, struct array *, struct reason *);
    } keys[] = {{"descr", read_descr}, {"fortran_order", read_order}, {"shape", read_shape}};
    unsigned seen = 0;
    char name[32];

    for (bool more = accept(&text, "{"); more && read_string(&text, name, sizeof name);
         more = accept(&text, ",")) {
        unsigned key = 0;

        while (key < 3 && strcmp(name, keys[key].name) != 0)
            key++;
        if (key == 3 || (seen & 1u << key) || !accept(&text, ":"))
            return REFUSE(why, false, "its header is damaged at the key '%s'", name);
        seen |= 1u << key;
        if (!keys[key].read(&text, array, why))
            return false;
    }
    if (seen != 7 || !accept(&text, "}") || text[strspn(text, " \t\r\n")])
        return REFUSE(
            why, false,
            "its header is damaged: it must be a dictionary of descr, fortran_order and shape");
    return true;
}
