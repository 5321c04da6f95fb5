/* The words of a command, as main() would get them. */
#ifndef GEMMCTL_COMMAND_WORDS_H
#define GEMMCTL_COMMAND_WORDS_H

#include "proto/base/reason.h"

/* All zeros is an empty one. */
struct words {
    char **items;
    int count;
};

/* Takes the word, which must be from malloc(). */
void words_add(struct words *words, char *word);

/* Adds a line's words, with a shell's quotes but none of its expansions. They end at a comment, a
 * pipe or a redirection. */
gemmd_status words_split(struct words *words, const char *line, struct reason *why);

void words_free(struct words *words);

#endif
