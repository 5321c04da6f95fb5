/* What the readers of the several forms of problem file share. */
#ifndef GEMMCTL_PROBLEM_READER_H
#define GEMMCTL_PROBLEM_READER_H

#include "client-lib/gemmctl/base/text.h"
#include "client-lib/gemmctl/base/whole_file.h"
#include "client-lib/gemmctl/bench/problem_file.h"

struct file_line {
    const char *file;
    size_t line;
};

struct problem_reader {
    const struct problem_visitor *visitor;
    struct text_set reported; /* lists that multiply out would repeat a mistake many times */
    size_t found, mistakes;
};

void reader_report(struct problem_reader *reader, struct file_line place, const char *mistake);

/* Visits the problem of a bench command, whose first word is passed over. */
void reader_take(struct problem_reader *reader, struct file_line place, const struct words *words);

/* False if the line holds neither a command nor a problem's text. */
bool reader_take_line(struct problem_reader *reader, struct file_line place, const char *line);

/* Ends the line that *rest starts with, and moves on. NULL after the last. */
char *cut_line(char **rest);

/* The text is cleaned, and UTF-16 refused. */
gemmd_status read_text_file(const char *path, struct contents *contents, struct reason *why);

/* YAML with the files that it includes, and where each of its lines came from. */
struct spliced {
    char *text;
    size_t bytes;
    struct file_line *places;
    size_t line_count;
    struct words paths; /* which the places point into */
};

/* Cuts up `text`, which starts at `place`. */
void splice_includes(struct problem_reader *reader, struct file_line place, char *text,
                     struct spliced *spliced);
void spliced_free(struct spliced *spliced);

void reader_take_yaml(struct problem_reader *reader, struct file_line place, char *text);

/* The header that the next rows of a hipBLASLt tuning file belong to. All zeros is none. */
struct csv_header {
    struct file_line place;
    char separator;
    int cell_count;
    int *positions; /* of each column that describes a problem, or -1 */
    bool has_row;
};

/* Takes a header or a row of a tuning file, and passes over any other line. */
void reader_take_csv(struct problem_reader *reader, struct csv_header *header,
                     struct file_line place, const char *line);

/* Frees the header, and reports it if it had no row. */
void reader_end_csv(struct problem_reader *reader, struct csv_header *header);

/* One of the "key: value" pairs that make up a YAML problem, or a cell of a tuning file. */
struct setting {
    const char *key, *value;
};

/* Adds the flags that say the same. Of two settings for one thing, the later holds. */
gemmd_status settings_to_words(const struct setting *settings, size_t count, struct words *words,
                               struct reason *why);

#endif
