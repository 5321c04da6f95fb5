/* Text as a terminal shows it, and sets of texts. */
#ifndef GEMMCTL_TEXT_H
#define GEMMCTL_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Turns the bytes of control characters, and those that are not UTF-8, into '?'. */
void make_printable(char *text);

/* How many of a terminal's columns a printable text takes. */
size_t text_width(const char *text);

struct text_set {
    void *root;
};

bool text_set_has(const struct text_set *set, const char *text);

/* False if the set has it already. */
bool text_set_add(struct text_set *set, const char *text);
void text_set_free(struct text_set *set);

#endif
