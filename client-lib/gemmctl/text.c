#include "client-lib/gemmctl/text.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "client-lib/gemmctl/cli.h"

/* Its length in bytes. A byte that starts no character counts as a control character. */
static size_t next_character(const char *text, wchar_t *character)
{
    size_t length = mbrtowc(character, text, strnlen(text, MB_CUR_MAX), &(mbstate_t){0});

    if (length <= MB_CUR_MAX)
        return length;
    *character = L'\a';
    return 1;
}

void make_printable(char *text)
{
    wchar_t character;

    for (size_t length; *text; text += length) {
        length = next_character(text, &character);
        if (iswcntrl((wint_t)character))
            memset(text, '?', length);
    }
}

size_t text_width(const char *text)
{
    wchar_t character;
    size_t width = 0;

    while (*text) {
        text += next_character(text, &character);
        width += wcwidth(character) < 0 ? 1 : (size_t)wcwidth(character);
    }
    return width;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

bool text_set_has(const struct text_set *set, const char *text)
{
    return tfind(text, &set->root, compare_texts) != NULL;
}

bool text_set_add(struct text_set *set, const char *text)
{
    if (text_set_has(set, text))
        return false;
    if (!tsearch(format_text("%s", text), &set->root, compare_texts))
        fatal("out of memory");
    return true;
}

void text_set_free(struct text_set *set)
{
    tdestroy(set->root, free);
    set->root = NULL;
}
