/* The tuning files that hipblaslt-bench writes for HIPBLASLT_TUNING_FILE. Each problem is a header,
 * which names the columns, and a row of their values. One header may also serve many rows. */
#include <stdlib.h>

#include "client-lib/gemmctl/bench/problem_reader.h"

#define BLANKS " \t"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* The columns that describe a problem, which have the names of YAML's keys. The others are
 * hipBLASLt's timings and solutions, and vary with its release and its flags. */
static const struct column {
    const char *name;
    bool is_required;
    const char *fallback; /* the column that stands in for this one if the header lacks it */
    const char *imaginary_key;
} columns[] = {
    /* clang-format off */
    {"transA", true}, {"transB", true}, {"m", true}, {"n", true}, {"k", true},
    {"batch_count"}, {"grouped_gemm"},
    {"a_type", true}, {"b_type", .fallback = "a_type"},
    {"c_type", true}, {"d_type", .fallback = "c_type"}, {"compute_type"},
    {"alpha", .imaginary_key = "alphai"}, {"beta", .imaginary_key = "betai"},
    {"lda"}, {"ldb"}, {"ldc"}, {"ldd"}, {"stride_a"}, {"stride_b"}, {"stride_c"}, {"stride_d"},
    {"swizzle_a"}, {"swizzle_b"}, {"scaleA"}, {"scaleB"}, {"scaleC"}, {"scaleD"}, {"amaxD"},
    {"activation_type"}, {"bias_vector"}, {"bias_type"}, {"aux_type"},
    /* clang-format on */
};

/* Where the cell ends. A separator in quotes, or in a complex number's "(1,0)", is part of it. */
static const char *cell_end(const char *cell, char separator)
{
    char closer = '\0';

    for (; *cell && (closer || *cell != separator); cell++) {
        if (*cell == closer)
            closer = '\0';
        else if (!closer && (*cell == '"' || *cell == '('))
            closer = *cell == '(' ? ')' : '"';
    }
    return cell;
}

/* The cells lose their blanks and quotes. The empty ones with which a spreadsheet pads a line are
 * left out, but the first `least` cells are kept. */
static struct words split_cells(const char *line, char separator, int least)
{
    struct words cells = {0};

    for (const char *end = NULL; !end || *end; line = end + 1) {
        const char *last = end = cell_end(line, separator);

        while (line < last && strchr(BLANKS "\"", *line))
            line++;
        while (last > line && strchr(BLANKS "\"", last[-1]))
            last--;
        words_add(&cells, format_text("%.*s", (int)(last - line), line));
    }
    while (cells.count > least && !*cells.items[cells.count - 1]) {
        free(cells.items[--cells.count]);
        cells.items[cells.count] = NULL;
    }
    return cells;
}

/* The position of the first cell with this text, from `start` on, or -1. */
static int find_cell(const struct words *cells, const char *text, int start)
{
    for (int i = start; text && i < cells->count; i++)
        if (strcasecmp(cells->items[i], text) == 0)
            return i;
    return -1;
}

/* Finds each of the columns among the header's names. */
static gemmd_status locate_columns(const struct words *names, int *positions, struct reason *why)
{
    if (find_cell(names, "schema_version", 0) >= 0)
        return REFUSE(why, GEMMD_INVALID,
                      "rows that HIPBLASLT_TUNING_MODE wrote cannot be read; log the program's "
                      "calls with HIPBLASLT_LOG_MASK=32 instead");
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        const char *name = columns[i].name;
        int position = find_cell(names, name, 0);

        if (position < 0 && columns[i].is_required)
            return REFUSE(why, GEMMD_INVALID, "this header lacks the column %s", name);
        if (position >= 0 && find_cell(names, name, position + 1) >= 0)
            return REFUSE(why, GEMMD_INVALID, "this header has the column %s twice", name);
        positions[i] = position >= 0 ? position : find_cell(names, columns[i].fallback, 0);
    }
    return GEMMD_OK;
}

