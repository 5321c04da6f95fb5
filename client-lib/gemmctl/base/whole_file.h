/* Files that are read at one go, and files that appear whole or not at all. */
#ifndef GEMMCTL_WHOLE_FILE_H
#define GEMMCTL_WHOLE_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

struct contents {
    const char *name; /* for messages */
    char *text;       /* ends with a null byte; the caller frees it */
    size_t bytes;
};

/* "-" is standard input. False, with errno, if it cannot be read. */
bool read_whole(const char *path, struct contents *contents);

bool is_utf16(const struct contents *contents);

/* Takes out of UTF-8 text what does not show and Markdown's fences, and makes odd spaces plain. */
void clean_text(struct contents *contents);

/* Whether the path is "-", or leads to the file that standard output is open on. */
bool is_standard_output(const char *path);

struct draft {
    FILE *file;
    const char *path;
    char target[PATH_MAX];
    char temporary[PATH_MAX + 8]; /* empty if it is written in place */
};

/* Each exits on a failure, and leaves what was at `path` as it was. "-" is standard output. */
void draft_open(struct draft *draft, const char *path);
void draft_publish(struct draft *draft);
__attribute__((noreturn)) void draft_abandon(struct draft *draft, const char *cause);

#endif
