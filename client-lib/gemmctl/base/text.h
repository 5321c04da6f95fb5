/* Text as a terminal shows it, and sets of texts. */
#ifndef GEMMCTL_TEXT_H
#define GEMMCTL_TEXT_H

#include <stdbool.h>
#include <stddef.h>

bool starts_with(const char *text, const char *start);

/* Turns the bytes of control characters, and those that are not UTF-8, into '?'. */
void make_printable(char *text);

/* How many of a terminal's columns a printable text takes. */
size_t text_width(const char *text);

/* The columns that standard output has: $COLUMNS, else a terminal's, else SIZE_MAX. */
size_t output_width(void);

/* Prints a text that starts in `column`, and ends the line. It is broken between words to fit the
 * width, and each further line starts in that column too. */
void print_wrapped(const char *text, size_t column, size_t width);

struct text_set {
    void *root;
};

bool text_set_has(const struct text_set *set, const char *text);

/* False if the set has it already. */
bool text_set_add(struct text_set *set, const char *text);
void text_set_free(struct text_set *set);

#endif
