#include "client-lib/gemmctl/base/text.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "client-lib/gemmctl/base/cli.h"

bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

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

size_t output_width(void)
{
    const char *columns = getenv("COLUMNS");
    long given = columns ? strtol(columns, NULL, 10) : 0;
    struct winsize window;

    if (given > 0)
        return (size_t)given;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col
                                                                           : SIZE_MAX;
}

void print_wrapped(const char *text, size_t column, size_t width)
{
    char *copy = format_text("%s", text), *rest = copy;
    size_t at = column;

    for (char *word; (word = strsep(&rest, " "));) {
        size_t length = text_width(word), gap = word != copy;

        /* A word that is too long for the column starts further left, to stay whole. */
        if (at > 0 && at + gap + length > width) {
            at = min_u64(column, width - min_u64(length, width));
            printf("\n%*s%s", (int)at, "", word);
        } else {
            printf("%*s%s", (int)gap, "", word);
            at += gap;
        }
        at += length;
    }
    putchar('\n');
    free(copy);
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
