#include "client-lib/gemmctl/base/command_words.h"

#include <stdlib.h>

#include "client-lib/gemmctl/base/cli.h"

#define SPACES " \t\r\n"
#define OPERATORS "|&;<>"

void words_add(struct words *words, char *word)
{
    words->items = grow(words->items, (size_t)words->count, sizeof *words->items);
    words->items[words->count++] = word;
}

/* Where the word ends in the line; NULL if a quote is left open. */
static const char *read_word(const char *at, char *word)
{
    char quote = '\0';

    for (; *at && (quote || !strchr(SPACES OPERATORS, *at)); at++) {
        if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        else
            *word++ = *at;
    }
    *word = '\0';
    return quote ? NULL : at;
}

static bool ends_command(const char *at)
{
    return !*at || strchr("#" OPERATORS, *at) || strncmp(at, "2>", 2) == 0;
}

gemmd_status words_split(struct words *words, const char *line, struct reason *why)
{
    char *word = allocate(strlen(line) + 1, 1);

    while (line && !ends_command(line += strspn(line, SPACES))) {
        line = read_word(line, word);
        words_add(words, format_text("%s", word));
    }
    free(word);
    return line ? GEMMD_OK : REFUSE(why, GEMMD_INVALID, "a quote is never closed");
}

void words_free(struct words *words)
{
    for (int i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct words){0};
}