/* Adds one setting, or two for a complex number, whose cell it cuts up. */
static size_t add_settings(const struct column *column, char *cell, struct setting *settings)
{
    char *comma = strchr(cell, ','), *last = cell + strlen(cell) - 1;

    /* This is how hipBLASLt prints a type that was left to the default. */
    if (strcmp(cell, "non-supported type") == 0 && !column->is_required)
        return 0;
    /* Data frames write 1 as 1.0, even where it is a switch. */
    if (last > cell + 1 && strcmp(last - 1, ".0") == 0)
        last[-1] = '\0';
    if (!column->imaginary_key || *cell != '(' || !comma || *last != ')') {
        settings[0] = (struct setting){column->name, cell};
        return 1;
    }
    *comma = *last = '\0';
    settings[0] = (struct setting){column->name, cell + 1};
    settings[1] = (struct setting){column->imaginary_key, comma + 1};
    return 2;
}

static gemmd_status row_to_words(const struct csv_header *header, const struct words *cells,
                                 struct words *words, struct reason *why)
{
    struct setting settings[2 * COUNT_OF(columns)];
    size_t count = 0;

    if (cells->count != header->cell_count)
        return REFUSE(why, GEMMD_INVALID, "this row has %d cells but its header in line %zu has %d",
                      cells->count, header->place.line, header->cell_count);
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (header->positions[i] < 0)
            continue;

        char *cell = cells->items[header->positions[i]];
        if (!*cell)
            return REFUSE(why, GEMMD_INVALID, "%s has no value", columns[i].name);
        count += add_settings(&columns[i], cell, settings + count);
    }
    return settings_to_words(settings, count, words, why);
}

/* After a header's first row other text may follow, as when a log is appended to the file. A row
 * is then known by its length, or by its transA, which is the first of the columns. */
static bool is_row(const struct csv_header *header, const struct words *cells)
{
    int transpose = header->positions[0];

    if (!header->has_row || cells->count == header->cell_count)
        return true;
    return cells->count > transpose + 1 &&
           word_parse(&transpose_words, cells->items[transpose], &(uint32_t){0});
}

static void take_row(struct problem_reader *reader, struct csv_header *header,
                     struct file_line place, const char *line)
{
    struct words cells = split_cells(line, header->separator, header->cell_count), words = {0};
    struct reason why;

    if (is_row(header, &cells)) {
        header->has_row = true;
        if (row_to_words(header, &cells, &words, &why) == GEMMD_OK)
            reader_take(reader, place, &words);
        else
            reader_report(reader, place, why.text);
    }
    words_free(&words);
    words_free(&cells);
}

void reader_end_csv(struct problem_reader *reader, struct csv_header *header)
{
    if (header->positions && !header->has_row)
        reader_report(reader, header->place, "no row of values follows this header");
    free(header->positions);
    *header = (struct csv_header){0};
}

/* A header starts with a plain name. That leaves out a log's lines, and what a bench prints, which
 * starts with a rank such as "[0]:" and only repeats a part of its command. */
static bool is_header(const struct words *names)
{
    return find_cell(names, "transA", 0) >= 0 && find_cell(names, "transB", 0) >= 0 &&
           names->items[0][strspn(names->items[0], NAME_CHARACTERS)] == '\0';
}

static void take_header(struct problem_reader *reader, struct csv_header *header,
                        struct file_line place, const char *line, char separator)
{
    struct words names = split_cells(line, separator, 0);
    int *positions = allocate(COUNT_OF(columns), sizeof *positions);
    struct reason why;

    reader_end_csv(reader, header);
    if (is_header(&names)) {
        if (locate_columns(&names, positions, &why) == GEMMD_OK)
            *header = (struct csv_header){place, separator, names.count, positions};
        else
            reader_report(reader, place, why.text);
    }
    if (!header->positions)
        free(positions);
    words_free(&names);
}

void reader_take_csv(struct problem_reader *reader, struct csv_header *header,
                     struct file_line place, const char *line)
{
    const char *start = line + strspn(line, BLANKS ",;\"");
    const char *separator = strpbrk(start, ",;");

    if (!*start || *start == '#' || starts_with(start, "Git Version:"))
        return;
    if (strcasestr(start, "transA"))
        take_header(reader, header, place, line, *(separator ? separator : "\t"));
    else if (header->positions)
        take_row(reader, header, place, line);
}
