#include "client-lib/gemmctl/base/table.h"

#include <stdarg.h>
#include <stdlib.h>

#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/base/text.h"

#define GAP 2
#define INDENT 4             /* of a row's further lines */
#define MIN_WIDTH_TO_WRAP 32 /* a last column with less room starts a line of its own */

void table_add_heading(struct table *table, const char *headings)
{
    while (*headings) {
        bool is_right = *headings == '>';
        int length = (int)strcspn(headings, "|");

        table->right_aligned |= (uint32_t)is_right << table->columns++;
        table_add(table, "%.*s", length - is_right, headings + is_right);
        headings += length + (headings[length] == '|');
    }
}

void table_add(struct table *table, const char *format, ...)
{
    va_list args;
    char *cell;

    va_start(args, format);
    int length = vasprintf(&cell, format, args);
    va_end(args);
    if (length < 0)
        fatal("out of memory");
    make_printable(cell);
    table->cells = grow(table->cells, table->count, sizeof *table->cells);
    table->cells[table->count++] = cell;
}

struct bytes_text bytes_text(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    struct bytes_text shown;
    size_t unit = 0;

    for (; amount >= 1024; unit++)
        amount /= 1024;
    snprintf(shown.text, sizeof shown.text, "%.*f %s", unit ? 1 : 0, amount, units[unit]);
    return shown;
}

void table_add_bytes(struct table *table, uint64_t bytes)
{
    table_add(table, "%s", bytes_text(bytes).text);
}

/* For three figures, or all of a larger number's whole part. */
static int decimals_of(double amount)
{
    return (amount < 99.95) + (amount < 9.995) + (amount < 0.9995);
}

struct time_text time_text(double ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"us", 1e3},   {"ms", 1e6},   {"s", 1e9},
                 {"min", 60e9}, {"h", 3600e9}, {"d", 86400e9}};
    struct time_text out;
    size_t unit = 0;

    while (unit + 1 < COUNT_OF(units) && ns >= units[unit + 1].ns)
        unit++;
    snprintf(out.text, sizeof out.text, "%.*f %s", decimals_of(ns / units[unit].ns),
             ns / units[unit].ns, units[unit].name);
    return out;
}

void table_add_ns(struct table *table, double ns)
{
    struct time_text time = time_text(ns);

    table_add(table, "%s", ns > 0 ? time.text : "");
}

void table_add_tflops(struct table *table, double flops, double ns)
{
    if (flops > 0 && ns > 0)
        table_add(table, "%.*f", decimals_of(flops / ns / 1e3), flops / ns / 1e3);
    else
        table_add(table, "%s", "");
}

static const char *cell_at(const struct table *table, size_t index)
{
    return *table->cells[index] ? table->cells[index] : "-";
}

/* Columns that share a line. */
struct band {
    size_t first, end;
};

struct layout {
    const struct table *table;
    size_t width, column_widths[TABLE_MAX_COLUMNS];
    struct band bands[TABLE_MAX_COLUMNS];
    size_t band_count;
};

static bool is_right_aligned(const struct table *table, size_t column)
{
    return table->right_aligned >> column & 1;
}

/* The least room that a column needs. The words of a last one can be wrapped. */
static size_t min_width(const struct layout *layout, size_t column)
{
    bool wraps = column + 1 == layout->table->columns && !is_right_aligned(layout->table, column);

    return min_u64(layout->column_widths[column], wraps ? MIN_WIDTH_TO_WRAP : SIZE_MAX);
}

static void cut_into_bands(struct layout *layout)
{
    const struct table *table = layout->table;
    size_t used = 0;

    for (size_t column = 0; column < table->key_columns; column++)
        used += layout->column_widths[column] + GAP;

    size_t margin = table->key_columns ? used : INDENT;
    for (size_t column = table->key_columns; column < table->columns; column++) {
        if (layout->band_count == 0 || used + min_width(layout, column) > layout->width) {
            used = layout->band_count ? margin : used;
            layout->bands[layout->band_count++].first = column;
        }
        layout->bands[layout->band_count - 1].end = column + 1;
        used += layout->column_widths[column] + GAP;
    }
}

static void print_line(const struct layout *layout, size_t row, size_t band_index)
{
    const struct table *table = layout->table;
    struct band band = layout->bands[band_index];
    size_t at = band_index && !table->key_columns ? INDENT : 0;

    printf("%*s", (int)at, "");
    for (size_t column = 0; column < band.end; column++) {
        const char *cell = cell_at(table, row * table->columns + column);
        size_t spare = layout->column_widths[column] - text_width(cell);
        size_t before = is_right_aligned(table, column) ? spare : 0;

        if (column >= table->key_columns && column < band.first)
            continue;
        printf("%*s", (int)before, "");
        if (column + 1 == band.end)
            print_wrapped(cell, at + before, layout->width);
        else
            printf("%s%*s", cell, (int)(spare - before + GAP), "");
        at += layout->column_widths[column] + GAP;
    }
}

static void print_stacked(const struct layout *layout, size_t rows)
{
    for (size_t band = 0; band < layout->band_count; band++) {
        if (band)
            putchar('\n');
        for (size_t row = 0; row < rows; row++)
            print_line(layout, row, band);
    }
}

static void print_folded(const struct layout *layout, size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        for (size_t band = 0; band < layout->band_count; band++)
            print_line(layout, row, band);
}

void table_print(struct table *table)
{
    struct layout layout = {table, output_width()};

    for (size_t i = 0; i < table->count; i++) {
        size_t *width = &layout.column_widths[i % table->columns];

        *width = max_u64(*width, text_width(cell_at(table, i)));
    }
    cut_into_bands(&layout);
    (table->key_columns ? print_stacked : print_folded)(&layout, table->count / table->columns);
    table_free(table);
}

void table_free(struct table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(table->cells[i]);
    free(table->cells);
    *table = (struct table){0};
}
